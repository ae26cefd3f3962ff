"""Algorithms 4 to 7 for one coloring, with the paper's matrices built entry by entry.

A state (V, S) is a set of vertices and a set of colors; it has the index V * 2^colors + S, with S as a bit mask.
Y holds small integers, so every product is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import factorial
from operator import matmul
from typing import Any

import numpy as np
from scipy import sparse
from sympy.functions.combinatorial.numbers import stirling
from sympy.utilities.iterables import multiset_partitions

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

from .levels import Definition, Level, layer_sum

# The matrices are written out in plain Python, so work beyond these counts is refused.
_MOST_ENTRIES = 5 * 10**6
_LEAST_ENTRIES_PER_PAIR = 100  # what a pair of levels is charged for its own weight, however few its sets of colors
_MOST_COLORINGS = 50_000

# For the levels V and W: the sets of colors S, and the set that each of them leads to.
Moves = Callable[[Level, Level], tuple[Any, Any]]
Weight = Callable[[Level, Level], Any]


@dataclass(frozen=True, eq=False)
class Matrices:
    """The matrices of one family under one coloring of [n] by 0..colors-1."""

    definition: Definition
    Y: Array
    coloring: Sequence[int]
    colors: int

    @property
    def color_sets(self) -> int:
        """The number of sets of colors."""
        return 2**self.colors

    def possible_levels(self, t: int) -> list[Level]:
        """Every possible level t; one with a root starts with it."""
        definition, vertices = self.definition, range(len(self.Y))
        # A level takes only the root of its own end, so i can stand for both.
        root_choices = [(i, i) for i in vertices] if t in definition.rooted_ends else [()]
        return [
            definition.level(t, chosen, at)
            for at in root_choices
            for chosen in combinations(set(vertices) - set(at), definition.free[t])
        ]

    def step(self, s: int, t: int) -> Any:
        """M or N: from (V, S) in level s to (W, S + c(V)) in level t, if S misses c(V)."""
        return self._step(s, t, self._forward)

    def closing_step(self) -> Any:
        """Q in Algorithm 4, N in Algorithm 6: the step from the last level to level 0, whose edges list W first."""
        return self._step(self.definition.last, 0, self._backward)

    def first(self) -> Any:
        """A: from level 0 to (W, the colors of level 0)."""

        def moves(V: Level, W: Level) -> tuple[Any, Any]:
            return [0], [self._colors_of(V)]

        return self._matrix(0, 1, color_sets=(1, self.color_sets), moves=moves, weight=self._forward)

    def last(self) -> Any:
        """B: from (V, S) to the last level W, if S is exactly the colors that V and W lack."""
        t, all_colors = self.definition.last, self.color_sets - 1

        def moves(V: Level, W: Level) -> tuple[Any, Any]:
            return [all_colors & ~self._colors_of(V + W)], [0]

        return self._matrix(t - 1, t, color_sets=(self.color_sets, 1), moves=moves, weight=self._forward)

    def steps_around_ring(self) -> list[Any]:
        """The factors of (MN)^(l-1) M in Algorithm 4, or of M^(l-1) in Algorithm 6: all but the closing step."""
        M, N = self.step(0, 1), self.step(1, 0)
        return [M if t % 2 == 0 else N for t in range(self.definition.last)]

    def corner_sum(self, factors: Sequence[Any]) -> int:
        """The sum over V of the product's entry from (V, no color) to (V, every color)."""
        from_no_color = factors[0][:: self.color_sets]
        whole = reduce(matmul, factors[1:], from_no_color)
        to_every_color = whole[:, self.color_sets - 1 :: self.color_sets]
        return int(to_every_color.trace())

    def by_roots(self, power: int) -> Array:
        """A (NM)^power N B, with each root's rows added up, and each root's columns or, with one root, all columns."""
        N = self.step(1, 2)
        repeated = [N, self.step(2, 1)] * power if power else []
        whole = reduce(matmul, [self.first(), *repeated, N, self.last()]).toarray()
        rows_by_root = self._has_root(0).T @ whole
        if self.definition.roots == 1:
            return rows_by_root.sum(axis=1)
        return rows_by_root @ self._has_root(self.definition.last)

    def _has_root(self, t: int) -> Array:
        """A row for each possible level t, with a 1 in the column of its root."""
        roots = [level[0] for level in self.possible_levels(t)]
        return np.eye(len(self.Y), dtype=int)[roots]

    def _colors_of(self, vertices: Level) -> int:
        """The set of their colors, as a bit mask."""
        return sum({1 << int(self.coloring[v]) for v in vertices})

    def _forward(self, V: Level, W: Level) -> Any:
        return layer_sum(self.Y, V, W, self.definition.width)

    def _backward(self, V: Level, W: Level) -> Any:
        return self._forward(W, V)

    def _step(self, s: int, t: int, weight: Weight) -> Any:
        every_set = np.arange(self.color_sets)

        def moves(V: Level, W: Level) -> tuple[Array, Array]:
            used = self._colors_of(V)
            S = every_set[(every_set & used) == 0]
            return S, S | used

        return self._matrix(s, t, color_sets=(self.color_sets, self.color_sets), moves=moves, weight=weight)

    def _matrix(self, s: int, t: int, *, color_sets: tuple[int, int], moves: Moves, weight: Weight) -> Any:
        """From level s to level t, with `color_sets` rows for each V and columns for each W."""
        sources, targets = self.possible_levels(s), self.possible_levels(t)
        rows_each, columns_each = color_sets
        if len(sources) * len(targets) * max(min(color_sets), _LEAST_ENTRIES_PER_PAIR) > _MOST_ENTRIES:
            raise TooLarge("the algorithm's matrices are too large to write out: use a smaller n, length or width")
        values, rows, columns = [], [], []
        for a, V in enumerate(sources):
            for b, W in enumerate(targets):
                before, after = moves(V, W)
                values.append(np.full(len(before), weight(V, W)))
                rows.append(a * rows_each + np.asarray(before))
                columns.append(b * columns_each + np.asarray(after))
        positions = np.concatenate(rows), np.concatenate(columns)
        shape = len(sources) * rows_each, len(targets) * columns_each
        return sparse.csr_array((np.concatenate(values), positions), shape=shape)


