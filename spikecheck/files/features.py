"""Cells as a table of samples by features, unless they are a square matrix. No column is left out in silence."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .arrangement import counting_columns, find_labels, has_header, is_identifier, is_text_column, without_dropped
from .cells import Cells, is_text, is_truth_column
from .grid import MISSING, SAMPLE
from .lookalikes import refuse_damaged_matrix, refuse_listed_edges
from .matrix import NotSquare, matrix
from .request import TABLE_HINT, Read, Request, listing

_TOTAL = re.compile(r"(grand |row |column )?(totals?|sums?)|all", re.IGNORECASE)
_MOST_DROPS = 10  # options that a message spells out
_ROUNDING = 0.01  # by which a printed total may differ from the sum of printed entries, relative to their sizes


@dataclass(frozen=True, eq=False)
class Features:
    """A table as it was read."""

    values: Any  # masked where cells are empty
    columns: list[str] | None


def matrix_or_table(cells: Cells, request: Request) -> Read:
    """A square matrix if the cells hold one and --table does not deny it, and otherwise a table."""
    cells, label_column = without_dropped(cells, request)
    if request.table:
        return _table(cells, label_column, request)
    try:
        return matrix(cells, request.labeled)
    except NotSquare:
        refuse_listed_edges(cells)
        return _oblong_table(cells, request)
    except ValueError as refusal:
        with suppress(ValueError):  # a table's labels can make its cells a square
            refuse_listed_edges(cells)
            return _oblong_table(cells, request)
        raise ValueError(f"{refusal}. {TABLE_HINT}") from None


def _oblong_table(cells: Cells, request: Request) -> Read:
    table, labels = _table(cells, None, request)
    height, width = table.values.shape
    if height == width:
        raise ValueError(f"{cells.path}: {height} rows of {width} entries could be a damaged matrix. {TABLE_HINT}")
    refuse_damaged_matrix(request, table.values, labels, table.columns)
    return table, labels


def _table(cells: Cells, label_column: int | None, request: Request) -> tuple[Features, list[str] | None]:
    cells = _without_footnotes(cells, request)
    if len(cells.table) < 2:
        raise ValueError(f"{cells.path} holds no table: it has only one row")
    cells = _with_zeros_and_ones(cells, request)
    header = has_header(cells, request)
    first = 1 if header else 0
    if label_column is None:
        label_column = find_labels(cells, header, request)

    places = [k for k in range(cells.table.shape[1]) if k != label_column]
    names = [cells.table[0, k] if header else "" for k in places]
    shown = [name or k + 1 for name, k in zip(names, places, strict=True)]  # as --drop takes them
    labels = None if label_column is None else cells.table[first:, label_column].tolist()
    if label_column:
        cells = replace(cells, table=cells.table[:, [label_column, *places]])
    features = slice(None) if label_column is None else slice(1, None)

    values = _numbers(cells, first, features, shown)
    _check_identifiers(request, values, shown)
    _refuse_totals(cells, values, labels, names)
    _note_odd_labels(request, labels or [])
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        request.note(f"these names stand on several columns, which are all kept: {listing(repeated)}")
    return Features(values if np.ma.is_masked(values) else values.data, names if header else None), labels


def _note_odd_labels(request: Request, labels: list[str]) -> None:
    if len(set(labels)) < len(labels):
        request.note(f"the {len(labels)} rows have only {len(set(labels))} different labels")
    if marked := [label for label in labels if label.startswith(("#", "%"))]:
        request.note(f"these begin like comments, but are read as rows: {listing(marked)}")


def _without_footnotes(cells: Cells, request: Request) -> Cells:
    """A spreadsheet pads a footnote to the table's width, where it looks like a row without data."""
    end = kept = len(cells.table)
    while end > 1 and is_text(cells.table[end - 1, 0]) and (cells.table[end - 1, 1:] == "").all():
        end -= 1
        if ":" in cells.table[end, 0] or cells.lines[end] > cells.lines[end - 1] + 1:
            kept = end
    if kept < len(cells.table):
        request.note(f"lines skipped as footnotes: {listing(cells.lines[kept:].tolist())}")
    return replace(cells, table=cells.table[:kept], lines=cells.lines[:kept])


def _numbers(cells: Cells, first: int, features: slice, shown: list[str | int]) -> np.ma.MaskedArray:
    try:
        return cells.numbers(first, features)
    except ValueError:
        columns = np.asarray(cells.table[first:, features]).T
        text = [name for name, column in zip(shown, columns, strict=True) if is_text_column(column)]
        if not text:
            raise
    these = f"the column {text[0]!r} holds" if len(text) == 1 else f"the columns {listing(text)} hold"
    dropped = " ".join(f"--drop {name!r}" for name in text[:_MOST_DROPS])
    raise ValueError(
        f"{cells.path}: {these} text, not numbers. Leave text out with {dropped}, "
        f"or make a column the rows' labels with --label-column {text[0]!r}"
    )


def _with_zeros_and_ones(cells: Cells, request: Request) -> Cells:
    """In place of false and true, in the columns that hold nothing else."""
    allowed = ["true", "false", *map(str.lower, MISSING)]
    likely = np.flatnonzero(np.isin(np.strings.lower(cells.table[-1]), allowed))
    for row in range(1, min(len(cells.table), SAMPLE)):  # a gap in the last row is no reason to cut every row
        if len(likely):
            likely = likely[np.isin(np.strings.lower(cells.table[row][likely]), allowed)]
    binary = [k for k in likely.tolist() if is_truth_column(cells.table[1:, k])]
    if not binary:
        return cells
    table = np.array(cells.table)
    for k in binary:
        words = np.strings.lower(table[:, k])
        table[words == "true", k], table[words == "false", k] = "1", "0"
    names = [table[0, k] if is_text(table[0, k]) else k + 1 for k in binary]
    request.note(f"true and false are read as 1 and 0, in the columns {listing(names)}")
    return replace(cells, table=table)


def _check_identifiers(request: Request, values: np.ma.MaskedArray, shown: list[str | int]) -> None:
    """A column of ids would pass for a feature. It is one only where the user has said which column labels the rows."""
    counting = counting_columns(values.data)
    found = [name for k, name in enumerate(shown) if k in counting or is_identifier(str(name))]
    if not found:
        return
    if request.labeled is None and request.label_column is None:
        raise ValueError(
            f"{request.path}: the column {found[0]!r} seems to hold ids. Leave it out with --drop {found[0]!r}; "
            "or, to keep it as a feature, say where the labels are with --labels, --no-labels or --label-column"
        )
    request.note(f"these columns seem to hold ids, but are used as features: {listing(found)}; see --drop")


def _refuse_totals(cells: Cells, values: np.ma.MaskedArray, labels: list[str] | None, names: list[str]) -> None:
    """A margin of sums agrees with every other line, and so would be a spike."""
    if labels and _TOTAL.fullmatch(labels[-1]) and _ends_in_sums(values):
        raise cells.error(-1, f"the row {labels[-1]!r} is the sum of the others: delete it")
    if _TOTAL.fullmatch(names[-1]) and _ends_in_sums(values.T):
        raise cells.error(0, f"the column {names[-1]!r} is the sum of the others: pass --drop {names[-1]!r}")


def _ends_in_sums(values: np.ma.MaskedArray) -> bool:
    parts, totals = values[:-1].filled(0), values[-1].filled(0)
    return bool((np.abs(parts.sum(axis=0) - totals) <= _ROUNDING * np.abs(parts).sum(axis=0)).all())
