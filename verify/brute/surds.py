"""Exact arithmetic with square roots of rationals, which is what the values of a standardized finite law need."""

from fractions import Fraction
from math import isqrt, prod
from typing import Any

import sympy

from estimators.core.inputs import rational


class Surd:
    """A sum of rationals, each times the square roots of a set of rationals. Much faster than a sympy expression."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[frozenset[Fraction], Any]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> "Surd":
        if not isinstance(other, Surd | Fraction | int):
            return NotImplemented
        terms = dict(self.terms)
        for radicands, c in _terms(other):
            terms[radicands] = terms[radicands] + c if radicands in terms else c
        return Surd(terms)

    def __mul__(self, other: Any) -> "Surd":
        if not isinstance(other, Surd):
            scalar = isinstance(other, Fraction | int)
            return Surd({a: c * other for a, c in self.terms.items()}) if scalar else NotImplemented
        terms: dict[frozenset[Fraction], Any] = {}
        for a, c in self.terms.items():
            for b, d in other.terms.items():
                key, term = a ^ b, prod(a & b, start=c * d)
                terms[key] = terms[key] + term if key in terms else term
        return Surd(terms)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Surd":
        return self * -1

    def __sub__(self, other: Any) -> "Surd":
        return self + -other

    def __rsub__(self, other: Any) -> "Surd":
        return -self + other

    def __pow__(self, power: int) -> Any:
        return prod([self] * power)

    def __float__(self) -> float:
        return float(sum(c * prod(radicands) ** 0.5 for radicands, c in self.terms.items()))


def _terms(value: Any) -> Any:
    return value.terms.items() if isinstance(value, Surd) else [(frozenset(), value)]


def square_root(square: Fraction) -> Fraction | Surd:
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return root if root * root == square else Surd({frozenset([square]): Fraction(1)})


def from_number(name: str, value: Any) -> Fraction | Surd:
    """A rational number, or a sympy number whose square is rational."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        if not ((value**2).is_Rational and value.is_real):
            raise ValueError(f"brute force needs {name} to be rational, or the square root of a rational; got {value}")
        return square_root(rational(name, value**2)) * (1 if value > 0 else -1)
    return rational(name, float(value) if isinstance(value, sympy.Float) else value)


def to_sympy(value: Any) -> sympy.Expr:
    return sympy.Add(*(sympy.Rational(c) * sympy.sqrt(sympy.Rational(prod(a))) for a, c in _terms(value)))
