"""The methods that take a graph as it is, in time linear in its edges."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array, real
from ..data.graphs import Graph, dense_edge_matrix, edge_matrix, node_sums
from ..data.results import Recovery
from ..linalg.bethe import CAP, bethe_terms, walk_extremes
from ..linalg.lanczos import extremes, steps_for
from ..linalg.spectral import unit
from .edge_weights import WeightFit
from .pca import pca

_SETTLED = 1e-3  # the residual at which walks stop: the signs of the smallest coordinates matter on a graph
_LEAST_BRANCHING = 1e-6  # keeps lam finite on a graph whose walks do not branch


def graph_pca(graph: Graph, *, rng: np.random.Generator) -> Recovery:
    return pca(graph.operator(), rng=rng)


def graph_walks(graph: Graph, *, rng: np.random.Generator, length: int | None = None) -> Recovery:
    from ..nonbacktracking import SparsePlusRankOne, leading_direction
    from ..nonbacktracking.messages import SmallMatrix

    if length is None and graph.is_small:
        return leading_direction(graph.dense().view(SmallMatrix), rng, tolerance=_SETTLED)
    Y = SparsePlusRankOne(graph.sparse, graph.direction, weight=-1.0)
    if length is None:
        return leading_direction(Y, rng, tolerance=_SETTLED)
    from .nonbacktracking import nonbacktracking

    return nonbacktracking(Y, rng=rng, length=length)


def graph_bethe_hessian(graph: Graph, *, rng: np.random.Generator, lam: float | None = None) -> Recovery:
    """The Bethe Hessian with the couplings tanh^-1(lam * weight), less the direction that all degrees share.

    A signed graph has no such direction. The largest weight is 1. By default lam is the threshold value: one over the
    root of the branching ratio.
    """
    n, edges, squares = len(graph.main), graph.edges, graph.weights**2
    if lam is None:
        sums = node_sums(edges, squares, n)
        branching = sums @ sums / sums.sum() - squares @ squares / squares.sum()
        lam = 1 / sqrt(max(branching, _LEAST_BRANCHING))
    t = np.clip(real("lam", lam, above=0) * graph.weights, -CAP, CAP)
    weights, loads = bethe_terms(t)
    S = edge_matrix(edges, weights, n)
    product = S.astype(np.float32).dot if graph.kind.signed else _without_degrees(S, np.ones(n))
    values, vectors = walk_extremes(product, node_sums(edges, loads, n), rng.standard_normal(n), steps_for(n))
    return Recovery(vectors[0].astype(float), diagnostics={"eigenvalue": float(1 - values[0]), "lam": lam})


def graph_saw(graph: Graph, *, rng: np.random.Generator, **options: Any) -> Recovery:
    from .saw import sparse_saw  # which loads the exact engine

    if of_tensors := options.keys() & {"width", "amplify"}:
        raise ValueError(f"{min(of_tensors)} is for tensors: leave it out for a graph")
    return sparse_saw(graph, rng=rng, **options)


GRAPH_METHODS: dict[str, Callable[..., Recovery]] = {
    "pca": graph_pca,
    "nonbacktracking": graph_walks,
    "bethe-hessian": graph_bethe_hessian,
    "saw": graph_saw,
}


@dataclass(frozen=True, eq=False)
class GraphMatrix:
    """A graph's weights over the roots of the degrees, less what the degrees explain, on its main nodes."""

    product: Callable[[Array], Array]  # with a vector or a block of columns, in single precision
    weights: Array  # of the edges, before they are divided
    degrees: Array
    roots: Array  # of the degrees, all raised a little so that no thin branch holds a vector
    is_centered: bool = True  # whether the direction that all degrees share is removed


def regularized_matrix(graph: Graph) -> GraphMatrix:
    """For a signed graph, the weights are first relieved of their mean and of each node's own leaning."""
    if graph.kind.is_plain:
        raised_by = min(graph.degrees.mean() / 4, 2 * graph.weights.mean())  # a quarter of a degree, or two edges
        roots = np.sqrt(graph.degrees + raised_by)
        product = _without_degrees(_scaled(graph, graph.weights, roots), roots)
        return GraphMatrix(product, graph.weights, graph.degrees, roots)

    fit, given = WeightFit.of(graph), graph.all_weights[graph.is_inside]
    weights = fit.tamed(given)
    degrees = node_sums(graph.edges, np.abs(weights), len(graph.main))
    roots = _raised_roots(graph, degrees)
    if graph.kind.has_given_edges:
        weights = fit.residuals(graph.main[graph.edges], given)
    product = _projected(_scaled(graph, weights, roots), degrees / roots, graph.sorts)
    return GraphMatrix(product, weights, degrees, roots)


def regularized(graph: Graph, start: Array, beside: Array | None = None) -> tuple[Array, Array]:
    """`extremes` of `regularized_matrix`.

    `start` has a value for every node. The unit eigenvector `beside` is left out.
    """
    product = regularized_matrix(graph).product

    def deflated(v: Array) -> Array:
        image = product(v)
        return image if beside is None else image - _along(beside, image)

    return extremes(deflated, start[graph.main], steps_for(len(graph.main)))


def signed_matrix(graph: Graph) -> GraphMatrix:
    """A signed graph's weights with nothing removed. Its top eigenvector suits two factions of any sizes."""
    weights = WeightFit.of(graph).tamed(graph.all_weights[graph.is_inside])
    degrees = node_sums(graph.edges, np.abs(weights), len(graph.main))
    roots = _raised_roots(graph, degrees)
    return GraphMatrix(_scaled(graph, weights, roots).dot, weights, degrees, roots, is_centered=False)


def _raised_roots(graph: Graph, degrees: Array) -> Array:
    """Of a signed graph or a table, whose rows and columns are each raised by their own mean."""
    raised = degrees.copy()
    for sort in graph.sorts:
        raised[sort] += degrees[sort].mean()
    return np.sqrt(raised)


def _scaled(graph: Graph, weights: Array, roots: Array) -> Any:
    matrix = dense_edge_matrix if graph.is_small else edge_matrix
    return matrix(graph.edges, (weights / roots[graph.edges].prod(axis=0)).astype(np.float32), len(roots))


def _along(u: Array, v: Array) -> Array:
    """u u' v, for a vector or a block v. A vector stays clear of NumPy's BLAS, as `extremes` asks."""
    return u * np.sum(u * v) if v.ndim == 1 else np.outer(u, u @ v)


def _without_degrees(S: Array, null: Array) -> Callable[[Array], Array]:
    """The product with S less the rank-one term that makes it annihilate `null`."""
    image = S @ null
    u = (image / sqrt(np.sum(image * null))).astype(np.float32)
    if isinstance(S, np.ndarray):
        centered = S - np.outer(u, u)
        return lambda v: centered.dot(v).astype(np.float32, copy=False)
    return lambda v: (S @ v - _along(u, v)).astype(np.float32, copy=False)


def _projected(S: Array, shared: Array, sorts: list[slice]) -> Callable[[Array], Array]:
    """The product with P S P, where P removes the direction `shared` within each sort of nodes."""
    units = [unit(shared[sort]).astype(np.float32) for sort in sorts]

    def project(v: Array) -> Array:
        return np.concatenate([v[sort] - _along(u, v[sort]) for sort, u in zip(sorts, units, strict=True)])

    return lambda v: project(S @ project(v))
