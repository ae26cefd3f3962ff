"""The inner loops: fill a leaf, join two tables, add a table to the result.

Each call serves a number of jobs, a job being one array and one coloring. `sizes[job, color]` counts a color's
indices and `members[job]` lists the indices by color. A table is a flat array, with the blocks of an assignment from
`starts[job, assignment]` on. Blocks have the true sizes of their colors, so nothing is padded.
"""

from typing import Any

import numpy as np
from numba import uintp

from ..core.compiled import kernel
from ..core.inputs import Array
from .lanes import LANES, load, multiply_add, store, zeros

_STACK = 512  # rows of left blocks that meet one right block at a time
_PANEL = 3072  # entries of the right block that stay in the fastest cache meanwhile: 24 KiB
_LEAST_DEPTH = 16  # rows of a panel, so that adding a tile to the result is a small part of its work
_LARGE = 64  # the side from which BLAS is faster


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
    largest: int,
    weight: float,
) -> None:
    """Copy a dense array into a table, if `weight` is 0; otherwise add a table, times `weight`, to a dense array.

    The dense array is flat. A job's part of it begins at `bases[job]`, and has these `strides` on the table's axes.
    """
    places = np.empty(largest, np.int64)
    first = np.zeros(sizes.shape[1] + 1, np.int64)
    for job in range(len(sizes)):
        for color in range(sizes.shape[1]):
            first[color + 1] = first[color] + sizes[job, color]
        for a in range(len(assignments)):
            count = 1
            for axis in range(len(strides)):
                count *= sizes[job, assignments[a, axis]]
            if count == 0:
                continue
            # Where each entry of the block lies in the dense array, built up one axis at a time from the last.
            places[0], count = bases[job], 1
            for axis in range(len(strides) - 1, -1, -1):
                low, extent = first[assignments[a, axis]], sizes[job, assignments[a, axis]]
                for i in range(extent - 1, -1, -1):
                    shift = members[job, low + i] * strides[axis]
                    for e in range(count):
                        places[uintp(i * count + e)] = places[uintp(e)] + shift
                count *= extent
            start = starts[job, a]
            if weight == 0:
                for e in range(count):
                    target[uintp(start + e)] = source[uintp(places[uintp(e)])]
            else:
                for e in range(count):
                    target[uintp(places[uintp(e)])] += weight * source[uintp(start + e)]


@kernel()
def join(
    sizes: Array,
    assignments: Array,
    groups: tuple[int, int, int, int],
    left_layout: Array,
    right_layout: Array,
    largest: tuple[int, int],
    out_sets: int,
    left: tuple[Array, ...],
    right: tuple[Array, ...],
    out: tuple[Array, ...],
    part: int,
    parts: int,
) -> None:
    """Sum the block products into one of `parts` disjoint parts of `out`.

    A table comes as its data, its starts and the fields of its `Access`. The data end in LANES spare entries.
    """
    left_data, left_starts, left_rows, left_vertices, left_kinds, left_ranks = left
    right_data, right_starts, right_rows, right_vertices, right_kinds, right_ranks = right
    out_data, out_starts, out_rows, _, out_kinds, out_ranks = out
    h = groups[0]  # the vertices of H, M and N end at h, m and n
    m = h + groups[1]
    n = m + groups[2]
    vertices = assignments.shape[1]
    extents, strides = np.empty(vertices, np.int64), np.empty(vertices, np.int64)
    left_offsets, right_offsets = np.empty(largest[0] + 1, np.int64), np.empty(largest[1], np.int64)
    turned_right, tail = np.zeros(largest[1] + LANES), np.empty(LANES)
    lefts = left_ranks.shape[2]
    reads, writes = np.empty(_STACK + 3, np.int64), np.empty(_STACK, np.int64)  # 3 more fill up the last tile
    cleared = np.full(out_starts.shape[1], -1)  # the last job that cleared each assignment's blocks
    for job in range(len(sizes)):
        for a in range(len(assignments)):
            if parts > 1 and out_rows[a] % parts != part:
                continue
            H = M = N = K = 1  # the sides of this assignment's blocks
            for v in range(vertices):
                extents[v] = extent = sizes[job, assignments[a, v]]
                if v < h:
                    H *= extent
                elif v < m:
                    M *= extent
                elif v < n:
                    N *= extent
                else:
                    K *= extent
            left_start, out_start = left_starts[job, left_rows[a]], out_starts[job, out_rows[a]]
            if cleared[out_rows[a]] != job:  # just before their first use, which brings them into cache
                cleared[out_rows[a]] = job
                for e in range(out_sets * H * M * N):
                    out_data[uintp(out_start + e)] = 0.0
            if H * M * N * K == 0:
                continue
            # Entry (h, m, k) of a left block is at left_offsets[K + h * M + m] + left_offsets[k].
            _strides(left_vertices, a, left_layout, extents, strides)
            _offsets(left_layout, m, len(left_layout), extents, strides, left_offsets, 0)
            _offsets(left_layout, 0, m, extents, strides, left_offsets, K)
            # A right block must lie in the order H, K, N. One that is stored otherwise is turned into a copy.
            turned = _strides(right_vertices, a, right_layout, extents, strides)
            if turned:
                _offsets(right_layout, 0, len(right_layout), extents, strides, right_offsets, 0)
            B = turned_right if turned else right_data
            for r in range(right_ranks.shape[1]):
                b = right_starts[job, right_rows[a]] + right_ranks[right_kinds[a], r, 0] * (H * K * N)
                if turned:
                    for e in range(H * K * N):
                        B[uintp(e)] = right_data[uintp(b + right_offsets[uintp(e)])]
                    b = 0
                # Stack the rows of all the left blocks that meet this right block, and multiply a stack at a time.
                for shared in range(H):
                    count = 0
                    for s in range(lefts):
                        read = left_start + left_ranks[left_kinds[a], r, s] * (H * M * K)
                        write = out_start + (out_ranks[out_kinds[a], r, s] * H + shared) * (M * N)
                        for i in range(M):
                            reads[uintp(count)] = read + left_offsets[uintp(K + shared * M + i)]
                            writes[uintp(count)] = write + i * N
                            count += 1
                            if count == _STACK or (i == M - 1 and s == lefts - 1):
                                at = b + shared * K * N
                                if min(count, K, N) >= _LARGE:
                                    _by_blas(left_data, reads, left_offsets, B, at, out_data, writes, count, K, N)
                                else:
                                    _by_tiles(
                                        left_data, reads, left_offsets, B, at, out_data, writes, count, K, N, tail
                                    )
                                count = 0


