"""Exact quantities behind the paper's examples of noise that defeats PCA and truncation."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from math import exp, expm1, isqrt, log1p, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from estimators.models.laws import FiniteLaw, Law
from estimators.models.noise import Noise, as_noise

# Signs of period 12 meet every residue of the index modulo 2 and 3 equally often, so this x is orthogonal to them.
PERIOD = np.repeat([1.0, -1.0], 6)

# Effects that grow like a power of log n show only at such values of log n.
LOG_NS = tuple(10**power for power in range(1, 11))

OVERLAP_DIGITS = 9  # an overlap that is exactly 0 or 1 is rounded to this many, so that it is so on every machine


def alternating(n: int) -> Array:
    """h = (1, −1, 1, −1, …), the vector of section A.5."""
    return np.resize([1.0, -1.0], n)


def balanced(n: int) -> Array:
    """(1, 1, −1, −1, …), which is orthogonal to the all-ones vector and to h if 4 divides n."""
    return np.resize([1.0, 1.0, -1.0, -1.0], n)


def centered(A: Array) -> Array:
    """A less the mean of its entries."""
    return A - A.mean()


def top_eigenvector(A: Array) -> Array:
    """The unit eigenvector of the largest eigenvalue, straight from NumPy."""
    return np.linalg.eigh(A).eigenvectors[:, -1]


def small_value(n: int, d: float) -> float:
    """s = √(d / (n − d)), the usual entry of Example A.5."""
    return sqrt(d / (n - d))


def large_value(n: Any, d: Any) -> Any:
    """√((n − d) / d), the size of a rare entry of Example A.5. Here n may be astronomical."""
    return ((n - d) / d) ** 0.5


def example_a_5_values(W: Array, n: int, d: float) -> Array:
    """−√((n − d) / d) where W is negative, and √(d / (n − d)) elsewhere."""
    return np.where(W < 0, -large_value(n, d), small_value(n, d))


def certain_degree(log_n: float, d: float) -> int:
    """A number of large entries that some row of Example A.5 reaches with probability at least 1 - 1/n.

    The rows of the upper right quarter hold independent Binomial(n/2, d/n) counts. If n/2 times the chance of the
    count D is at least log n, then no row has it with probability at most 1/n. Logarithms let n be astronomical.

    >>> certain_degree(np.log(1e12), 4)
    16
    """
    n = mpmath.exp(log_n)

    def too_rare(D: int) -> bool:
        # The chance of the count D is at least ((n/2 - D) d/n)^D / D! times (1 - d/n)^(n/2).
        log_large = D * mpmath.log((n / 2 - D) * d / n) - mpmath.loggamma(D + 1)
        log_small = n / 2 * mpmath.log1p(-d / n)
        return bool(mpmath.log(n / 2) + log_large + log_small < mpmath.log(log_n))

    past_the_mode = int(d / 2) + 1  # from here on the chance falls, so bisection applies
    out_of_reach = int(min(n / 4, 10 * (d + log_n)))  # by Chernoff's bound, or half of the row
    counts = range(past_the_mode, out_of_reach)
    first_too_rare = bisect_left(counts, True, key=too_rare)
    return counts[first_too_rare - 1] if first_too_rare else 0


def degree_ceiling(log_n: Any, d: Any) -> Any:
    """D = 3 log n / log(log n / d). For d < log n, no row has so many large entries, but for a chance of 1/n."""
    return 3 * log_n / mpmath.log(log_n / d)


def large_norm_probability(n: int, multiple: float) -> Any:
    """A bound on the chance that a symmetric matrix of independent signs has norm above `multiple` sqrt(n).

    The norm is at most twice the largest |v'Wv| over a net of 9^n unit vectors; apply Hoeffding's inequality to each.
    """
    exponent = mpmath.log(9) - mpmath.mpf(multiple) ** 2 / 16
    return min(mpmath.mpf(1), 2 * mpmath.exp(n * exponent))


def rare_outliers(n: int) -> FiniteLaw:
    """Signs, but +-4 sqrt(n) with probability 10/n^2, rescaled to variance 1. Its fourth moment is at most 2561."""
    p = Fraction(10, n**2)
    large = 4 * isqrt(n)
    return FiniteLaw([-large, -1, 1, large], [p / 2, (1 - p) / 2, (1 - p) / 2, p / 2])


def outlier_norm(n: int) -> float:
    """A lower bound on E|W| / sqrt(n) under `rare_outliers`: the large value, times the chance that W holds one.

    >>> round(outlier_norm(10**12), 3), round(4 * (1 - exp(-5)), 3)
    (3.973, 3.973)
    """
    law = rare_outliers(n)
    entries = n * (n - 1) / 2
    p = 2 * law.probabilities[0]
    chance = -expm1(entries * log1p(-p))  # 1 - (1 - p)^entries
    return float(law.values.max()) * chance / sqrt(n)


def overlap_ceiling(snr: float, eigenvalue: float) -> float:
    """(snr² + 1) / μ², which bounds the mean overlap of an eigenvector whose eigenvalue is at least μ √n.

    The overlap is at most |Y u|^2 over the squared eigenvalue, where u = x / |x|, and E|Y u|^2 = (snr^2 + 1) n.
    """
    return (snr**2 + 1) / eigenvalue**2


def pca_overlap_bound(n: int, d: float, snr: float) -> float:
    """A bound on PCA's mean overlap with a spike of signs under Example A.5, for 1/n << d << 1.

    One large entry off the diagonal, with none on it, puts the top eigenvalue above sqrt((n - d) / d), and the
    spike only raises it. Otherwise the overlap is bounded by 1.
    """
    top_eigenvalue = large_value(n, d)
    none_off_the_diagonal = exp(-d * (n - 1) / 2)
    one_on_the_diagonal = d
    otherwise = none_off_the_diagonal + one_on_the_diagonal
    return min(1.0, overlap_ceiling(snr, top_eigenvalue / sqrt(n)) + otherwise)


def pca_bound_for_small_d(n: int) -> float:
    """That bound on PCA's mean overlap, at d = n^(−1/2) and snr 2."""
    return pca_overlap_bound(n, d=n**-0.5, snr=2)


