"""Sparse data as the engine takes them: one square with a symmetric pattern, and perhaps a part of rank one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from scipy.sparse import block_array, coo_array, csr_array, tril, triu

from ..core.containers import is_networkx
from ..core.inputs import Array, symmetry_tolerance
from ..core.limits import afford
from ..data.graphs import Graph
from ..data.rank_one import SparsePlusRankOne
from ..exact.layout import Layout
from . import kernels
from .levels import INDEX, Rows, Top
from .numbers import Numbers
from .terms import DIAGONAL, DIRECTION, ENTRY, FIRST_SORT, Reading

_BYTES_A_VERTEX, _BYTES_AN_ENTRY = 64, 64  # of the graph in the forms that are kept, beside any vectors


@dataclass(frozen=True, eq=False)
class SparseData:
    top: Top
    loads: Mapping[int, Numbers]  # by tag
    weight: Fraction  # of the part of rank one
    reading: Reading
    layout: Layout
    is_exact: bool  # whether all the numbers were given as integers or Fractions

    @property
    def size(self) -> int:
        return self.top.n + len(self.loads[ENTRY].array)

    @cached_property
    def largest_degree(self) -> int:
        return int(np.diff(self.top.stored.starts).max())


def as_matrix(Y: Any) -> Any:
    """A SciPy sparse array or a `SparsePlusRankOne`."""
    if isinstance(Y, Graph):
        places, part = Y.main, Y.sparse.tocoo()
        whole = coo_array((part.data, (places[part.row], places[part.col])), Y.shape)
        return SparsePlusRankOne(whole, Y.embed(Y.direction), -1.0)
    return _adjacency(Y) if is_networkx(Y) else Y


def _adjacency(G: Any) -> Any:
    """Parallel edges are added up in Python's own numbers, which cannot wrap around."""
    if not len(G):
        raise ValueError("the graph has no nodes")
    place = {node: k for k, node in enumerate(G)}
    sums: dict[tuple[int, int], Any] = defaultdict(int)
    for u, v, weight in G.edges(data="weight", default=1):
        if not isinstance(weight, Real | np.bool_):
            raise ValueError(f"the edge from {u!r} to {v!r} has the weight {weight!r}, which is not a number")
        sums[place[u], place[v]] += int(weight) if isinstance(weight, Integral | np.bool_) else float(weight)
    is_whole = all(isinstance(weight, int) for weight in sums.values())
    try:
        values = np.array(list(sums.values()), dtype=np.int64 if is_whole else float)
    except OverflowError:
        raise ValueError("an edge's weight is beyond 64 bits: give the weights as floats") from None
    A = coo_array((values, np.array(list(sums), dtype=np.int64).reshape(-1, 2).T), (len(G), len(G)))
    return A if G.is_directed() else A + triu(A, 1).T + tril(A, -1).T


def checked(Y: Any, layout: Layout, *, ordered: bool, reads_diagonal: bool) -> SparseData:
    """From what `as_matrix` gives. Entries that are stored twice add up, as in SciPy."""
    S, direction, weight = (Y.sparse, Y.direction, Y.weight) if isinstance(Y, SparsePlusRankOne) else (Y, None, 0)
    if S.dtype.kind not in "biuf":
        raise ValueError(f"Y must hold real numbers, not {S.dtype}")
    memory = _BYTES_A_VERTEX * layout.n + _BYTES_AN_ENTRY * S.nnz
    afford(f"a sparse Y of shape {S.shape}", memory=memory, instead="keep only the rows that have an entry")
    is_exact = S.dtype.kind != "f" and isinstance(weight, Rational)
    if layout.is_table and direction is not None:
        raise ValueError("a SparsePlusRankOne is a symmetric matrix, and cannot be read as a table")
    if layout.is_table:
        S = block_array([[None, S], [S.T, None]])
    S, diagonal = _off_diagonal(S, reads_diagonal)
    rows, values = _symmetric_pattern(S)
    is_directed = not np.array_equal(values[::2], values[1::2])
    if is_directed and not ordered:
        values, is_directed = _made_symmetric(rows, values), False

    loads = {ENTRY: Numbers(values), DIAGONAL: Numbers(diagonal)}
    weight = Fraction(weight)
    if direction is not None:
        is_exact = is_exact and direction.dtype.kind != "f"
        if (direction == direction[0]).all():
            weight *= Fraction(direction[:1].tolist()[0]) ** 2
        else:
            loads[DIRECTION] = Numbers(direction.copy())
    for k, is_own in enumerate(np.eye(len(layout.names), dtype=bool)):
        loads[FIRST_SORT + k] = Numbers(np.repeat(is_own, layout.sides))
    reading = Reading(
        is_binary=bool((values == 1).all()),
        is_directed=is_directed,
        has_rank_one=weight != 0,
        has_direction=DIRECTION in loads,
        sorts=layout.names,
    )
    return SparseData(Top(rows), loads, weight, reading, layout, is_exact)


