"""Relations between sympy expressions. One is true only if it is proved, and false only at a numeric counterexample."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy
from sympy import Expr, Rational, Symbol
from sympy.core.assumptions import check_assumptions
from sympy.core.evalf import PrecisionExhausted

from ..proofs.proving import prove
from ..proofs.relations import conditions, namesakes
from ..symbolic.algebra import simple_exponents, tidy
from .outcomes import Comparison
from .plain import plain
from .values import as_sympy, is_undefined

# The values that symbols take in the search for a counterexample.
_HALF, _THIRD, _HUNDREDTH = Rational(1, 2), Rational(1, 3), Rational(1, 100)
_VALUES = tuple(map(Rational, (2, 3, 7, _HALF, 5, -1, 12, _THIRD, -2, 31, 1, -_HALF, 4, 0, -7, 100, _HUNDREDTH)))
_LARGE_VALUES = (Rational(10**4 + 7), Rational(10**9 + 7))  # cheap only in a rational function
_MOST_IN_A_TOWER = 7  # such as 2**2**n
_DIGITS = 30  # that must be certain before a difference counts: twice what a float has
_MOST_DIGITS = 1000  # that sympy may work with to get them, where terms cancel
_STRIDES = (1, 3)  # through the values, from one symbol to the next; the second pairs them differently
_ROUNDING = Rational(1, 10**12)  # floats that agree to this may be meant as equal
_DOUBLE_BITS = 53


def identity(left: Any, right: Any) -> Comparison:
    """left = right, for all values of the symbols."""
    rounded = any(isinstance(side, float | complex) or as_sympy(side).has(sympy.Float) for side in (left, right))
    a, b = _with_shared_symbols(_decimal(left), _decimal(right))
    if a == b:
        return Comparison(True, left, "=", right)

    def differ(x: Expr, y: Expr) -> bool:
        gap = _certain_value(x - y)
        if gap is None or gap == 0:
            return False
        if not rounded or gap.is_infinite:
            return True
        return bool(abs(gap) > _ROUNDING * abs(y.evalf(_DIGITS)))

    difference = sympy.expand_func(a - b)
    if _expands_to_zero(difference):
        return Comparison(True, left, "=", right)
    # Simplifying is slow, and a false identity between numbers or rational functions shows without it.
    quick = difference.is_number or difference.is_rational_function()
    if not quick and _simplifies_to_zero(difference):
        return Comparison(True, left, "=", right)
    if witness := _counterexample(a, b, differ):
        return Comparison(False, left, "=", right, witness=witness if witness["at"] else None)
    if quick and _simplifies_to_zero(difference):
        return Comparison(True, left, "=", right)
    doubt = "the sides hold floats, and agree up to rounding: use exact numbers, or close"
    return Comparison(False, left, "=", right, doubt=doubt if rounded else _open(difference))


def inequality(small: Any, large: Any, where: Any = ()) -> Comparison:
    """small <= large, for all values of the symbols that meet the hypotheses."""
    hypotheses = conditions("a hypothesis", where)
    if hypotheses:
        return _by_proof(small, large, hypotheses)
    a, b = _with_shared_symbols(as_sympy(small), as_sympy(large))

    def exceeds(x: Expr, y: Expr) -> bool:
        gap = _certain_value(x - y)
        return gap is not None and bool(gap.is_extended_positive)

    slack = sympy.Integer(0) if a == b else sympy.expand_func(b - a)
    value = _certain_value(slack) if slack.is_number else tidy(slack)
    if value is not None and value.is_extended_nonnegative:
        return Comparison(True, small, "<=", large)
    if witness := _counterexample(a, b, exceeds):
        return Comparison(False, small, "<=", large, witness=witness if witness["at"] else None)
    if _simplifies_to_zero(slack):
        return Comparison(True, small, "<=", large)
    return _by_proof(small, large, ())


def _by_proof(small: Any, large: Any, hypotheses: tuple[Any, ...]) -> Comparison:
    a, b = _decimal(small), _decimal(large)
    symbols = set().union(*(part.free_symbols for part in (a, b, *hypotheses)))
    sizes = [symbol for symbol in symbols if str(symbol) == "n"]
    is_positive = [sympy.Gt(n, 0, evaluate=False) for n in sizes if not any(part.has(n) for part in hypotheses)]
    try:
        answer = prove(sympy.Le(a, b, evaluate=False), where=[*hypotheses, *is_positive])
    except ValueError as error:  # symbols of a kind that only sympy takes
        return Comparison(False, small, "<=", large, doubt=f"{_open(a - b)}; {error}")
    if answer.counterexample is None:
        return Comparison(bool(answer), small, "<=", large, doubt="" if answer else f"{_open(a - b)}; {answer.reason}")
    at = {str(symbol): value for symbol, value in answer.counterexample.items()}
    return _refuted(small, large, at, n_is_undeclared=sizes == [Symbol("n")])


def _refuted(small: Any, large: Any, at: dict[str, Expr], n_is_undeclared: bool) -> Comparison:
    """The comparison that fails at a point, unless that point is one that its author can hardly have meant."""
    a, b = _decimal(small), _decimal(large)
    x, y = (side.subs({symbol: at[str(symbol)] for symbol in side.free_symbols}).doit() for side in (a, b))
    if is_undefined(x) or is_undefined(y):
        return Comparison(False, small, "<=", large, doubt=f"a side has a pole at {plain(at)}: exclude it with `where`")
    if n_is_undeclared and not at["n"].is_Integer:
        return Comparison(
            False, small, "<=", large, doubt=f"it fails at n = {at['n']}: declare n as integer or as real"
        )
    return Comparison(False, small, "<=", large, witness={"at": at, "left": x, "right": y, "difference": tidy(a - b)})


def _open(difference: Expr) -> str:
    return f"neither a proof nor a counterexample was found; the difference is {plain(tidy(difference))}"


def _decimal(value: Any) -> Expr:
    """Each float as the decimal that it prints as, or in an exponent, as the simple fraction that it rounds."""
    expression = simple_exponents(sympy.sympify(value) if isinstance(value, float | complex) else as_sympy(value))
    floats = expression.atoms(sympy.Float)
    return expression.xreplace({f: Rational(_digits(f)) for f in floats})


def _digits(number: sympy.Float) -> str:
    is_double = number._prec == _DOUBLE_BITS and sympy.Float(float(number)) == number
    return repr(float(number)) if is_double else str(number)


def _with_shared_symbols(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Symbols of one name become one symbol, with the assumptions of them all, and n is positive."""
    merged = namesakes([left, right])
    left, right = left.xreplace(merged), right.xreplace(merged)
    sizes = [
        symbol for symbol in left.free_symbols | right.free_symbols if type(symbol) is Symbol and symbol.name == "n"
    ]
    positive = {n: Symbol("n", **({"positive": True} | n.assumptions0)) for n in sizes}
    return left.xreplace(positive), right.xreplace(positive)