def mean_clipped_overlap(
    noise: Law | Noise, n: int, snr: float, threshold: float, x: Array = PERIOD, mode: str = "clip"
) -> float:
    """The overlap with x of the top eigenvector of E[Y''], Algorithm A.3's matrix averaged over finite laws.

    The spike repeats the 12 signs `x`. If the choice of law does too, E[Y''] is one 12 x 12 block repeated.
    In the mode "zero", large entries are clipped all the way to zero.

    >>> from estimators import Rademacher
    >>> mean_clipped_overlap(Rademacher(), 12 * 10**6, snr=2, threshold=5)
    1.0
    """
    noise = as_noise(noise)
    rows, columns = np.indices((len(x), len(x)))
    above_the_diagonal = (np.minimum(rows, columns), np.maximum(rows, columns))
    which_law = np.broadcast_to(noise.assign(above_the_diagonal, x), rows.shape)
    signal = snr / sqrt(n) * np.outer(x, x)

    # Truncation keeps a zero and centering is linear, so each law and each of its values contributes a term.
    block = np.zeros(signal.shape)
    for number, law in enumerate(noise.laws(n)):
        if not isinstance(law, FiniteLaw):
            raise ValueError(f"the mean is a finite sum only for laws of finite support, not for {law}")
        for value, probability in zip(law.values, law.probabilities, strict=True):
            outcome = np.where(which_law == number, signal + value, 0)
            block += float(probability) * truncate(outcome, threshold, mode)

    return round(est.overlap(top_eigenvector(block), x), OVERLAP_DIGITS)


@dataclass(frozen=True)
class Powers:
    """A sequence of instances of Example A.6, with τ = n^tau and d = n^d."""

    tau: float
    d: float


# d = n / τ^(5/2) meets the hypothesis d = o(n / τ²), and d = n / τ^(3/2) misses it by as little.
SPARSE_ENOUGH, TOO_DENSE = Powers(tau=1 / 4, d=3 / 8), Powers(tau=1 / 4, d=5 / 8)


def mean_overlap_along(periods: int, *, powers: Powers, snr: float, mode: str) -> float:
    """That overlap at n = 12 · periods, under Example A.6, for an x that is orthogonal to h."""
    n = periods * len(PERIOD)
    return mean_clipped_overlap(est.ExampleA6(n**powers.d), n, snr, threshold=n**powers.tau, mode=mode)
