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

from estimators.core.limits import afford_steps
from estimators.families import Family, cycle, walk

from .overlaps import Census, Overlap, Weight, alike, compositions, whole

# The planned cost of a closed form of length k is 10 k^2 (1 + (k/300)^2) microseconds, and k^4 with the variances.
_MICROSECONDS_A_CLASS = 10
_LONG_INTEGERS = 300  # the length at which arithmetic on the counts costs as much as all the rest
_LONGEST, _LONGEST_WITH_VARIANCES = 900, 100  # what the default limit then allows

# Which roots of a walk S touches: the powers of x there, and the number of segments that they hold.
_AT_THE_ROOTS = (((2, 2), 0), ((0, 2), 1), ((2, 0), 1), ((0, 0), 2))

# A choice of the edges of S that bring 1: (how many, the vertices they cover, first edge chosen, last edge chosen).
_Choice = tuple[int, int, bool, bool]
_Choices = dict[int, dict[_Choice, int]]  # their signed numbers, by the number of segments of S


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
        signal = edges - 2 * m
        inner = alike(0, covered) + alike(2, exposed) + alike(4, shared)
        in_both = covered + exposed + shared
        left, right = alike(2, free - in_both), alike(2, free2 - in_both)
        return Overlap(signal, m, roots, inner, left, right, sizes=(free, free2))


def lengths(family: Family) -> dict[int, Fraction] | None:
    """The weight of each length, if the family is a sum of walks or a sum of cycles."""
    if family.order != 2 or family.ordered or family.roots == 1:
        return None
    found = {}
    for template, weight in family.templates:
        length = len(template.edges)
        if family.roots:
            chain = walk(length) if template.vertices == length + 1 else None
        else:
            chain = cycle(length) if template.vertices == length >= 3 else None
        if chain is None or template != chain.templates[0][0]:
            return None
        found[length] = weight
    return found


def census(family: Family, other: Family, projected: bool, slope: int) -> Census:
    """The variance 1 + slope mu^2 on each edge of S is multiplied out."""
    ours, theirs = lengths(family) or {}, lengths(other) or {}
    shorter = [min(a, b) for a in ours for b in theirs]
    afford_steps(
        f"the closed form for {family}",
        sum(_microseconds(length, slope) for length in shorter),
        f"use a length of at most {_LONGEST_WITH_VARIANCES if slope else _LONGEST}",
    )
    # `extra` is the number of free vertices less that of edges.
    if not family.roots:
        classes, extra = _cycles, 0
    elif projected:
        classes, extra = _paths, 1
    else:
        classes, extra = _walks, -1
    found: Census = defaultdict(int)
    for (a, weight), (b, weight2) in product(ours.items(), theirs.items()):
        both = whole(weight * weight2)
        for segments, count in _with_variances(classes(a, b), slope) if slope else classes(a, b):
            if count:
                found[segments.overlap(a + b, a + extra, b + extra)] += both * count
    return found


def _microseconds(length: int, slope: int) -> float:
    if slope:
        return length**4
    return _MICROSECONDS_A_CLASS * length**2 * (1 + (length / _LONG_INTEGERS) ** 2)


def _walks(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Segments at the roots stay there; the c others are permuted and reversed, in c! 2^c ways: `<< c` is 2^c."""
    for m in range(min(a, b)):
        for c in range(min(m + 1, a - m, b - m)):
            ways = compositions(a - m, c + 1) * compositions(b - m, c + 1) * factorial(c) << c
            for roots, at_roots in _AT_THE_ROOTS:
                segments = c + at_roots
                covered, exposed = m - segments, 2 * c + at_roots
                yield Segments(m, covered, exposed, roots), ways * compositions(m, segments)
    if a == b:
        yield Segments(a, covered=a - 1, exposed=0, roots=(0, 0)), 1


def _paths(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """With the roots summed over, the gaps at the two ends may be empty."""
    for m in range(min(a, b) + 1):
        for c in range(min(m, a - m + 1, b - m + 1) + 1):
            ways = compositions(a - m + 2, c + 1) * compositions(b - m + 2, c + 1) * factorial(c) << c
            yield Segments(m, covered=m - c, exposed=2 * c, roots=()), ways * compositions(m, c)


def _cycles(a: int, b: int) -> Iterator[tuple[Segments, Weight]]:
    """Each cycle is read from the start of one chosen segment, in that segment's direction."""
    yield Segments(0, covered=0, exposed=0, roots=()), Fraction(1, 4 * a * b)
    for m in range(1, min(a, b)):
        for c in range(1, min(m, a - m, b - m) + 1):
            ways = compositions(a - m, c) * compositions(b - m, c) * factorial(c - 1) << c
            weight = whole(Fraction(ways * compositions(m, c), 4 * c))
            yield Segments(m, covered=m - c, exposed=2 * c, roots=()), weight
    if a == b:
        yield Segments(a, covered=a, exposed=0, roots=()), Fraction(1, 2 * a)


def _with_variances(classes: Iterable[tuple[Segments, Weight]], slope: int) -> Iterable[tuple[Segments, Weight]]:
    """Each edge of S brings 1 or slope mu^2. Those that bring 1 are a smaller S, with the other vertices still shared.

    The classes come in increasing order of their edges, so one pass along S, edge by edge, serves them all.
    """
    found: dict[Segments, Weight] = defaultdict(int)
    choices: _Choices = {0: {(0, 0, False, False): 1}}
    for m, group in groupby(classes, key=lambda item: item[0].edges):
        if m:
            choices = _one_edge_more(choices, slope)
        for (_, covered, exposed, roots, _), count in group:
            if not count:
                continue
            closed = m > 0 and covered == m  # S is a whole cycle
            segments = 1 if closed else m - covered
            each = whole(Fraction(count, compositions(m, segments)))
            at_head, at_tail = (power == 0 for power in roots or (2, 2))
            for (kept, inside, first, last), signed in choices[segments].items():
                if closed and first and last:
                    inside += 1
                ends, head, tail = 2 * (kept - inside), 2, 2
                if at_head and first:  # that end is a root, and not a free vertex
                    ends, head = ends - 1, 0
                if at_tail and last:
                    ends, tail = ends - 1, 0
                shared = covered + exposed - inside - ends
                found[Segments(kept, inside, ends, (head, tail) if roots else (), shared)] += each * signed
    return found.items()


def _one_edge_more(choices: _Choices, slope: int) -> _Choices:
    """The new edge starts a segment or goes on with the last one, and it brings slope mu^2 or is chosen."""
    longer: _Choices = defaultdict(lambda: defaultdict(int))
    for segments, table in choices.items():
        for (kept, inside, first, last), signed in table.items():
            starting = longer[segments + 1]
            starting[kept, inside, first, False] += slope * signed
            starting[kept + 1, inside, first or segments == 0, True] += signed
            if segments:
                going_on = longer[segments]
                going_on[kept, inside, first, False] += slope * signed
                going_on[kept + 1, inside + 1 if last else inside, first, True] += signed
    return longer
