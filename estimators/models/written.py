"""Latent values as a user's function receives them."""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import isfinite
from numbers import Rational, Real
from typing import Any

from ..core.inputs import rational


def is_sympy(value: Any) -> bool:
    return hasattr(value, "free_symbols")


def exactly(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: "Written", other: Any) -> Any:
        if is_sympy(other) or not isinstance(other, Real):
            return NotImplemented
        is_infinite = isinstance(other, float) and not isfinite(other)
        operands = [Fraction(self), other if is_infinite else rational("a number", other)]
        result = operation(*reversed(operands)) if reflected else operation(*operands)
        return type(self)(result) if type(result) in (int, Fraction) else result

    return method


def _on_integers(operation: Callable[[int, int], int]) -> Any:
    return lambda self, other: type(self)(operation(operator.index(self), operator.index(other)))


class Written(Fraction):
    """An exact number that reads every float it meets as the decimal that it prints as.

    So x == 0.1 and x <= 0.3 mean what they say, and 0.7 * x is not rounded. A whole one can index a list.

    >>> x = Written(3, 10)
    >>> x == 0.3, 0.1 * x + 0.2 == Fraction(23, 100), "abcd"[10 * x]
    (True, True, 'd')
    """

    original: Any = None  # what the user wrote, so that it is found among a dict's keys

    __add__ = __radd__ = exactly(operator.add)
    __mul__ = __rmul__ = exactly(operator.mul)
    __sub__, __rsub__ = exactly(operator.sub), exactly(operator.sub, reflected=True)
    __truediv__, __rtruediv__ = exactly(operator.truediv), exactly(operator.truediv, reflected=True)
    __floordiv__, __mod__ = exactly(operator.floordiv), exactly(operator.mod)
    __pow__, __rpow__ = exactly(operator.pow), exactly(operator.pow, reflected=True)
    __eq__, __lt__, __le__ = exactly(operator.eq), exactly(operator.lt), exactly(operator.le)
    __gt__, __ge__ = exactly(operator.gt), exactly(operator.ge)
    __and__, __or__, __xor__ = _on_integers(operator.and_), _on_integers(operator.or_), _on_integers(operator.xor)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __index__(self) -> int:
        if self.denominator != 1:
            raise TypeError(f"{self} is not a whole number")
        return self.numerator

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(Fraction(self) if self.original is None else self.original)


class Originals:
    """The latent values of a model, as the user wrote them."""

    def __init__(self, kind: type[Written] = Written) -> None:
        self._kind = kind
        self._by_value: dict[Fraction, Any] = {}

    def remember(self, original: Any, value: Any) -> None:
        if isinstance(value, Rational) and not is_sympy(original):
            self._by_value[rational("a latent value", value)] = original

    def written(self, latent: Any) -> Any:
        """An exact latent in the form in which a user's function compares, hashes and computes it as expected."""
        if isinstance(latent, tuple):
            return tuple(map(self.written, latent))
        if not isinstance(latent, Rational):
            return latent
        written = self._kind(rational("a latent value", latent))
        written.original = self._by_value.get(Fraction(written))
        return written.original if isinstance(written.original, bool) else written
