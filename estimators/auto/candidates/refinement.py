"""What is done with the direction that won: message passing, its mean and strength, and least squares.

The constants were tuned on the settings of benchmarks/accuracy.py.
"""

from dataclasses import replace
from functools import partial
from itertools import islice
from math import copysign, sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...linalg.spectral import unit
from ..judging.choice import CLEAR, Contest
from ..judging.estimate import Estimate
from ..judging.holdout import FAINTEST, FOLDS, doubt, effective_count, lead
from .denoise import LEARNABLE, denoise
from .directions import Direction, beside_constant
from .dominant import stands
from .fit import least_squares
from .refits import FoldedMatrix
from .sharpening import sharpened

_STEPS, _STEPS_OF_TWINS = 8, 3  # of message passing; the twins only check it

# In overlap.
_IMPROVABLE = (0.05, 0.99)  # the range in which message passing is tried
_MEASURABLE = 0.7  # from which held-out entries can measure what it gains
_LEAST_GAIN = 0.01  # for which its result is kept
_STRAYED = 0.4  # with the direction that it started from

_UNEVEN = 0.15  # the relative standard deviation of the rows' sums of squares, from which the rows differ
_KURTOSIS = 4.0  # the most that is allowed for in a row's entries
_REFUTED = 2.0  # standard errors of a loss on held-out entries, for which its result is given up
_LOUD = 0.95  # noise that is this much of the entries is well known
_MEAN = 3.0  # standard errors from which a vector's mean is put back
_LOCALIZED = 3.0  # a fit on this many times fewer rows than its start has run off


def refined(chosen: Direction, matrix: FoldedMatrix, contest: Contest, evidence: bool | None) -> Direction:
    """After message passing, unless the held-out entries speak against that."""
    low, high = _IMPROVABLE
    longest = max(len(chosen.vector[side]) for side in matrix.sides)
    if chosen.method == "sparse" or not low < chosen.overlap < high or longest < LEARNABLE:
        return chosen
    values = matrix.values(sharpened(chosen, matrix))
    # Near the threshold, held-out entries cannot measure the gain. Theory vouches for it if the rows are alike.
    trusted = chosen.overlap < _MEASURABLE and _rows_are_alike(values, matrix)
    if evidence is False and not trusted:
        return chosen
    matrix.layout.fill(values)
    vector = _passed(chosen, matrix, chosen.vector, kept=1.0, steps=_STEPS)
    unchanged = (vector @ chosen.vector) ** 2
    if unchanged > 1 - _LEAST_GAIN:
        return chosen
    if evidence is False:  # so held-out entries can refute nothing
        return replace(chosen, vector=vector) if unchanged > _STRAYED else chosen

    passed = replace(_with_passed_twins(chosen, matrix), vector=vector if unchanged > _STRAYED else chosen.vector)
    # A false spike raises the transformed score too, so the data must not speak against the change.
    if contest.lead(passed, chosen) <= (-_REFUTED if trusted else -1):
        return chosen
    if not trusted:
        return passed if passed.overlap > chosen.overlap + _LEAST_GAIN else chosen
    gain = lead(passed.sign * passed.pattern, chosen.sign * chosen.pattern, chosen.held, matrix.typical)
    return passed if gain.z > -_REFUTED else chosen


def with_strength(
    estimate: Estimate, winner: Direction, matrix: FoldedMatrix, contest: Contest, center: bool
) -> Estimate:
    """With the spike's strength, and with the mean that centering took from its vector."""
    n, vector, overlap = matrix.n, estimate.vector, estimate.overlap or 0
    overlap_of_twins = max(overlap - (1 - overlap) / (FOLDS - 1), FAINTEST)
    strength = contest.coefficient(winner) / overlap_of_twins
    explained = matrix.typical  # of the entries' variance, for each unit of squared strength
    if center:
        if winner.method != "sparse":
            vector = unit(_with_mean(winner, matrix).astype(float))
        strength *= _restored(winner.vector, vector)
        explained *= 1 - (n * vector.mean() ** 2) ** 2
    noise = sqrt(max(1 - strength**2 * explained, 1e-4))
    if matrix.layout.is_mirrored and noise < _LOUD:  # on a short side, the strength is too rough to be subtracted
        noise = max(noise, matrix.least_noise(vector))
    return replace(estimate, vector=vector, strength=strength, snr=abs(strength) / (noise * matrix.layout.threshold))


