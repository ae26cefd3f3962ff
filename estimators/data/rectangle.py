"""A table as the list of its entries, and as the off-diagonal block of a symmetric matrix on its rows and columns."""

from math import sqrt

import numpy as np
from scipy.linalg.blas import sgemm, sgemv

from ..core.inputs import Array


class Rectangle:
    """The matrix [[0, X], [X', 0]] in single precision, of which only X is held. It has the methods of `Triangle`.

    A vector lists the rows and then the columns.
    """

    order = 2
    is_mirrored = True  # the negative eigenvalues repeat the positive ones

    def __init__(self, rows: int, columns: int, center: bool) -> None:
        self.array = np.zeros((rows, columns), dtype=np.float32)
        self.rows, self.n, self.center = rows, rows + columns, center
        self.span = 2 * sqrt(rows * columns)
        self.aspect = sqrt(rows / columns)

    def degree(self, count: int) -> float:
        """The geometric mean of the numbers of entries in a row and in a column, if `count` are seen in all."""
        return 2 * count / self.span

    def pairs_at(self, positions: Array) -> Array:
        """The two indices of the entries at these positions in the list, as a 2 x m array."""
        rows, columns = np.divmod(positions, self.array.shape[1])
        return np.array([rows, self.rows + columns])

    def places(self, pairs: Array) -> Array:
        """Where those entries lie in the flattened array."""
        return pairs[0] * self.array.shape[1] + pairs[1] - self.rows

    def leveled(self, values: Array, seen: Array) -> Array:
        """With `center`, each column less its mean, since a constant in a column is no spike."""
        if not self.center:
            return values
        table, seen = values.reshape(self.array.shape), seen.reshape(self.array.shape)
        means = table.sum(axis=0, dtype=float) / np.maximum(seen.sum(axis=0), 1)
        return ((table - means.astype(table.dtype)) * seen).reshape(-1)

    def fill(self, values: Array) -> None:
        self.array.reshape(-1)[:] = values

    def product(self, v: Array, factor: float = 1.0) -> Array:
        """With a vector, or with each row of a matrix."""
        of_rows, of_columns, transpose = v[..., : self.rows], v[..., self.rows :], self.array.T
        if v.ndim == 1:
            return np.concatenate([sgemv(factor, transpose, of_columns, trans=1), sgemv(factor, transpose, of_rows)])
        return np.hstack([sgemm(factor, of_columns, transpose), sgemm(factor, of_rows, transpose, trans_b=1)])

    def heaviest_rows(self, count: int) -> Array:
        """Unit vectors along the rows and columns of largest mean square."""
        by_row = np.einsum("ij,ij->i", self.array, self.array) / self.array.shape[1]
        by_column = np.einsum("ij,ij->j", self.array, self.array) / self.rows
        heaviest = np.argsort(np.concatenate([by_row, by_column]))[-count:]
        return (heaviest[:, None] == np.arange(self.n)).astype(np.float32)

    def row_sums(self, values: Array) -> Array:
        """Of the matrix with these entries, which replaces the one held."""
        self.fill(values)
        return self.product(np.ones(self.n, dtype=np.float32))

    def sums_of(self, effects: Array) -> Array:
        """The list of effects[i] + effects[j]."""
        effects = effects.astype(np.float32)
        return np.add.outer(effects[: self.rows], effects[self.rows :]).reshape(-1)

    def products_of(self, vector: Array) -> Array:
        """The list of vector[i] * vector[j]."""
        vector = vector.astype(np.float32)
        return np.outer(vector[: self.rows], vector[self.rows :]).reshape(-1)
