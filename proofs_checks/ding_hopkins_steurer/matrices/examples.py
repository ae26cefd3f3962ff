"""Appendix A.3: noise that defeats PCA, and truncation that sets large entries to zero."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import inf, log, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Note,
    at_least,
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
from verify.trials import Ensemble, method, plan_trials

from ..support.matrices.draws import overlaps_of, pure_noise, upper_entries
from ..support.matrices.setting import SEARCH, SIZES, along_digits, matrix_claim, need
from ..support.matrices.truncation import (
    alternating,
    balanced,
    centered,
    certain_degree,
    example_a_5_values,
    large_norm_probability,
    pca_bound_for_small_d,
    small_value,
)

# Example A.5. Its large entries are the negative ones.

PCA_FAILS = 0.45  # PCA's mean overlap at snr 2 is about 0.15 under sparse noise, and 1 − 1/snr² = 0.75 under signs
SHARE_DRAWS = 3000  # matrices of side 8, whose 108,000 independent entries tell a share of 2/8 from 2/7


def row_bounds_the_norm(n: int, d: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """A draw of W takes the two stated values, and ‖W‖² ≥ D (n − d) / d if its fullest row has D large entries."""
    W = pure_noise(n, est.ExampleA5(d), rng)
    yield close(W, example_a_5_values(W, n, d))
    D = np.count_nonzero(W < 0, axis=1).max()
    yield at_least(float(np.linalg.norm(W, 2) ** 2), float(D * (n - d) / d))


def row_bounds_the_eigenvalue(n: int, d: int, *, rng: np.random.Generator) -> Comparison | None:
    """λ_max(W) ≥ v′Wv = √(D (n − d) / d) + a rest, for v with half its weight on a row and half on its D large entries.

    The row is the fullest of the upper right quarter. The entries among its columns are independent of that choice,
    so the rest has mean 0 and variance at most 1.
    """
    W = pure_noise(n, est.ExampleA5(d), rng)
    half = n // 2
    is_large = W[:half, half:] < 0
    row = np.count_nonzero(is_large, axis=1).argmax()
    columns = half + np.flatnonzero(is_large[row])
    D = len(columns)
    if D == 0:
        return None
    rest = (W[row, row] + W[np.ix_(columns, columns)].sum() / D) / 2
    return at_least(float(np.linalg.eigvalsh(W)[-1]), sqrt(D * (n - d) / d) + float(rest))


def truncation_only_centers(c: float, d: float, *, n: int, rng: np.random.Generator) -> Comparison:
    """On a draw of Y at snr 2, clipping at c √n changes no entry."""
    Y, _ = est.spiked_matrix(n, snr=2, noise=est.ExampleA5(d), rng=rng)
    return close(truncate(Y, c * sqrt(n)), centered(Y))


def sampled_share(title: str, rng: np.random.Generator) -> list[Evidence]:
    """At n = 8 and d = 2, a share d / n of the drawn entries is large."""
    n, d = 8, 2
    entries = upper_entries(pure_noise(n, est.ExampleA5(d), rng, size=SHARE_DRAWS))
    return bounded_mean(title, entries < 0, exact=Fraction(d, n), wrong=Fraction(d, n - 1), variant="d/(n - 1)")


def norm_over_root_n(digits: int) -> float:
    """√(D / d), to leading order a lower bound on ‖W‖ / √n, at n = 10^digits and d = √(log n)."""
    log_n = digits * log(10)
    d = sqrt(log_n)
    return sqrt(certain_degree(log_n, d) / d)


def pca_bound_for_growing_d(digits: int) -> float:
    """(snr² + 1) d / D, to leading order a bound on PCA's overlap, at snr 2, n = 10^digits and d = √(log n)."""
    snr = 2
    return (snr**2 + 1) / norm_over_root_n(digits) ** 2


def density_erratum() -> Erratum:
    """The norm is large only while d = o(log n)."""
    return erratum(
        "statement",
        "substantive",
        printed=r"For $d = \omega(1)$ the norm is $\omega(\sqrt{n})$.",
        corrected=r"""For $d = o(\log n)$. Denser graphs have norm $O(\sqrt{n})$: at $d = n / 2$ the noise is $\pm 1$,
            and PCA works.""",
        effect=r"None: the example needs only one $d$, and any between $\omega(1)$ and $o(\log n)$ serves.",
        refutation=limit(
            "At d = n/2, a bound on the chance that the norm exceeds 7√n, which the claim would send to 1",
            partial(large_norm_probability, multiple=7),
            [2, 4, 8, 16, 32, 64],
            to=1,
            within=0.5,
        ),
        repair=along_digits("At d = √(log n), a lower bound on the norm over √n", norm_over_root_n, to=inf, beyond=20),
    )


