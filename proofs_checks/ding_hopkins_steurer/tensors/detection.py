"""Appendix B.3: the two theorems on strong detection at order 3."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array, symmetrize
from estimators.detection.threshold import cantelli
from estimators.families import Family
from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    close,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    mean_below,
    proof,
    symbolic,
)

from ..support.tensors import levels
from ..support.tensors.estimator_checks import rejections_at_level, sampled_false_alarms, sampled_power
from ..support.tensors.families import closed_families
from ..support.tensors.regimes import FAINTER, NEAR, Regime, excess
from ..support.tensors.sampling import NOISES, sample_polynomial
from ..support.tensors.setting import ALONG, LAM, MODEL, N, tensor_claim
from ..support.tensors.width_checks import (
    WIDEST_TRADE_OFF,
    WIDTHS,
    eighth_root_is_the_limit,
    excess_if_narrow,
    excess_if_wide,
    on_known_ratios,
)
from . import decision_proofs

# False alarms are sampled where 4/D is large enough for sampling to resolve, and misses at a strong signal.
ALARM_N = 8
ALARM_LAM = Fraction(2, 5)
MISS_LAM = Fraction(1)

# The families on which `detect` is set against the listed copies: two parities of degree, and a width above 1.
LISTED_FAMILIES = (
    {"n": 7, "order": 3, "length": 2, "width": 1},
    {"n": 6, "order": 4, "length": 3, "width": 1},
    {"n": 6, "order": 2, "length": 3, "width": 2},
)
SHORTEST_RINGS = ({"order": 2, "length": 4}, {"order": 3, "length": 2}, {"order": 4, "length": 3})
VARIANCE = 2.5  # away from 1, where every power of it is the same
ALARM_CHANCES = (Fraction(1, 50), Fraction(3, 10), Fraction(4, 5))  # their z are 7, about 1.5, and 1/2


def planted_mean(family: Family, n: Any, lam: Any) -> Any:
    """E Σ μ_α χ_α with a spike, where μ_α = λ^degree."""
    return lam**family.degree * verify.mean(family, n=n, lam=lam)


def null_variance(family: Family, n: Any, lam: Any) -> Any:
    """E (Σ μ_α χ_α)² with no spike, where μ_α = λ^degree."""
    return lam ** (2 * family.degree) * verify.second_moment(family, n=n, lam=0)


def chebyshev(variance: Any, mean: Any) -> Any:
    """4 Var / (E P)², for a threshold at half the planted mean."""
    return 4 * variance / mean**2


def smaller_than_chebyshev(variance: Any, mean: Any) -> Any:
    """Too small: 3 in place of 4."""
    return 3 * chebyshev(variance, mean) / 4


def false_alarm_bound(family: Family, n: int, lam: Fraction) -> Any:
    """4/D, where D = Σ μ_α² = (E Σ χ_α)² / |S|."""
    return chebyshev(verify.size(family, n), verify.mean(family, n=n, lam=lam))


def miss_bound(family: Family, n: int, lam: Fraction) -> Any:
    """4 Var P / (E P)², with a spike."""
    return chebyshev(verify.variance(family, n=n, lam=lam), verify.mean(family, n=n, lam=lam))


def threshold(family: Family, n: int, lam: Fraction) -> float:
    """Half the planted mean: the threshold D/2, in the scale of Σ χ_α."""
    return float(verify.mean(family, n=n, lam=lam)) / 2


def error_bound(moment_excess: Any) -> Any:
    """8 (E P² / (E P)² − 1), given the value in brackets. It bounds the sum of Theorem B.3's two errors."""
    return 8 * moment_excess


def bounds_are_chebyshevs(n: int, lam: Fraction) -> Iterator[Comparison]:
    """Each bound on an error is a variance over the squared distance from a mean to the threshold."""
    family = est.tensor_detection(order=3, length=2)
    cut = threshold(family, n, lam)
    from_planted_mean = verify.mean(family, n=n, lam=lam) - cut
    yield close(false_alarm_bound(family, n, lam), verify.variance(family, n=n, lam=0) / cut**2)
    yield close(miss_bound(family, n, lam), verify.variance(family, n=n, lam=lam) / from_planted_mean**2)
    yield close(from_planted_mean, cut)


def means_give_the_bounds(lam: Fraction) -> Iterator[Comparison]:
    """For triangles under ±1 noise, the means of the proof's two sides are the chance of an error and its bound."""
    family, definition = closed_families(order=2, length=3)
    n = definition.vertices
    cut = threshold(family, n, lam)
    null, planted = (decision_proofs.law_under_signs(definition, signal) for signal in (Fraction(0), lam))
    means = partial(decision_proofs.both_means, chebyshev, mean=verify.mean(family, n=n, lam=lam))

    alarms = sum(chance for value, chance in null.items() if value > cut)
    yield equal(means(decision_proofs.false_alarm(), law=null), (alarms, false_alarm_bound(family, n, lam)))
    misses = sum(chance for value, chance in planted.items() if value <= cut)
    yield equal(means(decision_proofs.miss(), law=planted), (misses, miss_bound(family, n, lam)))


