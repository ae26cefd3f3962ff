"""Graphs as spiked matrices: (A - d d' / 2m) / sqrt(d d') has a spike along the split into two communities."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator

from ..core.containers import unpack
from ..core.inputs import Array, fill_diagonal_gaps, numbers
from ..core.limits import afford

_SMALL = 0.1  # a component with less than this share of the largest one's nodes is left out
_BYTES_PER_NODE = 400  # its label and its value, as Python objects and as text


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """What `from_graph` makes of a graph. On the `main` nodes, its matrix is `sparse` - `direction` `direction`'.

    Attributes
    ----------
    labels : tuple
        The names of all nodes.
    main : ndarray
        The positions of the nodes that are analyzed: those in large components.
    edges : ndarray
        2 x m, each edge once, with the nodes numbered within `main`.
    weights : ndarray
        Of those edges: positive, and at most 1.
    all_edges : ndarray
        With the edges of small components too, and the nodes numbered as in `labels`.
    all_weights : ndarray
        Of those, as they were given.
    notes : tuple of str
        What was left out.

    Examples
    --------
    >>> from_graph([[0, 1], [1, 0]]).toarray().round(2).tolist()
    [[-0.5, 0.5], [0.5, -0.5]]
    """

    labels: tuple[Hashable, ...]
    main: Array
    edges: Array
    weights: Array
    all_edges: Array
    all_weights: Array
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Graph({len(self.labels)} nodes, {len(self.main)} analyzed, {len(self.weights)} edges)"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    @cached_property
    def degrees(self) -> Array:
        return node_sums(self.edges, self.weights, len(self.main))

    @property
    def direction(self) -> Array:
        return np.sqrt(self.degrees / self.degrees.sum())

    @cached_property
    def sparse(self) -> Any:
        roots = np.sqrt(self.degrees)
        return edge_matrix(self.edges, self.weights / roots[self.edges[0]] / roots[self.edges[1]], len(self.main))

    def operator(self) -> LinearOperator:
        """The matrix on the main nodes, at a cost of O(edges) for each product."""
        S, u = self.sparse, self.direction
        return LinearOperator(S.shape, matvec=lambda v: S @ v.ravel() - u * (u @ v.ravel()), dtype=float)

    def toarray(self) -> Array:
        """The dense matrix on all nodes, with zeros for those left out."""
        afford("the dense matrix of a graph", memory=24 * len(self.labels) ** 2, instead="keep it sparse")
        Y = np.zeros(self.shape)
        Y[np.ix_(self.main, self.main)] = self.sparse.toarray() - np.outer(self.direction, self.direction)
        return Y

    def embed(self, vector: Array) -> Array:
        """Extend a vector on the main nodes by zeros."""
        full = np.zeros(len(self.labels))
        full[self.main] = vector
        return full


def node_sums(edges: Array, values: Array, n: int) -> Array:
    """For each node, the sum of the values on its edges."""
    return np.bincount(edges[0], values, n) + np.bincount(edges[1], values, n)


def edge_matrix(edges: Array, values: Array, n: int) -> Any:
    """The symmetric sparse matrix with these values on the edges."""
    return csr_array((np.tile(values, 2), (edges.ravel(), edges[::-1].ravel())), shape=(n, n))


def is_networkx(G: Any) -> bool:
    return hasattr(type(G), "adjacency") and hasattr(type(G), "nodes")  # without importing it


def from_graph(G: Any, *, weight: str | None = "weight", labels: Iterable[Hashable] | None = None) -> Graph:
    """Prepare a graph for `recover` and `detect`, in time and memory linear in its nodes and edges.

    Direction and loops are dropped, and a repeated edge counts once, with its largest weight. Isolated nodes, and
    components under a tenth the size of the largest, get 0 in the estimate.

    Parameters
    ----------
    G : networkx graph, sparse or dense matrix, or DataFrame
        A DataFrame's columns are matched to its rows by label. A missing entry is no edge.
    weight : str or None
        The attribute that holds a networkx edge's weight, which must not be negative. None makes all weights 1, also
        for a matrix.
    labels : iterable, optional
        Names for the nodes, in place of their own.

    Returns
    -------
    Graph
        It stands for the matrix (A - d d' / 2m) / sqrt(d d'), which is never formed.

    Examples
    --------
    >>> import networkx as nx
    >>> from_graph(nx.MultiDiGraph([("a", "b"), ("b", "a"), ("b", "c"), ("c", "c"), ("d", "d")]))
    Graph(4 nodes, 3 analyzed, 2 edges)
    """
    if isinstance(G, Graph):
        return G
    notes = []
    if is_networkx(G):
        names, ends, values = _networkx_edges(G, weight)
    elif issparse(G):
        names, ends, values = _matrix_edges(G, weight)
    else:
        A, own_labels = unpack(G, "G")
        A = fill_diagonal_gaps(A)
        if np.ma.is_masked(A):
            notes.append(
                f"missing entries of the adjacency matrix are taken as no edge: {np.ma.count_masked(A)} of them"
            )
        names, ends, values = _matrix_edges(numbers(np.ma.filled(A, 0), "G"), weight)
        names = own_labels or names
    n = len(names)
    if labels is not None and len(names := tuple(labels)) != n:
        raise ValueError(f"the graph has {n} nodes, but {len(names)} labels were given")
    if len(bad := np.flatnonzero(~((values >= 0) & (values < np.inf)))):
        (i, j), value = ends[:, bad[0]], values[bad[0]]
        raise ValueError(
            f"the edge from {names[i]!r} to {names[j]!r} has the weight {value}, but weights must be finite and not "
            "negative: ignore them with weight=None, or pass a signed graph's dense matrix to recover"
        )
    proper = (ends[0] != ends[1]) & (values > 0)
    if not proper.any():
        raise ValueError("the graph has no edge between two different nodes, so it has no split to find")

    keys, values = (ends.min(axis=0) * n + ends.max(axis=0))[proper], values[proper]
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    edges, values = np.array(np.divmod(keys[firsts], n)), np.maximum.reduceat(values[order], firsts)

    return main_part(names, edges.astype(np.int32), values, tuple(notes))


def main_part(labels: tuple[Hashable, ...], edges: Array, weights: Array, notes: tuple[str, ...] = ()) -> Graph:
    """The graph with these edges, each given once, of which the large components are analyzed."""
    n = len(labels)
    _, component = connected_components(coo_array((np.ones(len(weights)), tuple(edges)), (n, n)), directed=False)
    sizes = np.bincount(component)
    large = (sizes >= _SMALL * sizes.max()) & (sizes >= min(3, sizes.max()))
    kept = large[component]
    if left := int(n - kept.sum()):
        notes += (f"{left} of {n} nodes are isolated or in small components, and have the value 0",)
    if large.sum() > 1:
        notes += (f"the graph has {large.sum()} large components, which may be all that a split reflects",)
    inside = kept[edges[0]]
    relative = np.maximum(weights[inside] / weights[inside].max(), 1e-30)  # so that no degree underflows
    return Graph(
        labels=labels,
        main=np.flatnonzero(kept),
        edges=(np.cumsum(kept) - 1).astype(np.int32)[edges[:, inside]] if left else edges,
        weights=relative,
        all_edges=edges,
        all_weights=weights,
        notes=notes,
    )


def _networkx_edges(G: Any, weight: str | None) -> tuple[tuple[Hashable, ...], Array, Array]:
    index = {node: i for i, node in enumerate(G)}
    edges = [(u, v, 1) for u, v in G.edges()] if weight is None else list(G.edges(data=weight, default=1))
    if not all(issubclass(kind, Real) for kind in {type(edge[2]) for edge in edges}):
        u, v, value = next(edge for edge in edges if not isinstance(edge[2], Real))
        raise ValueError(f"the edge from {u!r} to {v!r} has the weight {value!r}, which is not a number")
    ends = np.array([[index[edge[side]] for edge in edges] for side in (0, 1)], dtype=np.int64)
    return tuple(index), ends, np.array([edge[2] for edge in edges], dtype=float)


def _matrix_edges(A: Any, weight: str | None) -> tuple[tuple[Hashable, ...], Array, Array]:
    if A.ndim != 2 or A.shape[0] != A.shape[1] or A.dtype.kind not in "biuf":
        raise ValueError(f"a graph must be from networkx or a real square matrix, not {A.dtype} of shape {A.shape}")
    A = A.tocoo() if issparse(A) else coo_array(A)
    # A few entries can declare any dimension, and every node gets a label and a value.
    afford(
        f"a graph with {A.shape[0]:,} nodes and only {A.nnz:,} entries",
        memory=_BYTES_PER_NODE * (A.shape[0] - 2 * A.nnz),
        instead="renumber the nodes that have an edge, or list the edges by name",
    )
    values = (A.data != 0 if weight is None else A.data).astype(float)
    return tuple(range(A.shape[0])), np.array([A.row, A.col], dtype=np.int64), values
