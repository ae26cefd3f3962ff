"""The direction that non-backtracking walks single out. Both functions trust Y, and ignore its scale and diagonal."""

from itertools import chain, islice
from statistics import median

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array
from ..core.magnitudes import magnitude
from ..core.threads import one_blas_thread
from ..data.results import Recovery
from ..linalg.spectral import top_eigenpairs
from .messages import Matrix, typical_growth, walk_sum, walk_sums
from .walks import afford_steps, float_matrix, product

_MATRIX_WORK = 3e8  # n^3 * length, up to which the matrix is formed
LANCZOS_PRODUCTS = 30  # that Lanczos iteration usually needs
LANCZOS_TOLERANCE = 1e-6  # far below the statistical error of any estimate
_SHORT = 3  # the length to fall back on: the shortest odd one at which the walks differ from Y
_DEPENDENT = 1e-12  # a Gram matrix whose eigenvalues have a smaller ratio is singular up to rounding
_WIDEST_SPREAD = 100  # in bits, among the growths of single steps, beyond which no one mode is being followed


def top_direction(Y: Matrix, length: int, rng: np.random.Generator) -> Recovery:
    """The top eigenvector of the sum over walks of one length.

    The closed walks are removed where the matrix is cheap to form. Beyond that they stay: they are n entries among n^2.
    """
    n, growth = Y.shape[0], typical_growth(Y)
    afford_steps(Y, LANCZOS_PRODUCTS * length)
    with np.errstate(over="ignore", invalid="ignore"):
        z, exponent = walk_sum(Y, rng.standard_normal((n,)), length, growth)
    if not _any(z):
        raise ValueError(f"Y has no non-backtracking walk of length {length}: use a shorter length, or another method")
    shift = exponent + magnitude(z)
    closed = n**3 * length > _MATRIX_WORK
    if closed:
        N = LinearOperator(Y.shape, matvec=lambda v: product(Y, length, v.ravel(), growth, shift=shift), dtype=float)
    else:
        dense = Y.copy() if isinstance(Y, np.ndarray) else Y.toarray()
        np.fill_diagonal(dense, 0)
        N = np.asarray(float_matrix(np.ldexp(dense, -round(shift / length)), length))
        np.fill_diagonal(N, 0)
    _, vectors = top_eigenpairs(N, rng=rng, tol=LANCZOS_TOLERANCE)
    return Recovery(vectors[:, 0], diagnostics={"length": length, "closed_walks": closed})


def leading_direction(Y: Matrix, rng: np.random.Generator, most_steps: int = 60, tolerance: float = 0.02) -> Recovery:
    """The mode of z_t = N_t v that grows fastest without changing sign, from a random v.

    Each z_t is a fixed linear image of B^t applied to a start, where B is the non-backtracking matrix on directed
    edges. So fitting z_t by the earlier sums is Arnoldi's method for B, at the cost of vectors of length n.
    """
    n = Y.shape[0]
    afford_steps(Y, most_steps)
    v = rng.standard_normal((n,))
    sums, logs = [], []  # z_t over its norm, and the binary logarithm of that norm
    gram = np.zeros((most_steps + 1, most_steps + 1))
    with np.errstate(over="ignore", invalid="ignore"):
        steps = islice(walk_sums(Y, v, typical_growth(Y)), most_steps)
        for t, (z, exponent) in enumerate(chain([(v, 0)], steps)):
            if not _any(z):
                break
            with one_blas_thread():
                shift = magnitude(z)
                z = np.ldexp(z, -shift)
                norm = np.linalg.norm(z)
                sums.append(z / norm)
                logs.append(exponent + shift + np.log2(norm))
                gram[t, : t + 1] = gram[: t + 1, t] = [sums[-1] @ earlier for earlier in sums]
                if t == 0 or t % 2 == 1:  # steps come in pairs
                    continue
                if not (mode := _fastest_mode(gram[: t + 1, : t + 1], np.diff(logs))):
                    break
                weights, growth, residual = mode
                settled = growth > 0 and residual < tolerance
                if settled or t + 2 > most_steps:
                    vector = weights @ np.array(sums[1:])
                    return Recovery(vector, diagnostics={"length": t, "growth": growth, "residual": residual})
    # The walks died out, or another mode has drowned the one sought. Short walks suffer from neither.
    length = _SHORT if len(sums) > _SHORT and n > _SHORT else 1
    return top_direction(Y, length, rng)


def _any(sums: Array) -> bool:
    if not np.isfinite(sums).all():
        raise ValueError("the largest entries of Y exceed its typical ones by too much for float64: use method='auto'")
    return bool(sums.any())


def _fastest_mode(gram: Array, log_growths: Array) -> tuple[Array, float, float] | None:
    """Its weights on z_1, z_2, ..., its growth in a step, and its relative residual; None if the sums are dependent."""
    unit = median(log_growths.tolist())
    growths = np.exp2(log_growths - unit)
    values, basis = np.linalg.eigh(gram[:-1, :-1])
    if values[0] < _DEPENDENT * values[-1] or np.ptp(log_growths) > _WIDEST_SPREAD:
        return None
    # One step, written in an orthonormal basis of the earlier sums.
    basis = basis / np.sqrt(values)
    rates, modes = np.linalg.eig(basis.T @ (gram[:-1, 1:] * growths) @ basis)
    best = np.argmax(rates.real)
    weights = basis @ modes[:, best]
    # The mode after one more step, against the mode times its rate.
    after = np.concatenate([[0], weights * growths])
    gap = after - rates[best] * np.concatenate([weights, [0]])
    residual = np.sqrt(abs(gap.conj() @ gram @ gap) / abs(after.conj() @ gram @ after))
    after = after * np.exp(-0.5j * np.angle(after @ gram @ after))  # the phase that makes it most nearly real
    return after[1:].real, float(rates[best].real * np.exp2(unit)), float(residual)
