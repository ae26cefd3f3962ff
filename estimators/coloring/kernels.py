"""The inner loops: fill a leaf, join two tables, add a table to the result.

Each call serves a number of jobs, a job being one array and one coloring. `sizes[job, color]` counts a color's
indices and `members[job]` lists the indices by color. A table is a flat array, with the blocks of an assignment from
`starts[job, assignment]` on. Blocks have the true sizes of their colors, so nothing is padded.
"""

import numpy as np
from numba import uintp

from ..compiled import kernel
from ..inputs import Array

_SMALL_PRODUCT = 400  # multiplications below which a call to BLAS does not pay
_STACK = 2**14  # entries in a stack of left blocks, so that it stays in cache


@kernel()
def transfer(
    source: Array,
    target: Array,
    bases: Array,
    strides: Array,
    members: Array,
    sizes: Array,
    assignments: Array,
    starts: Array,
    weight: float,
) -> None:
    """Copy a dense array into a table, if `weight` is 0; otherwise add a table, times `weight`, to a dense array.

    The dense array is flat. A job's part of it begins at `bases[job]`, and has these `strides` on the table's axes.
    """
    arity = len(strides)
    rows = np.empty(max(sizes.max() ** max(arity - 1, 0), 1), np.int64)
    first = np.zeros(sizes.shape[1] + 1, np.int64)
    for job in range(len(sizes)):
        for color in range(sizes.shape[1]):
            first[color + 1] = first[color] + sizes[job, color]
        for a in range(len(assignments)):
            count, low, high, stride = 1, 0, 1, 0
            rows[0] = bases[job]
            for axis in range(arity):
                low, high, stride = first[assignments[a, axis]], first[assignments[a, axis] + 1], strides[axis]
                if axis < arity - 1:
                    for k in range(count - 1, -1, -1):
                        base = rows[k]
                        for i in range(high - low):
                            rows[k * (high - low) + i] = base + members[job, low + i] * stride
                    count *= high - low
            for k in range(count):
                at, base = starts[job, a] + k * (high - low) - low, rows[k]
                if weight == 0:
                    for i in range(low, high):
                        target[uintp(at + i)] = source[uintp(base + members[job, uintp(i)] * stride)]
                else:
                    for i in range(low, high):
                        target[uintp(base + members[job, uintp(i)] * stride)] += weight * source[uintp(at + i)]


@kernel(fastmath={"contract"})
def join(
    sizes: Array,
    assignments: Array,
    groups: tuple[int, int, int, int],
    left_layout: Array,
    right_layout: Array,
    largest: tuple[int, int, int],
    left: tuple[Array, ...],
    right: tuple[Array, ...],
    out: tuple[Array, ...],
) -> None:
    """Add every block product to `out`. A table comes as its data, its starts and the fields of its `Access`."""
    left_data, left_starts, left_rows, left_vertices, left_kinds, left_ranks = left
    right_data, right_starts, right_rows, right_vertices, right_kinds, right_ranks = right
    out_data, out_starts, out_rows, _, out_kinds, out_ranks = out
    h, m, n, k = groups[0], groups[0] + groups[1], groups[0] + groups[1] + groups[2], assignments.shape[1]
    extents, strides = np.empty(k, np.int64), np.empty(k, np.int64)
    left_offsets, right_offsets = np.empty(largest[0], np.uint32), np.empty(largest[1], np.uint32)
    A, B, C = np.empty(max(largest[0], _STACK)), np.empty(largest[1]), np.empty(max(largest[2], _STACK))
    lefts = left_ranks.shape[2]
    for job in range(len(sizes)):
        for a in range(len(assignments)):
            H = M = N = K = 1
            for v in range(k):
                extents[v] = extent = sizes[job, assignments[a, v]]
                if v < h:
                    H *= extent
                elif v < m:
                    M *= extent
                elif v < n:
                    N *= extent
                else:
                    K *= extent
            left_size, right_size, out_size = H * M * K, H * K * N, H * M * N
            if left_size == 0 or N == 0:
                continue
            left_turned = _offsets(left_vertices, a, left_layout, extents, strides, left_offsets)
            right_turned = _offsets(right_vertices, a, right_layout, extents, strides, right_offsets)
            left_start, out_start = left_starts[job, left_rows[a]], out_starts[job, out_rows[a]]
            stack = max(_STACK // max(left_size, out_size), 1) if H == 1 else 1
            for r in range(right_ranks.shape[1]):
                start = right_starts[job, right_rows[a]] + right_ranks[right_kinds[a], r, 0] * right_size
                _load(right_data, start, right_size, right_turned, right_offsets, B, 0)
                for first in range(0, lefts, stack):
                    count = min(stack, lefts - first)
                    for s in range(count):
                        start = left_start + left_ranks[left_kinds[a], r, first + s] * left_size
                        _load(left_data, start, left_size, left_turned, left_offsets, A, s * left_size)
                    _multiply(A, B, C, H, count * M, K, N)
                    for s in range(count):
                        start = out_start + out_ranks[out_kinds[a], r, first + s] * out_size
                        for e in range(out_size):
                            out_data[uintp(start + e)] += C[uintp(s * out_size + e)]


@kernel()
def _offsets(stored: Array, a: int, layout: Array, extents: Array, strides: Array, offsets: Array) -> bool:
    """Whether the block's axes differ from `layout`; if so, fill in where each entry of that layout is stored."""
    turned, stride = False, 1
    for axis in range(len(layout) - 1, -1, -1):
        v = stored[a, axis]
        turned |= v != layout[axis]
        strides[v] = stride
        stride *= extents[v]
    if not turned or stride == 1:
        return False
    offsets[0], count = 0, 1
    for axis in range(len(layout) - 1, -1, -1):
        v = layout[axis]
        for i in range(1, extents[v]):
            shift = i * strides[v]
            for e in range(count):
                offsets[uintp(i * count + e)] = offsets[uintp(e)] + shift
        count *= extents[v]
    return True


@kernel()
def _load(data: Array, start: int, size: int, turned: bool, offsets: Array, buffer: Array, at: int) -> None:
    if turned:
        for e in range(size):
            buffer[uintp(at + e)] = data[uintp(start + offsets[uintp(e)])]
    else:
        for e in range(size):
            buffer[uintp(at + e)] = data[uintp(start + e)]


@kernel(fastmath={"contract"})
def _multiply(A: Array, B: Array, C: Array, H: int, M: int, K: int, N: int) -> None:
    for h in range(H):
        a, b, c = h * M * K, h * K * N, h * M * N
        if M * K * N >= _SMALL_PRODUCT:
            np.dot(A[a : a + M * K].reshape(M, K), B[b : b + K * N].reshape(K, N), C[c : c + M * N].reshape(M, N))
            continue
        for i in range(M):
            for j in range(N):
                total = 0.0
                for k in range(K):
                    total += A[uintp(a + i * K + k)] * B[uintp(b + k * N + j)]
                C[uintp(c + i * N + j)] = total
