"""Exact moment ratios of the tensor families of width 1, along n to infinity at lam = c n^(-p/4)."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import isqrt
from typing import Any

import verify
from estimators.families import tensor_detection, tensor_recovery


@dataclass(frozen=True)
class Regime:
    """The `sizes` are fourth powers, so that lam is rational. The length is the logarithm of n to the `base`, rounded
    up; every ratio also takes a fixed `length` instead, and most the prior's `fourth` moment."""

    c: Fraction
    sizes: tuple[int, ...]
    base: int

    def lam(self, order: int, n: int) -> Fraction:
        return self.c / isqrt(isqrt(n)) ** order

    def length(self, n: int) -> int:
        return next(length for length in range(n) if self.base**length >= n)

    def divergence(self, order: int, n: int, length: int | None = None) -> Fraction:
        """The sum of (E chi)^2 over the closed family."""
        family, lam = tensor_detection(order, length or self.length(n)), self.lam(order, n)
        return _fraction(verify.mean(family, n=n, lam=lam) ** 2 / verify.size(family, n))

    def excess(self, order: int, n: int, length: int | None = None, fourth: int = 1) -> Fraction:
        """E[P^2] / (E P)^2 - 1 for the closed family."""
        return _relative_variance(tensor_detection(order, length or self.length(n)), n, self.lam(order, n), fourth)

    def spread(self, order: int, n: int, length: int | None = None, fourth: int = 1) -> Fraction:
        """E[<P, x>^2] / (E <P, x>)^2 - 1 for the open family."""
        return _relative_variance(tensor_recovery(order, length or self.length(n)), n, self.lam(order, n), fourth)

    def overlap(self, order: int, n: int, length: int | None = None, fourth: int = 1) -> Fraction:
        """The squared correlation of the open family with the spike."""
        return _overlap(tensor_recovery(order, length or self.length(n)), n, self.lam(order, n), fourth)


# Just above the exact threshold, with length log_4 n: up to n = 2^40 > 10^12 and length 20.
NEAR = Regime(Fraction(5, 4), tuple(2**bits for bits in (12, 16, 20, 24, 32, 40)), base=4)
# At order 2 a layer gains less, so the same lengths need more signal.
MATRIX = Regime(Fraction(2), NEAR.sizes, base=4)
# The paper's own constant: 0.001 c^2 = 2.025. So strong a signal shows its limits only at vast n.
PRINTED = Regime(Fraction(45), tuple(10**digits for digits in (16, 24, 32, 48, 64)), base=10**4)


def near(order: int) -> Regime:
    return NEAR if order > 2 else MATRIX


@cache
def _relative_variance(family: Any, n: int, lam: Fraction, fourth: int) -> Fraction:
    options: Any = {"n": n, "lam": lam, "prior": {4: fourth}, "projected": family.roots > 0}
    return _fraction(verify.second_moment(family, **options) / verify.mean(family, **options) ** 2 - 1)


@cache
def _overlap(family: Any, n: int, lam: Fraction, fourth: int) -> Fraction:
    return _fraction(verify.correlation(family, n=n, lam=lam, prior={4: fourth}) ** 2)


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))
