"""Appendix A.5: the noise of Example A.6 defeats clipping too."""

from collections.abc import Callable, Iterator
from functools import partial
from math import log, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    at_most,
    close,
    control,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_below,
)
from verify.trials import method

from ..support import notation
from ..support.matrices.draws import overlaps_of
from ..support.matrices.setting import SIZES, matrix_claim, need
from ..support.matrices.truncation import (
    LOG_NS,
    PERIOD,
    SPARSE_ENOUGH,
    TOO_DENSE,
    alternating,
    balanced,
    centered,
    certain_degree,
    degree_ceiling,
    large_value,
    mean_clipped_overlap,
    mean_overlap_along,
    small_value,
)

# A point of Figure 2(d).
DEGREE = 30
SNR = 1.5
CLIPPED_TO = 0.4  # τ as a share of the large entries, so that they are clipped at any n that is sampled
MISSES = 0.35  # the mean overlap is about 0 where clipping fails, and about 1 for x = h
ROUNDING = 1e-9  # of a spectral norm of order 10
STRIDE = 10  # the factor in log n over which a rate of growth is taken
LOG_LOGS = (10, 10**2, 10**3, 10**4, 10**5)  # the bound on ‖Δ‖ falls only with log log n


def clipping_overlaps(x: Array, *, trials: int, rng: np.random.Generator) -> Array:
    """The overlaps with x of the clipped matrix's top eigenvector, at τ = 0.4 √((n − d) / d)."""
    n = len(x)
    clipping = method("truncation", threshold=CLIPPED_TO * large_value(n, DEGREE))
    return overlaps_of(clipping, n=n, snr=SNR, noise=est.ExampleA6(DEGREE), prior=x, trials=trials, rng=rng)


def overlap_of_mean_matrix(periods: int, *, noise: Any, x: Array) -> float:
    """The overlap of the top eigenvector of E Y″ at τ = 5 with the spike, which repeats the 12 signs x."""
    return mean_clipped_overlap(noise, periods * len(x), snr=SNR, threshold=5, x=x)


def mean_matrix_misses(title: str, *, noise: Any, x: Array) -> Evidence:
    """That overlap tends to 0."""
    return limit(title, partial(overlap_of_mean_matrix, noise=noise, x=x), SIZES, to=0, within=1e-9).with_sides(
        "the overlap", "the claimed limit"
    )


def range_of_d() -> Iterator[Evidence]:
    """The mean of the clipped matrix turns away from x for d = o(n / τ²), and not just beyond."""
    vanishes = partial(limit, along=SIZES, to=0, within=1e-9, name="n/12")
    at_powers = partial(mean_overlap_along, snr=SNR, mode="clip")
    title = "At τ = n^(1/4) and d = n/τ^(5/2), the overlap of the mean clipped matrix with x"
    yield vanishes(title, partial(at_powers, powers=SPARSE_ENOUGH))
    rejected = vanishes("At d = n/τ^(3/2)", partial(at_powers, powers=TOO_DENSE))
    yield control(rejected.with_sides("the overlap", "the claimed limit"))


def choice_of_spike() -> Iterator[Evidence]:
    """The mean of the clipped matrix misses an x that is orthogonal to h, but not h itself."""
    noise, h = est.ExampleA6(DEGREE), alternating(len(PERIOD))
    title = "At τ = 5, the overlap of the mean clipped matrix with an x that is orthogonal to h"
    yield mean_matrix_misses(title, noise=noise, x=PERIOD)
    yield control(mean_matrix_misses("With x = h, orthogonal to the all-ones vector alone", noise=noise, x=h))


def printed_delta_holds(n: int, d: int) -> Comparison:
    """Where i + j is even and nothing is clipped, Δᵢⱼ = Wᵢⱼ − s is the printed s."""
    s = small_value(n, d)
    small_entry = float(est.ExampleA6(d).law(n).values.max())
    return close(small_entry - s, s)


