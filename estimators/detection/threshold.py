"""Detection by thresholding a polynomial whose null mean and variance are known exactly (Theorem B.3)."""

from fractions import Fraction
from functools import reduce
from itertools import permutations
from math import comb, frexp, sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array, asymmetry, real, tensor
from ..evaluation import scaled
from ..exact.kernels import zero_diagonals
from ..exact.planning import check_reach, default_length
from ..exact.rounded import binary
from ..families import Family, tensor_detection
from .cycles import eight_cycles
from .result import Detection, null_of

_SAME = 0.99  # the cosine from which two transposes of Y are taken to hold the same noise
_SAMPLE = 10**5  # about how many entries that is judged on


def threshold(Y: Any, variance: float | None, *, length: int | None = None, width: int = 1) -> Detection:
    """Test for a spike with P = `tensor_detection(order, length, width)`; for a matrix, the sum over cycles.

    The statistic is z = P(Y) / sqrt(E P^2). P is multilinear, so with no spike z has mean 0 and variance at most 1,
    whatever the laws of the entries, and Cantelli's inequality gives the p-value 1 / (1 + z^2) for z > 0. On symmetric
    data E P^2 is that of the symmetrized family. A negative spike is found if P has even degree, as it has by default
    for matrices and odd orders. The default length is the longest that takes a second or two; see `plan`.

    >>> from estimators import spiked_matrix
    >>> Y, _ = spiked_matrix(200, snr=2.5, noise="student-t(2.5)", rng=0)
    >>> threshold(Y, 1.0, length=6).p_value < 0.01
    True
    """
    Y, variance = tensor(Y), _variance(variance)
    order, n, symmetric = Y.ndim, len(Y), asymmetry(Y) is None

    def family_of(length: int) -> Family:
        family = tensor_detection(order, length, width)
        return family.symmetrized() if symmetric else family

    check_reach(n, 1 if length is None else length, width)
    if length is None:
        shortest = 2 if order % 2 else 3
        lengths = (4, 6, 8) if order == 2 and n > 3 else range(shortest, 5)
        length = default_length(family_of, lengths, n)
    if n < (family := tensor_detection(order, length, width)).vertices:
        raise ValueError(
            f"{family} has {family.vertices} distinct vertices, but n = {n}: use a shorter length or method='linear'"
        )
    is_eight_cycles = symmetric and (order, length, width) == (2, 8, 1)
    mantissa, exponent = eight_cycles(Y) if is_eight_cycles else scaled(family_of(length), Y)
    # Identifying entries only raises E P^2, so the symmetric case bounds any partial symmetry.
    tied = symmetric or _ties(Y, list(permutations(range(order)))[1:])
    second_moment = (family.symmetrized() if tied else family).null_variance(n) * Fraction(variance) ** family.degree
    z = _standardize(mantissa[0], exponent[0], second_moment)
    return Detection(z, cantelli(z), null_of(variance, tied), "saw")


def linear_time(Y: Any, variance: float | None) -> Detection:
    """Test with S = sum over i1 < ... < ip of Y[i1, ..., ip] Y[ip, ..., i1], from the remark after Lemma C.8.

    With independent entries the statistic is z = S / (variance sqrt(C(n, p))), with the p-value of `threshold`. On
    symmetric data S is a sum of squares, whose variance needs a fourth moment that the noise may lack. The statistic
    is then S over its null mean, and the p-value its reciprocal, by Markov's inequality. One pass over Y.

    >>> from estimators import spiked_tensor
    >>> T, _ = spiked_tensor(40, 3, lam=0.5, noise="student-t(3)", rng=0)
    >>> linear_time(T, 1.0).p_value < 0.01
    True
    """
    Y, variance = tensor(Y), _variance(variance)
    order, n = Y.ndim, len(Y)
    if n < order:
        raise ValueError(f"the linear-time statistic needs {order} distinct indices, but n = {n}")
    index = np.indices(Y.shape, sparse=True)
    increasing = reduce(np.logical_and, map(np.less, index, index[1:]))
    (forward, a), (backward, b) = _normalized(Y[increasing]), _normalized(Y.T[increasing])
    total, count = float(forward @ backward), comb(n, order)
    if not _parallel(forward, backward):
        z = _standardize(total, a + b, count * Fraction(variance) ** 2)
        return Detection(z, cantelli(z), null_of(variance, tied=False), "linear")
    ratio = _standardize(total, a + b, (count * Fraction(variance)) ** 2)
    reason = (
        "on symmetric data this is a sum of squares, and only Markov's inequality applies; method='saw' is stronger"
    )
    return Detection(ratio, 1 / max(ratio, 1), null_of(variance, tied=True), "linear", reason)


def _variance(variance: float | None) -> float:
    if variance is None:
        raise ValueError("thresholding needs variance=, the variance of a noise entry; method='auto' does without")
    return real("variance", variance, above=0)


def _standardize(mantissa: float, exponent: int, square: Fraction) -> float:
    """mantissa * 2**exponent / sqrt(square), though either may be beyond a float; clipped to stay finite."""
    fraction, power = binary(square)
    with np.errstate(over="ignore", under="ignore"):
        z = np.ldexp(mantissa / sqrt(fraction * 2 ** (power % 2)), exponent - power // 2)
    return float(np.nan_to_num(z))


def cantelli(z: float) -> float:
    """The largest chance that a statistic of mean 0 and variance 1 reaches z."""
    return 1 / (1 + z * z) if z > 0 else 1.0


def _normalized(values: Array) -> tuple[Array, int]:
    """Values of at most 1, and the power of two that they were divided by."""
    exponent = max(frexp(np.abs(values).max())[1], -1000)
    return values * 2.0**-exponent, exponent


def _parallel(first: Array, second: Array) -> bool:
    return bool(abs(first @ second) > _SAME * sqrt(first @ first) * sqrt(second @ second))


def _ties(Y: Array, transposes: list[tuple[int, ...]]) -> bool:
    """Whether one of the transposes repeats the noise of Y, up to sign or to the rounding of a file."""
    stride = int(len(Y) / max(_SAMPLE ** (1 / Y.ndim), 2 * Y.ndim)) + 1
    for part in (Y[(slice(None, None, stride),) * Y.ndim], Y):
        if (values := _normalized(zero_diagonals(part[None].copy())[0])[0]).any():
            transposes = [axes for axes in transposes if _parallel(values.ravel(), values.transpose(axes).ravel())]
        if not transposes:
            return False
    return bool(values.any())
