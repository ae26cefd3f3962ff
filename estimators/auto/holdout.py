"""Scores on held-out entries. An estimate made without them is independent of their noise, so v'Yv over them is
unbiased for the part of the spike that v has caught, under any noise of mean zero."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ..inputs import Array

FOLDS = 10


@dataclass(frozen=True)
class Score:
    value: float
    stderr: float

    @property
    def z(self) -> float:
        return self.value / self.stderr if self.stderr else 0.0

    def widened(self, factor: float) -> "Score":
        return Score(self.value, self.stderr * factor)


@dataclass(frozen=True, eq=False)
class Folds:
    """Disjoint random tenths of the entries seen, one after another."""

    positions: Array  # in the list of entries
    parts: tuple[slice, ...]  # of `positions`, one for each fold

    @classmethod
    def draw(cls, seen: Array, folds: int, rng: np.random.Generator, groups: Array | None = None) -> "Folds":
        """Entries with one number in `groups` go to one fold."""
        fold = rng.integers(FOLDS, size=len(seen), dtype=np.uint8)
        fold = np.where(seen, fold if groups is None else fold[groups], np.uint8(FOLDS))
        chosen = [np.flatnonzero(fold == k) for k in range(min(folds, FOLDS))]
        ends = np.cumsum([0, *map(len, chosen)]).tolist()
        return cls(np.concatenate(chosen), tuple(map(slice, ends[:-1], ends[1:])))


def coefficient(pattern: Array, values: Array, typical: float) -> Score:
    """The least-squares multiple of `pattern` in `values`.

    `typical` is the mean square of a pattern that is spread evenly. One that the held-out entries all but miss gets
    a score near 0, not a wild one.
    """
    weights = pattern / _mass(pattern, typical)
    value = float(weights @ values)
    return Score(value, _stderr(weights, values - value * pattern))


def lead(first: Array, second: Array, values: Array, typical: float) -> Score:
    """By how much the coefficient of one pattern exceeds that of another. Noise common to both cancels."""
    weights = first / _mass(first, typical)
    residuals = values - float(weights @ values) * first
    weights -= second / _mass(second, typical)
    return Score(float(weights @ values), _stderr(weights, residuals))


def doubt(overlap: float, folds: int) -> float:
    """The factor on a standard error. Each refit has seen the other folds, which correlates their scores unless a
    spike pins the refits down."""
    return 1 + 0.2 * sqrt(max(1 - overlap, 0) * (folds - 1))


def overlap_at(score: float) -> float:
    """The overlap 1 - 1/s^2 of the top eigenvector of a matrix whose refits have this score, in units of the noise.

    A refit sees nine tenths of the entries, so its score is s (1 - 1 / (0.9 s^2)).
    """
    s = (score + sqrt(score**2 + 4 * FOLDS / (FOLDS - 1))) / 2
    return 1 - 1 / max(s, 1) ** 2


def _mass(pattern: Array, typical: float) -> float:
    return max(float(pattern @ pattern), 0.7 * typical * len(pattern), 1e-30)


def _stderr(weights: Array, residuals: Array) -> float:
    """The larger of the estimates for equal and for unequal variances: under heavy tails either may be far too low."""
    terms = weights * residuals
    equal = float(weights @ weights) * float(residuals @ residuals) / max(len(weights) - 1, 1)
    return sqrt(max(equal, float(terms @ terms), 1e-12 * float(weights @ weights)))
