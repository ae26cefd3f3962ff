"""Induction on the length of a power, a product or a sum.

From one length to the next a hypergeometric term changes by a rational factor, and a sum by one term. So the step is a
statement about rational functions, once `encoding` has given each term and each sum a variable.
"""

from typing import NamedTuple

import sympy
from sympy import Symbol

from .relations import Problem, all_of, replaced


class Part(NamedTuple):
    name: str
    problem: Problem
    may_need_induction: bool = False  # on another symbol


def induction_on(length: Symbol, problem: Problem) -> list[Part]:
    """All that the induction needs; or nothing, if the symbol does not run through the integers from some start."""
    has_gaps = length.is_even or length.is_odd or (length.is_nonzero and not length.is_positive)
    first = _least(length, problem) if length.is_integer and not has_gaps else None
    if first is None:
        return []
    goal, hypotheses = problem.goal, all_of(problem.hypotheses)
    at_first, at_next = {length: first}, {length: length + 1}
    sides = [side for comparison in sympy.ordered(goal.atoms(sympy.Rel)) for side in comparison.args]
    is_defined = all_of(sympy.Eq(side, side, evaluate=False) for side in sides)
    base = Problem(replaced(goal, at_first), (replaced(hypotheses, at_first),))
    next_is_in_range = (replaced(hypotheses, at_next), sympy.Ge(length, first, evaluate=False))
    return [
        Part("that the sides are defined", Problem(is_defined, problem.where)),  # the base may lose a pole: 0 · (1/x)
        Part(f"the base {length} = {first}", base, may_need_induction=True),
        Part(f"that the range of {length} has no gap", Problem(hypotheses, next_is_in_range)),
        Part(f"the step in {length}", Problem(replaced(goal, at_next), (*next_is_in_range, goal))),
    ]


def _least(length: Symbol, problem: Problem) -> sympy.Integer | None:
    """The greatest integer that a hypothesis gives as a lower bound."""
    bounds = []
    for condition in problem.hypotheses:
        is_order = isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt)
        if is_order and condition.gts == length and condition.lts.is_Rational:
            is_strict = isinstance(condition, sympy.Gt | sympy.Lt)
            bounds.append(sympy.floor(condition.lts) + 1 if is_strict else sympy.ceiling(condition.lts))
    return max(bounds, default=None)
