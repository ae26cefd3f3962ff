"""Pairing the columns of a square table with its rows, by their labels."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from unicodedata import normalize

Labels = tuple[Hashable, ...]


def match(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> tuple[Labels, list[int] | None]:
    """The table's labels, and the column that belongs to each row, or None if each is in its place.

    A side that only counts its positions, as pandas and R do when given no names, takes the names of the other side.

    >>> match("abc", "cab")
    (('a', 'b', 'c'), [1, 2, 0])
    >>> match(range(3), "cab")
    (('c', 'a', 'b'), None)
    """
    for side, labels in (("rows", rows), ("columns", columns)):
        label, count = Counter(labels).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the label {label!r} stands on {count} {side}: give each a label of its own")
    for spelling in (lambda label: label, str, _as_in_r):
        position = {spelling(label): k for k, label in enumerate(columns)}
        wanted = [spelling(label) for label in rows]
        if len(position) == len(columns) and set(wanted) == set(position):
            order = [position[label] for label in wanted]
            return tuple(rows), None if order == sorted(order) else order
    if _is_placeholder(columns):
        return tuple(rows), None
    if counts(rows):
        return tuple(columns), None
    if counts(columns):
        return tuple(rows), None
    row_names, column_names = set(map(str, rows)), set(map(str, columns))
    row = next((label for label in rows if str(label) not in column_names), rows[0])
    column = next((label for label in columns if str(label) not in row_names), columns[0])
    raise ValueError(
        f"rows and columns must have the same labels, but the row {row!r} has no column, "
        f"and the column {column!r} has no row"
    )


def counts(labels: Sequence[Hashable], prefix: str = "") -> bool:
    """Whether the labels are 0, 1, 2, ... or 1, 2, 3, ..., as numbers or as text, each after `prefix`."""
    return any(all(str(label) == f"{prefix}{k}" for k, label in enumerate(labels, first)) for first in (0, 1))


def _is_placeholder(columns: Sequence[Hashable]) -> bool:
    """Whether these are the names that pandas (0, 1, ...) or R (V1, V2, ... or X1, X2, ...) gives unnamed columns."""
    return (counts(columns) and str(columns[0]) == "0") or counts(columns, "V") or counts(columns, "X")


def _as_in_r(label: Hashable) -> str:
    """R rewrites the names of columns but not those of rows: `New York` becomes `New.York`, and `7` becomes `X7`."""
    name = normalize("NFC", str(label))
    if not re.match(r"[^\W\d_]|\.(?!\d)", name):
        name = f"X{name}"
    return re.sub(r"\W", ".", name)
