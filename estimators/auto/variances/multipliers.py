"""What each entry is multiplied by, given the variances.

Entry (i, j) is multiplied by w_ij / sqrt(d_i d_j), where w is 1 / variance and d gives every row the same sum of
variances afterward. That keeps the bulk as narrow as it can be. For a profile of rank one it divides by the standard
deviation, as is also done where the weights would cut the matrix into pieces.
"""

import numpy as np

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ...data.transforms import rms
from ...data.triangle import Triangle
from ...linalg.lanczos import extremes

Layout = Triangle | Rectangle

_ROUNDS = 20  # of the balancing, and of the power iteration
_APART = 0.8  # the balanced variances' second eigenvalue over their first, from which the weight is 1 / sd


def multipliers_for(precisions: Array, layout: Layout) -> Array:
    """For a list of 1 / variance, which is 0 where an entry is missing."""
    balanced = _balanced(precisions, layout)
    variances = balanced**2 / np.where(precisions > 0, precisions, 1)
    return np.sqrt(precisions) if _falls_apart(variances, layout) else balanced


def _balanced(precisions: Array, layout: Layout) -> Array:
    """w_ij / sqrt(d_i d_j), where w_ij / (d_i d_j) has even sums in the rows and in the columns (Sinkhorn)."""
    layout.fill(precisions)
    inverse = np.ones(layout.n, dtype=np.float32)  # 1 / d
    for _ in range(_ROUNDS):
        sums = layout.product(inverse)
        inverse = _evenly_scaled(np.sqrt(inverse / np.where(sums > 0, sums, np.inf)), layout)
    return precisions * layout.products_of(np.sqrt(inverse))


def _falls_apart(variances: Array, layout: Layout) -> bool:
    """Whether the weighted entries join groups of rows so weakly that each would get an eigenvector of its own."""
    layout.fill(variances / variances.sum() * layout.n)
    start = np.cos(np.arange(layout.n) ** 2) + 1  # any vector without a pattern
    spectrum = extremes(layout.product, start, min(_ROUNDS, layout.n))[0]
    return bool(len(spectrum) > 1 and spectrum[1] > _APART * spectrum[0])


def leading(multipliers: Array, layout: Layout) -> tuple[Array, float]:
    """Their leading eigenvector, with mean square 1, and the constant that would have the same eigenvalue."""
    layout.fill(multipliers)
    vector = np.ones(layout.n, dtype=np.float32)
    for _ in range(_ROUNDS):  # the old vector is added in since a negative eigenvalue may be as large
        vector = _evenly_scaled(vector + _evenly_scaled(layout.product(vector), layout), layout)
    return vector.astype(float), float(vector @ layout.product(vector)) / (2 * len(multipliers))


def sides_of(vector: Array, layout: Layout) -> list[Array]:
    return np.split(vector, [layout.rows]) if isinstance(layout, Rectangle) else [vector]


def _evenly_scaled(vector: Array, layout: Layout) -> Array:
    """With mean square 1 on each side."""
    return np.concatenate([side / np.float32(rms(side, len(side)) or 1) for side in sides_of(vector, layout)])
