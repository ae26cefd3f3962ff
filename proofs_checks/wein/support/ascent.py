"""The local methods, a step at a time from their definitions. The slides only name them.

Each takes a symmetric tensor and returns its last vector, with the diagnostics that the method of that name reports.
All of them climb H(v) = ⟨Y, v^⊗p⟩, and draw their random numbers in the order in which that method does.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import factorial, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array

Outcome = tuple[Array, dict[str, Any]]
Landscape = Callable[[Array], tuple[float, Array]]  # v -> its height, and a multiple of the gradient

SETTLED = 1e-9  # a shorter step of a unit vector ends a search
FIRST_RATE = 0.5  # of a gradient step
LEVEL = 1e-13  # a relative drop in height that is only rounding
RADII = 8  # the stages of replicated descent
WEAKEST_FIELD = 1e-3  # the least μ that AMP's posterior is given
NODES = 3  # of Gauss-Hermite quadrature in each coordinate, which is then exact up to order 5
DIFFERENCE = 1e-5  # the step of a numerical derivative


def unit(v: Array) -> Array:
    """v / ‖v‖."""
    return v / np.linalg.norm(v)


def field(Y: Array, v: Array) -> Array:
    """Y(·, v, ..., v), which is the gradient of H over p."""
    while Y.ndim > 1:
        Y = Y @ v
    return Y


def landscape_of(Y: Array, v: Array) -> tuple[float, Array]:
    """H(v) and the field at v."""
    return float(field(Y, v) @ v), field(Y, v)


def power(Y: Array, rng: np.random.Generator, *, restarts: int, steps: int) -> Outcome:
    """v ← Y(·, v, ..., v) + s v, normalized. For odd p, s = 0; for even p it is the deepest −H so far, if positive."""
    guesses = [unit(start) for start in rng.standard_normal((restarts, len(Y)))]
    shifts = [0.0] * restarts
    taken, converged = 0, False
    while taken < steps and not converged:
        moves = []
        for i, v in enumerate(guesses):
            height, gradient = landscape_of(Y, v)
            if Y.ndim % 2 == 0:
                shifts[i] = max(shifts[i], -height)
            guesses[i] = unit(gradient + shifts[i] * v)
            moves.append(np.linalg.norm(guesses[i] - v))
        taken += 1
        converged = bool(max(moves) <= SETTLED)
    best = max(guesses, key=lambda v: field(Y, v) @ v)
    return best, {"value": field(Y, best) @ best, "steps": taken, "converged": converged}


def climb(landscape: Landscape, v: Array, *, steps: int, order: int) -> Outcome:
    """Step along the tangential part of the unit gradient, and halve the rate in place of any step that descends."""
    if order % 2 == 1 and landscape(v)[0] < 0:  # −v is the same estimate, and stands higher
        v = -v
    height, gradient = landscape(v)
    rate = FIRST_RATE
    for _ in range(steps):
        direction = unit(gradient)
        move = rate * (direction - (direction @ v) * v)
        if np.linalg.norm(move) <= SETTLED:
            return v, {"value": height, "converged": True}
        if landscape(unit(v + move))[0] >= height - LEVEL * abs(height):
            v = unit(v + move)
            height, gradient = landscape(v)
        else:
            rate /= 2
    return v, {"value": height, "converged": False}


def gradient(Y: Array, rng: np.random.Generator, *, restarts: int, steps: int) -> Outcome:
    """Climb H from each random start, and keep the highest."""
    starts = rng.standard_normal((restarts, len(Y)))
    climbs = [climb(partial(landscape_of, Y), unit(start), steps=steps, order=Y.ndim) for start in starts]
    return max(climbs, key=lambda outcome: outcome[1]["value"])


def gaussian_nodes(n: int) -> tuple[Array, Array]:
    """Points and weights that average a polynomial of low degree exactly over N(0, I / n)."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(NODES)
    points = np.array(list(product(nodes, repeat=n))) / sqrt(n)
    return points, np.prod(list(product(weights / weights.sum(), repeat=n)), axis=1)


def mean_landscape(Y: Array, r: float, offsets: Array, weights: Array, v: Array) -> tuple[float, Array]:
    """The weighted means of H and of the field over the replicas r v + √(1 − r²) u."""
    replicas = r * v + sqrt(1 - r**2) * offsets
    fields = np.array([field(Y, replica) for replica in replicas])
    return float(weights @ (fields * replicas).sum(axis=1)), weights @ fields


