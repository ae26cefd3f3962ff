"""Exact and approximate comparisons. None passes or fails on a value that is undefined or has overflowed."""

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from numbers import Number, Rational
from typing import Any

import mpmath
import numpy as np
import sympy
from scipy.linalg import norm

from .formulas import identity, inequality
from .outcomes import Comparison
from .values import as_float, as_sympy, has_overflowed, is_real, is_sound, is_undefined, native

_UNDEFINED = "a side is undefined: it is nan or masked, or divides by zero"
_OVERFLOWED = "a side has overflowed the range of floats: use exact numbers, or sympy.oo for infinity"
_NOT_REAL = "a side is not real"

_ARRAYS = np.ndarray | sympy.MatrixBase
_SEQUENCES = list | tuple | _ARRAYS
_FORMULAS = sympy.Expr | sympy.Poly
_FORMULA_LIKE = _FORMULAS | Number | str
_EXACT = {int, Fraction, sympy.Integer, sympy.Rational}  # these compare with each other exactly, and quickly
_WHOLE_IN_FLOATS = 2**53  # below this, NumPy's conversion of an integer to a float loses nothing
# Floats decide `close` if the tolerance is well above their rounding, and the sizes are well within their range.
_FINEST_FLOAT_TOLERANCE, _FLOAT_RANGE = 1e-14, (1e-250, 1e250)
_GUARD_DIGITS = 30  # beyond those of the tolerance: twice what a float has


def equal(left: Any, right: Any) -> Comparison:
    """Exact equality of numbers, arrays, containers or sympy expressions. For floats use `close`.

    Parameters
    ----------
    left, right
        In formulas, symbols of one name are one symbol, and n is positive.

    Returns
    -------
    Comparison
        Two formulas are unequal only at a numeric counterexample. With neither that nor a proof it is undecided.

    Examples
    --------
    >>> n = sympy.Symbol("n")
    >>> equal([sympy.sqrt(n**2), 1], [n, 1]).passed
    True
    >>> equal((n + 1) ** 2, n**2 + 1).witness
    {'at': {'n': 2}, 'left': 9, 'right': 5, 'difference': 2*n}
    """
    if type(left) in _EXACT and type(right) in _EXACT:
        return Comparison(left == right, left, "=", right)
    return replace(_equality(left, right), left=left, relation="=", right=right)


def _equality(left: Any, right: Any) -> Comparison:
    if isinstance(left, _ARRAYS) or isinstance(right, _ARRAYS):
        return _equal_arrays(left, right)
    if isinstance(left, Mapping) and isinstance(right, Mapping) and left.keys() == right.keys():
        return _equal_pairs((left[key], right[key]) for key in left)
    if isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES):
        return _equal_pairs(zip(left, right, strict=True)) if len(left) == len(right) else Comparison(False)
    left, right = native(left), native(right)
    if doubt := _doubt(left, right):
        return Comparison(False, doubt=doubt)
    sides = (left, right)
    if any(isinstance(side, _FORMULAS) for side in sides) and all(isinstance(side, _FORMULA_LIKE) for side in sides):
        return identity(_as_expression(left), _as_expression(right))
    if left == right:
        return Comparison(True) if is_sound(left) else Comparison(False, doubt=_UNDEFINED)
    if all(isinstance(side, sympy.Basic) and side.free_symbols for side in sides):
        return Comparison(False, doubt="the sides are written differently, and only expressions can be compared")
    return Comparison(False)


def _as_expression(side: Any) -> Any:
    return sympy.sympify(side).as_expr() if isinstance(side, sympy.Poly | str) else side


def _equal_arrays(left: Any, right: Any) -> Comparison:
    if np.ma.is_masked(left) or np.ma.is_masked(right):
        return Comparison(False, doubt=_UNDEFINED)
    a, b = (np.asarray(side, dtype=None if isinstance(side, np.ndarray) else object) for side in (left, right))
    if a.shape != b.shape:
        return Comparison(False)
    if _compare_exactly(a, b):
        return Comparison(np.array_equal(a, b))
    return _equal_pairs(zip(a.ravel().tolist(), b.ravel().tolist(), strict=True))


