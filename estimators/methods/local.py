"""Local ascent of H(v) = <Y, v^(p)> on the unit sphere. Each step is one pass over Y; none depends on its scale."""

from collections.abc import Callable
from functools import partial
from math import comb, factorial, sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array, integer, real
from ..core.limits import afford
from ..data.results import Recovery
from ..models.laws import Gaussian
from .contraction import SETTLED, contract, dots, lengths, normalize, root_mean_square, starts

Landscape = Callable[[Array], tuple[Array, Array]]  # rows v -> their heights (a column) and gradients (up to a factor)

_FIRST_RATE = 0.5  # of a gradient step, as a share of the unit gradient
_LEVEL = 1e-13  # a relative drop in height that is only rounding
_RADII = 8  # stages by which the replicas close in on their center


def power(Y: Array, *, rng: np.random.Generator, start: Any = None, restarts: int = 10, steps: int = 100) -> Recovery:
    """Repeat v <- Y(., v, ..., v) from `start`, or from `restarts` random points at once, and keep the highest.

    At even orders the plain step also settles in minima, so v times the deepest -H seen so far is added to it.
    """
    V = starts(Y, start, restarts=restarts, steps=steps, rng=rng)
    Y, scale = np.ascontiguousarray(Y), root_mean_square(Y)
    shift = np.zeros((len(V), 1))
    taken, moved = 0, np.inf
    G = contract(Y, V) / scale
    while taken < steps and moved > SETTLED:
        if Y.ndim % 2 == 0:
            shift = np.maximum(shift, -dots(G, V))
        V, previous = normalize(G + shift * V), V
        G = contract(Y, V) / scale
        moved = lengths(V - previous).max()
        taken += 1
    return _highest(V, dots(G, V) * scale, steps=taken, converged=bool(moved <= SETTLED))


def gradient(
    Y: Array, *, rng: np.random.Generator, start: Any = None, restarts: int = 10, steps: int = 200
) -> Recovery:
    """Gradient descent on -H along the sphere, from `start` or from `restarts` random points at once."""
    V = starts(Y, start, restarts=restarts, steps=steps, rng=rng)
    Y, scale = np.ascontiguousarray(Y), root_mean_square(Y)
    V, heights, converged = _climb(partial(_bare, Y, scale), V, steps, odd=Y.ndim % 2 == 1)
    return _highest(V, heights * scale, converged=converged)


