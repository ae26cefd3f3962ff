"""Induction on the length of a power, a product or a sum.

From one length to the next a hypergeometric term changes by a rational factor, and a sum by one term. So the step is a
statement about rational functions, once `encoding` has given each term and each sum a variable.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from .encoding import LONGEST, is_whole
from .relations import Problem, all_of, is_defined, replaced, sides


class Part(NamedTuple):
    name: str
    problem: Problem
    may_need_induction: bool = False  # on another symbol


def inductions_on(symbol: Symbol, problem: Problem) -> Iterator[list[Part]]:
    """For each start that the hypotheses give an integer symbol, all that an induction from there needs."""
    if not symbol.is_integer:
        return
    length = sympy.Dummy(symbol.name, integer=True)  # the symbol's sign or parity is then a hypothesis like any other
    goal, hypotheses = (replaced(part, {symbol: length}) for part in (problem.goal, all_of(problem.hypotheses)))
    at_next = {length: length + 1}
    for first in _starts(symbol, problem):
        base = Problem(replaced(goal, {length: first}), (replaced(hypotheses, {length: first}),))
        next_is_in_range = (replaced(hypotheses, at_next), sympy.Ge(length, first, evaluate=False))
        yield [
            Part("that the sides are defined", Problem(is_defined(sides(goal)), (hypotheses,))),  # 0 · (1/x) would be 0
            Part(f"the base {symbol} = {first}", base, may_need_induction=True),
            Part(f"that the range of {symbol} has no gap", Problem(hypotheses, next_is_in_range)),
            Part(f"the step in {symbol}", Problem(replaced(goal, at_next), (*next_is_in_range, goal))),
        ]


def _starts(symbol: Symbol, problem: Problem) -> list[Expr]:
    """The greatest number that is a lower bound, and then each lower bound in other integers."""
    numbers, others = [], []
    for condition in problem.hypotheses:
        if not isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
            continue
        bound = sympy.expand(symbol - condition.gts + condition.lts)
        is_strict = isinstance(condition, sympy.Gt | sympy.Lt)
        if bound.is_Rational:
            numbers.append(sympy.floor(bound) + 1 if is_strict else sympy.ceiling(bound))
        elif is_whole(bound) and not bound.has(symbol):
            others.append(bound + 1 if is_strict else bound)
    starts = [max(numbers), *others] if numbers else others
    return [
        start for start in starts if all(abs(c) <= LONGEST for c in start.atoms(sympy.Integer))
    ]  # it is written out
