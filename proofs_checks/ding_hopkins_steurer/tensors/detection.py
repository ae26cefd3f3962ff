"""Appendix B.3, second half: strong detection at order 3."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf, isqrt, sqrt

import numpy as np
import sympy

import estimators as est
import verify
from estimators.core.inputs import symmetrize
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_least,
    close,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
    symbolic,
)

from ..support.tensors import levels, overlaps
from ..support.tensors.overlap_checks import bracket_holds
from ..support.tensors.regimes import NEAR, PRINTED
from ..support.tensors.setting import ALONG, DECADES, MODEL, ORDER_3, WIDTHS, tensor_claim, weak_signal
from ..support.tensors.tensor_algorithms import small_integers
from ..support.tensors.trials import NOISES, rejections, sampled_signal, sampled_variance, values
from ..support.tensors.widths import ratio_bracket
from .detection_counts import printed_size

N, LAM = sympy.symbols("n lam")


@tensor_claim(
    "theorem-B.3",
    title="Detection by thresholding a polynomial",
    location="Appendix B.3",
    statement=r"""Let the $\chi_\alpha$ be orthonormal with no spike, let $\hat{\mu}_\alpha$ be their means with one,
    and put $P = \sum \hat{\mu}_\alpha \chi_\alpha$. If $D = \sum \hat{\mu}_\alpha^2$ diverges and
    $E P^2 = (1 + o(1)) (E P)^2$ with a spike, then thresholding $P$ tells the two cases apart with high
    probability.""",
    hypotheses="The two cases are equally likely, and the noise has independent entries of mean 0 and variance 1.",
    finite_form=r"""The planted mean and the null variance of $P$ both equal $D$. At the threshold $D/2$, Chebyshev's
    inequality bounds the two error rates by $4/D$ and $4 (E P^2 / (E P)^2 - 1)$, which are set against sampled rates.
    The statistic of detect equals $P / \sqrt{D}$, from listed copies, on symmetric data too.""",
    asymptotic=True,
    full={"n": 10, "trials": 5000},
    most={"n": 16, "trials": 100_000},
)
def thresholding(rng: np.random.Generator, n: int = 8, trials: int = 400) -> Iterator[object]:
    family, definition, lam = est.tensor_detection(3, 2), levels.detection(3, 2), Fraction(1)

    def statistic(symmetric: bool) -> Iterator[object]:
        Y = small_integers(7, 3, rng) + 1.0
        Y = symmetrize(Y) if symmetric else Y
        merged = Counter(frozenset(tuple(sorted(e)) if symmetric else e for e in copy) for copy in definition.copies(7))
        z = float(definition.polynomial(Y)) / sqrt(sum(weight**2 for weight in merged.values()))
        yield close(est.evaluate(family.symmetrized() if symmetric else family, Y), definition.polynomial(Y))
        found = est.detect(Y, "saw", variance=1, length=2)
        yield from (close(found.statistic, z), close(found.p_value, 1 / (1 + max(z, 0) ** 2)))

    null = verify.second_moment(family, n=N, lam=0)
    yield symbolic("The planted mean is the null variance", LAM**4 * verify.mean(family, n=N, lam=LAM), LAM**8 * null)
    yield exhaustive("The statistic and its p-value", grid(symmetric=[False, True]), statistic)
    mean, variance = verify.mean(family, n=n, lam=lam), verify.variance(family, n=n, lam=lam)
    weak = verify.mean(family, n=8, lam=Fraction(2, 5))  # here 4/D is large enough for sampling to resolve
    alarms, misses = 4 * verify.size(family, 8) / weak**2, 4 * variance / mean**2
    for name, noise in NOISES.items():
        false = values(family, 8, 0, noise, trials, rng) > float(weak) / 2
        yield mean_below(f"False alarms under {name}, against 4/D", false, alarms)
        missed = values(family, n, lam, noise, trials, rng) <= float(mean) / 2
        yield mean_below(f"Misses under {name}, against Chebyshev's bound", missed, misses)
    faint = values(family, n, 0.15, "gaussian", trials, rng) <= float(verify.mean(family, n=n, lam=Fraction(3, 20))) / 2
    yield control(mean_below("Misses are as rare when D is small", faint, 0.2))


@tensor_claim(
    "theorem-B.4",
    title="Tensor detection at order 3",
    location="Appendix B.3; proved in B.5.1",
    statement=r"""For $c \ge n^{-1/8 + \Omega(1)}$ and $\lambda \ge c n^{-3/4}$, a spike can be detected with high
    probability in time $n^{O(1/c^4)}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=rf"""The two errors of Theorem B.3 add up to at most $8 (E P^2/(E P)^2 - 1)$. That tends to 0 exactly at
    width 1, {ALONG}, and by an upper bound at $c = n^{{-1/24}}$ and width $1/c^4$, for a $\pm 1$ spike. The test is
    also run at level 0.05 under Pareto(2.1) noise.""",
    depends=("theorem-B.3", "lemma-B.9", "lemma-B.12", "lemma-B.20"),
    asymptotic=True,
    main=True,
    full={"n": 40, "trials": 100},
    most={"n": 60, "trials": 1000},
)
def strong_detection(rng: np.random.Generator, n: int = 16, trials: int = 30) -> Iterator[object]:
    def error(v: int, width: int, end: int) -> float:
        n = v**6
        return 8 * (ratio_bracket(levels.detection(3, NEAR.length(n), width), n, weak_signal(n, 3, v**-0.25))[end] - 1)

    yield limit("The error bound at width 1", lambda n: 8 * NEAR.excess(3, n), NEAR.sizes, to=0, within=1e-6)
    yield bracket_holds("detection", [{"order": 3, "length": 8}, {"order": 3, "length": 2, "width": 2}])
    yield limit("The error bound at width 1/c⁴", lambda v: error(v, v, 1), WIDTHS, to=0, within=0.01, name="1/c⁴")
    yield control(limit("Width 1/c²", lambda v: error(v, isqrt(v), 0), WIDTHS, to=0, within=0.01, name="1/c⁴"))
    found = rejections(n, 3, 3, "pareto(2.1)", trials, rng, method="saw", length=2)
    false = rejections(8, 3, 0, "pareto(2.1)", 250, rng, method="saw", length=2)
    yield mean_above("A spike with c = 3 is found", found, 0.5)
    yield mean_below("False alarms are within the level, at n = 8", false, 0.05)
    yield Note(r"The planted model is printed with $x x^\top$, and is read as $x^{\otimes 3}$, as in Definition B.1.")


