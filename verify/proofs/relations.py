"""A relation and its hypotheses as a user gives them, checked and made uniform."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Symbol
from sympy.logic.boolalg import Boolean

# What each assumption says, the strongest first.
_SIGNS = {
    "positive": (sympy.Gt, 0),
    "negative": (sympy.Lt, 0),
    "nonnegative": (sympy.Ge, 0),
    "nonpositive": (sympy.Le, 0),
    "nonzero": (sympy.Ne, 0),
}
_INTEGER_SIGNS = _SIGNS | {"positive": (sympy.Ge, 1), "negative": (sympy.Le, -1)}


@dataclass(frozen=True)
class Problem:
    """Wherever all of `where` holds, the goal is to be defined and true."""

    goal: Boolean
    where: tuple[Boolean, ...]
    is_auxiliary: bool = False  # it serves a problem whose own hypotheses are known to be met

    @cached_property
    def symbols(self) -> list[Symbol]:
        found = set().union(*(part.free_symbols for part in (self.goal, *self.where)))
        return sorted(found, key=lambda symbol: (symbol.name, getattr(symbol, "dummy_index", 0)))

    @cached_property
    def hypotheses(self) -> list[Boolean]:
        """What the symbols' own assumptions say, and then `where`, one condition at a time."""
        declared = [condition for symbol in self.symbols for condition in domain(symbol)]
        return [*declared, *(part for condition in self.where for part in conjuncts(condition))]


def conjuncts(condition: Boolean) -> tuple[Boolean, ...]:
    if isinstance(condition, sympy.And):
        return tuple(inner for part in condition.args for inner in conjuncts(part))
    return (condition,)


def domain(symbol: Symbol, value: Any = None) -> Iterator[Boolean]:
    """The symbol's assumptions, beside being an integer, as conditions on it or on a value that it is to take."""
    value = symbol if value is None else value
    signs = _INTEGER_SIGNS if symbol.is_integer else _SIGNS
    for fact, (relation, bound) in signs.items():
        if symbol.assumptions0.get(fact):
            yield relation(value, bound, evaluate=False)
            break
    if symbol.is_even or symbol.is_odd:
        yield sympy.Eq(sympy.Mod(value, 2, evaluate=False), 1 if symbol.is_odd else 0, evaluate=False)


def conditions(what: str, given: Any) -> tuple[Boolean, ...]:
    """One condition or several, as a tuple."""
    items = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    for item in items:
        if isinstance(item, bool | np.bool_):
            raise ValueError(
                f"{what} is Python's {item}, so its sides are lost: write a == b as sympy.Eq(a, b), "
                "and give at least one side as a sympy expression"
            )
        if not isinstance(item, Boolean) or isinstance(item, Symbol):
            raise ValueError(f"{what} must be a relation between sympy expressions, such as n**2 >= n; not {item!r}")
        if item.has(sympy.Float):
            raise ValueError(f"{what} holds a float, and a proof needs exact numbers: use sympy.Rational")
    return items


def posed(relation: Any, where: Any) -> Problem:
    """The problem, in which symbols of one name are one symbol, with the assumptions of them all."""
    goals, hypotheses = conditions("the relation", relation), conditions("a hypothesis", where)
    if not goals:
        raise ValueError("there is no relation to prove")
    problem = Problem(all_of(goals), hypotheses)
    if merged := namesakes([*goals, *hypotheses]):
        problem = Problem(replaced(problem.goal, merged), tuple(replaced(part, merged) for part in hypotheses))
    for symbol in problem.symbols:
        _require_integer_or_real(symbol)
    return problem


def all_of(parts: Iterable[Boolean]) -> Boolean:
    """Their conjunction, with nothing decided or merged by sympy."""
    parts = tuple(parts)
    return Basic.__new__(sympy.And, *parts) if len(parts) > 1 else next(iter(parts), sympy.true)


def is_defined(expressions: Iterable[Any]) -> Boolean:
    """That each has a value: a goal is proved only where its sides do."""
    return all_of(sympy.Eq(expression, expression, evaluate=False) for expression in expressions)


def sides(condition: Boolean) -> list[Any]:
    """The sides of the comparisons that it joins."""
    return (
        list(condition.args)
        if isinstance(condition, sympy.Rel)
        else [s for part in condition.args for s in sides(part)]
    )


def may_be_undefined(expression: Basic) -> bool:
    """Whether it has a divisor, a root, or a product or sum of symbolic length."""
    has_divisor = any(not (power.exp.is_Integer and power.exp >= 0) for power in expression.atoms(sympy.Pow))
    return has_divisor or expression.has(sympy.Sum, sympy.factorial, sympy.binomial, sympy.ff, sympy.rf)


def replaced(condition: Basic, values: dict[Any, Any]) -> Any:
    """The condition with other values for some symbols. A comparison stays one, even if sympy could decide it."""
    if isinstance(condition, sympy.Rel):
        return condition.func(*(with_own_indices(side).xreplace(values) for side in condition.args), evaluate=False)
    if isinstance(condition, sympy.And):
        return all_of(replaced(part, values) for part in condition.args)
    return condition.func(*(replaced(part, values) for part in condition.args)) if condition.args else condition


def with_own_indices(expression: Any) -> Any:
    """With each sum's index named after its depth, so that no other symbol is taken for it."""
    if not expression.has(sympy.Sum):
        return expression
    if not isinstance(expression, sympy.Sum) or len(expression.limits) > 1:
        return expression.func(*map(with_own_indices, expression.args))
    term, (index, *ends) = with_own_indices(expression.function), expression.limits[0]
    own = Symbol(f"index {_depth(term)}", integer=True)
    return sympy.Sum(term.xreplace({index: own}), (own, *map(with_own_indices, ends)))


def _depth(expression: Basic) -> int:
    """How many sums it has inside one another."""
    inside = max(map(_depth, expression.args), default=0)
    return inside + 1 if isinstance(expression, sympy.Sum) else inside


def namesakes(expressions: Iterable[Basic]) -> dict[Symbol, Symbol]:
    """For each symbol that shares its name with another, the one that stands for them all."""
    by_name = defaultdict(set)
    for expression in expressions:
        for symbol in expression.free_symbols:
            if type(symbol) is Symbol:
                by_name[symbol.name].add(symbol)
    merged = {}
    for name, symbols in by_name.items():
        facts = {fact for symbol in symbols for fact in symbol.assumptions0.items()}
        if len(dict(facts)) < len(facts):
            raise ValueError(f"the symbols named {name} have assumptions that contradict each other")
        if len(symbols) > 1:
            merged.update(dict.fromkeys(symbols, Symbol(name, **dict(facts))))
    return merged


def _require_integer_or_real(symbol: Any) -> None:
    if not isinstance(symbol, Symbol):
        raise ValueError(f"{symbol} is no plain symbol: give each unknown a sympy.Symbol of its own")
    is_special = symbol.is_prime or symbol.is_composite or (symbol.is_algebraic and not symbol.is_integer)
    if is_special or False in (symbol.is_real, symbol.is_integer, symbol.is_rational) or symbol.is_zero:
        raise ValueError(f"{symbol} must be an integer or a real, assumed at most to have a sign or a parity")
