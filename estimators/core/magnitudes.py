"""The range of floats: powers of two by which to rescale data without loss, and a check of results."""

from math import frexp

import numpy as np

from .inputs import Array

MOST_SHIFT = 1000  # 2**shift is a normal float for shifts up to 1022 either way
SQUARABLE = 1e140  # the squares of numbers between 1 / SQUARABLE and this add up well within the range of floats
_TINY = 1e-290  # below it, the last of a float's 16 digits are about to underflow
_SAMPLE = 1021  # about so many entries show the size of a typical one


def magnitude(values: Array) -> int:
    """The least e with every |value| < 2**e; 0 if there is no such number."""
    return frexp(np.abs(values).max(initial=0))[1]


def typical_magnitude(Y: Array) -> int:
    """The `magnitude` of the median nonzero entry, from a sample. A matrix's diagonal does not count."""
    step = Y.size // _SAMPLE | 1  # odd, so that it does not keep to one parity of the indices
    at = np.arange(0, Y.size, step)
    if Y.ndim == 2:
        at = at[at % (len(Y) + 1) > 0]
    sample = Y.flat[at]
    if not sample.any():  # sparse data: look at every entry
        sample = Y[(Y != 0) & ~np.eye(len(Y), dtype=bool)] if Y.ndim == 2 else Y
    sizes = np.abs(sample[sample != 0])
    if not len(sizes):
        return 0
    middle = len(sizes) // 2
    return magnitude(np.partition(sizes, middle)[middle])


def in_range(P: Array, name: object, degree: int, Y: Array) -> Array:
    """P, a polynomial of this degree in Y, unless it has left the range of floats."""
    largest = np.abs(P).max(initial=0)
    # A tiny result may be a true zero. It has underflowed if Y is so small that every product would.
    underflows = largest < _TINY and 0 < np.abs(Y).max(initial=0) < _TINY ** (1 / degree)
    if underflows or not largest < np.inf:
        way = "underflows" if underflows else "overflows"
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
