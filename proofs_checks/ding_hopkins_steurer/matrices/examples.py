"""Appendix A.3: noise that defeats PCA. Its large entries are the negative ones."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import exp, inf, log, sqrt
from typing import Any

import mpmath
import numpy as np
from scipy.stats import binom

import estimators as est
from estimators.methods.pca import truncate
from verify.harness import (
    Comparison,
    Evidence,
    Note,
    Reading,
    at_least,
    at_most,
    bounded_mean,
    close,
    control,
    exhaustive,
    grid,
    limit,
    mean_below,
)
from verify.trials import method

from ..support.matrices.draws import overlaps_of, pure_noise, upper_entries
from ..support.matrices.setting import SIZES, matrix_claim, need
from ..support.matrices.truncation import (
    LOG_NS,
    centered,
    certain_degree,
    example_a_5_values,
    large_norm_probability,
    large_value,
    overlap_ceiling,
    pca_bound_for_small_d,
    small_value,
)
from .spectral_proofs import proof_for_example_a_5

PCA_FAILS = 0.45  # PCA's mean overlap at snr 2 is about 0.15 under sparse noise, and 1 − 1/snr² = 0.75 under signs
SNR = 2
SHARE_DRAWS = 3000  # matrices of side 8, whose 108,000 independent entries tell a share of 2/8 from 2/7

norm_diverges = partial(limit, along=LOG_NS, to=inf, beyond=20, name="log n")


def row_bound(n: Any, d: Any, D: int) -> Any:
    """√(D (n − d) / d), the length of D large entries."""
    return sqrt(D) * large_value(n, d)


def row_bounds_the_norm(n: int, d: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """A draw of W takes the two stated values, and ‖W‖ ≥ √(D (n − d) / d) if its fullest row has D large entries."""
    W = pure_noise(n, est.ExampleA5(d), rng)
    yield close(W, example_a_5_values(W, n, d))
    fullest = W[np.count_nonzero(W < 0, axis=1).argmax()]
    large_entries = fullest[fullest < 0]
    bound = row_bound(n, d, D=len(large_entries))
    yield close(np.linalg.norm(large_entries), bound)
    yield at_least(float(np.linalg.norm(W, 2)), bound)


def has_unit_variance(n: int, d: int, *, size: Callable[[int, int], float]) -> Iterator[Comparison]:
    """With −`size` at probability d / n, and √(d / (n − d)) otherwise, the mean is 0 and the variance 1."""
    values, probabilities = np.array([-size(n, d), small_value(n, d)]), np.array([d, n - d]) / n
    yield close(probabilities @ values, 0, scale=1)
    yield close(probabilities @ values**2, 1)


def leading_order_of_large_value(n: int, d: int) -> float:
    """√(n / d), which is slightly too large."""
    return sqrt(n / d)


def degree_is_certain(n: int, d: int) -> Iterator[Comparison]:
    """By the binomial law, no row of a quarter reaches D with probability at most 1/n; for D + 2 that is false."""
    D = certain_degree(log(n), d)
    half = n // 2
    log_none_reaches_d, log_none_reaches_more = half * np.log1p(-binom.sf([D - 1, D + 1], half, d / n))
    yield at_most(float(log_none_reaches_d), -log(n))
    yield at_least(float(log_none_reaches_more), -log(n))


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
    return at_least(float(np.linalg.eigvalsh(W)[-1]), row_bound(n, d, D) + float(rest))


def truncation_only_centers(c: float, d: float, *, n: int, rng: np.random.Generator) -> Comparison:
    """On a draw of Y at snr 2, clipping at c √n changes no entry."""
    Y, _ = est.spiked_matrix(n, SNR, noise=est.ExampleA5(d), rng=rng)
    return close(truncate(Y, c * sqrt(n)), centered(Y))


def sampled_share(title: str, rng: np.random.Generator) -> list[Evidence]:
    """At n = 8 and d = 2, a share d / n of the drawn entries is large."""
    n, d = 8, 2
    entries = upper_entries(pure_noise(n, est.ExampleA5(d), rng, size=SHARE_DRAWS))
    return bounded_mean(
        f"{title} (n = {n}, d = {d})", entries < 0, exact=Fraction(d, n), wrong=Fraction(d, n - 1), variant="d/(n - 1)"
    )


def norm_over_root_n(log_n: int, *, degree: Callable[[float], float] = sqrt) -> float:
    """A lower bound on ‖W‖ / √n from the fullest row. By default d = √(log n)."""
    n = mpmath.exp(log_n)
    d = degree(log_n)
    return float(row_bound(n, d, certain_degree(log_n, d)) / mpmath.sqrt(n))


def logarithmic_degree(log_n: float) -> float:
    """d = (log n) / 10, which just misses d = o(log n)."""
    return log_n / 10


def pca_bound_for_growing_d(log_n: int) -> float:
    """(snr² + 1) d / D, to leading order a bound on PCA's overlap, at snr 2 and d = √(log n)."""
    return overlap_ceiling(SNR, norm_over_root_n(log_n))


