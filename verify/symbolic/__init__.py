"""Shapes of pairs of copies, and exact moments of any family.

A route (`shape`, `subsets`, `chains` or `layered`) classes the pairs of copies into a census of `overlaps`, which
depends on the family alone. `totals` sums a census for given n, lam and spike, and `algebra` writes out the result.
Those are the fast routes, for rank one. `planted` serves any family in any model, and `questions` chooses.
"""

from .asymptotics import dominant_shapes, leading_term
from .counts import pair_counts, shape_counts, size
from .moments import bias, correlation, covariance, cumulant, mean, moment, second_moment, variance
from .printing import latex
from .shape import Shape, pair_moment, shapes

__all__ = [
    "Shape",
    "bias",
    "correlation",
    "covariance",
    "cumulant",
    "dominant_shapes",
    "latex",
    "leading_term",
    "mean",
    "moment",
    "pair_counts",
    "pair_moment",
    "second_moment",
    "shape_counts",
    "shapes",
    "size",
    "variance",
]
