"""Floating-point evaluation that carries an estimate of its own rounding error, item by item.

Each tensor has the Frobenius norm of its error beside it. A step adds its own rounding, which is in proportion to
the products that it sums and not to their sum, and passes on its operands' errors. So cancellation shows wherever it
happens: between Möbius terms, inside a factored sum, or inside one matrix product.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import log10, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.magnitudes import MOST_SHIFT
from ..families import Family
from . import kernels
from .execution import entries_read, run
from .networks import Indices
from .program import Step
from .schedule import Schedule

ROUNDOFF = 2.0**-53
TRUSTED = 1e-7  # the estimated relative error up to which a result stands; the promise is 1e-6
UNDERFLOW = 2.0**-440  # more than underflow can cost the result or its estimate, when no entry exceeds 1
_WIDEST_WEIGHT = 2**60  # a weight beyond this, or below its reciprocal, leaves the item to exact arithmetic
_ALIGNED = 30  # of a long sum's roundings, one in this many is assumed to go the same way
_LARGEST_EXPONENT = 1024  # of a float64
_SMALLEST_EXPONENT = -1030  # below it, a subnormal result has too few digits
_SAFE_EXPONENT = 400  # a mantissa's norm lies within 2^-440 and 2^512, so this much more stays in range


class Scaled(NamedTuple):
    """For each item, mantissa * 2**exponent: a value that need not be within the range of a float."""

    mantissa: Array
    exponent: Array


def to_floats(P: Scaled, family: Family) -> Array:
    """mantissa * 2**exponent, in place, unless a float cannot hold it."""
    items = len(P.exponent)
    rows = P.mantissa.reshape(items, P.mantissa.size // max(items, 1))
    if np.abs(P.exponent).max(initial=0) <= _SAFE_EXPONENT:
        rows *= np.ldexp(1.0, P.exponent)[:, None]
        return P.mantissa
    largest = np.abs(rows).max(axis=1)
    powers = np.where(largest > 0, np.frexp(largest)[1] + P.exponent, 0)
    out_of_range = (powers > _LARGEST_EXPONENT) | (powers < _SMALLEST_EXPONENT)
    if out_of_range.any():
        item = out_of_range.argmax()
        way = "overflows" if powers[item] > 0 else "underflows"
        where = f" on item {item} of the batch" if items > 1 else ""
        raise ValueError(
            f"{family} {way} float64{where}: its value is about 1e{powers[item] * log10(2):+.0f}. "
            f"It has degree {family.degree}, so rescale Y, or pass integers"
        )
    with np.errstate(under="ignore"):
        return np.ldexp(P.mantissa, kernels.per_item(P.exponent, P.mantissa))


def binary(value: Fraction | int) -> tuple[float, int]:
    """`math.frexp`, roughly, for a rational number of any size."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return (value.numerator << max(-exponent, 0)) / (value.denominator << max(exponent, 0)), exponent


class Rounded:
    """A batch of tensors, and for each the estimated norm of its error and a bound on its own norm.

    For a batch of one these figures are scalars, which NumPy handles ten times faster than arrays.
    """

    def __init__(self, array: Array, error: Any = None, size: Any = None) -> None:
        self.array = array
        self.exact = error is None
        self.error = 0.0 if error is None else error
        self._gains: dict[Indices, Any] = {}
        self.size = self.norm if size is None else size

    @property
    def norm(self) -> Any:
        return self.gain(())

    def gain(self, axes: Indices) -> Any:
        """The largest norm of a slice with `axes` fixed: the most that contracting them magnifies random errors."""
        if axes not in self._gains:
            array, every = self.array, tuple(range(self.array.ndim - 1))
            fixed = axes[:-1] if len(axes) == len(every) > 1 else axes  # a bound, without a temporary of full size
            if not fixed and len(array) == 1:
                flat = array.ravel("K")
                self._gains[axes] = (flat @ flat) ** 0.5
            else:
                squares = np.einsum(kernels.subscripts((every, every), fixed), array, array)
                largest = squares.max() if len(array) == 1 else squares.max(axis=tuple(range(1, squares.ndim)))
                self._gains[axes] = largest**0.5
        return self._gains[axes]

    def trusted(self, tolerance: float = TRUSTED) -> Any:
        """For each item, whether its relative error is within the promise."""
        return (self.error + UNDERFLOW <= tolerance * self.norm) & (self.norm < np.inf)


