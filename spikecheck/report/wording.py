"""Numbers, cases and counterexamples in words, for the page and the letter alike."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from verify.harness.values import LARGEST_FLOAT

from .curves import Plain

_SIGNS = {"<=": "≤", ">=": "≥"}
_NEGATIONS = {"=": "≠", "<=": ">", ">=": "<", "<": "≥", ">": "≤", "estimates": "is estimated, which rules out"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_EXACT = 24  # characters of a fraction that can still be read
_DIGITS = (6, 10, 13, 16)  # tried in turn until two sides look different; the last are all that a float has


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def authors(citation: str) -> str:
    """What stands before the title of a citation, or all of it if no title is quoted."""
    return citation.partition(", “")[0]


def named(claim: Plain) -> str:
    """A numbered result as its source calls it; any other claim by its id.

    >>> named({"id": "lemma-A.1"}), named({"id": "pair-count"})
    ('Lemma A.1', 'pair-count')
    """
    numbered = re.fullmatch(r"([a-z]+)-((?:[A-Z]\.)?\d[\d.]*)", claim["id"])
    return f"{numbered[1].capitalize()} {numbered[2]}" if numbered else claim["id"]


def place(claim: Plain, passage: Plain) -> str:
    """Where an erratum or a reading stands: by default with its claim, whose name is not said twice."""
    if passage["location"]:
        return passage["location"]
    name, location = named(claim), claim["location"]
    if re.search(rf"{re.escape(name)}(?!\w)", location, re.IGNORECASE):
        return location
    if name == claim["id"]:
        name = claim["title"]
    return f"{name} ({location})" if location else name


def standing(erratum: Plain) -> str:
    """Whether an erratum is in a statement or a proof, and whether it matters there."""
    return f"in the {erratum['where']}" + (", harmless" if erratum["harmless"] else "")


def number(value: float, digits: int = 6) -> str:
    """A float as a paper prints it.

    >>> number(2.5e-7), number(1e12), number(-0.125)
    ('2.5×10⁻⁷', '10¹²', '−0.125')
    """
    return _scientific(f"{value:.{digits}g}")


def _scientific(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.replace("-", "−").replace("inf", "∞")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else f"{mantissa}×") + "10" + str(int(exponent)).translate(_RAISED)


def value(item: Any, digits: int = 6) -> str:
    """A value of results.json. An exact one stays exact unless it is too long to read, and is then marked with ≈."""
    if isinstance(item, float):
        return ("over " if item == LARGEST_FLOAT else "") + number(item, digits)  # the harness caps its floats there
    if isinstance(item, list):
        return f"[{', '.join(value(part, digits) for part in item)}]"
    if isinstance(item, Mapping):
        return f"{{{', '.join(f'{key}: {value(part, digits)}' for key, part in item.items())}}}"
    # Inside the text of an object, Fraction(3, 1) becomes 3 and Fraction(3, 8) becomes 3/8.
    text = re.sub(r"Fraction\((-?\d+), (?:1|(\d+))\)", lambda m: "/".join(filter(None, m.groups())), str(item))
    if re.fullmatch(r"10{6,}", text):
        return _scientific(f"1e{len(text) - 1}")
    if re.fullmatch(r"-?\d{1,99}(/[1-9]\d{0,99})?", text):
        return text.replace("-", "−") if len(text) <= _LONGEST_EXACT else f"≈{number(float(Fraction(text)), digits)}"
    if rounded := re.fullmatch(r"≈(-?\d+\.\d*)(?:e([-+]\d+))?", text):  # its exponent may be beyond a float's
        if rounded[2]:
            return "≈" + _scientific(f"{float(rounded[1]):.{digits}g}e{rounded[2]}")
        return f"≈{number(float(rounded[1]), digits)}"
    return {"inf": "∞", "-inf": "−∞"}.get(text, text)


def span(text: str) -> str:
    """A range of the harness, with its powers of ten written out."""
    return re.sub(r"(?<![\w.])\d+(\.\d+)?e[-+]\d+", lambda match: _scientific(match[0]), text)


def case(values: Plain) -> str:
    return ", ".join(f"{name} = {value(item)}" for name, item in values.items())


def comparison(found: Plain, *, holds: bool) -> str:
    """The two sides of a case in the relation that they do stand in, with enough digits to tell them apart."""
    relation = span(found.get("relation") or "")
    if not relation:
        return ""
    for digits in _DIGITS:
        left, right = value(found["left"], digits), value(found["right"], digits)
        if left != right or (holds and relation.startswith("=")) or found["left"] == found["right"]:
            break
    if holds:
        return f"{left} {_SIGNS.get(relation, relation)} {right}"
    if relation.startswith("= ("):
        return f"{left} ≠{relation[1:]} {right}"
    if relation in _NEGATIONS:
        return f"{left} {_NEGATIONS[relation]} {right}"
    return f"it is false that {left} {relation} {right}"


def outcome(found: Plain, holds: bool = False) -> str:
    """A case and its two sides, in one line."""
    values = found.get("case", {})
    where = "" if list(values) == ["samples"] else case(values)  # the size of a sample is stated with its check
    if limit := re.fullmatch(r"is (within \S+) of, and nears,|exceeds (\S+) and grows to", found.get("relation") or ""):
        goal = f"approach {value(found['right'])} ({span(limit[1])})" if limit[1] else f"grow past {span(limit[2])}"
        return f"{value(found['left'])} at {where}: the sequence {'is seen to' if holds else 'does not'} {goal}"
    text = " at ".join(filter(None, [comparison(found, holds=holds), where]))
    if witness := found.get("witness"):
        sides = f"{value(witness['left'])} and {value(witness['right'])}"
        text += f"; at {case(witness['at'])} the sides are {sides}; their difference is {value(witness['difference'])}"
    return text


def certificates(evidence: Plain) -> str:
    """The files of a proof, by what rechecks them."""
    polynomial = len([name for name in evidence["certificates"] if name.endswith(".json")])
    counts = {"polynomial certificate": polynomial, "SMT-LIB file": len(evidence["certificates"]) - polynomial}
    return listed([counted(count, kind) for kind, count in counts.items() if count])


def extent(evidence: Plain) -> str:
    """How much a check covered."""
    if evidence["certificates"]:
        return "; ".join(filter(None, [certificates(evidence), span(evidence["range"])]))
    kind = evidence.get("method") or evidence["kind"]
    units = {"monte-carlo": ("sample",), "limit": ("point",), "symbolic": ("identity", "identities")}
    unit = units.get(kind, ("case",))
    return "; ".join(filter(None, [counted(evidence["cases"], *unit), span(evidence["range"])]))
