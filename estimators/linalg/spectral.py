"""Top eigenvectors, the sign rule, and the rounding of Theorem 1.6. "Top" means largest, not largest in magnitude."""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from ..core.inputs import Array, Rng, generator, integer, symmetric

# Below these sizes a dense solver beats Lanczos: for a stored matrix, and for an operator that must be applied to I.
_DENSE_MATRIX, _DENSE_OPERATOR = 300, 32


def unit(v: Array) -> Array:
    """v over its norm, without overflow."""
    largest = np.abs(v).max()
    if not 0 < largest < np.inf:
        raise ValueError("the estimate is zero or not finite, so the data single out no direction")
    v = v / largest
    return v / np.linalg.norm(v)


def fix_sign(v: Array) -> Array:
    """Of v and -v, the one whose entry of largest magnitude is positive (the first, among ties up to rounding)."""
    size = np.abs(v)
    return v if v[np.argmax(size >= size.max() * (1 - 1e-9))] >= 0 else -v


def top_eigenpairs(A: Any, k: int = 1, *, rng: Rng = 0, tol: float = 1e-10) -> tuple[Array, Array]:
    """The k largest eigenvalues of a symmetric matrix or operator, largest first, and their vectors as columns."""
    n = A.shape[0]
    dense = n <= (_DENSE_MATRIX if isinstance(A, np.ndarray) else _DENSE_OPERATOR) or k >= n - 1
    if dense:
        A = A if isinstance(A, np.ndarray) else A @ np.eye(n)
        scale = np.abs(A).max()
    else:
        random = generator(rng)
        start = random.standard_normal(n)
        scale = np.abs(A @ start).max()  # ARPACK's tolerance is absolute for tiny eigenvalues, so rescale
    if not 0 < scale < np.inf:
        raise ValueError(f"the matrix {'is zero' if scale == 0 else 'overflows'}, so it has no top eigenvector")
    if dense:
        values, vectors = eigh(A / scale, subset_by_index=(max(n - k, 0), n - 1), check_finite=False)
        if len(values) < min(k, n):  # LAPACK's subset solver can come back empty from a highly repeated eigenvalue
            values, vectors = (part[..., -k:] for part in np.linalg.eigh(A / scale))
    else:
        try:
            scaled = LinearOperator(A.shape, matvec=lambda v: (A @ v) / scale, dtype=float)
            # On a matrix of low rank the Krylov space runs out, and ARPACK draws further starts from `rng`.
            values, vectors = eigsh(scaled, k, which="LA", v0=start, tol=tol, maxiter=1000, rng=random)
        except ArpackError:
            raise ValueError("the top eigenvector did not converge: the largest eigenvalues are too close") from None
    order = np.argsort(values)[::-1]
    return values[order] * scale, np.column_stack([fix_sign(v) for v in vectors.T[order]])


def round_matrix(P: Any, rank: int = 1, rng: Rng = 0) -> Array:
    """Theorem 1.6: a uniformly random unit vector in the span of the top `rank` eigenvectors of P.

    >>> round_matrix([[-5.0, 0.0], [0.0, 1.0]]).tolist()
    [0.0, 1.0]
    """
    P = P if hasattr(P, "matvec") else symmetric(P, 2)
    if integer("rank", rank) > P.shape[0]:
        raise ValueError(f"rank must be at most n = {P.shape[0]}, not {rank}")
    random = generator(rng)
    _, vectors = top_eigenpairs(P, rank, rng=random)
    return fix_sign(unit(vectors @ random.standard_normal(rank))) + 0.0
