"""The recovery methods on the slides' model. `verify.trials` draws the instances and seeds the methods."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Series, close
from verify.trials import Ensemble, Estimator, overlaps, plan_trials

from .draws import signs

SUCCESS = 0.5  # the overlap above which a method has succeeded
_BISECTIONS = 7  # they narrow the range of λ to a few percent
_CERTAIN_SUCCESS = 30  # λ √n, far above the threshold of even the local methods


def spiked_model(n: int, order: int, *, lam: float, noise: Any = "gaussian") -> Ensemble:
    """Y = λ x^⊗p + Z, with x uniform on {±1}^n and Z symmetric noise."""
    return Ensemble(n=n, order=order, snr=lam * n ** (order / 4), noise=noise, symmetric=True)


def tensor_power(x: Array, order: int) -> Array:
    """x^⊗p."""
    return reduce(np.multiply.outer, [x] * order)


def finds_the_spike(n: int, order: int, level: int, *, rng: np.random.Generator) -> Comparison:
    """On Y = x^⊗p the Kikuchi method returns ±x."""
    x = np.array(signs(n, rng), dtype=float)
    estimate = est.recover(tensor_power(x, order), "kikuchi", rng=rng, level=level)
    return close(est.overlap(estimate, x), 1)


def overlaps_of(estimator: Estimator, ensemble: Ensemble, *, trials: int, rng: np.random.Generator) -> Array:
    """One method's overlap with the spike, in each trial."""
    return overlaps({"method": estimator}, ensemble, trials=trials, rng=rng)["method"]


def overlap_curves(
    methods: Mapping[str, Estimator], ensembles: Sequence[Ensemble], *, trials: int, rng: np.random.Generator
) -> list[Series]:
    """Each method's mean overlap against λ n^(p/4), on shared instances."""
    snrs = [ensemble.snr for ensemble in ensembles]
    runs = [overlaps(methods, ensemble, trials=trials, rng=rng) for ensemble in ensembles]
    return [Series.of_means(label, snrs, [run[label] for run in runs]) for label in methods]


def measured_threshold(estimator: Estimator, n: int, order: int, *, trials: int, rng: np.random.Generator) -> float:
    """The median, over draws of the noise and the start, of the λ at which bisection finds the overlap 1/2."""
    thresholds = []
    for trial in plan_trials(spiked_model(n, order, lam=0), trials=trials, rng=rng):
        Z, x = trial.draw()
        spike = tensor_power(x, order)
        low = n ** ((1 - order) / 2)  # no method succeeds below the threshold of maximum likelihood
        high = _CERTAIN_SUCCESS / sqrt(n)
        for _ in range(_BISECTIONS):
            lam = sqrt(low * high)
            estimate = estimator(lam * spike + Z, trial.rng_for("method"))  # the same start at every λ
            if est.overlap(estimate, x) > SUCCESS:
                high = lam
            else:
                low = lam
        thresholds.append(sqrt(low * high))
    return float(np.median(thresholds))
