"""Pairs of copies up to isomorphism: the partial matchings of two templates' vertices, modulo their automorphisms."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, permutations
from math import comb, factorial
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


def count_classes(firsts: Sequence[Summand], seconds: Sequence[Summand]) -> float:
    """An estimate of the number of classes, which is exact if no template has a symmetry."""

    def subsets(side: Sequence[Summand], k: int) -> float:
        return sum(max(comb(p.free, k) / p.automorphisms, 1) for p in side if k <= p.free)

    most = min(max(p.free for p in firsts), max(p.free for p in seconds))
    if most >= HOPELESS:
        return _COUNTLESS
    return sum(subsets(firsts, k) * subsets(seconds, k) * factorial(k) for k in range(most + 1))


def afford_classes(name: str, microseconds: float) -> None:
    afford_steps(
        f"listing the shapes of {name}",
        microseconds,
        "the moments and pair_counts need no list and reach further; for shapes use about 9 free vertices at most",
    )


def blocks(alpha: Summand, beta: Summand) -> Iterator[Block]:
    """Every class of pairs of a copy of alpha and a copy of beta, with the most shared vertices first."""
    roots, size = alpha.roots, len(alpha.degrees)
    # An edge is coded as one number, whose digits are its vertices.
    base = size + beta.free
    digits = np.array([base**k for k in range(len(alpha.edges[0]))], dtype=object)
    if base * digits[-1] <= np.iinfo(np.int64).max:
        digits = digits.astype(np.int64)
    edges = np.array(beta.edges)
    ours = np.array(alpha.edges) @ digits
    for k in range(min(alpha.free, beta.free), -1, -1):
        for left in _subsets(alpha)[k]:
            for right in _subsets(beta)[k]:
                bijections, counts = _bijections(k, left.moves, right.moves)
                places = np.empty((len(counts), len(beta.degrees)), dtype=np.int16)
                alone = [v for v in range(roots, len(beta.degrees)) if v not in right.members]
                places[:, :roots] = range(roots)
                places[:, alone] = range(size, size + len(alone))
                places[:, right.members] = np.array(left.members, dtype=np.int16)[bijections]
                may_be_shared = ~np.isin(edges, alone).any(axis=1)
                images = places[:, edges[may_be_shared]]
                codes = (images if alpha.ordered else np.sort(images)) @ digits
                shared = (codes[..., None] == ours).sum(axis=(1, 2))
                matchings = counts * (left.orbit * right.orbit)
                yield Block(places, matchings, shared_edges=shared, shared_vertices=k)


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
def _bijections(k: int, after: tuple[Permutation, ...], before: tuple[Permutation, ...]) -> tuple[Array, Array]:
    """The permutations of k things up to some moves of their images and of their arguments, with the classes' sizes."""
    every = _permutations(k)
    digits = k ** np.arange(k - 1, -1, -1)
    moved = chain((np.array(move, dtype=np.int8)[every] for move in after), (every[:, move] for move in before))
    codes = every @ digits  # increasing
    least, sizes = orbits(len(every), [np.searchsorted(codes, image @ digits).astype(np.int32) for image in moved])
    return every[least], sizes


@cache
def _permutations(k: int) -> Array:
    flat = np.fromiter(chain.from_iterable(permutations(range(k))), dtype=np.int8)
    return flat.reshape(factorial(k), k)
