"""A problem as a statement about rational functions, in the terms of `checker`. This is what a certificate is about.

A factorial, a power or a sum whose length is a symbol, and a root, becomes a new variable. Those that differ by a fixed
number of factors or terms share one, as (n + 1)! = (n + 1) n!. The statement is then more general than the problem,
provided that the `conditions` hold: no factorial is of a negative number, and so on.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, Symbol

from .points import MOST_BITS, bits
from .relations import Problem, conjuncts, is_defined, may_be_undefined, with_own_indices

Term = Any  # an integer, a name, or a list that starts with an operation

MOST_NODES = 200_000  # of a statement
LONGEST = 500  # factors or terms that are written out
_TOO_LARGE = f"the relation has more than {MOST_NODES:,} operations"

_OPERATIONS = {sympy.Add: "+", sympy.Mul: "*", sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.Implies: "=>"}
_COMPARISONS = {sympy.Ge: ">=", sympy.Gt: ">", sympy.Eq: "="}
_PRODUCTS = (sympy.FallingFactorial, sympy.RisingFactorial, sympy.binomial)
_RATIONAL = {"+", "*", "^", *_COMPARISONS.values()}


class Unsupported(Exception):
    """The problem holds something that cannot be encoded, which the message names."""


class Statement:
    """The encoding of a problem.

    Attributes: `goal` and `where`, as lists of terms; `names`, for every variable; `meanings`, what each new variable
    stands for; and `conditions`, the problems that must be proved for this statement to imply the original one.
    """

    def __init__(self, problem: Problem) -> None:
        self.names: dict[Symbol, str] = {}
        self.meanings: dict[Symbol, Expr] = {}
        self.conditions: list[Problem] = []
        self._problem = problem
        self._known: list[Term] = []  # about the new variables
        self._variables: dict[Expr, Symbol] = {}
        self._nodes = 0
        for symbol in problem.symbols:
            self._name(symbol)

        # The first pass finds the shortest member of each family of factorials and of sums; the second uses it.
        self._least: dict[Any, int] = defaultdict(lambda: 10**9)
        self._is_surveying = True
        self._encode()
        self._is_surveying = False
        self._encode()
        self.where += self._known
        if any(islice(parts(self.goal + self.where), MOST_NODES, None)):  # Max and Abs repeat their arguments
            raise Unsupported(_TOO_LARGE)

    def _encode(self) -> None:
        self.goal = [self._term(part) for part in conjuncts(self._problem.goal)]
        self.where = [self._term(part) for part in self._problem.hypotheses]

    @property
    def integers(self) -> list[str]:
        return [name for symbol, name in self.names.items() if symbol.is_integer]

    @property
    def reals(self) -> list[str]:
        return [name for symbol, name in self.names.items() if not symbol.is_integer]

    @property
    def is_rational(self) -> bool:
        """Whether it is all comparisons of rational functions, with no "or", no cases and no remainders."""
        return all(part[0] in _RATIONAL for part in parts(self.goal + self.where))

    @property
    def is_exact(self) -> bool:
        """Whether it says just what the problem does: each new variable is a root, which its equation fixes."""
        return all(meaning.is_Pow and meaning.exp.is_Rational for meaning in self.meanings.values())

    def _name(self, symbol: Symbol) -> str:
        """A name that is safe in any file, and is no other variable's."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", symbol.name)
        while name in self.names.values():
            name += "_"
        return self.names.setdefault(symbol, name)

    def _term(self, e: Basic) -> Term:
        self._nodes += 1
        if self._nodes > 2 * MOST_NODES:
            raise Unsupported(_TOO_LARGE)
        if e.is_Rational:
            if bits(e) > MOST_BITS:
                raise Unsupported(f"a number has more than {MOST_BITS:,} bits")
            return int(e) if e.is_Integer else ["*", int(e.p), ["^", int(e.q), -1]]
        if e.is_Symbol:
            return self.names[e]
        if e is sympy.true or e is sympy.false:
            return [">=" if e else ">", 0, 0]
        if isinstance(e, sympy.Le | sympy.Lt):
            return [">=" if isinstance(e, sympy.Le) else ">", self._term(e.rhs), self._term(e.lhs)]
        if isinstance(e, sympy.Ne):
            return ["not", ["=", *map(self._term, e.args)]]
        if operation := (_OPERATIONS | _COMPARISONS).get(type(e)):
            return [operation, *map(self._term, e.args)]
        return self._function(e)

    def _function(self, e: Basic) -> Term:
        if isinstance(e, sympy.Pow):
            return self._power(*e.args)
        if isinstance(e, _PRODUCTS):
            return self._product(type(e), *e.args)
        if isinstance(e, sympy.factorial):
            return self._factorial(e.args[0])
        if isinstance(e, sympy.Sum) and len(e.limits) == 1:
            own = with_own_indices(e)
            return self._sum(own.function, *own.limits[0])
        if isinstance(e, sympy.Mod) and e.args[1].is_Integer and e.args[1] > 0 and is_whole(e.args[0]):
            return ["mod", self._term(e.args[0]), int(e.args[1])]
        if isinstance(e, sympy.Abs):
            inner = self._term(e.args[0])
            return ["ite", [">=", inner, 0], inner, ["*", -1, inner]]
        if isinstance(e, sympy.Max | sympy.Min):
            return _extreme(list(map(self._term, e.args)), is_max=isinstance(e, sympy.Max))
        if isinstance(e, sympy.Piecewise) and e.args[-1].cond is sympy.true:
            result = self._term(e.args[-1].expr)
            for branch, condition in reversed(e.args[:-1]):
                result = ["ite", self._term(condition), self._term(branch), result]
            return result
        raise Unsupported(f"{e} is no rational, algebraic or hypergeometric expression")

    def _product(self, kind: type, x: Expr, k: Expr) -> Term:
        """x (x ∓ 1) ⋯ with k factors, over k! for a binomial."""
        direction = 1 if kind is sympy.RisingFactorial else -1
        if k.is_Integer and k >= 0:
            top = ["*", 1, *(self._term(x + direction * i) for i in _indices(k))]
        elif direction == 1:
            top = ["*", self._factorial(x + k - 1), _raised(self._factorial(x - 1), -1)]
        else:
            top = ["*", self._factorial(x), _raised(self._factorial(x - k), -1)]
        return ["*", top, _raised(self._factorial(k), -1)] if kind is sympy.binomial else top

    def _factorial(self, x: Expr) -> Term:
        if x.is_Integer and x >= 0:
            return self._term(sympy.factorial(len(_indices(x))))
        if not is_whole(x):
            raise Unsupported(f"the factorial of {x} needs an integer: declare its symbols with integer=True")
        varying, least, more = self._from_the_least("factorial", x)
        z = varying + least
        variable = self._variable(sympy.factorial(z, evaluate=False), _at_least_one, [sympy.Ge(z, 0, evaluate=False)])
        return ["*", variable, *(self._term(z + i + 1) for i in more)]

    def _sum(self, term: Expr, index: Symbol, first: Expr, last: Expr) -> Term:
        length = sympy.expand(last - first + 1)
        if may_be_undefined(term) and length != 0 and not self._is_surveying:  # a variable or a 0 would hide a pole
            k = Dummy("k", integer=True)
            inside = (sympy.Ge(k, 0, evaluate=False), sympy.Lt(k, length, evaluate=False))
            self._require(is_defined([term.subs(index, first + k)]), *inside)
        if length.is_Integer and length >= 0:
            return ["+", 0, *(self._term(term.subs(index, first + i)) for i in _indices(length))]
        if not (is_whole(first) and is_whole(last)):
            raise Unsupported(f"a sum from {first} to {last} needs integers: declare the symbols with integer=True")
        varying, least, more = self._from_the_least((term, index, first), last)
        end = varying + least
        has_terms = sympy.Ge(end, first - 1, evaluate=False)
        variable = self._variable(sympy.Sum(term, (index, first, end)), None, [has_terms])
        return ["+", variable, *(self._term(term.subs(index, end + i + 1)) for i in more)]

    def _from_the_least(self, family: Any, x: Expr) -> tuple[Expr, int, range]:
        """x less its constant; the least constant that occurs with that; and the steps from there to x."""
        constant, varying = sympy.expand(x).as_coeff_Add()
        least = self._least[family, varying] = min(self._least[family, varying], int(constant))
        return varying, least, _indices(constant - least)

    def _power(self, base: Expr, exponent: Expr) -> Term:
        if exponent.is_Integer:
            return _raised(self._term(base), len(_indices(abs(exponent))) * (1 if exponent > 0 else -1))
        if exponent.is_Rational:
            degree, inner = len(_indices(exponent.q)), self._term(base)

            def is_root(root: str) -> list[Term]:
                return [[">=", root, 0], ["=", ["^", root, degree], inner]]

            root = sympy.Pow(base, sympy.Rational(1, degree), evaluate=False)
            return _raised(self._variable(root, is_root, [sympy.Ge(base, 0, evaluate=False)]), int(exponent.p))
        factors = [["^", self._term(part), 0] for part in (base, exponent)]  # these are 1, and keep any pole in sight
        for part, multiple in sympy.expand(exponent).as_coefficients_dict().items():
            if part == 1:
                factors.append(self._power(base, multiple))
            elif not multiple.is_Integer:
                raise Unsupported(f"the exponent {exponent} must have integer coefficients: rename its symbols")
            elif base.is_Pow and base.exp.is_Integer and is_whole(part):  # (b²)^k is (b^k)², if b > 0
                factors.append(self._power(base.base, base.exp * multiple * part))
            else:
                power = sympy.Pow(base, part, evaluate=False)
                variable = self._variable(power, _positive, [sympy.Gt(base, 0, evaluate=False)])
                factors.append(_raised(variable, int(multiple)))
        return ["*", *factors]

    def _variable(self, meaning: Expr, facts: Callable[[str], list[Term]] | None, needs: list[Basic]) -> str:
        """The variable that stands for an expression. Its `facts` hold, given that its `needs` are proved."""
        if self._is_surveying:
            return ""
        if meaning not in self._variables:
            symbol = self._variables[meaning] = Dummy(f"h{len(self._variables) + 1}", real=True)
            self.meanings[symbol] = meaning
            name = self._name(symbol)
            self._known += facts(name) if facts else []
            for need in needs:
                self._require(need)
        return self.names[self._variables[meaning]]

    def _require(self, goal: Basic, *also: Basic) -> None:
        """It must follow from the hypotheses that need no new variable, so that nothing rests on itself."""
        plain = [condition for condition in self._problem.hypotheses if not needs_variables(condition)]
        self.conditions.append(Problem(goal, (*plain, *also)))


