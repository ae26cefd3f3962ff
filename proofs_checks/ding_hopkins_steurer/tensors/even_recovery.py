"""Appendix C.1 and C.3: weak recovery at higher orders."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    Untested,
    at_least,
    control,
    exhaustive,
    grid,
    limit,
)
from verify.trials import Ensemble

from ..support.tensors import levels
from ..support.tensors.estimator_checks import ALL_TAILS, recover_follows_definition, sampled_recovery
from ..support.tensors.families import open_families
from ..support.tensors.levels import odd_width
from ..support.tensors.regimes import (
    FAINTER,
    GAUSSIAN_FOURTH,
    NEAR,
    limit_at_order_3,
    near_threshold,
    squared_correlation,
)
from ..support.tensors.setting import ALONG, LARGE_N, MODEL, WIDTH_BELOW_ROOT_N, tensor_claim
from ..support.tensors.width_checks import (
    HIGHER_LENGTH,
    MATRIX_C,
    MATRIX_WIDTH,
    TELLING_CS,
    higher_order_cases,
    narrow_width_for,
    on_known_ratios,
    width_for,
)
from ..support.tensors.widths import bracket_at
from .theorems import SMALLEST_WIDE

SPLIT = r"""The order is $p = p_1 + p_2$ with both parts odd, $p_1 \le p_2$ as close as can be, and the width is odd.
Every layer runs forward, as in Algorithm 7."""

HIGH_CORRELATION = 0.8  # as in the finite form of Theorem C.4
# Where `recover` is set against the listed copies: with two roots, and with a root that shares its level.
LISTED = (
    {"order": 4, "length": 2, "width": 1, "deviation": 2.5},
    {"order": 5, "length": 1, "width": 1, "deviation": 0.3},
)


def limit_at_order_2(c: Fraction) -> Fraction:
    """(1 − 1/c²)²."""
    return (1 - 1 / c**2) ** 2


def limit_at_order_4(c: Fraction) -> Fraction:
    """(1 − q)² / (1 − q + 1/(3c²)), with q = 1/(6c⁴) for two more shared edges."""
    q = 1 / (6 * c**4)
    return (1 - q) ** 2 / (1 - q + 1 / (3 * c**2))


def limit_at_width_1(order: int, c: Fraction) -> Fraction:
    """The limit of the squared correlation. Only paths from a root that stop at a single vertex keep it below 1."""
    if order > 4:
        return Fraction(1)
    formulas = {2: limit_at_order_2, 3: limit_at_order_3, 4: limit_at_order_4}
    return formulas[order](c)


def correlation_is_high(order: int, c: float, width: int) -> Comparison:
    """At n = 10¹², λ = c n^(−p/4) and Γ = 3, a lower bound on the squared correlation is at least 0.8."""
    bracket = bracket_at(levels.recovery(order, HIGHER_LENGTH, width), n=LARGE_N, c=c, fourth=GAUSSIAN_FOURTH)
    return at_least(1 / bracket.high, HIGH_CORRELATION)


def correlation_may_be_high(order: int, c: float, width: int) -> Comparison:
    """The same for an upper bound, so that a failure is not the bracket's."""
    bracket = bracket_at(levels.recovery(order, HIGHER_LENGTH, width), n=LARGE_N, c=c, fourth=GAUSSIAN_FOURTH)
    return at_least(1 / bracket.low, HIGH_CORRELATION)


def width_lowers_the_threshold() -> Iterator[Evidence]:
    """The correlation is high once c² v^((p − 2)/2) ≥ 1; not with the power (p − 1)/2, and at order 2 at no width."""
    wide = [{"order": p, "c": c, "width": odd_width(width_for(p, c))} for p, c in higher_order_cases()]
    yield exhaustive("Width makes up for a smaller c", wide, correlation_is_high, kind="limit")
    for p, c in TELLING_CS.items():
        narrow = [{"order": p, "c": c, "width": odd_width(narrow_width_for(p, c))}]
        title = f"The power (p − 1)/4 of v, at order {p}"
        rejected = exhaustive(title, narrow, correlation_may_be_high, kind="limit")
        yield control(rejected.with_sides("an upper bound on the squared correlation", "the target"))
    wide_matrices = grid(order=[2], c=[MATRIX_C], width=[odd_width(MATRIX_WIDTH)])
    rejected = exhaustive("Width helps at order 2 too", wide_matrices, correlation_may_be_high, kind="limit")
    yield control(rejected.with_sides("an upper bound on the squared correlation", "the target"))


