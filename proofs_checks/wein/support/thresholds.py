"""The strengths at which each kind of method provably starts to work, as formulas that hold at any n."""

from math import factorial

import mpmath
import numpy as np

from verify.kikuchi.spectrum import kikuchi_degree

_NODES = 80  # of Gauss-Hermite quadrature


def log_binomial(n: int, k: int) -> mpmath.mpf:
    with mpmath.workprec(2 * n.bit_length() + 64):
        return mpmath.loggamma(n + 1) - mpmath.loggamma(k + 1) - mpmath.loggamma(n - k + 1)


def chernoff_norm(n: int, order: int, level: int, failure: float) -> mpmath.mpf:
    """The t at which 2 C(n, level) exp(-t^2 / 2d), the slides' bound on P(||M|| >= t), equals `failure`."""
    return mpmath.sqrt(2 * kikuchi_degree(n, order, level) * (log_binomial(n, level) + mpmath.log(2 / failure)))


def kikuchi_threshold(n: int, order: int, level: int, failure: float = 0.1) -> mpmath.mpf:
    """The lam at which lam d / 2 reaches that norm."""
    return 2 * chernoff_norm(n, order, level, failure) / kikuchi_degree(n, order, level)


def mle_threshold(n: int, order: int, failure: float = 0.1) -> mpmath.mpf:
    """A lam from which the MLE has |<x_hat, x>| > n / 2, but for `failure`, by a union bound over the other v.

    Each v loses to x by a Gaussian of mean 2 lam c and variance 4 c, where c counts the sets U with v^U != x^U. For
    |<v, x>| <= n / 2, sampling U with replacement shows that c >= C(n, p) (1 - 2^-p - p (p - 1) / n) / 2.
    """
    share = (1 - mpmath.mpf(2) ** -order - mpmath.mpf(order * (order - 1)) / n) / 2
    return mpmath.sqrt(2 * (n * mpmath.log(2) - mpmath.log(failure)) / (share * mpmath.exp(log_binomial(n, order))))


def amp_threshold(n: int, order: int) -> mpmath.mpf:
    """The lam above which one step of `state_evolution` improves on 1 / n, the overlap of a random start."""
    overlap = mpmath.mpf(1) / n
    return mpmath.sqrt(overlap / (1 - overlap) / overlap ** (order - 1) * factorial(order - 1) / n ** (order - 1))


def state_evolution(n: int, order: int, lam: float, overlap: float, steps: int, prior: str = "gaussian") -> float:
    """AMP's overlap after some steps, as n grows: the field is mu x + N(0, 1), mu^2 = lam^2 (n overlap)^(p-1) / (p-1)!.

    The overlap of its posterior mean is mu^2 / (1 + mu^2), or E[tanh(mu^2 + mu Z)] under the "rademacher" prior.
    """
    z, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    for _ in range(steps):
        mu2 = lam**2 * (n * overlap) ** (order - 1) / factorial(order - 1)
        signs = float(np.average(np.tanh(mu2 + np.sqrt(mu2) * z), weights=weights))
        overlap = {"gaussian": mu2 / (1 + mu2), "rademacher": signs}[prior]
    return overlap
