"""Section 2: the mean of the walk matrix."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations
from math import factorial, isqrt, prod
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    sampled_mean,
)

from ..support import notation
from ..support.matrices.draws import matrices, under
from ..support.matrices.setting import SCALED_NOISES, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import (
    Spike,
    dimension,
    elementary,
    flat,
    for_spike,
    peaked,
    too_peaked,
    uneven,
)
from ..support.matrices.walks import Walk, chi, self_avoiding, walk_cases
from .average_proofs import proof_of_lemma_2_3


def mean_of_walk_matrix(x: Spike, lam: Any, length: int) -> Any:
    """E⟨P, x x′⟩ = λ^ℓ (ℓ + 1)! e_(ℓ+1)(x₁², …, xₙ²)."""
    return lam**length * factorial(length + 1) * elementary(x, length + 1)


def mean_walk_by_walk(x: Sequence[Fraction], lam: Fraction, length: int) -> Any:
    """Σ_(i ≠ j) xᵢ xⱼ Σ_α χ_α(λ x x′), over the self-avoiding walks α from i to j."""
    n = len(x)
    signal = [[lam * u * v for v in x] for u in x]
    total = Fraction(0)
    for i, j in permutations(range(n), 2):
        total += x[i] * x[j] * sum(chi(alpha, signal) for alpha in self_avoiding(n, length, i, j))
    return total


def closed_form_holds(x: Sequence[Fraction], length: int) -> Iterator[Comparison]:
    """The closed form and the symbolic layer both give the sum over walks."""
    lam = Fraction(2, 3)
    by_walks = mean_walk_by_walk(x, lam, length)
    yield equal(by_walks, mean_of_walk_matrix(x, lam, length))
    yield equal(verify.mean(est.walk(length), x=x, lam=lam, projected=True), by_walks)


def printed_mean(n: Any, lam: Any, length: Any) -> Any:
    """λ^ℓ n^(ℓ+1)."""
    return lam**length * n ** (length + 1)


def one_edge_more(n: Any, lam: Any, length: Any) -> Any:
    """λ^(ℓ+1) n^(ℓ+1), which is wrong."""
    return lam * printed_mean(n, lam, length)


def half_a_power_more(n: int, lam: Fraction, length: int) -> Fraction:
    """λ^(ℓ+1) n^(ℓ+3/2), which is wrong, though only by the factor snr."""
    return isqrt(n) * one_edge_more(n, lam, length)


def ratio_to_mean(x: Spike, *, snr: Fraction, mean: Callable[..., Fraction] = printed_mean) -> Fraction:
    """E⟨P, x x′⟩ over the formula, at ℓ = ⌈log n / log snr⌉."""
    n = dimension(x)
    lam, length = strength(n, snr), long_enough(n, snr)
    return mean_of_walk_matrix(x, lam, length) / mean(n, lam, length)


def ratio_tends_to_1(title: str, spike: Callable[[int], Spike], **keywords: Any) -> Evidence:
    """That ratio tends to 1."""
    return limit(title, for_spike(spike, partial(ratio_to_mean, **keywords)), SIZES, to=1, within=1e-3)


def projections(count: int, *, length: int, x: Sequence[Fraction], **model: Any) -> Array:
    """`count` draws of ⟨P, x x′⟩, at λ = 1."""
    P = est.evaluate(est.walk(length), matrices(count, x=x, lam=1, **model))
    spike = np.array(x, dtype=float)
    return P @ spike @ spike


def sampled_projection(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of ⟨P, x x′⟩, at length 3 and λ = 1, have the mean of the closed form, whatever the variance σ²."""
    x, length = uneven(5), 3
    exact = mean_of_walk_matrix(x, lam=1, length=length)
    return sampled_mean(
        f"The sampled mean, {under(noise, sigma)}",
        partial(projections, length=length, x=x, noise=noise, sigma=sigma, rng=rng),
        exact=exact,
        variance=sigma ** (2 * length) * verify.variance(est.walk(length), x=x, lam=1 / sigma, projected=True),
        wrong=exact * 3 / 2,
        variant="A mean half as large again",
        at={"n": len(x), "length": length, "lam": 1},
    )


def printed_count(n: int, length: int) -> Fraction:
    """(n − 2)! / (n − (ℓ − 1))!."""
    return Fraction(factorial(n - 2), factorial(n - (length - 1)))


def corrected_count(n: int, length: int) -> Fraction:
    """(n − 2)! / (n − (ℓ + 1))!."""
    return Fraction(factorial(n - 2), factorial(n - (length + 1)))


def counts_the_walks(n: int, length: int, *, count: Callable[[int, int], Fraction]) -> Comparison:
    """The formula gives the number of self-avoiding walks from i to j, listed one by one."""
    return equal(len(self_avoiding(n, length)), count(n, length))