def printed_trace(matrices: Matrices) -> int:
    """Tr((MN)^(ℓ−1) M Q) in Algorithm 4, and Tr(M^(ℓ−1) N) in Algorithm 6."""
    factors = [*matrices.steps_around_ring(), matrices.closing_step()]
    return int(reduce(matmul, factors).trace())


def corrected_trace(matrices: Matrices) -> int:
    """The sum over V of the entry from (V, ∅) to (V, all colors) of (MN)^(ℓ−1) M Q, or of M^(ℓ−1) N."""
    return matrices.corner_sum([*matrices.steps_around_ring(), matrices.closing_step()])


def trace_closed_forward(matrices: Matrices) -> int:
    """Wrong: the corrected sum, with an ordinary step to close the ring."""
    ordinary_step = matrices.step(matrices.definition.last, 0)
    return matrices.corner_sum([*matrices.steps_around_ring(), ordinary_step])


def open_product(matrices: Matrices) -> Array:
    """A (NM)^(ℓ−2) N B, added up by roots: Algorithm 7 as printed, and Algorithm 5 corrected."""
    return matrices.by_roots(power=matrices.definition.length - 2)


def longer_product(matrices: Matrices) -> Array:
    """Wrong: A (NM)^(ℓ−1) N B, added up by roots, as Algorithm 5 prints it."""
    return matrices.by_roots(power=matrices.definition.length - 1)


def mirrored_product(matrices: Matrices) -> Array:
    """Wrong: A (NM)^(ℓ−2) N B, with every edge read backward."""
    return open_product(replace(matrices, Y=matrices.Y.T))


def colorful_chance(colors: int) -> Fraction:
    """K!/K^K, the chance that a uniform coloring with K colors gives K vertices a different color each."""
    return Fraction(factorial(colors), colors**colors)


def mean_over_colorings(values: Callable[[list[list[int]]], Any], n: int, colors: int) -> Any:
    """The exact mean, over all colorings of [n], of an integer value that ignores the colors' names and is zero unless
    every color is used. `values` maps a list of colorings to their values.

    >>> mean_over_colorings(lambda every: [1 for _ in every], 3, 3)
    Fraction(2, 9)
    """
    if stirling(n, colors) > _MOST_COLORINGS:
        raise TooLarge(f"{n} vertices have too many colorings to list: use a smaller n")
    colorings = list(_partitions(n, colors))
    total = np.array(values(colorings), dtype=object).sum(axis=0)
    return total * Fraction(factorial(colors), colors**n)  # a partition stands for colors! colorings


def _partitions(n: int, colors: int) -> Iterator[list[int]]:
    """One coloring for each partition of [n] into that many classes."""
    for classes in multiset_partitions(n, colors):
        color = {v: c for c, members in enumerate(classes) for v in members}
        yield [color[v] for v in range(n)]


def small_integers(n: int, order: int, rng: np.random.Generator) -> Array:
    """An asymmetric tensor with no zero entry, so that every copy counts."""
    return rng.choice([-3, -2, -1, 1, 2, 3], (n,) * order)


def onto_coloring(n: int, colors: int, rng: np.random.Generator) -> list[int]:
    """A random coloring that uses every color."""
    return rng.permutation(np.arange(n) % colors).tolist()
