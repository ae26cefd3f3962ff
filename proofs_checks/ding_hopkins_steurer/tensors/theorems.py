"""Theorems 1.3 and 1.4, which section 3 and appendix B prove: recovery at order 3."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, inf, isqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    Table,
    at_least,
    control,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)

from ..support.tensors import levels
from ..support.tensors.overlap_checks import bracket_holds
from ..support.tensors.regimes import NEAR
from ..support.tensors.setting import ALONG, MODEL, WIDTHS, tensor_claim, weak_signal
from ..support.tensors.trials import curve, recoveries, sampled_signal, wild
from ..support.tensors.widths import ratio_bracket

WIDE = {"order": 2, "length": 2, "width": 3}  # the smallest open family with two layers and a width above 1


@tensor_claim(
    "theorem-1.3",
    title="Tensor recovery under heavy tails",
    location="Section 1.1; Definition 3.1; proved in appendix B.5.2",
    statement=r"""For all constants $c > 0$ and $\delta < 1$, some polynomial-time estimator has
    $E \langle x, \hat{x} \rangle \ge \delta \sqrt{E \|x\|^2 E \|\hat{x}\|^2}$ whenever $\lambda \ge c n^{-3/4}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=rf"""At width 1 the exact squared correlation, {ALONG}, tends to $1 - 1/(2c^4)$. For smaller $c$ and a
    $\pm 1$ spike, a width of about $2/c^4$ lifts a lower bound on the correlation above $\delta = 0.9$ at
    $n = 10^{{12}}$. The estimator is also run, beside tensor unfolding, on noise that keeps all of its variance in
    about 8 entries.""",
    depends=("lemma-B.19", "lemma-B.21"),
    asymptotic=True,
    main=True,
    slow=True,
    full={"n": 100, "trials": 80},
    most={"n": 150, "trials": 500},
)
def recovery(rng: np.random.Generator, n: int = 48, trials: int = 16) -> Iterator[object]:
    def correlated(c: Fraction, width: int) -> object:
        high = ratio_bracket(levels.recovery(3, 60, width), 10**12, weak_signal(10**12, 3, c))[1]
        return at_least(high**-0.5, 0.9)

    goal = 1 - 1 / (2 * NEAR.c**4)
    yield limit("The squared correlation at width 1", lambda n: NEAR.overlap(3, n), NEAR.sizes, to=goal, within=1e-3)
    weak = [Fraction(1), Fraction(3, 4), Fraction(3, 5), Fraction(1, 2)]
    wide = [{"c": c, "width": ceil(2 / c**4) | 1} for c in weak]
    yield bracket_holds("recovery", [{"order": 3, "length": 8}, WIDE])
    yield exhaustive("Width makes up for a smaller c", wide, correlated, kind="limit")
    yield control(exhaustive("Width 1 serves every c", grid(c=weak[::-1], width=[1]), correlated, kind="limit"))
    yield sampled_signal("The mean of ⟨P, x⟩", est.tensor_recovery(3, 2), 6, rng)

    methods: list[dict[str, Any]] = [{"method": "saw", "length": 2}, {"method": "unfolding"}]
    walks, unfolded = recoveries(methods, 48, 3, 1.5, wild(48, 3, 8), 50, rng)
    yield mean_above("Walks recover under wild noise, at n = 48 and c = 1.5", walks, 0.5)
    yield mean_below("Unfolding fails on the same tensors", unfolded, 0.5)
    yield control(mean_above("Walks recover at c = 0.3", recoveries(methods[:1], 20, 3, 0.3, "gaussian", 25, rng), 0.5))

    strengths = [0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5]
    lams = [Fraction(c * n**-0.75).limit_denominator(10**6) for c in strengths]
    exact = [verify.correlation(est.tensor_recovery(3, 2), n=n, lam=lam) ** 2 for lam in lams]
    panels = []
    for name, noise in [("Gaussian noise", "gaussian"), ("About 8 wild entries", wild(n, 3, 8))]:
        runs = [recoveries(methods, n, 3, c, noise, trials, rng) for c in strengths]
        series = [curve(label, strengths, [run[k] for run in runs]) for k, label in enumerate(["walks", "unfolding"])]
        series.append(Series("walks before the power step, exact", strengths, exact, dashed=True))
        panels.append(Panel(name, "λ·n^(3/4)", "overlap", series))
    yield Figure(
        "Walks recover where tensor unfolding fails",
        f"""Mean overlap at $n = {n}$ over {trials} tensors a point, with 95% intervals. Both laws have mean 0 and
        variance 1. Unfolding is the better method under Gaussian noise, but follows the wild entries until the spike
        outweighs them. The walks (length 2, then one power step) need no more signal under one law than under
        the other: the dashed curve, their exact squared correlation, is the same for both.""",
        panels,
        featured=True,
    )


