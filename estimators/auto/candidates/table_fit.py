"""`auto` for a table that is all but of rank one, or that is too small to hold entries out: least squares."""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np
from scipy.special import betainc, chdtrc

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...linalg.lanczos import shown
from ..confidence.fields import fit_confidence
from ..judging.estimate import Estimate
from ..judging.evidence import Judgement
from ..judging.holdout import mean_overlap
from .fit import log_arrangements
from .refits import FoldedMatrix
from .table_overlap import strength_at

_HANDFUL = 24  # entries, up to which none can be spared for a fold
_LEADING = 0.6  # the share of the variance that a singular value must hold for a fit to be tried
_EXACT = 1e-6  # residuals this small, relative to the entries, are rounding
_TIGHT = 0.3  # and these leave nothing for a transform to gain
_AMPLE = 20  # degrees of freedom; with fewer, a fit must be tighter
_STANDS = 3.0  # residuals by which the fit must shift a row for that to count
_FEWEST_ROWS = 3
_MOST_SWEEPS = 200
_PROGRESS = 0.99  # a sweep that leaves more than this share of the misfit is the last
_WITNESSES = 50  # columns enough to rule out chance
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class TableFit:
    """The entries seen are close to a level for each column plus `outer(of_rows, of_columns)`."""

    of_rows: Array  # of unit norm
    of_columns: Array
    misfit: float  # the sum of the squared residuals


def dominant_in_table(matrix: FoldedMatrix, layout: Rectangle) -> Estimate | None:
    """The least-squares fit, if it leaves next to nothing or if the table is too small for anything else."""
    entries, shape = matrix.entries, (layout.rows, layout.columns)
    spare = _spare(entries, layout)
    too_small = entries.count <= _HANDFUL or spare <= 0
    spectrum, vectors = matrix.glance()
    singular_value = float(spectrum[0]) / matrix.unit
    share_seen = entries.count / len(entries.seen)
    if not too_small and singular_value**2 < _LEADING * share_seen * entries.count:
        return None

    values, seen = entries.values.reshape(shape), entries.seen.reshape(shape)
    fit = _least_squares(values, seen, vectors[0, : layout.rows].astype(float), layout.center)
    noise = sqrt(fit.misfit / spare) if spare > 0 else 1.0
    exact = noise < _EXACT
    size = float(np.linalg.norm(fit.of_columns))
    # One row alone is always of rank one, and so is a row of far larger noise than the others.
    shifts = np.abs(fit.of_rows - np.median(fit.of_rows)) * size / sqrt(layout.columns)
    standing = np.count_nonzero(shifts > _STANDS * max(noise, _EXACT))
    tight = noise < _TIGHT * min(1, spare / _AMPLE) and standing >= max(_FEWEST_ROWS, layout.rows / 20)
    close = tight or (exact and standing > 1)
    if not close and not too_small and not exact:
        return None

    if not size or not fit.of_rows.any():
        return Estimate(np.ones(layout.n), "pca", Judgement.at(1))
    judgement = Judgement.at(_chance(values, seen) if close else 1.0)
    snr = 2 * size / (max(noise, _EXACT) * layout.threshold)
    overlap = float(mean_overlap(max(snr * sqrt(share_seen), 1), layout.aspect))
    return Estimate(
        np.concatenate([fit.of_rows, fit.of_columns / size]) / sqrt(2),
        "pca",
        judgement,
        overlap=overlap if judgement.evidence else 1 / layout.n,
        snr=None if exact else snr,
        strength=2 * size,
        exact=exact,
        diagnostics=shown(spectrum),
    )


def with_plain_fit(estimate: Estimate, entries: Entries, layout: Rectangle) -> Estimate:
    """With the top singular vectors and their figures, for evidence that held-out entries did not give."""
    values = layout.leveled(entries.values, entries.seen).reshape(layout.array.shape).astype(float)
    seen = entries.seen.reshape(values.shape)
    left, sizes, right = np.linalg.svd(values, full_matrices=False)
    u, size, v = left[:, 0], float(sizes[0]), right[0]
    residuals = (values - size * np.outer(u, v)) * seen
    variance = max(float(np.vdot(residuals, residuals)) / max(_spare(entries, layout), 1), _EXACT**2)
    s = strength_at(size**2 / (variance * seen.mean()), layout)
    return replace(
        estimate,
        vector=np.concatenate([u, v]) / sqrt(2),
        method="pca",
        sign=1,
        overlap=float(mean_overlap(s, layout.aspect)),
        snr=s / sqrt(seen.mean()),
        strength=2 * size,
        confidence=fit_confidence(residuals, seen, u, v, size),
        diagnostics={**estimate.diagnostics, "transform_parameter": None, "denoised": False},
    )


def _spare(entries: Entries, layout: Rectangle) -> int:
    """The degrees of freedom that a fit leaves."""
    levels = layout.columns - 1 if layout.center else 0
    return entries.count - levels - (layout.n - 1)


def _least_squares(values: Array, seen: Array, u: Array, center: bool) -> TableFit:
    """Regress the columns on u and the rows on v in turn. `values` is 0 where it is not `seen`."""
    counts, sums, total = np.maximum(seen.sum(axis=0), 1), values.sum(axis=0), float(np.vdot(values, values))
    best = TableFit(u, np.zeros(len(sums)), np.inf)
    for _ in range(_MOST_SWEEPS):
        u = u - u.mean() if center else u
        u = u / max(float(np.linalg.norm(u)), _TINY)
        means = np.einsum("i,ij->j", u, seen) / counts if center else np.zeros(len(sums))
        squares = np.einsum("i,ij->j", u**2, seen) - counts * means**2
        products = u @ values - means * sums
        v = np.divide(products, squares, out=np.zeros(len(sums)), where=squares > _EXACT**2)
        levels = sums / counts - means * v if center else np.zeros(len(sums))
        misfit = max(total - float(levels @ sums) - float(u @ values @ v), 0.0)
        stalled = misfit >= _PROGRESS * best.misfit
        best = TableFit(u, v, misfit)
        if stalled:
            break
        weights = np.einsum("ij,j->i", seen, v**2)
        pulls = values @ v - np.einsum("ij,j->i", seen, levels * v)
        u = np.divide(pulls, weights, out=np.zeros(len(u)), where=weights > 0)
    return best


def _chance(values: Array, seen: Array) -> float:
    """That independent columns all follow the fullest one so closely, by Fisher's combination of a test for each.

    Each test is that of a correlation, but never beyond the chance of a column's two best arrangements.
    """
    fullest, *others = np.argsort(-seen.sum(axis=0), kind="stable")[: _WITNESSES + 1]
    surprises = []
    for other in others:
        both = seen[:, fullest] & seen[:, other]
        first, second = values[both, fullest], values[both, other]
        if len(first) < 3 or not np.ptp(first) or not np.ptp(second):
            continue
        unexplained = max(1 - np.corrcoef(first, second)[0, 1] ** 2, _TINY)
        if_gaussian = max(float(betainc((len(first) - 2) / 2, 0.5, unexplained)), _TINY)
        arrangements = min(log_arrangements(first), log_arrangements(second))
        surprises.append(max(min(-log(if_gaussian), arrangements - log(2)), 0))
    return float(chdtrc(2 * len(surprises), 2 * sum(surprises))) if surprises else 1.0
