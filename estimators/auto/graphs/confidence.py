"""How sure the side of each node is: from the mean of what its neighbors say, and from how much they disagree."""

import numpy as np

from ...core.inputs import Array
from ...data.graphs import Graph
from ...methods.graphs import GraphMatrix
from ..confidence.posterior import sign_confidence

_STEPS = 3  # without backtracking, after which little of a node's own value comes back to it


def node_confidence(graph: Graph, matrix: GraphMatrix, vector: Array, sign: int) -> Array:
    """For each node, or each row of a table, the chance that its sign is right; 1/2 if it was left out."""
    n, nodes = len(graph.main), graph.sorts[0]
    receivers = graph.edges.ravel()
    sizes = np.tile(np.abs(matrix.weights), 2)
    votes = _votes(graph, matrix, vector, sign).ravel()
    totals = np.maximum(np.bincount(receivers, sizes, n), 1e-30)
    field = np.bincount(receivers, votes, n) / totals

    # One variance for all votes, since a node has too few for its own. Its mean takes one degree of freedom.
    squares, counts = np.bincount(receivers, sizes**2, n)[nodes], np.bincount(receivers, minlength=n)[nodes]
    scatter = np.bincount(receivers, (votes - sizes * field[receivers]) ** 2, n)[nodes]
    variance = scatter.sum() / max(squares @ (1 - 1 / counts), 1e-30)
    noise = np.sqrt(variance * squares) / totals[nodes]

    confidence = np.full(graph.kind.rows or len(graph.labels), 0.5)
    confidence[graph.main[nodes]] = sign_confidence(field[nodes], noise, vector[nodes])
    return confidence


def _votes(graph: Graph, matrix: GraphMatrix, vector: Array, sign: int) -> Array:
    """For each end of each edge, the weight times the value that the other end would have without that edge."""
    receivers, senders = graph.edges, graph.edges[::-1]
    weights, raised = sign * matrix.weights, (matrix.roots**2)[senders]
    messages = (vector / matrix.roots)[senders]
    for _ in range(_STEPS):
        votes = weights * messages
        sums = np.bincount(receivers.ravel(), votes.ravel(), len(graph.main))
        messages = (sums[senders] - votes[::-1]) / raised
        if matrix.is_centered:  # or else the direction that all degrees share would grow back
            means = messages @ np.abs(weights) / max(np.abs(weights).sum(), 1e-30)
            messages -= means.mean() if graph.kind.rows is None else means[:, None]
    return weights * messages
