"""The order in which to join a template's factors: a beam search over its connected parts, smallest first."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, factorial, perm, prod

from ..families.canonical import TaggedEdge

# Costs are counted in the operations of a matrix product that takes as long.
PER_ENTRY = 12  # moving one entry of a block
PER_BLOCK = 600  # finding the blocks of one product
PER_STACK = 5000  # setting up the products with one right block
_LATER_PASSES = 4  # over a part's table, which the joins still to come are assumed to make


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
    spans = [mask_of({v for block in blocks for v in block}) for _, blocks in factors]  # each factor's vertices
    vertex_count = max(spans).bit_length()
    lying_on = [mask_of(f for f, span in enumerate(spans) if span >> v & 1) for v in range(vertex_count)]
    special = mask_of(f for f, (tag, _) in enumerate(factors) if tag)  # the factors that are not edges
    twins = _twins(factors, vertex_count)

    def assignments(vertices: int) -> float:
        """The ways to color these vertices, with twins in increasing order."""
        orders = prod(factorial((vertices & group).bit_count()) for group in twins)
        return perm(colors, vertices.bit_count()) / orders

    def joined(a: Part, b: Part) -> Part:
        """The two parts as one, with the vertices that no other factor needs summed out."""
        union, touched = a.factors | b.factors, a.boundary | b.boundary
        summed = mask_of(v for v in members(a.boundary & b.boundary & ~roots) if not lying_on[v] & ~union)
        boundary, interior = touched & ~summed, a.interior + b.interior + summed.bit_count()
        size = touched.bit_count()
        blocks = assignments(touched) * comb(colors - size, a.interior) * comb(colors - size - a.interior, b.interior)
        right, left = sides(a, b)
        stack = comb(colors - size - right.interior, left.interior)  # left blocks that share a right one
        moved = side ** left.boundary.bit_count() + side ** boundary.bit_count()
        moved += (2 * side ** right.boundary.bit_count() + PER_STACK / PER_ENTRY) / stack
        look = (union.bit_count(), union & special, boundary.bit_count(), interior)
        cost = blocks * (2 * side**size + PER_ENTRY * moved + PER_BLOCK)
        return Part(union, boundary, interior, (a, b), {**a.costs, **b.costs, look: cost})

    def promise(part: Part) -> float:
        """What the part has cost, and an estimate of what its table will; the less, the better."""
        size = part.boundary.bit_count()
        blocks = assignments(part.boundary) * comb(colors - size, part.interior)
        entries = blocks * (side**size + PER_BLOCK / PER_ENTRY)
        return sum(part.costs.values()) + _LATER_PASSES * PER_ENTRY * entries

    singles = [Part(factors=1 << f, boundary=span, interior=0, halves=None, costs={}) for f, span in enumerate(spans)]
    levels = [[], singles]  # the most promising parts, by their number of factors
    for size in range(2, len(factors) + 1):
        found: dict[int, tuple[float, Part]] = {}
        for smaller in range(1, size // 2 + 1):
            for a, b in product(levels[smaller], levels[size - smaller]):
                if a.factors & b.factors:
                    continue
                # Parts that do not touch are joined only if one of them has nothing left to sum over.
                if not a.boundary & b.boundary and a.boundary & ~roots and b.boundary & ~roots:
                    continue
                part = joined(a, b)
                score = promise(part)
                if part.factors not in found or score < found[part.factors][0]:
                    found[part.factors] = score, part
        levels.append([part for _, part in sorted(found.values(), key=lambda entry: entry[0])[:beam]])
    return levels[-1][0]


def _twins(factors: Sequence[TaggedEdge], vertex_count: int) -> list[int]:
    """The classes of two or more vertices that lie in just the same blocks."""
    places: list[list[tuple[int, int]]] = [[] for _ in range(vertex_count)]
    for f, (_, blocks) in enumerate(factors):
        for k, block in enumerate(blocks):
            for v in block:
                places[v].append((f, k))
    alike = {mask_of(u for u, other in enumerate(places) if other == own) for own in places}
    return [group for group in alike if group.bit_count() > 1]


def sides(a: Part, b: Part) -> list[Part]:
    """The right and the left operand. The right has fewer color sets, so that each of its blocks is used often."""
    return sorted((a, b), key=lambda half: (half.interior, -half.boundary.bit_count()))


def mask_of(items: Iterable[int]) -> int:
    """Distinct numbers as a bit mask."""
    return sum(1 << k for k in items)


def members(mask: int) -> list[int]:
    """The numbers in a bit mask."""
    return [k for k in range(mask.bit_length()) if mask >> k & 1]
