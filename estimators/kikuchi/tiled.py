"""The Kikuchi product in one compiled pass, for flattenings that fit the cache.

A general matrix product must repack F at every call and multiply by the zeros where sets meet, a third of the work at
n = 30. Here F is packed once. The cores R are grouped into panels, and the sets B into tiles, that each share a vertex,
so a panel meets a tile only at the sets A that avoid both vertices, and not at all if the two are the same.
"""

from functools import cache, partial
from itertools import pairwise
from math import comb
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..core import simd
from ..core.compiled import kernel
from ..core.inputs import Array
from ..core.threads import side_by_side, thread_count
from .entries import Flattening
from .subsets import padded, unions

_PANEL, _TILE = 8, 6  # 6 x 8 sums take 12 of AVX2's 16 registers
_TOGETHER = 4  # panels that share one reading of F
_LEAST_CORES, _LEAST_FLOPS = 48, 3e7  # less work does not repay the packing
_MOST_PARTS, _LARGEST_N = 2000, 128  # beyond these, the panels and the lists of live sets leave the cache
_THREAD_FLOPS = 1e7  # the least work that repays waking a thread


def suits(n: int, flat: Flattening, cores: int, memory: float) -> bool:
    """Whether tiles beat BLAS here, and their tables fit in `memory`."""
    if not isinstance(flat.F, np.ndarray) or cores < _LEAST_CORES or 2 * cores * flat.F.size < _LEAST_FLOPS:
        return False
    if flat.F.shape[1] > _MOST_PARTS or n > _LARGEST_N:
        return False
    live_lists = 2 * (n + 1) ** 2 * flat.F.shape[1]  # of uint16
    positions = 3 * 4 * (cores + _PANEL) * sum(flat.F.shape)  # of uint32, thrice while they are rearranged
    packed = 2 * 8 * flat.F.size  # twice, likewise
    return live_lists + positions + packed <= memory and _widest_is_avx2()


@cache
def _widest_is_avx2() -> bool:
    """The tiles are sized for AVX2's registers, so any other processor is left to BLAS."""
    try:
        features = binding.get_host_cpu_features()
    except RuntimeError:
        return False
    return bool(features.get("avx2") and features.get("fma") and not features.get("avx512f"))