def replicated_gradient(
    Y: Array, *, rng: np.random.Generator, start: Any = None, replicas: int | None = None, steps: int = 200
) -> Recovery:
    """Climb the mean height of replicas r v + sqrt(1 - r^2) u, with u ~ N(0, I / n), as r rises to 1.

    Averaging irons out the noise (Biroli, Cammarota and Ricci-Tersenghi). By default the replicas are infinitely
    many: their mean is then a sum of partial traces of Y, and costs no more than one replica.
    """
    V = starts(Y, start, restarts=1, steps=steps, rng=rng)
    n, odd = len(Y), Y.ndim % 2 == 1
    Y, scale = np.ascontiguousarray(Y), root_mean_square(Y)
    traces = [Y]
    while traces[-1].ndim > 2:
        traces.append(np.trace(traces[-1]) / n)
    if replicas is not None:
        cost = 2 * Y.size * integer("replicas", replicas)
        afford(f"{replicas} replicas", flops=cost * steps, memory=8 * cost // n, instead="use replicas=None")
        U = rng.standard_normal((replicas, n)) / sqrt(n)
        U[1::2] = -U[: replicas - 1 : 2]  # opposite pairs cancel the odd powers of u

    def smoothed(r: float, V: Array) -> tuple[Array, Array]:
        """The `Landscape` of the replicas' mean, at this r."""
        s, p = sqrt(1 - r * r), Y.ndim
        if replicas is not None:
            heights, G = _bare(Y, scale, r * V + s * U)
            return heights.mean(axis=0, keepdims=True), G.mean(axis=0, keepdims=True)
        # Averaging u over 2k of the p slots pairs them up, and each pair takes one trace.
        weights = np.array([comb(p, 2 * k) * Gaussian.moment(2 * k) * s ** (2 * k) for k in range(len(traces))])
        G = np.vstack([contract(T, r * V) / scale for T in traces])
        degrees = [T.ndim for T in traces]
        return dots(weights[None] @ G, r * V), (weights * degrees)[None] @ G

    # Half of the steps go to the stages, and half to the bare landscape.
    for stage in range(1, _RADII):
        r = (stage / _RADII) ** 2
        V, _, _ = _climb(partial(smoothed, r), V, steps // (2 * _RADII), odd=odd)
    V, heights, converged = _climb(partial(_bare, Y, scale), V, steps // 2, odd=odd)
    return _highest(V, heights * scale, converged=converged)


def langevin(
    Y: Array,
    *,
    rng: np.random.Generator,
    start: Any = None,
    temperature: float = 1.0,
    step: float = 0.05,
    steps: int = 400,
) -> Recovery:
    """Diffuse on the sphere toward the law exp(E / temperature), and average the last quarter of the path.

    E = sqrt(n / p!) H / rms(Y) has variance n under pure noise, so the temperature is in the units of the spherical
    spin glass, which for p >= 3 freezes only below 1. Temperature 0 is gradient flow.
    """
    if real("temperature", temperature) < 0:
        raise ValueError(f"temperature must not be negative; got {temperature}")
    V = starts(Y, start, restarts=1, steps=steps, rng=rng)
    n, p, step = len(Y), Y.ndim, real("step", step, above=0)
    Y, scale = np.ascontiguousarray(Y), root_mean_square(Y)
    mean = np.zeros_like(V)
    for t in range(steps):
        height, G = _bare(Y, scale, V)
        if p % 2 and height < 0:  # -v is the same estimate, and stands higher
            V, height = -V, -height
        rate = step * p / sqrt(n * factorial(p))
        rate /= 1 + rate * lengths(G).item()  # tamed, so that a strong spike cannot overshoot
        time = rate * sqrt(n * factorial(p)) / p
        drift = rate * (G - height * V)
        diffusion = sqrt(2 * time * temperature / n) * rng.standard_normal(n)
        V = normalize(V + drift + diffusion)
        if t >= 3 * steps // 4:
            mean += V if dots(mean, V) >= 0 else -V
    mean = normalize(mean)
    return _highest(mean, _bare(Y, scale, mean)[0] * scale)


def _bare(Y: Array, scale: float, V: Array) -> tuple[Array, Array]:
    """The `Landscape` of H / scale itself."""
    G = contract(Y, V) / scale
    return dots(G, V), G


def _climb(landscape: Landscape, V: Array, steps: int, odd: bool) -> tuple[Array, Array, bool]:
    """Each row steps along its tangential gradient; a step that would descend is halved instead of taken."""
    heights, G = landscape(V)
    if odd:  # H(-v) = -H(v), with the same gradient
        V, heights = np.where(heights < 0, -V, V), np.abs(heights)
    rate = np.full((len(V), 1), _FIRST_RATE)
    for _ in range(steps):
        move = rate * (G - dots(G, V) * V) / lengths(G)
        if lengths(move).max() <= SETTLED:
            return V, heights, True
        trial = normalize(V + move)
        reached, slope = landscape(trial)
        up = reached >= heights - _LEVEL * np.abs(heights)
        V = np.where(up, trial, V)
        heights = np.where(up, reached, heights)
        G = np.where(up, slope, G)
        rate = np.where(up, rate, rate / 2)
    return V, heights, False


def _highest(V: Array, heights: Array, **diagnostics: Any) -> Recovery:
    best = heights.argmax()
    return Recovery(V[best], diagnostics={"value": float(heights[best, 0]), **diagnostics})
