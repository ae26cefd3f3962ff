"""Appendix A.4: the top eigenvalue of a spiked matrix.

An eigenvalue is given over √n, as a function of θ = λ √n, which is the snr.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Figure,
    Note,
    Panel,
    Reading,
    Series,
    Untested,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)

from ..support import notation
from ..support.matrices.laws import finite_moments, has_declared_moment
from ..support.matrices.setting import matrix_claim, need
from ..support.matrices.truncation import balanced
from ..support.matrices.variants import ASYMMETRIC, QUIET, Data
from .pca_thresholds import four_moments_suffice, impossible_below_the_threshold

SNR = 1.5  # here the term 1/θ is nearly a third of the eigenvalue
BELOW = 0.8  # an snr just short of the threshold 1
SNRS = (0.5, BELOW, SNR, 2.5)
# At n = 200 the eigenvalue's standard deviation is 3.5% of it, so nine samples in ten are this near.
NEAR = 0.06
MOST = 0.5  # "most samples": more than this share
OVERLAP_ERROR = 0.17  # the 99.9% bounds on a mean of 80 overlaps are about 0.06 from it

OTHER_LAWS = {
    "noise ±1": Data("rademacher"),
    "Student's t with 8 degrees of freedom": Data("student-t(8)"),
    "a skewed law on two values": Data(est.FiniteLaw([0, 1], [0.8, 0.2])),
}


@dataclass(frozen=True)
class Runs:
    """What PCA found in each trial."""

    eigenvalues: Array  # λ_max / √n
    overlaps: Array
    n: int


def run_pca(data: Data, *, n: int, snr: float, trials: int, rng: np.random.Generator) -> Runs:
    """PCA on independent instances."""
    eigenvalues, overlaps = [], []
    for Y, x in data.instances(n=n, snr=snr, trials=trials, rng=rng):
        found = est.recover(Y, "pca")
        eigenvalues.append(found.diagnostics["eigenvalue"] / sqrt(n))
        overlaps.append(est.overlap(found, x))
    return Runs(np.array(eigenvalues), np.array(overlaps), n)


Sampler = Callable[..., Runs]  # `run_pca`, with its size, its trials and its generator given


def printed_eigenvalue(snr: Any) -> Any:
    """θ + 1/θ, which is (λn + 1/λ) / √n."""
    return snr + 1 / snr


def noise_edge(sigma: Any) -> Any:
    """2σ, the top eigenvalue of the noise alone."""
    return 2 * sigma


def corrected_eigenvalue(snr: Any, sigma: Any) -> Any:
    """θ + σ²/θ if θ > σ, and 2σ otherwise."""
    return snr + sigma**2 / snr if snr > sigma else noise_edge(sigma)


def limiting_overlap(snr: float) -> float:
    """1 − 1/θ² above the threshold θ = 1, and 0 below it."""
    return max(1 - 1 / snr**2, 0)


def overlap_is_the_slope(snr: float) -> Comparison:
    """The limiting overlap is the derivative of the eigenvalue in θ, as first-order perturbation requires."""
    step = 1e-4
    rise = corrected_eigenvalue(snr + step, sigma=1) - corrected_eigenvalue(snr - step, sigma=1)
    return close(limiting_overlap(snr), rise / (2 * step), tolerance=1e-6, scale=1)


def mostly_near(title: str, runs: Runs, target: float) -> Evidence:
    """Most of the eigenvalues lie within 6% of the target."""
    return mean_above(
        f"{title} (n = {runs.n})",
        abs(runs.eigenvalues / target - 1) < NEAR,
        MOST,
        called="the share of eigenvalues near the target",
    )


def is_the_spiked_model(n: int, snr: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """A draw of Y is λxx′ + W with λ = snr / √n, and W is symmetric with a value of its own at each i ≤ j."""
    seed = int(rng.integers(2**63))
    Y, x = est.spiked_matrix(n, snr, prior="gaussian", rng=seed)
    W, _ = est.spiked_matrix(n, snr=0, prior="gaussian", rng=seed)
    yield close(Y, snr / sqrt(n) * np.outer(x, x) + W)
    yield close(W, W.T)
    yield equal(len(np.unique(W)), n * (n + 1) // 2)


def value_at_unit_variance(gaussian: Runs, pca: Sampler) -> Iterator[Evidence]:
    """At snr 1.5 the eigenvalue is the printed one under every law, and not one of its neighbors."""
    printed = printed_eigenvalue(SNR)
    yield mostly_near("At snr 1.5 and variance 1, the printed value, under Gaussian noise", gaussian, printed)
    for name, data in OTHER_LAWS.items():
        yield mostly_near(f"The same under {name}", pca(data, snr=SNR), printed)
    second_term = printed - SNR
    yield control(mostly_near("With 1/θ² in place of 1/θ", gaussian, SNR + second_term / SNR))
    yield control(mostly_near("With 1.5/θ in place of 1/θ", gaussian, SNR + 1.5 * second_term))


def ratio_without_noise(n: int) -> float:
    """With W = 0 and snr 2, PCA's eigenvalue over the printed bound."""
    snr, x = 2, balanced(n)
    found = est.recover(snr / sqrt(n) * np.outer(x, x), "pca")
    return float(found.diagnostics["eigenvalue"] / sqrt(n) / printed_eigenvalue(snr))


