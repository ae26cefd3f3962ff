"""`auto` for a matrix whose spike dwarfs the noise, or that is too small to hold entries out: least squares."""

from math import sqrt

import numpy as np
from scipy.special import betainc

from ...core.inputs import Array
from ...linalg.lanczos import shown
from ...linalg.spectral import unit
from ..judging.estimate import Estimate
from ..judging.evidence import Judgement
from ..judging.holdout import effective_count
from .directions import Search
from .fit import Fit, coincidence, least_squares

_HANDFUL = 7  # rows, up to which no entry can be spared for a fold
_ALWAYS_TRIED = 30  # rows, up to which a fit costs less than a look at the spectrum saves
_LEADING = 0.2  # the share of the variance that an eigenvalue must hold for a fit to be tried
_EXACT = 1e-6  # residuals this small, relative to the entries, are rounding
_TIGHT = 0.3  # and these leave nothing for a transform to gain
_STANDS = 2.5  # the least snr of a spike's centered part


def dominant(search: Search, center: bool) -> Estimate | None:
    """The least-squares fit, if it leaves next to nothing or if the matrix is too small for anything else."""
    entries, n = search.entries, search.n
    spectrum, vectors = search.glance()
    if n > _ALWAYS_TRIED and max(spectrum[0], -spectrum[-1]) ** 2 < _LEADING * search.degree:
        return None
    spare = entries.count - n - int(center)  # degrees of freedom
    fit = _best_fit(search, spectrum, vectors, spare, center)
    noise = sqrt(fit.unexplained * entries.count / spare) if spare > 0 else 1.0
    exact = noise < _EXACT
    tight = spare > 2 and noise < _TIGHT * min(1, spare / 20)
    spread = effective_count(fit.vector) > max(2.5, n / 20)
    clean = (exact or (tight and spread and stands(fit, noise, center))) and not (center and _mimics_rows(fit, noise))
    if not clean and n > _HANDFUL:
        return None

    judgement = Judgement.at(_chance(search, fit, spare) if clean else 1.0)
    snr = abs(fit.strength) / (max(noise, 1e-8) * sqrt(n))
    return Estimate(
        fit.vector,
        "pca",
        judgement,
        sign=1 if fit.strength >= 0 else -1,
        overlap=max(1 - n / (search.degree * snr**2), 0.0) if judgement.evidence else 1 / n,
        snr=None if exact else snr,
        offset=entries.offset + entries.scale * fit.offset,
        strength=fit.strength,
        exact=exact,
        diagnostics=shown(spectrum),
    )


def stands(fit: Fit, noise: float, center: bool) -> bool:
    """Whether the fit is a spike. Beside a free offset, a nearly constant vector can also mimic a_i + a_j."""
    n = len(fit.vector)
    centered_share = 1 - n * fit.vector.mean() ** 2 if center else 1
    return abs(fit.strength) * centered_share > _STANDS * noise * sqrt(n)


def _mimics_rows(fit: Fit, noise: float) -> bool:
    """A nearly constant vector fits a_i + a_j as well as one likes, and its centered part is then all the misfit."""
    n = len(fit.vector)
    centered_share = 1 - n * fit.vector.mean() ** 2
    return centered_share < 0.1 and abs(fit.strength) * centered_share < 3 * noise * n


def _best_fit(search: Search, spectrum: Array, vectors: Array, spare: int, center: bool) -> Fit:
    """Of the two signs. A negative spike must leave half as much as a positive one."""
    fits = []
    for end, sign in (0, 1), (-1, -1):
        start, eigenvalue = unit(vectors[end].astype(float)), float(spectrum[end])
        fit = least_squares(search.entries, start, sign, center)
        # Among so few rows a fit can always run off to one of them, so it counts only if it is all but exact.
        if search.n <= _HANDFUL and not fit.unexplained < 1e-3 * spare:
            fit = Fit(start, eigenvalue * sqrt(search.degree), offset=0.0, unexplained=1 - eigenvalue**2 / search.n)
        fits.append(fit)
    return min(fits, key=lambda fit: fit.unexplained - 1e-9 if fit.strength > 0 else 2 * fit.unexplained + 1e-9)


def _chance(search: Search, fit: Fit, spare: int) -> float:
    """That noise is fitted so well: the F-test for each pattern of signs, or a coincidence among tied values."""
    n, entries = search.n, search.entries
    if np.count_nonzero(np.abs(fit.vector) > 1e-4) <= 3:  # three entries are always of rank one
        return 1.0
    one_pattern = float(betainc(spare / 2, n / 2, fit.unexplained))
    any_pattern = np.ldexp(one_pattern, min(n, 900))
    return max(any_pattern, coincidence(entries.values[entries.seen], fit.vector))
