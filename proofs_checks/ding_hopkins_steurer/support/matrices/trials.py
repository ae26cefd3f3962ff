"""Draws from the numeric layer, for claims about matrices to set beside their exact values."""

from collections.abc import Callable, Mapping
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array

Estimator = Callable[[Array, np.random.Generator], Any]


def method(name: str, **options: Any) -> Estimator:
    return lambda Y, rng: est.recover(Y, name, rng, **options)


def overlaps(
    estimators: Mapping[str, Estimator],
    *,
    n: int,
    snr: float,
    noise: Any,
    trials: int,
    rng: np.random.Generator,
    prior: Any = "rademacher",
) -> dict[str, Array]:
    """Each estimator's overlaps with the spike, all on the same `trials` instances."""
    found: dict[str, list[float]] = {name: [] for name in estimators}
    for _ in range(trials):
        Y, x = est.spiked_matrix(n, snr, noise, prior, rng)
        for name, estimator in estimators.items():
            found[name].append(est.overlap(estimator(Y, rng), x))
    return {name: np.array(values) for name, values in found.items()}


def matrices(x: Any, lam: Any, noise: Any, rng: np.random.Generator, count: int) -> Array:
    """`count` independent draws of Y for a fixed x."""
    return est.spiked_matrix(len(x), float(lam) * sqrt(len(x)), noise, np.array(x, dtype=float), rng, size=count)[0]


def walk_entries(length: int, x: Any, lam: Any, noise: Any, rng: np.random.Generator, count: int) -> Array:
    """`count` independent draws of P_01."""
    return est.evaluate(est.walk(length), matrices(x, lam, noise, rng, count))[:, 0, 1]


def integer_matrix(n: int, rng: np.random.Generator) -> Array:
    """A symmetric matrix of non-zero integers, on which two different polynomials hardly ever agree."""
    upper = np.triu(rng.integers(1, 10**4, (n, n)) * rng.choice([-1, 1], (n, n)))
    return upper + np.triu(upper, 1).T


def with_outlier(Y: Array, size: float) -> Array:
    """Y with the entry between its last two vertices replaced."""
    Y = Y.copy()
    Y[-1, -2] = Y[-2, -1] = size
    return Y
