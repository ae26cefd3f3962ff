"""How often two long copies of width 1 share a run of layers, and nothing else, as n grows.

`overlaps` lays one copy on another in every way, which stops at about 8 vertices. A run is short however long the
copies are, so it shows how the pairs grow with the length.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, product
from math import perm

from .levels import Definition, Edge, layers

Run = tuple[Edge, ...]
Names = Mapping[int, int]  # the vertex of beta on which each vertex of the run lies


def vertices_of_run(definition: Definition, start: int, k: int) -> int:
    """r: the free vertices of the levels start, …, start + k."""
    return sum(definition.free[start : start + k + 1])


@cache
def share_of_run(definition: Definition, start: int, k: int) -> Fraction:
    """The limit of n^r / |S|² times the pairs that share the levels start, …, start + k of α and the k edges between.

    It is the mean number of ways to lay that run of a random α on a random β, wherever in β it fits.

    >>> from proofs_checks.ding_hopkins_steurer.support.tensors.levels import detection
    >>> share_of_run(detection(3, 10), start=0, k=0)  # one vertex, on any of 30
    Fraction(30, 1)
    """
    if k == 0:
        return Fraction(perm(sum(definition.free), definition.free[start]))
    choices = _edges_by_layer(definition)
    runs = Counter(_renumbered(run, definition.roots) for run in product(*choices[start : start + k]))
    roots = {root: root for root in range(definition.roots)}
    anywhere = range(len(choices))
    total = sum(count * _ways_to_lay(run, choices, names=roots, into=anywhere) for run, count in runs.items())
    return Fraction(total, runs.total())


def _edges_by_layer(definition: Definition) -> list[list[Edge]]:
    """For each layer of a copy of width 1 on the first placement, the edges that it may have, all equally likely."""
    levels = definition.first_placement
    return [[edge for (edge,) in layers(levels[s], levels[t], 1)] for s, t in definition.joins]


def _renumbered(run: Run, roots: int) -> Run:
    """The run with its free vertices numbered in order of appearance, so that runs of one shape are laid once."""
    in_order = list(dict.fromkeys(chain(range(roots), *run)))
    return tuple(tuple(map(in_order.index, edge)) for edge in run)


def _ways_to_lay(run: Run, choices: Sequence[Sequence[Edge]], *, names: Names, into: Iterable[int]) -> Fraction:
    """The mean number of ways to lay the run on β, with its first edge in one of the layers `into`."""
    if not run:
        return Fraction(1)
    total = Fraction(0)
    for t in into:
        beside = (t - 1) % len(choices), (t + 1) % len(choices)  # the next edge meets this one
        for image in choices[t]:
            if extended := _extended(names, run[0], image):
                total += _ways_to_lay(run[1:], choices, names=extended, into=beside) / len(choices[t])
    return total


def _extended(names: Names, edge: Edge, image: Edge) -> Names | None:
    """The names once the edge lies on the image; None if a vertex would get two names, or two vertices the same."""
    extended = dict(names)
    for vertex, name in zip(edge, image, strict=True):
        if extended.setdefault(vertex, name) != name:
            return None
    return extended if len(set(extended.values())) == len(extended) else None
