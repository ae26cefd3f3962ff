"""The second moment of a tensor family of any width and length, bracketed by two transfer matrices.

For a +-1 spike, E[P^2] / E[P x at the roots]^2 is the sum, over the edge sets F of a random copy alpha, of
lam^(-2|F|) times the chance that a random copy beta contains F. Asking beta to hold F in the same layers as alpha does
gives a lower bound, which factors level by level. A component of F that nothing pins down may also sit in any other
of the L layers; each such component adds at least 2 to 2r - pk, which gives the upper bound.

A spike with E x^4 = Gamma multiplies each term by the mean of Gamma^h, where h counts the vertices that the copies
share outside F. Given F, h is hypergeometric. With V free vertices among n, Hoeffding's comparison with the binomial
law bounds that mean by (1 + (Gamma - 1) V/n)^V, and for the empty F it is at least 1 + (Gamma - 1) V^2/n.

Everything is in logarithms, since the factors reach n^(p v).
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from math import exp, factorial, log, log1p, perm
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from estimators.core.inputs import Array
from estimators.core.limits import afford

from .levels import Definition, beside_each_level

_LARGEST_LOG = 700  # exp overflows a float just below 710


class Bracket(NamedTuple):
    """Two bounds on E[P^2] / E[P x at the roots]^2. For an open family that is 1 over the squared correlation."""

    low: float
    high: float


def ratio_bracket(definition: Definition, n: int, lam_squared: Any, fourth: int = 1) -> Bracket:
    """Bounds on E[P^2] / E[P x at the roots]^2, if E x^4 = `fourth`.

    It needs two layers or more, and costs about width^3.

    >>> from proofs_checks.ding_hopkins_steurer.support.tensors.levels import recovery
    >>> [round(1 / ratio, 3) for ratio in ratio_bracket(recovery(3, 40), 10**16, 1e-24)]  # 1 - 1 / (2 n^3 lam^4)
    [0.5, 0.5]
    """
    layer_count = len(definition.joins)
    if n < definition.vertices or layer_count < 2:
        raise ValueError(f"the bracket needs two layers and n >= {definition.vertices}")
    afford("the bracket", memory=80 * definition.order * definition.width**3, instead="use a smaller width")
    edge = -log(lam_squared)
    low = _log_total(definition, vertex=-log(n - definition.roots), edge=edge)

    # The upper bound pays L^(r - pk/2) for the components that may move.
    moving_vertex = log(layer_count) - log(n - definition.vertices + 1)
    moving_edge = edge - definition.order / 2 * log(layer_count)
    high = _log_total(definition, vertex=moving_vertex, edge=moving_edge)
    if not definition.closed:  # a component through every layer lowers 2r - pk by one for each root
        spanning = _log_total(definition, vertex=moving_vertex, edge=moving_edge, least=1)
        high = np.logaddexp(high, log(layer_count - 1) + spanning)

    free, from_spike = sum(definition.free), spike_excess(definition, n, fourth)
    high += free * log1p(from_spike / free)
    return Bracket(exp(min(low, _LARGEST_LOG)) + from_spike, exp(min(high, _LARGEST_LOG)))


def spike_excess(definition: Definition, n: int, fourth: int) -> float:
    """(Γ − 1) V² / (n − roots), for V free vertices: at any λ, the ratio of moments exceeds 1 by this much or more."""
    return (fourth - 1) * sum(definition.free) ** 2 / (n - definition.roots)


@lru_cache(maxsize=128)
def bracket_at(definition: Definition, *, n: int, c: float | Fraction, fourth: int = 1) -> Bracket:
    """The bounds of `ratio_bracket` at λ = c n^(−p/4)."""
    lam_squared = float(c) ** 2 * float(n) ** (-definition.order / 2)
    return ratio_bracket(definition, n, lam_squared, fourth)


def log_share(definition: Definition, edges: Sequence[int], vertices: Sequence[int]) -> float:
    """The log of (n - roots)_r times the mean number of edge sets with this profile that two random copies both hold,
    in the same layers. It is free of n."""
    beside = beside_each_level(edges, closed=definition.closed)
    of_levels = sum(
        _log_level(definition, t, before=before, after=after, r=vertices[t]) for t, (before, after) in enumerate(beside)
    )
    of_layers = sum(_log_layer(definition, k) for k in edges)
    return float(of_levels + of_layers)


def rootless_variance(length: int, n: int, lam: Any) -> Any:
    """At order 3 and width 3, a part of Var <P, x> / (E <P, x>)^2 for a +-1 spike, and so a lower bound on it.

    It comes from the edge sets that take two edges of every layer and no root. What is left of a copy has width 1.
    """
    layer_count, inner_pairs = 2 * length - 1, length - 1
    # Each count is that of Lemma B.14: (2v)! fillings for each layer, over the orders within the levels and over a 2
    # for each free vertex of an end level.
    set_vertices = 6 * length - 3
    set_symmetries = 2**3 * factorial(2) * (factorial(2) * factorial(4)) ** inner_pairs
    sets = Fraction(factorial(4) ** layer_count, set_symmetries) * perm(n, set_vertices)

    completions = 2**inner_pairs * perm(n - set_vertices, 3 * length - 1)

    copy_symmetries = 2**4 * factorial(3) * (factorial(3) * factorial(6)) ** inner_pairs
    copies = Fraction(factorial(6) ** layer_count, copy_symmetries) * perm(n, 9 * length - 4)

    shared_edges = 2 * layer_count
    return sets * (completions / copies) ** 2 / lam ** (2 * shared_edges)


def _log_total(definition: Definition, *, vertex: float, edge: float, least: int = 0) -> float:
    """The log of the sum over profiles with every k_t >= `least`, given the log weight of a vertex and of an edge."""
    k = np.arange(definition.width + 1)
    layer = np.where(k >= least, _log_layer(definition, k) + edge * k, -np.inf)
    # Four levels show every kind there is: the first, an odd one, an even one and the last.
    short = replace(definition, blocks=definition.blocks[:2] * 2)

    def level(t: int) -> Array:
        """From the k before level t of the short family to the k after it, summed over r."""
        table = _level_table(short, t)
        r = np.arange(table.shape[2])
        return _log_sum(table + vertex * r, axis=2)

    if definition.closed:
        period = 1 if definition.order % 2 == 0 else 2
        one_period = reduce(_log_product, [level(t) + layer for t in range(period)])
        ring = _log_power(one_period, len(definition.blocks) // period)
        return float(_log_sum(np.diag(ring), axis=0))
    first = level(0)[:1] + layer  # no edge comes before it
    inner = [level(1) + layer, level(2) + layer] * (definition.length - 1)
    last = level(3)[:, :1]  # and none after it
    return float(reduce(_log_product, [first, *inner, last])[0, 0])


@lru_cache(maxsize=16)
def _level_table(definition: Definition, t: int) -> Array:
    """`_log_level` for every k before the level, k after it, and r."""
    counts = definition.width + 1
    before, after, r = np.ogrid[:counts, :counts, : definition.free[t] + 1]
    return _log_level(definition, t, before=before, after=after, r=r)


def _log_layer(definition: Definition, k: Any) -> Any:
    """The ways to pick k of alpha's edges, times the chance that beta has them if their vertices are in its levels."""
    v = definition.width
    slot_choices = sum(_log_falling(block * v, block * k) for block in definition.blocks[:2])
    return _log_choose(v, k) + _log_falling(v, k) - slot_choices


