"""What a check found, as a sentence with an instance. The sentences are prose with $mathematics$."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from .curves import Plain
from .numerals import WIDE, magnitude, rounded
from .prose import pieces, signs
from .quantities import DIGITS, case, literal, shape_of, span, value, with_laws
from .wording import counted, listed

_DIGITS = (DIGITS, 6, 9)  # tried in turn until two sides look different
_CLEAR_RATIO = Decimal("1.05")  # nearer to 1, a ratio says less than the two numbers do
_UNNAMED = {
    "=": ("one side", "the other"),
    "limit": ("the value", "the claimed limit"),
    "order": ("the value", "the bound"),
}
_ORDERS = {"<=": "at most", ">=": "at least", "<": "below", ">": "above"}
_FAILED_ORDERS = {"<=": "above", ">=": "below", "<": "not below", ">": "not above"}
_LIMIT = re.compile(r"is within (\S+) of, and nears,|exceeds (\S+) and grows to")
_EQUALITY = re.compile(r"=(?: \(to (\S+)\))?")

Entry = tuple[tuple[Any, ...], Any, Any]  # a place in two arrays or tables, and what each holds there


def outcome(found: Plain, holds: bool = False, curve: Plain | None = None) -> str:
    """A case and its two sides, in the relation that they do stand in. With its `curve`, a limit says where it began.

    >>> outcome({"case": {"n": 16}, "left": 14, "relation": "<=", "right": 5, "sides": ["the mean", "the bound"]})
    'At n = 16, the mean is 2.8 times the bound: 14 against 5.'
    """
    values = found.get("case", {})
    if list(values) == ["samples"]:
        return _sampled(found, values["samples"])
    said = _finding(found, holds)
    if witness := found.get("witness"):
        left, right, _ = _told_apart(witness["left"], witness["right"])
        said += f"; with {case(witness['at'])} these are {left} and {right}" if witness["at"] else ""
        if "sides" not in found:
            said += f"; their difference is {value(witness['difference'])}"
    if curve:
        said += f"; the sequence starts from {value(curve['y'][0])} at {case({curve['name']: curve['x'][0]})}"
    if values:
        return f"At {case(values)}, {said}."
    return re.sub(r"^(?:a |[a-z]{2})", lambda word: word[0].capitalize(), said) + "."  # a symbol keeps its case


def _finding(found: Plain, holds: bool) -> str:
    relation = found.get("relation") or ""
    if not relation:
        subject, quality = found.get("sides") or ("the assertion", "true")
        return f"{subject} {'is' if holds else 'is not'} {quality}"
    if limit := _LIMIT.fullmatch(relation):
        return _limit(found, holds, within=limit[1], beyond=limit[2])
    if equality := _EQUALITY.fullmatch(relation):
        return _agreement(found, equality[1]) if holds else _disagreement(found)
    if relation in _ORDERS:
        return _order(found, holds)
    left, right, _ = _told_apart(found["left"], found["right"])
    return f"{'' if holds else 'it is false that '}{left} {literal(relation)} {right}"


def _told_apart(left: Any, right: Any) -> tuple[str, str, str]:
    """Two values with enough digits to differ, or else with a remark on how little they do."""
    is_rounded = any(isinstance(side, float) or value(side).startswith("≈") for side in (left, right))
    if is_rounded and _gap(left, right) is not None:  # a fraction is hard to hold against a decimal
        left, right = (side if isinstance(side, float | int) else f"≈{magnitude(side):e}" for side in (left, right))
    for digits in _DIGITS:
        one, other = (value(side, digits).removeprefix("≈") for side in (left, right))
        if one != other:
            return one, other, ""
    gap = _gap(left, right)
    remark = f" (they differ by {rounded(gap, 2)})" if gap else ""
    return value(left).removeprefix("≈"), value(right).removeprefix("≈"), remark


def _gap(left: Any, right: Any) -> Decimal | None:
    a, b = magnitude(left), magnitude(right)
    return None if a is None or b is None else WIDE.abs(WIDE.subtract(a, b))


def _sampled(found: Plain, count: int) -> str:
    seen, needed, _ = _told_apart(found["left"], found["right"])
    mean, samples = found.get("sides", ["the mean"])[0], counted(count, "sample")
    if found["relation"] == "estimates":
        return f"It puts {mean} at {needed}, but {samples} give {seen}, which is too far off to be chance."
    side = "low" if found["relation"] == ">" else "high"
    need = f"{_ORDERS[found['relation']]} {needed}"
    return f"It needs {mean} to be {need}, but {samples} give {seen}, which is too {side} to be chance."


def _limit(found: Plain, holds: bool, *, within: str | None, beyond: str | None) -> str:
    term, goal = found.get("sides") or _UNNAMED["limit"]
    last, to, _ = _told_apart(found["left"], found["right"])
    if beyond:
        if holds:
            return f"{term} has grown to {last}, past {value(beyond)}"
        end, least = magnitude(found["left"]), magnitude(beyond)
        is_short = end is not None and least is not None and end < least
        fault = f"where it should have grown past {value(beyond)}" if is_short else "and it is not growing steadily"
        return f"{term} is {last}, {fault}"
    if holds:
        return f"{term} is {value(found['left'], 6)}, within {value(within)} of {goal}, {value(found['right'], 6)}"
    gap, allowed = _gap(found["left"], found["right"]), magnitude(within)
    if gap is not None and allowed is not None and gap <= allowed:
        return f"{term} is {last}, but on the way it moves away from {goal}, {to}"
    return f"{term} is {last}, while {goal} is {to}"


def _order(found: Plain, holds: bool) -> str:
    one, other = found.get("sides") or _UNNAMED["order"]
    left, right, remark = _told_apart(found["left"], found["right"])
    if holds:
        return f"{one} is {left}, and {other} is {'also ' if left == right else ''}{right}{remark}"
    a, b = magnitude(found["left"]), magnitude(found["right"])
    is_plain = b == 1 or (left.isdigit() and right.isdigit() and len(left + right) == 2)  # as in 1 against 3
    if a and b and min(a, b) > 0 and WIDE.divide(max(a, b), min(a, b)) >= _CLEAR_RATIO and not is_plain:
        times = f"{'only ' if a < b else ''}{rounded(WIDE.divide(a, b), 3)} times"
        return f"{one} is {times} {other}: {left} against {right}"
    return f"{one} is {left}, which is {_FAILED_ORDERS[found['relation']]} {other}, {right}{remark}"


def _agreement(found: Plain, tolerance: str | None) -> str:
    both = " and ".join(found["sides"]) if found.get("sides") else "the two sides"
    margin = f", to a tolerance of {value(tolerance)}" if tolerance else ""
    return f"{both} are both {_whole(found['right'])}{margin}".replace(" both the same", " the same")


def _whole(item: Any) -> str:
    """A value on which two sides agree. A matrix is only named."""
    shape = shape_of(item)
    text = value(f"an array of shape {shape}" if len(shape) > 1 else item)
    return re.sub("^an? (?=long formula|list of|table of|[0-9])", "the same ", text)


def _disagreement(found: Plain) -> str:
    one, other = found.get("sides") or _UNNAMED["="]
    if not (entry := _furthest_entry(found)):
        left, right, remark = _told_apart(found["left"], found["right"])
        return f"{one} is {left}, but {other} is {'a different one' if left == right and not remark else right}{remark}"
    place, *held = entry
    left, right, _ = _told_apart(*held)
    where = f"entry {value(list(place) if len(place) > 1 else place[0])}"
    is_array = not isinstance(found["left"], Mapping)
    where += " (counting from 0)" if is_array else ""
    gap = _gap(*held)
    differ = f"differ most in {where}, by {rounded(gap, DIGITS)}" if gap else f"differ in {where}"
    both = f"{one} and {other}" if found.get("sides") else "the two sides"
    return f"{both} {differ}: {left} against {right}"


def _furthest_entry(found: Plain) -> Entry | None:
    """Where two arrays or tables differ most. Of arrays too large to store, the harness has kept that entry."""
    if kept := found.get("furthest"):
        return tuple(kept["at"]), kept["left"], kept["right"]
    if shape_of(found["left"]) == (2,):  # a pair is read more easily whole
        return None
    unequal = [entry for entry in _entries((), found["left"], found["right"]) if entry[0] and entry[1] != entry[2]]
    return max(unequal, key=lambda entry: _gap(entry[1], entry[2]) or 0, default=None)


def _entries(place: tuple[Any, ...], left: Any, right: Any) -> Iterator[Entry]:
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for k, (one, other) in enumerate(zip(left, right, strict=True)):
            yield from _entries((*place, k), one, other)
    elif isinstance(left, Mapping) and isinstance(right, Mapping):
        for key in {**left, **right}:
            yield from _entries((*place, key), left.get(key), right.get(key))
    else:
        yield place, left, right


def title(evidence: Plain) -> str:
    """The title of a check, with the signs and names of print in place of those that are typed."""
    written = []
    for mode, piece in pieces(evidence["title"]):
        dollars = "$$" if mode == "display" else "$"
        written.append(signs(with_laws(literal(piece))) if mode == "text" else f"{dollars}{piece}{dollars}")
    return "".join(written)


def certificates(evidence: Plain) -> str:
    """The files of a proof, by what rechecks them."""
    polynomial = len([name for name in evidence["certificates"] if name.endswith(".json")])
    counts = {"polynomial certificate": polynomial, "SMT-LIB file": len(evidence["certificates"]) - polynomial}
    return listed([counted(count, kind) for kind, count in counts.items() if count])


def extent(evidence: Plain) -> str:
    """How much a check covered."""
    kind = evidence.get("method") or evidence["kind"]
    units = {"monte-carlo": ("sample",), "limit": ("point",), "symbolic": ("identity", "identities")}
    count = certificates(evidence) or counted(evidence["cases"], *units.get(kind, ("case",)))
    if kind == "exhaustive" and evidence["cases"] == 1 and not evidence["range"]:
        return "one fixed instance"
    is_general = evidence["kind"] in ("symbolic", "proof") and evidence["status"] == "passed"
    general = {"symbolic": "all values of the symbols", "proof": "all values in its scope"}[kind] if is_general else ""
    return "; ".join(filter(None, [count, span(evidence["range"]), general]))
