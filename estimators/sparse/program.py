"""From networks to steps on vectors, with equal steps shared.

A tree is summed by passing messages along its edges, one pass over the data for each. A block with cycles is opened at
its highest node. Order the nodes by degree; every homomorphism sends some set of vertices to its highest node t, and
the others into the ball around t among the lower nodes. So the sum is one over those sets and over t, of a smaller
pattern in that ball. A hub is in no ball but its own and those of larger hubs, so its degree is never squared
(Chiba and Nishizeki).

The balls of many nodes, side by side, are again a graph: the next level. The smaller pattern is summed there in the
same way, until only trees are left.

A path whose two ends are joined by an edge is summed first, for just the stored entries, and then weighs that edge. So
a chain of short cycles needs no larger balls than one of them does.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ..core.limits import afford_steps
from ..exact.networks import Network, vertices_of
from ..families.canonical import canonical
from .patterns import CHOSEN, ENTRIES, VERTICES, WHOLE, Factors, Pattern, Sort
from .terms import ENTRY, ONES, Reading

_MICROSECONDS_AN_OPENING = 10_000  # to plan one, and to run its steps in each slice of a modest graph


Root = tuple[int, ...]  # where a sum is left open: nowhere, at a vertex, or at the two ends of an edge


class Scope(NamedTuple):
    """A level of balls: around each node of the sort `centers` in the level `above`."""

    above: "Scope | None"
    centers: Sort
    links: frozenset[tuple[Sort, Sort]]  # of the level above, by which its nodes have their degrees

    @property
    def balls(self) -> Sort:
        """The sort with one node for each ball."""
        return WHOLE if self.above is None else self.center(0)

    def center(self, number: int) -> Sort:
        """A chosen entry has a center for each root."""
        return Sort(number, (VERTICES if self.centers == CHOSEN else self.centers,))


TOP = Scope(None, WHOLE, frozenset())


class Op(Enum):
    LOAD = auto()  # the numbers with the tag `detail`
    MIRROR = auto()  # to each stored entry, the value of its transpose
    PRODUCT = auto()  # of two operands; ones, of none
    MESSAGE = auto()  # to each node, the sum over its neighbors of a sort; `detail` is that sort and any edge weights
    ALONG = auto()  # to each edge toward the sort `detail`, the product of one operand at its tail and one at its head
    TOTAL = auto()  # over each ball, of the product of two operands
    SHARE = auto()  # to each node, the value of its ball
    INHERIT = auto()  # to each node, the value of its origin in the level above
    COLLECT = auto()  # to each origin, the sum over its copies in the levels below; `detail` has the multiplicities


class Step(NamedTuple):
    """A vector with a value for each node of a sort."""

    op: Op
    scope: Scope
    sort: Sort
    operands: tuple[int, ...] = ()
    detail: tuple = ()

    @property
    def edge_weights(self) -> tuple[int, ...]:
        """The step over ENTRIES that it reads, if any. That is one of the top level, at whatever depth this is."""
        return self.detail[1:] if self.op == Op.MESSAGE else ()


class Program(NamedTuple):
    steps: tuple[Step, ...]
    results: tuple[int, ...]  # the step of each network: over WHOLE, VERTICES or CHOSEN, for 0, 1 or more roots


@lru_cache(maxsize=64)
def compile_networks(networks: tuple[Network, ...], reading: Reading) -> Program:
    builder = _Builder()
    results = [builder.network(builder.pattern(net, reading), net.rank) for net in networks]
    return Program(tuple(builder.steps), tuple(results))


class _Builder:
    def __init__(self) -> None:
        self.steps: dict[Step, int] = {}
        self.opened: dict[Hashable, int] = {}
        self.codes: dict[Hashable, int] = {}

    def emit(self, *fields: object) -> int:
        return self.steps.setdefault(Step._make((*fields, (), ())[:5]), len(self.steps))

    def product(self, scope: Scope, sort: Sort, factors: Sequence[int]) -> int:
        """In increasing order, so that products share their beginnings."""
        if len(factors) < 2:
            return factors[0] if factors else self.emit(Op.PRODUCT, scope, sort)
        *earlier, last = sorted(factors)
        return self.emit(Op.PRODUCT, scope, sort, (self.product(scope, sort, earlier), last))

    def message(self, scope: Scope, to: Sort, source: Sort, weights: Factors, factors: Factors = ()) -> int:
        operands = (self.product(scope, source, factors),) if factors else ()
        detail = (source, self.product(TOP, ENTRIES, weights)) if weights else (source,)
        return self.emit(Op.MESSAGE, scope, to, operands, detail)

    def pattern(self, net: Network, reading: Reading) -> Pattern:
        factors: dict[int, Factors] = {v: () for edge in net.edges for v in vertices_of(edge)}
        edges: dict[tuple[int, int], Factors] = {}
        forward = () if reading.is_binary else (self.emit(Op.LOAD, TOP, ENTRIES, (), (ENTRY,)),)
        backward = (self.emit(Op.MIRROR, TOP, ENTRIES, forward),) if reading.is_directed else forward
        for edge in net.edges:
            if edge[0] == ENTRY:
                a, b = vertices_of(edge)
                edges[a, b] = _times(edges.get((a, b), ()), *forward)
                edges[b, a] = _times(edges.get((b, a), ()), *backward)
            elif edge[0] != ONES:
                (v,) = vertices_of(edge)
                factors[v] = _times(factors[v], self.emit(Op.LOAD, TOP, VERTICES, (), (edge[0],)))
        return Pattern(dict.fromkeys(factors, VERTICES), factors, edges)

    def network(self, pattern: Pattern, roots: int) -> int:
        if roots == 0:
            return self.total(TOP, pattern)
        if roots == 1:
            return self.product(TOP, VERTICES, self.rooted(TOP, pattern, 0))
        # Whatever hangs from the paths between the roots is summed once, and not in every ball.
        core = pattern.vertices
        for v in sorted(pattern.vertices):
            hanging = [part for part in pattern.components(pattern.vertices - {v}) if min(part) >= roots]
            core = core.difference(*hanging)
        scope = Scope(TOP, CHOSEN, frozenset({(VERTICES, VERTICES)}))
        value = self.around(scope, self.absorbed(TOP, pattern, core), {v: v for v in range(roots)}, root=())
        return self.emit(Op.COLLECT, TOP, CHOSEN, (value,), (1,))

    def total(self, scope: Scope, pattern: Pattern) -> int:
        """The sum over all homomorphisms into each ball."""
        block = max(pattern.blocks(), key=len)
        if len(block) > 2:
            return self.open(scope, self.absorbed(scope, pattern, block), root=())
        middle = pattern.middle()
        sort, factors = pattern.sorts[middle], self.rooted(scope, pattern, middle)
        operands = self.product(scope, sort, factors[:-1]), self.product(scope, sort, factors[-1:])
        return self.emit(Op.TOTAL, scope, scope.balls, operands)

    def rooted(self, scope: Scope, pattern: Pattern, root: int) -> Factors:
        """The factors of the sum over the homomorphisms that send the root to each node."""
        factors = pattern.factors[root]
        for part in pattern.components(pattern.vertices - {root}):
            branch = pattern.among(part | {root}).weighted({root: ()})
            (block,) = (block for block in branch.blocks() if root in block)
            core = self.absorbed(scope, branch, block)
            if len(block) > 2:
                factors = _times(factors, self.open(scope, core, (root,)))
            else:
                (v,) = block - {root}
                message = self.message(scope, core.sorts[root], core.sorts[v], core.edges[root, v], core.factors[v])
                factors = _times(factors, message)
        return factors

    def absorbed(self, scope: Scope, pattern: Pattern, core: frozenset[int]) -> Pattern:
        """The core, with what hangs from each of its vertices as factors there."""
        hanging = {v: pattern.among(pattern.distances(v, pattern.vertices - core)) for v in core}
        return pattern.among(core).weighted({v: self.rooted(scope, hanging[v], v) for v in sorted(core)})

    def open(self, scope: Scope, block: Pattern, root: Root) -> int:
        """The sum over a block with cycles, by the set of its vertices that go to the highest node."""
        ears = [ear for ear in block.ears() if not set(root) & set(ear[1:-1])] if scope == TOP else []
        if ears:
            return self.open(scope, self.without_ear(block, min(ears, key=len)), root)
        key = scope, self.form(block, root)
        if key not in self.opened:
            links = frozenset((block.sorts[a], block.sorts[b]) for a, b in block.edges)
            values = Counter(
                self.around(Scope(scope, block.sorts[top[0]], links), block, dict.fromkeys(top, 0), root)
                for top in block.coinciding()
            )
            sort = ENTRIES if len(root) == 2 else block.sorts[root[0]] if root else scope.balls
            self.opened[key] = self.emit(Op.COLLECT, scope, sort, tuple(values), tuple(values.values()))
            instead = "use a pattern with fewer cycles"
            afford_steps("planning for sparse data", _MICROSECONDS_AN_OPENING * len(self.opened), instead)
        return self.opened[key]

    def without_ear(self, block: Pattern, ear: tuple[int, ...]) -> Pattern:
        """The block with the sum over the ear as a weight on the edge that closes it."""
        a, *inner, b = ear
        cycle = block.among(ear).weighted({a: (), b: ()})
        cycle = replace(cycle, edges=cycle.edges | {(a, b): (), (b, a): ()})
        forms = self.form(cycle, (a, b)), self.form(cycle, (b, a))
        a, b = (a, b) if forms[0] <= forms[1] else (b, a)
        forward = self.open(TOP, cycle, (a, b))
        backward = forward if forms[0] == forms[1] else self.emit(Op.MIRROR, TOP, ENTRIES, (forward,))
        rest = block.among(block.vertices.difference(inner))
        weights = {(a, b): _times(rest.edges[a, b], forward), (b, a): _times(rest.edges[b, a], backward)}
        return replace(rest, edges=rest.edges | weights)

    def around(self, scope: Scope, pattern: Pattern, centers: Mapping[int, int], root: Root) -> int:
        """The sum within each ball, with some vertices at its centers; for each node or edge, if the root is there."""
        local = self.in_ball(scope, pattern, centers)
        if len(root) == 2:
            local = local.without_edge(*root)
        parts = list(local.components(local.vertices.difference(centers)))
        of_ball = [factor for v in centers for factor in local.factors[v]]
        of_ball += [self.total(scope, local.among(part)) for part in parts if part.isdisjoint(root)]
        ends = [list(self.rooted(scope, local.among(part), v)) for v in root for part in parts if v in part]
        if not ends:
            return self.product(scope, scope.balls, of_ball)

        sorts = [local.sorts[v] for v in root]
        if len(ends) < len(root):  # the other end is the center
            ends.insert(sorts.index(scope.balls), of_ball)
        elif of_ball:
            ends[0].append(self.emit(Op.SHARE, scope, sorts[0], (self.product(scope, scope.balls, of_ball),)))
        vectors = tuple(self.product(scope, sort, factors) for sort, factors in zip(sorts, ends, strict=True))
        return vectors[0] if len(root) == 1 else self.emit(Op.ALONG, scope, sorts[0], vectors, (sorts[1],))

    def in_ball(self, scope: Scope, pattern: Pattern, centers: Mapping[int, int]) -> Pattern:
        """The pattern on the sorts of a ball, with its edges to the centers as factors at their other ends."""
        assert scope.above is not None
        sorts = _sorts_in_ball(pattern, {v: scope.center(number) for v, number in centers.items()})
        factors: dict[int, Factors] = dict.fromkeys(sorts, ())
        for v, sort in sorts.items():
            if pattern.factors[v]:
                weight = self.product(scope.above, pattern.sorts[v], pattern.factors[v])
                factors[v] = (self.emit(Op.INHERIT, scope, sort, (weight,)),)
        for (v, center), weights in pattern.edges.items():
            is_implied = not weights and sorts[v].inner == sorts[center]
            if center in centers and not is_implied and not (v in centers and v < center):
                factors[v] = _times(factors[v], self.message(scope, sorts[v], sorts[center], weights))
        return Pattern(sorts, factors, pattern.edges)

    def form(self, pattern: Pattern, root: Root) -> tuple:
        """The same for isomorphic patterns."""

        def code(what: Hashable) -> int:
            return self.codes.setdefault(what, len(self.codes))

        place = {v: k for k, v in enumerate(pattern.sorts)}
        colors = [code((pattern.sorts[v], pattern.factors[v], tuple(v == end for end in root))) for v in place]
        edges = [(code(weights), ((place[a],), (place[b],))) for (a, b), weights in pattern.edges.items()]
        return tuple(sorted(colors)), canonical(edges, colors).edges


def _times(factors: Factors, *others: int) -> Factors:
    return tuple(sorted((*factors, *others)))


def _sorts_in_ball(pattern: Pattern, centers: dict[int, Sort]) -> dict[int, Sort]:
    """Each vertex is reached along a shortest path from a center."""
    sorts = dict(centers)
    while len(sorts) < len(pattern.sorts):
        ways = [
            (Sort(sorts[a].center, (*sorts[a].path, pattern.sorts[b])), b)
            for a, b in pattern.edges
            if a in sorts and b not in sorts
        ]
        sorts |= {v: sort for sort, v in sorted(ways, reverse=True)}
    return sorts
