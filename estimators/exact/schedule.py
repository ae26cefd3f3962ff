"""When each step of a program is computed and freed at a given n, which steps run in slices, and what that costs."""

from math import prod
from typing import NamedTuple

from .layout import Layout
from .networks import PASS, Indices
from .program import Load, TensorProgram

_TEMPORARIES = 3  # copies of its largest tensor that a step may make


class Slicing(NamedTuple):
    """How to compute part of a step: at once if `along` is None, else `block` values of that index at a time."""

    flops: int
    entries: int  # held at once, beside the stored steps
    along: int | None = None
    block: int = 0


class Schedule:
    """Steps of rank up to `stored` are kept whole until their last use.

    The others never exist whole: a step that needs one recomputes it in slices of at most `slice_entries` entries.
    A program with cut loads is instead run whole for `rows` values of its first root at a time.
    """

    def __init__(self, program: TensorProgram, layout: Layout, stored: int, slice_entries: int) -> None:
        self.program, self.layout, self.stored, self.slice_entries = program, layout, stored, slice_entries
        self._slicings: dict[tuple[int, Indices], Slicing] = {}
        steps = program.steps
        self.rows = self._rows_at_a_time()
        self.root_sorts = program.spread(lambda load: load.sorts)[-1][: steps[-1].rank]
        self.sides = program.spread(self._shape)  # of each step's indices, kept or summed
        volumes = [prod(sides[: step.rank]) for step, sides in zip(steps, self.sides, strict=True)]
        self.order = [number for number, step in enumerate(steps) if step.rank <= stored]
        self.sliced = len(self.order) < len(steps)

        reads: list[set[int]] = []  # the stored steps that each step needs, directly or through unstored ones
        for step in steps:
            needed: set[int] = set()
            for operand, _ in step.operands:
                needed |= {operand} if steps[operand].rank <= stored else reads[operand]
            reads.append(needed)
        last_use = {k: number for number in self.order for k in reads[number]}
        self.freed_after = {number: [k for k in reads[number] if last_use[k] == number] for number in self.order}

        self.flops = self.entries = 0
        live = sum(volumes[k] for k, step in enumerate(steps) if step.load)  # the loads are held throughout
        for number in self.order:
            slicing = self.slicing(number, self.sides[number])
            self.flops += slicing.flops
            self.entries = max(self.entries, live + slicing.entries)
            if steps[number].operands:
                live += volumes[number]
            live -= sum(volumes[k] for k in self.freed_after[number] if steps[k].operands)
        if self.rows:
            self.sliced = True
            self.flops *= (layout.n + self.rows - 1) // self.rows
            self.entries += (len(program.loads) + 2) * layout.n**2  # the whole loads, and the result twice
        self.bytes = 8 * self.entries  # at the peak
        self.largest = max(volumes[number] for number in self.order)

    def _rows_at_a_time(self) -> int | None:
        """As many as keep the largest step within a slice; None if the program is not cut, or need not be."""
        if not any(load.is_cut for load in self.program.loads):
            return None
        one_row = self.layout.n ** (max(step.rank for step in self.program.steps) - 1)
        rows = max(1, self.slice_entries // one_row)
        return rows if rows < self.layout.n else None

    def _shape(self, load: Load) -> Indices:
        shape = self.layout.shape(load.sorts)
        return (self.rows, *shape[1:]) if load.is_cut and self.rows else shape

    def slicing(self, number: int, sizes: Indices) -> Slicing:
        """The cheapest way to compute a step whose indices run over ranges of these sizes."""
        if (number, sizes) not in self._slicings:
            self._slicings[number, sizes] = self._cheapest(number, sizes)
        return self._slicings[number, sizes]

    def _cheapest(self, number: int, sizes: Indices) -> Slicing:
        steps = self.program.steps
        step, output = steps[number], prod(sizes[: steps[number].rank])
        volumes = [prod(sizes[i] for i in indices) for _, indices in step.operands]
        unstored = [
            (volume, operand, indices)
            for volume, (operand, indices) in zip(volumes, step.operands, strict=True)
            if steps[operand].rank > self.stored
        ]
        if unstored:
            volume, _, indices = max(unstored)
            if volume > self.slice_entries:
                return min(self._along(i, number, sizes, volume) for i in indices if sizes[i] > 1)
        flops = 2 * prod(sizes) + PASS * output if step.is_matrix_product else PASS * prod(sizes)
        held = peak = 0
        for volume, operand, indices in unstored:
            kept = tuple(sizes[i] for i in indices)
            summed = self.sides[operand][len(indices) :]
            part = self.slicing(operand, kept + summed)
            flops += part.flops
            peak = max(peak, held + part.entries)
            held += volume
        temporaries = _TEMPORARIES * max([output, *volumes])
        return Slicing(flops, max(peak, held + temporaries))

    def _along(self, i: int, number: int, sizes: Indices, volume: int) -> Slicing:
        """Cut index i into blocks, so that an operand of `volume` entries comes in slices."""
        rank = self.program.steps[number].rank
        output = prod(sizes[:rank])
        block = max(1, self.slice_entries * sizes[i] // volume)
        count = (sizes[i] + block - 1) // block
        part = self.slicing(number, (*sizes[:i], block, *sizes[i + 1 :]))
        passes = count if i >= rank else 1  # the parts of a summed index are added up, and others put side by side
        return Slicing(count * part.flops + passes * PASS * output, part.entries + 2 * output, along=i, block=block)
