"""A matrix with its folds: whatever is found in the whole of it is found again without each fold, and scored there."""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...data.transforms import Transform
from ...data.triangle import Triangle
from ...linalg.bethe import walk_extremes, walk_weights
from ...linalg.lanczos import extremes, steps_for
from ..judging.holdout import FOLDS, Folds, Score, coefficient
from .blind import BlindFold, leaks
from .singular import singular_extremes

# A score's error falls as the root of a row's entries times the folds, so a large matrix needs few folds.
_ENTRIES_TIMES_FOLDS = 4000
_GLANCE = 6  # Lanczos steps that resolve a spike that dwarfs the noise
# Lanczos steps that resolve a spike beyond doubt. The whole matrix needs more, to show where its bulk ends.
_BRIEF_WHOLE, _BRIEF_REFIT = 32, 24
SMALL = 30  # rows, up to which a glance is a whole diagonalization


class FoldedMatrix:
    """One matrix, with the same folds and the same start for all of its transforms."""

    def __init__(
        self, entries: Entries, layout: Triangle | Rectangle, rng: np.random.Generator, all_folds: bool = False
    ) -> None:
        self.entries, self.layout, self.n = entries, layout, layout.n
        self.degree = layout.degree(entries.count)  # entries seen in a row
        # The parts of a vector: the rows, and then the columns of a table.
        self.sides = [slice(layout.rows), slice(layout.rows, None)] if isinstance(layout, Rectangle) else [slice(None)]
        self._latest: dict[Transform | None, Array] = {}
        self.start = rng.standard_normal(self.n)
        enough = 1 if layout.is_large else ceil(_ENTRIES_TIMES_FOLDS / self.degree)
        fresh = entries.seen if entries.spent is None else entries.seen & ~entries.spent
        self.folds = Folds.draw(fresh, FOLDS if all_folds else enough, rng)
        self.folds = Folds.of([layout.scorable(self.folds.positions[part]) for part in self.folds.parts])
        self.pairs = [layout.pairs_at(self.folds.positions[part]) for part in self.folds.parts]
        self.held = self.held_of(entries.values)
        self.blind: list[BlindFold] = []
        if isinstance(layout, Rectangle) and leaks(entries, layout):
            for pairs, part in zip(self.pairs, self.folds.parts, strict=True):
                self.blind.append(BlindFold.of(entries, layout, self.folds.positions[part]))
                self.held[part] *= self.blind[-1].factors[pairs[1] - layout.rows]
        self.raw = entries.values[self.folds.positions].astype(np.float32) if layout.is_mirrored else self.held
        self.typical = 1 / layout.span**2  # the mean square of an evenly spread pattern
        edge = sqrt(layout.aspect) + 1 / sqrt(layout.aspect)  # where the bulk ends, at the scale of the degree
        self.unit = 2 / edge * self.degree**-0.5  # the factor that makes it end near 2

    def values(self, transform: Transform | None) -> Array:
        """The list of entries, transformed and leveled. The latest is kept, so it must not be changed."""
        if transform not in self._latest:
            self._latest.clear()
            values = transform(self.entries) if transform else self.entries.values
            self._latest[transform] = self.layout.leveled(values, self.entries.seen)
        return self._latest[transform]

    def rests(self, transform: Transform | None) -> list[Array]:
        """The same without each fold, if zeroing it would not remove all trace of it; otherwise none."""
        return [fold.rest(self.entries, transform) for fold in self.blind]

    def held_of(self, values: Array) -> Array:
        """The held-out entries of this list, as they are scored."""
        held = values[self.folds.positions].astype(np.float32)
        for pairs, part in zip(self.pairs, self.folds.parts, strict=True):
            held[part] = self.layout.contrasts(held[part], pairs)
        return held

    def pattern(self, u: Array, v: Array | None = None) -> Array:
        """u_i u_j, or (u_i v_j + v_i u_j) / 2, on the held-out entries; u and v have a row for each fold."""
        if v is None:
            return np.concatenate([a.take(i) * a.take(j) for a, (i, j) in zip(u, self.pairs, strict=True)])
        return (self.pattern(u + v) - self.pattern(u - v)) / 4

    def score(self, pattern: Array, held: Array, mixed: bool = False) -> Score:
        """A `mixed` pattern, of two orthogonal vectors, has half the mean square."""
        return coefficient(pattern, held, self.typical / 2 if mixed else self.typical)

    def product(self, v: Array) -> Array:
        """With the matrix in the layout, scaled so that the bulk ends near 2."""
        return self.layout.product(v, self.unit)

    def extremes(self, steps: int) -> tuple[Array, Array]:
        """Of that matrix, after so many products."""
        if isinstance(self.layout, Rectangle):
            return singular_extremes(self.layout, self.unit, self.start, steps)
        return extremes(self.product, self.start, steps)

    def least_noise(self, vector: Array) -> float:
        """The root mean square that is left of the entries by the best multiple of this unit vector's pattern."""
        self.layout.fill(self.values(None))
        count, vector = self.entries.count, vector.astype(np.float32)
        along = float(vector @ self.layout.product(vector)) / 2
        mass = self.typical * count  # of the pattern, on the entries seen
        return sqrt(max(count - along**2 / mass, 0) / max(count - self.n, 1))

    def glance(self) -> tuple[Array, Array]:
        """`extremes` of the data from a few steps."""
        self.layout.fill(self.values(None))
        return self.extremes(self.n if self.n <= SMALL else _GLANCE)

    def spectra(self, values: Array, rests: Sequence[Array], brief: bool) -> list[tuple[Array, Array]]:
        """`extremes` of the whole matrix with these entries, then of the matrix without each fold."""
        self.layout.fill(values)
        return [self.extremes(self._steps(part, brief)) for _, part in self.without_each_fold(rests)]

    def walk_spectra(self, values: Array, brief: bool) -> list[tuple[Array, Array]]:
        """The same for its non-backtracking walks, whose bulk is made to end near 2 as well."""
        weights, loads = walk_weights(values, self.n)
        total = self.layout.row_sums(loads)
        loads = loads[self.folds.positions]
        self.layout.fill(weights)
        found = []
        for (i, j), part in self.without_each_fold():
            lost = np.bincount(i, loads[part], self.n) + np.bincount(j, loads[part], self.n)
            spectrum, vectors = walk_extremes(self.layout.product, total - lost, self.start, self._steps(part, brief))
            found.append((2 * spectrum, vectors))
        return found

    def _steps(self, left_out: slice, brief: bool) -> int:
        if not brief:
            return steps_for(self.n)
        return _BRIEF_REFIT if left_out.stop else _BRIEF_WHOLE

    def without_each_fold(self, rests: Sequence[Array] = ()) -> Iterator[tuple[Array, slice]]:
        """Leave the matrix whole, then zero each fold in turn; yield the fold's pairs and its part of the list.

        With `rests`, those take the place of the matrix in turn.
        """
        yield self.pairs[0][:, :0], slice(0)
        if rests:
            whole = self.layout.array.reshape(-1).copy()
            for rest, pairs, part in zip(rests, self.pairs, self.folds.parts, strict=True):
                self.layout.fill(rest)
                yield pairs, part
            self.layout.fill(whole)
            return
        for pairs, part in zip(self.pairs, self.folds.parts, strict=True):
            with self.layout.without(pairs, self.entries.seen):
                yield pairs, part
