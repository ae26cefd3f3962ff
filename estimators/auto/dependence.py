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
_SLACK = 0.02  # of the spectrum's spread: it lets through a singular matrix that was rounded for a file
_NULL_SKEW = sqrt(6)  # the standard deviation of n times the skewness of the spectrum, for independent entries


def is_dependent(Y: Array, seen: Array | None = None) -> bool:
    """`is_gram`; or `is_skewed`, where entries are missing or the diagonal is erased. `seen` marks what is there."""
    return is_gram(Y, seen) or ((seen is not None or not np.diagonal(Y).any()) and is_skewed(Y, seen))


def is_gram(Y: Array, seen: Array | None = None) -> bool:
    """Whether Y is positive semidefinite in the way of inner products, and not just by a large diagonal."""
    block = _block(Y)
    if seen is not None:
        block = np.where(_block(seen), block, 0)
        rows = _complete_rows(_block(seen), diagonal=bool(np.diagonal(block).any()))
        # In a small part a large diagonal is easily taken for inner products, unless its ones speak for them.
        if len(rows) < min(0.75 * len(block), 12 if np.allclose(block[rows, rows], 1) else np.inf):
            return False
        block = block[np.ix_(rows, rows)]
    if not np.diagonal(block).any():
        return _is_erased_correlation(block)
    if (np.diagonal(block) < 0).any() or block[np.diagonal(block) == 0].any():
        return False
    rows = np.flatnonzero(np.diagonal(block))
    n, lengths = len(rows), np.sqrt(block[rows, rows])
    with np.errstate(over="ignore"):
        cosines = block[np.ix_(rows, rows)] / lengths / lengths[:, None]
    if n < 3 or np.abs(cosines).max() > 1 + 1e-6:
        return False
    spread = float(cosines[~np.eye(n, dtype=bool)].std())  # the cosines of m samples spread as 1 / sqrt(m)
    # Cosines of +-1 are a spike without noise.
    if spread < 1e-4 or np.abs(cosines).min() > 1 - 1e-9 or eigvalsh(cosines)[0] < -_SLACK * spread * sqrt(n):
        return False
    # Marchenko and Pastur's law has skewness sqrt(n / m). Where that would be plain to see and is not there, the
    # matrix is independent noise with a large diagonal.
    z, prominence = _bulk_skew(cosines)
    return n**1.5 * spread / _NULL_SKEW < 12 or z > 4 or (spread * sqrt(n) > 1 and prominence > 5) or n < 30


def _is_erased_correlation(Y: Array) -> bool:
    """Whether ones on the diagonal would make Y a correlation matrix, of samples few enough for that to matter."""
    n = len(Y)
    if n < 6 or not 0.5 / n**1.5 < np.abs(Y).max() < 1 - 1e-9:
        return False
    spectrum = eigvalsh(Y, check_finite=False) + 1
    spread = float(spectrum[: -1 - n // 30].std())  # sqrt(n / m) from m samples, and so is the skewness
    if spectrum[0] < -_SLACK * spread or n * spread < _NULL_SKEW:
        return False
    # A semicircle this wide would reach below zero, and a narrower one would not just touch it twice.
    return bool(spread > 0.65 or spectrum[1] < _SLACK * spread or _bulk_skew(Y)[0] > max(n * spread / 8, 2))


def is_skewed(Y: Array, seen: Array | None = None) -> bool:
    """Whether the bulk of the spectrum is lopsided, as a Gram matrix's is even with its diagonal erased."""
    block = _block(Y)
    seen = ~np.eye(len(block), dtype=bool) & (True if seen is None else _block(seen))
    z, prominence = _bulk_skew(block, seen)
    if abs(z) <= 5 or prominence >= 5:
        return False
    # Clipping spreads a spike that dwarfs the noise over a lopsided bulk of its own.
    block = np.where(seen, block / np.abs(block[seen]).max(), 0)
    squares = eigvalsh(np.where(seen, block - block[seen].mean(), 0), check_finite=False) ** 2
    return bool(squares.max() < 0.6 * squares.sum())


def _block(Y: Array) -> Array:
    step = ceil(len(Y) / _ROWS)
    return Y[::step, ::step]


def _complete_rows(seen: Array, diagonal: bool) -> Array:
    """The indices of a principal submatrix without gaps, found by dropping the row with the most, again and again."""
    gaps = ~seen
    np.fill_diagonal(gaps, np.diagonal(gaps) & diagonal)
    counts = gaps.sum(axis=1)
    while counts[row := counts.argmax()] > 0:
        counts -= gaps[row]
        counts[row] = -1
    return np.flatnonzero(counts == 0)


def _bulk_skew(Y: Array, seen: Array | None = None) -> tuple[float, float]:
    """The z-score of the skewness without the extreme eigenvalues, and how far the most extreme one stands out."""
    n = len(Y)
    off = ~np.eye(n, dtype=bool) if seen is None else seen & ~np.eye(n, dtype=bool)
    if n < 12 or not off.any():
        return 0.0, 1.0
    values = Y[off] / 2 - np.median(Y[off]) / 2
    values /= np.quantile(np.abs(values), 0.9) or np.abs(values).max() or 1
    values = clipping(np.clip(values, -1e3, 1e3)).function(values)
    F = np.zeros((n, n), dtype=np.float32)
    F[off] = values - values.mean()
    trim = 1 + n // 60 if n < 240 else 5
    spectrum = eigvalsh(F, check_finite=False).astype(float)
    if spectrum[trim:-trim].std() <= 1e-5 * np.abs(spectrum).max():
        return 0.0, np.inf
    z, sizes = _skew(spectrum[trim:-trim]), np.sort(np.abs(spectrum))
    if abs(z) > 2:  # rows of unequal noise scatter the skewness, so it must remain when they are made equal
        loads = np.einsum("ij,ij->i", F, F)
        scales = np.sqrt(np.maximum(loads / loads.mean(), 0.1))
        equalized = eigvalsh(F / np.outer(scales, scales), check_finite=False).astype(float)
        z = min(z, _skew(equalized[trim:-trim]), key=abs)
    return z, float(sizes[-1] / sizes[-trim - 1])


def _skew(bulk: Array) -> float:
    """Marchenko and Pastur's law has the kurtosis 2 + skewness^2. Sparse noise has more, and scatters more."""
    standard = (bulk - bulk.mean()) / max(bulk.std(), 1e-30)
    skewness, kurtosis = float(np.mean(standard**3)), float(np.mean(standard**4))
    return len(bulk) * skewness / (_NULL_SKEW * max((kurtosis - skewness**2) / 2, 1) ** 1.5)
