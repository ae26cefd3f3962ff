"""Entrywise transforms that raise the signal-to-noise ratio, fitted to the law of the entries.

A weak spike passes through f with the gain E f'(W) / sd f(W), which is largest for the score f = -p'/p of the
noise's density (Perry, Wein, Bandeira and Moitra). The entries show that density, since most of each is noise.
The constants of the bandwidths were tuned on the settings of benchmarks/accuracy.py.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import copysign, sqrt

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.inputs import Array
from .entries import Entries, quantiles

QUARTILE = 0.6745  # of a standard Gaussian
_REPEATS = 0.995  # the cosine from which a transform adds nothing to another
_CELLS_PER_BANDWIDTH = 6
_MOST_CELLS = 4096  # of a density's grid, on each side of the median
_FEW = 4096  # entries enough to see a median or a lattice
_FITTED = 100_000  # entries enough to compare bandwidths
_RUNG = 2.5  # the ratio of one bandwidth to the next
_MOST_RUNGS = 8
_NARROWEST = 1 / 20  # of the ordinary entries' spread
_LEAST_GAIN = 1.03  # for which a narrower bandwidth is kept
_REACH = 2.5  # of clipping, in standard deviations of the ordinary entries
_WIDE_REACH = 4.0  # in those of all entries: the entries of a very sparse spike are not ordinary
_FEWEST = 300  # entries, below which no density is estimated
_CHUNK = 2**15  # entries transformed at a time, to stay in cache
_TELLING = 2**17  # entries enough to fix a shift
_SECANT_STEPS = 4


@dataclass(frozen=True, eq=False)
class Transform:
    name: str
    function: Callable[[Array], Array]
    parameter: float  # the threshold or the bandwidth, in standard deviations of the entries

    def __call__(self, entries: Entries) -> Array:
        """The transformed entries in single precision, with mean 0, mean square 1 and 0 where they are not seen."""
        out = in_chunks(self.function, entries.values)
        center_seen(out, entries.seen)
        out /= np.float32(rms(out, entries.count) or 1)
        return out


def in_chunks(function: Callable[[Array], Array], values: Array) -> Array:
    """An entrywise function of a long list, in single precision."""
    out = np.empty(len(values), dtype=np.float32)
    for start in range(0, len(out), _CHUNK):
        out[start : start + _CHUNK] = function(values[start : start + _CHUNK])
    return out


def center_seen(values: Array, seen: Array) -> None:
    """In place, give the values seen the mean 0, and make the others 0."""
    gaps = ~seen
    values[gaps] = 0
    values -= values.dtype.type(values.sum(dtype=float) / np.count_nonzero(seen))
    values[gaps] = 0


def rms(values: Array, count: int) -> float:
    return sqrt(np.einsum("i,i->", values, values, dtype=float) / count)


def transforms(sample: Array) -> list[Transform]:
    """Clipping at two levels and the score at up to three bandwidths, less those that repeat the data or another.

    `sample` holds entries of mean square 1, in random order.
    """
    found = [clipping(sample), _clip(quantiles(sample, 0.5)[0], _WIDE_REACH)]
    spread = found[0].parameter / _REACH
    if len(sample) >= _FEWEST and spread > 0:
        found += [Transform("score", score(sample, h), h) for h in _bandwidths(sample, spread)]
    kept, images = [], [_direction(sample)]
    for transform in found:
        image = _direction(transform.function(sample))
        if image.any() and all(abs(image @ other) < _REPEATS for other in images):
            kept.append(transform)
            images.append(image)
    return kept


def clipping(sample: Array) -> Transform:
    """Clip where the ordinary entries end, about their median."""
    lower, middle, upper = quantiles(sample, 0.25, 0.5, 0.75)
    spread = max(upper - middle, middle - lower) / QUARTILE  # the standard deviation, were the entries Gaussian
    return _clip(middle, _REACH * (spread if spread > 1e-15 else float(sample.std())))


def _clip(middle: float, reach: float) -> Transform:
    def clipped(y: Array) -> Array:
        deviations = y - middle
        return deviations.clip(-reach, reach, out=deviations)

    return Transform("truncation", clipped, reach)


def _direction(values: Array) -> Array:
    centered = values - values.mean()
    norm = np.linalg.norm(centered)
    return centered / norm if norm > 1e-9 * np.linalg.norm(values) else np.zeros_like(centered)


def _bandwidths(sample: Array, spread: float) -> list[float]:
    """A wide bandwidth, and narrower ones for as long as they raise the gain on entries that they were not fitted to.

    The narrowest has the most gain for a faint spike, but distorts one whose entries are as wide as it is.
    """
    ladder = _ladder(sample, spread)
    fitted, fresh = np.array_split(sample[:_FITTED], 2)
    useful, best = [], 0.0
    for h in ladder:
        gain = slope(f := score(fitted, h), fresh, h / 4) / (f(fresh).std() or np.inf)
        if gain > _LEAST_GAIN * best:
            useful.append(h)
            best = gain
    return sorted({useful[0], useful[len(useful) // 2], useful[-1]}, reverse=True) if useful else []


def _ladder(sample: Array, spread: float) -> list[float]:
    """Bandwidths from wide to narrow."""
    scale = min(float(sample.std()), 100 * spread)
    h = scale * max(0.3, 1.5 * len(sample) ** (-1 / 7))  # the rate that is best for a density's derivative
    # On a lattice, such as counts, a bandwidth well below the step would see only ties.
    step = _lattice_step(sample[:_FEW])
    ladder = [max(h, min(0.7 * step, 1.5 * h))]
    narrowest = max(_NARROWEST * spread, 0.6 * step)
    while len(ladder) < _MOST_RUNGS and h / _RUNG > narrowest:
        h /= _RUNG
        ladder.append(h)
    return ladder


def _lattice_step(sample: Array) -> float:
    """The typical distance between values, if each occurs 8 times on average; else 0."""
    distinct = np.unique(sample)
    return float(np.median(np.diff(distinct))) if 1 < len(distinct) < len(sample) / 8 else 0.0


def slope(f: Callable[[Array], Array], sample: Array, step: float) -> float:
    """E f', by a central difference."""
    return float((f(sample + step) - f(sample - step)).mean() / (2 * step))


