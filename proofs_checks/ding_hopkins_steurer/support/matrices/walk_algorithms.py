"""The matrices H, M and N of Algorithms 1, 2 and 3, built entry by entry from their description, on integer data."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

MOST_STATES = 2500


@dataclass(frozen=True, eq=False)
class Chain:
    H: Array
    M: Array
    N: Array
    length: int

    def product(self) -> Array:
        """H M^(length - 2) N, in Python integers."""
        rows, columns = np.nonzero(self.M)
        left = self.H
        for _ in range(self.length - 2):
            left, before = np.zeros_like(left), left
            np.add.at(left.T, columns, (before[:, rows] * self.M[rows, columns]).T)
        return left @ self.N


def _chain(
    Y: Any,
    length: int,
    memories: Iterable[Any],
    first: Callable[..., bool],
    middle: Callable[..., bool],
    last: Callable[..., bool],
) -> Chain:
    """Each matrix holds Y[u, v] where its condition is met, and zero elsewhere. A state is (vertex, memory)."""
    Y = np.asarray(Y).tolist()
    vertices = range(len(Y))
    states = list(islice(((v, S) for S in memories for v in vertices), MOST_STATES + 1))
    if length < 2:
        raise ValueError("H and N are a step each, so the length must be at least 2")
    if len(states) > MOST_STATES:
        raise TooLarge(f"M would have more than {MOST_STATES:,} rows: use a smaller n or length")
    H = [[Y[u][v] if first(u, v, S) else 0 for v, S in states] for u in vertices]
    M = [[Y[u][v] if middle(u, S, v, T) else 0 for v, T in states] for u, S in states]
    N = [[Y[u][v] if last(u, S, v) else 0 for v in vertices] for u, S in states]
    return Chain(np.array(H, dtype=object), np.array(M, dtype=object), np.array(N, dtype=object), length)


def algorithm_1(Y: Any, length: int, c: Sequence[int], *, colors_may_repeat: bool = False) -> Chain:
    """Algorithms 1 and 2, which are the same, for the coloring c. The memory is the set of colors behind the walk.

    `colors_may_repeat` is a wrong variant, for controls: N does not ask that the walk has used every color.

    >>> algorithm_1([[0, 2, 3], [2, 0, 5], [3, 5, 0]], 2, [0, 1, 2]).product().tolist()
    [[0, 15, 10], [15, 0, 6], [10, 6, 0]]
    """
    colors = range(length + 1)
    return _chain(
        Y,
        length,
        (frozenset(S) for size in range(length + 2) for S in combinations(colors, size)),
        first=lambda u, v, S: {c[u]} == S,
        middle=lambda u, S, v, T: c[u] not in S and S | {c[u]} == T,
        last=lambda u, S, v: c[u] not in S and (colors_may_repeat or S | {c[u], c[v]} == set(colors)),
    )


def algorithm_3(Y: Any, length: int, k: int, c: Sequence[int], *, as_printed: bool = False) -> Chain:
    """Algorithm 3 for the coloring c and k < length. The memory lists the last k colors, the latest first.

    A step of M keeps the first k - 1 colors of the memory; `as_printed`, it keeps the first length - 1.
    """
    if not 0 < k < length:
        raise ValueError(f"N needs a memory of k colors, so k must lie between 1 and length - 1; got {k}")
    kept = length - 1 if as_printed else k - 1
    return _chain(
        Y,
        length,
        (S for size in range(k + 1) for S in permutations(range(length + 1), size)),
        first=lambda u, v, S: (c[u],) == S and c[v] != c[u],
        middle=lambda u, S, v, T: c[u] not in S and c[v] not in T and (c[u], *S[:kept]) == T,
        last=lambda u, S, v: len(S) == k and c[u] != S[-1] and c[v] not in (c[u], *S[: k - 1]),
    )
