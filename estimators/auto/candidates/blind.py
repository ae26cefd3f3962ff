"""A table of few rows without a fold, standardized as if that fold had never been seen.

A column's location and scale are taken from all its entries, so the standardized rest of it knows a little of those
that are held out: about one part in the number of rows. Over many columns that adds up to a false score.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.columns import standardized
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...data.transforms import Transform

_NEGLIGIBLE = 0.04  # the root of the columns over the rows; the false score is a few times that, in standard errors


def leaks(entries: Entries, layout: Rectangle) -> bool:
    rows_seen = entries.count / layout.columns
    return sqrt(layout.columns) > _NEGLIGIBLE * rows_seen


@dataclass(frozen=True, eq=False)
class BlindFold:
    """The map `factors[j] * entry + shifts[j]` that standardizes column j by its entries outside a fold."""

    layout: Rectangle
    positions: Array  # of the fold's entries
    factors: Array
    shifts: Array

    @classmethod
    def of(cls, entries: Entries, layout: Rectangle, positions: Array) -> "BlindFold":
        shape = layout.array.shape
        rest = standardized(entries.values.reshape(shape), _without(entries, positions).reshape(shape), layout.center)
        varies = rest.scales > 0
        if not varies.any():
            return cls(layout, positions, np.zeros(layout.columns), np.zeros(layout.columns))
        # The columns keep the location and the scale that they have in common, for which the transforms were made.
        location, scale = np.median(rest.locations[varies]), np.median(rest.scales[varies])
        factors = np.divide(scale, rest.scales, out=np.zeros(layout.columns), where=varies)
        return cls(layout, positions, factors, location - factors * rest.locations)

    def rest(self, entries: Entries, transform: Transform | None) -> Array:
        """The list of entries without the fold: standardized anew, transformed and leveled."""
        layout, seen = self.layout, _without(entries, self.positions)
        values = (entries.values.reshape(layout.array.shape) * self.factors + self.shifts).reshape(-1) * seen
        return layout.leveled(transform(replace(entries, values=values, seen=seen)) if transform else values, seen)


def _without(entries: Entries, positions: Array) -> Array:
    seen = entries.seen.copy()
    seen[positions] = False
    return seen
