"""Appendix C.1 and C.2: strong detection at higher orders."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    Untested,
    at_most,
    control,
    exhaustive,
    grid,
    limit,
)

from ..support.tensors import levels
from ..support.tensors.estimator_checks import rejections_at_level, sampled_false_alarms, sampled_power
from ..support.tensors.families import closed_families
from ..support.tensors.regimes import FAINTER, GAUSSIAN_FOURTH, NEAR, near_threshold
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
    width_is_the_least,
)
from ..support.tensors.widths import bracket_at
from .detection import error_at_width_1, error_bound

SMALL_ERROR = 1e-3  # as in the finite form of Theorem C.3
ALARM_N = 7  # one vertex more than a copy has at order 4 and length 3

RING_READING = Reading(
    printed=r"""There are $\ell$ levels. A layer joins levels $t$ and $t + 1$ for $t \in [\ell]$, and a last one runs
    from level 0 to level $\ell - 1$.""",
    read_as=r"""$\ell \ge 3$ layers in all: forward ones for $t$ from 0 to $\ell - 2$, and the closing one. An edge
    lists its $p/2$ vertices of one level in any order, then those of the other. A copy is a set of distinct edges.""",
    because="Then every vertex has degree 2, as the definition asks, and the count in Lemma C.6 comes out right.",
    location="Definition C.5",
)
ODD_RING_READING = Reading(
    printed="The theorem is for every order, and the text refers odd orders to the analysis of order 3.",
    read_as=r"""At an odd order the ring is that of Definition B.5, with blocks of $(p - 1)/2$ and $(p + 1)/2$ vertices
    in place of 1 and 2. Level 0 takes the smaller.""",
    because=r"It is Definition B.5 at $p = 3$, and it gives the theorem's power $v^{(p-2)/4}$.",
    location="Appendix C.1",
)
UNNAMED_CONSTANT = Untested(
    what="The constant $c_p$",
    because="The text gives it no value, so it has no near miss. The checks take $c_p = 1$.",
)


def error_is_small(order: int, c: float, width: int) -> Comparison:
    """At n = 10¹², λ = c n^(−p/4) and Γ = 3, the error bound from above is at most 10⁻³."""
    bracket = bracket_at(levels.detection(order, HIGHER_LENGTH, width), n=LARGE_N, c=c, fourth=GAUSSIAN_FOURTH)
    return at_most(error_bound(bracket.high - 1), SMALL_ERROR)


def error_may_be_small(order: int, c: float, width: int) -> Comparison:
    """The same from below, so that a failure is not the bracket's."""
    bracket = bracket_at(levels.detection(order, HIGHER_LENGTH, width), n=LARGE_N, c=c, fourth=GAUSSIAN_FOURTH)
    return at_most(error_bound(bracket.low - 1), SMALL_ERROR)


def width_lowers_the_threshold() -> Iterator[Evidence]:
    """The error is small once c² v^((p − 2)/2) ≥ 1; not with the power (p − 1)/2, and at order 2 at no width."""
    wide = [{"order": p, "c": c, "width": width_for(p, c)} for p, c in higher_order_cases()]
    yield exhaustive("Width makes up for a smaller c", wide, error_is_small, kind="limit")
    signals = [{"order": p, "c": c} for p, c in higher_order_cases()]
    yield exhaustive("Those widths are the least", signals, width_is_the_least)
    for p, c in TELLING_CS.items():
        narrow = [{"order": p, "c": c, "width": narrow_width_for(p, c)}]
        rejected = exhaustive(f"The power (p − 1)/4 of v, at order {p}", narrow, error_may_be_small, kind="limit")
        yield control(rejected.with_sides("a lower bound on the error bound", "the target"))
    wide_matrices = grid(order=[2], c=[MATRIX_C], width=[MATRIX_WIDTH])
    rejected = exhaustive("Width helps at order 2 too", wide_matrices, error_may_be_small, kind="limit")
    yield control(rejected.with_sides("a lower bound on the error bound", "the target"))


@tensor_claim(
    "theorem-C.3",
    title="Tensor detection at any order",
    location="Appendix C.1; proved in C.2",
    statement=r"""If $c_p n^{p/4} v^{(p-2)/4} \lambda = 1 + \Omega(1)$, a spike of order $p$ can be detected with high
    probability in time $n^{O(pv)}$.""",
    hypotheses=MODEL + r" Also $v \le n^{1/2 - \Omega(1)}$.",
    finite_form=rf"""The error of Theorem B.3 is at most $8 (E P^2 / (E P)^2 - 1)$. That tends to 0 exactly at width 1,
    {ALONG}. For $c < 1$ and a Gaussian spike, an upper bound on it is below $10^{{-3}}$ at $n = 10^{{12}}$ once
    $c^2 v^{{(p-2)/2}} \ge 1$. The test is run at order 4 and level 0.05, under Gaussian, $\pm 1$ and Pareto(2.1) noise
    of several variances; its false alarms are counted at $n = 7$, on symmetric data too.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7", "lemma-C.8"),
    asymptotic=True,
    main=True,
    full={"order": (4, 5, 6, 7, 8), "n": 16, "trials": 200},
    most={"order": 40, "n": 24, "trials": 2000},
)
def theorem_c_3(
    rng: np.random.Generator, order: tuple[int, ...] = (4, 5), n: int = 8, trials: int = 100
) -> Iterator[object]:
    for p in order:
        error = partial(error_at_width_1, order=p, regime=near_threshold(p))
        yield limit(f"The error bound at order {p}", error, NEAR.sizes, to=0, within=SMALL_ERROR)
    fainter = partial(error_at_width_1, order=4, regime=FAINTER)
    rejected = limit("The exponent p/4 + 1/40 of n, at order 4", fainter, NEAR.sizes, to=0, within=SMALL_ERROR)
    yield control(rejected.with_sides("the error bound", "the claimed limit"))

    yield on_known_ratios([*grid(order=order, length=[3, 6]), {"order": 2, "length": 3, "width": 2}], closed_families)
    yield width_lowers_the_threshold()

    rejections = partial(rejections_at_level, order=4, length=3, rng=rng)
    yield sampled_power(partial(rejections, trials=trials), n=n, c=3, faint_c=1)
    yield sampled_false_alarms(rejections, n=ALARM_N)
    yield RING_READING, ODD_RING_READING, UNNAMED_CONSTANT, WIDTH_BELOW_ROOT_N
