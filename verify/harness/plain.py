"""Values as results.json holds them: floats stay floats, and exact values become integers or text."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from ..symbolic.printing import every_digit
from .exhibits import Record

# What a reader can still take in, as one value of a case on the page.
_LONGEST_TEXT = 2000  # characters
_MOST_ENTRIES = 150  # of an array
_LONGEST_FRACTION = 200  # bits above and below the line: 60 digits
_LONGEST_COEFFICIENT = 1000  # bits, in a formula
_LONGEST_IN_A_SURD, _MOST_OPERATIONS = 60, 8  # bits of each fraction, and operations, in a number like 3 sqrt(2)/5
_DIGITS = 30  # kept of anything longer: twice what a float has
_LARGEST_INTEGER = 2**53  # what every JSON reader holds exactly


def plain(value: Any) -> Any:
    """`value` in JSON's types. An exact number too long to read is kept to 30 digits, marked with ≈."""
    if isinstance(value, np.ndarray):
        return plain(value.tolist()) if value.size <= _MOST_ENTRIES else f"an array of shape {value.shape}"
    if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):  # a long double stays one
        return plain(value.item())
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, int | Fraction | sympy.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        if bottom == 1 and abs(top) < _LARGEST_INTEGER:
            return top
        if top.bit_length() + bottom.bit_length() < _LONGEST_FRACTION:
            return str(Fraction(top, bottom))
        return f"≈{sympy.Rational(top, bottom).evalf(_DIGITS)}"
    if isinstance(value, sympy.Expr) and value.is_number and not value.is_Atom:
        short = all(abs(r.p).bit_length() + r.q.bit_length() < _LONGEST_IN_A_SURD for r in value.atoms(sympy.Rational))
        return str(value) if short and value.count_ops() < _MOST_OPERATIONS else f"≈{value.evalf(_DIGITS)}"
    if isinstance(value, Record) and is_dataclass(value):
        parts = {f.name: getattr(value, f.name) for f in fields(value) if f.repr}
        return {name: one_line(part) if isinstance(part, str) else plain(part) for name, part in parts.items()}
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    text = getattr(value, "__name__", None) or _text(value)  # a function's repr holds its address, which never repeats
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def furthest_entry(left: Any, right: Any) -> dict[str, Any] | None:
    """Where two arrays of numbers that are too large to keep differ most, and what each holds there."""
    if not any(isinstance(side, np.ndarray) and side.size > _MOST_ENTRIES for side in (left, right)):
        return None
    try:
        a, b = (np.asarray(side).astype(object) for side in (left, right))  # fixed integers would wrap around
        at = np.unravel_index(np.argmax(abs(a - b)), a.shape) if a.shape == b.shape else None
    except (TypeError, ValueError, OverflowError):  # the entries are not all numbers
        return None
    return {"at": at, "left": a[at], "right": b[at]} if at else None


def _text(value: Any) -> str:
    """Python refuses to print very long integers, and in a formula they would crowd out the symbols."""
    if isinstance(value, sympy.Expr):
        long = [r for r in value.atoms(sympy.Rational) if max(abs(r.p), r.q).bit_length() > _LONGEST_COEFFICIENT]
        if long:
            return f"≈{value.xreplace({r: r.evalf(_DIGITS) for r in long})}"
    with every_digit():
        return str(value)


def one_line(text: str) -> str:
    """Prose without the line breaks and indentation of the source file."""
    return " ".join(text.split())
