"""Appendix C.1 and C.2: strong detection at higher orders."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import ceil, comb, exp, factorial, inf, log, perm, sqrt
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import (
    Note,
    at_least,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
    sampled_mean,
    symbolic,
)

from ..support.tensors import levels, overlaps
from ..support.tensors.overlap_checks import bracket_holds, every_overlap
from ..support.tensors.regimes import NEAR, PRINTED, near
from ..support.tensors.setting import (
    ALONG,
    BOUNDED_LENGTH,
    EVEN,
    GROWING_LENGTH,
    LENGTH_EFFECT,
    MODEL,
    even,
    tensor_claim,
    weak_signal,
)
from ..support.tensors.trials import NOISES, rejections, sampled_signal, sampled_variance
from ..support.tensors.widths import ratio_bracket

N, LAM = sympy.symbols("n lam")


def growth(order: int, width: int, c: float) -> float:
    """The factor that one more edge gives to the sum of (E chi)^2, at lam = c n^(-order/4), as n tends to infinity."""
    family = est.tensor_detection(order, 3, width)
    (density,) = family.densities().values()
    return c**2 * exp((log(density.numerator) - log(density.denominator)) / family.degree)


@tensor_claim(
    "theorem-C.3",
    title="Tensor detection at any order",
    location="Appendix C.1; proved in C.2",
    statement=r"""If $c_p n^{p/4} v^{(p-2)/4} \lambda \ge 1 + \Omega(1)$, a spike of order $p$ can be detected with high
    probability in time $n^{O(pv)}$.""",
    hypotheses=MODEL + r" Also $v \le n^{1/2 - \Omega(1)}$.",
    finite_form=rf"""The error of Theorem B.3 is at most $8 (E P^2 / (E P)^2 - 1)$. That tends to 0 exactly at width 1,
    {ALONG}. For $c < 1$ and a $\pm 1$ spike, an upper bound on it is below $10^{{-3}}$ at $n = 10^{{12}}$ once
    $c^2 v^{{(p-2)/2}} \ge 1$, so $c_p = 1$ serves. The test is run at order 4, under Pareto(2.1) noise.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7", "lemma-C.8"),
    asymptotic=True,
    main=True,
    full={"order": (4, 5, 6, 7, 8), "n": 16, "trials": 100},
    most={"order": 40, "n": 24, "trials": 2000},
)
def strong_detection(
    rng: np.random.Generator, order: tuple[int, ...] = (4, 5), n: int = 8, trials: int = 30
) -> Iterator[object]:
    def detects(order: int, c: float, width: int) -> object:
        high = ratio_bracket(levels.detection(order, 30, width), 10**12, weak_signal(10**12, order, c))[1]
        return at_most(8 * (high - 1), 1e-3)

    for p in order:
        error = partial(lambda p, n: 8 * near(p).excess(p, n), p)
        yield limit(f"The error bound at order {p}", error, NEAR.sizes, to=0, within=1e-3)
    wide = [{"order": p, "c": c, "width": ceil(c ** (-4 / (p - 2)))} for p in (4, 5, 6) for c in (0.5, 0.3)]
    yield bracket_holds("detection", [*grid(order=order, length=[3, 6]), {"order": 2, "length": 3, "width": 2}])
    yield exhaustive("Width makes up for a smaller c", wide, detects, kind="limit")
    yield control(exhaustive("It does so at order 2 too", grid(order=[2], c=[0.9], width=[12]), detects, kind="limit"))
    found = rejections(n, 4, 5, "pareto(2.1)", trials, rng, method="saw", length=3)
    false = rejections(6, 4, 0, "pareto(2.1)", 250, rng, method="saw", length=3)
    yield mean_above("A spike of order 4 with c = 5 is found", found, 0.5)
    yield mean_below("False alarms are within the level, at n = 6", false, 0.05)


