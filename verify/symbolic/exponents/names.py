"""Short names for what dominates in a region: "triangle", "3 × edge", "overlap in 2-path"."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import TYPE_CHECKING, Any

from estimators.families import Template
from estimators.models.model import VERTEX

from ..shape import Shape

if TYPE_CHECKING:
    import networkx as nx

Edges = Sequence[tuple[int, ...]]

_MOST_NAMED = 3


def summary(dominant: Sequence[Any], cancels: bool = False) -> str:
    """The first few names, and how many others there are."""
    names = list(dict.fromkeys(map(name, dominant)))
    shown = "; ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        shown += f"; and {len(names) - _MOST_NAMED} more"
    return f"{shown} (which cancel)" if cancels else shown


def name(thing: Any) -> str:
    """A template by its graph, a shape by what its copies share, and anything else as it prints."""
    if isinstance(thing, Template):
        return _template(thing)
    return _shape(thing) if isinstance(thing, Shape) else str(thing)


def _template(template: Template) -> str:
    if not template.edges:
        return "constant"
    if template.roots or template.channels or _has_sorts(template):  # a name would not tell them apart
        return spelled(template)
    return _graph(template.edges)


def spelled(template: Template) -> str:
    """The edges of a template, with the channel of each as primes, and then any sorts of its vertices."""
    edges = " ".join(_listed([edge]) + "'" * channel for channel, edge in template.entries) or "1"
    return f"{edges} [{', '.join(template.sorts)}]" if _has_sorts(template) else edges


def _has_sorts(template: Template) -> bool:
    return any(sort != VERTEX for sort in template.sorts)


def _shape(shape: Shape) -> str:
    shared = list((Counter(shape.alpha) & Counter(shape.beta)).elements())
    if sorted(shape.alpha) == sorted(shape.beta):
        return "equal copies"
    covered = {v for edge in shared for v in edge if v >= shape.roots}
    alone = shape.shared_vertices - len(covered)
    parts = [_graph(shared)] if shared else []
    if alone:
        parts.append("vertex" if alone == 1 else f"{alone} × vertex")
    return f"overlap in {' + '.join(parts)}" if parts else "disjoint copies"


def _graph(edges: Edges) -> str:
    if any(len(edge) > 2 for edge in edges):
        return _listed(edges)
    import networkx as nx  # which is slow to load

    graph = nx.MultiGraph(list(edges))
    components = Counter(_connected(graph.subgraph(vertices)) for vertices in nx.connected_components(graph))
    return " + ".join(name if times == 1 else f"{times} × {name}" for name, times in components.items())


def _connected(graph: "nx.MultiGraph") -> str:
    vertices, edges = len(graph), graph.number_of_edges()
    highest = max(degree for _, degree in graph.degree)
    if vertices == 2:
        return "edge" if edges == 1 else f"{edges}-fold edge"
    if len({frozenset(edge) for edge in graph.edges()}) == edges:
        if edges == comb(vertices, 2):
            return "triangle" if vertices == 3 else f"K{vertices}"
        if highest == 2:
            return f"{edges}-cycle" if edges == vertices else f"{edges}-path"
        if highest == edges:
            return f"{edges}-star"
        if edges == comb(vertices, 2) - 1:
            return f"K{vertices} less an edge"
    return f"({_listed(sorted(tuple(sorted(edge)) for edge in graph.edges()))})"


def _listed(edges: Edges) -> str:
    return " ".join("-".join(map(str, edge)) for edge in edges)
