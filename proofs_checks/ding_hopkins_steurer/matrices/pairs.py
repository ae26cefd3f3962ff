"""Section 2: the moment of a pair of walks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import prod, sqrt
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st
from scipy import stats

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.brute import outcomes
from verify.harness import (
    Comparison,
    Evidence,
    bounded_mean,
    control,
    equal,
    exhaustive,
    fuzz,
    grid,
    sampled_mean,
)

from ..support.matrices.draws import matrices, pure_noise, under, upper_entries
from ..support.matrices.setting import SCALED_NOISES, SEARCH, matrix_claim
from ..support.matrices.spikes import uneven
from ..support.matrices.walks import (
    Walk,
    edges,
    pair_cases,
    pair_classes,
    pairs,
    shared_edges,
)
from .other_sums import (
    CHAINS,
    LONG,
    MODELS,
    PRIORS,
    closed_form_is_the_expansion,
    covariance_is_the_sum,
    every_sum,
    formula_takes_the_values,
    holds_for_surds,
    prior_has_the_moments,
    second_moment_is_the_sum,
)
from .walk_proofs import proof_of_the_pair_moment

Moment = Callable[[Walk, Walk, Any, Any], Any]  # a formula for E[χ_α χ_β], of α, β, x and λ

DISJOINT = ((0, 2, 1), (0, 3, 1))  # their product is multilinear, so its variance exists under any law

# The sampled laws before they are standardized, as SciPy gives them.
RAW_LAWS = {
    "gaussian": stats.norm(),
    "student-t(2.5)": stats.t(2.5),
    "pareto(2.1)": stats.pareto(2.1),
    "log-normal": stats.lognorm(1),
}
# Matrices of noise with 210,000 independent entries in all, which tell a variance of 1.2 from 1 by the lowest decile.
NOISE_SIDE, NOISE_DRAWS = 20, 1000


def classes(lengths: Iterable[int]) -> list[dict[str, Any]]:
    """Cases with one pair of walks from i = 0 to j = 1 for each shape."""
    return [
        {"length": length, "alpha": alpha, "beta": beta} for length in lengths for alpha, beta in pair_classes(length)
    ]


def unshared_factor(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """λ^(2ℓ − 2k) ∏_(D₂) x_u² ∏_(D₄) x_u⁴."""
    symmetric_difference = set(edges(alpha)) ^ set(edges(beta))  # it has 2ℓ − 2k edges
    degree = Counter(u for edge in symmetric_difference for u in edge)
    squares = prod(x[u] ** 2 for u in degree if degree[u] == 2)
    fourth_powers = prod(x[u] ** 4 for u in degree if degree[u] == 4)
    return lam ** len(symmetric_difference) * squares * fourth_powers


def shared_factor(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """∏_(α ∩ β) (1 + λ² x_u² x_v²)."""
    return prod(1 + lam**2 * x[u] ** 2 * x[v] ** 2 for u, v in shared_edges(alpha, beta))


def displayed_moment(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """E[χ_α χ_β] = λ^(2ℓ − 2k) ∏_(D₂) x_u² ∏_(D₄) x_u⁴ ∏_(α ∩ β) (1 + λ² x_u² x_v²)."""
    return unshared_factor(alpha, beta, x, lam) * shared_factor(alpha, beta, x, lam)


def moment_without_ends(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """The same with i = 0 and j = 1 left out of D₂, which is wrong."""
    ones_at_the_ends = (1, 1, *x[2:])
    return unshared_factor(alpha, beta, ones_at_the_ends, lam) * shared_factor(alpha, beta, x, lam)


def moment_with_k_for_2k(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """The same with λ^(2ℓ − k), which is wrong."""
    return lam ** len(shared_edges(alpha, beta)) * displayed_moment(alpha, beta, x, lam)


def is_the_moment(length: int, alpha: Walk, beta: Walk, *, moment: Moment = displayed_moment) -> Comparison:
    """The formula is the symbolic layer's E[χ_α χ_β], as a polynomial in x and λ."""
    x, lam = sympy.symbols(f"x:{2 * length}"), sympy.Symbol("lam")
    return equal(moment(alpha, beta, x, lam), verify.pair_moment(alpha, edges(beta), x, lam))


def sum_over_pairs(x: Sequence[Any], lam: Fraction, length: int) -> Any:
    """Σ_(α, β) E[χ_α χ_β], over the ordered pairs of self-avoiding walks from i to j."""
    return sum(displayed_moment(alpha, beta, x, lam) for alpha, beta in pairs(len(x), length))


def equation_2_holds(n: int, length: int) -> Iterator[Comparison]:
    """E Pᵢⱼ² is the sum over pairs, for an uneven spike and for signs, by each route of the symbolic layer."""
    walk, x, lam = est.walk(length), uneven(n), Fraction(2, 3)
    for_x = sum_over_pairs(x, lam, length)
    for_signs = sum_over_pairs([1] * n, lam, length)
    for route in ("shapes", "subsets", "closed"):
        yield equal(verify.second_moment(walk, x=x, lam=lam, at=(0, 1), route=route), for_x)
        yield equal(verify.second_moment(walk, n=n, lam=lam, route=route), for_signs)


def moment_over_outcomes(noise: Any, x: Sequence[Fraction], pair: tuple[Walk, Walk]) -> Comparison:
    """The formula is the mean of χ_α χ_β over every outcome of the noise."""
    alpha, beta = pair
    lam = Fraction(1, 2)
    exact = outcomes.pair_moment(edges(alpha), edges(beta), x=x, lam=lam, noise=noise)
    return equal(displayed_moment(alpha, beta, x, lam), exact)


