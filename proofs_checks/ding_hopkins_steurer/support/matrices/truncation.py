"""Exact quantities behind the paper's examples of noise that defeats PCA and truncation."""

from bisect import bisect_left
from fractions import Fraction
from math import exp, expm1, isqrt, log1p, sqrt
from typing import Any

import mpmath
import numpy as np

from estimators.core.inputs import Array
from estimators.models.laws import FiniteLaw, Law
from estimators.models.noise import Noise, as_noise

# Signs of period 12 meet every residue of the index modulo 2 and 3 equally often, so this x is orthogonal to them.
PERIOD = np.repeat([1.0, -1.0], 6)


def alternating(n: int) -> Array:
    """The vector h of section A.5."""
    return np.resize([1.0, -1.0], n)


def certain_degree(log_n: float, d: float) -> int:
    """A number of large entries that some row of Example A.5 reaches with probability at least 1 - 1/n.

    The rows of the upper right quarter hold independent Binomial(n/2, d/n) counts. If n/2 times the chance of the
    count D is at least log n, then no row has it with probability at most 1/n. Logarithms let n be astronomical.

    >>> certain_degree(np.log(1e12), 4)
    16
    """
    n = mpmath.exp(log_n)

    def too_rare(D: int) -> bool:
        log_chance = D * mpmath.log((n / 2 - D) * d / n) - mpmath.loggamma(D + 1) + n / 2 * mpmath.log1p(-d / n)
        return bool(mpmath.log(n / 2) + log_chance < mpmath.log(log_n))

    counts = range(int(d / 2) + 1, int(min(n / 4, 10 * (d + log_n))))  # the chance falls from the mode d/2 on
    first = bisect_left(counts, True, key=too_rare)
    return counts[first - 1] if first else 0


def large_norm_probability(n: int, multiple: float) -> Any:
    """A bound on the chance that a symmetric matrix of independent signs has norm above `multiple` sqrt(n).

    The norm is at most twice the largest |v'Wv| over a net of 9^n unit vectors; apply Hoeffding's inequality to each.
    """
    return min(mpmath.mpf(1), 2 * mpmath.exp(n * (mpmath.log(9) - mpmath.mpf(multiple) ** 2 / 16)))


def rare_outliers(n: int) -> FiniteLaw:
    """Signs, but +-4 sqrt(n) with probability 10/n^2, rescaled to variance 1. Its fourth moment is at most 2561."""
    p, large = Fraction(10, n**2), 4 * isqrt(n)
    return FiniteLaw([-large, -1, 1, large], [p / 2, (1 - p) / 2, (1 - p) / 2, p / 2])


def outlier_norm(n: int) -> float:
    """A lower bound on E|W| / sqrt(n) under `rare_outliers`: the large value, times the chance that W holds one.

    >>> round(outlier_norm(10**12), 3), round(4 * (1 - exp(-5)), 3)
    (3.973, 3.973)
    """
    law = rare_outliers(n)
    chance = -expm1(n * (n - 1) / 2 * log1p(-2 * law.probabilities[0]))
    return float(law.values.max()) * chance / sqrt(n)


def pca_overlap_bound(n: int, d: float, snr: float) -> float:
    """A bound on PCA's mean overlap with a spike of signs under Example A.5, for 1/n << d << 1.

    The overlap of an eigenvector is at most |Y u|^2 over its squared eigenvalue, where u = x / |x|, and
    E|Y u|^2 = (snr^2 + 1) n. One large entry off the diagonal, with none on it, puts the top eigenvalue above
    sqrt((n - d) / d) - 2 lam; otherwise the overlap is bounded by 1.
    """
    otherwise = exp(-d * (n - 1) / 2) + d
    return min(1.0, (snr**2 + 1) * n / (sqrt((n - d) / d) - 2 * snr / sqrt(n)) ** 2 + otherwise)


def mean_clipped_overlap(noise: Law | Noise, n: int, snr: float, threshold: float, x: Array = PERIOD) -> float:
    """The overlap with x of the top eigenvector of E[Y''], Algorithm A.3's matrix averaged over finite laws.

    The spike repeats the 12 signs `x`. If the choice of law does too, E[Y''] is one 12 x 12 block repeated.

    >>> from estimators import Rademacher
    >>> mean_clipped_overlap(Rademacher(), 12 * 10**6, 2, 5)
    1.0
    """
    noise = as_noise(noise)
    laws = noise.laws(n)
    index = np.indices((len(x), len(x)))
    which = np.broadcast_to(noise.assign((index.min(axis=0), index.max(axis=0)), x), index.shape[1:])
    block = np.zeros(which.shape)
    for k, law in enumerate(laws):
        if not isinstance(law, FiniteLaw):
            raise ValueError(f"the mean is a finite sum only for laws of finite support, not for {law}")
        for value, probability in zip(law.values, law.probabilities, strict=True):
            entries = np.clip(snr / sqrt(n) * np.outer(x, x) + value, -threshold, threshold)
            block += (which == k) * float(probability) * entries
    top = np.linalg.eigh(block - block.mean())[1][:, -1]
    return round(float((top @ x) ** 2 / len(x)), 9)  # so that zero is zero on every machine
