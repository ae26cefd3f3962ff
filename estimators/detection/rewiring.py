"""Detection on a graph. Degrees differ, so its entries are not exchangeable; its edges are switched instead."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..auto.graph import regularized
from ..graphs import Graph
from ..inputs import Array
from .result import Detection
from .sequential import HELD_OUT, coin_bound, p_value

_NULL = "a uniformly random simple graph with these numbers of neighbors, and exchangeable weights"
_SWEEPS = 2  # switches proposed for each edge, on the way from one graph to the next


def switchable(edges: Array, n: int, pairs: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Draw disjoint pairs of edges ab and cd, and keep those that can become ad and cb whatever the others do.

    Returns all the positions drawn (2 x pairs), which pairs are kept, and the ends (a, b, c, d) of those. The same
    pairs would be kept after any of them had been switched, so given the rest, each is either way by a fair coin.
    """
    drawn = rng.permutation(edges.shape[1])[: 2 * pairs].reshape(2, pairs)
    flip = rng.integers(2, size=(2, pairs))
    (a, c), (b, d) = edges[flip, drawn], edges[1 - flip, drawn]
    left, right = np.hstack([edges, [a, d], [c, b]]).astype(np.int64)
    _, which, counts = np.unique(np.minimum(left, right) * n + np.maximum(left, right), False, True, True)
    alone, m = counts[which] == 1, edges.shape[1]
    kept = alone[drawn].all(axis=0) & alone[m:].reshape(2, pairs).all(axis=0) & (a != d) & (c != b)
    return drawn, kept, np.array([a, b, c, d])[:, kept]


def rewired(graph: Graph, rng: np.random.Generator) -> Graph:
    """Steps of a reversible chain on the simple graphs with these degrees, then a shuffle of the weights."""
    n, edges, m = len(graph.main), graph.edges.copy(), len(graph.weights)
    pairs = _pairs(graph, 1.0)
    for _ in range(_SWEEPS * m // max(pairs, 1) if pairs else 0):
        drawn, kept, (a, b, c, d) = switchable(edges, n, pairs, rng)
        heads = rng.random(len(a)) < 0.5
        edges[:, drawn[:, kept][:, heads]] = np.array([[a, c], [d, b]])[:, :, heads]
    return replace(graph, edges=edges, weights=rng.permutation(graph.weights))


def _pairs(graph: Graph, share: float) -> int:
    """How many to draw at once: in a dense graph, too many would block one another."""
    n, m = len(graph.main), len(graph.weights)
    return int(min(share * m / 2, max(n * n / 24, 1)))


def rewiring_test(graph: Graph, draws: int, rng: np.random.Generator) -> Detection:
    """Compare the most extreme eigenvalue with those of rewired graphs.

    All of these start from one graph that is itself a rewiring of the data, which makes the data exchangeable with
    them however slowly the chain mixes (Besag and Clifford).
    """
    n, start = len(graph.main), rng.standard_normal(len(graph.main))

    def statistic(graph: Graph) -> float:
        return float(np.abs(regularized(graph, start)[0]).max())

    bound = 1.0
    if pairs := _pairs(graph, HELD_OUT):
        drawn, _, (a, b, c, d) = switchable(graph.edges, n, pairs, rng)
        rest = replace(graph, edges=np.delete(graph.edges, drawn, axis=1), weights=np.delete(graph.weights, drawn))
        ends, vectors = regularized(rest, start)
        sides = np.sign(vectors[0 if ends[0] >= -ends[-1] else -1])
        bound = coin_bound((sides[a] - sides[c]) * (sides[b] - sides[d]))

    hub = cache(lambda: rewired(graph, rng))
    observed = statistic(graph)
    p = p_value(observed, lambda: statistic(rewired(hub(), rng)), bound, draws, 2e4 * len(graph.weights))
    return Detection(observed, p, _NULL)
