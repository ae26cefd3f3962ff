"""Both ends of a spectrum from a fixed number of Lanczos steps.

ARPACK iterates until every requested eigenvector converges, which at the edge of the bulk takes long, can fail, and
buys nothing: those vectors are noise. A fixed number of steps has a known cost and resolves whatever stands out.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.blas import sgemm, sgemv, snrm2

from ..core.inputs import Array

ENDS = 4  # eigenvectors kept at each end
_SHOWN = 10  # eigenvalues reported at each end
_FEWEST_STEPS, _MOST_STEPS = 16, 96
_STEPS_PER_ROOT = 3.5  # times the cube root of n: Lanczos resolves a gap g in about g^(-1/2) steps
_BREAKDOWN = 1e-5  # a residual of this relative size is rounding: about 100 units of float32


def steps_for(n: int) -> int:
    """Enough to resolve a gap of n^(-2/3), the spacing at the edge of the bulk."""
    return min(n, _FEWEST_STEPS + round(_STEPS_PER_ROOT * n ** (1 / 3)), _MOST_STEPS)


def extremes(product: Callable[[Array], Array], start: Array, steps: int) -> tuple[Array, Array]:
    """The Ritz values in decreasing order, and as rows the vectors of the first and last `ENDS` of them.

    Row i belongs to value i, for negative i too. Single precision: `product` should have a norm near 1.

    >>> values, vectors = extremes(lambda v: np.arange(-2, 4, dtype=np.float32) * v, np.ones(6), steps=6)
    >>> values[[0, -1]].round(4).tolist(), abs(vectors[[0, -1]]).argmax(axis=1).tolist()
    ([3.0, -2.0], [5, 0])
    """
    basis = np.empty((len(start), steps), dtype=np.float32, order="F")
    diagonal, beside = np.zeros(steps), np.zeros(steps)
    w = (start / np.linalg.norm(start)).astype(np.float32)
    for step in range(steps):
        basis[:, step] = w
        known = basis[:, : step + 1]
        w = product(w)
        # Only SciPy's BLAS here: NumPy's has a second pool of threads, and the two would take turns spinning.
        for part in (known[:, -2:], known):  # the three-term recurrence, then whatever rounding has left
            shadow = sgemv(1.0, part, w, trans=1)
            w = sgemv(-1.0, part, shadow, 1.0, w, overwrite_y=1)  # w - part @ shadow
            diagonal[step] += shadow[-1]
        beside[step] = snrm2(w)
        if beside[step] <= _BREAKDOWN * max(beside[0], abs(diagonal[0])):  # an invariant subspace: exact values
            break
        w /= np.float32(beside[step])
    values, mixes = eigh_tridiagonal(diagonal[: step + 1], beside[:step], check_finite=False, lapack_driver="stev")
    values, mixes = values[::-1], mixes[:, ::-1]
    if len(values) > 2 * ENDS:
        mixes = mixes[:, np.r_[:ENDS, -ENDS:0]]
    return values, sgemm(1.0, known, mixes).T


def shown(spectrum: Array) -> dict[str, list[float]]:
    """The ends of a decreasing spectrum, as diagnostics."""
    return {"spectrum": spectrum[:_SHOWN].tolist(), "spectrum_bottom": spectrum[-_SHOWN:].tolist()}
