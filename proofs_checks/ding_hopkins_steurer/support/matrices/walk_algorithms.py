"""The matrices H, M and N of Algorithms 1, 2 and 3, built entry by entry from their description, on integer data."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations
from math import perm
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

MOST_STATES = 2500  # M is filled entry by entry, and 2500² entries take seconds

Coloring = Sequence[int]
Colors = frozenset[int]


@dataclass(frozen=True, eq=False)
class Chain:
    """The three matrices of an algorithm, for walks of one length."""

    H: Array
    M: Array
    N: Array
    length: int

    def product(self) -> Array:
        """H M^(length - 2) N, in Python integers."""
        rows, columns = np.nonzero(self.M)  # M is nearly all zeros, so only its other entries are multiplied
        left = self.H
        for _ in range(self.length - 2):
            terms = left[:, rows] * self.M[rows, columns]
            left = np.zeros_like(left)
            np.add.at(left.T, columns, terms.T)  # each term goes to the column of its entry of M
        return left @ self.N


def _chain(
    Y: Any,
    length: int,
    *,
    memories: Iterable[Any],
    in_H: Callable[..., bool],
    in_M: Callable[..., bool],
    in_N: Callable[..., bool],
) -> Chain:
    """Each matrix holds Y[u, v] where its condition is met, and zero elsewhere. A state is (vertex, memory)."""
    if length < 2:
        raise ValueError("H and N are a step each, so the length must be at least 2")
    Y = np.asarray(Y).tolist()
    vertices = range(len(Y))
    every_state = ((v, S) for S in memories for v in vertices)
    states = list(islice(every_state, MOST_STATES + 1))
    if len(states) > MOST_STATES:
        raise TooLarge(f"M would have more than {MOST_STATES:,} rows: use a smaller n or length")
    H = [[Y[u][v] if in_H(u, v, S) else 0 for v, S in states] for u in vertices]
    M = [[Y[u][v] if in_M(u, S, v, T) else 0 for v, T in states] for u, S in states]
    N = [[Y[u][v] if in_N(u, S, v) else 0 for v in vertices] for u, S in states]
    return Chain(np.array(H, dtype=object), np.array(M, dtype=object), np.array(N, dtype=object), length)


def uses_every_color(used: Colors, colors: Colors) -> bool:
    """S ∪ {c(v₁), c(v₂)} = [ℓ + 1], which N asks of the last step of Algorithm 1."""
    return used == colors


def algorithm_1(
    Y: Any, length: int, c: Coloring, *, may_end: Callable[[Colors, Colors], bool] = uses_every_color
) -> Chain:
    """Algorithms 1 and 2, which are the same, for the coloring c. The memory is the set of colors behind the walk.

    `may_end` is N's condition on the colors that the walk has used.

    >>> algorithm_1([[0, 2, 3], [2, 0, 5], [3, 5, 0]], 2, [0, 1, 2]).product().tolist()
    [[0, 15, 10], [15, 0, 6], [10, 6, 0]]
    """
    colors = frozenset(range(length + 1))
    subsets = (frozenset(S) for size in range(len(colors) + 1) for S in combinations(sorted(colors), size))
    return _chain(
        Y,
        length,
        memories=subsets,
        in_H=lambda u, v, S: {c[u]} == S,
        in_M=lambda u, S, v, T: c[u] not in S and S | {c[u]} == T,
        in_N=lambda u, S, v: c[u] not in S and may_end(S | {c[u], c[v]}, colors),
    )


def printed_memory(length: int, k: int) -> int:
    """ℓ − 1: so many colors of S pass into T, in Algorithm 3's M as printed."""
    return length - 1


def corrected_memory(length: int, k: int) -> int:
    """k − 1: so many colors of S pass into T, in Algorithm 3's M as corrected."""
    return k - 1


def algorithm_3_states(n: int, length: int, k: int) -> int:
    """n Σ_(s ≤ k) (ℓ + 1)_s: the rows of Algorithm 3's M, each a vertex with a list of different colors."""
    return n * sum(perm(length + 1, s) for s in range(k + 1))


def algorithm_3(
    Y: Any, length: int, k: int, c: Coloring, *, memory: Callable[[int, int], int] = corrected_memory
) -> Chain:
    """Algorithm 3 for the coloring c and k < length. The memory lists the last k colors, the latest first.

    `memory` gives the number of earlier colors that a step of M keeps.
    """
    if not 0 < k < length:
        raise ValueError(f"N needs a memory of k colors, so k must lie between 1 and length - 1; got {k}")
    kept = memory(length, k)
    lists = (S for size in range(k + 1) for S in permutations(range(length + 1), size))
    return _chain(
        Y,
        length,
        memories=lists,
        in_H=lambda u, v, S: (c[u],) == S and c[v] != c[u],
        in_M=lambda u, S, v, T: c[u] not in S and c[v] not in T and (c[u], *S[:kept]) == T,
        in_N=lambda u, S, v: len(S) == k and c[u] != S[-1] and c[v] not in (c[u], *S[: k - 1]),
    )
