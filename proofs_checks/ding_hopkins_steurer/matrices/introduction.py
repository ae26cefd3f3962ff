"""Section 1.2: the mean of one walk, and the walk matrix. The walks run from i = 0 to j = 1."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.brute.copies import polynomial
from verify.harness import Comparison, Evidence, close, control, equal, exhaustive, fuzz, grid, sampled_mean

from ..support.matrices.draws import TO_ORDER_ONE, integer_matrix, under, walk_entries, with_outlier
from ..support.matrices.pair_sums import LOPSIDED, PairSums
from ..support.matrices.setting import SCALED_NOISES, SEARCH, WILD_TOLERANCE, matrix_claim
from ..support.matrices.spikes import for_spike, mean_of_squares, uneven
from ..support.matrices.walks import chi, is_self_avoiding, self_avoiding, walk_cases, walk_sum
from .other_sums import every_sum, mean_is_the_sum
from .walk_proofs import proof_of_equation_1


def mean_by_walks(x: Sequence[Fraction], lam: Any, length: int) -> Any:
    """Σ_α χ_α(λ x x′), over the self-avoiding walks α from i to j."""
    xx = [[u * v for v in x] for u in x]
    return lam**length * sum(chi(alpha, xx) for alpha in self_avoiding(len(x), length))


def bias(x: Sequence[Fraction], length: int) -> Fraction:
    """xᵢ xⱼ (e_(ℓ−1) / C(n − 2, ℓ − 1) − 1), with e taken of the other squared entries."""
    x_i, x_j, *others = x
    return x_i * x_j * (mean_of_squares(others, length - 1) - 1)


def mean_and_bias_are_exact(n: int, length: int) -> Iterator[Comparison]:
    """The mean of Pᵢⱼ is the sum over its walks, and the bias is as stated: none, for signs."""
    walk, lam = est.walk(length), sympy.Symbol("lam")
    x = uneven(n)
    signs = [(-1) ** v for v in range(n)]
    yield equal(verify.mean(walk, x=x, lam=lam, at=(0, 1)), mean_by_walks(x, lam, length))
    yield equal(verify.size(walk, n), len(self_avoiding(n, length)))
    yield equal(verify.bias(walk, x=x, lam=lam, at=(0, 1)), bias(x, length))
    yield equal(verify.bias(walk, x=signs, lam=lam, at=(0, 1)), 0)


def printed_mean(n: Any, lam: Any, length: int) -> Any:
    """λ^ℓ |SAW_ℓ(i, j)| = λ^ℓ (n − 2)…(n − ℓ)."""
    return lam**length * prod(n - t for t in range(2, length + 1))


def one_more_lam(n: Any, lam: Any, length: int) -> Any:
    """λ^(ℓ+1) |SAW_ℓ(i, j)|, which is wrong."""
    return lam * printed_mean(n, lam, length)


def mean_for_signs(length: int, *, mean: Callable[..., Any] = printed_mean) -> Comparison:
    """For x ∈ {±1}ⁿ, the formula is the mean of Pᵢⱼ xᵢ xⱼ, for every n and λ."""
    n, lam = sympy.symbols("n lam")
    return equal(verify.mean(est.walk(length), n=n, lam=lam), mean(n, lam, length))


def bias_elsewhere(length: int) -> Iterator[Comparison]:
    """The bias between other ends; on the diagonal, where P is 0; and times xᵢ xⱼ, for a random spike."""
    walk, lam = est.walk(length), Fraction(2, 7)
    a, b, c, d, e = x = uneven(5)
    yield equal(verify.bias(walk, x=x, lam=lam, at=(3, 4)), bias((d, e, a, b, c), length))
    yield equal(verify.bias(walk, x=x, lam=lam, at=(3, 3)), -(d**2))
    estimate = PairSums(n=5, lam=lam, prior=LOPSIDED).mean(walk) / printed_mean(5, lam, length)
    target = PairSums(n=2, lam=1, prior=LOPSIDED).mean(est.walk(1))  # E xᵢ² xⱼ²
    yield equal(verify.bias(walk, n=5, lam=lam, prior=LOPSIDED), estimate - target)


def is_unbiased(x: Sequence[Fraction]) -> Comparison:
    """Walks of length 2 estimate xᵢ xⱼ without bias."""
    return equal(verify.bias(est.walk(2), x=x, lam=1, at=(0, 1)), 0)


def mean_over_outcomes(noise: Any, x: Sequence[Fraction]) -> Comparison:
    """Summed over every outcome of the noise, Pᵢⱼ of length 2 has mean λ² xᵢ xⱼ Σ x_v², over the other v."""
    lam = Fraction(1, 2)
    x_i, x_j, *others = x
    mean = outcomes.mean(est.walk(2), x=x, lam=lam, noise=noise, at=(0, 1))
    return equal(mean, lam**2 * x_i * x_j * sum(x_v**2 for x_v in others))


def numeric_p_is_the_sum(n: int, length: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The numeric P is Definition 1.5's sum: exactly on integers, and up to rounding beside one wild entry."""
    walk, Y = est.walk(length), integer_matrix(n, rng)
    yield equal(est.evaluate(walk, Y), walk_sum(Y, length, keep=is_self_avoiding))
    for outlier in (1e4, 1e12):
        wild = with_outlier(Y / TO_ORDER_ONE, outlier)
        yield close(est.evaluate(walk, wild), polynomial(walk, wild), WILD_TOLERANCE)


