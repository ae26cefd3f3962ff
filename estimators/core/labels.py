"""Pairing by labels: the columns of a square table with its rows, and the entries of two vectors."""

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
    _refuse_repeats(rows, "rows")
    _refuse_repeats(columns, "columns")
    if order := _positions(rows, among=columns):
        return tuple(rows), None if order == sorted(order) else order
    if _is_placeholder(columns):
        return tuple(rows), None
    if counts(rows):
        return tuple(columns), None
    if counts(columns):
        return tuple(rows), None
    row, column = _stranger(rows, among=columns), _stranger(columns, among=rows)
    raise ValueError(
        f"rows and columns must have the same labels, but the row {row!r} has no column, "
        f"and the column {column!r} has no row. If rows and columns are different things, pass table=True (--table)"
    )


def match_entries(first: Labels, second: Labels, names: tuple[str, str]) -> list[int] | None:
    """For each entry of one vector, that of another with its label, or None if they go by position.

    They go by position if the labels are the same, or if they differ and one side only counts its positions.

    >>> match_entries(("a", "b", "c"), ("c", "a", "b"), names=("u", "v"))
    [1, 2, 0]
    """
    if first == second:
        return None
    if order := _positions(first, among=second):
        _refuse_repeats(first, f"entries of {names[0]}")
        return order
    if counts(first) or counts(second):
        return None
    _refuse_repeats(first, f"entries of {names[0]}")
    _refuse_repeats(second, f"entries of {names[1]}")
    if len(first) >= len(second):
        label, owner = _stranger(first, among=second), names[0]
    else:
        label, owner = _stranger(second, among=first), names[1]
    raise ValueError(
        f"{names[0]} and {names[1]} must have the same labels, but only {owner} has {label!r}. "
        "To compare them by position, pass plain arrays"
    )


def _refuse_repeats(labels: Sequence[Hashable], things: str) -> None:
    label, count = Counter(labels).most_common(1)[0]
    if count > 1:
        raise ValueError(f"the label {label!r} stands on {count} {things}: give each a label of its own")


def _positions(labels: Sequence[Hashable], among: Sequence[Hashable]) -> list[int] | None:
    """Where each label stands among the others, if both are one set: as they are, as text, or as R spells them."""
    for spelling in (lambda label: label, str, _as_in_r):
        position = {spelling(label): k for k, label in enumerate(among)}
        wanted = [spelling(label) for label in labels]
        if len(position) == len(among) and set(wanted) == set(position):
            return [position[label] for label in wanted]
    return None


def _stranger(labels: Sequence[Hashable], among: Sequence[Hashable]) -> Hashable:
    """A label that the others lack, to name in a message."""
    names = set(map(str, among))
    return next((label for label in labels if str(label) not in names), labels[0])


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
