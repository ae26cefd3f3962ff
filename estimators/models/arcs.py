"""The exact chance that uniform points on a circle lie close together along every edge of a graph.

On a circle of N places, count the placements with one vertex fixed and every edge at most R long. For each way of
winding around the circle they are the lattice points of a polytope cut out by differences of coordinates, whose
vertices are integral. Its shape changes only where R / N crosses a fraction whose denominator is at most the number v
of vertices. Between two neighboring such fractions a / b and c / d, the count at (R, N) = s (a, b) + t (c, d) is thus
a polynomial of degree v - 1 in s, t >= 1, and its terms of highest degree are the volume that we want. Finite
differences give them from a few small circles, whatever the denominator of the true radius.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, product
from math import comb, factorial
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..core.limits import afford, afford_steps

Pairs = tuple[tuple[int, ...], ...]
Range = tuple[Fraction, Fraction]  # of the radius, on a circle of length 1

_MICROSECONDS_A_PRODUCT = {np.int64: 0.005, object: 0.1}
_BYTES_A_COUNT = {np.int64: 16, object: 64}
_INSTEAD = "use smaller or sparser templates, or a lower moment"


@lru_cache
def ranges(vertices: int) -> list[Range]:
    """The ranges of the radius on each of which every graph on so many vertices has one polynomial as its density."""
    walls = {Fraction(a, b) for b in range(2, vertices + 1) for a in range(b // 2 + 1)}
    return list(pairwise(sorted(walls)))


def volume(edges: Pairs, radius: Any, within: Range) -> Any:
    """The density of a connected graph on 0, 1, ..., at a radius of any ring that lies within one of its `ranges`."""
    degree = max(map(max, edges))
    low, high = next((low, high) for low, high in ranges(degree + 1) if within[1] <= high)
    s, t = high.numerator - high.denominator * radius, low.denominator * radius - low.numerator
    return sum(c * s**i * t ** (degree - i) for i, c in enumerate(_leading_terms(edges, low, high)))


@lru_cache(maxsize=2**14)
def _leading_terms(edges: Pairs, low: Fraction, high: Fraction) -> list[Fraction]:
    """The coefficient of s^i t^(v - 1 - i) in the count, for each i."""
    degree = max(map(max, edges))
    circles = {
        (s - 1, t - 1): (s * low.numerator + t * high.numerator, s * low.denominator + t * high.denominator)
        for s in range(1, degree + 2)
        for t in range(1, degree + 3 - s)
    }
    steps = list(_elimination(edges))
    dtype = _afforded(steps, [places for _, places in circles.values()])
    counts = {corner: _placements(edges, steps, *circle, dtype) for corner, circle in circles.items()}

    def difference(i: int, j: int) -> int:
        corners = product(range(i + 1), range(j + 1))
        return sum((-1) ** (i + j - s - t) * comb(i, s) * comb(j, t) * counts[s, t] for s, t in corners)

    return [Fraction(difference(i, degree - i), factorial(i) * factorial(degree - i)) for i in range(degree + 1)]


Step = tuple[int, list[int]]  # a vertex to sum over, and the vertices on which the sum depends


def _elimination(edges: Pairs) -> Iterator[Step]:
    """Every vertex but one of the highest degree, which stays fixed. Those with the fewest neighbors go first."""
    neighbors = {v: {u for edge in edges if v in edge for u in edge} - {v} for edge in edges for v in edge}
    fixed = max(neighbors, key=lambda v: len(neighbors[v]))
    neighbors = {v: others - {fixed} for v, others in neighbors.items() if v != fixed}
    while neighbors:
        v = min(neighbors, key=lambda u: len(neighbors[u]))
        others = neighbors.pop(v)
        for u in others:
            neighbors[u] = (neighbors[u] | others) - {u, v}
        yield v, sorted(others)


def _afforded(steps: Sequence[Step], circles: Sequence[int]) -> Any:
    """The type that holds every count, unless counting is beyond the limits."""
    dtype = np.int64 if max(circles) ** len(steps) <= np.iinfo(np.int64).max else object
    axes = [len(others) + 1 for _, others in steps]
    job = f"the density on a circle of a graph with {len(steps) + 1} vertices"
    largest_table = max(circles) ** max(2, max(axes) - 1)
    afford(job, memory=_BYTES_A_COUNT[dtype] * largest_table, instead=_INSTEAD)
    products = sum(places**k for places in circles for k in axes)
    afford_steps(job, _MICROSECONDS_A_PRODUCT[dtype] * products, _INSTEAD)
    return dtype


def _placements(edges: Pairs, steps: Sequence[Step], reach: int, places: int, dtype: Any) -> int:
    """In how many ways the vertices fit on a circle of so many places, with the fixed one at 0."""
    gaps = abs(np.subtract.outer(np.arange(places), np.arange(places)))
    is_near = np.where(np.minimum(gaps, places - gaps) <= reach, 1, 0).astype(dtype)
    moving = {v for v, _ in steps}
    factors: list[tuple[Array, list[int]]] = []  # each with the vertex of each axis
    for edge in edges:
        ends = [v for v in edge if v in moving]
        factors.append((is_near if len(ends) == 2 else is_near[0], ends))
    count = 1
    for v, others in steps:
        around = [part for table, axes in factors if v in axes for part in (table, axes)]
        factors = [(table, axes) for table, axes in factors if v not in axes]
        summed = np.einsum(*around, others)
        if others:
            factors.append((summed, others))
        else:
            count *= int(summed)
    return count
