"""Exact arithmetic with unknowns, by multiplying everything out."""

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from math import prod
from typing import Any

import sympy

from estimators.core.inputs import rational

Monomial = tuple[Hashable, ...]  # its unknowns, each as often as it occurs
Value = Any  # an int, a Fraction or an Expansion


class Expansion:
    """A polynomial with rational coefficients. Its unknowns are random variables, symbols or irrational numbers."""

    __slots__ = ("terms",)
    __array_priority__ = 1  # so that a numpy scalar on the left leaves the operation to this class

    def __init__(self, terms: dict[Monomial, Any]) -> None:
        self.terms = terms

    @staticmethod
    def unknown(name: Hashable) -> "Expansion":
        return Expansion({(name,): 1})

    def __add__(self, other: Any) -> "Expansion":
        terms = dict(self.terms)
        for monomial, c in terms_of(other).items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        return Expansion(terms)

    def __mul__(self, other: Any) -> "Expansion":
        terms: dict[Monomial, Any] = {}
        for theirs, d in terms_of(other).items():
            for ours, c in self.terms.items():
                monomial = tuple(sorted(ours + theirs, key=hash)) if theirs else ours
                terms[monomial] = terms[monomial] + c * d if monomial in terms else c * d
        return Expansion(terms)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Expansion":
        return self * -1

    def __sub__(self, other: Any) -> "Expansion":
        return self + -other

    def __rsub__(self, other: Any) -> "Expansion":
        return -self + other

    def __truediv__(self, other: Any) -> "Expansion":
        return self * (1 / to_sympy(other))

    def __pow__(self, power: int) -> Value:
        return prod([self] * power)

    def __bool__(self) -> bool:
        return any(self.terms.values())


def terms_of(value: Any) -> dict[Monomial, Any]:
    value = exact(value)
    if isinstance(value, Expansion):
        return value.terms
    return {(): value} if value else {}


def exact(value: Any) -> Value:
    """A number or a sympy expression as a value. A float is the decimal that it prints as."""
    if isinstance(value, Expansion | int | Fraction):
        return value
    if not isinstance(value, sympy.Expr):
        return rational("a value", value)
    if value.is_Rational:
        return value.p if value.is_Integer else Fraction(value.p, value.q)
    if value.is_Number:
        return rational("a value", float(value))
    if value.is_Add:
        return sum(map(exact, value.args))
    if value.is_Mul:
        return prod(map(exact, value.args))
    base, exponent = value.as_base_exp()
    if exponent.is_Integer and exponent > 1:
        return exact(base) ** int(exponent)
    return Expansion.unknown(value)


def averaged(value: Value, unknown: Hashable, moment: Callable[[int], Value]) -> Value:
    """The mean over one unknown, which is independent of the others and has these moments."""
    by_power: dict[int, dict[Monomial, Any]] = {}
    for monomial, c in terms_of(value).items():
        rest = tuple(other for other in monomial if other != unknown)
        coefficients = by_power.setdefault(len(monomial) - len(rest), {})
        coefficients[rest] = coefficients.get(rest, 0) + c
    total = sum(Expansion(rest) * (moment(k) if k else 1) for k, rest in by_power.items() if any(rest.values()))
    return simplest(total)


def simplest(value: Value) -> Value:
    """A value without its terms that are 0. Without unknowns it is a plain number, which multiplies faster."""
    terms = {monomial: c for monomial, c in terms_of(value).items() if c}
    return Expansion(terms) if any(terms) else terms.get((), 0)


def to_sympy(value: Any) -> sympy.Expr:
    summands = []
    for monomial, c in terms_of(value).items():
        powers = (sympy.Pow(unknown, k) for unknown, k in Counter(monomial).items())
        summands.append(sympy.Mul(sympy.Rational(c.numerator, c.denominator), *powers))
    return sympy.Add(*summands)
