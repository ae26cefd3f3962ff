"""Exact evidence, and controls."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf
from typing import Any, Literal

from .comparisons import equal
from .exhibits import Record
from .outcomes import Comparison, run_check
from .plain import furthest_entry, one_line, plain
from .ranges import Range

Kind = Literal["proof", "symbolic", "exhaustive", "limit", "monte-carlo", "fuzz", "control"]
Status = Literal["passed", "failed", "inconclusive"]
Covers = Literal["part", "main", "whole"]
Case = Mapping[str, Any]
# A check returns a comparison or a bool, several of them, or None if the case is outside the hypotheses.
Check = Callable[..., Any]


@dataclass(frozen=True)
class Evidence(Record):
    """The outcome of one check. `proof`, `exhaustive`, `symbolic`, `limit`, `fuzz` and the tests of a mean give it.

    Parameters
    ----------
    kind : {"proof", "symbolic", "exhaustive", "limit", "monte-carlo", "fuzz", "control"}
        How it was found.
    title : str
        What was checked.
    status : {"passed", "failed", "inconclusive"}
        The outcome.
    cases : int
        How many cases, points or samples it took.
    range : str, optional
        The values of the parameters, in a few words.
    example : dict, optional
        One case that passed: its `case`, `left`, `relation` and `right`.
    margin : dict, optional
        The tightest case of an inequality, likewise, with its `tightness`.
    counterexample : dict, optional
        The first case that failed, likewise; for formulas, with a `witness`; for large arrays, with the entry
        in which they are `furthest` apart.
    curve : dict, optional
        Of a limit: `name`, `x`, `y` and `to`.
    estimate : dict, optional
        Of sampling: `value`, `low`, `high` and `method`, with `exact` and `wrong`, or `threshold`.
    counts : dict, optional
        Of fuzzing: the number of cases of each kind of noise.
    false_alarm : float, optional
        The chance that it fails although the claim is true.
    contradicted : bool, optional
        Of sampling: whether the stated interval lies on the wrong side. Of a near miss: that it was not certified.
    reason : str, optional
        Why it is inconclusive.
    method : str, optional
        Of a control: the kind of the check that was run on the wrong variant.
    scope, covers : str, optional
        Of a proof: as in `proof`.
    statement : str, optional
        Of a proof: its first relation with the hypotheses, if that is short enough to read.
    certificates : tuple of str, optional
        Of a proof: the names of its files.
    files : dict, optional
        Their texts by name, which are saved beside results.json and not in it.

    Examples
    --------
    >>> found = exhaustive("2n = n^2", grid(n=[2, 3]), lambda n: equal(2 * n, n**2))
    >>> found.passed, found.counterexample
    (False, {'case': {'n': 3}, 'left': 6, 'relation': '=', 'right': 9})
    """

    kind: Kind
    title: str
    status: Status
    cases: int
    range: str = ""
    example: Case | None = None
    margin: Case | None = None
    counterexample: Case | None = None
    curve: Case | None = None
    estimate: Case | None = None
    counts: Mapping[str, int] = field(default_factory=dict)
    false_alarm: float = 0.0
    contradicted: bool = False
    reason: str = ""
    method: Kind | None = None
    scope: str = ""
    covers: Covers | None = None
    statement: str = ""
    certificates: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def with_sides(self, left: str, right: str) -> "Evidence":
        """The same evidence, with names for the two sides, from which the report makes a sentence of each case.

        Parameters
        ----------
        left, right : str
            Noun phrases in the singular, in the order of the comparison. Of a limit, they are its term and the limit.
            Of a check that returns a bool, the sentence is "`left` is not `right`".

        Returns
        -------
        Evidence
            Its example, margin and counterexample hold the names as `sides`.

        Examples
        --------
        >>> found = exhaustive("2n = n^2", grid(n=[3]), lambda n: equal(2 * n, n**2))
        >>> found.with_sides("the double", "the square").counterexample["sides"]
        ['the double', 'the square']
        """
        if not all(isinstance(side, str) and side.strip() for side in (left, right)):
            raise ValueError(f"the sides of a check are named by two texts, not {left!r} and {right!r}")

        def named(case: Case | None) -> Case | None:
            return case and {**case, "sides": [one_line(left), one_line(right)]}

        return replace(
            self, example=named(self.example), margin=named(self.margin), counterexample=named(self.counterexample)
        )


def grid(**ranges: Iterable[Any]) -> Iterator[Case]:
    """Every combination of the named values, as cases.

    Parameters
    ----------
    **ranges : iterable
        The values of each parameter. The last one varies fastest.

    Returns
    -------
    iterator of dict
        The cases. It can be run through only once.

    Examples
    --------
    >>> list(grid(n=[5, 6], length=[2]))
    [{'n': 5, 'length': 2}, {'n': 6, 'length': 2}]
    """
    return (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))


def shown(case: Case, comparison: Comparison) -> Case:
    found = {"case": case, "left": comparison.left, "relation": comparison.relation, "right": comparison.right}
    if comparison.witness:
        found["witness"] = comparison.witness
    if comparison.refuted and (entry := furthest_entry(comparison.left, comparison.right)):
        found["furthest"] = entry
    return plain(found)


def assigned(case: Case) -> str:
    """A case in one line."""
    return ", ".join(f"{name} = {value}" for name, value in plain(case).items())


def undecided(case: Case, results: Iterable[Comparison]) -> str:
    """Why a case is undecided, if it is."""
    doubt = next((result.doubt for result in results if result.doubt), "")
    return f"at {assigned(case)}, {doubt}" if doubt and case else doubt


def status_of(*, failed: bool, doubted: bool) -> Status:
    """A failure stands whatever else is in doubt."""
    if failed:
        return "failed"
    return "inconclusive" if doubted else "passed"


def exhaustive(title: str, cases: Iterable[Case], check: Check, *, kind: Kind = "exhaustive") -> Evidence:
    """Run a check on every case, up to the first failure.

    Parameters
    ----------
    title : str
        What is checked.
    cases : iterable of dict
        The keywords of each call, as from `grid`. List the small ones first, so that a counterexample is small.
    check : callable
        Returns a comparison or a bool, several of them, or None for a case outside the hypotheses.
    kind : str, optional
        "symbolic" if the cases are identities in symbols, and "limit" if they are bounds along n to infinity.

    Returns
    -------
    Evidence
        Inconclusive if no case fails but one is undecided, or if none meets the hypotheses.

    Examples
    --------
    >>> found = exhaustive("n + n = 2n", grid(n=range(10)), lambda n: equal(n + n, 2 * n))
    >>> found.status, found.cases, found.range
    ('passed', 10, 'n from 0 to 9')
    """
    count, doubt = 0, ""
    example, failure, tightest = None, None, None
    tightness = -inf
    seen = Range()
    for case in cases:
        results = run_check(check, case)
        if not results:
            continue
        count += 1
        seen.add(case)
        if wrong := [result for result in results if result.refuted]:
            failure = shown(case, wrong[0])
            break
        if not all(result.passed for result in results):
            doubt = doubt or undecided(case, results)  # a later case may still fail
            continue
        example = (case, results[0])
        for result in results:
            if result.tightness is not None and result.tightness > tightness:
                tightest, tightness = (case, result), result.tightness
    if not count:
        doubt = "no case lies in the range"
    return Evidence(
        kind,
        title,
        status=status_of(failed=bool(failure), doubted=bool(doubt)),
        cases=count,
        range=str(seen),
        example=shown(*example) if example else None,
        margin={**shown(*tightest), "tightness": tightness} if tightest else None,
        counterexample=failure,
        reason="" if failure else doubt,
    )


def symbolic(title: str, left: Any, right: Any) -> Evidence:
    """One identity between sympy expressions, for all values of their symbols.

    Parameters
    ----------
    title : str
        What is checked.
    left, right : sympy.Expr
        The two sides, which are compared by `equal`.

    Returns
    -------
    Evidence
        It passes on a proof and fails only at a numeric counterexample. Otherwise it is inconclusive.

    Examples
    --------
    >>> from sympy.abc import n
    >>> symbolic("The square of a sum", (n + 1) ** 2, n**2 + 2 * n + 1).status
    'passed'
    """
    return exhaustive(title, [{}], lambda: equal(left, right), kind="symbolic")


def control(check: Evidence) -> Evidence:
    """A plausible wrong variant, put through the same check, which must reject it.

    Parameters
    ----------
    check : Evidence
        The check of the wrong variant. Its title says what is wrong.

    Returns
    -------
    Evidence
        It passes if `check` failed. Otherwise it is inconclusive, since the check has too little power.

    Examples
    --------
    >>> from sympy.abc import n
    >>> control(symbolic("Without the cross term", (n + 1) ** 2, n**2 + 1)).status
    'passed'
    """
    rejected = check.status == "failed" or check.contradicted
    doubt = (
        check.reason or "the check did not reject the wrong variant, so it has too little power or the variant is true"
    )
    return replace(
        check,
        kind="control",
        method=check.kind,
        status="passed" if rejected else "inconclusive",
        false_alarm=0.0,
        margin=None,
        reason="" if rejected else doubt,
    )
