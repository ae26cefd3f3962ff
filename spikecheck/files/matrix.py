"""A table of cells as a square matrix, with or without labels in its first row and column."""

import re

import numpy as np

from estimators.core.inputs import Array
from estimators.core.labels import counts, match

from .arrangement import short_first_row
from .cells import Cells, appearance, is_number, is_text
from .grid import MISSING

WIDEST_EDGE_LIST = 4  # columns, unless a header names them: an index, the two ends and a weight
_CORNER = 40  # rows and columns that are enough to tell what kind of numbers a table holds
_LONGEST_CHANCE_COUNT = 4  # cells of a first row that may count 1, 2, 3 by chance


class NotSquare(ValueError):
    """The cells hold no square matrix, with or without labels."""


def matrix(cells: Cells, labeled: bool | None) -> tuple[Array, list[str] | None]:
    """The matrix, masked where cells are empty, and its labels. `labeled` settles a table that could be read twice."""
    top, left = cells.table[0].tolist(), cells.table[:, 0].tolist()
    height, width = len(left), len(top)
    if height == width:
        header = index = _has_both(cells, top, left) if labeled is None else labeled
    else:  # being square tells which of the two holds labels
        header = height == width + 1 and (_are_labels(top) if labeled is None else labeled)
        index = width == height + 1 and (_are_labels(left) if labeled is None else labeled)
        # With a corner, one line is missing or extra; the row of labels must not be taken for numbers.
        if not (header or index) or (top[0] == "" and _are_labels(top[1:])) or _both_named(top, left):
            raise NotSquare(f"{cells.path}: {height} rows of {width} cells are not a square matrix")
    if cells.no_corner and not index:
        raise short_first_row(cells)
    first_row = 1 if header else 0
    first_column = 1 if index else 0
    Y = cells.numbers(first_row, slice(first_column, None))
    rows, columns = left[first_row:], top[first_column:]
    labels = None
    if header and index and any(rows) and any(columns) and rows != columns:
        try:
            matched, order = match(rows, _respelled(columns, rows))
        except ValueError as error:
            raise cells.error(0, str(error)) from None
        labels = list(map(str, matched))
        Y = Y if order is None else Y[:, order]
    elif header or index:
        labels = rows if index and any(rows) else columns
    elif cells.padding and (np.asarray(cells.table) == "").any():
        # A triangle without its diagonal has an empty row and column, and would pass for a smaller one.
        raise cells.error(0, "an empty column at the side could be padding or missing entries: write NA for those")
    return (Y if np.ma.is_masked(Y) else Y.data), labels


def _respelled(columns: list[str], rows: list[str]) -> list[str]:
    """The columns' labels, each spelled as the row's that differs from it only in case."""
    spelling = {appearance(row).casefold(): row for row in rows}
    if len(spelling) < len(rows):  # case tells some rows apart
        return columns
    return [spelling.get(appearance(column).casefold(), column) for column in columns]


def _has_both(cells: Cells, top: list[str], left: list[str]) -> bool:
    # A spoiled entry in the first row has a twin in the first column, and the two are no labels.
    words = [cell for cell in top[1:] if is_text(cell)]
    if words and is_number(top[0]) and any(map(is_number, top[1:])):
        raise cells.error(0, f"{words[0]!r} is not a number: correct it, or pass --labels if this row holds labels")
    if len([cell for cell in top + left[1:] if is_text(cell)]) > 1:
        return True
    whole = all(map(_is_integer, top[1:]))
    if is_text(top[0]) and whole and _same(top, left):
        return True
    if cells.no_corner:
        return top[1:] == left[1:]
    if len(top) < 3 or top[1:] != left[1:] or len(set(top[1:])) < len(top) - 1:
        return False
    # The first row repeats the first column, as numeric labels do, but so does any symmetric matrix.
    inner = np.asarray(cells.table[1:_CORNER, 1:_CORNER])
    fractional = not all(_is_integer(cell) or cell in MISSING for cell in inner.flat)
    if top[0] == "":
        diagonal = any(cell not in MISSING for cell in inner.diagonal())
        if whole and (diagonal or fractional or counts(top[1:])):
            return True
        if not whole and not diagonal:
            return False
    elif not is_text(top[0]):
        is_numbered = counts(top[1:]) and fractional and len(top) > _LONGEST_CHANCE_COUNT
        if not is_numbered:
            return False
    raise cells.error(0, "the first row and column could be labels or entries: pass --labels or --no-labels")


def _same(top: list[str], left: list[str]) -> bool:
    return sorted(top[1:]) == sorted(left[1:]) and len(set(top)) == len(top)


def _both_named(top: list[str], left: list[str]) -> bool:
    return all(map(is_text, top[1:] + left[1:])) and min(len(top), len(left)) > 1


def _are_labels(cells: list[str]) -> bool:
    return any(map(is_text, cells)) or counts(cells)


def _is_integer(cell: str) -> bool:
    return re.fullmatch(r"[-+]?\d+", cell) is not None
