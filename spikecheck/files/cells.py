"""Delimited text as a table of cells, and cells as numbers, the way R, pandas and spreadsheets save them."""

import re
from bisect import bisect
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np

from estimators.core.inputs import Array

from .grid import MISSING, Grid
from .rows import Row, Rows, filled_rows, first_cells, records

SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)")
_COMMENT = re.compile(rf"\n[ \t]*+(?!{SPREADSHEET_ERROR.pattern})([#%].*)")
_GROUPING_SPACES = "\u00a0\u202f"  # no-break spaces, which separate thousands in French and other spreadsheets
_DIGITS = rf"\d+([{_GROUPING_SPACES}]\d{{3}})*"
_NUMBER = re.compile(rf"[-+−]?(({_DIGITS}([.,]\d+)*[.,]?|[.,]\d+)([eE][-+−]?\d+)?|inf|infinity|nan)", re.IGNORECASE)

# The delimiter is chosen from a corner of the table, which reaches past any titles and is quick to cut four times.
_ROWS_TRIED, _CELLS_TRIED = 60, 40

_WHOLE = re.compile(r"\d+(\.0*)?|\d\.\d*[eE]\+\d+")  # the second as NumPy writes every number


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def is_truth_column(column: Array) -> bool:
    """Whether it holds only true and false, in any case, and gaps."""
    words = {cell.lower() for cell in set(column.tolist()) - set(MISSING)}
    return bool(words) and words <= {"true", "false"}


def is_whole(cell: str) -> bool:
    """Whether it is a whole number without a sign, as an id or the number of a node is."""
    return _WHOLE.fullmatch(cell) is not None and float(cell).is_integer()


def appearance(name: str) -> str:
    """One spelling for names that look the same: an accent can be stored in two ways, and a space in several."""
    return name if name.isascii() else normalize("NFC", name).replace("\u00a0", " ").replace("\ufeff", "")


@dataclass(frozen=True)
class Cells:
    """A rectangle of stripped cells, without blank rows, comments, titles and footnotes."""

    path: Path
    delimiter: str
    table: Grid | Array
    lines: Array  # the line of the file on which each row ends
    no_corner: bool  # the first row was one cell short, as in R's write.table, and now begins with an empty cell
    quoted: bool  # whether the file has quotation marks
    comments: dict[int, str]  # by line, those that begin with # or %
    remarks: dict[int, list[str]]  # by line, the filled cells of titles and footnotes
    padding: int  # how many empty columns stood at the sides

    def cut(self, line: str) -> list[str]:
        """The cells of a comment."""
        return _cut(line, self.delimiter)

    def error(self, row: int, cause: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}: {cause}")

    def numbers(self, first_row: int, columns: slice) -> np.ma.MaskedArray:
        """The cells from `first_row` down as finite numbers, masked where they are empty, NA or NaN."""
        part = self.table[first_row:, columns]
        if isinstance(part, Grid) and (values := part.plain_numbers()) is not None:
            return _masked(values, np.isnan(values))
        cells = np.asarray(part)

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
            by_point = _groups_thousands(digits[comma], ",.")
            by_comma = _groups_thousands(digits[point], ".,")
            only_some_have_points = point.any() and not (point | missing).all()
            if by_point and by_comma and (self.delimiter != ";" or only_some_have_points):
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
            for space in _GROUPING_SPACES:
                digits = np.strings.replace(digits, space, "")
            values = np.strings.replace(digits, "−", "-").astype(float)
        refuse(np.isinf(values), "is not finite; leave a missing entry empty")
        return _masked(values, missing | np.isnan(values))


def _masked(values: Array, missing: Array) -> np.ma.MaskedArray:
    if not missing.any():
        return np.ma.MaskedArray(values)
    return np.ma.MaskedArray(np.where(missing, 0, values), missing)


def _groups_thousands(cells: Array, marks: str) -> bool:
    grouped = re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{marks[0]}]\d{{3}})+([{marks[1]}]\d*)?")
    return all(map(grouped.fullmatch, cells))


def split(path: Path, text: str, *, matrix: bool = False) -> Cells:
    """The table in a text. Only in a `matrix`, whose shape would betray a mistake, may a row begin with # or %."""
    text, comments = _without_comments(text)
    lines = text.split("\n")
    delimiter = max("\t;, ", key=lambda candidate: _fit(path, lines, candidate))
    return assemble(path, filled_rows(path, lines, delimiter), comments=comments, quoted='"' in text, matrix=matrix)


def assemble(path: Path, rows: Rows, *, comments: dict[int, str], quoted: bool, matrix: bool = False) -> Cells:
    """The table in the filled rows of a text or a sheet."""
    if not rows:
        hint = " but for comments; a label that begins with # or % needs quotation marks" if comments else ""
        raise ValueError(f"{path} is empty{hint}")
    width = _usual_width(rows.widths)
    if len(rows[0][1]) > width and not any(rows[0][1][width:]):  # a delimiter after the header's last name
        rows[0] = (rows[0][0], rows[0][1][:width])
    remarks = _take_remarks(rows, width)
    if not rows or width < 2:
        raise ValueError(f"{path} holds no table: expected columns separated by commas, semicolons, tabs or spaces")
    if matrix and comments:
        for line, cells in _marked_rows(rows, comments, width):
            rows.insert(bisect(rows.lines, line), (line, cells))
            del comments[line]
    no_corner = len(rows) > 1 and len(rows[0][1]) == width - 1
    if no_corner:
        rows[0] = (rows[0][0], ("", *rows[0][1]))
    if rows.widths.count(width) < len(rows):
        line, cells = next(rows[k] for k, own in enumerate(rows.widths) if own != width)
        raise ValueError(f"{path}, line {line}: it has {len(cells)} cells, but most lines have {width}")
    table = _without_padding(Grid.of(rows))
    if table.shape[1] < 2:
        raise ValueError(f"{path} holds no table: only one of its columns is filled")
    return Cells(
        path,
        rows.delimiter,
        table,
        lines=np.array(rows.lines),
        no_corner=no_corner,
        quoted=quoted,
        comments=comments,
        remarks=remarks,
        padding=width - table.shape[1],
    )


