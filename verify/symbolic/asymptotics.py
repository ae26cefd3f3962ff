"""The leading term as n grows, and the shapes that make it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import sympy
from sympy import Add, Dummy, Expr, Integer, Mul, Symbol

from estimators.families import Family, as_family
from estimators.models.model import Model

from .algebra import exact, tidy
from .planted.reading import Reading
from .setting import Setting, symbol_n
from .shape import Shape, shape_shares
from .targets import Target

Order = tuple[Expr, ...]  # the powers of n, log n, log log n, and so on
Term = tuple[Expr, Order]  # with its coefficient

_SCALES = 4  # the length of an order
_CONSTANT: Order = (Integer(0),) * _SCALES
# Arbitrary values for the symbols, at which a coefficient is unlikely to vanish by accident.
_GENERIC_START, _GENERIC_STEP = sympy.Rational(13, 11), sympy.Rational(2, 11)


class SymbolicExponent(ValueError):
    """No one term leads, since an exponent of n is a symbol."""


class _Subtle(Exception):
    """The leading term cannot be read off the parts: they cancel, or are not powers of n."""


def leading_term(expression: Any, n: Symbol | Sequence[Symbol] | None = None) -> Expr:
    """The term that dominates as n grows, with every other symbol held fixed and generic. Nothing is expanded.

    Parameters
    ----------
    expression : sympy.Expr
        Its exponents of n must be numbers. A float among them is the simple fraction that it rounds.
    n : sympy.Symbol or list of them, optional
        What grows. Several sizes grow in fixed proportions. By default it is the symbol named n, or failing that, the
        sizes of the sorts, such as n_row and n_column. Symbols of one name are the same symbol.

    Returns
    -------
    sympy.Expr
        A term whose ratio to the expression tends to 1.

    Examples
    --------
    >>> n, snr = sympy.symbols("n snr")
    >>> lam = snr / sympy.sqrt(n)
    >>> leading_term((n - 2) * (lam**4 * (n - 3) + (lam**2 + 1) ** 2), n)
    n
    >>> leading_term(sympy.binomial(n, 3)), leading_term(n * sympy.log(sympy.log(n)) + n)
    (n**3/6, n*log(log(n)))
    >>> m = sympy.Symbol("m")
    >>> leading_term(n * m * (n + m - 2) + n**2, [n, m])
    m*n*(m + n)
    """
    expression = exact("the expression", expression)
    sizes = _default_sizes(expression) if n is None else list(n) if isinstance(n, list | tuple) else [n]
    if not sizes or not all(isinstance(size, Symbol) for size in sizes):
        raise ValueError(f"the leading term is taken in a symbol, or in a list of them, not in {n!r}")
    in_first, ratios = _in_proportion(expression, sizes)
    term = _leading_term(in_first, sizes[0])
    return tidy(term.xreplace(ratios)) if ratios else term


def _in_proportion(expression: Expr, sizes: Sequence[Symbol]) -> tuple[Expr, dict[Symbol, Expr]]:
    """The expression with every size as a multiple of the first, and what each of those multiples stands for."""
    first = sizes[0]
    ratios = {size: Dummy(positive=True) for size in sizes if str(size) != str(first)}
    named = {str(first): first} | {str(size): ratio * first for size, ratio in ratios.items()}
    replaced = expression.xreplace({symbol: named.get(str(symbol), symbol) for symbol in expression.free_symbols})
    return replaced, {ratio: size / first for size, ratio in ratios.items()}


def _default_sizes(expression: Expr) -> list[Symbol]:
    n = symbol_n(expression)
    of_sorts = [symbol for symbol in sympy.ordered(expression.free_symbols) if str(symbol).startswith("n_")]
    return of_sorts if of_sorts and not expression.has(n) else [n]


def _leading_term(expression: Expr, n: Symbol) -> Expr:
    expression = without_factorials(expression)
    if any(power.base.has(n) and not power.exp.is_number for power in expression.atoms(sympy.Pow)):
        raise SymbolicExponent(
            f"which term leads depends on the exponents of {n}: give them as numbers, or use exponent or regions"
        )
    try:
        return _written(_leading(expression, n), n)
    except _Subtle:
        return _by_series(expression, n)


def without_factorials(expression: Expr) -> Expr:
    """Binomials, falling factorials and ratios of factorials as products, where they have a fixed length."""
    if not expression.has(sympy.binomial, sympy.ff, sympy.rf, sympy.factorial, sympy.gamma):
        return expression
    expression = sympy.expand_func(expression)
    return sympy.gammasimp(expression) if expression.has(sympy.factorial, sympy.gamma) else expression


def _written(term: Term, n: Symbol) -> Expr:
    coefficient, order = term
    written, scale = tidy(coefficient), n
    for power in order:
        written *= scale**power
        scale = sympy.log(scale, evaluate=False)
    return written


def _scale(depth: int) -> Order:
    """The order of n under `depth` logarithms."""
    if depth >= _SCALES:
        raise _Subtle
    return tuple(Integer(1) if k == depth else Integer(0) for k in range(_SCALES))


def _logarithm(term: Term) -> Term:
    """The leading term of the logarithm of anything that `term` leads."""
    coefficient, order = term
    for depth, power in enumerate(order):
        if power != 0:
            return power, _scale(depth + 1)
    if may_vanish(coefficient - 1):
        raise _Subtle
    return sympy.log(coefficient), _CONSTANT


def _leading(expression: Expr, n: Symbol) -> Term:
    @cache
    def lead(part: Expr) -> Term:
        if part == n:
            return Integer(1), _scale(0)
        if not part.has_free(n):
            return part, _CONSTANT
        if part.is_Pow and not part.exp.has(n):
            coefficient, order = lead(part.base)
            return coefficient**part.exp, tuple(power * part.exp for power in order)
        if isinstance(part, sympy.log):
            return _logarithm(lead(part.args[0]))
        if isinstance(part, sympy.Abs):
            coefficient, order = lead(part.args[0])
            return abs(coefficient), order
        if not (part.is_Mul or part.is_Add):
            raise _Subtle
        coefficients, orders = zip(*map(lead, part.args), strict=True)
        if part.is_Mul:
            return Mul(*coefficients), tuple(Add(*powers) for powers in zip(*orders, strict=True))
        top = max(orders)
        highest = Add(*(c for c, order in zip(coefficients, orders, strict=True) if order == top))
        if may_vanish(highest):
            raise _Subtle
        return highest, top

    term = lead(expression)
    if may_vanish(term[0]):
        raise _Subtle
    return term


def may_vanish(coefficient: Expr) -> bool:
    """Whether a sum may be identically zero. A no is certain."""
    if not coefficient.has(Add):
        return coefficient == 0
    symbols = sympy.ordered(coefficient.free_symbols)
    point = {symbol: _GENERIC_START + k * _GENERIC_STEP for k, symbol in enumerate(symbols)}
    value = coefficient.xreplace(point)
    if value.is_Rational:
        return value == 0
    is_known_nonzero = value.is_number and value.equals(0) is False
    return not is_known_nonzero


def _by_series(expression: Expr, n: Symbol) -> Expr:
    """Clear denominators and multiply out, and if the terms still cancel, leave it to sympy's series."""
    large = Dummy(positive=True)
    above, below = (sympy.expand(part) for part in expression.xreplace({n: large}).as_numer_denom())
    if above == 0:
        return Integer(0)
    try:
        return _written(_leading(above / below, large), n)
    except _Subtle:
        pass
    growing = expression.xreplace({n: large})
    for term in _candidates(growing, large):
        if _is_one_term(term, large) and _limit(growing / term, large) == 1:  # sympy's series are not always right
            return tidy(term).xreplace({large: n})
    raise ValueError(f"found no leading term in {n} for {expression}")


