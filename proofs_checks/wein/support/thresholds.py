"""The strengths at which each kind of method starts to work, as formulas that hold at any n.

The slides print only the exponents of some of them. The formulas are supplied here.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import Any

import mpmath
import numpy as np
import sympy

from estimators.kikuchi.operator import Dimensions
from verify.kikuchi import kikuchi_degree

from .setting import FAILURE

Threshold = Callable[[int, int], mpmath.mpf]  # (n, order) -> λ

MLE_FAILURE = 0.1  # the chance of error that the union bound allows; no exponent depends on it
_NODES = 80  # of Gauss-Hermite quadrature, far more than an overlap needs
_GUARD_BITS = 64  # that remain after the terms of a log-binomial cancel


def log_binomial(n: int, k: int) -> mpmath.mpf:
    """log C(n, k), at any n."""
    with mpmath.workprec(2 * n.bit_length() + _GUARD_BITS):
        return mpmath.loggamma(n + 1) - mpmath.loggamma(k + 1) - mpmath.loggamma(n - k + 1)


def exponent_of(digits: int, *, threshold: Threshold, order: int) -> mpmath.mpf:
    """log λ / log n, for the threshold λ at n = 10^digits."""
    return mpmath.log10(threshold(10**digits, order)) / digits


def spectral_exponent(order: int) -> Fraction:
    """−p / 4."""
    return Fraction(-order, 4)


def level_at(digits: int, *, order: int, delta: Fraction) -> int:
    """l = n^δ at n = 10^digits, kept from p/2 to n/2. The product of δ and the digits must be whole."""
    n_to_the_delta: int = 10 ** int(digits * delta)
    half_of_n: int = 10**digits // 2
    return min(max(order // 2, n_to_the_delta), half_of_n)


def chernoff_norm(n: int, order: int, level: int, failure: float) -> mpmath.mpf:
    """The t at which 2 C(n, l) exp(−t² / 2d), the matrix Chernoff bound on P(‖M‖ ≥ t), equals `failure`."""
    d = kikuchi_degree(n, order, level)
    return mpmath.sqrt(2 * d * (log_binomial(n, level) + mpmath.log(2 / failure)))


def kikuchi_threshold(n: int, order: int, level: int, failure: float = FAILURE) -> mpmath.mpf:
    """The λ at which 2 C(n, l) exp(−λ² d / 8) equals `failure`: there λ d / 2 reaches `chernoff_norm`."""
    return 2 * chernoff_norm(n, order, level, failure) / kikuchi_degree(n, order, level)


def squared_noise_spread(n: Any, order: int) -> sympy.Expr:
    """ρ², the mean square eigenvalue of MM' − d I for odd p = 2h + 1, level h and ±1 noise.

    Two sets that differ in j elements have C(n − h − j, h + 1) columns in common, whose terms are uncorrelated. So
    ρ² = Σ_(j ≥ 1) C(h, j) C(n − h, j) C(n − h − j, h + 1).
    """
    h = order // 2
    C = sympy.binomial
    return sum(C(h, j) * C(n - h, j) * C(n - h - j, h + 1) for j in range(1, h + 1))


def noise_spread(n: int, order: int) -> mpmath.mpf:
    """ρ, the root of `squared_noise_spread`."""
    return mpmath.sqrt(int(squared_noise_spread(n, order)))


def odd_threshold(n: int, order: int) -> mpmath.mpf:
    """The λ at which λ² d d', the signal's eigenvalue in MM', equals ρ. Here d' counts the entries of a column."""
    size = Dimensions.of(n, order, level=order // 2)
    return mpmath.sqrt(noise_spread(n, order) / (size.degree * size.column_degree))


def mle_threshold(n: int, order: int, failure: float = MLE_FAILURE) -> mpmath.mpf:
    """The λ at which 2^n exp(−λ² c / 2) equals `failure`, where c = C(n, p) (1 − 2^−p − p (p − 1) / n) / 2.

    From there on the estimate has |⟨x̂, x⟩| > n / 2, but for `failure`, by a union bound over the other v. Each v loses
    to x by a Gaussian of mean 2 λ c(v) and variance 4 c(v), where c(v) counts the sets U with v^U ≠ x^U. For
    |⟨v, x⟩| ≤ n / 2, sampling U with replacement shows that c(v) ≥ c.
    """
    repeats = mpmath.mpf(order * (order - 1)) / n
    share = (1 - mpmath.mpf(2) ** -order - repeats) / 2
    c = share * mpmath.exp(log_binomial(n, order))
    return mpmath.sqrt(2 * (n * mpmath.log(2) - mpmath.log(failure)) / c)


def amp_threshold(n: int, order: int) -> mpmath.mpf:
    """The λ above which a step of `state_evolution` improves on q = 1/n, the overlap of a random start.

    There μ² / (1 + μ²) = q, with μ² = λ² (n q)^(p − 1) / (p − 1)!.
    """
    q = mpmath.mpf(1) / n
    mu_squared = q / (1 - q)
    return mpmath.sqrt(mu_squared / q ** (order - 1) * factorial(order - 1) / n ** (order - 1))


def state_evolution(n: int, order: int, lam: float, overlap: float, steps: int, prior: str = "gaussian") -> float:
    """AMP's overlap after some steps, as n grows.

    In each the field is μ x + N(0, 1), with μ² = λ² (n overlap)^(p − 1) / (p − 1)!, and the next overlap is that of
    its posterior mean.
    """
    posterior_overlap = {"gaussian": _gaussian_overlap, "rademacher": _rademacher_overlap}[prior]
    for _ in range(steps):
        mu_squared = lam**2 * (n * overlap) ** (order - 1) / factorial(order - 1)
        overlap = posterior_overlap(mu_squared)
    return overlap


def _gaussian_overlap(mu_squared: float) -> float:
    """μ² / (1 + μ²)."""
    return mu_squared / (1 + mu_squared)


def _rademacher_overlap(mu_squared: float) -> float:
    """E[tanh(μ² + μ Z)], for a standard Gaussian Z."""
    z, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    return float(np.average(np.tanh(mu_squared + np.sqrt(mu_squared) * z), weights=weights))
