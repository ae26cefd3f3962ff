"""Drawings of templates, and of pairs of copies. Lengths are in pixels, chosen by eye to fit a plate of the atlas."""

from collections.abc import Sequence
from itertools import pairwise
from math import atan2, cos, pi, sin

import networkx as nx
from markupsafe import Markup

from estimators.families.layers import Layers

from .svg import Point, at, line, picture, tag

Edges = Sequence[Sequence[int]]
Places = dict[int, Point]

_ROOT_NAMES = "ij"
_ROOT_SIDE, _VERTEX_RADIUS = 16, 4.5

# A pair of walks: the first along one row, and the second's own vertices along another.
_PAIR_WIDTH, _WALKS_HEIGHT, _WALKS_MARGIN = 200, 72, 14
_FIRST_ROW, _SECOND_ROW = 30.0, 62.0
_LEAST_RISE, _RISE_BY_SPAN = 12, 1 / 4  # of an edge that arches over the first row

# Any other graph stands on a ring.
_RING_HEIGHT, _RING_RADIUS = 130, 52

# A layered hypergraph: levels from left to right, or if it has no root, as the spokes of an ellipse.
_LAYERS_WIDTH, _LAYERS_HEIGHT, _LAYERS_MARGIN = 280, 170, 22
_WIDEST_GAP = 40  # between the vertices of a level
_OPEN_LEVEL, _CLOSED_LEVEL = 116, 54  # the room for a level
_SPOKE_MIDDLE, _SPOKE_SHRINK, _ELLIPSE_STRETCH = 46, 0.85, 1.5


def pair(alpha: Edges, beta: Edges, roots: int) -> Markup:
    """Two copies: alpha solid, beta dashed, shared edges heavy and shared vertices filled."""
    if roots == 2 and _is_walk(alpha) and _is_walk(beta):
        return _walk_pair(alpha, beta)
    place = _on_a_ring([alpha, beta])
    parts = [_edge(edge, place, "shared" if edge in beta else "s0") for edge in alpha]
    parts += [_edge(edge, place, "dashed s1") for edge in beta if edge not in alpha]
    parts += _vertices(place, roots, filled=_touched(alpha) & _touched(beta))
    return picture(*parts, cls="sketch", size=(_PAIR_WIDTH, _RING_HEIGHT), label=f"The copies {alpha} and {beta}")


def template(edges: Edges, roots: int) -> Markup:
    place = _on_a_ring([edges])
    parts = [_edge(edge, place, "s0") for edge in edges] + _vertices(place, roots, filled=set())
    return picture(*parts, cls="sketch", size=(_PAIR_WIDTH, _RING_HEIGHT), label=f"A template with the edges {edges}")


def _is_walk(edges: Edges) -> bool:
    """Whether the edges are one path from root 0 to root 1."""
    if len(edges[0]) != 2:
        return False
    graph = nx.Graph(list(edges))
    return nx.has_path(graph, 0, 1) and nx.shortest_path_length(graph, 0, 1) == len(edges)


def _walk_pair(alpha: Edges, beta: Edges) -> Markup:
    first, second = (nx.shortest_path(nx.Graph(list(edges)), 0, 1) for edges in (alpha, beta))
    place = _along_a_row(second, _SECOND_ROW) | _along_a_row(first, _FIRST_ROW)
    shared = {frozenset(edge) for edge in alpha} & {frozenset(edge) for edge in beta}
    parts = [_edge((u, v), place, "shared" if {u, v} in shared else "s0") for u, v in pairwise(first)]
    for u, v in pairwise(second):
        if {u, v} in shared:
            continue
        (x, y), (z, w) = place[u], place[v]
        arches = u in first and v in first
        rise = _LEAST_RISE + _RISE_BY_SPAN * abs(x - z) if arches else 0
        bend = ((x + z) / 2, (y + w) / 2 - rise)
        parts.append(tag("path", cls="edge dashed s1", d=f"M{at((x, y))}Q{at(bend, (z, w))}"))
    parts += _vertices(place, roots=2, filled=set(first) & set(second))
    return picture(*parts, cls="sketch", size=(_PAIR_WIDTH, _WALKS_HEIGHT), label=f"The walks {first} and {second}")


def _along_a_row(walk: list[int], y: float) -> Places:
    step = (_PAIR_WIDTH - 2 * _WALKS_MARGIN) / (len(walk) - 1)
    return {v: (_WALKS_MARGIN + step * k, y) for k, v in enumerate(walk)}


