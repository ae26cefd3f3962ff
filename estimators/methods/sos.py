"""The sum-of-squares relaxation of the maximum likelihood estimate, solved by SCS."""

from itertools import combinations
from math import comb, sqrt
from typing import Any

import numpy as np
import scs
from scipy.sparse import csc_matrix

from ..core.inputs import Array, integer, real
from ..core.limits import afford
from ..data.results import Recovery
from ..linalg.spectral import top_eigenvector

_ITERATIONS = 2000  # the most that SCS may take; the upper bound holds wherever it stops
_ITERATION_FLOPS = 50  # charged for an iteration, times rows^3: it takes an eigendecomposition
_ENTRY_BYTES = 500  # charged for each entry of the moment matrix, in Python's tables and in the solver
_ROUNDING = 1e-9  # added to the bound: the relaxation is often exact, and then rounding would decide a comparison


def sos(Y: Array, *, rng: np.random.Generator, degree: int | None = None, tolerance: float = 1e-4) -> Recovery:
    """Maximize the sum of Y_U y_U over pseudo-moments y of +-1 vectors: y[{}] = 1 and (y[S ^ T]) is semidefinite.

    S and T have at most degree / 2 elements; the degree is 4, or the least even one that reaches the order. The
    estimate is the first moments (odd orders) or the top eigenvector of the second. The diagnostic `upper_bound`
    comes from the dual solution, charged for its residuals, so it bounds the sum of Y_U x^U for every x however
    far the solver got. An iteration factors a matrix with about C(n, degree / 2) rows.
    """
    n, p, tolerance = len(Y), Y.ndim, real("tolerance", tolerance, above=0)
    degree = max(4, p + p % 2) if degree is None else integer("degree", degree, minimum=p)
    if degree % 2:
        raise ValueError(f"degree must be even, not {degree}")
    # At even orders the odd moments may be taken as zero, and the sets of one parity imply the other's block.
    sizes = range(min(degree // 2, n), -1, -1 if p % 2 else -2)
    rows = sum(comb(n, size) for size in sizes)
    afford(
        f"sum of squares of degree {degree} at n = {n}",
        flops=_ITERATIONS * _ITERATION_FLOPS * rows**3,
        memory=_ENTRY_BYTES * rows**2,
        instead="use n up to about 25, or method='kikuchi'",
    )

    # The problem: an unknown for each moment that the matrix holds, and its coefficient c in the objective.
    sets = [frozenset(S) for size in sizes for S in combinations(range(n), size)]
    moments: dict[frozenset[int], int] = {}
    i, j = np.triu_indices(rows)  # SCS packs the lower triangle by columns, with sqrt(2) off the diagonal
    off = np.flatnonzero(i != j)
    which = [moments.setdefault(sets[s] ^ sets[t], len(moments)) for s, t in zip(i[off], j[off], strict=True)]
    c = np.array([Y[tuple(U)] if len(U) == p else 0.0 for U in moments])
    if not c.any():
        raise ValueError("Y is zero wherever the indices are distinct, and the relaxation reads nothing else")
    scale = np.abs(c).max()
    A = csc_matrix((np.full(len(off), -sqrt(2)), (off, which)), shape=(len(i), len(moments)))
    problem = {"A": A, "b": (i == j).astype(float), "c": -c / scale}
    y, dual, converged = _solve(problem, rows, tolerance)

    Z = np.zeros((rows, rows))
    Z[j, i] = np.where(i == j, dual, dual / sqrt(2))
    residual = np.abs(A.T @ dual - c / scale).sum()  # no pseudo-moment exceeds 1 in size
    indefiniteness = rows * max(0, -np.linalg.eigvalsh(Z)[0])  # the moment matrix has trace `rows`
    bound = (np.trace(Z) + residual + indefiniteness) * (1 + _ROUNDING)

    if p % 2:
        x = np.array([y[moments[frozenset([a])]] for a in range(n)])
    else:
        second = [[y[moments[frozenset([a, b])]] if a != b else 1.0 for b in range(n)] for a in range(n)]
        x = top_eigenvector(np.array(second), rng=rng)
    return Recovery(x, diagnostics={"value": float(c @ y), "upper_bound": float(bound * scale), "converged": converged})


def _solve(problem: dict[str, Any], rows: int, tolerance: float) -> tuple[Array, Array, bool]:
    """The primal and the dual solution over one semidefinite cone, and whether they are within the tolerance."""
    cone = {"s": [rows]}
    solution = scs.solve(problem, cone, eps_abs=tolerance, eps_rel=tolerance, max_iters=_ITERATIONS, verbose=False)
    primal, dual, info = solution["x"], solution["y"], solution["info"]
    if info["status_val"] == scs.SIGINT:  # while it runs, SCS takes Ctrl-C for itself
        raise KeyboardInterrupt
    if not (np.isfinite(primal).all() and np.isfinite(dual).all()):
        raise ValueError(f"the semidefinite solver failed: {info['status']}")
    return primal, dual, info["status"] == "solved"
