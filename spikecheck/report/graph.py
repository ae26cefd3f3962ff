"""The dependency graph, in columns from what is used to what uses it. Lengths are in pixels, chosen by eye."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations, pairwise
from statistics import fmean

import networkx as nx
import numpy as np
from markupsafe import Markup
from scipy.optimize import isotonic_regression

from estimators.core.svg import at, picture, tag

from .curves import Plain
from .findings import Findings
from .wording import named

Columns = list[list[Hashable]]

_HEIGHT, _GAP = 26, 9  # of a node, and between two
_LANE = 4  # carries an arrow across a column
_BETWEEN_COLUMNS, _MARGIN = 44, 3
_ARROWHEAD, _BEFORE_NODE = "h5m-5-3l5 3-5 3", 6  # a relative path, and the room for it
_ICON, _ICON_LEFT, _LABEL_LEFT, _BASELINE = 14, 7, 26, 4.2
_PADDING, _CHARACTER = 36, 7  # a node's width is that of its icon and margins, and of each letter
_LONGEST_LABEL = 28  # characters
_SWEEPS = 12  # of each relaxation of the layout; more would only move nodes by a little


def drawing(findings: Findings, claims: list[Plain]) -> tuple[Markup, list[Plain]]:
    """The graph of some claims and of what they use in this run, and the claims that no arrow touches."""
    graph = _reduced(findings, claims)
    alone = [claim for claim in claims if claim["id"] not in graph]
    if not graph:
        return Markup(), alone
    routed, routes, columns = _layered(graph)
    y = _heights(routed, _untangled(routed, columns))
    widths = [max(_width(node) for node in column) for column in columns]
    lefts = _MARGIN + np.cumsum([0, *widths]) + _BETWEEN_COLUMNS * np.arange(len(widths) + 1)
    ends = {node: (lefts[k], lefts[k] + widths[k]) for k, column in enumerate(columns) for node in column}
    parts = []
    for (used, user), route in routes.items():
        path = f"M{at((ends[used][1], y[used]))}"
        for a, b in pairwise(route):
            start, end = ends[a][1], ends[b][0] - _BEFORE_NODE
            middle = (start + end) / 2
            path += f"H{start}C{at((middle, y[a]), (middle, y[b]), (end, y[b]))}"
        parts.append(tag("path", cls="arrow", d=path + _ARROWHEAD, data_from=used, data_to=user))
    own = {claim["id"] for claim in claims}
    parts += [_node(findings.claims[name], ends=ends[name], y=y[name], own=name in own) for name in graph]
    width = lefts[-1] - _BETWEEN_COLUMNS + _MARGIN
    height = max(y.values()) + _HEIGHT / 2 + _MARGIN
    return picture(*parts, cls="graph", size=(width, height), label="Dependencies", role="group"), alone


def _reduced(findings: Findings, claims: list[Plain]) -> nx.DiGraph:
    """The arrows into `claims`, but for those that others imply or that would close a circle."""
    graph = nx.DiGraph()
    for claim in claims:
        for used in claim["depends"]:
            if used in findings.claims:
                graph.add_nodes_from([used, claim["id"]])
                if not nx.has_path(graph, claim["id"], used):
                    graph.add_edge(used, claim["id"])
    needed = nx.transitive_reduction(graph)  # whose own order of edges differs from one process to the next
    graph.remove_edges_from([edge for edge in graph.edges if not needed.has_edge(*edge)])
    return graph


def _layered(graph: nx.DiGraph) -> tuple[nx.DiGraph, dict[tuple[str, str], list[Hashable]], Columns]:
    """Put each claim in a column, and route each arrow through a lane in every column that it crosses."""
    depth: dict[Hashable, int] = {n: k for k, layer in enumerate(nx.topological_generations(graph)) for n in layer}
    for name in reversed(list(nx.topological_sort(graph))):  # move a lemma up to its first use
        depth[name] = min((depth[user] - 1 for user in graph[name]), default=depth[name])
    routed, routes = nx.DiGraph(), {}
    routed.add_nodes_from(graph)
    for used, user in graph.edges:
        lanes = {(used, k): k for k in range(depth[used] + 1, depth[user])}  # one claim's arrows share their lanes
        depth.update(lanes.items())
        routes[used, user] = [used, *lanes, user]
        nx.add_path(routed, routes[used, user])
    columns: dict[int, list[Hashable]] = defaultdict(list)
    for node in nx.dfs_preorder_nodes(routed.to_undirected()):
        columns[depth[node]].append(node)
    return routed, routes, [columns[k] for k in sorted(columns)]


def _untangled(graph: nx.DiGraph, columns: Columns) -> Columns:
    """Sort each column by the mean place of its neighbors, back and forth, and keep the order with fewest crossings."""
    place = {node: (k + 0.5) / len(column) for column in columns for k, node in enumerate(column)}

    def crossings() -> int:
        pairs = (pair for column in columns for pair in combinations(graph.out_edges(column), 2))
        return sum(1 for (a, b), (c, d) in pairs if (place[a] - place[c]) * (place[b] - place[d]) < 0)

    best = (crossings(), [list(column) for column in columns])
    for sweep in range(_SWEEPS):
        backward = sweep % 2 == 1
        neighbors = graph.succ if backward else graph.pred
        for column in reversed(columns) if backward else columns:
            column.sort(key=lambda node: fmean([place[other] for other in neighbors[node] or [node]]))
            place |= {node: (k + 0.5) / len(column) for k, node in enumerate(column)}
        best = min(best, (crossings(), [list(column) for column in columns]), key=lambda item: item[0])
    return best[1]


def _heights(graph: nx.DiGraph, columns: Columns) -> dict[Hashable, float]:
    """Bring each node as near to the mean height of its neighbors as the order and spacing of its column allow."""
    y: dict[Hashable, float] = dict.fromkeys(graph, 0.0)
    for _ in range(_SWEEPS):
        for column in columns:
            sizes = np.array([_HEIGHT + _GAP if isinstance(node, str) else _LANE + _GAP for node in column])
            offsets = np.cumsum(sizes) - sizes / 2
            wishes = [fmean([y[other] for other in [node, *nx.all_neighbors(graph, node)]]) for node in column]
            y.update(zip(column, isotonic_regression(wishes - offsets).x + offsets, strict=True))
    top = min(y.values()) - _HEIGHT / 2 - _MARGIN
    return {node: float(height - top) for node, height in y.items()}


def _label(name: str) -> str:
    name = named({"id": name})
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _width(node: Hashable) -> int:
    return _PADDING + _CHARACTER * len(_label(node)) if isinstance(node, str) else 0


def _node(claim: Plain, *, ends: tuple[float, float], y: float, own: bool) -> Markup:
    left, right = ends
    classes = ["node", claim["verdict"]]
    if claim["main"]:
        classes.append("main")
    if not own:
        classes.append("borrowed")
    return tag(
        "a",
        tag("title", f"{claim['title']}: {claim['verdict']}"),
        tag("rect", x=left, y=y - _HEIGHT / 2, width=right - left, height=_HEIGHT, rx=6),
        tag("use", href=f"#icon:{claim['verdict']}", x=left + _ICON_LEFT, y=y - _ICON / 2, width=_ICON, height=_ICON),
        tag("text", _label(claim["id"]), x=left + _LABEL_LEFT, y=y + _BASELINE),
        href=f"#{claim['id']}",
        data_node=claim["id"],
        cls=" ".join(classes),
    )
