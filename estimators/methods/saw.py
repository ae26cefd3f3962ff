"""Recovery by self-avoiding walks, evaluated exactly: Theorem 1.2 for matrices, Theorems 1.4 and C.4 for tensors."""

import numpy as np

from ..core.inputs import Array, integer
from ..data.graphs import Graph
from ..data.rank_one import SparsePlusRankOne
from ..data.results import Recovery
from ..evaluation import evaluate, scaled
from ..exact.planning import check_reach, default_length
from ..families import Family, tensor_recovery, walk
from ..linalg.spectral import round_matrix, top_eigenpairs, unit
from .contraction import contract

SHORTEST = 3  # default length on a matrix: the first odd one at which walks differ from Y
LONGEST = 7  # default length: that of the paper's Figure 2
_MOST_WEDGES = 2e6, 1e5  # of a graph, for a default length of 4, and of 5
_TOLERANCE = 1e-3  # of a graph's eigenvalue: far below the statistical error
_NO_WALKS = "the walk polynomial is zero on Y, so it singles out no direction: try a shorter length"


def saw(
    Y: Array,
    *,
    rng: np.random.Generator,
    length: int | None = None,
    width: int = 1,
    rank: int = 1,
    amplify: bool = True,
) -> Recovery:
    """Evaluate the walk polynomial and round it; see `walk_family` and `walk_vector`. The scale of Y is immaterial.

    The default length is the longest that takes a second or two: for matrices 7 up to about n = 350, then 6 up to 1500.
    The cost is `plan(family, n)`.

    >>> from estimators import overlap, recover, spiked_matrix
    >>> Y, x = spiked_matrix(100, snr=3, noise="student-t(2.5)", rng=0)
    >>> overlap(recover(Y, method="saw", length=5), x) > 0.7
    True
    """
    order, n = Y.ndim, len(Y)
    if length is None:
        check_reach(n, length=1, width=width)
        shortest = min(SHORTEST, max(n - 2, 1)) if order == 2 else 1
        lengths = range(shortest, LONGEST + 1)
        length = default_length(lambda length: walk_family(order, length, width), lengths, n)
    family = walk_family_in(n, order, length, width)
    check_rounding(family.roots, n, rank, amplify)
    vector = walk_vector(scaled(family, Y).mantissa[0], Y, rng=rng, rank=rank, amplify=amplify)
    diagnostics = {"length": int(length), "width": int(width), "amplified": amplify and order > 2}
    return Recovery(vector, diagnostics=diagnostics)


def sparse_saw(graph: Graph, *, rng: np.random.Generator, length: int | None = None, rank: int = 1) -> Recovery:
    """The same on the centered matrix of a graph, by products with the walk matrix, which is never formed.

    The default length is 5, or less in a large graph or one with hubs.
    """
    n = len(graph.main)
    if length is None:
        degrees = np.bincount(graph.edges.ravel())
        wedges = int(degrees[graph.edges].min(axis=0).sum())  # the paths of two edges that a product reads
        length = min(SHORTEST + sum(wedges <= most for most in _MOST_WEDGES), max(n - 2, 1))
    family = walk_family_in(n, 2, length, width=1)
    check_rounding(2, n, rank, amplify=False)
    P = evaluate(family, SparsePlusRankOne(graph.sparse, graph.direction, -1.0))
    if not (P @ rng.standard_normal(n)).any():
        raise ValueError(_NO_WALKS)
    vectors = top_eigenpairs(P, rank, rng=rng, tol=_TOLERANCE, by_size=True)[1]  # edges may run between the sides
    return Recovery(unit(vectors @ rng.standard_normal(rank)), diagnostics={"length": int(length)})


def walk_family(order: int, length: int, width: int = 1) -> Family:
    """The estimator for data of this order: Definition 1.5 for matrices, else Definition B.13 or C.9."""
    if order > 2:
        return tensor_recovery(order, length, width)
    if integer("width", width) > 1:
        raise ValueError(f"walks on a matrix have width 1, not {width}")
    return walk(length)


def walk_family_in(n: int, order: int, length: int, width: int) -> Family:
    """`walk_family`, refused unless [n] holds a copy."""
    check_reach(n, length, width)
    if n < (family := walk_family(order, length, width)).vertices:
        raise ValueError(f"{family} has {family.vertices} distinct vertices, but n = {n}: use a shorter length")
    return family


def walk_vector(P: Array, Y: Array, *, rng: np.random.Generator, rank: int = 1, amplify: bool = True) -> Array:
    """From P, which estimates a multiple of x or of x x', to a unit vector y.

    A matrix is rounded as in Theorem 1.6, within its top `rank` eigenvectors. If Y is a tensor and `amplify` is set,
    y is then replaced by Y(., y, ..., y), which turns weak recovery into strong (Theorem B.22).
    """
    check_rounding(P.ndim, len(Y), rank, amplify)
    if not P.any():
        raise ValueError(_NO_WALKS)
    y = unit(P) if P.ndim == 1 else round_matrix(P + P.T, rank, rng)
    if amplify and Y.ndim > 2:
        reversed_axes = np.divide(Y.T, np.abs(Y).max(), order="C")  # `contract` leaves the last axis free
        amplified = contract(reversed_axes, y[None])[0]
        return unit(amplified) if amplified.any() else y
    return y


def check_rounding(roots: int, n: int, rank: int, amplify: bool) -> None:
    """Refuse options of `walk_vector` that do not suit a polynomial with this many roots."""
    if integer("rank", rank) > (n if roots == 2 else 1):
        reason = f"at most n = {n}" if roots == 2 else "1 at odd orders, where the polynomial is a vector"
        raise ValueError(f"rank must be {reason}, not {rank}")
    if not isinstance(amplify, bool | np.bool_):
        raise ValueError(f"amplify must be True or False, not {amplify!r}")
