"""Scores on held-out entries. An estimate made without them is independent of their noise, so v'Yv over them is
unbiased for the part of the spike that v has caught, under any noise of mean zero."""

from dataclasses import dataclass, replace
from math import inf, sqrt
from typing import Any

import numpy as np
from scipy.special import stdtr

from ...core.inputs import Array

FOLDS = 10
FAINTEST = 0.05  # the least overlap by which a score is divided to give a strength
# Each refit has seen the other folds, which correlates their scores. On pure noise the sum over k folds has the tail of
# a normal that is 1 + this * sqrt(k - 1) times as wide; the constant was fitted at n = 12 to 300.
_CORRELATION = 0.23
_FREE_CORRELATION = 0.2  # the same where a spike's overlap accounts for the rest; tuned on benchmarks/accuracy.py
_LEAST_MASS = 0.7  # of an evenly spread pattern's, on the held-out entries
_STRENGTHS = np.geomspace(1, 1e4, 400)  # in units of the threshold


@dataclass(frozen=True)
class Score:
    value: float
    stderr: float
    freedom: float = inf  # the degrees of freedom of the standard error
    skewness: float = 0.0  # of the value, if its large terms are negative

    def __abs__(self) -> "Score":
        return replace(self, value=abs(self.value))

    @property
    def z(self) -> float:
        return self.value / self.stderr if self.stderr else 0.0

    def widened(self, factor: float) -> "Score":
        return replace(self, stderr=self.stderr * factor)

    def among_folds(self, folds: int) -> "Score":
        """With the error that it has if nothing in the data holds the refits in place."""
        return self.widened(1 + _CORRELATION * sqrt(folds - 1))

    @property
    def tail(self) -> float:
        """The chance of so high a value, if its mean is zero."""
        return float(stdtr(self.freedom, -_unskewed(self.z, self.skewness)))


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
        return cls.of([np.flatnonzero(fold == k) for k in range(min(folds, FOLDS))])

    @classmethod
    def of(cls, chosen: list[Array]) -> "Folds":
        """From the positions in each fold."""
        ends = np.cumsum([0, *map(len, chosen)]).tolist()
        return cls(np.concatenate(chosen), tuple(map(slice, ends[:-1], ends[1:])))


def coefficient(pattern: Array, values: Array, typical: float, groups: Array | None = None) -> Score:
    """The least-squares multiple of `pattern` in `values`.

    `typical` is the mean square of a pattern that is spread evenly. One that the held-out entries all but miss gets
    a score near 0, not a wild one. Entries with one number in `groups` may depend on each other.
    """
    weights = pattern / _mass(pattern, typical)
    value = float(weights @ values)
    independent_terms = effective_count(pattern if groups is None else np.bincount(groups, pattern))
    # A few noisy rows can look like a spike on those rows. Student's tail allows for that with these degrees of
    # freedom, which were fitted on blocks of 4 to 7 such rows.
    freedom = max(2 * (independent_terms - 3), 1)
    return Score(value, _stderr(weights, values - value * pattern, groups), freedom)


def effective_count(weights: Array) -> float:
    """k, for weights that are spread evenly over k places."""
    largest = max(weights.max(initial=0), -weights.min(initial=0))
    if not largest:
        return 0.0
    squares = weights / largest
    total = float(squares @ squares)
    squares *= squares
    return total**2 / float(squares @ squares)


def lead(first: Array, second: Array, values: Array, typical: float) -> Score:
    """By how much the coefficient of one pattern exceeds that of another. Noise common to both cancels."""
    weights = first / _mass(first, typical)
    residuals = values - float(weights @ values) * first
    weights -= second / _mass(second, typical)
    return Score(float(weights @ values), _stderr(weights, residuals))


def doubt(overlap: float, folds: int) -> float:
    """The factor on a standard error. Each refit has seen the other folds, which correlates their scores unless a
    spike pins the refits down."""
    return 1 + _FREE_CORRELATION * sqrt(max(1 - overlap, 0) * (folds - 1))


def overlap_at(score: float, aspect: float = 1.0) -> float:
    """The overlap 1 - 1/s^2 of the top eigenvector of a matrix whose refits have this score, in units of the noise.

    A refit sees nine tenths of the entries, so its score is s (1 - 1 / (0.9 s^2)). For a table, `aspect` is the
    root of its rows over its columns, and the result is the geometric mean of the overlaps of its two vectors.
    """
    if aspect != 1:
        kept = (FOLDS - 1) / FOLDS
        scores = _STRENGTHS * mean_overlap(_STRENGTHS * sqrt(kept), aspect)
        return float(np.interp(score, scores, mean_overlap(_STRENGTHS, aspect)))
    s = (score + sqrt(score**2 + 4 * FOLDS / (FOLDS - 1))) / 2
    return 1 - 1 / max(s, 1) ** 2


def row_overlap(mean: float, aspect: float) -> float:
    """The overlap of a table's row vector, if the geometric mean of its two overlaps is this.

    >>> round(row_overlap(0.5, aspect=0.1), 2), round(row_overlap(0.5, aspect=10), 2)
    (0.92, 0.27)
    """
    s = float(np.interp(mean, mean_overlap(_STRENGTHS, aspect), _STRENGTHS))
    return min(mean * sqrt((s**2 + 1 / aspect) / (s**2 + aspect)), 1.0)


def mean_overlap(s: Any, aspect: float) -> Any:
    """Of the two vectors of a table whose spike is s >= 1 times the threshold (Benaych-Georges and Nadakuditi)."""
    return (s**4 - 1) / (s**2 * np.sqrt((s**2 + aspect) * (s**2 + 1 / aspect)))


def _unskewed(z: float, skewness: float) -> float:
    """Hall's increasing transformation, which takes the skewness out of a t-statistic."""
    return min(z, z + skewness * z**2 / 3 + skewness**2 * z**3 / 27 + skewness / 6)


def _mass(pattern: Array, typical: float) -> float:
    return max(float(pattern @ pattern), _LEAST_MASS * typical * len(pattern), 1e-30)


def _stderr(weights: Array, residuals: Array, groups: Array | None = None) -> float:
    """The larger of the estimates for equal and for unequal variances: under heavy tails either may be far too low."""
    terms = weights * residuals
    if groups is not None:
        terms = np.bincount(groups, terms)
    equal = float(weights @ weights) * float(residuals @ residuals) / max(len(weights) - 1, 1)
    return sqrt(max(equal, float(terms @ terms), 1e-12 * float(weights @ weights)))