def _without_padding(table: Grid) -> Grid:
    """A spreadsheet pads its table with empty columns. The first rows nearly always show that there are none."""
    if (np.asarray(table[:_ROWS_TRIED, [0, -1]]) != "").any(axis=0).all():
        return table
    used = np.flatnonzero((np.asarray(table) != "").any(axis=0))
    return table[:, used[0] : used[-1] + 1]


def _without_comments(text: str) -> tuple[str, dict[int, str]]:
    """The text with its comment lines left blank, and those comments by line."""
    if "#" not in text and "%" not in text:
        return text, {}
    pieces = _COMMENT.split("\n" + text)
    between, comments, line = pieces[::2], {}, 0
    for k, comment in enumerate(pieces[1::2]):
        line += between[k].count("\n") + 1
        comments[line] = comment
    return "\n".join(between)[1:], comments


def _cut(line: str, delimiter: str) -> list[str]:
    cells = line.split() if delimiter == " " else line.split(delimiter)
    return [cell.strip().strip('"') for cell in cells]


def _marked_rows(rows: Rows, comments: dict[int, str], width: int) -> list[Row]:
    """The lines that look like comments, but are a matrix's header, or a row whose label begins with # or %."""
    (first_line, top), delimiter = rows[0], rows.delimiter
    has_header = all(map(is_text, top[1:]))
    has_labels = any(map(is_text, first_cells(rows.texts, delimiter)))
    marked: list[Row] = []
    for line, comment in comments.items():
        label, *rest = _cut(comment, delimiter)
        if len(rest) != width - 1 or (delimiter == " " and not label.strip("#%")):
            continue
        if not any(map(is_text, rest)):
            if has_labels or label in top:
                marked.append((line, (label, *rest)))
        elif line == first_line - 1 and not has_header:  # NumPy writes "# " before a header
            marked.append((line, (label.removeprefix("# "), *rest)))
    return marked


def _take_remarks(rows: Rows, width: int) -> dict[int, list[str]]:
    """Remove the titles above the table and the footnotes below it, and return them by line."""
    remarks = {}

    def filled(k: int) -> list[str]:
        return [cell for cell in rows[k][1] if cell]

    def take(k: int) -> None:
        remarks[rows[k][0]] = filled(k)
        del rows[k]

    def is_lone_text(k: int) -> bool:
        return len(filled(k)) == 1 and is_text(filled(k)[0])

    def is_title() -> bool:
        fits = len(rows[0][1]) in (width - 1, width)
        return is_lone_text(0) or (not fits and any(map(is_text, filled(0)[-2:])))

    def is_title_over_header() -> bool:
        """A title can happen to have the width of R's header; the real header then follows it."""
        first, second, third = (rows[k][1] for k in range(3))
        return len(first) == width - 1 and is_text(second[-1]) and not is_text(third[-1])

    while rows and is_title():
        take(0)
    while len(rows) > 2 and is_title_over_header():
        take(0)
    while rows and len(rows[-1][1]) != width and is_lone_text(-1):
        take(-1)
    return dict(sorted(remarks.items()))


def _usual_width(widths: list[int]) -> int:
    """The most common number of cells; among equals, that of the later rows, since titles come first."""
    return Counter(reversed(widths)).most_common(1)[0][0]


def _fit(path: Path, lines: list[str], delimiter: str) -> tuple[bool, bool, int, float]:
    """How well a delimiter explains the first lines: as rows of one width, of numbers and of undivided names."""
    rows = []
    with suppress(ValueError):  # a whole line taken for one cell is too long for the reader
        filled = (cells for _, cells in records(path, lines, delimiter) if any(cells))
        for cells in islice(filled, _ROWS_TRIED):
            rows.append(cells)
    if not rows or (width := _usual_width(list(map(len, rows)))) < 2:
        return False, False, 0, 0.0
    body = [row for row in rows if len(row) == width]
    words = [cell for row in body for cell in row[-_CELLS_TRIED:] if is_text(cell)]
    # Cutting a;b;0,5 at its comma leaves a word that still holds two delimiters, or a delimiter and a digit.
    uncut = [word for word in words if re.search(r"[,;\t](-?\d|.*[;\t])", word)]
    is_regular = len(body) >= len(rows) / 2
    share_of_words = len(words) / (len(body) * min(width, _CELLS_TRIED))
    # Spaces also occur inside names and titles, so they count only when nothing else separates the cells.
    return is_regular, delimiter != " ", -len(uncut), -share_of_words
