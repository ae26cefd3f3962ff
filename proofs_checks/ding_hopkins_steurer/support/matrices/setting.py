"""What the claims about matrices share."""

from fractions import Fraction
from functools import partial
from math import ceil, isqrt, log
from typing import Any

from verify.harness import claim

from ...source import SOURCE
from .spikes import spiky

matrix_claim = partial(claim, source=SOURCE, part="Matrices")

# Laws with no fourth moment, and one whose large values are so rare that a small matrix seldom holds one.
HEAVY = ("student-t(2.5)", "pareto(2.1)", "example-A.6(0.1)")

# Fourth powers, so that n^(1/2) and n^(1/4) are whole numbers and every moment is rational.
SIZES = tuple(m**4 for m in (4, 10, 20, 50, 100, 300, 1000))

SEARCH = 2000  # the examples that a fuzzed control may try; it stops at the first failure

LENGTH_EFFECT = r"""None: the proof of Lemma 2.1 takes a length of that size, and the authors may well mean the words as
    that choice, “for a suitable $\ell = O(\log n)$”."""


def strength(n: int, snr: Any) -> Fraction:
    """lam = snr / sqrt(n), for a square n."""
    return Fraction(snr) / isqrt(n)


def peaked(n: int) -> dict[int, int]:
    """A spike whose first two entries are n^(1/4): far from flat, and well within the hypothesis of Lemma 2.1."""
    return spiky(n, isqrt(isqrt(n)))


def long_enough(n: int, snr: Any) -> int:
    """The length of Lemma 2.1's proof, C log n / log snr^2, with C = 2."""
    if snr <= 1:
        raise ValueError(f"the length grows like log n / log snr, so snr must exceed 1; got {snr}")
    return ceil(log(n) / log(snr) - 1e-9)


def need(name: str, value: Any, least: Any) -> None:
    """Refuse a reader's value at which a sampled check of an asymptotic claim would mean nothing."""
    if value < least:
        raise ValueError(f"this claim is asymptotic, and its sampled runs need {name} of at least {least}")
