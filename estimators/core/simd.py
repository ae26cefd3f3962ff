"""LLVM instructions on short vectors of floats, for the compiled loops that keep a tile of sums in registers.

Numba does not do that by itself. These functions run while a loop is compiled, and LLVM lowers what they emit for any
processor. A row is a list of vectors: LLVM would split one long vector into scalars.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

WIDTH = 4  # the floats in a 256-bit register
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)
_ALIGNMENT = 8  # bytes: a row may start at any float


def address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    """A pointer to entry `start` of a contiguous array, whose numba type is `kind`."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [start])


def load_row(builder: Any, pointer: Any, vectors: int) -> list[Any]:
    """That many vectors, from `pointer` on."""
    return [builder.load(_vector_at(builder, pointer, k), align=_ALIGNMENT) for k in range(vectors)]


def store_row(builder: Any, pointer: Any, row: Sequence[Any]) -> None:
    """Write the vectors, from `pointer` on."""
    for k, vector in enumerate(row):
        builder.store(vector, _vector_at(builder, pointer, k), align=_ALIGNMENT)


def multiply_add(builder: Any, factor: Any, row: Sequence[Any], total: Sequence[Any]) -> list[Any]:
    """factor * row + total, for one float `factor`; fused where the processor can."""
    first = builder.insert_element(VECTOR(None), factor, _INDEX(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))  # lane 0, in every lane
    kind = ir.FunctionType(VECTOR, [VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f64")
    return [builder.call(fused, [factors, vector, addend]) for vector, addend in zip(row, total, strict=True)]


def _vector_at(builder: Any, pointer: Any, k: int) -> Any:
    return builder.gep(builder.bitcast(pointer, VECTOR.as_pointer()), [_INDEX(k)])
