"""The spectrum of [[0, X], [X', 0]] from Lanczos steps on the shorter side of X, which need half the products."""

from functools import partial
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.rectangle import Rectangle
from ...linalg.lanczos import ENDS, extremes
from ..judging.holdout import effective_count

_EARLY = 14  # steps after which a large table is looked at
_CONVERGED = 3e-3  # the residual of an outlier, relative to its value
_LOCALIZED = 0.02  # of the side: a vector on so few rows has left the bulk, and more steps only part such outliers
_TINY = np.float32(1e-20)


def singular_extremes(table: Rectangle, factor: float, start: Array, steps: int) -> tuple[Array, Array]:
    """What `extremes` gives after so many steps with `table.product`: each singular value and its negative."""
    is_wide = table.rows <= table.columns
    across = partial(table.to_columns if is_wide else table.to_rows, factor=factor)
    back = partial(table.to_rows if is_wide else table.to_columns, factor=factor)
    start = start[: table.rows] if is_wide else start[table.rows :]

    def gram(w: Array) -> Array:
        return back(across(w))

    def is_settled(value: float, w: Array) -> bool:
        if effective_count(w) < _LOCALIZED * len(w):
            return True
        return bool(np.linalg.norm(gram(w) - value * w) < _CONVERGED * value)

    steps = min(steps // 2 + 1, len(start))
    if table.is_large and steps > _EARLY:
        squares, short = extremes(gram, start, _EARLY)
        if not is_settled(squares[0], short[0]):
            squares, short = extremes(gram, start, steps)
    else:
        squares, short = extremes(gram, start, steps)

    short = short[:ENDS]
    long = np.array([across(w) for w in short])
    long /= np.linalg.norm(long, axis=1, keepdims=True) + _TINY
    of_rows, of_columns = (short, long) if is_wide else (long, short)
    vectors = np.vstack([np.hstack([of_rows, of_columns]), np.hstack([of_rows, -of_columns])[::-1]])
    values = np.sqrt(np.maximum(squares, 0))
    return np.concatenate([values, -values[::-1]]), vectors / np.float32(sqrt(2))
