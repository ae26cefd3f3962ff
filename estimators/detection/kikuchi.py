"""Detection by the top eigenvalue of the Kikuchi matrix."""

from dataclasses import replace
from math import exp, factorial, log, sqrt
from typing import Any

import numpy as np

from ..core.inputs import asymmetry, real, symmetrize, tensor
from ..kikuchi.entries import SubsetValues
from ..kikuchi.operator import Dimensions, KikuchiOperator, default_level
from .result import Detection, null_of

_TUNED_LEVEL = 0.01  # the p-value at which the bound coincides with the Gaussian one


def kikuchi(Y: Any, variance: float | None, *, level: int | None = None) -> Detection:
    """Test for a spike by the top eigenvalue (odd orders: singular value) of M, in units of sqrt(variance d).

    The matrix Chernoff bound N exp(-z^2 / 2) needs light tails: one large entry defeats it. So each entry y is first
    replaced by psi(theta y) / theta, where psi is odd, and is log(1 + t + t^2 / 2) up to a cap. For the small
    theta = s / sqrt(variance d) that hardly moves ordinary entries. Since exp(psi(t)) <= 1 + t + t^2 / 2 for all t, the
    proof of the matrix Chernoff bound then gives P(statistic >= z) <= N exp(s^2 / 2 - s z) for any independent,
    zero-mean noise of at most that variance. Here s^2 = 2 log(100 N), and N counts rows (odd orders: and columns).

    Only entries with distinct indices are read. An asymmetric Y is taken to have independent entries, and averaged.

    >>> from estimators import spiked_tensor
    >>> T, _ = spiked_tensor(12, 4, 1.0, noise="student-t(3)", symmetric=True, rng=0)
    >>> kikuchi(T, 1.0).p_value < 1e-6
    True
    """
    if variance is None:
        raise ValueError("the Kikuchi test needs variance=, the variance of a noise entry; method='auto' does without")
    Y, deviation = tensor(Y), sqrt(real("variance", variance, above=0))
    symmetric = not asymmetry(Y)
    if not symmetric:
        Y, deviation = symmetrize(Y), deviation / sqrt(factorial(Y.ndim))
    data = SubsetValues.of(Y)
    level = default_level(data) if level is None else level
    shape = Dimensions.of(data.n, data.order, level)
    size = shape.rows + shape.columns if data.order % 2 else shape.rows
    s = sqrt(2 * (log(size) - log(_TUNED_LEVEL)))
    d = max(shape.degree, shape.column_degree)
    unit = deviation * sqrt(d) / s  # 1 / theta
    cap = max(1.0, 3 * s * s / d)  # any cap above log 2 is valid; this one lets a strong spike through at small d
    t = np.minimum(np.abs(data.values), 2 * exp(cap / 2) * unit) / unit
    damped = np.sign(data.values) * np.minimum(np.log1p(t + t * t / 2), cap)
    M = KikuchiOperator(replace(data, values=damped), level)
    statistic = M.top(tol=1e-4)[0] / s if t.any() else 0.0  # too low if anything, which only raises the p-value
    p_value = exp(min(0.0, log(size) + s * s / 2 - s * statistic))
    return Detection(statistic, p_value, null_of(variance, tied=symmetric), "kikuchi")
