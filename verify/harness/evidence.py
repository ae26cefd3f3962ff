"""Exact evidence, controls and errata."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from numbers import Real
from typing import Any, Literal

import numpy as np

from .comparisons import Comparison, as_float, equal
from .exhibits import Record
from .plain import plain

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
    counterexample: Case | None = None  # the first case that failed, likewise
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


def comparisons(outcome: Any) -> list[Comparison]:
    if outcome is None:
        return []
    if isinstance(outcome, Comparison):
        return [outcome]
    if isinstance(outcome, bool | np.bool_):
        return [Comparison(bool(outcome))]
    if isinstance(outcome, list | tuple | Iterator):
        return [comparison for part in outcome for comparison in comparisons(part)]
    raise TypeError(f"a check returns equal(...), at_most(...), close(...) or a bool, not {outcome!r}")


def shown(case: Case, comparison: Comparison) -> Case:
    return plain({"case": case, "left": comparison.left, "relation": comparison.relation, "right": comparison.right})


def exhaustive(title: str, cases: Iterable[Case], check: Check, *, kind: Kind = "exhaustive") -> Evidence:
    """Run `check(**case)` on every case, up to the first failure; so list the small cases first.

    Cases that are identities in symbols are of `kind="symbolic"`, and bounds along n to infinity of `kind="limit"`.
    """
    count, example, tightest, failure = 0, None, None, None
    seen: dict[str, dict[Any, None]] = defaultdict(dict)
    for case in cases:
        results = comparisons(check(**case))
        if not results:
            continue
        count += 1
        for name, value in case.items():
            if isinstance(value, Real | str):
                seen[name][value] = None
        if wrong := [result for result in results if not result.passed]:
            failure = shown(case, wrong[0])
            break
        example = (case, results[0])
        for result in results:
            if result.tightness is not None and (tightest is None or result.tightness > tightest[0]):
                tightest = (result.tightness, case, result)
    return Evidence(
        kind,
        title,
        "failed" if failure else "passed" if count else "inconclusive",
        count,
        range="; ".join(_span(name, list(values)) for name, values in seen.items()),
        example=shown(*example) if example else None,
        margin={**shown(*tightest[1:]), "tightness": tightest[0]} if tightest else None,
        counterexample=failure,
        reason="" if count else "no case lies in the range",
    )


def _span(name: str, values: list[Any]) -> str:
    def text(value: Any) -> str:
        short = str(plain(value))
        return f"{as_float(value):.4g}" if isinstance(value, Real) and len(short) > 7 else short

    if len(values) > 4 and not any(isinstance(value, str) for value in values):
        return f"{name} from {text(min(values))} to {text(max(values))}"
    return f"{name} = {', '.join(map(text, values[:8]))}{', …' if len(values) > 8 else ''}"


def symbolic(title: str, left: Any, right: Any) -> Evidence:
    """One identity between sympy expressions."""
    return exhaustive(title, [{}], lambda: equal(left, right), kind="symbolic")


def limit(
    title: str,
    f: Callable[[Any], Any],
    along: Sequence[Any],
    *,
    to: Any,
    within: float | None = None,
    beyond: float | None = None,
    name: str = "n",
) -> Evidence:
    """The exact sequence f(n) heads for `to`: over the later half of `along` it never moves away, and it ends
    `within` that distance of it. For `to=math.inf` it must grow there, and end `beyond` the given value.
    """
    if len(along) < 3 or (beyond if to == math.inf else within) is None:
        raise ValueError("a limit needs three points or more, and `within` (or `beyond`, if it is infinite)")
    exact = [f(point) for point in along]
    values = [as_float(value) for value in exact]
    later = slice(min(len(along) // 2, len(along) - 3), None)
    if to == math.inf:
        passed = all(a < b for a, b in pairwise(exact[later])) and exact[-1] >= beyond
    else:
        distances = [abs(value - float(to)) for value in values]
        rounding = 1e-14 * abs(float(to))
        passed = all(b <= a + rounding for a, b in pairwise(distances[later])) and distances[-1] <= (within or 0)
    relation = f"exceeds {beyond:g} and grows to" if to == math.inf else f"is within {within:g} of, and nears,"
    end = shown({name: along[-1]}, Comparison(bool(passed), values[-1], relation, to))
    return Evidence(
        "limit",
        title,
        "passed" if passed else "failed",
        len(along),
        range=_span(name, list(along)),
        example=end if passed else None,
        counterexample=None if passed else end,
        curve=plain({"name": name, "x": [as_float(point) for point in along], "y": values, "to": float(to)}),
    )


def control(check: Evidence) -> Evidence:
    """A plausible wrong variant, put through the same check, which must reject it. Its title says what is wrong."""
    rejected = check.status == "failed" or check.contradicted
    return replace(
        check,
        kind="control",
        method=check.kind,
        status="passed" if rejected else "inconclusive",
        false_alarm=0.0,
        margin=None,
        reason="" if rejected else "the check did not reject the wrong variant, so it has too little power",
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
