"""The leading term as n grows, and the shapes that make it."""

from collections import defaultdict
from functools import cache
from typing import Any

import sympy
from sympy import Add, Dummy, Expr, Integer, Mul, Symbol

from estimators.families import Family

from .algebra import exact, tidy
from .setting import Setting, Spike, symbol_n
from .shape import MICROSECONDS_A_MOMENT, Shape, Terms, affordable_shapes, class_mean, comparable

Order = tuple[Expr, Expr]  # the powers of n and of log n
Term = tuple[Expr, Order]  # with its coefficient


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
    n = symbol_n(expression) if n is None else n
    if not isinstance(n, Symbol):
        raise ValueError(f"the leading term is taken in a symbol, not in {n!r}")
    if any(symbol != n and str(symbol) == str(n) for symbol in expression.free_symbols):
        raise ValueError(f"the expression holds another symbol named {n}, with other assumptions: pass that one")
    if any(power.base.has(n) and not power.exp.is_number for power in expression.atoms(sympy.Pow)):
        raise ValueError(f"which term leads depends on the exponents of {n}: give them as numbers")
    try:
        return _written(_leading(expression, n), n)
    except _Subtle:
        return _by_series(expression, n)


def _written(term: Term, n: Symbol) -> Expr:
    coefficient, (power, logarithms) = term
    return tidy(coefficient) * n**power * sympy.log(n) ** logarithms


def _leading(expression: Expr, n: Symbol) -> Term:
    zero, one = Integer(0), Integer(1)

    @cache
    def lead(part: Expr) -> Term:
        if part == n:
            return one, (one, zero)
        if not part.has_free(n):
            return part, (zero, zero)
        if part.is_Pow and not part.exp.has(n):
            coefficient, (power, logarithms) = lead(part.base)
            return coefficient**part.exp, (power * part.exp, logarithms * part.exp)
        if isinstance(part, sympy.log) and (power := lead(part.args[0])[1][0]) != 0:
            return power, (zero, one)
        if not (part.is_Mul or part.is_Add):
            raise _Subtle
        coefficients, orders = zip(*map(lead, part.args), strict=True)
        if part.is_Mul:
            return Mul(*coefficients), (Add(*(p for p, _ in orders)), Add(*(q for _, q in orders)))
        top = max(orders)
        highest = Add(*(c for c, order in zip(coefficients, orders, strict=True) if order == top))
        if _vanishes(highest):
            raise _Subtle
        return highest, top

    term = lead(expression)
    if _vanishes(term[0]):
        raise _Subtle
    return term


def _vanishes(coefficient: Expr) -> bool:
    """Whether a sum is identically zero. A wrong yes only costs time."""
    if not coefficient.has(Add):
        return coefficient == 0
    point = {symbol: sympy.Rational(2 * k + 13, 11) for k, symbol in enumerate(sympy.ordered(coefficient.free_symbols))}
    value = coefficient.xreplace(point)
    return value == 0 if value.is_Rational else not value.is_number or value.equals(0) is not False


def _by_series(expression: Expr, n: Symbol) -> Expr:
    """Clear denominators and multiply out, and if the terms still cancel, leave it to sympy's series."""
    large, small = Dummy(positive=True), Dummy(positive=True)
    above, below = (sympy.expand(part) for part in expression.xreplace({n: large}).as_numer_denom())
    if above == 0:
        return Integer(0)
    try:
        return _written(_leading(above / below, large), n)
    except _Subtle:
        pass
    try:
        term = expression.xreplace({n: 1 / small}).as_leading_term(small)
    except (sympy.PoleError, NotImplementedError):
        raise ValueError(f"found no leading term in {n} for {expression}") from None
    return tidy(term.subs(small, 1 / large)).xreplace({large: n})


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
    growing, spike = setting.n, setting.spike
    if not isinstance(growing, Symbol):
        raise ValueError(f"shapes dominate only as n grows, so n must be a symbol, not {growing}")

    @cache
    def order(terms: Terms, means: tuple[Terms, ...], vertices: int) -> Order | None:
        moment = class_mean(terms, setting)
        if means:
            scale = 1 if isinstance(spike, Spike) else spike.moment(2) ** family.roots
            moment -= Mul(*(class_mean(part, setting) for part in means)) / scale
        term = leading_term(moment * growing**vertices, growing)
        try:
            return None if term == 0 else _leading(term, growing)[1]
        except _Subtle:
            raise ValueError(
                f"cannot rank the order of {term}: let lam and the prior be powers of n and log n"
            ) from None

    signs, fixed = spike.signs, isinstance(spike, Spike)
    by_order: dict[Any, list[Shape]] = defaultdict(list)
    for shape in affordable_shapes(family, other, MICROSECONDS_A_MOMENT):
        means = () if not centered else (shape.terms(False, signs, noise=False),) if fixed else shape.separate_terms()
        by_order[order(shape.terms(setting.binary, signs), means, shape.vertices)].append(shape)
    by_order.pop(None, None)
    return by_order[max(by_order)] if by_order else []
