"""The directions found so far, fitted together to a matrix or a table, and what they leave for the next search."""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries, tame
from ...data.rectangle import Rectangle
from ...data.triangle import Triangle
from ...linalg.spectral import unit
from ..confidence.fields import fit_confidence
from ..judging.rows import fit_row_effects, rows_differ
from ..judging.tails import without_even_tails

STRONG = 5.0  # the snr from which least squares cannot be drawn off by a few large entries
ROUNDING = 1e-6  # residuals this small, relative to the entries, are no noise
_HUGE = 1e100  # for a wild entry that has overflowed
_CORE_STEPS = 2
_MOST_STEPS = 200  # of the descent that moves the vectors
_SETTLED = 1e-3  # a step that removes less than this share of the squared residuals is the last
_AS_NOISE = (0.7, 1.25)  # the range of what least squares gains from a perfect vector, in units of its expectation
_WEIGHINGS = 3  # rounds in which a table's columns are put on the scale of their noise
_MOST_FACTOR = 10  # by which one of them changes a scale
_ABSORBED = 0.3  # the share of the noise along a vector from which it is replaced


class LowRank:
    """The entries seen are `left @ core @ right.T`, a background, and noise.

    Both factors have orthonormal columns, and in a symmetric matrix they are equal. The background is a constant with
    row effects there, and a level for each column in a table. Without `center` there is none.
    """

    def __init__(self, entries: Entries, layout: Triangle | Rectangle, center: bool) -> None:
        self.entries, self.layout, self.center = entries, layout, center
        self.is_symmetric = isinstance(layout, Triangle)
        self.data, self.seen = self._dense(entries.values), self._dense(entries.seen)
        self.left, self.right = (np.zeros((side, 0)) for side in self.data.shape)
        self.core = np.zeros((0, 0))
        self.scales = np.ones(len(self.right))  # by which the columns of a table have since been divided
        self.noise = self.ordinary_noise = 1.0  # the second is without tails as heavy as Cauchy's
        self.threshold = (self.data.size / self.seen.mean() ** 2) ** 0.25  # of PCA, in noise of variance 1
        self.moved = np.zeros(0, dtype=bool)  # which vectors are no longer those of their searches

    @property
    def rank(self) -> int:
        return len(self.core)

    @property
    def is_exact(self) -> bool:
        return self.noise < ROUNDING

    @property
    def heights(self) -> Array:
        """The strengths, in units of the threshold of PCA."""
        return np.diagonal(self.core) / (max(self.noise, ROUNDING / 100) * self.threshold)

    def sides(self, vector: Array) -> tuple[Array, Array]:
        """The unit vectors of the rows and of the columns."""
        if self.is_symmetric:
            return unit(vector), unit(vector)
        return unit(vector[: len(self.left)]), unit(vector[len(self.left) :])

    def vector(self, index: int) -> Array:
        """As a search of the original entries gives it."""
        if self.is_symmetric:
            return self.left[:, index]
        return np.concatenate([self.left[:, index], unit(self.scales * self.right[:, index])]) / sqrt(2)

    def confidence(self, index: int) -> Array:
        """For each row, the chance that its sign is right in a direction that least squares has fitted."""
        of_rows, of_columns = self.left[:, index], self.right[:, index]
        residuals = self._leveled(self._residuals())
        return fit_confidence(residuals, self.seen, of_rows, of_columns, strength=float(self.core[index, index]))

    def share_in_span(self, vector: Array) -> float:
        """How much of the vector is known already, beyond the share of a random one; on the side where that is more."""
        shares = []
        for basis, side in zip((self.left, self.right), self.sides(vector), strict=True):
            chance = self.rank / len(side)
            shares.append((float(np.square(side @ basis).sum()) - chance) / (1 - chance))
        return max(shares)

    def extend(self, vector: Array, rng: np.random.Generator) -> None:
        """By the part of a direction that is orthogonal to the others."""
        of_rows, of_columns = self.sides(vector)
        self.left = _extended(self.left, of_rows, self.center, rng)
        self.right = self.left if self.is_symmetric else _extended(self.right, of_columns, False, rng)
        self.core = np.pad(self.core, (0, 1))
        self.moved = np.append(self.moved, False)

    def fit_core(self) -> None:
        """By the linear score, so that it has nothing left to see within the span."""
        newest = self._listed(np.outer(self.left[:, -1], self.right[:, -1]))[self.entries.seen]
        for _ in range(_CORE_STEPS):
            listed = self._listed(self._residuals())
            listed[self.entries.seen] = without_even_tails(listed[self.entries.seen], newest)
            ordinary = self._leveled(self._dense(listed))
            change = self.left.T @ ordinary @ self.right
            self.core += change * self._step(self.left @ change @ self.right.T, ordinary)
        self.noise = self._deviation(self._leveled(self._residuals()))
        self.ordinary_noise = min(self._deviation(ordinary), self.noise)

    def fit_strong_vectors(self) -> None:
        """By least squares, unless they are better already, as a transform can make them.

        Each was found with the others for noise, and the least error in a strong one outweighs a weak one.
        """
        for _ in range(1 if self.is_symmetric else _WEIGHINGS):
            strong = self._strong()
            if not len(strong) or self.is_exact:
                return
            if not self.is_symmetric:
                self._weigh_columns()
                self._diagonalize(strong)
            self._descend(strong)

    def _strong(self) -> Array:
        """In a small matrix, many equal spikes hide each other's strength for longer."""
        least = min(STRONG, sqrt(max(self.data.shape)) / 2)
        return np.flatnonzero(self.moved | (np.abs(self.heights) > least))

    def _weigh_columns(self) -> None:
        """A column's scale was that of spike and noise together. Least squares needs that of the noise."""
        residuals = self._leveled(self._residuals())
        scales = np.abs(residuals).sum(axis=0) / np.maximum(self.seen.sum(axis=0), 1) / np.sqrt(_unfitted(self.right))
        scales = np.clip(scales / (np.median(scales) or 1), 1 / _MOST_FACTOR, _MOST_FACTOR)
        self.scales *= scales
        self.data = self.data / scales
        self.right = self.right / scales[:, None]
        self.orthonormalize()
        self.noise = self.ordinary_noise = self._deviation(residuals / scales)

    def _descend(self, strong: Array) -> None:
        block = np.ix_(strong, strong)
        left, core, right = self.left[:, strong], self.core[block], self.right[:, strong]
        residuals = self._leveled(self._residuals())
        before = after = float(np.square(residuals).sum())
        for _ in range(_MOST_STEPS):
            fitted = left @ core @ right.T
            left, core, right = self._descended(left, core, right, residuals)
            residuals = self._leveled(residuals + (fitted - left @ core @ right.T) * self.seen)
            last, after = after, float(np.square(residuals).sum())
            if last - after < _SETTLED * last or self._deviation(residuals) < ROUNDING / 100:
                break
        from_noise = len(strong) * sum(self.data.shape) * self._deviation(residuals) ** 2
        low, high = _AS_NOISE
        if low * from_noise < before - after < high * from_noise and not self.moved.any():
            return
        self.left[:, strong], self.right[:, strong], self.core[block] = left, right, core
        self.moved[strong] = True
        self.orthonormalize()
        self.noise = self._deviation(residuals)
        self.ordinary_noise = min(self.ordinary_noise, self.noise)

    def orthonormalize(self) -> None:
        """Without changing the product. Each vector gives way to those before it."""
        self.left, of_left = _orthonormal(self.left)
        self.right, of_right = (self.left, of_left) if self.is_symmetric else _orthonormal(self.right)
        self.core = of_left @ self.core @ of_right.T

    def rest(self, rng: np.random.Generator) -> Entries:
        """The entries for the next search."""
        residuals = self._residuals()
        if self.center and not self.is_symmetric and len(self._strong()):  # the levels were the strong spikes' own
            medians = np.ma.median(np.ma.array(residuals, mask=~self.seen), axis=0).filled(0)
            residuals = (residuals - medians) * self.seen
        rest = self._tamed(residuals + self._absorbed_noise(self._leveled(residuals), rng))
        if self.center and self.is_symmetric and rest.scale:
            return fit_row_effects(rest, self.layout).rest
        return rest

    def restore_means(self, rows_may_differ: bool) -> tuple[float, Array | None]:
        """Give the vectors of a symmetric matrix their means. Return the constant, and any row effects of their own.

        If x = y + m, then x x' is y y' plus the row effects m y and the constant m^2.
        """
        residuals = self._residuals()
        rest = self._tamed(residuals)
        if not rest.scale:
            return rest.offset, None
        fit = fit_row_effects(rest, self.layout)
        along = fit.effects @ self.left
        own = fit.effects - self.left @ along
        if rows_may_differ and own.std() > 10 * ROUNDING:
            with_own = fit.rest.scale * fit.rest.values + self.layout.sums_of(own) * rest.seen
            if rows_differ(with_own, rest.seen, self.layout):
                return fit.rest.offset, fit.effects
        means = np.linalg.lstsq(self.core, along, rcond=ROUNDING)[0]
        constant = fit.rest.offset - float(means @ self.core @ means)
        self.left = self.right = self.left + means
        self.orthonormalize()
        self._diagonalize(np.flatnonzero(self.moved))
        return constant, None

    def _diagonalize(self, among: Array) -> None:
        """Turn these vectors to the eigenvectors, or the singular vectors, within their span."""
        if len(among) < 2:
            return
        block = np.ix_(among, among)
        of_left, of_right = np.eye(self.rank), np.eye(self.rank)
        of_left[block], _, of_right[block] = self._decomposed(self.core[block], len(among))
        self.left, self.right = self.left @ of_left, self.right @ of_right
        self.core = of_left.T @ self.core @ of_right
        self.moved[among] = True

    def _decomposed(self, matrix: Array, rank: int) -> tuple[Array, Array, Array]:
        """The two factors and the diagonal core of the nearest matrix of this rank."""
        if self.is_symmetric:
            values, vectors = np.linalg.eigh(matrix)
            kept = np.argsort(-np.abs(values))[:rank]
            return vectors[:, kept], np.diag(values[kept]), vectors[:, kept]
        left, values, right = np.linalg.svd(matrix)
        return left[:, :rank], np.diag(values[:rank]), right[:rank].T

    def _descended(self, left: Array, core: Array, right: Array, residuals: Array) -> tuple[Array, Array, Array]:
        """One step of steepest descent among the matrices of this rank (Vandereycken)."""
        by_row, by_column = residuals @ right, residuals.T @ left
        gradient = by_row @ right.T + left @ (by_column - right @ (right.T @ by_column)).T
        target = left @ core @ right.T + self._step(gradient, residuals) * gradient
        rows = np.linalg.qr(np.hstack([left, by_row]))[0]
        columns = rows if self.is_symmetric else np.linalg.qr(np.hstack([right, by_column]))[0]
        row_mixes, core, column_mixes = self._decomposed(rows.T @ target @ columns, len(core))
        return rows @ row_mixes, core, columns @ column_mixes

    def _absorbed_noise(self, residuals: Array, rng: np.random.Generator) -> Array:
        """Fresh noise for that which the vectors have fitted.

        Residuals that are orthogonal to a vector depend on each other, and so would predict held-out entries.
        """

        def along(basis: Array, matrix: Array) -> Array:
            variances = np.square(matrix) @ (np.square(basis) / _unfitted(basis)[:, None])
            absorbed = 1 - np.square(matrix @ basis).sum(axis=0) / np.maximum(variances.sum(axis=0), 1e-300)
            sizes = np.sqrt(variances * np.where(absorbed > _ABSORBED, absorbed, 0))
            return (sizes * rng.standard_normal(sizes.shape)) @ basis.T

        by_row = along(self.right, residuals)
        by_column = by_row if self.is_symmetric else along(self.left, residuals.T)
        return (by_row + by_column.T) * self.seen

    def _tamed(self, residuals: Array) -> Entries:
        """With the wild entries back in their places, to be set aside again."""
        values, seen = self._listed(residuals), self.entries.seen.copy()
        scales = self.scales[self.entries.wild_at % len(self.scales)]
        values[self.entries.wild_at] = np.clip(self.entries.wild_values, -_HUGE, _HUGE) / scales
        seen[self.entries.wild_at] = True
        return tame(values, round(sqrt(self.data.size)), seen=seen, center=self.center, pairs=self.is_symmetric)

    def _residuals(self) -> Array:
        return (self.data - self.left @ self.core @ self.right.T) * self.seen

    def _leveled(self, matrix: Array) -> Array:
        """Without the background. In a symmetric matrix with gaps, a small part of it stays."""
        if not self.center:
            return matrix
        levels = matrix.sum(axis=0) / np.maximum(self.seen.sum(axis=0), 1)
        if self.is_symmetric:
            levels = np.add.outer(levels, levels) - matrix.sum() / self.seen.sum()
        return (matrix - levels) * self.seen

    def _step(self, change: Array, residuals: Array) -> float:
        """The multiple of the change that fits the residuals best."""
        change = change * self.seen
        return float(np.vdot(change, residuals)) / max(float(np.vdot(change, change)), 1e-300)

    def _deviation(self, residuals: Array) -> float:
        """Of the noise, of which each fitted coordinate has taken one degree of freedom."""
        freedom = self.seen.sum() - self.rank * (sum(self.data.shape) - self.rank)
        return sqrt(float(np.vdot(residuals, residuals)) / max(freedom, 1))

    def _dense(self, values: Array) -> Array:
        if not isinstance(self.layout, Triangle):
            return values.reshape(self.layout.array.shape)
        upper = np.zeros(self.layout.mask.shape, dtype=values.dtype)
        upper[self.layout.mask] = values
        return upper + upper.T

    def _listed(self, matrix: Array) -> Array:
        return matrix[self.layout.mask] if isinstance(self.layout, Triangle) else matrix.flatten()


def new_part(basis: Array, vector: Array, rng: np.random.Generator) -> Array:
    """The unit vector along what is orthogonal to the orthonormal columns; a random one, if nothing is."""
    part = vector - basis @ (vector @ basis)
    if np.linalg.norm(part) < ROUNDING:
        return new_part(basis, rng.standard_normal(len(vector)), rng)
    return unit(part - basis @ (part @ basis))


def _extended(basis: Array, vector: Array, center: bool, rng: np.random.Generator) -> Array:
    return np.column_stack([basis, new_part(basis, vector - vector.mean() if center else vector, rng)])


def _unfitted(basis: Array) -> Array:
    """For each coordinate, the share of its noise that is orthogonal to the basis: one less its leverage."""
    return np.maximum(1 - np.square(basis).sum(axis=1), ROUNDING)


def _orthonormal(vectors: Array) -> tuple[Array, Array]:
    """The QR factors that keep each column's sign."""
    basis, triangle = np.linalg.qr(vectors)
    signs = np.copysign(1, np.diagonal(triangle))
    return basis * signs, signs[:, None] * triangle
