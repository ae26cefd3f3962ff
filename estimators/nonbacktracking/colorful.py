"""Algorithm 3: the walks on which every k + 1 consecutive vertices have different colors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import comb, perm, prod
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from ..core import inputs
from ..core.inputs import Array, integer, numbers
from ..core.limits import afford
from ..core.magnitudes import in_range
from .walks import NAME, walk_data

# What a walk must remember: the recent colors that it may use again later, oldest first, and those that it may not.
Memory = tuple[tuple[int, ...], frozenset[int]]
_BLANK: Memory = ((), frozenset())
_ENTRIES = 2**19  # of a step's moves, for one slice of the vectors
_KEPT_ENTRIES = 2**25  # of the colorings' blocks of Y, up to which they are kept between products


def colorful_nonbacktracking(Y: Any, length: int, k: int, coloring: Any) -> Array:
    """The matrix H M^(length - 2) N of Algorithm 3, for one coloring, not rescaled.

    Entry (i, j) sums the product of Y over the walks from i to j on which each vertex differs in color from the k
    before it. So k = 2 rules out backtracking, and k >= length leaves the colorful self-avoiding walks. For smaller k
    the diagonal holds the closed walks. With q colors the cost is about length * q^(k - 2) matrix products.

    >>> colorful_nonbacktracking(np.ones((4, 4)), 3, 2, [0, 1, 2, 0])[0].tolist()
    [2.0, 0.0, 0.0, 2.0]
    """
    Y = walk_data(Y)
    walks = ColorfulWalks(Y, length, k, [coloring], vectors=len(Y))
    return in_range(walks.product(np.eye(len(Y))), NAME, walks.length, Y)


def colorful_nonbacktracking_operator(Y: Any, length: int, k: int, coloring: Any) -> LinearOperator:
    """`colorful_nonbacktracking` as an operator, or its mean if `coloring` has a row for each of several colorings."""
    colorings = coloring if np.ndim(coloring) == 2 else [coloring]
    return ColorfulWalks(walk_data(Y), length, k, colorings, vectors=1).operator()


class ColorfulWalks:
    """The mean over some colorings, on a trusted Y. Terms are only ever added, so nothing cancels."""

    def __init__(self, Y: Array, length: int, k: int, colorings: Sequence[Any], vectors: int) -> None:
        self.Y, self.length, n = Y, integer("length", length), len(Y)
        self.k, self.count = min(integer("k", k), self.length), integer("the number of colorings", len(colorings))
        # A coloring with k colors or fewer has no such walk.
        self.layouts = [layout for coloring in colorings if len(layout := _layout(coloring, n)) > self.k]
        q, side = max((layout.shape for layout in self.layouts), key=prod, default=(0, 0))
        self.rows = afford_walks(q, side, self.length, self.k, self.count, vectors) if self.layouts else 1
        kept = sum(layout.size**2 for layout in self.layouts) <= _KEPT_ENTRIES
        self.blocks = [self._blocks(layout) for layout in self.layouts] if kept else None

    def operator(self) -> LinearOperator:
        def multiply(V: Array) -> Array:
            return in_range(self.product(numbers(V, "the vector").reshape(len(V), -1)), NAME, self.length, self.Y)

        return LinearOperator(self.Y.shape, multiply, multiply, matmat=multiply, rmatmat=multiply, dtype=float)

    def product(self, V: Array) -> Array:
        total = np.zeros(V.shape)
        with np.errstate(over="ignore", invalid="ignore"):
            for layout, blocks in zip(self.layouts, self.blocks or map(self._blocks, self.layouts), strict=True):
                (q, side), real = layout.shape, layout >= 0
                width = max(_ENTRIES // (self.rows * side), 1)
                for start in range(0, V.shape[1], width):
                    columns = slice(start, start + width)
                    states = V[layout, columns].transpose(0, 2, 1).reshape(q, -1)  # by color, vector and index
                    for merge, spread in _automaton(q, self.length, self.k):
                        moved = (merge @ states).reshape(q, q, -1, side) @ blocks
                        states = spread @ moved.reshape(-1, states.shape[1])
                    total[layout[real], columns] += states.reshape(q, -1, side).transpose(0, 2, 1)[real]
        return total / self.count

    def _blocks(self, layout: Array) -> Array:
        """Y between each two different colors, padded with zeros."""
        order = layout.ravel()
        matrix = self.Y.take(order, axis=0).take(order, axis=1)
        matrix[order < 0] = matrix[:, order < 0] = 0
        blocks = matrix.reshape(2 * layout.shape).swapaxes(1, 2)
        blocks[np.diag_indices(len(layout))] = 0
        return blocks


def afford_walks(q: int, side: int, length: int, k: int, colorings: int, vectors: int) -> int:
    """Refuse what is beyond the limits; otherwise return the most rows, of `side` entries, that a vector takes."""
    states = 1  # the most that one color has after a step
    for t in {*range(k + 1), *range(max(length - k, 0), length + 1)}:
        earlier = min(t, k - 1)
        ordered = min(max(length - k - t + earlier, 0), earlier)
        states = max(states, perm(q - 1, ordered) * comb(q - 1 - ordered, earlier - ordered))
        if states > 1e30:
            break
    moves = q * q * states
    rows = moves if k == length else max(moves // (q - k + 1), q * q)
    each = length * (vectors * side * (2 * rows * side + 30 * moves) + 3_000_000) + 200 * (q * side) ** 2
    afford(
        f"Algorithm 3 with length {length}, k = {k}, {q} colors and {colorings:,} coloring{'s' * (colorings > 1)}",
        flops=colorings * each + 100_000 * length * moves,
        memory=16 * (q * side) ** 2 + 32 * rows * side + (200 + 24 * length) * moves + 16 * colorings * q * side,
        instead="use a smaller k, or fewer colors or colorings",
    )
    return rows


def _layout(coloring: Any, n: int) -> Array:
    """A row of indices for each color in use, padded with -1."""
    if np.ndim(coloring) != 1:
        raise ValueError(f"a coloring is a sequence of n = {n} colors, but has shape {np.shape(coloring)}")
    coloring, _ = inputs.colorings(coloring, n)
    sizes = np.bincount(coloring)
    layout = np.full((len(sizes), sizes.max()), -1)
    layout[np.arange(sizes.max()) < sizes[:, None]] = np.argsort(coloring, kind="stable")
    return layout


@lru_cache(maxsize=8)
def _automaton(q: int, length: int, k: int) -> list[tuple[csr_array, csr_array]]:
    """For each step, two 0/1 matrices. A state is a walk's last color and its memory; a move is from a color a to a
    state of color b. The first matrix adds up the states that allow each move; the second, the moves into each state.
    """
    states: dict[tuple[int, Memory], int] = {(a, _BLANK): a for a in range(q)}
    steps = []
    for t in range(length):
        new = {(b, _BLANK): b for b in range(q)} if t == length - 1 else {}
        moves: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        links = []
        for (a, (recent, lasting)), source in states.items():
            recent, lasting = ((*recent, a), lasting) if t + k < length else (recent, lasting | {a})
            memory = _BLANK if t == length - 1 else (recent[1:] if t >= k - 1 else recent, lasting)
            for b in range(q):
                if b not in recent and b not in lasting:
                    target = new.setdefault((b, memory), len(new))
                    links.append((a * q + b, moves[a, b].setdefault(target, len(moves[a, b])), source, target))
        pair, move, sources, targets = np.array(links).T
        each = len(moves[0, 1])  # by symmetry, every two colors have as many moves
        rows, first = np.unique(pair * each + move, return_index=True)
        merge = csr_array((np.ones(len(links)), (pair * each + move, sources)), (q * q * each, len(states)))
        steps.append((merge, csr_array((np.ones(len(rows)), (targets[first], rows)), (len(new), q * q * each))))
        states = new
    return steps
