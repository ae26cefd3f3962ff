"""The direction that non-backtracking walks single out. Both functions trust Y, and ignore its scale and diagonal."""

from itertools import islice

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..inputs import Array
from ..magnitudes import magnitude
from ..results import Recovery
from ..spectral import top_eigenpairs
from .messages import Matrix, typical_growth, walk_sums
from .walks import afford_steps, float_matrix, in_range, product

_MATRIX_WORK = 3e8  # n^3 * length, up to which the matrix is formed
_PRODUCTS = 30  # that Lanczos iteration usually needs


def top_direction(Y: Matrix, length: int, rng: np.random.Generator) -> Recovery:
    """The top eigenvector of the sum over walks of one length.

    The closed walks are removed where the matrix is cheap to form. Beyond that they stay: they are n entries among n^2.
    """
    n, growth = Y.shape[0], typical_growth(Y)
    afford_steps(Y, _PRODUCTS * length)
    with np.errstate(over="ignore", invalid="ignore"):
        z, exponent = next(islice(walk_sums(Y, rng.standard_normal(n), growth), length - 1, None))
    if not in_range(z, length).any():
        raise ValueError(f"Y has no non-backtracking walk of length {length}: use a shorter length, or another method")
    shift = exponent + magnitude(z)
    closed = n**3 * length > _MATRIX_WORK
    if closed:
        N = LinearOperator(Y.shape, matvec=lambda v: product(Y, length, v.ravel(), growth, shift), dtype=float)
    else:
        N = float_matrix(np.ldexp(Y if isinstance(Y, np.ndarray) else Y.toarray(), -round(shift / length)), length)
        np.fill_diagonal(N, 0)
    _, vectors = top_eigenpairs(N, rng=rng, tol=1e-6)
    return Recovery(vectors[:, 0], diagnostics={"length": length, "closed_walks": closed})


def leading_direction(Y: Matrix, rng: np.random.Generator, most_steps: int = 60, tolerance: float = 0.02) -> Recovery:
    """The mode of z_t = N_t v that grows fastest without changing sign, from a random v.

    Each z_t is a fixed linear image of B^t applied to a start, where B is the non-backtracking matrix on directed
    edges. So fitting z_t by the earlier sums is Arnoldi's method for B, at the cost of vectors of length n.
    """
    n = Y.shape[0]
    most_steps = max(min(most_steps, n // 2), 2)
    afford_steps(Y, most_steps)
    v = rng.standard_normal(n)
    Z = np.empty((most_steps + 1, n))
    Z[0] = v / np.linalg.norm(v)
    logs = [np.log2(np.linalg.norm(v))]
    with np.errstate(over="ignore", invalid="ignore"):
        for t, (z, exponent) in enumerate(islice(walk_sums(Y, v, typical_growth(Y)), most_steps), start=1):
            if not in_range(z, t).any():
                return top_direction(Y, max(t - 1 - t % 2, 1), rng)
            shift = magnitude(z)
            z = np.ldexp(z, -shift)
            norm = np.linalg.norm(z)
            Z[t] = z / norm
            logs.append(exponent + shift + np.log2(norm))
            if t % 2 == 0 or t == most_steps:
                vector, rate, residual = _fastest_mode(Z[: t + 1], np.diff(logs))
                if residual < tolerance:
                    break
    return Recovery(vector, diagnostics={"length": t, "growth": rate, "residual": residual})


def _fastest_mode(Z: Array, log_growths: Array) -> tuple[Array, float, float]:
    unit = np.median(log_growths)
    growths = np.exp2(log_growths - unit)
    gram = Z @ Z.T
    values, basis = np.linalg.eigh(gram[:-1, :-1])
    keep = values > 1e-12 * values[-1]
    basis = basis[:, keep] / np.sqrt(values[keep])
    rates, modes = np.linalg.eig(basis.T @ (gram[:-1, 1:] * growths) @ basis)
    best = np.argmax(rates.real)
    weights = basis @ modes[:, best]
    before, after = weights @ Z[:-1], (weights * growths) @ Z[1:]
    residual = np.linalg.norm(after - rates[best] * before) / np.linalg.norm(after)
    after = after * np.exp(-0.5j * np.angle(after @ after))
    return after.real, float(rates[best].real * 2.0**unit), float(residual)
