"""The compiled steps of `gluing`: branch on one vertex, relabel by color refinement, and merge equal hypergraphs.

A hypergraph is one row of bytes: the number of its edges; for each edge its channel and its vertices; and a color for
each vertex. A vertex that has been merged into another has the color 0, and stands last.
"""

from typing import Any

import numpy as np

from ..core.compiled import kernel
from ..core.inputs import Array

# A root's color is 1 + its number. After the roots' colors, each sort has one color for each of these states.
SETTLED = 0  # nothing more will fall on the vertex
OPEN = 1  # of the first factor: a vertex of the second may still fall on it
PENDING = 2  # of the second factor, and not yet placed
STATES = 3
GONE = 0

_GOLDEN, _SPREAD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)  # odd, with well-mixed bits
_HALF = np.uint64(32)


@kernel()
def _mix(value: np.uint64) -> np.uint64:
    value = (np.uint64(value) + _GOLDEN) * _SPREAD
    return (value ^ (value >> _HALF)) * _GOLDEN


@kernel()
def _parts(row: Array, order: int) -> tuple[Array, Array]:
    """Views of a row's edges and colors."""
    count = np.int64(row[0])
    end = 1 + count * (order + 1)
    return row[1:end].reshape(count, order + 1), row[end:]


@kernel()
def _state(color: int, roots: int) -> Any:
    return SETTLED if color <= roots else (np.int64(color) - roots - 1) % STATES


@kernel()
def _refine(edges: Array, ordered: bool, marks: Array, finer: Array) -> None:
    """Mix into each vertex's mark those of the edges that it lies on."""
    for v in range(len(marks)):
        finer[v] = _mix(marks[v])
    for edge in edges:
        seen = np.uint64(edge[0])
        for slot in range(1, len(edge)):
            seen += _mix(marks[edge[slot]] + np.uint64(slot if ordered else 1))
        for slot in range(1, len(edge)):
            finer[edge[slot]] += _mix(seen + np.uint64(slot if ordered else 0))
    for v in range(len(marks)):
        marks[v] = finer[v]


@kernel()
def _ties(marks: Array, colors: Array) -> tuple[int, int]:
    """How many vertices repeat an earlier one's mark, and one with the least such mark."""
    repeats, least = 0, -1
    for v in range(len(marks)):
        if colors[v] == GONE:
            continue
        for u in range(v):
            if marks[u] == marks[v]:
                repeats += 1
                if least < 0 or marks[v] < marks[least]:
                    least = v
                break
    return repeats, least


@kernel()
def _mark_apart(edges: Array, colors: Array, ordered: bool, marks: Array, spare: Array) -> None:
    """Give each vertex its own mark: refine, and where that stalls, single out a vertex."""
    for v in range(len(colors)):
        marks[v] = _mix(colors[v])
    repeats, _ = _ties(marks, colors)
    for _ in range(2 * len(colors)):  # each round ends a tie, or singles out a vertex so that the next does
        if repeats == 0:
            return
        _refine(edges, ordered, marks, spare)
        remaining, tied = _ties(marks, colors)
        if remaining >= repeats:
            marks[tied] = _mix(marks[tied])
            remaining -= 1
        repeats = remaining


@kernel()
def _precedes(colors: Array, marks: Array, u: int, v: int) -> bool:
    if colors[u] != colors[v]:
        return colors[v] == GONE or (colors[u] != GONE and colors[u] < colors[v])
    return marks[u] < marks[v] or (marks[u] == marks[v] and u < v)


@kernel()
def _sort_slots(edge: Array) -> None:
    for last in range(2, len(edge)):
        for slot in range(last, 1, -1):
            if edge[slot - 1] > edge[slot]:
                edge[slot - 1], edge[slot] = edge[slot], edge[slot - 1]


@kernel()
def _compare(rows: Array, i: int, j: int) -> Any:
    """Negative, zero or positive, as row i comes before row j, equals it, or comes after."""
    for k in range(rows.shape[1]):
        if rows[i, k] != rows[j, k]:
            return np.int64(rows[i, k]) - np.int64(rows[j, k])
    return 0


@kernel()
def _sort_edges(edges: Array) -> None:
    for last in range(1, len(edges)):
        e = last
        while e > 0 and _compare(edges, e - 1, e) > 0:
            for k in range(edges.shape[1]):
                edges[e - 1, k], edges[e, k] = edges[e, k], edges[e - 1, k]
            e -= 1


