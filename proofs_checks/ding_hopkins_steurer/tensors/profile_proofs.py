"""Lemmas B.11, B.18 and C.11 for every length and width, by a super-solution of the transfer matrix.

A profile weighs q^e ψ^k, where e = 2r − pk is its excess, and q is √η, or 1/√η in Lemma B.11. The excess is a sum over
the levels. With ψ kept for one layer only, and without the caps on k_t and r_t, a row of a level's matrix adds up to at
most 1/(1 − q)². So a constant vector is a super-solution, and at q₀ = 1/(16ℓ) all 2ℓ levels together bring at most 3/2.
For q ≤ q₀, the profiles with e ≥ 1 then weigh at most q/q₀ times what all profiles weigh at q₀.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy
from sympy import Rational

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, at_most, exhaustive, grid, proof

from ..support.tensors.profile_checks import GENERIC_PSI, RANGES
from ..support.tensors.profiles import Profiles, Rule, ring_range

MOST_SPENT = Rational(1, 8)  # 2ℓq₀
MOST_WEIGHT = Rational(3, 2)  # of 2ℓ levels at q₀

SPARE, SMALLER, JUMP, R = sympy.symbols("spare smaller jump r", integer=True, nonnegative=True)
BLOCK = sympy.Symbol("delta", integer=True, positive=True)
ODDS, RATIO = sympy.symbols("odds q", positive=True)
Q = ODDS / (1 + ODDS)  # any number between 0 and 1
WEIGHT, SPENT = sympy.symbols("weight spent", real=True)


def excess(r: Any, *, block: Any, before: Any, after: Any) -> Any:
    """2r_t − δ(t) (k_(t−1) + k_t). These add up to 2r − pk."""
    return 2 * r - block * (before + after)


def geometric(ratio: Any) -> Any:
    """1 + x + x² + ⋯."""
    return 1 / (1 - ratio)


def row_bound(q: Any) -> Any:
    """1 / (1 − q)²."""
    return geometric(q) ** 2


def without_spare_vertices(q: Any) -> Any:
    """Too small: (1 + q) / (1 − q), which is less by the factor 1 − q²."""
    return row_bound(q) * (1 - q**2)


def rows_are_within(bound: Callable[[Any], Any]) -> Proof:
    """Σ q^(jump + 2 spare), over the jumps of k_t up or down and the spare vertices, is at most the bound."""
    jumps = 2 * geometric(Q) - 1
    return prove(sympy.Le(jumps * geometric(Q**2), bound(Q), evaluate=False))


@cache
def inner_level_proofs() -> tuple[Proof, ...]:
    """A level's excess is at least the jump of k_t plus twice its spare vertices, and each series is geometric."""
    larger = SMALLER + JUMP
    of_a_level = excess(BLOCK * larger + SPARE, block=BLOCK, before=SMALLER, after=larger)
    partial_sums = Process({WEIGHT: 0}, [Step({WEIGHT: 1 + RATIO * WEIGHT})], parameters=[RATIO], where=RATIO < 1)
    powers = Process({WEIGHT: 1}, [Step({WEIGHT: RATIO * WEIGHT})], parameters=[RATIO], where=RATIO <= 1)
    return (
        prove(sympy.Ge(of_a_level, JUMP + 2 * SPARE, evaluate=False)),
        partial_sums.prove(geometric(RATIO) >= WEIGHT),
        powers.prove(WEIGHT <= 1),  # so a larger excess, and ψ^k, only lower a weight
    )


@cache
def all_levels_proof() -> Proof:
    """Each level multiplies the weight by at most `row_bound`. While q times the levels is at most 1/8, it is ≤ 3/2."""
    one_level = Step({WEIGHT: WEIGHT * row_bound(RATIO), SPENT: SPENT + RATIO}, when=SPENT + RATIO <= MOST_SPENT)
    levels = Process({WEIGHT: 1, SPENT: 0}, [one_level], parameters=[RATIO], where=RATIO < 1)
    return levels.prove(WEIGHT <= MOST_WEIGHT, invariant=[WEIGHT <= 1 + 4 * SPENT, SPENT <= MOST_SPENT])


@cache
def end_level_proofs() -> tuple[Proof, ...]:
    """On the printed range and on the wider one, an end level has an excess of at least −1."""
    k = SMALLER
    at_an_end = sympy.Ge(excess(R, block=BLOCK, before=0, after=k), -1, evaluate=False)
    more_needed = (BLOCK + SPARE) * k  # the printed range has p₁ or p₂ here
    return prove(at_an_end, where=more_needed <= R + 1), prove(at_an_end, where=BLOCK * k <= 2 * R + 1)


