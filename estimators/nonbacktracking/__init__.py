"""Sums over non-backtracking walks: as a matrix, as an operator, and with colors (Algorithm 3)."""

from ..data.rank_one import SparsePlusRankOne
from .colorful import colorful_nonbacktracking, colorful_nonbacktracking_operator
from .leading import leading_direction, top_direction
from .walks import nonbacktracking_matrix, nonbacktracking_operator

__all__ = [
    "SparsePlusRankOne",
    "colorful_nonbacktracking",
    "colorful_nonbacktracking_operator",
    "leading_direction",
    "nonbacktracking_matrix",
    "nonbacktracking_operator",
    "top_direction",
]
