"""Appendix B.3: the mean and the second moment of the closed polynomial at order 3."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Figure,
    Note,
    Panel,
    Series,
    at_least,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    symbolic,
)

from ..support.tensors import levels
from ..support.tensors.families import OUTLIERS, closed_families, evaluates_to_listed_sum, with_room
from ..support.tensors.levels import Definition
from ..support.tensors.overlap_checks import second_moments
from ..support.tensors.regimes import NEAR, PRINTED, excess, log2, squared_means
from ..support.tensors.sampling import SAMPLED_N, sampled_signal, sampled_variance
from ..support.tensors.setting import ALONG, DECADES, LAM, ORDER_3, tensor_claim
from .detection_counts import printed_closed_size


def sum_over_growth(n: int) -> Fraction:
    """Σ (E χ_α)² / (2n³λ⁴)^ℓ at width 1, where n³λ⁴ = c⁴."""
    return squared_means(n, order=3, regime=NEAR) / (2 * NEAR.c**4) ** NEAR.length(n)


def proofs_lower_bound(n: int, length: int, width: int) -> int:
    """(n³v)^(ℓv): the proof's (n³vλ⁴)^(ℓv), without the factor λ^(4ℓv) that the sum has too."""
    return (n**3 * width) ** (length * width)


def size_is_half_the_bound(length: int, width: int) -> Comparison:
    """At n = 2 (3ℓv)², twice |S| is at least the proof's bound."""
    n = 2 * (3 * length * width) ** 2
    size = est.tensor_detection(order=3, length=length, width=width).size(n)
    return at_least(2 * size, proofs_lower_bound(n, length, width))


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
def lemma_b_9(
    rng: np.random.Generator, length: tuple[int, ...] = (2, 5, 20), width: tuple[int, ...] = (1, 2, 5)
) -> Iterator[object]:
    the_sum = partial(squared_means, order=3)
    yield limit("The sum", partial(the_sum, regime=NEAR), NEAR.sizes, to=inf, beyond=1e12)
    yield limit("The sum at γ = 2.025", partial(the_sum, regime=PRINTED), PRINTED.sizes, to=inf, beyond=1e12)
    yield limit("The sum over (2n³λ⁴)^ℓ", sum_over_growth, NEAR.sizes, to=1, within=1e-6)
    yield exhaustive("The proof's lower bound", grid(length=length, width=width), size_is_half_the_bound)
    yield control(limit("A length of 2", partial(the_sum, regime=NEAR, length=2), NEAR.sizes, to=inf, beyond=1e12))
    yield sampled_signal("The sum of the E χ", est.tensor_detection(order=3, length=2), n=SAMPLED_N, rng=rng)


PRIORS = ("rademacher", "gaussian", "sparse(0.1)")  # with fourth moments 1, 3 and 10
MEAN_N = 100  # the exact mean is a formula, so any n that holds a copy serves


def closed_mean(definition: Definition, n: int) -> Any:
    """λ^(2ℓv) |S|."""
    return LAM ** (2 * definition.length * definition.width) * definition.size(n)


def mean_cases(lengths: Sequence[int]) -> Iterator[Mapping[str, Any]]:
    """Each length with each prior, at an n that holds a copy."""
    for length in lengths:
        n = with_room(MEAN_N, levels.detection(order=3, length=length))
        yield from grid(n=[n], length=[length], prior=PRIORS)


def closed_mean_is_exact(n: int, length: int, prior: str) -> Comparison:
    """At width 1, E P = λ^(2ℓv) |S| as an identity in λ."""
    family, definition = closed_families(order=3, length=length)
    return equal(verify.mean(family, n=n, lam=LAM, prior=prior), closed_mean(definition, n))


def mean_over_printed(n: int) -> Any:
    """E P over its printed value, at ℓ = 3 and v = 1. The power of λ cancels, so λ = 1."""
    mean = verify.mean(est.tensor_detection(order=3, length=3), n=n, lam=1)
    return mean / printed_closed_size(n, length=3, width=1)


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
def lemma_b_10(rng: np.random.Generator, n: int = 7, length: tuple[int, ...] = (2, 3)) -> Iterator[object]:
    yield exhaustive("The exact mean", mean_cases(length), closed_mean_is_exact, kind="symbolic")
    yield limit("Its ratio to the printed one", mean_over_printed, DECADES, to=1, within=1e-9)
    families = closed_families(order=3, length=2)
    is_evaluated = partial(evaluates_to_listed_sum, at=[(0, 1, 2), (3, 2, 1)], families=families, n=n, rng=rng)
    yield exhaustive("The evaluated polynomial", grid(outlier=OUTLIERS), is_evaluated)
    yield sampled_signal("The mean", families.catalog, n=n, rng=rng, lam=Fraction(5, 4))


def excess_for_signs(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = 1."""
    return excess(n, order=3, regime=NEAR)


def excess_at_log_gamma(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = log₂ n."""
    return excess(n, order=3, regime=NEAR, fourth=log2(n))


def excess_at_linear_gamma(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = n, which the hypotheses rule out."""
    return excess(n, order=3, regime=NEAR, fourth=n)


def excess_at_length_2(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = 1 and a length that does not grow."""
    return excess(n, order=3, regime=NEAR, length=2)


def concentration_figure() -> Figure:
    """The excess along n, at a growing length and at a fixed one."""
    curves = {
        "±1 spike": excess_for_signs,
        "spike with Γ = log₂ n": excess_at_log_gamma,
        "length 2": excess_at_length_2,
    }
    series = [Series(name, NEAR.sizes, [curve(n) for n in NEAR.sizes]) for name, curve in curves.items()]
    return Figure(
        "Concentration of the closed tensor polynomial",
        rf"Exact values at order 3, {ALONG}. At a fixed length the excess stops at $(2c^4)^{{-\ell}}$.",
        [Panel("Order 3, width 1", "n", "E P² / (E P)² − 1", series, log_x=True, log_y=True)],
        featured=True,
    )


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
def lemma_b_12(rng: np.random.Generator, n: int = 6) -> Iterator[object]:
    families = closed_families(order=3, length=2)
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    yield limit("The excess for a ±1 spike", excess_for_signs, NEAR.sizes, to=0, within=1e-6)
    yield limit("The excess for a spike with Γ = log₂ n", excess_at_log_gamma, NEAR.sizes, to=0, within=1e-6)
    yield control(limit("A length of 2", excess_at_length_2, NEAR.sizes, to=0, within=1e-6))
    yield control(limit("Γ = n", excess_at_linear_gamma, NEAR.sizes, to=0, within=1e-6))
    yield sampled_variance("The variance", families.catalog, n=n, rng=rng)
    yield concentration_figure()
    yield Note(r"""The length is read as a large constant times $\log_\gamma n$. The proof also needs it to be no more
    than polylogarithmic, as Lemma B.8 assumes. Its bound on a pair's moment leaves out a factor
    $(1 + n^{-\Omega(1)})^k$ in the last step, which the next one absorbs.""")
