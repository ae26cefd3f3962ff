"""A law on at most two values, found from its first four moments."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..core.inputs import Array
from .layout import Block
from .numeric import ROUNDING
from .sampling import Latents, Sampler, latents_at

TELLING_MOMENTS = (1, 2, 3, 4)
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
    square = moments[1]
    is_zero = (square < 0) & (-square <= ROUNDING * np.max(square, initial=0))  # as a chance of 0.3 - 0.1 * 3 is
    m1, m2, m3, m4 = (np.where(is_zero, 0, moment) for moment in moments)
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
    # Unlike the mean, this is exactly 1 in size if the chance of an edge or a sign is 1 only up to rounding.
    constant = np.sign(mean) * np.sqrt(abs(m4 / np.where(m2 == 0, 1, m2)).astype(float))
    low = np.where(is_constant, constant, (total - gap) / 2)
    high = np.where(is_constant, constant, (total + gap) / 2)
    return TwoPoint(low, high, chance=(mean - low) / gap)


def moments_at(moment: Callable[..., Any], sampler: Sampler, block: Block, z: Latents) -> list[Array]:
    """The telling moments of a block's entries. Being a polynomial in the latents, `moment` can take arrays of them."""

    def evaluated(k: int, latents: Sequence[Any]) -> Array:
        try:
            values = np.asarray(moment(k, *latents))
        except (LookupError, TypeError, ValueError) as error:
            raise ValueError(f"without draw=, moment({k}, ...) must take arrays of latents: {error!r}") from error
        if values.dtype == object:  # Fractions, or expressions in n
            values = np.frompyfunc(partial(sampler.numbers.value, f"moment {k} of an entry"), 1, 1)(values)
        if not np.isfinite(values := np.asarray(values, dtype=float)).all():
            raise ValueError(f"without draw=, a sample needs moment {k} of an entry, which is not finite")
        return np.broadcast_to(values, sampler.batch + block.shape)

    latents = latents_at(block, z)
    moments = [evaluated(k, latents) for k in TELLING_MOMENTS]
    for first, second in combinations(range(len(latents)), 2):
        if block.kind[first] == block.kind[second]:
            swapped = list(latents)
            swapped[first], swapped[second] = latents[second], latents[first]
            for k, values in zip(TELLING_MOMENTS, moments, strict=True):
                sampler.check_symmetric(values, evaluated(k, swapped))
    return moments
