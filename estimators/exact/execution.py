"""Running a schedule, in any arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

import numpy as np

from ..core.inputs import Array
from ..core.limits import limits
from .kernels import SMALL_SIDE, subscripts, zero_diagonals
from .layout import Layout
from .program import Load, Source, Step
from .schedule import Schedule

_WARM_BYTES = 31 * 2**20  # just below 32 MiB, the most that glibc adapts to; untouched, so never resident
_CACHED_ENTRIES = 2**16  # in the largest tensor of a batch: half a MiB
_CACHED_SMALL_ENTRIES = 2**17  # the same for small items, whose loops run along the batch

T = TypeVar("T")
Loads = Mapping[Load, Array]  # each with a leading batch axis


class Arithmetic(Protocol[T]):
    """The operations of a program, on batches of tensors of type T."""

    def add(self, step: Step, first: T, second: T, overwrite: bool) -> T: ...

    def contract(self, step: Step, operands: Sequence[T], spare: int | None) -> T: ...

    def window(self, tensor: T, where: tuple[slice, ...]) -> T: ...

    def concatenate(self, parts: Sequence[T], axis: int) -> T: ...


def _view(Y: Array, load: Load, layout: Layout) -> Array:
    """What a step loads from each item, but for the zeros at equal indices."""
    if load.source == Source.ENTRIES:
        block = layout.block(Y, tuple(load.sorts[axis] for axis in load.pattern), load.channel)
        return np.einsum(subscripts((load.pattern,), tuple(range(len(load.sorts)))), block)
    shape = layout.shape(load.sorts)
    constant = np.eye(*shape, dtype=Y.dtype) if load.source == Source.IDENTITY else np.ones(shape, dtype=Y.dtype)
    return np.broadcast_to(constant, (len(Y), *shape))


def entries_read(Y: Array, schedule: Schedule, copy: Callable[[Array], Array] = np.ndarray.copy) -> Loads:
    """Copies of the tensors that the program loads, by default in the type of Y."""
    loads = {load: copy(_view(Y, load, schedule.layout)) for load in schedule.program.loads}
    for load, array in loads.items():
        if load.source != Source.IDENTITY:
            zero_diagonals(array, load.sorts)
    return loads


def batch_size(schedule: Schedule) -> int:
    """How many items to run at once: enough to spread the cost of a Python call, few enough to stay in cache."""
    if schedule.sliced:
        return 1
    cached_entries = _CACHED_SMALL_ENTRIES if schedule.layout.sizes[-1] <= SMALL_SIDE else _CACHED_ENTRIES
    in_cache = cached_entries // schedule.largest
    in_half_the_memory = int(limits().memory // (2 * schedule.bytes))
    return max(1, min(in_cache, in_half_the_memory))


def run(schedule: Schedule, arithmetic: Arithmetic[T], loads: Mapping[Load, T]) -> T:
    """The program's last step. The loads are left as they are."""
    # Once it has freed a large block, glibc keeps twice as much, and temporaries no longer fault in fresh pages.
    np.empty(min(schedule.bytes * batch_size(schedule), _WARM_BYTES), dtype=np.uint8)
    if not schedule.rows:
        return _Run(schedule, arithmetic).everything(loads)
    parts = []
    for start in range(0, schedule.layout.n, schedule.rows):
        rows = (slice(None), slice(start, start + schedule.rows))
        cut = {load: arithmetic.window(tensor, rows) for load, tensor in loads.items() if load.is_cut}
        parts.append(_Run(schedule, arithmetic).everything({**loads, **cut}))
    return arithmetic.concatenate(parts, axis=1)


class _Run(Generic[T]):
    def __init__(self, schedule: Schedule, arithmetic: Arithmetic[T]) -> None:
        self.schedule, self.steps, self.arithmetic = schedule, schedule.program.steps, arithmetic
        self.stored: dict[int, T] = {}

    def everything(self, loads: Mapping[Load, T]) -> T:
        """Compute the stored steps in order, freeing each after its last use, and return the last."""
        for number in self.schedule.order:
            step, freed = self.steps[number], self.schedule.freed_after[number]
            if step.load:
                self.stored[number] = loads[step.load]
            elif all(operand in self.stored for operand, _ in step.operands):
                numbers = [operand for operand, _ in step.operands]
                spent = [k in freed and numbers.count(k) == 1 and not self.steps[k].load for k in numbers]
                self.stored[number] = self.apply(step, [self.stored[k] for k in numbers], spent)
            else:
                self.stored[number] = self.part(number, ())
            for operand in freed:
                del self.stored[operand]
        return self.stored[len(self.steps) - 1]

    def apply(self, step: Step, operands: Sequence[T], spent: Sequence[bool]) -> T:
        """One step. The `spent` operands are needed no more, so their memory may take the result."""
        if step.weight is not None:
            return self.arithmetic.add(step, operands[0], operands[1], overwrite=spent[0])
        spare = [k for k, (_, indices) in enumerate(step.operands) if spent[k] and len(indices) == step.rank]
        return self.arithmetic.contract(step, operands, spare[0] if spare else None)

    def part(self, number: int, ranges: tuple[range, ...]) -> T:
        """A step with its first indices restricted to `ranges`."""
        if number in self.stored:
            where = (slice(None), *(slice(r.start, r.stop) for r in ranges))
            return self.arithmetic.window(self.stored[number], where)
        step = self.steps[number]
        ranges += tuple(map(range, self.schedule.sides[number][len(ranges) :]))
        slicing = self.schedule.slicing(number, tuple(map(len, ranges)))
        i, block = slicing.along, slicing.block
        if i is None:
            operands = [self.part(k, tuple(ranges[j] for j in indices)) for k, indices in step.operands]
            if len({ranges[axis] for axis in step.mirror}) > 1:  # a part off the diagonal is not symmetric
                step = replace(step, mirror=())
            return self.apply(step, operands, spent=[k not in self.stored for k, _ in step.operands])
        blocks = (ranges[i][start : start + block] for start in range(0, len(ranges[i]), block))
        parts = (self.part(number, (*ranges[:i], values, *ranges[i + 1 :])) for values in blocks)
        if i < step.rank:  # an axis of the result, whose parts lie side by side
            return self.arithmetic.concatenate(list(parts), axis=1 + i)
        # A summed index, whose parts add up.
        itself = number, tuple(range(step.rank))
        addition = Step(step.rank, operands=(itself, itself), weight=Fraction(1))
        total = next(parts)
        for part in parts:
            total = self.arithmetic.add(addition, total, part, overwrite=True)
        return total
