"""What the claims of the slides share."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from math import comb
from typing import Any

from estimators.core.limits import afford
from verify.harness import Evidence, claim, limit

from ..source import SOURCE

slide = partial(claim, source=SOURCE, part="The Kikuchi hierarchy")

DEGREE = r"$d = \binom{\ell}{p/2} \binom{n-\ell}{p/2}$"
EVEN = r"$p$ is even and $p/2 \le \ell \le n - p/2$."

FAILURE = 0.2  # the chance of error at which tail bounds are sampled: large, so that few trials can tell
MOSTLY = 0.5  # the share of trials that a typical outcome must exceed
EXPONENT_TOLERANCE = 0.01  # on an exponent of n; the slides' exponents lie 1/4 or more apart
DIGITS = [12 * 2**k for k in range(7)]  # n = 10^digits, so large that logarithms no longer show in an exponent
QUARTER = Fraction(1, 4)
LANCZOS_TOLERANCE = 1e-6  # on a top eigenvalue: ten times the error at which the iteration stops

_FLOPS_PER_ENTRY = 500_000  # what an entry of the largest M is charged, for the Python that writes out every level

Case = dict[str, Any]  # n, order and level: the slides' n, p and l
Count = Callable[[int, int, int], int]  # a formula in those three, such as d


def exponent_tends_to(title: str, exponent: Callable[[int], Any], to: Fraction) -> Evidence:
    """An exponent of n, as a function of the digits of n, nears its limit."""
    return limit(title, exponent, DIGITS, to=to, within=EXPONENT_TOLERANCE, name="log₁₀ n")


def even_levels(n: Sequence[int], order: Sequence[int]) -> list[Case]:
    """For each n and each even p, the levels p/2 ≤ l ≤ n − p/2."""
    return _levels(n, [p for p in order if p % 2 == 0])


def odd_levels(n: Sequence[int], order: Sequence[int]) -> list[Case]:
    """For each n and each odd p, the levels (p − 1)/2 ≤ l ≤ n − (p + 1)/2."""
    return _levels(n, [p for p in order if p % 2 == 1])


def _levels(sizes: Sequence[int], orders: Sequence[int]) -> list[Case]:
    """For each n and p, every level at which M is defined. An n too large to write M out is refused."""
    cases = []
    for n in sizes:
        entries = comb(n, n // 2) ** 2
        afford(f"writing out every level at n = {n}", flops=_FLOPS_PER_ENTRY * entries, instead="use n up to 14")
        for p in orders:
            lowest = p // 2
            highest = n - (p + 1) // 2
            cases += [{"n": n, "order": p, "level": level} for level in range(lowest, highest + 1)]
    return cases


def n_above_p(cases: Iterable[Case]) -> list[Case]:
    """The cases with n > p. At n = p there is one observation, which cannot determine x."""
    return [case for case in cases if case["n"] > case["order"]]


def degree_with_one_more_outside(n: int, order: int, level: int) -> int:
    """C(l, p/2) C(n − l + 1, p/2), which as d is wrong: only n − l elements lie outside S."""
    return comb(level, order // 2) * comb(n - level + 1, order // 2)


def degree_with_one_more_inside(n: int, order: int, level: int) -> int:
    """C(l + 1, p/2) C(n − l, p/2), which as d is wrong: S has only l elements."""
    return comb(level + 1, order // 2) * comb(n - level, order // 2)
