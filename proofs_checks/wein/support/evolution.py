"""The evidence that AMP's threshold rests on: state evolution predicts the algorithm.

The spike is all ones, so a start that is 1 on a share of the coordinates and 0 elsewhere has that share as its overlap.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import factorial, sqrt

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, close, control, exhaustive, grid, mean_above, mean_below
from verify.trials import Ensemble, method, plan_trials

from .ascent import posterior_mean
from .runs import GAUSSIAN, overlaps_of
from .setting import MOSTLY
from .thresholds import amp_threshold, state_evolution

FIXED_POINT_CASES = list(grid(n=[10, 1000, 10**6], order=[2, 3, 4, 5]))
STEP_CASES = list(grid(n=[11], order=[2, 3, 5], lam=[0.3], overlap=[0.27], prior=["gaussian", "rademacher"]))
FIELDS = np.linspace(-12, 12, 2401)  # the trapezoid rule on these is exact to rounding, for a smooth Gaussian integrand

MATRIX_SIDE = 400  # large enough that most single runs follow the prediction
MATRIX_SNR = 2  # λ √n: above the threshold of 1, so that the overlap climbs
MATRIX_START = 0.1  # an overlap from which the first and the third step lie far apart
MATRIX_ERROR = 0.12  # less than half the distance between those two
NOISE_STEPS = 6  # enough for a field without the Onsager term to grow
WEAK_FIELD = 1  # the strength at which a field's signal would equal its noise

LEAST_TENSOR_SIDE = 16
TENSOR_STRENGTH = 3.6  # λ n: with the start below, two steps end midway, so that the wrong variants have room above
TENSOR_START = 0.4
TENSOR_STEPS = 2
TENSOR_ERROR = 0.1  # allowed to the mean overlap, since the side is small
TENSOR_TRIALS = 140  # enough to place the mean within that error with confidence 99.9%


def refuse_a_small_side(n: int) -> None:
    """Refuse tensors too small for state evolution to say anything."""
    if n < LEAST_TENSOR_SIDE:
        raise ValueError(f"state evolution is asymptotic, so the tensors need a side of at least {LEAST_TENSOR_SIDE}")


def normal_density(mean: float, variance: float) -> Array:
    """The density of N(mean, variance) at `FIELDS`."""
    return np.exp(-((FIELDS - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def step_is_the_posterior_overlap(n: int, order: int, lam: float, overlap: float, prior: str) -> Comparison:
    """A step gives E[x m]² / E[m²] = E[m²], for m = E[x | μ x + N(0, 1)] and μ² = λ² (n q)^(p − 1) / (p − 1)!."""
    mu = lam * sqrt((n * overlap) ** (order - 1) / factorial(order - 1))
    if prior == "gaussian":
        m, density = posterior_mean(prior, mu, FIELDS), normal_density(mean=0, variance=1 + mu**2)
    else:  # m² is even, so x = 1 stands for both signs
        m, density = posterior_mean(est.Rademacher(), mu, FIELDS), normal_density(mean=mu, variance=1)
    return close(state_evolution(n, order, lam, overlap, steps=1, prior=prior), np.trapezoid(m**2 * density, FIELDS))


def random_start_is_fixed(n: int, order: int) -> Comparison:
    """At AMP's threshold, a step of state evolution takes the overlap 1/n to itself."""
    lam = float(amp_threshold(n, order))
    return close(n * state_evolution(n, order, lam, overlap=1 / n, steps=1), 1)


def state_evolution_exactly() -> Iterator[Evidence]:
    """The recursion, and the threshold that it gives."""
    yield exhaustive("A step of state evolution, as an integral", STEP_CASES, step_is_the_posterior_overlap)
    title = "At the local threshold, a random start is a fixed point of state evolution"
    yield exhaustive(title, FIXED_POINT_CASES, random_start_is_fixed)


def start_with_overlap(overlap: float, n: int) -> Array:
    """1 on that share of the coordinates, rounded up, and 0 on the others."""
    return np.arange(n) < overlap * n