def _on_a_ring(copies: list[Edges]) -> Places:
    """The vertices in depth-first order, which keeps neighbors close: a cycle becomes a polygon."""
    graph = nx.Graph(step for edges in copies for edge in edges for step in pairwise(edge))
    order = list(nx.dfs_preorder_nodes(graph))
    angles = {v: 2 * pi * k / len(order) for k, v in enumerate(order)}
    x, y = _PAIR_WIDTH / 2, _RING_HEIGHT / 2
    return {v: (x + _RING_RADIUS * sin(angle), y - _RING_RADIUS * cos(angle)) for v, angle in angles.items()}


def layered_edges(layers: Layers) -> list[list[tuple[int, ...]]]:
    """The edges of one template of the family, layer by layer.

    Slots are dealt in runs on one side of a level and in turn on the other, so that wide templates are connected.
    """
    edges = []
    for s, t in layers.joins:
        block = layers.blocks[t]
        in_turn = [layers.slots[s][k :: layers.width] for k in range(layers.width)]
        in_runs = [layers.slots[t][k * block : (k + 1) * block] for k in range(layers.width)]
        edges.append([first + second for first, second in zip(in_turn, in_runs, strict=True)])
    return edges


def layered(layers: Layers) -> Markup:
    """One template, with a patch for each edge. A vertex that fills two slots is filled."""
    place, edges = _by_levels(layers), layered_edges(layers)
    parts = [_patch(edge, place, f"s{t}") for t, layer in enumerate(edges) for edge in layer]
    twice = {v for level in layers.slots for v in level if level.count(v) > 1}
    parts += _vertices(place, layers.roots, filled=twice)
    size = (_LAYERS_WIDTH, _LAYERS_HEIGHT)
    return picture(*parts, cls="sketch", size=size, label=f"A hypergraph with the edges {edges}")


def _by_levels(layers: Layers) -> Places:
    levels = [list(dict.fromkeys(level)) for level in layers.slots]
    room = _OPEN_LEVEL if layers.roots else _CLOSED_LEVEL
    x, y = _LAYERS_WIDTH / 2, _LAYERS_HEIGHT / 2
    place: Places = {}
    for t, level in enumerate(levels):
        gap = min(_WIDEST_GAP, room / max(len(level) - 1, 1))
        for k, v in enumerate(level):
            offset = (k - (len(level) - 1) / 2) * gap
            if layers.roots:
                across = (_LAYERS_WIDTH - 2 * _LAYERS_MARGIN) * t / (len(levels) - 1)
                place[v] = (_LAYERS_MARGIN + across, y + offset)
            else:
                angle = 2 * pi * t / len(levels) - pi / 2
                radius = _SPOKE_MIDDLE + _SPOKE_SHRINK * offset
                place[v] = (x + _ELLIPSE_STRETCH * radius * cos(angle), y + radius * sin(angle))
    return place


def _touched(edges: Edges) -> set[int]:
    return {v for edge in edges for v in edge}


def _edge(edge: Sequence[int], place: Places, style: str) -> Markup:
    """A line, or for an edge of a hypergraph a patch."""
    if len(edge) > 2:
        return _patch(edge, place, style)
    return tag("path", cls=f"edge {style}", d=line(place[v] for v in edge))


def _patch(edge: Sequence[int], place: Places, style: str) -> Markup:
    points = [place[v] for v in edge]
    x, y = (sum(coordinates) / len(points) for coordinates in zip(*points, strict=True))
    around = sorted(points, key=lambda point: atan2(point[1] - y, point[0] - x))
    return tag("path", cls=f"patch {style}", d=line(around) + "z")


def _vertices(place: Places, roots: int, filled: set[int]) -> list[Markup]:
    """A named square for each root, and a circle for every other vertex."""
    parts = []
    for v, (x, y) in sorted(place.items()):
        if v < roots:
            left, top = x - _ROOT_SIDE / 2, y - _ROOT_SIDE / 2
            parts.append(tag("rect", cls="vertex", x=left, y=top, width=_ROOT_SIDE, height=_ROOT_SIDE, rx=3))
            parts.append(tag("text", _ROOT_NAMES[v], x=x, y=y + _ROOT_SIDE / 4))
        else:
            parts.append(tag("circle", cls="vertex filled" if v in filled else "vertex", cx=x, cy=y, r=_VERTEX_RADIUS))
    return parts