@tensor_claim(
    "lemma-B.9",
    title="The projected likelihood ratio diverges",
    location="Appendix B.3",
    statement=r"""For $\ell = \Omega(\log_\gamma n)$, $\sum_{\alpha \in S_{\ell,v}} (E \chi_\alpha)^2$ tends to
    infinity.""",
    hypotheses=ORDER_3,
    finite_form=rf"""The sum is $|S_{{\ell,v}}| \lambda^{{4 \ell v}}$. It grows like $(2 n^3 \lambda^4)^\ell$ at width
    1, {ALONG}. At every width it is at least half the proof's $(n^3 v \lambda^4)^{{\ell v}}$ once
    $n \ge 2 (3 \ell v)^2$.""",
    depends=("lemma-B.6",),
    asymptotic=True,
    full={"length": (2, 3, 5, 10, 20, 40), "width": (1, 2, 3, 5, 10, 30)},
    most={"length": 1000, "width": 5000},
)
def divergence(
    rng: np.random.Generator, length: tuple[int, ...] = (2, 5, 20), width: tuple[int, ...] = (1, 2, 5)
) -> Iterator[object]:
    def proof(length: int, width: int) -> object:
        n = 2 * (3 * length * width) ** 2
        return at_least(2 * est.tensor_detection(3, length, width).size(n), (n**3 * width) ** (length * width))

    def against(rate: Fraction) -> Callable[[int], Fraction]:
        return lambda n: NEAR.divergence(3, n) / rate ** NEAR.length(n)

    yield limit("The sum", lambda n: NEAR.divergence(3, n), NEAR.sizes, to=inf, beyond=1e12)
    yield limit("The sum at γ = 2.025", lambda n: PRINTED.divergence(3, n), PRINTED.sizes, to=inf, beyond=1e12)
    yield limit("The sum over (2n³λ⁴)^ℓ", against(2 * NEAR.c**4), NEAR.sizes, to=1, within=1e-6)
    yield exhaustive("The proof's lower bound", grid(length=length, width=width), proof)
    yield control(limit("A length of 2", lambda n: NEAR.divergence(3, n, 2), NEAR.sizes, to=inf, beyond=1e12))
    yield sampled_signal("The sum of the E χ", est.tensor_detection(3, 2), 6, rng)


