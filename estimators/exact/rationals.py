"""From floats to exact numbers and back."""

from fractions import Fraction
from typing import Any

import numpy as np

from ..core.inputs import Array
from .rounded import binary


def as_integers(Y: Array) -> tuple[Array, Fraction]:
    """Integers and a unit whose product is Y, without rounding."""
    fractions = np.vectorize(Fraction, otypes=[object])(Y)
    unit = Fraction(1, max(value.denominator for value in fractions.flat))
    return np.vectorize(int, otypes=[object])(fractions / unit), unit


def rounded(P: Any) -> tuple[Array, int]:
    """Exact values as floats and one exponent of 2."""
    P = np.array(P, dtype=object)
    exponent = binary(max(map(abs, P.flat)))[1]
    return np.array(P / np.array(Fraction(2) ** exponent), dtype=float), exponent
