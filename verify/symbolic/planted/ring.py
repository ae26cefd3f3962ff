"""Exact values as polynomials with rational coefficients, in whatever is not rational about them."""

from collections.abc import Sequence
from functools import reduce
from math import gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Add, Expr, Integer, Mul, Pow, Rational, expand

from estimators.core.limits import TooLarge, afford_steps

from ..algebra import merge_powers, sum_of_monomials, tidy

Element = Any  # an int, a rational or a polynomial of python-flint; they mix freely

_MOST_UNKNOWNS = 48  # unused ones cost little
_MOST_FACTORED_TERMS = 400  # nobody reads a longer polynomial, and its factors can be slow to find
_MICROSECONDS_A_TERM = 100  # to build it in sympy
_INSTEAD = "give numbers for some parameters"


class Polynomials:
    """Each symbol, root, reciprocal or other irrational part of a value is an unknown of its own.

    Relations among them, such as that between rho and 1/rho, take effect only when a value is written out.
    """

    def __init__(self) -> None:
        self.context = fmpq_mpoly_ctx.get(("t", _MOST_UNKNOWNS), "lex")
        self.unknowns: dict[Expr, int] = {}

    def __call__(self, value: Expr) -> Element:
        """A sympy value as an element."""
        if value.is_Rational:
            return fmpq(value.p, value.q)
        if value.is_Add:
            return sum(map(self, value.args))
        if value.is_Mul:
            return reduce(lambda a, b: a * b, map(self, value.args))
        base, exponent = value.as_base_exp()
        if exponent.is_Integer and exponent > 1:
            return self(base) ** int(exponent)
        if exponent.is_Rational:
            return self.unknown(base ** (exponent / abs(exponent.p))) ** abs(exponent.p)
        return self.unknown(value)

    def unknown(self, value: Expr) -> fmpq_mpoly:
        number = self.unknowns.setdefault(value, len(self.unknowns))
        if number >= _MOST_UNKNOWNS:
            raise TooLarge(f"this has more than {_MOST_UNKNOWNS} symbolic parameters: {_INSTEAD}")
        return self.context.gen(number)

    def expanded(self, element: Element) -> Expr:
        """An element as a sum of monomials."""
        if not isinstance(element, fmpq_mpoly):
            return _rational(element)
        afford_steps(f"writing out {len(element):,} terms", _MICROSECONDS_A_TERM * len(element), _INSTEAD)
        degrees = zip(self.unknowns, element.degrees(), strict=False)
        powers = {k: [x**j for j in range(degree + 1)] for k, (x, degree) in enumerate(degrees) if degree > 0}
        terms = [
            (_rational(c), [powers[k][exponents[k]] for k in powers if exponents[k]])
            for exponents, c in element.terms()
        ]
        if self._has_only_symbols(element):
            return sum_of_monomials(terms)
        return Add(*(Mul(c, *factors) for c, factors in terms))

    def expression(self, element: Element) -> Expr:
        """An element in a form to be read: factored, if that is quick."""
        if not isinstance(element, fmpq_mpoly) or element.is_constant():
            return self.expanded(element)
        if not self._has_only_symbols(element):
            value = self.expanded(element)
            if value.is_number:
                return expand(value)
            # sympy would factor in each root such as n^(1/12), in which the degree runs to hundreds.
            has_high_root = any(r.q > 2 for power in value.atoms(Pow) for r in power.exp.atoms(Rational))
            return merge_powers(value) if has_high_root else tidy(value)
        if len(element) > _MOST_FACTORED_TERMS:
            return self.expanded(element)
        constant, factors = element.factor()
        return Mul(_rational(constant), *(self.expanded(factor) ** int(k) for factor, k in factors))

    def common_factor(self, elements: Sequence[Element]) -> Element:
        """The rational number that leaves them coprime integer coefficients, times their gcd if that is quick."""
        polynomials = [self.context.constant(0) + element for element in elements]
        common = self.context.constant(1)
        if all(map(self._has_only_symbols, polynomials)) and sum(map(len, polynomials)) <= _MOST_FACTORED_TERMS:
            common = reduce(fmpq_mpoly.gcd, polynomials)
        numbers = [c for polynomial in polynomials for c in (polynomial / common).coeffs()]
        sign = -1 if max(numbers) <= 0 else 1
        return common * fmpq(sign * gcd(*(int(c.p) for c in numbers)), lcm(*(int(c.q) for c in numbers)))

    def _has_only_symbols(self, element: fmpq_mpoly) -> bool:
        """Whether its unknowns are unrelated, so that its form as a polynomial is unique."""
        degrees = zip(self.unknowns, element.degrees(), strict=False)
        return all(unknown.is_Symbol for unknown, degree in degrees if degree > 0)


def length(element: Element) -> int:
    """The number of an element's terms, to which the cost of adding it is proportional."""
    return max(len(element), 1) if isinstance(element, fmpq_mpoly) else 1


def _rational(number: int | fmpq) -> Expr:
    return Integer(number) if isinstance(number, int) else Rational(int(number.p), int(number.q))
