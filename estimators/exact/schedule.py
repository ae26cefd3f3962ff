"""When each step of a program is computed and freed at a given n, which steps run in slices, and what that costs."""

from math import prod
from typing import NamedTuple

from .networks import PASS, Indices
from .program import TensorProgram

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
    """

    def __init__(self, program: TensorProgram, n: int, stored: int, slice_entries: int) -> None:
        self.program, self.n, self.stored, self.slice_entries = program, n, stored, slice_entries
        self._slicings: dict[tuple[int, Indices], Slicing] = {}
        steps = program.steps
        self.order = [number for number, step in enumerate(steps) if step.rank <= stored]
        self.sliced = len(self.order) < len(steps)

        reads: list[set[int]] = []
        for step in steps:
            reads.append({k for o, _ in step.operands for k in ({o} if steps[o].rank <= stored else reads[o])})
        last_use = {k: number for number in self.order for k in reads[number]}
        self.freed_after = {number: [k for k in reads[number] if last_use[k] == number] for number in self.order}

        self.flops = self.entries = 0
        live = sum(n**step.rank for step in steps if not step.operands)
        for number in self.order:
            slicing = self.slicing(number, (n,) * steps[number].indices)
            self.flops += slicing.flops
            self.entries = max(self.entries, live + slicing.entries)
            live += n ** steps[number].rank * bool(steps[number].operands)
            live -= sum(n ** steps[k].rank for k in self.freed_after[number] if steps[k].operands)
        self.largest = n ** max(steps[number].rank for number in self.order)

    def slicing(self, number: int, sizes: Indices) -> Slicing:
        """The cheapest way to compute a step whose indices run over ranges of these sizes."""
        if (number, sizes) not in self._slicings:
            self._slicings[number, sizes] = self._cheapest(number, sizes)
        return self._slicings[number, sizes]

    def _cheapest(self, number: int, sizes: Indices) -> Slicing:
        steps = self.program.steps
        step, output = steps[number], prod(sizes[: steps[number].rank])
        volumes = [prod(sizes[i] for i in indices) for _, indices in step.operands]
        streamed = [(v, *o) for v, o in zip(volumes, step.operands, strict=True) if steps[o[0]].rank > self.stored]
        if streamed and max(streamed)[0] > self.slice_entries:
            volume, _, indices = max(streamed)
            options = []
            for i in (i for i in indices if sizes[i] > 1):
                block = max(1, self.slice_entries * sizes[i] // volume)
                part, count = self.slicing(number, (*sizes[:i], block, *sizes[i + 1 :])), -(-sizes[i] // block)
                joining = PASS * output * (count if i >= step.rank else 1)
                options.append(Slicing(count * part.flops + joining, part.entries + 2 * output, i, block))
            return min(options)
        flops = 2 * prod(sizes) + PASS * output if step.is_matrix_product else PASS * prod(sizes)
        held, peak = 0, 0
        for volume, operand, indices in streamed:
            inner = (*(sizes[i] for i in indices), *(self.n,) * (steps[operand].indices - len(indices)))
            part = self.slicing(operand, inner)
            flops, peak, held = flops + part.flops, max(peak, held + part.entries), held + volume
        return Slicing(flops, max(peak, held + _TEMPORARIES * max([output, *volumes])))