def _log_level(definition: Definition, t: int, *, before: Any, after: Any, r: Any) -> Any:
    """The chance that the picked edges touch r free vertices of level t, times the ways for beta to put them there."""
    block, free = definition.blocks[t], definition.free[t]
    slots = block * definition.width
    a, b = block * before, block * after  # the slots that the picked edges of the two layers fill
    if t not in definition.ends:
        # Hypergeometric: a set of b vertices has a + b - r in common with a set of a.
        chance = _log_choose(a, a + b - r) + _log_choose(slots - a, r - a) - _log_choose(slots, b)
        return chance + _log_falling(free, r)

    # An end has one layer beside it. Each of the r vertices fills one of its two slots there, or both.
    filled = np.maximum(a, b)
    ways = []
    for by_root in (0, 1) if t in definition.rooted_ends else (0,):
        twice = filled - by_root - r
        once = r - twice
        ways.append(_log_choose(r, twice) + once * log(2))
    chance = reduce(np.logaddexp, ways) + _log_choose(free, r) - _log_choose(slots, filled)
    return chance + _log_falling(free, r) + r * log(2)


def _log_falling(m: Any, k: Any) -> Any:
    """log (m)_k, the falling factorial."""
    return gammaln(m + 1) - gammaln(m - k + 1)  # gammaln is +inf at 0, -1, ..., which gives the zeros


def _log_choose(m: Any, k: Any) -> Any:
    """log C(m, k)."""
    return _log_falling(m, k) - gammaln(k + 1)


def _log_sum(values: Array, axis: int) -> Array:
    """The log of a sum along an axis, from the logs of its terms."""
    return np.logaddexp.reduce(values, axis=axis)


def _log_product(A: Array, B: Array) -> Array:
    """The matrix product, with every entry given and returned as a log."""
    return _log_sum(A[:, :, None] + B, axis=1)


def _log_power(A: Array, exponent: int) -> Array:
    """A matrix power in logs, by repeated squaring."""
    if exponent == 1:
        return A
    even_part = _log_power(_log_product(A, A), exponent // 2)
    return even_part if exponent % 2 == 0 else _log_product(even_part, A)
