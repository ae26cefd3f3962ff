"""Section 2: averages of x over distinct vertices."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import isqrt, log, prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

from verify import strategies
from verify.harness import (
    Comparison,
    at_least,
    at_most,
    control,
    equal,
    exhaustive,
    fuzz,
    grid,
    limit,
)

from ..support.matrices.setting import ONE, SIZES, matrix_claim
from ..support.matrices.spikes import (
    FLAT_OUTSIDE_V,
    NAMED_SPIKES,
    Spike,
    dimension,
    for_named_spike,
    for_spike,
    largest_square,
    mean_of_squares,
    moment_table,
    peaked,
    spiky,
    too_peaked,
    uneven,
    without,
)
from .average_proofs import proof_of_lemma_2_2

# The set V holds the first indices, and the parameter V is its size.

Bound = Callable[..., Fraction]


def upper_bound(*, n: Any, V: Any, t1: Any, t2: Any, largest: Any) -> Any:
    """(n / (n − |V|))^(t₁ + t₂) ‖x‖∞^(2 t₂), where `largest` is ‖x‖∞²."""
    return (ONE * n / (n - V)) ** (t1 + t2) * largest**t2


def one_power_less(*, n: Any, V: Any, t1: Any, t2: Any, largest: Any) -> Any:
    """The same with ‖x‖∞^(2 t₂ − 2) where t₂ ≥ 1, which is wrong."""
    bound = upper_bound(n=n, V=V, t1=t1, t2=t2, largest=largest)
    return bound / largest if t2 else bound


def lower_bound(*, n: Any, V: Any, t: Any, largest: Any) -> Any:
    """1 − t (|V| + t) ‖x‖∞² / n, where `largest` is ‖x‖∞²."""
    return 1 - ONE * t * (V + t) * largest / n


def half_the_deficit(*, n: Any, V: Any, t: Any, largest: Any) -> Any:
    """1 − t (|V| + t) ‖x‖∞² / (2n), which is wrong."""
    return (1 + lower_bound(n=n, V=V, t=t, largest=largest)) / 2


def s_is_bounded(
    x: Spike, V: int, *, factors: int, upper: Bound = upper_bound, lower: Bound = lower_bound
) -> Iterator[Comparison]:
    """For 1 ≤ t₁ + t₂ ≤ `factors`, S is at most the upper bound, and if t₂ = 0, at least the lower one."""
    n, largest = dimension(x), largest_square(x)
    for (t1, t2), S in moment_table(without(x, V), factors).items():
        if t1 + t2 == 0:
            continue
        yield at_most(S, upper(n=n, V=V, t1=t1, t2=t2, largest=largest))
        if t2 == 0:
            yield at_least(S, lower(n=n, V=V, t=t1, largest=largest))


def s_is_the_mean(t1: int, t2: int) -> Comparison:
    """The table holds the mean over every choice of distinct vertices, listed one by one."""
    x = (*uneven(4), Fraction(7, 5))
    powers = [2] * t1 + [4] * t2
    products = [prod(map(pow, chosen, powers)) for chosen in permutations(x, t1 + t2)]
    return equal(moment_table(x, t1 + t2)[t1, t2], Fraction(sum(products), len(products)))


def upper_bound_is_attained(t1: int, t2: int) -> Comparison:
    """S equals the upper bound if x is 0 on V and flat elsewhere."""
    x, V = FLAT_OUTSIDE_V, FLAT_OUTSIDE_V[0]
    S = moment_table(without(x, V), t1 + t2)[t1, t2]
    return equal(S, upper_bound(n=dimension(x), V=V, t1=t1, t2=t2, largest=largest_square(x)))


def share_of_the_deficit(n: int) -> Fraction:
    """(1 − S) / (1 − the lower bound) at t = 3, if V holds 7 entries of n^(1/4). It nears |V| / (|V| + t) = 7/10."""
    t, V = 3, 7
    x = spiky(n, height=isqrt(isqrt(n)), peaks=V)
    S = moment_table(without(x, V), t)[t, 0]
    return (1 - S) / (1 - lower_bound(n=n, V=V, t=t, largest=largest_square(x)))


def s_of_log_n_squares(x: Spike) -> Fraction:
    """S at t₁ = |V| = log n and t₂ = 0."""
    log_n = round(log(dimension(x)))
    return mean_of_squares(without(x, log_n), log_n)


@matrix_claim(
    "lemma-2.2",
    title="Averages over distinct coordinates",
    location="Section 2; proof in appendix A.1",
    statement=r"""Draw $t_1 + t_2$ distinct vertices outside a set $V$, and let $S$ be the mean of the product of
        $x_v^2$ over the first $t_1$ and $x_v^4$ over the others. Then
        $S \le (1 + n^{-\Omega(1)}) \|x\|_\infty^{2 t_2}$, and $S \ge 1 - n^{-\Omega(1)}$ if $t_2 = 0$.""",
    hypotheses=r"$\|x\|^2 = n$, $\|x\|_\infty^2 = n^{1 - \Omega(1)}$, and $|V|, t_1, t_2 = O(\log n)$.",
    finite_form=r"""With $t = t_1 + t_2$ and any $x$ of squared norm $n$:
        $$S \le \left(\frac{n}{n - |V|}\right)^t \|x\|_\infty^{2 t_2}, \qquad
        S \ge 1 - \frac{t (|V| + t) \|x\|_\infty^2}{n} \quad (t_2 = 0).$$
        The proof for all $n$ has $|V| + t$ in place of $|V|$ in the first bound, whose constant is then still
        $1 + O(\log^2 n / n)$.""",
    asymptotic=True,
    full={"n": tuple(range(4, 17)), "factors": 8, "examples": 400},
    most={"n": 800, "factors": 60, "examples": 10_000},
)
def lemma_2_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 9, 12), factors: int = 5, examples: int = 30
) -> Iterator[object]:
    yield proof_of_lemma_2_2(upper_bound, lower_bound, wrong_lower=half_the_deficit)
    yield exhaustive("S, vertex by vertex", grid(t1=range(3), t2=[0, 1, 3]), s_is_the_mean)
    bounded = partial(s_is_bounded, factors=factors)
    yield exhaustive("Both bounds", grid(n=n, spike=NAMED_SPIKES, V=range(3)), for_named_spike(bounded))
    yield exhaustive(
        "Both bounds, for two entries of n^(1/4)", grid(n=SIZES, V=[0, 2, 9]), for_spike(peaked, bounded), kind="limit"
    )
    any_spike = {"x": strategies.spikes(7), "V": st.integers(0, 3)}
    yield fuzz("Both bounds, for any spike", bounded, rng=rng, examples=examples, **any_spike)

    tends_to_1 = partial(limit, along=SIZES, to=1)
    yield tends_to_1("S tends to 1, with log n squares", for_spike(peaked, s_of_log_n_squares), within=1e-4)
    yield control(tends_to_1("Without the bound on the entries", for_spike(too_peaked, s_of_log_n_squares), within=0.5))

    yield exhaustive("The upper bound is attained", grid(t1=range(4), t2=range(4)), upper_bound_is_attained)
    yield limit("So is 7/10 of the lower bound's deficit", share_of_the_deficit, SIZES, to=0.7, within=1e-4)
    at_two_peaks = partial(exhaustive, cases=[{"x": peaked(SIZES[-1]), "V": V} for V in (0, 2)])
    yield control(at_two_peaks("Half the deficit", check=partial(bounded, lower=half_the_deficit)))
    yield control(at_two_peaks("One power of ‖x‖∞² less", check=partial(bounded, upper=one_power_less)))
