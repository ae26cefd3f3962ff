"""Approximate message passing, for matrices and tensors."""

from math import factorial, sqrt
from typing import Any

import numpy as np
from scipy.special import softmax

from ..core.inputs import Array
from ..data.results import Recovery
from ..models.laws import FiniteLaw, Gaussian, Law
from ..models.noise import as_prior
from .contraction import SETTLED, contract, root_mean_square, starts

_WEAKEST = 1e-3  # the least mu that the posterior is given: as mu falls to 0, every posterior mean turns linear


def amp(
    Y: Array, *, rng: np.random.Generator, start: Any = None, prior: str | Law = "gaussian", steps: int = 100
) -> Recovery:
    """h <- Y(., m, ..., m) / (rms(Y) sqrt((p - 1)! n^(p - 1))) - Onsager term; m <- E[x | h], scaled to norm sqrt(n).

    The Onsager term, (p - 1) <dm/dh> <m m_before>^(p - 2) m_before, leaves h distributed as mu x + N(0, I) when the
    noise has light tails and one variance. So mu^2 = <h^2> - 1, and neither lam nor the scale of Y need be known.
    The Gaussian prior suits any spike; a finite one, such as "rademacher", does better when it is the true one.
    """
    law = as_prior(prior)
    if not isinstance(law, Gaussian | FiniteLaw):
        raise ValueError(f"AMP needs a Gaussian prior or one of finite support, not {law}")
    n, p = len(Y), Y.ndim
    m = starts(Y, start, restarts=1, steps=steps, rng=rng)[0] * sqrt(n)
    Y, scale = np.ascontiguousarray(Y), root_mean_square(Y) * sqrt(factorial(p - 1))
    before, slope = np.zeros(n), 0.0  # the last m, and <dm/dh>
    mu, taken = 0.0, 0
    while taken < steps and np.linalg.norm(m - before) > SETTLED * sqrt(n):
        onsager = (p - 1) * slope * (m @ before / n) ** (p - 2) * before
        h = contract(Y, m[None] / sqrt(n))[0] / scale - onsager
        mu = sqrt(max(h @ h / n - 1, 0))
        mean, derivative = _posterior(law, h, max(mu, _WEAKEST))
        if not (size := sqrt(mean @ mean / n)):
            raise ValueError("Y sends the messages to zero from this start: try another")
        before, m = m, mean / size
        slope = derivative.mean() / size
        taken += 1
    return Recovery(m, diagnostics={"steps": taken, "field_strength": mu})


def _posterior(law: Gaussian | FiniteLaw, h: Array, mu: float) -> tuple[Array, Array]:
    """E[x | mu x + N(0, 1) = h] and its derivative in h, up to a common factor."""
    if isinstance(law, Gaussian):
        return h, np.ones_like(h)
    x = law.values
    log_prior = np.log(np.array(law.probabilities, dtype=float))
    weights = softmax(log_prior + mu * np.outer(h, x) - (mu * x) ** 2 / 2, axis=1)
    mean = weights @ x
    return mean, mu * (weights @ x**2 - mean**2)
