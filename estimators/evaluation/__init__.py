"""`evaluate`: by Möbius inversion wherever that can be planned, and otherwise, at small n, by a sum over subsets."""

from functools import partial
from math import log10
from typing import Any

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..exact.evaluation import as_items, floats_by_inversion, integers_by_inversion
from ..exact.kernels import per_item
from ..exact.planning import MOST_FOR_SUBSETS, can_plan
from ..exact.rounded import Scaled
from ..families import Family, as_plain
from ..families.gaps import fill_unread_gaps

_LARGEST_EXPONENT = 1024  # of a float64
_SMALLEST_EXPONENT = -1030  # below it, a subnormal result has too few digits
_SAFE_EXPONENT = 400  # a mantissa's norm lies within 2^-440 and 2^512, so this much more stays in range


def evaluate(family: Family, Y: Any) -> Any:
    """The polynomial P(Y), exactly on integers and to a guaranteed accuracy on floats.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    Parameters
    ----------
    family : Family
        The polynomial, such as `walk(6)`.
    Y : array_like
        A matrix or tensor with equal sides, symmetric unless the family is ordered. Leading axes are a batch.
        An entry with a repeated index may be NaN or missing, unless the family reads it.

    Returns
    -------
    number or array
        A scalar, a vector, or a matrix with a zero diagonal, by the number of roots; zero if n is too small to hold a
        copy. On floats, each item has a relative error of at most 1e-6 in the Frobenius norm. On integers the result
        is exact: int64 if it fits, else Python integers, or Fractions if the weights require them.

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
    """
    family = as_plain(family, "evaluate")
    Y = inputs.tensor(Y, family.order, batch=True, keep_integers=True, fill=partial(fill_unread_gaps, family))
    batch, n = Y.shape[: -family.order], Y.shape[-1]
    P = _floats(scaled(family, Y), family) if Y.dtype.kind == "f" else _integers(family, Y)
    return P.reshape(batch + (n,) * family.roots) if batch or family.roots else P.item()


def scaled(family: Family, Y: Array) -> Scaled:
    """P of each item of a finite float array, with a flat batch axis, as a mantissa and an exponent."""
    if _goes_by_subsets(family, Y):
        from .subsets import floats_by_subsets  # color coding loads numba

        return floats_by_subsets(family, as_items(family, Y))
    return floats_by_inversion(family, Y)


def _integers(family: Family, Y: Array) -> Array:
    if _goes_by_subsets(family, Y):
        from .subsets import by_subsets

        return by_subsets(family, as_items(family, Y))
    return integers_by_inversion(family, Y)


def _goes_by_subsets(family: Family, Y: Array) -> bool:
    """Whether the family, of one degree, is too large to plan, while n is small enough to go through its subsets."""
    n_is_small = family.vertex_counts[0] <= Y.shape[-1] <= MOST_FOR_SUBSETS
    if not Y.size or not n_is_small or can_plan(family):
        return False
    return bool(family.layers) or len({len(template.blocks) for template, _ in family.factored}) == 1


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
