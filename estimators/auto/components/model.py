"""The directions found so far, as one matrix of low rank that is fitted to a symmetric matrix or a table."""

import copy
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...data.triangle import Triangle
from ...linalg.spectral import unit
from ..judging.tails import without_even_tails

ROUNDING = 1e-6  # residuals this small, relative to the entries, are no noise
TINY = 1e-300  # stands for a divisor that is 0
_CORE_STEPS = 2


class LowRank:
    """The entries seen are `left @ core @ right.T`, a background, and noise.

    Both factors have orthonormal columns, one for each direction, and in a symmetric matrix they are equal. The
    background is a constant with row effects there, and a level for each column in a table. Without `center` there
    is none.
    """

    def __init__(self, entries: Entries, layout: Triangle | Rectangle, center: bool) -> None:
        self.entries, self.layout, self.center = entries, layout, center
        self.is_symmetric = isinstance(layout, Triangle)
        self.data, self.seen = self.dense(entries.values), self.dense(entries.seen)
        self.threshold = (self.data.size / self.seen.mean() ** 2) ** 0.25  # of PCA, in noise of variance 1
        self.left, self.right = (np.zeros((side, 0)) for side in self.data.shape)
        self.core = np.zeros((0, 0))
        self.moved = np.zeros(0, dtype=bool)  # which vectors are no longer those of their searches
        self.scales = np.ones(len(self.right))  # by which the columns of a table have since been divided
        self.noise = 1.0  # its standard deviation
        self.ordinary_noise = 1.0  # the same, without tails as heavy as Cauchy's

    @property
    def rank(self) -> int:
        return len(self.core)

    @property
    def is_exact(self) -> bool:
        return self.noise < ROUNDING

    @property
    def heights(self) -> Array:
        """The fitted strengths, in units of the threshold of PCA, with any noise that the vectors have fitted."""
        return np.diagonal(self.core) / (max(self.noise, ROUNDING / 100) * self.threshold)

    def copy(self) -> "LowRank":
        """One that can be fitted further without changing this one. The data are shared."""
        other = copy.copy(self)
        other.left, other.right, other.core, other.moved = map(np.copy, (self.left, self.right, self.core, self.moved))
        return other

    def sides(self, vector: Array) -> tuple[Array, Array]:
        """The unit vectors of the rows and of the columns, in the one vector that a search gives."""
        if self.is_symmetric:
            return unit(vector), unit(vector)
        return unit(vector[: len(self.left)]), unit(vector[len(self.left) :])

    def vector(self, index: int) -> Array:
        """A direction, as a search of the original entries gives it."""
        if self.is_symmetric:
            return self.left[:, index]
        return np.concatenate([self.left[:, index], unit(self.scales * self.right[:, index])]) / sqrt(2)

    def share_in_span(self, vector: Array) -> float:
        """How much of the vector is known already, beyond the share of a random one; on the side where that is more."""
        shares = []
        for basis, side in zip((self.left, self.right), self.sides(vector), strict=True):
            chance = self.rank / len(side)
            shares.append((float(np.square(side @ basis).sum()) - chance) / (1 - chance))
        return max(shares)

    def extend(self, vector: Array, rng: np.random.Generator) -> None:
        """Add the part of a direction that is orthogonal to the others, and fit the core anew."""
        of_rows, of_columns = self.sides(vector)
        if self.center:
            of_rows = of_rows - of_rows.mean()
        self.left = np.column_stack([self.left, new_part(self.left, of_rows, rng)])
        if self.is_symmetric:
            self.right = self.left
        else:
            self.right = np.column_stack([self.right, new_part(self.right, of_columns, rng)])
        self.core = np.pad(self.core, (0, 1))
        self.moved = np.append(self.moved, False)
        self._fit_core()

    def _fit_core(self) -> None:
        """By the linear score, so that it has nothing left to see within the span."""
        seen = self.entries.seen
        newest = self.listed(np.outer(self.left[:, -1], self.right[:, -1]))[seen]
        for _ in range(_CORE_STEPS):
            listed = self.listed(self.residuals())
            listed[seen] = without_even_tails(listed[seen], newest)
            ordinary = self.leveled(self.dense(listed))
            change = self.left.T @ ordinary @ self.right
            self.core += change * self.best_multiple(self.left @ change @ self.right.T, ordinary)
        self.noise = self.deviation(self.leveled(self.residuals()))
        self.ordinary_noise = min(self.deviation(ordinary), self.noise)

    def orthonormalize(self) -> None:
        """Without changing the product. Each vector gives way to those before it."""
        self.left, of_left = _orthonormal(self.left)
        self.right, of_right = (self.left, of_left) if self.is_symmetric else _orthonormal(self.right)
        self.core = of_left @ self.core @ of_right.T

    def diagonalize(self, among: Array) -> None:
        """Turn these vectors to the eigenvectors, or the singular vectors, within their span."""
        if len(among) < 2:
            return
        block = np.ix_(among, among)
        of_left, of_right = np.eye(self.rank), np.eye(self.rank)
        of_left[block], _, of_right[block] = self.truncated(self.core[block], len(among))
        self.left, self.right = self.left @ of_left, self.right @ of_right
        self.core = of_left.T @ self.core @ of_right
        self.moved[among] = True

    def truncated(self, matrix: Array, rank: int) -> tuple[Array, Array, Array]:
        """The left factor, the diagonal core and the right factor of the nearest matrix of this rank."""
        if self.is_symmetric:
            values, vectors = np.linalg.eigh(matrix)
            kept = np.argsort(-np.abs(values))[:rank]
            return vectors[:, kept], np.diag(values[kept]), vectors[:, kept]
        left, values, right = np.linalg.svd(matrix)
        return left[:, :rank], np.diag(values[:rank]), right[:rank].T

    def residuals(self) -> Array:
        """The background and the noise, with 0 where an entry is not seen."""
        return (self.data - self.left @ self.core @ self.right.T) * self.seen

    def leveled(self, matrix: Array) -> Array:
        """Without the background. In a symmetric matrix with gaps, a small part of it stays."""
        if not self.center:
            return matrix
        levels = self.column_means(matrix)
        if self.is_symmetric:
            levels = np.add.outer(levels, levels) - matrix.sum() / self.seen.sum()
        return (matrix - levels) * self.seen

    def column_means(self, matrix: Array) -> Array:
        return matrix.sum(axis=0) / np.maximum(self.seen.sum(axis=0), 1)

    def best_multiple(self, change: Array, residuals: Array) -> float:
        """The multiple of the change that fits the residuals best."""
        change = change * self.seen
        return float(np.vdot(change, residuals)) / max(float(np.vdot(change, change)), TINY)

    def deviation(self, residuals: Array) -> float:
        """That of the noise, of which each fitted coordinate has taken one degree of freedom."""
        freedom = self.seen.sum() - self.rank * (sum(self.data.shape) - self.rank)
        return sqrt(float(np.vdot(residuals, residuals)) / max(freedom, 1))

    def dense(self, values: Array) -> Array:
        """The matrix with this list of entries."""
        if not isinstance(self.layout, Triangle):
            return values.reshape(self.layout.array.shape)
        upper = np.zeros(self.layout.mask.shape, dtype=values.dtype)
        upper[self.layout.mask] = values
        return upper + upper.T

    def listed(self, matrix: Array) -> Array:
        """A new list of the matrix's entries."""
        return matrix[self.layout.mask] if isinstance(self.layout, Triangle) else matrix.flatten()


def new_part(basis: Array, vector: Array, rng: np.random.Generator) -> Array:
    """The unit vector along what is orthogonal to the orthonormal columns; a random one, if nothing is."""
    part = vector - basis @ (vector @ basis)
    if np.linalg.norm(part) < ROUNDING:
        return new_part(basis, rng.standard_normal(len(vector)), rng)
    return unit(part - basis @ (part @ basis))


def unfitted(basis: Array) -> Array:
    """For each coordinate, the share of its noise that is orthogonal to the basis: one less its leverage."""
    return np.maximum(1 - np.square(basis).sum(axis=1), ROUNDING)


def _orthonormal(vectors: Array) -> tuple[Array, Array]:
    """The QR factors that keep each column's sign."""
    basis, triangle = np.linalg.qr(vectors)
    signs = np.copysign(1, np.diagonal(triangle))
    return basis * signs, signs[:, None] * triangle
