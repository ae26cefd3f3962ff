"""Walks and pairs of walks, listed one by one. This shares nothing with the symbolic layer."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, pairwise
from math import comb, prod
from typing import Any, NamedTuple

import sympy

Walk = tuple[int, ...]
Edge = tuple[int, int]


@cache
def walks(length: int, k: int, named: int = 2, most: int | None = None) -> tuple[Walk, ...]:
    """The walks from 0 to 1 on at most `most` vertices. Beyond the `named` ones, vertices are numbered as first met."""
    begun: list[Walk] = [(0,)]
    for _ in range(length - 1):
        begun = [
            (*walk, vertex)
            for walk in begun
            for vertex in range(max(named, max(walk) + 1) + 1)
            if vertex not in walk[-k:] and (most is None or vertex < most)
        ]
    return tuple((*walk, 1) for walk in begun if 1 not in walk[-k:])


@cache
def traversed(walk: Walk) -> Counter[Edge]:
    """How often the walk takes each edge, in either direction."""
    return Counter((min(step), max(step)) for step in pairwise(walk))


def pairs(length: int) -> Iterator[tuple[int, Counter[Edge]]]:
    """Each ordered pair of non-backtracking walks, up to relabeling: the vertices and the edges of its union."""
    for first in walks(length, 2):
        for second in walks(length, 2, named=max(first) + 1):
            yield max(first + second) + 1, traversed(first) + traversed(second)


class Shape(NamedTuple):
    """What fixes the order of a pair's moment: its vertices, and the multiplicities of its edges."""

    vertices: int
    multiplicities: tuple[int, ...]

    @property
    def cycles(self) -> int:
        """The independent cycles of the union, which is connected."""
        return len(self.multiplicities) - self.vertices + 1


@cache
def shapes(length: int) -> Counter[Shape]:
    """The number of pairs of each shape. Each stands for (n − 2)(n − 3)... labeled pairs, a factor to a free vertex."""
    return Counter(Shape(vertices, tuple(sorted(edges.values()))) for vertices, edges in pairs(length))


def entry_moment(power: int, signal: Any, moment: Callable[[int], Any], parities: tuple[int, ...] = (0, 1)) -> Any:
    """E[(signal + W)^power], or its terms in which the power of W has one parity."""
    return sum(comb(power, j) * signal ** (power - j) * moment(j) for j in range(power + 1) if j % 2 in parities)


def even_subgraphs(edges: list[Edge]) -> Iterator[tuple[Edge, ...]]:
    """The sets of these edges that meet each vertex an even number of times."""
    for size in range(len(edges) + 1):
        for chosen in combinations(edges, size):
            if all(degree % 2 == 0 for degree in Counter(v for edge in chosen for v in edge).values()):
                yield chosen


def second_moment_by_pairs(length: int, n: Any, lam: Any, moment: Callable[[int], Any]) -> Any:
    """E[P²] for a spike of random signs.

    A pair of walks is closed, so the signs can be moved onto the noise: Y = λ + x_a x_b W. An odd power of W then
    carries x_a x_b, and the average over x keeps the terms in which such edges form an even subgraph.
    """
    terms: Counter[tuple[int, tuple[tuple[int, int], ...]]] = Counter()
    for vertices, edges in pairs(length):
        for odd in even_subgraphs([edge for edge, power in edges.items() if power >= 3]):  # since E[W] = 0
            factors = sorted((power, 1 if edge in odd else 0) for edge, power in edges.items())
            terms[vertices, tuple(factors)] += 1
    total = sympy.Poly(0, n, lam)
    for (vertices, powers), count in terms.items():
        labelings = [n - taken for taken in range(2, vertices)]
        entries = [entry_moment(power, lam, moment, parities=(parity,)) for power, parity in powers]
        total += count * prod(_polynomial(factor, n, lam) for factor in labelings + entries)
    return sympy.expand(total.as_expr())


_polynomial = cache(sympy.Poly)
