"""Walks and pairs of walks in the complete graph, straight from the definitions. A walk is a tuple of vertices."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, permutations, product
from math import comb, perm, prod
from typing import Any

import numpy as np
from sympy import bell

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge

Walk = tuple[int, ...]
Edge = tuple[int, ...]

MOST_CASES = 5_000_000  # Python lists and checks this many in minutes
MOST_PAIRS = 500_000  # of walks, each with an exact moment


def _listable(count: int, what: str) -> None:
    """Refuse a listing that would take too long, before it starts."""
    if count > MOST_CASES:
        raise TooLarge(f"there are too many {what} to list (limit {MOST_CASES:,}): use a smaller n or length")


def walk_cases(n: Sequence[int], length: Sequence[int]) -> list[dict[str, int]]:
    """Each n with each length of walk that it can hold. A length that fits no n is refused, and so is the reverse.

    >>> walk_cases([3, 4], [3, 2])
    [{'n': 3, 'length': 2}, {'n': 4, 'length': 3}, {'n': 4, 'length': 2}]
    """
    for size, steps in ((max(n), max(length)), (min(n), min(length))):
        if size <= steps:
            raise ValueError(f"a walk of length {steps} needs n of at least {steps + 1}, not {size}: raise n")
    return [{"n": size, "length": steps} for size, steps in product(n, length) if steps < size]


def pair_cases(n: Sequence[int], length: Sequence[int]) -> list[dict[str, int]]:
    """The same for a check that lists every pair of walks, refused at once if they are too many."""
    cases = walk_cases(n, length)
    if perm(max(n) - 2, max(length) - 1) ** 2 > MOST_PAIRS:
        raise TooLarge(f"there are too many pairs of walks to list (limit {MOST_PAIRS:,}): use a smaller n or length")
    return cases


def self_avoiding(n: int, length: int, i: int = 0, j: int = 1) -> list[Walk]:
    """The walks from i to j that repeat no vertex.

    >>> self_avoiding(4, 3)
    [(0, 2, 3, 1), (0, 3, 2, 1)]
    """
    _listable(perm(n - 2, length - 1), "walks")
    others = [v for v in range(n) if v not in (i, j)]
    return [(i, *inner, j) for inner in permutations(others, length - 1)]


def is_self_avoiding(walk: Sequence[int]) -> bool:
    """No vertex repeats."""
    return len(set(walk)) == len(walk)


def edges(walk: Walk) -> list[Edge]:
    """The steps of the walk, each with its smaller vertex first."""
    return [tuple(sorted(step)) for step in pairwise(walk)]


def shared_edges(alpha: Walk, beta: Walk) -> set[Edge]:
    """α ∩ β."""
    return set(edges(alpha)) & set(edges(beta))


def from_edges(path: Sequence[Edge]) -> Walk:
    """The self-avoiding walk from 0 to 1 that has these edges."""
    walk = [0]
    for _ in path:
        neighbors = [v for edge in path if walk[-1] in edge for v in edge]
        walk += [v for v in neighbors if v not in walk]
    return tuple(walk)


def chi(walk: Walk, Y: Any) -> Any:
    """χ(Y), the product of Y along the walk."""
    return prod(Y[u][v] for u, v in pairwise(walk))


def walk_sum(Y: Any, length: int, keep: Callable[[Walk], bool]) -> Array:
    """The matrix of the sums of chi over the walks that `keep` accepts, in exact arithmetic."""
    rows = [[_exactly(entry) for entry in row] for row in np.asarray(Y).tolist()]
    n = len(rows)
    _listable(n ** (length + 1), "walks")
    total = np.zeros((n, n), dtype=object)
    for walk in product(range(n), repeat=length + 1):
        if keep(walk):
            total[walk[0], walk[-1]] += chi(walk, rows)
    return total


def _exactly(entry: int | float) -> int | Fraction:
    """An integer as it is, since that is quicker, and a float as the fraction that it equals."""
    return entry if isinstance(entry, int) else Fraction(entry)


def chunks_are_distinct(sequence: Sequence[int], k: int) -> bool:
    """Nothing repeats within k steps. Of a walk: it is k-step non-backtracking. Of its colors: F_(c, alpha) = 1."""
    for t, value in enumerate(sequence):
        last_k = sequence[max(t - k, 0) : t]
        if value in last_k:
            return False
    return True


def patterns(length: int, k: int) -> Iterator[Walk]:
    """Every k-step non-backtracking walk, with its vertices named in the order in which it meets them.

    >>> list(patterns(2, 1))
    [(0, 1, 0), (0, 1, 2)]
    """
    return (walk for walk in _partitions(length + 1) if chunks_are_distinct(walk, k))


def colorful_probability(walks: Sequence[Walk], k: int, colors: int) -> Fraction:
    """The share of colorings under which no color repeats within k steps of any of the walks.

    A coloring is a partition of the vertices and a distinct color for each part, so the partitions are listed.

    >>> colorful_probability([(0, 1, 2)], 2, 3)
    Fraction(2, 9)
    """
    vertices = sorted(set().union(*walks))
    numbered = [[vertices.index(v) for v in walk] for walk in walks]
    good = 0
    for part_of in _partitions(len(vertices)):
        if all(chunks_are_distinct([part_of[v] for v in walk], k) for walk in numbered):
            parts = max(part_of) + 1
            good += perm(colors, parts)
    return Fraction(good, colors ** len(vertices))


@lru_cache(maxsize=16)
def _partitions(size: int) -> list[tuple[int, ...]]:
    """The partitions of `size` positions, each as the sequence of its parts' numbers."""
    _listable(int(bell(size)), "partitions")
    if size == 1:
        return [(0,)]
    # The last position joins one of the parts so far, or starts the next.
    return [(*parts, part) for parts in _partitions(size - 1) for part in range(max(parts) + 2)]


