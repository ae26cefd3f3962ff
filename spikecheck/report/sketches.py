"""Drawings of pairs of walks and of layered hypergraphs."""

from collections.abc import Sequence
from itertools import pairwise
from math import atan2, cos, pi, sin

import networkx as nx
from markupsafe import Markup

from estimators.families.layers import Layers

from .svg import Point, at, line, picture, tag

Edges = Sequence[tuple[int, ...]]

_WIDTH = 200


def walk_pair(alpha: Edges, beta: Edges) -> Markup:
    """Two walks from vertex 0 to vertex 1: the first along a line, and the vertices only on the second below it."""
    first, second = (nx.shortest_path(nx.Graph(list(edges)), 0, 1) for edges in (alpha, beta))
    step = (_WIDTH - 28) / (len(first) - 1)
    place = {v: (14 + step * k, 62.0) for k, v in enumerate(second)}
    place |= {v: (14 + step * k, 30.0) for k, v in enumerate(first)}
    shared = {frozenset(edge) for edge in alpha} & {frozenset(edge) for edge in beta}
    parts = [
        tag("path", cls="edge shared" if {u, v} in shared else "edge s0", d=line([place[u], place[v]]))
        for u, v in pairwise(first)
    ]
    for u, v in pairwise(second):
        if {u, v} not in shared:
            (x, y), (z, w) = place[u], place[v]
            rise = 12 + abs(x - z) / 4 if u in first and v in first else 0  # over the vertices between
            bend = ((x + z) / 2, (y + w) / 2 - rise)
            parts.append(tag("path", cls="edge dashed s1", d=f"M{at((x, y))}Q{at(bend, (z, w))}"))
    for v, point in sorted(place.items()):
        parts += _vertex(point, "ij"[v] if v < 2 else "", filled=v in first and v in second)
    return picture("sketch", _WIDTH, 72, f"The walks {first} and {second}", *parts)


def layered_edges(layers: Layers) -> list[list[tuple[int, ...]]]:
    """The edges of one template of the family, layer by layer.

    Slots are dealt in runs on one side of a level and in turn on the other, so that wide templates are connected.
    """
    slots, width = layers.slots, layers.width
    return [
        [(*slots[s][k::width], *slots[t][k * layers.blocks[t] : (k + 1) * layers.blocks[t]]) for k in range(width)]
        for s, t in layers.joins
    ]


def hypergraph(layers: Layers) -> Markup:
    """One template, with a patch for each edge: its levels from left to right, or around a ring if it is closed."""
    levels = [list(dict.fromkeys(level)) for level in layers.slots]
    place: dict[int, Point] = {}
    for t, level in enumerate(levels):
        for k, v in enumerate(level):
            offset = (k - (len(level) - 1) / 2) * min(40, (116 if layers.roots else 54) / max(len(level) - 1, 1))
            if layers.roots:
                place[v] = (22 + (_WIDTH + 36) * t / (len(levels) - 1), 85 + offset)
            else:
                angle = 2 * pi * t / len(levels) - pi / 2
                place[v] = (140 + 1.5 * (46 + 0.85 * offset) * cos(angle), 85 + (46 + 0.85 * offset) * sin(angle))
    parts = [
        tag("path", cls=f"patch s{t}", d=line(_around([place[v] for v in edge])) + "z")
        for t, layer in enumerate(layered_edges(layers))
        for edge in layer
    ]
    for v, point in place.items():
        twice = any(level.count(v) > 1 for level in layers.slots)
        parts += _vertex(point, "ij"[v] if v < layers.roots else "", filled=twice)
    return picture("sketch", _WIDTH + 80, 170, f"A hypergraph with the edges {layered_edges(layers)}", *parts)


def _around(points: list[Point]) -> list[Point]:
    x, y = (sum(coordinates) / len(points) for coordinates in zip(*points, strict=True))
    return sorted(points, key=lambda point: atan2(point[1] - y, point[0] - x))


def _vertex(point: Point, name: str, filled: bool) -> list[Markup]:
    x, y = point
    if name:
        return [tag("rect", cls="vertex", x=x - 8, y=y - 8, width=16, height=16, rx=3), tag("text", name, x=x, y=y + 4)]
    return [tag("circle", cls="vertex filled" if filled else "vertex", cx=x, cy=y, r=4.5)]
