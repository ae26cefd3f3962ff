"""Exact moment ratios of the tensor families of width 1, along n to infinity at λ = c n^(−p/4).

Each ratio takes the regime's growing length unless it is given a fixed `length`. `fourth` is the prior's Γ = E x⁴.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import isqrt
from typing import Any

import estimators as est
import verify
from estimators.families import Family

_LARGEST_DENOMINATOR = 1000  # of the fraction that stands for n^drift, so that λ stays rational


@dataclass(frozen=True, kw_only=True)
class Regime:
    """A signal and a length for each n. The `sizes` are fourth powers, so that λ is rational."""

    c: Fraction
    sizes: tuple[int, ...]
    base: int
    drift: float = 0

    def lam(self, order: int, n: int) -> Fraction:
        """λ = c n^(−p/4 − drift)."""
        fourth_root = isqrt(isqrt(n))
        loss = Fraction(n**self.drift).limit_denominator(_LARGEST_DENOMINATOR)
        return self.c / fourth_root**order / loss

    def length(self, n: int) -> int:
        """The logarithm of n to the `base`, rounded up."""
        return next(length for length in range(n) if self.base**length >= n)


# Just above the exact threshold, with length log_4 n: up to n = 2^40 > 10^12 and length 20.
NEAR = Regime(c=Fraction(5, 4), sizes=tuple(2**bits for bits in (12, 16, 20, 24, 32, 40)), base=4)
# At order 2 a layer gains less, so the same lengths need more signal.
MATRIX = replace(NEAR, c=Fraction(2))
# The paper's own constant: 0.001 c^2 = 2.025. So strong a signal shows its limits only at vast n.
PRINTED = Regime(c=Fraction(45), sizes=tuple(10**digits for digits in (16, 24, 32, 48, 64)), base=10**4)
# Two near misses. The first has p/4 + 1/40 for the exponent of λ, which halves λ at n = 2^40.
FAINTER = replace(NEAR, drift=1 / 40)
# The second has a third of the length: still logarithmic, but its constant is not large enough.
SHORTER = replace(NEAR, base=4**3)

GROWING_CS = (2, 4, 8, 16, 32)  # along which γ grows, at the largest n of the regime

GAUSSIAN_FOURTH = 3  # Γ for a Gaussian spike; a ±1 spike has 1


def near_threshold(order: int) -> Regime:
    """The regime just above the threshold of this order."""
    return NEAR if order > 2 else MATRIX


def log4(n: int) -> int:
    """log₄ n, rounded up."""
    return NEAR.length(n)


def log2(n: int) -> int:
    """log₂ n, rounded down."""
    return n.bit_length() - 1


def squared_means(n: int, *, order: int, regime: Regime, length: int | None = None) -> Fraction:
    """Σ (E χ_α)² over the closed family. Every copy has the same mean, so this is (E P)² / |S|."""
    family = est.tensor_detection(order, length or regime.length(n))
    mean = verify.mean(family, n=n, lam=regime.lam(order, n))
    return _fraction(mean**2 / verify.size(family, n))


def excess(n: int, *, order: int, regime: Regime, length: int | None = None, fourth: int = 1) -> Fraction:
    """E P² / (E P)² − 1 for the closed family."""
    family = est.tensor_detection(order, length or regime.length(n))
    return _relative_variance(family, n=n, lam=regime.lam(order, n), fourth=fourth)


def relative_variance(n: int, *, order: int, regime: Regime, length: int | None = None, fourth: int = 1) -> Fraction:
    """E ⟨P, x⟩² / (E ⟨P, x⟩)² − 1 for the open family."""
    family = est.tensor_recovery(order, length or regime.length(n))
    return _relative_variance(family, n=n, lam=regime.lam(order, n), fourth=fourth)


def squared_correlation(n: int, *, order: int, regime: Regime, length: int | None = None, fourth: int = 1) -> Fraction:
    """(E ⟨P, x⟩)² / (E ‖P‖² E ‖x‖²) for the open family, with x x' for x at even orders."""
    family = est.tensor_recovery(order, length or regime.length(n))
    return _squared_correlation(family, n=n, lam=regime.lam(order, n), fourth=fourth)


def correlation_at_c(c: int, *, order: int) -> Fraction:
    """The squared correlation at λ = c n^(−p/4), n = 2⁴⁰, ℓ = 20 and width 1, for a Gaussian spike."""
    return squared_correlation(NEAR.sizes[-1], order=order, regime=replace(NEAR, c=Fraction(c)), fourth=GAUSSIAN_FOURTH)


def correlation_at_growing_c(n: int, *, order: int) -> Fraction:
    """The squared correlation at λ = log₄(n) n^(−p/4), where γ grows with n, for a Gaussian spike."""
    return squared_correlation(n, order=order, regime=replace(NEAR, c=Fraction(log4(n))), fourth=GAUSSIAN_FOURTH)


def loss_times_gamma(c: int, *, order: int, power: int) -> Fraction:
    """(1 − the squared correlation) γ^power, with γ = c² = n^(p/2) λ² up to the paper's constant."""
    return (1 - correlation_at_c(c, order=order)) * c ** (2 * power)


def limit_at_order_3(c: Fraction) -> Fraction:
    """1 − 1/(2c⁴), the limit of the squared correlation at width 1."""
    return 1 - 1 / (2 * c**4)


@cache
def _relative_variance(family: Family, *, n: int, lam: Fraction, fourth: int) -> Fraction:
    """E Z² / (E Z)² − 1, where Z is P for a closed family and its inner product with the spike for an open one."""
    setting: Any = {"n": n, "lam": lam, "prior": {4: fourth}, "projected": family.roots > 0}
    return _fraction(verify.second_moment(family, **setting) / verify.mean(family, **setting) ** 2 - 1)


@cache
def _squared_correlation(family: Family, *, n: int, lam: Fraction, fourth: int) -> Fraction:
    """The square of the symbolic layer's exact correlation."""
    return _fraction(verify.correlation(family, n=n, lam=lam, prior={4: fourth}) ** 2)


def _fraction(value: Any) -> Fraction:
    """A sympy rational as a Fraction."""
    return Fraction(int(value.p), int(value.q))
