"""Every copy of a family in [n], and the polynomial as the literal sum over them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from math import prod
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from estimators.families import Family

Copy = frozenset[tuple[int, ...]]


def copies(family: Family, n: int, at: Sequence[int] | None = None) -> dict[Copy, Fraction]:
    """Each copy with its roots `at` (default 0, 1) as a set of edges, sorted if unordered, and its weight."""
    at = tuple(range(family.roots) if at is None else at)
    found = {}
    for template, weight in family.templates:
        for others in permutations([v for v in range(n) if v not in at], template.free):
            place = at + others
            edges = ([place[v] for v in edge] for edge in template.edges)
            found[frozenset(tuple(edge if family.ordered else sorted(edge)) for edge in edges)] = weight
    return found


def is_colorful(copy: Copy, coloring: Sequence[int]) -> bool:
    vertices = set().union(*copy)
    return len({coloring[v] for v in vertices}) == len(vertices)


def polynomial(family: Family, Y: Any, coloring: Sequence[int] | None = None) -> Array:
    """P(Y), or p_c(Y) given a coloring, in exact arithmetic: an array of Fractions with an axis for each root."""
    Y = np.asarray(Y)
    n = len(Y)
    entries = {index: Fraction(Y.item(index)) for index in np.ndindex(Y.shape)}
    P = np.full((n,) * family.roots, Fraction(), dtype=object)
    for at in permutations(range(n), family.roots):
        for copy, weight in copies(family, n, at).items():
            if coloring is None or is_colorful(copy, coloring):
                P[at] += weight * prod(entries[edge] for edge in copy)
    return P
