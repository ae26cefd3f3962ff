"""Detection on a graph. Degrees differ, so its entries are not exchangeable; its edges are switched instead."""

from functools import cache

import numpy as np

from ..core.inputs import Array
from ..data.graphs import Graph
from ..methods.graphs import regularized
from .sequential import Comparison

_PLAIN = "a uniformly random simple graph with these numbers of neighbors, and exchangeable weights"
_SIGNED = "the edges as they are, with weights that are exchangeable apart from a leaning of each node"
_SPARSE = (
    "a uniformly random pattern with these numbers of nonzero entries in each row and column, and values that are "
    "exchangeable apart from a leaning of each row and column"
)
_SWEEPS = 2  # switches proposed for each edge, on the way from one graph to the next
_CROWDING = 24  # at most n^2 over this many are proposed at once: in a dense graph, more would block one another
_FLOPS_PER_EDGE = 2e4  # as long as one rewiring and its eigenvalue take


def graph_null(graph: Graph) -> str:
    """What is assumed of a graph without a spike."""
    if graph.kind.is_plain:
        return _PLAIN
    return _SIGNED if graph.kind.has_given_edges and not graph.has_prevailing_sign else _SPARSE


def switchable(
    edges: Array, n: int, pairs: int, rng: np.random.Generator, orientations: int = 2
) -> tuple[Array, Array, Array]:
    """Draw disjoint pairs of edges ab and cd, and keep those that can become ad and cb whatever the others do.

    Returns all the positions drawn (2 x pairs), which pairs are kept, and the ends (a, b, c, d) of those. The same
    pairs would be kept after any of them had been switched, so given the rest, each is either way by a fair coin.
    """
    drawn = rng.permutation(edges.shape[1])[: 2 * pairs].reshape(2, pairs)
    flip = rng.integers(orientations, size=(2, pairs))
    (a, c), (b, d) = edges[flip, drawn], edges[1 - flip, drawn]
    left, right = np.hstack([edges, [a, d], [c, b]]).astype(np.int64)
    _, which, counts = np.unique(np.minimum(left, right) * n + np.maximum(left, right), False, True, True)
    alone, m = counts[which] == 1, edges.shape[1]
    kept = alone[drawn].all(axis=0) & alone[m:].reshape(2, pairs).all(axis=0) & (a != d) & (c != b)
    return drawn, kept, np.array([a, b, c, d])[:, kept]


def rewired(graph: Graph, rng: np.random.Generator) -> Graph:
    """Steps of a reversible chain on the simple graphs with these degrees, then a shuffle of the weights.

    Small components take part: which nodes fall into them is itself a matter of chance. A signed graph keeps its edges.
    """
    if graph.kind.has_given_edges:
        return graph.with_edges(graph.all_edges, rng.permutation(graph.all_weights))
    edges, m = graph.all_edges.copy(), len(graph.all_weights)
    joined = len(np.unique(edges))
    pairs = min(m // 2, max(joined**2 // _CROWDING, 1))
    for _ in range(_SWEEPS * m // pairs if pairs else 0):
        drawn, kept, (a, b, c, d) = switchable(edges, len(graph.labels), pairs, rng, graph.kind.orientations)
        heads = rng.random(len(a)) < 0.5
        edges[:, drawn[:, kept][:, heads]] = np.array([[a, c], [d, b]])[:, :, heads]
    return graph.with_edges(edges, rng.permutation(graph.all_weights))


def against_rewirings(graph: Graph, rng: np.random.Generator) -> Comparison:
    """The most extreme eigenvalue, and those of rewired graphs.

    All of these start from one graph that is itself a rewiring of the data, which makes the data exchangeable with
    them however slowly the chain mixes (Besag and Clifford).
    """
    start = rng.standard_normal(len(graph.labels))
    hub = cache(lambda: rewired(graph, rng))

    def statistic(graph: Graph) -> float:
        return float(np.abs(regularized(graph, start)[0]).max())

    flops = _FLOPS_PER_EDGE * len(graph.all_weights)
    return Comparison(statistic(graph), lambda: statistic(rewired(hub(), rng)), flops)
