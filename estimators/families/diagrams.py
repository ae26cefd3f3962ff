"""The algebra of graph matrices: products and traces of templates in which some vertices are marked as indices.

A diagram is a template without roots, with a loop on each vertex of the row index and of the column index. The loop's
channel says which index, and which place in it. So isomorphic diagrams are equal, and marks pass through gluing as any
edge does. An index whose vertices all have the place 0 is a set.

To multiply, the indices that are summed over become the roots, and `Gluer` lets the other vertices fall on each other.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import factorial, prod
from typing import Any

from ..core.limits import TooLarge, afford_steps
from .gluing import Gluer, Sum
from .products import as_template
from .template import Template, as_blocks
from .terms import Terms, merged

ROW, COLUMN = 1, 2  # the channels of the marks at place 0; the data's channel is 0

_MICROSECONDS_A_DIAGRAM = 150  # for its canonical form; shared among the gluings that give it
_MICROSECONDS_TO_PACK = 50
_LEAST_GROWTH = 3  # of the number of diagrams, with each further factor that brings a new vertex

_INSTEAD = "use a lower power or smaller matrices (a trace is in reach up to about 12 vertices that move)"

Entry = tuple[int, tuple[int, ...]]  # the channel and the vertices of an edge or a mark
Role = tuple[tuple[int, ...], str]  # a vertex's place in each index that is summed over, or -1; and its sort


def mark(side: int, place: int) -> int:
    """The channel that marks a place in the row index or in the column index."""
    return side + 2 * place


def _side(channel: int) -> int:
    """ROW or COLUMN for a mark, and 0 for an edge."""
    if channel == 0:
        return 0
    return ROW if channel % 2 else COLUMN


def _places(diagram: Template, side: int) -> dict[int, int]:
    """The place of each vertex of one index."""
    return {edge[0]: (channel - side) // 2 for channel, edge in diagram.entries if _side(channel) == side}


@dataclass(frozen=True)
class Diagrams:
    """Operations on weighted lists of diagrams, each of which stands for its sum over injections."""

    order: int
    ordered: bool

    def of(
        self,
        edges: Sequence[tuple[int, ...]],
        rows: dict[int, int],
        columns: dict[int, int],
        vertices: int,
        sorts: Sequence[str] = (),
    ) -> Template:
        """The diagram with these edges, in which `rows` and `columns` give the places of the indices' vertices."""
        entries = [(0, edge) for edge in edges]
        for side, places in ((ROW, rows), (COLUMN, columns)):
            entries += [(mark(side, place), (v,) * self.order) for v, place in places.items()]
        blocks = [as_blocks(edge, self.ordered) for _, edge in entries]
        return Template.of(blocks, vertices, roots=0, sorts=sorts, channels=[channel for channel, _ in entries])

    def transposed(self, terms: Terms) -> Terms:
        def exchanged(diagram: Template) -> Template:
            edges = [edge for channel, edge in diagram.entries if channel == 0]
            return self.of(edges, _places(diagram, COLUMN), _places(diagram, ROW), diagram.vertices, diagram.sorts)

        return merged((exchanged(diagram), weight) for diagram, weight in terms)

    def product(self, factors: Sequence[Terms], job: str, later: Sequence[Terms] = ()) -> Terms:
        """The product of some matrices. The cost is forecast as if the factors `later` were still to come."""
        total = factors[0]
        for k in range(1, len(factors)):
            growing = sum(1 for factor in [*factors[k + 1 :], *later] if _brings_a_vertex(factor))
            total = self._contracted(total, factors[k], [COLUMN], [ROW], job, growth=_LEAST_GROWTH**growing)
        return total

    def trace(self, factors: Sequence[Terms], job: str) -> Terms:
        """The trace of a product of two matrices or more, as `Family.factored` holds it.

        Each half is multiplied out, and the two are joined at both ends at once. That never makes the many diagrams of
        the whole product that lie off its diagonal.
        """
        middle = (len(factors) + 1) // 2
        first, second = factors[:middle], factors[middle:]
        left = self.product(first, job, later=second[1:])  # the last factor returns to vertices that are there
        right = left if first == second else self.product(second, job)
        return self._contracted(left, right, [COLUMN, ROW], [ROW, COLUMN], job, growth=1)

    def _contracted(
        self, left: Terms, right: Terms, left_sides: list[int], right_sides: list[int], job: str, growth: int
    ) -> Terms:
        """The sum of left times right, over the values of some indices that are the same for both."""
        sorts = tuple(sorted({sort for diagram, _ in left + right for sort in diagram.sorts}))
        ours = self._rooted(left, left_sides, sorts, job, in_every_order=False)
        theirs = self._rooted(right, right_sides, sorts, job, in_every_order=True)
        pairs = Counter({roles: len(ours[roles]) * len(theirs[roles]) for roles in ours if roles in theirs})
        unrooted = Gluer(self.order, self.ordered, roots=0, sorts=sorts)
        total: Sum = defaultdict(int)
        for k, (roles, count) in enumerate(pairs.most_common()):
            stands_for = pairs.total() / count if k == 0 else 1  # the largest part is forecast for the whole
            gluer = Gluer(self.order, self.ordered, roots=len(roles), sorts=sorts)
            microseconds_each = _MICROSECONDS_A_DIAGRAM * growth * stands_for
            try:
                glued = gluer.product([ours[roles], theirs[roles]], job, microseconds_each)
            except TooLarge as refusal:  # whose advice is about moments
                raise TooLarge(
                    f"{job} has too many templates: {_INSTEAD}, or raise the limit with estimators.cost_limits"
                ) from refusal
            for packed, weight in glued.items():
                entries, ranks = gluer.unpack(packed)
                every_sort = [sort for _, sort in roles] + [sorts[rank] for rank in ranks] if sorts else []
                total[self._packed(unrooted, entries, len(roles) + len(ranks), every_sort)] += weight
        return merged((as_template(packed, unrooted), weight) for packed, weight in total.items())

    def _rooted(
        self, terms: Terms, sides: list[int], sorts: tuple[str, ...], job: str, in_every_order: bool
    ) -> dict[tuple[Role, ...], Sum]:
        """The diagrams with the vertices of some indices as their roots, grouped by those vertices' roles.

        The vertices of a set have one role, so they meet the other factor's in every order.
        """
        groups: dict[tuple[Role, ...], Sum] = defaultdict(lambda: defaultdict(int))
        for diagram, weight in terms:
            entries = [entry for entry in diagram.entries if _side(entry[0]) not in sides]
            by_role = _by_role(diagram, sides)
            roles = tuple(role for role, vertices in by_role.items() for _ in vertices)
            classes, repeats = [[vertices] for vertices in by_role.values()], 1
            if in_every_order:  # orders that differ by an exchange of twins are taken once, with their number
                classes = [_twins(vertices, entries) for vertices in by_role.values()]
                repeats = prod(factorial(len(twins)) for each in classes for twins in each)
                orders = prod(factorial(len(vertices)) for vertices in by_role.values()) // repeats
                afford_steps(job, _MICROSECONDS_TO_PACK * orders * len(terms), _INSTEAD)
            gluer = Gluer(self.order, self.ordered, roots=len(roles), sorts=sorts)
            for arrangement in product(*map(_arrangements, classes)):
                roots = [v for part in arrangement for v in part]
                in_order = roots + [v for v in range(diagram.vertices) if v not in roots]
                label = {v: k for k, v in enumerate(in_order)}
                relabeled = [(channel, tuple(label[v] for v in edge)) for channel, edge in entries]
                every_sort = [diagram.sorts[v] for v in in_order] if sorts else []
                groups[roles][self._packed(gluer, relabeled, diagram.vertices, every_sort)] += weight * repeats
        return groups

    def _packed(self, gluer: Gluer, entries: Sequence[Entry], vertices: int, sorts: Sequence[str]) -> bytes:
        """Packing relabels, so it needs neither a canonical form nor the number of automorphisms."""
        blocks = tuple(as_blocks(edge, self.ordered) for _, edge in entries)
        channels = tuple(channel for channel, _ in entries)
        return gluer.pack(
            Template(blocks, vertices, gluer.roots, automorphisms=1, sorts=tuple(sorts), channels=channels)
        )


