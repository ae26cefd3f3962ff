"""Densities of a graph whose model gives the chance of each set of edges."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import prod
from typing import Any

from sympy import Expr, Piecewise, sympify

from estimators.core.limits import afford_steps
from estimators.families import Template
from estimators.models.graphs import Edges, GraphByDensity, Piece, unlabeled
from estimators.models.model import Powers, Sorts

from ..targets import Target
from .densities import Densities, Multigraph
from .reading import Reading
from .ring import Element, Polynomials

_MICROSECONDS_A_SUBSET = 30


class SuppliedDensities(Densities):
    """A power of an entry is a + b * (1 if the edge is present), so a density is a sum over sets of edges."""

    def __init__(self, reading: Reading, ring: Polynomials, ordered: bool, graph: GraphByDensity) -> None:
        if ordered:
            raise ValueError(f"{reading.model} is an undirected graph, so it needs an unordered family")
        super().__init__(reading, ring, ordered)
        self.graph = graph
        self.steps: dict[Fraction, Element] = {}  # unknowns that are 1 where the parameter exceeds the key, and else 0
        self.parameter: Any = None
        self.of_component, self.of_template = cache(self._of_component), cache(self._of_template)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: Any = None) -> Element:
        choices = []
        for edge, powers in edges.items():
            absent, gain = self.kernel(powers, tuple(sorts[v] for v in edge))
            choices.append([(taken, c) for taken, c in (((edge,), gain), ((), absent)) if c != 0])
        microseconds = _MICROSECONDS_A_SUBSET * prod(map(len, choices))
        afford_steps("summing over the sets of a hypergraph's edges", microseconds, "use fewer edges")
        self.work += microseconds
        total = 0
        for choice in product(*choices):  # all the edges first, so that a graph beyond reach is refused at once
            present = [edge for taken, _ in choice for edge in taken]
            total += prod(c for _, c in choice) * prod(map(self.of_component, _components(present)))
        return total

    def in_pieces(self, value: Element, written: Callable[[Element], Expr]) -> Expr:
        """A value with one formula for each range of the parameter, and no step function left in any."""
        walls = sorted(self.steps)
        whole = self.ring.context.constant(0) + value
        formulas = [
            whole.subs({str(self.steps[wall]): 1 if wall in walls[:passed] else 0 for wall in walls})
            for passed in range(len(walls) + 1)
        ]
        changes = zip(walls, pairwise(formulas), strict=True)
        earlier = [(written(before), self.parameter <= wall) for wall, (before, after) in changes if before != after]
        return Piecewise(*earlier, (written(formulas[-1]), True))

    def is_zero(self, powers: Powers, sorts: Sorts) -> bool:
        return all(part == 0 for part in self.kernel(powers, sorts))

    def _kernel(self, powers: Powers, sorts: Sorts) -> tuple[Element, Element]:
        absent, present = (
            sympify(self.reading.model.entry_moment(powers, sorts, [value], self.reading)) for value in (0, 1)
        )
        return self.ring(absent), self.ring((present - absent).expand())

    def _aim(self, target: Target, power: int, sorts: Sorts) -> Any:
        raise ValueError(f"{self.reading.model} gives only the chances of sets of edges, so it takes no target")

    def _of_component(self, edges: Edges) -> Element:
        return self.of_template(unlabeled(edges))

    def _of_template(self, template: Template) -> Element:
        pieces = self.graph.pieces(template.edges, self.reading)
        values = [self.ring(self.reading.value("a density", piece.value)) for piece in pieces]
        jumps = zip(pieces[1:], pairwise(values), strict=True)
        return values[0] + sum(self._step(piece) * (after - before) for piece, (before, after) in jumps)

    def _step(self, piece: Piece) -> Element:
        if piece.start not in self.steps:
            self.parameter = piece.parameter
            self.steps[piece.start] = self.ring.unknown(Piecewise((1, piece.parameter > piece.start), (0, True)))
        return self.steps[piece.start]


def _components(edges: Sequence[tuple[int, ...]]) -> list[Edges]:
    found: list[tuple[set[int], Edges]] = []
    for edge in edges:
        met = [component for component in found if not component[0].isdisjoint(edge)]
        found = [component for component in found if component[0].isdisjoint(edge)]
        found.append((set(edge).union(*(vertices for vertices, _ in met)), sum((part for _, part in met), (edge,))))
    return [tuple(sorted(part)) for _, part in found]
