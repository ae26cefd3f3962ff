"""The largest terms of a linear score. Where they oppose it they mislead, and where they are even they drown it."""

import numpy as np

from ...core.inputs import Array

# A sum is lopsided if so many of its largest terms oppose it. Fair signs do either about once in 50 times.
_LOPSIDED = ((6, 6), (15, 20))

# Tails have no variance to speak of if their farthest entries hold most of it, on both sides.
_FARTHEST = 0.01  # of the entries
_MOST = 0.6  # of the variance; Student's law with 2 degrees of freedom has about that much there
_EACH_SIDE = 0.25  # of the farthest entries
_CLIPPED = 0.05  # of the entries, in such tails
_UNEVEN = 1.5  # standard errors by which those must oppose a pattern to be left as they are
_TAIL = 4  # times the median deviation, beyond which those lie; 2.9 for a Gaussian, 12.7 for Cauchy's law
_FEWEST = 400  # entries, below which the tails cannot be examined


def opposing_skewness(terms: Array) -> float:
    """The skewness of a sum, if its largest terms are negative; otherwise 0.

    A sum whose rare terms are negative is high, and its standard error low, whenever few of them happen to occur.
    Under one law for all entries they oppose only by chance, and an estimated skewness would be mere noise.

    >>> terms = 1 - np.random.default_rng(0).exponential(size=100)
    >>> opposing_skewness(terms) < 0 == opposing_skewness(-terms)
    True
    """
    most = _LOPSIDED[-1][1]
    if len(terms) <= most or not terms.any():
        return 0.0
    largest = terms[_farthest(terms, most)]
    opposing = np.cumsum(largest[np.argsort(-np.abs(largest))] < 0)
    if not any(opposing[among - 1] >= needed for needed, among in _LOPSIDED):
        return 0.0
    terms = terms.astype(float) / np.abs(largest).max()
    return min(float((terms * terms) @ terms / (terms @ terms) ** 1.5), 0.0)


def without_even_tails(values: Array, pattern: Array) -> Array:
    """The values as they are; or clipped, if their tails are as heavy as Cauchy's and even along the pattern.

    Large entries can undo a shift of the others only by opposing it. Where as many support it as oppose it, they are
    noise, which would leave the linear score blind.
    """
    if len(values) < _FEWEST:
        return values
    tails = values[_farthest(values, round(_FARTHEST * len(values)))]
    two_sided = _EACH_SIDE <= np.mean(tails > 0) <= 1 - _EACH_SIDE
    if not two_sided or tails @ tails < _MOST * (values @ values):
        return values

    deviations = values - np.median(values)
    large = _farthest(deviations, round(_CLIPPED * len(values)))
    votes = pattern[large] * np.sign(deviations[large])
    # Where rows differ in scale, most large entries are ordinary ones of loud rows, and only the very largest tell.
    if votes.sum() <= -_UNEVEN * np.linalg.norm(votes) or opposing_skewness(pattern * deviations):
        return values
    reach = np.abs(deviations[large]).min()
    typical = np.median(np.abs(deviations))
    if reach < _TAIL * typical:  # a few large values among bounded ones, and no tail
        return values
    clipped = np.clip(deviations, -reach, reach)
    return clipped - clipped.mean()


def _farthest(values: Array, count: int) -> Array:
    """The positions of the values of largest magnitude."""
    return np.argpartition(np.abs(values), -count)[-count:]
