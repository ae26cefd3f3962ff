"""A user's file as input for `recover` and `detect`: read as its format means, or refused with the cause."""

from collections.abc import Callable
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
from .matrix import WIDEST_EDGE_LIST, matrix
from .networks import read_gml, read_graphml
from .request import Read, Request, listing
from .text import read_text
from .weights import SignedMatrix, adjacency

__all__ = ["Request", "read"]

_EDGE_LISTS = (".edges", ".edgelist")
_GRAPHS = (".gml", ".graphml", *_EDGE_LISTS)
_BINARY = (".npy", ".npz", ".mat")
_PICKLES = (".pkl", ".pickle", ".gpickle")
_UNREAD = (*_PICKLES, ".xls", ".xlsx", ".ods", ".rds", ".rdata", ".parquet", ".h5", ".zip", ".tar", ".bz2", ".xz")
# Up to these sizes, a sparse file may declare far more rows than its entries fill.
_FREE_ENTRIES = 10**7
_FREE_NODES = 10**6
_MOST_ROWS_AN_INDEX = 10  # beyond them, a file may declare this many rows for each index that its entries hold
_BYTES_AN_ENTRY = 8
_BANNER = 100  # characters in which Matrix Market's first word is looked for, past any blank lines


def read(request: Request) -> Read:
    """The matrix, tensor or graph in a file, and a label for each index if the file has them.

    An array is masked where the file has NaN or an empty cell. `request.note` is told how many such entries there
    are, and of everything else that is left out or interpreted.
    """
    _check(request)
    if request.format in _GRAPHS or request.weight is not None or request.unweighted:
        request = replace(request, graph=True)
    data, labels = _READERS.get(request.format, _text)(request)
    if isinstance(data, SignedMatrix):
        return data.entries, labels
    if issparse(data):
        _check_size(request, data)
        data = data.tocoo() if request.graph else data.toarray()
    data = _with_missing_entries(request, data)
    if request.graph:
        _refuse_signs(request, data)
        return est.from_graph(data, weight=None if request.unweighted else "weight", labels=labels), labels
    return data, labels


def _check(request: Request) -> None:
    path, suffix = request.path, request.format
    if suffix in _UNREAD:
        raise ValueError(f"{path}: {suffix} files are not read; save the data as CSV or .npy")
    if suffix in _BINARY and path.suffix.lower() == ".gz":
        raise ValueError(f"{path}: only text is read from a .gz file; unpack it first")
    if request.key and suffix not in (".npz", ".mat"):
        raise ValueError(f"--key chooses an array in a .npz or .mat file, and {path} is neither")
    if request.weight is not None and request.unweighted:
        raise ValueError("pass either --weight or --unweighted, not both")
    if suffix in _BINARY:
        _refuse_weight(request)
    path.open("rb").close()  # so that a missing file is reported as missing, not as damaged


def _refuse_weight(request: Request) -> None:
    if request.weight is not None:
        raise ValueError(f"--weight chooses a column of a list of edges, but {request.path} holds a matrix")


def _refuse_signs(request: Request, A: Any) -> None:
    values = A.data if issparse(A) else np.asarray(A)
    if not request.unweighted and values.dtype.kind in "if" and (values < 0).any():
        raise ValueError(
            f"{request.path} has negative entries, such as {values.min():g}, so it is no adjacency matrix: "
            "leave out --graph to analyze it as a matrix, or pass --unweighted"
        )


def _check_size(request: Request, A: Any) -> None:
    """Refuse a few entries that declare a huge array, before anything of that size is made."""
    n, size = max(A.shape), prod(A.shape)
    large = n > _FREE_NODES if request.graph else size > _FREE_ENTRIES
    if large and _MOST_ROWS_AN_INDEX * A.ndim * A.nnz < n:
        raise ValueError(
            f"{request.path} has the shape {A.shape}, but its {A.nnz} nonzeros leave over nine tenths of the rows "
            "empty: renumber the rows that have an entry"
        )
    if not request.graph:
        instead = "pass --graph" if A.ndim == 2 else "keep fewer indices"
        afford(f"{request.path}, as a dense array,", memory=_BYTES_AN_ENTRY * size, instead=instead)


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
    meaning = ", taken as no edge" if request.graph else ""
    request.note(f"{np.count_nonzero(missing)} of {total} entries are missing{meaning}")
    values = np.where(missing, 0, values)
    if issparse(data):
        return coo_array((values, data.coords), shape=data.shape)
    return values if request.graph else np.ma.MaskedArray(values, missing)


def _text(request: Request) -> Read:
    text = read_text(request.path)
    if request.format == ".mtx" or text[:_BANNER].lstrip().startswith("%%MatrixMarket"):
        from .market import read_market  # loads scipy.io

        _refuse_weight(request)
        return read_market(request, text)
    if request.graph:
        request, text = without_dictionaries(request, text)
    cells = split(request.path, text, matrix=not request.graph)
    listed = request.graph and (request.format in _EDGE_LISTS or not _is_adjacency_matrix(cells))
    if request.graph and not listed and cells.comments:
        cells = split(request.path, text, matrix=True)
    del text
    _note_skipped_lines(request, cells)
    if listed:
        A, names = edges(cells, request.labeled, request)
        return adjacency(request, A, names), names
    _refuse_weight(request)
    return matrix(cells, request.labeled)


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
    ".gml": read_gml,
    ".graphml": read_graphml,
}
