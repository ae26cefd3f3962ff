"""Induction over steps or levels: an invariant of a process holds after any number of steps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy
from sympy import Symbol

from . import points
from .outcome import Proof, jointly
from .proving import answer_to, decided
from .relations import (
    Problem,
    all_of,
    conditions,
    domain,
    is_defined,
    may_be_undefined,
    namesakes,
    posed,
    replaced,
    sides,
)

_LONGEST_RUN = 6  # steps of a run that is looked for, as a counterexample


@dataclass(frozen=True)
class Step:
    """One way for a `Process` to go on.

    Parameters
    ----------
    update : dict
        The new value of some symbols of the state, in terms of the old state. The others stay as they are.
    when : sympy relation, or a list of them, optional
        The condition under which the step may be taken.

    Examples
    --------
    >>> heads, toss = sympy.symbols("heads toss", integer=True)
    >>> Step({heads: heads + toss}, when=[toss >= 0, toss <= 1]).update
    {heads: heads + toss}
    """

    update: Mapping[Symbol, Any]
    when: Any = ()


@dataclass(frozen=True)
class Process:
    """A state, which starts at given values and changes by any number of steps.

    A symbol in a step that is neither of the state nor a parameter is a choice. It is made anew at each step, within
    the step's condition.

    Parameters
    ----------
    start : dict
        Each symbol of the state, with its first value.
    steps : sequence of Step
        The ways to go on.
    parameters : sequence of symbols, optional
        These keep one value throughout.
    where : sympy relation, or a list of them, optional
        The hypotheses on the parameters.

    Examples
    --------
    >>> tosses, heads, toss = sympy.symbols("tosses heads toss", integer=True)
    >>> coin = Process({tosses: 0, heads: 0}, [Step({tosses: tosses + 1, heads: heads + toss}, [toss >= 0, toss <= 1])])
    >>> coin.prove(heads <= tosses).status
    'proved'
    >>> coin.prove(heads <= 2).counterexample
    {tosses: 3, heads: 3}
    >>> coin.run([{toss: 1}, {toss: 0}])
    {tosses: 2, heads: 1}
    """

    start: Mapping[Symbol, Any]
    steps: Sequence[Step]
    parameters: Sequence[Symbol] = ()
    where: Any = ()

    def __post_init__(self) -> None:
        if not self.steps or not all(isinstance(symbol, Symbol) for symbol in self.start):
            raise ValueError("a process needs a step, and its start must map sympy symbols to values")
        steps = [Step(self._values(step.update), conditions("a step's condition", step.when)) for step in self.steps]
        object.__setattr__(self, "start", self._values(self.start))
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "where", conditions("a hypothesis", self.where))
        if both := set(self.start) & set(self.parameters):
            raise ValueError(f"{min(both, key=str)} is both a parameter and part of the state")
        _require_among("`start` or `where`", [*self.where, *self.start.values()], self.parameters, "a parameter")

    def _values(self, given: Mapping[Symbol, Any]) -> dict[Symbol, Any]:
        values = {symbol: sympy.sympify(value, strict=True) for symbol, value in given.items()}
        for symbol, value in values.items():
            if symbol not in self.start:
                raise ValueError(f"a step changes {symbol}, which has no value in `start`")
            if value.has(sympy.Float) or (symbol.is_integer and not value.is_integer):
                raise ValueError(f"{symbol} cannot take the value {value}: it must be exact, and whole for an integer")
        return values

    def prove(self, relation: Any, invariant: Any = ()) -> Proof:
        """Prove that a relation holds after any number of steps.

        Parameters
        ----------
        relation : sympy relation, or a list of them
            About the state and the parameters. For the end of a run alone, use `sympy.Implies`.
        invariant : sympy relation, or a list of them, optional
            What is true at the start, is kept by each step, and implies the relation. By default the relation itself.

        Returns
        -------
        Proof
            Refuted only by a state that a run of a few steps reaches. If the invariant is merely too weak, the
            answer is unknown, and its reason names the step that does not keep it.
        """
        goal = posed(relation, ()).goal
        kept = all_of(conditions("the invariant", invariant) or [goal])
        known = [*self.start, *self.parameters]
        _require_among("the relation or the invariant", [goal, kept], known, "a parameter or part of the state")
        moves = [part for step in self.steps for part in (*step.when, *step.update.values())]
        if twins := namesakes([*known, *moves]):
            raise ValueError(f"two different symbols are named {min(map(str, twins))}")
        answer = jointly((name, decided(part)) for name, part in self._parts(goal, kept))
        if not answer:
            answer = next(self._refutations(goal), answer)
        return answer_to(Problem(goal, self.where), answer)

    def _parts(self, goal: Any, kept: Any) -> Iterator[tuple[str, Problem]]:
        yield from self._arrival("the invariant at the start", kept, self.start, self.where)
        for number, step in enumerate(self.steps, 1):
            before = [*self.where, kept, *step.when]
            yield from self._arrival(f"that step {number} keeps the invariant", kept, step.update, before)
        if kept != goal:
            yield "that the invariant implies the relation", posed(goal, [*self.where, kept])

    def _arrival(
        self, name: str, kept: Any, values: Mapping[Symbol, Any], before: Any
    ) -> Iterator[tuple[str, Problem]]:
        """That the new values are defined and meet the invariant. Their symbols' own signs are part of that."""
        whole = all_of([*(condition for symbol in self.start for condition in domain(symbol)), kept])
        risky = [value for value in values.values() if may_be_undefined(value)]
        yield name, posed([replaced(whole, dict(values)), is_defined(risky)], before)
        if risky := [side for side in sides(kept) if may_be_undefined(side)]:  # putting in a 0 would hide a pole
            new = _copies(values)
            equations = [sympy.Eq(new[symbol], value, evaluate=False) for symbol, value in values.items()]
            no_pole = Problem(replaced(is_defined(risky), new), (*before, *equations), is_auxiliary=True)
            yield f"{name}, with no pole", no_pole

    def _refutations(self, goal: Any) -> Iterator[Proof]:
        """The shortest run that ends against the goal. Each step gets its own copy of the state and of the choices."""
        state = _copies(self.start)
        run = [*self.where, *(sympy.Eq(state[s], value, evaluate=False) for s, value in self.start.items())]
        for _ in range(_LONGEST_RUN + 1):
            answer = decided(Problem(replaced(goal, state), tuple(run)))
            if (found := answer.counterexample) is not None:
                shown = {symbol: found[copy] for symbol, copy in state.items()}
                yield replace(answer, counterexample=shown | {s: found[s] for s in self.parameters if s in found})
            following = _copies(self.start)
            run.append(sympy.Or(*(self._taken(step, state, following) for step in self.steps)))
            state = following

    def _taken(self, step: Step, state: dict[Symbol, Symbol], following: dict[Symbol, Symbol]) -> Any:
        """That this step leads from one copy of the state to the next."""
        choices = _symbols([*step.when, *step.update.values()]) - {*self.parameters, *self.start}
        now = _copies(sorted(choices, key=str)) | state
        updates = [sympy.Eq(following[s], step.update.get(s, s).xreplace(now), evaluate=False) for s in self.start]
        return all_of([*(replaced(condition, now) for condition in step.when), *updates])

    def run(self, choices: Iterable[Mapping[Symbol, Any]], parameters: Mapping[Symbol, Any] | None = None) -> Any:
        """Follow given choices, to test that the process describes what it is meant to.

        Parameters
        ----------
        choices : iterable of dict
            For each step, the values of the choices. The first step whose condition they meet is taken.
        parameters : dict, optional
            The values of the parameters.

        Returns
        -------
        dict or None
            The last state; or None if the hypotheses fail, or at some point no step may be taken.
        """
        fixed = _exact(parameters or {})
        if not _allows(self.where, fixed, {}):
            return None
        state = {symbol: points.value(first, fixed) for symbol, first in self.start.items()}
        for chosen in map(_exact, choices):
            if taken := set(chosen) & {*self.parameters, *self.start}:
                raise ValueError(f"{min(taken, key=str)} is no choice: it is a parameter or part of the state")
            point = fixed | state | chosen
            step = next((step for step in self.steps if _allows(step.when, chosen, point)), None)
            if step is None:
                return None
            state |= {symbol: points.value(value, point) for symbol, value in step.update.items()}
        return {symbol: sympy.Rational(value) for symbol, value in state.items()}


