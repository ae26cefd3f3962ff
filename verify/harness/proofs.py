"""Evidence that is a proof, for all values of some symbols."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import sympy

from ..proofs import points
from ..proofs.outcome import Proof
from ..proofs.proving import DECIDED_AS_WRITTEN
from ..proofs.relations import Problem, conjuncts
from ..symbolic.printing import latex
from .evidence import Case, Covers, Evidence, control, exhaustive
from .names import in_latex
from .outcomes import Comparison
from .plain import plain

Prover = Proof | Iterable[Proof] | Callable[..., Any]

_LONGEST_STATEMENT = 120  # symbols, numbers and operations: about two lines of the page
_SIGNS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}


def proof(
    title: str,
    check: Prover,
    *,
    scope: str,
    wrong: Prover,
    variant: str,
    covers: Covers = "part",
    cases: Iterable[Case] = ({},),
) -> list[Evidence]:
    """A proof with its certificates, and a near miss that must not be provable.

    Parameters
    ----------
    title : str
        What is proved.
    check : Proof or callable
        An answer of `verify.prove` or `Process.prove`; or a function of each case that returns one, or several.
    scope : str
        For which values it is proved, in words, such as "for all n and λ, at lengths up to 8".
    wrong : Proof or callable
        The same for a near miss. In some case it must be refuted, or fail to be certified.
    variant : str
        The title of the control, which says what is wrong.
    covers : {"part", "main", "whole"}, optional
        "whole" if it is the claim's whole statement, for every value of every parameter: the verdict is then "proved".
        "main" if it is the claim's own main inequality or identity, within the scope. Otherwise "part".
    cases : iterable of dict, optional
        The keywords of each call, such as the lengths, as from `grid`.

    Returns
    -------
    list of Evidence
        The proof and its control. The first fails on a counterexample, and is inconclusive if an answer is unknown.

    Examples
    --------
    >>> from verify import prove
    >>> n = sympy.Symbol("n", integer=True)
    >>> right, wrong = prove(n**2 >= n), prove(n**2 > n)
    >>> [found.status for found in proof("Squares", right, scope="for all integers", wrong=wrong, variant="Strictly")]
    ['passed', 'passed']
    """
    if covers not in ("part", "main", "whole") or not scope.strip():
        raise ValueError("a proof needs its scope in words, and covers a 'part', the 'main' relation or the 'whole'")
    cases = list(cases)
    found, answers = _attempted(title, check, cases)
    near_miss, wrong_answers = _attempted(variant, wrong, cases)
    if any(answer.status == "unknown" and answer.was_attempted for answer in wrong_answers):
        near_miss = replace(near_miss, contradicted=True)  # the same method does not certify it
    found = replace(found, scope=scope, covers=covers, statement=_statement(answers))
    if found.passed:
        files = {name: text for a in answers if a.certificate for name, text in a.certificate.files.items()}
        found = replace(found, certificates=tuple(files), files=files)
    return [found, control(near_miss)]


def _attempted(title: str, check: Prover, cases: list[Case]) -> tuple[Evidence, list[Proof]]:
    """The answers up to the first that is no proof, and the evidence that they are."""
    answers: list[Proof] = []

    def compared(**case: Any) -> Iterator[Comparison]:
        if not all(answers):
            return
        before = len(answers)
        for answer in _each(check(**case) if callable(check) else check):
            answers.append(answer)
            yield _comparison(answer)
            if not answer:
                return
        if len(answers) == before:
            yield Comparison(False, doubt="the check gave no proof")

    found = replace(exhaustive(title, cases, compared, kind="proof"), example=None)
    if found.counterexample:
        at = plain(answers[-1].counterexample)
        found = replace(found, counterexample={**found.counterexample, "case": {**found.counterexample["case"], **at}})
    return found, answers


def _each(produced: Any) -> Iterator[Proof]:
    if isinstance(produced, Proof):
        yield produced
    elif isinstance(produced, Iterable) and not isinstance(produced, str):
        for item in produced:
            yield from _each(item)
    elif produced is not None:
        raise TypeError(f"the check of a proof returns what verify.prove does, not {produced!r}")


def _comparison(answer: Proof) -> Comparison:
    if answer.status == "unknown" or answer.reason == DECIDED_AS_WRITTEN:
        return Comparison(False, doubt=answer.reason)
    if answer:
        return Comparison(True)
    return Comparison(False, *_failing_sides(answer))


def _failing_sides(answer: Proof) -> tuple[Any, ...]:
    """The two sides and the relation of a comparison that fails at the counterexample, if they are rational there."""
    values = answer.counterexample or {}
    if answer.problem is None or not all(x.is_Rational for x in values.values()):
        return ()
    point = {symbol: Fraction(int(x.p), int(x.q)) for symbol, x in values.items()}
    for part in conjuncts(answer.problem.goal):
        with suppress(ArithmeticError, KeyError):
            if isinstance(part, sympy.Rel) and not points.value(part, point):
                return points.value(part.lhs, point), part.rel_op.replace("==", "="), points.value(part.rhs, point)
    return ()


def _statement(answers: list[Proof]) -> str:
    """The first relation that was proved, with its hypotheses, unless it is too long to read."""
    problem = answers[0].problem if answers else None
    if problem is None or _is_long(problem):
        return ""
    goal = ", ".join(map(_formula, conjuncts(problem.goal)))
    integers = [symbol for symbol in problem.symbols if symbol.is_integer]
    hypotheses = list(map(_formula, problem.hypotheses))
    if integers:
        hypotheses.insert(0, rf"${', '.join(map(latex, integers))} \in \mathbb{{Z}}$")
    said = _with_words(f"{goal}, where {', '.join(hypotheses)}" if hypotheses else goal, problem.symbols)
    return said if len(answers) == 1 else f"{said} (the first of {len(answers)} relations)"


def _with_words(text: str, symbols: Iterable[sympy.Symbol]) -> str:
    """Formulas in which a symbol that is named by words is set as words, and not as a product of letters."""
    named = [symbol for symbol in symbols if symbol.name.isidentifier()]  # a name such as λ^2 is a formula
    words = {sympy.latex(s): name for s in named if r"\text" in (name := in_latex(s.name))}
    if not words:
        return text
    names = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(rf"(?<![\\A-Za-z])(?:{names})(?![A-Za-z])", lambda name: rf"{{\,{words[name[0]]}\,}}", text)


def _is_long(problem: Problem) -> bool:
    nodes = (node for part in (problem.goal, *problem.where) for node in sympy.preorder_traversal(part))
    return len(list(islice(nodes, _LONGEST_STATEMENT + 1))) > _LONGEST_STATEMENT


def _formula(condition: Any) -> str:
    if isinstance(condition, sympy.Rel):
        return f"${latex(condition.lhs)} {_SIGNS[condition.rel_op]} {latex(condition.rhs)}$"
    return f"${sympy.latex(condition)}$"
