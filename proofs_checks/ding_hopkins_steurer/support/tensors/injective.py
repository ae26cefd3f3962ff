"""The injective norm of a tensor of order 3, the largest <W, u v w> over unit vectors, bracketed from both sides."""

from math import sqrt

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import afford


def injective_lower(W: Array, rng: np.random.Generator, starts: int = 8, steps: int = 25) -> float:
    """A value that unit vectors attain: alternating maximization from random starts, and from the largest entry.

    >>> round(injective_lower(np.ones((4, 4, 4)), np.random.default_rng(0)), 9)
    8.0
    """
    n = len(W)
    vectors = rng.standard_normal((3, starts, n))
    vectors[:, 0] = np.eye(n)[list(np.unravel_index(np.abs(W).argmax(), W.shape))]
    turned = [W.transpose(axis, (axis + 1) % 3, (axis + 2) % 3).reshape(-1, n) for axis in range(3)]
    for step in range(3 * steps):
        partial = (vectors[(step + 2) % 3] @ turned[step % 3].T).reshape(starts, n, n)
        best = np.einsum("sij,sj->si", partial, vectors[(step + 1) % 3])
        values = np.linalg.norm(best, axis=1)
        vectors[step % 3] = best / np.maximum(values, np.finfo(float).tiny)[:, None]
    return float(values.max())


def injective_upper(W: Array) -> float:
    """A certified bound, in n^6 time. On noise it grows like n^(3/4), as every known efficient certificate does.

    The squared norm is the largest <v v, K w w>, where K is the sum of W_i kron W_i over the slices. Removing c times
    the outer product of the identity with itself changes that by exactly c, and the spectral norm bounds the rest.

    >>> round(injective_upper(np.ones((4, 4, 4))), 9)
    8.0
    """
    n = len(W)
    afford("the certificate", flops=n**6, memory=24 * n**4, instead="use a smaller n")
    flat = W.reshape(n, -1)
    gram = (flat.T @ flat).reshape((n,) * 4)
    a, b = np.triu_indices(n)  # v v is symmetric, so only that part of K matters
    weight, identity = np.where(a == b, sqrt(0.5), 1), (a == b).astype(float)
    K = (gram[a[:, None], a, b[:, None], b] + gram[a[:, None], b, b[:, None], a]) * np.outer(weight, weight)
    shift = n * float(np.mean(W**2))
    centered = shift + np.linalg.norm(K - shift * np.outer(identity, identity), 2)
    return min(sqrt(centered), float(np.linalg.norm(flat, 2)))
