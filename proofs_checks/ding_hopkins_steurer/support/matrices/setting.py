"""What the claims about matrices share."""

from fractions import Fraction
from functools import partial
from math import ceil, isqrt, log
from typing import Any

from verify.harness import claim

from ...source import SOURCE

matrix_claim = partial(claim, source=SOURCE, part="Matrices")

# Laws with no fourth moment, and one whose large values are so rare that a small matrix seldom holds one.
HEAVY = ("student-t(2.5)", "pareto(2.1)", "example-A.6(0.1)")

# A heavy tail hides much of its variance in entries that are never drawn, so light tails are the harder test.
NOISES = ("gaussian", "rademacher", *HEAVY)

# For sampled means: each noise with its standard deviation σ.
SCALED_NOISES = (*((noise, Fraction(1)) for noise in NOISES), ("gaussian", Fraction(3, 4)))

# Fourth powers, so that n^(1/2) and n^(1/4) are whole numbers and every moment is rational.
SIZES = tuple(m**4 for m in (4, 10, 20, 50, 100, 300, 1000))

ONE = Fraction(1)  # ONE * a / b is exact for integers, and unlike Fraction(a, b) it also takes symbols

SEARCH = 2000  # the examples that a fuzzed control may try; it stops at the first failure

# Rounding allowed to a sum of floats beside one entry of up to 10^12, relative to the exact sum.
WILD_TOLERANCE = 1e-6

_LOG_ROUNDING = 1e-9  # so that a quotient of logarithms that is a whole number is not rounded up


def strength(n: int, snr: Any) -> Fraction:
    """λ = snr / √n, for a square n."""
    return Fraction(snr) / isqrt(n)


def long_enough(n: int, snr: Any) -> int:
    """ℓ = ⌈log n / log snr⌉: the length C log n / log snr² of Lemma 2.1's proof, with C = 2."""
    if snr <= 1:
        raise ValueError(f"the length grows like log n / log snr, so snr must exceed 1; got {snr}")
    return ceil(log(n) / log(snr) - _LOG_ROUNDING)


def need(name: str, value: Any, least: Any) -> None:
    """Refuse a reader's value at which a sampled check of an asymptotic claim would mean nothing.

    A `least` size is that of the quick profile, for which the claim's thresholds are set.
    """
    if value < least:
        raise ValueError(f"this claim is asymptotic, and its sampled runs need {name} of at least {least}")
