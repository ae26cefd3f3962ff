"""What every route produces: the terms of E[P Q], classed by all that their value depends on.

Write Y = mu + W with mu = lam prod x. Since P is multilinear and the entries of W are independent and centered,

    E[chi_alpha chi_beta | x] = sum over sets S of shared edges of  Var(W)^S  mu^(alpha - S)  mu^(beta - S),

where Var(W) = 1 + slope mu^2. The slope is 0 for additive noise, and -1 for entries that are signs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb, prod
from typing import Any, NamedTuple

from estimators.core.limits import afford_steps
from estimators.families import Family
from estimators.families.canonical import Blocks, TaggedEdge

Profile = tuple[tuple[int, int], ...]  # (exponent of x, how many vertices have it), in increasing order
Weight = int | Fraction

_MICROSECONDS_TO_RAISE = 2  # one term by one edge, in `squares`; a rough figure, like every cost here


class Overlap(NamedTuple):
    """A term, to be summed over the placements of its vertices.

    Those in `inner` are distinct from all the others. Those in `left` belong to alpha alone and those in `right` to
    beta alone, but one of the left may fall on one of the right.
    """

    signal: int  # the power of lam
    noise: int  # the size of S
    roots: tuple[int, ...]  # the power of x at each root
    inner: Profile
    left: Profile
    right: Profile
    sizes: tuple[int, int]  # the numbers of free vertices of alpha and of beta

    @classmethod
    def of_one_copy(cls, edges: int, roots: tuple[int, ...], free: Profile) -> "Overlap":
        """The mean of a single copy, with these powers of x at its roots and at its free vertices."""
        return cls(signal=edges, noise=0, roots=roots, inner=free, left=(), right=(), sizes=(vertices(free), 0))

    def times_roots(self) -> "Overlap":
        """This term times x at each root."""
        return self._replace(roots=tuple(power + 1 for power in self.roots))


Census = dict[Overlap, Weight]


class Summand(NamedTuple):
    """A template as a summand: `coefficient` times the sum over its injections, with x^degrees as its mean."""

    blocks: tuple[Blocks, ...]
    roots: int
    marked: int  # the first vertices, which no symmetry moves: the roots, even once they are summed over
    degrees: tuple[int, ...]
    weight: Any  # a Fraction, in a plain family
    automorphisms: int
    order: int
    ordered: bool
    sorts: tuple[str | None, ...]  # of each vertex; None if it ranges over all
    channels: tuple[int, ...]  # of each edge

    @property
    def free(self) -> int:
        return len(self.degrees) - self.roots

    @property
    def edges(self) -> tuple[tuple[int, ...], ...]:
        return tuple(sum(edge, ()) for edge in self.blocks)

    @property
    def tagged(self) -> list[TaggedEdge]:
        return list(zip(self.channels, self.blocks, strict=True))

    @property
    def colors(self) -> list[int]:
        """One for each marked vertex, and one for the other vertices of each sort, which stand together."""
        others = self.sorts[self.marked :]
        return [*range(self.marked), *(self.marked + others.index(sort) for sort in others)]

    @property
    def mean(self) -> Overlap:
        """The mean of one copy, given x."""
        return Overlap.of_one_copy(len(self.blocks), self.degrees[: self.roots], profile(self.degrees[self.roots :]))


def summands(family: Family, projected: bool = False) -> list[Summand]:
    """The summands of P; if `projected`, those of <P, x> or <P, xx'>, whose roots are free and carry one more x."""
    found = []
    for template, weight in family.templates:
        slots = Counter(v for edge in template.edges for v in edge)
        if projected:
            slots.update(range(family.roots))
        summand = Summand(
            blocks=template.blocks,
            roots=0 if projected else family.roots,
            marked=family.roots,
            degrees=tuple(slots[v] for v in range(template.vertices)),
            weight=weight,
            automorphisms=template.automorphisms,
            order=family.order,
            ordered=family.ordered,
            sorts=template.sorts or (None,) * template.vertices,
            channels=template.channels or (0,) * len(template.blocks),
        )
        found.append(summand)
    return found


def profile(exponents: Iterable[int]) -> Profile:
    return tuple(sorted(Counter(exponents).items()))


def alike(exponent: int, count: int) -> Profile:
    """The profile of `count` vertices with one exponent."""
    return ((exponent, count),) if count > 0 else ()


