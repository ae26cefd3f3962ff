"""The exact moments that the limits follow, set against independent ways to compute them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import prod
from typing import Any

import verify
from estimators.families import Family
from verify.harness import Comparison, Evidence, equal, exhaustive

from .families import Families
from .levels import Definition, Edge
from .setting import N

# Values with no coincidence among their sums, products and powers.
GENERIC_N, GENERIC_LAM, GENERIC_FOURTH = 43, Fraction(2, 7), Fraction(7, 3)
# A fixed spike with a repeated value, two opposite ones, and two that stand alone.
UNEVEN_SPIKE = tuple(map(Fraction, ("3/2", "-2/5", "3", "2/5", "-2/5", "-4/3", "5/7")))
# A spike of any dimension: each value, with its share of the coordinates.
SHARES = {Fraction(3, 2): Fraction(1, 2), Fraction(-2, 5): Fraction(1, 3), Fraction(4, 3): Fraction(1, 6)}
SHARES_N = 6  # the least n at which every share is a whole number of coordinates


def recurrence_matches_edge_sets(
    order: int, length: int, projected: bool = False, *, build: Callable[..., Family]
) -> Comparison:
    """At width 1, the transfer recurrence gives the same second moment as listing every set of shared edges."""
    setting: Any = {"n": GENERIC_N, "lam": GENERIC_LAM, "prior": {4: GENERIC_FOURTH}, "projected": projected}
    second_moment = partial(verify.second_moment, build(order, length), **setting)
    return equal(second_moment(route="closed"), second_moment(route="subsets"))


def on_longer_chains(cases: Sequence[Mapping[str, Any]], build: Callable[..., Family]) -> Evidence:
    """Check the transfer recurrence, which gives every limit at width 1, on these orders and lengths."""
    matches = partial(recurrence_matches_edge_sets, build=build)
    return exhaustive("The recurrence, against every set of shared edges", cases, matches)


def listed_moments(definition: Definition, x: Sequence[Fraction], lam: Fraction) -> tuple[Fraction, Fraction]:
    """E[P | x] and E[P² | x], from the listed copies.

    P is a sum of orthonormal monomials W^F in the noise. That of F has the coefficient Σ μ^(α − F) over the copies α
    that hold F, where μ_e = λ Π x. The mean is the coefficient of the empty F, and the second moment is the sum of the
    squared coefficients.
    """
    coefficients: dict[frozenset[Edge], Fraction] = defaultdict(Fraction)
    for copy in definition.copies(len(x)):
        mu = {edge: lam * prod(x[v] for v in edge) for edge in copy}
        for size in range(len(copy) + 1):
            for F in map(frozenset, combinations(copy, size)):
                coefficients[F] += prod(mu[edge] for edge in copy - F)
    return coefficients[frozenset()], sum((coefficient**2 for coefficient in coefficients.values()), Fraction())


def moments_given_spike(families: Families) -> Iterator[Comparison]:
    """For a fixed x, by its entries or by the shares of its values, the two moments are those of the listed copies."""
    family, definition = families
    mean, second_moment = listed_moments(definition, UNEVEN_SPIKE, GENERIC_LAM)
    yield equal(verify.mean(family, x=UNEVEN_SPIKE, lam=GENERIC_LAM), mean)
    yield equal(verify.second_moment(family, x=UNEVEN_SPIKE, lam=GENERIC_LAM), second_moment)

    entries = [value for value, share in SHARES.items() for _ in range(int(share * SHARES_N))]
    _, second_moment = listed_moments(definition, entries, GENERIC_LAM)
    in_any_n = verify.second_moment(family, x={value: share * N for value, share in SHARES.items()}, lam=GENERIC_LAM)
    yield equal(in_any_n.subs(N, SHARES_N), second_moment)