def mean_square_if_disjoint(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """E[(χ_α χ_β)²] = E[χ_α²] E[χ_β²], for walks that share no edge."""
    return displayed_moment(alpha, alpha, x, lam) * displayed_moment(beta, beta, x, lam)


def disjoint_products(count: int, **model: Any) -> Array:
    """`count` draws of χ_α χ_β, for the walks 0-2-1 and 0-3-1."""
    Y = matrices(count, **model)
    return Y[:, 0, 2] * Y[:, 1, 2] * Y[:, 0, 3] * Y[:, 1, 3]


def sampled_moment(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of χ_α χ_β, for two disjoint walks at λ = 2, have the displayed mean, whatever the variance σ²."""
    alpha, beta = DISJOINT
    x, lam = uneven(4), 2
    exact = displayed_moment(alpha, beta, x, lam)
    return sampled_mean(
        f"The sampled moment of two disjoint walks, {under(noise, sigma)}",
        partial(disjoint_products, x=x, lam=lam, noise=noise, sigma=sigma, rng=rng),
        exact=exact,
        variance=sigma**8 * mean_square_if_disjoint(alpha, beta, x, lam / sigma) - exact**2,
        wrong=moment_without_ends(alpha, beta, x, lam),
        variant="Leaving out the endpoints",
        at={"n": len(x), "length": 2, "lam": lam},
    )


def over_other_sums() -> Iterator[Evidence]:
    """The displayed moment holds for any two sets of edges, so equation (2) gives every second moment."""
    yield exhaustive("Equation (2) for other graphs and in other models", every_sum(), second_moment_is_the_sum)
    yield exhaustive("Variances and covariances", grid(model=MODELS), covariance_is_the_sum)
    yield exhaustive("The variance as a formula in n, λ and x", grid(polynomial=CHAINS), formula_takes_the_values)
    yield exhaustive("Irrational λ and x", grid(length=[2, 3]), holds_for_surds)
    long_ones = grid(polynomial=LONG, model=["additive", "binary"])
    yield exhaustive("The closed form, where three segments are shared", long_ones, closed_form_is_the_expansion)
    yield exhaustive("The moments of a random spike's coordinates", grid(law=PRIORS), prior_has_the_moments)


def sampled_decile(title: str, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """A tenth of the drawn entries lie below the lowest decile of the standardized law.

    Under heavy tails a square has no variance, so a quantile has to test the scale.
    """
    law = RAW_LAWS[noise]
    decile = (law.ppf(0.1) - law.mean()) / law.std()
    entries = upper_entries(pure_noise(NOISE_SIDE, noise, rng, size=NOISE_DRAWS))
    return bounded_mean(
        title,
        entries <= decile,
        exact=0.1,
        wrong=law.cdf(law.mean() + decile * law.std() / sqrt(1.2)),
        variant="Variance 1.2",
    )


@matrix_claim(
    "pair-moment",
    title="The moment of a pair of walks",
    location="Section 2, the display before Lemma 2.4 and equation (2)",
    statement=r"""If $\alpha$ and $\beta$ share $k$ edges, and $D_m$ is the set of vertices of degree $m$ in their
        symmetric difference, then $$E[\chi_\alpha \chi_\beta] = \lambda^{2\ell - 2k} \prod_{u \in D_2} x_u^2 \prod_{u
        \in D_4} x_u^4 \prod_{(u,v) \in \alpha \cap \beta} (1 + \lambda^2 x_u^2 x_v^2).$$ The sum over all pairs is
        $E P_{ij}^2$.""",
    hypotheses=r"""The noise is independent, with mean 0 and variance 1. $D_2$ holds $i$ or $j$ whenever the walks part
        there.""",
    finite_form=r"""An identity in $x$ and $\lambda$ on every shape, and the exact sum over every outcome of fuzzed
        noise. Equation (2) is also summed for cycles and other graphs, for random spikes, for asymmetric data and for
        entries of $\pm 1$. The sampled laws are checked to be the standardized ones.""",
    depends=("equation-1",),
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4, 5), "examples": 1000},
    most={"n": 12, "length": 7, "examples": 5000},
)
def pair_moment(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (1, 2, 3, 4), examples: int = 50
) -> Iterator[object]:
    cases = pair_cases(n, length)
    yield proof_of_the_pair_moment(shared_factor, shapes=classes([1, 2, 3]))
    yield exhaustive("The formula, on every shape", classes(length), is_the_moment, kind="symbolic")
    without_ends = partial(is_the_moment, moment=moment_without_ends)
    yield control(exhaustive("Leaving out the endpoints", classes([2]), without_ends, kind="symbolic"))
    with_k = partial(is_the_moment, moment=moment_with_k_for_2k)
    yield control(exhaustive("λ^(2ℓ − k)", classes([3]), with_k, kind="symbolic"))
    yield exhaustive("Equation (2), pair by pair, against each route to the second moment", cases, equation_2_holds)
    yield from over_other_sums()

    any_pair = st.sampled_from([*pair_classes(1), *pair_classes(2), *pair_classes(3)])
    fuzzed = partial(fuzz, check=moment_over_outcomes, rng=rng, x=strategies.spikes(6), pair=any_pair)
    yield fuzzed(
        "The formula, over every outcome of any noise", examples=examples, noise=strategies.noises(finite=True)
    )
    yield control(fuzzed("Noise with a non-zero mean", examples=SEARCH, noise=strategies.biased_laws()))
    yield control(fuzzed("Noise of another variance", examples=SEARCH, noise=strategies.misscaled_laws()))
    yield control(fuzzed("Noise with dependent entries", examples=SEARCH, noise=strategies.dependent_noises()))

    for noise, sigma in SCALED_NOISES:
        yield sampled_moment(noise, sigma, rng)
    for noise in RAW_LAWS:
        yield sampled_decile(f"The lowest decile of {noise} is that of the law with mean 0 and variance 1", noise, rng)
