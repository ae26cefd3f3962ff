"""The paper's tensor families, built as their definitions say: vertex sets level by level, then the layers between.

Nothing here knows of templates or of `estimators.families`, so it is an independent witness for both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, combinations, islice, pairwise, permutations, product
from math import ceil, factorial, perm, prod
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

Edge = tuple[int, ...]
Level = tuple[int, ...]  # its vertices, each repeated by the slots that it fills in one layer
Layer = tuple[Edge, ...]

# Listing is done in plain Python, so work beyond these counts is refused.
_MOST_ORDERS = 10**6  # of the slots of one layer
_MOST_PLACEMENTS = 10**7  # of the levels in [n]


@dataclass(frozen=True)
class Definition:
    """Level t gives `blocks[t]` slots to each of the `width` edges of a layer beside it."""

    blocks: tuple[int, ...]
    width: int
    roots: int

    @property
    def order(self) -> int:
        """The paper's p."""
        return self.blocks[0] + self.blocks[1]

    @property
    def closed(self) -> bool:
        """Whether the levels form a ring. An open family has a root at one end or at both."""
        return self.roots == 0

    @property
    def length(self) -> int:
        """The paper's ℓ. There are 2ℓ levels, except in the ring of Definition C.5, which has ℓ."""
        if self.closed and self.order % 2 == 0:
            return len(self.blocks)
        return len(self.blocks) // 2

    @property
    def last(self) -> int:
        """The index of the last level."""
        return len(self.blocks) - 1

    @property
    def ends(self) -> tuple[int, ...]:
        """The levels whose free vertices fill two slots of one layer."""
        return () if self.closed else (0, self.last)

    @property
    def rooted_ends(self) -> tuple[int, ...]:
        """The levels that hold a root."""
        return self.ends[: self.roots]

    def slots_per_vertex(self, t: int) -> int:
        """How many slots of one layer a free vertex of level t fills."""
        return 2 if t in self.ends else 1

    @cached_property
    def free(self) -> tuple[int, ...]:
        """How many vertices each level has besides a root."""
        return tuple(block * self.width // self.slots_per_vertex(t) for t, block in enumerate(self.blocks))

    @property
    def vertices(self) -> int:
        """The number of vertices of a copy."""
        return self.roots + sum(self.free)

    @property
    def joins(self) -> list[tuple[int, int]]:
        """The two levels of each layer, in the order in which its edges list them."""
        joins = [(t, t + 1) for t in range(self.last)]
        if self.closed:
            joins.append((0, self.last))
        return joins

    @property
    def degree(self) -> int:
        """The number of edges of a copy."""
        return len(self.joins) * self.width

    @property
    def renamings(self) -> int:
        """The number of ways to permute the free vertices within their levels."""
        return prod(map(factorial, self.free))

    def level(self, t: int, chosen: Sequence[int], at: Sequence[int]) -> Level:
        """Level t, given its free vertices and the roots."""
        root = tuple(v for v, end in zip(at, self.ends, strict=False) if end == t)
        return root + tuple(chosen) * self.slots_per_vertex(t)

    @property
    def first_placement(self) -> tuple[Level, ...]:
        """The levels on the vertices 0, 1, 2, ... in turn, the roots first."""
        roots = range(self.roots)
        unused = iter(range(self.roots, self.vertices))
        chosen = [list(islice(unused, free)) for free in self.free]
        return tuple(self.level(t, vertices, roots) for t, vertices in enumerate(chosen))

    def placements(self, n: int, at: Sequence[int] | None = None) -> Iterator[tuple[Level, ...]]:
        """Every choice of disjoint levels in [n], with the roots `at` (default 0, 1)."""
        roots = tuple(range(self.roots) if at is None else at)
        if self._placement_count(n) > _MOST_PLACEMENTS:
            raise TooLarge(f"the levels can be placed in too many ways to list at n = {n}: use a smaller n")

        def extend(levels: tuple[Level, ...], unused: list[int]) -> Iterator[tuple[Level, ...]]:
            t = len(levels)
            if t == len(self.blocks):
                yield levels
                return
            for chosen in combinations(unused, self.free[t]):
                level = self.level(t, chosen, roots)
                yield from extend((*levels, level), [v for v in unused if v not in chosen])

        return extend((), [v for v in range(n) if v not in roots])

    def fillings(self, levels: Sequence[Level]) -> Iterator[tuple[Layer, ...]]:
        """Every copy on the given levels, layer by layer."""
        return product(*(layers(levels[s], levels[t], self.width) for s, t in self.joins))

    def copies(self, n: int, at: Sequence[int] | None = None) -> set[frozenset[Edge]]:
        """Every copy in [n], as a set of edges.

        >>> len(recovery(3, 2).copies(6))
        240
        """
        return {frozenset(chain(*copy)) for levels in self.placements(n, at) for copy in self.fillings(levels)}

    def size(self, n: int) -> int:
        """The number of copies in [n]: the ways to choose the levels, times the layers that are listed on them."""
        levels = self.first_placement
        count = self._placement_count(n)
        for s, t in self.joins:
            # The vertices are renamed, so that layers of one kind are listed once.
            rename = (levels[s] + levels[t]).index
            first, second = tuple(map(rename, levels[s])), tuple(map(rename, levels[t]))
            count *= len(layers(first, second, self.width))
        return count

    def _placement_count(self, n: int) -> int:
        return perm(n - self.roots, sum(self.free)) // self.renamings

    def random_copy(self, rng: np.random.Generator) -> tuple[tuple[Level, ...], tuple[Layer, ...]]:
        """The levels and the layers of a uniformly random copy on the first placement. It needs two layers or more."""
        levels = self.first_placement
        copy = []
        for join in self.joins:
            blocks = [rng.permutation(levels[t]).reshape(self.width, -1) for t in join]
            edges = np.hstack(blocks).tolist()
            copy.append(tuple(map(tuple, edges)))
        return levels, tuple(copy)

    def polynomial(self, Y: Array, coloring: Sequence[int] | None = None) -> Array:
        """P(Y), or the sum over the colorful copies, in Python's own numbers: exact on integers and Fractions."""
        n = len(Y)
        color = range(n) if coloring is None else coloring
        between = cache(partial(layer_sum, Y, width=self.width))
        joins, vertices = self.joins, self.vertices
        P = np.zeros((n,) * self.roots, dtype=object)
        for at in permutations(range(n), self.roots):
            for levels in self.placements(n, at):
                colors = {color[v] for level in levels for v in level}
                if len(colors) == vertices:
                    P[at] += prod(between(levels[s], levels[t]) for s, t in joins)
        return P


def detection(order: int, length: int, width: int = 1) -> Definition:
    """The closed family: Definition B.5 for odd orders, and C.5 for even ones."""
    half = order // 2
    period = (half,) if order % 2 == 0 else (half, half + 1)
    return Definition(period * length, width, roots=0)


def recovery(order: int, length: int, width: int = 1) -> Definition:
    """The open family: Definitions 3.1 and B.13 for odd orders, and C.9 for even ones."""
    roots = 2 if order % 2 == 0 else 1
    return Definition(split(order) * length, width, roots)


def split(order: int) -> tuple[int, int]:
    """p = p₁ + p₂, as evenly as an odd p₁ allows.

    >>> split(3), split(4), split(6)
    ((1, 2), (1, 3), (3, 3))
    """
    first = min(range(1, order, 2), key=lambda first: abs(order - 2 * first))
    return first, order - first


def odd_width(least: int | Fraction) -> int:
    """The smallest odd integer from `least` on, since an open family has an odd width."""
    width = ceil(least)
    return width if width % 2 == 1 else width + 1


def beside_each_level(edges: Sequence[int], *, closed: bool) -> Iterator[tuple[int, int]]:
    """(k_(t-1), k_t) for each level t, given a number k_t for each layer. Beyond an open end it is 0."""
    return pairwise([edges[-1], *edges] if closed else [0, *edges, 0])


@lru_cache(maxsize=4096)
def layers(first: Level, second: Level, width: int) -> tuple[Layer, ...]:
    """Every set of `width` distinct edges, each a block of `first` then one of `second`, that fills all the slots.

    >>> layers((0,), (1, 2), 1), layers((0,), (1, 1), 1)
    ((((0, 1, 2),), ((0, 2, 1),)), (((0, 1, 1),),))
    """
    if factorial(len(first)) * factorial(len(second)) > _MOST_ORDERS * factorial(width):
        raise TooLarge(f"a layer of width {width} can be filled in too many ways to list: use a smaller width")
    # A layer is a set, so its edges may be taken in the order of their first blocks.
    sorted_heads = [cut for cut in _cuts(first, width) if cut == sorted(cut)]
    found = set()
    for heads, tails in product(sorted_heads, _cuts(second, width)):
        edges = {head + tail for head, tail in zip(heads, tails, strict=True)}
        if len(edges) == width:
            found.add(tuple(sorted(edges)))
    return tuple(sorted(found))


def _cuts(level: Level, width: int) -> list[list[Edge]]:
    """Every way to order the slots of a level and cut them into `width` blocks."""
    block = len(level) // width
    starts = range(0, len(level), block)
    return [[slots[start : start + block] for start in starts] for slots in set(permutations(level))]


def layer_sum(Y: Array, first: Level, second: Level, width: int) -> Any:
    """The sum, over the layers between two levels, of the product of Y over the edges."""
    return sum(prod(map(Y.item, layer)) for layer in layers(first, second, width))
