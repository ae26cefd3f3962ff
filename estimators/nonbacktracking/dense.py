"""Message passing on a dense symmetric matrix, two steps for each pass over memory.

W[i, j] is the total weight of the walks whose last edge is i -> j. Extending them by j -> i needs column j's sum
without W[i, j]. That is written in place, so the next step sums along rows, and nothing is ever transposed.

"Sum minus own term" loses digits only if the own term is most of the sum. So a sum is kept in two parts, its
largest term and the rest, and rest + (largest - own) is as accurate as adding up the other terms one by one.
"""

from collections.abc import Iterator

import numpy as np
from numba import uintp

from ..core.compiled import kernel
from ..core.inputs import Array
from ..core.threads import read_only, thread_map

# A thread sweeps one part of the rows. A part has at least 4 MiB of Y, to repay its own copy of the column sums.
_ENTRIES_PER_PART, _MOST_PARTS = 2**19, 8


class DenseMessages:
    """The walks on Y that start with weights v. The diagonal of Y is never read."""

    def __init__(self, Y: Array, v: Array) -> None:
        n = len(Y)
        self.Y = read_only(Y.T if Y.flags.f_contiguous else Y)
        self.W = np.empty((n, n))
        self.columns = np.stack([np.zeros(n), v])  # the largest term of each column's sum, and the rest
        self.fresh = True
        # The parts depend on n alone, so that the rounding does not depend on the number of threads.
        parts = min(max(n * n // _ENTRIES_PER_PART, 1), _MOST_PARTS)
        self.bounds = [n * part // parts for part in range(parts + 1)]

    def advance(self, first: float, second: float) -> Iterator[Array]:
        """Take two steps, with Y multiplied by `first` and then by `second`; yield the sums by end vertex."""
        rows = np.empty(len(self.Y))

        def sweep(part: int) -> Array:
            start, stop = self.bounds[part : part + 2]
            return _sweep(self.Y, self.W, self.columns, rows, start, stop, first=first, second=second, fresh=self.fresh)

        columns, *others = thread_map(sweep, range(len(self.bounds) - 1))
        for largest, rest in others:
            swap = np.abs(largest) > np.abs(columns[0])
            columns[1] += rest + np.where(swap, columns[0], largest)
            columns[0] = np.where(swap, largest, columns[0])
        self.columns, self.fresh = columns, False
        return iter((rows, columns[0] + columns[1]))


@kernel(fastmath=False)  # the order of these two operations is the whole point
def without(own: float, largest: float, rest: float) -> float:
    """A sum, kept in two parts, without one of its terms."""
    return rest + (largest - own)


@kernel(fastmath=False)  # in another order the product could overflow
def _times(y: float, gain: float, message: float) -> float:
    return (y * gain) * message


@kernel(fastmath={"reassoc"})  # lets the sums along a row be vectorized
def _sweep(
    Y: Array, W: Array, columns: Array, rows: Array, start: int, stop: int, first: float, second: float, fresh: bool
) -> Array:
    """Both steps on the rows start..stop-1 of W. Fills in their sums after the first; returns the new `columns`."""
    n = len(Y)
    new = np.zeros((2, n))
    old_largest, old_rest, new_largest, new_rest = columns[0], columns[1], new[0], new[1]
    for i in range(start, stop):
        y, w = Y[i], W[i]
        if fresh:
            w[:] = 0.0
        # Two loops around the diagonal are faster than one with a test; W[i, i] stays 0.
        halves = (uintp(0), uintp(i)), (uintp(i + 1), uintp(n))
        rest = size = squares = largest = 0.0
        for low, high in halves:
            for j in range(low, high):
                w[j] = term = _times(y[j], first, without(w[j], old_largest[j], old_rest[j]))
                rest += term
                size += abs(term)
                squares += term * term
        rows[i] = rest
        if not 4 * squares < size * size:  # otherwise no term is half of the row
            at = np.argmax(np.abs(w))
            largest, rest = w[at], w[:at].sum() + w[at + 1 :].sum()
        for low, high in halves:
            for j in range(low, high):
                w[j] = term = _times(y[j], second, without(w[j], largest, rest))
                held = new_largest[j]
                swap = abs(term) > abs(held)
                new_rest[j] += held if swap else term
                new_largest[j] = term if swap else held
    return new
