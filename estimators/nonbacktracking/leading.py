"""The direction that non-backtracking walks single out. Both functions trust Y, and ignore its scale and diagonal."""

from itertools import chain, islice

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array
from ..core.magnitudes import magnitude
from ..core.threads import one_blas_thread
from ..data.results import Recovery
from ..linalg.spectral import top_eigenpairs
from .messages import Matrix, typical_growth, walk_sums
from .walks import afford_steps, float_matrix, product

_MATRIX_WORK = 3e8  # n^3 * length, up to which the matrix is formed
_PRODUCTS = 30  # that Lanczos iteration usually needs


def top_direction(Y: Matrix, length: int, rng: np.random.Generator) -> Recovery:
    """The top eigenvector of the sum over walks of one length.

    The closed walks are removed where the matrix is cheap to form. Beyond that they stay: they are n entries among n^2.
    """
    n, growth = Y.shape[0], typical_growth(Y)
    afford_steps(Y, _PRODUCTS * length)
    with np.errstate(over="ignore", invalid="ignore"):
        z, exponent = next(islice(walk_sums(Y, rng.standard_normal((n,)), growth), length - 1, None))
    if not _any(z):
        raise ValueError(f"Y has no non-backtracking walk of length {length}: use a shorter length, or another method")
    shift = exponent + magnitude(z)
    closed = n**3 * length > _MATRIX_WORK
    if closed:
        N = LinearOperator(Y.shape, matvec=lambda v: product(Y, length, v.ravel(), growth, shift), dtype=float)
    else:
        dense = np.where(np.eye(n, dtype=bool), 0, Y if isinstance(Y, np.ndarray) else Y.toarray())
        N = float_matrix(np.ldexp(dense, -round(shift / length)), length)
        np.fill_diagonal(N, 0)
    _, vectors = top_eigenpairs(N, rng=rng, tol=1e-6)
    return Recovery(vectors[:, 0], diagnostics={"length": length, "closed_walks": closed})


def leading_direction(Y: Matrix, rng: np.random.Generator, most_steps: int = 60, tolerance: float = 0.02) -> Recovery:
    """The mode of z_t = N_t v that grows fastest without changing sign, from a random v.

    Each z_t is a fixed linear image of B^t applied to a start, where B is the non-backtracking matrix on directed
    edges. So fitting z_t by the earlier sums is Arnoldi's method for B, at the cost of vectors of length n.
    """
    n = Y.shape[0]
    afford_steps(Y, most_steps)
    v = rng.standard_normal((n,))
    sums, gram, logs = [], np.zeros((most_steps + 1, most_steps + 1)), []
    with np.errstate(over="ignore", invalid="ignore"):
        for t, (z, exponent) in enumerate(chain([(v, 0)], islice(walk_sums(Y, v, typical_growth(Y)), most_steps))):
            if not _any(z):
                break
            with one_blas_thread():
                shift = magnitude(z)
                z = np.ldexp(z, -shift)
                norm = np.linalg.norm(z)
                sums.append(z / norm)
                logs.append(exponent + shift + np.log2(norm))
                gram[t, : t + 1] = gram[: t + 1, t] = [sums[-1] @ earlier for earlier in sums]
                if t % 2 or not t:
                    continue
                if not (mode := _fastest_mode(gram[: t + 1, : t + 1], np.diff(logs))):
                    break
                weights, growth, residual = mode
                if (growth > 0 and residual < tolerance) or t + 2 > most_steps:
                    vector = weights @ np.array(sums[1:])
                    return Recovery(vector, diagnostics={"length": t, "growth": growth, "residual": residual})
    # The walks died out, or another mode has drowned the one sought. Short walks suffer from neither.
    return top_direction(Y, 3 if len(sums) > 3 and n > 3 else 1, rng)


def _any(sums: Array) -> bool:
    if not np.isfinite(sums).all():
        raise ValueError("the largest entries of Y exceed its typical ones by too much for float64: use method='auto'")
    return bool(sums.any())


def _fastest_mode(gram: Array, log_growths: Array) -> tuple[Array, float, float] | None:
    """Its weights on z_1, z_2, ..., its growth in a step, and its relative residual; None if the sums are dependent."""
    unit = np.median(log_growths)
    growths = np.exp2(log_growths - unit)
    values, basis = np.linalg.eigh(gram[:-1, :-1])
    if values[0] < 1e-12 * values[-1] or np.ptp(log_growths) > 100:
        return None
    basis = basis / np.sqrt(values)
    rates, modes = np.linalg.eig(basis.T @ (gram[:-1, 1:] * growths) @ basis)
    best = np.argmax(rates.real)
    weights = basis @ modes[:, best]
    after = np.append(0, weights * growths)
    gap = after - rates[best] * np.append(weights, 0)
    residual = np.sqrt(abs(gap.conj() @ gram @ gap) / abs(after.conj() @ gram @ after))
    after = after * np.exp(-0.5j * np.angle(after @ gram @ after))  # the phase that makes it most nearly real
    return after[1:].real, float(rates[best].real * np.exp2(unit)), float(residual)
