"""Sampled runs of the recovery methods, and their curves."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import comb, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import KikuchiOperator
from estimators.models.noise import as_prior
from verify.harness import Series, interval

Options = Mapping[str, Any]  # the keywords of `recover`

_BISECTIONS = 7


def overlaps(
    methods: Mapping[str, Options],
    n: int,
    order: int,
    lams: Sequence[float] | Array,
    trials: int,
    rng: np.random.Generator,
    noise: Any = "gaussian",
    symmetric: bool = True,
) -> dict[str, Array]:
    """For each method, an array of overlaps [lam, trial]. All methods see the same instances."""
    found = {label: np.empty((len(lams), trials)) for label in methods}
    for i, trial in np.ndindex(len(lams), trials):
        T, x = est.spiked_tensor(n, order, float(lams[i]), noise, symmetric=symmetric, rng=rng)
        seed = int(rng.integers(2**63))  # how many numbers a method draws must not change the later instances
        for label, options in methods.items():
            found[label][i, trial] = est.overlap(est.recover(T, rng=seed, **options), x)
    return found


def successes(options: Options, n: int, order: int, lam: Any, trials: int, rng: np.random.Generator) -> Array:
    """Whether the overlap exceeds 1/2, in each trial under Gaussian noise."""
    return overlaps({"": options}, n, order, [float(lam)], trials, rng)[""][0] > 0.5


def curves(x: Sequence[Any] | Array, found: Mapping[str, Array]) -> list[Series]:
    """The mean overlaps, with 95% intervals.

    Each overlap is read to two decimals, which is finer than any interval. Its last digits depend on the processor:
    `auto` works in single precision, and below their thresholds power iteration and AMP amplify rounding errors.
    """
    series = []
    for label, measured in found.items():
        rows = measured.round(2)
        low, high = zip(*map(interval, rows), strict=True)
        series.append(Series(label, list(x), list(rows.mean(axis=1)), low, high))
    return series


def measured_threshold(options: Options, n: int, order: int, trials: int, rng: np.random.Generator) -> float:
    """The median, over draws of the noise and the start, of the lam at which bisection finds overlap 1/2."""
    found = []
    for _ in range(trials):
        W, x = est.spiked_tensor(n, order, 0, symmetric=True, rng=rng)
        spike, seed = reduce(np.multiply.outer, [x] * order), int(rng.integers(2**63))
        low, high = n ** ((1 - order) / 2), 30 / sqrt(n)
        for _ in range(_BISECTIONS):
            lam = sqrt(low * high)
            recovered = est.overlap(est.recover(lam * spike + W, rng=seed, **options), x) > 0.5
            low, high = (low, lam) if recovered else (lam, high)
        found.append(sqrt(low * high))
    return float(np.median(found))


def noise_matrix(n: int, order: int, level: int, rng: np.random.Generator, law: Any = "gaussian") -> KikuchiOperator:
    """The Kikuchi matrix of pure noise."""
    return est.kikuchi_operator(as_prior(law).sample(comb(n, order), rng), level, n=n, order=order)


def spectral_norm(M: KikuchiOperator) -> float:
    return float(np.abs(np.linalg.eigvalsh(M.toarray())[[0, -1]]).max())
