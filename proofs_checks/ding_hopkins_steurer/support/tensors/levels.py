"""The paper's tensor families, built as their definitions say: vertex sets level by level, then the layers between.

Nothing here knows of templates or of `estimators.families`, so it is an independent witness for both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, islice, permutations, product
from math import factorial, perm, prod
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

Edge = tuple[int, ...]
Level = tuple[int, ...]  # its vertices, each repeated by the slots that it fills in one layer
Layer = tuple[Edge, ...]

_MOST_ORDERS = 10**6
_MOST_PLACEMENTS = 10**7


@dataclass(frozen=True)
class Definition:
    """Level t gives `blocks[t]` slots to each of the `width` edges of a layer beside it."""

    blocks: tuple[int, ...]
    width: int
    roots: int

    @property
    def order(self) -> int:
        return self.blocks[0] + self.blocks[1]

    @property
    def ends(self) -> tuple[int, ...]:
        """The levels whose free vertices fill two slots of one layer. The first `roots` of them hold a root."""
        return (0, len(self.blocks) - 1) if self.roots else ()

    @property
    def free(self) -> tuple[int, ...]:
        """How many vertices each level has besides a root."""
        return tuple(block * self.width // (2 if t in self.ends else 1) for t, block in enumerate(self.blocks))

    @property
    def vertices(self) -> int:
        return self.roots + sum(self.free)

    @property
    def joins(self) -> list[tuple[int, int]]:
        """The two levels of each layer, in the order in which its edges list them."""
        last = len(self.blocks) - 1
        return [(t, t + 1) for t in range(last)] + ([] if self.roots else [(0, last)])

    def level(self, t: int, chosen: Sequence[int], at: Sequence[int]) -> Level:
        """Level t, given its free vertices and the roots."""
        root = tuple(v for v, end in zip(at, self.ends, strict=False) if end == t)
        return root + tuple(chosen) * (2 if t in self.ends else 1)

    @property
    def first_placement(self) -> tuple[Level, ...]:
        """The levels on the vertices 0, 1, 2, ... in turn, the roots first."""
        vertices = iter(range(self.roots, self.vertices))
        return tuple(self.level(t, list(islice(vertices, free)), range(self.roots)) for t, free in enumerate(self.free))

    def placements(self, n: int, at: Sequence[int] | None = None) -> Iterator[tuple[Level, ...]]:
        """Every choice of disjoint levels in [n], with the roots `at` (default 0, 1)."""
        roots = tuple(range(self.roots) if at is None else at)
        free = self.free
        if self._choices(n) > _MOST_PLACEMENTS:
            raise TooLarge(f"the levels can be placed in too many ways to list at n = {n}: use a smaller n")

        def extend(levels: tuple[Level, ...], left: list[int]) -> Iterator[tuple[Level, ...]]:
            if len(levels) == len(free):
                yield levels
                return
            for chosen in combinations(left, free[len(levels)]):
                level = self.level(len(levels), chosen, roots)
                yield from extend((*levels, level), [v for v in left if v not in chosen])

        return extend((), [v for v in range(n) if v not in roots])

    def fillings(self, levels: Sequence[Level]) -> Iterator[tuple[Layer, ...]]:
        """Every copy on the given levels, layer by layer."""
        return product(*(layers(levels[s], levels[t], self.width) for s, t in self.joins))

    def copies(self, n: int, at: Sequence[int] | None = None) -> set[frozenset[Edge]]:
        """Every copy in [n], as a set of edges.

        >>> len(recovery(3, 2).copies(6))
        240
        """
        return {frozenset().union(*copy) for levels in self.placements(n, at) for copy in self.fillings(levels)}

    def size(self, n: int) -> int:
        """The number of copies in [n]: the ways to choose the levels, times the layers that are listed on them."""
        levels, count = self.first_placement, self._choices(n)
        for s, t in self.joins:
            name = (levels[s] + levels[t]).index  # renamed, so that layers of one kind are listed once
            count *= len(layers(tuple(map(name, levels[s])), tuple(map(name, levels[t])), self.width))
        return count

    def _choices(self, n: int) -> int:
        return perm(n - self.roots, sum(self.free)) // prod(map(factorial, self.free))

    def random_copy(self, rng: np.random.Generator) -> tuple[tuple[Level, ...], tuple[Layer, ...]]:
        """The levels and the layers of a uniformly random copy on the first placement. It needs two layers or more."""
        levels = self.first_placement
        cuts = [[rng.permutation(levels[t]).reshape(self.width, -1) for t in join] for join in self.joins]
        return levels, tuple(tuple(map(tuple, np.hstack(pair).tolist())) for pair in cuts)

    def polynomial(self, Y: Array, coloring: Sequence[int] | None = None) -> Array:
        """P(Y), or the sum over the colorful copies, in Python's own numbers: exact on integers and Fractions."""
        n = len(Y)
        colors = range(n) if coloring is None else coloring
        between = cache(lambda first, second: layer_sum(Y, first, second, self.width))
        P, joins, vertices = np.zeros((n,) * self.roots, dtype=object), self.joins, self.vertices
        for at in permutations(range(n), self.roots):
            for levels in self.placements(n, at):
                if len({colors[v] for level in levels for v in level}) == vertices:
                    P[at] += prod(between(levels[s], levels[t]) for s, t in joins)
        return P


def detection(order: int, length: int, width: int = 1) -> Definition:
    """Definition B.5 for odd orders, and C.5 for even ones."""
    half = order // 2
    return Definition((half, half + 1) * length if order % 2 else (half,) * length, width, roots=0)


def recovery(order: int, length: int, width: int = 1) -> Definition:
    """Definitions 3.1 and B.13 for odd orders, and C.9 for even ones: the most even split whose first part is odd."""
    first = min(range(1, order, 2), key=lambda first: abs(order - 2 * first))
    return Definition((first, order - first) * length, width, roots=1 if order % 2 else 2)


@lru_cache(maxsize=4096)
def layers(first: Level, second: Level, width: int) -> tuple[Layer, ...]:
    """Every set of `width` distinct edges, each a block of `first` then one of `second`, that fills all the slots.

    >>> layers((0,), (1, 2), 1), layers((0,), (1, 1), 1)
    ((((0, 1, 2),), ((0, 2, 1),)), (((0, 1, 1),),))
    """

    if factorial(len(first)) * factorial(len(second)) > _MOST_ORDERS * factorial(width):
        raise TooLarge(f"a layer of width {width} can be filled in too many ways to list: use a smaller width")

    def cuts(level: Level) -> list[list[Edge]]:
        block = len(level) // width
        return [[slots[k : k + block] for k in range(0, len(level), block)] for slots in set(permutations(level))]

    heads = [cut for cut in cuts(first) if cut == sorted(cut)]  # a layer is a set, so its edges may be sorted
    found = {frozenset(a + b for a, b in zip(*pair, strict=True)) for pair in product(heads, cuts(second))}
    return tuple(sorted(tuple(sorted(layer)) for layer in found if len(layer) == width))


def layer_sum(Y: Array, first: Level, second: Level, width: int) -> Any:
    """The sum, over the layers between two levels, of the product of Y over the edges."""
    return sum(prod(map(Y.item, layer)) for layer in layers(first, second, width))
