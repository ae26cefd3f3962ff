"""The inner loops. A link is a list of edges, and a vector has a row for each lane of its arithmetic.

A sum is compensated if it is given a `carry` that is not empty: what each addition rounds away is collected there.
"""

import numpy as np

from ..core.compiled import kernel
from ..core.inputs import Array


@kernel(inline="always")
def _add(out: Array, carry: Array, place: int, value: float) -> None:
    before = out[place]
    after = before + value
    out[place] = after
    if len(carry):  # Knuth's two-sum
        taken = after - before
        carry[place] += (before - (after - taken)) + (value - taken)


@kernel()
def spread(out: Array, carry: Array, tails: Array, heads: Array, entries: Array, weights: Array, x: Array) -> None:
    """out[tail] += weights[entry] * x[head], along a link. An empty factor stands for ones."""
    has_weights, has_x = len(weights) > 0, len(x) > 0
    for e in range(len(tails)):
        value = weights[entries[e]] if has_weights else 1.0
        _add(out, carry, tails[e], value * x[heads[e]] if has_x else value)


@kernel()
def scatter(out: Array, carry: Array, targets: Array, x: Array) -> None:
    """out[targets[k]] += x[k]."""
    for k in range(len(targets)):
        _add(out, carry, targets[k], x[k])


@kernel(fastmath={"reassoc", "contract"})
def run_dots(out: Array, starts: Array, x: Array, y: Array) -> None:
    """The sum of x * y over each run, in any order and without compensation."""
    for run in range(len(out)):
        first, second = x[starts[run] : starts[run + 1]], y[starts[run] : starts[run + 1]]
        total = 0.0
        for k in range(len(first)):
            total += first[k] * second[k]
        out[run] = total


@kernel()
def by_tail(tails: Array, heads: Array, entries: Array, size: int) -> tuple[Array, Array, Array]:
    """A link in compressed rows: where each tail's edges start, their heads and their entries."""
    starts = np.zeros(size + 2, dtype=np.uint32)
    for tail in tails:
        starts[tail + 2] += 1
    for k in range(size + 1):
        starts[k + 1] += starts[k]
    sorted_heads, sorted_entries = np.empty_like(heads), np.empty_like(entries)
    for e in range(len(tails)):
        place = starts[tails[e] + 1]
        starts[tails[e] + 1] += 1
        sorted_heads[place], sorted_entries[place] = heads[e], entries[e]
    return starts[:-1], sorted_heads, sorted_entries


@kernel()
def upward(starts: Array, heads: Array, entries: Array, tail_keys: Array, head_keys: Array) -> tuple[Array, ...]:
    """The compressed rows with only the edges toward a larger key."""
    kept_starts, kept_heads, kept_entries = np.zeros_like(starts), np.empty_like(heads), np.empty_like(entries)
    count = 0
    for tail in range(len(tail_keys)):
        for e in range(starts[tail], starts[tail + 1]):
            kept_heads[count], kept_entries[count] = heads[e], entries[e]
            count += head_keys[heads[e]] > tail_keys[tail]  # written before it is known to count, to spare a branch
        kept_starts[tail + 1] = count
    return kept_starts, kept_heads[:count], kept_entries[:count]


@kernel()
def volume(starts: Array, origins: Array) -> int:
    """The number of edges at these tails."""
    total = 0
    for origin in origins:
        total += int(starts[origin + 1]) - int(starts[origin])
    return total


@kernel()
def grow(
    starts: Array, heads: Array, entries: Array, keys: Array, ceilings: Array, runs: Array, origins: Array, most: int
) -> tuple[Array, ...]:
    """One step outward in every ball: the neighbors of its `origins` whose keys are below its ceiling, each once.

    Returns their runs and origins, and the link to them. `most` bounds the number of its edges.
    """
    found_runs, found = np.zeros_like(runs), np.empty(most, dtype=np.uint32)
    link = np.empty((3, most + 1), dtype=np.uint32)
    place_of = np.empty(len(keys), dtype=np.uint32)  # a place counts only if `found` agrees, so none is ever cleared
    nodes = edges = 0
    for ball in range(len(ceilings)):
        first_node, first_edge, ceiling = nodes, edges, ceilings[ball]
        for node in range(runs[ball], runs[ball + 1]):
            for e in range(starts[origins[node]], starts[origins[node] + 1]):
                link[0, edges], link[1, edges], link[2, edges] = node, heads[e], entries[e]
                edges += keys[heads[e]] < ceiling
        for e in range(first_edge, edges):
            head = link[1, e]
            place = int(place_of[head])
            if not (first_node <= place < nodes and found[place] == head):
                place, place_of[head], found[nodes] = nodes, nodes, head
                nodes += 1
            link[1, e] = place
        found_runs[ball + 1] = nodes
    return found_runs, found[:nodes], link[0, :edges], link[1, :edges], link[2, :edges]


@kernel()
def join(
    starts: Array,
    heads: Array,
    entries: Array,
    size: int,
    tail_runs: Array,
    tail_origins: Array,
    head_runs: Array,
    head_origins: Array,
    most: int,
) -> tuple[Array, Array, Array]:
    """The link of the given edges from one sort of nodes to another, within each ball. The heads are below `size`."""
    link = np.empty((3, most), dtype=np.uint32)
    place_of = np.zeros(size, dtype=np.uint32)  # one more than the place; those of earlier balls are smaller
    edges = 0
    for ball in range(len(tail_runs) - 1):
        first = head_runs[ball]
        if first == head_runs[ball + 1]:
            continue
        for head in range(first, head_runs[ball + 1]):
            place_of[head_origins[head]] = head + 1
        for node in range(tail_runs[ball], tail_runs[ball + 1]):
            for e in range(starts[tail_origins[node]], starts[tail_origins[node] + 1]):
                place = place_of[heads[e]]
                if place > first:
                    link[0, edges], link[1, edges], link[2, edges] = node, place - 1, entries[e]
                    edges += 1
    return link[0, :edges], link[1, :edges], link[2, :edges]


@kernel()
def paired(starts: Array, heads: Array) -> Array:
    """Numbers for the entries of sorted compressed rows: 2k above the diagonal, and 2k + 1 for the transpose.

    It is empty if some transpose is not stored.
    """
    entries, following = np.empty_like(heads), starts.copy()
    pairs = 0
    for tail in range(len(starts) - 1):
        for e in range(following[tail], starts[tail + 1]):  # the entries before have been met as transposes
            place = following[heads[e]]
            if heads[e] <= tail or place == starts[heads[e] + 1] or heads[place] != tail:
                return entries[:0]
            entries[e], entries[place] = 2 * pairs, 2 * pairs + 1
            following[heads[e]] += 1
            pairs += 1
    return entries
