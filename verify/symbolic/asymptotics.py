"""The leading term as n grows, and the shapes that make it."""

from functools import cache
from typing import Any

import sympy
from sympy import Add, Dummy, Expr, Integer, Mul, Symbol

from estimators.families import Family

from .algebra import exact
from .setting import Setting, Spike
from .shape import MICROSECONDS_A_MOMENT, Shape, Terms, affordable_shapes, class_mean, comparable

Term = tuple[Expr, Expr]  # a coefficient and a power of n


class _Subtle(Exception):
    """The leading term cannot be read off the parts: they cancel, or are not powers of n."""


def leading_term(expression: Any, n: Symbol | None = None) -> Expr:
    """The term that dominates as n grows, with every other symbol held fixed and generic. Nothing is expanded.

    >>> n, snr = sympy.symbols("n snr")
    >>> lam = snr / sympy.sqrt(n)
    >>> leading_term((n - 2) * (lam**4 * (n - 3) + (lam**2 + 1) ** 2), n)
    n
    """
    expression = exact("the expression", expression)
    if n is None:
        n = next((symbol for symbol in expression.free_symbols if str(symbol) == "n"), Symbol("n"))
    if not isinstance(n, Symbol):
        raise ValueError(f"the leading term is taken in a symbol, not in {n!r}")
    if any(symbol != n and str(symbol) == str(n) for symbol in expression.free_symbols):
        raise ValueError(f"the expression holds another symbol named {n}, with other assumptions: pass that one")
    if any(power.base.has(n) and not power.exp.is_number for power in expression.atoms(sympy.Pow)):
        raise ValueError(f"which term leads depends on the exponents of {n}: give them as numbers")
    try:
        coefficient, power = _leading(expression, n)
        return _tidy(coefficient) * n**power
    except _Subtle:
        return _by_series(expression, n)


def _leading(expression: Expr, n: Symbol) -> Term:
    @cache
    def lead(part: Expr) -> Term:
        if part == n:
            return Integer(1), Integer(1)
        if not part.has_free(n):
            return part, Integer(0)
        if part.is_Pow and not part.exp.has(n):
            coefficient, power = lead(part.base)
            return coefficient**part.exp, power * part.exp
        if not (part.is_Mul or part.is_Add):
            raise _Subtle
        terms = [lead(argument) for argument in part.args]
        if part.is_Mul:
            return Mul(*(c for c, _ in terms)), Add(*(power for _, power in terms))
        top = max(power for _, power in terms)
        highest = [c for c, power in terms if power == top]
        if len(highest) > 1 and _vanishes(Add(*highest)):
            raise _Subtle
        return Add(*highest), top

    return lead(expression)


def _vanishes(coefficient: Expr) -> bool:
    """Whether a sum is identically zero. A wrong yes only costs time."""
    point = {symbol: sympy.Rational(2 * k + 13, 11) for k, symbol in enumerate(sympy.ordered(coefficient.free_symbols))}
    value = coefficient.xreplace(point)
    return value == 0 if value.is_Rational else not value.is_number or value.equals(0) is not False


def _tidy(coefficient: Expr) -> Expr:
    return sympy.factor(coefficient) if sympy.count_ops(coefficient) < 200 else coefficient


def _by_series(expression: Expr, n: Symbol) -> Expr:
    """Clear denominators and multiply out, and if the terms still cancel, leave it to sympy's series."""
    large, small = Dummy(positive=True), Dummy(positive=True)
    above, below = (sympy.expand(part) for part in expression.xreplace({n: large}).as_numer_denom())
    if above == 0:
        return Integer(0)
    try:
        coefficient, power = _leading(above / below, large)
        return _tidy(coefficient) * n**power
    except _Subtle:
        pass
    try:
        term = expression.xreplace({n: 1 / small}).as_leading_term(small)
    except (sympy.PoleError, NotImplementedError):
        raise ValueError(f"found no leading term in {n} for {expression}") from None
    return _tidy(term.subs(small, 1 / large)).xreplace({large: n})


def dominant_shapes(
    family: Family,
    other: Family | None = None,
    *,
    n: Symbol | None = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: str = "additive",
    centered: bool = False,
) -> list[Shape]:
    """The shapes whose share of E[P^2], weight * count * moment, has the highest order in n.

    `lam` and the prior may depend on n. If `centered`, the shares are those of the variance. Every shape is visited.

    >>> from estimators import cycle
    >>> n, snr = sympy.symbols("n snr")
    >>> dominant_shapes(cycle(3), n=n, lam=snr / sympy.sqrt(n), centered=True)
    [Shape(alpha=((0, 1), (0, 2), (1, 2)), beta=((0, 1), (0, 2), (1, 2)), roots=0)]
    """
    other = comparable(family, other)
    setting = Setting.of(family.roots, n=n, lam=lam, prior=prior, x=x, at=at, model=model)
    named = [symbol for symbol in setting.lam.free_symbols if str(symbol) == "n"]
    if n is None and x is None and named:
        setting = Setting.of(family.roots, n=named[0], lam=lam, prior=prior, at=at, model=model)
    growing, spike = setting.n, setting.spike
    if not isinstance(growing, Symbol):
        raise ValueError(f"shapes dominate only as n grows, so n must be a symbol, not {growing}")
    if any(symbol != growing and str(symbol) == str(growing) for symbol in named):
        raise ValueError(f"lam holds another symbol named {growing}, with other assumptions: pass that one as n")

    def one_mean(terms: Terms) -> Expr:
        if not isinstance(spike, Spike):
            terms = tuple((term.times_roots(), count) for term, count in terms)
        return class_mean(terms, setting)

    @cache
    def order(terms: Terms, separate: tuple[Terms, ...], free: int) -> Expr | None:
        moment = class_mean(terms, setting)
        if separate:
            scale = 1 if isinstance(spike, Spike) else spike.moment(2) ** family.roots
            moment -= Mul(*map(one_mean, separate)) / scale
        term = leading_term(moment, growing)
        return None if term == 0 else term.as_independent(growing, as_Add=False)[1] * growing**free

    signs, by_order = spike.signs, {}  # type: ignore[var-annotated]
    for shape in affordable_shapes(family, other, MICROSECONDS_A_MOMENT):
        separate = shape.separate_terms() if centered else ()
        by_order.setdefault(order(shape.terms(setting.binary, signs), separate, shape.vertices), []).append(shape)
    by_order.pop(None, None)
    return by_order[leading_term(Add(*by_order), growing)] if by_order else []
