"""`detect` and `recover` on tensors: against their definitions on one tensor, and sampled under several laws."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.detection.threshold import cantelli
from verify.harness import Comparison, Evidence, close, control, mean_above, mean_below
from verify.trials import Ensemble, Estimator, method, overlaps

from . import levels
from .sampling import HALF, PARETO, sample_polynomial


class Noise(NamedTuple):
    """A law of variance 1, and the factor that multiplies the data. The ratio of signal to noise stays as it is."""

    law: Any
    deviation: float = 1
    symmetric: bool = False


LOUD = Noise("gaussian", deviation=3)
LIGHT_TAILS = {"Gaussian noise of variance 9": LOUD, "±1 noise": Noise("rademacher")}
ALL_TAILS = {**LIGHT_TAILS, "Pareto(2.1) noise of variance 1/4": Noise(PARETO, deviation=0.5)}
NULLS = {**ALL_TAILS, "symmetric Gaussian noise of variance 9": LOUD._replace(symmetric=True)}

LEVEL = 0.05  # of the tests in Theorems B.4 and C.3
NULL_TRIALS = 1000  # with confidence 99.9%, these tell a rate of false alarms of 0.02, or of 0.1, from the level

LISTED_N = 6  # few enough indices to list every copy

WALKS = {"walks": method("saw", length=2)}


def rejections_at_level(
    noise: Noise, *, order: int, length: int, n: int, c: float, variance: float, trials: int, rng: np.random.Generator
) -> Array:
    """Whether `detect`, told this variance, rejects each of many tensors with λ = c n^(−p/4) at level 0.05.

    Its statistic is P times a factor that depends on the data only through their shape and symmetry. So one call gives
    the factor, and the tensors are evaluated in batches.
    """
    family = est.tensor_detection(order, length)
    Y, _ = est.spiked_tensor(n, order, lam=0, symmetric=noise.symmetric, rng=rng)
    factor = est.detect(Y, "saw", variance=variance, length=length).statistic / float(est.evaluate(family, Y))
    P = sample_polynomial(
        trials,
        family=family,
        n=n,
        lam=c * n ** (-order / 4),
        noise=noise.law,
        deviation=noise.deviation,
        symmetric=noise.symmetric,
        rng=rng,
    )
    return np.array([cantelli(z) <= LEVEL for z in factor * P])


def sampled_power(rejections: Callable[..., Array], *, n: int, c: float, faint_c: float) -> Iterator[Evidence]:
    """Under each law, a spike of strength c is found more often than not. The control has the strength `faint_c`."""
    for name, noise in ALL_TAILS.items():
        found = rejections(noise, n=n, c=c, variance=noise.deviation**2)
        yield mean_above(f"A spike with c = {c:g} is found, under {name} (n = {n})", found, HALF)
    faint = rejections(LOUD, n=n, c=faint_c, variance=LOUD.deviation**2)
    yield control(mean_above(f"So is one with c = {faint_c:g} (n = {n})", faint, HALF, called="the rate of detection"))


def sampled_false_alarms(rejections: Callable[..., Array], *, n: int) -> Iterator[Evidence]:
    """Under each law, false alarms are within the level. The control takes the deviation σ for the variance σ²."""
    for name, noise in NULLS.items():
        alarms = rejections(noise, n=n, c=0, variance=noise.deviation**2, trials=NULL_TRIALS)
        yield mean_below(f"False alarms are within the level, under {name} (n = {n})", alarms, LEVEL)
    alarms = rejections(LOUD, n=n, c=0, variance=LOUD.deviation, trials=NULL_TRIALS)
    yield control(
        mean_below(
            f"They are so with σ in place of the variance σ² (n = {n})",
            alarms,
            LEVEL,
            called="the rate of false alarms",
        )
    )


def overlaps_under(
    noise: Noise, methods: Mapping[str, Estimator], ensemble: Ensemble, *, trials: int, rng: np.random.Generator
) -> dict[str, Array]:
    """The overlap of each method with the spike, on tensors of the ensemble with this noise."""

    def on_scaled_data(estimator: Estimator, Y: Array, rng: np.random.Generator) -> Any:
        return estimator(noise.deviation * Y, rng)

    scaled = {label: partial(on_scaled_data, estimator) for label, estimator in methods.items()}
    return overlaps(scaled, replace(ensemble, noise=noise.law, symmetric=noise.symmetric), trials=trials, rng=rng)


def sampled_recovery(
    noises: Mapping[str, Noise], ensemble: Ensemble, *, trials: int, rng: np.random.Generator
) -> Iterator[Evidence]:
    """Under each law, the walks of length 2 have a mean overlap above 1/2."""
    for name, noise in noises.items():
        found = overlaps_under(noise, WALKS, ensemble, trials=trials, rng=rng)
        title = f"Walks recover at n = {ensemble.n} and c = {ensemble.snr:g}, under {name}"
        yield mean_above(title, found["walks"], HALF)


def top_eigenvector(M: Array) -> Array:
    """The eigenvector of the largest eigenvalue of a symmetric matrix."""
    _, vectors = np.linalg.eigh(M)
    return vectors[:, -1]


def power_step(Y: Array, y: Array) -> Array:
    """x̂_i = Σ Y_(i j₁ j₂ …) y_j₁ y_j₂ …"""
    while Y.ndim > 1:
        Y = Y @ y
    return Y


def is_parallel(found: Array, expected: Array) -> Comparison:
    """The unit vector that was found is the expected one, up to its length and sign."""
    direction = expected / np.linalg.norm(expected)
    return close(found, np.sign(found @ direction) * direction, tolerance=1e-7)


def recover_follows_definition(
    order: int, length: int, width: int, deviation: float, *, rng: np.random.Generator
) -> Iterator[Comparison]:
    """`recover` gives the listed polynomial P, or at even orders the top eigenvector of P + P'; then one power step.

    With a color for each index, color coding keeps every copy, and so gives the same vector.
    """
    definition = levels.recovery(order, length, width)
    n = max(definition.vertices, LISTED_N)
    Y = rng.standard_normal((n,) * order)
    P = definition.polynomial(Y).astype(float)
    weak = P if order % 2 == 1 else top_eigenvector(P + P.T)
    methods: dict[str, Any] = {"saw": {}, "color-coding": {"colors": n, "colorings": 1}}
    for name, options in methods.items():
        recover = partial(est.recover, deviation * Y, name, length=length, width=width, **options)
        yield is_parallel(recover(amplify=False).vector, weak)
        yield is_parallel(recover().vector, power_step(Y, weak))
