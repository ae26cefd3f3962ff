"""Floating-point evaluation that carries an estimate of its own rounding error, item by item.

Each tensor has the Frobenius norm of its error beside it. A step adds its own rounding, which is in proportion to
the products that it sums and not to their sum, and passes on its operands' errors. So cancellation shows wherever it
happens: between Möbius terms, inside a factored sum, or inside one matrix product.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import prod, sqrt
from typing import NamedTuple

import numpy as np

from ..inputs import Array
from . import kernels
from .execution import read, run
from .networks import Indices
from .program import Step
from .schedule import Schedule

ROUNDOFF = 2.0**-53
_TRUSTED = 1e-7  # the estimated relative error up to which a result stands; the promise is 1e-6
_UNDERFLOW = 2.0**-440  # more than underflow can cost the result or its estimate, when no entry exceeds 1
_WIDEST_WEIGHT = 2**60


class Scaled(NamedTuple):
    """For each item, mantissa * 2**exponent: a value that need not be within the range of a float."""

    mantissa: Array
    exponent: Array


def binary(value: Fraction | int) -> tuple[float, int]:
    """`math.frexp`, roughly, for a rational number of any size."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return float(value / Fraction(2) ** exponent), exponent


class Rounded:
    """A batch of tensors, and for each the estimated norm of its error (None if there is none)."""

    def __init__(self, array: Array, error: Array | None = None) -> None:
        self.array, self.error = array, error
        self._squares: dict[Indices, Array] = {}

    def squares(self, axes: Indices) -> Array:
        """The squared norms of the slices in which `axes` are fixed."""
        if axes not in self._squares:
            every = tuple(range(self.array.ndim - 1))
            if not axes and self._squares:
                some = next(iter(self._squares.values()))
                self._squares[axes] = some.sum(axis=tuple(range(1, some.ndim)))
            elif not axes and len(self.array) == 1:
                flat = self.array.ravel("K")
                self._squares[axes] = np.array([flat @ flat])
            else:
                self._squares[axes] = np.einsum(kernels.subscripts((every, every), axes), self.array, self.array)
        return self._squares[axes]

    @property
    def norm(self) -> Array:
        return np.sqrt(self.squares(()))

    def gain(self, axes: Indices) -> Array:
        """The most that contracting with this tensor along `axes` multiplies the norm of independent errors."""
        if len(axes) == self.array.ndim - 1 > 1:  # a bound that needs no temporary of full size
            axes = axes[:-1]
        return np.sqrt(self.squares(axes).max(axis=tuple(range(1, 1 + len(axes)))))

    def trusted(self) -> Array:
        """For each item, whether its relative error is within the promise."""
        norm = self.norm
        return ((0 if self.error is None else self.error) + _UNDERFLOW <= _TRUSTED * norm) & (norm < np.inf)


class _Rounding:
    def add(self, step: Step, first: Rounded, second: Rounded, overwrite: bool) -> Rounded:
        assert step.weight is not None
        top, bottom = step.weight.as_integer_ratio()
        weight = top / bottom if max(abs(top), bottom) < _WIDEST_WEIGHT * min(abs(top), bottom) else np.nan
        error = _with_roundoff(first) + abs(weight) * _with_roundoff(second)
        return Rounded(kernels.add(step, first.array, second.array, weight, overwrite), error)

    def contract(self, step: Step, operands: Sequence[Rounded]) -> Rounded:
        result = Rounded(kernels.contract(step, [operand.array for operand in operands]))
        shape, indices = operands[0].array.shape, step.operands[0][1]
        summands = prod(shape[1 + axis] for axis, i in enumerate(indices) if i >= step.rank)
        if len(operands) == 1:
            result.error = summands * _with_roundoff(operands[0])
            return result
        shared = set(indices) & set(step.operands[1][1])
        axes = [tuple(axis for axis, i in enumerate(own) if i in shared) for _, own in step.operands]
        size, passed = result.norm, 0.0
        if summands > 1:  # the norm that the result would have if its products had random signs
            size = size + operands[0].gain(axes[0]) * operands[1].norm
        for one, other, along in ((operands[0], operands[1], axes[1]), (operands[1], operands[0], axes[0])):
            if one.error is not None:
                gain = other.gain(along)
                if summands > 1:  # errors may line up as the entries do
                    gain = np.fmax(gain, result.norm / (one.norm + one.error))
                passed = passed + one.error * gain
        result.error = passed + ROUNDOFF * sqrt(summands) * size
        return result

    def window(self, tensor: Rounded, where: tuple[slice, ...]) -> Rounded:
        part = tensor.array[where]
        return tensor if part.shape == tensor.array.shape else Rounded(part, tensor.error)

    def concatenate(self, parts: Sequence[Rounded], axis: int) -> Rounded:
        error = np.hypot.reduce(np.array([part.error for part in parts]))
        return Rounded(np.concatenate([part.array for part in parts], axis), error)


def _with_roundoff(tensor: Rounded) -> Array:
    return ROUNDOFF * tensor.norm + (0 if tensor.error is None else tensor.error)


@np.errstate(all="ignore")  # whatever overflows is not trusted
def run_rounded(schedule: Schedule, degree: int, Y: Array) -> tuple[Rounded, Array]:
    """For each item of Y, a mantissa of the polynomial with its error, and the exponent of 2 that goes with it."""
    loads = {p: kernels.zero_diagonals(kernels.batched(read(Y, p))) for p in schedule.program.patterns}
    extremes = [f(load, axis=tuple(range(1, load.ndim))) for load in loads.values() for f in (np.max, np.min)]
    shift = np.maximum(np.frexp(np.abs(extremes).max(axis=0))[1], -1000).astype(np.int64)
    for load in loads.values():
        load *= kernels.per_item(np.ldexp(1.0, -shift), load)
    last = run(schedule, _Rounding(), {pattern: Rounded(load) for pattern, load in loads.items()})
    mantissa, exponent = binary(schedule.program.scale)
    last.array *= mantissa
    result = Rounded(kernels.zero_diagonals(last.array), None if last.error is None else abs(mantissa) * last.error)
    return result, degree * shift + exponent