def count_erratum(cases: list[dict[str, int]]) -> Erratum:
    """The number of walks from i to j."""
    return erratum(
        "proof",
        "typo",
        printed=r"The walks from $i$ to $j$ are counted by $\frac{(n - 2)!}{(n - (\ell - 1))!}$.",
        corrected=r"There are $\frac{(n - 2)!}{(n - (\ell + 1))!}$.",
        effect=r"None: the next line of the proof uses the right order, $n^{\ell - 1}$.",
        symbols=notation.of_matrices("ℓ", "They avoid themselves, and join two fixed vertices $i$ and $j$ out of $n$."),
        sides=("the number of walks", "the printed number"),
        refutation=exhaustive(
            "The walks, counted one by one, against the printed number",
            grid(n=[7], length=[4]),
            partial(counts_the_walks, count=printed_count),
        ),
        repair=exhaustive("The number of walks", cases, partial(counts_the_walks, count=corrected_count)),
    )


def printed_product(alpha: Walk, x: Sequence[Fraction], lam: int) -> Any:
    """∏ λ x_(α_t) x_(α_(t+1)), over t from 1 to ℓ − 1."""
    return prod(lam * x[u] * x[v] for u, v in pairwise(alpha[1:]))


def corrected_product(alpha: Walk, x: Sequence[Fraction], lam: int) -> Any:
    """∏ λ x_(α_t) x_(α_(t+1)), over t from 0 to ℓ − 1."""
    return prod(lam * x[u] * x[v] for u, v in pairwise(alpha))


def sums_to_the_mean(length: int, lam: int, *, mean_of_walk: Callable[..., Any]) -> Comparison:
    """Summed over the walks from i to j on ℓ + 1 vertices, the formula gives E Pᵢⱼ."""
    x = uneven(length + 1)
    total = sum(mean_of_walk(alpha, x, lam) for alpha in self_avoiding(len(x), length))
    return equal(total, verify.mean(est.walk(length), x=x, lam=lam, at=(0, 1)))


def product_erratum() -> Erratum:
    """The first edge is missing from the mean of a walk."""
    return erratum(
        "proof",
        "typo",
        printed=r"The mean of a walk is $\prod_{t=1}^{\ell - 1} \lambda x_{\alpha_t} x_{\alpha_{t+1}}$.",
        corrected=r"The product starts at $t = 0$, so that it has a factor for each of the $\ell$ edges.",
        effect=r"None: the next line has $\lambda^\ell$.",
        symbols=notation.of_matrices("Y P", r"$\alpha_0, \ldots, \alpha_\ell$ are the vertices of a walk."),
        sides=("the sum of the printed products, for an uneven spike on ℓ + 1 vertices,", "the mean of $P_{ij}$"),
        refutation=exhaustive(
            "The printed product, from t = 1, against the mean",
            grid(length=[3], lam=[3]),
            partial(sums_to_the_mean, mean_of_walk=printed_product),
        ),
        repair=exhaustive(
            "The product from t = 0",
            grid(length=[1, 2, 3], lam=[3]),
            partial(sums_to_the_mean, mean_of_walk=corrected_product),
        ),
    )


@matrix_claim(
    "lemma-2.3",
    title="The mean of the walk matrix",
    location="Section 2",
    statement=r"$E \langle P(Y), x x^\top \rangle = (1 \pm o(1)) \lambda^\ell n^{\ell + 1}$.",
    hypotheses="Those of Lemma 2.1.",
    finite_form=r"""The mean is exactly $\lambda^\ell (\ell + 1)! \, e_{\ell + 1}(x_1^2, \ldots, x_n^2)$, where $e$ is
        the elementary symmetric polynomial. Its ratio to $\lambda^\ell n^{\ell + 1}$ lies between
        $1 - \ell^2 \|x\|_\infty^2 / n$ and 1, and is followed to $n = 10^{12}$.""",
    depends=("equation-1", "lemma-2.2"),
    asymptotic=True,
    full={"n": (4, 5, 6, 7, 8), "length": (1, 2, 3, 4, 5), "examples": 300},
    most={"n": 40, "length": 8, "snr": 10_000, "examples": 10_000},
)
def lemma_2_3(
    rng: np.random.Generator,
    n: tuple[int, ...] = (4, 5, 6),
    length: tuple[int, ...] = (1, 2, 3),
    snr: Fraction = Fraction(3, 2),
    examples: int = 20,
) -> Iterator[object]:
    cases = walk_cases(n, length)
    yield proof_of_lemma_2_3(printed_mean, wrong=one_edge_more, exact=mean_of_walk_matrix)
    yield exhaustive("The closed form, walk by walk", cases, for_spike(uneven, closed_form_holds))
    at_length_3 = partial(closed_form_holds, length=3)
    yield fuzz("The closed form, for any spike", at_length_3, rng=rng, examples=examples, x=strategies.spikes(5))

    yield ratio_tends_to_1("The ratio, for a flat spike", flat, snr=snr)
    yield ratio_tends_to_1("The ratio, for two entries of n^(1/4)", peaked, snr=snr)
    yield control(ratio_tends_to_1("An entry of order n^(1/2)", too_peaked, snr=snr))
    yield control(ratio_tends_to_1("One more power of λ", flat, snr=snr, mean=one_edge_more))
    yield control(ratio_tends_to_1("That, and half a power more of n", flat, snr=snr, mean=half_a_power_more))

    for noise, sigma in SCALED_NOISES:
        yield sampled_projection(noise, sigma, rng)
    yield count_erratum(cases)
    yield product_erratum()