def corrected_delta_holds(n: int, d: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On a draw at snr 1, Δ = Y′ − λxx′ − s hh′ is −(τ + s) hᵢ hⱼ − λ xᵢ xⱼ where Y is clipped, and 0 elsewhere.

    So ‖Δ‖² ≤ (τ + s + λ)² K, if at most K walks of two clipped entries start from any one row.
    """
    tau, lam, s = 2, 1 / sqrt(n), small_value(n, d)
    Y, x = est.spiked_matrix(n, snr=1, noise=est.ExampleA6(d), rng=rng)
    signal = lam * np.outer(x, x)
    hh = np.outer(alternating(n), alternating(n))
    Delta = np.clip(Y, -tau, tau) - signal - s * hh

    is_clipped = abs(Y) > tau
    yield close(Delta, np.where(is_clipped, -(tau + s) * hh - signal, 0), scale=1)
    yield close(truncate(Y, tau), centered(signal + s * hh + Delta))
    degrees = np.count_nonzero(is_clipped, axis=1)
    K = int((is_clipped @ degrees).max())
    yield at_most(float(np.linalg.norm(Delta, 2)), (tau + s + lam) * sqrt(K) + ROUNDING)


def entries_erratum(rng: np.random.Generator) -> Erratum:
    """The two values of an entry of Δ."""
    return erratum(
        "proof",
        "typo",
        printed=r"""$\Delta_{ij} = \sqrt{\frac{d}{n - d}} (-1)^{i+j}$ with probability $1 - \frac{d}{n}$, and
            $-\tau - \lambda x_i x_j$ otherwise.""",
        corrected=r"""It is 0 with probability $1 - d/n$, and $-(\tau + s)(-1)^{i+j} - \lambda x_i x_j$ otherwise, where
            $s = \sqrt{d / (n - d)}$.""",
        effect=r"None: the mean $E \Delta$ that the proof goes on to use is right to leading order.",
        symbols=notation.of_matrices("Y Δ"),
        sides=("an unclipped entry of Δ with i + j even", "the printed value"),
        refutation=exhaustive(
            "An unclipped entry of Δ, against the printed value", grid(n=[5], d=[1]), printed_delta_holds
        ),
        repair=exhaustive(
            "The entries of Δ, and its norm by walks of two steps",
            grid(n=[40, 61], d=[1, 4]),
            partial(corrected_delta_holds, rng=rng),
        ),
    )


def norm_from_below(log_n: int) -> float:
    """τ √D / √(nd) = √(D / d^(5/2)), from a row with D clipped entries.

    Here d = (log n)^(1/4) and τ² = n / d^(3/2), which meets d = o(n / τ²).
    """
    d = log_n ** (1 / 4)
    return sqrt(certain_degree(log_n, d) / d ** (5 / 2))


def growth_of_norm_from_below(log_n: int) -> float:
    """The power of log n at which that bound grows. As D = (log n)^(1 − o(1)), it tends to (1 − 5/8) / 2."""
    return log(norm_from_below(STRIDE * log_n) / norm_from_below(log_n), STRIDE)


def ceiling_holds(ratio: float) -> Comparison:
    """At d = (log n) / ratio, Chernoff's bound (e d / D)^D on a row with D large entries is at most 1 / n²."""
    log_n = 1000
    d = log_n / ratio
    D = degree_ceiling(log_n, d)
    return at_most(2 * log_n, float(D * mpmath.log(D / (mpmath.e * d))) * (1 + ROUNDING))


def two_step_walks(log_n: Any, d: Any) -> Any:
    """K = D + 2 max(6Dd, 2 log₂ n), which bounds the walks of two large entries from any row, but for a chance 2/n.

    The row has at most D large entries. Those in the rows that they lead to are binomial with mean at most Dd, and
    each extends at most two walks. A binomial reaches t ≥ 6 times its mean with probability at most 2^(−t).
    """
    D = degree_ceiling(log_n, d)
    return D + 2 * max(6 * D * d, 2 * log_n / mpmath.log(2))


def norm_from_above(log_log_n: int, *, n_over_tau_squared: Callable[[Any], Any]) -> float:
    """2τ √K / √(nd), at d = √(log n). The entries of Δ are at most 2τ."""
    log_n = mpmath.exp(log_log_n)
    d = mpmath.sqrt(log_n)
    return float(2 * mpmath.sqrt(two_step_walks(log_n, d) / (n_over_tau_squared(log_n) * d)))


def at_the_boundary(log_n: Any) -> Any:
    """n / τ² = log n, the largest τ that the corrected argument allows."""
    return log_n


def beyond_the_boundary(log_n: Any) -> Any:
    """n / τ² = (log n)^(3/4), which still meets d = o(n / τ²)."""
    return log_n ** (3 / 4)


def rate_of_norm_from_above(log_log_n: int) -> float:
    """The square of that bound at τ² = n / log n, times log log n. It tends to 2² · 12 · 6 = 288."""
    return norm_from_above(log_log_n, n_over_tau_squared=at_the_boundary) ** 2 * log_log_n


def norm_of_delta() -> Iterator[Erratum | Evidence]:
    """‖Δ‖ = o(√(nd)) holds up to τ = √(n / log n), and can fail beyond."""
    along_log_log = partial(limit, name="log log n")
    bound = partial(norm_from_above, n_over_tau_squared=at_the_boundary)
    title = "At τ² = n/log n and d = √(log n), an upper bound on ‖Δ‖/√(nd)"
    yield erratum(
        "proof",
        "substantive",
        printed=r"""For $d = \omega(1)$ and $d = o(n / \tau^2)$, the entries have variance $O(1)$ and size at most
            $2 \tau$, whence $\|\Delta - E \Delta\| = O(\sqrt{n}) = o(\sqrt{n d})$.""",
        corrected=r"""The bound $o(\sqrt{n d})$ holds if also $\tau = O(\sqrt{n / \log n})$. For a larger $\tau$ and a
            slowly growing $d$, one row with many large entries can exceed it.""",
        effect=r"""None. For a larger $\tau$, Example A.5 with a $d$ between $n / \tau^2$ and $o(\log n)$ is not clipped
            at all and defeats PCA. So the conclusion that no level of truncation works stands.""",
        symbols=notation.of_matrices("Y Δ"),
        sides=(
            r"a lower bound on $\|\Delta - E \Delta\| / \sqrt{n d}$, "
            r"for $d = (\log n)^{1/4}$ and $\tau^2 = n / d^{3/2}$,",
            "the printed limit",
        ),
        refutation=limit(
            "At d = (log n)^(1/4) and τ² = n/d^(3/2), a lower bound on ‖Δ − EΔ‖/√(nd)",
            norm_from_below,
            LOG_NS,
            to=0,
            within=0.1,
            name="log n",
        ),
        repair=along_log_log(title, bound, LOG_LOGS, to=0, within=0.1),
    )
    title = "That lower bound grows like (log n)^(3/16)"
    yield limit(title, growth_of_norm_from_below, [10**4, 10**7, 10**10], to=3 / 16, within=0.03, name="log n")
    title = "The upper bound is √(288/log log n)"
    yield along_log_log(title, rate_of_norm_from_above, LOG_LOGS, to=288, within=1e-6)
    yield exhaustive("It rests on a ceiling for the fullest row", grid(ratio=[1.5, 5, 20, 1000]), ceiling_holds)
    beyond = partial(norm_from_above, n_over_tau_squared=beyond_the_boundary)
    rejected = along_log_log("At τ² = n/(log n)^(3/4)", beyond, [10, 100, 1000], to=0, within=0.1)
    yield control(rejected.with_sides("the bound on the norm over √(nd)", "the claimed limit"))


READINGS = (
    Reading(
        printed=r"$x \in \{\pm 1\}^n$ is taken orthogonal to the all-ones vector.",
        read_as=r"Orthogonal to the all-ones vector, and also to $h$.",
        because=r"""The example needs only one spike. The first condition keeps the coin toss of Algorithm A.3 from
            finding it, and the last step of the argument uses the second. A control shows that clipping recovers
            $x = h$.""",
    ),
    Reading(
        printed=r"The norm of $\lambda x x^\top$ is below $\sqrt{n}$.",
        read_as=r"It is $O(\sqrt{n})$.",
        because=r"The section takes $\lambda = \Theta(n^{-1/2})$, and needs only $o(\sqrt{n d})$.",
    ),
    Reading(
        printed=r"$E \langle \xi \xi^\top, Y'' \rangle \ge E \langle h h^\top, Y'' \rangle$.",
        read_as=r"Here $h$ is scaled to unit norm.",
        because=r"So is $\xi$, and the same line gives the right side as $(1 - o(1)) \sqrt{n d}$.",
    ),
)


@matrix_claim(
    "section-A.5",
    title="Alternating signs defeat clipping",
    location="Appendix A.5",
    statement=r"""Under the noise of Example A.6, clipping at $\tau$ fails too: for some $x \in \{\pm 1\}^n$, the top
        eigenvector of the clipped and centered matrix has a vanishing overlap with $x$.""",
    hypotheses=r"$\lambda = \Theta(n^{-1/2})$, $d = \omega(1)$ and $d = o(n / \tau^2)$.",
    finite_form=r"""The decomposition $Y' = \lambda x x^\top + s \, h h^\top + \Delta$ with $s = \sqrt{d / (n - d)}$,
        entry by entry; the mean of the clipped matrix, and a bound on $\|\Delta\|$, along $n$; and sampled runs at
        snr 1.5, $d = 30$ and $\tau = 0.4 \sqrt{(n - d) / d}$.""",
    depends=("example-A.6",),
    asymptotic=True,
    full={"n": 1000, "trials": 100},
    most={"n": 3000, "trials": 20_000},
)
def section_a_5(rng: np.random.Generator, n: int = 160, trials: int = 30) -> Iterator[object]:
    need("n", n, least=160)
    clipping = partial(clipping_overlaps, trials=trials, rng=rng)
    yield mean_below(f"Clipping misses an x that is orthogonal to h (n = {n})", clipping(x=balanced(n)), MISSES)
    yield control(mean_below(f"With x = h (n = {n})", clipping(x=alternating(n)), MISSES, called="the mean overlap"))
    yield choice_of_spike()
    yield control(mean_matrix_misses("Without the alternating signs", noise=est.ExampleA5(DEGREE), x=PERIOD))
    yield entries_erratum(rng)
    yield range_of_d()
    yield norm_of_delta()
    yield READINGS
