"""Held-out edges against a uniformly random graph with the same degrees.

In such a graph two edges ab and cd are as likely as ad and cb, provided that neither of those is an edge already. So
what a split gains from the edges as they are, over the edges switched, has mean zero, however dense or uneven the
graph. Modularity does not: it forgets that no two nodes are joined twice.
"""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.graphs import Graph
from .holdout import Score

_PARTNERS = 40_000  # switches tried for a fold, in all
_MOST_EACH = 16  # and at most for one of its edges


class Switches:
    """Random switches among some of a graph's edges. `keys` is `edge_keys(graph)`."""

    def __init__(self, graph: Graph, keys: Array, held: Array, rng: np.random.Generator) -> None:
        n, count = len(graph.labels), len(held)
        self.ends = a, b = graph.all_edges[:, held]
        partners = rng.integers(count, size=(min(max(_PARTNERS // count, 4), _MOST_EACH), count))
        flip = rng.integers(graph.kind.orientations, size=partners.shape)
        self.others = c, d = self.ends[flip, partners], self.ends[1 - flip, partners]
        self.possible = (a != d) & (c != b) & ~_contains(keys, _key(a, d, n)) & ~_contains(keys, _key(c, b, n))

    def terms(self, sides: Array) -> Array:
        """For each edge, how much it favors the split by where it lies."""
        (a, b), (c, d) = sides[self.ends], sides[np.array(self.others)]
        return ((a - c) * (b - d) * self.possible).mean(axis=0)


def switch_score(terms: Array) -> Score:
    """The mean gain of an edge, by its place and by its weight.

    A switch involves two edges, so each counts it half, but varies with all of it.
    """
    count = terms.shape[1]
    if count < 2:
        return Score(0.0, 0.0)
    by_place, by_weight = terms
    variance = sum(max(part.var(), part.mean() ** 2 / 16) for part in terms)
    return Score(float(by_place.mean() / 2 + by_weight.mean()), sqrt(variance / count), freedom=count - 1)


def edge_keys(graph: Graph) -> Array:
    """A number for each edge, in increasing order."""
    tails, heads = graph.all_edges
    return np.sort(_key(tails, heads, len(graph.labels)))


def clustering(graph: Graph, keys: Array, rng: np.random.Generator) -> tuple[Score, float]:
    """The share of paths of two edges whose ends are joined, and that share in a random graph with these degrees."""
    n = len(graph.labels)
    tails, heads = graph.all_edges.ravel(), graph.all_edges[::-1].ravel()
    neighbors = heads[np.argsort(tails, kind="stable")]
    degrees = np.bincount(tails, minlength=n)
    paths = degrees * (degrees - 1.0)
    if not paths.any():
        return Score(0.0, 0.0), 0.0
    middles = rng.choice(n, min(len(keys), _PARTNERS), p=paths / paths.sum())
    first, further = rng.integers(degrees[middles]), rng.integers(1, degrees[middles])
    starts = (np.cumsum(degrees) - degrees)[middles]
    closed = _contains(
        keys, _key(neighbors[starts + first], neighbors[starts + (first + further) % degrees[middles]], n)
    )
    return Score(closed.mean(), closed.std() / sqrt(len(closed))), paths.sum() ** 2 / float(degrees.sum()) ** 3


def _key(a: Array, b: Array, n: int) -> Array:
    return np.minimum(a, b).astype(np.int64) * n + np.maximum(a, b)


def _contains(increasing: Array, sought: Array) -> Array:
    return increasing[np.minimum(np.searchsorted(increasing, sought), len(increasing) - 1)] == sought
