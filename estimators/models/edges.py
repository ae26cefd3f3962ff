"""Sparse graphs, drawn in time and memory linear in the number of their vertices and edges."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
import scipy.sparse

from ..core.inputs import Array
from ..core.limits import afford
from .layout import Sorts
from .sampling import Latents, Sampler, Vertices

_BYTES_AN_EDGE = 120  # at the peak, while both directions are sorted into rows


def afford_edges(expected: float) -> None:
    memory = _BYTES_AN_EDGE * expected
    afford(f"a graph with about {expected:.3g} edges", memory=memory, instead="use a smaller n, or smaller chances")


def independent_edges(sampler: Sampler, chances: Mapping[Sorts, Array], z: Latents) -> Array:
    """The edges' first ends, and their second ends. `chances` has a table by the latents for each kind of entry."""
    starts = dict(zip(z, accumulate(sampler.sizes.values(), initial=0), strict=False))
    groups = {sort: _groups(z[sort], start=0 if sampler.is_table else starts[sort]) for sort in z}
    rectangles = []  # of entries that have one chance
    for (first, second), table in chances.items():
        for a, b in zip(*np.nonzero(table), strict=True):
            rows, columns = groups[first][a], groups[second][b]
            if first == second:
                sides = [(rows, columns)] if sampler.ordered or a <= b else []
            elif sampler.is_table:  # whose axes are in the order of the sorts
                sides = [(rows, columns) if starts[first] < starts[second] else (columns, rows)]
            else:
                sides = [(rows, columns), (columns, rows)] if sampler.ordered else [(rows, columns)]
            rectangles += [(*side, float(table[a, b])) for side in sides]
    afford_edges(sum(len(rows) * len(columns) * chance for rows, columns, chance in rectangles))

    found = [np.empty((2, 0), dtype=int)]
    for rows, columns, chance in rectangles:
        pairs = len(rows) * len(columns)
        chosen = sampler.rng.choice(pairs, sampler.rng.binomial(pairs, chance), replace=False, shuffle=False)
        i, j = np.divmod(chosen, max(len(columns), 1))
        if rows is columns:
            is_entry = i != j if sampler.ordered else i < j
            i, j = i[is_entry], j[is_entry]
        found.append(np.stack([rows[i], columns[j]]))
    return np.concatenate(found, axis=1)


def adjacency(sampler: Sampler, ends: Array) -> Any:
    """The sparse array with these edges, in both directions if the data are symmetric."""
    if not (sampler.ordered or sampler.is_table):
        ends = np.concatenate([ends, ends[::-1]], axis=1)
    return scipy.sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=sampler.shape)


def _groups(vertices: Vertices, start: int) -> list[Array]:
    """The vertices that have each latent value."""
    counts = np.bincount(vertices.codes, minlength=len(vertices.support))
    return np.split(start + np.argsort(vertices.codes, kind="stable"), np.cumsum(counts)[:-1])