class _Rounding:
    def add(self, step: Step, first: Rounded, second: Rounded, overwrite: bool) -> Rounded:
        assert step.weight is not None
        top, bottom = step.weight.as_integer_ratio()
        is_moderate = max(abs(top), bottom) < _WIDEST_WEIGHT * min(abs(top), bottom)
        weight = top / bottom if is_moderate else np.nan
        size = first.size + abs(weight) * second.size
        error = _together(first.error, weight * second.error, ROUNDOFF * size)
        return Rounded(kernels.add(step, first.array, second.array, weight, overwrite), error, size)

    def contract(self, step: Step, operands: Sequence[Rounded], spare: int | None) -> Rounded:
        arrays = [operand.array for operand in operands]
        summands, chain = kernels.sum_lengths(step, arrays[0])
        # The roundings along a sum usually add at random, but those of equal summands all go one way.
        rounding = ROUNDOFF * max(sqrt(chain), chain / _ALIGNED)
        if len(operands) == 1:
            error = sqrt(summands) * _together(operands[0].error, rounding * operands[0].size)
            return Rounded(kernels.contract(step, arrays), error)
        a, b = operands
        (_, left), (_, right) = step.operands
        # What each operand multiplies the other's error by; unmeasured if the other has none.
        by_a = 0.0 if b.exact else a.gain(_shared(left, right))
        by_b = 0.0 if a.exact else b.gain(_shared(right, left))
        if summands == 1:
            size = a.gain(_shared(left, right)) * b.size if a.exact else by_b * a.size
            error = _together(a.error * by_b, b.error * by_a, rounding * size)
            return Rounded(kernels.contract(step, arrays, spare), error, size)  # last, since it may overwrite
        result = Rounded(kernels.contract(step, arrays), 0.0)
        # Errors may also line up as the entries do, and then they grow as the entries do.
        inexact = [(x, gain) for x, gain in ((a, by_b), (b, by_a)) if not x.exact]
        passed = [x.error * np.fmax(gain, result.norm / (x.norm + x.error)) for x, gain in inexact]
        result.error = _together(rounding * a.norm * b.norm, *passed)  # no partial sum exceeds the norms' product
        return result

    def window(self, tensor: Rounded, where: tuple[slice, ...]) -> Rounded:
        part = tensor.array[where]
        if part.shape == tensor.array.shape:
            return tensor
        return Rounded(part, None if tensor.exact else tensor.error)

    def concatenate(self, parts: Sequence[Rounded], axis: int) -> Rounded:
        error = _together(*(part.error for part in parts))
        return Rounded(np.concatenate([part.array for part in parts], axis), error)


def _together(*errors: Any) -> Any:
    """Errors from different roundings add as orthogonal vectors do."""
    return sum([error * error for error in errors]) ** 0.5


@lru_cache(maxsize=4096)
def _shared(indices: Indices, others: Indices) -> Indices:
    """The axes of one operand whose indices the other has too."""
    return tuple(axis for axis, i in enumerate(indices) if i in others)


@np.errstate(all="ignore")  # whatever overflows is not trusted
def run_rounded(schedule: Schedule, degree: int, Y: Array) -> tuple[Rounded, Array]:
    """For each item of Y, a mantissa of the polynomial with its error, and the exponent of 2 that goes with it."""
    loads = entries_read(Y, schedule, copy=kernels.batched)
    # Scale each item by a power of two, so that its largest entry is just below 1.
    data = [array for load, array in loads.items() if load.scales]
    extremes = [f(array, axis=tuple(range(1, array.ndim))) for array in data for f in (np.max, np.min)]
    _, largest_exponent = np.frexp(np.abs(extremes).max(axis=0))
    shift = np.maximum(largest_exponent, -MOST_SHIFT).astype(np.int64)
    for array in data:
        array *= kernels.per_item(np.ldexp(1.0, -shift), array)
    last = run(schedule, _Rounding(), {load: Rounded(array) for load, array in loads.items()})
    mantissa, exponent = binary(schedule.program.scale)
    last.array *= mantissa
    result = Rounded(kernels.zero_diagonals(last.array, schedule.root_sorts), abs(mantissa) * last.error)
    return result, degree * shift + exponent
