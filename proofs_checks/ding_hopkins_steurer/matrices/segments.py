"""Section 2: averages along a segment that two walks share.

The set V holds the first indices, and the parameter V is its size.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import log

import numpy as np
from hypothesis import strategies as st

from verify import strategies
from verify.harness import Comparison, at_most, control, exhaustive, fuzz, grid, limit

from ..support.matrices.setting import SIZES, matrix_claim
from ..support.matrices.spikes import (
    NAMED_SPIKES,
    Spike,
    dimension,
    for_named_spike,
    for_spike,
    largest_square,
    peaked,
    segment_mean,
    spiky,
    without,
)


def slack(n: int, V: int, h: int) -> Fraction:
    """(n / (n − |V|))^(h + 1), which stands for 1 + n^(−Ω(1))."""
    return Fraction(n, n - V) ** (h + 1)


def segment_bound(x: Spike, V: int, h: int, lam_squared: Fraction) -> Fraction:
    """(n / (n − |V|))^(h + 1) (1 + λ² ‖x‖∞²)^h."""
    return slack(dimension(x), V, h) * (1 + lam_squared * largest_square(x)) ** h


def bound_for_both_ends(x: Spike, V: int, h: int, lam_squared: Fraction) -> Fraction:
    """‖x‖∞² (n / (n − |V|))^(h + 1) (1 + λ² ‖x‖∞²)^h."""
    return largest_square(x) * segment_bound(x, V, h, lam_squared)


def four_bounds_hold(
    x: Spike, V: int, h: int, *, snr: Fraction, both_ends: Callable[..., Fraction] = bound_for_both_ends
) -> Iterator[Comparison]:
    """The mean along a segment is within its bound, with a factor x² at both ends, at either one, and at neither."""
    n = dimension(x)
    if V + h >= n:
        return
    lam_squared = snr**2 / n
    mean = partial(segment_mean, without(x, V), lam_squared, h)
    yield at_most(mean(ends=(1, 1)), both_ends(x, V, h, lam_squared))
    bound = segment_bound(x, V, h, lam_squared)
    yield at_most(mean(ends=(1, 0)), bound)
    yield at_most(mean(ends=(0, 1)), bound)
    yield at_most(mean(ends=(0, 0)), bound)


def slack_at_log_n(n: int) -> Fraction:
    """(n / (n − |V|))^(h + 1) at |V| = h = log n."""
    log_n = round(log(n))
    return slack(n, V=log_n, h=log_n)


def fours_and_zeros(n: int) -> dict[int, int]:
    """A spike whose entries are 4 or 0, if 16 divides n."""
    return spiky(n, height=4, peaks=n // 16)


@matrix_claim(
    "lemma-2.5",
    title="Averages along a shared segment",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over self-avoiding walks $\xi$ of $h$ steps outside $V$, the mean of
        $\prod_{(u,v) \in \xi} (1 + \lambda^2 x_u^2 x_v^2)$ is at most
        $(1 + n^{-\Omega(1)}) (1 + \lambda^2 \|x\|_\infty^2)^h$. So is the mean with a factor $x^2$ at either end; with
        one at both ends, the bound gains a factor $\|x\|_\infty^2$.""",
    hypotheses=r"$\|x\|^2 = n$ and $|V|, h = O(\log n)$.",
    finite_form=r"All four bounds, with $(n / (n - |V|))^{h + 1}$ in the place of $1 + n^{-\Omega(1)}$.",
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

    too_tightly = for_spike(fours_and_zeros, partial(bounded, V=0, both_ends=segment_bound))
    yield control(exhaustive("No extra factor for a square at both ends", grid(n=[256], h=[1]), too_tightly))
