"""The data Y_U, one value for each set U of `order` distinct indices: all of them, or only the nonzero ones."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..core.inputs import Array, fill_diagonal_gaps, integer, numbers, symmetric
from .subsets import gather, padded, subsets, unions

_SLICE = 2**18  # entries of the flattening filled at a time: 2 MiB
_MOST_VARIABLES = 2**31  # they are stored as int32


@dataclass(frozen=True, eq=False)
class Flattening:
    """F[b, a] = Y[rows[b] + columns[a]], and zero where the two sets meet."""

    F: Any
    rows: Array
    columns: Array

    def transposed(self) -> "Flattening":
        return Flattening(self.F.T, self.columns, self.rows)


@dataclass(frozen=True, eq=False)
class SubsetValues:
    """All C(n, order) values, in the order of `itertools.combinations`."""

    values: Array
    n: int
    order: int

    @classmethod
    def of(cls, T: Array) -> "SubsetValues":
        """The entries of a tensor at increasing indices."""
        n = len(T)
        if n < T.ndim:
            raise ValueError(f"order {T.ndim} needs n >= {T.ndim}, or no entry has distinct indices; got n = {n}")
        increasing = np.ones(n, dtype=bool)
        for _ in range(T.ndim - 1):
            increasing = increasing[..., None] & ~np.tri(n, dtype=bool)
        return cls(T[increasing], n, T.ndim)

    def parts(self, size: int) -> int:
        """The sets of this size that index the flattening."""
        return comb(self.n, size)

    def nonzeros(self) -> int:
        """The stored entries of the flattening."""
        return self.parts(self.order // 2) * self.parts(self.order - self.order // 2)

    def flatten(self) -> Flattening:
        rows = subsets(self.n, self.order // 2)
        columns = subsets(self.n, self.order // 2 + 1) if self.order % 2 else rows
        F, values = np.empty((len(rows), len(columns))), padded(self.values)
        step = max(1, _SLICE // len(columns))
        for b in range(0, len(rows), step):
            F[b : b + step] = gather(values, unions(self.n, rows[b : b + step], columns))
        return Flattening(F, rows, columns)


@dataclass(frozen=True, eq=False, init=False)
class Clauses:
    """Sparse data: Y_U is the sum of `values` over the rows of `variables` that hold the set U.

    With values +-1 this is a k-XOR formula: each row asks that the product of its variables equal its value.

    Parameters
    ----------
    variables : array_like of int
        A row for each clause, of two or more distinct variables from 0 to n - 1, in any order.
    values : array_like
        A number for each clause.
    n : int
        The number of variables.

    Attributes
    ----------
    variables, values : array
        Read-only copies, with each row of `variables` sorted.
    n : int
        As given.
    order : int
        The number of variables in a clause.

    Examples
    --------
    >>> Clauses([[0, 1, 2, 3], [4, 2, 1, 0]], [1, -1], n=5).order
    4
    """

    variables: Array
    values: Array
    n: int

    def __init__(self, variables: Any, values: Any, n: int) -> None:
        n, values = integer("n", n), numbers(values, "values").copy()
        variables = np.asarray(variables)
        if variables.ndim != 2 or variables.dtype.kind not in "iu" or variables.shape[1] < 2 or not len(variables):
            raise ValueError("variables must be a table of integers: a row of two or more for each clause")
        if values.shape != (len(variables),):
            raise ValueError(f"{len(variables)} clauses need as many values, not an array of shape {values.shape}")
        if variables.min() < 0 or variables.max() >= min(n, _MOST_VARIABLES):
            raise ValueError(
                f"variables are numbered from 0 to n - 1 = {n - 1}: got {variables.min()} to {variables.max()}"
            )
        variables = np.sort(variables, axis=1).astype(np.int32, order="C")
        if (repeats := (np.diff(variables, axis=1) == 0).any(axis=1)).any():
            raise ValueError(f"clause {repeats.argmax()} repeats a variable: {variables[repeats.argmax()].tolist()}")
        variables.flags.writeable = values.flags.writeable = False
        for name, value in ("variables", variables), ("values", values), ("n", n):
            object.__setattr__(self, name, value)

    @property
    def order(self) -> int:
        return self.variables.shape[1]

    def parts(self, size: int) -> int:
        """A bound on the sets of this size that index the flattening."""
        return min(comb(self.n, size), self.nonzeros())

    def nonzeros(self) -> int:
        """A bound on the stored entries of the flattening."""
        return len(self.values) * comb(self.order, self.order // 2)

    def flatten(self) -> Flattening:
        """A sparse matrix, on just the sets that lie in some clause."""
        slots = range(self.order)
        row_slots = [list(B) for B in combinations(slots, self.order // 2)]
        column_slots = [[i for i in slots if i not in B] for B in row_slots]
        rows, b = self._distinct(np.vstack([self.variables[:, B] for B in row_slots]))
        columns, a = self._distinct(np.vstack([self.variables[:, A] for A in column_slots]))
        F = csr_array((np.tile(self.values, len(row_slots)), (b, a)), shape=(len(rows), len(columns)))
        return Flattening(F, rows, columns if self.order % 2 else rows)

    def _distinct(self, sets: Array) -> tuple[Array, Array]:
        """The distinct rows of `sets`, and which of them each row is."""
        sets = np.ascontiguousarray(sets)
        positions = unions(self.n, sets, subsets(self.n, 0)).ravel()
        _, first, inverse = np.unique(positions, return_index=True, return_inverse=True)
        return sets[first], inverse


def as_entries(T: Any, n: int | None = None, order: int | None = None) -> SubsetValues | Clauses:
    """Read a symmetric tensor, its C(n, order) values, or clauses."""
    if not isinstance(T, SubsetValues | Clauses):
        T = numbers(T, fill=fill_diagonal_gaps)
        if T.ndim != 1:
            T = SubsetValues.of(symmetric(T))
        elif n is None or order is None:
            raise ValueError("a list of values needs n= and order= to say which sets they belong to")
        else:
            order = integer("order", order, minimum=2)
            T = SubsetValues(T, integer("n", n, minimum=order), order)
            if len(T.values) != comb(n, order):
                raise ValueError(f"n = {n} and order = {order} need {comb(n, order)} values, not {len(T.values)}")
    if n not in (None, T.n) or order not in (None, T.order):
        raise ValueError(f"the data have n = {T.n} and order = {T.order}, not n = {n} and order = {order}")
    return T