def pca_bound_over_d(n: int) -> float:
    """The bound on PCA's overlap at d = n^(−1/2) and snr 2, over d. It tends to snr² + 2."""
    return pca_bound_for_small_d(n) * sqrt(n)


def net_bound_sets_in(n: int) -> Iterator[Comparison]:
    """The net bound is 2 where the multiple is 4 √(log 9) = 5.93, and falls by e^(−n) when its square grows by 16."""
    for steps in (1, 2):
        multiple = sqrt(16 * log(9) + 16 * steps)
        yield close(float(large_norm_probability(n, multiple)), 2 * exp(-n * steps))


def range_of_d() -> Iterator[Evidence]:
    """The norm outgrows √n while d = o(log n), and not for denser noise."""
    yield norm_diverges("At d = √(log n), a lower bound on the norm over √n", norm_over_root_n)
    rejected = norm_diverges("At d = (log n)/10", partial(norm_over_root_n, degree=logarithmic_degree))
    yield control(rejected.with_sides("a lower bound on ‖W‖/√n", "the claimed limit"))
    title = "At d = n/2, a bound on the chance that the norm exceeds 7√n tends to 1"
    rejected = limit(title, partial(large_norm_probability, multiple=7), [2, 4, 8, 16, 32, 64], to=1, within=0.5)
    yield control(rejected.with_sides("the bound on that chance", "the claimed limit"))


def the_two_values(rng: np.random.Generator) -> Iterator[object]:
    """The stated values and probabilities are those of the drawn noise, and give it mean 0 and variance 1."""
    sizes = list(grid(n=[7, 60], d=[1, 3]))
    yield exhaustive("Mean 0 and variance 1", sizes, partial(has_unit_variance, size=large_value))
    near_miss = partial(has_unit_variance, size=leading_order_of_large_value)
    yield control(exhaustive("With √(n/d) for the large value", sizes, near_miss))
    yield sampled_share("The share of large entries is d/n", rng)


def along_growing_n() -> Iterator[object]:
    """For d = o(log n) the norm outgrows √n, and PCA's overlap vanishes."""
    sizes = [{"n": 10**4, "d": 2}, {"n": 10**6, "d": 1}, {"n": 10**8, "d": 30}]
    yield exhaustive("Some row has D large entries, and D is nearly the most", sizes, degree_is_certain)
    yield exhaustive("At d = n/2, the net bound on the norm sets in at 5.93√n", grid(n=[3, 30]), net_bound_sets_in)
    yield range_of_d()
    title = "At d = √(log n) and snr 2, the leading order of a bound on PCA's overlap"
    yield limit(title, pca_bound_for_growing_d, LOG_NS, to=0, within=1e-3, name="log n")
    title = "At d = n^(-1/2), below the printed range, PCA's overlap is at most (6 + o(1))d"
    yield limit(title, pca_bound_over_d, SIZES, to=SNR**2 + 2, within=1e-4)


SLOWLY_GROWING = Reading(
    printed=r"For $d = \omega(1)$ the norm is $\omega(\sqrt{n})$.",
    read_as=r"$d$ grows slowly: $d = \omega(1)$ and $d = o(\log n)$.",
    because=r"""The phrase chooses a parameter of a counterexample, which needs only one $d$, as $\ell = O(\log n)$
        chooses a length. The controls show that denser noise will not do: at $d = n / 2$ it is $\pm 1$, its norm is
        $O(\sqrt{n})$, and PCA works.""",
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
    hypotheses=r"$d = \omega(1)$, read as growing slowly.",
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
    yield proof_for_example_a_5()
    yield the_two_values(rng)
    norm, eigenvalue = partial(row_bounds_the_norm, rng=rng), partial(row_bounds_the_eigenvalue, rng=rng)
    yield exhaustive("The two values, and the bound from the fullest row", grid(n=[20, 60], d=[1, 3]), norm)
    yield exhaustive("The fullest row bounds the top eigenvalue too", grid(n=[40, 120], d=[2, 4]), eigenvalue)
    yield along_growing_n()

    only_centers = partial(truncation_only_centers, n=n, rng=rng)
    dense_enough = [{"c": c, "d": 2 / c**2} for c in (1, 0.5, 0.25)]
    yield exhaustive("Truncation at c√n only centers Y, at d = 2/c²", dense_enough, only_centers)
    yield control(exhaustive("At d = 1/(2c²)", grid(c=[0.25], d=[8]), only_centers))

    pca = partial(overlaps_of, method("pca"), n=n, snr=SNR, trials=trials, rng=rng)
    yield mean_below(f"PCA fails at snr 2, with d = 1/4 and n = {n}", pca(noise=est.ExampleA5(0.25)), PCA_FAILS)
    yield control(
        mean_below(
            f"With ±1 noise (d = n/2, n = {n})", pca(noise=est.ExampleA5(n / 2)), PCA_FAILS, called="the mean overlap"
        )
    )
    yield control(mean_below(f"Gaussian noise, n = {n}", pca(noise="gaussian"), PCA_FAILS, called="the mean overlap"))
    yield SLOWLY_GROWING, SAMPLED_OUTSIDE_THE_HYPOTHESIS