def _is_one_term(term: Expr, n: Symbol) -> bool:
    """Other functions of n, such as Max or a binomial of unknown length, hide lesser terms."""
    functions = [function for function in term.atoms(sympy.Function, sympy.Max, sympy.Min) if function.has(n)]
    return all(isinstance(function, sympy.exp | sympy.log | sympy.gamma | sympy.factorial) for function in functions)


def _candidates(expression: Expr, n: Symbol) -> Iterator[Expr]:
    """What may be the leading term: that of sympy's series, and then the expression's own largest part."""
    small = Dummy(positive=True)
    with suppress(sympy.PoleError, NotImplementedError, ValueError, _Subtle):
        yield _largest_part(expression.xreplace({n: 1 / small}).as_leading_term(small).subs(small, 1 / n), n)
    with suppress(_Subtle):
        yield _largest_part(expression, n)


def _largest_part(expression: Expr, n: Symbol) -> Expr:
    """Drop the lesser terms of each sum, such as 2^n + n, by the limits of their ratios."""
    with suppress(_Subtle):
        return _written(_leading(expression, n), n)
    if expression.is_Mul:
        return Mul(*(_largest_part(factor, n) for factor in expression.args))
    if expression.is_Pow and not expression.exp.has(n):
        return _largest_part(expression.base, n) ** expression.exp
    if not expression.is_Add:
        return expression
    for term in expression.args:
        ratio = _limit(expression / term, n)
        if ratio is not None and ratio != 0:
            return ratio * _largest_part(term, n)
    raise _Subtle


