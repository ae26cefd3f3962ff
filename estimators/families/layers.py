"""The layered hypergraphs of Definitions 3.1, B.5, B.13, C.5 and C.9 of Ding, Hopkins and Steurer."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, combinations
from math import factorial, prod

from ..core.limits import TooLarge, capped
from .canonical import Blocks, Form, canonical
from .template import Template

# Each step of the enumeration is one canonical labelling, of about a millisecond.
MOST_LABELLINGS = 30_000


@dataclass(frozen=True)
class Layers:
    """Levels of vertices, with a layer of `width` ordered edges between each level and the next.

    An edge takes `blocks[t]` slots from level t, then `blocks[t + 1]` slots from level t + 1. With no roots, a
    closing layer runs from level 0 to the last level. Otherwise level 0 holds a root (and so does the last level,
    if there are two), which fills one slot, and every other vertex of the two end levels fills two.
    """

    blocks: tuple[int, ...]
    width: int
    roots: int

    @property
    def order(self) -> int:
        return self.blocks[0] + self.blocks[1]

    @property
    def joins(self) -> tuple[tuple[int, int], ...]:
        """For each layer, the level of its edges' first block and that of their second."""
        last = len(self.blocks) - 1
        return tuple((t, t + 1) for t in range(last)) + (() if self.roots else ((0, last),))

    @property
    def degree(self) -> int:
        return len(self.joins) * self.width

    def doubled(self, level: int) -> bool:
        """Whether the level's free vertices fill two slots of one layer."""
        return self.roots > 0 and level in (0, len(self.blocks) - 1)

    def _slots_each(self, level: int) -> int:
        return 2 if self.doubled(level) else 1

    @property
    def free(self) -> tuple[int, ...]:
        """The number of non-root vertices in each level."""
        return tuple(block * self.width // self._slots_each(t) for t, block in enumerate(self.blocks))

    @cached_property
    def slots(self) -> tuple[tuple[int, ...], ...]:
        """The vertices of each level, repeated by the slots that they fill in a layer. Roots are 0 and 1."""
        starts = accumulate(self.free, initial=self.roots)
        levels = [
            [v for v in range(start, start + free) for _ in range(self._slots_each(t))]
            for t, (start, free) in enumerate(zip(starts, self.free, strict=False))
        ]
        for root, level in zip(range(self.roots), (levels[0], levels[-1]), strict=False):
            level.insert(0, root)
        return tuple(map(tuple, levels))

    @property
    def may_repeat_an_edge(self) -> bool:
        """A single wide layer can join the same doubled vertices twice; such a hypergraph is not a copy."""
        return len(self.joins) == 1 and self.width > 1

    @property
    def density(self) -> Fraction:
        """Copies divided by (n - roots)(n - roots - 1)..., one factor a free vertex. Not if edges may repeat."""
        fillings = prod(
            Fraction(factorial(self.blocks[s] * self.width) * factorial(self.blocks[t] * self.width))
            / factorial(self.width)
            for s, t in self.joins
        )
        doubled = sum(free for t, free in enumerate(self.free) if self.doubled(t))
        return Fraction(fillings) / (2**doubled * prod(map(factorial, self.free)))

    def factored(self) -> dict[Template, Fraction]:
        """The family as coefficients of templates whose edges have two blocks; see `Family.factored`."""
        self._refuse_if_too_many()
        vertices = self.roots + sum(self.free)
        colors = [*range(self.roots), *(self.roots + t for t, free in enumerate(self.free) for _ in range(free))]
        partial: dict[Form, Fraction] = {(): Fraction(1, prod(map(factorial, self.free)))}
        for s, t in self.joins:
            layers = list(self._layers(s, t))
            closing = t > s + 1
            touched = colors if closing else colors[: self.slots[t][-1] + 1]  # of the vertices that have edges by now
            grown: dict[Form, Fraction] = defaultdict(Fraction)
            for edges, coefficient in partial.items():
                for layer, share in layers:
                    longer = (*edges, *((0, edge) for edge in layer))
                    if self.width > 1:  # labels follow colors, so each vertex stays in its level
                        longer = canonical(longer, touched).edges
                    grown[longer] += coefficient * share
            partial = grown
        terms: dict[Template, Fraction] = defaultdict(Fraction)
        for edges, coefficient in partial.items():
            terms[Template.of((edge for _, edge in edges), vertices, self.roots)] += coefficient
        return terms

    def _is_new(self, s: int, t: int) -> bool:
        """Whether layer (s, t) is the first to touch level t, whose vertices are all interchangeable."""
        return t == s + 1 and not self.doubled(t)

    def _layers(self, s: int, t: int) -> Iterator[tuple[tuple[Blocks, ...], Fraction]]:
        """The ways to join level s to level t, each with its share of the sum over orders within blocks."""
        a, b, right = self.blocks[s], self.blocks[t], self.slots[t]
        for firsts in _splits(self.slots[s], a, ordered=False):
            ways: Counter[tuple[Blocks, ...]] = Counter()
            if self._is_new(s, t):
                seconds = [right[k : k + b] for k in range(0, len(right), b)]
                same = prod(map(factorial, Counter(firsts).values()))
                ways[tuple(zip(firsts, seconds, strict=True))] = _count_splits(len(right), b) // same
            else:
                for split in _splits(right, b, ordered=True):
                    ways[tuple(sorted(zip(firsts, split, strict=True)))] = 1
            for layer, count in ways.items():
                # Summing over orders counts the block (w, w) twice, and a pair of equal edges in both orders.
                groups = [layer, *(block for edge in layer for block in edge)]
                repeats = prod(factorial(m) for group in groups for m in Counter(group).values())
                yield layer, Fraction(count, repeats)

    def _refuse_if_too_many(self) -> None:
        """Estimate the work of `factored`: each class of partial templates so far, times the ways to add a layer."""
        classes, labellings = 1, 0
        for s, t in self.joins:
            ways = _count_splits(len(self.slots[s]), self.blocks[s]) // factorial(self.width)
            if not self._is_new(s, t):
                ways *= _count_splits(len(self.slots[t]), self.blocks[t])
            labellings += classes * ways
            if s > 0:  # the vertices of level 0 are interchangeable, so a layer from there adds no class
                classes = max(classes, classes * ways // factorial(self.width))
        if labellings > MOST_LABELLINGS:
            raise TooLarge(
                f"listing the templates of width {self.width} on {len(self.blocks)} levels takes about "
                f"{capped(labellings):.2g} steps (limit {MOST_LABELLINGS:,}): use a smaller width or length"
            )


def _count_splits(slots: int, block: int) -> int:
    return factorial(slots) // factorial(block) ** (slots // block)


def _splits(slots: tuple[int, ...], block: int, *, ordered: bool) -> list[Blocks]:
    """The distinct ways to cut a sorted multiset into blocks: sequences if `ordered`, else multisets of blocks."""
    if not slots:
        return [()]
    found = set()
    for first in set(combinations(slots, block)):
        if ordered or first[0] == slots[0]:
            rest = tuple(sorted((Counter(slots) - Counter(first)).elements()))
            for others in _splits(rest, block, ordered=ordered):
                found.add((first, *others) if ordered else tuple(sorted((first, *others))))
    return sorted(found)
