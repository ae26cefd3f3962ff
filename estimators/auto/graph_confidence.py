"""How sure the side of each node is. Its coordinate is a sum over its neighbors, whose terms give the noise."""

from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..data.graphs import Graph
from ..methods.graphs import GraphMatrix
from .confidence import sign_confidence


def node_confidence(graph: Graph, matrix: GraphMatrix, vector: Array) -> Array:
    """For each node, or each row of a table, the chance that its sign is right; 1/2 if it was left out."""
    n, (tails, heads) = len(graph.main), graph.edges
    squares = (matrix.weights / matrix.roots[tails] / matrix.roots[heads]) ** 2
    variances = np.bincount(tails, squares * vector[heads] ** 2, n) + np.bincount(
        heads, squares * vector[tails] ** 2, n
    )

    # An eigenvalue is strength + bulk / strength. The second term is a node's echo from its neighbors, and no news.
    eigenvalue = abs(float(np.sum(vector * matrix.product(vector.astype(np.float32))) / np.sum(vector**2)))
    bulk = float(variances.sum() / np.sum(vector**2))
    strength = (eigenvalue + sqrt(max(eigenvalue**2 - 4 * bulk, 0))) / 2
    noise = np.sqrt(variances) / max(strength, sqrt(bulk), 1e-30)

    nodes = graph.sorts[0]
    per_edge = (matrix.roots / matrix.degrees)[nodes]  # so that the nodes of one side have one mean
    confidence = np.full(graph.kind.rows or len(graph.labels), 0.5)
    confidence[graph.main[nodes]] = sign_confidence(vector[nodes] * per_edge, noise[nodes] * per_edge, vector[nodes])
    return confidence