@kernel()
def relabel(rows: Array, order: int, ordered: bool) -> None:
    """Number each row's vertices by their marks, and sort its edges. Isomorphic rows nearly always become equal."""
    size = rows.shape[1]  # more than the number of vertices
    all_marks, spare = np.empty(size, np.uint64), np.empty(size, np.uint64)
    labels, before = np.empty(size, np.uint8), np.empty(size, np.uint8)
    for i in range(len(rows)):
        edges, colors = _parts(rows[i], order)
        marks = all_marks[: len(colors)]
        _mark_apart(edges, colors, ordered, marks, spare)
        for v in range(len(colors)):
            before[v], labels[v] = colors[v], 0
            for u in range(len(colors)):
                if _precedes(colors, marks, u, v):
                    labels[v] += 1
        for v in range(len(colors)):
            colors[labels[v]] = before[v]
        for edge in edges:
            for slot in range(1, order + 1):
                edge[slot] = labels[edge[slot]]
            if not ordered:
                _sort_slots(edge)
        _sort_edges(edges)


@kernel()
def _merge(rows: Array, counts: Array) -> tuple[Array, Array]:
    """Each distinct row once, with the sum of its counts, in an order as good as random."""
    digests = np.zeros(len(rows), np.uint64)
    for i in range(len(rows)):
        for byte in rows[i]:
            digests[i] = digests[i] * _GOLDEN + np.uint64(byte)
        digests[i] = _mix(digests[i])
    kept, totals, distinct = np.empty(len(rows), np.int64), np.zeros(len(rows), np.int64), 0
    for i in np.argsort(digests):
        if distinct == 0 or _compare(rows, kept[distinct - 1], i) != 0:
            kept[distinct] = i
            distinct += 1
        totals[distinct - 1] += counts[i]
    return rows[kept[:distinct]], totals[:distinct]


@kernel()
def _next_vertex(edges: Array, colors: Array, roots: int) -> int:
    """The pending vertex with the most placed neighbors, so that whole edges are settled early."""
    best, most = -1, -1
    for v in range(len(colors)):
        if _state(colors[v], roots) != PENDING:
            continue
        placed = 0
        for edge in edges:
            lies_on, others = False, 0
            for slot in range(1, len(edge)):
                lies_on = lies_on or edge[slot] == v
                if _state(colors[edge[slot]], roots) != PENDING:
                    others += 1
            if lies_on:
                placed += others
        if placed > most:
            best, most = v, placed
    return best


@kernel()
def _branch(rows: Array, counts: Array, order: int, roots: int, most_choices: int) -> tuple[Array, Array]:
    """Place one pending vertex of each row in every way: on a new place, or on an open vertex of its sort."""
    children = np.empty((len(rows) * most_choices, rows.shape[1]), np.uint8)
    inherited, made = np.empty(len(children), np.int64), 0
    for i in range(len(rows)):
        edges, colors = _parts(rows[i], order)
        v = _next_vertex(edges, colors, roots)
        settled = colors[v] - PENDING + SETTLED
        for u in range(len(colors)):
            if u != v and colors[u] != settled - SETTLED + OPEN:
                continue
            for k in range(rows.shape[1]):
                children[made, k] = rows[i, k]
            new_edges, new_colors = _parts(children[made], order)
            new_colors[v] = GONE
            new_colors[u] = settled
            for edge in new_edges:
                for slot in range(1, order + 1):
                    if edge[slot] == v:
                        edge[slot] = u
            inherited[made] = counts[i]
            made += 1
    return children[:made], inherited[:made]


@kernel()
def _same_place(edges: Array, e: int, f: int) -> bool:
    """Whether two edges have the same vertices, whatever their channels."""
    for slot in range(1, edges.shape[1]):  # noqa: SIM110 (numba compiles no generator)
        if edges[e, slot] != edges[f, slot]:
            return False
    return True


