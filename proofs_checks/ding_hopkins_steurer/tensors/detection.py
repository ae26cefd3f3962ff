"""Appendix B.3: the two theorems on strong detection at order 3."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import isqrt, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import symmetrize
from estimators.families import Family
from verify.harness import Comparison, Note, close, control, exhaustive, grid, limit, mean_above, mean_below, symbolic
from verify.trials import Ensemble, detector, rejections

from ..support.tensors import levels
from ..support.tensors.families import closed_families
from ..support.tensors.regimes import NEAR, excess, log4, near_threshold
from ..support.tensors.sampling import HALF, LEVEL, NOISES, NULL_TRIALS, PARETO, sample_polynomial
from ..support.tensors.setting import ALONG, LAM, MODEL, N, tensor_claim
from ..support.tensors.tensor_algorithms import small_integers
from ..support.tensors.width_checks import WIDTHS, bracket_cases, bracket_holds
from ..support.tensors.widths import Bracket, bracket_at

LISTED_N = 7  # one vertex more than a copy has, and few enough to list every copy

# False alarms are sampled where 4/D is large enough for sampling to resolve, and misses at a strong signal.
ALARM_N = 8
ALARM_LAM = Fraction(2, 5)
MISS_LAM = Fraction(1)
# The control: at so faint a signal D is below 1, and more than a fifth of the spikes are missed.
FAINT_LAM = Fraction(3, 20)
RARE = 0.2


def planted_mean(family: Family, n: Any, lam: Any) -> Any:
    """E Σ μ_α χ_α with a spike, where μ_α = λ^degree."""
    return lam**family.degree * verify.mean(family, n=n, lam=lam)


def null_variance(family: Family, n: Any, lam: Any) -> Any:
    """E (Σ μ_α χ_α)² with no spike, where μ_α = λ^degree."""
    return lam ** (2 * family.degree) * verify.second_moment(family, n=n, lam=0)


def false_alarm_bound(family: Family, n: int, lam: Fraction) -> Any:
    """4/D, where D = Σ μ_α² = (E Σ χ_α)² / |S|."""
    return 4 * verify.size(family, n) / verify.mean(family, n=n, lam=lam) ** 2


def miss_bound(family: Family, n: int, lam: Fraction) -> Any:
    """4 Var P / (E P)², with a spike."""
    return 4 * verify.variance(family, n=n, lam=lam) / verify.mean(family, n=n, lam=lam) ** 2


def threshold(family: Family, n: int, lam: Fraction) -> float:
    """Half the planted mean: the threshold D/2, in the scale of Σ χ_α."""
    return float(verify.mean(family, n=n, lam=lam)) / 2


def cantelli_p_value(z: float) -> float:
    """1 / (1 + z²) for a positive z, and 1 otherwise."""
    return 1 / (1 + max(z, 0) ** 2)


def statistic_is_standardized(symmetric: bool, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """`evaluate` gives the sum P over the listed copies, and `detect` gives P over its null deviation."""
    family, definition = closed_families(order=3, length=2)
    Y = small_integers(LISTED_N, order=3, rng=rng) + 1.0  # the shift acts as a spike of ones
    monomials = list(definition.copies(LISTED_N))
    if symmetric:  # copies that differ only in the order within their edges become one monomial
        Y, family = symmetrize(Y), family.symmetrized()
        monomials = [frozenset(tuple(sorted(edge)) for edge in copy) for copy in monomials]
    variance = sum(coefficient**2 for coefficient in Counter(monomials).values())
    P = definition.polynomial(Y)
    z = float(P) / sqrt(variance)
    found = est.detect(Y, "saw", variance=1, length=2)
    yield close(est.evaluate(family, Y), P)
    yield close(found.statistic, z)
    yield close(found.p_value, cantelli_p_value(z))


@tensor_claim(
    "theorem-B.3",
    title="Detection by thresholding a polynomial",
    location="Appendix B.3",
    statement=r"""Let the $\chi_\alpha$ be orthonormal with no spike, let $\hat{\mu}_\alpha$ be their means with one,
    and put $P = \sum \hat{\mu}_\alpha \chi_\alpha$. If $D = \sum \hat{\mu}_\alpha^2$ diverges and
    $E P^2 = (1 + o(1)) (E P)^2$ with a spike, then thresholding $P$ tells the two cases apart with high
    probability.""",
    hypotheses="The two cases are equally likely, and the noise has independent entries of mean 0 and variance 1.",
    finite_form=r"""The planted mean and the null variance of $P$ both equal $D$. At the threshold $D/2$, Chebyshev's
    inequality bounds the two error rates by $4/D$ and $4 (E P^2 / (E P)^2 - 1)$, which are set against sampled rates.
    The statistic of detect equals $P / \sqrt{D}$, from listed copies, on symmetric data too.""",
    asymptotic=True,
    full={"n": 10, "trials": 5000},
    most={"n": 16, "trials": 100_000},
)
def theorem_b_3(rng: np.random.Generator, n: int = 8, trials: int = 400) -> Iterator[object]:
    family = est.tensor_detection(order=3, length=2)
    yield symbolic("The planted mean is the null variance", planted_mean(family, N, LAM), null_variance(family, N, LAM))
    is_standardized = partial(statistic_is_standardized, rng=rng)
    yield exhaustive("The statistic and its p-value", grid(symmetric=[False, True]), is_standardized)

    sample = partial(sample_polynomial, trials, family=family, rng=rng)
    alarm_rate, miss_rate = false_alarm_bound(family, ALARM_N, ALARM_LAM), miss_bound(family, n, MISS_LAM)
    for name, noise in NOISES.items():
        alarms = sample(n=ALARM_N, lam=0, noise=noise) > threshold(family, ALARM_N, ALARM_LAM)
        yield mean_below(f"False alarms under {name}, against 4/D", alarms, alarm_rate)
        misses = sample(n=n, lam=MISS_LAM, noise=noise) <= threshold(family, n, MISS_LAM)
        yield mean_below(f"Misses under {name}, against Chebyshev's bound", misses, miss_rate)
    faint_misses = sample(n=n, lam=FAINT_LAM, noise="gaussian") <= threshold(family, n, FAINT_LAM)
    yield control(mean_below("Misses are as rare when D is small", faint_misses, RARE))


RING_TEST = {"rings": detector("saw", variance=1, length=2)}


def error_bound(moment_excess: Any) -> Any:
    """8 (E P² / (E P)² − 1), given the value in brackets. It bounds the sum of Theorem B.3's two errors."""
    return 8 * moment_excess


