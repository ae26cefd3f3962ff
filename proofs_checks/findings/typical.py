"""What a typical draw does where the second moment is huge or infinite."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import log10, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Figure,
    Panel,
    Series,
    at_least,
    claim,
    control,
    exhaustive,
    grid,
    mean_above,
    mean_below,
)

from .source import SOURCE
from .support.cliques import small_tangles

N, DEGREE = 200, Fraction(1, 10)  # the size and the smallest d of the paper's Figure 2(a)
SNR = 2  # so that s = 4, which is below 1/d
LENGTHS = (4, 10, 17)  # the last two are those of Figure 2, and the claim is about the last
GOOD, POOR = 0.5, 0.25  # mean overlaps. That of PCA under Gaussian noise tends to 0.75.
ORDINARY, HUGE = 100, 10**11  # mean squares, in units of n^(ℓ − 1)

HEAVY, SPARSE, TANGLED = "Student t(3)", "Example A.5", "Example A.5 with a triangle"
NOISES: dict[str, Any] = {HEAVY: "student-t(3)", SPARSE: est.ExampleA5(DEGREE), TANGLED: est.ExampleA5(DEGREE)}


def estimates(noise: str, snr: float, rng: np.random.Generator) -> tuple[list[Array], Array]:
    """On one draw: for each length, the walks of Y/√n, closed ones too, times a Gaussian vector. And the spike."""
    Y, x = est.spiked_matrix(N, snr=snr, noise=NOISES[noise], rng=rng)
    if noise == TANGLED:
        for a, b in ((0, 1), (1, 2), (0, 2)):
            Y[a, b] = Y[b, a] = snr / sqrt(N) * x[a] * x[b] - sqrt((N - DEGREE) / DEGREE)
    start = rng.standard_normal(N)
    return [est.nonbacktracking_operator(Y / sqrt(N), length) @ start for length in LENGTHS], x


def overlaps(noise: str, trials: int, rng: np.random.Generator) -> Array:
    """The overlaps with the spike, a row for each length."""
    draws = (estimates(noise, SNR, rng) for _ in range(trials))
    return np.array([[est.overlap(vector, x) for vector in vectors] for vectors, x in draws]).T


def mean_squares(noise: str, trials: int, rng: np.random.Generator) -> Array:
    """On pure noise, a row for each length: draws whose mean is that of P_ij² / n^(ℓ − 1) over all i and j."""
    draws = (estimates(noise, 0, rng) for _ in range(trials))
    return np.array([[np.mean(vector**2) for vector in vectors] for vectors, _ in draws]).T


def least_mean_square(length: int) -> Fraction:
    """An exact lower bound on the mean of those draws under Example A.5: the pairs of walks on at most 5 vertices."""
    return Fraction(N - 1, N) * small_tangles(N, DEGREE, max(LENGTHS))[length] / N ** (length - 1)


def is_huge(length: int) -> Comparison:
    """The exact mean square is above HUGE."""
    return at_least(least_mean_square(length), HUGE)


def typical_and_mean(found: Mapping[str, Array], squares: Array) -> Figure:
    """The overlaps, and the typical square beside its mean."""
    curves = [Series.of_means(noise, LENGTHS, samples) for noise, samples in found.items()]
    median = Series("median of the draws", LENGTHS, np.log10(np.median(squares, axis=1)).round(1))
    bound = Series("exact mean, at least", LENGTHS, [log10(least_mean_square(length)) for length in LENGTHS])
    return Figure(
        "The typical draw and the mean square",
        f"$n = {N}$ and $d = {DEGREE}$, with {squares.shape[1]} draws a point and 95% intervals for the overlaps. "
        "Under Student t(3) noise the second moment is infinite from length 4 on.",
        [
            Panel(f"With a spike, s = {SNR**2}", "length", "mean overlap", curves),
            Panel("Example A.5, pure noise", "length", "log₁₀ of P² / n^(ℓ−1)", [median, bound]),
        ],
    )


@claim(
    "walk-typical",
    title="Heavy tails break the variance, and rarely the estimator",
    source=SOURCE,
    hypotheses="$n = 200$, $\\ell = 17$, $s = 4$ and $d = 1/10$. The estimate is $P g$ for a Gaussian vector $g$, "
    "with the closed walks on the diagonal of $P$. This is sampled at one setting, and not proved.",
    depends=["walk-multiplicity", "walk-tangles"],
    full={"trials": 400},
    most={"trials": 10_000},
)
def walk_typical(rng: np.random.Generator, trials: int = 60) -> Iterator[object]:
    r"""Under Example A.5 without a spike, the mean of $P^2$ exceeds $10^{11} n^{\ell-1}$, yet most draws stay below
    $100 \, n^{\ell-1}$. With a spike the mean overlap exceeds 1/2, also under Student t(3) noise, where $E[P^2]$ is
    infinite. But if three large entries form a triangle, which has a chance of about $d^3/6$, the estimate is lost."""
    yield exhaustive("The exact mean square is huge", grid(length=LENGTHS[-1:]), is_huge)
    squares = mean_squares(SPARSE, trials, rng)
    yield mean_above("Most draws are ordinary", squares[-1] <= ORDINARY, 0.5)
    yield control(mean_above("Also with a triangle", mean_squares(TANGLED, trials, rng)[-1] <= ORDINARY, 0.5))
    found = {noise: overlaps(noise, trials, rng) for noise in NOISES}
    yield mean_above("The walks find the spike under Example A.5", found[SPARSE][-1], GOOD)
    yield mean_above("And under Student t(3) noise", found[HEAVY][-1], GOOD)
    yield mean_below("A triangle of large entries hides it", found[TANGLED][-1], POOR)
    yield control(mean_below("So does Example A.5 as it comes", found[SPARSE][-1], POOR))
    yield typical_and_mean(found, squares)