@kernel(inline="always")
def _strides(stored: Array, a: int, layout: Array, extents: Array, strides: Array) -> bool:
    """Fill in the stride of each vertex in a stored block, and say whether its entries lie otherwise than `layout`."""
    turned, stride = False, 1
    for axis in range(len(layout) - 1, -1, -1):
        v = stored[a, axis]
        turned |= v != layout[axis]
        strides[v] = stride
        stride *= extents[v]
    return turned and stride > 1


@kernel(inline="always")
def _offsets(layout: Array, first: int, last: int, extents: Array, strides: Array, offsets: Array, at: int) -> None:
    """From `at` on, list where the entries along the axes layout[first:last] are stored."""
    offsets[at], count = 0, 1
    for axis in range(last - 1, first - 1, -1):
        v = layout[axis]
        for i in range(1, extents[v]):
            shift = i * strides[v]
            for e in range(count):
                offsets[uintp(at + i * count + e)] = offsets[uintp(at + e)] + shift
        count *= extents[v]


@kernel()
def _by_blas(
    A: Array, reads: Array, steps: Array, B: Array, b: int, C: Array, writes: Array, rows: int, K: int, N: int
) -> None:
    """C[writes[i] + j] += the sum over k of A[reads[i] + steps[k]] B[b + k N + j]."""
    stack = np.empty((rows, K))
    for i in range(rows):
        for k in range(K):
            stack[i, k] = A[uintp(reads[i] + steps[k])]
    product = np.dot(stack, B[b : b + K * N].reshape(K, N))
    for i in range(rows):
        write = writes[i]
        for j in range(N):
            C[uintp(write + j)] += product[i, j]


@kernel(_nrt=False)
def _by_tiles(
    A: Array,
    reads: Array,
    steps: Array,
    B: Array,
    b: int,
    C: Array,
    writes: Array,
    rows: int,
    K: int,
    N: int,
    tail: Array,
) -> None:
    """The same, in place, by tiles of 4 x LANES. What a tile computes beyond the block is thrown away."""
    for i in range(rows, rows + 3):
        reads[i] = reads[0]
    depth = max(_PANEL // N, _LEAST_DEPTH)
    for low in range(0, K, depth):
        for i in range(0, rows, 4):
            a0, a1, a2, a3 = reads[uintp(i)], reads[uintp(i + 1)], reads[uintp(i + 2)], reads[uintp(i + 3)]
            for j in range(0, N, LANES):
                c0 = c1 = c2 = c3 = zeros()
                for k in range(low, min(low + depth, K)):
                    row, step = load(B, b + k * N + j), steps[uintp(k)]
                    c0 = multiply_add(A[uintp(a0 + step)], row, c0)
                    c1 = multiply_add(A[uintp(a1 + step)], row, c1)
                    c2 = multiply_add(A[uintp(a2 + step)], row, c2)
                    c3 = multiply_add(A[uintp(a3 + step)], row, c3)
                _add(C, writes[uintp(i)] + j, c0, N - j, tail)
                if i + 1 < rows:
                    _add(C, writes[uintp(i + 1)] + j, c1, N - j, tail)
                if i + 2 < rows:
                    _add(C, writes[uintp(i + 2)] + j, c2, N - j, tail)
                if i + 3 < rows:
                    _add(C, writes[uintp(i + 3)] + j, c3, N - j, tail)


@kernel(inline="always")
def _add(C: Array, at: int, row: Any, wanted: int, tail: Array) -> None:
    if wanted >= LANES:
        store(C, at, multiply_add(1.0, row, load(C, at)))
    else:
        store(tail, 0, row)
        for j in range(LANES - 1):
            if j == wanted:
                break
            C[uintp(at + j)] += tail[j]