def _limit(expression: Expr, n: Symbol) -> Expr | None:
    """The limit as n grows, if sympy finds a finite one."""
    try:
        value = sympy.limit(expression, n, sympy.oo)
    except (sympy.PoleError, NotImplementedError, ValueError, TypeError):
        return None
    return None if value.has(n, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.AccumBounds) else value


def dominant_shapes(
    family: Family,
    other: Family | None = None,
    *,
    n: Any = None,
    lam: Any = None,
    prior: Any = None,
    x: Any = None,
    at: Any = None,
    model: Model | str = "additive",
    target: Target | None = None,
    centered: bool = False,
) -> list[Shape]:
    """The shapes whose share of E[P^2], weight * count * moment, has the highest order in n. Every shape is visited.

    Parameters
    ----------
    family : Family
        The polynomial P.
    other : Family, optional
        A second polynomial Q, for the shares of E[P Q].
    n : sympy.Symbol or dict, optional
        What grows; by default the symbol n. With several sorts it is {sort: size}, in terms of n; sizes that are other
        symbols, as the default ones are, grow in fixed proportions.
    lam, prior, x, at, model, target : optional
        As in `mean`. The parameters may depend on n, with numbers as its exponents; for symbols, see `regions`.
    centered : bool, optional
        Rank the shares of the variance instead.

    Returns
    -------
    list of Shape
        Empty if every share is zero.

    Examples
    --------
    >>> from estimators import cycle
    >>> n, snr = sympy.symbols("n snr")
    >>> dominant_shapes(cycle(3), n=n, lam=snr / sympy.sqrt(n), centered=True)
    [Shape(alpha=((0, 1), (0, 2), (1, 2)), beta=((0, 1), (0, 2), (1, 2)), roots=0)]
    """
    setting: dict[str, Any] = {"n": n, "lam": lam, "prior": prior, "x": x, "at": at, "model": model}
    sizes = growing_symbols(family, **setting)

    @cache
    def order(share: Expr) -> Order | None:
        in_first, _ = _in_proportion(share, sizes)
        term = _leading_term(in_first, sizes[0])
        try:
            return None if term == 0 else _leading(term, sizes[0])[1]
        except _Subtle:
            raise ValueError(f"cannot rank the order of {term}: let the parameters be powers of n and log n") from None

    by_order: dict[Any, list[Shape]] = defaultdict(list)
    for shape, share in shape_shares(family, other, target=target, centered=centered, **setting):
        if share != 0:
            _, without_number = share.as_coeff_Mul()
            by_order[order(without_number)].append(shape)
    by_order.pop(None, None)
    return by_order[max(by_order)] if by_order else []


def growing_symbols(family: Family, *, n: Any = None, model: Model | str = "additive", **setting: Any) -> list[Symbol]:
    """What grows in a setting: the symbol named n if the sizes hold it, and otherwise every symbol in them."""
    if isinstance(model, Model):
        sizes = list(Reading(model, n).sizes.values())
    else:
        family = as_family(family)
        spike = {name: setting.get(name) for name in ("lam", "prior", "x", "at")}
        sizes = [Setting.of(family.roots, family.order, n=n, model=model, **spike).n]
    symbols = list(dict.fromkeys(symbol for size in sizes for symbol in sympy.ordered(size.free_symbols)))
    if not symbols:
        raise ValueError(f"terms dominate only as n grows, so n must be a symbol, not {', '.join(map(str, sizes))}")
    return [symbol for symbol in symbols if str(symbol) == "n"] or symbols
