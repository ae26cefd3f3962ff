"""A row of LANES floats held in vector registers, for compiled loops.

Blocks are often smaller than 10 x 100, and BLAS spends longer packing such a block than multiplying it. So the
kernels multiply by tiles, with these four operations.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ..core import simd

_REGISTERS = 3  # a tile has 4 rows, so its sums take 12 of AVX2's 16 registers
LANES = simd.WIDTH * _REGISTERS
_ROW = ir.ArrayType(simd.VECTOR, _REGISTERS)
_operation: Callable[..., Any] = intrinsic  # compiled callers leave out the first argument


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _ROW)


def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to array[start], for an operation whose first arguments are those two."""
    array, start = arguments[:2]
    return simd.address(context, builder, signature.args[0], array, start)


@_operation
def zeros(_: Any) -> Any:
    """A row of zeros."""
    return Lanes()(), lambda *_: ir.Constant(_ROW, None)


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + LANES], unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _start(context, builder, signature, arguments)
        return cgutils.pack_array(builder, simd.load_row(builder, pointer, _REGISTERS))

    return Lanes()(array, types.intp), emit


@_operation
def store(_: Any, array: Any, start: Any, row: Any) -> Any:
    """array[start : start + LANES] = row, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _start(context, builder, signature, arguments)
        simd.store_row(builder, pointer, cgutils.unpack_tuple(builder, arguments[2], _REGISTERS))

    return types.void(array, types.intp, row), emit


@_operation
def multiply_add(_: Any, factor: Any, row: Any, total: Any) -> Any:
    """factor * row + total."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors, addends = (cgutils.unpack_tuple(builder, value, _REGISTERS) for value in arguments[1:])
        return cgutils.pack_array(builder, simd.multiply_add(builder, arguments[0], vectors, addends))

    return total(types.float64, row, total), emit