class TiledProduct:
    """The product with the matrix of one flattening, whose tables are made once."""

    def __init__(self, n: int, flat: Flattening, cores: Array) -> None:
        self.rows = comb(n, flat.rows.shape[1] + cores.shape[1])
        columns = comb(n, flat.columns.shape[1] + cores.shape[1])
        panels, self.panel_pivots = _stars(n, cores, _PANEL)
        tiles, self.tile_pivots = _stars(n, flat.rows, _TILE)

        def table(parts: Array, nowhere: int) -> Array:
            """The position of each union, by panel, part and core; `nowhere` for the cores that pad a panel."""
            positions = unions(n, parts, cores[panels.ravel()])
            positions[:, panels.ravel() < 0] = nowhere
            return np.ascontiguousarray(positions.reshape(len(parts), -1, _PANEL).swapaxes(0, 1))

        self.source = table(flat.columns, nowhere=columns)
        self.target = table(flat.rows[tiles.ravel()], nowhere=self.rows)
        self.target[:, tiles.ravel() < 0] = self.rows
        self.F = np.ascontiguousarray(flat.F[tiles].swapaxes(1, 2))  # [tile, A, B]
        self.live, self.counts = _avoiding(n, flat.columns)
        self.flops = 2 * len(cores) * flat.F.size

    def __call__(self, X: Array, threads: int | None = None) -> Array:
        workers = int(max(1, min(self.flops // _THREAD_FLOPS, threads or thread_count())))
        cuts = [len(self.source) * k // workers for k in range(workers + 1)]
        shares = [slice(*ends) for ends in pairwise(cuts)]
        product = np.empty((self.rows, X.shape[1]))
        for c in range(X.shape[1]):
            total, *others = side_by_side(partial(self._share, padded(X[:, c]).ravel()), shares)
            for other in others:
                total += other
            product[:, c] = total[:-1]
        return product

    def _share(self, v: Array, panels: slice) -> Array:
        return _multiply(
            v,
            source=self.source[panels],
            target=self.target[panels],
            pivots=self.panel_pivots[panels],
            F=self.F,
            tile_pivots=self.tile_pivots,
            live=self.live,
            counts=self.counts,
            rows=self.rows,
        )


def _stars(n: int, sets: Array, size: int) -> tuple[Array, Array]:
    """Groups of `size` sets (padded with -1), and for each a vertex that its sets share, or n."""
    left, groups, pivots = np.arange(len(sets)), [], []
    for vertex in range(n):
        holding = np.flatnonzero((sets[left] == vertex).any(axis=1))
        # Leave over the sets with the most vertices still to come, as they get another chance.
        holding = holding[np.argsort((sets[left[holding]] > vertex).sum(axis=1), kind="stable")]
        taken = holding[: len(holding) // size * size]
        groups.append(left[taken])
        pivots += [vertex] * (len(taken) // size)
        left = np.delete(left, taken)
    padding = -len(left) % size
    groups += [left, np.full(padding, -1)]
    pivots += [n] * ((len(left) + padding) // size)
    return np.concatenate(groups).reshape(-1, size), np.array(pivots)


@kernel()
def _avoiding(n: int, sets: Array) -> tuple[Array, Array]:
    """live[i, k, :counts[i, k]] lists the sets without the vertices i and k; none if those are one vertex."""
    holds = np.zeros((n + 1, len(sets)), dtype=np.int8)
    for a in range(len(sets)):
        for vertex in sets[a]:
            holds[vertex, a] = 1
    live, counts = np.empty((n + 1, n + 1, len(sets)), dtype=np.uint16), np.zeros((n + 1, n + 1), dtype=np.int64)
    for i in range(n + 1):
        for k in range(n + 1):
            count = 0
            for a in range(len(sets) if i != k or i == n else 0):
                live[i, k, count] = a
                count += 1 - int(holds[i, a] | holds[k, a])  # no branch: a dead set is overwritten by the next
            counts[i, k] = count
    return live, counts


@kernel()
def _multiply(
    v: Array,
    source: Array,
    target: Array,
    pivots: Array,
    F: Array,
    tile_pivots: Array,
    live: Array,
    counts: Array,
    rows: int,
) -> Array:
    """What these panels add to the product with v. Both vectors have a last entry for the sets that meet."""
    parts = source.shape[1]
    total, V, W = np.zeros(rows + 1), np.empty((_TOGETHER * parts + 1) * _PANEL), np.empty(_TILE * _PANEL)
    aligned = -(np.int64(V.ctypes.data) // 8) % _PANEL  # from here on, a row of a panel is one cache line
    for first in range(0, len(source), _TOGETHER):
        positions, panels = source[first : first + _TOGETHER].ravel(), V[aligned:]
        for k in range(len(positions)):
            panels[k] = v[positions[k]]
        for t in range(len(F)):
            for p in range(first, min(first + _TOGETHER, len(source))):
                count, listed = counts[pivots[p], tile_pivots[t]], (pivots[p] * len(live) + tile_pivots[t]) * parts
                if count:
                    offsets = t * parts * _TILE, (p - first) * parts * _PANEL, listed
                    _tile((F, panels, live), offsets, count, W)  # type: ignore[call-arg]
                    for b in range(_TILE):
                        for r in range(_PANEL):
                            total[target[p, t * _TILE + b, r]] += W[b * _PANEL + r]
    return total


@intrinsic
def _tile(typing_context: Any, arrays: Any, offsets: Any, count: Any, W: Any) -> Any:
    """W[b, r] = the sum of F[a, b] V[a, r] over a in live[:count], with the sums held in vector registers.

    The arrays (F, V, live) come with offsets, because views of them would have the threads fight over reference counts.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index, vectors = ir.IntType(64), _PANEL // simd.WIDTH
        values, starts = (cgutils.unpack_tuple(builder, argument) for argument in arguments[:2])
        F, V, live = (simd.address(context, builder, *array) for array in zip(arrays, values, starts, strict=True))
        sums = [[cgutils.alloca_once_value(builder, simd.VECTOR(None)) for _ in range(vectors)] for _ in range(_TILE)]

        with cgutils.for_range(builder, arguments[2]) as loop:
            a = builder.zext(builder.load(builder.gep(live, [loop.index])), index)
            F_a = builder.gep(F, [builder.mul(a, index(_TILE))])
            V_a = simd.load_row(builder, builder.gep(V, [builder.mul(a, index(_PANEL))]), vectors)
            for b, row in enumerate(sums):
                F_ab = builder.load(builder.gep(F_a, [index(b)]))
                totals = simd.multiply_add(builder, F_ab, V_a, [builder.load(slot) for slot in row])
                for total, slot in zip(totals, row, strict=True):
                    builder.store(total, slot)

        target = simd.address(context, builder, W, arguments[3], start=index(0))
        simd.store_row(builder, target, [builder.load(slot) for row in sums for slot in row])
        return context.get_dummy_value()

    return types.void(arrays, offsets, count, W), generate