def _extreme(terms: list[Term], *, is_max: bool) -> Term:
    """The largest or the least, by halves, since each comparison writes its sides twice."""
    if len(terms) == 1:
        return terms[0]
    a, b = (_extreme(half, is_max=is_max) for half in (terms[::2], terms[1::2]))
    return ["ite", [">=", a, b], a, b] if is_max else ["ite", [">=", a, b], b, a]


def _positive(name: str) -> list[Term]:
    return [[">", name, 0]]


def _at_least_one(name: str) -> list[Term]:
    return [[">=", name, 1]]


def _raised(term: Term, power: int) -> Term:
    """A product is raised factor by factor, so that each factor of a denominator is a divisor of its own."""
    if isinstance(term, list) and term[0] == "*":
        return ["*", *(_raised(factor, power) for factor in term[1:])]
    return ["^", term, power]


def _indices(count: Any) -> range:
    if count > LONGEST:
        raise Unsupported(f"a power, product or sum of length {count} is too long: at most {LONGEST} are written out")
    return range(int(count))


def is_whole(x: Expr) -> bool:
    """Whether it is a polynomial with integer coefficients in integer symbols."""
    if x.is_Add or x.is_Mul or (x.is_Pow and x.exp.is_Integer and x.exp > 0):
        return all(map(is_whole, x.args))
    return bool(x.is_Integer or (x.is_Symbol and x.is_integer))


def lengths(expression: Basic) -> set[Symbol]:
    """The symbols that set the length of a power, a product or a sum."""
    ends = [power.exp for power in expression.atoms(sympy.Pow)]
    ends += [product.args[-1] for product in expression.atoms(sympy.factorial, *_PRODUCTS)]
    ends += [last - first for total in expression.atoms(sympy.Sum) for _, first, last in total.limits]
    return set().union(*(end.free_symbols for end in ends)) & expression.free_symbols


def needs_variables(expression: Basic) -> bool:
    has_roots = any(not power.exp.is_Integer for power in expression.atoms(sympy.Pow))
    return has_roots or expression.has(sympy.Sum) or bool(lengths(expression))


def parts(terms: Iterable[Term]) -> Iterable[list[Any]]:
    """Every operation in these terms, with its operands."""
    for term in terms:
        if isinstance(term, list):
            yield term
            yield from parts(term[1:])
