"""Closed forms for walks and cycles, of any length.

A set S of m edges falls into segments. A copy of L edges holds them in any order and either direction, with the other
L - m edges in the gaps between. So S matters only through m, its number c of segments that touch no root, and the
roots that it touches.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import factorial
from typing import NamedTuple

from estimators.families import Family, cycle, walk

from .overlaps import Census, Overlap, Weight, afford_steps, compositions, whole


class Segments(NamedTuple):
    """A class of edge sets S, in a family whose free vertices all have degree 2."""

    edges: int
    covered: int  # free vertices with both slots in S
    exposed: int  # free vertices with one
    roots: tuple[int, ...]  # the power of x at each root: 0 if S touches it, else 2

    def overlap(self, edges: int, free: int, free2: int) -> Overlap:
        """The term for two copies with `edges` edges in all, and `free` and `free2` free vertices."""
        m, covered, exposed, roots = self
        inner = ((0, covered),) * (covered > 0) + ((2, exposed),) * (exposed > 0)
        left, right = free - covered - exposed, free2 - covered - exposed
        return Overlap(
            edges - 2 * m, m, roots, inner, ((2, left),) * (left > 0), ((2, right),) * (right > 0), (free, free2)
        )


def lengths(family: Family) -> dict[int, Fraction] | None:
    """The weight of each length, if the family is a sum of walks or a sum of cycles."""
    if family.order != 2 or family.ordered or family.roots == 1:
        return None
    found = {}
    for template, weight in family.templates:
        length = len(template.edges)
        if template.vertices != length + family.roots // 2 or (not family.roots and length < 3):
            return None
        if template != (walk if family.roots else cycle)(length).templates[0][0]:
            return None
        found[length] = weight
    return found


def census(family: Family, other: Family, projected: bool) -> Census:
    ours, theirs = lengths(family) or {}, lengths(other) or {}
    afford_steps(
        f"the closed form for {family}",
        sum(10 * min(a, b) ** 2 * (1 + (min(a, b) / 300) ** 2) for a in ours for b in theirs),
        "use a length of at most 900",
    )
    extra = 0 if not family.roots else 1 if projected else -1  # free vertices less edges
    classes = _cycles if not family.roots else _paths if projected else _walks
    found: Census = defaultdict(int)
    for (a, weight), (b, weight2) in product(ours.items(), theirs.items()):
        both = whole(weight * weight2)
        for segments, count in classes(a, b):
            if count:
                found[segments.overlap(a + b, a + extra, b + extra)] += both * count
    return found


def _walks(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Segments at the roots stay there; the others are permuted and reversed."""
    if a == b:
        yield Segments(a, a - 1, 0, (0, 0)), 1
    for m in range(min(a, b)):
        for c in range(min(m + 1, a - m, b - m)):
            ways = compositions(a - m, c + 1) * compositions(b - m, c + 1) * factorial(c) << c
            for roots, ends in ((2, 2), 0), ((0, 2), 1), ((2, 0), 1), ((0, 0), 2):
                yield Segments(m, m - c - ends, 2 * c + ends, roots), ways * compositions(m, c + ends)


def _paths(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """With the roots summed over, the gaps at the two ends may be empty."""
    for m in range(min(a, b) + 1):
        for c in range(min(m, a - m + 1, b - m + 1) + 1):
            ways = compositions(a - m + 2, c + 1) * compositions(b - m + 2, c + 1) * factorial(c) << c
            yield Segments(m, m - c, 2 * c, ()), ways * compositions(m, c)


def _cycles(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Each cycle is read from the start of one chosen segment, in that segment's direction."""
    yield Segments(0, 0, 0, ()), Fraction(1, 4 * a * b)
    if a == b:
        yield Segments(a, a, 0, ()), Fraction(1, 2 * a)
    for m in range(1, min(a, b)):
        for c in range(1, min(m, a - m, b - m) + 1):
            ways = compositions(a - m, c) * compositions(b - m, c) * factorial(c - 1) << c
            yield Segments(m, m - c, 2 * c, ()), whole(Fraction(ways * compositions(m, c), 4 * c))
