"""A small connected graph whose homomorphisms are to be summed, and the ways in which it falls apart."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

Factors = tuple[int, ...]  # the steps of a program whose product weighs a vertex or an edge, in increasing order


class Sort(NamedTuple):
    """A set of nodes. In a ball, those reached from one of its centers along a path of sorts of the level above.

    A family's own sorts are something else: here they are weights of 0 and 1 on the vertices.
    """

    center: int
    path: tuple["Sort", ...]

    @property
    def origin(self) -> "Sort":
        """The sort, in the level above, of which these are copies."""
        return self.path[-1]

    @property
    def inner(self) -> "Sort":
        """The sort one step nearer to the center."""
        return Sort(self.center, self.path[:-1])


VERTICES = Sort(0, ())  # of the data
WHOLE = Sort(1, ())  # one node, which stands for all of the data
CHOSEN = Sort(2, ())  # a node for each entry of the value that was asked for
ENTRIES = Sort(3, ())  # a node for each stored entry; entry e is the transpose of entry e ^ 1


@dataclass(frozen=True)
class Pattern:
    sorts: dict[int, Sort]
    factors: dict[int, Factors]
    edges: dict[tuple[int, int], Factors]  # each in both directions

    @cached_property
    def vertices(self) -> frozenset[int]:
        return frozenset(self.sorts)

    def neighbors(self, v: int) -> list[int]:
        return [b for a, b in self.edges if a == v]

    def among(self, vertices: Collection[int]) -> "Pattern":
        """The part on these vertices."""
        return Pattern(
            {v: self.sorts[v] for v in vertices},
            {v: self.factors[v] for v in vertices},
            {(a, b): weight for (a, b), weight in self.edges.items() if a in vertices and b in vertices},
        )

    def weighted(self, factors: dict[int, Factors]) -> "Pattern":
        """With other factors at some vertices."""
        return replace(self, factors=self.factors | factors)

    def distances(self, start: int, within: Collection[int]) -> dict[int, int]:
        """Of the vertices that can be reached through those `within`."""
        found, reached = {start: 0}, [start]
        for v in reached:  # which grows meanwhile
            for u in self.neighbors(v):
                if u in within and u not in found:
                    found[u] = found[v] + 1
                    reached.append(u)
        return found

    def components(self, within: frozenset[int]) -> Iterator[frozenset[int]]:
        while within:
            component = frozenset(self.distances(min(within), within))
            yield component
            within -= component

    def blocks(self, within: frozenset[int] | None = None) -> list[frozenset[int]]:
        """The largest parts that no one vertex cuts in two: single edges, and parts in which all lie on cycles."""
        within = self.vertices if within is None else within
        for v in sorted(within):
            if len(parts := list(self.components(within - {v}))) > 1:
                return [block for part in parts for block in self.blocks(part | {v})]
        return [within]

    def ears(self) -> Iterator[tuple[int, ...]]:
        """The paths whose ends are joined by an edge, and whose inner vertices have no other neighbors."""
        for a, b in self.edges:
            path = [a, b]
            while len(onward := [v for v in self.neighbors(path[-1]) if v != path[-2]]) == 1 and onward[0] != a:
                path.append(onward[0])
            if len(path) > 2 and len(onward) > 1 and (path[-1], a) in self.edges:
                yield tuple(path)

    def without_edge(self, a: int, b: int) -> "Pattern":
        return replace(self, edges={ends: weight for ends, weight in self.edges.items() if {*ends} != {a, b}})

    def middle(self) -> int:
        """A vertex from which the farthest one is nearest."""
        return min(self.vertices, key=lambda v: (max(self.distances(v, self.vertices).values()), self.sorts[v], v))

    def coinciding(self) -> Iterator[tuple[int, ...]]:
        """The sets of vertices that a homomorphism can send to one node: those of one sort, with no edge among them."""
        sets: list[tuple[int, ...]] = [(v,) for v in sorted(self.vertices)]
        for some in sets:  # which grows meanwhile
            yield some
            later = [v for v in sorted(self.vertices) if v > some[-1] and self.sorts[v] == self.sorts[some[0]]]
            sets += [(*some, v) for v in later if not any(pair in self.edges for pair in combinations((*some, v), 2))]