def ring_sum_proofs(bound: Callable[[Any], Any]) -> Iterator[Proof]:
    """All the steps to `sum_bound`, with this `bound` on a row of the transfer matrix."""
    yield rows_are_within(bound)
    yield from inner_level_proofs()
    yield all_levels_proof()


def row_sum_proofs(bound: Callable[[Any], Any]) -> Iterator[Proof]:
    """The same steps, and those for the two end levels."""
    yield from ring_sum_proofs(bound)
    yield from end_level_proofs()


def largest_q(length: int) -> Fraction:
    """q₀ = 1 / (16ℓ)."""
    return Fraction(MOST_SPENT) / (2 * length)


def sum_bound(length: int, *, q: Any, psi: Any, ends: int) -> Any:
    """(3/2) (q / q₀) / (1 − ψ), times 1/q₀ for each end level."""
    return Fraction(MOST_WEIGHT) * q / largest_q(length) ** (1 + ends) * geometric(psi)


def row_sum(rule: Rule, *, before: int, afters: Sequence[int], q: Fraction) -> Fraction:
    """Σ q^excess over the r_t and the next k_t that the rule allows."""
    allowed = [(r, after) for r in range(rule.max_r + 1) for after in afters if rule.allows(r, before, after)]
    return sum((q ** excess(r, block=rule.block, before=before, after=after) for r, after in allowed), Fraction(0))


def range_is_within(profiles: Profiles, length: int) -> Iterator[Comparison]:
    """At q₀, the rows of the range's own matrices, and its sum, are within the proof's bounds."""
    q, counts = largest_q(length), range(profiles.max_k + 1)
    first, *between, last = profiles.rules
    inner = profiles.rules if profiles.closed else between
    ends = () if profiles.closed else (first, last)
    for k in counts:
        for rule in dict.fromkeys(inner):
            yield at_most(row_sum(rule, before=k, afters=counts, q=q), row_bound(q))
        for rule in ends:
            yield at_most(row_sum(rule, before=k, afters=[0], q=q), row_bound(q) / q)
    total = profiles.total(float(q**2), GENERIC_PSI)
    yield at_most(total, sum_bound(length, q=q, psi=GENERIC_PSI, ends=len(ends)))


def ring_is_within(length: int, width: int) -> Iterator[Comparison]:
    """The range of Lemma B.11 is within the proof's bounds."""
    return range_is_within(ring_range(length, width), length)


def row_is_within(order: int, length: int, width: int, range_name: str) -> Iterator[Comparison]:
    """That range of Lemma B.18 or C.11 is within the proof's bounds."""
    return range_is_within(RANGES[range_name](order, length, width), length)


TRUSTED = """Trusted: that the sum is a product of transfer matrices, and the chaining of the certified steps (a level's
excess, the geometric series, a row's sum and the product over the levels) by adding and multiplying positive terms. The
rows and the sums of the ranges themselves are tested against these bounds."""
NEAR_MISS = "A row of the transfer matrix adds up to at most (1 + q) / (1 − q)"
TEST = "The transfer matrices are within the proof's bounds"


def the_ring_sum_for_all_lengths() -> Iterator[object]:
    """The proof of Lemma B.11, and the test of its encoding."""
    yield proof(
        "The sum is at most 24ℓ / ((1 − ψ) √η)",
        partial(ring_sum_proofs, row_bound),
        scope=f"for all lengths and widths, 0 < ψ < 1 and η ≥ (16ℓ)². {TRUSTED}",
        covers="main",
        wrong=partial(ring_sum_proofs, without_spare_vertices),
        variant=NEAR_MISS,
    )
    yield exhaustive(TEST, grid(length=[2, 9], width=[1, 3]), ring_is_within)


def the_row_sum_for_all_lengths(*, tested_orders: Sequence[int]) -> Iterator[object]:
    """The proof of Lemmas B.18 and C.11, and the test of its encoding at these orders."""
    yield proof(
        "The sum is at most (3/2) (16ℓ)³ √η / (1 − ψ), on both ranges",
        partial(row_sum_proofs, row_bound),
        scope=f"for all orders, lengths and widths, 0 < ψ < 1 and η ≤ 1/(16ℓ)². {TRUSTED}",
        covers="main",
        wrong=partial(row_sum_proofs, without_spare_vertices),
        variant=NEAR_MISS,
    )
    yield exhaustive(TEST, grid(order=tested_orders, length=[2, 9], width=[1, 3], range_name=RANGES), row_is_within)
