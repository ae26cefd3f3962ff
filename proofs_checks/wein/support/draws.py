"""Random inputs for the exact checks, and the matrix of pure noise. Values follow the order of `brute.sets`."""

from itertools import product
from math import comb
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import KikuchiOperator
from estimators.models.noise import as_prior

from . import brute

# So varied that two different sums hardly ever agree, and so small that floats hold every sum exactly.
_LARGEST_DATUM = 99
_LARGEST_COORDINATE = 9


def signs(n: int, rng: np.random.Generator) -> list[int]:
    """A uniform x in {±1}^n."""
    return rng.choice([-1, 1], n).tolist()


def integer_data(n: int, order: int, rng: np.random.Generator) -> Array:
    """An integer Y_U for each set U of size p."""
    return rng.integers(-_LARGEST_DATUM, _LARGEST_DATUM + 1, comb(n, order))


def integer_vector(n: int, level: int, rng: np.random.Generator) -> Array:
    """An integer v_S for each set S of size l."""
    return rng.integers(-_LARGEST_COORDINATE, _LARGEST_COORDINATE + 1, comb(n, level))


def gaussian_data(n: int, order: int, rng: np.random.Generator) -> brute.Data:
    """{U: Y_U}, with independent standard Gaussians."""
    return brute.on_sets(n, order, rng.standard_normal(comb(n, order)))


def noise_matrix(
    n: int, order: int, level: int, *, noise: Any = "gaussian", rng: np.random.Generator
) -> KikuchiOperator:
    """M for independent Y_U of mean 0 and variance 1."""
    values = as_prior(noise).sample(comb(n, order), rng)
    return est.kikuchi_operator(values, level, n=n, order=order)


def every_noise_matrix(n: int, order: int, level: int, *, law: est.FiniteLaw) -> tuple[Array, Array]:
    """M for every outcome of independent Y_U of a finite law, and the chance of each."""
    indicators = np.eye(comb(n, order))
    A = np.array([est.kikuchi_operator(Y, level, n=n, order=order).toarray() for Y in indicators])
    outcomes = np.array(list(product(range(len(law.values)), repeat=len(A))))
    chances = np.array(law.probabilities, dtype=float)[outcomes].prod(axis=1)
    return np.tensordot(law.values[outcomes], A, axes=1), chances
