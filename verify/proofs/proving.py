"""Deciding a relation: small counterexamples first, then a polynomial certificate, then z3, then induction."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy
from sympy import Expr, Symbol

from . import checker, points, shifting, solver
from .certificates import POLYNOMIAL, SOLVER
from .encoding import Statement, Unsupported, lengths, needs_variables
from .outcome import Proof, certified, jointly
from .points import NoValue, Point
from .queries import Queries
from .recurrences import inductions_on
from .relations import Problem, conjuncts, posed

# Points that are tried before a polynomial certificate is looked for, and then before z3 is asked.
_FEW_POINTS, _MANY_POINTS = 12, 200
_MOST_INDUCTIONS = 2
# Beyond this degree z3 spends minutes on algebraic numbers, in steps that it does not count.
MOST_DEGREE = 16

DECIDED_AS_WRITTEN = (
    "sympy reduced a relation to True as it was written, so the certificate holds nothing of its sides: "
    "write it as sympy.Eq(a, b, evaluate=False) or sympy.Le(a, b, evaluate=False)"
)


def prove(relation: Any, where: Any = ()) -> Proof:
    """Prove a relation for all values of its symbols that meet the hypotheses, or find a counterexample.

    A symbol is an integer if it is declared so, and otherwise real; its sign and parity count too. Symbols of one name
    are one symbol. Sides may hold rational functions, roots, `Max`, `Min`, `Abs`, `Piecewise` and `Mod`, and also
    factorials, binomials, falling and rising factorials, powers and sums whose length is a symbol. For those, induction
    on the length is tried. The search has a fixed budget of steps, so it ends, with the same answer on any machine.

    Parameters
    ----------
    relation : sympy relation, or a list of them
        Such as ``a <= b`` or ``sympy.Eq(a, b)``, or their `And`, `Or`, `Not` or `Implies`. Numbers must be exact.
    where : sympy relation, or a list of them, optional
        The hypotheses.

    Returns
    -------
    Proof
        A pole within the range refutes the relation. Hypotheses that nothing satisfies leave it unknown.

    Notes
    -----
    It sees the relation as sympy hands it over. sympy has by then written x/x as 1, and may have decided an easy
    relation, which the `reason` then says.

    Examples
    --------
    >>> n, x = sympy.Symbol("n", integer=True), sympy.Symbol("x", real=True)
    >>> prove((n - 3) * (n - 4) >= 0).status
    'proved'
    >>> prove((x - 3) * (x - 4) >= 0).counterexample
    {x: 7/2}
    >>> prove(sympy.factorial(n) >= 2**n, where=n >= 4).status
    'proved'
    """
    problem = posed(relation, where)
    return answer_to(problem, decided(problem))


def answer_to(problem: Problem, answer: Proof) -> Proof:
    """The answer as the user gets it: with the question, and a word if sympy had emptied a part of that."""
    is_emptied = any(part is sympy.true for part in conjuncts(problem.goal))
    return replace(answer, problem=problem, reason=DECIDED_AS_WRITTEN if answer and is_emptied else answer.reason)


def decided(problem: Problem, inductions: int = _MOST_INDUCTIONS) -> Proof:
    """The answer to a problem, with at most this many inductions inside one another."""
    in_range = points.in_range(problem)
    first = list(islice(in_range, _FEW_POINTS))
    answer = _refutation(problem, first)
    if answer is None:
        answer = _encoded(problem, first, more=islice(in_range, _MANY_POINTS))
    if answer.status == "unknown" and answer.was_attempted and first and inductions:
        answer = _by_induction(problem, inductions, otherwise=answer)
    return answer


def _refutation(problem: Problem, in_range: Iterable[Point]) -> Proof | None:
    for point in in_range:
        exact = {symbol: sympy.Rational(x) for symbol, x in point.items()}
        try:
            if not points.value(problem.goal, point):
                return Proof("refuted", counterexample=exact)
        except ZeroDivisionError:
            return Proof("refuted", counterexample=exact, reason="a side has a pole there")
        except NoValue:
            continue
    return None


def _encoded(problem: Problem, first: list[Point], more: Iterable[Point]) -> Proof:
    """The answer from the problem's encoding. `first` are points in its range that pass, and `more` are untried."""
    try:
        statement = Statement(problem)
    except Unsupported as error:
        return Proof("unknown", reason=str(error), was_attempted=False)
    queries = Queries(statement)
    witness = _extended(statement, first)
    if witness is None:
        # Hypotheses with a new variable may be met in the encoding alone.
        is_settled = bool(first) or problem.is_auxiliary or statement.is_exact
        is_doubtful = not is_settled and any(map(needs_variables, problem.where))
        met, model = ("unknown", {}) if is_doubtful else queries.witness()
        if met != "sat":
            reason = "nothing satisfies" if met == "unsat" else "no point was found that meets"
            return Proof("unknown", reason=f"{reason} the hypotheses", was_attempted=False)
        witness = _rational(model)

    if statement.is_rational and witness is not None and (text := _polynomial_certificate(statement, witness)):
        answer = certified(text, POLYNOMIAL)
    elif (refutation := _refutation(problem, more)) is not None:
        return refutation
    else:
        answer = _from_z3(problem, queries, witness)
    return jointly(_with_conditions(answer, statement)) if answer else answer


