"""The rows of delimited text. Each stays one string, since a string for every cell costs more than the analysis."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, repeat
from operator import contains
from pathlib import Path

import numpy as np

from estimators.core.inputs import Array

Row = tuple[int, Sequence[str]]  # the line on which it ends, and its cells
_INNER = "\ud800"  # stands for a delimiter inside a cell. No UTF-8 text holds this character.


def joined(cells: Sequence[str], delimiter: str) -> str:
    """A row as one string, without quotation marks."""
    text = delimiter.join(cells)
    if text.count(delimiter) < len(cells):
        return text
    return delimiter.join(cell.replace(delimiter, _INNER) for cell in cells)


def parted(text: str, delimiter: str) -> list[str]:
    """The stripped cells that were `joined`."""
    cells = list(map(str.strip, text.split(delimiter)))
    return [cell.replace(_INNER, delimiter) for cell in cells] if _INNER in text else cells


@dataclass
class Rows:
    """A list of `Row`s, each cut into cells when it is asked for."""

    delimiter: str
    lines: list[int]
    texts: list[str]
    widths: list[int]

    @classmethod
    def of(cls, rows: Iterable[Row], delimiter: str) -> "Rows":
        made = cls(delimiter, [], [], [])
        for row in rows:
            made.insert(len(made), row)
        return made

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, k: int) -> Row:
        return self.lines[k], parted(self.texts[k], self.delimiter)

    def __setitem__(self, k: int, row: Row) -> None:
        self.lines[k], self.texts[k], self.widths[k] = row[0], joined(row[1], self.delimiter), len(row[1])

    def __delitem__(self, k: int) -> None:
        del self.lines[k], self.texts[k], self.widths[k]

    def insert(self, k: int, row: Row) -> None:
        self.lines.insert(k, row[0])
        self.texts.insert(k, joined(row[1], self.delimiter))
        self.widths.insert(k, len(row[1]))


def first_cells(texts: Iterable[str], delimiter: str) -> Iterator[str]:
    return (parted(text.partition(delimiter)[0], delimiter)[0] for text in texts)


def records(path: Path, lines: list[str], delimiter: str, start: int = 0) -> Iterator[Row]:
    """The rows after the first `start` lines, blank ones too, as the csv module reads them."""
    following: Iterator[str] = map(lines.__getitem__, range(start, len(lines)))
    if delimiter == " ":
        following = map(_spaced, following)
    # A blank line at the end is a row of its own, unless a quotation mark was left open.
    reader = csv.reader((line + "\n" for line in chain(following, [""])), delimiter=delimiter, skipinitialspace=True)
    row: list[str] = []
    began = ended = start
    try:
        for row in reader:
            began, ended = ended + 1, start + reader.line_num
            yield ended, list(map(str.strip, row))
    except csv.Error as error:
        raise ValueError(f"{path}, line {ended + 1}: {error}; is a quotation mark left open?") from None
    if row:
        raise ValueError(f"{path}, line {began}: a quotation mark is left open")


def filled_rows(path: Path, lines: list[str], delimiter: str) -> Rows:
    """The `records` that are not blank. Only lines that do not simply part at their delimiters pass through those."""
    texts = list(map(_spaced, lines)) if delimiter == " " else lines.copy()
    intricate, done = _intricate(texts, delimiter), 0
    for start in sorted(intricate):
        if start < done:
            continue
        done = start
        for line, cells in records(path, lines, delimiter, start):
            texts[done:line] = [""] * (line - done - 1) + [joined(cells, delimiter)]
            done = line
            if line not in intricate and line <= len(lines):  # past the last line, `records` is about to refuse
                break
    is_filled = _are_filled(texts, delimiter)
    texts = list(compress(texts, is_filled.tolist()))
    widths = [cuts + 1 for cuts in map(str.count, texts, repeat(delimiter))]
    return Rows(delimiter, (np.flatnonzero(is_filled) + 1).tolist(), texts, widths)


def _spaced(line: str) -> str:
    return line.strip().replace("\t", " ")


def _intricate(texts: list[str], delimiter: str) -> set[int]:
    """The places of the lines with a quotation mark, a run of delimiting spaces or what the csv module may refuse."""
    places: set[int] = set()
    for mark in ('"', "\r", "  ") if delimiter == " " else ('"', "\r"):
        places.update(compress(count(), map(contains, texts, repeat(mark))))
    half = csv.field_size_limit() // 2  # a cell that is too long covers a whole stretch of this length
    if max(map(len, texts), default=0) > 2 * half:
        for k, text in enumerate(texts):
            if any(text.find(delimiter, end - half, end) < 0 for end in range(half, len(text) + 1, half)):
                places.add(k)
    return places


def _are_filled(texts: list[str], delimiter: str) -> Array:
    """Whether each has a cell that is not empty, which its first character nearly always shows."""
    initials = np.array(texts, dtype="U1")
    is_filled = (initials != "") & (initials != delimiter) & ~np.strings.isspace(initials)
    for k in np.flatnonzero(~is_filled).tolist():
        is_filled[k] = bool(texts[k].replace(delimiter, "").strip())
    return is_filled
