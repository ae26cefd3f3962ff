"""Message passing with a prior learned on the way. An eigenvector ignores that a spike's coordinates may have a
pattern, such as two values or many zeros; each step here replaces them by their posterior means."""

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from ...core.inputs import Array
from .prior import learned_prior

LEARNABLE = 100  # coordinates, from which their law can be estimated
_ATOMS, _BINS = 40, 120
_GRID, _POINTS = np.linspace(0, 1, _ATOMS), (np.arange(_BINS) + 0.5) / _BINS  # the atoms, and the bins' middles
_FAINTEST = 0.1  # the least mean square that a field's signal is taken to have


def denoise(product: Callable[[Array], Array], v: Array, sides: Sequence[slice], steps: int) -> Array:
    """Improve the unit top eigenvector v of F = a spike + noise; `product` multiplies by F.

    A symmetric matrix has one side. A table has two, its rows and its columns, each with a prior of its own. The
    noise's variance is 1 over the geometric mean of the sides' lengths.
    """
    lengths = [len(v[side]) for side in sides]
    aspects = [sqrt(length / opposite) for length, opposite in zip(lengths, lengths[::-1], strict=True)]
    square = _squared_strength(float(v @ product(v)), aspects[0])
    previous = [v[side] / _size(v[side]) for side in sides]
    # A field is a multiple of the spike plus standard Gaussian noise. So is an eigenvector, at this scale.
    fields = [sqrt(square * (square + a) / (square * a + 1)) * u for u, a in zip(previous, aspects, strict=True)]

    late = np.zeros(len(v))  # the sum of the later estimates, since those of a small matrix swing
    for step in range(steps + 1):
        estimates, slopes = zip(*map(_unit_estimate, fields), strict=True)
        if 2 * step > steps:
            late += np.concatenate(estimates)
        if step < steps:
            pulls = product(np.concatenate(estimates).astype(np.float32))
            # Onsager's term removes the echo of the previous estimate, which keeps the noise Gaussian.
            terms = zip(sides, aspects, slopes[::-1], previous, strict=True)
            fields = [sqrt(a) * pulls[side] - slope / a * u for side, a, slope, u in terms]
            previous = list(estimates)
    parts = [late[side] / (np.linalg.norm(late[side]) or 1) for side in sides]
    return (np.concatenate(parts) / sqrt(len(sides))).astype(np.float32)


def _squared_strength(eigenvalue: float, aspect: float) -> float:
    """s^2 for a spike at s times the threshold, whose eigenvalue has the square (s^2 + a) (s^2 + 1/a) / s^2."""
    half_sum = max((eigenvalue**2 - aspect - 1 / aspect) / 2, 1)  # of s^2 and its inverse
    return max(half_sum + sqrt(half_sum**2 - 1), 1 + _FAINTEST)


def _unit_estimate(field: Array) -> tuple[Array, float]:
    """An estimate of mean square 1, and its mean slope. Too few coordinates to learn from are left as they are."""
    estimate, slope = posterior_mean(field) if len(field) >= LEARNABLE else (field, 1.0)
    size = _size(estimate)
    return estimate / size, slope / size


def _size(values: Array) -> float:
    return sqrt(float(values @ values) / len(values)) or 1.0


def posterior_mean(field: Array) -> tuple[Array, float]:
    """E[m | m + Z] for each coordinate, and its mean slope, with the law of m learned on a grid.

    >>> rng = np.random.default_rng(0)
    >>> m = rng.choice([-2.0, 2.0], 2000)
    >>> bool(np.mean((posterior_mean(m + rng.standard_normal(2000))[0] - m) ** 2) < 0.4)
    True
    """
    low = float(field.min())
    width = float(field.max()) - low
    if not width:
        low, width = low - 0.5, 1.0
    bins = np.minimum(((field - low) / width * _BINS).astype(int), _BINS - 1)
    counts = np.bincount(bins, minlength=_BINS).astype(float)
    points, atoms = low + width * _POINTS, low + width * _GRID
    likelihood = np.exp(-0.5 * (points[:, None] - atoms) ** 2) + 1e-100
    prior = learned_prior(likelihood, counts, atoms, mean_square=max(_size(field) ** 2 - 1, _FAINTEST))
    density = likelihood @ prior
    mean = likelihood @ (prior * atoms) / density
    variance = likelihood @ (prior * atoms**2) / density - mean**2
    return np.interp(field, points, mean), float(counts @ variance) / len(field)
