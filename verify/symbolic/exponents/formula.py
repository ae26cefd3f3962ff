"""The exponent of n, written with Max and Min."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr, Max, Min, Symbol

from ..algebra import exact
from .cells import Cell, Form, minus
from .pieces import Leads, Piece
from .space import Space


def exponent(expression: Any, n: Symbol | None = None, *, where: Any = ()) -> Expr:
    """The power of n in an expression as n grows: the limit of log|expression| / log n.

    It is piecewise linear in the symbols that stand in exponents of n. Every other symbol is held fixed and generic.

    The result is exact inside each region on which one term of each sum leads. On a boundary between such regions,
    terms of one order may cancel, as those of 1 - n**-a do at a = 0. The result is then the limit from the sides, and
    the true exponent is lower, or higher if a denominator cancels. For the exact value there, state the boundary, as in
    ``where=Eq(a, 0)``, or substitute it in the expression.

    Parameters
    ----------
    expression : sympy.Expr
        Made of sums, products, powers, logarithms, binomials and falling factorials. Its exponents of n are linear in
        their symbols.
    n : sympy.Symbol, optional
        What grows; by default the symbol named n.
    where : relation, list of relations, or dict, optional
        The ranges of the symbols in exponents, as linear inequalities and equations, or as {symbol: (low, high)}.
        Assumptions such as ``positive=True`` count too.

    Returns
    -------
    sympy.Expr
        A Max of Mins of linear forms, each of which is the exponent on some open set. It is -oo for 0.

    Examples
    --------
    >>> n, a, b = sympy.symbols("n a b")
    >>> rho, lam = n**-a, n**-b
    >>> exponent(n * (n - 1) * rho**2 * lam + n * (1 - rho), n, where=[a > 0])
    Max(1, -2*a - b + 2)
    >>> exponent(n * rho / sympy.sqrt(1 + n * rho), n)
    Min(1/2 - a/2, 1 - a)
    >>> exponent(n * rho - n * lam + 1, n, where=sympy.Eq(a, b))
    0
    """
    expression = exact("the expression", expression)
    space = Space.of([expression], n, where)
    pieces = Leads(space).pieces(space.read(expression), space.domain)
    return -sympy.oo if is_zero(pieces) else max_of_mins([(cell, lead.form) for cell, lead in pieces], space)


def is_zero(pieces: Sequence[Piece]) -> bool:
    zeros = [lead.coefficient == 0 for _, lead in pieces]
    if any(zeros) and not all(zeros):
        raise ValueError("the expression is 0 on a part of the range, where it has no exponent: narrow it with where=")
    return all(zeros)


def max_of_mins(pieces: Sequence[tuple[Cell, Form]], space: Space) -> Expr:
    """A continuous function on a convex set, given by its linear pieces, as one expression.

    For each piece take the least of the forms that lie above it there. That equals the function on the piece, and
    nowhere exceeds it. So the function is the largest of these.
    """
    forms = sorted({form for _, form in pieces})

    def stays_below(group: set[Form]) -> bool:
        others = ((cell, form) for cell, form in pieces if form not in group)
        return not any(cell.where(minus(member, form) for member in group) for cell, form in others)

    def covers(group: set[Form], cell: Cell, form: Form) -> bool:
        return form in group and all(cell.satisfies(minus(member, form)) for member in group)

    groups: list[set[Form]] = []
    for cell, form in pieces:
        group = {other for other in forms if cell.satisfies(minus(other, form))}
        for other in sorted(group - {form}):
            if stays_below(group - {other}):
                group.remove(other)
        groups.append(group)
    for group in sorted(groups, key=len, reverse=True):
        rest = [other for other in groups if other is not group]
        if all(any(covers(other, *piece) for other in rest) for piece in pieces if covers(group, *piece)):
            groups = rest
    # Nothing is left for sympy to simplify, and its comparisons of every pair are slow.
    return Max(*(Min(*map(space.linear, group), evaluate=False) for group in groups), evaluate=False)
