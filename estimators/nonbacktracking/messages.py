"""The sequence N_1 v, N_2 v, ... of sums over non-backtracking walks, kept within the range of floats."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..core.magnitudes import MOST_SHIFT, magnitude, typical_magnitude
from ..data.rank_one import SparsePlusRankOne

Matrix = Array | SparsePlusRankOne

# What a step is charged, in the operations of a matrix product. A sparse step jumps about in memory.
_DENSE_ENTRY_FLOPS, _DENSE_CALL_FLOPS = 30, 500_000
_SPARSE_ENTRY_FLOPS, _SPARSE_CALL_FLOPS = 1000, 2_000_000
_EDGE_BYTES = 32  # two floats each way
_VERTEX_BYTES = 400  # room for 50 floats: the sums, and those of earlier steps


class SmallMatrix(np.ndarray):
    """`Y.view(SmallMatrix)` marks a dense matrix whose walks take less time than loading numba does."""


class SmallMessages:
    """The walks on Y that start with weights v, straight from their definition, at n^3 operations a step."""

    def __init__(self, Y: Array, v: Array) -> None:
        self.others = 1 - np.eye(len(v))
        self.Y = np.where(self.others, Y, 0)
        self.ready = v[:, None]  # at (i, j), the weight of the walks that end at i and may go on to j

    def advance(self, first: float, second: float) -> Iterator[Array]:
        """Take two steps, with Y multiplied by `first` and then by `second`; yield the sums by end vertex."""
        for gain in first, second:
            W = (self.Y * gain) * self.ready
            self.ready = W.T @ self.others  # no term is added and taken away again, so a huge one costs no digits
            yield W.sum(axis=0)


def _messages(Y: Matrix, v: Array) -> Any:
    if isinstance(Y, SmallMatrix):
        return SmallMessages(Y, v)
    from .dense import DenseMessages  # these load numba
    from .sparse import SparseMessages

    return SparseMessages(Y, v) if isinstance(Y, SparsePlusRankOne) else DenseMessages(Y, v)


def walk_sums(Y: Matrix, v: Array, growth: int = 0) -> Iterator[tuple[Array, int]]:
    """Yield (z, e) with N_t v = z * 2**e for t = 1, 2, ..., closed walks included. Y and v are trusted.

    `growth` is a guess at the binary logarithm of a step's growth. All scaling is by powers of two, so it is lossless.
    """
    exponent = magnitude(v)
    v = np.ldexp(v, -exponent)
    messages = _messages(Y, v)
    drift = 0
    while True:
        # The next two steps each undo the typical growth, and half of what the sums have drifted by.
        halves = drift // 2, drift - drift // 2
        shifts = [min(max(growth + half, -MOST_SHIFT), MOST_SHIFT) for half in halves]
        for shift, z in zip(shifts, messages.advance(2.0 ** -shifts[0], 2.0 ** -shifts[1]), strict=True):
            exponent += shift
            yield z, exponent
        drift = magnitude(z)


def walk_sum(Y: Matrix, v: Array, length: int, growth: int) -> tuple[Array, int]:
    """(z, e) with N_length v = z * 2**e."""
    return next(islice(walk_sums(Y, v, growth), length - 1, None))


def typical_growth(Y: Matrix) -> int:
    """A guess for `walk_sums`."""
    return typical_magnitude(entries_of(Y))


def entries_of(Y: Matrix) -> Array:
    """Entries that show the scale of Y."""
    if not isinstance(Y, SparsePlusRankOne):
        return Y
    from .sparse import message_graph

    graph = message_graph(Y)
    return np.append(graph.values, np.max(graph.u**2))


def step_cost(Y: Matrix) -> tuple[int, int]:
    """The time of one step, as the operations of a matrix product that takes as long, and its bytes of memory."""
    n = Y.shape[0]
    if isinstance(Y, SparsePlusRankOne):
        from .sparse import message_graph

        stored = len(message_graph(Y).ends)
        flops = _SPARSE_ENTRY_FLOPS * (stored + n) + _SPARSE_CALL_FLOPS
        return flops, _EDGE_BYTES * stored + _VERTEX_BYTES * n
    return _DENSE_ENTRY_FLOPS * n * n + _DENSE_CALL_FLOPS, 8 * n * n
