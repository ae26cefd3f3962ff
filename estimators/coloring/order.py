"""The order in which to join a template's factors: a beam search over its connected parts, smallest first."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, factorial, perm, prod

from ..families.canonical import TaggedEdge

# Costs are counted in the operations of a matrix product that takes as long.
PER_ENTRY, PER_BLOCK, PER_STACK = 12, 600, 5000


@dataclass(frozen=True)
class Part:
    """Some factors, joined. Sets of factors and of vertices are bit masks."""

    factors: int
    boundary: int  # the vertices that are roots or lie on other factors too
    interior: int  # how many vertices have been summed out
    halves: tuple["Part", "Part"] | None
    costs: dict[Hashable, float]  # of the joins inside; parts that look alike are charged once, as they are shared


def best_order(factors: Sequence[TaggedEdge], roots: int, colors: int, side: float, beam: int) -> Part:
    """A cheap way to join all the factors, for `colors` classes of `side` indices. `roots` is a mask."""
    spans = [sum(1 << v for v in {v for block in blocks for v in block}) for _, blocks in factors]
    lying_on = [sum(1 << f for f, span in enumerate(spans) if span >> v & 1) for v in range(max(spans).bit_length())]
    special = sum(1 << f for f, (tag, _) in enumerate(factors) if tag)

    places = [
        [(f, k) for f, (_, blocks) in enumerate(factors) for k, b in enumerate(blocks) for u in b if u == v]
        for v in range(len(lying_on))
    ]
    alike = {sum(1 << u for u, other in enumerate(places) if other == own) for own in places}
    twins = [group for group in alike if group.bit_count() > 1]

    def assignments(vertices: int) -> float:
        return perm(colors, vertices.bit_count()) / prod(factorial((vertices & group).bit_count()) for group in twins)

    def joined(a: Part, b: Part) -> Part:
        union, touched = a.factors | b.factors, a.boundary | b.boundary
        summed = sum(1 << v for v in members(a.boundary & b.boundary & ~roots) if not lying_on[v] & ~union)
        boundary, interior = touched & ~summed, a.interior + b.interior + summed.bit_count()
        size = touched.bit_count()
        blocks = assignments(touched) * comb(colors - size, a.interior) * comb(colors - size - a.interior, b.interior)
        right, left = sides(a, b)
        stack = comb(colors - size - right.interior, left.interior)
        moved = side ** left.boundary.bit_count() + side ** boundary.bit_count()
        moved += (2 * side ** right.boundary.bit_count() + PER_STACK / PER_ENTRY) / stack
        look = (union.bit_count(), union & special, boundary.bit_count(), interior)
        cost = blocks * (2 * side**size + PER_ENTRY * moved + PER_BLOCK)
        return Part(union, boundary, interior, (a, b), {**a.costs, **b.costs, look: cost})

    def promise(part: Part) -> float:
        size = part.boundary.bit_count()
        entries = assignments(part.boundary) * comb(colors - size, part.interior) * (side**size + PER_BLOCK / PER_ENTRY)
        return sum(part.costs.values()) + 4 * PER_ENTRY * entries

    levels = [[], [Part(1 << f, span, 0, None, {}) for f, span in enumerate(spans)]]
    for size in range(2, len(factors) + 1):
        found: dict[int, tuple[float, Part]] = {}
        for smaller in range(1, size // 2 + 1):
            for a, b in product(levels[smaller], levels[size - smaller]):
                finished = not (a.boundary & ~roots and b.boundary & ~roots)
                if not a.factors & b.factors and (a.boundary & b.boundary or finished):
                    part = joined(a, b)
                    score = promise(part)
                    if part.factors not in found or score < found[part.factors][0]:
                        found[part.factors] = score, part
        levels.append([part for _, part in sorted(found.values(), key=lambda entry: entry[0])[:beam]])
    return levels[-1][0]


def sides(a: Part, b: Part) -> list[Part]:
    """The right and the left operand. The right has fewer color sets, so that each of its blocks is used often."""
    return sorted((a, b), key=lambda half: (half.interior, -half.boundary.bit_count()))


def members(mask: int) -> list[int]:
    return [k for k in range(mask.bit_length()) if mask >> k & 1]
