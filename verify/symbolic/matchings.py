"""Pairs of copies up to isomorphism: the partial matchings of two templates' vertices, modulo their automorphisms."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, permutations, product
from math import comb, factorial, prod
from typing import NamedTuple

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import afford_steps

from .overlaps import Summand
from .symmetry import Permutation, generators, orbits, subset_orbits

# From so many free vertices on, the classes are past any limit, and counting them could overflow a float.
HOPELESS = 60
_COUNTLESS = 1e99
_MOST_DOUBLINGS = 99  # of a cost, likewise
_MOST_SIZES = 100_000  # of the shared set, with many sorts; more would be slow even to plan
_MOST_DIGITS = 15  # of a permutation that is coded in 64 bits

Sizes = tuple[int, ...]  # how many vertices of a set have each sort


class Block(NamedTuple):
    """The classes in which one set of alpha's vertices is matched with one set of beta's."""

    places: Array  # a row for each class: where each vertex of beta lies. Those of alpha keep their numbers.
    matchings: Array  # how many partial matchings the class has
    shared_edges: Array
    shared_vertices: int


class _Subset(NamedTuple):
    members: tuple[int, ...]
    orbit: int
    moves: tuple[Permutation, ...]  # what the automorphisms that keep the set do to the positions in `members`


def count_classes(firsts: Sequence[Summand], seconds: Sequence[Summand], each_block: float = 0) -> float:
    """An estimate of the number of classes, exact if no template has a symmetry; plus `each_block` for each block."""
    if min(max(p.free for p in firsts), max(p.free for p in seconds)) >= HOPELESS:
        return _COUNTLESS
    sorts = _sorts_to_keep(firsts, seconds)

    def free(p: Summand) -> Sizes:
        return _sizes(p, range(p.roots, len(p.degrees)), sorts)

    def subsets(side: Sequence[Summand], sizes: Sizes) -> float:
        counts = ((prod(map(comb, free(p), sizes)), p.automorphisms) for p in side)
        return sum(max(count / automorphisms, 1) for count, automorphisms in counts if count)

    ours, theirs = (map(max, zip(*map(free, side), strict=True)) for side in (firsts, seconds))
    shared = [range(min(most) + 1) for most in zip(ours, theirs, strict=True)]
    if prod(map(len, shared)) > _MOST_SIZES:
        return _COUNTLESS
    blocks = ((subsets(firsts, k) * subsets(seconds, k), prod(map(factorial, k))) for k in product(*shared))
    return sum(count * (classes + each_block) for count, classes in blocks)


def most_bijections(firsts: Sequence[Summand], seconds: Sequence[Summand]) -> int:
    """A bound on the length of the tables of bijections that `blocks` makes."""
    sorts = _sorts_to_keep(firsts, seconds)
    sides = ([_sizes(p, range(p.roots, len(p.degrees)), sorts) for p in side] for side in (firsts, seconds))
    return min(max(prod(factorial(min(k, HOPELESS)) for k in sizes) for sizes in side) for side in sides)


def _sorts_to_keep(firsts: Sequence[Summand], seconds: Sequence[Summand]) -> list[str]:
    """The sorts that a matching must respect: none, if the vertices of either side range over all."""
    ours, theirs = ({sort for p in side for sort in p.sorts if sort is not None} for side in (firsts, seconds))
    return sorted(ours | theirs) if ours and theirs else []


def _sizes(summand: Summand, vertices: Sequence[int], sorts: Sequence[str]) -> Sizes:
    if not sorts:
        return (len(vertices),)
    return tuple(map([summand.sorts[v] for v in vertices].count, sorts))


def afford_classes(name: str, microseconds: float) -> None:
    afford_steps(
        f"listing the shapes of {name}",
        microseconds,
        "the moments and pair_counts need no list and reach further; for shapes use about 9 free vertices at most",
    )


def blocks(alpha: Summand, beta: Summand) -> Iterator[Block]:
    """Every class of pairs of a copy of alpha and a copy of beta, with the most shared vertices first."""
    roots, size = alpha.roots, len(alpha.degrees)
    sorts, shared_edges = _sorts_to_keep([alpha], [beta]), _SharedEdges(alpha, beta)
    for k in range(min(alpha.free, beta.free), -1, -1):
        for sizes, left, right in _alike_subsets(alpha, beta, k, sorts):
            bijections, counts = _bijections(sizes, left.moves, right.moves)
            places = np.empty((len(counts), len(beta.degrees)), dtype=np.int16)
            alone = [v for v in range(roots, len(beta.degrees)) if v not in right.members]
            places[:, :roots] = range(roots)
            places[:, alone] = range(size, size + len(alone))
            places[:, right.members] = np.array(left.members, dtype=np.int16)[bijections]
            matchings = counts * (left.orbit * right.orbit)
            yield Block(places, matchings, shared_edges=shared_edges(places), shared_vertices=k)


def _alike_subsets(
    alpha: Summand, beta: Summand, k: int, sorts: Sequence[str]
) -> Iterator[tuple[Sizes, _Subset, _Subset]]:
    """The pairs of sets of k vertices that have as many of each sort."""
    theirs = defaultdict(list)
    for right in _subsets(beta)[k]:
        theirs[_sizes(beta, right.members, sorts)].append(right)
    for left in _subsets(alpha)[k]:
        sizes = _sizes(alpha, left.members, sorts)
        yield from ((sizes, left, right) for right in theirs[sizes])


def sorts_of_pair(alpha: Summand, beta: Summand, places: Sequence[int]) -> tuple[str | None, ...]:
    """The sort of each vertex of two copies: what either of them states."""
    sorts = dict(enumerate(alpha.sorts))
    for place, sort in zip(places, beta.sorts, strict=True):
        if sorts.get(place) is None:
            sorts[place] = sort
    return tuple(sorts[v] for v in range(len(sorts)))


class _SharedEdges:
    """Counts the edges that two copies have in one channel, each as often as both have it."""

    def __init__(self, alpha: Summand, beta: Summand) -> None:
        self.size = len(alpha.degrees)
        # An edge is coded as one number, whose digits are its vertices.
        base = self.size + beta.free
        self.digits = np.array([base**k for k in range(alpha.order)], dtype=object)
        if base * self.digits[-1] <= np.iinfo(np.int64).max:
            self.digits = self.digits.astype(np.int64)
        ours, theirs = (Counter(zip(p.channels, p.edges, strict=True)) for p in (alpha, beta))
        our_edges, self.edges = (
            np.array([edge for _, edge in side], dtype=int).reshape(-1, alpha.order) for side in (ours, theirs)
        )
        self.codes, self.ordered = our_edges @ self.digits, alpha.ordered
        # What an edge of beta adds if it falls on one of alpha.
        times = [[min(theirs[f], ours[e]) if e[0] == f[0] else 0 for e in ours] for f in theirs]
        self.times = np.array(times, dtype=np.uint32).reshape(len(theirs), len(ours))

    def __call__(self, places: Array) -> Array:
        """The number for each row of a block."""
        may_be_shared = (places[0, self.edges] < self.size).all(axis=1)
        images = places[:, self.edges[may_be_shared]]
        codes = (images if self.ordered else np.sort(images)) @ self.digits
        falls_on = codes[..., None] == self.codes
        return np.einsum("kfe,fe->k", falls_on, self.times[may_be_shared])


@lru_cache(maxsize=1024)
def _subsets(summand: Summand) -> list[list[_Subset]]:
    """By size, the sets of free vertices up to the automorphisms."""
    roots, free = summand.roots, range(summand.roots, len(summand.degrees))
    afford_classes("a large template", 2.0 ** min(summand.free, _MOST_DOUBLINGS))
    moves = [tuple(move[v] - roots for v in free) for move in generators(summand.tagged, summand.colors)]
    found: list[list[_Subset]] = [[] for _ in range(summand.free + 1)]
    for mask, orbit in subset_orbits(summand.free, moves):
        members = tuple(v for v in free if mask >> (v - roots) & 1)
        colors = [2 * color + 1 if v in members else 2 * color for v, color in enumerate(summand.colors)]
        keeping = generators(summand.tagged, colors) if orbit < summand.automorphisms else []
        induced = {tuple(members.index(move[v]) for v in members) for move in keeping}
        induced.discard(tuple(range(len(members))))  # the identity
        found[len(members)].append(_Subset(members, orbit, tuple(sorted(induced))))
    return found


@lru_cache(maxsize=256)
def _bijections(sizes: Sizes, after: tuple[Permutation, ...], before: tuple[Permutation, ...]) -> tuple[Array, Array]:
    """The permutations within runs of these sizes, up to moves of their images and arguments, with their numbers."""
    every, k = _permutations(sizes), sum(sizes)
    if not after and not before:
        return every, np.ones(len(every), dtype=np.int64)
    digits = np.array([k**place for place in reversed(range(k))], dtype=np.int64 if k <= _MOST_DIGITS else object)
    moved = chain((np.array(move, dtype=np.int8)[every] for move in after), (every[:, move] for move in before))
    codes = every @ digits  # increasing
    least, counts = orbits(len(every), [np.searchsorted(codes, image @ digits).astype(np.int32) for image in moved])
    return every[least], counts


@cache
def _permutations(sizes: Sizes) -> Array:
    """Those that keep each of some consecutive runs, in lexicographic order."""
    *earlier, k = sizes
    start = sum(earlier)
    flat = np.fromiter(chain.from_iterable(permutations(range(start, start + k))), dtype=np.int8)
    last = flat.reshape(factorial(k), k)
    if not earlier:
        return last
    first = _permutations(tuple(earlier))
    return np.hstack([np.repeat(first, len(last), axis=0), np.tile(last, (len(first), 1))])
