"""Algorithm 3: the walks on which every k + 1 consecutive vertices have different colors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import comb, perm
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from ..coloring.colorings import color_classes
from ..inputs import Array, integer, numbers, symmetric
from ..limits import afford
from .walks import in_range

# What a walk must remember: the recent colors that it may use again later, oldest first, and those that it may not.
Memory = tuple[tuple[int, ...], frozenset[int]]
# For each color a and next color b: which states of b the step reaches, and the states of a that each one adds up.
Moves = dict[tuple[int, int], tuple[Array, csr_array]]
_ENTRIES = 2**23  # of a step's states, for one slice of the vectors


def colorful_nonbacktracking(Y: Any, length: int, k: int, coloring: Any) -> Array:
    """The matrix H M^(length - 2) N of Algorithm 3, for one coloring, not rescaled.

    Entry (i, j) sums the product of Y over the walks from i to j on which each vertex differs in color from the k
    before it. So k = 2 rules out backtracking, and k >= length leaves the colorful self-avoiding walks. For smaller k
    the diagonal holds the closed walks. With q colors the cost is about length * q^(k - 2) matrix products.

    >>> colorful_nonbacktracking(np.ones((4, 4)), 3, 2, [0, 1, 2, 0])[0].tolist()
    [2.0, 0.0, 0.0, 2.0]
    """
    Y = symmetric(Y, 2)
    walks = ColorfulWalks(Y, length, k, [coloring], vectors=len(Y))
    return in_range(walks.product(np.eye(len(Y))), length)


def colorful_nonbacktracking_operator(Y: Any, length: int, k: int, coloring: Any) -> LinearOperator:
    """`colorful_nonbacktracking` as an operator, or its mean if `coloring` has a row for each of several colorings."""
    Y = symmetric(Y, 2)
    return ColorfulWalks(Y, length, k, coloring if np.ndim(coloring) == 2 else [coloring], vectors=1).operator()


class ColorfulWalks:
    """The mean over some colorings, on a trusted Y. Terms are only ever added, so nothing cancels."""

    def __init__(self, Y: Array, length: int, k: int, colorings: Sequence[Any], vectors: int) -> None:
        self.Y, self.length, n = Y, integer("length", length), len(Y)
        self.k = min(integer("k", k), self.length)
        integer("the number of colorings", len(colorings))
        self.classes = [color_classes(coloring, n) for coloring in colorings]
        q = max(map(len, self.classes))
        flops, self.widest = cost(n, q, self.length, self.k, vectors)
        afford(
            f"Algorithm 3 with k = {self.k}, {q} colors and {len(colorings)} colorings at n = {n}",
            flops=flops * len(colorings) + 200_000 * self.length * self.widest * q * q,
            memory=16 * n * (n + self.widest) + 200 * self.widest * q * q,
            instead="use a smaller k, or fewer colors or colorings",
        )

    def operator(self) -> LinearOperator:
        def multiply(V: Array) -> Array:
            return in_range(self.product(numbers(V, "the vector").reshape(len(V), -1)), self.length)

        return LinearOperator(self.Y.shape, multiply, multiply, matmat=multiply, rmatmat=multiply, dtype=float)

    def product(self, V: Array) -> Array:
        total = np.zeros(V.shape)
        width = max(_ENTRIES // (len(V) * self.widest), 1)
        with np.errstate(over="ignore", invalid="ignore"):
            for classes in self.classes:
                blocks = [[rows[:, b] for b in classes] for rows in (self.Y[a] for a in classes)]
                for start in range(0, V.shape[1], width):
                    columns = slice(start, start + width)
                    ends = self._walk(blocks, [V[None, members, columns] for members in classes])
                    for members, states in zip(classes, ends, strict=True):
                        total[members, columns] += states.sum(axis=0)
        return total / len(self.classes)

    def _walk(self, blocks: list[list[Array]], states: list[Array]) -> list[Array]:
        """States have the axes (memory, vertex of the color, vector)."""
        states = [np.ascontiguousarray(state.transpose(0, 2, 1)) for state in states]
        vectors = states[0].shape[1]
        for moves, counts in _automaton(len(blocks), self.length, self.k):
            new = [np.zeros((count, *old.shape[1:])) for count, old in zip(counts, states, strict=True)]
            for (a, b), (targets, merge) in moves.items():
                merged = merge @ states[a].reshape(len(states[a]), -1)
                step = merged.reshape(-1, len(blocks[a][b])) @ blocks[a][b]
                new[b][targets] += step.reshape(len(targets), vectors, -1)
            states = new
        return [state.transpose(0, 2, 1) for state in states]


def cost(n: int, q: int, length: int, k: int, vectors: int) -> tuple[int, int]:
    """The operations for one coloring, and the most states that a color has at any step."""
    widest = 1
    for t in {*range(min(k, length) + 1), *range(max(length - k, 0), length + 1)}:
        earlier = range(max(t - k + 1, 0), t)
        ordered = sum(s + k < length for s in earlier)
        if len(earlier) < q:
            widest = max(widest, perm(q - 1, ordered) * comb(q - 1 - ordered, len(earlier) - ordered))
    return length * (
        vectors * widest * (2 * n * n // (q if 1 < k < length else 1) + 50 * n * q) + 10**6 * q * q
    ), widest


@lru_cache(maxsize=8)
def _automaton(q: int, length: int, k: int) -> list[tuple[Moves, list[int]]]:
    """For each step, its moves and the number of states of each color after it."""
    states: list[dict[Memory, int]] = [{((), frozenset()): 0} for _ in range(q)]
    steps = []
    for t in range(length):
        new: list[dict[Memory, int]] = [{} for _ in range(q)]
        pairs = defaultdict(list)
        for a in range(q):
            for (recent, lasting), source in states[a].items():
                recent, lasting = ((*recent, a), lasting) if t + k < length else (recent, lasting | {a})
                memory = (recent[1:] if t >= k - 1 else recent, lasting) if t + 1 < length else ((), frozenset[int]())
                for b in range(q):
                    if b not in recent and b not in lasting:
                        pairs[a, b].append((new[b].setdefault(memory, len(new[b])), source))
        moves: Moves = {}
        for (a, b), found in pairs.items():
            reached, sources = np.array(found).T
            targets, rows = np.unique(reached, return_inverse=True)
            moves[a, b] = targets, csr_array((np.ones(len(rows)), (rows, sources)), (len(targets), len(states[a])))
        steps.append((moves, [len(memories) for memories in new]))
        states = new
    return steps
