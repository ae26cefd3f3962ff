"""Runs a family's program on arrays and colorings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, permutations, product
from typing import NamedTuple, TypeVar

import numpy as np

from ..core.inputs import Array
from ..core.integers import reduced
from ..core.limits import afford, limits
from ..core.threads import MOST_THREADS, read_only, thread_count, thread_map
from ..families import Family
from . import kernels
from .indexing import Index, index_for
from .lanes import LANES
from .program import program_for
from .tables import ONES, ColorTable, Join, Leaf

Item = TypeVar("Item")
Result = TypeVar("Result")
# Small jobs share a call, up to what stays in cache and takes a few milliseconds.
_CHUNK_BYTES, _CHUNK_COST = 2**21, 2e8
_THREADED_FLOPS = 3e7  # a join with fewer operations does not repay waking threads
_RESULT_FLOPS, _RESULT_BYTES = 400, 48  # charged for each entry of a result or a coloring: drawing, sorting, averaging
_FILL = 0.0  # the weight at which `kernels.transfer` fills a table, instead of adding it to the result


class Blocks(NamedTuple):
    """The values of one table, for some jobs."""

    data: Array
    starts: Array  # by job and assignment
    largest: int  # the entries of its largest block


class Engine:
    """p_c for one family, n and number of colors; or its product with a vector at root `vector_at`."""

    def __init__(self, family: Family, n: int, colors: int, vector_at: int | None = None) -> None:
        self.family, self.n, self.colors = family, n, colors
        self.program = program_for(family, n, colors, vector_at)
        self.roots = family.roots if vector_at is None else family.roots - 1  # the axes of the result
        entries = n**self.roots + n
        self.cost = self.program.cost(n) + _RESULT_FLOPS * entries
        self.memory = self.program.memory(n) + _RESULT_BYTES * entries
        self.chunk = max(int(min(_CHUNK_BYTES / self.memory, _CHUNK_COST / self.cost)), 1)  # jobs in one `run`
        self._last_layouts: tuple[Array, dict[ColorTable, tuple[Array, int, int]]] = np.empty(0), {}

    def afford(self, arrays: int, colorings: int) -> None:
        """Refuse to run this many colorings on each of this many arrays, if that is beyond the limits."""
        flops, memory = self._needs(arrays, colorings)
        if limits().allow(flops, memory):
            return
        job = f"color coding {self.family} at n = {self.n} with {self.colors} colors"
        afford(job, flops=flops, memory=memory, instead=self._advice(arrays))

    def _advice(self, arrays: int) -> str:
        """What would fit, after a refusal."""
        if limits().allow(*self._needs(arrays, colorings=1)):
            most = int((limits().flops - self.program.index_cost) / self.cost / arrays)
            return f"use at most {most:,} colorings"
        if arrays > 1:
            return "use a smaller length, width, batch or n, or fewer colors"
        if self.roots == 2:
            operator = Engine(self.family, self.n, self.colors, vector_at=1)
            if limits().allow(*operator._needs(arrays=1, colorings=1)):
                return "use color_coding_operator, a smaller length or n, or fewer colors"
        return "use a smaller length, width or n, or fewer colors"

    def _needs(self, arrays: int, colorings: int) -> tuple[float, float]:
        """Operations and bytes."""
        program, n = self.program, self.n
        copied = sum(n**leaf.arity for leaf in program.leaves if leaf.is_a_copy)
        each_array = 8 * (copied + 2 * n**self.roots)  # with a mean and a spread
        flops = program.index_cost + arrays * colorings * self.cost
        return flops, self.memory + program.index_bytes + arrays * each_array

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
        _ = self.index  # made now, and not by each thread
        room = limits().memory - self.program.index_bytes
        fitting = max(room / self.memory, 1)
        return thread_map(function, chunks, most=int(min(fitting, MOST_THREADS)))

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
        job_colors = colorings + q * np.arange(jobs)[:, None]  # so that one count serves all jobs
        sizes = np.bincount(job_colors.ravel(), minlength=jobs * q).reshape(jobs, q)
        result = np.zeros((jobs, n**self.roots))
        held: dict[ColorTable, Blocks] = {}

        def transfer(table: ColorTable, dense: Array, *, rows: Array, axes: Sequence[int], weight: float) -> None:
            """Fill a table from dense[rows], or add it there. Its axis k is the dense axis axes[k]."""
            blocks, flat = held[table], dense.reshape(-1)
            source, target = (flat, blocks.data) if weight == _FILL else (blocks.data, flat)
            kernels.transfer(
                read_only(source),
                target,
                bases=rows * dense.shape[1],
                strides=np.array([n ** (table.arity - 1 - axis) for axis in axes], np.int64),
                members=members,
                sizes=sizes,
                assignments=index.assignments[table],
                starts=blocks.starts,
                largest=blocks.largest,
                weight=weight,
            )

        for table, (starts, largest, entries) in self._layouts(sizes).items():
            held[table] = Blocks(np.empty(entries + LANES), starts, largest)
            held[table].data[entries:] = 0
            if isinstance(table, Join):
                self._join(table, sizes, held)
            else:
                rows = which if len(sources[table]) > 1 else np.zeros(jobs, np.int64)  # one array serves every job
                transfer(table, sources[table], rows=rows, axes=range(table.arity), weight=_FILL)
            reduced(held[table].data, modulus)
            for output, weight in zip(self.program.outputs, weights, strict=True):
                if output.operand.table is table and weight:
                    roots = output.operand.vertices
                    orders = (roots, roots[::-1]) if table.twins else (roots,)  # of twin roots, one half is stored
                    for axes in orders:
                        transfer(table, result, rows=np.arange(jobs), axes=axes, weight=float(weight))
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
        """Fill the join's blocks from those of its operands."""
        index = self.index.joins[join]
        left, right, out = held[join.left.table], held[join.right.table], held[join]
        is_large = len(sizes) * join.flops(self.n, self.colors) > _THREADED_FLOPS
        parts = thread_count() if is_large else 1

        def fill(part: int) -> None:
            kernels.join(
                sizes,
                index.assignments,
                groups=join.groups,
                left_layout=index.left_layout,
                right_layout=index.right_layout,
                largest=(left.largest, right.largest),
                out_sets=join.sets(self.colors),
                left=(left.data, left.starts, *index.left),
                right=(right.data, right.starts, *index.right),
                out=(out.data, out.starts, *index.out),
                part=part,
                parts=parts,
            )

        list(thread_map(fill, range(parts)))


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
