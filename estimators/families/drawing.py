"""Drawings of templates, and of pairs of copies, for the report and for notebooks. Each has its own style sheet.

Lengths are in pixels, chosen by eye to fit a plate of the report's atlas.
"""

from cmath import rect
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, pairwise, repeat
from math import cos, pi, sin
from typing import NamedTuple

import networkx as nx
from markupsafe import Markup

from ..core.svg import Point, at, picture, tag
from .layers import Layers
from .patches import Patch, patch

Edges = Sequence[Sequence[int]]
Places = dict[int, Point]
Sorts = Sequence[int | None]  # a number for the sort of each vertex that has one

COLORS = 10  # the style sheets have so many series, s0 to s9

_ROOT_NAMES = "ijkl"
_ROOT_SIDE, _VERTEX_RADIUS = 16, 4.5
_SORT_RADIUS = 7  # of the polygon that stands for a vertex with a sort
_ARC_GAP, _WIDEST_BUNDLE = 9, 44  # between the middles of parallel edges; and between the outermost two
_LOOP = 26
_BARB = rect(7, 0.85 * pi)  # half of the head of an arrow that points along the real axis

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

PLATE_SIZE, LAYERED_SIZE = (_PAIR_WIDTH, _RING_HEIGHT), (_LAYERS_WIDTH, _LAYERS_HEIGHT)


class _Strand(NamedTuple):
    edge: tuple[int, ...]
    style: str
    note: str = ""  # written beside the edge


def pair(
    alpha: Edges,
    beta: Edges,
    roots: int,
    *,
    vertices: int = 0,
    ordered: bool = False,
    sorts: Sorts = (),
    channels: Sequence[Sequence[int]] = ((), ()),
) -> Markup:
    """Two copies: alpha solid, beta dashed, shared edges heavy and shared vertices filled.

    Colors tell the copies apart, so an edge that reads another data set than the first has that one's number beside it.
    """
    is_plain = not (ordered or any(sort is not None for sort in sorts) or any(map(any, channels)))
    if roots == 2 and is_plain and _is_walk(alpha) and _is_walk(beta):
        return _walk_pair(alpha, beta)
    place = _on_a_ring([alpha, beta], max(vertices, roots))
    first, second = (
        Counter(zip(map(tuple, edges), read or repeat(0), strict=False))
        for edges, read in zip((alpha, beta), channels, strict=True)
    )
    styles = {"shared": first & second, "s0": first - second, "dashed s1": second - first}
    strands = [
        _Strand(edge, style, note=str(channel or ""))
        for style, entries in styles.items()
        for edge, channel in entries.elements()
    ]
    parts = _strands(strands, place, ordered)
    parts += _vertices(place, roots, filled=_touched(alpha) & _touched(beta), sorts=sorts)
    return picture(*parts, cls="sketch", size=PLATE_SIZE, label=f"The copies {alpha} and {beta}")


def template(
    edges: Edges,
    roots: int,
    *,
    vertices: int = 0,
    ordered: bool = False,
    sorts: Sorts = (),
    channels: Sequence[int] = (),
) -> Markup:
    """One hypergraph. `sorts` numbers the sort of each vertex, and `channels` gives the data set of each edge."""
    place = _on_a_ring([edges], max(vertices, roots))
    if channels:
        styles = [channel_style(channel) for channel in channels]
    elif any(len(edge) > 2 for edge in edges):  # patches cross, so each needs a color of its own
        distinct = list(dict.fromkeys(map(tuple, edges)))
        styles = [f"s{distinct.index(tuple(edge)) % COLORS}" for edge in edges]
    else:
        styles = ["s0"] * len(edges)
    parts = _strands([_Strand(tuple(edge), style) for edge, style in zip(edges, styles, strict=True)], place, ordered)
    parts += _vertices(place, roots, filled=set(), sorts=sorts)
    return picture(*parts, cls="sketch", size=PLATE_SIZE, label=f"A template with the edges {edges}")


def channel_style(channel: int) -> str:
    return f"s{channel % COLORS} dashed" if channel % 2 else f"s{channel % COLORS}"


def _is_walk(edges: Edges) -> bool:
    """Whether the edges are one path from root 0 to root 1."""
    if not {0, 1} <= _touched(edges) or len(edges[0]) != 2:
        return False
    graph = nx.Graph(list(edges))
    return nx.has_path(graph, 0, 1) and nx.shortest_path_length(graph, 0, 1) == len(edges)


def _walk_pair(alpha: Edges, beta: Edges) -> Markup:
    first, second = (nx.shortest_path(nx.Graph(list(edges)), 0, 1) for edges in (alpha, beta))
    place = _along_a_row(second, _SECOND_ROW) | _along_a_row(first, _FIRST_ROW)
    shared = {frozenset(edge) for edge in alpha} & {frozenset(edge) for edge in beta}
    parts = _strands([_Strand(step, "shared" if set(step) in shared else "s0") for step in pairwise(first)], place)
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


def _on_a_ring(copies: list[Edges], vertices: int) -> Places:
    """The vertices in depth-first order, which keeps neighbors close: a cycle becomes a polygon."""
    graph = nx.Graph(step for edges in copies for edge in edges for step in pairwise(edge))
    graph.add_nodes_from(range(vertices))  # some may lie on no edge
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
    patches = _patches(list(chain(*edges)), place, LAYERED_SIZE)
    parts = [_outline(one, f"s{k % COLORS}") for k, one in enumerate(patches)]
    twice = {v for level in layers.slots for v in level if level.count(v) > 1}
    parts += _vertices(place, layers.roots, filled=twice)
    return picture(*parts, cls="sketch", size=LAYERED_SIZE, label=f"A hypergraph with the edges {edges}")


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


