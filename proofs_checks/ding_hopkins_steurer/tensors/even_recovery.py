"""Appendix C.3: weak recovery at higher orders."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import ceil, comb, factorial

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import Note, at_least, control, erratum, exhaustive, grid, limit, mean_above, symbolic

from ..support.tensors import levels, overlaps
from ..support.tensors.overlap_checks import (
    beginnings_fit,
    bracket_holds,
    every_overlap,
    in_range,
    open_sum,
    pair_bound,
    pair_totals,
    wide_overlaps,
    width_bound,
)
from ..support.tensors.overlaps import Overlap
from ..support.tensors.regimes import MATRIX, NEAR, PRINTED, near
from ..support.tensors.setting import (
    ALONG,
    BOUNDED_LENGTH,
    DECADES,
    EVEN,
    GROWING_LENGTH,
    LENGTH_EFFECT,
    MODEL,
    even,
    tensor_claim,
    weak_signal,
)
from ..support.tensors.trials import recoveries, sampled_signal, sampled_variance
from ..support.tensors.widths import ratio_bracket

N, LAM = sympy.symbols("n lam")
SPLIT = r"""The order is $p = p_1 + p_2$ with both parts odd, $p_1 \le p_2$ as close as can be, and the width is odd.
Every layer runs forward, as in Algorithm 7."""


def limiting_overlap(order: int, c: Fraction) -> Fraction:
    """The limit of the squared correlation at width 1. Only paths from a root that stop at a single vertex count."""
    if order > 4:
        return Fraction(1)
    q = 1 / (factorial(order - 1) * c**4)  # for two more edges
    return {2: (1 - 1 / c**2) ** 2, 3: 1 - q, 4: (1 - q) ** 2 / (1 - q + 1 / (3 * c**2))}[order]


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
def weak_recovery(
    rng: np.random.Generator, order: tuple[int, ...] = (4, 5), n: int = 10, trials: int = 25
) -> Iterator[object]:
    def correlated(order: int, c: float, width: int) -> object:
        high = ratio_bracket(levels.recovery(order, 30, width), 10**12, weak_signal(10**12, order, c))[1]
        return at_least(1 / high, 0.8)

    for p in order:
        overlap, goal = partial(near(p).overlap, p), limiting_overlap(p, near(p).c)
        yield limit(f"The squared correlation at order {p}", overlap, NEAR.sizes, to=goal, within=0.01)
    wide = [{"order": p, "c": c, "width": ceil(c ** (-4 / (p - 2))) | 1} for p in (4, 5, 6) for c in (0.5, 0.3)]
    yield bracket_holds("recovery", [*grid(order=order, length=[3, 6]), {"order": 2, "length": 2, "width": 3}])
    yield exhaustive("Width makes up for a smaller c", wide, correlated, kind="limit")
    matrices = grid(order=[2], c=[0.9], width=[13])
    yield control(exhaustive("It does so at order 2 too", matrices, correlated, kind="limit"))
    walks = recoveries([{"method": "saw", "length": 2}], n, 4, 4, "pareto(2.1)", trials, rng)
    yield mean_above("A spike of order 4 with c = 4 is recovered", walks, 0.5)


@tensor_claim(
    "lemma-C.10",
    title="Counting pairs of open hypergraphs, at even orders",
    location="Appendix C.3; Definition C.9",
    statement=r"""The pairs with the same two roots and a given profile $(k_t, r_t)$ number at most
    $$|S_{\ell,v,i,j}|^2 n^{-r} v^{2r - 2(1-p)k + (p-2)k/2} \ell^{O(2r - pk)} e^{O(r)}.$$""",
    hypotheses=SPLIT + r" Also $\ell = O(\log n)$, $v = o(n)$, and $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $\ell^{2r - pk} 4^r$ for the last two factors, and with the smaller power
    $v^{2r + 2(1-p)k + (p-2)k/2}$ that the proof derives and Lemma C.12 uses; the printed bound follows from it. At
    width 1 every profile is counted exactly. The power of $v$ is checked up to $v = 10^4$, on the edge sets that both
    copies hold in the same layers.""",
    asymptotic=True,
    most={"n": 10**100},
)
def pair_count(n: tuple[int, ...] = (40, 10**12)) -> Iterator[object]:
    def size(layer: int) -> Callable[[int], Fraction]:
        """Over the proof's value at order 4, length 2 and width 3, with `layer` in its denominator for each layer."""
        return lambda n: (
            est.tensor_recovery(4, 2, 3).size(n)
            / (
                comb(n, 3)
                * comb(n, 9)
                * comb(n, 1)
                * comb(n, 4)
                * Fraction(factorial(3) * factorial(9), layer) ** 3
                / 2**5
            )
        )

    def remainder(last: int) -> Callable[[int], object]:
        """With nothing shared, at order 4, length 2 and width 1, the rest of alpha is a whole copy."""
        return lambda n: at_least(comb(n, (last - 1) // 2) * comb(n, 3) * n * factorial(3) ** 3, small.size(n))

    small, family = levels.recovery(4, 2), est.tensor_recovery(4, 2)
    yield exhaustive("The pairs by k and r, counted two ways", grid(n=n), lambda n: pair_totals(small, family, n))
    yield pair_bound("The bound on every profile, at order 4", small, 2, n, constant=4)
    yield pair_bound("The bound on every profile, at order 2", levels.recovery(2, 3), 3, n, constant=4)
    yield control(pair_bound("One more factor 1/n for each shared edge", small, 2, n, constant=4, tighter=1))
    yield width_bound("The power of the width, at order 4", levels.recovery, 4, constant=4)
    yield control(width_bound("One more factor 1/v for each shared edge", levels.recovery, 4, constant=4, tighter=1))
    yield erratum(
        "proof",
        "typo",
        printed=r"The size of the family has $v^{2\ell - 1}$ in its denominator.",
        corrected=r"""$(v!)^{2\ell - 1}$, since the $v$ edges of a layer come in no order. A factorial may have been
        lost.""",
        effect="None: the later steps divide by $k_t!$, as they should.",
        refutation=limit("The size over the printed one, at p = 4, ℓ = 2, v = 3", size(3), DECADES, to=1, within=1e-6),
        repair=limit("The size over the corrected one", size(factorial(3)), DECADES, to=1, within=1e-6),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \cap \beta}$, an edge takes $p_1$ vertices of an odd level and $p_2$ of an even one.",
        corrected="It takes $p_2$ of an odd level and $p_1$ of an even one, as in Definition C.9.",
        effect=r"None: either way these factors are at most $e^{O(r)}$.",
        refutation=beginnings_fit("Paths from a root, against the printed count", small, swapped=True),
        repair=beginnings_fit("Paths from a root, against the corrected count", small, swapped=False),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"In $N_{\alpha \setminus \beta}$, the last level has $(p_1 v - 1)/2$ free vertices.",
        corrected=r"It has $(p_2 v - 1)/2$. In the same display, $k_t!$ stands for $(v - k_t)!$.",
        effect="None: the bound that is drawn from it is right.",
        refutation=exhaustive("The printed count, against the number of copies", grid(n=[100]), remainder(1)),
        repair=exhaustive("The corrected count covers every copy", grid(n=[7, 100, 10**6]), remainder(3)),
    )


@tensor_claim(
    "lemma-C.11",
    title="The sum over open profiles, at even orders",
    location="Appendix C.3",
    statement=r"""Sum $\eta^{r - pk/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge p_2 k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge pk + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is $p_1$ for even $t$ and $p_2$ for
    odd $t$. Every $k_t$ and $r_t$ is at most $p_2 v$, and the last $r_t$ at most $p_1 v$.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^{-10}$ and $\psi = 1/2$
    the sum is at most $\sqrt{\eta}$, on the printed range and on the wider one that Lemma C.12 needs.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"order": 6, "length": 10**6, "width": 20},
)
def profile_sum(
    order: tuple[int, ...] = (4,), length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)
) -> Iterator[object]:
    for p in even(order, 6):
        yield open_sum(p, length, width, constant=1)


@tensor_claim(
    "lemma-C.12",
    title="The open polynomial correlates with the spike, at even orders",
    location="Appendix C.3",
    statement=r"""For $\ell = O(\log_\gamma n)$ and a large enough constant $\gamma$,
    $E \langle P, x x^\top \rangle / \sqrt{E \|P\|_F^2 E \|x\|^4} = 1 - \gamma^{-O(1)}$.""",
    hypotheses=f"{EVEN} {SPLIT}",
    finite_form=rf"""At order 4 and width 1 the exact squared correlation, {ALONG}, tends to
    $(1 - q)^2 / (1 - q + 1/(3c^2))$ with $q = 1/(6c^4)$. At order 2 and $c = 2$ it tends to $(1 - 1/c^2)^2$. At length
    2 the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$.""",
    depends=("lemma-C.10", "lemma-C.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def correlation(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    def degrees(slack: int) -> Callable[[Overlap], object]:
        return lambda met: at_least(2 * met.r - met.loose + slack, 4 * met.k)

    def printed_cases(met: Overlap) -> object:
        return at_least(min(met.edges), 1) if 2 * met.r - met.loose < 4 * met.k else None

    def cases(met: Overlap, **_: object) -> bool:
        excess = 2 * met.r - 4 * met.k
        return excess > 0 or min(met.edges) >= 1 or (excess == 0 and met.rooted and max(met.edges) <= 1)

    family, small = est.tensor_recovery(4, 2), levels.recovery(4, 2)
    goal, far, every = limiting_overlap(4, NEAR.c), limiting_overlap(4, PRINTED.c), every_overlap(small)
    wide = wide_overlaps([levels.recovery(4, 2, 3), levels.recovery(4, 4)], 3, rng)
    by_pairs = overlaps.second_moment(small, N, LAM)
    yield symbolic("The second moment, pair by pair", verify.second_moment(family, n=N, lam=LAM), by_pairs)
    yield limit("For a Gaussian spike", lambda n: NEAR.overlap(4, n, fourth=3), NEAR.sizes, to=goal, within=1e-3)
    yield erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH + " At a constant length the correlation falls like $n^{-1/2}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The squared correlation at λ = 45/n and length 2",
            lambda n: PRINTED.overlap(4, n, 2),
            PRINTED.sizes,
            to=far,
            within=0.5,
        ),
        repair=limit("The same at a growing length", partial(PRINTED.overlap, 4), PRINTED.sizes, to=far, within=1e-3),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"$2r - s - 2 \ge pk$",
        corrected=r"$2r - s + 2 \ge pk$, since each of the two roots may fill a slot of a shared edge.",
        effect="None.",
        refutation=exhaustive("2r − s − 2, against pk", every, degrees(-2)),
        repair=exhaustive("The degree constraint", every, degrees(2)),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"""The cases compare $2r - s$ with $pk$: below it the shared edges span every layer, and at it they
        form paths from the roots.""",
        corrected=r"""The cases compare $2r$ with $pk$. Below it the shared edges meet every layer. At it they form
        paths from the roots or, from width 3 on, meet every layer, as in the last case of Lemma B.15.""",
        effect="None: overlaps that meet every layer add up to $o(1)$ either way.",
        refutation=exhaustive(
            "With 2r − s < pk, the fewest shared edges in a layer",
            every,
            printed_cases,
        ),
        repair=exhaustive("The corrected cases", [*every, *wide], cases),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"""Lemma C.11, whose range has $r_0 + 1 \ge p_2 k_0$ and $r_{2\ell-1} \ge p_2 k_{2\ell-2}$, bounds
        every overlap with $2r > pk$.""",
        corrected=r"""The range must have $2 r_0 + 1 \ge p_1 k_0$ and $2 r_{2\ell-1} + 1 \ge p_2 k_{2\ell-2}$, as in the
        proof of Lemma C.10. At order 4 and width 1 the printed one leaves out every shared edge at a root.""",
        effect="None: Lemma C.11 passes on the wider range too.",
        refutation=in_range("Every overlap lies in the printed range", small, printed=True),
        repair=in_range("Every overlap lies in the wider range", small, printed=False),
    )
    matrix, gap = partial(MATRIX.overlap, 2), 1 - 1 / MATRIX.c**2
    yield erratum(
        "proof",
        "typo",
        printed=r"The squared correlation is $1 - v^{-(p-2)/2} n^{-p/2} \lambda^{-2} + o(1)$.",
        corrected="The display before it bounds the squared correlation from below by the square of that.",
        effect=r"None: both are $1 - O(1/\gamma)$.",
        refutation=limit("At p = 2 and λ√n = 2, toward 3/4", matrix, NEAR.sizes, to=gap, within=1e-3),
        repair=limit("At p = 2 and λ√n = 2, toward 9/16", matrix, NEAR.sizes, to=gap**2, within=1e-3),
    )
    for p in even(order, 4):
        sampled = est.tensor_recovery(p, 2)
        yield sampled_signal(f"The mean of ⟨P, xx'⟩ at order {p}", sampled, max(sampled.vertices, 5), rng)
        yield sampled_variance(f"The variance of an entry at order {p}", sampled, max(sampled.vertices, 5), rng)
    yield Note(r"""Definition C.9 directs every edge from its even level to its odd one, while Algorithm 7 runs forward
    throughout. The family is taken as the algorithm builds it.""")
