"""The forms in which a matrix or a table is searched: as it is, by its walks, and under transforms."""

import numpy as np

from ...core.inputs import Array
from ...data.columns import Ranks
from ...data.rectangle import Rectangle
from ...data.transforms import Transform, clipping, slope, transforms
from ..judging.holdout import row_overlap
from .directions import Direction
from .refits import FoldedMatrix

Form = tuple[str, Transform | None]  # a method's name, and the transform that it applies first

_LEAST_GAIN = 1.03  # in snr, for which a large table is transformed
_STEP = 0.1  # of a transform's own scale: the shift by which its gain is measured
_DISTINCT = 0.9  # the share of different values, below which a law has atoms
_SETTLED = 0.97  # the overlap of the rows that leaves a transform nothing to gain
_BEYOND_DOUBT = 10.0  # standard errors
_SAMPLE = 2**16  # entries enough to compare gains


def forms(matrix: FoldedMatrix, rng: np.random.Generator) -> list[Form]:
    """From plain to elaborate."""
    layout, sample = matrix.layout, matrix.entries.sample(rng)
    if not isinstance(layout, Rectangle):
        return [("pca", None), ("walks", None), *((f.name, f) for f in transforms(sample))]
    found = _most_promising(sample[:_SAMPLE]) if layout.is_large else transforms(sample)
    if layout.center and not layout.is_large:  # ranks forget a column's level
        found.append(Ranks.of(sample, (layout.rows, layout.columns)))
    return [("pca", None), *((f.name, f) for f in found)]


def needs_no_transform(plain: Direction, matrix: FoldedMatrix) -> bool:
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