def _brings_a_vertex(factor: Terms) -> bool:
    return any(diagram.vertices > len(_places(diagram, ROW)) for diagram, _ in factor)


def _by_role(diagram: Template, sides: list[int]) -> dict[Role, list[int]]:
    """The vertices of some indices, by their roles, in the order of the roles."""
    indices = [_places(diagram, side) for side in sides]
    found: dict[Role, list[int]] = defaultdict(list)
    for v in set().union(*indices):
        places = tuple(index.get(v, -1) for index in indices)
        found[places, diagram.sorts[v] if diagram.sorts else ""].append(v)
    return dict(sorted(found.items()))


def _twins(vertices: list[int], entries: Sequence[Entry]) -> list[list[int]]:
    """Classes of vertices with the same marks that lie on the same edges. Only unordered diagrams have sets."""
    classes: dict[Hashable, list[int]] = defaultdict(list)
    for v in vertices:
        touching: list[Any] = [channel or edge for channel, edge in entries if v in edge]
        classes[frozenset(touching)].append(v)
    return list(classes.values())


def _arrangements(classes: list[list[int]]) -> Iterator[list[int]]:
    """The orders of all the vertices in which those of each class keep their own order."""
    if not classes:
        yield []
        return
    first, *others = classes
    for rest in _arrangements(others):
        for positions in combinations(range(len(first) + len(rest)), len(first)):
            arrangement = list(rest)
            for position, v in zip(positions, first, strict=True):
                arrangement.insert(position, v)
            yield arrangement
