"""Tables of samples by features, whose rows and columns are different things."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import inputs
from ..core.containers import is_frame, is_networkx, unpack
from ..core.inputs import Array
from ..core.labels import Labels
from .graphs import Graph


@dataclass(frozen=True, eq=False)
class Table:
    """Validated data with an axis of rows and one of columns."""

    values: Array  # finite; 0 where an entry is missing
    seen: Array | None  # None if none is
    labels: Labels | None = None
    column_labels: Labels | None = None


def is_table(Y: Any, table: bool | None, symmetrize: bool = False) -> bool:
    """Whether data are a table: as the user says, or else if they have two sides that differ."""
    if not isinstance(table, bool | np.bool_ | None):
        raise ValueError(f"table must be True or False, not {table!r}")
    if isinstance(Y, Graph) or is_networkx(Y):
        if table:
            raise ValueError("table=True takes an array or a DataFrame, but Y is a graph")
        return False
    if table is None:
        shape = Y.shape if hasattr(Y, "shape") else unpack(Y)[0].shape
        table = len(shape) == 2 and shape[0] != shape[1]
    if table and symmetrize:
        raise ValueError("symmetrize=True takes a square matrix whose rows and columns are alike, but Y is a table")
    return bool(table)


def as_table(Y: Any) -> Table:
    """An array, masked where entries are missing, or a DataFrame, as a table.

    >>> as_table(np.ma.masked_invalid([[1.0, np.nan, 3.0], [4.0, 5.0, 6.0]])).seen.tolist()
    [[True, False, True], [True, True, True]]
    """
    labels = column_labels = None
    if is_frame(Y):
        labels, column_labels = tuple(Y.index.tolist()), tuple(Y.columns.tolist())
    array, _ = unpack(Y, match_labels=False)
    if array.ndim != 2 or min(array.shape) < 2:
        raise ValueError(
            f"Y must be a square matrix, or a table with two sides of at least 2 each, but has shape {array.shape}"
        )
    seen = ~np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
    if seen is not None and not seen.any():
        raise ValueError("every entry of the table is missing")
    if labels and column_labels and array.dtype.kind == "f" and len(infinite := np.argwhere(np.isinf(array))):
        row, column = labels[infinite[0, 0]], column_labels[infinite[0, 1]]
        raise ValueError(f"Y must be finite, but holds infinity in the row {row!r} and the column {column!r}")
    return Table(inputs.numbers(np.ma.filled(array, 0), order=1), seen, labels, column_labels)
