"""Numbers such as 99 and -999 that stand for a missing value in a table."""

from dataclasses import dataclass

import numpy as np

from ..core.inputs import Array
from .tables import Table

# Only customary codes count. Any other far value may be the rare one that gives a skewed noise its mean.
_NINES = [10**digits - 1 for digits in range(1, 10)]
_CUSTOMARY = [*_NINES, 97, 98, 997, 998, 9997, 9998, 77, 88, 777, 888, 7777, 8888, 99.9, 99.99, 999.9, 999.99, 9999.9]
_CODES = np.array([*_CUSTOMARY, *(-code for code in _CUSTOMARY)])
_FAR = 2.0  # times the range of a column's other values, by which a code lies outside it
_REPEATED = 8  # entries: fewer are wild ones, and too few to show whether they follow a pattern


@dataclass(frozen=True, eq=False)
class Codes:
    """The entries of a table that hold a code."""

    rows: Array
    columns: Array
    values: Array
    sides: Array  # 1 above the other values of the column, and -1 below

    def __str__(self) -> str:
        return " or ".join(f"{value:.10g}" for value in np.unique(self.values))


def missing_codes(table: Table) -> Codes | None:
    """The customary codes that lie far from all else in their columns, if they are repeated.

    >>> str(missing_codes(Table(np.array([[1.0, 96], [2, 99], [99, 100]] * 8), None)))
    '99'
    """
    ends = np.array([table.values.min(axis=0), table.values.max(axis=0)])
    suspects = np.flatnonzero(np.isin(ends, _CODES).any(axis=0))
    values = table.values[:, suspects]
    seen = np.ones(values.shape, dtype=bool) if table.seen is None else table.seen[:, suspects]
    is_code = seen & np.isin(values, _CODES)
    lowest = values.min(axis=0, where=seen & ~is_code, initial=np.inf)
    highest = values.max(axis=0, where=seen & ~is_code, initial=-np.inf)
    with np.errstate(over="ignore", invalid="ignore"):
        margin = _FAR * (highest - lowest)
        is_far = (values > highest + margin) | (values < lowest - margin)
    rows, among = np.nonzero(is_code & is_far & (margin > 0))  # beside one other value, a code is a yes or a no
    if len(rows) < _REPEATED:
        return None
    return Codes(rows, suspects[among], values[rows, among], np.sign(values[rows, among] - highest[among]))
