"""Detection by the top eigenvalue. The slides name the test; its threshold and its error rates are supplied here."""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb, factorial, log, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, at_most, close, control, exhaustive, grid, mean_above, mean_below
from verify.kikuchi import kikuchi_degree
from verify.trials import detector, plan_trials, rejections

from .noise import printed_bound, printed_exponent
from .signal_proofs import errors_are_reduced
from .support import brute
from .support.runs import GAUSSIAN, LIGHT_NOISES, SIGNS, Noise
from .support.setting import EVEN, FAILURE, slide
from .support.thresholds import kikuchi_threshold

# At n = p = 2 the top eigenvalue is |Y_U| for the only U, and d = 1. The strengths reach far into the tail.
ONE_ENTRY = list(grid(lam=[k / 2 for k in range(1, 81)]))
INVERTED = list(grid(n=[11, 30], order=[4, 6], level=[3, 5], failure=[0.03]))
EIGENVALUE_TOLERANCE = 1e-3  # ample, since the threshold is half of the signal's eigenvalue


def eigenvalue_threshold(lam: float, d: int) -> float:
    """λ d / 2, halfway to the eigenvalue of the signal."""
    return lam * d / 2


def lower_threshold(lam: float, d: int) -> float:
    """0.45 λ d, which is wrong: noise reaches it too often."""
    return 0.9 * eigenvalue_threshold(lam, d)


def higher_threshold(lam: float, d: int) -> float:
    """0.55 λ d, which is wrong: a spike misses it too often."""
    return 1.1 * eigenvalue_threshold(lam, d)


def error_exponent(lam: Any, d: Any) -> Any:
    """−λ² d / 8."""
    return -(lam**2) * d / 8


def lower_exponent(lam: Any, d: Any) -> Any:
    """−λ² d / 7, which is wrong."""
    return error_exponent(lam, d) * 8 / 7


def error_bound(lam: float, rows: int, d: int) -> float:
    """2 N exp(−λ² d / 8)."""
    return float(2 * rows * mpmath.exp(error_exponent(lam, d)))


def smaller_error_bound(lam: float, rows: int, d: int) -> float:
    """2 N exp(−λ² d / 7), which is wrong."""
    return float(2 * rows * mpmath.exp(lower_exponent(lam, d)))


def one_entry_errs_within(
    lam: float, *, threshold: Callable[[float, int], float], bound: Callable[[float, int, int], float]
) -> Iterator[Comparison]:
    """At n = p = 2, both P(|Z| ≥ threshold) and P(|λ + Z| < threshold) are within the bound for N = 2 and d = 1."""
    t = threshold(lam, 1)
    false_alarm = 2 * mpmath.ncdf(-t)
    miss = mpmath.ncdf(t - lam) - mpmath.ncdf(-t - lam)
    yield at_most(float(false_alarm), bound(lam, 2, 1))
    yield at_most(float(miss), bound(lam, 2, 1))


def bound_is_chernoffs(n: int, order: int, level: int, failure: float) -> Iterator[Comparison]:
    """At λ = `kikuchi_threshold`, the error bound equals `failure`, and is the Chernoff bound at t = λ d / 2."""
    lam = float(kikuchi_threshold(n, order, level, failure))
    rows, d = comb(n, level), kikuchi_degree(n, order, level)
    yield close(error_bound(lam, rows, d), failure)
    yield close(float(printed_bound(eigenvalue_threshold(lam, d), rows, d)), failure)


def exact_errors() -> Iterator[Evidence]:
    """The two errors where they are known exactly, with a near miss of each constant."""
    errs_within = partial(one_entry_errs_within, threshold=eigenvalue_threshold, bound=error_bound)
    yield exhaustive("Both errors at n = p = 2, exactly", ONE_ENTRY, errs_within)
    rejected = exhaustive("7 in place of 8", ONE_ENTRY, partial(errs_within, bound=smaller_error_bound))
    yield control(rejected.with_sides("the chance of error", "the bound"))
    rejected = exhaustive("The threshold 0.45 λd", ONE_ENTRY, partial(errs_within, threshold=lower_threshold))
    yield control(rejected.with_sides("the chance of error", "the bound"))
    rejected = exhaustive("The threshold 0.55 λd", ONE_ENTRY, partial(errs_within, threshold=higher_threshold))
    yield control(rejected.with_sides("the chance of error", "the bound"))
    yield exhaustive("The error bound is the Chernoff bound at λd/2", INVERTED, bound_is_chernoffs)