def replicated_gradient(Y: Array, rng: np.random.Generator, *, replicas: int | None, steps: int) -> Outcome:
    """Climb the replicas' mean at r = (k/8)² for k = 1 to 7, a sixteenth of the steps each, and then H for half.

    The u are N(0, I / n): infinitely many, or an even number of them in opposite pairs.
    """
    n = len(Y)
    v = unit(rng.standard_normal(n))
    if replicas is None:
        offsets, weights = gaussian_nodes(n)
    else:
        every_other = rng.standard_normal((replicas, n))[::2] / sqrt(n)
        offsets, weights = np.vstack([every_other, -every_other]), np.full(replicas, 1 / replicas)
    for k in range(1, RADII):
        smoothed = partial(mean_landscape, Y, (k / RADII) ** 2, offsets, weights)
        v, _ = climb(smoothed, v, steps=steps // (2 * RADII), order=Y.ndim)
    return climb(partial(landscape_of, Y), v, steps=steps // 2, order=Y.ndim)


def langevin(Y: Array, rng: np.random.Generator, *, temperature: float, step: float, steps: int) -> Outcome:
    """dv = ∇E dt / n + √(2T dt / n) dB on the sphere, for E = √(n / p!) H / rms(Y); the mean of the last quarter.

    A step lasts dt = step / (1 + step ‖∇E‖ / n), so that a steep slope cannot overshoot.
    """
    n, p = len(Y), Y.ndim
    energy_per_height = sqrt(n / factorial(p)) / np.sqrt(np.mean(Y**2))
    v = unit(rng.standard_normal(n))
    path = []
    for _ in range(steps):
        if p % 2 == 1 and field(Y, v) @ v < 0:
            v = -v
        force = energy_per_height * p * field(Y, v) / n
        dt = step / (1 + step * np.linalg.norm(force))
        drift = dt * (force - (force @ v) * v)
        v = unit(v + drift + sqrt(2 * temperature * dt / n) * rng.standard_normal(n))
        path.append(v)
    total = np.zeros(n)
    for v in path[3 * steps // 4 :]:
        total += v if total @ v >= 0 else -v
    return unit(total), {"value": field(Y, unit(total)) @ unit(total)}


def posterior_mean(prior: est.FiniteLaw | str, mu: float, h: Array) -> Array:
    """E[x | μ x + N(0, 1) = h], by Bayes' rule. For the Gaussian prior it is μ h / (1 + μ²)."""
    if not isinstance(prior, est.FiniteLaw):
        return mu * h / (1 + mu**2)
    likelihoods = np.exp(-((h[:, None] - mu * prior.values) ** 2) / 2)
    joint = likelihoods * np.array(prior.probabilities, dtype=float)
    return joint @ prior.values / joint.sum(axis=1)


def amp(Y: Array, rng: np.random.Generator, *, prior: est.FiniteLaw | str, steps: int) -> Outcome:
    """h = Y(·, m, ..., m) / (rms(Y) √((p − 1)! n^(p − 1))) − (p − 1) ⟨dm/dh⟩ ⟨m m_before⟩^(p − 2) m_before.

    The next m is the posterior mean at μ² = ⟨h²⟩ − 1, scaled so that ⟨m²⟩ = 1. Brackets are means over coordinates.
    """
    n, p = len(Y), Y.ndim
    deviation = np.sqrt(np.mean(Y**2) * factorial(p - 1) * n ** (p - 1))
    m = sqrt(n) * unit(rng.standard_normal(n))
    before, slope = np.zeros(n), 0.0
    taken, mu = 0, 0.0
    while taken < steps and np.sqrt(np.mean((m - before) ** 2)) > SETTLED:
        h = field(Y, m) / deviation - (p - 1) * slope * np.mean(m * before) ** (p - 2) * before
        mu = sqrt(max(np.mean(h**2) - 1, 0))
        denoise = partial(posterior_mean, prior, max(mu, WEAKEST_FIELD))
        size = np.sqrt(np.mean(denoise(h) ** 2))
        slope = np.mean(denoise(h + DIFFERENCE) - denoise(h - DIFFERENCE)) / (2 * DIFFERENCE * size)
        before, m = m, denoise(h) / size
        taken += 1
    return m, {"steps": taken, "field_strength": mu}
