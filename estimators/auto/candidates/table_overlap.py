"""The overlap in a table of few columns, from the correlations between them.

A held-out entry is then a large part of its row, so the refits understate what the whole row tells.
"""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ..judging.holdout import mean_overlap

_FEW_COLUMNS = 30
_SPREAD = 1.5  # columns, below which a vector has no pairs of them to speak of


def has_few_columns(layout: Rectangle) -> bool:
    return layout.columns <= min(_FEW_COLUMNS, layout.rows)


def overlap_by_columns(values: Array, vector: Array, layout: Rectangle) -> float:
    """The geometric mean of the two overlaps, for the list of leveled entries in which this direction was found.

    Noise adds only to the diagonal of the columns' Gram matrix, so the rest of v'Gv is the spike's.
    """
    table, v = values.reshape(layout.array.shape), vector[layout.rows :].astype(float)
    v /= np.linalg.norm(v) or 1
    concentration = float(np.sum(v**4))
    if not 0 < concentration < 1 / _SPREAD:
        return 0.0
    gram = (table.T @ table).astype(float)
    whole = float(v @ gram @ v)
    of_spike = (whole - float(v**2 @ np.diag(gram))) / (1 - concentration)
    noise = max(whole - of_spike, 1e-9 * whole) / layout.rows  # the variance of an entry
    return float(mean_overlap(strength_at(whole / (noise or 1), layout), layout.aspect))


def strength_at(square: float, layout: Rectangle) -> float:
    """The spike, in thresholds, that has this squared singular value in noise of variance 1."""
    half_sum = max((square - layout.n) / layout.span, 1)  # of s^2 and its inverse
    return sqrt(half_sum + sqrt(half_sum**2 - 1))
