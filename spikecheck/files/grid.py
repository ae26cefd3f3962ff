"""A rectangle of cells, cut only where it is looked at. Its margins settle the layout, and NumPy reads the rest."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from estimators.core.inputs import Array

from .rows import Rows, first_cells, parted

TEXT = np.dtypes.StringDType()
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan")
SAMPLE = 200  # rows enough to tell what a column holds
_CELLS_AT_ONCE = 20_000  # as Python strings, which then stay in the processor's cache


@dataclass(eq=False)
class _Source:
    """Rows of one width, and whatever has been cut from them so far."""

    texts: list[str]
    delimiter: str
    width: int
    cut_rows: dict[int, Array] = field(default_factory=dict)

    def row(self, k: int) -> Array:
        if k not in self.cut_rows:
            self.cut_rows[k] = np.array(parted(self.texts[k], self.delimiter), dtype=TEXT)
        return self.cut_rows[k]

    @cached_property
    def first_column(self) -> Array:
        return np.array(list(first_cells(self.texts, self.delimiter)), dtype=TEXT)[:, None]

    @cached_property
    def whole(self) -> Array:
        cells = np.empty(len(self.texts) * self.width, dtype=TEXT)
        step = _CELLS_AT_ONCE // self.width + 1
        for k in range(0, len(self.texts), step):
            stretch = self.delimiter.join(self.texts[k : k + step])
            cells[k * self.width : (k + step) * self.width] = parted(stretch, self.delimiter)
        return cells.reshape(-1, self.width)


@dataclass(frozen=True, eq=False)
class Grid:
    """It is indexed as an array of text is. A row or a column is such an array, and a rectangle is again a `Grid`."""

    source: _Source
    rows: range
    columns: Sequence[int]

    @classmethod
    def of(cls, rows: Rows) -> "Grid":
        width = rows.widths[0]
        return cls(_Source(rows.texts, rows.delimiter, width), range(len(rows)), range(width))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: Any) -> Any:
        down, across = key if isinstance(key, tuple) else (key, slice(None))
        columns = [self.columns[k] for k in across] if isinstance(across, list) else self.columns[across]
        if not isinstance(down, slice):
            return self.source.row(self.rows[down])[_index(columns)]
        if isinstance(columns, int):
            return np.asarray(Grid(self.source, self.rows[down], range(columns, columns + 1)))[:, 0]
        return Grid(self.source, self.rows[down], columns)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self.columns == range(1):
            cells = self.source.first_column[_index(self.rows)]
        elif 0 < len(self) <= SAMPLE and len(self.columns) > 1:
            cells = np.array([self.source.row(k)[_index(self.columns)] for k in self.rows], dtype=TEXT)
        else:
            cells = self.source.whole[_index(self.rows), _index(self.columns)]
        return cells.copy() if copy else cells

    def plain_numbers(self) -> Array | None:
        """The cells as floats with NaN in the gaps; None if a cell needs a closer look, as any that is refused does."""
        texts, delimiter = self.source.texts[_index(self.rows)], self.source.delimiter
        if not all(self.shape):
            return None
        if delimiter == ";":
            if any("." in text for text in texts):  # a point may then group thousands
                return None
            texts = [text.replace(",", ".") for text in texts]
        attempts: list[Iterable[str]] = [texts, (_with_nan(text, delimiter) for text in texts)]
        for lines in attempts:
            with suppress(ValueError):
                values = np.loadtxt(lines, delimiter=delimiter, comments=None, usecols=self.columns, ndmin=2)
                return None if np.isinf(values).any() else values
        return None


def _index(places: Any) -> Any:
    """A range as a slice, which copies nothing."""
    return slice(places.start, places.stop, places.step) if isinstance(places, range) else places


def _with_nan(text: str, delimiter: str) -> str:
    """A row with nan in place of each mark of a missing entry."""
    text = f"{delimiter}{text}{delimiter}"
    for mark in MISSING:
        gap, filled = f"{delimiter}{mark}{delimiter}", f"{delimiter}nan{delimiter}"
        if mark.lower() != "nan" and all(character in text for character in mark):  # the quickest search there is
            text = text.replace(gap, filled).replace(gap, filled)  # twice, since neighbors share a delimiter
    return text[1:-1]
