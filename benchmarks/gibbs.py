"""The posterior of a +-1 spike for one who knows the noise's density and the strength, by Gibbs sampling."""

from collections.abc import Callable
from math import exp

import numpy as np
from numba import njit

from estimators.core.inputs import Array

_BURN_IN, _SWEEPS = 300, 1000


def posterior_directions(
    Y: Array, lam: float, log_density: Callable[[Array], Array], starts: list[Array], rng: np.random.Generator
) -> list[Array]:
    """From each start, one chain's estimate of the direction with the highest expected overlap.

    That is the top eigenvector of E[x x' | Y], which is the posterior mean once the global sign is aligned.
    """
    # As x_i x_j is +-1, the exact likelihood is that of an Ising model with these couplings.
    couplings = ((log_density(Y - lam) - log_density(Y + lam)) / 2).astype(np.float32)
    np.fill_diagonal(couplings, 0)
    directions = []
    for start in starts:
        uniforms = rng.random((_BURN_IN + _SWEEPS, len(Y)))
        draws = _chain(couplings, np.sign(start).astype(np.float32), uniforms)[_BURN_IN:]
        direction = draws[-1]
        for _ in range(10):
            direction = (draws @ direction) @ draws
            direction /= np.linalg.norm(direction)
        directions.append(direction.astype(float))
    return directions


@njit(fastmath=True)
def _chain(couplings: Array, x: Array, uniforms: Array) -> Array:
    """The state after each sweep."""
    sweeps, n = uniforms.shape
    draws = np.empty((sweeps, n), dtype=np.float32)
    field = np.zeros(n, dtype=np.float32)
    for i in range(n):
        field += x[i] * couplings[i]
    for sweep in range(sweeps):
        for i in range(n):
            chance_of_flip = 1 / (1 + exp(2 * x[i] * field[i]))
            if uniforms[sweep, i] < chance_of_flip:
                x[i] = -x[i]
                change = x[i] + x[i]
                for j in range(n):
                    field[j] += change * couplings[i, j]
        draws[sweep] = x
    return draws