def _compare_exactly(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether NumPy's own comparison of two arrays can be trusted."""
    if object in (a.dtype, b.dtype):
        return all(side.dtype.kind in "iu" or set(map(type, side.flat)) <= _EXACT for side in (a, b))
    if not (is_sound(a) and is_sound(b)):
        return False
    integers = [side for side in (a, b) if side.dtype.kind in "iu" and side.size]
    return a.dtype == b.dtype or all(max(int(side.max()), -int(side.min())) < _WHOLE_IN_FLOATS for side in integers)


def _equal_pairs(pairs: Iterable[tuple[Any, Any]]) -> Comparison:
    """The first pair that is unequal decides, or else any that is undecided."""
    outcome = Comparison(True)
    for left, right in pairs:
        if type(left) in _EXACT and type(right) in _EXACT and left == right:
            continue
        part = _equality(left, right)
        if part.refuted:
            return part
        if part.doubt:
            outcome = part
    return outcome


def _doubt(left: Any, right: Any) -> str:
    """Why two scalars cannot be compared, if so. An infinite float still exceeds all that a float can hold."""
    if is_undefined(left) or is_undefined(right):
        return _UNDEFINED
    for side, other in (left, right), (right, left):
        if has_overflowed(side) and not _is_within_floats(other):
            return _OVERFLOWED
    return ""


def _is_within_floats(value: Any) -> bool:
    is_number = isinstance(value, Number) or getattr(value, "is_number", False)
    return is_number and bool(abs(value) <= sys.float_info.max)


def at_most(value: Any, bound: Any, where: Any = ()) -> Comparison:
    """value <= bound, exactly. The report shows the case in which value / bound is largest.

    Parameters
    ----------
    value, bound
        Real numbers, or sympy expressions that are compared for all values of their symbols.
    where : sympy relation, or a list of them, optional
        Hypotheses on the symbols, as in `verify.prove`.

    Returns
    -------
    Comparison
        Undecided if a side is undefined or not real, or if formulas can be neither proved nor refuted.

    Examples
    --------
    >>> at_most(3, 4).tightness
    0.75
    >>> n = sympy.Symbol("n", integer=True)
    >>> at_most(n**2, 2**n, where=n >= 4).passed
    True
    """
    return _ordered(value, bound, (value, "<=", bound), where)


def at_least(value: Any, bound: Any, where: Any = ()) -> Comparison:
    """value >= bound, exactly. The report shows the case in which bound / value is largest.

    Parameters
    ----------
    value, bound
        Real numbers, or sympy expressions that are compared for all values of their symbols.
    where : sympy relation, or a list of them, optional
        Hypotheses on the symbols, as in `verify.prove`.

    Returns
    -------
    Comparison
        Undecided if a side is undefined or not real, or if formulas can be neither proved nor refuted.

    Examples
    --------
    >>> at_least(Fraction(1, 3), 0.3).passed
    True
    """
    comparison = _ordered(bound, value, (value, ">=", bound), where)
    if witness := comparison.witness:
        mirrored = {"left": witness["right"], "right": witness["left"], "difference": -witness["difference"]}
        return replace(comparison, witness={**witness, **mirrored})
    return comparison


def _ordered(small: Any, large: Any, statement: tuple[Any, str, Any], where: Any) -> Comparison:
    """Decide small <= large, which the reader sees as `statement`."""
    if type(small) not in _EXACT or type(large) not in _EXACT:
        small, large = native(small), native(large)
        if isinstance(small, _SEQUENCES) or isinstance(large, _SEQUENCES):
            raise TypeError("at_most and at_least compare two numbers: return one comparison for each entry")
        if doubt := _doubt(small, large):
            return Comparison(False, *statement, doubt=doubt)
        if not (is_real(small) and is_real(large)):
            return Comparison(False, *statement, doubt=_NOT_REAL)
        if any(isinstance(side, sympy.Expr | complex) for side in (small, large)):
            small, large = as_sympy(small), as_sympy(large)
            if not (small.is_Rational and large.is_Rational):
                found = inequality(small, large, where)
                is_numeric = small.is_number and large.is_number and not found.doubt
                tightness = _ratio(small.evalf(), large.evalf()) if is_numeric else None
                return Comparison(
                    found.passed, *statement, tightness=tightness, doubt=found.doubt, witness=found.witness
                )
    return Comparison(bool(small <= large), *statement, tightness=_ratio(small, large))


def _ratio(small: Any, large: Any) -> float | None:
    if not (large > 0 and small >= 0):
        return None
    try:
        ratio = as_float(small / large)
    except (OverflowError, ZeroDivisionError):  # a side, or the ratio, is beyond the range of floats
        ratio = as_float(as_sympy(small) / as_sympy(large))
    return None if math.isnan(ratio) else ratio


def close(value: Any, reference: Any, tolerance: float = 1e-9, *, scale: float | Fraction = 0) -> Comparison:
    """|value - reference| <= tolerance * max(|reference|, scale), in the Frobenius norm.

    Parameters
    ----------
    value, reference
        Numbers or arrays of one shape, real or complex. Exact ones may lie far beyond the range of floats.
    tolerance
        The relative error that is allowed.
    scale
        What the error is relative to, if the reference is smaller. Give it near zero.

    Returns
    -------
    Comparison
        Undecided if a side is not finite.

    Examples
    --------
    >>> close(0.1 + 0.2, 0.3).passed, close(Fraction(1, 10**400), Fraction(1, 10**500)).passed
    (True, False)
    """
    if not (0 <= tolerance < math.inf and 0 <= scale < math.inf):
        raise ValueError(f"tolerance and scale must be finite and not negative, but are {tolerance} and {scale}")
    a, b = np.asanyarray(value), np.asanyarray(reference)
    if a.shape != b.shape:
        return Comparison(False, a.shape, "has the shape of", b.shape)
    statement = (value, f"= (to {float(tolerance):g})", reference)
    not_finite = "a side is undefined, or has overflowed the range of floats"
    if tolerance >= _FINEST_FLOAT_TOLERANCE and (scale == 0 or _is_moderate(scale)):
        x, y = _as_floats(a), _as_floats(b)
        if x is not None and y is not None:
            error, size = norm(x - y, check_finite=False), norm(y, check_finite=False)
            return Comparison(bool(error <= tolerance * max(size, float(scale))), *statement)
    if not (is_sound(a) and is_sound(b)):
        return Comparison(False, *statement, doubt=not_finite)
    if tolerance == 0:
        return replace(equal(value, reference), relation=statement[1])
    digits_of_tolerance = max(0, -int(mpmath.log10(_precise(tolerance))))
    with mpmath.workdps(digits_of_tolerance + _GUARD_DIGITS):
        xs, ys = ([_precise(entry) for entry in np.asarray(side, dtype=object).flat] for side in (value, reference))
        if not all(map(mpmath.isfinite, xs + ys)):
            return Comparison(False, *statement, doubt=not_finite)
        error = mpmath.norm([ours - theirs for ours, theirs in zip(xs, ys, strict=True)])
        return Comparison(error <= _precise(tolerance) * max(mpmath.norm(ys), _precise(scale)), *statement)


def _is_moderate(size: Any) -> bool:
    least, most = _FLOAT_RANGE
    return least < size < most


def _as_floats(array: np.ndarray) -> np.ndarray | None:
    """The entries as a vector of floats, or None if that could lose more than their last digits."""
    if np.ma.is_masked(array) or array.dtype.kind not in "biufcO":
        return None
    if array.dtype == object and not set(map(type, array.flat)) <= {*_EXACT, float}:
        return None
    try:
        floats = np.asarray(array, dtype=complex if array.dtype.kind == "c" else float).ravel()
    except OverflowError:
        return None
    largest = np.abs(floats).max(initial=0)
    return floats if _is_moderate(largest) or not array.any() else None


def _precise(number: Any) -> Any:
    """A number at mpmath's working precision, whose exponents have no limit."""
    number = native(number)
    if isinstance(number, Rational):
        return mpmath.mpf(int(number.numerator)) / int(number.denominator)
    if isinstance(number, float | complex):
        return mpmath.mpmathify(number)
    value = as_sympy(number).evalf(mpmath.mp.dps)
    return mpmath.inf if value.is_infinite else mpmath.mpmathify(value)
