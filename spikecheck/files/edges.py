"""A table of cells as a list of edges."""

import re
from unicodedata import normalize

import numpy as np
from scipy.sparse import coo_array

from .cells import Cells, is_number, is_text

_ROLES = {
    "source": r"source|src|from|tail|u|i|row|(node|vertex|id|v|x)[ _.]?[1a]|from[ _]?node[ _]?id",
    "target": r"target|dst|dest|destination|to|head|v|j|col|column|(node|vertex|id|v|x)[ _.]?[2b]|to[ _]?node[ _]?id",
    "weight": r"weights?|value|count|w|[vx]3",
}


def named_columns(cells: Cells) -> dict[str, int]:
    """The columns that the first row names as source, target and weight, if it names the first two."""
    names = [cell.lstrip("#% ") for cell in cells.table[0].tolist()]
    found = {
        role: k
        for role, pattern in _ROLES.items()
        for k, name in reversed(list(enumerate(names)))
        if re.fullmatch(pattern, name, re.IGNORECASE)
    }
    return found if {"source", "target"} <= set(found) else {}


def edges(cells: Cells, header: bool | None) -> tuple[coo_array, list[str]]:
    """An entry for each line, and the nodes' names in order of appearance."""
    columns = {} if header is False else named_columns(cells)
    if columns:
        if header is None and _could_be_an_edge(cells, columns):
            raise _header_or_edge(cells)
        header = True
    else:
        skip = int(cells.table[0, 0] == "" and cells.table.shape[1] > 2)  # the index column of pandas and R
        width = cells.table.shape[1] - skip
        if width not in (2, 3):
            raise cells.error(0, f"an edge list with {width} columns needs a header that names source and target")
        columns = dict(zip(_ROLES, range(skip, skip + width), strict=False))
        if header is None:
            header = bool(skip) or _has_header(cells)
    if cells.no_corner and not header:
        raise cells.error(0, "it has one cell fewer than most lines")
    first = int(header)
    ends = cells.table[first:, [columns["source"], columns["target"]]]
    if not len(ends):
        raise ValueError(f"{cells.path} lists no edge")
    if (ends == "").any():
        raise cells.error(first + np.argwhere(ends == "")[0, 0], "an edge needs a source and a target")
    weights = np.ones(len(ends))
    if "weight" in columns:
        given = cells.numbers(first, slice(columns["weight"], columns["weight"] + 1))[:, 0]
        if (bad := np.flatnonzero(given.filled(-1) < 0)).size:
            raise cells.error(first + bad[0], "a weight must be given, and must not be negative")
        weights = given.data
    # An accent can be stored as one character or as two, and the name is the same.
    spelled: dict[str, int] = {}
    names = ends.ravel().tolist()
    node = {name: spelled.setdefault(normalize("NFC", name), len(spelled)) for name in dict.fromkeys(names)}
    pairs = np.array([node[name] for name in names]).reshape(-1, 2)
    labels = {k: name for name, k in reversed(node.items())}
    return coo_array((weights, tuple(pairs.T)), shape=(len(labels),) * 2), [labels[k] for k in range(len(labels))]


def _has_header(cells: Cells) -> bool:
    top, rest = cells.table[0].tolist(), cells.table[1:]
    if not len(rest):
        return False
    if any(is_text(cell) and all(map(is_number, rest[:200, k].tolist())) for k, cell in enumerate(top)):
        return True
    if top == ["0", "1", "2"] and rest[:, 2].tolist().count("2") == 0 and not any(map(is_number, rest[:, 0].tolist())):
        return True  # pandas' names for unnamed columns
    # A header's names occur on no edge; neither do those of an edge that is a component of its own.
    if len(top) == 2 and not any((rest == name).any() for name in top) and is_number(top[0]) <= is_text(rest[0, 0]):
        raise _header_or_edge(cells)
    return False


def _could_be_an_edge(cells: Cells, columns: dict[str, int]) -> bool:
    """Nodes may be called v1 and v2, or u and v, just as columns are."""
    top, ends = cells.table[0].tolist(), cells.table[1:, [columns["source"], columns["target"]]]
    return len(top) <= 3 and all(map(is_number, top[2:])) and any((ends == name).any() for name in top[:2])


def _header_or_edge(cells: Cells) -> ValueError:
    first, second = cells.table[0, :2].tolist()
    return cells.error(0, f"{first!r} and {second!r} could be a header or an edge: pass --labels or --no-labels")
