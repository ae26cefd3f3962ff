"""What follows from the norm of the noise: detection and recovery."""

from collections.abc import Iterator
from functools import partial
from math import comb, log, sqrt

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import voting_matrix
from verify.harness import Comparison, control, equal, exhaustive, grid, mean_above, mean_below
from verify.kikuchi import kikuchi_degree
from verify.trials import Ensemble, detector, method, overlaps, plan_trials, rejections

from .support import brute
from .support.draws import integer_vector, signs
from .support.figures import few_huge_entries, heavy_tails_figure
from .support.runs import finds_the_spike, overlaps_of, spiked_model
from .support.setting import EVEN, FAILURE, even_levels, n_above_p, slide
from .support.thresholds import kikuchi_threshold

EIGENVALUE_TOLERANCE = 1e-3  # ample, since the threshold is half of the signal's eigenvalue
STRICT_LEVEL = 0.01  # the p-value that the damped test must reach on a spike


def eigenvalue_threshold(lam: float, d: int) -> float:
    """λ d / 2, halfway to the eigenvalue of the signal."""
    return lam * d / 2


def strength_at_failure(n: int, level: int, d: int) -> float:
    """λ = (8 log(2 N / 0.2) / d)^(1/2) with N = C(n, l), at which the bound 2 N exp(−λ² d / 8) is 0.2."""
    N = comb(n, level)
    return sqrt(8 * log(2 * N / FAILURE) / d)


def top_eigenvalues(ensemble: Ensemble, *, level: int, trials: int, rng: np.random.Generator) -> Array:
    """The top eigenvalue of M, in each trial."""
    found = []
    for trial in plan_trials(ensemble, trials=trials, rng=rng):
        Y, _ = trial.draw()
        eigenvalue, _ = est.kikuchi_operator(Y, level).top(trial.rng_for("Lanczos"), tol=EIGENVALUE_TOLERANCE)
        found.append(eigenvalue)
    return np.array(found)


def damped_rejections(
    ensemble: Ensemble, *, p_value: float, level: int, trials: int, rng: np.random.Generator
) -> Array:
    """Whether the test behind `detect`, told the variance, reaches this p-value, in each trial."""
    damped = {"damped": detector("kikuchi", variance=1, level=level)}
    return rejections(damped, ensemble, trials=trials, rng=rng, significance=p_value)["damped"]