def _off_diagonal(S: Any, reads_diagonal: bool) -> tuple[Any, Array]:
    """The nonzero entries off the diagonal in sorted compressed rows, and the diagonal."""
    S = csr_array(S)
    if not S.has_canonical_format:
        S = S.copy()
        S.sum_duplicates()
    diagonal = S.diagonal()
    if diagonal.any() or not S.data.all():
        entries = S.tocoo()
        kept = (entries.row != entries.col) & (entries.data != 0)
        S = csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), S.shape)
    if S.dtype.kind == "f" and not np.isfinite(S.data).all():
        entries = S.tocoo()
        bad = int(np.argmin(np.isfinite(entries.data)))
        raise ValueError(f"Y must be finite, but entry {int(entries.row[bad]), int(entries.col[bad])} is {S.data[bad]}")
    if not reads_diagonal:
        return S, diagonal[:0]
    if not np.isfinite(diagonal).all():
        bad = int(np.argmin(np.isfinite(diagonal)))
        raise ValueError(f"Y must be finite where the family reads it, but entry {bad, bad} is {diagonal[bad]}")
    return S, diagonal


def _symmetric_pattern(S: Any) -> tuple[Rows, Array]:
    """The rows, with zeros where only the transpose is stored, and the value of each entry."""
    starts, heads = S.indptr.astype(INDEX), S.indices.astype(INDEX)
    entries = kernels.paired(starts, heads)
    if len(entries) < len(heads):
        stored = S.tocoo()
        ends = np.r_[stored.row, stored.col], np.r_[stored.col, stored.row]
        return _symmetric_pattern(csr_array((np.r_[stored.data, np.zeros_like(stored.data)], ends), S.shape))
    if (S.data == S.data[:1]).all():
        return Rows(starts, heads, entries), S.data.copy()
    values = np.empty_like(S.data)
    values[entries] = S.data
    return Rows(starts, heads, entries), values


def _made_symmetric(rows: Rows, values: Array) -> Array:
    """The entries above the diagonal on both sides, if those below differ only by rounding.

    The Möbius terms cancel only on exactly symmetric data.
    """
    above, below = values[::2], values[1::2]
    differs = above != below
    if values.dtype.kind == "f":
        scale = np.maximum(np.abs(above), np.abs(below))
        differs = np.abs(above / 2 - below / 2) > symmetry_tolerance(values.dtype) * scale
    if differs.any():
        pair, n = int(differs.argmax()), len(rows.starts) - 1
        place = int(np.argmax(rows.entries == 2 * pair))
        i, j = int(np.searchsorted(rows.starts, place, side="right")) - 1, int(rows.heads[place])
        raise ValueError(
            f"Y is not symmetric: entry {i, j} is {above[pair]} but entry {j, i} is {below[pair]}. Use an ordered "
            f"family, or make Y symmetric. If it is a table, pass sorts={{'row': {n}, 'column': {n}}}"
        )
    return np.repeat(above, 2)
