"""A tensor u x v x w with different factors. Its symmetric part has a strong direction, which is a blend of them."""

from dataclasses import replace

import numpy as np

from ...core.inputs import Array
from ...linalg.spectral import fix_sign
from ..judging.estimate import Estimate

UNEQUAL = (
    "the signal is not symmetric: its factors differ from axis to axis. The vector is that of the first axis, and all "
    "are in diagnostics['factors']"
)
UNJUDGED = "the data cannot tell whether this is a spike: only a symmetric one is tested on held-out entries"
_SWEEPS = 8  # of alternating least squares
_ALIKE = 0.9  # the squared cosine above which two factors are taken for one
_GAIN = 4.0  # times what free factors gain on noise alone


def unequal_factors(estimate: Estimate, T: Array, offset: float) -> Estimate:
    """The estimate as it is, unless a factor for each axis fits T much better.

    T has entries of mean square 1, from which `offset` was removed.
    """
    n, order = len(T), T.ndim
    factors = [estimate.vector] * order
    symmetric_height = height = float(_contract_others(T, factors, 0) @ estimate.vector)
    for _ in range(_SWEEPS):
        for axis in range(order):
            pull = _contract_others(T, factors, axis)
            height = float(np.linalg.norm(pull))
            factors[axis] = pull / (height or 1)

    # Each further free coordinate fits one noise entry's worth of variance.
    noise = max(1 - height**2 / T.size, 1e-12)
    better = height**2 - symmetric_height**2 > _GAIN * (order - 1) * n * noise
    if not better or np.min(np.square(np.array(factors) @ np.array(factors).T)) > _ALIKE:
        return estimate
    # The factors carry the sign. The first obeys the rule for a vector's sign, and the second makes up for it.
    flip = np.sign(fix_sign(factors[0]) @ factors[0])
    factors[:2] = flip * factors[0], flip * factors[1]
    estimate = replace(estimate, vector=factors[0], sign=1, overlap=None, snr=None, offset=offset, strength=0.0)
    if not estimate.judgement.evidence:
        estimate = estimate.withheld(UNJUDGED)
    return estimate.noting(UNEQUAL, factors=[factor.tolist() for factor in factors], lam=None)


def _contract_others(T: Array, factors: list[Array], axis: int) -> Array:
    """T contracted with the factor of every axis but one."""
    for factor in factors[:axis]:
        T = factor.astype(T.dtype) @ T.reshape(len(factor), -1)
    for factor in factors[:axis:-1]:
        T = T.reshape(-1, len(factor)) @ factor.astype(T.dtype)
    return T.astype(float)
