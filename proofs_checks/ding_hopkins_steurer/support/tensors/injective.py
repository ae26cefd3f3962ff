"""The injective norm of a tensor of order 3, the largest <W, u v w> over unit vectors, bracketed from both sides."""

from math import sqrt

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import afford


def injective_lower(W: Array, rng: np.random.Generator, starts: int = 8, steps: int = 25) -> float:
    """A value that unit vectors attain: alternating maximization from random starts, and from the largest entry.

    It is a lower bound whatever the number of `starts` and `steps`; more of them only make it tighter.

    >>> round(injective_lower(np.ones((4, 4, 4)), np.random.default_rng(0)), 9)
    8.0
    """
    n = len(W)
    vectors = rng.standard_normal((3, starts, n))  # u, v and w, for each start
    largest_entry = np.unravel_index(np.abs(W).argmax(), W.shape)
    vectors[:, 0] = np.eye(n)[list(largest_entry)]
    turns = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]  # the axis that is maximized over, then the two that are held
    unfolded = {axes: W.transpose(axes).reshape(-1, n) for axes in turns}
    for axes in turns * steps:
        moving, second, third = axes
        slices = (vectors[third] @ unfolded[axes].T).reshape(starts, n, n)
        best = np.einsum("sij,sj->si", slices, vectors[second])
        values = np.linalg.norm(best, axis=1)
        vectors[moving] = best / np.maximum(values, np.finfo(float).tiny)[:, None]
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
    unfolded = W.reshape(n, -1)
    gram = (unfolded.T @ unfolded).reshape((n,) * 4)

    # v v is symmetric, so K is written in an orthonormal basis of the symmetric matrices: one for each a <= b.
    a, b = np.triu_indices(n)
    straight = gram[a[:, None], a, b[:, None], b]
    crossed = gram[a[:, None], b, b[:, None], a]
    weight = np.where(a == b, sqrt(0.5), 1)
    K = (straight + crossed) * np.outer(weight, weight)

    identity = np.where(a == b, 1.0, 0.0)
    c = n * float(np.mean(W**2))
    squared_bound = c + np.linalg.norm(K - c * np.outer(identity, identity), 2)
    unfolding_bound = float(np.linalg.norm(unfolded, 2))
    return min(sqrt(squared_bound), unfolding_bound)
