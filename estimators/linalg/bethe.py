"""Non-backtracking walks of every length at once, as one symmetric matrix.

With edge weights t, the matrices of non-backtracking walks sum to the inverse of the Bethe Hessian D - A, where
A = t / (1 - t^2) and D = 1 + the row sums of t^2 / (1 - t^2). Scaled so that t^2 sums to 1 along a row, noise of any
law leaves the spectrum of D^(-1/2) A D^(-1/2) within about [-1, 1], and a spike with snr > 1 leaves that interval.
"""

from collections.abc import Callable
from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..data.transforms import rms
from .lanczos import extremes

CAP = 0.85  # on |t|, to stay clear of the pole at 1
_RESCALINGS = 3  # at most: capping lowers the sum of squares, and scaling it up again may call for more capping


def bethe_terms(t: Array) -> tuple[Array, Array]:
    """For each edge weight, its term t / (1 - t^2) in A and its term t^2 / (1 - t^2) in D. The latter overwrites t.

    The weights must be below 1 in size, and the terms lose digits as they near it.

    >>> [terms.tolist() for terms in bethe_terms(np.array([0.0, 0.6]))]
    [[0.0, 0.9375], [0.0, 0.5625]]
    """
    weights = t * t
    np.subtract(1, weights, out=weights)
    np.divide(t, weights, out=weights)
    t *= weights
    return weights, t


def walk_weights(values: Array, n: int) -> tuple[Array, Array]:
    """`bethe_terms` of the entries i < j, scaled so that t^2 sums to 1 along a typical row, and capped."""
    t = values.astype(np.float32)
    for _ in range(_RESCALINGS):
        t *= np.float32(sqrt(n / 2) / (rms(t, 1) or 1))
        if max(t.max(), -t.min()) <= CAP:
            break
        np.clip(t, -CAP, CAP, out=t)
    return bethe_terms(t)


def walk_extremes(product: Callable[[Array], Array], loads: Array, start: Array, steps: int) -> tuple[Array, Array]:
    """`extremes` of the pencil (A, D), given the product with A and D - 1. The vectors have unit norm."""
    scale = (1 / np.sqrt(1 + loads)).astype(np.float32)
    values, vectors = extremes(lambda v: scale * product(scale * v), start, steps)
    vectors *= scale
    return values, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
