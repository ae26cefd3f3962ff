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


def walk_weights(values: Array, n: int) -> tuple[Array, Array]:
    """For each entry i < j, its term in A and its term in D."""
    t = values.astype(np.float32)
    for _ in range(3):
        t *= np.float32(sqrt(n / 2) / (rms(t, 1) or 1))
        if max(t.max(), -t.min()) <= CAP:
            break
        np.clip(t, -CAP, CAP, out=t)
    weights = 1 - t * t
    np.divide(t, weights, out=weights)
    t *= weights
    return weights, t


def walk_extremes(product: Callable[[Array], Array], loads: Array, start: Array, steps: int) -> tuple[Array, Array]:
    """`extremes` of the pencil (A, D), given the product with A and D - 1. The vectors have unit norm."""
    scale = (1 / np.sqrt(1 + loads)).astype(np.float32)
    values, vectors = extremes(lambda v: scale * product(scale * v), start, steps)
    vectors *= scale
    return values, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
