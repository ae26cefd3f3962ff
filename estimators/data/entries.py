"""The free entries of the data as one list: rescaled, centered, and with the wild ones set aside."""

from dataclasses import dataclass
from functools import cached_property
from math import comb, sqrt

import numpy as np

from ..core.inputs import Array

SAMPLE = 2**18  # entries enough to fix a median or a density
_TINY = 1e-290  # a sum of squares below this has lost digits
_BLOCK_REACH = 1e4  # how far past the bar a full block of large entries still counts as a sparse spike


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry e of the data is `offset + scale * values[e]`. Those not `seen`, being missing or wild, hold 0."""

    values: Array  # mean square 1, or all 0
    seen: Array
    offset: float
    scale: float
    wild_at: Array  # the positions of those set aside
    wild_values: Array  # in the units of `values`
    spent: Array | None = None  # those that the weights of the others were fitted to, which must not be held out

    @property
    def wild(self) -> int:
        return len(self.wild_at)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.seen))

    def sample(self, rng: np.random.Generator) -> Array:
        """Up to 2^18 of the entries seen, in random order."""
        chosen = rng.permutation(len(self.values)) if len(self.values) <= SAMPLE else None
        chosen = rng.integers(len(self.values), size=SAMPLE) if chosen is None else chosen
        return self.values[chosen[self.seen[chosen]]]


def tame(
    values: Array,
    n: int,
    *,
    seen: Array | None = None,
    center: bool = True,
    origin: float = 0.0,
    pairs: bool = False,
    ordinary: float = 0.0,
) -> Entries:
    """Standardize `values`, which this overwrites, whatever their scale: about their mean, or else about `origin`.

    Among the max(10, n/20) largest, those above 3 times the norm of a typical row of the rest are wild. A lower
    bar would change the mean of noise such as Example A.6's, and so plant a false spike. With `pairs`, the values
    are a matrix's upper triangle, and large entries that fill a block are kept: that is how a sparse spike looks.
    No entry within `ordinary` of the middle is wild.

    >>> entries = tame(np.array([1e12, *[6.0, 8.0] * 20]), n=10)
    >>> entries.wild, entries.offset, entries.scale
    (1, 7.0, 1.0)
    """
    seen = np.ones(len(values), dtype=bool) if seen is None else seen.copy()
    count = int(np.count_nonzero(seen))
    present = values if count == len(values) else values[seen]
    middle = float(np.quantile(present[:: count // SAMPLE + 1], 0.5, method="lower")) if center and count else origin
    values *= 0.5  # so that no difference overflows
    values -= middle / 2
    values[~seen] = 0

    wild, excess = _wild(values, count, n)
    if pairs and _fills_block(wild, n) and excess < _BLOCK_REACH:
        wild = wild[:0]
    wild = wild[np.abs(values[wild]) > ordinary / 2]
    wild_values = values[wild]
    seen[wild], values[wild] = False, 0
    count -= len(wild)

    largest = _largest(values)
    if largest == 0:
        return Entries(values, seen, middle, 0.0, wild, wild_values)
    values /= largest
    mean = values.sum() / count if center else 0.0
    values -= mean
    values[~seen] = 0
    spread = sqrt(values @ values / count)
    values /= spread
    with np.errstate(over="ignore"):
        wild_values = (wild_values / largest - mean) / spread
    offset, scale = float(middle + 2 * mean * largest), float(2 * spread * largest)
    return Entries(values, seen, offset, scale, wild, wild_values)


def _wild(values: Array, count: int, n: int) -> tuple[Array, float]:
    """The positions of the wild entries, and the largest over the bar."""
    allowed = min(max(10, n // 20), count // 4)
    reach = 3 * sqrt(2 * count / n)  # of the bar, in root mean squares of the rest
    if allowed and _largest(values) < reach * _least_rms(values, count, allowed):  # which spares a sorted copy
        return np.zeros(0, dtype=int), 0.0
    size = np.abs(values)
    if allowed:
        size.partition(len(size) - allowed - 1)
    rest, top = size[: len(size) - allowed], size[len(size) - allowed :]
    if not allowed or (edge := rest[-1]) == 0:  # when the rest is constant, the large entries are all there is
        return np.zeros(0, dtype=int), 0.0
    rest /= edge
    bar = max(edge, reach * edge * sqrt(rest @ rest / (count - allowed)))
    if top.max() <= bar:
        return np.zeros(0, dtype=int), 0.0
    return np.flatnonzero((values > bar) | (values < -bar)), float(top.max()) / float(bar)


def _largest(values: Array) -> float:
    return float(max(values.max(initial=0), -values.min(initial=0)))


def _least_rms(values: Array, count: int, dropped: int) -> float:
    """A lower bound on the root mean square that is left without the largest values; 0 if the squares overflow."""
    with np.errstate(over="ignore", invalid="ignore"):
        left = values @ values - dropped * np.square(_largest(values))
    return sqrt(left / (count - dropped)) if _TINY < left < np.inf else 0.0


def _fills_block(positions: Array, n: int) -> bool:
    rows = len(np.unique(pair_at(positions, n)))
    return rows >= 3 and len(positions) == comb(rows, 2)


def quantiles(values: Array, *shares: float) -> list[float]:
    """As `np.quantile`, by one sort. That is vectorized, and several times as fast as NumPy's selection.

    >>> quantiles(np.array([4.0, 1.0, 2.0]), 0.5, 0.75)
    [2.0, 3.0]
    """
    ordered, places = np.sort(values), np.multiply(shares, len(values) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return (below + places % 1 * (above - below)).tolist()


def upper_triangle(n: int) -> Array:
    """The mask of the entries i < j. It lists them row by row."""
    return ~np.tri(n, dtype=bool)


def pair_at(positions: Array, n: int) -> Array:
    """The rows and columns, as a 2 x m array, of increasing positions in that list."""
    rows = np.arange(n)
    starts = rows * (2 * n - rows - 1) // 2
    i = np.repeat(rows, np.diff(np.searchsorted(positions, starts), append=len(positions)))
    return np.array([i, positions - (starts - rows - 1)[i]])


def positions_among(rows: Array, n: int) -> Array:
    """For each pair of these rows, its position in that list. The diagonal has none, and gets 0."""
    positions = np.add.outer(rows * (2 * n - rows - 1) // 2 - rows - 1, rows)
    positions *= np.less.outer(rows, rows)
    return positions + positions.T
