"""The strengths at which each kind of method provably starts to work, as formulas that hold at any n."""

from math import factorial

import mpmath
import numpy as np

from verify.kikuchi import kikuchi_degree

_FAILURE = 0.1  # the chance of error that a threshold allows by default; no exponent depends on it
_NODES = 80  # of Gauss-Hermite quadrature, far more than an overlap needs
_GUARD_BITS = 64  # that remain after the terms of a log-binomial cancel


def log_binomial(n: int, k: int) -> mpmath.mpf:
    """log C(n, k), at any n."""
    with mpmath.workprec(2 * n.bit_length() + _GUARD_BITS):
        return mpmath.loggamma(n + 1) - mpmath.loggamma(k + 1) - mpmath.loggamma(n - k + 1)


def chernoff_norm(n: int, order: int, level: int, failure: float) -> mpmath.mpf:
    """The t at which 2 C(n, l) exp(−t² / 2d), the slides' bound on P(‖M‖ ≥ t), equals `failure`."""
    d = kikuchi_degree(n, order, level)
    return mpmath.sqrt(2 * d * (log_binomial(n, level) + mpmath.log(2 / failure)))


def kikuchi_threshold(n: int, order: int, level: int, failure: float = _FAILURE) -> mpmath.mpf:
    """The λ at which 2 C(n, l) exp(−λ² d / 8) equals `failure`: there λ d / 2 reaches `chernoff_norm`."""
    return 2 * chernoff_norm(n, order, level, failure) / kikuchi_degree(n, order, level)


def mle_threshold(n: int, order: int, failure: float = _FAILURE) -> mpmath.mpf:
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
