"""Runs a family's program on arrays and colorings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from ..families import Family
from ..inputs import Array
from ..integers import reduced
from ..limits import afford, limits
from ..threads import read_only, thread_map
from . import kernels
from .indexing import Index, index_for
from .program import program_for
from .tables import ONES, VECTOR, Join, Leaf, Source, Table

Item, Result = TypeVar("Item"), TypeVar("Result")
Sources = Mapping[Source, Array]  # each with a row for each member of the batch
_CHUNK_BYTES, _CHUNK_COST = 2**21, 2e8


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

    def afford(self, jobs: int, batch: int = 1) -> None:
        """Refuse `jobs` runs on a batch of arrays if they are beyond the limits."""
        flops, fixed = limits().flops, self.program.index_cost
        summed = sum(isinstance(source, tuple) and source != () for source in self._sources)
        memory = (
            self.memory
            + self.program.index_bytes
            + 8 * batch * (summed * self.n**self.family.order + 2 * self.n**self.roots)
        )
        fitting = int(max(flops - fixed, 0) / self.cost / batch) if limits().allow(memory=memory) else 0
        instead = (
            f"use at most {fitting:,} colorings"
            if fitting and jobs > batch
            else "use a smaller length, width or n, or fewer colors"
        )
        afford(
            f"color coding {self.family} at n = {self.n}, with {self.colors} colors and {jobs:,} coloring{'s' * (jobs != 1)},",
            flops=fixed + jobs * self.cost,
            memory=memory,
            instead=instead + (", or color_coding_operator" if self.roots == 2 else ""),
        )

    @cached_property
    def index(self) -> Index:
        return index_for(self.program)

    @cached_property
    def _sources(self) -> set[Source]:
        return {table.source for table in self.program.tables if isinstance(table, Leaf)}

    def sources(self, Y: Array) -> dict[Source, Array]:
        """The arrays that the leaves read, from a batch of Y along the first axis."""
        sources: dict[Source, Array] = {ONES: np.ones((1, self.n))}
        for sizes in self._sources:
            if isinstance(sizes, tuple):
                sources[sizes] = np.ascontiguousarray(_block_sums(Y, sizes)).reshape(len(Y), self.n**self.family.order)
        return sources

    def map(self, function: Callable[[Item], Result], chunks: Iterable[Item]) -> Iterator[Result]:
        """`map` on as many threads as memory allows, for a function that calls `run`."""
        _ = self.index
        room = limits().memory - self.program.index_bytes
        return thread_map(function, chunks, most=int(min(max(room / self.memory, 1), 64)))

    def run(
        self,
        sources: Sources,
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
        held: dict[Table, Blocks] = {}

        def transfer(dense: Array, rows: Array, table: Table, slots: Sequence[int], weight: float) -> None:
            strides = np.zeros(table.arity, np.int64)
            for place, axis in enumerate(reversed(slots)):
                strides[axis] += n**place
            (data, starts, _), flat = held[table], dense.reshape(-1)
            source, target = (data, flat) if weight else (flat, data)
            where = rows * dense.shape[1], strides, members, sizes, index.assignments[table], starts
            kernels.transfer(read_only(source), target, *where, weight)

        for table in self.program.tables:
            block = sizes[:, index.assignments[table]].prod(axis=2)
            lengths = block * table.sets(q)
            ends = lengths.cumsum().reshape(block.shape)
            data = (np.empty if isinstance(table, Leaf) else np.zeros)(ends[-1, -1])
            held[table] = Blocks(data, ends - lengths, int(block.max()))
            if isinstance(table, Leaf):
                source = sources[table.source]
                transfer(source, which if len(source) > 1 else np.zeros_like(which), table, table.slots, 0.0)
            elif isinstance(table, Join):
                step = index.joins[table]
                left, right, out = held[table.left.table], held[table.right.table], held[table]
                kernels.join(
                    sizes,
                    step.assignments,
                    table.groups,
                    *step.layouts,
                    (left.largest, right.largest, out.largest),
                    (left.data, left.starts, *step.left),
                    (right.data, right.starts, *step.right),
                    (out.data, out.starts, *step.out),
                )
            reduced(data, modulus)
            for output, weight in zip(self.program.outputs, weights, strict=True):
                if output.operand.table is table and weight:
                    slots = [output.operand.vertices.index(root) for root in range(self.roots)]
                    for order in (slots, slots[::-1])[: 1 + bool(table.twins)]:
                        transfer(result, np.arange(jobs), table, order, float(weight))
                    reduced(result, modulus)
            for old in self.program.spent[table]:
                del held[old]
        return result


def _block_sums(Y: Array, sizes: tuple[int, ...]) -> Array:
    first = 1
    for size in sizes:
        for last in range(first + 1, first + size):
            Y = sum((Y.swapaxes(axis, last) for axis in range(first, last)), start=Y)
        first += size
    return Y
