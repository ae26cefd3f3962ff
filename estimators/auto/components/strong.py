"""Least squares for the strong directions.

Each was found with the others for noise, and the least error in a strong one outweighs a weak one.
"""

from math import pi, sqrt

import numpy as np

from ...core.inputs import Array
from .model import ROUNDING, LowRank, unfitted

STRONG = 5.0  # the height from which least squares cannot be drawn off by a few large entries
_MOST_STEPS = 200  # of the descent that moves the vectors
_SETTLED = 1e-3  # a step that removes less than this share of the squared residuals is the last
_AS_NOISE = (0.7, 1.25)  # the range of what least squares gains from a perfect vector, in units of its expectation

# For the scales of a table's columns.
_MOST_WEIGHINGS = 20
_STEADY = 0.01  # a weighing that changes no scale by more than this share is the last
_MOST_FACTOR = 10  # by which one weighing raises a scale
_BINARY = 0.5  # the rounding noise of two values is at least 0.58 of their standard deviation
_QUIETEST = 0.1  # the least noise of a column, relative to that of the median one


def fit_strong(model: LowRank) -> LowRank:
    """Move the strong vectors to the least-squares fit, and return the fit that is to be subtracted.

    That is the model itself, except in a narrow table. There even a weak spike leaves the columns' noises unequal, and
    subtracting it makes them depend on each other, unless it was fitted with the right weights. So a copy is, and the
    model keeps its vectors, which under heavy tails are the better ones.
    """
    _fit(model, _strong_directions(model, max(model.data.shape)))
    weak_too = _strong_directions(model, len(model.right))
    if model.moved[weak_too].all() or model.is_symmetric or len(model.right) >= len(model.left):
        return model
    weighted = model.copy()
    _fit(weighted, weak_too)
    _divide_columns(model, weighted.scales / model.scales)
    return weighted


def to_principal_axes(model: LowRank) -> None:
    """Give a table's columns their first scales back, and turn the strong directions to the singular vectors there.

    The weights found the span. Within it they would put first whatever the quietest columns share.
    """
    if not model.is_symmetric and model.moved.any():
        _divide_columns(model, 1 / model.scales)
        model.diagonalize(np.flatnonzero(model.moved))


def has_strong(model: LowRank) -> bool:
    return len(_strong_directions(model, max(model.data.shape))) > 0


def _strong_directions(model: LowRank, side: int) -> Array:
    """Their indices. The bar is lower on a short side, where many equal spikes hide each other's strength."""
    least = min(STRONG, sqrt(side) / 2)
    return np.flatnonzero(model.moved | (np.abs(model.heights) > least))


def _fit(model: LowRank, strong: Array) -> None:
    """In a table, the columns are weighed and the vectors moved in turn."""
    if not len(strong) or model.is_exact:
        return
    if model.is_symmetric:
        _descend(model, strong)
        return
    rounding = rounding_noise(model)
    for _ in range(_MOST_WEIGHINGS):
        factors = _noise_factors(model, rounding)
        _divide_columns(model, factors)
        strong = np.union1d(strong, _strong_directions(model, max(model.data.shape)))
        model.diagonalize(strong)
        _descend(model, strong)
        if model.is_exact or np.abs(factors - 1).max() < _STEADY:
            return


def _noise_factors(model: LowRank, rounding: Array) -> Array:
    """By which to divide the columns for all to have one noise. They were scaled by spike and noise together.

    The more weight a column has, the closer it is fitted, and the more weight it would get. Two floors stop that:
    the noise of `rounding`, and a share of the median column's.
    """
    magnitudes = model.column_means(np.abs(model.leveled(model.residuals())))
    noises = model.scales * magnitudes * sqrt(pi / 2) / np.sqrt(unfitted(model.right))  # in the entries' own units
    if not np.median(noises):
        return np.ones(len(noises))
    noises = np.maximum(noises, rounding)
    if (is_binary := rounding > _BINARY).any():  # their noise follows from their means, and has no scale of its own
        noises[is_binary] = np.median(noises[is_binary])
    noises = np.maximum(noises, _QUIETEST * np.median(noises))
    factors = noises / model.scales
    return np.minimum(factors / np.median(factors), _MOST_FACTOR)


def rounding_noise(model: LowRank) -> Array:
    """For each column, the noise of rounding to its own grid of values; at most the column's whole spread.

    A vote along party lines is fitted exactly, yet tells no more of a voter than on which side of a line they are.
    """
    values = model.dense(model.entries.values)
    gaps = np.diff(np.sort(np.where(model.seen, values, np.nan), axis=0), axis=0)
    steps = np.min(gaps, axis=0, where=gaps > 0, initial=np.inf)
    return np.minimum(steps / sqrt(12), np.sqrt(model.column_means(np.square(values))))


def _divide_columns(model: LowRank, factors: Array) -> None:
    model.scales = model.scales * factors
    model.data = model.data / factors
    model.right = model.right / factors[:, None]
    model.orthonormalize()
    model.noise = model.ordinary_noise = model.deviation(model.leveled(model.residuals()))


def _descend(model: LowRank, strong: Array) -> None:
    """To the least-squares fit, unless the vectors are better already, as a transform can make them."""
    block = np.ix_(strong, strong)
    left, core, right = model.left[:, strong], model.core[block], model.right[:, strong]
    residuals = model.leveled(model.residuals())
    before = after = float(np.square(residuals).sum())
    for _ in range(_MOST_STEPS):
        fitted = left @ core @ right.T
        left, core, right = _step(model, left, core, right, residuals)
        residuals = model.leveled(residuals + (fitted - left @ core @ right.T) * model.seen)
        last, after = after, float(np.square(residuals).sum())
        if last - after < _SETTLED * last or model.deviation(residuals) < ROUNDING / 100:
            break

    # From the true vectors, least squares would gain just the noise's variance for each coordinate.
    from_noise = len(strong) * sum(model.data.shape) * model.deviation(residuals) ** 2
    low, high = _AS_NOISE
    if low * from_noise < before - after < high * from_noise and not model.moved.any():
        return
    model.left[:, strong], model.right[:, strong], model.core[block] = left, right, core
    model.moved[strong] = True
    model.orthonormalize()
    model.noise = model.deviation(residuals)
    model.ordinary_noise = min(model.ordinary_noise, model.noise)


def _step(model: LowRank, left: Array, core: Array, right: Array, residuals: Array) -> tuple[Array, Array, Array]:
    """One step of steepest descent among the matrices of this rank (Vandereycken)."""
    by_row, by_column = residuals @ right, residuals.T @ left
    gradient = by_row @ right.T + left @ (by_column - right @ (right.T @ by_column)).T
    target = left @ core @ right.T + model.best_multiple(gradient, residuals) * gradient

    # The target lies in these two spans, so only a small matrix is decomposed.
    rows = np.linalg.qr(np.hstack([left, by_row]))[0]
    columns = rows if model.is_symmetric else np.linalg.qr(np.hstack([right, by_column]))[0]
    row_mixes, core, column_mixes = model.truncated(rows.T @ target @ columns, len(core))
    return rows @ row_mixes, core, columns @ column_mixes
