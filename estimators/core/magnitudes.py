"""The range of floats: powers of two by which to rescale data without loss, and a check of results."""

from math import frexp

import numpy as np

from .inputs import Array

_TINY = 1e-290


def magnitude(values: Array) -> int:
    """The least e with every |value| < 2**e; 0 if there is no such number."""
    return frexp(np.abs(values).max(initial=0))[1]


def typical_magnitude(Y: Array) -> int:
    """The `magnitude` of the median nonzero entry, from a sample. A matrix's diagonal does not count."""
    step = Y.size // 1021 | 1
    at = np.arange(0, Y.size, step)
    sample = Y.flat[at[at % (len(Y) + 1) > 0] if Y.ndim == 2 else at]
    if not sample.any():
        sample = Y[(Y != 0) & ~np.eye(len(Y), dtype=bool)] if Y.ndim == 2 else Y
    sample = np.abs(sample[sample != 0])
    return magnitude(np.partition(sample, len(sample) // 2)[len(sample) // 2]) if len(sample) else 0


def in_range(P: Array, name: object, degree: int, Y: Array) -> Array:
    """P, a polynomial of this degree in Y, unless it has left the range of floats."""
    largest = np.abs(P).max(initial=0)
    if not largest < np.inf or (largest < _TINY and 0 < np.abs(Y).max(initial=0) < _TINY ** (1 / degree)):
        way = "underflows" if largest < _TINY else "overflows"
        raise ValueError(f"{name} {way} float64. It has degree {degree}, so rescale Y")
    return P


def normalized(Y: Array) -> Array:
    """A copy of Y whose typical entry is near 1 / sqrt(n), so that sums over walks neither grow nor shrink fast.

    A matrix loses its diagonal, which walks never read.
    """
    shift = typical_magnitude(Y) + len(Y).bit_length() // 2
    with np.errstate(over="ignore"):
        Y = np.ldexp(Y, -shift)
    if Y.ndim == 2:
        np.fill_diagonal(Y, 0)
    return Y
