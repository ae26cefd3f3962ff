"""Families with too many vertices for Möbius inversion, at an n that is hardly larger: a sum over subsets of [n].

If every index has a color of its own, every copy is colorful, so color coding's dynamic program gives P itself.
"""

from contextlib import suppress

import numpy as np

from ..coloring import evaluate_colorful
from ..core.inputs import Array
from ..core.limits import TooLarge
from ..exact.rationals import as_integers, rounded
from ..exact.rounded import ROUNDOFF, Rounded, Scaled
from ..families import Family

_ROUNDINGS = 100  # allowed for in each product and the sums that it goes through


def by_subsets(family: Family, Y: Array) -> Array:
    """P of each item; exact on integers."""
    try:
        return evaluate_colorful(family, Y, np.arange(Y.shape[-1]))
    except TooLarge as refusal:
        raise TooLarge(f"{family} has too many vertices to plan, and evaluating it exactly by {refusal}") from None


def floats_by_subsets(family: Family, Y: Array, tolerance: float) -> Scaled:
    """P of each item, for a family of one degree. Only the products themselves cancel, so P(|Y|) bounds the error."""
    positive = family.layers or all(coefficient > 0 for _, coefficient in family.factored)
    P = Scaled(np.zeros((len(Y), *Y.shape[1 : 1 + family.roots])), np.zeros(len(Y), dtype=np.int64))
    for item, entries in enumerate(Y):
        found = _rounded(family, entries, tolerance) if positive else None
        P.mantissa[item], P.exponent[item] = found or _exact(family, entries)
    return P


def _rounded(family: Family, Y: Array, tolerance: float) -> tuple[Array, int] | None:
    """P as a mantissa and an exponent, by floats; None if the guard does not trust them."""
    shift = int(np.frexp(np.abs(Y).max())[1])
    with suppress(ValueError), np.errstate(all="ignore"):  # what a float cannot hold is left to the integers
        value, bound = by_subsets(family, np.ldexp([Y, np.abs(Y)], -shift))[:, None]
        if Rounded(value, _ROUNDINGS * ROUNDOFF * Rounded(bound).norm).trusted(tolerance):
            return value[0], shift * family.degree
    return None


def _exact(family: Family, Y: Array) -> tuple[Array, int]:
    """P as a mantissa and an exponent, from Y scaled to integers without rounding."""
    integers, unit = as_integers(Y)
    return rounded(by_subsets(family, integers[None])[0, ...].astype(object) * np.array(unit**family.degree))
