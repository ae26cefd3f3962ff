"""The recovery methods on the slides' model. `verify.trials` draws the instances and seeds the methods."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import factorial, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, Series, close, mean_above, mean_below
from verify.trials import Ensemble, Estimator, overlaps, plan_trials

from . import brute
from .draws import signs
from .setting import LANCZOS_TOLERANCE, MOSTLY

SUCCESS = 0.5  # the overlap above which a method has succeeded
_LITERAL_LAM = 0.7  # enough to set the top eigenvalue apart, while the noise still shapes its vector
_LITERAL_SCALE = 2.5  # any deviation but 1
_VECTOR_TOLERANCE = 1e-4  # an eigenvector's error is the eigenvalue's residual, over the gap
_BISECTIONS = 7  # they narrow the range of λ to a few percent
_CERTAIN_SUCCESS = 30  # λ √n, far above the threshold of even the local methods


@dataclass(frozen=True)
class Noise:
    """The noise of a sampled run. Whatever it is, λ is in units of the deviation of one Y_U, as on the slides."""

    name: str
    law: Any = "gaussian"
    variance: float = 1
    symmetric: bool = True

    def model(self, n: int, order: int, lam: float) -> Ensemble:
        """Y = λ x^⊗p + Z at variance 1, with x uniform on {±1}^n."""
        if not self.symmetric:  # Y_U is then the average of p! independent entries
            lam /= sqrt(factorial(order))
        return Ensemble(n=n, order=order, snr=lam * n ** (order / 4), noise=self.law, symmetric=self.symmetric)

    def rescaled(self, run: Callable[..., Any]) -> Callable[..., Any]:
        """A method or a test that is given the draws of `model`, brought to this variance."""
        return partial(_on_multiple, run, sqrt(self.variance))


def _on_multiple(run: Callable[..., Any], factor: float, Y: Array, rng: np.random.Generator) -> Any:
    """The result of a method or a test on factor · Y."""
    return run(factor * Y, rng)


GAUSSIAN = Noise("Gaussian noise")
SIGNS = Noise("±1/3 noise", law="rademacher", variance=1 / 9)
ASYMMETRIC = Noise("asymmetric Gaussian noise of variance 9", variance=9, symmetric=False)
LIGHT_NOISES = (GAUSSIAN, SIGNS, ASYMMETRIC)


@dataclass(frozen=True)
class Runs:
    """Trials of one method on tensors of one shape, at a strength that each use names."""

    estimator: Estimator
    n: int
    order: int
    trials: int
    noise: Noise = GAUSSIAN

    def overlaps(self, lam: float, rng: np.random.Generator) -> Array:
        """The overlap with the spike, in each trial."""
        model = self.noise.model(self.n, self.order, lam)
        return overlaps_of(self.noise.rescaled(self.estimator), model, trials=self.trials, rng=rng)

    def succeed(self, title: str, lam: float, rng: np.random.Generator) -> Evidence:
        """In most trials the overlap exceeds 1/2."""
        return mean_above(self._placed(title), self.overlaps(lam, rng) > SUCCESS, MOSTLY, called="the rate of recovery")

    def fail(self, title: str, lam: float, rng: np.random.Generator) -> Evidence:
        """In most trials it does not."""
        return mean_below(self._placed(title), self.overlaps(lam, rng) > SUCCESS, MOSTLY, called="the rate of recovery")

    def _placed(self, title: str) -> str:
        return f"{title} (n = {self.n}, p = {self.order}, {self.noise.name})"


def tensor_power(x: Array, order: int) -> Array:
    """x^⊗p."""
    return reduce(np.multiply.outer, [x] * order)


def finds_the_spike(n: int, order: int, level: int, *, rng: np.random.Generator) -> Comparison:
    """On Y = x^⊗p the Kikuchi method returns ±x."""
    x = np.array(signs(n, rng), dtype=float)
    estimate = est.recover(tensor_power(x, order), "kikuchi", rng=rng, level=level)
    return close(est.overlap(estimate, x), 1)


def same_direction(found: Array, expected: Array, tolerance: float) -> Comparison:
    """Two vectors are equal up to their lengths and a sign."""
    sign = np.sign(found @ expected)
    return close(sign * found / np.linalg.norm(found), expected / np.linalg.norm(expected), tolerance)


def method_is_literal(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On asymmetric data of no special scale, the Kikuchi method gives `brute.kikuchi_estimate` of their averages."""
    tensor, _ = est.spiked_tensor(n, order, lam=_LITERAL_LAM, rng=rng)
    value, estimate = brute.kikuchi_estimate(brute.averaged(_LITERAL_SCALE * tensor), n, level)
    found = est.recover(_LITERAL_SCALE * tensor, "kikuchi", rng=rng, level=level, symmetrize=order == 2)
    yield close(found.diagnostics["eigenvalue"], value, LANCZOS_TOLERANCE)
    yield same_direction(found.vector, estimate, _VECTOR_TOLERANCE)


def overlaps_of(estimator: Estimator, ensemble: Ensemble, *, trials: int, rng: np.random.Generator) -> Array:
    """One method's overlap with the spike, in each trial."""
    return overlaps({"method": estimator}, ensemble, trials=trials, rng=rng)["method"]


def overlap_curves(
    methods: Mapping[str, Estimator], ensembles: Sequence[Ensemble], *, trials: int, rng: np.random.Generator
) -> list[Series]:
    """Each method's mean overlap against λ n^(p/4), on shared instances. A key is "method" or "method, variant"."""
    snrs = [ensemble.snr for ensemble in ensembles]
    runs = [overlaps(methods, ensemble, trials=trials, rng=rng) for ensemble in ensembles]
    curves = []
    for key in methods:
        name, _, variant = key.partition(", ")
        curves.append(Series.of_means(variant, snrs, [run[key] for run in runs], subject=name))
    return curves


def measured_threshold(estimator: Estimator, n: int, order: int, *, trials: int, rng: np.random.Generator) -> float:
    """The median, over draws of the noise and the start, of the λ at which bisection finds the overlap 1/2."""
    thresholds = []
    for trial in plan_trials(GAUSSIAN.model(n, order, lam=0), trials=trials, rng=rng):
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
