"""A spike on two to four rows. Off the diagonal it is a handful of outliers; with the diagonal, a block of rank one."""

from math import comb, sqrt

import numpy as np
from scipy.special import ndtr

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.transforms import QUARTILE
from ..judging.estimate import Estimate
from ..judging.evidence import Judgement

BLOCK = (
    "the data cannot tell whether this is a spike: with their diagonal, a few rows form a block of rank one, but so "
    "few entries could also be a few noisy rows"
)
_EXAMINED = 8  # rows with the highest diagonal entries; from five rows on, the entries off the diagonal find a spike
_LARGE = 4.0  # standard deviations of the noise, from which an entry belongs to the block
_MISFIT = 4.0  # the same, by which an entry may miss the root of the product of its two diagonal entries
_ACCIDENT = 0.02  # the highest chance that large entries elsewhere would fall into such a block


def rank_one_block(Y: Array, seen: Array | None, entries: Entries) -> Estimate | None:
    """A block of rank one among the rows whose diagonal entries stand out, if there is one.

    >>> from estimators.data.entries import tame, upper_triangle
    >>> W = np.random.default_rng(0).standard_normal((50, 50))
    >>> Y = W + W.T
    >>> Y[3:5, 3:5] += 20
    >>> np.flatnonzero(rank_one_block(Y, None, tame(Y[upper_triangle(50)], 50)).vector).tolist()
    [3, 4]
    """
    present = np.arange(len(Y)) if seen is None else np.flatnonzero(np.diagonal(seen))
    if len(present) <= _EXAMINED or not entries.scale:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        diagonal = (Y[present, present] - np.median(Y[present, present])) / entries.scale
        noise = max(float(np.median(np.abs(diagonal))) / QUARTILE, 1.0)
        for sign in (1, -1):
            highest = np.argsort(-sign * diagonal)[:_EXAMINED]
            highest = highest[sign * diagonal[highest] > _LARGE * noise]
            rows = present[highest]
            block = sign * (Y[np.ix_(rows, rows)] - entries.offset) / entries.scale
            np.fill_diagonal(block, sign * diagonal[highest])
            if seen is not None:
                block[~seen[np.ix_(rows, rows)]] = 0
            members = _members(block, noise, entries)
            if len(members) > 1:
                return _estimate(block[np.ix_(members, members)], rows[members], sign, len(Y), entries)
    return None


def _members(block: Array, noise: float, entries: Entries) -> Array:
    """The most rows that are tied to one of them, by large entries with Y_ij^2 = Y_ii Y_jj; none if by accident."""
    none = np.zeros(0, dtype=int)
    if len(block) < 2 or not np.isfinite(block @ block).all():
        return none
    roots = np.sqrt(np.diagonal(block))
    tied = (np.abs(block) > _LARGE) & (np.abs(np.abs(block) - np.outer(roots, roots)) < _MISFIT * noise)
    center = tied.sum(axis=1).argmax()
    members = np.flatnonzero(tied[center])
    as_large = np.count_nonzero(np.abs(entries.values) >= np.abs(block[center, members]).min() - _MISFIT / 2)
    accident = comb(len(block), len(members)) * (as_large / entries.count) ** (len(members) - 1)
    return members if accident < _ACCIDENT else none


def _estimate(block: Array, rows: Array, sign: int, n: int, entries: Entries) -> Estimate:
    """Noisy rows would fit as well if each entry off the diagonal fell, by chance, as near to its fitted value."""
    values, vectors = np.linalg.eigh(block)
    strength, k = float(values[-1]), len(rows)
    vector = np.zeros(n)
    vector[rows] = vectors[:, -1]
    misfit = float(np.linalg.norm(values[:-1])) / strength
    judgement = Judgement.at(2**k * min(k * misfit, 1) ** comb(k, 2))
    # The block itself is part of the entries' variance, unless it was set aside as wild.
    own_share = 0 if entries.wild else float(np.square(np.triu(block, 1)).sum()) / entries.count
    noise = sqrt(max(1 - own_share, 1e-12))
    return Estimate(
        vector,
        "sparse",
        judgement if judgement.evidence else Judgement(None, BLOCK),
        sign=sign,
        overlap=max(1 - k * (noise / strength) ** 2, 0),
        snr=strength / (noise * sqrt(n)),
        offset=entries.offset,
        confidence=ndtr(np.abs(vector) * strength / noise),  # too few rows to learn a prior from
    )
