"""Thresholded power iteration, for a spike on so few rows that an eigenvector spends most of its norm on noise.

The constants were tuned on the sparse settings of benchmarks/accuracy.py.
"""

from collections.abc import Callable
from math import log, sqrt

import numpy as np

from ...core.inputs import Array
from .refits import FoldedMatrix

# In standard deviations of the noise in F v.
THRESHOLDS = (1.0, 1.25, 1.5, 1.75, 2.0, 2.0, 2.25, 2.25)
_INERTIA = 1.5  # the multiple of v that is added to F v, which lacks the diagonal

_HANDFUL = 8  # rows, among which one large entry is enough to lift a stray row over the last threshold
_STRAY = 0.4  # of the largest coordinate
_NOISE_HEIGHT = 0.8  # what a direction on given rows gains on noise, beside the choice of the rows
_START_FLOPS = 4_000_000  # for each product with the starts; a small matrix tries all of its rows


def sparse_refits(matrix: FoldedMatrix, ends: list[Array]) -> tuple[Array, float, Array] | None:
    """A direction on few rows of the matrix in the triangle, its height and its twins; unless noise does as well.

    The search starts from the rows of largest norm, and from the eigenvectors in `ends`: those of the whole matrix,
    then those without each fold.
    """
    n = matrix.n
    count = min(max(3, _START_FLOPS // n**2), n)
    vectors: list[Array] = []
    heights: list[float] = []
    for _, eigenvectors in zip(matrix.without_each_fold(), ends, strict=True):
        rows = matrix.layout.heaviest_rows(count)
        positive = np.vstack([eigenvectors[[0, 1 % len(eigenvectors)]], rows])
        negative = np.vstack([eigenvectors[-1:], rows])
        signs = np.repeat(np.array([1, -1], dtype=np.float32), [len(positive), len(negative)])
        vector, height, excess = sparse_direction(matrix.product, np.vstack([positive, negative]), signs)
        if not vectors and (excess < 0 or not 2 < np.count_nonzero(vector) < n / 4):
            return None
        vectors.append(vector)
        heights.append(height)
    return vectors[0], heights[0], np.array(vectors[1:])


def sparse_direction(product: Callable[[Array], Array], starts: Array, signs: Array) -> tuple[Array, float, float]:
    """The best unit vector reached from the rows of `starts`, v'Fv there, and its excess over what noise would give.

    `product` multiplies rows by F, whose noise has variance 1/n. Each start looks for a spike of its own sign.
    """
    n, V = starts.shape[1], starts
    for threshold in THRESHOLDS:
        G = signs[:, None] * product(V)
        V = shrink(G + np.float32(_INERTIA / sqrt(n)) * V, threshold / sqrt(n))
    G = signs[:, None] * product(V)
    V = shrink(G, sqrt(1.5 * log(n) / n), hard=True)  # a little under the largest of n noise terms
    main = np.abs(V) > _STRAY * np.abs(V).max(axis=1, keepdims=True)
    many = main.sum(axis=1, keepdims=True) > _HANDFUL
    V = shrink(np.where(main | many, V, 0), 1e-6, hard=True)
    heights = np.einsum("ij,ij->i", signs[:, None] * product(V), V)
    rows = np.count_nonzero(V, axis=1)
    # Choosing k rows of n, and a direction on them, lifts pure noise to just under this height.
    excess = heights - np.sqrt(rows / n) * (_NOISE_HEIGHT + np.sqrt(4 + 2 * np.log(n / rows)))
    best = int(excess.argmax())
    return V[best], float(signs[best] * heights[best]), float(excess[best])


def shrink(G: Array, threshold: float | Array, hard: bool = False) -> Array:
    """Threshold each row, sparing its largest entry, and normalize it."""
    size = np.abs(G) + np.float32(1e-15)
    cut = np.minimum(np.float32(threshold), 0.9 * size.max(axis=1, keepdims=True))
    kept = np.where(size > cut, size, 0) if hard else np.maximum(size - cut, 0)
    V = np.copysign(kept, G)
    return V / np.linalg.norm(V, axis=1, keepdims=True)
