"""What the directions leave: the entries for the next search, and the background of a symmetric matrix.

A search takes any dependence between the entries for a direction. So whatever was fitted to their noise must not be
left in them with the opposite sign.
"""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.columns import standardized
from ...data.entries import Entries, tame
from ..judging.rows import RowEffects, fit_row_effects, rows_differ
from .model import ROUNDING, TINY, LowRank, unfitted
from .strong import has_strong, rounding_noise

_HUGE = 1e100  # for a wild entry that has overflowed
_ABSORBED = 0.3  # the share of the noise along a vector from which it is replaced


def rest_of(model: LowRank, rng: np.random.Generator) -> Entries:
    """The entries for the next search."""
    residuals = model.residuals()
    if not model.is_symmetric and has_strong(model):
        residuals += _blur(model, rng)
        if model.center:  # the columns' levels were those of the strong spikes
            residuals -= standardized(residuals, model.seen, center=True).locations * model.seen
    residuals += _absorbed_noise(model, model.leveled(residuals), rng)
    rest = _tamed(model, residuals)
    if not (model.center and model.is_symmetric and rest.scale):
        return rest

    fit = fit_row_effects(rest, model.layout)
    if _has_own_effects(model, fit):
        return fit.rest
    # Only the spikes' means go. The other effects are the rows' mean noise, which a sharp transform could read back.
    of_spikes = model.left @ (fit.effects @ model.left)
    return _tamed(model, residuals - np.add.outer(of_spikes, of_spikes) * model.seen)


def restore_means(model: LowRank, rows_may_differ: bool) -> tuple[float, Array | None]:
    """Give the vectors of a symmetric matrix their means. Return the constant, and any row effects of their own.

    If x = y + m, then x x' is y y' plus the row effects m y and the constant m^2.
    """
    rest = _tamed(model, model.residuals())
    if not rest.scale:
        return rest.offset, None
    fit = fit_row_effects(rest, model.layout)
    if rows_may_differ and _has_own_effects(model, fit):
        return fit.rest.offset, fit.effects
    means = np.linalg.lstsq(model.core, fit.effects @ model.left, rcond=ROUNDING)[0]
    constant = fit.rest.offset - float(means @ model.core @ means)
    model.left = model.right = model.left + means
    model.orthonormalize()
    model.diagonalize(np.flatnonzero(model.moved))
    return constant, None


def _has_own_effects(model: LowRank, fit: RowEffects) -> bool:
    """Whether the rows differ by more than the spikes' means and chance explain."""
    own = fit.effects - model.left @ (fit.effects @ model.left)
    if own.std() <= 10 * ROUNDING:
        return False
    with_own = fit.rest.scale * fit.rest.values + model.layout.sums_of(own) * fit.rest.seen
    return rows_differ(with_own, fit.rest.seen, model.layout)


def _blur(model: LowRank, rng: np.random.Generator) -> Array:
    """Noise that hides a column's grid of values. From 1 - fit and -1 - fit, a transform would read the fit again."""
    return rounding_noise(model) / model.scales * rng.standard_normal(model.data.shape) * model.seen


def _absorbed_noise(model: LowRank, residuals: Array, rng: np.random.Generator) -> Array:
    """Fresh noise for that which the vectors have fitted.

    Residuals that are orthogonal to a vector depend on each other, and so would predict held-out entries.
    """
    by_row = _fresh_along(model.right, residuals, rng)
    by_column = by_row if model.is_symmetric else _fresh_along(model.left, residuals.T, rng)
    return (by_row + by_column.T) * model.seen


def _fresh_along(basis: Array, residuals: Array, rng: np.random.Generator) -> Array:
    """For each row, as much noise along the basis as it lacks there."""
    expected = np.square(residuals) @ (np.square(basis) / unfitted(basis)[:, None])  # by row and direction
    absorbed = 1 - np.square(residuals @ basis).sum(axis=0) / np.maximum(expected.sum(axis=0), TINY)
    sizes = np.sqrt(expected * np.where(absorbed > _ABSORBED, absorbed, 0))
    return (sizes * rng.standard_normal(sizes.shape)) @ basis.T


def _tamed(model: LowRank, residuals: Array) -> Entries:
    """With the wild entries back in their places, to be set aside again."""
    entries = model.entries
    values, seen = model.listed(residuals), entries.seen.copy()
    scales = model.scales[entries.wild_at % len(model.scales)]
    values[entries.wild_at] = np.clip(entries.wild_values, -_HUGE, _HUGE) / scales
    seen[entries.wild_at] = True
    return tame(values, round(sqrt(model.data.size)), seen=seen, center=model.center, pairs=model.is_symmetric)