def error_at_width_1(n: int, *, order: int) -> Fraction:
    """The exact error bound just above the threshold, at length log₄ n."""
    return error_bound(excess(n, order=order, regime=near_threshold(order)))


def ring_bracket(v: int, *, width: int) -> Bracket:
    """Bounds on E P² / (E P)² at n = v⁶, c = v^(−1/4) = n^(−1/24) and ℓ = log₄ n."""
    n = v**6
    return bracket_at(levels.detection(order=3, length=log4(n), width=width), n=n, c=v**-0.25)


def error_if_wide(v: int) -> float:
    """The error bound from above, at the width v = 1/c⁴."""
    return error_bound(ring_bracket(v, width=v).high - 1)


def error_if_narrow(v: int) -> float:
    """The error bound from below, at a width of only √v = 1/c²."""
    return error_bound(ring_bracket(v, width=isqrt(v)).low - 1)


@tensor_claim(
    "theorem-B.4",
    title="Tensor detection at order 3",
    location="Appendix B.3; proved in B.5.1",
    statement=r"""For $c \ge n^{-1/8 + \Omega(1)}$ and $\lambda \ge c n^{-3/4}$, a spike can be detected with high
    probability in time $n^{O(1/c^4)}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=rf"""The two errors of Theorem B.3 add up to at most $8 (E P^2/(E P)^2 - 1)$. That tends to 0 exactly at
    width 1, {ALONG}, and by an upper bound at $c = n^{{-1/24}}$ and width $1/c^4$, for a $\pm 1$ spike. The test is
    also run at level 0.05 under Pareto(2.1) noise.""",
    depends=("theorem-B.3", "lemma-B.9", "lemma-B.12", "lemma-B.20"),
    asymptotic=True,
    main=True,
    full={"n": 40, "trials": 100},
    most={"n": 60, "trials": 1000},
)
def theorem_b_4(rng: np.random.Generator, n: int = 16, trials: int = 30) -> Iterator[object]:
    yield limit("The error bound at width 1", partial(error_at_width_1, order=3), NEAR.sizes, to=0, within=1e-6)
    known = bracket_cases([{"order": 3, "length": 8}, {"order": 3, "length": 2, "width": 2}])
    yield exhaustive(
        "The bracket holds the exact ratio of moments", known, partial(bracket_holds, build=closed_families)
    )
    yield limit("The error bound at width 1/c⁴", error_if_wide, WIDTHS, to=0, within=0.01, name="1/c⁴")
    yield control(limit("Width 1/c²", error_if_narrow, WIDTHS, to=0, within=0.01, name="1/c⁴"))

    spiked = Ensemble(n=n, order=3, snr=3, noise=PARETO)
    found = rejections(RING_TEST, spiked, trials=trials, rng=rng, significance=LEVEL)
    yield mean_above("A spike with c = 3 is found", found["rings"], HALF)
    pure_noise = Ensemble(n=ALARM_N, order=3, snr=0, noise=PARETO)
    alarms = rejections(RING_TEST, pure_noise, trials=NULL_TRIALS, rng=rng, significance=LEVEL)
    yield mean_below("False alarms are within the level, at n = 8", alarms["rings"], LEVEL)
    yield Note(r"The planted model is printed with $x x^\top$, and is read as $x^{\otimes 3}$, as in Definition B.1.")
