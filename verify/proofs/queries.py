"""A statement in SMT-LIB, and the values that z3 answers with."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

import sympy
from sympy import Expr, Symbol

from . import solver
from .encoding import Statement, Term, parts
from .points import Point
from .solver import Form

_TRUE = [">=", "0", "0"]
_COMPARISONS = (">=", ">", "=")


class Queries:
    """The questions that z3 is asked about one statement."""

    def __init__(self, statement: Statement) -> None:
        self._symbols = {f"?{name}": symbol for symbol, name in statement.names.items()}
        self.sorts = {name: "Int" if symbol.is_integer else "Real" for name, symbol in self._symbols.items()}
        self.is_exact = statement.is_exact
        # A point where a lone comparison has a pole is out of the range. Inside an "or", say, it may still be in.
        lone = [term for term in statement.where if term[0] in _COMPARISONS]
        self.where = [*map(_form, statement.where), *_defined(lone)]
        self._has_no_pole = _defined(statement.where)  # but it is no witness
        self.failure = ["not", _joined("and", [*_defined(statement.goal), *map(_form, statement.goal)])]
        terms = statement.goal + statement.where
        self.degree = max(map(_degree, terms))
        has_remainder = any(part[0] == "mod" for part in parts(terms))
        # Over the reals z3 has a complete method, and over the integers it has one only for linear problems.
        self.may_relax = "Int" in self.sorts.values() and self.degree > 1 and not has_remainder

    def witness(self) -> tuple[str, dict[Symbol, Expr]]:
        """Whether the hypotheses can be met, and where."""
        return self._asked(self.sorts, [*self.where, *self._has_no_pole])

    def counterexample(self, *, relaxed: bool) -> tuple[str, dict[Symbol, Expr]]:
        """Whether the goal can fail or have a pole, and where."""
        return self._asked(dict.fromkeys(self.sorts, "Real") if relaxed else self.sorts, [*self.where, self.failure])

    def certificate(self, witness: Point | None, *, relaxed: bool) -> str:
        """Both queries. Without a rational witness, a solver has to find its own."""
        pins = [["=", name, _rational(witness[symbol])] for name, symbol in self._symbols.items()] if witness else []
        pinned = _joined("and", [*pins, *self._has_no_pole] or [_TRUE])
        return solver.script(
            solver.queries(self.sorts, self.where, witness=pinned, failure=self.failure, relaxed=relaxed)
        )

    def _asked(self, sorts: dict[str, str], assertions: list[Form]) -> tuple[str, dict[Symbol, Expr]]:
        answer, model = solver.ask(solver.query(sorts, assertions))
        values = {self._symbols[name]: _number(form) for name, form in model if name in self._symbols}
        return answer, dict.fromkeys(self._symbols.values(), sympy.Integer(0)) | values  # z3 omits what is free


def _form(term: Term) -> Form:
    if isinstance(term, str):
        return f"?{term}"  # so that no name is a word of SMT-LIB
    if isinstance(term, int):
        return str(term) if term >= 0 else ["-", str(-term)]
    operation, *operands = term
    if operation == "^":
        base, power = _form(operands[0]), operands[1]
        product = _joined("*", [base] * abs(power) or ["1"])
        return product if power >= 0 else ["/", "1.0", product]
    forms = list(map(_form, operands))
    if operation == "ite":  # both branches must be of one sort
        return [operation, forms[0], *(["+", "0.0", branch] for branch in forms[1:])]
    return _joined(operation, forms) if operation in ("+", "*", "and", "or") else [operation, *forms]


def _rational(x: Fraction) -> Form:
    return _form(x.numerator) if x.denominator == 1 else ["/", _form(x.numerator), _form(x.denominator)]


def _joined(operation: str, forms: list[Form]) -> Form:
    return forms[0] if len(forms) == 1 else [operation, *forms]


def _defined(terms: list[Term]) -> list[Form]:
    """That no divisor in these terms is 0, leaving out the branches that are not taken."""
    forms = (form for term in terms for form in _nonzero_divisors(term))
    return list({solver.written(form): form for form in forms}.values())


def _nonzero_divisors(term: Term) -> Iterator[Form]:
    if not isinstance(term, list):
        return
    operation, *operands = term
    if operation == "ite":
        condition, then, otherwise = operands
        yield from _nonzero_divisors(condition)
        yield from (["=>", _form(condition), form] for form in _nonzero_divisors(then))
        yield from (["or", _form(condition), form] for form in _nonzero_divisors(otherwise))
        return
    if operation == "^" and operands[1] < 0 and not (isinstance(operands[0], int) and operands[0]):
        yield ["not", ["=", _form(operands[0]), "0"]]
    for operand in operands:
        yield from _nonzero_divisors(operand)


def _degree(term: Term) -> int:
    """The degree, with a divisor counted as a factor."""
    if not isinstance(term, list):
        return 1 if isinstance(term, str) else 0
    if term[0] == "^":
        return abs(term[2]) * _degree(term[1])
    degrees = list(map(_degree, term[1:]))
    return sum(degrees) if term[0] == "*" else max(degrees)


def _number(form: Form, x: Symbol | None = None) -> Expr:
    """A value in a model: a rational number, or the k-th real root of a polynomial in x."""
    if isinstance(form, str):
        return x if form == "x" else sympy.Rational(form)
    operation, *operands = form
    if operation == "root-obj":
        x = Symbol("x")
        distinct = sympy.Poly(_number(operands[0], x), x).sqf_part()
        return sympy.rootof(distinct, int(operands[1]) - 1)
    first, *rest = (_number(operand, x) for operand in operands)
    if operation == "-":
        return first - sum(rest) if rest else -first
    if operation in ("/", "^"):
        return first / rest[0] if operation == "/" else first ** rest[0]
    return first + sum(rest) if operation == "+" else first * prod(rest)