def the_errors_for_every_law() -> Iterator[object]:
    """The proof of the two bounds, and the test of its encoding."""
    yield proof(
        "Each error is at most 4 Var / (E P)²",
        partial(decision_proofs.errors_are_within, chebyshev),
        scope=decision_proofs.SCOPE,
        covers="main",
        wrong=partial(decision_proofs.errors_are_within, smaller_than_chebyshev),
        variant="3 in place of 4",
    )
    yield exhaustive("The means of its two sides", grid(lam=[ALARM_LAM, Fraction(6, 5)]), means_give_the_bounds)


def errors_over_bound(n: int) -> Any:
    """The two bounds on the errors, added, over 8 (E P² / (E P)² − 1), at length 2 and λ = (5/4) n^(−3/4)."""
    family, lam = est.tensor_detection(order=3, length=2), NEAR.lam(3, n)
    errors = false_alarm_bound(family, n, lam) + miss_bound(family, n, lam)
    return errors / error_bound(excess(n, order=3, regime=NEAR, length=2))


def p_value_is_attained(chance: Fraction) -> Iterator[Comparison]:
    """A standardized law on two points takes its upper value z with exactly the chance that is the p-value of z."""
    lower, upper = est.FiniteLaw([0, 1], [1 - chance, chance]).values
    yield close(cantelli(upper), chance)
    yield equal(cantelli(lower), 1)


def independent(Y: Array) -> Array:
    """Y as it is."""
    return Y


def tied_in_last_axes(Y: Array) -> Array:
    """Y, made symmetric in its last two indices only."""
    return Y + Y.swapaxes(-1, -2)


SYMMETRIES = {"none": independent, "two axes": tied_in_last_axes, "full": symmetrize}


def sum_of_squared_coefficients(definition: levels.Definition, n: int, symmetry: str) -> int:
    """E P² under noise of variance 1. Where entries are tied, the bound that ties every order of an edge."""
    copies = definition.copies(n)
    if symmetry == "none":
        return len(copies)
    monomials = Counter(frozenset(tuple(sorted(edge)) for edge in copy) for copy in copies)
    return sum(coefficient**2 for coefficient in monomials.values())


def statistic_is_standardized(
    n: int, order: int, length: int, width: int, symmetry: str, *, rng: np.random.Generator
) -> Iterator[Comparison]:
    """For noise of variance σ², `detect` gives z = P / √(σ^(2 degree) Σ coefficient²), and Cantelli's p-value of z."""
    definition = levels.detection(order, length, width)
    Y = SYMMETRIES[symmetry](rng.standard_normal((n,) * order))
    null_deviation = sqrt(VARIANCE**definition.degree * sum_of_squared_coefficients(definition, n, symmetry))
    z = float(definition.polynomial(Y)) / null_deviation
    for factor in (3, -3, 0.7):  # P is homogeneous, so these give a z of each sign, large and small
        found = est.detect(factor * Y, "saw", variance=VARIANCE, length=length, width=width)
        expected = factor**definition.degree * z
        yield close(found.statistic, expected)
        yield close(found.p_value, cantelli(expected))


def crowded_default_is_shortest(order: int, length: int, *, rng: np.random.Generator) -> Comparison:
    """At n = 7 no longer ring has room, so `detect` takes this one: the shortest, and on a matrix the shortest even."""
    detect = partial(est.detect, rng.standard_normal((7,) * order), "saw", variance=VARIANCE)
    return close(detect().statistic, detect(length=length).statistic)


