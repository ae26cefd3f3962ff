"""Values of any type as numbers, with no silent rounding, overflow or loss of an imaginary part."""

import cmath
from collections.abc import Mapping
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np
import sympy

LARGEST_FLOAT = 1e300  # a plot or a margin shows this for anything beyond it
_UNDEFINED = (sympy.nan, sympy.zoo, sympy.AccumBounds)


def native(value: Any) -> Any:
    """A NumPy scalar as a Python one, since NumPy rounds two numbers to one type before it compares them."""
    if isinstance(value, np.ndarray) and value.size == 1 and not np.ma.is_masked(value):
        value = value.flat[0]
    return value.item() if isinstance(value, np.generic) else value


def is_undefined(value: Any) -> bool:
    """Whether a scalar is nan, masked, or holds the result of a division by zero."""
    if isinstance(value, sympy.Basic):
        return value.has(*_UNDEFINED)
    return value is np.ma.masked or (isinstance(value, Number) and value != value)


def has_overflowed(value: Any) -> bool:
    """Whether a scalar is an infinite float, which may stand for any number beyond the range of floats."""
    return isinstance(value, float | complex | np.inexact) and bool(np.isinf(value))


def is_sound(value: Any) -> bool:
    """Whether a value, and everything inside it, is neither undefined nor an infinite float."""
    if isinstance(value, int | Fraction | str):
        return True
    if isinstance(value, float | complex):
        return cmath.isfinite(value)
    if isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            return False
        if value.dtype == object:
            return all(map(is_sound, value.flat))
        return value.dtype.kind not in "fc" or bool(np.isfinite(value).all())
    if isinstance(value, Mapping):
        return all(map(is_sound, value.values()))
    if isinstance(value, list | tuple | set | frozenset | sympy.MatrixBase):
        return all(map(is_sound, value))
    return not is_undefined(value) and not has_overflowed(value)


def is_real(value: Any) -> bool:
    """Whether a scalar is not known to have an imaginary part."""
    if isinstance(value, sympy.Expr):
        return value.is_extended_real is not False
    return getattr(value, "imag", 0) == 0


def is_finite_real(value: Any) -> bool:
    infinite = isinstance(value, sympy.Expr) and value.is_infinite
    return is_sound(value) and is_real(value) and not infinite


def as_sympy(value: Any) -> sympy.Expr:
    """A scalar as a sympy value. A float keeps its exact binary value."""
    value = native(value)
    if isinstance(value, sympy.Expr):
        return value
    if isinstance(value, complex):
        return as_sympy(value.real) + sympy.I * as_sympy(value.imag)
    if hasattr(value, "as_integer_ratio") and not has_overflowed(value):
        return sympy.Rational(*value.as_integer_ratio())
    return sympy.sympify(value, strict=isinstance(value, str))


def as_float(value: Any) -> float:
    """A float for a plot or a margin; beyond the range of floats, the nearest one."""
    try:
        return max(min(float(value), LARGEST_FLOAT), -LARGEST_FLOAT)
    except OverflowError:
        return LARGEST_FLOAT if value > 0 else -LARGEST_FLOAT
