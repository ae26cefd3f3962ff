"""Thresholded power iteration in a table, for a spike on few of its rows, few of its columns, or both."""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ..judging.holdout import effective_count
from .refits import FoldedMatrix
from .sparse import THRESHOLDS, shrink

_SIDES = np.array([(True, False), (False, True), (True, True)])  # whether the rows, and the columns, are thresholded
_HEAVIEST = 4  # rows and columns from which the search starts, beside the top singular vector
_ONE_ENTRY = 4  # a singular vector on fewer rows and columns than this is that of one large entry
_FEWEST = 20  # rows or columns, below which a side is not thresholded
_FEW = 0.25  # the share of a side that a sparse vector takes, at most
_CHOICE = 1.5  # k of n Gaussians, chosen and shrunk, have a mean square of about 1 + this * log(n / k)


def sparse_table_refits(
    matrix: FoldedMatrix, layout: Rectangle, ends: list[Array], rests: list[Array]
) -> tuple[Array, float, Array] | None:
    """As `sparse_refits`, for the table in the layout."""
    if layout.is_large and effective_count(ends[0][0]) < _ONE_ENTRY:  # heavy tails: a transform will search instead
        return None
    if not len(_choices(layout)):
        return None
    factor = sqrt(len(matrix.entries.seen) / matrix.entries.count)  # the noise in X v then has variance 1
    vectors: list[Array] = []
    heights: list[float] = []
    for _, singular_vectors in zip(matrix.without_each_fold(rests), ends, strict=True):
        heaviest = layout.heaviest_rows(_HEAVIEST)
        starts = np.vstack([singular_vectors[:1], heaviest + layout.product(heaviest)])
        vector, height, excess = _sparse_pair(layout, starts[:, layout.rows :], factor)
        if not vectors and excess < 0:
            return None
        vectors.append(vector)
        heights.append(height / factor * matrix.unit)
    return vectors[0], heights[0], np.array(vectors[1:])


def _sparse_pair(layout: Rectangle, starts: Array, factor: float) -> tuple[Array, float, float]:
    """The best (u, v) reached from these vectors of the columns, u'Xv, and its excess over what noise would give."""
    choices = _choices(layout)
    sides = np.tile(choices, (len(starts), 1))
    V = shrink(np.repeat(starts, len(choices), axis=0), 0)
    for threshold in THRESHOLDS:
        U = _thresholded(layout.to_rows(V, factor), sides[:, 0], threshold)
        V = _thresholded(layout.to_columns(U, factor), sides[:, 1], threshold)
    heights = np.einsum("ij,ij->i", U, layout.to_rows(V, factor))
    rows, columns = np.count_nonzero(U, axis=1), np.count_nonzero(V, axis=1)
    excess = heights - _noise_height(rows, layout.rows) - _noise_height(columns, layout.columns)
    is_sparse = (rows < _FEW * layout.rows) | (columns < _FEW * layout.columns)
    excess[~is_sparse | (rows < 2) | (columns < 2)] = -np.inf
    best = int(excess.argmax())
    return np.concatenate([U[best], V[best]]) / np.float32(sqrt(2)), float(heights[best]), float(excess[best])


def _choices(layout: Rectangle) -> Array:
    """Those of `_SIDES` that threshold no short side."""
    is_short = np.array([layout.rows, layout.columns]) < _FEWEST
    return _SIDES[~(_SIDES & is_short).any(axis=1)]


def _thresholded(G: Array, sparse: Array, threshold: float) -> Array:
    """Unit rows, of which those marked `sparse` have lost their small entries."""
    return shrink(np.ascontiguousarray(G), threshold * sparse[:, None])  # sums along strided rows are slow


def _noise_height(chosen: Array, among: int) -> Array:
    return np.sqrt(chosen * (1 + _CHOICE * np.log(among / chosen)))
