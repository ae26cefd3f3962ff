"""Subsets of range(n) in the order of `itertools.combinations`, and the positions of their unions."""

from math import comb

import numpy as np

from ..core.compiled import kernel
from ..core.inputs import Array


def subsets(n: int, size: int) -> Array:
    """Every subset as an increasing row.

    >>> subsets(4, 3).tolist()
    [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]
    """
    rows = np.empty((comb(n, size), size), dtype=np.int32)
    _enumerate(n, rows)
    return rows


@kernel()
def _enumerate(n: int, rows: Array) -> None:
    count, size = rows.shape
    row = np.arange(size)
    for r in range(count):
        for i in range(size):
            rows[r, i] = row[i]
        last = size - 1
        while last >= 0 and row[last] == n - size + last:
            last -= 1
        if last >= 0:
            row[last] += 1
            for i in range(last + 1, size):
                row[i] = row[i - 1] + 1


def unions(n: int, parts: Array, cores: Array) -> Array:
    """table[a, r]: the position of parts[a] + cores[r] among the subsets of its size, or their number if the two meet.

    >>> unions(3, subsets(3, 1), subsets(3, 1)).tolist()
    [[3, 0, 1], [0, 3, 2], [1, 2, 3]]
    """
    size = parts.shape[1] + cores.shape[1]
    count = comb(n, size)
    # later[k, s] = C(n - 1 - s, k). An entry that wraps around exceeds `count`, and is never read.
    later = np.ones((size + 1, n), dtype=np.int64)
    for k in range(1, size + 1):
        later[k] = np.cumsum(later[k - 1, ::-1])[::-1] - later[k - 1]
    table = np.empty((len(parts), len(cores)), dtype=np.uint32 if count < 2**32 else np.uint64)
    _rank_unions(parts, cores, later, count, table)
    return table


@kernel()
def _rank_unions(parts: Array, cores: Array, later: Array, count: int, table: Array) -> None:
    h, c = parts.shape[1], cores.shape[1]
    for a in range(len(parts)):
        for r in range(len(cores)):
            position, i, j = count - 1, 0, 0
            while i + j < h + c:  # merge the two rows, subtracting the subsets that come later
                if j == c or (i < h and parts[a, i] < cores[r, j]):
                    position -= later[h + c - i - j, parts[a, i]]
                    i += 1
                elif i == h or cores[r, j] < parts[a, i]:
                    position -= later[h + c - i - j, cores[r, j]]
                    j += 1
                else:
                    position = count
                    break
            table[a, r] = position


def padded(v: Array) -> Array:
    """The vector or the columns of v as a block with a last row of zeros, where sets that meet point."""
    block = np.empty((len(v) + 1, v.size // len(v)))
    block[:-1], block[-1] = v.reshape(len(v), -1), 0
    return block


def gather(block: Array, table: Array, space: Array | None = None) -> Array:
    """V[a, (r, column)] = block[table[a, r], column], for a padded block; written into `space` if that is given."""
    size = table.size * block.shape[1]
    V = (np.empty(size) if space is None else space[:size]).reshape(len(table), -1)
    _gather(block.ravel(), block.shape[1], table.ravel(), V.ravel())
    return V


@kernel()
def _gather(block: Array, columns: int, table: Array, V: Array) -> None:
    if columns == 1:
        for k in range(len(table)):
            V[k] = block[table[k]]
    else:
        width = np.uint64(columns)  # unsigned indices spare the test for negative ones
        for k in range(len(table)):
            source, target = table[k] * width, np.uint64(k) * width
            for c in range(width):
                V[target + c] = block[source + c]


def scatter(block: Array, table: Array, W: Array) -> None:
    """The transpose of `gather`: add W into the padded block."""
    _scatter(block.ravel(), block.shape[1], table.ravel(), W.ravel())


@kernel()
def _scatter(block: Array, columns: int, table: Array, W: Array) -> None:
    if columns == 1:
        for k in range(len(table)):
            block[table[k]] += W[k]
    else:
        width = np.uint64(columns)
        for k in range(len(table)):
            target, source = table[k] * width, np.uint64(k) * width
            for c in range(width):
                block[target + c] += W[source + c]
