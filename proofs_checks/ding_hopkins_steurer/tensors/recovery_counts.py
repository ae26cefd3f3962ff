"""Appendix B.4, first half: counting the open hypergraphs of Definition B.13 and their overlaps."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import comb, factorial, prod
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import close, control, equal, erratum, exhaustive, fuzz, grid, limit

from ..support.tensors import levels
from ..support.tensors.overlap_checks import (
    beginnings_fit,
    every_overlap,
    open_sum,
    pair_bound,
    pair_totals,
    wide_overlaps,
    width_bound,
)
from ..support.tensors.overlaps import Overlap
from ..support.tensors.setting import DECADES, log4, tensor_claim
from ..support.tensors.tensor_algorithms import small_integers
from ..support.tensors.trials import sampled_signal

LAM = sympy.Symbol("lam")


def printed_size(n: int, length: int, v: int, first: int) -> Fraction:
    """The size in Lemma B.14, with `first` vertices chosen for level 0."""
    choices = (comb(n, v) * comb(n, 2 * v)) ** (length - 1) * comb(n, first) * comb(n, v)
    return Fraction(choices * factorial(2 * v) ** (2 * length - 1), 2 ** ((3 * v - 1) // 2))


@tensor_claim(
    "lemma-B.14",
    title="The mean of the open polynomial",
    location="Appendix B.4; Definitions 3.1 and B.13",
    statement=r"""$E[P_i x_i]$ is $\lambda^{2(\ell - 1)v}$ times the size of the family, which is
    $$(1 - o(1)) \left( \binom{n}{v} \binom{n}{2v} \right)^{\ell - 1} \binom{n}{(v-1)/2} \binom{n}{v}
    \frac{((2v)!)^{2\ell - 1}}{2^{(3v-1)/2}}.$$""",
    hypotheses=r"""The width $v$ is odd. A free vertex of an end level fills two slots of its layer, so that at width 1
    the last edge is $(u, w, w)$.""",
    finite_form=r"""The size equals the count level by level, and its ratio to the printed one tends to 1. The mean is
    an identity in $\lambda$. The polynomial that is sampled equals the sum over the listed copies, and the mean for a
    fixed spike is fuzzed against the sum over every outcome of the noise.""",
    asymptotic=True,
    full={"n": 9, "length": (2, 3, 4, 10, 20), "examples": 200},
    most={"n": 14, "length": 1000, "width": 3, "examples": 5000},
)
def mean(
    rng: np.random.Generator,
    n: int = 7,
    length: tuple[int, ...] = (2, 3),
    width: tuple[int, ...] = (1, 3),
    examples: int = 10,
) -> Iterator[object]:
    def by_outcomes(x: tuple[Fraction, ...], noise: Any) -> object:
        edges, lam = [(0, 1, 2), (1, 2, 3), (3, 4, 4)], Fraction(1, 2)
        one = outcomes.expectation(lambda Y, x: prod(Y[edge] for edge in edges), edges, x=x, lam=lam, noise=noise)
        return equal(verify.mean(family, x=x, lam=lam, at=(0,)), levels.recovery(3, 2).size(5) * one)

    def has_power(power: Callable[[int, int], int]) -> Callable[..., object]:
        return lambda n, length, width: equal(
            verify.mean(est.tensor_recovery(3, length, width), n=n, lam=LAM),
            LAM ** power(length, width) * levels.recovery(3, length, width).size(n),
        )

    def evaluated(outlier: int) -> Iterator[object]:
        Y = small_integers(n, 3, rng)
        Y[0, 1, 2] = Y[1, 2, 2] = outlier
        exact = levels.recovery(3, 2).polynomial(Y)
        yield from (equal(est.evaluate(family, Y), exact), close(est.evaluate(family, Y / 1), exact, 1e-6))

    def ratio(n: int) -> Fraction:
        return est.tensor_recovery(3, log4(n), 3).size(n) / printed_size(n, log4(n), 3, 1)

    family, sizes = est.tensor_recovery(3, 2), grid(n=[1000], length=[k for k in (2, *length) if k > 1], width=width)
    yield erratum(
        "statement",
        "typo",
        printed=r"$\lambda^{2(\ell - 1)v}$",
        corrected=r"$\lambda^{(2\ell - 1)v}$, one factor for each edge",
        effect="None: the lemma's proof and Lemma B.19 use the right power.",
        refutation=exhaustive(
            "The exact mean, against the printed one",
            grid(n=[5], length=[2], width=[1]),
            has_power(lambda k, v: 2 * (k - 1) * v),
        ),
        repair=exhaustive("The exact mean", sizes, has_power(lambda k, v: (2 * k - 1) * v), kind="symbolic"),
    )
    yield limit("The size over the printed one, at width 3 and length log₄ n", ratio, DECADES, to=1, within=1e-6)
    yield exhaustive("The evaluated polynomial", grid(outlier=[5, 10**12]), evaluated)
    spikes, noises = strategies.spikes(5), strategies.noises(finite=True, atoms=2)
    yield fuzz(
        "The mean given x at n = 5, from every outcome on one copy",
        by_outcomes,
        rng=rng,
        examples=examples,
        x=spikes,
        noise=noises,
    )
    biased = strategies.biased_laws()
    yield control(
        fuzz("The noise may have a mean", by_outcomes, rng=rng, examples=20, x=st.just((1,) * 5), noise=biased)
    )
    yield sampled_signal("The mean of ⟨P, x⟩", family, n, rng, lam=Fraction(5, 4))


@tensor_claim(
    "lemma-B.15",
    title="How two open hypergraphs can overlap",
    location="Appendix B.4",
    statement=r"""Two copies with the same root that share $k$ edges and $r$ other vertices fall into one of four cases:
    $2r > 3k$; $2r = 3k$ and they share a path from the root, with $k_t = 1$ for all $t$; $r = k = 0$; or
    $3k - 1 \le 2r \le 3k$ and every $k_t \ge 1$.""",
    hypotheses=r"Both copies belong to $S_{\ell,v,i}$, and $k_t$ counts the shared edges in layer $t$ of the first.",
    finite_form="""Every way to lay one copy on another at width 1. For longer and wider families, every set of edges of
    a random copy, with at most one more vertex.""",
    full={"length": (2, 3), "trials": 8},
    most={"length": 8, "trials": 1000},
)
def overlaps(rng: np.random.Generator, length: tuple[int, ...] = (2,), trials: int = 1) -> Iterator[object]:
    def cases(path: Callable[[Overlap], bool], slack: int = 1) -> Callable[..., bool]:
        def check(met: Overlap, **_: object) -> bool:
            excess = 2 * met.r - 3 * met.k
            spans = -slack <= excess <= 0 and min(met.edges) >= 1
            return excess > 0 or (excess == 0 and met.rooted and path(met)) or met.r == met.k == 0 or spans

        return check

    def stops(met: Overlap) -> bool:
        return met.k % 2 == 0 and met.edges[: met.k] == (1,) * met.k

    smallest = every_overlap(levels.recovery(3, 2))
    every = [case for k in sorted({2, *length} & {2, 3}) for case in every_overlap(levels.recovery(3, k))]
    wide = wide_overlaps(
        [levels.recovery(3, 2, 3), *(levels.recovery(3, k) for k in (5, *length) if k > 1)], trials, rng
    )
    yield erratum(
        "statement",
        "typo",
        printed=r"In the second case, $k_t = 1$ for all $t \in [2\ell]$.",
        corrected=r"$k_t = 1$ in the first $k$ layers, where $k$ is even, and $k_t = 0$ after them.",
        effect="None: the proof of Lemma B.19 sums over paths of every length.",
        refutation=exhaustive(
            "Every overlap falls under a printed case", smallest, cases(lambda met: set(met.edges) == {1})
        ),
        repair=exhaustive("Every overlap", every, cases(stops)),
    )
    yield exhaustive("Every edge set of wider and longer copies", wide, cases(stops))
    yield control(exhaustive("2r is never below 3k", smallest, cases(stops, slack=0)))


@tensor_claim(
    "lemma-B.17",
    title="Counting pairs of open hypergraphs",
    location="Appendix B.4",
    statement=r"""The pairs with one root that share $r_t$ other vertices in level $t$ and $k_t$ edges in layer $t$ of
    the first copy number at most $$|S_{\ell,v,i}|^2 n^{-r} v^{2r - 7k/2} \ell^{2r - 3k} e^{O(r)}.$$""",
    hypotheses=r"$\ell = O(\log n)$, $v = o(n)$, and the totals $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $4^r$ for $e^{O(r)}$. At width 1 every profile is counted exactly, also beyond
    $k, r \le \ell v$. The power of $v$ is checked up to $v = 10^4$, on the edge sets that both copies hold in the same
    layers.""",
    depends=("lemma-B.14",),
    asymptotic=True,
    full={"length": (2, 3)},
    most={"n": 10**100, "length": 4},
)
def pair_count(n: tuple[int, ...] = (30, 10**3, 10**12), length: tuple[int, ...] = (2,)) -> Iterator[object]:
    def totals(length: int, n: int) -> object:
        return pair_totals(levels.recovery(3, length), est.tensor_recovery(3, length), n)

    small = levels.recovery(3, 2)
    yield exhaustive("The pairs by k and r, counted two ways", grid(length=length, n=n), totals)
    for k in length:
        yield pair_bound(f"The bound on every profile, at length {k}", levels.recovery(3, k), k, n, constant=4)
    yield control(pair_bound("One more factor 1/n for each shared edge", small, 2, n, constant=4, tighter=1))
    yield width_bound("The power of the width", levels.recovery, 3, constant=4)
    yield control(width_bound("One more factor 1/v for each shared edge", levels.recovery, 3, constant=4, tighter=1))
    yield erratum(
        "proof",
        "typo",
        printed=r"""In $N_{\alpha \cap \beta}$, an edge takes one vertex of an odd level and two of an even one:
        $\binom{r_{2t-1}}{k_{2t-1}}$ and $\binom{r_{2t}}{2k_{2t}}$. The proof of Lemma B.25 repeats this.""",
        corrected=r"$\binom{r_{2t-1}}{2k_{2t-1}}$ and $\binom{r_{2t}}{k_{2t}}$, as in the proof of Lemma B.8.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=beginnings_fit("Paths from the root, against the printed count", small, swapped=True),
        repair=beginnings_fit("Paths from the root, against the corrected count", small, swapped=False),
    )


@tensor_claim(
    "lemma-B.18",
    title="The sum over open profiles",
    location="Appendix B.4",
    statement=r"""Sum $\eta^{r - 3k/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.
    Every $k_t$ and $r_t$ is at most $2v$, and the last $r_t$ at most $v$.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^{-10}$ and $\psi = 1/2$
    the sum is at most $8 \sqrt{\eta}$, on the printed range and on the wider one that Lemma B.19 needs.""",
    asymptotic=True,
    full={"width": (1, 3, 5), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"length": 10**6, "width": 30},
)
def profile_sum(length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)) -> Iterator[object]:
    yield open_sum(3, length, width, constant=8)
