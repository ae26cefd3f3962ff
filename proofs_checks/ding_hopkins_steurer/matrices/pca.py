"""Appendix A.4: the top eigenvalue of a spiked matrix, and the thresholds for PCA.

An eigenvalue is given over √n, as a function of θ = λ √n, which is the snr.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import exp, sqrt
from typing import Any

import numpy as np
from scipy.stats import binom

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    control,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, method, plan_trials

from ..support.matrices.draws import overlaps_of, pure_noise
from ..support.matrices.setting import SIZES, matrix_claim, need, strength
from ..support.matrices.truncation import OVERLAP_DIGITS, outlier_norm, rare_outliers

SNRS = (0.5, 1.0, 1.5, 2.0, 3.0)  # below, at and above the threshold 1
NEAR = 0.1  # the 10% of the finite form
MOST = 0.5  # "most samples": more than this share

RECOVERED = 0.25  # at snr 1.5, PCA's mean overlap tends to 1 − 1/snr² = 0.56
MISSED = 0.35  # at snr 1/2 it is about 0.02
SPOILED = 0.45  # under rare outliers it is about 0.06
OUTLIER_TRIALS = 40  # these bring the 99.9% bounds within about 0.2 of that mean


@dataclass(frozen=True)
class Runs:
    """What PCA found in each trial."""

    eigenvalues: Array  # λ_max / √n
    overlaps: Array


def run_pca(
    *, n: int, snr: float, trials: int, rng: np.random.Generator, sigma: float = 1, noise: str = "gaussian"
) -> Runs:
    """PCA on independent draws of λxx′ + σW, where W has variance 1."""
    eigenvalues, overlaps = [], []
    for trial in plan_trials(Ensemble(n=n, snr=snr / sigma, noise=noise), trials=trials, rng=rng):
        Y, x = trial.draw()
        found = est.recover(sigma * Y, "pca", rng=trial.rng_for("pca"))
        eigenvalues.append(found.diagnostics["eigenvalue"] / sqrt(n))
        overlaps.append(est.overlap(found, x))
    return Runs(np.array(eigenvalues), np.array(overlaps))


def printed_eigenvalue(snr: Any) -> Any:
    """θ + 1/θ, which is (λn + 1/λ) / √n."""
    return snr + 1 / snr


def corrected_eigenvalue(snr: float, sigma: float) -> float:
    """θ + σ²/θ if θ > σ, and 2σ otherwise."""
    return snr + sigma**2 / snr if snr > sigma else 2 * sigma


def limiting_overlap(snr: float) -> float:
    """1 − 1/θ² above the threshold θ = 1, and 0 below it."""
    return max(1 - 1 / snr**2, 0)


def mostly_near(title: str, values: Array, target: float) -> Evidence:
    """Most of the values lie within 10% of the target."""
    return mean_above(title, abs(values / target - 1) < NEAR, MOST)


def ratio_without_noise(n: int) -> Fraction:
    """λn / (λn + 1/λ) at snr 2: with W = 0, the top eigenvalue over the printed bound."""
    lam = strength(n, 2)
    return lam * n / (lam * n + 1 / lam)


def variance_erratum(quiet: Runs) -> Erratum:
    """The eigenvalue depends on the variance. The `quiet` runs have snr 1.5 and σ = 1/2."""
    return erratum(
        "statement",
        "substantive",
        printed=r"For entries of variance bounded by 1, $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$.",
        corrected=r"For variance $\sigma^2$ it is $\lambda n + \sigma^2 / \lambda$.",
        effect=r"""None on the main theorems. Theorem A.4 applies it to truncated noise, whose variance is below 1, and
            survives: it needs only the gap above the noise's top eigenvalue $2 \sigma \sqrt{n}$, which is
            $(\theta - \sigma)^2 \sqrt{n} / \theta$ and widens as $\sigma$ falls.""",
        refutation=limit(
            "With W = 0 and snr 2, the top eigenvalue λn over the printed bound",
            ratio_without_noise,
            SIZES,
            to=1,
            within=0.01,
        ),
        repair=mostly_near(
            "At snr 1.5 and σ = 1/2, the corrected value", quiet.eigenvalues, corrected_eigenvalue(snr=1.5, sigma=0.5)
        ),
    )


def ratio_for_a_faint_spike(n: int) -> Fraction:
    """(λn + n) / (λn + 1/λ) at λ = 1/n²: with W = ±1, the largest possible eigenvalue over the printed bound."""
    lam = Fraction(1, n**2)
    return (lam * n + n) / (lam * n + 1 / lam)


def threshold_erratum(weak: Runs) -> Erratum:
    """The bound needs a spike above the threshold. The `weak` runs have snr 1/2 and σ = 1."""
    return erratum(
        "statement",
        "substantive",
        printed=r"For $Y = \lambda x x^\top + W$, $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$.",
        corrected=r"""No condition on $\lambda$ is stated, and it needs $\lambda \sqrt{n} \ge \sigma$.
            Below that the top eigenvalue is
            $(2 + o(1)) \sigma \sqrt{n}$.""",
        effect=r"None: it is used only for $\lambda \sqrt{n} > 1$.",
        refutation=limit(
            "With W = ±1 and λ = 1/n², the largest possible eigenvalue λn + n over the printed bound",
            ratio_for_a_faint_spike,
            SIZES,
            to=1,
            within=0.01,
        ),
        repair=mostly_near(
            "At snr 1/2, the edge of the noise", weak.eigenvalues, corrected_eigenvalue(snr=0.5, sigma=1)
        ),
    )


def spike_stays_hidden(n: int, snr: float, *, rng: np.random.Generator) -> Comparison:
    """On a draw with noise ±1, PCA on Y − sign(Y) has an overlap of at most 0.99."""
    Y, x = est.spiked_matrix(n, snr, noise="rademacher", rng=rng)
    overlap = est.overlap(est.recover(Y - np.sign(Y), "pca"), x)
    return at_most(round(overlap, OVERLAP_DIGITS), 0.99)


def likelihood_second_moment(n: int, *, snr: float) -> float:
    """E exp(θ² (⟨x, y⟩² − n) / (2n)), over uniform signs x and y.

    That is the mean square of the likelihood ratio, under pure Gaussian noise above the diagonal.
    """
    agreements = np.arange(n + 1)
    inner_product = 2 * agreements - n
    exponent = snr**2 / (2 * n) * (inner_product**2 - n)
    return float(np.exp(binom.logpmf(agreements, n, 0.5) + exponent).sum())


def limiting_second_moment(snr: float) -> float:
    """exp(−θ² / 2) / √(1 − θ²), for θ < 1."""
    return exp(-(snr**2) / 2) / sqrt(1 - snr**2)


def impossibility_erratum(rng: np.random.Generator) -> Erratum:
    """Below the threshold, other noise than the Gaussian may still give the spike away."""
    return erratum(
        "statement",
        "substantive",
        printed=r"""With five bounded moments, recovery is information-theoretically impossible for
            $\lambda \sqrt{n} < 1$.""",
        corrected=r"""This sentence of section 1 is true of Gaussian noise, as section 1.1 says. Other laws can be
            easier: under noise $\pm 1$,
            subtracting the sign of each entry leaves $\lambda x x^\top$ exactly, however small $\lambda$ is.""",
        effect="None: the threshold of Theorem 1.2 is optimal over its class of laws, which includes the Gaussian.",
        refutation=exhaustive(
            "Under noise ±1, the overlap of PCA on Y − sign(Y) falls short of 1",
            grid(n=[4], snr=[0.1]),
            partial(spike_stays_hidden, rng=rng),
        ),
        repair=limit(
            "Under Gaussian noise at snr 1/2, the second moment of the likelihood ratio stays bounded",
            partial(likelihood_second_moment, snr=0.5),
            [10, 30, 100, 300, 1000, 3000],
            to=limiting_second_moment(snr=0.5),
            within=1e-3,
        ),
    )


def norm_erratum(n: int, trials: int, rng: np.random.Generator) -> Erratum:
    """Four moments bound the norm of W only if its law is fixed."""
    Ws = pure_noise(n, "student-t(5)", rng, size=trials)
    norms = abs(np.linalg.eigvalsh(Ws)).max(axis=1)
    return erratum(
        "statement",
        "substantive",
        printed=r"""If $E |W_{ij}|^4 \le O(1)$, then $E \|W\| \le 2 \sqrt{n}$, so PCA estimates $x$ when
            $\lambda \sqrt{n} > 2$.""",
        corrected=r"""This sentence of section 1 is true, with $2 + o(1)$, of one fixed law, which may be what is meant.
            A law that depends on $n$, as the paper's examples do, needs more, such as a bounded fifth moment. Take
            signs, but $\pm 4 \sqrt{n}$ with probability $10 / n^2$, rescaled to variance 1: the fourth moment is at
            most 2561, and $\|W\| \ge (4 - o(1)) \sqrt{n}$ with a probability that tends to $1 - e^{-5}$.""",
        effect="None: the sentence is background, and no proof uses it.",
        refutation=limit("For that law, a lower bound on E‖W‖/√n", outlier_norm, SIZES, to=2, within=1),
        repair=mostly_near("Under one fixed law with no fifth moment, the norm is near 2√n", norms / sqrt(n), 2),
    )


def fourth_moment_is_bounded(n: int) -> Comparison:
    """The law with rare outliers has E W⁴ ≤ 1 + 10 · 4⁴ = 2561."""
    law = rare_outliers(n)
    before_rescaling = sum(p * atom**4 for atom, p in zip(law.atoms, law.probabilities, strict=True))
    return at_most(before_rescaling * law.scale_squared**2, 2561)


def overlaps_under_outliers(rng: np.random.Generator) -> Array:
    """PCA's overlaps under that law at n = 400 and snr 2.2, just above the printed threshold 2."""
    n = 400
    return overlaps_of(method("pca"), n=n, snr=2.2, noise=rare_outliers(n), trials=OUTLIER_TRIALS, rng=rng)


