"""Algorithm A.3 with its coin toss, in the two cases of the proof of Theorem A.4."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from statistics import fmean

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, Reading, at_least, close, control, exhaustive, grid, mean_above

from ..support.matrices.truncation import OVERLAP_DIGITS, balanced, centered, top_eigenvector
from ..support.matrices.variants import STANDARD_DATA, Data

SAMPLED_TAU = 3  # clipping at 3 acts at a size that can be sampled
SNR = 2.5
HEAVY_DATA = {"Pareto noise": Data("pareto(2.5)")}
# The eigenvector's overlap is at least about 1 − 1/snr² = 0.84, and the coin halves it.
CORRELATED = 0.2
SMALL_N = 60

Outcomes = Callable[[Array], list[Array]]  # an algorithm's equally likely answers


def algorithm_a_3(Y: Array) -> list[Array]:
    """The two sides of the coin: the top eigenvector of the clipped and centered matrix, and the all-ones vector."""
    return [est.recover(Y, "truncation", threshold=SAMPLED_TAU).vector, np.ones(len(Y))]


def without_the_coin(Y: Array) -> list[Array]:
    """The eigenvector alone, which is wrong."""
    eigenvector, _ = algorithm_a_3(Y)
    return [eigenvector]


def with_a_biased_coin(Y: Array) -> list[Array]:
    """The all-ones vector with probability 1/3, which is wrong."""
    eigenvector, ones = algorithm_a_3(Y)
    return [eigenvector, eigenvector, ones]


def expected_overlap(outcomes: list[Array], x: Array) -> float:
    """E ⟨x, x̂⟩² / n over the coin, for a unit x̂."""
    return fmean(est.overlap(outcome, x) for outcome in outcomes)


def first_case_bound(x: Array) -> Fraction:
    """c / 2, where ⟨x, 1⟩² = c n²."""
    return Fraction(int(x.sum()), len(x)) ** 2 / 2


def holds_in_the_first_case(negatives: int, noise: str, *, algorithm: Outcomes, rng: np.random.Generator) -> Comparison:
    """On a draw with x all ones but for some entries −1, the expected overlap is at least c / 2."""
    x = np.where(np.arange(SMALL_N) < negatives, -1.0, 1.0)
    Y, _ = est.spiked_matrix(SMALL_N, SNR, noise, prior=x, rng=rng)
    return at_least(round(expected_overlap(algorithm(Y), x), OVERLAP_DIGITS), float(first_case_bound(x)))


def centering_erases_the_spike(algorithm: Outcomes) -> Comparison:
    """For x all ones and noise that is orthogonal to it, the eigenvector misses x, and the overlap is just c / 2."""
    x, elsewhere = np.ones(SMALL_N), balanced(SMALL_N)
    Y = np.outer(x, x) / 4 + np.outer(elsewhere, elsewhere)
    return close(expected_overlap(algorithm(Y), x), first_case_bound(x))


def returns_the_eigenvector(noise: str, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The library's vector is the top eigenvector of the clipped and centered matrix. By default it clips at 5."""
    Y, _ = est.spiked_matrix(SMALL_N, SNR, noise, rng=rng)
    Y = 3 * Y + 1  # so that clipping and centering both matter
    eigenvector, _ = algorithm_a_3(Y)
    for found, tau in ((eigenvector, SAMPLED_TAU), (est.recover(Y, "truncation").vector, 5)):
        literal = top_eigenvector(centered(np.where(abs(Y) > tau, np.sign(Y) * tau, Y)))
        yield close(abs(found @ literal), 1)


def first_case(rng: np.random.Generator) -> Iterator[Evidence]:
    """Where x leans toward the all-ones vector, the coin supplies the overlap."""
    noises = ["gaussian", "rademacher", "pareto(2.5)"]
    title = "One side of the coin is the top eigenvector of Y″"
    yield exhaustive(title, grid(noise=noises), partial(returns_the_eigenvector, rng=rng))

    cases = list(grid(negatives=[0, 6, 20], noise=noises))
    holds = partial(holds_in_the_first_case, rng=rng)
    title = "If ⟨x, 1⟩² = cn², the overlap is at least c/2"
    yield exhaustive(title, cases, partial(holds, algorithm=algorithm_a_3))
    rejected = exhaustive("Without the coin toss", cases, partial(holds, algorithm=without_the_coin))
    yield control(rejected.with_sides("the expected overlap", "the bound"))
    yield exhaustive("That bound is attained", [{}], partial(centering_erases_the_spike, algorithm_a_3))
    biased = partial(centering_erases_the_spike, with_a_biased_coin)
    yield control(exhaustive("The all-ones vector with probability 1/3", [{}], biased))


def second_case(*, n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """Where x is orthogonal to the all-ones vector, or nearly, the eigenvector supplies the overlap."""
    for name, data in (STANDARD_DATA | HEAVY_DATA).items():
        instances = data.instances(n=n, snr=SNR, trials=trials, rng=rng, prior=balanced(n))
        found = [expected_overlap(algorithm_a_3(Y), x) for Y, x in instances]
        yield mean_above(
            f"If ⟨x, 1⟩² = o(n²), Algorithm A.3 correlates with x under {name} (n = {n})", found, CORRELATED
        )


COIN_TOSS_READING = Reading(
    printed="The other answer is the vector of all ones.",
    read_as=r"That vector over $\sqrt{n}$.",
    because="Theorem A.4 asks for a unit vector, and its proof scales it so.",
    location="Algorithm A.3",
)
