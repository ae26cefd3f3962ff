"""Where a model's entries stand in the array of its data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, permutations

import numpy as np

from ..core.inputs import Array
from .noise import Index
from .spiked import KEPT_ENTRIES, symmetric_layout

Sorts = tuple[str, ...]  # of an entry's indices


@dataclass(frozen=True, eq=False)
class Block:
    """Entries of one kind, each of which is drawn once."""

    kind: Sorts
    index: Index  # an array for each axis of the data
    vertices: Index  # an array for each sort in `kind`, in that order, which counts from the start of the sort
    places: Array | None = None  # among all the entries that are drawn

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(i.shape for i in self.index))


class TableLayout:
    """An axis for each sort."""

    def __init__(self, sizes: Mapping[str, int], kind: Sorts) -> None:
        index = tuple(np.indices(tuple(sizes.values()), sparse=True))
        of_sort = dict(zip(sizes, index, strict=True))
        self.blocks = [Block(kind, index, vertices=tuple(of_sort[sort] for sort in kind))]

    def assemble(self, drawn: Iterable[Array], leading: tuple[int, ...]) -> Array:
        """The data, from the entries of each block."""
        (table,) = drawn
        return np.array(table, dtype=float)


class SquareLayout:
    """Every axis runs over all vertices, sort after sort. What belongs to no block is 0."""

    def __init__(self, sizes: Sequence[tuple[str, int]], kinds: Sequence[Sorts], ordered: bool) -> None:
        sorts, counts = zip(*sizes, strict=True)
        side, order = sum(counts), len(kinds[0])
        if ordered:
            index = tuple(np.indices((side,) * order, dtype=np.int32).reshape(order, -1))
            self.position = np.arange(side**order).reshape((side,) * order)
        else:
            index, self.position = symmetric_layout(side, order)
        self.count = len(index[0])
        is_distinct = np.logical_and.reduce([i != j for i, j in combinations(index, 2)])
        start = dict(zip(sorts, np.cumsum([0, *counts[:-1]]).tolist(), strict=True))
        size = dict(sizes)

        self.blocks = []
        for kind in kinds:
            for axes in sorted(set(permutations(kind))) if ordered else [sorted(kind, key=sorts.index)]:
                is_inside = [(start[s] <= i) & (i < start[s] + size[s]) for i, s in zip(index, axes, strict=True)]
                places = np.flatnonzero(np.logical_and.reduce([is_distinct, *is_inside]))
                chosen = tuple(i[places] for i in index)
                vertices = tuple(chosen[axis] - start[axes[axis]] for axis in arrangement(axes, kind))
                self.blocks.append(Block(kind, chosen, vertices, places))

    def assemble(self, drawn: Iterable[Array], leading: tuple[int, ...]) -> Array:
        """The data, from the entries of each block."""
        entries = np.zeros((*leading, self.count))
        for block, values in zip(self.blocks, drawn, strict=True):
            entries[..., block.places] = values
        return np.take(entries, self.position, axis=-1)


_kept_layout = lru_cache(maxsize=16)(SquareLayout)


def is_table(sorts: Iterable[str], kinds: Sequence[Sorts]) -> bool:
    """Whether the only entries are those with one index of each sort."""
    return len(kinds) == 1 and sorted(kinds[0]) == sorted(sorts)


def layout_of(sizes: Mapping[str, int], kinds: Sequence[Sorts], ordered: bool) -> TableLayout | SquareLayout:
    if is_table(sizes, kinds):
        return TableLayout(sizes, kinds[0])
    is_small = sum(sizes.values()) ** len(kinds[0]) <= KEPT_ENTRIES
    return (_kept_layout if is_small else SquareLayout)(tuple(sizes.items()), tuple(kinds), ordered)


def arrangement(axes: Sequence[str], kind: Sorts) -> list[int]:
    """For each sort in `kind`, its axis. Axes of one sort keep their order."""
    of_sort = {sort: iter([axis for axis, s in enumerate(axes) if s == sort]) for sort in kind}
    return [next(of_sort[sort]) for sort in kind]
