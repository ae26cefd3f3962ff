"""The symbols that stand in the exponents of n, and their ranges."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy
from sympy import Add, Expr, Rational, Symbol
from sympy.core.relational import Relational

from ..algebra import exact, simple_exponents
from ..asymptotics import without_factorials
from ..setting import symbol_n
from .cells import Cell, Form, negated


@dataclass(frozen=True)
class Space:
    """What grows, the symbols of its exponents, and the cell in which they range."""

    n: Symbol
    symbols: tuple[Symbol, ...]
    domain: Cell
    replaced: Mapping[Symbol, Expr]  # namesakes, and symbols that an equation fixes

    @staticmethod
    def of(expressions: Sequence[Expr], n: Any, where: Any) -> "Space":
        n = symbol_n(*expressions) if n is None else n
        if not isinstance(n, Symbol):
            raise ValueError(f"an exponent is taken as n grows, so n must be a symbol, not {n!r}")
        every = set().union(*(expression.free_symbols for expression in expressions))
        of_sorts = [symbol for symbol in sympy.ordered(every) if str(symbol).startswith("n_") and symbol != n]
        the_one([n, *of_sorts])  # the size of a sort must not pass for a constant
        relations = _relations(where)
        in_exponents = exponent_symbols(expressions, n)
        in_ranges = {symbol for relation in relations for symbol in relation.free_symbols}
        if str(n) in map(str, in_exponents | in_ranges):
            raise ValueError(f"{n} grows, so it can stand neither in an exponent of {n} nor in where=")

        # Symbols of one name are one symbol, and the assumptions of all of them hold.
        named = {str(symbol): symbol for symbol in [*sympy.ordered(in_ranges), *sympy.ordered(in_exponents), n]}
        every |= in_ranges
        replaced = {symbol: named[str(symbol)] for symbol in every if named.get(str(symbol), symbol) != symbol}
        at_least_zero = [relation.gts - relation.lts for relation in relations if not relation.is_Equality]
        at_least_zero += [symbol for symbol in in_exponents | in_ranges if symbol.is_nonnegative]
        at_least_zero += [-symbol for symbol in in_exponents | in_ranges if symbol.is_nonpositive]

        symbols = tuple(named[name] for name in sorted(named) if named[name] != n)
        space = Space(n, symbols, Cell.everything(len(symbols)), replaced)
        for equation in (relation for relation in relations if relation.is_Equality):
            space = space._on(equation)
        domain = space.domain.where(space.form(space.read(side)) for side in sympy.ordered(at_least_zero))
        if domain is None:
            raise ValueError("the ranges of the exponents leave no open set: for one value or a line, use Eq(a, ...)")
        return replace(space, domain=domain)

    def _on(self, equation: Relational) -> "Space":
        """The space that is left when an equation fixes one symbol: its left side, if that is one."""
        zero = self.read(equation.lhs - equation.rhs)
        slopes = {symbol: c for symbol, c in zip(self.symbols, self.form(zero)[1:], strict=True) if c}
        if not slopes:
            if zero != 0:
                raise ValueError(f"{equation} contradicts the other equations in where=")
            return self
        left = self.read(equation.lhs)
        fixed = left if left in slopes else list(slopes)[-1]
        solution = {fixed: sympy.expand(fixed - zero / Rational(slopes[fixed]))}
        replaced = {symbol: value.xreplace(solution) for symbol, value in self.replaced.items()} | solution
        symbols = tuple(symbol for symbol in self.symbols if symbol != fixed)
        return Space(self.n, symbols, Cell.everything(len(symbols)), replaced)

    def read(self, expression: Expr) -> Expr:
        """An expression in this space's symbols."""
        return without_factorials(expression.xreplace(self.replaced))

    def form(self, linear: Expr) -> Form:
        """An affine function of the symbols, by its coefficients."""
        terms = sympy.expand(linear).as_coefficients_dict()
        coefficients = [Rational(terms.pop(key, 0)) for key in (sympy.S.One, *self.symbols)]
        if terms:
            raise ValueError(
                f"the exponents of {self.n} and their ranges must be linear, with rational coefficients; "
                f"{linear} is not"
            )
        return tuple(Fraction(c.p, c.q) for c in coefficients)

    def linear(self, form: Sequence[Fraction | int]) -> Expr:
        """The inverse of `form`."""
        return Add(*(Rational(c) * symbol for c, symbol in zip(form, (1, *self.symbols), strict=True)))

    def relation(self, wall: Sequence[int], kind: str) -> Relational:
        """The relation of a wall to 0, such as ">", with the symbols on the left and the first of them positive."""
        form = tuple(map(Fraction, wall))
        slopes = [c for c in form[1:] if c]
        if slopes[0] < 0:
            form, kind = negated(form), kind.replace(">", "<")
        scale = abs(slopes[0]) if len(slopes) == 1 else 1
        left, right = self.linear([0, *form[1:]]) / Rational(scale), Rational(-form[0] / scale)
        return sympy.Rel(left, right, kind, evaluate=False)


def exponent_symbols(expressions: Iterable[Expr], n: Symbol) -> set[Symbol]:
    """The symbols that stand in an exponent of something that holds n."""
    powers = {power for expression in set(expressions) for power in expression.atoms(sympy.Pow)}
    symbolic = [power for power in powers if not power.exp.is_number and str(n) in map(str, power.base.free_symbols)]
    return {symbol for power in symbolic for symbol in power.exp.free_symbols}


def the_one(sizes: Sequence[Symbol]) -> Symbol:
    """The one size that grows."""
    if len(sizes) > 1:
        raise ValueError(
            f"an exponent is that of one size, so it is unknown how {sizes[-1]} grows: give every size in terms of n, "
            "such as n rows and n**g columns"
        )
    return sizes[0]


def _relations(where: Any) -> list[Relational]:
    """The relations that a user's `where` states."""
    if where is sympy.true or where is True:  # sympy has decided it from the symbol's assumptions
        return []
    if where is sympy.false or where is False:
        raise ValueError("a condition in where= is false: it contradicts an assumption, or has == in place of Eq")
    if isinstance(where, Relational) and where.rel_op != "!=":
        sides = (exact("a side of a condition", _simple(side)) for side in where.args)
        return [where.func(*sides, evaluate=False)]
    if isinstance(where, sympy.And):
        return _relations(where.args)
    if isinstance(where, Mapping):
        return _relations([relation for symbol, ends in where.items() for relation in _between(symbol, ends)])
    if isinstance(where, Iterable) and not isinstance(where, str):
        return [relation for condition in where for relation in _relations(condition)]
    raise ValueError(f"where= takes linear conditions, as in [a > 0, b < a], or {{a: (0, 1)}}; not {where!r}")


def _simple(side: Expr) -> Expr:
    """Floats in a range are read as they are in an exponent, so that a < 1/3 means a third."""
    return simple_exponents(sympy.Pow(sympy.Dummy(), side, evaluate=False)).as_base_exp()[1] if side != 0 else side


def _between(symbol: Any, ends: Any) -> list[Relational]:
    if not (isinstance(symbol, Symbol) and isinstance(ends, tuple | list) and len(ends) == 2):
        raise ValueError(f"a dict in where= maps a symbol to (low, high), not {symbol!r} to {ends!r}")
    bounds = zip((sympy.Ge, sympy.Le), ends, strict=True)
    return [bound(symbol, end, evaluate=False) for bound, end in bounds if end not in (None, sympy.oo, -sympy.oo)]