def _with_conditions(answer: Proof, statement: Statement) -> Iterator[tuple[str, Proof]]:
    yield "the encoded statement", answer
    for condition in dict.fromkeys(statement.conditions):
        yield f"the side condition {condition.goal}", decided(condition, inductions=0)


def _from_z3(problem: Problem, queries: Queries, witness: Point | None) -> Proof:
    if queries.degree > MOST_DEGREE:
        reason = f"no shift leaves only positive terms, and its degree {queries.degree} is above z3's {MOST_DEGREE}"
        return Proof("unknown", reason=reason)
    for relaxed in (True, False) if queries.may_relax else (False,):
        found, model = queries.counterexample(relaxed=relaxed)
        if found == "unsat":
            return certified(queries.certificate(witness, relaxed=relaxed), SOLVER)
        if found == "sat" and (refutation := _confirmed(problem, model, is_exact=queries.is_exact)) is not None:
            return refutation
        if found == "stopped":
            return Proof("unknown", reason=f"z3 was stopped after {solver.MOST_SECONDS} s")
    if found == "sat":
        return Proof("unknown", reason="it does not follow from the signs and ratios of its terms")
    return Proof("unknown", reason=f"z3 found neither a proof nor a counterexample in {solver.MOST_STEPS:,} steps")


def _extended(statement: Statement, in_range: list[Point]) -> Point | None:
    """One of these points, with the values of the statement's new variables."""
    for point in in_range:
        with suppress(ArithmeticError):
            extended = {**point, **{h: points.value(meaning, point) for h, meaning in statement.meanings.items()}}
            if all(points.bits(x) <= points.MOST_BITS for x in extended.values()):
                return extended
    return None


def _rational(model: Mapping[Symbol, Expr]) -> Point | None:
    if not all(x.is_Rational for x in model.values()):
        return None
    return {symbol: Fraction(int(x.p), int(x.q)) for symbol, x in model.items()}


def _polynomial_certificate(statement: Statement, witness: Point) -> str | None:
    certificate: dict[str, Any] = {
        "integers": statement.integers,
        "reals": statement.reals,
        "where": statement.where,
        "goal": statement.goal,
        "witness": {name: str(witness[symbol]) for symbol, name in statement.names.items()},
        "arguments": [],
    }
    with suppress(ValueError):  # too much work, or a witness at which a side condition fails
        for case in checker.cases(certificate):
            if (found := shifting.argument(case)) is None:
                return None
            certificate["arguments"].append(found)
        checker.check(certificate)
        return json.dumps(certificate, separators=(",", ":")) + "\n"
    return None


def _confirmed(problem: Problem, model: Mapping[Symbol, Expr], *, is_exact: bool) -> Proof | None:
    """The refutation at z3's point, if that is one of the problem and not only of its encoding."""
    values = {symbol: model[symbol] for symbol in problem.symbols}
    if not all(x.is_Integer for symbol, x in values.items() if symbol.is_integer):
        return None
    if is_exact and _rational(model) is None:
        return Proof("refuted", counterexample=values)  # irrational, so it cannot be tried
    point = _rational(values)
    return _refutation(problem, [point]) if point is not None and points.meets(problem.hypotheses, point) else None


def _by_induction(problem: Problem, inductions: int, otherwise: Proof) -> Proof:
    """The first induction that succeeds. If none does, the reason is that of the first."""
    failures = []
    for length in sorted(lengths(problem.goal), key=problem.symbols.index):
        for parts in inductions_on(length, problem):
            answers = (decided(part.problem, inductions - 1 if part.may_need_induction else 0) for part in parts)
            if answer := jointly(zip((part.name for part in parts), answers, strict=True)):
                return answer
            failures.append(answer)
    return replace(failures[0], was_attempted=True) if failures else otherwise