@slide(
    "kikuchi-detection",
    title="Detection by the top eigenvalue",
    location="“Analysis”; the threshold and the error rates are not printed",
    statement=r"""Declare a spike when the top eigenvalue of $M$ reaches $\lambda d / 2$. Pure noise does so with
    probability at most $2 N e^{-\lambda^2 d / 8}$, and a spike of strength $\lambda$ fails to with no greater one.
    Here $M$ has $N = \binom{n}{\ell}$ rows, each with $d = \binom{\ell}{p/2} \binom{n-\ell}{p/2}$ entries. In the
    slides' matrix Chernoff bound, these are the dimension $d$ and the variance $\sigma^2$.""",
    hypotheses=rf"{EVEN} The noise is Gaussian and $x \in \{{\pm 1\}}^n$.",
    finite_form=r"""Both errors are sampled at the $\lambda$ that makes the bound 0.2. The test behind
    detect(method="kikuchi"), which damps large entries, must also hold its level under heavy tails, and find a
    spike of that $\lambda$ in them.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    main=True,
    printed=False,
    full={"n": 18, "level": 4, "trials": 120},
    most={"n": 24, "order": 6, "level": 10, "trials": 10_000},
)
def detection(
    rng: np.random.Generator, n: int = 12, order: int = 4, level: int = 3, trials: int = 60
) -> Iterator[object]:
    d = kikuchi_degree(n, order, level)
    lam = strength_at_failure(n, level, d)
    null = top_eigenvalues(spiked_model(n, order, lam=0), level=level, trials=trials, rng=rng)
    spiked = top_eigenvalues(spiked_model(n, order, lam=lam), level=level, trials=trials, rng=rng)
    yield mean_below("False alarms", null >= eigenvalue_threshold(lam, d), FAILURE)
    yield mean_below("Missed spikes", spiked < eigenvalue_threshold(lam, d), FAILURE)
    yield control(mean_below("A third of that λ is enough", null >= eigenvalue_threshold(lam / 3, d), FAILURE))

    damped = partial(damped_rejections, level=level, trials=trials, rng=rng)
    for noise in ("pareto(2.1)", f"sparse(1/{comb(n, order)})"):
        alarms = damped(spiked_model(n, order, lam=0, noise=noise), p_value=FAILURE)
        yield mean_below(f"The damped test: p ≤ {FAILURE} under pure {noise} noise", alarms, FAILURE)
    found = damped(spiked_model(n, order, lam=lam, noise="pareto(2.1)"), p_value=STRICT_LEVEL)
    yield mean_above(f"The damped test: p ≤ {STRICT_LEVEL} for a spike in pareto(2.1)", found, 1 - FAILURE)


VOTING_CASES = list(grid(n=[6, 7], level=range(1, 6)))  # levels on both sides of n/2, at an even and an odd n
NOISELESS = {"n": [3, 5, 7, 8], "order": [2, 4, 6]}  # each order from n = p + 1 on
GOOD_OVERLAP = 0.7  # "close to ±x", as the finite form reads it

# Neither text covers the Kikuchi method under the paper's noise. Here the spike is strong enough for walks, and too
# weak to outweigh the largest entries.
WILD = Ensemble(n=40, order=3, snr=1.3, noise=few_huge_entries(40))
WILD_METHODS = {"walks": method("saw", length=2), "Kikuchi": method("kikuchi", level=1)}
WILD_OVERLAP = 0.6  # between the mean overlaps of the two
WILD_TRIALS = 150  # enough to tell both means from it with confidence 99.9%


def unanimous_votes(x: list[int], level: int) -> Array:
    """C(n − 2, l − 1) (x x' − I)."""
    n = len(x)
    return comb(n - 2, level - 1) * (np.outer(x, x) - np.eye(n))


def votes_are_the_sum(n: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """V_ij is the sum of v_S v_(S − i + j) for any v, and V is unanimous for v_S = x^S."""
    v = integer_vector(n, level, rng)
    yield equal(voting_matrix(v, n, level), brute.voting_matrix(brute.on_sets(n, level, v), n))
    x = signs(n, rng)
    yield equal(voting_matrix(brute.products(x, level), n, level), unanimous_votes(x, level))


@slide(
    "kikuchi-recovery",
    title="Recovery by voting",
    location="“The Algorithm”; the rounding is not printed",
    statement=r"""Let $v$ be the top eigenvector of $M$, and $V_{ij} = \sum_S v_S v_{S - i + j}$, over the sets with $i$
    and without $j$. Once $\lambda d$ is well above the norm of the noise, the top eigenvector of $V$ is close to
    $\pm x$.""",
    hypotheses=rf"""{EVEN} Also $n > p$, since at $n = p$ there is one observation. The noise is Gaussian and
    $x \in \{{\pm 1\}}^n$.""",
    finite_form=r"""$V$ is the literal sum, and for $v_S = x^S$ it is $\binom{n-2}{\ell-1} (x x^\top - I)$. Without
    noise, every level finds $\pm x$ from $n = p + 1$ on. At the $\lambda$ of the detection claim, the mean overlap
    exceeds 0.7. The figure shows other noise.""",
    depends=["kikuchi-signal", "kikuchi-chernoff"],
    asymptotic=True,
    main=True,
    printed=False,
    slow=True,
    full={"n": 18, "level": (2, 3, 4), "trials": 60, "figure_n": 44, "figure_trials": 20},
    most={"n": 24, "order": 6, "level": 6, "trials": 1000, "figure_n": 50, "figure_trials": 100},
)
def recovery(
    rng: np.random.Generator,
    n: int = 12,
    order: int = 4,
    level: tuple[int, ...] = (2, 3),
    trials: int = 40,
    figure_n: int = 30,
    figure_trials: int = 6,
) -> Iterator[object]:
    yield exhaustive("The voting matrix", VOTING_CASES, partial(votes_are_the_sum, rng=rng))
    noiseless = n_above_p(even_levels(**NOISELESS))
    yield exhaustive("Without noise, every level finds the spike", noiseless, partial(finds_the_spike, rng=rng))
    for ell in level:
        lam = float(kikuchi_threshold(n, order, ell, failure=FAILURE))
        kikuchi = method("kikuchi", level=ell)
        weak = overlaps_of(kikuchi, spiked_model(n, order, lam=lam / 20), trials=trials, rng=rng)
        strong = overlaps_of(kikuchi, spiked_model(n, order, lam=lam), trials=trials, rng=rng)
        yield mean_above(f"The overlap at level {ell}", strong, GOOD_OVERLAP)
        yield control(mean_above(f"A twentieth of that λ is enough at level {ell}", weak, GOOD_OVERLAP))

    wild = overlaps(WILD_METHODS, WILD, trials=WILD_TRIALS, rng=rng)
    yield mean_above("Walks recover beside a few huge entries (n = 40, p = 3)", wild["walks"], WILD_OVERLAP)
    yield control(mean_above("So does the Kikuchi method at level 1", wild["Kikuchi"], WILD_OVERLAP))
    yield heavy_tails_figure(figure_n, trials=figure_trials, rng=rng)
