"""Spectral methods that reshape or trace a tensor down to a matrix. On a matrix both are PCA."""

import numpy as np

from ..core.inputs import Array
from ..data.results import Recovery
from ..linalg.spectral import top_eigenvector
from .contraction import root_mean_square

_SAFE_SCALE = 1e100  # between its reciprocal and this, F F' stays far within the range of floats, and F needs no copy


def unfolding(Y: Array, *, rng: np.random.Generator) -> Recovery:
    """Flatten to n^(p // 2) rows, take the top eigenvector (p odd: singular vector), and unfold that in turn."""
    n, rows = len(Y), len(Y) ** (Y.ndim // 2)
    F = Y.reshape(rows, -1)
    if Y.ndim % 2:
        scale = root_mean_square(Y)
        if not 1 / _SAFE_SCALE < scale < _SAFE_SCALE:
            F = F / scale
        F = F @ F.T
    u = top_eigenvector(F, rng=rng)
    if rows > n:
        U = u.reshape(n, -1)
        u = top_eigenvector(U @ U.T, rng=rng)
    return Recovery(u)


def partial_trace(Y: Array, *, rng: np.random.Generator) -> Recovery:
    """Trace pairs of axes away until a matrix is left, or at odd orders a tensor T, which gives sum_i trace(T_i) T_i.

    The estimate is that matrix's top eigenvector. It rests on the entries with repeated indices.
    """
    while Y.ndim > 3:
        Y = np.trace(Y)
    if Y.ndim == 3:
        traces = np.trace(Y)
        Y = np.tensordot(traces / (np.abs(traces).max() or 1), Y, 1)
    if not Y.any():
        raise ValueError("the partial traces of Y are zero: use 'unfolding' or 'kikuchi', which need no repeated index")
    return Recovery(top_eigenvector(Y, rng=rng))
