"""The second moment of an entry of P, which is the denominator of Lemma 2.1, against samples."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify.brute import outcomes
from verify.brute.copies import polynomial
from verify.harness import Comparison, Evidence, control, equal, exhaustive, grid, mean_below, sampled_mean

from ..support.matrices.draws import under, walk_entries
from ..support.matrices.setting import HEAVY

# The sampled model is the smallest with two walks, 0-2-1 and 0-3-1, so that every outcome of the noise can be listed.
SAMPLED_X = (1, -1, 1, 1)
SAMPLED_LAM = Fraction(1, 2)

# The variance of a square needs only four moments, which for Student's t with 5 degrees are 0, 1, 0 and 9.
LIKE_STUDENT = est.FiniteLaw([-3, 0, 3], [Fraction(1, 18), Fraction(8, 9), Fraction(1, 18)])
LIKE_GAUSSIAN = est.FiniteLaw([-1, 0, 1], [Fraction(1, 6), Fraction(2, 3), Fraction(1, 6)])  # 0, 1, 0 and 3
SAME_FOUR_MOMENTS: dict[str, Any] = {  # for each noise that is sampled, a finite one
    "gaussian": LIKE_GAUSSIAN,
    "rademacher": "rademacher",
    "example-A.6(1)": "example-A.6(1)",
    "student-t(5)": LIKE_STUDENT,
}

# Under heavy tails a square has no variance, so it is capped, at about nine times its mean. That can only lower it.
CAP = 30
CAPPED_DRAWS = 30_000  # these bring the 99.9% bounds within about 0.1 of the mean


def second_moment_at(variance: Fraction | int) -> Fraction:
    """2 (σ² + λ²)² + 2 λ⁴: E Pᵢⱼ² in the sampled model, if the noise had variance σ²."""
    return 2 * (variance + SAMPLED_LAM**2) ** 2 + 2 * SAMPLED_LAM**4


def exact_second_moment(sigma: Fraction) -> Any:
    """E Pᵢⱼ² in the sampled model, from the symbolic layer. Noise σ W is σ times the model of strength λ / σ."""
    return sigma**4 * verify.second_moment(est.walk(2), x=SAMPLED_X, lam=SAMPLED_LAM / sigma, at=(0, 1))


def fourth_power(Y: Any, x: Any) -> Any:
    """Pᵢⱼ⁴ = (Y₀₂ Y₁₂ + Y₀₃ Y₁₃)⁴, in the sampled model."""
    return (Y[0, 2] * Y[1, 2] + Y[0, 3] * Y[1, 3]) ** 4


def formulas_fit_the_model(sigma: Fraction) -> Iterator[Comparison]:
    """The second moment at variance σ² is the symbolic layer's, and the fourth power is that of Pᵢⱼ."""
    yield equal(second_moment_at(sigma**2), exact_second_moment(sigma))
    Y = np.add.outer([2, 3, 5, 11], [2, 3, 5, 11])
    yield equal(fourth_power(Y, SAMPLED_X), polynomial(est.walk(2), Y)[0, 1] ** 4)


def squares(count: int, *, noise: str, sigma: Fraction, rng: np.random.Generator) -> Array:
    """`count` draws of Pᵢⱼ², in the sampled model."""
    return walk_entries(count, length=2, x=SAMPLED_X, lam=SAMPLED_LAM, noise=noise, sigma=sigma, rng=rng) ** 2


def sampled_second_moment(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of Pᵢⱼ² have the exact mean."""
    entries = [(0, 2), (1, 2), (0, 3), (1, 3)]
    at_unit_variance = {"x": SAMPLED_X, "lam": SAMPLED_LAM / sigma, "noise": SAME_FOUR_MOMENTS[noise]}
    second = exact_second_moment(sigma)
    fourth = sigma**8 * outcomes.expectation(fourth_power, entries, **at_unit_variance)
    return sampled_mean(
        f"The sampled second moment of Pᵢⱼ, {under(noise, sigma)}",
        partial(squares, noise=noise, sigma=sigma, rng=rng),
        exact=second,
        variance=fourth - second**2,
        wrong=second_moment_at(variance=Fraction(6, 5) * sigma**2),
        variant="A variance larger by a fifth",
        at={"n": len(SAMPLED_X), "length": 2, "lam": SAMPLED_LAM},
    )


def sampled_second_moments(rng: np.random.Generator) -> Iterator[object]:
    """The second moment is exact under light tails, and is not exceeded under heavy ones."""
    unit, other = Fraction(1), Fraction(3, 4)
    yield exhaustive("The moments of the sampled model", grid(sigma=[unit, other]), formulas_fit_the_model)
    for noise in SAME_FOUR_MOMENTS:
        yield sampled_second_moment(noise, unit, rng)
    yield sampled_second_moment("rademacher", other, rng)
    for noise in HEAVY:
        capped = np.minimum(squares(CAPPED_DRAWS, noise=noise, sigma=unit, rng=rng), CAP)
        below = partial(mean_below, samples=capped, bounds=(0, CAP))
        title = f"Under {noise}, Pᵢⱼ² capped at {CAP} stays below the exact second moment (n = {len(SAMPLED_X)})"
        yield below(title, threshold=exact_second_moment(unit))
        title = f"Shared edges that add no variance (n = {len(SAMPLED_X)})"
        yield control(below(title, threshold=second_moment_at(variance=0)))