@tensor_claim(
    "lemma-C.6",
    title="The projected likelihood ratio diverges, at even orders",
    location="Appendix C.2; Definition C.5",
    statement=r"For $\ell = O(\log_\gamma n)$, $\sum_{\alpha \in S_{\ell,v}} (E \chi_\alpha)^2$ tends to infinity.",
    hypotheses=EVEN
    + r""" There are $\ell \ge 3$ levels of $pv/2$ vertices in a ring. Definition C.5 prints $\chi_\alpha$ as a sum over
    the edges, and it is read as their product.""",
    finite_form=rf"""The size is exactly $(n)_{{\ell p v/2}} ((pv/2)!/v!)^\ell$, as listed level by level, and the sum
    is $\lambda^{{2 \ell v}}$ times that. It diverges {ALONG}.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (3, 4, 5, 10, 40)},
    most={"order": 10_000, "length": 1000},
)
def divergence(
    rng: np.random.Generator, order: tuple[int, ...] = (2, 4), length: tuple[int, ...] = (3, 4, 10)
) -> Iterator[object]:
    def size(order: int, length: int, width: int) -> Iterator[object]:
        if order % 2 == 0 and order * width <= 8:
            count, half = verify.size(est.tensor_detection(order, length, width), 1000), order * width // 2
            yield equal(count, levels.detection(order, length, width).size(1000))
            yield equal(count, perm(1000, length * half) * (factorial(half) // factorial(width)) ** length)

    def proof(powers: Callable[[int], int]) -> Callable[[int], float]:
        """The log of the proof's lower bound at order 4 and width 10^4, where lam^2 n^2 = 2025 / v."""
        return lambda length: 10**4 * (length * log(2025 / 10**4) + powers(length) * log(10**4))

    def scaled(n: int, length: int | None = None) -> Fraction:
        return PRINTED.divergence(4, n, length) / (2 * PRINTED.c**2) ** 3

    yield exhaustive("The size", grid(order=[2, *order], length=length, width=[1, 2]), size)
    yield limit("The sum at order 4", lambda n: NEAR.divergence(4, n), NEAR.sizes, to=inf, beyond=1e9)
    yield erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=r"""$\ell = \Theta(\log_\gamma n)$, or any length that grows. At a constant length, order 4 and width
        1, the sum tends to the constant $(2 n^2 \lambda^2)^\ell$.""",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The sum at λ = 45/n and length 3, over 4050³", lambda n: scaled(n, 3), PRINTED.sizes, to=inf, beyond=2
        ),
        repair=limit("The same at a growing length", scaled, PRINTED.sizes, to=inf, beyond=1e20),
    )
    lengths = [10, 30, 100, 1000]
    yield erratum(
        "proof",
        "typo",
        printed=r"""The lower bound $\lambda^{2 \ell v} n^{\ell p v/2} v^{(p-2)v/2} e^{-O(v)}$ diverges.""",
        corrected=r"""$\lambda^{2 \ell v} n^{\ell p v/2} v^{\ell (p-2)v/2} e^{-O(\ell v)}$: the last two factors come in
        every layer. The printed bound tends to 0 once $v^{(p-2)/2} > \gamma / c_p$.""",
        effect="None.",
        refutation=limit(
            "Its logarithm, at p = 4, γ = 2025 cₚ and v = 10⁴",
            proof(lambda k: 1),
            lengths,
            to=inf,
            beyond=0,
            name="length",
        ),
        repair=exhaustive(
            "Each edge gives at least v^((p-2)/2) n^(p/2) λ²",
            grid(order=[2, 4, 6], width=[1, 2, 10, 100]),
            lambda order, width: at_least(growth(order, width, 1) * (1 + 1e-12), width ** (order / 2 - 1)),
        ),
    )
    yield sampled_signal("The sum of the E χ, at order 4", est.tensor_detection(4, 3), 6, rng)


