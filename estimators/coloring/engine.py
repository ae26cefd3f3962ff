"""Runs a family's program on arrays and colorings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, permutations, product
from typing import NamedTuple, TypeVar

import numpy as np

from ..core.inputs import Array
from ..core.integers import reduced
from ..core.limits import afford, limits
from ..core.threads import read_only, thread_count, thread_map
from ..families import Family
from . import kernels
from .indexing import Index, index_for
from .lanes import LANES
from .program import program_for
from .tables import ONES, ColorTable, Join, Leaf

Item = TypeVar("Item")
Result = TypeVar("Result")
_CHUNK_BYTES, _CHUNK_COST = 2**21, 2e8
_THREADED_FLOPS = 3e7


class Blocks(NamedTuple):
    data: Array
    starts: Array
    largest: int  # block


class Engine:
    """p_c for one family, n and number of colors; or its product with a vector at root `vector_at`."""

    def __init__(self, family: Family, n: int, colors: int, vector_at: int | None = None) -> None:
        self.family, self.n, self.colors = family, n, colors
        self.program = program_for(family, n, colors, vector_at)
        self.roots = family.roots - (vector_at is not None)
        self.cost = self.program.cost(n) + 400 * (n**self.roots + n)
        self.memory = self.program.memory(n) + 48 * (n**self.roots + n)
        self.chunk = max(int(min(_CHUNK_BYTES / self.memory, _CHUNK_COST / self.cost)), 1)  # jobs in one `run`
        self._last_layouts: tuple[Array, dict[ColorTable, tuple[Array, int, int]]] = np.empty(0), {}

    def afford(self, arrays: int, colorings: int) -> None:
        """Refuse to run this many colorings on each of this many arrays, if that is beyond the limits."""
        flops, memory = self._needs(arrays, colorings)
        if limits().allow(flops, memory):
            return
        if limits().allow(*self._needs(arrays, 1)):
            instead = f"use at most {int((limits().flops - self.program.index_cost) / self.cost / arrays):,} colorings"
        elif (
            self.roots == 2
            and arrays == 1
            and limits().allow(*Engine(self.family, self.n, self.colors, 1)._needs(1, 1))
        ):
            instead = "use color_coding_operator, a smaller length or n, or fewer colors"
        else:
            instead = f"use a smaller length, width{', batch' * (arrays > 1)} or n, or fewer colors"
        job = f"color coding {self.family} at n = {self.n} with {self.colors} colors"
        afford(job, flops=flops, memory=memory, instead=instead)

    def _needs(self, arrays: int, colorings: int) -> tuple[float, float]:
        program, n = self.program, self.n
        each = 8 * (sum(n**leaf.arity for leaf in program.leaves if leaf.is_a_copy) + 2 * n**self.roots)
        return program.index_cost + arrays * colorings * self.cost, self.memory + program.index_bytes + arrays * each

    def beats(self, other: "Engine", times: int) -> bool:
        """Whether one run fits in memory and costs less than this many runs of the other."""
        return self.cost < times * other.cost and limits().allow(memory=self.memory + self.program.index_bytes)

    @cached_property
    def index(self) -> Index:
        return index_for(self.program)

    def sources(self, Y: Array) -> dict[ColorTable, Array]:
        """What each leaf but the vector's reads, with its axes in order, from a batch of Y along the first axis."""
        sources: dict[ColorTable, Array] = {}
        for leaf in self.program.leaves:
            if isinstance(leaf.source, tuple):
                sources[leaf] = np.ascontiguousarray(_block_sums(Y, leaf)).reshape(len(Y), self.n**leaf.arity)
            elif leaf.source == ONES:
                sources[leaf] = np.ones((1, self.n))
        return sources

    def map(self, function: Callable[[Item], Result], chunks: Iterable[Item]) -> Iterator[Result]:
        """`map` on as many threads as memory allows, for a function that calls `run`."""
        _ = self.index
        room = limits().memory - self.program.index_bytes
        return thread_map(function, chunks, most=int(min(max(room / self.memory, 1), 64)))

    def run(
        self,
        sources: Mapping[ColorTable, Array],
        which: Array,
        colorings: Array,
        weights: Sequence[float],
        modulus: int = 0,
    ) -> Array:
        """For each job, the weighted sum of the outputs on array which[job] and colorings[job], as a flat row."""
        jobs, n, q, index = len(colorings), self.n, self.colors, self.index
        members = np.argsort(colorings, axis=1, kind="stable")
        sizes = np.bincount((colorings + q * np.arange(jobs)[:, None]).ravel(), minlength=jobs * q).reshape(jobs, q)
        result = np.zeros((jobs, n**self.roots))
        held: dict[ColorTable, Blocks] = {}

        def transfer(dense: Array, rows: Array, table: ColorTable, axes: Sequence[int], weight: float) -> None:
            (data, starts, largest), flat = held[table], dense.reshape(-1)
            source, target = (data, flat) if weight else (flat, data)
            strides = np.array([n ** (table.arity - 1 - axis) for axis in axes], np.int64)
            where = rows * dense.shape[1], strides, members, sizes, index.assignments[table], starts, largest
            kernels.transfer(read_only(source), target, *where, weight)

        for table, (starts, largest, entries) in self._layouts(sizes).items():
            held[table] = Blocks(np.empty(entries + LANES), starts, largest)
            held[table].data[entries:] = 0
            if isinstance(table, Join):
                self._join(table, sizes, held)
            else:
                transfer(sources[table], which * (len(sources[table]) > 1), table, range(table.arity), 0.0)
            reduced(held[table].data, modulus)
            for output, weight in zip(self.program.outputs, weights, strict=True):
                if output.operand.table is table and weight:
                    roots = output.operand.vertices
                    for axes in (roots, roots[::-1]) if table.twins else (roots,):
                        transfer(result, np.arange(jobs), table, axes, float(weight))
                    reduced(result, modulus)
            for old in self.program.spent[table]:
                del held[old]
        return result

    def _layouts(self, sizes: Array) -> dict[ColorTable, tuple[Array, int, int]]:
        """Each table's starts, largest block and entries. The last answer is kept: balanced colorings share it."""
        known, layouts = self._last_layouts
        if not np.array_equal(sizes, known):
            layouts = {}
            for table in self.program.tables:
                blocks = sizes[:, self.index.assignments[table]].prod(axis=2)
                lengths = blocks * table.sets(self.colors)
                ends = lengths.cumsum().reshape(lengths.shape)
                layouts[table] = ends - lengths, int(blocks.max()), int(ends[-1, -1])
            self._last_layouts = sizes, layouts
        return layouts

    def _join(self, join: Join, sizes: Array, held: Mapping[ColorTable, Blocks]) -> None:
        index, left, right, out = self.index.joins[join], held[join.left.table], held[join.right.table], held[join]
        tables = (*left[:2], *index.left), (*right[:2], *index.right), (*out[:2], *index.out)
        largest, sets = (left.largest, right.largest), join.sets(self.colors)
        arguments = sizes, index.assignments, join.groups, *index.layouts, largest, sets, *tables
        parts = thread_count() if len(sizes) * join.flops(self.n, self.colors) > _THREADED_FLOPS else 1
        list(thread_map(lambda part: kernels.join(*arguments, part, parts), range(parts)))


def _block_sums(Y: Array, leaf: Leaf) -> Array:
    """Y summed over the orders of the slots within each block, on the leaf's axes."""
    assert isinstance(leaf.source, tuple)
    slots = iter(leaf.slots)
    blocks = [list(islice(slots, size)) for size in leaf.source]
    orders = product(*map(permutations, blocks))
    first, *others = (np.einsum(Y, [..., *chain(*order)], [..., *range(leaf.arity)]) for order in orders)
    total = first.copy() if others else first
    for other in others:
        total += other
    return total
