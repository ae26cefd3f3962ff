"""Möbius inversion: a sum over injections as a signed sum of unrestricted sums, one for each quotient.

    sum over injections of f = sum over partitions of prod over parts of (-1)^(size-1) (size-1)! * sum of f/partition

Every edge reads a tensor that is zero wherever two of its vertices coincide, so only the partitions that keep each
edge's vertices apart contribute.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, groupby
from math import factorial, prod
from typing import NamedTuple

from ..families import Family, Template
from ..families.canonical import Blocks
from ..families.partitions import fewest_partitions_given, partitions_given
from ..families.template import block_orders
from .networks import Indices, Network, network, relabel, vertices_of

# The tensor on an edge, as (weight, slots) pairs: Z[v] is the sum of weight * Y[v[slots[0]], v[slots[1]], ...].
# The empty slots stand for the constant 1, which pads every template to the family's degree.
Reading = tuple[tuple[int, Indices], ...]
ONE: Reading = ((1, ()),)


class Expansion(NamedTuple):
    readings: tuple[Reading, ...]  # by tag
    templates: tuple[tuple[Network, Fraction], ...]  # each to be summed over injections


def expansion(family: Family) -> Expansion:
    """The family's factored templates, with each edge as a tensor on its distinct vertices."""
    tags: dict[Reading, int] = {}
    templates, degree = [], family.degree
    for template, coefficient in family.factored:
        edges = [_read(edge, family.ordered) for edge in template.blocks]
        edges += [(ONE, ())] * (degree - len(edges))
        tagged = [(tags.setdefault(reading, len(tags)), groups) for reading, groups in edges]
        templates.append((Network(relabel(tagged, _search_order(template)), family.roots), coefficient))
    return Expansion(tuple(tags), tuple(templates))


def _read(edge: Blocks, ordered: bool) -> tuple[Reading, Blocks]:
    """An edge's tensor, and its distinct vertices in groups that the tensor treats alike."""

    def role(v: int) -> list[int]:
        return [-block.count(v) for block in edge]

    vertices = sorted(set(chain(*edge)), key=role)
    blocks = tuple(tuple(sorted(map(vertices.index, block))) for block in edge)
    orders = Counter(tuple(chain(*order)) for order in (block_orders(blocks) if ordered else [blocks]))
    reading = tuple((weight, slots) for slots, weight in sorted(orders.items()))
    return reading, tuple(tuple(group) for _, group in groupby(vertices, role))


def _search_order(template: Template) -> dict[int, int]:
    """Number the roots, then always a vertex with the most numbered neighbors."""
    neighbors = [{u for edge in template.edges if v in edge for u in edge} for v in range(template.vertices)]
    label = {root: root for root in range(template.roots)}
    while unseen := [v for v in range(template.vertices) if v not in label]:
        label[max(unseen, key=lambda v: sum(u in label for u in neighbors[v]))] = len(label)
    return label


def _conflicts(template: Network) -> list[set[int]]:
    """For each vertex, the earlier ones that it may not merge with."""
    groups = [tuple(range(template.rank)), *map(vertices_of, template.edges)]
    vertices = range(max(chain(*groups)) + 1)
    return [{u for group in groups if v in group for u in group if u < v} for v in vertices]


def fewest_partitions(template: Network) -> float:
    """A lower bound on the number of partitions; exact if chordal."""
    return fewest_partitions_given(map(len, _conflicts(template)))


def partitions(template: Network) -> Iterator[Indices]:
    """The partitions that contribute, each as the number of every vertex's part."""
    return partitions_given(_conflicts(template))


def quotient(template: Network, part: Indices) -> Network:
    """The template with the vertices of each part merged."""
    return Network(relabel(template.edges, part), template.rank)


def terms(templates: Sequence[tuple[Network, Fraction]]) -> dict[Network, Fraction]:
    """The coefficient of each quotient, isomorphic ones merged. Off the diagonal, their sum is the polynomial.

    >>> from estimators import walk
    >>> [len(terms(expansion(walk(length)).templates)) for length in (2, 3, 6)]
    [1, 4, 75]
    """
    total: dict[Network, Fraction] = defaultdict(Fraction)
    for template, coefficient in templates:
        mobius: Counter[Network] = Counter()
        for part in partitions(template):
            sizes = Counter(part).values()
            mobius[quotient(template, part)] += prod((-1) ** (size - 1) * factorial(size - 1) for size in sizes)
        for (edges, rank), count in mobius.items():
            total[network(edges, tuple(range(rank)))] += coefficient * count
    return {net: coefficient for net, coefficient in total.items() if coefficient}