def stays_at_four_fifths(n: int) -> Comparison:
    """That ratio is 2 / (2 + 1/2), whatever n is."""
    return close(ratio_without_noise(n), 4 / 5)


def value_at_other_variances(pca: Sampler) -> Iterator[Evidence | Erratum]:
    """The eigenvalue depends on the variance, which the restatement leaves out."""
    snr, sigma = 0.9, QUIET.sigma
    quiet, corrected = pca(QUIET, snr=snr), corrected_eigenvalue(snr, sigma)
    title = "With W = 0 and snr 2, the top eigenvalue over the printed bound"
    yield erratum(
        "statement",
        "typo",
        printed=r"""With a variance of at most 1,
            $\lambda_{\max}(Y) \ge (1 - o(1)) \left(\lambda n + \frac{1}{\lambda}\right)$.""",
        corrected=r"""At variance $\sigma^2$ the second term is $\sigma^2 / \lambda$, so the printed form is that of
            variance 1. The proof of Theorem A.4 repeats it for clipped noise, whose variance is smaller.""",
        effect=r"""None on the main theorems. Theorem A.4 needs only the gap above the noise's top eigenvalue
            $2 \sigma \sqrt{n}$, which is $(\theta - \sigma)^2 \sqrt{n} / \theta$ and widens as $\sigma$ falls.""",
        symbols=notation.of_matrices(
            "Y",
            r"$\lambda_{\max}$ is the top eigenvalue, $\sigma^2$ the variance of the noise, and "
            r"$\theta = \lambda \sqrt{n}$.",
        ),
        sides=(
            "the top eigenvalue over the printed bound, for W = 0 and θ = 2,",
            "the least limit that the theorem allows",
        ),
        refutation=limit(title, ratio_without_noise, [16, 64, 256], to=1, within=0.01),
        repair=mostly_near("At snr 0.9 and σ = 0.6, the corrected value", quiet, corrected),
    )
    title = "With W = 0 that ratio is θ/(θ + 1/θ) = 4/5 at every n"
    yield exhaustive(title, grid(n=[16, 64, 256]), stays_at_four_fifths)
    yield control(mostly_near("At σ = 0.6, the printed value", quiet, printed_eigenvalue(snr)))
    yield control(mostly_near("With σ in place of σ²", quiet, snr + (corrected - snr) / sigma))
    title = "Asymmetric noise, averaged with its transpose, has σ² = 1/2"
    yield mostly_near(title, pca(ASYMMETRIC, snr=SNR), corrected_eigenvalue(SNR, sigma=sqrt(1 / 2)))
    title = "At snr 0.3, below σ = 0.6, the edge of the noise"
    yield mostly_near(title, pca(QUIET, snr=0.3), corrected_eigenvalue(0.3, sigma))


def succeeds_above_the_threshold(runs: Mapping[float, Runs]) -> Iterator[Evidence]:
    """PCA's mean overlap is near 1 − 1/θ² at snr 1.5, and falls away just below the threshold."""
    low, high = limiting_overlap(SNR) - OVERLAP_ERROR, limiting_overlap(SNR) + OVERLAP_ERROR
    yield exhaustive("The overlap 1 − 1/θ² is the slope of the eigenvalue", grid(snr=SNRS), overlap_is_the_slope)
    size = f"(n = {runs[SNR].n})"
    yield mean_above(
        f"PCA recovers at snr 1.5, with an overlap of at least 1 − 1/θ² − 0.17 {size}", runs[SNR].overlaps, low
    )
    yield mean_below(f"And of at most 1 − 1/θ² + 0.17 {size}", runs[SNR].overlaps, high)
    yield control(
        mean_above(f"The same overlap at snr 0.8 {size}", runs[BELOW].overlaps, low, called="the mean overlap")
    )


