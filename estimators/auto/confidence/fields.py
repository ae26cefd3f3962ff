"""Each row's field, from which its confidence follows: the row's entries, summed along the estimated vector.

That sum is the row's coordinate times a gain, plus noise. Gaps lower the gain, and so does a transform in a row whose
entries it cuts off. Each row's noise is measured on its own residuals.
"""

from dataclasses import replace

import numpy as np

from ...core.inputs import Array
from ...data.transforms import Transform, center_seen, in_chunks
from ..candidates.directions import Direction
from ..candidates.refits import FoldedMatrix
from ..judging.estimate import Estimate
from ..judging.holdout import FAINTEST, FOLDS, effective_count
from .posterior import sign_confidence

_POOLED = 4  # entries' worth of the common variance, with which each row's own is mixed
_MOSTLY_MEAN = 0.5  # of a vector's squared norm
_LEAST_SLOPE = 0.02  # of the mean slope
_NO_GAIN = 1e-10  # a row with less has no entry where the vector is


def with_confidence(
    estimate: Estimate, matrix: FoldedMatrix, center: bool, winner: Direction | None = None
) -> Estimate:
    """With the confidence of each row. `winner` is the candidate behind the estimate, unless that is a close fit."""
    if not estimate.judgement.has_structure:
        return estimate
    layout, seen = matrix.layout, matrix.entries.seen
    rows = matrix.sides[0]
    vector = estimate.vector.astype(np.float32)
    transform = winner.transform if winner else None
    if not center and not layout.is_mirrored and matrix.n * vector.mean() ** 2 > _MOSTLY_MEAN:
        winner = transform = None  # a transform would lose the constant, which is most of this spike

    residuals, strength = _residuals(matrix, transform, vector, centered=center or transform is not None)
    layout.fill(residuals)
    del residuals  # a copy of all entries
    pulls = np.sign(strength) * layout.product(vector)[rows].astype(float)
    np.square(layout.array, out=layout.array)
    squares = layout.product(vector**2)[rows].astype(float)
    layout.fill(seen)
    gains = layout.product(vector**2)[rows].astype(float)

    variances = _variances(squares, gains, vector[matrix.sides[-1]])
    variances *= matrix.entries.count / max(matrix.entries.count - matrix.n, 1)  # the fit took its share of the noise
    fields = pulls + abs(strength) * gains * vector[rows]
    if winner:
        fields -= _echo(winner, matrix, variances, gains)
    if transform:
        gains *= _slopes(transform, matrix)
    return replace(estimate, confidence=_confidence(fields, gains, variances, estimate.vector[rows]))


def fit_confidence(residuals: Array, seen: Array, of_rows: Array, of_columns: Array, strength: float) -> Array:
    """For one strong direction of a least-squares fit, which leaves the matrix `residuals`. It has next to no echo."""
    gains = seen @ of_columns**2
    variances = _variances(residuals**2 @ of_columns**2, gains, of_columns)
    return _confidence(abs(strength) * gains * of_rows, gains, variances, of_rows)


def _confidence(fields: Array, gains: Array, variances: Array, vector: Array) -> Array:
    has_data = gains > _NO_GAIN
    gains = np.where(has_data, gains, 1)
    noise = np.where(has_data, np.sqrt(variances) / gains, np.inf)
    return sign_confidence(fields / gains, noise, vector)


def _residuals(matrix: FoldedMatrix, transform: Transform | None, vector: Array, centered: bool) -> tuple[Array, float]:
    """The transformed entries less their best multiple of the vector's pattern, and that multiple."""
    values, seen = matrix.values(transform), matrix.entries.seen
    pattern = matrix.layout.products_of(vector)
    pattern[~seen] = 0
    if not matrix.layout.is_large:  # where a copy is dear, and the vector of the rows has next to no mean
        pattern = matrix.layout.leveled(pattern, seen)
    if centered:
        center_seen(pattern, seen)
    mass = float(np.einsum("i,i->", pattern, pattern, dtype=float))
    strength = float(np.einsum("i,i->", pattern, values, dtype=float)) / (mass or 1)
    pattern *= -strength
    pattern += values
    return pattern, strength


def _variances(squares: Array, gains: Array, summed_along: Array) -> Array:
    """Of the rows' sums. A row with few entries where the vector is cannot tell its own, and borrows from the rest."""
    one_entry = float(summed_along @ summed_along) / max(effective_count(summed_along), 1)
    borrowed = _POOLED * one_entry
    common = squares.sum() / (gains.sum() or 1)
    return gains * (squares + borrowed * common) / (gains + borrowed)


def _echo(winner: Direction, matrix: FoldedMatrix, variances: Array, gains: Array) -> Array:
    """Onsager's term: a row's noise has moved the vector, and so comes back in the row's sum along it.

    It is a multiple of the row's variance and its coordinate. The twins give the multiple, since held-out entries
    have no echo in them.
    """
    vector, rows = winner.vector, matrix.sides[0]
    total = 0.0
    for twin, (i, j), part in zip(winner.twins, matrix.pairs, matrix.folds.parts, strict=True):
        moved = vector - np.copysign(1, twin @ vector) * twin
        terms = vector[i] * moved[j]
        if not matrix.layout.is_mirrored:
            terms += vector[j] * moved[i]
        total += float(terms @ winner.held[part])
    held_share = max(len(winner.held), 1) / matrix.entries.count
    echoes = np.sign(winner.own.value) * total / held_share

    # The vector is also a little nearer to the spike than its twins are, which is no echo.
    overlap = max(winner.overlap, FAINTEST)
    nearer = (1 - overlap) / (2 * (FOLDS - 1) * overlap)
    echoes -= nearer * abs(winner.own.value) * float(gains @ vector[rows] ** 2)
    shape = variances * vector[rows]
    return shape * (max(echoes, 0) / (float(shape @ vector[rows]) or 1))


def _slopes(transform: Transform, matrix: FoldedMatrix) -> Array:
    """The transform's mean slope in each row, over that in all; as far as the rows differ by more than chance."""
    values, step = matrix.entries.values[matrix.folds.positions], transform.parameter / 2
    rises = in_chunks(lambda y: transform.function(y + step) - transform.function(y - step), values)
    if not rises.mean() > 0:
        return np.ones(1)
    excess = rises / rises.mean() - 1
    sums, counts = np.zeros(matrix.n), np.zeros(matrix.n)
    for pairs, part in zip(matrix.pairs, matrix.folds.parts, strict=True):
        for ends in pairs:
            sums += np.bincount(ends, excess[part], matrix.n)
            counts += np.bincount(ends, minlength=matrix.n)
    sums, counts = sums[matrix.sides[0]], np.maximum(counts[matrix.sides[0]], 1)
    within = float(excess.var())
    between = float(np.sum(sums**2 / counts - within) / counts.sum())
    if between <= 0:
        return np.ones(1)
    return np.maximum(1 + sums / (counts + within / between), _LEAST_SLOPE)
