"""Powers of two by which to rescale data. Such scaling loses nothing."""

from math import frexp

import numpy as np

from .inputs import Array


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
