"""A sheet of an Excel workbook as the cells that a text file would give. A line's number is its row's."""

import warnings
from contextlib import closing
from datetime import date, datetime, time
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL

from .cells import Cells, assemble
from .request import Request, listing, reading
from .rows import Rows as TextRows

_KIND = "an Excel workbook"

Rows = dict[int, list[str]]  # by the row's number, its cells up to the last that is filled


def read_sheet(request: Request) -> Cells:
    """The sheet that --key names, or else the only one that is filled. A formula gives the value saved with it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it would not write back
        with reading(request.path, _KIND):
            book = load_workbook(request.path, read_only=True, data_only=True)
        with closing(book):
            sheet = _choose(request, book)
            with reading(request.path, _KIND):
                rows, blanks = _contents(sheet)
        width = max(map(len, rows.values()), default=0)
        # Formulas and merged ranges take a second, slower reading, and can matter only where a cell is empty.
        merged = []
        if blanks or _has_gaps(rows, width):
            with reading(request.path, _KIND):
                written = load_workbook(request.path)[sheet.title]
            _refuse_uncomputed(request, written, blanks)
            merged = list(written.merged_cells.ranges)
    cells = assemble(request.path, TextRows.of(_padded(rows, width), "\t"), comments={}, quoted=False)
    for span in merged:
        if span.min_row in cells.lines and rows[span.min_row][span.min_col - 1 : span.min_col] not in ([], [""]):
            raise ValueError(f"{request.path}: the cells {span.coord} are merged: unmerge them, and fill in each")
    return cells


def _choose(request: Request, book: Any) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    if request.key is not None:
        if request.key not in sheets:
            raise ValueError(f"{request.path} has no sheet {request.key!r}; it has {listing(sheets)}")
        return sheets[request.key]
    with reading(request.path, _KIND):
        filled = [name for name, sheet in sheets.items() if _is_filled(sheet)]
    if not filled:
        raise ValueError(f"{request.path} is empty")
    if len(filled) > 1:
        raise ValueError(f"{request.path} has several sheets ({listing(filled)}): choose one with --key")
    return sheets[filled[0]]


def _is_filled(sheet: Any) -> bool:
    return any(value is not None for row in sheet.values for value in row)


def _contents(sheet: Any) -> tuple[Rows, list[str]]:
    """The filled rows, and the cells that are stored without a value, as a formula is until it is computed."""
    rows, blanks = {}, []
    for number, row in enumerate(sheet.iter_rows(), 1):
        # A formula whose result is the empty text has another type than "n".
        blanks += [c.coordinate for c in row if c.value is None and c is not EMPTY_CELL and c.data_type == "n"]
        texts = [_text(cell.value) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            rows[number] = texts
    return rows, blanks


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _has_gaps(rows: Rows, width: int) -> bool:
    """Whether a cell is empty, but for the left margin and the corner beside a header."""
    margin = min((next(k for k, text in enumerate(row) if text) for row in rows.values()), default=0)
    for k, row in enumerate(rows.values()):
        start = margin + 1 if k == 0 else margin
        if len(row) < width or "" in row[start:]:
            return True
    return False


def _refuse_uncomputed(request: Request, written: Any, blanks: list[str]) -> None:
    for coordinate in blanks:
        if written[coordinate].data_type == "f":
            raise ValueError(
                f"{request.path}: the formula in {coordinate} was saved without its value: "
                "open the workbook in a spreadsheet program and save it again"
            )


def _padded(rows: Rows, width: int) -> list[Any]:
    """The rows at one width. Lone cells below the table and apart from it stay short, as footnotes are in text."""
    numbers = list(rows)
    end = footnotes = len(numbers)
    while end > 1 and len(list(filter(None, rows[numbers[end - 1]]))) == 1:
        end -= 1
        if numbers[end] > numbers[end - 1] + 1:
            footnotes = end
    table = [(number, (*rows[number], *[""] * (width - len(rows[number])))) for number in numbers[:footnotes]]
    return table + [(number, (rows[number][-1],)) for number in numbers[footnotes:]]
