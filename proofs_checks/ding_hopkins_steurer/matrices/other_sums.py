"""Equations (1) and (2) beyond one length and one spike, as the symbolic layer applies them for every other claim."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import sympy
from scipy import stats

import estimators as est
import verify
from verify.harness import Comparison, close, equal, grid
from verify.symbolic.priors import Prior

from ..support.matrices.pair_sums import LOPSIDED, PairSums
from ..support.matrices.spikes import uneven

LAM = Fraction(2, 7)  # small enough for λ x_u x_v to be the mean of a sign, for every spike here

WALKS = 3 * est.walk(2) + Fraction(2, 5) * est.walk(3)
CYCLES = Fraction(3, 7) * est.cycle(3) + 5 * est.cycle(4)
CHAINS = {"walks of lengths 2 and 3": WALKS, "cycles of lengths 3 and 4": CYCLES}

# These have no closed form. A directed edge reads asymmetric data, where Y_uv and Y_vu are independent.
OTHERS = {
    "directed walks": est.Family([(0, 1), (1, 2), (2, 3)], roots=(0, 3), ordered=True),
    "directed cycles": est.Family([(0, 1), (1, 2), (2, 3), (3, 0)], ordered=True),
    "a walk that ends in a triangle": est.Family([(0, 1), (1, 2), (2, 3), (3, 1)], roots=(0,)),
    "a cycle with a chord": est.Family([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)]),
}
POLYNOMIALS = {**CHAINS, **OTHERS}

MODELS: dict[str, dict[str, Any]] = {
    "a fixed spike": {"x": uneven(5)},
    "a fixed spike of signs": {"x": (1, -1, -1, 1, 1)},
    "a random spike": {"n": 4, "prior": LOPSIDED},
    "the projection on a fixed spike": {"x": uneven(4), "projected": True},
    "entries ±1, a fixed spike": {"x": uneven(5), "model": "binary"},
    "entries ±1, a spike of signs": {"n": 4, "model": "binary"},
}


def every_sum() -> Iterator[Mapping[str, Any]]:
    """Cases of each polynomial in each model."""
    return grid(polynomial=POLYNOMIALS, model=MODELS)


def mean_is_the_sum(polynomial: str, model: str) -> Comparison:
    """The symbolic layer's mean is the sum of equation (1) over the copies."""
    family, keywords = POLYNOMIALS[polynomial], MODELS[model]
    return equal(verify.mean(family, lam=LAM, **keywords), PairSums(lam=LAM, **keywords).mean(family))


def second_moment_is_the_sum(polynomial: str, model: str) -> Iterator[Comparison]:
    """By each route, the symbolic layer's second moment is the sum of equation (2) over the pairs of copies."""
    family, keywords = POLYNOMIALS[polynomial], MODELS[model]
    by_pairs = PairSums(lam=LAM, **keywords).product_moment(family, family)
    for route in ("auto", "subsets", "shapes"):
        yield equal(verify.second_moment(family, lam=LAM, route=route, **keywords), by_pairs)


def covariance_is_the_sum(model: str) -> Iterator[Comparison]:
    """So are the variance of walks, and their covariance with those of length 3."""
    keywords, other = MODELS[model], est.walk(3)
    sums = PairSums(lam=LAM, **keywords)
    yield equal(verify.variance(WALKS, lam=LAM, **keywords), sums.covariance(WALKS, WALKS))
    by_pairs = sums.covariance(WALKS, other)
    for route in ("closed", "subsets", "shapes"):
        yield equal(verify.covariance(WALKS, other, lam=LAM, route=route, **keywords), by_pairs)


def formula_takes_the_values(polynomial: str) -> Iterator[Comparison]:
    """As a formula in n, λ and the moments of x, the variance takes the value of the sum over pairs."""
    family = CHAINS[polynomial]
    n, lam, m2, m4 = sympy.symbols("n lam m2 m4")
    formula = verify.variance(family, n=n, lam=lam, prior={2: m2, 4: m4})
    of_lopsided = {m2: Fraction(19, 12), m4: Fraction(163, 48)}
    by_pairs = PairSums(n=4, lam=LAM, prior=LOPSIDED).covariance(family, family)
    yield equal(formula.subs({n: 4, lam: LAM, **of_lopsided}), by_pairs)

    # On 7 vertices two copies can be nearly disjoint, and for signs one spike stands for all.
    for_signs = verify.variance(family, n=n, lam=lam).subs({n: 7, lam: LAM})
    yield equal(for_signs, verify.variance(family, x=[1] * 7, lam=LAM))
    without_signal = verify.variance(family, n=n, lam=0).subs(n, 4)
    yield equal(without_signal, PairSums(n=4, lam=0).covariance(family, family))


def holds_for_surds(length: int) -> Iterator[Comparison]:
    """The sums hold where λ = 3 / (2 √n) and the entries of x are irrational, and where λ = n^(−1/3) in floats."""
    walk, n = est.walk(length), sympy.Symbol("n")
    x = (sympy.sqrt(2), -1, sympy.sqrt(3) / 2, Fraction(1, 2), 1)
    lam = 3 / (2 * sympy.sqrt(n))
    sums = PairSums(x=x, lam=lam.subs(n, len(x)))
    yield equal(verify.mean(walk, x=x, lam=lam), sympy.expand(sums.mean(walk)))
    yield equal(verify.second_moment(walk, x=x, lam=lam), sympy.expand(sums.product_moment(walk, walk)))
    ones = [1] * 8
    yield equal(verify.mean(walk, x=ones, lam=n ** (-1 / 3)), PairSums(x=ones, lam=Fraction(1, 2)).mean(walk))


# Each family, and whether it is projected. Each is the shortest in which the orders of segments tell 3! from 3.
LONG = {
    "walks of length 7": (est.walk(7), False),
    "projected walks of length 5": (est.walk(5), True),
    "cycles of length 8": (est.cycle(8), False),
}


def closed_form_is_the_expansion(polynomial: str, model: str) -> Comparison:
    """The closed form, which counts orders of shared segments, is the expansion over every set of shared edges."""
    family, projected = LONG[polynomial]
    keywords: dict[str, Any] = {"n": 19, "lam": LAM, "prior": LOPSIDED, "model": model, "projected": projected}
    closed = verify.second_moment(family, route="closed", **keywords)
    return equal(closed, verify.second_moment(family, route="subsets", **keywords))


# Laws that a random spike may have, before they are standardized, as SciPy gives them. Each has four moments.
PRIORS = {
    "gaussian": stats.norm(),
    "student-t(7)": stats.t(7),
    "pareto(7)": stats.pareto(7),
    "log-normal(0.6)": stats.lognorm(0.6),
    "sparse(0.3)": stats.rv_discrete(values=([-1, 0, 1], [0.15, 0.7, 0.15])),
}


def prior_has_the_moments(law: str) -> Iterator[Comparison]:
    """The four moments of x that equation (2) can hold are those of the standardized law."""
    skewness, excess_kurtosis = PRIORS[law].stats(moments="sk")
    exact = [float(Prior.of(law).moment(k)) for k in (1, 2, 3, 4)]
    yield close(exact, [0, 1, skewness, excess_kurtosis + 3])
