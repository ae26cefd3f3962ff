"""Section 1: the main theorem for matrices, and the mean of one walk."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import comb, prod
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.brute import outcomes
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    at_least,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    mean_above,
    sampled_mean,
)
from verify.trials import Ensemble, method, overlaps

from ..support.matrices.draws import TO_ORDER_ONE, integer_matrix, overlaps_of, walk_entries, with_outlier
from ..support.matrices.setting import (
    HEAVY,
    NOT_BY_CHANCE,
    SEARCH,
    SIZES,
    WILD_TOLERANCE,
    long_enough,
    matrix_claim,
    need,
    strength,
)
from ..support.matrices.spikes import elementary, for_spike, leading, peaked, spiky, uneven
from ..support.matrices.truncation import pca_bound_for_small_d
from ..support.matrices.walks import chi, is_self_avoiding, self_avoiding, walk_sum
from .rounding import enough_eigenvectors

# Theorem 1.2

SNR = 2.5  # of the sampled runs: far enough above the threshold 1 for walks of length 4 to recover at n = 60
RECOVERED = 0.35  # their mean overlap is about 0.9

# These reach n = 10^12, except at δ = 1/4, where the walks are already 71 steps long at n = 50^4.
GUARANTEE_CASES = (
    *grid(n=[20**4, 50**4], delta=[Fraction(1, 4)]),
    *grid(n=[20**4, 100**4, 1000**4], delta=[Fraction(1, 2), Fraction(1)]),
)

# Noise that defeats PCA at a size that can be sampled. The mean overlaps are about 0.15 for Y and 0.75 for p(Y).
AGAINST_PCA = Ensemble(n=120, snr=2, noise="example-A.6(0.15)")
Y_AND_P = {"p(Y)": method("color-coding", length=3, colorings=30, balanced=False), "Y": method("pca")}
BETWEEN_Y_AND_P = 0.4
TRIALS_AGAINST_PCA = 140  # these bring the 99.9% bounds within about 0.1 of each mean


def guaranteed_overlap(c: Fraction) -> float:
    """chance · share / K = c³ / (16 ⌈16 / c²⌉): the mean overlap after rounding a matrix of correlation c.

    The paper's Theorem 1.6 gives no constants. These are from our finite form of it, in rounding.py, where c is δ.
    """
    chance = c**2 / 4  # at least this often, the matrix that is drawn has this cosine with x x′, or more:
    cosine = c / 2
    K = enough_eigenvectors(cosine**2)
    share = cosine / 2  # of ‖x‖², which its top K eigenvectors then hold
    return float(chance * share / K)


def power_of_delta(delta: Fraction) -> float:
    """δ⁵ / 2000, which stands for δ^O(1)."""
    return float(delta**5 / 2000)


def guarantee_is_polynomial(n: int, delta: Fraction) -> Comparison:
    """At snr 1 + δ, the exact correlation of the walks guarantees an overlap of δ^O(1)."""
    walk = est.walk(long_enough(n, 1 + delta))
    c = float(verify.correlation(walk, x=peaked(n), lam=strength(n, 1 + delta)))
    return at_least(guaranteed_overlap(Fraction(c)), power_of_delta(delta))


def lumpy(n: int) -> list[int]:
    """A spike of which a tenth of the entries are 2, and the others 1 or 0."""
    return leading(spiky(n, height=2, peaks=n // 10), n)


def top_eigenvector_can_recover(n: int) -> Comparison:
    """At snr 2, which is δ = 1, an upper bound on the mean overlap of Y's top eigenvector leaves room for δ^O(1)."""
    return at_least(pca_bound_for_small_d(n), power_of_delta(Fraction(1)))


