"""Exact values at small points: a witness that the hypotheses can be met, or a counterexample.

The values are read from the sympy expressions themselves, so they do not depend on the encoding that a proof uses.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, islice
from math import factorial, prod
from typing import Any

import sympy
from sympy import Basic, Symbol

from .relations import Problem

Point = Mapping[Symbol, Fraction]

_INTEGERS = (0, 1, 2, 3, -1, 4, 5, 7, 12, -3, 30, 100, 10**4, 10**9)
_FRACTIONS = (Fraction(1, 2), Fraction(3, 2), Fraction(1, 10), Fraction(1, 1000), Fraction(-1, 2), Fraction(1, 10**6))
_MOST_TRIED = 3000  # values of symbols, at the points whose hypotheses are read
MOST_BITS = 10_000  # of a number: Python writes up to 4,300 digits
_LONGEST = 300  # factors of a factorial, or terms of a sum

_OPERATIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: prod(factors),
    sympy.Max: max,
    sympy.Min: min,
    sympy.Abs: abs,
    sympy.Mod: operator.mod,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Ge: operator.ge,
    sympy.Gt: operator.gt,
    sympy.Le: operator.le,
    sympy.Lt: operator.lt,
    sympy.And: lambda *parts: all(parts),
    sympy.Or: lambda *parts: any(parts),
    sympy.Not: operator.not_,
    sympy.Implies: lambda premise, conclusion: conclusion or not premise,
    sympy.factorial: lambda k: Fraction(factorial(_count(k))),
    sympy.FallingFactorial: lambda x, k: prod((x - i for i in range(_count(k))), start=Fraction(1)),
    sympy.RisingFactorial: lambda x, k: prod((x + i for i in range(_count(k))), start=Fraction(1)),
    sympy.binomial: lambda x, k: prod(((x - i) / (i + 1) for i in range(_count(k))), start=Fraction(1)),
    sympy.Pow: lambda base, exponent: _power(base, exponent),
}


class NoValue(ArithmeticError):
    """The value is irrational, too large, or a matter of convention. Such a point shows nothing."""


def value(expression: Basic, point: Point) -> Any:
    """A Fraction, or for a condition a bool. At a pole it raises ZeroDivisionError."""
    if expression.is_Rational:
        return Fraction(expression.p, expression.q)
    if expression.is_Symbol:
        return point[expression]
    if expression is sympy.true or expression is sympy.false:
        return bool(expression)
    if isinstance(expression, sympy.Piecewise):
        for branch, condition in expression.args:
            if value(condition, point):
                return value(branch, point)
    if isinstance(expression, sympy.Sum) and len(expression.limits) == 1:
        index, *ends = expression.limits[0]
        first, last = (value(end, point) for end in ends)
        indices = (first + i for i in range(_count(last - first + 1)))
        return sum((value(expression.function, {**point, index: k}) for k in indices), Fraction(0))
    if type(expression) not in _OPERATIONS:
        raise NoValue
    return _OPERATIONS[type(expression)](*(value(part, point) for part in expression.args))


def bits(x: Any) -> int:
    """The length of a rational number's longer part."""
    return max(abs(int(x.numerator)), int(x.denominator)).bit_length()


def _count(k: Fraction) -> int:
    if k.denominator != 1 or not 0 <= k <= _LONGEST:
        raise NoValue
    return int(k)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) * bits(base) > MOST_BITS:
        raise NoValue
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0:
        raise NoValue
    roots = [sympy.integer_nthroot(part, exponent.denominator) for part in (base.numerator, base.denominator)]
    if not all(is_exact for _, is_exact in roots):
        raise NoValue
    return Fraction(*(int(root) for root, _ in roots)) ** exponent.numerator


def meets(hypotheses: Sequence[Basic], point: Point) -> bool:
    """A point at which a hypothesis has no value does not meet it."""
    try:
        return all(value(condition, point) for condition in hypotheses)
    except ArithmeticError:
        return False


def in_range(problem: Problem) -> Iterator[Point]:
    """Points that meet the hypotheses, the simplest first."""
    choices = [_candidates(symbol, problem.hypotheses) for symbol in problem.symbols]
    joint = [condition for condition in problem.hypotheses if len(condition.free_symbols) != 1]
    for picks in islice(_diagonally(choices), _MOST_TRIED // max(len(choices), 1)):
        point = dict(zip(problem.symbols, picks, strict=True))
        if meets(joint, point):
            yield point


def _candidates(symbol: Symbol, hypotheses: Sequence[Basic]) -> list[Fraction]:
    """The values to try: those at and beside each bound on the symbol alone, and some of every size."""
    own = [condition for condition in hypotheses if condition.free_symbols == {symbol}]
    bounds = [side for condition in own for side in condition.args if side.is_Rational]
    near = [Fraction(bound.p, bound.q) + step for bound in bounds for step in (0, 1, -1)]
    values = near + list(map(Fraction, _INTEGERS))
    if not symbol.is_integer:
        values = [*values[:3], *_FRACTIONS, *values[3:]]
    allowed = (x for x in dict.fromkeys(values) if x.denominator == 1 or not symbol.is_integer)
    return [x for x in allowed if meets(own, {symbol: x})]


def _diagonally(choices: Sequence[Sequence[Fraction]]) -> Iterator[tuple[Fraction, ...]]:
    """Every combination, in the order of the sum of the positions."""
    if not all(choices):
        return
    for positions in count():
        if positions > sum(len(values) - 1 for values in choices):
            return
        yield from _with_positions(choices, positions)


def _with_positions(choices: Sequence[Sequence[Fraction]], positions: int) -> Iterator[tuple[Fraction, ...]]:
    if not choices:
        yield from [()] if positions == 0 else []
        return
    room = sum(len(values) - 1 for values in choices[1:])
    for position in range(max(0, positions - room), min(positions + 1, len(choices[0]))):
        for rest in _with_positions(choices[1:], positions - position):
            yield choices[0][position], *rest
