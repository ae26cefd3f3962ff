"""Families with too many vertices for Möbius inversion, at an n that is hardly larger: a sum over subsets of [n].

If every index has a color of its own, every copy is colorful, so color coding's dynamic program gives P itself.
"""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from ..coloring import evaluate_colorful
from ..core.inputs import Array
from ..core.limits import TooLarge
from ..exact.rounded import ROUNDOFF, Rounded, Scaled, binary
from ..families import Family

_ROUNDINGS = 100  # allowed for in each product and the sums that it goes through


def by_subsets(family: Family, Y: Array) -> Array:
    """P of each item; exact on integers."""
    try:
        return evaluate_colorful(family, Y, np.arange(Y.shape[-1]))
    except TooLarge as refusal:
        raise TooLarge(f"{family} has too many vertices to plan, and evaluating it exactly by {refusal}") from None


def floats_by_subsets(family: Family, Y: Array) -> Scaled:
    """P of each item, for a family of one degree. Only the products themselves cancel, so P(|Y|) bounds the error."""
    positive = family.layers or all(coefficient > 0 for _, coefficient in family.factored)
    P = Scaled(np.zeros((len(Y), *Y.shape[1 : 1 + family.roots])), np.zeros(len(Y), dtype=np.int64))
    for item, entries in enumerate(Y):
        rounded = _rounded(family, entries) if positive else None
        P.mantissa[item], P.exponent[item] = rounded or _exact(family, entries)
    return P


def _rounded(family: Family, Y: Array) -> tuple[Array, int] | None:
    """P as a mantissa and an exponent, by floats; None if the guard does not trust them."""
    shift = int(np.frexp(np.abs(Y).max())[1])
    with suppress(ValueError), np.errstate(all="ignore"):  # what a float cannot hold is left to the integers
        value, bound = by_subsets(family, np.ldexp([Y, np.abs(Y)], -shift))[:, None]
        if Rounded(value, _ROUNDINGS * ROUNDOFF * Rounded(bound).norm).trusted():
            return value[0], shift * family.degree
    return None


def _exact(family: Family, Y: Array) -> tuple[Array, int]:
    """P as a mantissa and an exponent, from Y scaled to integers without rounding."""
    fractions = np.vectorize(Fraction, otypes=[object])(Y)
    unit = Fraction(1, max(value.denominator for value in fractions.flat))
    integers = np.vectorize(int, otypes=[object])(fractions / unit)
    P = by_subsets(family, integers[None]).astype(object) * np.array(unit**family.degree)
    exponent = binary(np.abs(P).max())[1]
    return (P / np.array(Fraction(2) ** exponent)).astype(float)[0], exponent