def transition_figure(runs: Mapping[float, Runs], *, n: int, trials: int) -> Figure:
    """The sampled eigenvalue and overlap against snr, each beside its formula."""
    snrs = list(runs)
    fine = np.linspace(min(snrs), max(snrs), 21).tolist()
    eigenvalue_limits = [corrected_eigenvalue(snr, sigma=1) for snr in fine]
    eigenvalue = [
        Series("sampled", snrs, [run.eigenvalues.mean() for run in runs.values()], subject="pca"),
        Series("limit: 2, then snr + 1/snr", fine, eigenvalue_limits, dashed=True, subject="pca"),
    ]
    overlap = [
        Series.of_means("sampled", snrs, [run.overlaps for run in runs.values()], subject="pca"),
        Series("limit: 0, then 1 − 1/snr²", fine, [limiting_overlap(snr) for snr in fine], dashed=True, subject="pca"),
    ]
    return Figure(
        "The transition of PCA",
        f"Gaussian noise, n = {n}, {trials} trials a point, with 95% intervals for the overlap. The solid lines only "
        "join the sampled points, and so cut the corner at snr 1.",
        [
            Panel(f"Top eigenvalue: Gaussian noise, n = {n}", "snr", "eigenvalue / √n", eigenvalue),
            Panel(f"Top eigenvector: Gaussian noise, n = {n}", "snr", "overlap", overlap),
        ],
        lead=1,
    )


ABOVE_THE_THRESHOLD = Reading(
    printed=r"The bound names no range of $\lambda$.",
    read_as=r"$\lambda \sqrt{n} > 1$. Below the threshold the top eigenvalue is that of the noise.",
    because="That is the hypothesis of Theorem A.4, for whose proof alone the result is recalled.",
)

ORDERS_OF_THE_MOMENTS = Untested(
    what="The orders 5 and 4 of the bounded moments",
    because=r"""They are sufficient conditions, and the text does not call them sharp. A law just short of a fourth
        moment differs only in its largest entries, which outgrow $\sqrt{n}$ too slowly to show in sampled runs.""",
)


@matrix_claim(
    "theorem-A.7",
    title="The top eigenvalue, and the thresholds for PCA",
    location="Appendix A.4, restating a cited result; section 1",
    statement=r"""With high probability $\lambda_{\max}(Y) \ge (1 - o(1)) \left(\lambda n + \frac{1}{\lambda}\right)$.
        The introduction adds, for noise of variance 1, that with five bounded moments recovery is impossible for
        $\lambda \sqrt{n} < 1$, and PCA succeeds for $\lambda \sqrt{n} > 1$; with four, for $\lambda \sqrt{n} > 2$. The
        verdict concerns only the eigenvalue bound: nothing in the introduction's thresholds is corrected.""",
    hypotheses=r"""$\|x\| = \sqrt{n}$; the noise is i.i.d. with mean 0, a variance of at most 1 and a bounded fifth
        moment.""",
    finite_form=r"""With $\theta = \lambda \sqrt{n}$ and variance $\sigma^2$, most samples of
        $\lambda_{\max} / \sqrt{n}$ lie within 6% of $\theta + \sigma^2 / \theta$ if $\theta > \sigma$, and of
        $2 \sigma$ otherwise. PCA's mean overlap lies within 0.17 of $1 - 1 / \theta^2$ at $\theta = 1.5$. Below the
        threshold, the likelihood ratio under Gaussian noise has a bounded second moment. The moments of every named
        law are set against an integral or a sum.""",
    asymptotic=True,
    full={"n": 800, "trials": 80},
    most={"n": 1500, "trials": 5000},
)
def theorem_a_7(rng: np.random.Generator, n: int = 200, trials: int = 80) -> Iterator[object]:
    need("n", n, least=200)
    yield exhaustive("The named laws have their declared moments", finite_moments(), has_declared_moment)
    yield exhaustive("A draw is λxx′ + W", grid(n=[1, 7, 30], snr=[0.7, 3]), partial(is_the_spiked_model, rng=rng))

    pca = partial(run_pca, n=n, trials=trials, rng=rng)
    runs = {snr: pca(Data(), snr=snr) for snr in SNRS}
    yield value_at_unit_variance(runs[SNR], pca)
    yield value_at_other_variances(pca)
    yield ABOVE_THE_THRESHOLD, ORDERS_OF_THE_MOMENTS
    yield control(mostly_near("At snr 1/2, the printed value", runs[0.5], printed_eigenvalue(0.5)))

    yield succeeds_above_the_threshold(runs)
    yield impossible_below_the_threshold(rng)
    yield four_moments_suffice(n=n, trials=trials, rng=rng)
    yield transition_figure(runs, n=n, trials=trials)
    yield Note("The erratum concerns the paper's restatement. The result that it cites was not consulted.")
