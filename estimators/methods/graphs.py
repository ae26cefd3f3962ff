"""The methods that take a graph as it is, in time linear in its edges."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from ..core.inputs import Array, real
from ..data.graphs import Graph, edge_matrix, node_sums
from ..data.results import Recovery
from ..linalg.bethe import CAP, bethe_terms, walk_extremes
from ..linalg.lanczos import extremes, steps_for
from .pca import pca

_SETTLED = 1e-3  # the residual at which walks stop: the signs of the smallest coordinates matter on a graph
_LEAST_BRANCHING = 1e-6  # keeps lam finite on a graph whose walks do not branch


def graph_pca(graph: Graph, *, rng: np.random.Generator) -> Recovery:
    return pca(graph.operator(), rng=rng)


def graph_walks(graph: Graph, *, rng: np.random.Generator, length: int | None = None) -> Recovery:
    from ..nonbacktracking import SparsePlusRankOne, leading_direction
    from .nonbacktracking import nonbacktracking

    Y = SparsePlusRankOne(graph.sparse, graph.direction, weight=-1.0)
    if length is None:
        return leading_direction(Y, rng, tolerance=_SETTLED)
    return nonbacktracking(Y, rng=rng, length=length)


def graph_bethe_hessian(graph: Graph, *, rng: np.random.Generator, lam: float | None = None) -> Recovery:
    """The Bethe Hessian with the couplings tanh^-1(lam * weight), less the direction that all degrees share.

    The largest weight is 1. By default lam is the threshold value: one over the root of the branching ratio.
    """
    n, edges, squares = len(graph.main), graph.edges, graph.weights**2
    if lam is None:
        sums = node_sums(edges, squares, n)
        branching = sums @ sums / sums.sum() - squares @ squares / squares.sum()
        lam = 1 / sqrt(max(branching, _LEAST_BRANCHING))
    t = np.minimum(real("lam", lam, above=0) * graph.weights, CAP)
    weights, loads = bethe_terms(t)
    product = _without_degrees(edge_matrix(edges, weights, n), np.ones(n))
    values, vectors = walk_extremes(product, node_sums(edges, loads, n), rng.standard_normal(n), steps_for(n))
    return Recovery(vectors[0].astype(float), diagnostics={"eigenvalue": float(1 - values[0]), "lam": lam})


GRAPH_METHODS: dict[str, Callable[..., Recovery]] = {
    "pca": graph_pca,
    "nonbacktracking": graph_walks,
    "bethe-hessian": graph_bethe_hessian,
}


def regularized(graph: Graph, start: Array, beside: Array | None = None) -> tuple[Array, Array]:
    """`extremes` of the graph's matrix, with all degrees raised a little so that no thin branch holds a vector.

    `start` has a value for every node. The unit eigenvector `beside` is left out.
    """
    raised_by = min(graph.degrees.mean() / 4, 2 * graph.weights.mean())  # a quarter of a degree, or two edges
    roots = np.sqrt(graph.degrees + raised_by)
    weights = graph.weights / roots[graph.edges].prod(axis=0)
    S = edge_matrix(graph.edges, weights.astype(np.float32), len(roots))
    product = _without_degrees(S, roots)

    def deflated(v: Array) -> Array:
        image = product(v)
        return image if beside is None else image - beside * np.sum(beside * image)

    return extremes(deflated, start[graph.main], steps_for(len(roots)))


def _without_degrees(S: Array, null: Array) -> Callable[[Array], Array]:
    """The product with S less the rank-one term that makes it annihilate `null`."""
    image = S @ null
    u = (image / sqrt(np.sum(image * null))).astype(np.float32)
    return lambda v: (S @ v - u * np.sum(u * v)).astype(np.float32, copy=False)
