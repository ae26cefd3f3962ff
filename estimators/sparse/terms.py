"""A family on S + c u u' as a polynomial in the sums over the homomorphisms of connected networks into S.

Each edge reads S or c u u', and the second only weighs its two ends. That is expanded first, and Möbius inversion then
treats each subgraph as it does any template.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ..core.limits import afford_steps
from ..exact.mobius import afford_terms, terms
from ..exact.networks import Network, network, vertices_of
from ..families import Family, Template
from ..families.canonical import TaggedEdge

# The tags of a network's edges. All but the first weigh one vertex.
ENTRY, ONES, DIAGONAL, DIRECTION, VECTOR, FIRST_SORT = range(6)

_MICROSECONDS_A_SUBGRAPH = 20_000  # with its share of the quotients


class Reading(NamedTuple):
    """What the terms depend on, of the data."""

    is_binary: bool  # whether every stored entry is 1
    is_directed: bool
    has_rank_one: bool
    has_direction: bool  # if not, the part of rank one is a constant
    sorts: tuple[str, ...]


class Monomial(NamedTuple):
    """c^rank_one (n - placed)_unplaced times the product of some networks."""

    rank_one: int  # the edges that read the part of rank one
    placed: int  # vertices
    unplaced: int  # vertices that nothing weighs or joins, so that only their number matters
    rooted: Network | None
    scalars: tuple[Network, ...]


@lru_cache(maxsize=256)
def polynomial(family: Family, reading: Reading, times_vector: bool = False) -> dict[Monomial, Fraction]:
    """With `times_vector`, the last root is weighed by a vector and summed over."""
    if reading.has_rank_one:
        subgraphs = sum(2 ** len(template.edges) for template, _ in family.templates)
        afford_steps(f"centering {family}", _MICROSECONDS_A_SUBGRAPH * subgraphs, instead="use fewer edges")
    roots = family.roots - 1 if times_vector else family.roots
    groups: dict[tuple[int, int, int], dict[Network, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for template, weight in family.templates:
        for edges, rank_one in _subgraphs(template, reading):
            edges += [_on(VECTOR, roots)] if times_vector else []
            edges += [_on(ONES, root) for root in range(roots)]
            placed = len({v for edge in edges for v in vertices_of(edge)})
            group = groups[rank_one, placed, template.vertices - placed]
            group[network(edges, tuple(range(roots)))] += weight / template.automorphisms

    afford_terms(f"planning {family}", (net for nets in groups.values() for net in nets), instead="use fewer vertices")

    total: dict[Monomial, Fraction] = defaultdict(Fraction)
    for counts, templates in groups.items():
        quotients = terms(list(templates.items())) if counts[1] else templates
        for quotient, coefficient in quotients.items():
            if (kept := _simplified(quotient, reading)) is not None:
                total[Monomial(*counts, *_connected(kept, roots))] += coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _on(tag: int, vertex: int) -> TaggedEdge:
    return tag, ((vertex,),)


def _subgraphs(template: Template, reading: Reading) -> Iterator[tuple[list[TaggedEdge], int]]:
    """For each choice of the edges that read the part of rank one: what is left, and how many they are."""
    of_sorts = [_on(FIRST_SORT + reading.sorts.index(sort), v) for v, sort in enumerate(template.sorts)]
    for choice in product([False, True] if reading.has_rank_one else [False], repeat=len(template.edges)):
        edges = list(of_sorts)
        for (a, b), is_rank_one in zip(template.edges, choice, strict=True):
            if is_rank_one:
                edges += [_on(DIRECTION, a), _on(DIRECTION, b)] if reading.has_direction else []
            elif a == b:
                edges.append(_on(DIAGONAL, a))
            else:
                edges.append((ENTRY, ((a,), (b,)) if reading.is_directed else ((a, b),)))
        yield edges, sum(choice)


def _simplified(quotient: Network, reading: Reading) -> list[TaggedEdge] | None:
    """With each factor of zeros and ones only once; None if a vertex would need two sorts."""

    def is_idempotent(tag: int) -> bool:
        return tag == ONES or tag >= FIRST_SORT or (tag == ENTRY and reading.is_binary)

    once = {edge for edge in quotient.edges if is_idempotent(edge[0])}
    sorted_vertices = [blocks for tag, blocks in once if tag >= FIRST_SORT]
    if len(set(sorted_vertices)) < len(sorted_vertices):
        return None
    return [*once, *(edge for edge in quotient.edges if not is_idempotent(edge[0]))]


def _connected(edges: Sequence[TaggedEdge], roots: int) -> tuple[Network | None, tuple[Network, ...]]:
    """The part that hangs together with the roots, and the other components."""
    parts = [set(range(roots))] if roots else []
    for edge in edges:
        ends = set(vertices_of(edge))
        parts = [*(part for part in parts if not part & ends), ends.union(*(part for part in parts if part & ends))]
    rooted, scalars = None, []
    for part in parts:
        own = [edge for edge in edges if vertices_of(edge)[0] in part]
        if min(part) < roots:
            rooted = network(own, tuple(range(roots)))
        else:
            scalars.append(network(own, ()))
    return rooted, tuple(sorted(scalars))
