"""Where a table of samples by features has its labels. What could be labels or data is settled by a flag."""

import re
from dataclasses import replace

import numpy as np

from estimators.core.inputs import Array
from estimators.core.labels import counts

from .cells import Cells, appearance, is_number, is_text, is_whole
from .grid import MISSING, SAMPLE, Grid
from .request import Request, listing

# Names that only a column of identifiers has, and names that a first column of labels often has.
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uid|uuid)|unnamed: \d+|row[ _.]?names?)|.*[a-z](Id|ID)")
_LABEL = re.compile(
    r"(index|key|label|name|no|nr|#|row|sample|subject|patient|participant|respondent|case|obs|observation|gene)"
    r"([ _.]?(id|no|nr|number|name))?\.?",
    re.IGNORECASE,
)
_SHORTEST_COUNT = 4  # fewer numbers may run 1, 2, 3 by chance
_SHORTEST_ORDER = 7  # so many numbers rise or fall by chance once in 2,500 times


def position(cells: Cells, name: str, flag: str) -> int:
    """The column with this name in the first row, or else with this number, counted from 1."""
    top = cells.table[0].tolist()
    named = [k for k, cell in enumerate(top) if appearance(cell) == appearance(name.strip())]
    if len(named) > 1:
        raise cells.error(0, f"several columns are called {name!r}: give {flag} a column's number")
    if named:
        return named[0]
    if name.isdecimal() and 1 <= int(name) <= len(top):
        return int(name) - 1
    raise cells.error(0, f"{flag} names {name!r}, but the columns are {listing(top)}, or 1 to {len(top)} by number")


def without_dropped(cells: Cells, request: Request) -> tuple[Cells, int | None]:
    """The cells that --drop leaves, and where among them the --label-column stands."""
    dropped = {position(cells, name, "--drop") for name in request.drop}
    kept = [k for k in range(cells.table.shape[1]) if k not in dropped]
    chosen = None
    if request.label_column is not None:
        chosen = position(cells, request.label_column, "--label-column")
        if chosen in dropped:
            raise ValueError(f"both --drop and --label-column name {request.label_column!r}")
        chosen = kept.index(chosen)
    if len(kept) < 2:
        raise ValueError(f"{cells.path}: --drop leaves fewer than two columns")
    if dropped:
        cells = replace(cells, table=cells.table[:, kept], no_corner=cells.no_corner and 0 not in dropped)
    return cells, chosen


def has_header(cells: Cells, request: Request) -> bool:
    """Whether the first row names the columns."""
    header = request.header
    if header is None:
        header = _evident_header(cells)
    if header is None:
        header = request.labeled
    if header is None:
        raise cells.error(0, "this row could name the columns or hold data: pass --header or --no-header")
    if cells.no_corner and not header:
        raise short_first_row(cells)
    if header and request.header is None and not any(map(is_text, cells.table[0, 1:].tolist())):
        request.note(f"the numbers on line {cells.lines[0]} name the columns; if they are data, pass --no-header")
    return header


def short_first_row(cells: Cells) -> ValueError:
    width = cells.table.shape[1]
    return cells.error(0, f"it has {width - 1} cells, but most lines have {width}")


def _evident_header(cells: Cells) -> bool | None:
    corner, *names = cells.table[0].tolist()
    left = cells.table[1:, 0].tolist()
    words = [k for k, name in enumerate(names, 1) if is_text(name)]
    numbers = [name for name in names if name not in MISSING and is_number(name)]
    if words and not numbers:
        return True
    if any(not is_text_column(cells.table[1:, k]) for k in words):  # a word above numbers is a name, or a slip
        among_years = is_text(corner) and _are_distinct_whole(numbers)
        return True if len(words) > len(numbers) or among_years else None
    numbered = [corner, *names] if is_number(corner) else names
    if len(numbered) >= _SHORTEST_COUNT and counts(numbered):
        return True

    distinct = len(set(numbers)) == len(names)
    names_the_labels = corner == "" or _IDENTIFIER.fullmatch(corner) or _LABEL.fullmatch(corner)
    has_labels = is_text_column(cells.table[1:, 0]) or _are_distinct_whole(left)
    if is_text(corner) and not any(map(is_text, left)):
        return True if distinct and has_labels else None
    if names_the_labels and has_labels and distinct:
        return True if not cells.no_corner or _are_distinct_whole(numbers) else None

    # Years, wavelengths and numeric ids look unlike the rows below them.
    below = cells.table[1:SAMPLE, 1:]
    if _is_ordered(numbers) and not _is_ordered(below[0].tolist()):
        return None
    if len(numbers) >= _SHORTEST_COUNT and _are_distinct_whole(numbers):
        return False if any(_are_whole_or_missing(row) for row in np.asarray(below).tolist()) else None
    return False


