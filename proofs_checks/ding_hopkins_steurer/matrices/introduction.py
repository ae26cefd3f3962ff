"""Section 1: the main theorem for matrices, the mean of one walk, and rounding."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import ceil, comb, prod
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.brute.copies import polynomial
from verify.harness import (
    at_least,
    bounded_mean,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    mean_above,
    sampled_mean,
)

from ..support.matrices.setting import HEAVY, SEARCH, SIZES, long_enough, matrix_claim, need, peaked, strength
from ..support.matrices.spikes import elementary, spiky, uneven
from ..support.matrices.trials import integer_matrix, method, overlaps, walk_entries, with_outlier
from ..support.matrices.truncation import pca_overlap_bound
from ..support.matrices.walks import chi, self_avoiding, walk_sum


@matrix_claim(
    "theorem-1.2",
    title="Recovery under heavy-tailed noise",
    location="Section 1.1; proof in appendix A.2",
    statement=r"""For every $\delta > 0$, an algorithm that runs in polynomial time finds $\hat{x}$ with
        $E \langle \hat{x}, x \rangle^2 \ge \delta^{O(1)} \|x\|^2 \, E \|\hat{x}\|^2$.""",
    hypotheses=r"""$Y = \lambda x x^\top + W$, where the entries of $W$ above the diagonal are independent, with mean 0
        and variance 1; $\|x\|^2 = n$, $\|x\|_\infty \le n^{1/2 - \delta}$ and $\lambda \sqrt{n} \ge 1 + \delta$.""",
    finite_form=r"""An exact correlation $c$ guarantees, by the constants of Theorem 1.6, a mean overlap of
        $c^3 / (16 \lceil 16 / c^2 \rceil)$; this must exceed $\delta^5 / 2000$ for $\delta \le 1$, up to $n = 10^{12}$.
        The spike has two entries of $n^{1/4}$, which for $\delta > 1/4$ is more than the hypothesis allows. The whole
        algorithm is also run at snr 2.5, under heavy tails.""",
    depends=("lemma-2.1", "lemma-A.2", "theorem-1.6"),
    asymptotic=True,
    main=True,
    full={"n": 200, "length": 6, "trials": 40},
    most={"n": 1000, "length": 9, "trials": 1000},
)
def theorem_1_2(rng: np.random.Generator, n: int = 60, length: int = 4, trials: int = 30) -> Iterator[object]:
    need("n", n, 60)
    need("length", length, 4)

    def guarantee(n: int, delta: Fraction) -> object:
        walk = est.walk(long_enough(n, 1 + delta))
        c = float(verify.correlation(walk, x=peaked(n), lam=strength(n, 1 + delta)))
        return at_least(c**3 / 16 / ceil(16 / c**2), float(delta**5 / 2000))

    cases = [*grid(n=SIZES[2:4], delta=[Fraction(1, 4)]), *grid(n=SIZES[2::2], delta=[Fraction(1, 2), Fraction(1)])]
    yield exhaustive("The guaranteed overlap, for two entries of n^(1/4)", cases, guarantee, kind="limit")

    sample = partial(overlaps, n=n, snr=2.5, trials=trials, rng=rng)
    walks = {"walks": method("saw", length=length)}
    for noise in HEAVY:
        yield mean_above(f"Exact walks recover under {noise}", sample(walks, noise=noise)["walks"], 0.35)
    lumpy = [value for value, count in spiky(n, 2, n // 10).items() for _ in range(count)]
    yield mean_above(
        "And a spike that is far from flat", sample(walks, noise="pareto(2.5)", prior=lumpy)["walks"], 0.35
    )
    yield control(mean_above("With no signal", sample(walks, noise="gaussian", snr=0)["walks"], 0.4))

    both = {"colored": method("color-coding", length=3, colorings=30, balanced=False), "Y": method("pca")}
    found = overlaps(both, n=120, snr=2, noise="example-A.6(0.15)", trials=140, rng=rng)
    yield control(mean_above("The top eigenvector of Y itself, under Example A.6", found["Y"], 0.4))
    yield erratum(
        "proof",
        "typo",
        printed=r"The estimate is a random vector in the span of the top $1 / \delta^{O(1)}$ eigenvectors of $Y$.",
        corrected=r"Those of $p(Y)$, the color-coded walk matrix.",
        effect=r"None: Theorem 1.6, which the step invokes, is about $P(Y)$.",
        refutation=limit(
            "A bound on the overlap of Y's top eigenvector, under Example A.5 with d = n^(-1/2) and snr 2",
            lambda n: pca_overlap_bound(n, n**-0.5, 2),
            SIZES,
            to=1,
            within=0.99,
        ),
        repair=mean_above("The color-coded walk matrix recovers at snr 2, under Example A.6", found["colored"], 0.4),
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
    lam = sympy.Symbol("lam")
    cases = [case for case in grid(n=n, length=length) if case["length"] < case["n"]]

    def bias(n: int, length: int) -> Iterator[object]:
        x, walk = uneven(n), est.walk(length)
        signal = [[u * v for v in x] for u in x]
        by_walks = lam**length * sum(chi(alpha, signal) for alpha in self_avoiding(n, length))
        yield equal(verify.mean(walk, x=x, lam=lam, at=(0, 1)), by_walks)
        yield equal(verify.size(walk, n), len(self_avoiding(n, length)))
        exact = x[0] * x[1] * (Fraction(elementary(x[2:], length - 1), comb(n - 2, length - 1)) - 1)
        yield equal(verify.bias(walk, x=x, lam=lam, at=(0, 1)), exact)
        yield equal(verify.bias(walk, x=[(-1) ** v for v in range(n)], lam=lam, at=(0, 1)), 0)

    yield exhaustive("The mean and the bias, as polynomials in λ", cases, bias, kind="symbolic")
    N = sympy.Symbol("n")
    yield exhaustive(
        "For signs, the mean of Pᵢⱼ xᵢ xⱼ is λ^ℓ (n − 2)…(n − ℓ)",
        grid(length=length),
        lambda length: equal(
            verify.mean(est.walk(length), n=N, lam=lam), lam**length * prod(N - t for t in range(2, length + 1))
        ),
        kind="symbolic",
    )
    yield control(
        exhaustive(
            "Unbiased for any x",
            grid(n=[4]),
            lambda n: equal(verify.bias(est.walk(2), x=uneven(n), lam=1, at=(0, 1)), 0),
        )
    )

    def over_outcomes(noise: Any, x: Any) -> object:
        exact = outcomes.mean(est.walk(2), x=x, lam=Fraction(1, 2), noise=noise, at=(0, 1))
        return equal(exact, x[0] * x[1] * sum(value**2 for value in x[2:]) / 4)

    under = partial(fuzz, check=over_outcomes, rng=rng, x=strategies.spikes(4))
    yield under("The mean, over every outcome of any noise", examples=examples, noise=strategies.noises(finite=True))
    yield control(under("Noise with a non-zero mean", examples=SEARCH, noise=strategies.biased_laws()))
    yield control(under("Noise with dependent entries", examples=SEARCH, noise=strategies.dependent_noises()))

    def defined(n: int, length: int) -> Iterator[object]:
        Y = integer_matrix(n, rng)
        yield equal(est.evaluate(est.walk(length), Y), walk_sum(Y, length, lambda walk: len(set(walk)) == len(walk)))
        for outlier in (1e4, 1e12):
            wild = with_outlier(Y / 4096, outlier)
            yield close(est.evaluate(est.walk(length), wild), polynomial(est.walk(length), wild), 1e-6)

    def evaluated(noise: Any, x: Any, seed: int) -> object:
        Y = est.spiked_matrix(5, 1.5, noise, np.array(x, dtype=float), rng=seed)[0]
        return close(est.evaluate(est.walk(4), Y), polynomial(est.walk(4), Y), 1e-6)

    yield exhaustive("The numeric P is the sum over walks, even beside one wild entry", cases, defined)
    yield exhaustive(
        "And at length 5, the first at which a walk can meet a vertex three times", grid(n=[6], length=[5]), defined
    )
    seeds = st.integers(0, 999)
    yield fuzz(
        "And on draws of any noise",
        evaluated,
        rng=rng,
        examples=examples,
        noise=strategies.noises(),
        x=strategies.spikes(5),
        seed=seeds,
    )

    x = uneven(5)
    exact, variance = (moment(est.walk(3), x=x, lam=1, at=(0, 1)) for moment in (verify.mean, verify.variance))
    for noise in ("gaussian", "log-normal", *HEAVY):
        yield sampled_mean(
            f"The sampled mean of Pᵢⱼ, under {noise}",
            partial(walk_entries, 3, x, 1, noise, rng),
            exact=exact,
            variance=variance,
            wrong=exact * 3 / 2,
            variant="A mean half as large again",
        )


@matrix_claim(
    "theorem-1.6",
    title="Rounding a matrix to a vector",
    location="Section 1.2, restating a cited result",
    statement=r"""Let $E \langle P, x x^\top \rangle = \delta \|x\|^2 (E \|P\|_F^2)^{1/2}$. With probability
        $\delta^{O(1)}$, a random unit vector $\hat{x}$ in the span of the top $\delta^{-O(1)}$ eigenvectors of $P$ has
        $\langle x, \hat{x} \rangle^2 \ge \delta^{O(1)} \|x\|^2$.""",
    hypotheses=r"$P$ is symmetric and $\delta > 0$.",
    finite_form=r"""With probability at least $\delta^2 / 4$, the matrix that is drawn has cosine $c \ge \delta / 2$
        with $x x^\top$. Its top $K = \lceil 4 / c^2 \rceil$ eigenvectors then hold a share $m \ge c / 2$ of $\|x\|^2$,
        and a random unit vector in their span has mean overlap $m / K$.""",
    full={"n": 7, "trials": 4000},
    most={"n": 10_000, "trials": 100_000},
)
def theorem_1_6(rng: np.random.Generator, n: int = 5, trials: int = 600) -> Iterator[object]:
    def mass(eigenvalues: tuple[int, ...], weights: tuple[int, ...], most: int | None = None) -> object:
        """In P's eigenbasis, x has squared coordinates in proportion to `weights`."""
        along = sum(value * weight for value, weight in zip(eigenvalues, weights, strict=True))
        if along <= 0:
            return None
        c2 = Fraction(along**2, sum(weights) ** 2 * sum(value**2 for value in eigenvalues))
        return at_least(Fraction(sum(weights[: most or ceil(4 / c2)]), sum(weights)) ** 2, c2 / 4)

    # A long flat tail, so that K falls short of the dimension and the bound says something.
    spectra = [
        (*head, *[1] * tail, 0, -4) for head in combinations_with_replacement((9, 4, 1), 2) for tail in (n, 4 * n)
    ]
    cases = [
        {"eigenvalues": spectrum, "weights": (a, b, *[0] * (len(spectrum) - 5), c, d, e)}
        for spectrum in spectra
        for a, b, c, d, e in product((0, 1, 5), repeat=5)
    ]
    yield exhaustive("The share of x in the top K eigenvectors, squared", cases, mass)
    yield control(exhaustive("The top eigenvector alone", cases, partial(mass, most=1)))

    def likely(p: Fraction, first: Fraction, second: Fraction, norm: int) -> object:
        """P has norm 1 and the `first` cosine with probability p; else it has the given norm and the `second`."""
        mean = p * first + (1 - p) * norm * second
        delta2 = mean**2 / (p + (1 - p) * norm**2)
        chance = sum(q for q, c in [(p, first), (1 - p, second)] if c > 0 and 4 * c**2 >= delta2)
        return at_least(chance, delta2 / 4) if mean > 0 else None

    cosines = [Fraction(k, 8) for k in (-8, 0, 1, 4, 8)]
    odds = [Fraction(1, 2**k) for k in (1, 3, 6, 9)]
    yield exhaustive("The chance of a good matrix", grid(p=odds, first=cosines, second=cosines, norm=[0, 1, 9]), likely)

    basis = np.linalg.qr(rng.standard_normal((6, 6)))[0]
    P, x = basis @ np.diag([4, 3, 2, 1, 0, -9]) @ basis.T, basis @ [0, 2, 1, 1, 0, 0]
    yield exhaustive(
        "The rounded vector is a unit vector in the span of the top K eigenvectors",
        grid(K=range(1, 6)),
        lambda K: close(np.linalg.norm(est.round_matrix(P, K, rng) @ basis[:, :K]), 1),
    )
    yield bounded_mean(
        "Its mean overlap is m/K",
        [est.overlap(est.round_matrix(P, 3, rng), x) for _ in range(max(trials, 600))],
        exact=Fraction(5, 6) / 3,
        wrong=0,
        variant="That of the top eigenvector",
    )
