"""What has the shape of a table but is something else: a list of edges, or a symmetric matrix that lost a line."""

import re
from typing import Any

import numpy as np
from scipy.sparse import issparse

from estimators.core.inputs import Array
from estimators.core.labels import counts

from .cells import Cells, appearance, is_text, is_whole
from .edges import named_ends
from .grid import SAMPLE
from .matrix import WIDEST_EDGE_LIST
from .request import Request, listing

_FEATURE = re.compile(r"[vx][ _.]?1", re.IGNORECASE)  # names a table's first feature far more often than a source
_LARGEST_CORNER = 1000  # rows, enough to show symmetry even in a sparse matrix
_CHANCE = 1e-3  # that a table's corner is symmetric, below which it is taken for a matrix's
_ROUNDING = 1e-6  # relative; covers single precision
_SHARED = 0.9  # of the longer side's labels, which the other side of a damaged matrix has too


def refuse_listed_edges(cells: Cells) -> None:
    """Refuse cells of which two columns could be the ends of edges."""
    top = cells.table[0].tolist()
    ends = named_ends(top)
    if ends and not _FEATURE.fullmatch(top[ends[0]]):
        pair = ends
    elif len(top) <= WIDEST_EDGE_LIST:
        has_index = top[0] == "" and len(top) > 2
        pair = [1, 2] if has_index else [0, 1]
    else:
        return
    sources, targets = np.asarray(cells.table[1:SAMPLE, pair]).T.tolist()
    nodes = [cell for cell in sources + targets if cell]
    named, numbered = all(map(is_text, nodes)), all(map(is_whole, nodes))
    repeated = len(set(sources)) < len(sources)  # labels do not repeat, but the sources of edges do
    mixed = repeated and all(is_text(cell) or is_whole(cell) for cell in nodes)
    if named or numbered or mixed:
        raise ValueError(
            f"{cells.path} is not a square matrix, and could list edges: for an edge list, pass --graph; "
            "for a table of samples by features, pass --table"
        )


def refuse_stored_edges(request: Request, values: Any) -> None:
    """Refuse a narrow array whose first two columns, or rows, could number the ends of edges."""
    if issparse(values) or min(values.shape) >= WIDEST_EDGE_LIST:
        return
    ends = values[:, :2] if values.shape[0] > values.shape[1] else values[:2]
    if ((ends >= 0) & (ends == np.round(ends))).all():
        raise ValueError(
            f"{request.path}: its array of shape {values.shape} could list edges: save those as text and pass --graph, "
            "or pass --table for a table of samples by features"
        )


def refuse_damaged_matrix(request: Request, values: Any, rows: list[str] | None, columns: list[str] | None) -> None:
    """Refuse a rectangle whose labels or entries are those of a symmetric matrix."""
    if rows and columns and (strangers := _unmatched(rows, columns)):
        cause = f"its rows and columns have the same labels but for {listing(strangers)}"
    elif _has_symmetric_corner(values):
        cause = "its entries are symmetric"
    else:
        return
    height, width = values.shape
    raise ValueError(
        f"{request.path}: {height} rows of {width} entries are not a square matrix, yet {cause}. "
        "Is a row or a column missing, or extra? If it is a table of samples by features, pass --table"
    )


def _unmatched(rows: list[str], columns: list[str]) -> list[str]:
    """The labels that only one side has, if the two sides otherwise name the same things."""
    if counts(rows) or counts(columns):
        return []
    spelled = [{appearance(label).casefold(): label for label in side} for side in (rows, columns)]
    fewer, more = sorted(spelled, key=len)
    shared = fewer.keys() & more.keys()
    is_part = len(shared) == len(fewer) and any(map(is_text, fewer))
    if not is_part and len(shared) < _SHARED * len(more):
        return []
    return [label for key, label in (more | fewer).items() if key not in shared]


def _has_symmetric_corner(values: Any) -> bool:
    """Wherever a line was lost, the entries before it or those after it fill a symmetric corner of half the size."""
    if issparse(values):
        values = values.tocsr()
    side = min(values.shape)
    for size in (min(side, _LARGEST_CORNER), min(side // 2, _LARGEST_CORNER)):
        if size < 2 or size < min(side, 3):
            continue
        for corner in (values[:size, :size], values[-size:, -size:]):
            if _is_symmetric_by_design(corner.toarray() if issparse(corner) else corner):
                return True
    return False


def _is_symmetric_by_design(corner: Array) -> bool:
    corner = np.ma.filled(corner.astype(float), np.nan)
    pairs = np.triu_indices(len(corner), 1)
    upper, lower = corner[pairs], corner.T[pairs]
    gaps = sorted([np.isnan(upper).mean(), np.isnan(lower).mean()])
    if gaps == [0, 1] and len(corner) > WIDEST_EDGE_LIST:  # only one triangle was saved
        return True
    if not np.allclose(upper, lower, rtol=_ROUNDING, atol=0, equal_nan=True):
        return False
    _, repeats = np.unique(upper, return_counts=True)
    agreement = (repeats * (repeats - 1)).sum() / max(len(upper) * (len(upper) - 1), 1)  # of two entries, by chance
    return bool(agreement ** len(upper) < _CHANCE)
