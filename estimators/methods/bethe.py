"""The Bethe Hessian of a spiked Wigner matrix with a +-1 spike."""

from math import sqrt

import numpy as np

from ..core.inputs import Array, real
from ..data.results import Recovery
from ..linalg.bethe import bethe_terms
from ..linalg.spectral import top_eigenpairs
from .contraction import root_mean_square

# A coupling of 3 already ties its two spins (tanh 3 = 0.995); a larger one only ruins the conditioning.
_STRONGEST = 3.0


def hessian(couplings: Array) -> Array:
    """H_ij = -t_ij / (1 - t_ij^2) and H_ii = 1 + sum over k != i of t_ik^2 / (1 - t_ik^2), with t = tanh(couplings)."""
    t = np.tanh(couplings)
    np.fill_diagonal(t, 0)
    weights, loads = bethe_terms(t)
    H = np.negative(weights, out=weights)
    np.fill_diagonal(H, 1 + loads.sum(axis=1))
    return H


def bethe_hessian(Y: Array, *, rng: np.random.Generator, lam: float | None = None) -> Recovery:
    """The eigenvector of the smallest eigenvalue of the Hessian with couplings lam Y, capped at +-3.

    `lam` is in the units of 1 / Y. The default, 1 / (sqrt(n) rms(Y)), is the threshold value and needs no scale.
    """
    couplings = Y.copy()
    np.fill_diagonal(couplings, 0)
    if not couplings.any():
        raise ValueError("Y is zero off its diagonal, and the Bethe Hessian reads nothing else")
    if lam is None:
        lam = 1 / (sqrt(len(Y)) * root_mean_square(couplings))
    lam = real("lam", lam, above=0)
    couplings *= lam
    H = hessian(np.clip(couplings, -_STRONGEST, _STRONGEST, out=couplings))
    level = H.diagonal().mean()  # the solver's tolerance is relative, and the eigenvalue sought is near 0
    H *= -1
    np.fill_diagonal(H, H.diagonal() + level)
    values, vectors = top_eigenpairs(H, rng=rng)
    return Recovery(vectors[:, 0], diagnostics={"eigenvalue": float(level - values[0]), "lam": lam})
