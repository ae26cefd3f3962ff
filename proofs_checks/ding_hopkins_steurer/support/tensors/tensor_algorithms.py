"""Algorithms 4 to 7 for one coloring, with the paper's matrices built entry by entry.

A state (V, S) is a set of vertices and a set of colors; it has the index V * 2^colors + S, with S as a bit mask.
Y holds small integers, so every product is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, cycle, pairwise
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

    @property
    def proper_sets(self) -> list[int]:
        """The 2^K − 1 sets that lack a color, with the empty one first."""
        return list(range(self.color_sets - 1))

    @property
    def non_empty_sets(self) -> list[int]:
        """The 2^K − 1 sets that have a color, with the full one in the place of the empty one."""
        return [self.color_sets - 1, *self.proper_sets[1:]]

    def indexed_by(self, step: Any, *, rows: Sequence[int], columns: Sequence[int]) -> Any:
        """The step with only these sets of colors, in this order, for each V and for each W."""
        states = [np.arange(size).reshape(-1, self.color_sets) for size in step.shape]
        return step[states[0][:, rows].ravel()][:, states[1][:, columns].ravel()]

    def possible_levels(self, t: int) -> list[Level]:
        """Every possible level t."""
        return possible_levels(self.definition, t, n=len(self.Y))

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

    def closed_trace(self, factors: Sequence[Any]) -> int:
        """The trace of a product whose rows have the proper sets of colors and whose columns have the non-empty ones.

        Between two factors, a set is both.
        """
        inner = [self.proper_sets[1:]] * (len(factors) - 1)
        index_sets = pairwise([self.proper_sets, *inner, self.non_empty_sets])
        indexed = [
            self.indexed_by(factor, rows=rows, columns=columns)
            for factor, (rows, columns) in zip(factors, index_sets, strict=True)
        ]
        return _trace(indexed)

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


def possible_levels(definition: Definition, t: int, n: int) -> list[Level]:
    """Every possible level t in [n]; one with a root starts with it."""
    vertices = range(n)
    # A level takes only the root of its own end, so i can stand for both.
    root_choices = [(i, i) for i in vertices] if t in definition.rooted_ends else [()]
    return [
        definition.level(t, chosen, at)
        for at in root_choices
        for chosen in combinations(set(vertices) - set(at), definition.free[t])
    ]


def _trace(factors: Sequence[Any]) -> int:
    """The trace of their product."""
    return int(reduce(matmul, factors).trace())


def printed_trace(matrices: Matrices) -> int:
    """Tr((MN)^(ℓ−1) M Q) in Algorithm 4, and Tr(M^(ℓ−1) N) in Algorithm 6. It pairs no color with every color."""
    return matrices.closed_trace([*matrices.steps_around_ring(), matrices.closing_step()])


def wrapping_trace_over_length(matrices: Matrices) -> Fraction:
    """That trace over ℓ, if the empty set and the full one are one index between the factors too.

    In Algorithm 4, M has the proper sets, and N and Q have the non-empty ones. In Algorithm 6, every factor leads from
    the proper sets to the non-empty ones. Either way the colors may run out after any of ℓ factors, and start afresh.
    """
    proper, non_empty = matrices.proper_sets, matrices.non_empty_sets
    is_algorithm_4 = matrices.definition.order % 2 == 1
    index_sets = [(proper, proper), (non_empty, non_empty)] if is_algorithm_4 else [(proper, non_empty)]
    factors = [*matrices.steps_around_ring(), matrices.closing_step()]
    indexed = [
        matrices.indexed_by(factor, rows=rows, columns=columns)
        for factor, (rows, columns) in zip(factors, cycle(index_sets), strict=False)
    ]
    return Fraction(_trace(indexed), matrices.definition.length)


def trace_over_all_sets(matrices: Matrices) -> int:
    """Wrong: the trace with all 2^K sets of colors. Every step adds a color, so it is zero."""
    return _trace([*matrices.steps_around_ring(), matrices.closing_step()])


def trace_closed_forward(matrices: Matrices) -> int:
    """Wrong: the printed trace, with an ordinary step to close the ring."""
    ordinary_step = matrices.step(matrices.definition.last, 0)
    return matrices.closed_trace([*matrices.steps_around_ring(), ordinary_step])


def shorter_trace(matrices: Matrices) -> int:
    """Wrong: the printed trace with the power ℓ − 2."""
    steps = matrices.steps_around_ring()
    period = len(matrices.definition.blocks) // matrices.definition.length
    return matrices.closed_trace([*steps[period:], matrices.closing_step()])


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
