"""If the entries are exchangeable, shuffling them changes nothing but a spike.

The level is exact, since the taming and the transforms depend on the values alone and not on their places.
"""

from collections.abc import Callable
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from ..auto import Searched
from ..core.inputs import Array
from ..data.entries import Entries, tame
from ..data.orbits import Orbits
from ..data.tables import Table
from ..data.transforms import rms, transforms
from ..data.triangle import Triangle
from ..linalg.bethe import walk_extremes, walk_weights
from ..linalg.lanczos import extremes, steps_for
from .sequential import Comparison

_CONSTANT = Comparison(0.0, lambda: 0.0, flops=0)


def against_shuffles(Y: Array, rng: np.random.Generator) -> Comparison:
    """The most extreme eigenvalue of a matrix or an unfolded tensor, and those of its shuffles."""
    seen = ~np.ma.getmaskarray(Y) if np.ma.is_masked(Y) else None
    return (_matrix if Y.ndim == 2 else _tensor)(np.ma.getdata(Y), seen, rng)


def against_column_shuffles(table: Table, rng: np.random.Generator) -> Comparison:
    """The top singular value of a table, and those that it has with each column shuffled by itself."""
    part = Searched.of(table, center=True)
    if part is None or not part.entries.scale:
        return _CONSTANT
    entries, layout = part.entries, part.layout
    forms = [layout.leveled(values, entries.seen) for values in _forms(entries, rng)]
    forms = [values / (rms(values, entries.count) or 1) for values in forms[1:] or forms]  # as for a tensor
    start, steps = rng.standard_normal(layout.n), steps_for(layout.n)

    def height(values: Array) -> float:
        layout.fill(values)
        return float(extremes(partial(layout.product, factor=layout.n**-0.5), start, steps)[0][0])

    def statistic(order: Any) -> float:
        return max(height(values[order]) for values in forms)

    seen = np.flatnonzero(entries.seen)
    seen = seen[np.argsort(seen % layout.columns, kind="stable")]  # column by column

    def shuffle() -> Array:
        order = np.arange(len(entries.seen))
        order[seen] = seen[np.argsort(seen % layout.columns + rng.random(len(seen)))]
        return order

    flops = len(forms) * 4 * len(entries.seen) * steps
    return Comparison(statistic(slice(None)), lambda: statistic(shuffle()), flops)


def _forms(entries: Entries, rng: np.random.Generator) -> list[Array]:
    """The entries as they are, and under the two mildest scores, or else clipped."""
    found = transforms(entries.sample(rng))
    scores = [transform for transform in found if transform.name == "score"]
    return [entries.values.astype(np.float32), *(transform(entries) for transform in scores[:2] or found[:1])]


def _shuffler(entries: Entries, rng: np.random.Generator) -> Callable[[], Array]:
    """Draws an order of the list that leaves missing and wild entries in place."""
    order, seen = np.arange(len(entries.seen)), np.flatnonzero(entries.seen)

    def shuffle() -> Array:
        order[seen] = rng.permutation(seen)
        return order

    return shuffle


def _matrix(Y: Array, seen: Array | None, rng: np.random.Generator) -> Comparison:
    n, triangle = len(Y), Triangle(len(Y))
    entries = tame(Y[triangle.mask], n, seen=None if seen is None else seen[triangle.mask])
    if not entries.scale:
        return _CONSTANT
    walks = [walk_weights(values, n) for values in _forms(entries, rng)]
    start, shuffle = rng.standard_normal(n), _shuffler(entries, rng)

    def radius(weights: Array, loads: Array) -> float:
        sums = triangle.row_sums(loads)
        triangle.fill(weights)
        return float(np.abs(walk_extremes(triangle.product, sums, start, steps_for(n))[0]).max())

    def statistic(order: Any) -> float:
        """Walks put the edge of the bulk at 1 for every law, so one maximum serves all the forms."""
        return max(radius(weights[order], loads[order]) for weights, loads in walks)

    flops = len(walks) * 2 * n * n * steps_for(n)
    return Comparison(statistic(slice(None)), lambda: statistic(shuffle()), flops)


def _tensor(Y: Array, seen: Array | None, rng: np.random.Generator) -> Comparison:
    n, orbits = len(Y), Orbits(Y, seen)
    distinct = (np.diff(orbits.index, axis=0).min(axis=0) > 0)[orbits.of]
    entries = tame(orbits.free(Y), n, seen=distinct if seen is None else distinct & orbits.free(seen))
    if not entries.scale:
        return _CONSTANT
    forms, start = _forms(entries, rng), rng.standard_normal(n ** (Y.ndim // 2))
    forms = forms[1:] or forms  # heavy tails would drown the rest in the maximum

    def height(values: Array) -> float:
        """Of the unfolding's Gram matrix without its diagonal, where that is rectangular; else of the unfolding."""
        M = orbits.tensor(values).reshape(len(start), -1).astype(np.float32)
        if Y.ndim % 2:
            M = M @ M.T
            np.fill_diagonal(M, 0)
        M /= np.linalg.norm(M) / sqrt(len(M)) or 1
        return float(np.abs(extremes(lambda v: M @ v, start, steps_for(len(M)))[0]).max())

    def statistic(order: Any) -> float:
        return max(height(values[order]) for values in forms)

    shuffle = _shuffler(entries, rng)
    flops = len(forms) * Y.size * (2 * len(start) * (Y.ndim % 2) + 200)
    return Comparison(statistic(slice(None)), lambda: statistic(shuffle()), flops)
