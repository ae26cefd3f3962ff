"""A template as the user writes it: edges over any vertex names, or a networkx graph."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from .template import Template, as_blocks

_EDGES_SHOWN = 20  # in a family's name, which every message about it holds


class Parsed(NamedTuple):
    template: Template
    ordered: bool
    name: str


def parsed(edges: Any, roots: Sequence[Hashable], ordered: bool, sorts: Mapping[Hashable, Hashable] | None) -> Parsed:
    """What the arguments of `Family` describe."""
    nodes, given_roots = [], roots
    if hasattr(edges, "is_directed"):
        nodes, edges, ordered = list(edges), edges.edges(), ordered or edges.is_directed()
    try:
        edges, roots = [tuple(edge) for edge in edges], tuple(roots)
        names = dict.fromkeys([*roots, *(v for edge in edges for v in edge)])
    except TypeError:
        raise ValueError("edges must be tuples of vertices or a networkx graph, and roots a tuple") from None
    if isinstance(given_roots, str) and len(given_roots) > 1 and given_roots in names:
        raise ValueError(f"roots must list vertices: for the one root {given_roots!r}, write roots=[{given_roots!r}]")
    if lonely := [v for v in nodes if v not in names]:
        raise ValueError(f"vertex {lonely[0]!r} lies on no edge, and is no root")
    if not edges or len({len(edge) for edge in edges}) > 1 or len(edges[0]) < 2:
        raise ValueError("a family needs at least one edge, and all edges need the same number (2 or more) of slots")
    if len(set(roots)) < len(roots):
        raise ValueError(f"the roots of a family are distinct; got {roots}")
    index = {v: k for k, v in enumerate(names)}
    blocks = [as_blocks([index[v] for v in edge], ordered) for edge in edges]
    template = Template.of(blocks, vertices=len(index), roots=len(roots), sorts=_sort_of_each(list(names), sorts))
    options = (", ordered=True" if ordered else "") + (f", sorts={dict(sorts)}" if sorts else "")
    return Parsed(template, bool(ordered), f"Family({_listed(edges)}, roots={roots}{options})")


def _sort_of_each(vertices: list[Hashable], sorts: Mapping[Hashable, Hashable] | None) -> list[str]:
    if sorts is None:
        return []
    if not isinstance(sorts, Mapping):
        raise ValueError(f"sorts must map each vertex to its sort, as in {{'i': 'row', 'j': 'column'}}, not {sorts!r}")
    if missing := [v for v in vertices if v not in sorts]:
        raise ValueError(f"sorts must name the sort of every vertex, but lacks {missing[0]!r}")
    if unknown := [v for v in sorts if v not in vertices]:
        raise ValueError(f"sorts names {unknown[0]!r}, which is no vertex of the family")
    return [str(sorts[v]) for v in vertices]


def _listed(edges: list[tuple[Hashable, ...]]) -> str:
    if len(edges) <= _EDGES_SHOWN:
        return str(edges)
    return f"[{edges[0]}, {edges[1]}, ... {len(edges):,} edges]"
