"""The second moment of a tensor family of any width and length, bracketed by two transfer matrices.

For a +-1 spike, E[P^2] / E[P x at the roots]^2 is the sum, over the edge sets F of a random copy alpha, of
lam^(-2|F|) times the chance that a random copy beta contains F. Asking beta to hold F in the same layers as alpha does
gives a lower bound, which factors level by level. A component of F that nothing pins down may also sit in any other
of the L layers; each such component adds at least 2 to 2r - pk, which gives the upper bound.

Everything is in logarithms, since the factors reach n^(p v).
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache, reduce
from math import exp, log, perm
from typing import Any

import numpy as np
from scipy.special import gammaln

from estimators.core.inputs import Array
from estimators.core.limits import afford

from .levels import Definition


def ratio_bracket(definition: Definition, n: int, lam_squared: Any) -> tuple[float, float]:
    """Bounds on E[P^2] / E[P x at the roots]^2. It needs two layers or more, and costs about width^3.

    >>> from proofs_checks.ding_hopkins_steurer.support.tensors.levels import recovery
    >>> [round(1 / ratio, 3) for ratio in ratio_bracket(recovery(3, 40), 10**16, 1e-24)]  # 1 - 1 / (2 n^3 lam^4)
    [0.5, 0.5]
    """
    if n < definition.vertices or len(definition.joins) < 2:
        raise ValueError(f"the bracket needs two layers and n >= {definition.vertices}")
    afford("the bracket", memory=80 * definition.order * definition.width**3, instead="use a smaller width")
    layers, edge = len(definition.joins), -log(lam_squared)
    low = _chain(definition, -log(n - definition.roots), edge)
    moving = (definition, log(layers) - log(n - definition.vertices + 1), edge - definition.order / 2 * log(layers))
    high = _chain(*moving)
    if definition.roots:  # a component through every layer lowers 2r - pk by one for each root
        high = np.logaddexp(high, log(layers - 1) + _chain(*moving, least=1))
    return exp(min(low, 700)), exp(min(high, 700))


def log_share(definition: Definition, edges: Sequence[int], vertices: Sequence[int]) -> float:
    """The log of (n - roots)_r times the mean number of edge sets with this profile that two random copies both hold,
    in the same layers. It is free of n."""
    k = [edges[-1], *edges] if not definition.roots else [0, *edges, 0]
    levels = sum(_level(definition, t, k[t], k[t + 1], r) for t, r in enumerate(vertices))
    return float(levels + sum(_layer(definition, count) for count in edges))


def detached_variance(length: int, n: int, lam: Any) -> Any:
    """At order 3 and width 3, a part of Var <P, x> / (E <P, x>)^2 for a +-1 spike, and so a lower bound on it.

    It comes from the edge sets that take two edges of every layer and no root. What is left of a copy has width 1.
    """
    layers, inner, used = 2 * length - 1, length - 1, 6 * length - 3
    sets = Fraction(24**layers, 2**3 * 2 * 48**inner) * perm(n, used)
    completions = 2**inner * perm(n - used, 3 * length - 1)
    copies = Fraction(720**layers, 2**4 * 6 * 4320**inner) * perm(n, 9 * length - 4)
    return sets * (completions / copies) ** 2 / lam ** (4 * layers)


def _chain(definition: Definition, vertex: float, edge: float, least: int = 0) -> float:
    """The log of the sum over profiles with every k_t >= `least`, given the log weight of a vertex and of an edge."""
    k = np.arange(definition.width + 1)
    layer = np.where(k >= least, _layer(definition, k) + edge * k, -np.inf)

    @cache
    def step(t: int) -> Array:
        table = _table(Definition(definition.blocks[:2] * 2, definition.width, definition.roots), t)
        return _log_sum(table + vertex * np.arange(table.shape[2]), 2)

    last = len(definition.blocks) - 1
    if definition.roots:
        inner = [step(2 - t % 2) + layer for t in range(1, last)]
        return float(reduce(_times, [*inner, step(3)[:, :1]], step(0)[:1] + layer)[0, 0])
    period = reduce(_times, [step(t) + layer for t in range(1 + definition.order % 2)])
    return float(_log_sum(np.diag(_power(period, (last + 1) // (1 + definition.order % 2))), 0))


@lru_cache(maxsize=16)
def _table(definition: Definition, t: int) -> Array:
    counts = definition.width + 1
    return _level(definition, t, *np.ogrid[:counts, :counts, : definition.free[t] + 1])


def _layer(definition: Definition, k: Any) -> Any:
    """The ways to pick k of alpha's edges, times the chance that beta has them if their vertices are in its levels."""
    v = definition.width
    return _choose(v, k) + _falling(v, k) - sum(_falling(block * v, block * k) for block in definition.blocks[:2])


def _level(definition: Definition, t: int, before: Any, after: Any, r: Any) -> Any:
    """The chance that the picked edges touch r free vertices of level t, times the ways for beta to put them there."""
    block, free = definition.blocks[t], definition.free[t]
    slots, a, b = block * definition.width, block * before, block * after
    if t not in definition.ends:
        return _choose(a, a + b - r) + _choose(slots - a, r - a) - _choose(slots, b) + _falling(free, r)
    a = np.maximum(a, b)
    ways = [_choose(r, a - root - r) + (2 * r - a + root) * log(2) for root in range(slots - 2 * free + 1)]
    return reduce(np.logaddexp, ways) + _choose(free, r) - _choose(slots, a) + _falling(free, r) + r * log(2)


def _falling(m: Any, k: Any) -> Any:
    return gammaln(m + 1) - gammaln(m - k + 1)  # gammaln is +inf at 0, -1, ..., which gives the zeros


def _choose(m: Any, k: Any) -> Any:
    return _falling(m, k) - gammaln(k + 1)


def _log_sum(values: Array, axis: int) -> Array:
    return np.logaddexp.reduce(values, axis=axis)


def _times(A: Array, B: Array) -> Array:
    return _log_sum(A[:, :, None] + B, 1)


def _power(A: Array, exponent: int) -> Array:
    if exponent == 1:
        return A
    half = _power(_times(A, A), exponent // 2)
    return _times(half, A) if exponent % 2 else half