@tensor_claim(
    "lemma-C.7",
    title="The closed polynomial concentrates, at even orders",
    location="Appendix C.2",
    statement=r"For $\ell = O(\log_\gamma n)$, $E P^2 = (1 + o(1)) (E P)^2$.",
    hypotheses=EVEN + r" Also $n / v^2 = \omega(\mathrm{poly}(\Gamma \ell))$.",
    finite_form=rf"""The exact $E P^2 / (E P)^2 - 1$ at order 4 and width 1, {ALONG}, for a Gaussian spike. At length 3
    the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$.""",
    depends=("lemma-C.6", "lemma-B.11"),
    asymptotic=True,
    full={"order": (2, 4)},
    most={"order": 4},
)
def concentration(rng: np.random.Generator, order: tuple[int, ...] = (2,)) -> Iterator[object]:
    family, small = est.tensor_detection(4, 3), levels.detection(4, 3)

    def disjoint(lam: Fraction) -> object:
        alpha = [(0, 1, 2, 3), (2, 3, 4, 5), (0, 1, 4, 5)]
        beta = [tuple(v + 6 for v in edge) for edge in alpha]
        return at_most(verify.pair_moment(alpha, beta, [1] * 12, lam), lam**12)

    def bounded(length: int, gamma: int, lam: Fraction) -> Iterator[object]:
        for shape in verify.shapes(est.tensor_detection(2, length)):
            k, r = shape.shared_edges, shape.shared_vertices
            bound = (1 + gamma * lam**2) ** k * lam ** (2 * length - 2 * k) * gamma ** (2 * r - 2 * k)
            yield at_most(shape.moment(lam=lam, prior={4: gamma}), bound)

    def spans(least: int) -> Callable[..., object]:
        return lambda met: at_least(met.k, least) if 2 * met.r == 4 * met.k > 0 else None

    def excess(n: int, length: int | None = None) -> Fraction:
        return PRINTED.excess(4, n, length) * (2 * PRINTED.c**2) ** 3

    by_pairs = overlaps.second_moment(small, N, LAM)
    yield symbolic("The second moment, pair by pair", verify.second_moment(family, n=N, lam=LAM), by_pairs)
    yield limit("The excess", lambda n: NEAR.excess(4, n, fourth=3), NEAR.sizes, to=0, within=1e-6)
    yield erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH
        + r" At a constant length, order 4 and width 1, the excess tends to $(2 n^2 \lambda^2)^{-\ell}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The excess at λ = 45/n and length 3, times 4050³", lambda n: excess(n, 3), PRINTED.sizes, to=0, within=1e-6
        ),
        repair=limit("The same at a growing length", excess, PRINTED.sizes, to=0, within=1e-6),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"$E[\chi_\alpha \chi_\beta] \le \lambda^{4 \ell v - 2k} \Gamma^{2r - pk}$",
        corrected=r"""$(1 + \Gamma^{p/2} \lambda^2)^k \lambda^{2 \ell v - 2k} \Gamma^{2r - pk}$: a copy has $\ell v$
        edges here, and the first factor is $1 + o(1)$.""",
        effect=r"None: the power cancels against $(E P)^2$.",
        refutation=exhaustive(
            "The moment of two disjoint copies at p = 4, ℓ = 3, v = 1, against the printed bound",
            grid(lam=[Fraction(1, 2)]),
            disjoint,
        ),
        repair=exhaustive(
            "Every shape of pair at order 2",
            grid(length=[3, 4], gamma=[1, 3], lam=[Fraction(1, 2), Fraction(1, 100)]),
            bounded,
        ),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"If $r = pk/2$ and the copies meet, then $k \ge 2\ell$.",
        corrected=r"$k \ge \ell$: the ring has $\ell$ layers here.",
        effect="None: it doubles the constant in the length.",
        refutation=exhaustive("The shared edges, against the printed 2ℓ = 6", every_overlap(small), spans(6)),
        repair=exhaustive("Overlaps with r = pk/2 span the ring", every_overlap(small), spans(3)),
    )
    for p in even(order, 4):
        sampled = est.tensor_detection(p, 3)
        yield sampled_variance(f"The variance at order {p}", sampled, max(sampled.vertices, 5), rng)
    yield Note(r"""The proof later writes $\gamma = c_p n^{-p/2} \lambda^{-2} v^{-1/2}$, and drops the power of $\ell$
    from $\ell^s$; both are read as in Lemma B.12.""")


