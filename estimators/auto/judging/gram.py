"""Recognizing correlation, covariance and Gram matrices, whose dependent entries make noise look like a spike."""

from math import sqrt

import numpy as np
from scipy.linalg import eigvalsh

from ...core.inputs import Array
from .bulk import BEYOND_DOUBT, CROWDED, NULL_SKEW, Bulk, principal_block

GRAM = (
    "the matrix looks like a correlation, covariance or Gram matrix: its entries are dependent, and pure noise "
    "there looks like a spike, so its significance cannot be judged from the matrix alone"
)
COMMON_FACTOR = (
    "a constant {:.3g} was removed from every entry: if these are correlations, it is a common factor, which "
    "center=False returns"
)
# How far below zero an eigenvalue may be, as a share of the spectrum's spread.
_SLACK = 0.02  # a singular matrix that was written to a file
_PAIRWISE_SLACK = 0.3  # correlations that were each computed from the samples that their two variables share
_EQUAL = 1e-4  # cosines that spread less than this come from a large diagonal, and not from samples
_PLAIN_SKEW = 12  # standard errors from which a Gram matrix's skewness cannot be missed
_DWARFS = 0.5  # of the variance, in one eigenvalue
_WIDEST_SEMICIRCLE = 0.65  # the spread beyond which independent entries surely give an eigenvalue below -1


def gram_offset(Y: Array, seen: Array | None = None) -> float | None:
    """0 for a matrix of inner products, 1 for one minus a correlation matrix, and None for any other.

    >>> C = np.corrcoef(np.random.default_rng(0).standard_normal((40, 30))).round(2)
    >>> gram_offset(C), gram_offset(1 - C), gram_offset(C - np.diag(np.arange(40)))
    (0.0, 1.0, None)
    """
    block = principal_block(Y)
    seen = np.ones(block.shape, dtype=bool) if seen is None else principal_block(seen)
    block = np.where(seen, block, 0)
    diagonal = np.diagonal(block)[np.diagonal(seen)]
    erased = _is_erased(block)
    if not erased and np.allclose(diagonal, 1):
        return 0.0 if _is_correlation(block, seen) else None

    rows = _complete_rows(seen, diagonal=not erased)
    if len(rows) < 0.75 * len(block):  # in a small part, a large diagonal is easily taken for inner products
        return None
    block = block[np.ix_(rows, rows)]
    if not erased:
        return 0.0 if _is_covariance(block) else None
    if _is_erased_correlation(block):
        return 0.0
    return 1.0 if _is_erased_correlation(1 - block - np.eye(len(block))) else None


def dependence(Y: Array) -> str:
    """Why the entries of Y cannot be taken for independent, if it has the look of inner products; else nothing."""
    if gram_offset(Y) is not None:
        return GRAM
    if not _is_erased(principal_block(Y)):
        return ""
    bulk = Bulk.of(Y)
    # A spike that dwarfs the noise is clipped into a lopsided bulk of its own, but stands far out of it.
    return CROWDED if bulk.z > BEYOND_DOUBT and bulk.leading < _DWARFS else ""


def may_be_correlations(Y: Array) -> bool:
    """Whether the entries have the range of correlations, or of one minus them, and no diagonal to decide by.

    With many samples, such a matrix cannot be told from one of independent entries.
    """
    block = principal_block(Y)
    low, high = block.min(), block.max()
    return _is_erased(block) and bool(low > -1 and high < 1 or low >= 0 and high < 2) and len(np.unique(block)) > 3


def _is_erased(Y: Array) -> bool:
    return bool(np.abs(np.diagonal(Y)).max() <= 1e-6 * np.abs(Y).max())  # 1 - C has the rounding of C there


def _is_correlation(C: Array, seen: Array) -> bool:
    """Whether C, which has ones on its diagonal, is positive semidefinite but for its rounding and its gaps."""
    n = len(C)
    off = ~np.eye(n, dtype=bool)
    values = C[seen & off]
    if n < 3 or not len(values) or np.abs(values).max() > 1 + 1e-6 or values.std() < _EQUAL:
        return False
    if np.allclose(values, values.round()):  # a signed network, or a spike without noise
        return False
    filled = np.where(off, np.where(seen, C, values.mean()), 1)
    gaps = 1 - len(values) / (n * n - n)
    slack = _PAIRWISE_SLACK * values.std() * sqrt(n) + _reach(values.std() * sqrt(gaps), n) + _rounding(C)
    return bool(eigvalsh(filled)[0] > -slack)


def _is_covariance(Y: Array) -> bool:
    """Whether Y is positive semidefinite in the way of inner products, and not just by a large diagonal."""
    if (np.diagonal(Y) < 0).any() or Y[np.diagonal(Y) == 0].any():
        return False
    rows = np.flatnonzero(np.diagonal(Y))
    n, lengths = len(rows), np.sqrt(Y[rows, rows])
    with np.errstate(over="ignore"):
        cosines = Y[np.ix_(rows, rows)] / lengths / lengths[:, None]
    if n < 3 or np.abs(cosines).max() > 1 + 1e-6 or np.abs(cosines).min() > 1 - 1e-9:  # ±1 is a spike without noise
        return False
    spread = float(cosines[~np.eye(n, dtype=bool)].std())
    if spread < _EQUAL or eigvalsh(cosines)[0] < -_SLACK * spread * sqrt(n):
        return False
    # The cosines of m samples spread as 1 / sqrt(m), and their spectrum has the skewness sqrt(n / m). Where that would
    # be plain to see and is not there, the matrix is independent noise with a large diagonal.
    bulk = Bulk.of(cosines)
    expected_skew = spread * sqrt(bulk.share * n) * n / NULL_SKEW
    return expected_skew < _PLAIN_SKEW or bulk.skew.z > 4 or bulk.vanishes


def _is_erased_correlation(Y: Array) -> bool:
    """Whether ones on the diagonal would make Y a correlation matrix, of samples few enough for that to matter."""
    n = len(Y)
    if n < 6 or not 0.5 / n**1.5 < np.abs(Y).max() < 1 - 1e-9:
        return False
    spectrum = eigvalsh(Y, check_finite=False) + 1
    spread = float(spectrum[: -1 - n // 30].std())  # sqrt(n / m) from m samples, and so is the skewness
    if spectrum[0] < -_SLACK * spread - min(_rounding(Y), spread / 8) or n * spread < NULL_SKEW:
        return False
    # A wide semicircle would reach below zero, and a narrower one would not just touch it twice.
    if spread > _WIDEST_SEMICIRCLE or spectrum[1] < _SLACK * spread:
        return True
    return Bulk.of(Y).skew.z > max(n * spread / 8, 2)


def _rounding(C: Array) -> float:
    """How far the rounding of correlations to a few decimals can have moved an eigenvalue."""
    for decimals in (1, 2, 3):
        if np.allclose(C, C.round(decimals), rtol=0, atol=1e-6):
            return _reach(10.0**-decimals / sqrt(12), len(C))
    return 0.0


def _reach(deviation: float, n: int) -> float:
    """A little more than the norm of a matrix of independent errors."""
    return 2.3 * deviation * sqrt(n)


def _complete_rows(seen: Array, diagonal: bool) -> Array:
    """The indices of a principal submatrix without gaps, found by dropping the row with the most, again and again."""
    gaps = ~seen
    np.fill_diagonal(gaps, np.diagonal(gaps) & diagonal)
    counts = gaps.sum(axis=1)
    while counts[row := counts.argmax()] > 0:
        counts -= gaps[row]
        counts[row] = -1
    return np.flatnonzero(counts == 0)
