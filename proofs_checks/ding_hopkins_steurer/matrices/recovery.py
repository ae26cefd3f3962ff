"""Section 1.1: the main theorem for matrices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import comb, exp, sqrt

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Untested,
    at_least,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
)
from verify.trials import Ensemble, Estimator, method, overlaps

from ..support import notation
from ..support.matrices.setting import NOISES, SIZES, matrix_claim, need
from ..support.matrices.spikes import leading, spiky
from .correlation import Correlation, at_long_length, for_peaks, for_signs, limiting_correlation
from .recovery_proofs import proved_guarantee
from .rounding import chance_of_good_matrix, enough_eigenvectors, good_cosine, least_share

# The guarantee, from exact correlations

# The hypothesis ‖x‖∞ ≤ n^(1/2 − δ) leaves δ ≤ 1/2. Each spike is as large as it allows at δ = 1/4 and at δ = 1/2.
CORRELATION_FOR: dict[str, Correlation] = {"signs": for_signs, "two entries of n^(1/4)": for_peaks}
FINITE_CASES = (
    *grid(spike=["signs"], n=[20**4], delta=[Fraction(1, 8)]),
    *grid(spike=["two entries of n^(1/4)"], n=[20**4], delta=[Fraction(1, 4)]),
    *grid(spike=["signs"], n=[20**4, 1000**4], delta=[Fraction(1, 2)]),
)
INVERSE_DELTAS = tuple(2**power for power in range(1, 21))

OUR_CONSTANT = Fraction(1, 160)  # δ = 1/2 is the tightest case, where the guarantee is about δ⁵ / 152


def guaranteed_overlap(c: float) -> float:
    """chance · share / K = c³ / (16 ⌈16 / c²⌉): the mean overlap after Theorem 1.6 rounds a matrix of correlation c."""
    cosine = good_cosine(c)
    return chance_of_good_matrix(c) * least_share(cosine) / enough_eigenvectors(cosine)


def power_of_delta(delta: Fraction) -> Fraction:
    """δ⁵ / 160, which stands for δ^O(1)."""
    return OUR_CONSTANT * delta**5


def one_power_less(delta: Fraction) -> Fraction:
    """δ⁴ / 160, which is wrong."""
    return power_of_delta(delta) / delta


def a_tenth_more(delta: Fraction) -> Fraction:
    """1.1 δ⁵ / 160, which is wrong."""
    return power_of_delta(delta) * Fraction(11, 10)


def guaranteed_at_finite_n(spike: str, n: int, delta: Fraction) -> Comparison:
    """At snr 1 + δ, the exact correlation of the walks guarantees an overlap of δ^O(1)."""
    c = at_long_length(n, snr=1 + delta, correlation=CORRELATION_FOR[spike])
    return at_least(guaranteed_overlap(c), power_of_delta(delta))


def limiting_guarantee(delta: Fraction) -> float:
    """The guarantee as n grows, when the correlation tends to 1 − 1/(1 + δ)², by Lemma 2.1."""
    return guaranteed_overlap(float(limiting_correlation(1 + delta)))


def guaranteed_in_the_limit(delta: Fraction, *, bound: Callable[[Fraction], Fraction]) -> Comparison:
    """The limiting guarantee reaches the bound."""
    return at_least(limiting_guarantee(delta), bound(delta))


def as_delta_vanishes(title: str, bound: Callable[[Fraction], Fraction]) -> Evidence:
    """The limiting guarantee reaches the bound at δ = 1/2, 1/4, …, 2⁻²⁰."""
    deltas = grid(delta=[Fraction(1, inverse) for inverse in INVERSE_DELTAS])
    return exhaustive(title, deltas, partial(guaranteed_in_the_limit, bound=bound), kind="limit").with_sides(
        "the limiting guarantee", "the bound"
    )


def guarantee_over_fifth_power(inverse_delta: int) -> float:
    """The limiting guarantee over δ⁵. For small δ the correlation is about 2δ, so this nears 2⁵ / 16² = 1/8."""
    return limiting_guarantee(Fraction(1, inverse_delta)) * inverse_delta**5


# The last sentence of the proof. Under Example A.5 with d = n^(−1/2), about √n / 2 entries are near −n^(3/4).

DELTA = Fraction(1, 2)  # so the spike is one of signs
SPAN = 100  # eigenvectors: more than the 52 that the guarantee takes at this δ


def interlaced_eigenvalue(large: float, small: float) -> float:
    """K = SPAN disjoint large entries give K eigenvalues of at least their size, less 2K small entries."""
    return large - 2 * SPAN * small


def interlacing_is_sharp(large: int, small: int) -> Comparison:
    """With `small` taken from every entry among the 2K vertices, that is the eigenvalue of the constant vector."""
    block = large * np.kron(np.eye(SPAN, dtype=int), [[0, 1], [1, 0]]) - small
    return equal(block.sum(axis=1), np.full(2 * SPAN, interlaced_eigenvalue(large, small)))


def share_in_span_of_y(n: int) -> float:
    """A bound on the mean share of ‖x‖² in the top K = SPAN eigenvectors of Y, and so on any overlap in their span.

    Split the vertices into K groups and take the first large entry of each. Unless a group has none, or another
    entry among these 2K vertices is large, interlacing puts K eigenvalues above that size, less 2K small entries.
    The share is then at most ‖Y u‖² over the square of that, where u = x / ‖x‖ and E‖Y u‖² = (snr² + 1) n.
    """
    snr, p = float(1 + DELTA), n**-1.5  # p = d / n is the chance of a large entry
    large, small = sqrt((1 - p) / p), sqrt(p / (1 - p)) + snr / sqrt(n)
    eigenvalue = interlaced_eigenvalue(large, small)
    a_group_has_none = SPAN * exp(-p * comb(n // SPAN, 2))
    another_is_large = comb(2 * SPAN + 1, 2) * p
    return (snr**2 + 1) * n / eigenvalue**2 + a_group_has_none + another_is_large


def scaled_share(n: int) -> float:
    """√n times that bound, which nears snr² + 1 = 13/4."""
    return sqrt(n) * share_in_span_of_y(n)


def span_of_y_can_recover(n: int) -> Comparison:
    """The bound leaves room for an overlap of δ^O(1)."""
    return at_least(share_in_span_of_y(n), power_of_delta(DELTA))


def eigenvectors_erratum(repair: Evidence) -> Iterator[Evidence | Erratum]:
    """The proof rounds Y where it means p(Y)."""
    sizes = [10**power for power in (12, 14, 16, 18)]
    title = f"At d = n^(-1/2), the bound on the share of x in Y's top {SPAN} eigenvectors falls like 13 / (4 √n)"
    yield exhaustive("The eigenvalue that interlacing gives", grid(large=[1000], small=[3]), interlacing_is_sharp)
    yield limit(title, scaled_share, sizes, to=Fraction(13, 4), within=1e-6)
    yield erratum(
        "proof",
        "typo",
        printed=r"The last step draws the estimate from the span of $1 / \delta^{O(1)}$ top eigenvectors of $Y$.",
        corrected=r"""They are those of $p(Y)$, the color-coded walk matrix. Under the law of Example A.5, with
            $d = n^{-1/2}$, which Problem 1.1 allows, the share of $x$ in any fixed number of top eigenvectors of $Y$
            tends to 0.""",
        effect="None: the display before it, and Theorem 1.6, which the step invokes, are about the walk matrix.",
        symbols=notation.of_matrices(
            "Y δ",
            "$p(Y)$ is the matrix of self-avoiding walks, computed by color coding. "
            "An entry of Example A.5 is large with probability $d / n$.",
        ),
        sides=(
            f"an upper bound on the mean share of x in the top {SPAN} eigenvectors of Y, under that law,",
            "the overlap δ⁵/160 that the walks guarantee for δ = 1/2",
        ),
        refutation=exhaustive(
            f"Some vector in the span of Y's top {SPAN} eigenvectors can reach δ⁵/160, at δ = 1/2",
            grid(n=SIZES[-1:]),
            span_of_y_can_recover,
            kind="limit",
        ),
        repair=repair,
    )


# Sampled runs

SNR = 2.5  # far enough above the threshold 1 for walks of length 4 to recover at n = 60
RECOVERED = 0.5  # the mean overlap is about 0.85 there and 0.15 at snr 1, and its 99.9% bounds are within 0.25
SIGMA = 3  # a standard deviation other than 1

# Noise that defeats PCA at a size that can be sampled. The mean overlaps are about 0.15 for Y and 0.75 for p(Y).
AGAINST_PCA = Ensemble(n=120, snr=2, noise="example-A.6(0.15)")
Y_AND_P = {"p(Y)": method("color-coding", length=3, colorings=30, balanced=False), "Y": method("pca")}
TRIALS_AGAINST_PCA = 100  # these bring the 99.9% bounds within about 0.13 of each mean
BETWEEN_Y_AND_P = 0.45


def rescaled(estimator: Estimator, Y: Array, rng: np.random.Generator) -> est.Recovery:
    """The estimator on σ Y, whose noise has variance σ²."""
    return estimator(SIGMA * Y, rng)


def recovers(title: str, estimator: Estimator, data: Ensemble, *, trials: int, rng: np.random.Generator) -> Evidence:
    """The mean overlap exceeds 1/2."""
    found = overlaps({title: estimator}, data, trials=trials, rng=rng)[title]
    return mean_above(f"{title} (n = {data.n})", found, RECOVERED, called="the mean overlap")


def sampled_recovery(n: int, length: int, *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The top eigenvector of the exact walk matrix recovers x at snr 2.5, whatever the noise, and not at snr 1."""
    run = partial(recovers, trials=trials, rng=rng)
    walks, gaussian = method("saw", length=length), Ensemble(n=n, snr=SNR)
    for noise in NOISES:
        yield run(f"Exact walks recover under {noise}", walks, replace(gaussian, noise=noise))
    lumpy = leading(spiky(n, height=2, peaks=n // 10), n)
    yield run("And a spike of which a tenth of the entries are 2", walks, replace(gaussian, prior=lumpy))
    yield run(f"And with the data multiplied by {SIGMA}", partial(rescaled, walks), gaussian)
    # Averaging Y with its transpose halves the variance of the noise.
    asymmetric = replace(gaussian, snr=SNR / sqrt(2), symmetric=False)
    yield run("And from asymmetric data at snr 2.5 / √2", method("saw", length=length, symmetrize=True), asymmetric)
    yield control(run("At the threshold, snr 1", walks, replace(gaussian, snr=1)))


def color_coding_against_pca(rng: np.random.Generator) -> Iterator[Evidence]:
    """Under Example A.6, the top eigenvector of p(Y) recovers x, and that of Y does not."""
    found = overlaps(Y_AND_P, AGAINST_PCA, trials=TRIALS_AGAINST_PCA, rng=rng)
    title = f"Color-coded walks recover at snr 2, under Example A.6 (n = {AGAINST_PCA.n})"
    yield mean_above(title, found["p(Y)"], BETWEEN_Y_AND_P)
    yield control(
        mean_above(
            "The top eigenvector of Y itself, on the same data", found["Y"], BETWEEN_Y_AND_P, called="the mean overlap"
        )
    )


ONLY_THE_GUARANTEE = Untested(
    what=r"The power of $\delta$ in the overlap that the algorithm really attains",
    because=r"""Near the threshold the walks must be hundreds of steps long, which cannot be sampled. The power 5 is
        that of the guarantee, which is tested from both sides; the true overlap may be far larger.""",
)


@matrix_claim(
    "theorem-1.2",
    title="Recovery under heavy-tailed noise",
    location="Section 1.1; proof in appendix A.2",
    statement=r"""Given $\delta > 0$, some algorithm of polynomial running time finds $\hat{x}$ with
        $E \langle \hat{x}, x \rangle^2 \ge \delta^{O(1)} \cdot \|x\|_2^2 \cdot E \|\hat{x}\|_2^2$.""",
    hypotheses=r"""$Y = \lambda x x^\top + W$, where the entries of $W$ above the diagonal are independent, with mean 0
        and variance 1; $\|x\|_2 = \sqrt{n}$, $\|x\|_\infty \le n^{1/2 - \delta}$ and
        $n^{1/2} \lambda \ge 1 + \delta$.""",
    finite_form=r"""The paper gives no constants. By those of our finite form of Theorem 1.6, the exact correlation $c$
        of Lemma 2.1 guarantees a mean overlap of $c^3 / (16 \lceil 16 / c^2 \rceil)$. This must reach
        $\delta^5 / 160$, at finite $n$ and, in the limit of large $n$, down to $\delta = 2^{-20}$. The sampled runs
        take the top eigenvector of the walk matrix. The running time is checked with Lemma A.2, and the remark on
        large snr with Lemma 2.1 and Theorem 1.6.""",
    depends=("lemma-2.1", "lemma-A.2", "theorem-1.6"),
    asymptotic=True,
    main=True,
    full={"n": 200, "length": 6, "trials": 50},
    most={"n": 1000, "length": 9, "trials": 1000},
)
def theorem_1_2(rng: np.random.Generator, n: int = 60, length: int = 4, trials: int = 50) -> Iterator[object]:
    need("n", n, least=60)
    need("length", length, least=4)
    guarantee = exhaustive("The walks guarantee δ⁵/160", FINITE_CASES, guaranteed_at_finite_n, kind="limit")
    yield guarantee
    yield as_delta_vanishes("So they do as δ tends to 0", power_of_delta)
    yield control(as_delta_vanishes("δ⁴ in place of δ⁵", one_power_less))
    yield control(as_delta_vanishes("A constant larger by a tenth", a_tenth_more))
    along_delta = partial(limit, along=INVERSE_DELTAS, name="1/δ")
    yield along_delta("The guarantee over δ⁵ tends to 1/8", guarantee_over_fifth_power, to=Fraction(1, 8), within=1e-5)
    yield proved_guarantee()
    yield ONLY_THE_GUARANTEE

    yield from sampled_recovery(n, length, trials=trials, rng=rng)
    yield from color_coding_against_pca(rng)
    yield from eigenvectors_erratum(repair=guarantee)
