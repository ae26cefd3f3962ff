"""Whether the entries of a matrix depend on each other, once its few outstanding directions are taken out.

If they do, as inner products do, then every direction at the edge of the spectrum predicts held-out entries, and that
proves no spike. The sums of products along cycles of length 3 and 4 show it: for independent entries of any laws
and scales they have mean zero, and a variance that the squared entries give.
"""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import sgemm

from ...core.inputs import Array
from ...data.entries import quantiles
from ...data.transforms import clipping
from .holdout import Score

CROWDED = (
    "the data cannot tell whether this is a spike: a great many directions predict held-out entries about as well, "
    "as they do where entries are dependent or the signal is of high rank"
)
NULL_SKEW = sqrt(6)  # the standard deviation of n times the spectrum's skewness, for independent entries of one law
_ROWS = 500  # of the principal submatrix that is examined
_FEWEST = 10  # rows, below which there is no bulk to speak of
_GAP = 0.15  # in radii of the bulk: no narrower gap sets outliers apart
_VANISHING = 0.05  # a bulk with less than this share of the variance is no noise, but rounding and clipping
# In standard errors of a sum over cycles.
_CHANCE = 0.5  # so much is not held against a spike
_DEPENDENT = 3.0  # from here on, a spike must stand clear of the whole bulk
BEYOND_DOUBT = 5.0


