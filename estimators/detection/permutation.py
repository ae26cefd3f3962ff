"""Detection without a known variance: if the entries are exchangeable, shuffling them changes nothing but a spike."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np

from ..auto.dependence import GRAM, is_gram, is_skewed
from ..auto.directions import Triangle
from ..auto.entries import Entries, pair_at, tame, upper_triangle
from ..auto.lanczos import extremes, steps_for
from ..auto.tensor import Orbits
from ..auto.transforms import transforms
from ..auto.walks import walk_extremes, walk_weights
from ..graphs import Graph
from ..inputs import Array, integer
from .result import Detection
from .rewiring import rewiring_test
from .sequential import HELD_OUT, coin_bound, p_value

_NULL = "exchangeable entries {}: independent with one law, of any tails, or any shuffle of fixed values"
_BORDERLINE = 0.2  # a p-value above this is no discovery, so nothing is lost by not examining the spectrum's shape


def permutation(Y: Any, variance: float | None, *, rng: np.random.Generator, permutations: int = 200) -> Detection:
    """Compare the most extreme eigenvalue with those of up to `permutations` shuffles. `variance` is not used.

    The level is exact, since the taming and the transforms depend on the values alone and not on their places.
    """
    permutations = integer("permutations", permutations)
    if isinstance(Y, Graph):
        return rewiring_test(Y, permutations, rng)
    seen, Y = ~Y.mask if np.ma.is_masked(Y) else None, np.ma.getdata(Y)
    if len(Y) <= Y.ndim:
        raise ValueError(f"n = {len(Y)} leaves no entries with distinct indices to permute; give variance= instead")
    return (_matrix_test if Y.ndim == 2 else _tensor_test)(Y, seen, permutations, rng)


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


def _matrix_test(Y: Array, seen: Array | None, permutations: int, rng: np.random.Generator) -> Detection:
    n, upper, null = len(Y), upper_triangle(len(Y)), _NULL.format("above the diagonal")
    entries = tame(Y[upper], n, seen=None if seen is None else seen[upper])
    if not entries.scale:
        return Detection(0.0, 1.0, null)
    forms, triangle, start = _forms(entries, rng), Triangle(n), rng.standard_normal(n)
    walks = [walk_weights(values, n) for values in forms]

    def spectrum(weights: Array, loads: Array) -> tuple[Array, Array]:
        sums = triangle.row_sums(loads)
        triangle.fill(weights)
        return walk_extremes(triangle.product, sums, start, steps_for(n))

    def statistic(order: Any) -> float:
        """Walks put the edge of the bulk at 1 for every law, so one maximum serves all the forms."""
        return max(float(np.abs(spectrum(weights[order], loads[order])[0]).max()) for weights, loads in walks)

    def bound() -> float:
        """Fit without some entries; then, in random pairs of those, either value could have stood in either place."""
        held = np.flatnonzero((rng.random(len(entries.seen), dtype=np.float32) < HELD_OUT) & entries.seen)
        (i, j), bounds = pair_at(held, n), []
        first, second = rng.permutation(len(held))[: len(held) // 2 * 2].reshape(2, -1)
        for values, (weights, loads) in zip(forms, walks, strict=True):
            weights, loads = weights.copy(), loads.copy()
            weights[held] = loads[held] = 0
            ends, vectors = spectrum(weights, loads)
            v = vectors[0 if ends[0] >= -ends[-1] else -1]
            pattern, values = v[i] * v[j], values[held]
            bounds.append(coin_bound((pattern[first] - pattern[second]) * (values[first] - values[second])))
        return len(bounds) * min(bounds)

    observed = statistic(slice(None))
    if is_gram(Y, seen):
        return Detection(observed, None, null, reason=GRAM)
    shuffle = _shuffler(entries, rng)
    p = p_value(observed, lambda: statistic(shuffle()), bound(), permutations, len(forms) * 2 * n * n * steps_for(n))
    if p < _BORDERLINE and is_skewed(Y, seen):
        return Detection(observed, None, null, reason=GRAM)
    return Detection(observed, p, null)


def _tensor_test(Y: Array, seen: Array | None, permutations: int, rng: np.random.Generator) -> Detection:
    n, orbits, null = len(Y), Orbits(Y, seen), _NULL.format("with distinct indices")
    distinct = (np.diff(orbits.index, axis=0).min(axis=0) > 0)[orbits.of]
    entries = tame(orbits.free(Y), n, seen=distinct if seen is None else distinct & orbits.free(seen))
    if not entries.scale:
        return Detection(0.0, 1.0, null)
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

    observed, shuffle = statistic(slice(None)), _shuffler(entries, rng)
    work = len(forms) * Y.size * (2 * len(start) * (Y.ndim % 2) + 200)
    return Detection(observed, p_value(observed, lambda: statistic(shuffle()), 1.0, permutations, work), null)