@tensor_claim(
    "remark-C.8",
    title="A linear-time statistic, and the matrix case",
    location="Appendix C.2, the remarks after Lemma C.8",
    statement=r"""For $\lambda = \Omega(n^{-p/4})$, a constant width with $c_p \lambda n^{p/4} v > 1$ detects the spike.
    For $\lambda = \omega(n^{-p/4})$, so does $S = \sum_{i_1 < \cdots < i_p} Y_{i_1 \ldots i_p} Y_{i_p \ldots i_1}$. At
    $p = 2$ and $v = 1$ the polynomial detects a spiked matrix once $\lambda \sqrt{n} \ge 1 + \Omega(1)$.""",
    hypotheses=MODEL + " The statistic $S$ needs an entry and its mirror image to be independent.",
    finite_form=r"""For a $\pm 1$ spike and $m = \binom{n}{p}$, $S$ has mean $\lambda^2 m$ and variance
    $(1 + 2\lambda^2) m$, so its relative variance vanishes when $\lambda n^{p/4}$ grows, and only then. At $p = 2$ the
    exact excess tends to 0 at $\lambda \sqrt{n} = 5/4$, for directed cycles and, like $2\ell / (n \lambda^2)^\ell$, for
    cycles in a symmetric matrix.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7"),
    asymptotic=True,
    full={"order": (2, 3, 4, 5)},
    most={"n": 80, "order": 8},
)
def remarks(rng: np.random.Generator, n: int = 6, order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    def statistic(T: Any, order: int) -> Any:
        return sum(T[..., *index] * T[..., *index[::-1]] for index in combinations(range(n), order))

    def is_detects(order: int) -> object:
        T, _ = est.spiked_tensor(n, order, 0.3, "student-t(3)", rng=rng)
        return close(est.detect(T, "linear", variance=1).statistic, statistic(T, order) / sqrt(comb(n, order)))

    def relative_variance(c: Callable[[int], float]) -> Callable[[int], float]:
        term = (verify.variance(terms[4], n=4, lam=LAM) * verify.size(terms[4], 4)) / verify.mean(
            terms[4], n=4, lam=LAM
        ) ** 2
        return lambda n: term.subs(LAM, c(n) / n) / comb(n, 4)

    def moments(order: int) -> Iterator[object]:
        size = verify.size(terms[order], N)
        yield equal(verify.mean(terms[order], n=N, lam=LAM), LAM**2 * size)
        yield equal(verify.variance(terms[order], n=N, lam=LAM), (1 + 2 * LAM**2) * size)

    def draws(noise: str) -> Callable[[int], np.ndarray]:
        return lambda count: statistic(est.spiked_tensor(n, 2, 0.5, noise, rng=rng, size=count)[0], 2)

    def cycles(n: int) -> object:
        options: Any = {"family": est.cycle(NEAR.length(n)), "n": n, "lam": NEAR.lam(2, n)}
        rate = 2 * NEAR.length(n) / NEAR.c ** (2 * NEAR.length(n))
        return verify.variance(**options) / verify.mean(**options) ** 2 / rate

    # Every product of an entry and its mirror image. At order 2 that is S; above it, S takes one for each index set.
    terms = {p: est.Family([tuple(range(p)), tuple(range(p))[::-1]], ordered=True) for p in (2, 3, 4)}
    yield exhaustive("The terms are uncorrelated, with these moments", grid(order=terms), moments, kind="symbolic")
    yield sampled_variance("The variance of S", terms[2], n, rng)
    yield exhaustive("The statistic of detect is S, standardized", grid(order=order), is_detects)
    m = comb(n, 2)
    for name, noise in NOISES.items():
        yield sampled_mean(
            f"The mean of S under {name}", draws(noise), exact=m / 4, variance=1.5 * m, wrong=m / 2, variant="λ for λ²"
        )
    yield limit("The relative variance at p = 4, λ = log(n)/n", relative_variance(log), NEAR.sizes, to=0, within=1e-3)
    yield control(limit("λ = 5/n is enough", relative_variance(lambda n: 5), NEAR.sizes, to=0, within=1e-3))
    yield limit("The excess of directed cycles", lambda n: NEAR.excess(2, n), NEAR.sizes, to=0, within=1e-3)
    yield limit("That of undirected cycles, over 2ℓ/(nλ²)^ℓ", cycles, NEAR.sizes, to=1, within=1e-3)
    widths = [1, 10, 100, 1000]
    yield erratum(
        "statement",
        "typo",
        printed=r"$c_p \lambda n^{p/4} v > 1$",
        corrected=r"""$c_p \lambda n^{p/4} v^{(p-2)/4} > 1$, as in Theorem C.3. The printed condition is that one at
        $p = 6$, and suffices above. At order 4 and $\lambda n = C/v$, each edge multiplies $\sum (E \chi_\alpha)^2$ by
        about $4 C^2 / (e v)$, which is below 1 for a large $v$, whatever $C$ is.""",
        effect="None: the theorem has the right power.",
        refutation=limit(
            "At λ = C/(n v), C² over an edge's factor is o(√v), as it would be if it were bounded",
            lambda width: 1 / growth(4, width, 1 / width) / sqrt(width),
            widths,
            to=0,
            within=1,
            name="v",
        ),
        repair=exhaustive(
            "An edge's factor at λ = 1/(n √v)",
            grid(width=widths),
            lambda width: at_least(growth(4, width, width**-0.5), 1),
        ),
    )