@dataclass(frozen=True)
class Intersection:
    """What two self-avoiding walks between the same ends have in common, in the letters of Lemma 2.4."""

    k: int  # edges
    r: int  # vertices other than the ends
    s: int  # those of the r that lie on no shared edge
    p: int  # connected components of the shared edges that hold neither end


def intersection(alpha: Walk, beta: Walk) -> Intersection:
    """The numbers k, r, s and p of Lemma 2.4.

    >>> intersection((0, 2, 3, 1), (0, 3, 2, 1))
    Intersection(k=1, r=2, s=0, p=1)
    """
    shared = shared_edges(alpha, beta)
    ends = {alpha[0], alpha[-1]}
    inner = (set(alpha) & set(beta)) - ends
    components = _components(shared)
    on_no_shared_edge = inner.difference(*components)
    away_from_ends = [component for component in components if component.isdisjoint(ends)]
    return Intersection(k=len(shared), r=len(inner), s=len(on_no_shared_edge), p=len(away_from_ends))


def _components(graph: set[Edge]) -> list[set[int]]:
    """The vertex sets of the connected components."""
    components: list[set[int]] = []
    for edge in graph:
        touching = [component for component in components if not component.isdisjoint(edge)]
        apart = [component for component in components if component.isdisjoint(edge)]
        components = [*apart, set(edge).union(*touching)]
    return components


def pair_classes(length: int) -> Iterator[tuple[Walk, Walk]]:
    """One ordered pair from each class of Definition 2.6: alpha is 0, 2, 3, ..., 1, and beta goes anywhere.

    >>> list(pair_classes(2))
    [((0, 2, 1), (0, 2, 1)), ((0, 2, 1), (0, 3, 1))]
    """
    inner = length - 1
    _listable(sum(comb(inner, r) * perm(inner, r) for r in range(inner + 1)), "classes of pairs")
    alpha = (0, *range(2, length + 1), 1)
    return ((alpha, beta) for beta in _completions((0,), alpha, fresh=length + 1))


def _completions(beta: Walk, alpha: Walk, fresh: int) -> Iterator[Walk]:
    """The ways to finish beta. A step goes to an inner vertex of alpha, or to the first that neither walk has met."""
    if len(beta) == len(alpha) - 1:
        yield (*beta, alpha[-1])
        return
    for v in alpha[1:-1]:
        if v not in beta:
            yield from _completions((*beta, v), alpha, fresh)
    yield from _completions((*beta, fresh), alpha, fresh + 1)


def pairs(n: int, length: int, i: int = 0, j: int = 1) -> Iterator[tuple[Walk, Walk]]:
    """Every ordered pair of self-avoiding walks from i to j."""
    walks = self_avoiding(n, length, i, j)
    _listable(len(walks) ** 2, "pairs of walks")
    return ((alpha, beta) for alpha in walks for beta in walks)


def pair_counts(n: int, length: int) -> dict[tuple[int, int], int]:
    """How many ordered pairs share k edges and r inner vertices, for each (k, r)."""
    return tally(pairs(n, length))


def tally(listed: Iterable[tuple[Walk, Walk]]) -> dict[tuple[int, int], int]:
    """How many of the listed pairs share k edges and r inner vertices, for each (k, r)."""
    intersections = (intersection(alpha, beta) for alpha, beta in listed)
    return dict(Counter((shared.k, shared.r) for shared in intersections))


def class_members(alpha: Walk, beta: Walk, n: int) -> Iterator[tuple[Walk, Walk]]:
    """The pairs in [n] that are isomorphic to (alpha, beta), whose ends are 0 and 1."""
    inner = sorted({*alpha, *beta} - {0, 1})
    _listable(perm(n - 2, len(inner)), "pairs of walks")
    for image in permutations(range(2, n), len(inner)):
        place = {0: 0, 1: 1, **dict(zip(inner, image, strict=True))}
        yield tuple(place[v] for v in alpha), tuple(place[v] for v in beta)
