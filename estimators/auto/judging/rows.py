"""Row effects: a term a_i + a_j in every entry. Beside a constant it has the spectrum of two spikes, but it is none."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Protocol

import numpy as np
from scipy.special import chdtrc

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.transforms import center_seen, clipping, rms

_LEVEL = 1e-4  # of the test for row effects
_CONFIRMED = 3.0  # standard errors by which the entries as they are must bear it out
_ROUNDS = 30  # of their fit, at most
_PLAIN_ROUNDS = 3
_SETTLED = 0.05  # a round that moves them by less than this share of their standard error is the last
_FLAT = 0.1  # in overlap with the constant vector
_ROUNDING = 1e-5  # a remainder this small, relative to the entries, is the rounding of single precision


class Layout(Protocol):
    """How a list of entries lies in a matrix or tensor."""

    order: int

    def row_sums(self, values: Array) -> Array: ...

    def sums_of(self, effects: Array) -> Array: ...

    def products_of(self, vector: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class RowEffects:
    effects: Array  # the a_i, of mean 0, in the units of the data
    rest: Entries  # the entries without them


def rows_differ(values: Array, seen: Array, layout: Layout, beside: Array | None = None) -> bool:
    """Whether the rows' means scatter more than independent entries of any laws allow, apart from along `beside`.

    The test reads clipped entries, so that large ones hide nothing. Rows that differ in skew alone pass it too, but
    there the large entries undo the scatter, and so the sums of the entries as they are must show it as well.
    """
    ordinary = _ordinary(values, seen)
    sums, variances = layout.row_sums(ordinary).astype(float), layout.row_sums(ordinary**2).astype(float)
    if not variances.any():
        return False
    if beside is not None:
        sums -= beside * (beside @ sums) / (beside @ beside)
    freedom = variances.sum() ** 2 / (variances @ variances)  # Satterthwaite's, for a sum of unequal squares
    if chdtrc(freedom, freedom * (sums @ sums) / variances.sum()) > _LEVEL:
        return False
    scatter = sums @ sums - variances.sum()
    shared = sums @ layout.row_sums(values) - layout.row_sums(values * ordinary).sum(dtype=float)
    stderr = sqrt(sums**2 @ layout.row_sums(np.square(values)))
    return bool(shared > max(scatter / 2, _CONFIRMED * stderr))


def fit_row_effects(entries: Entries, layout: Layout) -> RowEffects:
    """Huber's estimate: move each row by the mean of its clipped entries, until none has any."""
    counts = np.maximum(layout.row_sums(entries.seen), 1).astype(float)
    effects, rest = np.zeros(len(counts)), entries.values.astype(np.float32)
    for done in range(_ROUNDS):
        # Plain means come first: a row whose entries are all clipped would move only slowly.
        ordinary = rest if done < _PLAIN_ROUNDS else _ordinary(rest, entries.seen)
        step = layout.row_sums(ordinary) / counts
        step -= step.mean()
        effects += step
        rest -= layout.sums_of(step) * entries.seen
        moved = rms(step * np.sqrt(counts), len(step))
        if done >= _PLAIN_ROUNDS and moved <= _SETTLED * rms(ordinary, entries.count):
            break

    mean = float(rest.sum(dtype=float)) / entries.count
    values = (rest.astype(float) - mean) * entries.seen
    spread = rms(values, entries.count)
    offset = entries.offset + entries.scale * mean
    if spread < _ROUNDING:
        left = replace(entries, values=np.zeros_like(values), offset=offset, scale=0.0)
    else:
        values /= spread
        wild_values = entries.wild_values / spread
        left = replace(entries, values=values, offset=offset, scale=entries.scale * spread, wild_values=wild_values)
    return RowEffects(entries.scale * effects, left)


def has_mean(vector: Array) -> bool:
    """Whether the vector is near enough to the constant one to owe its score to row effects."""
    return bool(vector.sum() ** 2 > _FLAT * len(vector) * (vector @ vector))


def without_mean(twins: Array) -> Array:
    """Each row centered and of unit norm. The pattern of such a vector is blind to row effects."""
    centered = twins - twins.mean(axis=-1, keepdims=True)
    norms = np.linalg.norm(centered, axis=-1, keepdims=True)
    return centered / np.maximum(norms, 1e-3 / sqrt(twins.shape[-1]))


def _ordinary(values: Array, seen: Array) -> Array:
    """Clipped and centered, in single precision, with 0 where not seen."""
    step = len(values) // 2**16 + 1
    sample = values[::step][seen[::step]]
    clipped = clipping(sample if len(sample) else values[seen]).function(values.astype(np.float32, copy=False))
    center_seen(clipped, seen)
    return clipped
