"""A SciPy sparse matrix as the graph of its nonzero entries. That of a table joins its rows to its columns."""

from math import prod
from typing import Any

import numpy as np
from scipy.sparse import coo_array, issparse, triu

from ..core import inputs
from .graphs import Graph, Kind, afford_nodes, main_part

_MOSTLY_FULL = 0.5  # the share of nonzero entries from which a dense array takes about as little memory


def dense_if_full(Y: Any) -> Any:
    """A sparse matrix that is mostly full as an array, since few zeros are no pattern of edges. Else Y itself."""
    return Y.toarray() if issparse(Y) and Y.count_nonzero() > _MOSTLY_FULL * prod(Y.shape) else Y


def from_sparse(Y: Any, *, table: bool, symmetrize: bool = False) -> Graph:
    """Validate Y, in time and memory linear in its entries. Entries that are stored twice add up, as in SciPy.

    >>> from_sparse(coo_array([[1, 0, 2], [0, 3, 4]]), table=True)
    Graph(5 nodes, 5 analyzed, 4 edges)
    """
    if Y.ndim != 2 or Y.dtype.kind not in "biuf":
        raise ValueError(f"a sparse Y must be a real matrix, not {Y.dtype} of shape {Y.shape}")
    rows, columns = Y.shape
    if table and min(rows, columns) < 2:
        raise ValueError(f"a table needs at least two rows and two columns, but Y has shape {Y.shape}")
    if not table and rows != columns:
        raise ValueError(f"Y has shape {Y.shape}, so it is not a symmetric matrix: leave out table=False")
    nodes = rows + columns if table else rows
    afford_nodes(nodes, Y.nnz)

    entries = coo_array(Y).tocsr().astype(float).tocoo()
    is_read = np.full(entries.nnz, True) if table else entries.row != entries.col
    if len(bad := np.flatnonzero(is_read & ~np.isfinite(entries.data))):
        position = int(entries.row[bad[0]]), int(entries.col[bad[0]])
        raise ValueError(
            f"Y must be finite, but entry {position} is {entries.data[bad[0]]}. A sparse matrix has no missing "
            "entries: for those, pass numpy.ma.masked_invalid(Y.toarray())"
        )
    if not table:
        entries = _upper_triangle(entries, symmetrize, inputs.symmetry_tolerance(Y.dtype))
    entries.eliminate_zeros()
    if not entries.nnz:
        raise ValueError(f"Y is zero{'' if table else ' off its diagonal'}, so it has no spike to recover")

    kind = Kind(signed=bool(entries.data.min() < 0), is_matrix=True, rows=rows if table else None)
    edges = np.array([entries.row, entries.col + (rows if table else 0)], dtype=np.int32)
    return main_part(tuple(range(nodes)), edges, entries.data, kind=kind)


def _upper_triangle(Y: Any, symmetrize: bool, tolerance: float) -> Any:
    """The entries above the diagonal, averaged with their mirror images, which must equal them unless `symmetrize`."""
    upper, lower = triu(Y, 1, format="csr"), triu(Y.T, 1, format="csr")
    if not (gaps := (upper - lower).tocoo()).nnz:
        return upper.tocoo()
    mean = upper / 2 + lower / 2
    if not mean.count_nonzero():
        raise ValueError(inputs.SKEW)
    above, below = upper[gaps.row, gaps.col], lower[gaps.row, gaps.col]
    typical = np.median(np.abs(np.concatenate([upper.data, lower.data])))
    differs = np.abs(gaps.data) > tolerance * np.maximum(np.abs(above), typical)
    if differs.any() and not symmetrize:
        first = differs.argmax()
        i, j = int(gaps.row[first]), int(gaps.col[first])
        raise ValueError(
            f"Y is not symmetric: entry {i, j} is {above[first]} but entry {j, i} is {below[first]}. To average such "
            "entries, pass symmetrize=True (--symmetrize on the command line). If its rows and columns are different "
            "things, pass table=True (--table), and if it lists a graph's edges, from_graph(Y) (--graph)"
        )
    return mean.tocoo()
