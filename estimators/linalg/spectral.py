"""Top eigenvectors, the sign rule, and the rounding of Theorem 1.6. "Top" means largest, not largest in magnitude."""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from ..core.inputs import Array, Rng, generator, integer, symmetric

# Below these sizes a dense solver beats Lanczos: for a stored matrix, and for an operator that must be applied to I.
_DENSE_MATRIX, _DENSE_OPERATOR = 300, 32
_MOST_RESTARTS = 1000  # of ARPACK, whose own limit of 10 n would take very long to fail
TIE = 1e-9  # values within this relative distance differ only by rounding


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
    first_largest = np.argmax(size >= size.max() * (1 - TIE))
    return v if v[first_largest] >= 0 else -v


def top_eigenpairs(
    A: Any, k: int = 1, *, rng: Rng = 0, tol: float = 1e-10, by_size: bool = False
) -> tuple[Array, Array]:
    """The k largest eigenvalues of a symmetric matrix or operator, largest first, and their vectors as columns.

    With `by_size`, those of largest magnitude.
    """
    n, is_stored = A.shape[0], isinstance(A, np.ndarray)
    if n <= (_DENSE_MATRIX if is_stored else _DENSE_OPERATOR) or k >= n - 1:
        values, vectors = _by_lapack(A if is_stored else A @ np.eye(n), n if by_size else k)
    else:
        values, vectors = _by_arpack(A, k, generator(rng), tol, which="LM" if by_size else "LA")
    order = np.argsort(np.abs(values) if by_size else values)[::-1][:k]
    return values[order], np.column_stack([fix_sign(v) for v in vectors.T[order]])


def top_eigenvector(A: Any, *, rng: Rng = 0) -> Array:
    """The unit vector of the largest eigenvalue."""
    _, vectors = top_eigenpairs(A, rng=rng)
    return vectors[:, 0]


def _by_lapack(A: Array, k: int) -> tuple[Array, Array]:
    n, scale = len(A), _scale(A)
    values, vectors = eigh(A / scale, subset_by_index=(max(n - k, 0), n - 1), check_finite=False)
    if len(values) < min(k, n):  # the subset solver can come back empty from a highly repeated eigenvalue
        values, vectors = np.linalg.eigh(A / scale)
        values, vectors = values[-k:], vectors[:, -k:]
    return values * scale, vectors


def _by_arpack(A: Any, k: int, rng: np.random.Generator, tol: float, which: str) -> tuple[Array, Array]:
    start = rng.standard_normal(A.shape[0])
    scale = _scale(A @ start)  # ARPACK's tolerance is absolute for tiny eigenvalues, so rescale
    scaled = LinearOperator(A.shape, matvec=lambda v: (A @ v) / scale, dtype=float)
    try:
        # On a matrix of low rank the Krylov space runs out, and ARPACK draws further starts from `rng`.
        values, vectors = eigsh(scaled, k, which=which, v0=start, tol=tol, maxiter=_MOST_RESTARTS, rng=rng)
    except ArpackError:
        raise ValueError("the top eigenvector did not converge: the largest eigenvalues are too close") from None
    return values * scale, vectors


def _scale(entries: Array) -> float:
    """The largest entry of the matrix, or of its product with a random vector."""
    scale = np.abs(entries).max()
    if not 0 < scale < np.inf:
        raise ValueError(f"the matrix {'is zero' if scale == 0 else 'overflows'}, so it has no top eigenvector")
    return scale


def round_matrix(P: Any, rank: int = 1, rng: Rng = 0) -> Array:
    """Theorem 1.6: a uniformly random unit vector in the span of the top `rank` eigenvectors of P.

    Parameters
    ----------
    P : array_like or LinearOperator
        A symmetric matrix. Its top eigenvalues are the largest, not the largest in magnitude.
    rank : int, default 1
        How many eigenvectors to mix.
    rng : int or Generator, default 0
        The source of randomness.

    Returns
    -------
    array
        A unit vector whose entry of largest magnitude is positive.

    Examples
    --------
    >>> round_matrix([[-5.0, 0.0], [0.0, 1.0]]).tolist()
    [0.0, 1.0]
    """
    P = P if hasattr(P, "matvec") else symmetric(P, 2)
    if integer("rank", rank) > P.shape[0]:
        raise ValueError(f"rank must be at most n = {P.shape[0]}, not {rank}")
    random = generator(rng)
    _, vectors = top_eigenpairs(P, rank, rng=random)
    return fix_sign(unit(vectors @ random.standard_normal(rank))) + 0.0  # which turns -0.0 into 0.0
