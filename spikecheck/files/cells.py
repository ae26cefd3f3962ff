"""Delimited text as a table of cells, and cells as numbers, the way R, pandas and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from estimators.inputs import Array

TEXT = np.dtypes.StringDType()
MISSING = ("", "NA", "N/A", "n/a", "#N/A")
_NUMBER = re.compile(r"[-+−]?((\d+([.,]\d+)*[.,]?|[.,]\d+)([eE][-+−]?\d+)?|inf|infinity|nan)", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


@dataclass(frozen=True)
class Cells:
    """A rectangle of stripped cells, without blank rows, titles and footnotes."""

    path: Path
    delimiter: str
    table: Array
    lines: Array  # the line of the file on which each row ends
    no_corner: bool  # the first row was one cell short, as in R's write.table, and now begins with an empty cell

    def error(self, row: int, cause: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}: {cause}")

    def numbers(self, first_row: int, columns: slice) -> np.ma.MaskedArray:
        """The cells from `first_row` down as finite numbers, masked where they are empty or NA."""
        cells = self.table[first_row:, columns]

        def refuse(where: Array, cause: str) -> None:
            if where.any():
                row, column = np.argwhere(where)[0]
                raise self.error(first_row + row, f"{str(cells[row, column])!r} {cause}")

        with suppress(ValueError):  # plain numbers, which most files hold, need none of the work below
            if self.delimiter != ";" and np.isfinite(values := cells.astype(float)).all():
                return np.ma.MaskedArray(values)
        missing = np.logical_or.reduce([cells == mark for mark in MISSING])
        digits = np.where(missing, "0", cells) if missing.any() else cells
        comma, point = (np.strings.find(digits, mark) >= 0 for mark in ",.")
        if comma.any() or self.delimiter == ";":
            # A mark can be the decimal one only if the other, wherever it stands, groups thousands.
            by_point, by_comma = _groups_thousands(digits[comma], ",."), _groups_thousands(digits[point], ".,")
            if by_point and by_comma and (self.delimiter != ";" or (point.any() and not (point | missing).all())):
                refuse(comma | point, "may have a decimal mark or a thousands separator: save it without separators")
            if not (by_point or by_comma):
                refuse(comma, "has a comma, but this table also has decimal points: use one decimal mark")
            if by_comma and comma.any():
                digits = np.strings.replace(np.strings.replace(digits, ".", ""), ",", ".")
            elif comma.any():
                digits = np.strings.replace(digits, ",", "")
        try:
            values = digits.astype(float)
        except ValueError:
            plain = [[is_number(cell) and cell.count(".") < 2 for cell in row.tolist()] for row in digits]
            refuse(~np.array(plain), "is not a number; leave a missing entry empty")
            values = np.strings.replace(digits, "−", "-").astype(float)
        refuse(~np.isfinite(values), "is not finite; leave a missing entry empty")
        return np.ma.MaskedArray(values, missing)


def _groups_thousands(cells: Array, marks: str) -> bool:
    grouped = re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{marks[0]}]\d{{3}})+([{marks[1]}]\d*)?")
    return all(map(grouped.fullmatch, cells))


def split(path: Path, text: str) -> Cells:
    delimiter = max("\t;, ", key=lambda candidate: _fit(path, text, candidate))
    rows = list(_rows(path, text, delimiter))
    if not rows:
        raise ValueError(f"{path} is empty")
    width = _usual_width([cells for _, cells in rows])

    def is_remark(cells: list[str], leading: bool) -> bool:
        filled = [cell for cell in cells if cell]
        if filled[0].startswith(("#", "%")) and len(cells) != width:
            return True
        if len(filled) == 1:
            return is_text(filled[0])
        return leading and len(cells) not in (width - 1, width) and any(map(is_text, filled[-2:]))

    def listed(k: int) -> list[str]:
        return list(rows[k][1])

    while rows and is_remark(listed(0), leading=True):
        del rows[0]
    # A title can happen to have the width of R's header; the real header then follows it.
    while len(rows) > 2 and len(rows[0][1]) == width - 1 and is_text(rows[1][1][-1]) and not is_text(rows[2][1][-1]):
        del rows[0]
    while rows and len(rows[-1][1]) != width and is_remark(listed(-1), leading=False):
        del rows[-1]
    rows = [row for row in rows if len(row[1]) == width or not row[1][0].startswith(("#", "%"))]
    if not rows or width < 2:
        raise ValueError(f"{path} holds no table: expected columns separated by commas, semicolons, tabs or spaces")
    no_corner = len(rows) > 1 and len(rows[0][1]) == width - 1
    if no_corner:
        rows[0] = (rows[0][0], ("", *rows[0][1]))
    for line, cells in rows:
        if len(cells) != width:
            raise ValueError(f"{path}, line {line}: it has {len(cells)} cells, but most lines have {width}")
    table = np.array([cells for _, cells in rows], dtype=TEXT)
    used = np.flatnonzero((table != "").any(axis=0))  # a spreadsheet pads its table with empty columns
    return Cells(path, delimiter, table[:, used[0] : used[-1] + 1], np.array([line for line, _ in rows]), no_corner)


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, tuple[str, ...] | Array]]:
    lines = (match[0] for match in re.finditer(r".+\n?|\n", text))  # no copy of a large text
    spaced = (line.strip().replace("\t", " ") for line in lines) if delimiter == " " else lines
    reader = csv.reader(spaced, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := tuple(map(str.strip, row))):
                # A long row takes a third of the memory as an array; tuples spare the garbage collector.
                yield reader.line_num, np.array(cells, dtype=TEXT) if len(cells) > 100 else cells
    except csv.Error as error:
        raise ValueError(f"{path}, line {reader.line_num}: {error}; is a quotation mark left open?") from None


def _usual_width(rows: list) -> int:
    """The most common number of cells; among equals, that of the later rows, since titles come first."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _fit(path: Path, text: str, delimiter: str) -> tuple[bool, bool, int, float]:
    """How well a delimiter explains the first lines: as rows of one width, of numbers and of undivided names."""
    try:
        rows = [cells for _, cells in islice(_rows(path, text, delimiter), 60)]
    except ValueError:  # a whole line taken for one cell is too long for the reader
        rows = []
    if not rows or (width := _usual_width(rows)) < 2:
        return False, False, 0, 0.0
    body = [row for row in rows if len(row) == width]
    words = [cell for row in body for cell in row[-40:] if is_text(cell)]
    # Cutting a;b;0,5 at its comma leaves a word that still holds two delimiters, or a delimiter and a digit.
    uncut = sum(re.search(r"[,;\t](-?\d|.*[;\t])", word) is not None for word in words)
    # Spaces also occur inside names and titles, so they count only when nothing else separates the cells.
    return 2 * len(body) >= len(rows), delimiter != " ", -uncut, -len(words) / (len(body) * min(width, 40))
