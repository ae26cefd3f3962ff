"""For each row, the chance that its sign is right: a posterior, under a prior learned from all rows."""

import numpy as np
from scipy.special import ndtr

from ...core.inputs import Array
from ..candidates.prior import learned_prior

_CELLS = 48  # of the prior's grid; even, so that 0 is an edge
_SURE = 8.0  # standard deviations of the noise, past which a field's size no longer bears on any sign
_NOISY = 0.9  # the quantile of the rows' noise that sets the grid's reach
_FITTED = 4000  # rows enough to learn the prior


def sign_confidence(field: Array, noise: Array | float, vector: Array) -> Array:
    """The chance that `vector[i]` has the sign of m[i], where `field[i]` is m[i] plus Gaussian noise.

    The m[i] are a positive multiple of the spike's coordinates, of any one law. `noise` holds each row's standard
    deviation: inf for a row without data. Such a row gets 1/2, as does one where the vector is 0. A coordinate that
    is 0 has either sign with even chances.

    >>> rng = np.random.default_rng(0)
    >>> m = rng.choice([-1.0, 1.0], 5000)
    >>> field = m + rng.standard_normal(5000)
    >>> stated, right = sign_confidence(field, 1.0, field).mean(), np.mean(field * m > 0)
    >>> bool(abs(stated - right) < 0.02)
    True
    """
    noise = np.broadcast_to(noise, field.shape)
    known = np.isfinite(noise)
    positive = np.full(len(field), 0.5)
    if field[known].any():
        positive[known] = _chance_positive(field[known].astype(float), noise[known].astype(float))
    return 0.5 + np.sign(vector) * (positive - 0.5)


def _chance_positive(field: Array, noise: Array) -> Array:
    """The prior is constant on each cell of a grid, so a row's noise may be far finer than the grid."""
    largest = np.abs(field).max()
    noise = np.maximum(noise / largest, 1e-12)
    field = field / largest
    reach = min(_SURE * float(np.quantile(noise, _NOISY)), 1.0)
    edges = np.linspace(-reach, reach, _CELLS + 1)
    atoms = (edges[1:] + edges[:-1]) / 2

    # A field beyond the grid is brought to its end, with its noise in proportion if it is small.
    shrinkage = reach / np.maximum(np.abs(field), reach)
    shrinkage = np.where(noise < reach / 2, shrinkage, 1.0)
    field, noise = shrinkage * field, shrinkage * noise
    below = ndtr((edges - field[:, None]) / noise[:, None])
    likelihood = np.diff(below, axis=1) + 1e-100

    weights = (noise**2 + np.median(field**2)) ** -2
    mean_square = float(np.average(field**2 - noise**2, weights=weights))
    fitted = likelihood[:: len(field) // _FITTED + 1]
    posterior = likelihood * learned_prior(fitted, np.ones(len(fitted)), atoms, mean_square)
    return posterior[:, atoms > 0].sum(axis=1) / posterior.sum(axis=1)