def _strands(strands: Sequence[_Strand], place: Places, ordered: bool = False) -> list[Markup]:
    """Every edge. Those on the same vertices are parallel arcs, or in a hypergraph, patches with their number."""
    bundles: dict[tuple[int, ...], list[_Strand]] = defaultdict(list)
    for strand in strands:
        bundles[tuple(sorted(strand.edge))].append(strand)
    hyperedges = {held: bundle[0].edge for held, bundle in bundles.items() if len(bundle[0].edge) > 2}
    patches = dict(zip(hyperedges, _patches(list(hyperedges.values()), place, PLATE_SIZE), strict=True))
    parts, labels = [], []
    for held, bundle in bundles.items():
        gap = min(_ARC_GAP, _WIDEST_BUNDLE / len(bundle))
        for k, (edge, style, _) in enumerate(bundle):
            offset = gap * (k - (len(bundle) - 1) / 2)
            if len(edge) > 2:
                parts.append(_outline(patches[held], style))
            if len(edge) == 2 or ordered:  # the arrows of a hyperedge run through its slots in order
                for u, v in pairwise(edge):
                    parts += _arc(u, v, place, offset, style, ordered)
        notes = [strand.note for strand in bundle if strand.note]
        if len(bundle) > 1 and len(bundle[0].edge) > 2:
            notes.insert(0, f"×{len(bundle)}")
        if notes:
            middle = patches[held].hub if held in patches else sum(complex(*place[v]) for v in held) / len(held)
            labels.append(tag("text", ", ".join(notes), cls="note", x=middle.real, y=middle.imag + _ROOT_SIDE / 4))
    return parts + labels


def _arc(u: int, v: int, place: Places, offset: float, style: str, has_arrow: bool) -> list[Markup]:
    """A curve from u to v whose middle lies `offset` to one side. Points are complex numbers here."""
    start, end = complex(*place[u]), complex(*place[v])
    if u == v:
        inward = complex(_PAIR_WIDTH / 2, _RING_HEIGHT / 2) - start
        reach = (_LOOP + offset) * inward / abs(inward)
        loop = f"M{_at(start)}C{_at(start + reach * (1 + 1j), start + reach * (1 - 1j), start)}"
        return [tag("path", cls=f"edge {style}", d=loop)]
    direction = (end - start) / abs(end - start)
    aside = offset * direction * (1j if u < v else -1j)  # the same side, whichever way the edge runs
    middle = (start + end) / 2
    curve = f"M{_at(start)}Q{_at(middle + 2 * aside, end)}" if offset else f"M{_at(start, end)}"
    parts = [tag("path", cls=f"edge {style}", d=curve)]
    if has_arrow:
        tip = middle + aside + direction * abs(_BARB) / 2
        head = _at(tip + direction * _BARB, tip, tip + direction * _BARB.conjugate())
        parts.append(tag("path", cls=f"edge arrow {style}", d=f"M{head}"))
    return parts


def _at(*points: complex) -> str:
    return at(*((point.real, point.imag) for point in points))


def _patches(edges: Edges, place: Places, size: Point) -> list[Patch]:
    points = {v: complex(*point) for v, point in place.items()}
    patches: list[Patch] = []
    for edge in edges:
        patches.append(patch(edge, points, hubs=[other.hub for other in patches], corner=complex(*size)))
    return patches


def _outline(one: Patch, style: str) -> Markup:
    sides = "".join(f"C{_at(one.hub, one.hub, tip)}" for tip in one.tips)
    return tag("path", cls=f"patch {style}", d=f"M{_at(one.tips[-1])}{sides}z")


def _vertices(place: Places, roots: int, filled: Collection[int], sorts: Sorts = ()) -> list[Markup]:
    """A named square for each root, and a circle, or the sign of its sort, for every other vertex."""
    parts = []
    for v, (x, y) in sorted(place.items()):
        style = "vertex filled" if v in filled and v >= roots else "vertex"
        sort = sorts[v] if sorts else None
        if v < roots:
            left, top = x - _ROOT_SIDE / 2, y - _ROOT_SIDE / 2
            style = style if sort is None else _with_sort(style, sort)
            parts.append(tag("rect", cls=style, x=left, y=top, width=_ROOT_SIDE, height=_ROOT_SIDE, rx=3))
            name = _ROOT_NAMES[v] if roots <= len(_ROOT_NAMES) else str(v)
            parts.append(tag("text", name, x=x, y=y + _ROOT_SIDE / 4))
        elif sort is not None:
            parts.append(sort_sign(sort, (x, y), style))
        else:
            parts.append(tag("circle", cls=style, cx=x, cy=y, r=_VERTEX_RADIUS))
    return parts


def sort_sign(sort: int, center: Point, style: str = "vertex") -> Markup:
    """A polygon whose number of corners, and whose color, tell a vertex's sort."""
    corners = 3 + sort
    points = (complex(*center) - 1j * rect(_SORT_RADIUS, 2 * pi * k / corners) for k in range(corners))
    return tag("polygon", cls=_with_sort(style, sort), points=_at(*points))


def _with_sort(style: str, sort: int) -> str:
    """Sorts take the colors from the last, since edges take them from the first."""
    return f"{style} sorted s{COLORS - 1 - sort % COLORS}"
