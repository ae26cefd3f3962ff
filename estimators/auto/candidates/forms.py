"""The forms in which a matrix or a table is searched: as it is, by its walks, and under transforms."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from ...core.inputs import Array
from ...data.columns import Ranks
from ...data.rectangle import Rectangle
from ...data.transforms import Transform, clipping, slope, transforms
from ..judging.holdout import row_overlap
from .directions import Direction, Proposals, leads_flat
from .refits import FoldedMatrix

Form = tuple[str, Transform | None]  # a method's name, and the transform that it applies first

_LEAST_GAIN = 1.03  # in snr, for which a large table is transformed
_STEP = 0.1  # of a transform's own scale: the shift by which its gain is measured
_DISTINCT = 0.9  # the share of different values, below which a law has atoms
_SETTLED = 0.97  # the overlap of the rows that leaves a transform nothing to gain
_BEYOND_DOUBT = 10.0  # standard errors
_SAMPLE = 2**16  # entries enough to compare gains
# Rows from which a brief look saves more than it costs when it fails: among several forms, and for one or two.
_BRIEF_FROM, _BRIEF_ALONE_FROM = 300, 2000
# How far the rows' sums of squares may lie from their mean, as a share of it, for walks to repeat PCA.
_TYPICAL_LOAD, _FARTHEST_LOAD = 0.1, 0.4


def forms(matrix: FoldedMatrix, rng: np.random.Generator) -> list[Form]:
    """From plain to elaborate."""
    layout, sample = matrix.layout, matrix.entries.sample(rng)
    if not isinstance(layout, Rectangle):
        return [("pca", None), ("walks", None), *((f.name, f) for f in transforms(sample))]
    found = _most_promising(sample[:_SAMPLE]) if layout.is_large else transforms(sample)
    if layout.center and not layout.is_large:  # ranks forget a column's level
        found.append(Ranks.of(sample, (layout.rows, layout.columns)))
    return [("pca", None), *((f.name, f) for f in found)]


def propose(matrix: FoldedMatrix, tried: Sequence[Form], restore_mean: bool) -> tuple[list[Direction], int]:
    """The directions in these forms, and the number of candidates that a p-value must pay for.

    Walks that would only repeat PCA are not run. They are paid for all the same, since all entries decide that.
    """
    needed = [form for form in tried if form[0] != "walks" or not _walks_repeat_pca(matrix)]
    found = _if_beyond_doubt(matrix, needed, restore_mean) or _in_full(matrix, needed, restore_mean)
    return found, ceil(len(found) * len(tried) / len(needed))


def _in_full(matrix: FoldedMatrix, tried: Sequence[Form], restore_mean: bool) -> list[Direction]:
    found: list[Direction] = []
    for method, transform in tried:
        found += Proposals(matrix, method, transform).directions(restore_mean)
        if transform is None and _needs_no_transform(found[0], matrix):
            break
    return found


def _if_beyond_doubt(matrix: FoldedMatrix, tried: Sequence[Form], restore_mean: bool) -> list[Direction]:
    """The directions from a brief look at each form of a matrix; none, unless the last holds a sure dense spike.

    Whatever could beat that spike stands as far out, and is resolved as soon. Noise does not score so high.
    """
    if matrix.layout.is_mirrored or matrix.n < (_BRIEF_FROM if len(tried) > 2 else _BRIEF_ALONE_FROM):
        return []
    last = Proposals(matrix, *tried[-1], brief=True).directions(restore_mean, may_be_sparse=False)
    if not leads_flat(last, _BEYOND_DOUBT):
        return []
    found: list[Direction] = []
    for form in tried[:-1]:
        found += Proposals(matrix, *form, brief=True).directions(restore_mean, may_be_sparse=False)
    return found + last


def _walks_repeat_pca(matrix: FoldedMatrix) -> bool:
    """Walks discount each row by its sum of squares, which changes nothing if all rows have about the same."""
    loads = matrix.layout.row_sums(np.square(matrix.entries.values, dtype=np.float32))
    excess = loads / loads.mean() - 1
    return bool(excess.std() < _TYPICAL_LOAD and np.abs(excess).max() < _FARTHEST_LOAD)


def _needs_no_transform(plain: Direction, matrix: FoldedMatrix) -> bool:
    """Whether a table's own singular vector is all but right.

    A transform bends so strong a spike, and may win for it: the bent one suffers less from the holes of a fold.
    """
    if not matrix.layout.is_mirrored or plain.linear.z < _BEYOND_DOUBT:
        return False
    return row_overlap(plain.overlap, matrix.layout.aspect) > _SETTLED


def _most_promising(sample: Array) -> list[Transform]:
    """The transform of most gain, if it has any. Atoms flatter a score's gain, so clipping then runs beside it."""
    fitted, fresh = np.array_split(sample, 2)

    def gain(transform: Transform) -> float:
        image = transform.function(fresh)
        return slope(transform.function, fresh, _STEP * transform.parameter) * fresh.std() / (image.std() or np.inf)

    found = sorted(transforms(fitted), key=gain)[-1:]
    has_atoms = len(np.unique(fresh)) < _DISTINCT * len(fresh)
    if has_atoms and found and found[0].name == "score":
        found.insert(0, clipping(fitted))
    return [transform for transform in found if gain(transform) > _LEAST_GAIN]
