"""Many eigenvectors at once, by subspace iteration with Chebyshev filters.

Lanczos steps from one vector find a repeated eigenvalue only once, and a graph with equal groups repeats its own.
"""

from collections.abc import Callable
from math import acosh

import numpy as np
from scipy.linalg import eigh, qr

from ..core.inputs import Array
from .lanczos import steps_for

_DENSE = 200  # rows, up to which the whole matrix is cheaper
_MOST_GAIN = 1e3  # of one filter, so that single precision keeps the weaker directions
_MOST_DEGREE = 12


def dominant(product: Callable[[Array], Array], n: int, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The `count` eigenvalues of largest size, in that order, and their vectors as columns.

    The number of products is fixed, so only those that stand out from the last are accurate. `product` takes a block
    of columns in single precision.

    >>> dominant(lambda V: np.arange(-4, 2)[:, None] * V, 6, 2, np.random.default_rng(0))[0].tolist()
    [-4.0, -3.0]
    """
    if n <= max(_DENSE, 3 * count):
        values, vectors = _by_size(product(np.eye(n, dtype=np.float32)))
        return values[:count], vectors[:, :count]

    values, vectors = _ritz(product, product(rng.standard_normal((n, count), dtype=np.float32)))
    products = 0
    while products < steps_for(n) and values[0]:
        top = abs(float(values[0]))
        edge = max(abs(float(values[-1])), top / _MOST_GAIN)  # what lies within it is damped
        # The first Ritz values are far too small, so the degree starts low.
        degree = min(int(acosh(_MOST_GAIN) / acosh(max(top / edge, 1.01))), products + 2, _MOST_DEGREE)
        previous, current = vectors, product(vectors) / edge
        for _ in range(degree - 1):
            previous, current = current, (2 / edge) * product(current) - previous
        values, vectors = _ritz(product, current)
        products += degree + 1
    return values, vectors


def _ritz(product: Callable[[Array], Array], block: Array) -> tuple[Array, Array]:
    basis = np.ascontiguousarray(qr(block, mode="economic", check_finite=False)[0])
    values, mixes = _by_size(basis.T @ product(basis))
    return values, basis @ mixes


def _by_size(matrix: Array) -> tuple[Array, Array]:
    values, vectors = eigh(matrix, driver="evd", check_finite=False)
    order = np.argsort(-np.abs(values), kind="stable")
    return values[order], vectors[:, order]