READINGS_OF_C_4 = (
    Reading(
        printed=r"The squared cosine is at least $\delta^{O(1)}$.",
        read_as=r"At least $\min(\delta, 1)^{O(1)}$.",
        because=r"A cosine is at most 1, and as in Theorem 1.2 the bound describes a small $\delta$.",
    ),
    Reading(
        printed="The theorem is for every order, and the text refers odd orders to the analysis of order 3.",
        read_as=r"""At an odd order the family is that of Definition B.13, with blocks of $(p - 1)/2$ and $(p + 1)/2$
        vertices in place of 1 and 2. The root's level takes whichever is odd.""",
        because="The root fills one slot and every other vertex of its level two, so that level has an odd number.",
        location="Appendix C.1",
    ),
)
POWER_OF_DELTA = Untested(
    what=r"The power in $\delta^{O(1)}$",
    because=r"""The text gives no value to it or to $c_p$, so neither has a near miss. With $c_p = 1$ the checks find a
    squared correlation that stays above a constant.""",
)


@tensor_claim(
    "theorem-C.4",
    title="Tensor recovery at any order",
    location="Appendix C.1; proved in C.3",
    statement=r"""If $\delta = c_p \lambda n^{p/4} v^{(p-2)/4} - 1 \ge \Omega(1)$, an estimate with squared cosine
    $\delta^{O(1)}$ can be found in time $n^{O(pv)}$.""",
    hypotheses=MODEL + r" Also $v \le n^{1/2 - \Omega(1)}$.",
    finite_form=rf"""At width 1 the exact squared correlation, {ALONG}, tends to a constant at order 4, and to 1 from
    order 5 on. For $c < 1$ and a Gaussian spike, a lower bound on it exceeds 0.8 at $n = 10^{{12}}$ once
    $c^2 v^{{(p-2)/2}} \ge 1$. The vector that recover returns is set against the listed copies. It is sampled at
    order 4, under Gaussian, $\pm 1$ and Pareto(2.1) noise of several variances.""",
    depends=("lemma-C.12", "lemma-C.13", "theorem-1.6"),
    asymptotic=True,
    main=True,
    full={"order": (4, 5, 6, 7, 8), "n": 16, "trials": 60},
    most={"order": 40, "n": 24, "trials": 1000},
)
def theorem_c_4(
    rng: np.random.Generator, order: tuple[int, ...] = (4, 5), n: int = 10, trials: int = 25
) -> Iterator[object]:
    for p in order:
        regime = near_threshold(p)
        at_width_1, goal = partial(squared_correlation, order=p, regime=regime), limit_at_width_1(p, regime.c)
        yield limit(f"The squared correlation at order {p}", at_width_1, regime.sizes, to=goal, within=0.01)
    fainter, goal = partial(squared_correlation, order=4, regime=FAINTER), limit_at_order_4(NEAR.c)
    rejected = limit("The exponent p/4 + 1/40 of n, at order 4", fainter, NEAR.sizes, to=goal, within=0.01)
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))

    yield on_known_ratios([*grid(order=order, length=[3, 6]), SMALLEST_WIDE], open_families)
    yield width_lowers_the_threshold()

    yield exhaustive("recover, against the listed copies", LISTED, partial(recover_follows_definition, rng=rng))
    yield sampled_recovery(ALL_TAILS, Ensemble(n=n, order=4, snr=4), trials=trials, rng=rng)
    yield READINGS_OF_C_4, POWER_OF_DELTA, WIDTH_BELOW_ROOT_N
