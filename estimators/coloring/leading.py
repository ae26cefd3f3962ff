"""The top eigenvector of a mean over colorings, where each product with a vector is costly."""

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array
from ..linalg.spectral import fix_sign, top_eigenpairs, unit

USUAL_PRODUCTS = 20  # between the 10 that a clear spike takes and the 40 of pure noise
_MOST_STEPS = 60  # after which ARPACK takes over, since it can restart
_TOLERANCE = 1e-4  # of the residual, relative to the eigenvalue: far below the error of sampling the colorings


def leading_vector(P: LinearOperator, rng: np.random.Generator) -> Array:
    """Lanczos iteration that tests for convergence at every step. ARPACK first does so after 20 products."""
    n = P.shape[0]
    if n > _MOST_STEPS:
        basis, projected = np.empty((_MOST_STEPS, n)), np.zeros((_MOST_STEPS, _MOST_STEPS))
        remainder = rng.standard_normal(n)
        for step in range(_MOST_STEPS):
            basis[step] = unit(remainder)
            known, remainder = basis[: step + 1], P @ basis[step]
            for _ in range(2):  # the second pass removes what rounding left of the known directions
                components = known @ remainder
                projected[step, : step + 1] += components
                remainder = remainder - components @ known
            values, vectors = np.linalg.eigh(projected[: step + 1, : step + 1], UPLO="L")
            residual = abs(vectors[-1, -1]) * np.hypot.reduce(remainder)  # whose squares might overflow
            if residual < _TOLERANCE * values[-1]:
                return fix_sign(unit(vectors[:, -1] @ known))
            if not remainder.any():
                break
    _, vectors = top_eigenpairs(P, rng=rng, tol=_TOLERANCE)
    return vectors[:, 0]