def eigenvectors_erratum(overlaps_of_p: Array) -> Erratum:
    """The proof rounds Y where it means p(Y)."""
    return erratum(
        "proof",
        "typo",
        printed=r"The estimate is a random vector in the span of the top $1 / \delta^{O(1)}$ eigenvectors of $Y$.",
        corrected=r"Those of $p(Y)$, the color-coded walk matrix.",
        effect=r"""None: Theorem 1.6, which the step invokes, is about $P(Y)$. Both checks take the top eigenvector
            alone, a span of dimension 1. A wider span of the eigenvectors of $Y$ is not checked.""",
        refutation=exhaustive(
            "Y's top eigenvector alone can reach an overlap of δ⁵/2000, under Example A.5 with d = n^(-1/2) and snr 2",
            grid(n=SIZES),
            top_eigenvector_can_recover,
            kind="limit",
        ),
        repair=mean_above(
            "The top eigenvector of p(Y) recovers at snr 2, under Example A.6", overlaps_of_p, BETWEEN_Y_AND_P
        ),
    )


@matrix_claim(
    "theorem-1.2",
    title="Recovery under heavy-tailed noise",
    location="Section 1.1; proof in appendix A.2",
    statement=r"""For every $\delta > 0$, an algorithm that runs in polynomial time finds $\hat{x}$ with
        $E \langle \hat{x}, x \rangle^2 \ge \delta^{O(1)} \|x\|^2 \, E \|\hat{x}\|^2$.""",
    hypotheses=r"""$Y = \lambda x x^\top + W$, where the entries of $W$ above the diagonal are independent, with mean 0
        and variance 1; $\|x\|^2 = n$, $\|x\|_\infty \le n^{1/2 - \delta}$ and $\lambda \sqrt{n} \ge 1 + \delta$.""",
    finite_form=r"""Let $c$ be the exact correlation of Lemma 2.1, at $\ell = \lceil \log_{1 + \delta} n \rceil$. The
        paper gives no constants. By those of our finite form of Theorem 1.6, $c$
        guarantees a mean overlap of $c^3 / (16 \lceil 16 / c^2 \rceil)$. This must reach $\delta^5 / 2000$: for
        $\delta = 1/4$ at $n = 20^4$ and $50^4$, and for $\delta = 1/2$ and $1$ at $n = 20^4$, $100^4$ and $10^{12}$.
        The spike has two entries of $n^{1/4}$, which for $\delta > 1/4$ is more than the hypothesis allows. The sampled
        runs at snr 2.5, under heavy tails, take the top eigenvector of the exact walk matrix, with no color coding.
        One more, at snr 2 under Example A.6, takes that of the color-coded matrix. None rounds in a wider span.
        Their mean overlaps must exceed 0.35 and 0.4. The running time is not checked here.""",
    depends=("lemma-2.1", "lemma-A.2", "theorem-1.6"),
    asymptotic=True,
    main=True,
    full={"n": 200, "length": 6, "trials": 40},
    most={"n": 1000, "length": 9, "trials": 1000},
)
def theorem_1_2(rng: np.random.Generator, n: int = 60, length: int = 4, trials: int = 30) -> Iterator[object]:
    need("n", n, least=60)
    need("length", length, least=4)
    yield exhaustive(
        "The guaranteed overlap, for two entries of n^(1/4)", GUARANTEE_CASES, guarantee_is_polynomial, kind="limit"
    )

    walks = partial(overlaps_of, method("saw", length=length), n=n, trials=trials, rng=rng)
    for noise in HEAVY:
        yield mean_above(f"Exact walks recover under {noise}", walks(snr=SNR, noise=noise), RECOVERED)
    far_from_flat = walks(snr=SNR, noise="pareto(2.5)", prior=lumpy(n))
    yield mean_above("And a spike that is far from flat", far_from_flat, RECOVERED)
    yield control(mean_above("With no signal", walks(snr=0, noise="gaussian"), NOT_BY_CHANCE))

    found = overlaps(Y_AND_P, AGAINST_PCA, trials=TRIALS_AGAINST_PCA, rng=rng)
    yield control(mean_above("The top eigenvector of Y itself, under Example A.6", found["Y"], BETWEEN_Y_AND_P))
    yield eigenvectors_erratum(found["p(Y)"])


# Equation (1). The walks run from i = 0 to j = 1.


