"""A tensor as the list of its free entries."""

import numpy as np

from ..core.inputs import Array, asymmetry
from ..models.spiked import symmetric_layout


class Orbits:
    """The free entries of a tensor, grouped by their sorted index. A symmetric tensor has one in each group."""

    def __init__(self, Y: Array, seen: Array | None) -> None:
        index, self.position = symmetric_layout(len(Y), Y.ndim)
        self.index, self.order = np.array(index), Y.ndim
        self.symmetric = not asymmetry(Y) and (seen is None or not asymmetry(seen))
        self.of = np.arange(len(index[0])) if self.symmetric else self.position.ravel()

    def free(self, Y: Array) -> Array:
        return Y[tuple(self.index)] if self.symmetric else Y.flatten()

    def tensor(self, values: Array) -> Array:
        """The symmetric tensor that holds the mean of each group."""
        means = values.astype(float) if self.symmetric else np.bincount(self.of, values) / np.bincount(self.of)
        return means[self.position]

    def row_sums(self, values: Array) -> Array:
        """For each index, the sum of the entries that hold it."""
        totals = np.bincount(self.of, values)
        return np.sum([np.bincount(axis, totals, len(self.position)) for axis in self.index], axis=0)

    def sums_of(self, effects: Array) -> Array:
        """The list of effects[i] + effects[j] + ..."""
        return effects[self.index].sum(axis=0)[self.of]

    def products_of(self, vector: Array) -> Array:
        """The list of vector[i] * vector[j] * ..."""
        return vector[self.index].prod(axis=0)[self.of]
