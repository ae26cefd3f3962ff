"""The sequence N_1 v, N_2 v, ... of sums over non-backtracking walks, kept within the range of floats."""

from collections.abc import Iterator

import numpy as np

from ..core.inputs import Array
from ..core.magnitudes import magnitude, typical_magnitude
from .dense import DenseMessages
from .sparse import SparseMessages, SparsePlusRankOne

Matrix = Array | SparsePlusRankOne


def walk_sums(Y: Matrix, v: Array, growth: int = 0) -> Iterator[tuple[Array, int]]:
    """Yield (z, e) with N_t v = z * 2**e for t = 1, 2, ..., closed walks included. Y and v are trusted.

    `growth` is a guess at the binary logarithm of a step's growth. All scaling is by powers of two, so it is lossless.
    """
    exponent = magnitude(v)
    v = np.ldexp(v, -exponent)
    messages = SparseMessages(Y, v) if isinstance(Y, SparsePlusRankOne) else DenseMessages(Y, v)
    drift = 0
    while True:
        shifts = [min(max(shift, -1000), 1000) for shift in (growth + drift // 2, growth + drift - drift // 2)]
        for shift, z in zip(shifts, messages.advance(2.0 ** -shifts[0], 2.0 ** -shifts[1]), strict=True):
            exponent += shift
            yield z, exponent
        drift = magnitude(z)


def typical_growth(Y: Matrix) -> int:
    """A guess for `walk_sums`."""
    return typical_magnitude(entries_of(Y))


def entries_of(Y: Matrix) -> Array:
    """Entries that show the scale of Y."""
    return np.append(Y.message_graph.values, np.max(Y.message_graph.u**2)) if isinstance(Y, SparsePlusRankOne) else Y


def step_cost(Y: Matrix) -> tuple[int, int]:
    """The time of one step, as the operations of a matrix product that takes as long, and its bytes of memory."""
    n = Y.shape[0]
    if isinstance(Y, SparsePlusRankOne):
        stored = len(Y.message_graph.ends)
        return 1000 * (stored + n) + 2_000_000, 32 * stored + 400 * n
    return 30 * n * n + 500_000, 8 * n * n
