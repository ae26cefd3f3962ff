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

from ..core.containers import is_networkx, unpack
from ..core.inputs import Array, fill_diagonal_gaps, numbers
from ..core.limits import afford

_SMALL = 0.1  # a component with less than this share of the largest one's nodes is left out
_PREVAILING = 0.5  # the mean sign of edges of which three in four are positive
_FEW_NODES = 128  # up to which a dense matrix is quicker than making a sparse one
_BYTES_PER_NODE = 400  # its label and its value, as Python objects and as text


@dataclass(frozen=True)
class Kind:
    """How a list of edges is to be read."""

    signed: bool = False  # whether some weights are negative
    is_matrix: bool = False  # whether they are the entries of a sparse matrix, whose zeros are data too
    rows: int | None = None  # of a table, whose nodes are its rows and then its columns

    @property
    def is_plain(self) -> bool:
        """Whether any two nodes may be joined, and only by a positive weight."""
        return not self.signed and self.rows is None

    @property
    def has_given_edges(self) -> bool:
        """Whether only the weights are evidence, and not which nodes are joined."""
        return self.signed and not self.is_matrix

    @property
    def orientations(self) -> int:
        """The ways to take an edge for a switch. In a table, a row must stay joined to a column."""
        return 2 if self.rows is None else 1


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
        Of those edges: not zero, and at most 1 in size.
    all_edges : ndarray
        With the edges of small components too, and the nodes numbered as in `labels`.
    all_weights : ndarray
        Of those, as they were given.
    notes : tuple of str
        What was left out.
    kind : Kind
        Its `signed` says whether some weights are negative. Degrees then sum their sizes, and `direction` is zero.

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
    kind: Kind = Kind()

    def __repr__(self) -> str:
        return f"Graph({len(self.labels)} nodes, {len(self.main)} analyzed, {len(self.weights)} edges)"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), len(self.labels)

    @cached_property
    def degrees(self) -> Array:
        return node_sums(self.edges, np.abs(self.weights), len(self.main))

    @property
    def direction(self) -> Array:
        if self.kind.signed:
            return np.zeros(len(self.main))
        return np.sqrt(self.degrees / self.degrees.sum())

    @property
    def has_prevailing_sign(self) -> bool:
        """Whether so many edges are of one sign that which nodes they join is a spike in the signed matrix too."""
        return bool(abs(np.sign(self.weights).mean()) > _PREVAILING)

    @property
    def is_small(self) -> bool:
        """Whether the work on it is quicker with dense matrices."""
        return len(self.main) <= _FEW_NODES

    @property
    def is_inside(self) -> Array:
        """Which of `all_edges` are `edges`."""
        return self.embed(np.ones(len(self.main)))[self.all_edges[0]] > 0

    @property
    def sorts(self) -> list[slice]:
        """The main nodes as one stretch; for a table, its rows and its columns."""
        if self.kind.rows is None:
            return [slice(0, len(self.main))]
        rows = int(np.searchsorted(self.main, self.kind.rows))
        return [slice(0, rows), slice(rows, len(self.main))]

    @cached_property
    def sparse(self) -> Any:
        return edge_matrix(self.edges, self._entries(), len(self.main))

    def _entries(self) -> Array:
        roots = np.sqrt(self.degrees)
        return self.weights / roots[self.edges[0]] / roots[self.edges[1]]

    def dense(self) -> Array:
        """The matrix on the main nodes."""
        u = self.direction
        return dense_edge_matrix(self.edges, self._entries(), len(u)) - np.outer(u, u)

    def operator(self) -> LinearOperator:
        """The matrix on the main nodes, at a cost of O(edges) for each product."""
        S, u = self.sparse, self.direction
        return LinearOperator(S.shape, matvec=lambda v: S @ v.ravel() - u * (u @ v.ravel()), dtype=float)

    def toarray(self) -> Array:
        """The dense matrix on all nodes, with zeros for those left out."""
        afford("the dense matrix of a graph", memory=24 * len(self.labels) ** 2, instead="keep it sparse")
        Y = np.zeros(self.shape)
        Y[np.ix_(self.main, self.main)] = self.dense()
        return Y

    def embed(self, vector: Array) -> Array:
        """Extend a vector on the main nodes by zeros."""
        full = np.zeros(len(self.labels))
        full[self.main] = vector
        return full

    def with_edges(self, edges: Array, weights: Array) -> "Graph":
        """A graph of the same kind on the same nodes."""
        return main_part(self.labels, edges, weights, kind=self.kind)


def node_sums(edges: Array, values: Array, n: int) -> Array:
    """For each node, the sum of the values on its edges."""
    return np.bincount(edges[0], values, n) + np.bincount(edges[1], values, n)


def edge_matrix(edges: Array, values: Array, n: int) -> Any:
    """The symmetric sparse matrix with these values on the edges."""
    return csr_array((np.tile(values, 2), (edges.ravel(), edges[::-1].ravel())), shape=(n, n))


def dense_edge_matrix(edges: Array, values: Array, n: int) -> Array:
    """`edge_matrix` as an array."""
    A = np.zeros((n, n), dtype=values.dtype)
    A[edges[0], edges[1]] = A[edges[1], edges[0]] = values
    return A


