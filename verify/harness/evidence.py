"""Exact evidence, controls and errata."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Real
from typing import Any, Literal

from .comparisons import equal
from .exhibits import Record
from .outcomes import Comparison, run_check
from .plain import plain
from .values import as_float

Kind = Literal["symbolic", "exhaustive", "limit", "monte-carlo", "fuzz", "control"]
Status = Literal["passed", "failed", "inconclusive"]
Case = Mapping[str, Any]
# A check returns a comparison or a bool, several of them, or None if the case is outside the hypotheses.
Check = Callable[..., Any]


@dataclass(frozen=True)
class Evidence(Record):
    kind: Kind
    title: str
    status: Status
    cases: int
    range: str = ""
    example: Case | None = None  # one case that passed: {"case", "left", "relation", "right"}
    margin: Case | None = None  # the tightest case of an inequality, likewise, with its "tightness"
    counterexample: Case | None = None  # the first case that failed, likewise; of formulas, with a "witness"
    curve: Case | None = None  # of a limit: {"name", "x", "y", "to"}
    estimate: Case | None = None  # of sampling: {"value", "low", "high", "method"} and "exact", "wrong" or "threshold"
    counts: Mapping[str, int] = field(default_factory=dict)  # of fuzzing: the cases of each kind
    false_alarm: float = 0.0  # the chance that this fails although the claim is true
    contradicted: bool = False  # sampled evidence whose stated interval lies on the wrong side
    reason: str = ""  # why it is inconclusive
    method: Kind | None = None  # of a control: the kind of the check that was run on the wrong variant

    @property
    def passed(self) -> bool:
        return self.status == "passed"


def grid(**ranges: Iterable[Any]) -> Iterator[Case]:
    """Every combination of the named values, as cases.

    >>> list(grid(n=[5, 6], length=[2]))
    [{'n': 5, 'length': 2}, {'n': 6, 'length': 2}]
    """
    return (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))


def shown(case: Case, comparison: Comparison) -> Case:
    found = {"case": case, "left": comparison.left, "relation": comparison.relation, "right": comparison.right}
    return plain({**found, "witness": comparison.witness} if comparison.witness else found)


def assigned(case: Case) -> str:
    """A case in one line."""
    return ", ".join(f"{name} = {value}" for name, value in plain(case).items())


def undecided(case: Case, results: Iterable[Comparison]) -> str:
    """Why a case is undecided, if it is."""
    doubt = next((result.doubt for result in results if result.doubt), "")
    return f"at {assigned(case)}, {doubt}" if doubt and case else doubt


def exhaustive(title: str, cases: Iterable[Case], check: Check, *, kind: Kind = "exhaustive") -> Evidence:
    """Run `check(**case)` on every case, up to the first failure; so list the small cases first.

    Cases that are identities in symbols are of `kind="symbolic"`, and bounds along n to infinity of `kind="limit"`.
    """
    count, example, tightest, failure = 0, None, None, None
    doubt = ""
    seen: dict[str, dict[Any, None]] = defaultdict(dict)
    for case in cases:
        results = run_check(check, case)
        if not results:
            continue
        count += 1
        for name, value in case.items():
            if isinstance(value, Real | str):
                seen[name][value] = None
        if wrong := [result for result in results if result.refuted]:
            failure = shown(case, wrong[0])
            break
        if not all(result.passed for result in results):
            doubt = doubt or undecided(case, results)  # a later case may still fail
            continue
        example = (case, results[0])
        for result in results:
            if result.tightness is not None and (tightest is None or result.tightness > tightest[0]):
                tightest = (result.tightness, case, result)
    if not count:
        doubt = "no case lies in the range"
    return Evidence(
        kind,
        title,
        "failed" if failure else "inconclusive" if doubt else "passed",
        count,
        range="; ".join(span(name, list(values)) for name, values in seen.items()),
        example=shown(*example) if example else None,
        margin={**shown(*tightest[1:]), "tightness": tightest[0]} if tightest else None,
        counterexample=failure,
        reason="" if failure else doubt,
    )


def span(name: str, values: list[Any]) -> str:
    """The values that a parameter took, in a few words."""

    def text(value: Any) -> str:
        short = str(plain(value))
        return f"{as_float(value):.4g}" if isinstance(value, Real) and len(short) > 7 else short

    if len(values) > 4 and not any(isinstance(value, str) for value in values):
        return f"{name} from {text(min(values))} to {text(max(values))}"
    return f"{name} = {', '.join(map(text, values[:8]))}{', …' if len(values) > 8 else ''}"


def symbolic(title: str, left: Any, right: Any) -> Evidence:
    """One identity between sympy expressions. It fails only at a numeric counterexample; see `equal`."""
    return exhaustive(title, [{}], lambda: equal(left, right), kind="symbolic")


def control(check: Evidence) -> Evidence:
    """A plausible wrong variant, put through the same check, which must reject it. Its title says what is wrong."""
    rejected = check.status == "failed" or check.contradicted
    doubt = check.reason or "the check did not reject the wrong variant, so it has too little power"
    return replace(
        check,
        kind="control",
        method=check.kind,
        status="passed" if rejected else "inconclusive",
        false_alarm=0.0,
        margin=None,
        reason="" if rejected else doubt,
    )


@dataclass(frozen=True)
class Erratum(Record):
    where: Literal["statement", "proof"]
    kind: Literal["typo", "substantive"]
    printed: str
    corrected: str
    effect: str  # on the main theorems
    counterexample: Case
    refutation: Evidence
    repair: Evidence


def erratum(
    where: Literal["statement", "proof"],
    kind: Literal["typo", "substantive"],
    *,
    printed: str,
    corrected: str,
    effect: str,
    refutation: Evidence,
    repair: Evidence,
) -> Erratum:
    """The `printed` form fails its check (`refutation`), and the `corrected` one passes (`repair`).

    If either turns out otherwise, the claim fails. `effect` says what becomes of the main theorems.
    """
    if where not in ("statement", "proof") or kind not in ("typo", "substantive"):
        raise ValueError("an erratum is in the 'statement' or the 'proof', and is a 'typo' or 'substantive'")
    return Erratum(where, kind, printed, corrected, effect, refutation.counterexample or {}, refutation, repair)
