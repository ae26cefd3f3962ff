"""Densities of a graph whose model gives the chance of each set of edges."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any

from sympy import sympify

from estimators.core.limits import afford_steps
from estimators.families import Template
from estimators.models.graphs import Edges, GraphByDensity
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
        self.of_component, self.of_template = cache(self._of_component), cache(self._of_template)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: Any = None) -> Element:
        choices = []
        for edge, powers in edges.items():
            absent, gain = self.kernel(powers, tuple(sorts[v] for v in edge))
            choices.append([(taken, c) for taken, c in (((), absent), ((edge,), gain)) if c != 0])
        microseconds = _MICROSECONDS_A_SUBSET * prod(map(len, choices))
        afford_steps("summing over the sets of a hypergraph's edges", microseconds, "use fewer edges")
        self.work += microseconds
        total = 0
        for choice in product(*choices):
            present = [edge for taken, _ in choice for edge in taken]
            total += prod(c for _, c in choice) * prod(map(self.of_component, _components(present)))
        return total

    def is_zero(self, powers: Powers, sorts: Sorts) -> bool:
        return False

    def _kernel(self, powers: Powers, sorts: Sorts) -> tuple[Element, Element]:
        absent, present = (
            sympify(self.reading.model.entry_moment(powers, sorts, [value], self.reading)) for value in (0, 1)
        )
        return self.ring(absent), self.ring((present - absent).expand())

    def _aim(self, target: Target, power: int, sorts: Sorts) -> Any:
        raise ValueError(f"{self.reading.model} gives only the chances of sets of edges, so it takes no target")

    def _of_component(self, edges: Edges) -> Element:
        number = {v: k for k, v in enumerate(sorted({v for edge in edges for v in edge}))}
        blocks = [(tuple(number[v] for v in edge),) for edge in edges]
        return self.of_template(Template.of(blocks, vertices=len(number), roots=0))

    def _of_template(self, template: Template) -> Element:
        return self.ring(self.reading.value("a density", self.graph.density(template.edges, self.reading)))


def _components(edges: Sequence[tuple[int, ...]]) -> list[Edges]:
    found: list[tuple[set[int], Edges]] = []
    for edge in edges:
        met = [component for component in found if not component[0].isdisjoint(edge)]
        found = [component for component in found if component[0].isdisjoint(edge)]
        found.append((set(edge).union(*(vertices for vertices, _ in met)), sum((part for _, part in met), (edge,))))
    return [tuple(sorted(part)) for _, part in found]
