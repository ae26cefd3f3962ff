"""The canonical labels of the planner's networks, of which it meets tens of thousands.

Nearly all of them are settled by refining one number for each vertex, several times faster than `canonical`, which is
left with the very symmetric ones. If two numbers agree by accident, that only costs time.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from operator import itemgetter
from typing import Any

from ..families.canonical import Form, TaggedEdge, canonical

Labels = Sequence[int] | Mapping[int, int]
Arc = tuple[int, int, int]  # two vertices of an edge, and a number for the way in which they lie on it

_PRIME, _WEIGHTS = 32749, 509  # small, since Python is fastest on integers below 2^30
_OWN_WEIGHT = 521  # of a vertex's own number, beside its neighbors'
_MOST_CHOICES = 2  # vertices that are singled out in every possible way, before `canonical` takes over
_EDGES_KEPT = 2**12


class _Edge(dict[Any, TaggedEdge]):
    """What an edge becomes under each labeling of its vertices, worked out on first use."""

    def __init__(self, edge: TaggedEdge) -> None:
        self.tag, self.blocks = edge
        slots = [(v, place) for place, block in enumerate(self.blocks) for v in block]
        self.vertices = [v for v, _ in slots]
        self.read: Callable[[Labels], Any] = itemgetter(*self.vertices) if slots else lambda _: ()
        pairs = permutations(slots, 2) if len(slots) > 1 else zip(slots, slots, strict=True)
        self.arcs = [(u, v, 1 + hash((self.tag, len(slots), at, to)) % _WEIGHTS) for (u, at), (v, to) in pairs]

    def __missing__(self, labels: Any) -> TaggedEdge:
        label = dict(zip(self.vertices, labels if isinstance(labels, tuple) else [labels], strict=True))
        self[labels] = self.tag, tuple([tuple(sorted([label[v] for v in block])) for block in self.blocks])
        return self[labels]


_edge: Callable[[TaggedEdge], _Edge] = lru_cache(maxsize=_EDGES_KEPT)(_Edge)


def relabel(edges: Iterable[TaggedEdge], label: Labels) -> Form:
    """The edges with each vertex v renamed label[v], in sorted order."""
    return _renamed(map(_edge, edges), label)


def _renamed(edges: Iterable[_Edge], label: Labels) -> Form:
    return tuple(sorted([edge[edge.read(label)] for edge in edges]))


def labeling(edges: Iterable[TaggedEdge], colors: Mapping[int, int]) -> tuple[Form, list[int]]:
    """Edges that depend only on the isomorphism class, and the vertices in the order of their new labels.

    `colors` has every vertex. Isomorphisms keep the colors, and a smaller color gets a smaller label.

    >>> labeling([(0, ((7, 9),)), (0, ((4, 9),))], {4: 1, 7: 2, 9: 0})
    (((0, ((0, 1),)), (0, ((0, 2),))), [9, 4, 7])
    """
    tables = list(map(_edge, edges))
    arcs = [arc for edge in tables for arc in edge.arcs]
    return _search(tables, arcs, colors, _MOST_CHOICES)


def _search(edges: list[_Edge], arcs: list[Arc], colors: Mapping[int, int], choices: int) -> tuple[Form, list[int]]:
    numbers = _refined(arcs, colors)
    order = sorted(numbers, key=numbers.__getitem__)
    label = {v: k for k, v in enumerate(order)}
    form = _renamed(edges, label)
    if len(set(numbers.values())) == len(order):
        return form, order
    # Vertices with one number may come in any order if exchanging any two in a row changes nothing.
    for u, v in zip(order, order[1:], strict=False):
        if numbers[u] == numbers[v] and _renamed(edges, {**label, u: label[v], v: label[u]}) != form:
            break
    else:
        return form, order
    if not choices:
        found = canonical(form, [numbers[v] for v in order])
        return found.edges, sorted(order, key=lambda v: found.labels[label[v]])
    alike = [w for w in order if numbers[w] == numbers[u]]
    singled_out = ({v: 2 * number + (v != w) for v, number in numbers.items()} for w in alike)
    return min(_search(edges, arcs, finer, choices - 1) for finer in singled_out)


def _refined(arcs: list[Arc], colors: Mapping[int, int]) -> Mapping[int, int]:
    """Mix into each vertex's number those of its neighbors, while that tells more apart. Colors stay in order."""
    numbers, distinct = colors, len(set(colors.values()))
    while distinct < len(colors):
        mixed = {v: _OWN_WEIGHT * number for v, number in numbers.items()}
        for u, v, weight in arcs:
            mixed[u] += weight * (numbers[v] + 1)
        numbers = {v: colors[v] * _PRIME + number * number % _PRIME for v, number in mixed.items()}
        before, distinct = distinct, len(set(numbers.values()))
        if distinct <= before:
            break
    return numbers
