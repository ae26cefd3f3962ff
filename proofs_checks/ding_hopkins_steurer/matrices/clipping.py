"""Appendix A.5: the noise of Example A.6 defeats clipping too."""

from collections.abc import Iterator
from functools import partial
from math import log, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.pca import truncate
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Note,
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

from ..support.matrices.draws import overlaps_of
from ..support.matrices.setting import SIZES, along_digits, matrix_claim, need
from ..support.matrices.truncation import (
    PERIOD,
    alternating,
    balanced,
    centered,
    certain_degree,
    mean_clipped_overlap,
    small_value,
)

# A point of Figure 2(d).
DEGREE = 30
SNR = 1.5
CLIPPED_TO = 0.4  # τ as a share of the large entries, so that they are clipped at any n that is sampled
MISSES = 0.35  # the mean overlap is about 0 where clipping fails, and about 1 for x = h
ROUNDING = 1e-9  # of a spectral norm of order 10


def clipping_overlaps(x: Array, *, trials: int, rng: np.random.Generator) -> Array:
    """The overlaps with x of the clipped matrix's top eigenvector, at τ = 0.4 √((n − d) / d)."""
    n = len(x)
    clipping = method("truncation", threshold=CLIPPED_TO * sqrt((n - DEGREE) / DEGREE))
    return overlaps_of(clipping, n=n, snr=SNR, noise=est.ExampleA6(DEGREE), prior=x, trials=trials, rng=rng)


def overlap_of_mean_matrix(periods: int, *, noise: Any, x: Array) -> float:
    """The overlap of the top eigenvector of E Y″ at τ = 5 with the spike, which repeats the 12 signs x."""
    return mean_clipped_overlap(noise, periods * len(x), snr=SNR, threshold=5, x=x)


def mean_matrix_misses(title: str, *, noise: Any, x: Array) -> Evidence:
    """That overlap tends to 0."""
    return limit(title, partial(overlap_of_mean_matrix, noise=noise, x=x), SIZES, to=0, within=1e-9)


def spike_erratum() -> Erratum:
    """x must be orthogonal to h, and not to the all-ones vector alone."""
    noise, h = est.ExampleA6(DEGREE), alternating(len(PERIOD))
    return erratum(
        "proof",
        "substantive",
        printed=r"$x$ is a vector of signs orthogonal to the all-ones vector.",
        corrected=r"""It must be orthogonal to $h$, as the last step assumes. The choice $x = h$ meets the printed
            condition, and clipping recovers it.""",
        effect="None: the example needs only one spike.",
        refutation=mean_matrix_misses("The overlap of the mean clipped matrix with x = h, at τ = 5", noise=noise, x=h),
        repair=mean_matrix_misses("Its overlap with an x that is orthogonal to h, at τ = 5", noise=noise, x=PERIOD),
    )


def printed_delta_holds(n: int, d: int) -> Comparison:
    """Where i + j is even and nothing is clipped, Δᵢⱼ = Wᵢⱼ − s is the printed s."""
    s = small_value(n, d)
    small_entry = float(est.ExampleA6(d).law(n).values.max())
    return close(small_entry - s, s)


def corrected_delta_holds(n: int, d: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On a draw at snr 1, Δ = Y′ − λxx′ − s hh′ is −(τ + s) hᵢ hⱼ − λ xᵢ xⱼ where Y is clipped, and 0 elsewhere.

    So ‖Δ‖ ≤ (τ + s + λ) D, if the fullest row has D clipped entries.
    """
    tau, lam, s = 2, 1 / sqrt(n), small_value(n, d)
    Y, x = est.spiked_matrix(n, snr=1, noise=est.ExampleA6(d), rng=rng)
    signal = lam * np.outer(x, x)
    hh = np.outer(alternating(n), alternating(n))
    Delta = np.clip(Y, -tau, tau) - signal - s * hh

    is_clipped = abs(Y) > tau
    yield close(Delta, np.where(is_clipped, -(tau + s) * hh - signal, 0), scale=1)
    yield close(truncate(Y, tau), centered(signal + s * hh + Delta))
    D = int(np.count_nonzero(is_clipped, axis=1).max())
    yield at_most(float(np.linalg.norm(Delta, 2)), (tau + s + lam) * D + ROUNDING)


def entries_erratum(rng: np.random.Generator) -> Erratum:
    """The two values of an entry of Δ."""
    return erratum(
        "proof",
        "typo",
        printed=r"$\Delta_{ij}$ is $s (-1)^{i+j}$ with probability $1 - d/n$, and $-\tau - \lambda x_i x_j$ otherwise.",
        corrected=r"It is 0 with probability $1 - d/n$, and $-(\tau + s)(-1)^{i+j} - \lambda x_i x_j$ otherwise.",
        effect=r"None: the mean $E \Delta$ that the proof goes on to use is right to leading order.",
        refutation=exhaustive(
            "An unclipped entry of Δ, against the printed value", grid(n=[5], d=[1]), printed_delta_holds
        ),
        repair=exhaustive(
            "The entries of Δ, and its norm by the fullest row",
            grid(n=[40, 61], d=[1, 4]),
            partial(corrected_delta_holds, rng=rng),
        ),
    )


def norm_from_below(digits: int) -> float:
    """τ √D / √(nd) = √(D / d^(5/2)), from a row with D clipped entries, at n = 10^digits and d = (log n)^(1/4)."""
    log_n = digits * log(10)
    d = log_n ** (1 / 4)
    return sqrt(certain_degree(log_n, d) / d ** (5 / 2))


def norm_from_above(digits: int) -> float:
    """2τ · 6d / √(nd), from the row sums, at n = 10^digits and d = log n. The entries of Δ are at most 2τ."""
    d = digits * log(10)
    fullest_row = 6 * d  # no row has more large entries, but for a chance of n 2^(-6d)
    root_n_over_tau = d ** (3 / 4)
    return 2 * fullest_row / root_n_over_tau / sqrt(d)


def norm_erratum() -> Erratum:
    """‖Δ − EΔ‖ = o(√(nd)) fails for small d. Both sequences take τ² = n / d^(3/2), which meets d = o(n / τ²)."""
    vanishes = partial(along_digits, to=0, within=0.1)
    return erratum(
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
        refutation=vanishes(
            "At d = (log n)^(1/4) and τ² = n/d^(3/2), a lower bound on ‖Δ − EΔ‖/√(nd)", norm_from_below
        ),
        repair=vanishes("At d = log n and τ² = n/d^(3/2), an upper bound on ‖Δ‖/√(nd)", norm_from_above),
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
    need("n", n, least=160)
    clipping = partial(clipping_overlaps, trials=trials, rng=rng)
    yield mean_below("Clipping misses an x that is orthogonal to h", clipping(x=balanced(n)), MISSES)
    yield control(mean_below("With x = h", clipping(x=alternating(n)), MISSES))
    yield spike_erratum()
    yield control(mean_matrix_misses("Without the alternating signs", noise=est.ExampleA5(DEGREE), x=PERIOD))
    yield entries_erratum(rng)
    yield norm_erratum()
    yield Note(
        r"""The text bounds $\|\lambda x x^\top\| = \lambda n$ by $\sqrt{n}$ where $O(\sqrt{n})$ is meant, and its last
        paragraph takes $h$ to have unit norm in $\langle h h^\top, Y'' \rangle$."""
    )
