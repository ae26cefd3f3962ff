"""Draws from the numeric layer, for claims about matrices to set beside their exact values."""

from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.trials import Ensemble, Estimator, overlaps

LARGEST_INTEGER = 10**4  # two polynomials of degree d agree on such entries with a chance of about d / 10^4 at most
TO_ORDER_ONE = 4096  # a power of two, so that dividing those integers by it rounds nothing


def overlaps_of(
    estimator: Estimator,
    *,
    n: int,
    snr: float,
    noise: Any,
    trials: int,
    rng: np.random.Generator,
    prior: Any = "rademacher",
) -> Array:
    """One estimator's squared cosines with the spike, on `trials` independent instances."""
    ensemble = Ensemble(n=n, snr=snr, noise=noise, prior=prior)
    return overlaps({"estimator": estimator}, ensemble, trials=trials, rng=rng)["estimator"]


def pure_noise(n: int, noise: Any, rng: np.random.Generator, size: int | None = None) -> Array:
    """A draw of W, or `size` of them."""
    W, _ = est.spiked_matrix(n, snr=0, noise=noise, rng=rng, size=size)
    return W


def upper_entries(Ws: Array) -> Array:
    """The independent entries of each symmetric matrix: those on and above the diagonal."""
    rows, columns = np.triu_indices(Ws.shape[-1])
    return Ws[..., rows, columns]


def matrices(count: int, *, x: Any, lam: Any, noise: Any, rng: np.random.Generator, sigma: Any = 1) -> Array:
    """`count` independent draws of Y = λ x x′ + σ W, for a fixed x."""
    n = len(x)
    snr = float(lam / sigma) * sqrt(n)
    Ys, _ = est.spiked_matrix(n, snr, noise, prior=np.array(x, dtype=float), rng=rng, size=count)
    Ys *= float(sigma)
    return Ys


def walk_entries(count: int, *, length: int, **model: Any) -> Array:
    """`count` independent draws of P₀₁, with the keywords of `matrices`."""
    return est.evaluate(est.walk(length), matrices(count, **model))[:, 0, 1]


def under(noise: str, sigma: Any) -> str:
    """The words for σ times this noise, in a title."""
    return f"under {noise}" if sigma == 1 else f"under {noise} of variance {sigma**2}"


def integer_matrix(n: int, rng: np.random.Generator) -> Array:
    """A symmetric matrix of non-zero integers, on which two different polynomials hardly ever agree."""
    magnitudes = rng.integers(1, LARGEST_INTEGER, (n, n))
    signs = rng.choice([-1, 1], (n, n))
    upper = np.triu(magnitudes * signs)
    return upper + np.triu(upper, 1).T


def with_outlier(Y: Array, size: float) -> Array:
    """Y with the entry between its last two vertices replaced."""
    Y = Y.copy()
    Y[-1, -2] = Y[-2, -1] = size
    return Y
