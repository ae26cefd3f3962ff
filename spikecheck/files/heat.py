"""The data in the order of an estimate, as a picture of a few hundred cells a side. Sparse data stay sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from estimators import Recovery
from estimators.core.inputs import Array
from estimators.data.graphs import Graph, edge_matrix

_MOST_CELLS = 250  # a side; more would be under three pixels each
_DENSE_BLOCKS = 100  # a side, of larger dense data: a weak spike shows only in the mean of many entries
_FEWEST_CELLS = 40  # a side, of sparse data
_ENTRIES_A_CELL = 4  # of large sparse data, so that a cell shows a density and not one entry
_CLIPPED = 0.02  # the share of the entries at each end that may not set the scale
_SAMPLE = 10**6  # entries, enough for a quantile


@dataclass(frozen=True, eq=False)
class Heat:
    cells: Array  # NaN where no entry was seen
    shape: tuple[int, int]  # of the data
    meaning: str  # of a cell's color
    diverging: bool  # whether the colors lie on both sides of zero
    rows: Array  # in the order of the picture
    columns: Array

    @property
    def limit(self) -> float:
        """The size at which the colors end."""
        sizes = np.abs(self.cells[np.isfinite(self.cells) & (self.cells != 0)])
        return float(np.quantile(sizes, 1 - _CLIPPED)) if len(sizes) else 1.0


def ordered(result: Recovery, Y: Any) -> Heat:
    """Rows by group and then by the estimate; columns likewise, or for a table by their own vector."""
    rows = np.argsort(-result.vector, kind="stable")
    if result.groups is not None:
        last_if_left_out = np.where(result.groups < 0, len(rows), result.groups)
        rows = rows[np.argsort(last_if_left_out[rows], kind="stable")]
    of_columns = result.loadings
    columns = rows if of_columns is None else np.argsort(-of_columns[:, 0], kind="stable")
    shape = (len(rows), len(columns))

    if isinstance(Y, Graph) or issparse(Y):
        meaning = "edge weight" if isinstance(Y, Graph) else "entry"
        A = edge_matrix(Y.all_edges, Y.all_weights, len(rows)) if isinstance(Y, Graph) else csr_array(Y, dtype=float)
        cells = _sparse_means(A, rows, columns)
        diverging = bool((A.data < 0).any())
    else:
        entries, meaning = _centered(Y, result)
        cells, diverging = _dense_means(entries, rows, columns), True
    if cells.shape != shape:
        meaning = f"{meaning}, averaged in blocks"
    return Heat(cells, shape=shape, meaning=meaning, diverging=diverging, rows=rows, columns=columns)


def _centered(Y: Array, result: Recovery) -> tuple[Array, str]:
    """A matrix of the entries about their middle, with the wildest clipped so that none colors a whole block."""
    entries = np.ma.filled(Y.astype(float), np.nan)
    if result.column_vectors is not None:
        return _standardized(entries), "entry, standardized in its column"
    step = entries.size // _SAMPLE + 1
    low, middle, high = np.nanquantile(entries.flat[::step], [_CLIPPED, 0.5, 1 - _CLIPPED])
    if low < high:
        np.clip(entries, low, high, out=entries)
        middle = np.nanmean(entries)
    entries -= middle
    if entries.ndim == 2:
        return entries, "entry, centered"
    while entries.ndim > 2:
        entries = np.nan_to_num(entries) @ result.vector
    return entries, "tensor contracted with the estimate"


def _standardized(entries: Array) -> Array:
    for column in entries.T:
        seen = column[~np.isnan(column)]
        if not len(seen):
            continue
        low, high = np.quantile(seen, [_CLIPPED, 1 - _CLIPPED])
        if low == high:
            low, high = seen.min(), seen.max()
        seen = seen.clip(low, high)
        column[:] = (column.clip(low, high) - seen.mean()) / (seen.std() or 1)
    return entries


def _blocks(order: Array, most: int) -> Any:
    """The matrix that sums consecutive stretches of an order."""
    n = len(order)
    count = min(n, most)
    return csr_array(coo_array((np.ones(n), (np.arange(n) * count // n, order)), shape=(count, n)))


def _dense_means(entries: Array, rows: Array, columns: Array) -> Array:
    most = _MOST_CELLS if min(entries.shape) <= _MOST_CELLS else _DENSE_BLOCKS
    left, right = _blocks(rows, most), _blocks(columns, most)
    seen = ~np.isnan(entries)
    sums = left @ np.where(seen, entries, 0) @ right.T
    counts = left @ seen @ right.T
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)


def _sparse_means(A: Any, rows: Array, columns: Array) -> Array:
    most = _MOST_CELLS
    if max(A.shape) > _MOST_CELLS:
        most = int(np.clip(np.sqrt(A.nnz / _ENTRIES_A_CELL), _FEWEST_CELLS, _MOST_CELLS))
    left, right = _blocks(rows, most), _blocks(columns, most)
    return (left @ A @ right.T).toarray() / np.outer(left.sum(axis=1), right.sum(axis=1))