SAMPLED_OUTSIDE_THE_HYPOTHESIS = Note(
    r"""For a growing $d$ the failure sets in only at astronomical $n$, so the sampled run takes $d = 1/4$, outside
    the hypothesis."""
)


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
    need("n", n, least=150)
    norm, eigenvalue = partial(row_bounds_the_norm, rng=rng), partial(row_bounds_the_eigenvalue, rng=rng)
    yield exhaustive("The two values, and the bound from the fullest row", grid(n=[20, 60], d=[1, 4]), norm)
    yield exhaustive("The fullest row bounds the top eigenvalue too", grid(n=[40, 120], d=[2, 4]), eigenvalue)

    only_centers = partial(truncation_only_centers, n=n, rng=rng)
    dense_enough = [{"c": c, "d": 2 / c**2} for c in (1, 0.5, 0.25)]
    yield exhaustive("Truncation at c√n only centers Y, at d = 2/c²", dense_enough, only_centers)
    yield control(exhaustive("At d = 1/(2c²)", grid(c=[0.25], d=[8]), only_centers))
    yield sampled_share("The share of large entries is d/n", rng)
    yield density_erratum()

    title = "At d = √(log n) and snr 2, the leading order of a bound on PCA's overlap"
    yield along_digits(title, pca_bound_for_growing_d, to=0, within=1e-3)
    title = "At d = n^(-1/2), below the printed range, a bound on PCA's overlap"
    yield limit(title, pca_bound_for_small_d, SIZES, to=0, within=1e-4)

    pca = partial(overlaps_of, method("pca"), n=n, snr=2, trials=trials, rng=rng)
    yield mean_below("PCA fails at snr 2, with d = 1/4", pca(noise=est.ExampleA5(0.25)), PCA_FAILS)
    yield control(mean_below("With d = n/2", pca(noise=est.ExampleA5(n / 2)), PCA_FAILS))
    yield SAMPLED_OUTSIDE_THE_HYPOTHESIS


# Example A.6

TAU = 2  # between the small entries of Y and the large ones, for every n and d below
# Where zeroing fails, its mean overlap is about 0.02 with x and 1 with h.
MISSES = 0.35
FOLLOWS = 0.5
FUZZED_N = 160  # the quick profile's n
ABOVE_CHANCE = 0.1  # for a single draw: 16 times the overlap 1/n of a random vector


def zeroed_entries_are_as_stated(n: int, d: int, *, rng: np.random.Generator) -> Comparison:
    """On a draw at snr 1, each entry that zeroing keeps is λ xᵢ xⱼ + √(d / (n − d)) hᵢ hⱼ."""
    Y, x = est.spiked_matrix(n, snr=1, noise=est.ExampleA6(d), rng=rng)
    h = alternating(n)
    kept = np.outer(x, x) / sqrt(n) + small_value(n, d) * np.outer(h, h)
    zeroed = np.where(abs(Y) < TAU, kept, 0)
    return close(truncate(Y, TAU, mode="zero"), centered(zeroed))


def zeroing(Y: Array) -> Any:
    """The top eigenvector, after the entries beyond τ are set to zero and the mean is removed."""
    return est.recover(Y, "truncation", threshold=TAU, mode="zero")


def zeroing_overlaps(noise: Any, *, n: int, trials: int, rng: np.random.Generator) -> dict[str, list[float]]:
    """The overlaps of that eigenvector with x and with h, on independent instances at snr 2."""
    found: dict[str, list[float]] = {"x": [], "h": []}
    for trial in plan_trials(Ensemble(n=n, snr=2, noise=noise), trials=trials, rng=rng):
        Y, x = trial.draw()
        eigenvector = zeroing(Y)
        found["x"].append(est.overlap(eigenvector, x))
        found["h"].append(est.overlap(eigenvector, alternating(n)))
    return found


def zeroing_recovers(noise: Any) -> Comparison:
    """On one draw at snr 2.5, with x orthogonal to h, the eigenvector's overlap with x is far above chance."""
    Y, x = est.spiked_matrix(FUZZED_N, snr=2.5, noise=noise, prior=balanced(FUZZED_N), rng=0)
    return at_least(est.overlap(zeroing(Y), x), ABOVE_CHANCE)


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
    need("n", n, least=160)
    as_stated = partial(zeroed_entries_are_as_stated, rng=rng)
    yield exhaustive("The truncated entries", grid(n=[40, 61], d=[1, 4]), as_stated)

    with_signs = zeroing_overlaps(est.ExampleA6(16), n=n, trials=trials, rng=rng)
    yield mean_below("The eigenvector misses x", with_signs["x"], MISSES)
    yield mean_above("It follows h", with_signs["h"], FOLLOWS)
    without_signs = zeroing_overlaps(est.ExampleA5(16), n=n, trials=trials, rng=rng)
    yield control(mean_below("Without the alternating signs", without_signs["x"], MISSES))

    under = partial(fuzz, check=zeroing_recovers, rng=rng)
    heavy_law, any_noise = strategies.heavy_laws(), strategies.noises()
    yield under("Zeroing at 2 recovers under any one heavy-tailed density", examples=examples, noise=heavy_law)
    yield control(
        under("Under any noise at all: the fuzzer finds one that defeats it", examples=SEARCH, noise=any_noise)
    )
    yield Note(
        """Zeroing is more fragile than clipping: even one law can defeat it, if it has an atom near the threshold,
        where the signal decides which entries are dropped."""
    )
