"""What the weights of a graph's edges owe to each end alone, as when a node attracts negative edges from everyone."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg

from ..core.inputs import Array
from ..data.graphs import Graph, edge_matrix, node_sums

_ORDINARY = 0.95  # the share of the weights that set the scale; the others are clipped at twice the largest of those
_LEAST_RIDGE = 0.1  # in edges. Without one, the leanings on a tree or a table are not determined
_TOLERANCE, _MOST_STEPS = 1e-3, 50  # of conjugate gradients: far below the statistical error


@dataclass(frozen=True, eq=False)
class WeightFit:
    """The fit mean + leanings[a] + leanings[b] to the weight of an edge ab, once that is tamed."""

    limit: float  # on the size of a weight
    scale: float  # the root mean square of the weights in units of the limit, once they are clipped
    mean: float
    leanings: Array  # for all nodes
    divisors: Array  # for each node, the divisor of its leaning: its edges, and more where leanings are small

    @classmethod
    def of(cls, graph: Graph) -> "WeightFit":
        edges, magnitudes = graph.all_edges, np.abs(graph.all_weights)
        limit = min(2 * float(np.quantile(magnitudes, _ORDINARY, method="higher")), float(magnitudes.max()))
        clipped = np.clip(graph.all_weights, -limit, limit) / limit
        scale = sqrt(np.mean(clipped**2))
        weights = clipped / scale
        leanings, divisors = _leanings(edges, weights - weights.mean(), len(graph.labels))
        return cls(limit, scale, float(np.mean(weights - leanings[edges].sum(axis=0))), leanings, divisors)

    def tamed(self, weights: Array) -> Array:
        """Clipped, and with a mean square of 1. None underflows to zero."""
        magnitudes = np.minimum(np.abs(weights), self.limit) / self.limit
        return np.copysign(np.maximum(magnitudes, 1e-30), weights) / self.scale

    def residuals(self, edges: Array, weights: Array) -> Array:
        return self.tamed(weights) - self.mean - self.leanings[edges].sum(axis=0)

    def monotone_residuals(self, fitted: Graph, edges: Array, weights: Array) -> Array:
        """Of new edges, from a fit that rises with the lower leaning and with the higher, each in its own way.

        Signs do not add: one hostile end may be enough for a negative edge, and a second cannot make it more so. What
        no such fit explains is that two nodes who are hostile to most are friends, which makes them a faction.
        """
        if not self.leanings.any():
            return self.residuals(edges, weights)
        from scipy.optimize import isotonic_regression, nnls  # slow to load, and only signed graphs need it

        own = self.residuals(fitted.all_edges, fitted.all_weights)
        without_own = self.leanings[fitted.all_edges] - own / np.maximum(self.divisors[fitted.all_edges] - 1, 1)
        known = self.tamed(fitted.all_weights)
        old, new = list(np.sort(without_own, axis=0)), list(np.sort(self.leanings[edges], axis=0))
        for lower_or_higher in range(2):  # beside each leaning itself, the rising function of it that fits best
            order = np.argsort(old[lower_or_higher])
            curve = old[lower_or_higher][order], isotonic_regression(known[order]).x
            old.append(np.interp(old[lower_or_higher], *curve))
            new.append(np.interp(new[lower_or_higher], *curve))
        center = np.mean(old, axis=1)
        rates = nnls(np.transpose(old) - center, known - known.mean())[0]
        return self.tamed(weights) - known.mean() - (np.transpose(new) - center) @ rates


def _leanings(edges: Array, centered: Array, n: int) -> tuple[Array, Array]:
    """The best linear prediction of random effects, whose variance is the covariance of two edges that share a node.

    Where nodes do not differ it is zero, so a sparse graph loses nothing to it. Also returns the divisors.
    """
    ones = np.ones(len(centered))
    counts, sums = node_sums(edges, ones, n), node_sums(edges, centered, n)
    pairs = counts @ (counts - 1)
    covariance = (sums @ sums - 2 * centered @ centered) / max(pairs, 1)
    if not pairs or covariance <= 1e-12:
        return np.zeros(n), np.full(n, np.inf)
    noise = np.mean(centered**2) - 2 * covariance
    diagonal = counts + max(noise / covariance, _LEAST_RIDGE)
    normal = edge_matrix(edges, ones, n) + diags_array(diagonal)
    return cg(normal, sums, rtol=_TOLERANCE, maxiter=_MOST_STEPS, M=diags_array(1 / diagonal))[0], diagonal