@kernel()
def _may_be_doubled(edges: Array, colors: Array, roots: int, e: int) -> bool:
    """Whether some edge with a pending vertex has as its other vertices exactly the settled ones of edge e."""
    for f in range(len(edges)):
        pending, fits = 0, True
        for slot in range(1, edges.shape[1]):
            if _state(colors[edges[f, slot]], roots) == PENDING:
                pending += 1
            else:
                fits = fits and edges[f, slot] in edges[e, 1:]
            if _state(colors[edges[e, slot]], roots) == SETTLED:
                fits = fits and edges[e, slot] in edges[f, 1:]
        if pending > 0 and fits:
            return True
    return False


@kernel()
def _is_viable(row: Array, order: int, roots: int, room: int, later: int) -> bool:
    """Whether the row can end with at most `room` vertices, and with at most `later` edges that are single."""
    edges, colors = _parts(row, order)
    placed = 0
    for color in colors:
        if color != GONE and _state(color, roots) != PENDING:
            placed += 1
    if placed > room:
        return False
    if later >= len(edges):
        return True
    moving = 0  # edges with a pending vertex, each of which may yet double one other edge
    single, stuck = 0, 0  # the other edges that are single; and those of them that no moving edge can reach
    for e in range(len(edges)):
        state = SETTLED
        for slot in range(1, order + 1):
            state = max(state, _state(colors[edges[e, slot]], roots))
        if state == PENDING:
            moving += 1
            continue
        alike = 0
        for f in range(len(edges)):
            if _same_place(edges, e, f):
                alike += 1
        if alike == 1:
            single += 1
            if not _may_be_doubled(edges, colors, roots, e):
                stuck += 1
    return stuck <= later and single <= moving + later


@kernel()
def _viable(rows: Array, counts: Array, order: int, roots: int, room: int, later: int) -> tuple[Array, Array]:
    kept = np.empty(len(rows), np.bool_)
    for i in range(len(rows)):
        kept[i] = _is_viable(rows[i], order, roots, room, later)
    return rows[kept], counts[kept]


@kernel()
def _side_by_side(first: Array, second: Array, order: int, roots: int) -> Array:
    """One row that holds two hypergraphs with their roots in common: the first open, and the second pending."""
    first_edges, first_colors = _parts(first, order)
    second_edges, second_colors = _parts(second, order)
    shift = len(first_colors) - roots
    rows = np.empty((1, len(first) + len(second) - 1 - roots), np.uint8)
    rows[0, 0] = len(first_edges) + len(second_edges)
    edges, colors = _parts(rows[0], order)
    for e in range(len(edges)):
        for k in range(order + 1):
            if e < len(first_edges):
                edges[e, k] = first_edges[e, k]
            else:
                entry = second_edges[e - len(first_edges), k]
                edges[e, k] = entry + shift if k > 0 and entry >= roots else entry
    for v in range(len(colors)):
        if v < roots:
            colors[v] = first_colors[v]
        elif v < len(first_colors):
            colors[v] = first_colors[v] + OPEN
        else:
            colors[v] = second_colors[v - shift] + PENDING
    return rows


@kernel()
def glue_rows(
    first: Array, second: Array, order: int, ordered: bool, roots: int, room: int, later: int, beam: int
) -> tuple[Array, Array, float, float]:
    """The gluings of two rows, how many partial matchings give each, the rows made on the way, and a scale.

    If more than `beam` rows are alive at once, only so many are followed. The number of rows made is then an
    estimate, and each gluing stands for `scale` many.
    """
    first_free, second_free = len(_parts(first, order)[1]) - roots, len(_parts(second, order)[1]) - roots
    rows, counts = _side_by_side(first, second, order, roots), np.ones(1, np.int64)
    made, scale = 1.0, 1.0
    for step in range(second_free + 1):
        if step > 0:
            rows, counts = _branch(rows, counts, order, roots, first_free + 1)
            made += scale * len(rows)
        if step == second_free:  # no vertex is open any more
            for i in range(len(rows)):
                colors = _parts(rows[i], order)[1]
                for v in range(len(colors)):
                    colors[v] -= _state(colors[v], roots)
        if not ordered:
            for i in range(len(rows)):
                for edge in _parts(rows[i], order)[0]:
                    _sort_slots(edge)
        rows, counts = _viable(rows, counts, order, roots, room, later)
        relabel(rows, order, ordered)
        rows, counts = _merge(rows, counts)
        if len(rows) > beam:
            scale *= len(rows) / beam
            rows, counts = rows[:beam].copy(), counts[:beam].copy()
    return rows, counts, made, scale
