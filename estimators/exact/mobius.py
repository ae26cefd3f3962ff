"""Möbius inversion: a sum over injections as a signed sum of unrestricted sums, one for each quotient.

    sum over injections of f = sum over partitions of prod over parts of (-1)^(size-1) (size-1)! * sum of f/partition

Every edge reads a tensor that is zero wherever two of its vertices coincide, so only the partitions that keep each
edge's vertices apart contribute. Vertices of different sorts never coincide.

`terms` does not list the partitions. It releases one vertex at a time from having to differ from the others, and merges
isomorphic sums after each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, groupby
from math import prod
from typing import NamedTuple

from ..core.limits import afford_steps
from ..families import Family, Template
from ..families.canonical import Blocks, Form
from ..families.partitions import fewest_partitions_given, partitions_given
from ..families.template import block_orders
from .labeling import labeling, relabel
from .layout import sort_numbers
from .networks import Indices, Network, mask_of, network, sorts_of, vertices_of
from .program import Load, Source

# The tensor on an edge, as (weight, load, axes): Z[v] is the sum of weight * load[v[axes[0]], v[axes[1]], ...].
Reading = tuple[tuple[int, Load, Indices], ...]
_PADDING: Reading = ((1, Load(Source.PADDING), ()),)
# To find and factor the terms of a template without symmetries, whose quotients seldom merge. Others take far less.
MICROSECONDS_A_PARTITION = 1000


class Expansion(NamedTuple):
    readings: tuple[Reading, ...]  # by tag
    templates: tuple[tuple[Network, Fraction], ...]  # each to be summed over injections


def expansion(family: Family) -> Expansion:
    """The family's factored templates, with each edge as a tensor on its distinct vertices."""
    tags: dict[Reading, int] = {}
    templates, degree = [], family.degree
    for template, coefficient in family.factored:
        sorts = sort_numbers(template)
        channels = [channel for channel, _ in template.entries]
        edges = [_read(*edge, sorts, family.ordered) for edge in zip(template.blocks, channels, strict=True)]
        edges += [(_PADDING, ())] * (degree - len(edges))
        edges += [_ones((v,), sorts) for v in template.isolated]
        edges = edges or [_ones((), sorts)]
        tagged = [(tags.setdefault(reading, len(tags)), groups) for reading, groups in edges]
        templates.append((Network(relabel(tagged, _search_order(template)), family.roots), coefficient))
    return Expansion(tuple(tags), tuple(templates))


def _read(edge: Blocks, channel: int, sorts: Indices, ordered: bool) -> tuple[Reading, Blocks]:
    """An edge's tensor, and its distinct vertices in groups that the tensor treats alike."""

    def role(v: int) -> list[int]:
        return [sorts[v], *(-block.count(v) for block in edge)]

    vertices = sorted(set(chain(*edge)), key=role)
    blocks = tuple(tuple(sorted(map(vertices.index, block))) for block in edge)
    orders = Counter(tuple(chain(*order)) for order in (block_orders(blocks) if ordered else [blocks]))
    reading = []
    for slots, weight in sorted(orders.items()):
        axes = tuple(dict.fromkeys(slots))
        its_sorts = tuple(sorts[vertices[axis]] for axis in axes)
        load = Load(Source.ENTRIES, its_sorts, pattern=tuple(map(axes.index, slots)), channel=channel)
        reading.append((weight, load, axes))
    return tuple(reading), _by_sort([tuple(group) for _, group in groupby(vertices, role)], sorts)


def _ones(vertices: Indices, sorts: Indices) -> tuple[Reading, Blocks]:
    """The tensor 1, on one vertex or on none: it stands in for an edge where there is none."""
    load = Load(Source.ONES, tuple(sorts[v] for v in vertices))
    return ((1, load, tuple(range(len(vertices)))),), _by_sort([(v,) for v in vertices], sorts)


def _by_sort(groups: Sequence[Indices], sorts: Indices) -> Blocks:
    """Groups in the order of their sorts, with an empty block from each sort to the next."""
    blocks: list[Indices] = []
    for group in groups:
        blocks += [()] * (sorts[group[0]] - blocks.count(()))
        blocks.append(group)
    return tuple(blocks)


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
    sorts = sorts_of(template.edges)
    groups += [(u, v) for u in sorts for v in sorts if sorts[u] < sorts[v]]
    return [{u for group in groups if v in group for u in group if u < v} for v in range(len(sorts))]


def fewest_partitions(template: Network) -> float:
    """A lower bound on the number of partitions; exact if chordal. Each sort is partitioned by itself."""
    sorts = sorts_of(template.edges)
    by_sort = defaultdict(list)
    for v, earlier in enumerate(_conflicts(template)):
        by_sort[sorts[v]].append(sum(1 for u in earlier if sorts[u] == sorts[v]))
    return prod(map(fewest_partitions_given, by_sort.values()))


def afford_terms(job: str, templates: Iterable[Network], instead: str) -> None:
    """Refuse at once the templates that have too many partitions to plan."""
    afford_steps(job, MICROSECONDS_A_PARTITION * sum(map(fewest_partitions, templates)), instead)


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
        sums: Mapping[Form, int] = {template.edges: 1}
        size = max(template.rank, len(sorts_of(template.edges)))
        for distinct in range(size, template.rank, -1):
            sums = _release_one(sums, template.rank, distinct)
        for edges, count in sums.items():
            total[network(edges, tuple(range(template.rank)))] += coefficient * count
    return {net: coefficient for net, coefficient in total.items() if coefficient}


def _release_one(sums: Mapping[Form, int], roots: int, distinct: int) -> Counter[Form]:
    """Rewrite sums in which the first `distinct` vertices must differ as sums in which one fewer must.

    The sum with v apart from the others is the sum with v anywhere, less those with v at one of the others.
    """
    released: Counter[Form] = Counter()
    for edges, count in sums.items():
        sorts = sorts_of(edges)
        slots = [u for edge in edges for u in vertices_of(edge)]
        v = max(range(roots, distinct), key=slots.count)  # the busiest vertex has the fewest others to be at
        neighbors = {u for edge in edges if mask_of(edge) >> v & 1 for u in vertices_of(edge)}
        # The colors put the roots first, then the vertices that must still differ, and then the released ones.
        colors = {u: min(u, roots) if u < distinct else roots + 1 for u in sorts if u != v}
        released[labeling(edges, {**colors, v: roots + 1})[0]] += count
        same = list(range(len(sorts)))
        for u in range(distinct):
            if sorts[u] == sorts[v] and u not in neighbors:
                same[v] = u
                released[labeling(relabel(edges, same), colors)[0]] -= count
    return released
