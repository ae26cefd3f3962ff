"""The columns of a table on one scale: by their own locations and spreads, or by their ranks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.inputs import Array
from .entries import Entries
from .transforms import Transform

_REACH = 2.5  # in upper quartiles of a column's deviations: 2.9 standard deviations of a Gaussian
_ROUNDING = 4 * np.finfo(float).eps  # values this close, relative to their size, are one value
_FARTHEST = 1e100  # in the same quartiles: any entry beyond is as wild as one here
_BLOCK = 2**16  # entries treated at a time, to stay in cache
_KNOTS = 257  # of the distribution function of all entries


@dataclass(frozen=True, eq=False)
class Columns:
    """Entry (i, j) of a table is `locations[j] + scales[j] * values[i, j]`."""

    values: Array  # 0 where an entry is missing
    locations: Array
    scales: Array  # 0 for a column that is constant or empty


def standardized(values: Array, seen: Array | None, center: bool) -> Columns:
    """Each column less its mean and over its standard deviation, both taken with its far entries clipped.

    Without `center`, deviations are from zero. Entries that equal the median have no say in what is far, so a column
    that is binary or mostly zero keeps its plain standard deviation.

    >>> columns = standardized(np.array([[0.0, 5, 1e-150], [0, 5, 3e-150], [0, 5, 1e-150], [4, 5, 3e-150]]), None, True)
    >>> columns.values[-1].round(2).tolist()
    [1.73, 0.0, 1.0]
    """
    result = np.empty(values.shape)
    locations, scales = np.empty(values.shape[1]), np.empty(values.shape[1])
    for block in _blocks(values.shape):
        halves = np.multiply(values[:, block].T, 0.5, order="C")  # so that no difference overflows
        present = np.ones(halves.shape, dtype=bool) if seen is None else np.ascontiguousarray(seen[:, block].T)
        part = _standardized_rows(halves, present, center)
        result[:, block], locations[block], scales[block] = part.values.T, 2 * part.locations, 2 * part.scales
    return Columns(result, locations, scales)


def _standardized_rows(values: Array, seen: Array, center: bool) -> Columns:
    """The same for columns that are laid out as rows."""
    counts = _counts(seen)
    medians = np.zeros(len(values))
    if center:
        medians = np.where(counts > 0, _order_statistic(np.where(seen, values, np.inf), (counts - 1) // 2), 0)
    deviations = values - medians[:, None]
    sizes = np.abs(deviations)
    unvaried = ~(seen & (sizes > _ROUNDING * np.abs(medians)[:, None]))
    deviations[unvaried] = sizes[unvaried] = 0

    varying = values.shape[1] - _counts(unvaried)
    beyond = (varying + 1) // 4  # deviations above the upper quartile of those that are not 0
    quartiles = _order_statistic(sizes, values.shape[1] - 1 - beyond)
    with np.errstate(over="ignore"):
        deviations /= np.where(varying > 0, quartiles, 1)[:, None]
    np.clip(deviations, -_FARTHEST, _FARTHEST, out=deviations)

    clipped = np.clip(deviations, -_REACH, _REACH)
    counts = np.maximum(counts, 1)
    means = clipped.sum(axis=1) / counts if center else np.zeros(len(values))
    spreads = np.sqrt(np.einsum("ij,ij->i", clipped, clipped) / counts - means**2)
    deviations -= means[:, None]
    deviations /= np.where(varying > 0, spreads, 1)[:, None]
    deviations[~seen] = 0
    return Columns(deviations, medians + means * quartiles, spreads * quartiles)


def _counts(marks: Array) -> Array:
    """The number of marks in each row. They are summed eight to a byte, which is quicker."""
    return np.bitwise_count(np.packbits(marks, axis=1)).sum(axis=1, dtype=int)


def _order_statistic(rows: Array, ranks: Array) -> Array:
    """The entry of each row that has the given rank. The rows are reordered in place."""
    if np.ptp(ranks):
        rows.sort(axis=1)
    else:
        rows.partition(ranks[0], axis=1)
    return rows[np.arange(len(rows)), ranks]


def _blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    rows, columns = shape
    width = max(_BLOCK // rows, 1)
    return (slice(start, start + width) for start in range(0, columns, width))


@dataclass(frozen=True, eq=False)
class Ranks(Transform):
    """Each entry's rank in its own column, which serves where columns differ in their laws.

    `function` is the rank among all entries, from which the size of a shift is read.
    """

    shape: tuple[int, int]

    @classmethod
    def of(cls, sample: Array, shape: tuple[int, int]) -> "Ranks":
        shares = np.linspace(0, 1, _KNOTS)
        knots = np.quantile(sample, shares)
        lower, upper = np.quantile(sample, [0.25, 0.75]).tolist()
        spread = upper - lower or 1.0
        return cls("ranks", lambda y: np.interp(y, knots, shares), parameter=spread, shape=shape)

    def __call__(self, entries: Entries) -> Array:
        values, seen = entries.values.reshape(self.shape), entries.seen.reshape(self.shape)
        result = np.empty(self.shape, dtype=np.float32)
        for block in _blocks(self.shape):
            present = seen[:, block].T
            counts = np.count_nonzero(present, axis=1, keepdims=True)
            ranks = (_midranks(np.where(present, values[:, block].T, np.inf)) - (counts - 1) / 2) * present
            spreads = np.sqrt(np.square(ranks).sum(axis=1, keepdims=True) / np.maximum(counts, 1))
            result[:, block] = (ranks / np.where(spreads > 0, spreads, 1)).T
        return result.reshape(-1)


def _midranks(rows: Array) -> Array:
    """From 0 in each row; tied entries share the mean of their ranks."""
    from scipy.stats import rankdata  # slow to import, and only tables come here

    return rankdata(rows, axis=1) - 1
