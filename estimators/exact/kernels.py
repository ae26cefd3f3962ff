"""One step of a program on NumPy arrays, whose first axis is the batch."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import prod
from string import ascii_letters
from typing import Any

import numpy as np

from ..core.inputs import Array
from .networks import Indices
from .program import Step

# Up to this side, one BLAS call for each item is slower than loops that run along the batch.
SMALL_SIDE, _LONG_BATCH = 10, 24
_LONG_SUM = 1000  # a sum with more terms goes in two stages, so that fewer roundings pile up
# A symmetric product is cut into strips of at least so many rows and multiplications, so that BLAS keeps its speed.
_STRIP_ROWS, _STRIP_VOLUME = 16, 2**21
_MOST_STRIPS = 10


def batched(array: Array) -> Array:
    """A float copy to compute with. Many small items are laid out with the batch innermost."""
    if array.ndim > 1 and max(array.shape[1:]) <= SMALL_SIDE and len(array) >= _LONG_BATCH:
        return np.moveaxis(np.array(np.moveaxis(array, 0, -1), dtype=float, order="C"), -1, 0)
    return np.array(array, dtype=float, order="C")


def per_item(values: Array, like: Array) -> Array:
    """One value for each item, shaped to broadcast against `like`."""
    return values.reshape((-1,) + (1,) * (like.ndim - 1))


def zero_diagonals(array: Array, sorts: Indices = ()) -> Array:
    """Set to zero, in place, the entries of each item that have two equal indices; given `sorts`, of one sort."""
    for last in range(2, array.ndim):
        for first in range(1, last):
            if not sorts or sorts[first - 1] == sorts[last - 1]:
                every = np.arange(array.shape[last])
                array[tuple(every if axis in (first, last) else slice(None) for axis in range(array.ndim))] = 0
    return array


@lru_cache(maxsize=4096)
def subscripts(inputs: tuple[Indices, ...], output: Indices) -> str:
    """For `einsum`, with Z for the batch."""
    *operands, result = ("Z" + "".join(ascii_letters[i] for i in indices) for indices in (*inputs, output))
    return f"{','.join(operands)}->{result}"


@lru_cache(maxsize=4096)
def _alignment(indices: Indices, rank: int) -> tuple[Indices, tuple[Any, ...]]:
    order = (0, *(1 + indices.index(i) for i in sorted(indices)))
    return order, (slice(None), *(slice(None) if i in indices else None for i in range(rank)))


def aligned(array: Array, indices: Indices, rank: int) -> Array:
    """A view in which index i is axis i + 1, of length one if the array lacks it."""
    order, widen = _alignment(indices, rank)
    return array.transpose(order)[widen]


def add(step: Step, first: Array, second: Array, weight: Any, overwrite: bool) -> Array:
    """first + weight * second, in the memory of `first` if `overwrite` is set."""
    (_, left), (_, right) = step.operands
    first, second = aligned(first, left, step.rank), aligned(second, right, step.rank)
    if isinstance(weight, float) and abs(weight) == 1:
        combine = np.add if weight > 0 else np.subtract
        return combine(first, second, out=first if overwrite else None)
    second = second * weight
    return np.add(first, second, out=first if overwrite else second)


def contract(step: Step, arrays: Sequence[Array], spare: int | None = None) -> Array:
    """The product of one or two operands, summed over the indices that the step does not keep.

    The operand with the number `spare` has the shape of the result, and may be overwritten.
    """
    inputs = tuple(indices for _, indices in step.operands)
    if step.indices > 2 and len(arrays) == 2 and not step.is_matrix_product and not _has_batch_innermost(arrays[0]):
        arrays = [_laid_out_like(arrays[k], inputs[k], arrays[1 - k], inputs[1 - k]) for k in range(2)]
    if step.indices == step.rank:
        views = [aligned(array, indices, step.rank) for array, indices in zip(arrays, inputs, strict=True)]
        out = views[spare] if spare is not None else None
        return np.multiply(views[0], views[1] if len(views) > 1 else 1.0, out=out)
    if step.is_matrix_product and not _has_batch_innermost(arrays[0]):
        return _matrix_product(arrays, inputs, step.rank, step.mirror)
    summands, chain = sum_lengths(step, arrays[0])
    if chain < summands:
        return np.einsum(subscripts(inputs, tuple(range(step.rank + 1))), *arrays).sum(axis=-1)
    return np.einsum(subscripts(inputs, tuple(range(step.rank))), *arrays)


def _laid_out_like(array: Array, indices: Indices, other: Array, its_indices: Indices) -> Array:
    """A matrix in the memory order of a larger operand, so that the long loop reads both in a row."""
    if len(indices) != 2 or not set(indices) < set(its_indices):
        return array
    slow, fast = (other.strides[1 + its_indices.index(i)] for i in indices)
    return np.ascontiguousarray(array) if slow > fast else np.ascontiguousarray(array.swapaxes(1, 2)).swapaxes(1, 2)


def _has_batch_innermost(array: Array) -> bool:
    return len(array) > 1 and array.strides[0] == array.itemsize


def sum_lengths(step: Step, first: Array) -> tuple[int, int]:
    """The summands in an entry of a contraction, and the most additions one goes through: long sums have stages."""
    sides = {i: side for i, side in zip(step.operands[0][1], first.shape[1:], strict=True) if i >= step.rank}
    summands = prod(sides.values())
    if summands <= _LONG_SUM or step.is_matrix_product:
        return summands, summands
    return summands, min(summands, summands // sides[step.rank] + sides[step.rank])


def _matrix_product(arrays: Sequence[Array], inputs: Sequence[Indices], rank: int, mirror: Indices) -> Array:
    """By BLAS: each operand becomes a stack of matrices, its own indices by the summed ones."""
    size: dict[int, int] = {}
    stride: dict[int, int] = {}
    for array, indices in sorted(zip(arrays, inputs, strict=True), key=lambda pair: pair[0].size):
        size.update(zip(indices, array.shape[1:], strict=True))
        stride.update(zip(indices, array.strides[1:], strict=True))
    # Taking the indices in the memory order of the larger operand usually spares it a copy.
    order = sorted(size, key=lambda i: -stride[i])
    stacked = [i for i in order if i < rank and i in inputs[0] and i in inputs[1]]
    summed = [i for i in order if i >= rank]
    own = [[i for i in order if i in indices and i not in other] for indices, other in (inputs, inputs[::-1])]
    matrices = []
    for array, indices, rows in zip(arrays, inputs, own, strict=True):
        view = array.transpose(0, *(1 + indices.index(i) for i in stacked + rows + summed))
        view = view.reshape(*view.shape[: 1 + len(stacked)], prod(size[i] for i in rows), -1)
        suits_blas = view.itemsize in view.strides[-2:]  # its rows or its columns are contiguous
        matrices.append(view if suits_blas else np.ascontiguousarray(view))
    if own[0] > own[1]:  # so that a matrix comes out in row-major order
        matrices, own = matrices[::-1], own[::-1]
    axes = (*stacked, *own[0], *own[1])
    # NumPy itself does half the work for a matrix times its own transpose.
    if mirror and set(mirror) == {own[0][0], own[1][0]} and arrays[0] is not arrays[1]:
        result = _symmetric_product(matrices[0], matrices[1], side=size[mirror[0]])
    else:
        result = matrices[0] @ matrices[1].swapaxes(-1, -2)
    return aligned(result.reshape(-1, *(size[i] for i in axes)), axes, rank)


def _symmetric_product(left: Array, right: Array, side: int) -> Array:
    """left @ right', which has side x side blocks, of which (i, j) equals (j, i). Only a triangle is multiplied."""
    *stack, rows, summands = left.shape
    columns = right.shape[-2]
    height, width = rows // side, columns // side  # of a block
    strips = max(1, min(_MOST_STRIPS, side // _STRIP_ROWS, rows * summands * columns // _STRIP_VOLUME))
    result = np.empty((*stack, rows, columns), dtype=left.dtype)
    blocks = result.reshape(*stack, side, height, side, width)
    for start, stop in pairwise(side * k // strips for k in range(strips + 1)):
        below, strip = slice(start * height, None), slice(start * width, stop * width)
        np.matmul(left[..., below, :], right[..., strip, :].swapaxes(-1, -2), out=result[..., below, strip])
        blocks[..., start:stop, :, stop:, :] = blocks[..., stop:, :, start:stop, :].swapaxes(-2, -4)
    return result