@lru_cache(maxsize=1 << 16)
def union(*profiles: Profile) -> Profile:
    counts: dict[int, int] = defaultdict(int)
    for part in profiles:
        for exponent, count in part:
            counts[exponent] += count
    return tuple(sorted(item for item in counts.items() if item[1]))


def vertices(part: Profile) -> int:
    return sum([count for _, count in part])


def without(part: Profile, k: int) -> Profile:
    """A profile less one vertex of its k-th exponent."""
    exponent, count = part[k]
    return part[:k] + alike(exponent, count - 1) + part[k + 1 :]


def whole(weight: Weight) -> Weight:
    """An int where possible, since sums of Fractions are slow."""
    return weight.numerator if weight.denominator == 1 else weight


def coincidences(left: Profile, right: Profile) -> Iterator[tuple[int, Profile, int]]:
    """The ways to lay some left vertices on right ones: how many coincide, the profile then, and the number of ways.

    >>> list(coincidences(((2, 1),), ((2, 2),)))
    [(0, ((2, 3),), 1), (1, ((2, 1), (4, 1)), 2)]
    """
    states: dict[tuple[Profile, Profile, Profile], int] = {(left, right, ()): 1}
    for i, (a, _) in enumerate(left):
        for k, (b, _) in enumerate(right):
            grown: dict[tuple[Profile, Profile, Profile], int] = defaultdict(int)
            for (ours, theirs, joined), ways in states.items():
                p, q = ours[i][1], theirs[k][1]
                for j in range(min(p, q) + 1):
                    our_rest = (*ours[:i], (a, p - j), *ours[i + 1 :])
                    their_rest = (*theirs[:k], (b, q - j), *theirs[k + 1 :])
                    grown[our_rest, their_rest, union(joined, ((a + b, j),))] += ways
                    ways = ways * ((p - j) * (q - j)) // (j + 1)  # from C(p, j) C(q, j) j! to the same at j + 1
            states = grown
    for (ours, theirs, joined), ways in states.items():
        yield vertices(joined), union(ours, theirs, joined), ways


def squares(
    edges: Sequence[Sequence[int]], exponents: Sequence[int], coefficient: int
) -> dict[tuple[int, tuple[int, ...]], int]:
    """Expand x^exponents prod over the edges of (1 + coefficient t x^(2 edge)): {(power of t, exponents): count}."""
    if coefficient == 0:
        return {(0, tuple(exponents)): 1}
    degrees = Counter(v for edge in edges for v in edge).values()
    afford_steps(
        f"expanding a product over {len(edges)} shared edges",
        _MICROSECONDS_TO_RAISE * len(edges) * min(2 ** len(edges), prod(degree + 1 for degree in degrees)),
        "use a smaller template, or a spike of signs",
    )
    terms = Counter([(0, tuple(exponents))])
    for edge in edges:
        for (t, powers), count in list(terms.items()):
            raised = list(powers)
            for v in edge:
                raised[v] += 2
            terms[t + 1, tuple(raised)] += coefficient * count
    return terms


def compositions(total: int, parts: int) -> int:
    """The number of ways to write `total` as an ordered sum of `parts` positive integers."""
    if total >= parts > 0:
        return comb(total - 1, parts - 1)
    return 1 if total == parts else 0


def first_moments(family: Family, projected: bool) -> Census:
    """The census of E[P]: a term for each degree sequence."""
    roots = 0 if projected else family.roots
    census: Census = defaultdict(int)
    if family.layers:  # every vertex fills two slots and each root one, so the templates need not be listed
        free = family.vertices - roots
        term = Overlap.of_one_copy(family.degree, roots=(1,) * roots, free=alike(2, free))
        return {term: whole(family.layers.density)}
    for summand in summands(family, projected):
        census[summand.mean] += summand.weight / summand.automorphisms
    return census


def summed_over_roots(census: Census) -> Census:
    """The census of the sum over all places of the roots."""
    summed: Census = defaultdict(int)
    for term, weight in census.items():
        inner = union(term.inner, profile(term.roots))
        sizes = term.sizes[0] + len(term.roots), term.sizes[1] + len(term.roots)
        summed[term._replace(roots=(), inner=inner, sizes=sizes)] += weight
    return summed


def count_coincidences(left: Profile, right: Profile) -> int:
    """A bound on the number of terms that `coincidences` yields."""
    cells = len(left) * len(right)
    by_cell = prod(min(p, q) + 1 for _, p in left for _, q in right)
    return min(by_cell, comb(min(vertices(left), vertices(right)) + cells, cells))