def find_labels(cells: Cells, header: bool, request: Request) -> int | None:
    """The column that labels the rows: the first if it does, or else the only one that is named and filled like ids."""
    body = cells.table[1:] if header else cells.table
    if _labels_first(cells, header, request):
        if request.labeled is None and not is_text_column(body[:, 0]):
            request.note("the numbers in the first column label the rows; if they are a feature, pass --no-labels")
        return 0
    if not header or request.labeled is False:
        return None
    named = [k for k, name in enumerate(cells.table[0].tolist()) if is_identifier(name)]
    if len(named) != 1:
        return None
    (place,) = named
    ids = body[:, place].tolist()
    if len(set(ids)) < len(ids) or not all(is_whole(cell) or is_text(cell) for cell in ids):
        return None
    request.note(f"the column {cells.table[0, place]!r} labels the rows; if it is a feature, pass --no-labels")
    return place


def _labels_first(cells: Cells, header: bool, request: Request) -> bool:
    """Whether the first column labels the rows."""
    name = cells.table[0, 0] if header else None
    column = cells.table[1:, 0] if header else cells.table[:, 0]
    if request.labeled is not None:
        return request.labeled
    if is_text_column(column):
        return True
    entries = column.tolist()
    whole = all(is_whole(cell) or is_text(cell) for cell in entries)
    if name is not None and is_identifier(name):
        return True
    if name is not None and (name == "" or _LABEL.fullmatch(name)):
        if whole and len(set(entries)) == len(entries):
            return True
        if cells.no_corner:
            raise short_first_row(cells)
    elif len(entries) >= _SHORTEST_COUNT and counts(entries):
        return True
    elif not _could_be_ids(entries, cells.table[-len(entries) :, 1:SAMPLE]):
        return False
    which = f"the first column, {name!r}," if name else "the first column"
    raise ValueError(f"{cells.path}: {which} could label the rows or be a feature: pass --labels or --no-labels")


def _could_be_ids(entries: list[str], others: Grid | Array) -> bool:
    """Whole numbers without a repeat: in order, or in the only such column."""
    if len(entries) < _SHORTEST_ORDER or not _are_distinct_whole(entries):
        return False
    return _is_ordered(entries) or not any(_are_distinct_whole(column.tolist()) for column in np.asarray(others).T)


def is_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def counting_columns(values: Array) -> list[int]:
    """The columns whose numbers rise by one from row to row."""
    if len(values) < _SHORTEST_ORDER:
        return []
    likely = np.flatnonzero(values[-1] - values[0] == len(values) - 1)
    return [k for k in likely.tolist() if (np.diff(values[:, k]) == 1).all()]


def is_text_column(column: Array) -> bool:
    """Whether most of its filled cells are text, so that a typing error does not make it one."""
    filled = [cell for cell in column[:: len(column) // SAMPLE + 1].tolist() if cell not in MISSING]
    return len(list(filter(is_text, filled))) > len(filled) / 2


def _are_distinct_whole(cells: list[str]) -> bool:
    return all(map(is_whole, cells)) and len(set(cells)) == len(cells)


def _are_whole_or_missing(cells: list[str]) -> bool:
    return all(is_whole(cell) or cell in MISSING for cell in cells)


def _is_ordered(cells: list[str]) -> bool:
    try:
        steps = np.diff([float(cell.replace(",", ".")) for cell in cells if cell not in MISSING])
    except ValueError:
        return False
    return len(steps) + 1 >= _SHORTEST_ORDER and bool((steps > 0).all() or (steps < 0).all())
