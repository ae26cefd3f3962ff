"""A finer estimate of the noise's score, for message passing.

The candidates' bandwidths are few and err on the wide side, which costs a few percent of the Fisher information. No
contest can see so little, but near the threshold it is a fifth of what message passing has to gain.
"""

import numpy as np

from ...data.transforms import Transform, score, slope
from .directions import Direction
from .refits import FoldedMatrix

_FEWEST, _MOST = 20_000, 2**17  # entries that the score is fitted to
_FAINT = 0.8  # the overlap up to which the spike is too faint for a finer score to bend it
_NARROWING = 0.4  # of the bandwidth
_ALIKE = 0.95  # the correlation from which two transforms are forms of one


def sharpened(found: Direction, matrix: FoldedMatrix) -> Transform | None:
    """The direction's transform; or a narrower score, if that is like it and gains more on fresh entries."""
    transform = found.transform
    if not transform or transform.name != "score" or found.overlap > _FAINT or matrix.entries.count < _FEWEST:
        return transform
    entries, bandwidth = matrix.entries, _NARROWING * transform.parameter
    stride = len(entries.values) // (2 * _MOST) + 1
    sample = entries.values[::stride][entries.seen[::stride]]
    fitted, fresh = sample[::2], sample[1::2]

    functions = transform.function, score(fitted, bandwidth)
    images = [f(fresh) for f in functions]
    if not all(image.std() for image in images) or np.corrcoef(images)[0, 1] < _ALIKE:
        return transform
    wide, narrow = (slope(f, fresh, bandwidth / 2) / image.std() for f, image in zip(functions, images, strict=True))
    return Transform("score", score(sample, bandwidth), bandwidth) if narrow > wide else transform
