"""A row of LANES floats held in vector registers, for compiled loops.

Blocks are often smaller than 10 x 100, and BLAS spends longer packing such a block than multiplying it. Numba does
not keep a tile in registers by itself, so these four operations spell it out. LLVM lowers them for any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_WIDTH, _REGISTERS = 4, 3  # LLVM would split one vector of 12 into scalars
LANES = _WIDTH * _REGISTERS
_VECTOR = ir.VectorType(ir.DoubleType(), _WIDTH)
_ROW, _INDEX = ir.ArrayType(_VECTOR, _REGISTERS), ir.IntType(32)
_operation: Callable[..., Any] = intrinsic  # compiled callers leave out the first argument


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _ROW)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())
    return [builder.gep(first, [_INDEX(k)]) for k in range(_REGISTERS)]


@_operation
def zeros(_: Any) -> Any:
    return Lanes()(), lambda *_: ir.Constant(_ROW, None)


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + LANES], unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _pointers(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(pointer, align=8) for pointer in pointers])

    return Lanes()(array, types.intp), emit


@_operation
def store(_: Any, array: Any, start: Any, row: Any) -> Any:
    """array[start : start + LANES] = row, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for k, pointer in enumerate(_pointers(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], k), pointer, align=8)

    return types.void(array, types.intp, row), emit


@_operation
def multiply_add(_: Any, factor: Any, row: Any, total: Any) -> Any:
    """factor * row + total."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], _INDEX(0))
        factors = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, _WIDTH), None))
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{_WIDTH}f64")
        pairs = zip(*(cgutils.unpack_tuple(builder, value, _REGISTERS) for value in arguments[1:]), strict=True)
        return cgutils.pack_array(builder, [builder.call(fused, [factors, *pair]) for pair in pairs])

    return total(types.float64, row, total), emit
