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
_HOPELESS_STATES = 1e30  # beyond any limit, so there is no need to count on

# What is charged beside the block products, in the operations of a matrix product.
_MOVE_FLOPS = 30  # for each entry that the automaton's sparse matrices move
_STEP_FLOPS = 3_000_000  # for the calls of one step
_BLOCK_FLOPS = 200  # for each entry of Y that is sorted into blocks
_AUTOMATON_FLOPS = 100_000  # for each move of the automaton, which is built in plain Python
_MOVE_BYTES, _KEPT_MOVE_BYTES = 200, 24  # of a move while its step is built, and for each step afterward


def colorful_nonbacktracking(Y: Any, length: int, k: int, coloring: Any) -> Array:
    """The matrix H M^(length - 2) N of Algorithm 3, for one coloring, not rescaled.

    Entry (i, j) sums the product of Y over the walks from i to j on which each vertex differs in color from the k
    before it. With q colors the cost is about length * q^(k - 2) matrix products.

    Parameters
    ----------
    Y : array_like
        A symmetric matrix. Its diagonal is never read, and may be NaN or missing.
    length : int
        The number of steps.
    k : int
        A walk's memory: 2 rules out backtracking, and k >= length leaves the colorful self-avoiding walks.
    coloring : array_like of int
        A color 0, 1, 2, ... for each index.

    Returns
    -------
    array
        The n x n matrix, as floats. For k < length its diagonal holds the closed walks.

    Examples
    --------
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
        self.Y, self.length = Y, integer("length", length)
        self.k = min(integer("k", k), self.length)
        self.count = integer("the number of colorings", len(colorings))
        layouts = [_layout(coloring, len(Y)) for coloring in colorings]
        self.layouts = [layout for layout in layouts if len(layout) > self.k]  # with fewer colors there is no walk
        self.rows = 1
        if self.layouts:
            q, side = max((layout.shape for layout in self.layouts), key=prod)
            self.rows = afford_walks(q, side, length=self.length, k=self.k, colorings=self.count, vectors=vectors)
        kept = sum(layout.size**2 // 2 for layout in self.layouts) <= _KEPT_ENTRIES
        from .blocks import blocks_of  # which loads numba

        self.blocks = [blocks_of(Y, layout) for layout in self.layouts] if kept else None

    def operator(self) -> LinearOperator:
        def multiply(V: Array) -> Array:
            columns = numbers(V, "the vector").reshape(len(V), -1)
            return in_range(self.product(columns), NAME, degree=self.length, Y=self.Y)

        return LinearOperator(
            self.Y.shape, matvec=multiply, rmatvec=multiply, matmat=multiply, rmatmat=multiply, dtype=float
        )

    def product(self, V: Array) -> Array:
        total = np.zeros(V.shape)
        from .blocks import across, blocks_of

        all_blocks = self.blocks or (blocks_of(self.Y, layout) for layout in self.layouts)
        with np.errstate(over="ignore", invalid="ignore"):
            for layout, blocks in zip(self.layouts, all_blocks, strict=True):
                q, side = layout.shape
                used = layout >= 0
                sizes = used.sum(axis=1)
                width = max(_ENTRIES // (self.rows * side), 1)
                for start in range(0, V.shape[1], width):
                    columns = slice(start, start + width)
                    states = V[layout, columns].transpose(0, 2, 1).reshape(q, -1)  # by color, vector and index
                    for merge, spread in _automaton(q, self.length, self.k):
                        moved = across((merge @ states).reshape(q, q, -1, side), blocks, sizes)
                        states = spread @ moved.reshape(-1, states.shape[1])
                    total[layout[used], columns] += states.reshape(q, -1, side).transpose(0, 2, 1)[used]
        return total / self.count


def afford_walks(q: int, side: int, *, length: int, k: int, colorings: int, vectors: int) -> int:
    """Refuse what is beyond the limits; otherwise return the most rows, of `side` entries, that a vector takes."""
    moves = q * q * _most_states(q, length, k)
    rows = moves if k == length else max(moves // (q - k + 1), q * q)
    padded_entries = (q * side) ** 2
    one_step = vectors * side * (2 * rows * side + _MOVE_FLOPS * moves) + _STEP_FLOPS
    one_coloring = length * one_step + _BLOCK_FLOPS * padded_entries
    automaton_bytes = (_MOVE_BYTES + _KEPT_MOVE_BYTES * length) * moves
    numbers_held = 2 * padded_entries + 4 * rows * side + 2 * colorings * q * side  # blocks, states and layouts
    noun = "colorings" if colorings > 1 else "coloring"
    afford(
        f"Algorithm 3 with length {length}, k = {k}, {q} colors and {colorings:,} {noun}",
        flops=colorings * one_coloring + _AUTOMATON_FLOPS * length * moves,
        memory=8 * numbers_held + automaton_bytes,
        instead="use a smaller k, or fewer colors or colorings",
    )
    return rows


def _most_states(q: int, length: int, k: int) -> int:
    """The most memories that walks ending in one color have after a step. Only the first and last k steps differ."""
    states = 1
    for t in {*range(k + 1), *range(max(length - k, 0), length + 1)}:
        earlier = min(t, k - 1)  # colors remembered
        ordered = min(max(length - k - t + earlier, 0), earlier)  # those that will be free again, in their order
        states = max(states, perm(q - 1, ordered) * comb(q - 1 - ordered, earlier - ordered))
        if states > _HOPELESS_STATES:
            break
    return states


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
        is_last = t == length - 1
        new = {(b, _BLANK): b for b in range(q)} if is_last else {}
        moves: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # by pair of colors, then by target
        links = []
        for (a, (recent, lasting)), source in states.items():
            if t + k < length:  # the color a will be free again before the walk ends
                recent = (*recent, a)
            else:
                lasting = lasting | {a}
            still_recent = recent[1:] if t >= k - 1 else recent
            memory = _BLANK if is_last else (still_recent, lasting)
            for b in range(q):
                if b not in recent and b not in lasting:
                    target = new.setdefault((b, memory), len(new))
                    move = moves[a, b].setdefault(target, len(moves[a, b]))
                    links.append((a * q + b, move, source, target))
        pairs, numbered, sources, targets = np.array(links).T
        each = len(moves[0, 1])  # by symmetry, every two colors have as many moves
        link_rows = pairs * each + numbered
        rows, first = np.unique(link_rows, return_index=True)
        merge = csr_array((np.ones(len(links)), (link_rows, sources)), shape=(q * q * each, len(states)))
        spread = csr_array((np.ones(len(rows)), (targets[first], rows)), shape=(len(new), q * q * each))
        steps.append((merge, spread))
        states = new
    return steps
