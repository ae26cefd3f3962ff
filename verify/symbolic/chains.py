"""Closed forms for walks and cycles, of any length.

A set S of m edges falls into segments. A copy of L edges holds them in any order and either direction, with the other
L - m edges in the gaps between. So S matters only through m, its number c of segments that touch no root, and the
roots that it touches.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby, product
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
    shared: int = 0  # free vertices of both copies with no slot in S

    def overlap(self, edges: int, free: int, free2: int) -> Overlap:
        """The term for two copies with `edges` edges in all, and `free` and `free2` free vertices."""
        m, covered, exposed, roots, shared = self
        inner = ((0, covered),) * (covered > 0) + ((2, exposed),) * (exposed > 0) + ((4, shared),) * (shared > 0)
        left, right = free - covered - exposed - shared, free2 - covered - exposed - shared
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


def census(family: Family, other: Family, projected: bool, variances: bool) -> Census:
    """With `variances`, the binary model's 1 - mu^2 on each edge of S is multiplied out."""
    ours, theirs = lengths(family) or {}, lengths(other) or {}
    shorter = [min(a, b) for a in ours for b in theirs]
    afford_steps(
        f"the closed form for {family}",
        sum(k**4 if variances else 10 * k**2 * (1 + (k / 300) ** 2) for k in shorter),
        f"use a length of at most {100 if variances else 900}",
    )
    extra = 0 if not family.roots else 1 if projected else -1  # free vertices less edges
    classes = _cycles if not family.roots else _paths if projected else _walks
    found: Census = defaultdict(int)
    for (a, weight), (b, weight2) in product(ours.items(), theirs.items()):
        both = whole(weight * weight2)
        for segments, count in _with_variances(classes(a, b)) if variances else classes(a, b):
            if count:
                found[segments.overlap(a + b, a + extra, b + extra)] += both * count
    return found


def _walks(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Segments at the roots stay there; the others are permuted and reversed."""
    for m in range(min(a, b)):
        for c in range(min(m + 1, a - m, b - m)):
            ways = compositions(a - m, c + 1) * compositions(b - m, c + 1) * factorial(c) << c
            for roots, ends in ((2, 2), 0), ((0, 2), 1), ((2, 0), 1), ((0, 0), 2):
                yield Segments(m, m - c - ends, 2 * c + ends, roots), ways * compositions(m, c + ends)
    if a == b:
        yield Segments(a, a - 1, 0, (0, 0)), 1


def _paths(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """With the roots summed over, the gaps at the two ends may be empty."""
    for m in range(min(a, b) + 1):
        for c in range(min(m, a - m + 1, b - m + 1) + 1):
            ways = compositions(a - m + 2, c + 1) * compositions(b - m + 2, c + 1) * factorial(c) << c
            yield Segments(m, m - c, 2 * c, ()), ways * compositions(m, c)


def _cycles(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Each cycle is read from the start of one chosen segment, in that segment's direction."""
    yield Segments(0, 0, 0, ()), Fraction(1, 4 * a * b)
    for m in range(1, min(a, b)):
        for c in range(1, min(m, a - m, b - m) + 1):
            ways = compositions(a - m, c) * compositions(b - m, c) * factorial(c - 1) << c
            yield Segments(m, m - c, 2 * c, ()), whole(Fraction(ways * compositions(m, c), 4 * c))
    if a == b:
        yield Segments(a, a, 0, ()), Fraction(1, 2 * a)


def _with_variances(classes: Iterable[tuple[Segments, Weight]]) -> Iterable[tuple[Segments, Weight]]:
    """Each edge of S brings 1 or -mu^2. Those that bring 1 are a smaller S, with the other vertices still shared.

    The classes come in increasing order of their edges, so one pass along S, edge by edge, serves them all.
    """
    found: dict[Segments, Weight] = defaultdict(int)
    # For each number of segments, the signed choices by (edges kept, vertices they cover, first kept, last kept).
    choices: dict[int, dict[tuple[int, int, int, int], int]] = {0: {(0, 0, 0, 0): 1}}
    for m, group in groupby(classes, key=lambda item: item[0].edges):
        if m:
            choices = _one_edge_more(choices)
        for (_, covered, exposed, roots, _), count in (item for item in group if item[1]):
            closed = m > 0 and covered == m
            segments = 1 if closed else m - covered
            each = whole(Fraction(count, compositions(m, segments)))
            head, tail = (power == 0 for power in roots or (2, 2))
            for (kept, inside, first, last), signed in choices[segments].items():
                inside += closed * first * last
                held = head * first, tail * last
                ends = 2 * (kept - inside) - sum(held)
                at_roots = tuple(2 - 2 * touched for touched in held[: len(roots)])
                found[Segments(kept, inside, ends, at_roots, covered + exposed - inside - ends)] += each * signed
    return found.items()


def _one_edge_more(choices: dict[int, dict[tuple[int, int, int, int], int]]) -> dict:
    longer: dict[int, dict[tuple[int, int, int, int], int]] = defaultdict(lambda: defaultdict(int))
    for segments, table in choices.items():
        for (kept, inside, first, last), signed in table.items():
            for joined in (0, 1) if segments else (0,):  # whether the edge goes on with the last segment
                target = longer[segments + 1 - joined]
                target[kept, inside, first, 0] -= signed
                target[kept + 1, inside + joined * last, first if segments else 1, 1] += signed
    return longer