def implied_shift(transform: Transform, values: Array, pattern: Array) -> float:
    """The multiple of `pattern` whose removal leaves the transform nothing to see along it, by the secant method.

    If the values are a multiple of the pattern plus noise of one law, this estimates that multiple.

    >>> rng = np.random.default_rng(0)
    >>> pattern = rng.choice([-1.0, 1.0], 100_000)
    >>> values = 0.5 * pattern + rng.standard_cauchy(100_000)
    >>> round(implied_shift(clipping(values), values, pattern), 1)
    0.5
    """
    if len(pattern) > _TELLING:
        telling = np.argpartition(np.abs(pattern), -_TELLING)[-_TELLING:]
        values, pattern = values[telling], pattern[telling]
    if not pattern.any():
        return 0.0
    centered = pattern - pattern.mean()

    def left_to_see(shift: float) -> float:
        return float(centered @ transform.function(values - shift * pattern))

    before, seen_before = 0.0, left_to_see(0.0)
    # The first step moves the entries by a small part of the transform's own scale.
    shift = copysign(0.1 * transform.parameter / rms(pattern, len(pattern)), seen_before)
    for _ in range(_SECANT_STEPS):
        seen = left_to_see(shift)
        if (seen_before - seen) * (shift - before) <= 0:  # converged, or past the range where the transform rises
            break
        before, seen_before, shift = shift, seen, shift - seen * (shift - before) / (seen - seen_before)
    return shift


def score(sample: Array, bandwidth: float) -> Callable[[Array], Array]:
    """-p'/p times the bandwidth, for a Gaussian kernel estimate p. It fades to 0 where entries are rare.

    >>> f = score(np.random.default_rng(0).laplace(size=100_000), bandwidth=0.25)
    >>> (f(np.array([-2.0, 2.0, 1e9])) / 0.25).round().tolist()
    [-1.0, 1.0, 0.0]
    """
    width, middle = bandwidth / _CELLS_PER_BANDWIDTH, quantiles(sample[:_FEW], 0.5)[0]
    margin = 6 * _CELLS_PER_BANDWIDTH
    below = int(min((middle - sample.min()) / width, _MOST_CELLS)) + margin
    cells = below + int(min((sample.max() - middle) / width, _MOST_CELLS)) + margin

    def locate(y: Array) -> tuple[Array, Array]:
        place = y - middle
        place *= 1 / width
        place += below
        place.clip(0, cells, out=place)
        edge = np.floor(place)
        place -= edge
        return edge.astype(np.intp), place

    cell, fraction = locate(sample)
    passed_on = np.bincount(cell, fraction, cells + 2)  # each entry is shared with the next cell
    counts = np.bincount(cell, minlength=cells + 2) - passed_on + np.roll(passed_on, 1)
    counts[0] = counts[-2] = 0  # entries beyond the grid
    smooth = partial(gaussian_filter1d, counts, _CELLS_PER_BANDWIDTH, mode="constant", truncate=6)
    few = 3 / (sqrt(2 * np.pi) * _CELLS_PER_BANDWIDTH)  # the density that three equal entries make
    table = -_CELLS_PER_BANDWIDTH * smooth(order=1) / (smooth() + few)
    table[0] = table[-2:] = 0
    rise = np.diff(table)

    def f(y: Array) -> Array:
        cell, fraction = locate(y)
        image = rise.take(cell, mode="clip")  # which spares the check of each index
        image *= fraction
        image += table.take(cell, mode="clip")
        return image

    return f
