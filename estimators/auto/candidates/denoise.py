"""Message passing with a prior learned on the way. An eigenvector ignores that a spike's coordinates may have a
pattern, such as two values or many zeros; each step here replaces them by their posterior means."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from ...core.inputs import Array

_STEPS, _EM_STEPS, _ATOMS, _BINS = 5, 30, 40, 120


def denoise(product: Callable[[Array], Array], v: Array, strength: float) -> Array:
    """Improve the unit top eigenvector v of F = strength x x' + noise of variance 1/n; `product` multiplies by F."""
    previous = v * sqrt(len(v))
    field = strength * previous  # a multiple of x plus standard Gaussian noise
    for _ in range(_STEPS):
        estimate, slope = posterior_mean(field)
        size = float(np.sqrt(np.mean(estimate**2))) or 1.0
        estimate = estimate / size
        # Onsager's term removes the echo of the previous estimate, which keeps the noise Gaussian.
        field, previous = product(estimate.astype(np.float32)) - slope / size * previous, estimate
    estimate = posterior_mean(field)[0]
    return (estimate / (np.linalg.norm(estimate) or 1)).astype(np.float32)


def posterior_mean(field: Array) -> tuple[Array, float]:
    """E[m | m + Z] for each coordinate, and its mean slope, with the law of m fitted by EM on a grid.

    >>> rng = np.random.default_rng(0)
    >>> m = rng.choice([-2.0, 2.0], 2000)
    >>> bool(np.mean((posterior_mean(m + rng.standard_normal(2000))[0] - m) ** 2) < 0.4)
    True
    """
    counts, edges = np.histogram(field, _BINS)
    points, atoms = (edges[1:] + edges[:-1]) / 2, np.linspace(edges[0], edges[-1], _ATOMS)
    likelihood = np.exp(-0.5 * (points[:, None] - atoms) ** 2) + 1e-100
    prior = np.ones(_ATOMS)
    for _ in range(_EM_STEPS):
        prior = prior * (counts / (likelihood @ prior) @ likelihood) + 1e-12
    posterior = likelihood * prior / (likelihood @ prior)[:, None]
    mean = posterior @ atoms
    return np.interp(field, points, mean), float(counts @ (posterior @ atoms**2 - mean**2)) / len(field)