def from_graph(G: Any, *, weight: str | None = "weight", labels: Iterable[Hashable] | None = None) -> Graph:
    """Prepare a graph for `recover` and `detect`, in time and memory linear in its nodes and edges.

    Direction and loops are dropped, and a repeated edge counts once, with its largest weight. If it has weights
    of both signs, the most negative is added to the largest. Isolated nodes, and components under a tenth the size of
    the largest, get 0 in the estimate.

    Parameters
    ----------
    G : networkx graph, sparse or dense matrix, or DataFrame
        A DataFrame's columns are matched to its rows by label. A missing entry is no edge.
    weight : str or None
        The attribute that holds a networkx edge's weight. None makes all weights 1, also for a matrix. With a
        negative weight the graph is signed: positive edges join a group, and negative ones run between groups.
    labels : iterable, optional
        Names for the nodes, in place of their own.

    Returns
    -------
    Graph
        It stands for the matrix (A - d d' / 2m) / sqrt(d d'), which is never formed. If it is signed, for
        A / sqrt(d d'), where d sums the sizes of the weights.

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
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        (i, j), value = ends[:, bad[0]], values[bad[0]]
        raise ValueError(
            f"the edge from {names[i]!r} to {names[j]!r} has the weight {value}, but weights must be finite: "
            "ignore them with weight=None"
        )
    proper = (ends[0] != ends[1]) & (values != 0)
    if not proper.any():
        raise ValueError("the graph has no edge between two different nodes, so it has no split to find")

    keys, values = (ends.min(axis=0) * n + ends.max(axis=0))[proper], values[proper]
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    edges = np.array(np.divmod(keys[firsts], n), dtype=np.int32)
    if values.min() > 0:
        return main_part(names, edges, np.maximum.reduceat(values[order], firsts), tuple(notes))

    positive = np.maximum.reduceat(values[order], firsts).clip(min=0)
    negative = np.minimum.reduceat(values[order], firsts).clip(max=0)
    net = positive + negative
    if not net.any():
        raise ValueError("every edge is canceled by one of the opposite sign, so the graph has no split to find")
    if mixed := np.count_nonzero((positive > 0) & (negative < 0)):
        notes.append(f"pairs of nodes with edges of both signs have the sum of the two weights: {mixed} of them")
    return main_part(names, edges[:, net != 0], net[net != 0], tuple(notes), Kind(signed=bool(net.min() < 0)))


def main_part(
    labels: tuple[Hashable, ...], edges: Array, weights: Array, notes: tuple[str, ...] = (), kind: Kind = Graph.kind
) -> Graph:
    """The graph with these edges, each given once, of which the large components are analyzed."""
    n = len(labels)
    component = _components(edges, n)
    sizes = np.bincount(component)
    large = (sizes >= _SMALL * sizes.max()) & (sizes >= min(3, sizes.max()))
    kept = large[component]
    if left := int(n - kept.sum()):
        nodes = "nodes" if kind.rows is None else "rows and columns"
        notes += (f"{left} of {n} {nodes} are isolated or in small components, and have the value 0",)
    if large.sum() > 1:
        notes += (f"the graph has {large.sum()} large components, which may be all that a split reflects",)
    inside = kept[edges[0]]
    magnitudes = np.abs(weights[inside])
    relative = np.maximum(magnitudes / magnitudes.max(), 1e-30)  # so that no degree underflows
    return Graph(
        labels=labels,
        main=np.flatnonzero(kept),
        edges=(np.cumsum(kept) - 1).astype(np.int32)[edges[:, inside]] if left else edges,
        weights=np.copysign(relative, weights[inside]),
        all_edges=edges,
        all_weights=weights,
        notes=notes,
        kind=kind,
    )


def _components(edges: Array, n: int) -> Array:
    """For each node, a number that it shares with just the nodes that it can reach."""
    if n > _FEW_NODES:
        return connected_components(coo_array((np.ones(edges.shape[1]), tuple(edges)), (n, n)), directed=False)[1]
    reached = dense_edge_matrix(edges, np.ones(edges.shape[1], dtype=np.float32), n)
    np.fill_diagonal(reached, 1)
    while ((further := np.minimum(reached @ reached, 1)) != reached).any():
        reached = further
    return reached.argmax(axis=1)


def _networkx_edges(G: Any, weight: str | None) -> tuple[tuple[Hashable, ...], Array, Array]:
    index = {node: i for i, node in enumerate(G)}
    edges = [(u, v, 1) for u, v in G.edges()] if weight is None else list(G.edges(data=weight, default=1))
    if not all(issubclass(kind, Real) for kind in {type(edge[2]) for edge in edges}):
        u, v, value = next(edge for edge in edges if not isinstance(edge[2], Real))
        raise ValueError(f"the edge from {u!r} to {v!r} has the weight {value!r}, which is not a number")
    ends = np.array([[index[edge[side]] for edge in edges] for side in (0, 1)], dtype=np.int64)
    return tuple(index), ends, np.array([edge[2] for edge in edges], dtype=float)


def afford_nodes(nodes: int, entries: int) -> None:
    """A few entries can declare any dimension, and every node gets a label and a value."""
    afford(
        f"a graph with {nodes:,} nodes and only {entries:,} entries",
        memory=_BYTES_PER_NODE * (nodes - 2 * entries),
        instead="renumber the nodes that have an edge, or list the edges by name",
    )


def _matrix_edges(A: Any, weight: str | None) -> tuple[tuple[Hashable, ...], Array, Array]:
    if A.ndim != 2 or A.shape[0] != A.shape[1] or A.dtype.kind not in "biuf":
        raise ValueError(f"a graph must be from networkx or a real square matrix, not {A.dtype} of shape {A.shape}")
    A = A.tocoo() if issparse(A) else coo_array(A)
    afford_nodes(A.shape[0], A.nnz)
    values = (A.data != 0 if weight is None else A.data).astype(float)
    return tuple(range(A.shape[0])), np.array([A.row, A.col], dtype=np.int64), values