def _symbols(expressions: Iterable[Any]) -> set[Symbol]:
    return set().union(*(expression.free_symbols for expression in expressions))


def _require_among(what: str, expressions: Iterable[Any], allowed: Iterable[Symbol], kind: str) -> None:
    if others := _symbols(expressions) - set(allowed):
        raise ValueError(f"{what} uses {min(others, key=str)}, which is not {kind}")


def _copies(symbols: Iterable[Symbol]) -> dict[Symbol, Symbol]:
    """New symbols, each an integer or a real as its original is, and with its other assumptions."""
    return {symbol: sympy.Dummy(symbol.name, **symbol.assumptions0) for symbol in symbols}


def _exact(values: Mapping[Symbol, Any]) -> dict[Symbol, Fraction]:
    return {symbol: points.value(sympy.sympify(value, strict=True), {}) for symbol, value in values.items()}


def _allows(when: Sequence[Any], chosen: Mapping[Symbol, Fraction], point: Mapping[Symbol, Fraction]) -> bool:
    """Whether the chosen values meet their symbols' assumptions, and with the rest of the point, the conditions."""
    whole = all(value.denominator == 1 for symbol, value in chosen.items() if symbol.is_integer)
    declared = [condition for symbol in chosen for condition in domain(symbol)]
    try:
        return whole and points.meets([*declared, *when], {**point, **chosen})
    except KeyError as missing:
        raise ValueError(f"the run gives no value for {missing}") from None
