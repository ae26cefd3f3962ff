"""Canonical labelling of small hypergraphs, by color refinement and individualisation."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..core.limits import TooLarge, most_steps

MOST_STEPS = 2_000_000  # looks at a vertex or at a slot of an edge: a few seconds
_FEWEST_PASSES = 100  # over the whole hypergraph; if the limit does not allow for these, do not begin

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
    The search can be exponential, so it stops with `TooLarge` after `MOST_STEPS`.

    >>> canonical([(0, ((v, (v + 1) % 5),)) for v in range(5)], [0] * 5).automorphisms
    10
    """
    size = len(colors)
    slots: list[list[tuple[int, int]]] = [[] for _ in colors]
    for e, (_, blocks) in enumerate(edges):
        for position, block in enumerate(blocks):
            for v in block:
                slots[v].append((e, position))

    steps_left = most_steps(MOST_STEPS)
    steps_per_pass = size + sum(map(len, slots))
    if _FEWEST_PASSES * steps_per_pass > steps_left:
        raise _too_large(size, len(edges))

    def spend(steps: int) -> None:
        nonlocal steps_left
        steps_left -= steps
        if steps_left < 0:
            raise _too_large(size, len(edges))

    def relabel(labels: Sequence[int]) -> list[TaggedEdge]:
        spend(steps_per_pass)
        return [(tag, tuple([tuple(sorted([labels[v] for v in b])) for b in blocks])) for tag, blocks in edges]

    def refine(cells: list[int]) -> list[int]:
        """Split the cells until the vertices of each lie alike on the edges."""
        while len(set(cells)) < size:
            seen = relabel(cells)
            finer = _ranks([(cells[v], sorted([(seen[e], at) for e, at in slots[v]])) for v in range(size)])
            if finer == cells:
                break
            cells = finer
        return cells

    def children(cells: list[int]) -> list[int]:
        """The vertices of the first cell that has several."""
        if len(set(cells)) == size:
            return []
        shared = min(cell for cell, count in Counter(cells).items() if count > 1)
        return [v for v in range(size) if cells[v] == shared]

    def single_out(cells: list[int], v: int) -> list[int]:
        """Give v a cell of its own, just before the others in its cell."""
        return refine([cell + 1 if cell == cells[v] and u != v else cell for u, cell in enumerate(cells)])

    def first_leaf(cells: list[int]) -> tuple[Form, list[int]]:
        """The edges and labels that come of always singling out the first choice."""
        while choices := children(cells):
            cells = single_out(cells, choices[0])
        return tuple(sorted(relabel(cells))), cells

    def are_twins(u: int, v: int) -> bool:
        """Whether exchanging u and v alone is an automorphism."""
        spend(2 * (len(slots[u]) + len(slots[v])))
        touched = [edges[e] for e in {e for e, _ in slots[u] + slots[v]}]
        return _renamed(touched, {u: v, v: u}) == _renamed(touched, {})

    def search(cells: list[int]) -> Canonical:
        """The least form among the labelings that refine the cells, and how many of them give it."""
        choices = children(cells)
        if not choices:
            return Canonical(tuple(sorted(relabel(cells))), tuple(cells), 1)
        # Choices that an automorphism relates share one search. Twins are so related, and so are choices that reach
        # the same leaf; the automorphism between those two leaves may then relate many more.
        first = choices[0]
        if all(are_twins(first, v) for v in choices[1:]):
            best = search(single_out(cells, first))
            return best._replace(automorphisms=len(choices) * best.automorphisms)
        found: dict[int, Canonical] = {}
        leaves: dict[Form, tuple[int, list[int]]] = {}
        automorphisms: list[list[int]] = []
        for v in choices:
            if v in found:
                continue
            child = single_out(cells, v)
            leaf, labels = first_leaf(child)
            if leaf in leaves:
                earlier, earlier_labels = leaves[leaf]
                with_label = {label: u for u, label in enumerate(labels)}
                automorphisms.append([with_label[label] for label in earlier_labels])
                found[v] = found[earlier]
            else:
                leaves[leaf] = v, labels
                found[v] = search(child)
            _spread(found, automorphisms)
        best = min(found.values())
        return best._replace(automorphisms=sum(f.automorphisms for f in found.values() if f.edges == best.edges))

    return search(refine(_ranks(colors)))


def _renamed(edges: Sequence[TaggedEdge], names: dict[int, int]) -> list[tuple[int, list[list[int]]]]:
    return sorted([(tag, [sorted([names.get(v, v) for v in block]) for block in blocks]) for tag, blocks in edges])


def _spread(found: dict[int, Canonical], automorphisms: Sequence[Sequence[int]]) -> None:
    """Give what was found for each vertex to its whole orbit under the automorphisms."""
    reached = list(found)
    for v in reached:  # which grows meanwhile
        for automorphism in automorphisms:
            if (image := automorphism[v]) not in found:
                found[image] = found[v]
                reached.append(image)


def _too_large(vertices: int, edges: int) -> TooLarge:
    return TooLarge(
        f"a template with {vertices:,} vertices and {edges:,} edges is too large to find its symmetries in "
        f"{most_steps(MOST_STEPS):,.0f} steps: use a smaller one, or raise the limit with estimators.cost_limits"
    )


def _ranks(keys: Sequence) -> list[int]:
    """For each key, how many keys are smaller."""
    order = sorted(range(len(keys)), key=keys.__getitem__)
    ranks = [0] * len(keys)
    for position in range(1, len(order)):
        v, before = order[position], order[position - 1]
        ranks[v] = ranks[before] if keys[v] == keys[before] else position
    return ranks
