"""Recognizing correlation, covariance and Gram matrices, whose dependent entries make noise look like a spike."""

from math import ceil, sqrt

import numpy as np
from scipy.linalg import eigvalsh

from ..inputs import Array
from .transforms import clipping

GRAM = (
    "the matrix looks like a correlation, covariance or Gram matrix: its entries are dependent, and pure noise "
    "there looks like a spike, so its significance cannot be judged from the matrix alone"
)
_ROWS = 1000  # of the principal submatrix that is examined
_NULL_SKEW = sqrt(6)  # the standard deviation of n times the skewness of the spectrum, for independent entries


def is_gram(Y: Array) -> bool:
    """Whether Y is positive semidefinite in the way of inner products, and not just by a large diagonal."""
    block = _block(Y)
    if (np.diagonal(block) < 0).any() or block[np.diagonal(block) == 0].any():
        return False
    rows = np.flatnonzero(np.diagonal(block))
    n, lengths = len(rows), np.sqrt(block[rows, rows])
    with np.errstate(over="ignore"):
        cosines = block[np.ix_(rows, rows)] / lengths / lengths[:, None]
    if n < 3 or np.abs(cosines).max() > 1 + 1e-6:
        return False
    spread = float(cosines[~np.eye(n, dtype=bool)].std())  # the cosines of m samples spread as 1 / sqrt(m)
    # Cosines of +-1 are a spike without noise. The slack lets through a singular matrix that was rounded for a file.
    if spread < 1e-4 or np.abs(cosines).min() > 1 - 1e-9 or eigvalsh(cosines)[0] < -0.02 * spread * sqrt(n):
        return False
    # Marchenko and Pastur's law has skewness sqrt(n / m). Where that would be plain to see and is not there, the
    # matrix is independent noise with a large diagonal.
    z, prominence = _bulk_skew(cosines)
    return n**1.5 * spread / _NULL_SKEW < 12 or z > 4 or (spread * sqrt(n) > 1 and prominence > 5) or n < 30


def is_skewed(Y: Array) -> bool:
    """Whether the bulk of the spectrum is lopsided, as a Gram matrix's is even with its diagonal erased."""
    z, prominence = _bulk_skew(_block(Y))
    return abs(z) > 5 and prominence < 5


def _block(Y: Array) -> Array:
    step = ceil(len(Y) / _ROWS)
    return Y[::step, ::step]


def _bulk_skew(Y: Array) -> tuple[float, float]:
    """The z-score of the skewness without the extreme eigenvalues, and how far the most extreme one stands out."""
    n = len(Y)
    if n < 12:
        return 0.0, 1.0
    off = ~np.eye(n, dtype=bool)
    values = Y[off] / 2 - np.median(Y[off]) / 2
    values /= np.quantile(np.abs(values), 0.9) or np.abs(values).max() or 1
    values = clipping(np.clip(values, -1e3, 1e3)).function(values)
    F = np.zeros((n, n), dtype=np.float32)
    F[off] = values - values.mean()
    spectrum = eigvalsh(F, check_finite=False).astype(float)
    trim = 1 + n // 60 if n < 240 else 5
    bulk = spectrum[trim:-trim] - spectrum[trim:-trim].mean()
    if bulk.std() <= 1e-5 * np.abs(spectrum).max():
        return 0.0, np.inf
    sizes = np.sort(np.abs(spectrum))
    return float((bulk**3).sum() / bulk.std() ** 3 / _NULL_SKEW), float(sizes[-1] / sizes[-trim - 1])
