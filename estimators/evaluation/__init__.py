"""`evaluate`: `data` checks the input and finds its layout, and `routes` chooses how each part is computed."""

from collections.abc import Mapping
from math import log10
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..exact.evaluation import as_items
from ..exact.kernels import per_item
from ..exact.layout import Layout, check_numbers
from ..exact.rounded import Scaled
from ..families import Family, as_family
from . import routes
from .data import checked_data

_LARGEST_EXPONENT = 1024  # of a float64
_SMALLEST_EXPONENT = -1030  # below it, a subnormal result has too few digits
_SAFE_EXPONENT = 400  # a mantissa's norm lies within 2^-440 and 2^512, so this much more stays in range


def evaluate(family: Family, Y: Any, *, sorts: Mapping[Any, int] | None = None, channels: int | None = None) -> Any:
    """The polynomial P(Y), exactly on integers and to a guaranteed accuracy on floats.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    Parameters
    ----------
    family : Family
        The polynomial, such as `walk(6)`. Its weights must be numbers.
    Y : array_like
        A matrix or tensor with equal sides, symmetric unless the family is ordered, or a table with an axis for each
        sort. Leading axes are a batch. An entry with a repeated index may be NaN or missing, unless the family reads
        it.
    sorts : dict, optional
        The size of each sort, in the order of a table's axes or of the runs of indices in a square. Without it, Y is a
        table of the sorts "row" and "column" if the family has those sorts or the two sides differ.
    channels : int, optional
        The number of data sets, which lie along an axis of Y after those of the batch.

    Returns
    -------
    number or array
        With an axis for each root, over its sort or else over all vertices; zero where two roots coincide, and if there
        is no room for a copy. On floats, each item has a relative error of at most 1e-6 in the Frobenius norm. On
        integers the result is exact: int64 if it fits, else Python integers, or Fractions if the weights require them.

    Raises
    ------
    ValueError
        If Y does not suit the family, or a result is outside the range of a float.
    TooLarge
        If the cost is beyond `cost_limits`.

    Notes
    -----
    The cost is `plan(family, n)` for each item: n^3 for walks up to length 6, and n^4 for lengths 7 and 8. An item
    with k <= 4 wild entries takes 1 + 2^k times that; any other that rounding would spoil, some tens of times.

    Examples
    --------
    >>> from estimators import cycle, walk
    >>> Y = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    >>> evaluate(walk(2), Y).tolist(), evaluate(cycle(3), Y)
    ([[0, 6, 3], [6, 0, 2], [3, 2, 0]], 6)
    >>> evaluate(cycle(4), [[1, 2, 3], [4, 5, 6]]), evaluate(cycle(3) ** 2 + 1, Y)
    (292, 37)
    """
    check_numbers(as_family(family))
    Y, layout = checked_data(family, Y, sorts, channels)
    batch = Y.shape[: -len(layout.item_shape(family.order))]
    try:
        items = as_items(family, Y, layout)
    except ValueError as asymmetry:
        if layout.names or family.order > 2:
            raise
        as_table = {"row": layout.n, "column": layout.n}
        raise ValueError(f"{asymmetry}. If Y is a table, pass sorts={as_table}") from None
    if Y.dtype.kind == "f":
        P = _floats(routes.floats(family, items, layout), family)
    else:
        P = routes.integers(family, items, layout)
    return P.reshape(batch + P.shape[1:]) if batch or family.roots else P.item()


def scaled(family: Family, Y: Array) -> Scaled:
    """P of each item of a finite float array with equal sides, as a mantissa and an exponent."""
    layout = Layout.square(Y.shape[-1])
    return routes.floats(family, as_items(family, Y, layout), layout)


def _floats(P: Scaled, family: Family) -> Array:
    """mantissa * 2**exponent, in place, unless a float cannot hold it."""
    items = len(P.exponent)
    rows = P.mantissa.reshape(items, P.mantissa.size // max(items, 1))
    if np.abs(P.exponent).max(initial=0) <= _SAFE_EXPONENT:
        rows *= np.ldexp(1.0, P.exponent)[:, None]
        return P.mantissa
    largest = np.abs(rows).max(axis=1)
    powers = np.where(largest > 0, np.frexp(largest)[1] + P.exponent, 0)
    out_of_range = (powers > _LARGEST_EXPONENT) | (powers < _SMALLEST_EXPONENT)
    if out_of_range.any():
        item = out_of_range.argmax()
        way = "overflows" if powers[item] > 0 else "underflows"
        where = f" on item {item} of the batch" if items > 1 else ""
        raise ValueError(
            f"{family} {way} float64{where}: its value is about 1e{powers[item] * log10(2):+.0f}. "
            f"It has degree {family.degree}, so rescale Y, or pass integers"
        )
    with np.errstate(under="ignore"):
        return np.ldexp(P.mantissa, per_item(P.exponent, P.mantissa))