@dataclass(frozen=True)
class Bulk:
    """The shape of a spectrum without its outliers, in units where a semicircle ends at 2."""

    rows: int
    skew: Score  # the third free cumulant, from triangles
    excess: Score  # the fourth, from squares
    share: float  # of the variance
    leading: float  # the share that the most extreme eigenvalue holds
    outliers: tuple[float, ...]  # their magnitudes, largest first

    @classmethod
    def of(cls, Y: Array, seen: Array | None = None) -> "Bulk":
        """The diagonal is not read.

        >>> X = np.random.default_rng(0).standard_normal((100, 100))
        >>> Bulk.of(X + X.T).dependent, Bulk.of(X @ X.T).dependent
        (False, True)
        """
        block = principal_block(Y)
        n = len(block)
        seen = ~np.eye(n, dtype=bool) & (True if seen is None else principal_block(seen))
        F = _equalized(block, seen) if n >= _FEWEST and seen.any() else np.zeros(0)
        if not F.any():
            return cls(n, Score(0.0, 0.0), Score(0.0, 0.0), share=1.0, leading=0.0, outliers=())

        spectrum, vectors = eigh(F, check_finite=False, driver="evd")
        top, bottom = _outliers(spectrum[::-1]), _outliers(-spectrum)
        few = min(1 + n // 50, 5)  # spikes near the threshold leave no gap, so these go from each end in any case
        ends = np.r_[: max(bottom, few), n - max(top, few) : n]
        rest = (F - sgemm(1.0, vectors[:, ends] * spectrum[ends], vectors[:, ends], trans_b=1)) * seen
        variance = max(float(np.square(rest).sum()) / n, 1e-30)
        rest /= np.float32(sqrt(variance))

        triangles, squares = _cycles(rest)
        triangle_variance, square_variance = _cycles(rest * rest)
        lost_triangles, lost_squares = _taken_from_bulk(spectrum[ends] / sqrt(variance))
        sizes = np.abs(spectrum[np.r_[:bottom, n - top : n]]) / sqrt(variance)
        return cls(
            rows=n,
            skew=Score((triangles + lost_triangles) / n, sqrt(6 * max(triangle_variance, 0)) / n),
            excess=Score((squares + lost_squares) / n, sqrt(8 * max(square_variance, 0)) / n),
            share=variance * n / float(np.square(F).sum()),
            leading=float(np.square(spectrum).max() / np.square(spectrum).sum()),
            outliers=tuple(sorted(sizes.tolist(), reverse=True)),
        )

    @property
    def vanishes(self) -> bool:
        """Whether several outliers are all there is, as in the Gram matrix of a few samples."""
        return self.share < _VANISHING and len(self.outliers) >= 3 and self.outliers[1] > self.outliers[0] / 2

    @property
    def z(self) -> float:
        """By how many standard errors it departs from that of independent entries."""
        return np.inf if self.vanishes else max(abs(self.skew.z), self.excess.z)

    @property
    def dependent(self) -> bool:
        return self.z > _DEPENDENT

    def edge_score(self, n: int) -> float:
        """The held-out score of the edge of such a bulk in a matrix of n rows, in units of the whole matrix.

        It is 3 skew + 4 excess to first order. For entries that are plainly dependent, it is taken to be as much as
        it can be: the eigenvalue at which the bulk ends.
        """
        if self.vanishes:
            return np.inf
        allowance = 0 if self.dependent else _CHANCE
        skew = max(abs(self.skew.value) - allowance * self.skew.stderr, 0) * sqrt(n / self.rows)
        excess = max(self.excess.value - allowance * self.excess.stderr, 0) * n / self.rows
        edge = 2 + max(skew, sqrt(excess))
        return sqrt(self.share) * (edge if self.dependent else min(3 * skew + 4 * excess, edge))


def principal_block(Y: Array) -> Array:
    """A principal submatrix that is small enough to diagonalize."""
    if len(Y) <= _ROWS:
        return Y
    rows = block_rows(len(Y))
    return Y[np.ix_(rows, rows)]


def block_rows(n: int) -> Array:
    """Scattered, since data can have a period, and the same in every call."""
    return np.sort(np.random.default_rng(0).permutation(n)[:_ROWS])


def _equalized(block: Array, seen: Array) -> Array:
    """The entries clipped and centered, with rows of about equal norm, in single precision."""
    upper = np.triu(seen)
    values = block[upper] / 2
    values -= quantiles(values, 0.5)[0]
    typical, largest = quantiles(np.abs(values), 0.9, 1)
    values /= typical or largest or 1
    values = clipping(np.clip(values, -1e3, 1e3)).function(values)
    F = np.zeros(block.shape, dtype=np.float32)
    F[upper] = values - values.mean()
    F = F + F.T
    loads = np.einsum("ij,ij->i", F, F)
    scales = np.sqrt(np.maximum(loads / (loads.mean() or 1), 0.1))
    return F / np.outer(scales, scales)


def _outliers(decreasing: Array) -> int:
    """How many of the eigenvalues lie beyond a clear gap; at most a fifth of them."""
    n = len(decreasing)
    heights = decreasing[: ceil(n / 5) + 1] - np.median(decreasing)
    # Gaps at the edge of a semicircle are of order n^(-2/3), and wider in the thin tail of a lopsided spectrum.
    chance = n ** (-2 / 3) * np.minimum(2 + np.arange(1, len(heights)), 7)
    clear = -np.diff(heights) > np.maximum(_GAP, chance) * heights[1:] + 1e-4 * np.abs(decreasing).max()
    return int(np.flatnonzero(clear)[-1]) + 1 if clear.any() else 0


def _taken_from_bulk(removed: Array) -> tuple[float, float]:
    """What the two sums lose, apart from any spike, when these eigenvalues are moved to zero.

    An eigenvalue t of the bulk adds 2 T_k(t / 2) to the sum over cycles of length k, for the Chebyshev polynomial T_k.
    An outlier s + 1/s adds s^k, which is the spike's, and s^-k, which soon vanishes.
    """
    t = np.clip(removed, -2, 2)
    beyond = np.maximum(np.abs(removed), 2)
    of_bulk = (2 / (beyond + np.sqrt(beyond**2 - 4))) ** 6  # 1 at the edge, and about s^-k / 2 further out
    return float(of_bulk @ (t**3 - 3 * t)), float(of_bulk @ (t**4 - 4 * t**2 + 2)) - 2 * len(removed)


def _cycles(A: Array) -> tuple[float, float]:
    """The sums of products along the closed walks through 3, and through 4, distinct rows; A has a zero diagonal."""
    paths, squares = sgemm(1.0, A.T, A.T).T, A * A  # transposed, so that BLAS needs no copies
    np.fill_diagonal(paths, 0)
    loads = squares.sum(axis=1, dtype=float)
    backtracking = loads @ loads - _inner(squares, squares)
    return _inner(paths, A), float(_inner(paths, paths) - backtracking)


def _inner(A: Array, B: Array) -> float:
    return float(np.einsum("ij,ij->i", A, B).sum(dtype=float))
