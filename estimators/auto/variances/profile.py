"""A profile of variances from the entries themselves: a nonnegative fit of low rank to their squares."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ...core.inputs import Array

FEWEST_ROWS = 30  # on each side, below which no profile is estimated
GLANCED = 200  # rows and columns, at most, that the first test reads
_FITTED = 400  # rows and columns, at most, on which the rank is chosen
_RANKS = (2, 3, 5, 8)  # tried after 1, for as long as they do better
_POWER_STEPS = 8
_BEYOND_EDGE = 1.1  # times the largest singular value of noise
_ORDINARY = 0.9  # the quantile at which the first test clips magnitudes
_START = 0.99  # the quantile at which squares are clipped before any variance is known
_REACH = 25.0  # times its variance, at which a square is clipped afterward
_ORDINARY_SHARE = 0.2  # of the variance, that clipping must leave
_RANK_ONE_ROUNDS = 6
_UPDATES = 50  # of the factors
_EXTENDING_UPDATES = 15
_FLOOR = 0.05  # the share of the simpler fit that is mixed into a variance, so that none is near 0
_TESTED = 0.2  # the share of the entries on which fits are compared
_LEAST_GAIN = 0.02  # in the mean deviance; about half the variance of the variances' logarithms
_CLEAR = 2.0  # standard errors of that gain, whose mean is negative for entries of one variance
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Profile:
    variances: Array  # up to a factor
    rank: int


def magnitudes_vary(block: Array, seen: Array) -> bool:
    """Whether the entries' magnitudes, each column less its mean, have a singular value that one law would not give.

    >>> rng = np.random.default_rng(0)
    >>> noise, seen = rng.standard_cauchy((100, 80)), np.ones((100, 80), dtype=bool)
    >>> magnitudes_vary(noise, seen), magnitudes_vary(noise * rng.uniform(1, 4, (100, 1)), seen)
    (False, True)
    """
    if not seen.any():
        return False
    sizes = np.abs(block)
    sizes = np.minimum(sizes, np.quantile(sizes[seen], _ORDINARY)) * seen
    counts = np.maximum(seen.sum(axis=0), 1)
    sizes = (sizes - sizes.sum(axis=0) / counts) * seen
    sizes /= np.sqrt(np.mean(sizes**2, axis=0)) + 1e-6
    vector, height = np.ones(block.shape[1]) + sizes[0], 0.0
    for _ in range(_POWER_STEPS):
        image = sizes @ (vector / (np.linalg.norm(vector) or 1))
        vector, height = image @ sizes, float(np.linalg.norm(image))
    return height > _BEYOND_EDGE * (sqrt(block.shape[0]) + sqrt(block.shape[1]))


def fitted_profile(values: Array, used: Array, is_symmetric: bool, rng: np.random.Generator) -> Profile | None:
    """The profile of the entries that are `used`; None unless it predicts held-out squares better than none.

    The columns of a table have their scales already, so there it must do better than a variance for each column.
    """
    squares = np.square(values) * used
    if not squares.any():
        return None
    tested = rng.random(values.shape, dtype=np.float32) < _TESTED
    if is_symmetric:
        tested = np.triu(tested) | np.triu(tested).T
    rows = some_of(values.shape[0], _FITTED, rng)
    columns = rows if is_symmetric else some_of(values.shape[1], _FITTED, rng)
    block = np.ix_(rows, columns)
    rank = _best_rank(squares[block], (used & ~tested)[block], (used & tested)[block], is_symmetric, rng)
    if not rank:
        return None

    variances = _rank_one(squares, used)
    if rank > 1:
        ratios = np.minimum(squares / variances, _REACH)
        left, right = _factors(ratios[block], used[block], rank, rng)
        all_left = _extended(ratios[:, columns], used[:, columns], right)
        all_right = _extended(ratios[rows].T, used[rows].T, left)
        variances *= _floored(all_left @ all_right.T, is_symmetric)
    return Profile(variances, rank) if _covers_the_noise(squares / variances) else None


def _covers_the_noise(ratios: Array) -> bool:
    """Whether the squares that were not clipped hold a fair share of the variance.

    If rare values hold nearly all of it, the fit has followed the sizes of the ordinary entries. Those are no
    variances, and weights from them would multiply the pattern of the shifts into false spikes.
    """
    return bool(np.minimum(ratios, _REACH).sum(dtype=float) > _ORDINARY_SHARE * ratios.sum(dtype=float))


def some_of(count: int, most: int, rng: np.random.Generator) -> Array:
    """Increasing indices: all of them, or `most` at random."""
    return np.sort(rng.choice(count, min(count, most), replace=False))


def _best_rank(squares: Array, fitted: Array, tested: Array, is_symmetric: bool, rng: np.random.Generator) -> int:
    """By the deviance of the tested squares; 0 if no profile is clearly better than none."""
    if not tested.any() or not squares[fitted].any():
        return 0
    base = _rank_one(squares, fitted)
    ratios = np.minimum(squares / base, _REACH)

    def deviances(variances: Array) -> Array:
        return _deviances(squares[tested], np.broadcast_to(variances, squares.shape)[tested])

    best, profile, least = 1, base, deviances(base)
    for rank in _RANKS:
        left, right = _factors(ratios, fitted, rank, rng)
        variances = base * _floored(left @ right.T, is_symmetric)
        if (found := deviances(variances)).mean() >= least.mean():
            break
        best, profile, least = rank, variances, found

    # The deviance is convex in log(variance), so a profile that is mere noise loses to its own geometric mean.
    axis = None if is_symmetric else 0
    levels = np.exp(np.log(profile).mean(axis=axis)), profile.mean(axis=axis)
    gains = min(map(deviances, levels), key=np.mean) - least
    independent = len(gains) / 2 if is_symmetric else len(gains)
    return best if gains.mean() > max(_LEAST_GAIN, _CLEAR * gains.std() / sqrt(independent)) else 0


def _deviances(squares: Array, variances: Array) -> Array:
    """Gaussian ones, at the best multiple of the variances; but far squares count only by their logarithm.

    They must count. If they were clipped at a multiple of the fit, a row that happened to show no large entry would
    keep its small variance however many large ones were tested.
    """
    variances = variances.astype(float)
    for _ in range(_RANK_ONE_ROUNDS):
        variances *= np.minimum(squares / variances, _REACH).mean() + _TINY
    ratios = squares / variances
    return np.minimum(ratios, _REACH) + _REACH * np.log(np.maximum(ratios / _REACH, 1)) + np.log(variances)


def _rank_one(squares: Array, used: Array) -> Array:
    """A factor for each row times one for each column. Far squares are clipped, so that heavy tails move neither."""
    sample = squares[used & (squares > 0)]
    clipped = np.minimum(squares, np.quantile(sample[:: len(sample) // 2**16 + 1], _START)) * used
    variances = np.full(squares.shape, clipped.sum() / used.sum(), dtype=np.float32)
    for _ in range(_RANK_ONE_ROUNDS):
        for axis in 0, 1:
            # One entry's worth of the present fit keeps an empty or silent row from a variance of 0.
            total = (clipped / variances).sum(axis=axis, keepdims=True) + 1
            variances *= total / (used.sum(axis=axis, keepdims=True, dtype=np.float32) + 1)
        np.maximum(variances, _TINY, out=variances)
        clipped = np.minimum(squares, _REACH * variances) * used
    return variances


def _factors(ratios: Array, used: Array, rank: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Nonnegative L and R with L R' near the ratios in Kullback-Leibler divergence, by multiplicative updates."""
    mask = used.astype(np.float32)
    ratios = ratios * mask
    left, right = (rng.standard_exponential((side, rank), dtype=np.float32) for side in ratios.shape)
    for _ in range(_UPDATES):
        left = _updated(left, right, ratios, mask)
        right = _updated(right, left, ratios.T, mask.T)
    return left, right


def _extended(ratios: Array, used: Array, right: Array) -> Array:
    """The left factor for all rows, given the right one."""
    mask = used.astype(np.float32)
    ratios = ratios * mask
    left = np.ones((len(ratios), right.shape[1]), dtype=np.float32) / right.mean(axis=0)
    for _ in range(_EXTENDING_UPDATES):
        left = _updated(left, right, ratios, mask)
    return left


def _updated(left: Array, right: Array, ratios: Array, mask: Array) -> Array:
    pull = (ratios / (left @ right.T + _TINY)) @ right
    return np.maximum(left * (pull + _TINY) / (mask @ right + _TINY), 1e-6)


def _floored(fit: Array, is_symmetric: bool) -> Array:
    fit = (fit + fit.T) / 2 if is_symmetric else fit
    return (1 - _FLOOR) * fit + _FLOOR
