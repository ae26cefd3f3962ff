"""Lemmas B.8, B.17 and C.10 for all n, at width 1 and short lengths, where the pairs are polynomials in n."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

import verify
from verify import Proof, prove
from verify.harness import Comparison, equal, exhaustive, proof

from ..support.tensors.families import Families
from ..support.tensors.levels import Definition
from ..support.tensors.overlaps import Meeting, meetings, pairs_that_meet
from ..support.tensors.pair_bounds import ROOM, PairBound, every_profile_counted, without_constant

N = sympy.Symbol("n", integer=True, positive=True)


def largest_profiles(definition: Definition) -> dict[tuple[int, int], Any]:
    """For each (k, r), the pairs of its most numerous profile, as a polynomial in n.

    Meetings with the same r differ only in their densities, so one profile is the largest at every n.
    """
    density = meetings(definition)
    by_profile: dict[Any, Fraction] = defaultdict(Fraction)
    for met in density:
        by_profile[met.edges, met.vertices] += density[met]
    largest: dict[tuple[int, int], Meeting] = {}
    for met in sorted(density, key=lambda met: by_profile[met.edges, met.vertices]):
        largest[met.k, met.r] = met
    return {
        totals: pairs_that_meet(definition, met, N) * (by_profile[met.edges, met.vertices] / density[met])
        for totals, met in sorted(largest.items())
    }


def pair_count_proof(bound: PairBound, build: Callable[..., Families], order: int, length: int, **others: int) -> Proof:
    """The pairs with any one profile are at most the bound, which is also given the `others`."""
    family, definition = build(order, length)
    size = verify.size(family, N)
    within = []
    for (k, r), pairs in largest_profiles(definition).items():
        numbers = {"v": 1, "length": length, "k": k, "r": r, **others}
        allowed = bound(size=size, n=N, **{name: sympy.Integer(value) for name, value in numbers.items()})
        within.append(sympy.Le(pairs / allowed, 1, evaluate=False))
    return prove(within, where=ROOM * definition.vertices <= N)


def polynomials_give_the_counts(
    build: Callable[..., Families], order: int, length: int, **shown_only: int
) -> Iterator[Comparison]:
    """At the least n of the proof, each polynomial is the largest count among the profiles with its k and r ≥ 1."""
    _, definition = build(order, length)
    n = ROOM * definition.vertices
    counts = defaultdict(list)
    for profile in every_profile_counted(definition, [n]):
        counts[sum(profile["edges"]), sum(profile["vertices"])].append(profile["pairs"])
    polynomials = largest_profiles(definition)
    for totals, pairs in counts.items():
        yield equal(polynomials[totals].subs(N, n), max(pairs))


def with_a_smaller_constant(bound: PairBound, **values: Any) -> Any:
    """Too small: (3/2)^r for 4^r."""
    return without_constant(bound, **values) * sympy.Rational(3, 2) ** values["r"]


def the_bound_for_all_n(
    bound: PairBound, build: Callable[..., Families], shapes: Iterable[Mapping[str, int]], *, at: str
) -> Iterator[object]:
    """The proof of the bound on these shapes, which `at` names in words, and the test of its encoding."""
    shapes = list(shapes)
    yield proof(
        "The bound on every profile, with 4^r for exp(O(r))",
        partial(pair_count_proof, bound, build),
        cases=shapes,
        scope=f"""for all n from {ROOM} times the vertices of a copy, at width 1, {at}. So it proves the power of n,
        and not those of v and ℓ. Trusted: the exact counts, found by laying one copy on another in every way. They are
        tested against those of the symbolic layer.""",
        covers="main",
        wrong=partial(pair_count_proof, partial(with_a_smaller_constant, bound), build),
        variant="The same with (3/2)^r",
    )
    yield exhaustive("The proof's polynomials are the counts", shapes, partial(polynomials_give_the_counts, build))
