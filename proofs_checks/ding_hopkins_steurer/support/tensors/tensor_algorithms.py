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

_MOST_ENTRIES = 5 * 10**6
_MOST_COLORINGS = 50_000


@dataclass(frozen=True, eq=False)
class Matrices:
    """The matrices of one family under one coloring of [n] by 0..colors-1."""

    definition: Definition
    Y: Array
    coloring: Sequence[int]
    colors: int

    def sets(self, t: int) -> list[Level]:
        """Every possible level t; one with a root starts with it."""
        d, n = self.definition, len(self.Y)
        roots = [(i, i) for i in range(n)] if t in d.ends[: d.roots] else [()]
        return [d.level(t, V, at) for at in roots for V in combinations(set(range(n)) - set(at), d.free[t])]

    def mirrored(self) -> "Matrices":
        """The matrices if every edge were read backward."""
        return replace(self, Y=self.Y.T)

    def mask(self, *levels: Level) -> int:
        return sum({1 << int(self.coloring[v]) for level in levels for v in level})

    def step(self, s: int, t: int, *, reverse: bool = False) -> Any:
        """M, N or Q: from (V, S) to (W, S + c(V)) if S misses c(V). With `reverse`, the edges list W first."""
        every = np.arange(1 << self.colors)

        def moves(V: Level, W: Level) -> tuple[Array, Array]:
            S = every[every & self.mask(V) == 0]
            return S, S | self.mask(V)

        return self._matrix(s, t, len(every), len(every), moves, reverse)

    def first(self) -> Any:
        """A: from level 0 to (W, the colors of level 0)."""
        return self._matrix(0, 1, 1, 1 << self.colors, lambda V, W: ([0], [self.mask(V)]))

    def last(self) -> Any:
        """B: from (V, S) to the last level W, if S is exactly the colors that V and W lack."""
        t, full = len(self.definition.blocks) - 1, (1 << self.colors) - 1
        return self._matrix(t - 1, t, full + 1, 1, lambda V, W: ([full ^ self.mask(V, W)], [0]))

    def _matrix(
        self, s: int, t: int, high: int, wide: int, moves: Callable[[Level, Level], Any], reverse: bool = False
    ) -> Any:
        rows, columns = self.sets(s), self.sets(t)
        if len(rows) * len(columns) * max(min(high, wide), 100) > _MOST_ENTRIES:
            raise TooLarge("the algorithm's matrices are too large to write out: use a smaller n, length or width")
        entries = []
        for a, V in enumerate(rows):
            for b, W in enumerate(columns):
                S, T = map(np.asarray, moves(V, W))
                value = layer_sum(self.Y, *((W, V) if reverse else (V, W)), self.definition.width)
                entries.append((np.full(len(S), value), a * high + S, b * wide + T))
        values, i, j = map(np.concatenate, zip(*entries, strict=True))
        return sparse.csr_array((values, (i, j)), shape=(len(rows) * high, len(columns) * wide))

    def closed(self, reverse: bool = True) -> list[Any]:
        """The factors of (MN)^(l-1) M Q in Algorithm 4, or of M^(l-1) N in Algorithm 6."""
        last = len(self.definition.blocks) - 1
        forward = [self.step(0, 1), self.step(1, 0)]
        return [forward[t % 2] for t in range(last)] + [self.step(last, 0, reverse=reverse)]

    def open(self, power: int) -> list[Any]:
        """The factors of A (NM)^power N B, in Algorithms 5 and 7."""
        N = self.step(1, 2)
        return [self.first(), *([N, self.step(2, 1)] * power if power else []), N, self.last()]

    def trace(self) -> int:
        """What Algorithms 4 and 6 record as printed, before rescaling."""
        return int(reduce(matmul, self.closed()).trace())

    def corner_trace(self, reverse: bool = True) -> int:
        """The sum over V of the product's entry from (V, no color) to (V, every color)."""
        head, *rest = self.closed(reverse)
        sets = 1 << self.colors
        return int(reduce(matmul, rest, head[::sets])[:, sets - 1 :: sets].trace())

    def by_roots(self, power: int | None = None) -> Array:
        """A (NM)^power N B, by default with the power l - 2, and with each root's rows and columns added up."""
        n, last = len(self.Y), len(self.definition.blocks) - 1
        power = (last - 3) // 2 if power is None else power
        left, right = (np.array([V[0] for V in self.sets(t)])[:, None] == np.arange(n) for t in (0, last))
        summed = left.T @ reduce(matmul, self.open(power)).toarray()
        return summed @ right if self.definition.roots == 2 else summed.sum(axis=1)


def colorful_chance(colors: int) -> Fraction:
    """The chance that a uniform coloring gives as many vertices as there are colors a different color each."""
    return Fraction(factorial(colors), colors**colors)


def mean_over_colorings(values: Callable[[list[list[int]]], Any], n: int, colors: int) -> Any:
    """The exact mean, over all colorings of [n], of an integer value that ignores the colors' names and is zero unless
    every color is used. `values` maps a list of colorings to their values.

    >>> mean_over_colorings(lambda every: [1 for _ in every], 3, 3)
    Fraction(2, 9)
    """
    if stirling(n, colors) > _MOST_COLORINGS:
        raise TooLarge(f"{n} vertices have too many colorings to list: use a smaller n")
    total = np.array(values(list(_partitions(n, colors))), dtype=object).sum(axis=0)
    return total * Fraction(factorial(colors), colors**n)


def _partitions(n: int, colors: int) -> Iterator[list[int]]:
    for classes in multiset_partitions(n, colors):
        color = {v: c for c, members in enumerate(classes) for v in members}
        yield [color[v] for v in range(n)]


def small_integers(n: int, order: int, rng: np.random.Generator) -> Array:
    """An asymmetric tensor with no zero entry, so that every copy counts."""
    return rng.choice([-3, -2, -1, 1, 2, 3], (n,) * order)


def onto_coloring(n: int, colors: int, rng: np.random.Generator) -> list[int]:
    """A random coloring that uses every color."""
    return rng.permutation(np.arange(n) % colors).tolist()
