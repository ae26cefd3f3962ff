"""The outcome of one case: two sides, and whether they stand in the claimed relation."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy


@dataclass(frozen=True)
class Comparison:
    passed: bool
    left: Any = None
    relation: str = ""
    right: Any = None
    tightness: float | None = None  # the share of a bound or a tolerance that the case uses up; above 1 it fails

    def __bool__(self) -> bool:
        return self.passed


def equal(left: Any, right: Any) -> Comparison:
    """Exact equality of numbers, arrays, containers or sympy expressions. For floats use `close`."""
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        same = np.array_equal(left, right)
    else:
        same = bool(left == right)
        if not same and (isinstance(left, sympy.Expr) or isinstance(right, sympy.Expr)):
            same = _vanishes(sympy.expand_func(sympy.sympify(left) - sympy.sympify(right)))
    return Comparison(same, left, "=", right)


def _vanishes(difference: sympy.Expr) -> bool:
    if difference.is_rational_function() and not difference.is_number:
        return sympy.expand(sympy.numer(sympy.together(difference))) == 0
    return difference == 0 or (not difference.is_Rational and sympy.simplify(difference) == 0)


def at_most(value: Any, bound: Any) -> Comparison:
    """value <= bound, exactly. The report shows the case in which value / bound is largest."""
    return Comparison(bool(value <= bound), value, "<=", bound, _ratio(value, bound))


def at_least(value: Any, bound: Any) -> Comparison:
    """value >= bound, exactly. The report shows the case in which bound / value is largest."""
    return Comparison(bool(value >= bound), value, ">=", bound, _ratio(bound, value))


def _ratio(small: Any, large: Any) -> float | None:
    return as_float(small / large) if large > 0 and small >= 0 else None


def as_float(value: Any) -> float:
    """A float for a plot or a margin; beyond the range of floats, the nearest one."""
    try:
        return max(min(float(value), 1e300), -1e300)
    except OverflowError:
        return 1e300 if value > 0 else -1e300


def close(value: Any, reference: Any, tolerance: float = 1e-9, *, scale: float | Fraction = 0) -> Comparison:
    """|value - reference| <= tolerance * max(|reference|, scale), in the Frobenius norm. Give `scale` near zero."""
    a, b = np.asarray(value, dtype=float), np.asarray(reference, dtype=float)
    if a.shape != b.shape:
        return Comparison(False, a.shape, "has the shape of", b.shape)
    unit = max(np.abs(b).max(initial=0), float(scale)) or 1.0
    error = float(np.linalg.norm((a - b) / unit))
    allowed = tolerance * max(float(np.linalg.norm(b / unit)), float(scale) / unit)
    return Comparison(bool(error <= allowed < np.inf), value, f"= (to {tolerance:g})", reference)
