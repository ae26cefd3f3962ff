"""Appendix C.1 and C.3: weak recovery at higher orders."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from verify.harness import Comparison, at_least, control, exhaustive, grid, limit, mean_above
from verify.trials import Ensemble, overlaps

from ..support.tensors import levels
from ..support.tensors.families import open_families
from ..support.tensors.levels import odd_width
from ..support.tensors.regimes import limit_at_order_3, near_threshold, squared_correlation
from ..support.tensors.sampling import HALF, PARETO
from ..support.tensors.setting import ALONG, LARGE_N, MODEL, tensor_claim
from ..support.tensors.width_checks import (
    HIGHER_LENGTH,
    HIGHER_ORDERS,
    MATRIX_C,
    MATRIX_WIDTH,
    SMALL_CS,
    bracket_cases,
    bracket_holds,
    width_for,
)
from ..support.tensors.widths import bracket_at
from .theorems import SMALLEST_WIDE, WALKS

SPLIT = r"""The order is $p = p_1 + p_2$ with both parts odd, $p_1 \le p_2$ as close as can be, and the width is odd.
Every layer runs forward, as in Algorithm 7."""

HIGH_CORRELATION = 0.8  # as in the finite form of Theorem C.4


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
    """At n = 10¹² and λ = c n^(−p/4), a lower bound on the squared correlation is at least 0.8."""
    bracket = bracket_at(levels.recovery(order, HIGHER_LENGTH, width), n=LARGE_N, c=c)
    return at_least(1 / bracket.high, HIGH_CORRELATION)


@tensor_claim(
    "theorem-C.4",
    title="Tensor recovery at any order",
    location="Appendix C.1; proved in C.3",
    statement=r"""If $\delta = c_p \lambda n^{p/4} v^{(p-2)/4} - 1 \ge \Omega(1)$, an estimate with squared cosine
    $\delta^{O(1)}$ can be found in time $n^{O(pv)}$.""",
    hypotheses=MODEL + r" Also $v \le n^{1/2 - \Omega(1)}$. The bound is read with $\min(\delta, 1)$ for $\delta$.",
    finite_form=rf"""At width 1 the exact squared correlation, {ALONG}, tends to a constant at order 4, and to 1 from
    order 5 on. For $c < 1$ and a $\pm 1$ spike, a lower bound on it exceeds 0.8 at $n = 10^{{12}}$ once
    $c^2 v^{{(p-2)/2}} \ge 1$. The estimator is run at order 4, under Pareto(2.1) noise.""",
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

    known = bracket_cases([*grid(order=order, length=[3, 6]), SMALLEST_WIDE])
    yield exhaustive("The bracket holds the exact ratio of moments", known, partial(bracket_holds, build=open_families))
    wide = [{"order": p, "c": c, "width": odd_width(width_for(p, c))} for p in HIGHER_ORDERS for c in SMALL_CS]
    yield exhaustive("Width makes up for a smaller c", wide, correlation_is_high, kind="limit")
    wide_matrices = grid(order=[2], c=[MATRIX_C], width=[odd_width(MATRIX_WIDTH)])
    yield control(exhaustive("It does so at order 2 too", wide_matrices, correlation_is_high, kind="limit"))

    found = overlaps(WALKS, Ensemble(n=n, order=4, snr=4, noise=PARETO), trials=trials, rng=rng)
    yield mean_above("A spike of order 4 with c = 4 is recovered", found["walks"], HALF)
