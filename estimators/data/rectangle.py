"""A table as the list of its entries, and as the off-diagonal block of a symmetric matrix on its rows and columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import sqrt

import numpy as np
from scipy.linalg.blas import sgemm, sgemv

from ..core.inputs import Array

_LARGE = 2**22  # entries, from which one fold and one transform are enough
_PER_LINE = 40  # entries that take as long as the work on one coordinate of the vectors


class Rectangle:
    """The matrix [[0, X], [X', 0]] in single precision, of which only X is held. It has the methods of `Triangle`.

    A vector lists the rows and then the columns.
    """

    order = 2
    is_mirrored = True  # the negative eigenvalues repeat the positive ones

    def __init__(self, rows: int, columns: int, center: bool) -> None:
        self.array = np.zeros((rows, columns), dtype=np.float32)
        self.rows, self.columns, self.n = rows, columns, rows + columns
        self.center = center
        self.is_large = rows * columns + _PER_LINE * self.n >= _LARGE
        self.span = 2 * sqrt(rows * columns)
        self.threshold = sqrt(2 * self.span)
        self.aspect = sqrt(rows / columns)

    def degree(self, count: int) -> float:
        """The geometric mean of the numbers of entries in a row and in a column, if `count` are seen in all."""
        return 2 * count / self.span

    def pairs_at(self, positions: Array) -> Array:
        """The two indices of the entries at these positions in the list, as a 2 x m array."""
        rows = positions // self.columns  # which is vectorized, as a remainder is not
        return np.array([rows, self.rows + positions - rows * self.columns])

    def places(self, pairs: Array) -> Array:
        """Where those entries lie in the flattened array."""
        return pairs[0] * self.array.shape[1] + pairs[1] - self.rows

    def leveled(self, values: Array, seen: Array) -> Array:
        """With `center`, each column less its mean, since a constant in a column is no spike."""
        if not self.center:
            return values
        table, seen = values.reshape(self.array.shape), seen.reshape(self.array.shape)
        means = table.sum(axis=0, dtype=float) / np.maximum(self.counts(seen), 1)
        leveled = np.subtract(table, means.astype(table.dtype), out=np.empty_like(self.array), casting="same_kind")
        leveled[~seen] = 0
        return leveled.reshape(-1)

    def counts(self, seen: Array) -> Array:
        """The number of entries seen in each column."""
        if seen.all():  # which is far quicker to ask
            return np.full(self.columns, self.rows)
        return np.count_nonzero(seen.reshape(self.array.shape), axis=0)

    def scorable(self, positions: Array) -> Array:
        """Of a fold's entries, those that have `contrasts`: with `center`, another one of their column is in it."""
        if not self.center:
            return positions
        columns = self.pairs_at(positions)[1]
        return positions[np.bincount(columns)[columns] > 1]

    def contrasts(self, held: Array, pairs: Array) -> Array:
        """With `center`, each entry of a fold less the mean of the fold's other entries in its column.

        A level taken from the whole column would carry the noise of its loudest rows to the fold, and a vector on
        those rows would predict it.
        """
        if not self.center:
            return held
        columns = pairs[1] - self.rows
        counts, sums = np.bincount(columns)[columns], np.bincount(columns, held)[columns]
        return held - (sums - held) / (counts - 1)

    @contextmanager
    def without(self, pairs: Array, seen: Array) -> Iterator[None]:
        """Meanwhile, the table held has zeros for these entries, and with `center` the rest is leveled anew.

        Otherwise the rest of each column would sum to minus these entries, and so know of them.
        """
        flat, at, gaps = self.array.reshape(-1), self.places(pairs), ~seen
        saved, columns = flat[at], pairs[1] - self.rows
        shifts = np.zeros(self.columns, dtype=np.float32)
        if self.center:
            left = self.counts(seen) - np.bincount(columns, minlength=self.columns)
            shifts += np.bincount(columns, saved, self.columns) / np.maximum(left, 1)
        self.array += shifts
        flat[gaps], flat[at] = 0, 0
        yield
        self.array -= shifts
        flat[gaps], flat[at] = 0, saved

    def fill(self, values: Array) -> None:
        self.array.reshape(-1)[:] = values

    def product(self, v: Array, factor: float = 1.0) -> Array:
        """With a vector, or with each row of a matrix."""
        return np.hstack([self.to_rows(v[..., self.rows :], factor), self.to_columns(v[..., : self.rows], factor)])

    def to_rows(self, v: Array, factor: float = 1.0) -> Array:
        """X v, for a vector of the columns or for each row of a matrix of those."""
        return sgemv(factor, self.array.T, v, trans=1) if v.ndim == 1 else sgemm(factor, v, self.array.T)

    def to_columns(self, u: Array, factor: float = 1.0) -> Array:
        """X' u, likewise."""
        return sgemv(factor, self.array.T, u) if u.ndim == 1 else sgemm(factor, u, self.array.T, trans_b=1)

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
