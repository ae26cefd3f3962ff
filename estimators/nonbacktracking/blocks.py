"""A symmetric Y in blocks between colors. Only the pairs a < b are stored, and each block serves both directions."""

import numpy as np
from numba import uintp

from ..core.compiled import kernel
from ..core.inputs import Array
from ..core.threads import read_only

_MANY_ROWS = 4  # from which BLAS is faster than the compiled loop


def blocks_of(Y: Array, layout: Array) -> Array:
    """A block for each pair of colors a < b, in lexicographic order, padded with zeros where `layout` has -1."""
    q, side = layout.shape
    blocks = np.zeros((q * (q - 1) // 2, side, side))
    _fill(read_only(Y.T if Y.flags.f_contiguous else Y), layout, (layout >= 0).sum(axis=1), blocks)
    return blocks


def across(rows: Array, blocks: Array, sizes: Array) -> Array:
    """moved[a, b] = rows[a, b] times the block of Y from color a to color b, and zero for a = b."""
    moved = np.zeros(rows.shape)
    if rows.shape[2] < _MANY_ROWS:
        _both_ways(rows, blocks, sizes, moved)
    else:
        a, b = np.triu_indices(len(sizes), 1)
        moved[a, b] = rows[a, b] @ blocks
        moved[b, a] = rows[b, a] @ blocks.swapaxes(1, 2)
    return moved


@kernel()
def _fill(Y: Array, layout: Array, sizes: Array, blocks: Array) -> None:
    q, first_pair = len(sizes), 0
    for a in range(q):
        for i in range(sizes[a]):
            y = Y[layout[a, i]]
            for b in range(a + 1, q):
                for j in range(sizes[b]):
                    blocks[first_pair + b - a - 1, i, j] = y[uintp(layout[b, j])]
        first_pair += q - a - 1


@kernel(fastmath={"reassoc", "contract"})  # lets the sums along a row be vectorized
def _both_ways(rows: Array, blocks: Array, sizes: Array, moved: Array) -> None:
    """Memory bounds a product with a vector, so each entry of a block is read once for both directions."""
    q, pair = len(sizes), 0
    for a in range(q):
        for b in range(a + 1, q):
            for r in range(rows.shape[2]):
                from_b, into_b = rows[b, a, r], moved[a, b, r]
                for i in range(sizes[a]):
                    y, from_i, into_i = blocks[pair, i], rows[a, b, r, i], 0.0
                    for j in range(sizes[b]):
                        into_b[j] += from_i * y[j]
                        into_i += from_b[j] * y[j]
                    moved[b, a, r, i] = into_i
            pair += 1
