"""What the methods that keep a guess v in R^n share: the contraction Y(., v, ..., v), its scale, and a start."""

from math import sqrt
from typing import Any

import numpy as np
from scipy.linalg import norm

from ..core.inputs import Array, integer, numbers
from ..core.limits import afford
from ..core.magnitudes import SQUARABLE
from ..linalg.spectral import unit

SETTLED = 1e-9  # a step of a unit vector that is shorter than this ends a search
_SMALLEST, _LARGEST = 1e-300, 1e300  # near the ends of the range of floats, with room for a division
_STEP_FLOPS = 10**5  # what a step is charged beside its pass over Y, however small that is


def contract(Y: Array, V: Array) -> Array:
    """Y(., v, ..., v) for each row v of V, in one pass over the symmetric, contiguous Y."""
    count, n = V.shape
    if Y.ndim == 1:
        return np.tile(Y, (count, 1))
    G = V @ Y.reshape(n, -1)
    for _ in range(Y.ndim - 2):
        G = V[:, None, :] @ G.reshape(count, n, -1)
    return G.reshape(count, n)


def root_mean_square(Y: Array) -> float:
    """The scale of the noise, as long as the spike is weaker than it entry by entry."""
    with np.errstate(over="ignore", under="ignore"):
        size = np.linalg.norm(Y.ravel())
    if not 1 / SQUARABLE < size < SQUARABLE:
        size = norm(Y.ravel() / sqrt(Y.size), check_finite=False) * sqrt(Y.size)  # slower, but it never squares
    if not _SMALLEST < size < _LARGEST:
        raise ValueError("the entries of Y are at the limits of floating point: rescale Y")
    return float(size / sqrt(Y.size))


def starts(Y: Array, start: Any, *, restarts: int, steps: int, rng: np.random.Generator) -> Array:
    """Unit rows: the given start or else `restarts` random ones, if `steps` contractions of each are affordable."""
    n = len(Y)
    count = integer("restarts", restarts) if start is None else 1
    afford(
        f"{steps} steps from {count} starts",
        flops=(2 * Y.size + _STEP_FLOPS) * count * integer("steps", steps),
        memory=16 * count * Y.size // n,
        instead="use fewer steps or starts",
    )
    if start is None:
        return normalize(rng.standard_normal((count, n)))
    start = numbers(start, "start")
    if start.shape != (n,) or not start.any():
        raise ValueError(f"start must be a nonzero vector of n = {n} entries, but has shape {start.shape}")
    return unit(start)[None]


def lengths(V: Array) -> Array:
    """The norms of the rows, as a column that is safe to divide by."""
    return np.maximum(np.sqrt(dots(V, V)), _SMALLEST)


def dots(U: Array, V: Array) -> Array:
    """The inner products of corresponding rows, as a column."""
    return np.vecdot(U, V)[:, None]


def normalize(V: Array) -> Array:
    return V / lengths(V)