def numeric_p_on_a_draw(noise: Any, x: Sequence[Fraction], seed: int) -> Comparison:
    """On a draw of Y, the numeric P of length 4 is the exact sum, up to rounding."""
    walk = est.walk(4)
    Y, _ = est.spiked_matrix(len(x), snr=1.5, noise=noise, prior=np.array(x, dtype=float), rng=seed)
    return close(est.evaluate(walk, Y), polynomial(walk, Y), WILD_TOLERANCE)


def recovery_rounds_the_sum(length: int, sigma: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On σ Y, and on that plus a skew matrix, `recover` gives the top eigenvector of Definition 1.5's sum for Y."""
    Y = integer_matrix(6, rng)
    P = walk_sum(Y, length, keep=is_self_avoiding).astype(float)
    top = np.linalg.eigh(P).eigenvectors[:, -1]
    upper = np.triu(integer_matrix(6, rng), 1) / 10
    yield close(est.overlap(est.recover(sigma * Y, "saw", length=length), top), 1)
    yield close(est.overlap(est.recover(sigma * (Y + upper - upper.T), "saw", length=length, symmetrize=True), top), 1)


def default_rounds_the_sum(n: int, length: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """With no options, `recover` takes this length, and gives the top eigenvector of P."""
    Y = integer_matrix(n, rng).astype(float)
    found = est.recover(Y, "saw")
    yield equal(found.diagnostics["length"], length)
    yield close(est.overlap(found, np.linalg.eigh(est.evaluate(est.walk(length), Y)).eigenvectors[:, -1]), 1)


# Figure 2's length is 7. Below that, 3 is the first odd length at which walks differ from Y, if n leaves room.
DEFAULT_LENGTHS = ({"n": 3, "length": 1}, {"n": 4, "length": 2}, {"n": 6, "length": 3}, {"n": 14, "length": 7})


def numeric_checks(cases: list[dict[str, int]], examples: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The library's P, and the vector that it recovers, against Definition 1.5."""
    is_the_sum = partial(numeric_p_is_the_sum, rng=rng)
    yield exhaustive("The numeric P is the sum over walks, even beside one wild entry", cases, is_the_sum)
    yield exhaustive(
        "And at length 5, the first at which a walk can meet a vertex three times", grid(n=[6], length=[5]), is_the_sum
    )
    draws = {"noise": strategies.noises(), "x": strategies.spikes(5), "seed": st.integers(0, 999)}
    yield fuzz("And on draws of any noise", numeric_p_on_a_draw, rng=rng, examples=examples, **draws)
    yield exhaustive(
        "Recovery takes the top eigenvector of that sum, at any scale, and from asymmetric data",
        grid(length=[2, 3], sigma=[1e-6, 1, 7]),
        partial(recovery_rounds_the_sum, rng=rng),
    )
    yield exhaustive("So it does with no options", DEFAULT_LENGTHS, partial(default_rounds_the_sum, rng=rng))


def sampled_entry(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of Pᵢⱼ, at length 3 and λ = 1, have the exact mean, whatever the variance σ² of the noise."""
    length, x = 3, uneven(5)
    walk = est.walk(length)
    exact = verify.mean(walk, x=x, lam=1, at=(0, 1))
    return sampled_mean(
        f"The sampled mean of Pᵢⱼ, {under(noise, sigma)}",
        partial(walk_entries, length=length, x=x, lam=1, noise=noise, sigma=sigma, rng=rng),
        exact=exact,
        variance=sigma ** (2 * length) * verify.variance(walk, x=x, lam=1 / sigma, at=(0, 1)),
        wrong=exact * 3 / 2,
        variant="A mean half as large again",
        at={"n": len(x), "length": length, "lam": 1},
    )


@matrix_claim(
    "equation-1",
    title="The mean of one walk",
    location="Section 1.2, with Definition 1.5",
    statement=r"""Along a self-avoiding walk from $i$ to $j$, the product of the entries of $Y$ has mean
        $\lambda^\ell x_i x_j \prod_t x_{i_t}^2$, over the inner vertices. For $x \in \{\pm 1\}^n$ that is
        $\lambda^\ell x_i x_j$, so $P_{ij} / (\lambda^\ell |\mathrm{SAW}_\ell(i, j)|)$ is unbiased for $x_i x_j$.""",
    hypotheses="The entries of the noise above the diagonal are independent, with mean 0.",
    finite_form=r"""For any other $x$ the bias is $x_i x_j (e_{\ell - 1} / \binom{n - 2}{\ell - 1} - 1)$, with $e$ the
        elementary symmetric polynomial of the other squared entries. The numeric $P$ is compared with its
        definition.""",
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4, 5), "examples": 400},
    most={"n": 16, "length": 7, "examples": 2000},
)
def equation_1(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 5, 6), length: tuple[int, ...] = (1, 2, 3, 4), examples: int = 30
) -> Iterator[object]:
    cases = walk_cases(n, length)
    yield proof_of_equation_1()
    yield exhaustive("The mean and the bias, as polynomials in λ", cases, mean_and_bias_are_exact, kind="symbolic")
    for_all_n = partial(exhaustive, kind="symbolic")
    yield for_all_n("For signs, the mean of Pᵢⱼ xᵢ xⱼ is λ^ℓ (n − 2)…(n − ℓ)", grid(length=length), mean_for_signs)
    yield control(for_all_n("One more power of λ", grid(length=length), partial(mean_for_signs, mean=one_more_lam)))
    yield control(exhaustive("Unbiased for any x", grid(n=[4]), for_spike(uneven, is_unbiased)))
    yield exhaustive("The bias at other entries, and for a random spike", grid(length=[2, 3]), bias_elsewhere)
    yield exhaustive("The same product, summed over other graphs and in other models", every_sum(), mean_is_the_sum)

    fuzzed = partial(fuzz, check=mean_over_outcomes, rng=rng, x=strategies.spikes(4))
    yield fuzzed("The mean, over every outcome of any noise", examples=examples, noise=strategies.noises(finite=True))
    yield control(fuzzed("Noise with a non-zero mean", examples=SEARCH, noise=strategies.biased_laws()))
    yield control(fuzzed("Noise with dependent entries", examples=SEARCH, noise=strategies.dependent_noises()))

    yield from numeric_checks(cases, examples, rng)
    for noise, sigma in (*SCALED_NOISES, ("log-normal", Fraction(1))):
        yield sampled_entry(noise, sigma, rng)
