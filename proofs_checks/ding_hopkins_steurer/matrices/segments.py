"""Section 2: averages along a segment that two walks share.

The set V holds the first indices, and the parameter V is its size.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations
from math import log, prod, sqrt
from typing import Any

import numpy as np
from hypothesis import strategies as st

from verify import strategies
from verify.harness import Comparison, at_most, control, equal, exhaustive, fuzz, grid, limit

from ..support.matrices.setting import ONE, SIZES, matrix_claim
from ..support.matrices.spikes import (
    FLAT_OUTSIDE_V,
    NAMED_SPIKES,
    Spike,
    dimension,
    flat,
    for_named_spike,
    for_spike,
    largest_square,
    peaked,
    segment_mean,
    uneven,
    without,
)
from .average_proofs import proof_of_lemma_2_5

Bound = Callable[..., Any]


def slack(n: Any, V: Any, h: Any) -> Any:
    """(n / (n − |V|))^(h + 1), which stands for 1 + n^(−Ω(1))."""
    return (ONE * n / (n - V)) ** (h + 1)


def segment_bound(*, n: Any, V: Any, h: Any, lam_squared: Any, largest: Any) -> Any:
    """(n / (n − |V|))^(h + 1) (1 + λ² ‖x‖∞²)^h, where `largest` is ‖x‖∞²."""
    return slack(n, V, h) * (1 + lam_squared * largest) ** h


def bound_for_both_ends(*, largest: Any, **others: Any) -> Any:
    """‖x‖∞² (n / (n − |V|))^(h + 1) (1 + λ² ‖x‖∞²)^h."""
    return largest * segment_bound(largest=largest, **others)


def one_step_less(*, lam_squared: Any, largest: Any, **others: Any) -> Any:
    """(n / (n − |V|))^(h + 1) (1 + λ² ‖x‖∞²)^(h − 1), which is wrong."""
    return segment_bound(lam_squared=lam_squared, largest=largest, **others) / (1 + lam_squared * largest)


def half_the_factor(*, largest: Any, **others: Any) -> float:
    """The bound for both ends with ‖x‖∞ in place of its first factor ‖x‖∞², which is wrong."""
    return bound_for_both_ends(largest=largest, **others) / sqrt(largest)


def bound_at(bound: Bound, x: Spike, V: int, h: int, lam_squared: Fraction) -> Any:
    """One of those bounds, for this spike."""
    return bound(n=dimension(x), V=V, h=h, lam_squared=lam_squared, largest=largest_square(x))


def four_bounds_hold(
    x: Spike, V: int, h: int, *, snr: Fraction, both_ends: Bound = bound_for_both_ends, others: Bound = segment_bound
) -> Iterator[Comparison]:
    """The mean along a segment is within its bound, with a factor x² at both ends, at either one, and at neither."""
    n = dimension(x)
    if V + h >= n:
        return
    lam_squared = snr**2 / n
    mean = partial(segment_mean, without(x, V), lam_squared, h)
    yield at_most(mean(ends=(1, 1)), bound_at(both_ends, x, V, h, lam_squared))
    bound = bound_at(others, x, V, h, lam_squared)
    yield at_most(mean(ends=(1, 0)), bound)
    yield at_most(mean(ends=(0, 1)), bound)
    yield at_most(mean(ends=(0, 0)), bound)


def slack_at_log_n(n: int) -> Fraction:
    """(n / (n − |V|))^(h + 1) at |V| = h = log n."""
    log_n = round(log(n))
    return slack(n, V=log_n, h=log_n)


def means_are_the_averages(h: int, first: int, last: int) -> Comparison:
    """The mean, with x^(2 first) and x^(2 last) at the ends, is that over every walk, listed one by one."""
    x, lam_squared = uneven(5), Fraction(2, 7)
    products = [
        xi[0] ** (2 * first) * xi[-1] ** (2 * last) * prod(1 + lam_squared * u**2 * v**2 for u, v in pairwise(xi))
        for xi in permutations(x, h + 1)
    ]
    return equal(segment_mean(x, lam_squared, h, ends=(first, last)), sum(products) / len(products))


def equality_for_signs(h: int) -> Comparison:
    """For a flat spike and an empty V, the mean equals its bound."""
    x, lam_squared = flat(h + 1), Fraction(2, 7)
    return equal(segment_mean(x, lam_squared, h, ends=(1, 1)), bound_at(bound_for_both_ends, x, 0, h, lam_squared))


# A spike that is 0 on V and flat elsewhere comes near the bounds once λ is large.
TIGHT: dict[str, Any] = {"x": FLAT_OUTSIDE_V, "V": FLAT_OUTSIDE_V[0], "h": 3}
TIGHT_CASE = ({**TIGHT, "snr": Fraction(10)},)


def tightness(lam_squared: int, *, x: Spike, V: int, h: int) -> Fraction:
    """The mean with both ends, over its bound."""
    mean = segment_mean(without(x, V), lam_squared, h, ends=(1, 1))
    return mean / bound_at(bound_for_both_ends, x, V, h, Fraction(lam_squared))


@matrix_claim(
    "lemma-2.5",
    title="Averages along a shared segment",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over self-avoiding walks $\xi$ of $h$ steps outside $V$, the mean of
        $\prod_{(u,v) \in \xi} (1 + \lambda^2 x_u^2 x_v^2)$ is at most
        $(1 + n^{-\Omega(1)}) (1 + \lambda^2 \|x\|_\infty^2)^h$. So is the mean with a factor $x^2$ at either end; with
        one at both ends, the bound gains a factor $\|x\|_\infty^2$.""",
    hypotheses=r"$\|x\|^2 = n$ and $|V|, h = O(\log n)$.",
    finite_form=r"""All four bounds, with $(n / (n - |V|))^{h + 1}$ in the place of $1 + n^{-\Omega(1)}$. The proof for
        all $n$ has $|V| + h$ in place of $|V|$, which still gives $1 + O(\log^2 n / n)$.""",
    depends=("lemma-2.2",),
    asymptotic=True,
    full={"n": tuple(range(4, 13)), "length": tuple(range(1, 8)), "examples": 300},
    most={"n": 500, "length": 12, "snr": 10_000, "examples": 10_000},
)
def lemma_2_5(
    rng: np.random.Generator,
    n: tuple[int, ...] = (5, 8),
    length: tuple[int, ...] = (1, 2, 4),
    snr: Fraction = Fraction(3, 2),
    examples: int = 20,
) -> Iterator[object]:
    yield proof_of_lemma_2_5(segment_bound, bound_for_both_ends, wrong=one_step_less)
    yield exhaustive("The means, walk by walk", grid(h=[1, 3], first=[0, 1], last=[0, 1]), means_are_the_averages)
    bounded = partial(four_bounds_hold, snr=snr)
    yield exhaustive("The four bounds", grid(n=n, spike=NAMED_SPIKES, V=[0, 2], h=length), for_named_spike(bounded))
    yield exhaustive(
        "The four bounds, for two entries of n^(1/4)",
        grid(n=SIZES, V=[1], h=length),
        for_spike(peaked, bounded),
        kind="limit",
    )
    any_spike = {"x": strategies.spikes(6), "V": st.integers(0, 2), "h": st.integers(1, 3)}
    yield fuzz("The four bounds, for any spike", bounded, rng=rng, examples=examples, **any_spike)
    yield limit("The constant tends to 1, with |V| = h = log n", slack_at_log_n, SIZES, to=1, within=1e-6)

    yield exhaustive("Equality for a flat spike", grid(h=length), equality_for_signs)
    large = [10**power for power in range(7)]
    title = "For x flat outside V, the bound is attained as λ grows"
    yield limit(title, partial(tightness, **TIGHT), large, to=1, within=1e-5, name="λ²")
    rejected = exhaustive("h − 1 for the exponent h", TIGHT_CASE, partial(four_bounds_hold, others=one_step_less))
    yield control(rejected.with_sides("the mean along the segment", "the bound"))
    rejected = exhaustive("‖x‖∞ for both ends", TIGHT_CASE, partial(four_bounds_hold, both_ends=half_the_factor))
    yield control(rejected.with_sides("the mean along the segment", "the bound"))