def _expands_to_zero(difference: Expr) -> bool:
    if difference.is_number or not difference.is_rational_function():
        return difference == 0
    return sympy.expand(sympy.numer(sympy.together(difference))) == 0


def _simplifies_to_zero(difference: Expr) -> bool:
    return sympy.simplify(difference) == 0 or (difference.is_number and difference.equals(0) is True)


def _certain_value(number: Expr) -> Expr | None:
    """A number, exactly or to 30 digits; or None if it cannot be told from zero."""
    if is_undefined(number) or not number.is_number:
        return None
    if number.is_Rational or number.is_infinite:
        return number
    try:
        value = number.evalf(_DIGITS, maxn=_MOST_DIGITS, strict=True)
    except PrecisionExhausted:
        return None
    is_numeric = all(part.is_Number for part in value.as_real_imag())
    return value if is_numeric and value != 0 else None


def _counterexample(left: Expr, right: Expr, refutes: Callable[[Expr, Expr], Any]) -> dict[str, Any] | None:
    """Values of the symbols at which both sides are defined, and refute the relation."""
    is_complex = left.has(sympy.I) or right.has(sympy.I)
    for point in _points(left, right):
        x, y = (side.subs(point).doit() for side in (left, right))
        if is_undefined(x) or is_undefined(y):
            continue
        if point and not is_complex and (x.is_real is False or y.is_real is False):
            continue  # outside the domain of a root or a logarithm
        if refutes(x, y):
            at = {str(symbol): value for symbol, value in point.items()}
            return {"at": at, "left": x, "right": y, "difference": tidy(sympy.expand_func(left - right))}
    return None


def _points(left: Expr, right: Expr) -> Iterator[dict[Expr, Expr]]:
    """Values that meet each symbol's assumptions. Two symbols seldom get the same one."""
    free = left.free_symbols | right.free_symbols
    labels = {symbol.base.label for symbol in free if isinstance(symbol, sympy.Indexed)}
    symbols = list(sympy.ordered(free - labels))
    values = _affordable_values(left, right)
    sums = left.atoms(sympy.Sum, sympy.Product) | right.atoms(sympy.Sum, sympy.Product)
    ends = {symbol for total in sums for limits in total.limits for symbol in limits.free_symbols}
    choices = []
    for symbol in symbols:
        counts = str(symbol) == "n" or symbol in ends
        choices.append([value for value in values if _admits(symbol, value, counts=counts)])
    if not all(choices):
        return
    for stride in _STRIDES if len(symbols) > 1 else _STRIDES[:1]:
        for start in range(max(map(len, choices), default=1)):
            picks = [allowed[(start + stride * k) % len(allowed)] for k, allowed in enumerate(choices)]
            yield dict(zip(symbols, picks, strict=True))


def _affordable_values(*sides: Expr) -> tuple[Expr, ...]:
    if all(side.is_rational_function() for side in sides):
        return _VALUES + _LARGE_VALUES
    exponents = [power.exp for side in sides for power in side.atoms(sympy.Pow)]
    if all(exponent.is_rational_function() for exponent in exponents):
        return _VALUES
    return tuple(value for value in _VALUES if abs(value) <= _MOST_IN_A_TOWER)


def _admits(symbol: Expr, value: Expr, *, counts: bool) -> bool:
    """A symbol that `counts`, like n or the end of a sum, is a positive integer."""
    if counts and not (value.is_Integer and value > 0):
        return False
    return check_assumptions(value, **symbol.assumptions0) is True