def mean_by_walks(x: Sequence[Fraction], lam: Any, length: int) -> Any:
    """Σ_α χ_α(λ x x′), over the self-avoiding walks α from i to j."""
    xx = [[u * v for v in x] for u in x]
    return lam**length * sum(chi(alpha, xx) for alpha in self_avoiding(len(x), length))


def bias(x: Sequence[Fraction], length: int) -> Fraction:
    """xᵢ xⱼ (e_(ℓ−1) / C(n − 2, ℓ − 1) − 1), with e taken of the other squared entries."""
    x_i, x_j, *others = x
    mean_product = Fraction(elementary(others, length - 1), comb(len(others), length - 1))
    return x_i * x_j * (mean_product - 1)


def mean_and_bias_are_exact(n: int, length: int) -> Iterator[Comparison]:
    """The mean of Pᵢⱼ is the sum over its walks, and the bias is as stated: none, for signs."""
    walk, lam = est.walk(length), sympy.Symbol("lam")
    x = uneven(n)
    signs = [(-1) ** v for v in range(n)]
    yield equal(verify.mean(walk, x=x, lam=lam, at=(0, 1)), mean_by_walks(x, lam, length))
    yield equal(verify.size(walk, n), len(self_avoiding(n, length)))
    yield equal(verify.bias(walk, x=x, lam=lam, at=(0, 1)), bias(x, length))
    yield equal(verify.bias(walk, x=signs, lam=lam, at=(0, 1)), 0)


def mean_for_signs(length: int) -> Comparison:
    """For x ∈ {±1}ⁿ, the mean of Pᵢⱼ xᵢ xⱼ is λ^ℓ (n − 2)…(n − ℓ), for every n and λ."""
    n, lam = sympy.symbols("n lam")
    walks = prod(n - t for t in range(2, length + 1))
    return equal(verify.mean(est.walk(length), n=n, lam=lam), lam**length * walks)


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


def sampled_entry(title: str, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """Draws of Pᵢⱼ, at length 3 and λ = 1, have the exact mean."""
    walk, x = est.walk(3), uneven(5)
    exact = verify.mean(walk, x=x, lam=1, at=(0, 1))
    return sampled_mean(
        title,
        partial(walk_entries, length=3, x=x, lam=1, noise=noise, rng=rng),
        exact=exact,
        variance=verify.variance(walk, x=x, lam=1, at=(0, 1)),
        wrong=exact * 3 / 2,
        variant="A mean half as large again",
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
    cases = [case for case in grid(n=n, length=length) if case["length"] < case["n"]]
    yield exhaustive("The mean and the bias, as polynomials in λ", cases, mean_and_bias_are_exact, kind="symbolic")
    yield exhaustive(
        "For signs, the mean of Pᵢⱼ xᵢ xⱼ is λ^ℓ (n − 2)…(n − ℓ)", grid(length=length), mean_for_signs, kind="symbolic"
    )
    yield control(exhaustive("Unbiased for any x", grid(n=[4]), for_spike(uneven, is_unbiased)))

    under = partial(fuzz, check=mean_over_outcomes, rng=rng, x=strategies.spikes(4))
    yield under("The mean, over every outcome of any noise", examples=examples, noise=strategies.noises(finite=True))
    yield control(under("Noise with a non-zero mean", examples=SEARCH, noise=strategies.biased_laws()))
    yield control(under("Noise with dependent entries", examples=SEARCH, noise=strategies.dependent_noises()))

    is_the_sum = partial(numeric_p_is_the_sum, rng=rng)
    yield exhaustive("The numeric P is the sum over walks, even beside one wild entry", cases, is_the_sum)
    yield exhaustive(
        "And at length 5, the first at which a walk can meet a vertex three times", grid(n=[6], length=[5]), is_the_sum
    )
    draws = {"noise": strategies.noises(), "x": strategies.spikes(5), "seed": st.integers(0, 999)}
    yield fuzz("And on draws of any noise", numeric_p_on_a_draw, rng=rng, examples=examples, **draws)

    for noise in ("gaussian", "log-normal", *HEAVY):
        yield sampled_entry(f"The sampled mean of Pᵢⱼ, under {noise}", noise, rng)