def top_eigenvalues(
    n: int, order: int, level: int, *, lam: float, noise: Noise, trials: int, rng: np.random.Generator
) -> Array:
    """The top eigenvalue of M at variance 1, in each trial."""
    found = []
    for trial in plan_trials(noise.model(n, order, lam), trials=trials, rng=rng):
        Y, _ = trial.draw()
        eigenvalue, _ = est.kikuchi_operator(Y, level).top(trial.rng_for("Lanczos"), tol=EIGENVALUE_TOLERANCE)
        found.append(eigenvalue)
    return np.array(found)


def sampled_errors(n: int, order: int, level: int, *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """At the λ that makes the bound 0.2, each error is rarer than that."""
    lam = float(kikuchi_threshold(n, order, level))
    threshold = eigenvalue_threshold(lam, kikuchi_degree(n, order, level))
    tops = partial(top_eigenvalues, n, order, level, trials=trials, rng=rng)
    for noise in (GAUSSIAN, Noise("±1 noise", law="rademacher")):
        null = tops(lam=0, noise=noise)
        yield mean_below(f"False alarms under {noise.name} (n = {n})", null >= threshold, FAILURE)
        yield control(
            mean_below(
                f"The threshold for two fifths of that λ is enough (n = {n})",
                null >= 2 / 5 * threshold,
                FAILURE,
                called="the rate of false alarms",
            )
        )
        yield mean_below(f"Missed spikes under {noise.name} (n = {n})", tops(lam=lam, noise=noise) < threshold, FAILURE)


# The test behind `detect` damps each entry first, so that the Chernoff bound holds for any noise of a given variance.
TUNED_LEVEL = 0.01  # the p-value at which the damping costs nothing
DAMPED_VARIANCE = 6.25  # so that a wrong power of it shows
DAMPED_SHAPES = [  # (n, p, l). Only the first has d > 3s², where the cap is 1; at odd p, either degree may be larger
    (11, 4, 3),
    (7, 3, 2),
    (7, 3, 4),
    (9, 2, 1),
]
DAMPED = [
    {"n": n, "order": order, "level": level, "lam": lam, "symmetric": symmetric}
    for n, order, level in DAMPED_SHAPES
    for lam in (0, 4)  # p-values of 1, and far below it
    for symmetric in (True, False)
]
OUTLIER = 1e6  # an entry so large that it meets the cap
DAMPED_TOLERANCE = 1e-4  # at which the test stops its iteration for the eigenvalue
PARETO = Noise("Pareto(2.1) noise", law="pareto(2.1)")


def damped_test(Y: brute.Data, n: int, level: int, variance: float) -> tuple[float, float]:
    """z, the top of M for the entries ψ(θ Y_U), over s; and the logarithm of the p-value min(1, N exp(s²/2 − s z)).

    Here s² = 2 log(N / 0.01), θ = s / √(variance d), and ψ is odd, and is log(1 + t + t²/2) up to max(1, 3s²/d).
    For odd p, N counts rows and columns, and d is the larger of their degrees.
    """
    order = brute.order_of(Y)
    pattern = brute.kikuchi_matrix(dict.fromkeys(Y, 1), n, level)
    size = len(pattern) if order % 2 == 0 else sum(pattern.shape)
    d = max(pattern.sum(axis=0).max(), pattern.sum(axis=1).max())
    s = sqrt(2 * log(size / TUNED_LEVEL))
    theta = s / sqrt(variance * d)
    cap = max(1, 3 * s**2 / d)

    damped = {}
    for U, Y_U in Y.items():
        t = theta * abs(Y_U)
        damped[U] = np.sign(Y_U) * min(log(1 + t + t**2 / 2), cap)
    top, _ = brute.top_of(brute.kikuchi_matrix(damped, n, level), order)
    z = top / s
    return z, min(0, log(size) + s**2 / 2 - s * z)


def damped_test_with_variance_as_deviation(Y: brute.Data, n: int, level: int, variance: float) -> tuple[float, float]:
    """θ = s / (variance √d), which is wrong: the root of the variance is left out."""
    return damped_test(Y, n, level, variance**2)


def detect_is(
    n: int, order: int, level: int, lam: float, symmetric: bool, *, test: Callable[..., Any], rng: np.random.Generator
) -> Iterator[Comparison]:
    """`detect` gives the statistic and the p-value of `test`, on data with one outlier."""
    tensor, _ = est.spiked_tensor(n, order, lam, symmetric=symmetric, rng=rng)
    first_set = brute.sets(n, order)[0]
    tensor = sqrt(DAMPED_VARIANCE) * tensor + brute.full_tensor({first_set: OUTLIER}, n)
    independent_copies = 1 if symmetric else factorial(order)
    statistic, log_p_value = test(brute.averaged(tensor), n, level, DAMPED_VARIANCE / independent_copies)

    found = est.detect(tensor, "kikuchi", variance=DAMPED_VARIANCE, level=level)
    assert found.p_value is not None  # this test never withholds it
    yield close(found.statistic, statistic, DAMPED_TOLERANCE)
    yield close(log(found.p_value), log_p_value, DAMPED_TOLERANCE, scale=statistic**2)


def damped_rejections(
    n: int, order: int, level: int, *, noise: Noise, lam: float, told: float, trials: int, rng: np.random.Generator
) -> Array:
    """Whether `detect`, told this variance, gives a p-value of at most 0.2, in each trial."""
    test = noise.rescaled(detector("kikuchi", variance=told, level=level))
    model = noise.model(n, order, lam)
    return rejections({"damped": test}, model, trials=trials, rng=rng, significance=FAILURE)["damped"]


def damped_errors(n: int, order: int, level: int, *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The damped test holds its level under light and heavy tails, and finds a spike of the detection claim's λ."""
    rejects = partial(damped_rejections, n, order, level, trials=trials, rng=rng)
    one_huge_entry = Noise("noise with one huge entry", law=f"sparse(1/{comb(n, order)})")
    for noise in (*LIGHT_NOISES, PARETO, one_huge_entry):
        alarms = rejects(noise=noise, lam=0, told=noise.variance)
        yield mean_below(f"The damped test: p ≤ {FAILURE} under pure {noise.name} (n = {n})", alarms, FAILURE)
    alarms = rejects(noise=SIGNS, lam=0, told=SIGNS.variance / 4)
    yield control(
        mean_below(
            f"It may be told half of the deviation (n = {n})", alarms, FAILURE, called="the rate of false alarms"
        )
    )

    lam = float(kikuchi_threshold(n, order, level))
    for noise in (*LIGHT_NOISES, PARETO):
        found = rejects(noise=noise, lam=lam, told=noise.variance)
        yield mean_above(f"The damped test: p ≤ {FAILURE} for a spike in {noise.name} (n = {n})", found, 1 - FAILURE)


@slide(
    "kikuchi-detection",
    title="Detection by the top eigenvalue",
    location="“Analysis”; the threshold and the error rates are not printed",
    statement=r"""Declare a spike when the top eigenvalue of $M$ reaches $\lambda d / 2$. Pure noise does so with
    probability at most $2 N e^{-\lambda^2 d / 8}$, and a spike of strength $\lambda$ fails to with no greater one.
    Here $M$ has $N = \binom{n}{\ell}$ rows, each with $d = \binom{\ell}{p/2} \binom{n-\ell}{p/2}$ entries. In the
    slides' matrix Chernoff bound, these are the dimension $d$ and the variance $\sigma^2$.""",
    hypotheses=rf"{EVEN} The noise is Gaussian and $x \in \{{\pm 1\}}^n$.",
    finite_form=r"""At $n = p = 2$ both errors are known exactly, and pin the constants 2 and 8. At a larger size they
    are sampled at the $\lambda$ that makes the bound 0.2. The test behind detect(method="kikuchi"), which damps large
    entries and is this project's own, is set against its formula at even and odd orders. It must also hold its level,
    and find a spike of that $\lambda$, under light and heavy tails.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    main=True,
    printed=False,
    full={"n": 18, "level": 4, "trials": 120},
    most={"n": 24, "order": 6, "level": 10, "trials": 10_000},
)
def detection(
    rng: np.random.Generator, n: int = 11, order: int = 4, level: int = 3, trials: int = 40
) -> Iterator[object]:
    yield from errors_are_reduced(
        error_exponent, lower_exponent, threshold=eigenvalue_threshold, chernoff=printed_exponent
    )
    yield from exact_errors()
    yield from sampled_errors(n, order, level, trials=trials, rng=rng)

    yield exhaustive("The damped test's statistic and p-value", DAMPED, partial(detect_is, test=damped_test, rng=rng))
    without_root = partial(detect_is, test=damped_test_with_variance_as_deviation, rng=rng)
    yield control(exhaustive("It divides by the variance, and not by its root", DAMPED, without_root))
    yield from damped_errors(n, order, level, trials=trials, rng=rng)