def field_strengths_on_noise(start: Array, *, trials: int, rng: np.random.Generator) -> Array:
    """The strength that AMP finds in its own field on a matrix of pure noise, in each trial."""
    n = len(start)
    amp = method("amp", start=start, steps=NOISE_STEPS)
    strengths = []
    for trial in plan_trials(Ensemble(n=n, snr=0, prior=np.ones(n)), trials=trials, rng=rng):
        Y, _ = trial.draw()
        strengths.append(amp(Y, trial.rng_for("amp")).diagnostics["field_strength"])
    return np.array(strengths)


def state_evolution_on_matrices(trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """At order 2, most runs of AMP end where state evolution says, and find nothing in pure noise."""
    n = MATRIX_SIDE
    start = start_with_overlap(MATRIX_START, n)
    spiked = Ensemble(n=n, snr=MATRIX_SNR, prior=np.ones(n))
    found = overlaps_of(method("amp", start=start, steps=3), spiked, trials=trials, rng=rng)

    first_step = state_evolution(n, order=2, lam=spiked.lam, overlap=MATRIX_START, steps=1)
    third_step = state_evolution(n, order=2, lam=spiked.lam, overlap=MATRIX_START, steps=3)
    title = f"Three steps of AMP end within {MATRIX_ERROR} of state evolution (n = {n}, p = 2)"
    yield mean_above(title, abs(found - third_step) < MATRIX_ERROR, MOSTLY)
    title = f"They end within {MATRIX_ERROR} of its first step (n = {n})"
    yield control(mean_above(title, abs(found - first_step) < MATRIX_ERROR, MOSTLY, called="the share of such runs"))

    strengths = field_strengths_on_noise(start, trials=trials, rng=rng)
    yield mean_above(f"On pure noise the Onsager term keeps AMP's field weak (n = {n})", strengths < WEAK_FIELD, MOSTLY)


def evolution_without_factorial(n: int, lam: float, overlap: float) -> float:
    """Order 3 with μ² = λ² (n overlap)², which is wrong: the (p − 1)! = 2 is left out."""
    return state_evolution(n, order=3, lam=lam * sqrt(2), overlap=overlap, steps=TENSOR_STEPS)


def evolution_linear_in_overlap(n: int, lam: float, overlap: float) -> float:
    """Order 3 with μ² = λ² n² overlap / 2, which is wrong: the overlap is not squared."""
    return state_evolution(n, order=2, lam=lam * sqrt(n / 2), overlap=overlap, steps=TENSOR_STEPS)


def state_evolution_on_tensors(n: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """At order 3, where the (p − 1)! and the power p − 1 matter, the mean overlap of AMP is the predicted one."""
    lam = TENSOR_STRENGTH / n
    start = start_with_overlap(TENSOR_START, n)
    overlap = float(start.mean())
    spiked = replace(GAUSSIAN.model(n, order=3, lam=lam), prior=np.ones(n))
    found = overlaps_of(method("amp", start=start, steps=TENSOR_STEPS), spiked, trials=TENSOR_TRIALS, rng=rng)

    predicted = state_evolution(n, order=3, lam=lam, overlap=overlap, steps=TENSOR_STEPS)
    title = f"Two steps of AMP (n = {n}, p = 3) end on average less than {TENSOR_ERROR}"
    yield mean_above(f"{title} below state evolution", found, predicted - TENSOR_ERROR)
    yield mean_below(f"{title} above it", found, predicted + TENSOR_ERROR)

    wrong = evolution_without_factorial(n, lam, overlap)
    yield control(
        mean_above(
            f"State evolution without the (p − 1)! (n = {n})", found, wrong - TENSOR_ERROR, called="the mean overlap"
        )
    )
    wrong = evolution_linear_in_overlap(n, lam, overlap)
    yield control(
        mean_above(
            f"State evolution that is linear in the overlap (n = {n})",
            found,
            wrong - TENSOR_ERROR,
            called="the mean overlap",
        )
    )
