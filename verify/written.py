"""Latent values for a user's function, whose roots stay exact too."""

from fractions import Fraction
from typing import Any

from sympy import Rational

from estimators.models.written import Written, exactly


def _power(base: Fraction, exponent: Fraction) -> Any:
    return base**exponent if exponent.denominator == 1 else Rational(base) ** Rational(exponent)


class WithExactRoots(Written):
    """A number as it was written, of which a fractional power is a sympy value and no float.

    >>> WithExactRoots(2) ** 0.5
    sqrt(2)
    """

    __pow__, __rpow__ = exactly(_power), exactly(_power, reflected=True)
