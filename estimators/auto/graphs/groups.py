"""Communities from directions. Nodes of one community lie along one ray, at distances that grow with their degrees."""

from contextlib import suppress

import numpy as np
from scipy.linalg import polar, qr
from scipy.sparse import eye_array
from scipy.special import xlogy

from ...core.inputs import Array
from ...data.graphs import Graph, edge_matrix

_RESTARTS = 4  # from random centers, beside the start from pivots
_STEPS = 15  # of k-means, and at most of reassigning


def communities(shared: Array, vectors: Array, rng: np.random.Generator) -> Array:
    """One group more than `vectors` has columns. `shared` is the direction that all degrees share.

    >>> sides = np.array([[1.0], [-1.0], [2.0], [-1.0], [-3.0]])
    >>> by_size(communities(abs(sides[:, 0]), sides, np.random.default_rng(0))).tolist()
    [1, 0, 1, 0, 0]
    """
    from scipy.cluster.vq import ClusterError, kmeans2  # slow to load, and two groups do not need it

    basis = qr(np.column_stack([shared, vectors]), mode="economic")[0]
    count = basis.shape[1]
    points = basis / np.maximum(np.linalg.norm(basis, axis=1, keepdims=True), 1e-30)

    # Pivoting picks a node of each group, however many there are (Damle, Minden and Ying). Random centers miss some.
    pivots = qr(basis.T, mode="r", pivoting=True)[1][:count]
    axes = polar(basis[pivots])[0]
    found = [(points @ axes.T).argmax(axis=1)]
    for start in (axes, *[count] * _RESTARTS):
        with suppress(ClusterError):  # a group was left empty
            how = "matrix" if start is axes else "points"
            found.append(kmeans2(points, start, _STEPS, minit=how, missing="raise", rng=rng)[1])
    return max(found, key=lambda groups: _explained(points, groups))


def reassigned(graph: Graph, groups: Array) -> Array:
    """Move each node to the group whose edges are most like its own, for as long as that raises the likelihood.

    The model is the degree-corrected block model (Karrer and Newman). Unlike k-means, it knows how rare an edge is.
    """
    A, count = edge_matrix(graph.edges, graph.weights, len(groups)), groups.max() + 1
    best, highest = groups, -np.inf
    for _ in range(_STEPS):
        members = eye_array(count, format="csr")[groups]
        toward = A @ members  # the weight from each node to each group
        between = (members.T @ toward).toarray()
        totals = between.sum(axis=0)
        if not totals.all():
            break
        rates = between / np.outer(totals, totals)
        if (likelihood := xlogy(between, rates).sum()) <= highest:
            break
        best, highest = groups, likelihood
        groups = (toward @ np.log(np.maximum(rates, 1e-300))).argmax(axis=1)
    return best


def by_size(groups: Array) -> Array:
    """Numbered from 0, largest first, and among equals in the order of their first nodes."""
    _, firsts, which, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[which]


def _explained(points: Array, groups: Array) -> float:
    """The sum of squares between the groups, which k-means maximizes."""
    sums = np.array([np.bincount(groups, coordinate) for coordinate in points.T])
    return float(np.sum(sums**2 / np.maximum(np.bincount(groups), 1)))