def sampled_errors(n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """Under each law, both errors are within Chebyshev's bounds. The control puts the threshold at the planted mean."""
    family = est.tensor_detection(order=3, length=2)
    sample = partial(sample_polynomial, trials, family=family, rng=rng)
    alarm_rate, miss_rate = false_alarm_bound(family, ALARM_N, ALARM_LAM), miss_bound(family, n, MISS_LAM)
    for name, noise in NOISES.items():
        alarms = sample(n=ALARM_N, lam=0, noise=noise) > threshold(family, ALARM_N, ALARM_LAM)
        yield mean_below(f"False alarms under {name}, against 4/D (n = {ALARM_N})", alarms, alarm_rate)
        misses = sample(n=n, lam=MISS_LAM, noise=noise) <= threshold(family, n, MISS_LAM)
        yield mean_below(f"Misses under {name}, against Chebyshev's bound (n = {n})", misses, miss_rate)
    misses = sample(n=n, lam=MISS_LAM, noise="gaussian") <= 2 * threshold(family, n, MISS_LAM)
    yield control(
        mean_below(f"The threshold D serves as well as D/2 (n = {n})", misses, miss_rate, called="the rate of misses")
    )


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
    The statistic of detect equals $P / \sqrt{D}$, from listed copies, for a variance other than 1 and on symmetric data
    too. Its p-value is Cantelli's bound, which a law on two points attains.""",
    asymptotic=True,
    full={"n": 10, "trials": 5000},
    most={"n": 16, "trials": 100_000},
)
def theorem_b_3(rng: np.random.Generator, n: int = 8, trials: int = 400) -> Iterator[object]:
    yield the_errors_for_every_law()
    family = est.tensor_detection(order=3, length=2)
    yield symbolic("The planted mean is the null variance", planted_mean(family, N, LAM), null_variance(family, N, LAM))
    yield exhaustive("The two bounds", grid(n=[ALARM_N, n], lam=[ALARM_LAM, MISS_LAM]), bounds_are_chebyshevs)
    yield limit("Their sum over 8 times the excess", errors_over_bound, NEAR.sizes, to=1, within=1e-6)
    yield sampled_errors(n, trials, rng)

    cases = [{**shape, "symmetry": symmetry} for shape in LISTED_FAMILIES for symmetry in SYMMETRIES]
    yield exhaustive("The statistic of detect", cases, partial(statistic_is_standardized, rng=rng))
    yield exhaustive("Its default ring", SHORTEST_RINGS, partial(crowded_default_is_shortest, rng=rng))
    yield exhaustive("Its p-value is attained", grid(chance=ALARM_CHANCES), p_value_is_attained)


def error_at_width_1(n: int, *, order: int, regime: Regime) -> Fraction:
    """The exact error bound at width 1 and length log₄ n."""
    return error_bound(excess(n, order=order, regime=regime))


def error_if_wide(v: int) -> float:
    """The error bound from above, at c = n^(−1/24) and the width v = 1/c⁴."""
    return error_bound(excess_if_wide(v))


def error_if_narrow(v: int) -> float:
    """The error bound from below, at a width of only 1/c³."""
    return error_bound(excess_if_narrow(v))


@tensor_claim(
    "theorem-B.4",
    title="Tensor detection at order 3",
    location="Appendix B.3; proved in B.5.1",
    statement=r"""For $c \ge n^{-1/8 + \Omega(1)}$ and $\lambda \ge c n^{-3/4}$, a spike can be detected with high
    probability in time $n^{O(1/c^4)}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=rf"""The two errors of Theorem B.3 add up to at most $8 (E P^2/(E P)^2 - 1)$. That tends to 0 exactly at
    width 1, {ALONG}, and by an upper bound at $c = n^{{-1/24}}$ and width $1/c^4$, for a $\pm 1$ spike. Lemma B.12
    takes a Gaussian one. The test is also run at level 0.05, under Gaussian, $\pm 1$ and Pareto(2.1) noise of several
    variances; its false alarms are counted at $n = 8$, on symmetric data too.""",
    depends=("theorem-B.3", "lemma-B.9", "lemma-B.12", "lemma-B.20"),
    asymptotic=True,
    main=True,
    full={"n": 40, "trials": 200},
    most={"n": 60, "trials": 1000},
)
def theorem_b_4(rng: np.random.Generator, n: int = 16, trials: int = 100) -> Iterator[object]:
    error, fainter = (partial(error_at_width_1, order=3, regime=regime) for regime in (NEAR, FAINTER))
    yield limit("The error bound at width 1", error, NEAR.sizes, to=0, within=1e-6)
    rejected = limit("The exponent 3/4 + 1/40 serves too", fainter, NEAR.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the error bound", "the claimed limit"))

    yield on_known_ratios([{"order": 3, "length": 8}, {"order": 3, "length": 2, "width": 2}], closed_families)
    yield limit("The error bound at width 1/c⁴", error_if_wide, WIDTHS, to=0, within=0.01, name="1/c⁴")
    rejected = limit("Width 1/c³, even from below", error_if_narrow, WIDTHS, to=0, within=0.01, name="1/c⁴")
    yield control(rejected.with_sides("a lower bound on the error bound", "the claimed limit"))
    yield eighth_root_is_the_limit(levels.detection)

    rejections = partial(rejections_at_level, order=3, length=2, rng=rng)
    yield sampled_power(partial(rejections, trials=trials), n=n, c=2, faint_c=1)
    yield sampled_false_alarms(rejections, n=ALARM_N)
    yield WIDEST_TRADE_OFF
    yield Reading(
        printed=r"The planted tensor is $Y = \lambda x x^\top + W$.",
        read_as=r"$Y = \lambda x^{\otimes 3} + W$.",
        because="""The same line gives $Y$ three indices, and Definition B.1 has the model in that form. A matrix plus a
        tensor has no value as printed, so no counterexample can be computed.""",
    )
