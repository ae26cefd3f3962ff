"""Section 1: what the introduction recalls of recovery under five bounded moments, and under four."""

from collections.abc import Iterator
from functools import partial
from math import comb, exp, sqrt
from typing import Any

import numpy as np
from scipy.stats import binom

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, Reading, at_most, close, control, exhaustive, grid, limit, mean_above
from verify.symbolic.priors import Prior
from verify.trials import method

from ..support.matrices.draws import overlaps_of, pure_noise
from ..support.matrices.setting import SIZES
from ..support.matrices.truncation import outlier_norm, rare_outliers

LIKELIHOOD_SIZES = (30, 100, 300, 1000, 3000, 10_000)

FIXED_LAW = "student-t(5)"  # it has a fourth moment, and no fifth
NEAR = 0.1  # under that law, a large entry lifts the norm further in about one sample in twenty
MOST = 0.5  # "most samples": more than this share
ABOVE_TWO = 2.2
ESTIMATES = 0.45  # at that snr PCA's mean overlap is about 0.8 under the fixed law, and 0.1 under rare outliers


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


def stays_bounded(n: int, snr: float) -> Comparison:
    """That second moment is at most 10."""
    return at_most(likelihood_second_moment(n, snr=snr), 10)


def signs_give_the_spike_away(n: int, snr: float, *, rng: np.random.Generator) -> Comparison:
    """On a draw with noise ±1, PCA on Y − sign(Y) returns x itself."""
    Y, x = est.spiked_matrix(n, snr, noise="rademacher", rng=rng)
    return close(est.overlap(est.recover(Y - np.sign(Y), "pca"), x), 1)


def impossible_below_the_threshold(rng: np.random.Generator) -> Iterator[Evidence | Reading]:
    """Under Gaussian noise the likelihood ratio stays bounded up to snr 1 and no further. Other laws can be easier."""
    yield Reading(
        printed=r"If $E |W_{ij}|^5 \le O(1)$, no method recovers $x$ for $\lambda \sqrt{n} < 1$.",
        read_as="No method does so under every such law, since none does under Gaussian noise.",
        because=r"""The paper's problem leaves the law unknown, and section 1.1 draws the same threshold from the
            Gaussian case. A particular law can be easier, as noise $\pm 1$ is.""",
        location="Section 1",
    )
    title = "Under Gaussian noise at snr 0.9, the second moment of the likelihood ratio has a finite limit"
    bounded = partial(likelihood_second_moment, snr=0.9)
    yield limit(title, bounded, LIKELIHOOD_SIZES, to=limiting_second_moment(snr=0.9), within=0.01)
    title = "Even at snr 0.99 it stays below 10"
    yield exhaustive(title, grid(n=LIKELIHOOD_SIZES, snr=[0.99]), stays_bounded, kind="limit")
    rejected = exhaustive("At snr 1.05", grid(n=LIKELIHOOD_SIZES, snr=[1.05]), stays_bounded, kind="limit")
    yield control(rejected.with_sides("the second moment", "the bound"))
    title = "Under noise ±1, subtracting the signs leaves the spike, however weak"
    yield exhaustive(title, grid(n=[4, 30], snr=[0.01, 0.5]), partial(signs_give_the_spike_away, rng=rng))


def norms(noise: Any, *, n: int, trials: int, rng: np.random.Generator) -> Array:
    """‖W‖ / √n, on independent draws."""
    spectra = (np.linalg.eigvalsh(pure_noise(n, noise, rng)) for _ in range(trials))
    return np.array([abs(spectrum).max() for spectrum in spectra]) / sqrt(n)


def mostly_near(title: str, values: Array, target: float) -> Evidence:
    """Most of the values lie within 10% of the target."""
    return mean_above(title, abs(values / target - 1) < NEAR, MOST, called="the share of values near the target")


def fourth_moment_with_outliers(n: int) -> Any:
    """E W⁴ under the law with rare outliers. It tends to 1 + 10 · 4⁴ = 2561."""
    return Prior.of(rare_outliers(n)).moment(4)


def outlier_norm_is_direct(n: int) -> Comparison:
    """The bound is the large value over √n, unless each entry above the diagonal misses it."""
    law = rare_outliers(n)
    is_small = sum(law.probabilities[1:-1])
    all_are_small = is_small ** comb(n, 2)
    return close(outlier_norm(n), law.values.max() / sqrt(n) * float(1 - all_are_small))


def four_moments_suffice(*, n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence | Reading]:
    """Under one law with a fourth moment the norm is near 2√n. Under a law that changes with n it need not be."""
    yield Reading(
        printed=r"""If $E |W_{ij}|^4 \le O(1)$, then $E \|W\| \le 2 \sqrt{n}$, and PCA succeeds for
            $\lambda \sqrt{n} > 2$.""",
        read_as=r"The entries have one law that does not change with $n$, and the 2 is $2 + o(1)$.",
        because=r"""The text recalls a well-known result, and that is its usual form. A law that changes with $n$ needs
            more: with signs, but $\pm 4 \sqrt{n}$ with probability $10 / n^2$, the fourth moment stays bounded and the
            norm is mostly about $4 \sqrt{n}$.""",
        location="Section 1",
    )
    fixed = norms(FIXED_LAW, n=n, trials=trials, rng=rng)
    yield mostly_near(f"Under one fixed law with no fifth moment, the norm is near 2√n (n = {n})", fixed, 2)
    yield control(mostly_near(f"Near 1.7√n (n = {n})", fixed, 1.7))
    pca = partial(overlaps_of, method("pca"), snr=ABOVE_TWO, n=n, trials=trials, rng=rng)
    yield mean_above(f"And PCA succeeds at snr 2.2 (n = {n})", pca(noise=FIXED_LAW), ESTIMATES)
    yield control(
        mean_above(
            f"Under the law with rare outliers (n = {n})",
            pca(noise=rare_outliers(n)),
            ESTIMATES,
            called="the mean overlap",
        )
    )
    yield limit("That law has a bounded fourth moment", fourth_moment_with_outliers, SIZES, to=2561, within=1e-6)
    yield exhaustive("The chance that W holds an outlier", grid(n=[9]), outlier_norm_is_direct)
    title = "Yet a lower bound on its E‖W‖/√n tends to 4(1 − e^-5)"
    yield limit(title, outlier_norm, SIZES, to=4 * (1 - exp(-5)), within=1e-6)
