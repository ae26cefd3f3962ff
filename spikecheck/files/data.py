"""A user's file as input for `recover` and `detect`: read as its format means, or refused with the cause."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from scipy.sparse import coo_array, issparse

import estimators as est
from estimators.core.limits import afford

from .arrays import read_matlab, read_numpy
from .cells import Cells, split
from .edges import edges, named_ends, without_dictionaries
from .features import Features, matrix_or_table
from .lookalikes import refuse_damaged_matrix, refuse_stored_edges
from .matrix import WIDEST_EDGE_LIST, matrix
from .networks import read_gml, read_graphml
from .request import Read, Request, listing
from .text import read_text
from .weights import adjacency

__all__ = ["Features", "Request", "read"]

_EDGE_LISTS = (".edges", ".edgelist")
_GRAPHS = (".gml", ".graphml", *_EDGE_LISTS)
_BINARY = (".npy", ".npz", ".mat")
_WORKBOOKS = (".xlsx", ".xlsm")
_PICKLES = (".pkl", ".pickle", ".gpickle")
_UNREAD = (*_PICKLES, ".xls", ".ods", ".rds", ".rdata", ".parquet", ".h5", ".zip", ".tar", ".bz2", ".xz")
# Up to these sizes, a sparse file may declare far more rows than its entries fill.
_FREE_ENTRIES = 10**7
_FREE_NODES = 10**6
_MOST_ROWS_AN_INDEX = 10  # beyond them, a file may declare this many rows for each index that its entries hold
_BYTES_AN_ENTRY = 8
_COPIES = 3  # of a dense matrix, that the search holds
_BANNER = 100  # characters in which Matrix Market's first word is looked for, past any blank lines


def read(request: Request) -> Read:
    """The matrix, table, tensor or graph in a file, and a label for each row if the file has them.

    An array is masked where the file has NaN or an empty cell. `request.note` is told how many such entries there
    are, and of everything else that is left out or interpreted.
    """
    if request.format in _GRAPHS or request.weight is not None or request.unweighted:
        request = replace(request, graph=True)
    if request.graph and request.header is not None:  # an edge list has no other labels than its header
        request = replace(request, labeled=request.header, header=None)
    if request.header is not None or request.label_column is not None:
        request = replace(request, table=True)
    _check(request)
    data, labels = _READERS.get(request.format, _text)(request)
    if isinstance(data, Features):
        return replace(data, values=_with_missing_entries(request, data.values)), labels
    if issparse(data):
        _check_size(request, data)
        data = data.tocoo() if request.graph or _stays_sparse(request, data) else data.toarray()
    data = _with_missing_entries(request, data)
    if request.graph:
        return est.from_graph(data, weight=None if request.unweighted else "weight", labels=labels), labels
    if request.table and data.ndim != 2:
        raise ValueError(f"--table needs rows and columns, but {request.path} holds an array of shape {data.shape}")
    is_oblong = data.ndim == 2 and data.shape[0] != data.shape[1] and min(data.shape) > 1
    if is_oblong and not request.table and data.dtype.kind in "biuf":
        refuse_stored_edges(request, data)
        refuse_damaged_matrix(request, data, rows=None, columns=None)
    return (Features(data, columns=None) if is_oblong or request.table else data), labels


def _check(request: Request) -> None:
    path, suffix = request.path, request.format
    if suffix in _UNREAD:
        raise ValueError(f"{path}: {suffix} files are not read; save the data as CSV, .xlsx or .npy")
    if suffix in (*_BINARY, *_WORKBOOKS) and path.suffix.lower() == ".gz":
        raise ValueError(f"{path}: only text is read from a .gz file; unpack it first")
    if request.key and suffix not in (".npz", ".mat", *_WORKBOOKS):
        raise ValueError(f"--key chooses an array in a .npz or .mat file or a sheet in a .xlsx file, not in {path}")
    if request.graph and (request.table or request.drop):
        raise ValueError(f"{path} is read as a graph, so --table, --label-column and --drop do not apply")
    if request.label_column is not None and request.labeled is False:
        raise ValueError("pass either --label-column or --no-labels, not both")
    if request.weight is not None and request.unweighted:
        raise ValueError("pass either --weight or --unweighted, not both")
    if suffix in _BINARY:
        _refuse_columns(request)
    path.open("rb").close()  # so that a missing file is reported as missing, not as damaged


def _refuse_columns(request: Request) -> None:
    _refuse_weight(request)
    if request.drop or request.label_column is not None or request.header:
        raise ValueError(f"--header, --label-column and --drop are for text and .xlsx, but {request.path} is an array")


def _refuse_weight(request: Request) -> None:
    if request.weight is not None:
        raise ValueError(f"--weight chooses a column of a list of edges, but {request.path} holds a matrix")


def _check_size(request: Request, A: Any) -> None:
    """Refuse a few entries that declare a huge array, before anything of that size is made."""
    n, size = max(A.shape), prod(A.shape)
    large = n > _FREE_NODES if request.graph else size > _FREE_ENTRIES
    if large and _MOST_ROWS_AN_INDEX * A.ndim * A.nnz < n:
        raise ValueError(
            f"{request.path} has the shape {A.shape}, but its {A.nnz} nonzeros leave over nine tenths of the rows "
            "empty: renumber the rows that have an entry"
        )


def _stays_sparse(request: Request, A: Any) -> bool:
    """A matrix is made dense if it can be analyzed so, since that search does more; a table, if it is small."""
    size = prod(A.shape)
    if A.ndim > 2:
        afford(f"{request.path}, as a dense array,", memory=_BYTES_AN_ENTRY * size, instead="keep fewer indices")
        return False
    if size <= _FREE_ENTRIES:
        return False
    if A.shape[0] == A.shape[1] and not request.table:
        with suppress(ValueError):
            afford("a dense matrix", memory=_COPIES * _BYTES_AN_ENTRY * size, instead="keep it sparse")
            return False
    request.note(f"its {A.nnz} entries are kept sparse, and analyzed as the edges of a graph are")
    return True


def _with_missing_entries(request: Request, data: Any) -> Any:
    """NaN is a missing entry: masked in an array, and no edge in a graph."""
    values = data.data if issparse(data) else np.ma.getdata(data)
    if values.dtype.kind != "f":
        return data
    missing = np.isnan(values)
    if np.ma.is_masked(data):
        missing |= data.mask
    if not missing.any():
        return data
    total = prod(np.shape(data))
    meaning = ", taken as zeros" if issparse(data) else ""
    if request.graph:
        meaning = ", taken as no edge"
    request.note(f"{np.count_nonzero(missing)} of {total} entries are missing{meaning}")
    values = np.where(missing, 0, values)
    if issparse(data):
        return coo_array((values, data.coords), shape=data.shape)
    return values if request.graph else np.ma.MaskedArray(values, missing)


def _text(request: Request) -> Read:
    text = read_text(request.path)
    if request.format == ".mtx" or text[:_BANNER].lstrip().startswith("%%MatrixMarket"):
        from .market import read_market  # loads scipy.io

        _refuse_columns(request)
        return read_market(request, text)
    if request.graph:
        request, text = without_dictionaries(request, text)
    cells = split(request.path, text, matrix=not request.graph)
    listed = request.graph and (request.format in _EDGE_LISTS or not _is_adjacency_matrix(cells))
    if request.graph and not listed and cells.comments:
        cells = split(request.path, text, matrix=True)
    del text
    return _from_cells(request, cells, listed=listed)


def _workbook(request: Request) -> Read:
    from .workbook import read_sheet  # loads openpyxl

    cells = read_sheet(request)
    return _from_cells(request, cells, listed=request.graph and not _is_adjacency_matrix(cells))


def _from_cells(request: Request, cells: Cells, *, listed: bool) -> Read:
    """The edges, if the cells list them, and otherwise the matrix or table."""
    _note_skipped_lines(request, cells)
    if listed:
        A, names = edges(cells, request.labeled, request)
        return adjacency(request, A, names), names
    _refuse_weight(request)
    return matrix(cells, request.labeled) if request.graph else matrix_or_table(cells, request)


def _is_adjacency_matrix(cells: Cells) -> bool:
    height, width = cells.table.shape
    if not height - 1 <= width <= height + len(cells.comments) + 1:
        return False
    top = cells.table[0].tolist()
    ends = named_ends(top)
    if width > WIDEST_EDGE_LIST:  # u and v, or V1 and V2, may be nodes
        return not ends or top[ends[0]].lower() not in ("source", "from")
    if width == WIDEST_EDGE_LIST and not ends and top[0]:
        return True
    try:
        A, _ = matrix(cells, labeled=None)
    except ValueError:
        return False
    # A list of a few edges is square by chance, but is hardly symmetric with a zero diagonal.
    labeled_alike = sorted(top[1:]) == sorted(cells.table[1:, 0].tolist()) and width == WIDEST_EDGE_LIST
    has_loops = np.ma.filled(A, 0).diagonal().any()
    return labeled_alike or bool(np.ma.allequal(A, A.T) and not has_loops)


def _note_skipped_lines(request: Request, cells: Cells) -> None:
    if cells.remarks:
        request.note(f"lines skipped as titles or footnotes: {listing(cells.remarks)}")
    if among := [line for line in cells.comments if line > cells.lines[0]]:
        request.note(f"lines skipped as comments: {listing(among)}")
    if cells.padding:
        request.note(f"empty columns skipped at the sides: {cells.padding}")


_READERS: dict[str, Callable[[Request], Read]] = {
    ".npy": read_numpy,
    ".npz": read_numpy,
    ".mat": read_matlab,
    ".xlsx": _workbook,
    ".xlsm": _workbook,
    ".gml": read_gml,
    ".graphml": read_graphml,
}
