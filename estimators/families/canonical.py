"""Canonical labelling of small hypergraphs, by color refinement and individualisation."""

from collections.abc import Sequence
from typing import NamedTuple

Blocks = tuple[tuple[int, ...], ...]
# An edge is a tag and a sequence of blocks. Order matters between blocks and not within one.
TaggedEdge = tuple[int, Blocks]
Form = tuple[TaggedEdge, ...]


class Canonical(NamedTuple):
    edges: Form  # equal for two hypergraphs with the same multiset of colors exactly when they are isomorphic
    labels: tuple[int, ...]  # vertex v is labels[v] in `edges`; a smaller color gets a smaller label
    automorphisms: int


def canonical(edges: Sequence[TaggedEdge], colors: Sequence[int]) -> Canonical:
    """Relabel the vertices 0..len(colors)-1 in a way that depends only on the isomorphism class.

    Isomorphisms keep the vertices' colors and the edges' tags. Edges may repeat, and so may a vertex in an edge.

    >>> canonical([(0, ((v, (v + 1) % 5),)) for v in range(5)], [0] * 5).automorphisms
    10
    """
    size = len(colors)
    slots: list[list[tuple[int, int]]] = [[] for _ in colors]
    for e, (_, blocks) in enumerate(edges):
        for position, block in enumerate(blocks):
            for v in block:
                slots[v].append((e, position))

    def relabel(labels: Sequence[int]) -> list[TaggedEdge]:
        return [(tag, tuple([tuple(sorted([labels[v] for v in b])) for b in blocks])) for tag, blocks in edges]

    def refine(cells: list[int]) -> list[int]:
        while len(set(cells)) < size:
            seen = relabel(cells)
            finer = _ranks([(cells[v], sorted([(seen[e], at) for e, at in slots[v]])) for v in range(size)])
            if finer == cells:
                break
            cells = finer
        return cells

    def children(cells: list[int]) -> list[int]:
        shared = min((c for c in cells if cells.count(c) > 1), default=None)
        return [v for v in range(size) if cells[v] == shared]

    def single_out(cells: list[int], v: int) -> list[int]:
        return refine([c + (c == cells[v] and u != v) for u, c in enumerate(cells)])

    def first_leaf(cells: list[int]) -> Form:
        while choices := children(cells):
            cells = single_out(cells, choices[0])
        return tuple(sorted(relabel(cells)))

    def search(cells: list[int]) -> Canonical:
        choices = children(cells)
        if not choices:
            return Canonical(tuple(sorted(relabel(cells))), tuple(cells), 1)
        # Two choices that reach the same leaf are related by an automorphism, so one search serves both.
        searched: dict[Form, Canonical] = {}
        found = []
        for v in choices:
            child = single_out(cells, v)
            leaf = first_leaf(child)
            if leaf not in searched:
                searched[leaf] = search(child)
            found.append(searched[leaf])
        best = min(found)
        return best._replace(automorphisms=sum(f.automorphisms for f in found if f.edges == best.edges))

    return search(refine(_ranks(colors)))


def _ranks(keys: Sequence) -> list[int]:
    """For each key, how many keys are smaller."""
    order = sorted(range(len(keys)), key=keys.__getitem__)
    ranks = [0] * len(keys)
    for position in range(1, len(order)):
        v, before = order[position], order[position - 1]
        ranks[v] = ranks[before] if keys[v] == keys[before] else position
    return ranks