def polished(estimate: Estimate, entries: Entries, center: bool) -> Estimate:
    """After least squares, unless that runs off to a few rows or to a constant."""
    fit = least_squares(entries, estimate.vector, estimate.sign, center)
    noise = max(sqrt(fit.unexplained), 1e-8)
    if effective_count(fit.vector) <= effective_count(estimate.vector) / _LOCALIZED or not stands(fit, noise, center):
        return estimate
    vector = fit.vector if estimate.method == "pca" else unit(fit.vector * (estimate.vector != 0))
    return replace(estimate, vector=vector, strength=fit.strength, snr=abs(fit.strength) / (noise * sqrt(len(vector))))


def _rows_are_alike(values: Array, matrix: FoldedMatrix) -> bool:
    """Whether all rows have about one sum of squares, as message passing assumes; and so all columns of a table."""
    squares = matrix.layout.row_sums(np.square(values))
    for side in matrix.sides:
        sums = squares[side].astype(float)
        by_chance = _KURTOSIS / sums.mean()
        if sums.var() / sums.mean() ** 2 > _UNEVEN**2 + by_chance:
            return False
    return True


def _passed(found: Direction, matrix: FoldedMatrix, start: Array, kept: float, steps: int) -> Array:
    """Message passing on the matrix in the layout, which holds the share `kept` of the entries."""
    factor = copysign(1, found.own.value) / (found.noise * sqrt(matrix.degree * kept))
    return denoise(partial(matrix.layout.product, factor=factor), start, matrix.sides, steps)


def _with_passed_twins(found: Direction, matrix: FoldedMatrix) -> Direction:
    """The direction with its twins after message passing, scored anew."""
    passed = []
    folds = islice(matrix.without_each_fold(matrix.rests(found.transform)), 1, None)
    for (pairs, _), start in zip(folds, found.twins, strict=True):
        kept = 1 - pairs.shape[1] / matrix.entries.count
        passed.append(_passed(found, matrix, start, kept=kept, steps=_STEPS_OF_TWINS))

    twins = np.array(passed)
    pattern, widening = matrix.pattern(twins), doubt(found.overlap, len(twins))
    linear = matrix.score(pattern, matrix.held).widened(widening)
    own = matrix.score(pattern, found.held).widened(widening)
    ceiling = 1 - (1 - found.overlap) / 10  # it seldom removes more than nine tenths of the error
    overlap = min(found.overlap * own.value / found.own.value, ceiling)
    return replace(found, pattern=pattern, linear=linear, own=own, overlap=overlap, twins=twins)


def _with_mean(found: Direction, matrix: FoldedMatrix) -> Array:
    """If x = y + m, then x x' is y y' + m (y 1' + 1 y') plus a constant, so the rows' sums give m."""
    pairs = beside_constant(np.vstack([found.vector, found.twins]))
    centered, constant = pairs[1:, 0], pairs[1:, 1]
    square, cross = matrix.pattern(centered), matrix.pattern(centered, constant)
    margin = matrix.score(cross, found.held, mixed=True)
    for _ in range(2):  # either term may dwarf the noise, and so hide the other
        core = matrix.score(square, found.held - margin.value * cross)
        margin = matrix.score(cross, found.held - core.value * square, mixed=True)
    if abs(core.z) < CLEAR or abs(margin.z) < _MEAN:
        return found.vector
    return np.array([1, margin.value / (2 * core.value)]) @ pairs[0]


def _restored(before: Array, after: Array) -> float:
    """The whole spike's strength over that of its centered form along `before`."""
    n, before = len(after), unit(before.astype(float))
    return 1 / max(float(before @ after) ** 2 - float(n * before.mean() * after.mean()) ** 2, 0.02)
