"""A test without folds for a small table of few columns: the top eigenvalue of their correlations.

Shuffling each column calibrates it for any laws, if the rows have one scale. Reflecting entries about their column's
median calibrates it for any scales, if the laws are symmetric. Shuffling while each row keeps its size
allows roughly for both at once. It must be high against all three.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np

from ...core.inputs import Array
from .evidence import UNREMARKABLE

_BATCHES = (50, 200, 750, *[1000] * 3)  # of random tables
_ENOUGH = 16  # random tables as high as the data, which show that there is no evidence
_TELL_SCALE = 5  # columns, from which a row's entries show its scale
_ROUNDING = 1e-9
_EXAMINED = 40  # rows, among which a line is sought
_TRIANGLE = 3  # pairs among three rows, the fewest that show a line
_ON_LINE = 0.2  # of the pairs of rows, so nearly half of the rows
_DISTINCT = 0.9  # of the pairs of rows differ in both columns, unless those are counts or grades


def correlation_chance(values: Array, seen: Array, rng: np.random.Generator) -> float:
    """That independent columns are so correlated. `values` is 0 where it is not `seen`."""
    columns, seen = values.T, seen.T
    medians = np.ma.median(np.ma.array(columns, mask=~seen), axis=1).filled(0)
    deviations = (columns - medians[:, None]) * seen
    centered = _centered(columns, seen)
    observed = np.linalg.eigvalsh(_correlations(deviations, seen))[-1]

    def reflected(count: int) -> Array:
        return deviations * (1 - 2 * rng.integers(2, size=(count, *seen.shape), dtype=np.int8))

    def shuffled(scales: Array, count: int) -> Array:
        tables = np.zeros((count, *seen.shape))
        for j, present in enumerate(seen):
            tables[:, j, present] = rng.permuted(np.tile((centered[j] / scales)[present], (count, 1)), axis=1)
        return tables * scales

    def chance(draw: Callable[[int], Array]) -> float:
        as_high = drawn = 1  # the data count as one
        for count in _BATCHES:
            heights = np.linalg.eigvalsh(_correlations(draw(count), seen))[:, -1]
            as_high, drawn = as_high + int(np.sum(heights > observed - _ROUNDING)), drawn + count
            if as_high > _ENOUGH:
                break
        return as_high / drawn

    if (if_symmetric := chance(reflected)) > UNREMARKABLE:
        return if_symmetric
    if any(_lie_on_a_line(*pair) for pair in _pairs(columns, seen)):
        return 1.0
    row_scales = [np.ones(len(values))]
    if len(columns) >= _TELL_SCALE:
        row_scales.append(np.sqrt(np.square(centered).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)) + _ROUNDING)
    return max(if_symmetric, *(chance(partial(shuffled, scales)) for scales in row_scales))


def lie_partly_on_a_line(values: Array, seen: Array) -> bool:
    """Whether many rows of two columns do so exactly, but not all, as they would if one column repeated the other."""
    on_a_line = (pair for pair in _pairs(values.T, seen.T) if _lie_on_a_line(*pair))
    return any(abs(np.corrcoef(*pair)[0, 1]) < 1 - _ROUNDING for pair in on_a_line)


def _pairs(columns: Array, seen: Array) -> Iterator[tuple[Array, Array]]:
    """Each two columns, in the rows where both are seen."""
    for j, k in combinations(range(len(columns)), 2):
        both = seen[j] & seen[k]
        yield columns[j, both], columns[k, both]


def _centered(columns: Array, seen: Array) -> Array:
    return (columns - columns.sum(axis=-1, keepdims=True) / np.maximum(seen.sum(axis=-1, keepdims=True), 1)) * seen


def _correlations(columns: Array, seen: Array) -> Array:
    """Of one table or of a stack of them, with each column laid out as a row."""
    centered = _centered(columns, seen)
    gram = centered @ centered.swapaxes(-1, -2)
    norms = np.sqrt(np.diagonal(gram, axis1=-2, axis2=-1)) + _ROUNDING**2
    return gram / norms[..., None] / norms[..., None, :]


def _lie_on_a_line(first: Array, second: Array) -> bool:
    """Whether the rows do so exactly: all of them, or half of them where values seldom repeat.

    Wherever no rare value has occurred, a column lists the rows' scales. Two such columns prove nothing.
    """
    first, second = first[:_EXAMINED], second[:_EXAMINED]
    pairs = np.triu_indices(len(first), 1)
    runs, rises = (np.subtract.outer(column, column)[pairs] for column in (first, second))
    differ = (np.abs(runs) > _ROUNDING) & (np.abs(rises) > _ROUNDING)
    angles = np.sort(np.arctan(rises[differ] / runs[differ]))
    if len(angles) < _TRIANGLE:
        return False
    parallel = (np.searchsorted(angles, angles + _ROUNDING) - np.arange(len(angles))).max()
    if differ.mean() > _DISTINCT:
        return bool(parallel >= max(_ON_LINE * len(angles), _TRIANGLE))
    return bool(parallel == np.count_nonzero(np.abs(runs) + np.abs(rises) > _ROUNDING))