@tensor_claim(
    "theorem-1.4",
    title="Trading time for signal",
    location="Section 1.1; appendix B.4",
    statement=r"""For $c \ge n^{-1/8 + \Omega(1)}$ and $\lambda \ge c n^{-3/4}$, any correlation $\delta < 1$ can be
    reached in time $n^{O(1/c^4)}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=r"""Take $c = n^{-1/24}$, width $v = 1/c^4$, length $2 + \log_4 n$ and a $\pm 1$ spike. Two transfer
    matrices bracket the exact squared correlation, and the lower end tends to 1; so it does, more slowly, at
    $c = n^{-1/16}$. The bracket is itself checked against exact moments. The time $n^{O(v)}$ is that of Lemma B.21.""",
    depends=("lemma-B.19", "lemma-B.21"),
    asymptotic=True,
    main=True,
    full={"width": (*WIDTHS, 45, 65, 101), "length": (3, 4, 6, 10, 20), "exact_width": (1, 3)},
    most={"width": 251, "length": 45, "exact_width": 3},
)
def trade_off(
    rng: np.random.Generator,
    width: tuple[int, ...] = WIDTHS,
    length: tuple[int, ...] = (3, 8),
    exact_width: tuple[int, ...] = (1,),
) -> Iterator[object]:
    def bracket(v: int, width: int, power: int = 6) -> tuple[float, float]:
        n = v**power
        return ratio_bracket(levels.recovery(3, 2 + NEAR.length(n), width), n, weak_signal(n, 3, v**-0.25))

    yield bracket_holds(
        "recovery", [*grid(order=[3], length=length), *grid(order=[3], length=[2], width=exact_width), WIDE]
    )
    odd = sorted({v | 1 for v in (*WIDTHS, *width) if v >= WIDTHS[0]})
    ends = {v: bracket(v, v) for v in odd}
    yield limit("The squared correlation, from below", lambda v: 1 / ends[v][1], odd, to=1, within=0.02, name="1/c⁴")

    def weaker(v: int) -> float:
        return 1 / bracket(v, v, 4)[1]

    yield limit("The same at c = n^(-1/16)", weaker, (*WIDTHS, 45, 65), to=1, within=0.1, name="1/c⁴")

    def narrow(v: int) -> float:
        return 1 / bracket(v, isqrt(v) | 1)[0]

    yield control(limit("Width 1/c², even from above", narrow, WIDTHS, to=1, within=0.02, name="1/c⁴"))
    yield limit(
        "That narrower family loses all correlation", lambda v: 1 / narrow(v), [9, 25, 49, 81], to=inf, beyond=1e6,
        name="1/c⁴",
    )  # fmt: skip
    yield sampled_signal("The mean of ⟨P, x⟩ at width 3", est.tensor_recovery(3, 1, 3), 6, rng)
    yield Table(
        "The squared correlation at c = n^(-1/24)",
        ["n", "c", "width", "length", "at least", "at most"],
        [
            [v**6, round(v**-0.25, 3), v, 2 + NEAR.length(v**6), round(1 / high, 4), round(1 / low, 4)]
            for v, (low, high) in ends.items()
        ],
    )
    yield Note(r"""The constant 0.001 in $\gamma$ is generous: $n^{3/2} v^{1/2} \lambda^2 = 1$ is enough here. For a
    large $c$ the time is read as $n^{O(1 + 1/c^4)}$.""")
