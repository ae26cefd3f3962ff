"""A law on at most two values, found from its first four moments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from .numeric import ROUNDING

MOMENTS_NEEDED = 4
_RESOLVED = 1e-3  # a determinant above this share of its largest term is not 0, whatever rounding could have done


class TwoPoint(NamedTuple):
    """The laws of an array of entries. A constant entry has low = high."""

    low: Array
    high: Array
    chance: Array  # of the high value


def two_point(moments: Sequence[Array]) -> TwoPoint:
    """The laws with these moments, which are arrays of floats or of Fractions.

    A law has at most two values if and only if the Hankel determinant of its moments up to the fourth is 0.
    """
    m1, m2, m3, m4 = moments
    variance = m2 - m1**2
    third = m3 - 3 * m1 * m2 + 2 * m1**3
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
    determinant = variance * fourth - third**2 - variance**3

    is_constant = abs(variance) <= ROUNDING * abs(m2)
    slack = np.minimum(ROUNDING * abs(m4), _RESOLVED * abs(fourth)) * abs(variance)
    is_impossible = ~is_constant & ((variance < 0) | (determinant < -ROUNDING * abs(m4 * variance)))
    if is_impossible.any():
        listed = ", ".join(f"{float(m[is_impossible][0]):.6g}" for m in moments)
        raise ValueError(f"this model cannot exist: an entry has the first four moments {listed}, but no law has those")
    if (~is_constant & (abs(determinant) > slack)).any():
        raise ValueError(
            "by their moments, this model's entries take more than two values, so those do not settle their law: "
            "give Model(..., draw=), where draw(rng, *latents) draws entries for arrays of latents"
        )

    # Y^2 - total Y + product is 0. Its mean, and that of Y times it, give the sum and the product of the two values.
    total = (m3 - m1 * m2) / np.where(is_constant, 1, variance)
    product = total * m1 - m2
    gap = np.sqrt(np.where(is_constant, 1, total**2 - 4 * product).astype(float))
    mean, total = m1.astype(float), total.astype(float)
    low = np.where(is_constant, mean, (total - gap) / 2)
    high = np.where(is_constant, mean, (total + gap) / 2)
    return TwoPoint(low, high, chance=(mean - low) / gap)
