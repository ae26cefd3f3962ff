"""Appendices A.3 and A.5: noise that defeats PCA and both kinds of truncation."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import inf, log, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.methods.pca import truncate
from verify import strategies
from verify.harness import (
    Note,
    at_least,
    at_most,
    bounded_mean,
    close,
    control,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    mean_above,
    mean_below,
)

from ..support.matrices.setting import SEARCH, SIZES, matrix_claim, need
from ..support.matrices.trials import method, overlaps
from ..support.matrices.truncation import (
    alternating,
    certain_degree,
    large_norm_probability,
    mean_clipped_overlap,
    pca_overlap_bound,
)

DIGITS = [10**power for power in range(1, 11)]  # of n: these effects grow like a power of log n


def balanced(n: int) -> Any:
    """Signs that are orthogonal to the all-ones vector and to h, if 4 divides n."""
    return np.resize([1.0, 1.0, -1.0, -1.0], n)


@matrix_claim(
    "example-A.5",
    title="Sparse noise defeats PCA",
    location="Appendix A.3",
    statement=r"""Let $W_{ij}$ be $-\sqrt{(n - d) / d}$ with probability $d / n$, and $\sqrt{d / (n - d)}$ otherwise.
        Then $\|W\| = \omega(\sqrt{n})$, so PCA fails, and so does truncation at $\tau = \Omega(\sqrt{n})$.""",
    hypotheses=r"$d = \omega(1)$.",
    finite_form=r"""A row with $D$ large entries gives $\|W\|^2 \ge D (n - d) / d$, and the binomial law gives a $D$
        that some row reaches with probability $1 - 1/n$. The top eigenvalue is about as large: put half the weight of a
        unit vector on that row and half, with the sign of its large entries, on their columns. PCA's overlap is at most
        $\|Y x\|^2 / (n \lambda_{\max}^2)$, so to leading order at most $(\lambda^2 n + 1) d / D$. Clipping at
        $c \sqrt{n}$ changes no entry once $d \ge 2 / c^2$. For $d = n / 2$, a net argument bounds the norm from
        above.""",
    asymptotic=True,
    full={"n": 1000, "trials": 60},
    most={"n": 3000, "trials": 20_000},
)
def example_a_5(rng: np.random.Generator, n: int = 150, trials: int = 60) -> Iterator[object]:
    need("n", n, 150)

    def law(n: int, d: int) -> Iterator[object]:
        W = est.spiked_matrix(n, 0, est.ExampleA5(d), rng=rng)[0]
        yield close(W, np.where(W < 0, -sqrt((n - d) / d), sqrt(d / (n - d))))
        yield at_least(float(np.linalg.norm(W, 2) ** 2), float((W < 0).sum(axis=1).max() * (n - d) / d))

    yield exhaustive("The two values, and the bound from the fullest row", grid(n=[20, 60], d=[1, 4]), law)

    def star(n: int, d: int) -> Iterator[object]:
        """The fullest row of the upper right quarter. The entries among its columns are independent of that choice."""
        W = est.spiked_matrix(n, 0, est.ExampleA5(d), rng=rng)[0]
        row = int((W[: n // 2, n // 2 :] < 0).sum(axis=1).argmax())
        columns = n // 2 + np.flatnonzero(W[row, n // 2 :] < 0)
        if D := len(columns):
            rest = (W[row, row] + W[np.ix_(columns, columns)].sum() / D) / 2  # of mean 0 and variance at most 1
            yield at_least(float(np.linalg.eigvalsh(W)[-1]), sqrt(D * (n - d) / d) + float(rest))

    yield exhaustive("The fullest row bounds the top eigenvalue too", grid(n=[40, 120], d=[2, 4]), star)

    def unclipped(c: float, d: float) -> object:
        Y = est.spiked_matrix(n, 2, est.ExampleA5(d), rng=rng)[0]
        return close(truncate(Y, c * sqrt(n)), Y - Y.mean())

    yield exhaustive(
        "Truncation at c√n only centers Y, at d = 2/c²", [{"c": c, "d": 2 / c**2} for c in (1, 0.5, 0.25)], unclipped
    )
    yield control(exhaustive("At d = 1/(2c²)", grid(c=[0.25], d=[8]), unclipped))
    yield bounded_mean(
        "The share of large entries is d/n",
        est.spiked_matrix(8, 0, est.ExampleA5(2), rng=rng, size=3000)[0][:, *np.triu_indices(8)] < 0,
        exact=Fraction(2, 8),
        wrong=Fraction(2, 7),
        variant="d/(n - 1)",
    )

    def norm_over_root_n(digits: int) -> float:
        d = sqrt(digits * log(10))
        return sqrt(certain_degree(digits * log(10), d) / d)

    yield erratum(
        "statement",
        "substantive",
        printed=r"For $d = \omega(1)$ the norm is $\omega(\sqrt{n})$.",
        corrected=r"""For $d = o(\log n)$. Denser graphs have norm $O(\sqrt{n})$: at $d = n / 2$ the noise is $\pm 1$,
            and PCA works.""",
        effect=r"None: the example needs only one $d$, and any between $\omega(1)$ and $o(\log n)$ serves.",
        refutation=limit(
            "At d = n/2, a bound on the chance that the norm exceeds 7√n, which the claim would send to 1",
            lambda n: large_norm_probability(n, 7),
            [2, 4, 8, 16, 32, 64],
            to=1,
            within=0.5,
        ),
        repair=limit(
            "At d = √(log n), a lower bound on the norm over √n",
            norm_over_root_n,
            DIGITS,
            to=inf,
            beyond=20,
            name="digits of n",
        ),
    )
    yield limit(
        "At d = √(log n) and snr 2, the leading order of a bound on PCA's overlap",
        lambda digits: (2**2 + 1) / norm_over_root_n(digits) ** 2,
        DIGITS,
        to=0,
        within=1e-3,
        name="digits of n",
    )
    yield limit(
        "At d = n^(-1/2), below the printed range, a bound on PCA's overlap",
        lambda n: pca_overlap_bound(n, n**-0.5, 2),
        SIZES,
        to=0,
        within=1e-4,
    )
    sample = partial(overlaps, {"pca": method("pca")}, n=n, snr=2, trials=trials, rng=rng)
    yield mean_below("PCA fails at snr 2, with d = 1/4", sample(noise=est.ExampleA5(0.25))["pca"], 0.45)
    yield control(mean_below("With d = n/2", sample(noise=est.ExampleA5(n / 2))["pca"], 0.45))
    yield Note(
        r"""For a growing $d$ the failure sets in only at astronomical $n$, so the sampled run takes $d = 1/4$, outside
        the hypothesis."""
    )


@matrix_claim(
    "example-A.6",
    title="Alternating signs defeat zeroing",
    location="Appendix A.3",
    statement=r"""Take Example A.5 where $i + j$ is even, and its negative where it is odd. If entries beyond $\tau$ are
        set to zero, the top eigenvector follows the alternating vector $h$ rather than $x$.""",
    hypotheses=r"""$\tau = o(\sqrt{n})$ and $d = o(n / \tau^2)$, with $d = \omega(1)$ as in Example A.5;
        $\lambda = \Theta(n^{-1/2})$, and $x$ is not aligned with $h$.""",
    finite_form=r"""Each truncated entry is $\lambda x_i x_j + \sqrt{d / (n - d)} \, h_i h_j$ or zero. Sampled at snr 2,
        $d = 16$ and $\tau = 2$.""",
    depends=("example-A.5",),
    asymptotic=True,
    full={"n": 1000, "trials": 60, "examples": 300},
    most={"n": 3000, "trials": 2000, "examples": 5000},
)
def example_a_6(rng: np.random.Generator, n: int = 160, trials: int = 30, examples: int = 20) -> Iterator[object]:
    need("n", n, 160)

    def entries(n: int, d: int) -> object:
        (Y, x), h = est.spiked_matrix(n, 1, est.ExampleA6(d), rng=rng), alternating(n)
        kept = np.outer(x, x) / sqrt(n) + sqrt(d / (n - d)) * np.outer(h, h)
        zeroed = np.where(abs(Y) < 2, kept, 0)
        return close(truncate(Y, 2, "zero"), zeroed - zeroed.mean())

    yield exhaustive("The truncated entries", grid(n=[40, 61], d=[1, 4]), entries)

    def sample(noise: Any) -> tuple[list[float], list[float]]:
        drawn = [est.spiked_matrix(n, 2, noise, rng=rng) for _ in range(trials)]
        found = [(est.recover(Y, "truncation", threshold=2, mode="zero"), x) for Y, x in drawn]
        return [est.overlap(v, x) for v, x in found], [est.overlap(v, alternating(n)) for v, _ in found]

    with_x, with_h = sample(est.ExampleA6(16))
    yield mean_below("The eigenvector misses x", with_x, 0.35)
    yield mean_above("It follows h", with_h, 0.5)
    yield control(mean_below("Without the alternating signs", sample(est.ExampleA5(16))[0], 0.35))

    def recovers(noise: Any) -> object:
        Y, x = est.spiked_matrix(160, 2.5, noise, balanced(160), rng=0)
        return at_least(est.overlap(est.recover(Y, "truncation", threshold=2, mode="zero"), x), 0.1)

    yield fuzz(
        "Zeroing at 2 recovers under any one heavy-tailed density",
        recovers,
        rng=rng,
        examples=examples,
        noise=strategies.heavy_laws(),
    )
    yield control(
        fuzz(
            "Under any noise at all: the fuzzer finds one that defeats it",
            recovers,
            rng=rng,
            examples=SEARCH,
            noise=strategies.noises(),
        )
    )
    yield Note(
        """Zeroing is more fragile than clipping: even one law can defeat it, if it has an atom near the threshold,
        where the signal decides which entries are dropped."""
    )


@matrix_claim(
    "section-A.5",
    title="Alternating signs defeat clipping",
    location="Appendix A.5",
    statement=r"""Under the noise of Example A.6, clipping at $\tau$ fails too: for some $x \in \{\pm 1\}^n$, the top
        eigenvector of the clipped and centered matrix has a vanishing overlap with $x$.""",
    hypotheses=r"$\lambda = \Theta(n^{-1/2})$, $d = \omega(1)$ and $d = o(n / \tau^2)$.",
    finite_form=r"""The decomposition $Y' = \lambda x x^\top + s \, h h^\top + \Delta$ with $s = \sqrt{d / (n - d)}$,
        entry by entry; a bound on $\|\Delta\|$ along $n$; and sampled runs at snr 1.5, $d = 30$ and
        $\tau = 0.4 \sqrt{(n - d) / d}$.""",
    depends=("example-A.6",),
    asymptotic=True,
    full={"n": 1000, "trials": 100},
    most={"n": 3000, "trials": 20_000},
)
def section_a_5(rng: np.random.Generator, n: int = 160, trials: int = 30) -> Iterator[object]:
    need("n", n, 160)

    def sample(x: Any) -> Any:
        clipping = {"clipping": method("truncation", threshold=0.4 * sqrt((len(x) - 30) / 30))}
        return overlaps(clipping, n=len(x), snr=1.5, noise=est.ExampleA6(30), prior=x, trials=trials, rng=rng)[
            "clipping"
        ]

    def mean_matrix(noise: Any, **spike: Any) -> Any:
        return lambda n: mean_clipped_overlap(noise, 12 * n, snr=1.5, threshold=5, **spike)

    vanishes = partial(limit, along=SIZES, to=0, within=1e-9)
    yield mean_below("Clipping misses an x that is orthogonal to h", sample(balanced(n)), 0.35)
    yield control(mean_below("With x = h", sample(alternating(n)), 0.35))
    yield erratum(
        "proof",
        "substantive",
        printed=r"$x$ is a vector of signs orthogonal to the all-ones vector.",
        corrected=r"""It must be orthogonal to $h$, as the last step assumes. The choice $x = h$ meets the printed
            condition, and clipping recovers it.""",
        effect="None: the example needs only one spike.",
        refutation=vanishes(
            "The overlap of the mean clipped matrix with x = h, at τ = 5",
            mean_matrix(est.ExampleA6(30), x=alternating(12)),
        ),
        repair=vanishes("Its overlap with an x that is orthogonal to h, at τ = 5", mean_matrix(est.ExampleA6(30))),
    )
    yield control(vanishes("Without the alternating signs", mean_matrix(est.ExampleA5(30))))

    def remainder(n: int, d: int) -> Iterator[object]:
        tau, lam, s = 2, 1 / sqrt(n), sqrt(d / (n - d))
        (Y, x), hh = est.spiked_matrix(n, 1, est.ExampleA6(d), rng=rng), np.outer(alternating(n), alternating(n))
        X, large = lam * np.outer(x, x), abs(Y) > tau
        Delta = np.clip(Y, -tau, tau) - X - s * hh
        yield close(Delta, np.where(large, -(tau + s) * hh - X, 0), scale=1)
        yield close(truncate(Y, tau), X + s * hh + Delta - (X + s * hh + Delta).mean())
        yield at_most(float(np.linalg.norm(Delta, 2)), (tau + s + lam) * int(large.sum(axis=1).max()) + 1e-9)

    def printed_remainder(n: int, d: int) -> object:
        law, s = est.ExampleA6(d).law(n), sqrt(d / (n - d))
        return close(float(law.values.max()) - s, s)  # an unclipped entry of Y' - λxx' - s hh', where i + j is even

    yield erratum(
        "proof",
        "typo",
        printed=r"$\Delta_{ij}$ is $s (-1)^{i+j}$ with probability $1 - d/n$, and $-\tau - \lambda x_i x_j$ otherwise.",
        corrected=r"It is 0 with probability $1 - d/n$, and $-(\tau + s)(-1)^{i+j} - \lambda x_i x_j$ otherwise.",
        effect=r"None: the mean $E \Delta$ that the proof goes on to use is right to leading order.",
        refutation=exhaustive(
            "An unclipped entry of Δ, against the printed value", grid(n=[5], d=[1]), printed_remainder
        ),
        repair=exhaustive("The entries of Δ, and its norm by the fullest row", grid(n=[40, 61], d=[1, 4]), remainder),
    )

    def from_below(digits: int) -> float:
        d = (digits * log(10)) ** (1 / 4)
        return sqrt(certain_degree(digits * log(10), d) / d**2.5)

    def from_above(digits: int) -> float:
        d = digits * log(10)  # no row has more than 6d large entries, but for a chance of n 2^(-6d)
        return 2 * 6 * d / d ** (3 / 4) / sqrt(d)  # entries of at most 2τ, where τ/√n = d^(-3/4)

    along = partial(limit, along=DIGITS, to=0, within=0.1, name="digits of n")
    yield erratum(
        "proof",
        "substantive",
        printed=r"""For $d = \omega(1)$ and $d = o(n / \tau^2)$, the entries have variance $O(1)$ and are bounded by
            $2 \tau$, so $\|\Delta - E \Delta\| = O(\sqrt{n}) = o(\sqrt{n d})$.""",
        corrected=r"""As $\tau$ may grow, a row with many large entries breaks this when $d$ is small. For
            $d \ge \log n$ the row sums give $\|\Delta\| = O(\tau d) = o(\sqrt{n d})$.""",
        effect=r"""None on the main theorems. The argument stands for $d \ge \log n$, and so for every
            $\tau = o(\sqrt{n / \log n})$; Example A.5 as corrected covers $\tau = \omega(\sqrt{n / \log n})$.
            Neither covers $\tau = \Theta(\sqrt{n / \log n})$, so there the remark of appendix A.3 that no level of
            truncation works is left unproved, though not refuted.""",
        refutation=along("At d = (log n)^(1/4) and τ² = n/d^(3/2), a lower bound on ‖Δ − EΔ‖/√(nd)", from_below),
        repair=along("At d = log n and τ² = n/d^(3/2), an upper bound on ‖Δ‖/√(nd)", from_above),
    )

    yield Note(
        r"""The text bounds $\|\lambda x x^\top\| = \lambda n$ by $\sqrt{n}$ where $O(\sqrt{n})$ is meant, and its last
        paragraph takes $h$ to have unit norm in $\langle h h^\top, Y'' \rangle$."""
    )
