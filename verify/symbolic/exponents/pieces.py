"""The leading term of an expression, on each cell of the space of its exponents.

Sums are multiplied out into powers of n with distinct exponents, so whatever cancels on an open set cancels here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy
from sympy import Add, Expr, Integer, Mul

from ..asymptotics import may_vanish
from .cells import Cell, Form, envelope, plus
from .space import Space

Element = Any  # of the ring of coefficients
Powers = dict[Form, Element]  # the sum of coefficient * n^form


class Lead(NamedTuple):
    """coefficient * n^form. The coefficient may hold log n, and is 0 only if the expression is."""

    coefficient: Expr
    form: Form


Piece = tuple[Cell, Lead]


def vanishes(coefficient: Expr) -> bool:
    return may_vanish(coefficient) and sympy.simplify(coefficient) == 0


class Leads:
    """Leading terms in one space. What is found for a subexpression is kept."""

    def __init__(self, space: Space) -> None:
        from ..planted.ring import Polynomials  # which loads python-flint

        self.space, self.ring = space, Polynomials()
        self.constant = space.form(Integer(0))
        self.pieces, self.powers = cache(self._pieces), cache(self._powers)

    def _pieces(self, expression: Expr, cell: Cell) -> list[Piece]:
        """Cells that partition `cell`, each with the term that leads in its interior."""
        if not expression.has_free(self.space.n):
            return [(cell, Lead(Integer(0) if vanishes(expression) else expression, self.constant))]
        if expression.is_Mul:
            return [(part, self._product(leads)) for part, leads in self.refined(expression.args, cell)]
        if expression.is_Pow and not expression.exp.has(self.space.n):
            return [(part, self._power(lead, expression.exp)) for part, lead in self.pieces(expression.base, cell)]
        if isinstance(expression, sympy.Abs):
            return [(part, Lead(abs(c), form)) for part, (c, form) in self.pieces(expression.args[0], cell)]
        if (powers := self.powers(expression)) is not None:
            return self._of_powers(powers, cell)
        if expression.is_Add:
            return list(self._of_sum(expression, cell))
        if isinstance(expression, sympy.log):
            return list(self._of_logarithm(expression.args[0], cell))
        raise ValueError(
            f"cannot find the power of {self.space.n} in {expression}: use sums, products, powers and logarithms"
        )

    def refined(self, expressions: Sequence[Expr], cell: Cell) -> list[tuple[Cell, list[Lead]]]:
        """Cells on which each of the expressions has one leading term, with those terms."""
        found: list[tuple[Cell, list[Lead]]] = [(cell, [])]
        for expression in expressions:
            found = [
                (both, [*leads, lead])
                for part, leads in found
                for other, lead in self.pieces(expression, cell)
                if (both := part if other == cell else part.where(other.walls))
            ]
        return found

    def largest(self, summands: Sequence[Expr], cell: Cell) -> Iterator[tuple[Cell, Form, dict[int, Expr]]]:
        """Cells, each with the largest exponent among the summands, and the coefficient of each one that has it."""
        for part, leads in self.refined(summands, cell):
            by_form: dict[Form, dict[int, Expr]] = defaultdict(dict)
            for position, (coefficient, form) in enumerate(leads):
                if coefficient != 0:
                    by_form[form][position] = coefficient
            for form, top in envelope(by_form or [self.constant], part).items():
                yield top, form, by_form[form]

    def _product(self, leads: Sequence[Lead]) -> Lead:
        coefficients, forms = zip(*leads, strict=True)
        return Lead(Mul(*coefficients), reduce(plus, forms))

    def _power(self, lead: Lead, power: Expr) -> Lead:
        if lead.coefficient == 0 and not power.is_positive:
            raise ValueError("the expression divides by zero")
        return Lead(lead.coefficient**power, self.space.form(self.space.linear(lead.form) * power))

    def _powers(self, expression: Expr) -> Powers | None:
        """The expression multiplied out, or None if a sum stands in a denominator or inside a function."""
        n = self.space.n
        if expression == n:
            return {self.space.form(Integer(1)): 1}
        if not expression.has_free(n) or expression == sympy.log(n):
            return {self.constant: self.ring(expression)}
        if expression.is_Pow and not expression.exp.has(n):
            return self._raised(self.powers(expression.base), expression.exp)
        if not (expression.is_Add or expression.is_Mul):
            return None
        parts = [powers for part in expression.args if (powers := self.powers(part)) is not None]
        if len(parts) < len(expression.args):
            return None
        return _collected([term for part in parts for term in part.items()]) if expression.is_Add else _times(parts)

    def _raised(self, base: Powers | None, power: Expr) -> Powers | None:
        if base is not None and len(base) == 1:
            ((form, coefficient),) = base.items()
            lead = self._power(Lead(self.ring.expanded(coefficient), form), power)
            return {lead.form: self.ring(lead.coefficient)}
        return _times([base] * int(power)) if base is not None and power.is_Integer and power > 0 else None

    def _of_powers(self, powers: Powers, cell: Cell) -> list[Piece]:
        forms = set(powers)
        while forms:
            parts = envelope(forms, cell)
            coefficients = {form: self.ring.expression(powers[form]) for form in parts}
            # The ring does not know that q times 1/q is 1, so a coefficient may be 0 only once it is written out.
            zeros = {form for form, coefficient in coefficients.items() if vanishes(coefficient)}
            if not zeros:
                return [(part, Lead(coefficients[form], form)) for form, part in parts.items()]
            forms -= zeros
        return [(cell, Lead(Integer(0), self.constant))]

    def _of_sum(self, expression: Expr, cell: Cell) -> Iterator[Piece]:
        for part, form, coefficients in self.largest(expression.args, cell):
            total = Add(*coefficients.values())
            if coefficients and vanishes(total):
                yield from self._of_cancelling_sum(expression, part)
            else:
                yield part, Lead(total, form)

    def _of_cancelling_sum(self, expression: Expr, cell: Cell) -> Iterator[Piece]:
        """Clear the denominators, and then the square roots, one at a time."""
        n = self.space.n
        powers = (power for power in sympy.ordered(expression.atoms(sympy.Pow)) if power.exp.is_Rational)
        radicals = [power for power in powers if self.powers(power) is None and _is_outermost(power, expression)]
        if any(power.exp.is_negative for power in radicals):
            yield from self.pieces(self._over_one_denominator(expression), cell)
            return
        roots = [power for power in radicals if (2 * power.exp).is_odd]
        if not roots:
            raise ValueError(
                f"the leading terms of {expression} cancel, and what is left needs a series: "
                f"give the exponents of {n} as numbers, and use leading_term"
            )
        radicand, root = roots[-1].base, sympy.Dummy()
        named = {power: root ** (2 * power.exp) for power in roots if power.base == radicand}
        even, odd = Integer(0), Integer(0)
        for (k,), coefficient in sympy.Poly(_outermost_replaced(expression, named), root, domain="EX").terms():
            if k % 2:
                odd += coefficient * radicand ** (k // 2)
            else:
                even += coefficient * radicand ** (k // 2)
        # Where the two parts cancel in their sum they do not in their difference, by which the sum is multiplied.
        for part, form, coefficients in self.largest([even, odd * sympy.sqrt(radicand)], cell):
            total = Add(*coefficients.values())
            if coefficients and vanishes(total):
                difference = self._power(Lead(2 * coefficients[0], form), Integer(-1))
                for smaller, lead in self.pieces(sympy.expand(even**2 - odd**2 * radicand), part):
                    yield smaller, self._product([lead, difference])
            else:
                yield part, Lead(total, form)

    def _over_one_denominator(self, expression: Expr) -> Expr:
        """The same value as a product, in which no sum has a sum in a denominator."""
        if expression.is_Mul:
            return Mul(*map(self._over_one_denominator, expression.args))
        if expression.is_Pow and expression.exp.is_Integer:
            return self._over_one_denominator(expression.base) ** expression.exp
        if not expression.is_Add or self.powers(expression) is not None:
            return expression
        terms = [self._over_one_denominator(term) for term in expression.args]
        below: dict[Expr, Expr] = defaultdict(lambda: Integer(0))
        for factor in (factor for term in terms for factor in Mul.make_args(term)):
            if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0 and self.powers(factor) is None:
                below[factor.base] = max(below[factor.base], sympy.ceiling(-factor.exp))
        denominators = [base**power for base, power in below.items()]
        above = Add(*(Mul(term, *denominators) for term in terms))
        return Mul(above, *(base**-power for base, power in below.items()))

    def _of_logarithm(self, argument: Expr, cell: Cell) -> Iterator[Piece]:
        for part, (coefficient, form) in self.pieces(argument, cell):
            if form == self.constant and vanishes(coefficient - 1):
                yield from self.pieces(argument - 1, part)
            else:
                logarithm = sympy.log(coefficient) + self.space.linear(form) * sympy.log(self.space.n)
                yield part, Lead(logarithm, self.constant)


def _is_outermost(power: Expr, expression: Expr) -> bool:
    """Whether the expression is a polynomial in this power, and holds it."""
    mark = sympy.Dummy()
    return _outermost_replaced(expression, {power: mark}).has(mark)


def _outermost_replaced(expression: Expr, replacements: dict[Expr, Expr]) -> Expr:
    """Replace what stands under sums, products and whole powers, but not under a root or a function."""
    if expression in replacements:
        return replacements[expression]
    if expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer):
        return expression.func(*(_outermost_replaced(part, replacements) for part in expression.args))
    return expression


def _collected(terms: Sequence[tuple[Form, Element]]) -> Powers:
    total: Powers = defaultdict(int)
    for form, coefficient in terms:
        total[form] += coefficient
    return {form: coefficient for form, coefficient in total.items() if coefficient != 0}


def _times(factors: Sequence[Powers]) -> Powers:
    def both(first: Powers, second: Powers) -> Powers:
        return _collected([(plus(f, g), c * d) for f, c in first.items() for g, d in second.items()])

    return reduce(both, factors)
