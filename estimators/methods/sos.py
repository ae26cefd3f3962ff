"""The sum-of-squares relaxation of the maximum likelihood estimate, solved by SCS."""

from itertools import combinations
from math import comb, sqrt

import numpy as np
import scs
from scipy.sparse import csc_matrix

from ..core.inputs import Array, integer, real
from ..core.limits import afford
from ..data.results import Recovery
from ..linalg.spectral import top_eigenpairs

_ITERATIONS = 2000


def sos(Y: Array, *, rng: np.random.Generator, degree: int | None = None, tolerance: float = 1e-4) -> Recovery:
    """Maximize the sum of Y_U y_U over pseudo-moments y of +-1 vectors: y[{}] = 1 and (y[S ^ T]) is semidefinite.

    S and T have at most degree / 2 elements; the degree is 4, or the least even one that reaches the order. The
    estimate is the first moments (odd orders) or the top eigenvector of the second. The diagnostic `upper_bound`
    comes from the dual solution, charged for its residuals, so it bounds the sum of Y_U x^U for every x however
    far the solver got. An iteration factors a matrix with about C(n, degree / 2) rows.
    """
    n, p, tolerance = len(Y), Y.ndim, real("tolerance", tolerance, above=0)
    degree = max(4, p + p % 2) if degree is None else integer("degree", degree, p)
    if degree % 2:
        raise ValueError(f"degree must be even, not {degree}")
    # At even orders the odd moments may be taken as zero, and the sets of one parity imply the other's block.
    sizes = range(min(degree // 2, n), -1, -1 if p % 2 else -2)
    rows = sum(comb(n, size) for size in sizes)
    afford(
        f"sum of squares of degree {degree} at n = {n}",
        flops=_ITERATIONS * 50 * rows**3,
        memory=500 * rows**2,
        instead="use n up to about 25, or method='kikuchi'",
    )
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
    solution = scs.solve(
        problem, {"s": [rows]}, eps_abs=tolerance, eps_rel=tolerance, max_iters=_ITERATIONS, verbose=False
    )
    if solution["info"]["status_val"] == scs.SIGINT:  # while it runs, SCS takes Ctrl-C for itself
        raise KeyboardInterrupt
    y, dual = solution["x"], solution["y"]
    if not (np.isfinite(y).all() and np.isfinite(dual).all()):
        raise ValueError(f"the semidefinite solver failed: {solution['info']['status']}")

    Z = np.zeros((rows, rows))
    Z[j, i] = np.where(i == j, dual, dual / sqrt(2))
    bound = np.trace(Z) + np.abs(A.T @ dual - c / scale).sum() + rows * max(0, -np.linalg.eigvalsh(Z)[0])
    bound *= 1 + 1e-9  # the relaxation is often exact, and then rounding alone would decide the comparison
    if p % 2:
        x = np.array([y[moments[frozenset([a])]] for a in range(n)])
    else:
        second = [[y[moments[frozenset([a, b])]] if a != b else 1.0 for b in range(n)] for a in range(n)]
        x = top_eigenpairs(np.array(second), rng=rng)[1][:, 0]
    converged = solution["info"]["status"] == "solved"
    return Recovery(x, diagnostics={"value": float(c @ y), "upper_bound": float(bound * scale), "converged": converged})
