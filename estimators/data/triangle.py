"""A symmetric matrix as the list of its entries above the diagonal."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import sqrt

import numpy as np
from scipy.linalg.blas import ssymm, ssymv

from ..core.inputs import Array
from .entries import pair_at, upper_triangle


class Triangle:
    """A symmetric matrix with zero diagonal, in single precision, that is refilled from lists of its entries."""

    order = 2
    is_mirrored = False
    is_large = False  # no matrix is spared any part of the search for its size
    aspect = 1.0  # the root of the number of rows over that of columns

    def __init__(self, n: int) -> None:
        self.mask = upper_triangle(n)
        self.array = np.zeros((n, n), dtype=np.float32)
        self.n = n  # the length of a vector
        self.span: float = n  # the pattern of an evenly spread unit vector has entries of size 1 / span
        self.threshold = sqrt(n)  # the multiple of that pattern from which PCA sees it in noise of variance 1

    def degree(self, count: int) -> float:
        """The number of entries in a row, if `count` are seen in all."""
        return 2 * count / self.n

    def pairs_at(self, positions: Array) -> Array:
        """The two indices of the entries at these increasing positions in the list, as a 2 x m array."""
        return pair_at(positions, self.n)

    def places(self, pairs: Array) -> Array:
        """Where those entries lie in the flattened array."""
        return pairs[0] * self.n + pairs[1]

    @contextmanager
    def without(self, pairs: Array, seen: Array) -> Iterator[None]:
        """Meanwhile, the matrix held has zeros for these entries."""
        flat, at = self.array.reshape(-1), self.places(pairs)
        saved, flat[at] = flat[at], 0
        yield
        flat[at] = saved

    def leveled(self, values: Array, seen: Array) -> Array:
        """The values as they are, since the columns of a symmetric matrix have no levels of their own."""
        return values

    def scorable(self, positions: Array) -> Array:
        """Of a fold's entries, those that can be scored: all."""
        return positions

    def contrasts(self, held: Array, pairs: Array) -> Array:
        """A fold's entries as they are, since no level of a column has to be canceled."""
        return held

    def fill(self, values: Array) -> None:
        self.array[self.mask] = values

    def product(self, v: Array, factor: float = 1.0) -> Array:
        """With a vector, or with each row of a matrix."""
        return ssymv(factor, self.array.T, v, lower=1) if v.ndim == 1 else ssymm(factor, self.array.T, v.T, lower=1).T

    def heaviest_rows(self, count: int) -> Array:
        """Unit vectors along the indices of the rows of largest norm."""
        norms = np.einsum("ij,ij->i", self.array, self.array) + np.einsum("ij,ij->j", self.array, self.array)
        return (np.argsort(norms)[-count:, None] == np.arange(len(norms))).astype(np.float32)

    def row_sums(self, values: Array) -> Array:
        """Of the matrix with these entries, which replaces the one held."""
        self.fill(values)
        return self.product(np.ones(len(self.array), dtype=np.float32))

    def sums_of(self, effects: Array) -> Array:
        """The list of effects[i] + effects[j]."""
        effects = effects.astype(np.float32)
        return np.add.outer(effects, effects)[self.mask]

    def products_of(self, vector: Array) -> Array:
        """The list of vector[i] * vector[j]."""
        vector = vector.astype(np.float32)
        return np.outer(vector, vector)[self.mask]
