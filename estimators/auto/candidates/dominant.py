"""`auto` for a matrix whose spike dwarfs the noise, or that is too small to hold entries out: least squares."""

from math import sqrt

import numpy as np
from scipy.special import betainc

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ...linalg.lanczos import shown
from ...linalg.spectral import unit
from ..judging.estimate import Estimate
from ..judging.evidence import Judgement
from ..judging.holdout import effective_count
from .fit import Fit, coincidence, least_squares
from .refits import SMALL, FoldedMatrix
from .table_fit import dominant_in_table

_HANDFUL = 7  # rows, up to which no entry can be spared for a fold
_LEADING = 0.2  # the share of the variance that an eigenvalue must hold for a fit to be tried
_EXACT = 1e-6  # residuals this small, relative to the entries, are rounding
_TIGHT = 0.3  # and these leave nothing for a transform to gain
_NEARLY_CONSTANT = 0.1  # of a vector's squared norm, apart from its mean
_AMPLE = 20  # degrees of freedom; with fewer, a fit must be tighter
_FEWEST_ROWS = 2.5  # a fit on fewer is one large entry
_STANDS = 2.5  # the least snr of a spike's centered part


def dominant(matrix: FoldedMatrix, center: bool) -> Estimate | None:
    """The least-squares fit, if it leaves next to nothing or if the matrix is too small for anything else."""
    if isinstance(matrix.layout, Rectangle):
        return dominant_in_table(matrix, matrix.layout)
    entries, n = matrix.entries, matrix.n
    spectrum, vectors = matrix.glance()
    if n > SMALL and max(spectrum[0], -spectrum[-1]) ** 2 < _LEADING * matrix.degree:
        return None
    parameters = n + 1 if center else n
    spare = entries.count - parameters  # degrees of freedom
    fit = _best_fit(matrix, spectrum, vectors, spare, center)
    noise = sqrt(fit.unexplained * entries.count / spare) if spare > 0 else 1.0
    exact = noise < _EXACT
    tight = spare > 2 and noise < _TIGHT * min(1, spare / _AMPLE)
    spread = effective_count(fit.vector) > max(_FEWEST_ROWS, n / 20)
    close = exact or (tight and spread and stands(fit, noise, center))
    clean = close and not (center and _mimics_rows(fit, noise))
    if not clean and n > _HANDFUL:
        return None

    judgement = Judgement.at(_chance(matrix, fit, spare) if clean else 1.0)
    snr = abs(fit.strength) / (max(noise, 1e-8) * sqrt(n))
    return Estimate(
        fit.vector,
        "pca",
        judgement,
        sign=1 if fit.strength >= 0 else -1,
        overlap=max(1 - n / (matrix.degree * snr**2), 0.0) if judgement.evidence else 1 / n,
        snr=None if exact else snr,
        offset=entries.offset + entries.scale * fit.offset,
        strength=fit.strength,
        exact=exact,
        diagnostics=shown(spectrum),
    )


def stands(fit: Fit, noise: float, center: bool) -> bool:
    """Whether the fit is a spike. Beside a free offset, a nearly constant vector can also mimic a_i + a_j."""
    share = fit.centered_share if center else 1
    return abs(fit.strength) * share > _STANDS * noise * sqrt(len(fit.vector))


def _mimics_rows(fit: Fit, noise: float) -> bool:
    """A nearly constant vector fits a_i + a_j as well as one likes, and its centered part is then all the misfit."""
    centered_size = abs(fit.strength) * fit.centered_share / len(fit.vector)  # in one entry
    return fit.centered_share < _NEARLY_CONSTANT and centered_size < 3 * noise


def _best_fit(matrix: FoldedMatrix, spectrum: Array, vectors: Array, spare: int, center: bool) -> Fit:
    """Of the two signs. A negative spike must leave half as much as a positive one."""
    fits = []
    for end, sign in (0, 1), (-1, -1):
        start, eigenvalue = unit(vectors[end].astype(float)), float(spectrum[end])
        fit = least_squares(matrix.entries, start, sign, center)
        # Among so few rows a fit can always run off to one of them, so it counts only if it is all but exact.
        if matrix.n <= _HANDFUL and not fit.unexplained < 1e-3 * spare:
            fit = Fit(start, eigenvalue * sqrt(matrix.degree), offset=0.0, unexplained=1 - eigenvalue**2 / matrix.n)
        fits.append(fit)
    return min(fits, key=lambda fit: fit.unexplained - 1e-9 if fit.strength > 0 else 2 * fit.unexplained + 1e-9)


def _chance(matrix: FoldedMatrix, fit: Fit, spare: int) -> float:
    """That noise is fitted so well: the F-test for each pattern of signs, or a coincidence among tied values."""
    n, entries = matrix.n, matrix.entries
    if np.count_nonzero(np.abs(fit.vector) > 1e-4) <= 3:  # three entries are always of rank one
        return 1.0
    one_pattern = float(betainc(spare / 2, n / 2, fit.unexplained))
    any_pattern = np.ldexp(one_pattern, min(n, 900))
    return max(any_pattern, coincidence(entries.values[entries.seen], fit.vector))
