"""Every copy of a family in [n], and the polynomial as the literal sum over them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise, permutations, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from estimators.core.inputs import Array
from estimators.families import Family
from estimators.families.walks import Walks

Edge = tuple[int, ...]  # sorted, if the family is unordered
Copy = frozenset[Edge]


class Entry(NamedTuple):
    """One value in the data."""

    channel: int
    edge: Edge


class Placed(NamedTuple):
    """A copy in full: its vertices, which need not lie on edges, and each entry as often as it occurs."""

    vertices: frozenset[int]
    entries: tuple[Entry, ...]


def copies(family: Family, n: int, at: Sequence[int] | None = None) -> dict[Copy, Fraction]:
    """Each copy with its roots `at` (default 0, 1) as a set of edges, sorted if unordered, and its weight.

    Where a set of edges does not describe a copy, use `placed_copies`.
    """
    at = tuple(range(family.roots) if at is None else at)
    found = {}
    for template, weight in family.templates:
        if not template.is_multilinear or template.isolated or template.sorts or template.channels:
            raise ValueError(f"a copy of {family} is more than a set of edges: use placed_copies")
        for place in _places(at, template.free, n):
            edges = ([place[v] for v in edge] for edge in template.edges)
            found[frozenset(tuple(edge if family.ordered else sorted(edge)) for edge in edges)] = weight
    return found


def placed_copies(family: Family, sorts: Sequence[str], at: Sequence[int]) -> Mapping[Placed, Any]:
    """Each copy of any family with its roots `at`, and its weight. `sorts` holds the sort of each of the n vertices."""
    if isinstance(family, Walks):
        steps = [(0, positions) for positions in pairwise(range(family.length + 1))]
        return Counter(_placed(visited, steps, ordered=False) for visited in _walks(family, len(sorts), at))
    found = {}
    for template, weight in family.templates:
        entries = template.entries
        for place in _places(tuple(at), template.free, len(sorts)):
            if not template.sorts or template.sorts == tuple(sorts[v] for v in place):
                found[_placed(place, entries, family.ordered)] = weight
    return found


def is_colorful(copy: Placed, coloring: Sequence[int]) -> bool:
    return len({coloring[v] for v in copy.vertices}) == len(copy.vertices)


def vertex_sorts(sizes: Mapping[Any, int]) -> list[str]:
    """The sort of each vertex, where the sorts lie in consecutive runs."""
    return [str(sort) for sort, size in sizes.items() for _ in range(size)]


def polynomial(
    family: Family,
    Y: Any,
    coloring: Sequence[int] | None = None,
    *,
    sorts: Mapping[Hashable, int] | None = None,
    channels: int | None = None,
) -> Array:
    """P(Y), or p_c(Y) given a coloring, in exact arithmetic: an array of Fractions with an axis for each root.

    Y is laid out as for `evaluate`, whose `sorts` and `channels` these are. The axis of a root that has a sort runs
    over that sort alone. A product is the product of its factors' values.

    >>> from estimators import closed_walk
    >>> int(polynomial(closed_walk(2) ** 2 + 1, [[0, 3], [3, 0]]).item())
    325
    """
    if coloring is not None and len(family.factors) > 1:
        raise ValueError(f"{family} is a product, and a product of colorful copies need not be colorful")
    data = np.asarray(Y) if channels else np.asarray(Y)[np.newaxis]
    sort_of, entry = _layout(data, sorts, has_sorts=family.root_sorts is not None)
    vertices = list(range(len(sort_of)))
    axes = [vertices] * family.roots
    if family.root_sorts:
        axes = [[v for v in vertices if sort_of[v] == sort] for sort in family.root_sorts]

    def value(factor: Family, at: Sequence[int]) -> Any:
        total = Fraction()
        for copy, weight in placed_copies(factor, sort_of, at).items():
            if coloring is None or is_colorful(copy, coloring):
                total += prod(map(entry, copy.entries), start=weight)
        return total

    P = np.full([len(axis) for axis in axes], Fraction(), dtype=object)
    for index, at in zip(np.ndindex(P.shape), product(*axes), strict=True):
        if len(set(at)) == len(at):
            P[index] = prod(value(factor, at) for factor in family.factors)
    return P


def _layout(
    data: Array, sizes: Mapping[Hashable, int] | None, has_sorts: bool
) -> tuple[list[str], Callable[[Entry], Fraction]]:
    """The sort of each vertex, and how to read an entry from data with a leading axis of channels."""
    shape = data.shape[1:]
    values = {index: Fraction(data.item(index)) for index in np.ndindex(data.shape)}
    if sizes is None and (has_sorts or len(set(shape)) > 1):
        sizes = dict(zip(("row", "column"), shape, strict=True))
    sorts = vertex_sorts(sizes or {"vertex": shape[0]})
    if set(shape) == {len(sorts)}:
        return sorts, {Entry(index[0], index[1:]): value for index, value in values.items()}.__getitem__
    if sizes is None or tuple(sizes.values()) != shape:
        raise ValueError(f"data of shape {shape} do not have the sorts {sizes}")

    def in_table(entry: Entry) -> Fraction:
        if [sorts[v] for v in entry.edge] != [str(sort) for sort in sizes]:
            return Fraction()
        return values[entry.channel, *(v - sorts.index(sorts[v]) for v in entry.edge)]

    return sorts, in_table


def _places(at: tuple[int, ...], free: int, n: int) -> Iterator[tuple[int, ...]]:
    """Every way to add so many distinct vertices to the roots."""
    return (at + others for others in permutations([v for v in range(n) if v not in at], free))


def _placed(place: Sequence[int], entries: Sequence[tuple[int, Edge]], ordered: bool) -> Placed:
    """The copy in which each v of some entries lies at place[v]."""
    placed = [_entry(channel, tuple([place[v] for v in edge]), ordered) for channel, edge in entries]
    return Placed(frozenset(place), tuple(sorted(placed)))


@lru_cache(maxsize=4096)
def _entry(channel: int, edge: Edge, ordered: bool) -> Entry:
    return Entry(channel, edge if ordered else tuple(sorted(edge)))


def _walks(family: Walks, n: int, at: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The vertices that each walk visits, both ends included."""
    close = [(s, t) for s, t in combinations(range(family.length + 1), 2) if t - s <= family.memory]
    ends = [(v, v) for v in range(n)] if family.closed else [tuple(at)]
    for (first, last), inner in product(ends, product(range(n), repeat=family.length - 1)):
        visited = (first, *inner, last)
        if all(visited[s] != visited[t] for s, t in close):
            yield visited