def transition_figure(runs: Mapping[float, Runs], *, n: int, trials: int) -> Figure:
    """The sampled eigenvalue and overlap against snr, each beside its formula."""
    snrs = list(runs)
    fine = np.linspace(min(snrs), max(snrs), 26).tolist()
    eigenvalue = [
        Series("sampled", snrs, [run.eigenvalues.mean() for run in runs.values()]),
        Series("printed bound", fine, [printed_eigenvalue(snr) for snr in fine], dashed=True),
    ]
    overlap = [
        Series.of_means("sampled", snrs, [run.overlaps for run in runs.values()]),
        Series("1 − 1/snr²", fine, [limiting_overlap(snr) for snr in fine], dashed=True),
    ]
    return Figure(
        "The transition of PCA",
        f"Gaussian noise, n = {n}, {trials} trials a point, with 95% intervals for the overlap.",
        [
            Panel("Top eigenvalue", "snr", "eigenvalue / √n", eigenvalue),
            Panel("Top eigenvector", "snr", "overlap", overlap),
        ],
    )


@matrix_claim(
    "theorem-A.7",
    title="The top eigenvalue, and the thresholds for PCA",
    location="Appendix A.4, restating a cited result; section 1",
    statement=r"""With high probability $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$. The introduction
        adds that with five bounded moments recovery is impossible for $\lambda \sqrt{n} < 1$, and PCA succeeds for
        $\lambda \sqrt{n} > 1$; with four, for $\lambda \sqrt{n} > 2$.""",
    hypotheses=r"$\|x\|^2 = n$; the noise is i.i.d. with mean 0, variance $\sigma^2 \le 1$ and a bounded fifth moment.",
    finite_form=r"""With $\theta = \lambda \sqrt{n}$, most samples of $\lambda_{\max} / \sqrt{n}$ lie within 10% of
        $\theta + \sigma^2 / \theta$ if $\theta > \sigma$, and of $2 \sigma$ otherwise. PCA's mean overlap must
        pass fixed thresholds: above 0.25 at $\theta = 1.5$, above $1/3$ at $\theta = 3$, and below 0.35 at
        $\theta = 1/2$. Only the figure sets it against $1 - 1 / \theta^2$.""",
    asymptotic=True,
    full={"n": 800, "trials": 60},
    most={"n": 1500, "trials": 5000},
)
def theorem_a_7(rng: np.random.Generator, n: int = 150, trials: int = 50) -> Iterator[object]:
    need("n", n, least=150)
    pca = partial(run_pca, n=n, trials=trials, rng=rng)
    runs = {snr: pca(snr=snr) for snr in SNRS}
    quiet, heavy = pca(snr=1.5, sigma=0.5, noise="rademacher"), pca(snr=2, noise="student-t(8)")
    yield mostly_near("At snr 2 and variance 1, the printed value", runs[2].eigenvalues, printed_eigenvalue(2))
    yield mostly_near("The same under Student's t with 8 degrees of freedom", heavy.eigenvalues, printed_eigenvalue(2))
    yield variance_erratum(quiet)
    yield control(mostly_near("At σ = 1/2, the printed value", quiet.eigenvalues, printed_eigenvalue(1.5)))
    yield threshold_erratum(weak=runs[0.5])
    yield control(mostly_near("At snr 1/2, the printed value", runs[0.5].eigenvalues, printed_eigenvalue(0.5)))

    yield mean_above("PCA recovers at snr 1.5", runs[1.5].overlaps, RECOVERED)
    yield mean_above("At snr 3 its overlap exceeds 1 - 2/snr, as Lemma A.8 gives", runs[3].overlaps, 1 - Fraction(2, 3))
    yield mean_below("Under Gaussian noise it fails at snr 1/2", runs[0.5].overlaps, MISSED)
    yield impossibility_erratum(rng)

    yield norm_erratum(n, trials, rng)
    title = "The law with rare outliers has a bounded fourth moment"
    yield exhaustive(title, grid(n=SIZES), fourth_moment_is_bounded, kind="limit")
    yield limit("Its bound on E‖W‖/√n tends to 4(1 − e^-5)", outlier_norm, SIZES, to=4 * (1 - exp(-5)), within=1e-6)
    yield mean_below("Under it PCA fails at snr 2.2 and n = 400", overlaps_under_outliers(rng), SPOILED)
    yield transition_figure(runs, n=n, trials=trials)
    yield Note("The errata concern the paper's restatement. The result that it cites was not consulted.")
