"""Thresholded power iteration, for a spike on so few rows that an eigenvector spends most of its norm on noise."""

from collections.abc import Callable
from math import log, sqrt

import numpy as np

from ...core.inputs import Array

_HANDFUL = 8
_THRESHOLDS = (1.0, 1.25, 1.5, 1.75, 2.0, 2.0, 2.25, 2.25)  # in standard deviations of the noise in F v


def sparse_direction(product: Callable[[Array], Array], starts: Array, signs: Array) -> tuple[Array, float, float]:
    """The best unit vector reached from the rows of `starts`, v'Fv there, and its excess over what noise would give.

    `product` multiplies rows by F, whose noise has variance 1/n. Each start looks for a spike of its own sign.
    """
    n, V = starts.shape[1], starts
    for threshold in _THRESHOLDS:
        G = signs[:, None] * product(V)
        V = _shrink(G + np.float32(1.5 / sqrt(n)) * V, threshold / sqrt(n))
    G = signs[:, None] * product(V)
    V = _shrink(G, sqrt(1.5 * log(n) / n), hard=True)
    # On a handful of rows, one large entry is enough to lift a stray row over that threshold.
    main = np.abs(V) > 0.4 * np.abs(V).max(axis=1, keepdims=True)
    V = _shrink(np.where(main | (main.sum(axis=1, keepdims=True) > _HANDFUL), V, 0), 1e-6, hard=True)
    heights = np.einsum("ij,ij->i", signs[:, None] * product(V), V)
    rows = np.count_nonzero(V, axis=1)
    # Choosing k rows of n, and a direction on them, lifts pure noise to just under this height.
    excess = heights - np.sqrt(rows / n) * (0.8 + np.sqrt(4 + 2 * np.log(n / rows)))
    best = int(excess.argmax())
    return V[best], float(signs[best] * heights[best]), float(excess[best])


def _shrink(G: Array, threshold: float, hard: bool = False) -> Array:
    """Threshold each row, sparing its largest entry, and normalize it."""
    size = np.abs(G) + np.float32(1e-15)
    cut = np.minimum(np.float32(threshold), 0.9 * size.max(axis=1, keepdims=True))
    V = np.copysign(size * (size > cut) if hard else np.maximum(size - cut, 0), G)
    return V / np.linalg.norm(V, axis=1, keepdims=True)