@tensor_claim(
    "lemma-B.10",
    title="The mean of the closed polynomial",
    location="Appendix B.3",
    statement=r"$$E P = (1 - o(1)) \lambda^{2 \ell v} \left( \binom{n}{v} \binom{n}{2v} ((2v)!)^2 \right)^\ell.$$",
    hypotheses=r"$Y = \lambda x^{\otimes 3} + W$, with independent entries of mean 0 and variance 1 in $x$ and $W$.",
    finite_form=r"""$E P = \lambda^{2 \ell v} |S_{\ell,v}|$ as an identity in $\lambda$, for three priors. The
    polynomial that is sampled equals the sum over the listed copies, on integers and beside entries of $10^{12}$.""",
    depends=("lemma-B.6",),
    asymptotic=True,
    full={"n": 9, "length": (2, 3, 4, 10, 20)},
    most={"n": 14, "length": 1000},
)
def mean(rng: np.random.Generator, n: int = 7, length: tuple[int, ...] = (2, 3)) -> Iterator[object]:
    def identity(length: int, prior: str) -> object:
        exact = verify.mean(est.tensor_detection(3, length), n=100, lam=LAM, prior=prior)
        return equal(exact, LAM ** (2 * length) * levels.detection(3, length).size(100))

    def evaluated(outlier: int) -> Iterator[object]:
        Y = small_integers(n, 3, rng)
        Y[0, 1, 2] = Y[3, 2, 1] = outlier
        exact = levels.detection(3, 2).polynomial(Y).item()
        yield from (equal(est.evaluate(family, Y), exact), close(est.evaluate(family, Y / 1), exact, 1e-6))

    def ratio(n: int) -> object:
        return verify.mean(est.tensor_detection(3, 3), n=n, lam=1) / printed_size(n, 3, 1)

    family, priors = est.tensor_detection(3, 2), ["rademacher", "gaussian", "sparse(0.1)"]
    yield exhaustive("The exact mean", grid(length=length, prior=priors), identity, kind="symbolic")
    yield limit("Its ratio to the printed one", ratio, DECADES, to=1, within=1e-9)
    yield exhaustive("The evaluated polynomial", grid(outlier=[5, 10**12]), evaluated)
    yield sampled_signal("The mean", family, n, rng, lam=Fraction(5, 4))


@tensor_claim(
    "lemma-B.12",
    title="The closed polynomial concentrates",
    location="Appendix B.3",
    statement=r"For $\ell = \Omega(\log_\gamma n)$, $E P^2 = (1 + o(1)) (E P)^2$.",
    hypotheses=ORDER_3 + r" Also $n = \omega(v^2 \Gamma^2 \mathrm{polylog}\, n)$.",
    finite_form=rf"""The exact $E P^2 / (E P)^2 - 1$ at width 1, {ALONG}, for $\Gamma = 1$ and $\Gamma = \log_2 n$. At
    length 2 the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$.""",
    depends=("lemma-B.7", "lemma-B.8", "lemma-B.10", "lemma-B.11"),
    asymptotic=True,
    full={"n": 8},
    most={"n": 12},
)
def concentration(rng: np.random.Generator, n: int = 6) -> Iterator[object]:
    family, by_pairs = est.tensor_detection(3, 2), overlaps.second_moment(levels.detection(3, 2), N, LAM)
    yield symbolic("The second moment, pair by pair", verify.second_moment(family, n=N, lam=LAM), by_pairs)
    curves = {
        "±1 spike": lambda n: NEAR.excess(3, n),
        "spike with Γ = log₂ n": lambda n: NEAR.excess(3, n, fourth=n.bit_length() - 1),
    }
    for name, excess in curves.items():
        yield limit(f"The excess for a {name}", excess, NEAR.sizes, to=0, within=1e-6)
    curves["length 2"] = lambda n: NEAR.excess(3, n, 2)
    yield control(limit("A length of 2", curves["length 2"], NEAR.sizes, to=0, within=1e-6))
    yield control(limit("Γ = n", lambda n: NEAR.excess(3, n, fourth=n), NEAR.sizes, to=0, within=1e-6))
    yield sampled_variance("The variance", family, n, rng)
    series = [Series(name, NEAR.sizes, list(map(excess, NEAR.sizes))) for name, excess in curves.items()]
    yield Figure(
        "Concentration of the closed tensor polynomial",
        rf"Exact values at order 3, {ALONG}. At a fixed length the excess stops at $(2c^4)^{{-\ell}}$.",
        [Panel("Order 3, width 1", "n", "E P² / (E P)² − 1", series, log_x=True, log_y=True)],
        featured=True,
    )
    yield Note(r"""The length is read as a large constant times $\log_\gamma n$. The proof also needs it to be no more
    than polylogarithmic, as Lemma B.8 assumes. Its bound on a pair's moment leaves out a factor
    $(1 + n^{-\Omega(1)})^k$ in the last step, which the next one absorbs.""")
