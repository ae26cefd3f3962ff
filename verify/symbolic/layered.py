"""A transfer recurrence for the layered tensor families of width 1, of any order.

A copy is a chain of edges, so a set S of them falls into segments. A segment is pinned if it holds an edge that can
stand nowhere else: one with a root or a repeated index, or the reversed closing edge together with a neighbor. The
others move along the chain, without turning. When the levels alternate in size, a segment of two or more edges keeps
the parity of its place, while a single edge fits anywhere. The recurrence counts the arrangements of segments of each
kind; a pair of copies through S is two arrangements, with a bijection between their segments of the same kind.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import compress, product
from math import factorial, prod
from operator import mul
from typing import NamedTuple

from estimators.core.limits import afford_steps
from estimators.families import Family, Layers

from .chains import Segments
from .overlaps import Census, compositions, whole

# How many segments there are of each kind; the first kind is the single edge.
Kinds = tuple[int, ...]
# A class of S: its edges, its exposed levels by parity, and which ends of an open chain it touches.
_Class = tuple[int, tuple[int, int], tuple[bool, bool]]


class _Kind(NamedTuple):
    shortest: int  # edges; but for the single edge, any number of periods can be added
    start: int | None  # the parity of its first level, if that is fixed
    exposed: tuple[int, int]  # how many of its two end levels have each parity


_SINGLE_EDGE = _Kind(shortest=1, start=None, exposed=(1, 1))
_KINDS = {  # by the period of the levels' sizes
    1: (_SINGLE_EDGE, _Kind(shortest=2, start=None, exposed=(1, 1))),
    2: (
        _SINGLE_EDGE,
        _Kind(shortest=2, start=0, exposed=(2, 0)),
        _Kind(shortest=2, start=1, exposed=(0, 2)),
        _Kind(shortest=3, start=0, exposed=(1, 1)),
        _Kind(shortest=3, start=1, exposed=(1, 1)),
    ),
}

# A rough fit of the cost at period 2: (edges + 8)^6 / 15,000 microseconds. At period 1 it is edges^3.
_EXTRA_EDGES, _STEPS_A_MICROSECOND = 8, 15_000


class _Ends(NamedTuple):
    """The pinned part of S. It leaves a window of the chain that begins and ends with an edge outside S."""

    start: int  # the level at which the window begins
    edges: int  # at their shortest
    stretchy: int  # how many of the pinned pieces can grow by a period
    exposed: tuple[int, ...]  # the parities of the levels at which they stop
    touched: tuple[bool, bool] = (False, False)  # whether S holds the first edge and the last, of an open chain


def applies(family: Family, other: Family) -> bool:
    return family.layers is not None and family.layers.width == 1 and family == other


def census(family: Family, projected: bool) -> Census:
    layers = family.layers
    assert layers is not None
    chain = _Chain(layers, projected)
    edges = layers.degree
    microseconds = edges**3 if chain.period == 1 else (edges + _EXTRA_EDGES) ** 6 / _STEPS_A_MICROSECOND
    afford_steps(f"the transfer recurrence for {family}", microseconds, "use a shorter length")
    free = family.vertices - (0 if projected else family.roots)
    found: Census = defaultdict(int)
    for (m, exposed, touched), pairs in chain.pairs().items():
        segments, weight = chain.segments(m, exposed, touched)
        found[segments.overlap(2 * edges, free, free)] += whole(weight * pairs)
    return found


class _Chain:
    def __init__(self, layers: Layers, projected: bool) -> None:
        self.layers, self.projected = layers, projected
        self.closed = not layers.roots
        self.sizes = layers.blocks[:2]
        self.period = 1 if self.sizes[0] == self.sizes[1] else 2
        self.kinds = _KINDS[self.period]
        # An end is loose if its level is a lone root that is summed over. An edge outside S is imagined beyond it.
        self.loose = [projected and end < layers.roots and self.sizes[end] == 1 for end in (0, 1)]
        self.length = layers.degree + self.loose.count(True)
        self.density = layers.density
        self._summary = cache(self._summary)  # type: ignore[method-assign]

    def pairs(self) -> dict[_Class, int]:
        """For each class of S, its pairs of places in two chains."""
        pairs: dict[_Class, int] = defaultdict(int)
        if not any(self.loose):
            pairs[self.length, (0, 0), (not self.closed, not self.closed)] = 1
        for gaps, ends, table in self._windows():
            for (shortest, stretchy, even, odd), count in self._squared(table).items():
                for end in ends:
                    periods, misfit = divmod(self.length - gaps - shortest - end.edges, self.period)
                    if periods < 0 or misfit:
                        continue
                    if ways := _shares(periods, stretchy + end.stretchy):
                        exposed = even + end.exposed.count(0), odd + end.exposed.count(1)
                        pairs[self.length - gaps, exposed, end.touched] += count * ways
        return pairs

    def _windows(self) -> Iterator[tuple[int, list[_Ends], dict[Kinds, int]]]:
        """For each number of edges outside S and each choice of the pinned part, the arrangements of the rest."""
        ends, before = list(self._ends()), None
        for gaps, tables in enumerate(zip(*map(self._arrangements, range(self.period)), strict=True), start=1):
            for start, table in enumerate(tables):
                yield gaps, [end for end in ends if end.start % self.period == start], table
            if self.closed and before:
                # Nothing is pinned. Either the closing edge is outside S, and stands at both ends of a window
                # that begins at level -1; or it is a single edge of S, and the window begins at level 0.
                around = defaultdict(int, tables[-1])
                for (singles, *longer), count in before.items():
                    around[singles + 1, *longer] += count
                yield gaps - 1, [_Ends(start=0, edges=0, stretchy=0, exposed=())], around
            before = tables[0]

    def _ends(self) -> Iterator[_Ends]:
        last = len(self.layers.blocks) - 1
        heads, tails = (range(1 if loose else self.period + 1) for loose in self.loose)
        for head, tail in product(heads, tails):
            stops = (head % 2, (last - tail) % 2)
            touched = (head > 0, tail > 0)
            stretchy = touched.count(True)
            if not self.closed:
                start = head - 1 if self.loose[0] else head
                exposed = tuple(compress(stops, touched))
                yield _Ends(start, edges=head + tail, stretchy=stretchy, exposed=exposed, touched=touched)
            elif head + tail:
                yield _Ends(start=head, edges=1 + head + tail, stretchy=stretchy, exposed=stops)
                if head + tail == 1:  # two edges that leave one level, or enter one, can trade places
                    yield _Ends(start=head, edges=2, stretchy=0, exposed=stops)

    def _arrangements(self, start: int) -> Iterator[dict[Kinds, int]]:
        """For 1, 2, ... edges outside S, the arrangements in a window from level `start`, by their segments' kinds."""
        fitting = [
            [(k, kind.shortest) for k, kind in enumerate(self.kinds) if kind.start in (None, parity)]
            for parity in (0, 1)
        ]
        window = self.length + 1 if self.closed else self.length  # the closing edge may stand at both of its ends
        table = {(0,) * len(self.kinds): 1}
        for gaps in range(1, self.length + 2):
            yield table
            longer: dict[Kinds, int] = defaultdict(int)
            for kinds, count in table.items():
                summary, _ = self._summary(kinds)
                used = gaps + summary[0]
                room = window - used - 1
                if room >= 0:
                    longer[kinds] += count
                for k, shortest in fitting[(start + used) % 2]:
                    if shortest <= room:
                        longer[*kinds[:k], kinds[k] + 1, *kinds[k + 1 :]] += count
            table = longer

    def _squared(self, table: dict[Kinds, int]) -> dict[tuple[int, ...], int]:
        """Pairs of arrangements of the same segments, by the summary of their kinds."""
        squared: dict[tuple[int, ...], int] = defaultdict(int)
        for kinds, count in table.items():
            summary, bijections = self._summary(kinds)
            squared[summary] += count * count * bijections
        return squared

    def _summary(self, kinds: Kinds) -> tuple[tuple[int, ...], int]:
        """(Fewest edges, segments that can grow, exposed even levels, exposed odd ones), and the bijections."""
        edges = even = odd = 0
        for count, kind in zip(kinds, self.kinds, strict=True):
            edges += count * kind.shortest
            even += count * kind.exposed[0]
            odd += count * kind.exposed[1]
        stretchy = sum(kinds[1:])  # all but the single edges
        return (edges, stretchy, even, odd), prod(map(factorial, kinds))

    def segments(self, m: int, exposed: tuple[int, int], touched: tuple[bool, bool]) -> tuple[Segments, Fraction]:
        """The vertices of a class of S, and the pairs of copies for each pair of places and each choice of vertices.

        The family's density is a product over the levels. Once S is given, a level inside it has no choice left.
        """
        layers = self.layers
        # An edge joins the two parities. So S meets each parity m times, and twice at every level that is inside it.
        twice = [m - exposed[0], m - exposed[1]]
        for end in compress((0, 1), touched):
            twice[end] -= 1
        inside = [count // 2 for count in twice] if self.period == 2 else [sum(twice) // 2, 0]
        covered = sum(map(mul, inside, self.sizes))
        lone = sum(map(mul, exposed, self.sizes))
        settled = Fraction(prod(factorial(size) ** count for size, count in zip(self.sizes, inside, strict=True)))
        for end in compress((0, 1), touched):
            doubled = self.sizes[end] // 2
            covered += doubled
            if self.projected and end < layers.roots:  # the root there is summed over
                lone += 1
            settled *= Fraction(factorial(self.sizes[end]), 2**doubled * factorial(doubled))
        roots = () if self.projected else tuple(0 if held else 2 for held in touched[: layers.roots])
        return Segments(m, covered, lone, roots), self.density**2 / settled


def _shares(periods: int, pieces: int) -> int:
    """The ways to share out some periods among pieces that can grow."""
    return compositions(periods + pieces, pieces)
