"""Confidence intervals that hold at every sample size and use no sample standard error as if it were exact."""

from math import ceil, inf, log, sqrt
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv

from estimators.core.inputs import Array

_BETS = np.array(
    [0.05, 0.15, 0.35, 0.6, 0.85, 0.99]
)  # shares of the capital, spread over (0, 1); any fixed ones are valid
_MOST_BETTING = 2000  # samples. Betting passes over them at each step of a root search, and Bernstein's bound once.
_LEAST_MEAN = 1e-12  # where that search starts, since a bet divides by the mean
_ROUNDING = 1e-9  # by which a computed sample, such as an overlap, may pass its bound
_MOST_GROUPS = 400  # of a median of means; far more than the cheapest design has, even at a miss of 1e-10


def interval(samples: Any, bounds: tuple[float, float] = (0, 1), miss: float = 0.05) -> tuple[float, float]:
    """A confidence interval for the mean of bounded i.i.d. samples, valid at every sample size.

    Booleans get the Clopper-Pearson interval, a few samples a betting interval (a mixture of constant bets against
    each candidate mean, with Markov's inequality), and many the empirical Bernstein bound of Maurer and Pontil.

    Parameters
    ----------
    samples : array_like
        Real numbers or booleans.
    bounds : (float, float), optional
        Between which every sample is certain to lie.
    miss : float, optional
        The largest chance that the interval misses the mean, half of it on each side.

    Returns
    -------
    low, high : float
        The ends of the interval.

    Examples
    --------
    >>> low, high = interval([True] * 30 + [False] * 70)
    >>> round(low, 2), round(high, 2)
    (0.21, 0.4)
    """
    samples = np.ravel(samples)
    low, high = map(float, bounds)
    if not -inf < low < high < inf:
        raise ValueError(f"bounds must be finite, with the lower one first, not {bounds}")
    if np.iscomplexobj(samples) or np.ma.is_masked(samples):
        raise ValueError("the interval needs real samples, with none masked")
    unit = (samples.astype(float) - low) / (high - low)
    if not (len(unit) and unit.min() >= -_ROUNDING and unit.max() <= 1 + _ROUNDING):
        raise ValueError(f"the interval needs at least one sample, and all of them within {low:g} and {high:g}")
    unit = np.clip(unit, 0, 1)
    if samples.dtype == bool and (low, high) == (0, 1):
        lower_bound = _binomial
    elif len(unit) <= _MOST_BETTING:
        lower_bound = _betting
    else:
        lower_bound = _bernstein
    above_low = lower_bound(unit, miss / 2)
    below_high = lower_bound(1 - unit, miss / 2)
    return low + (high - low) * above_low, high - (high - low) * below_high


def _binomial(unit: Array, miss: float) -> float:
    hits = unit.sum()
    return float(betaincinv(hits, len(unit) - hits + 1, miss)) if hits else 0.0


def _betting(unit: Array, miss: float) -> float:
    def surplus(mean: float) -> float:
        capital = np.log1p(np.outer(_BETS, unit / mean - 1)).sum(axis=1)
        return float(np.logaddexp.reduce(capital)) - log(len(_BETS) / miss)

    return float(brentq(surplus, _LEAST_MEAN, 1.0)) if surplus(_LEAST_MEAN) > 0 else 0.0


def _bernstein(unit: Array, miss: float) -> float:
    level, count = log(2 / miss), len(unit)
    for_variance = sqrt(2 * unit.var(ddof=1) * level / count)
    for_range = 7 * level / (3 * (count - 1))
    return max(0.0, float(unit.mean() - for_variance - for_range))


def median_of_means_design(variance: float, distance: float, miss: float) -> tuple[int, int]:
    """The cheapest (groups, group size) whose median of means is `distance` off with probability at most `miss`.

    By Cantelli's inequality a group's mean is that far above the truth with probability at most
    p = variance / (variance + size * distance^2), and the median is only if most groups are: a binomial tail.
    """
    designs = []
    for groups in range(1, _MOST_GROUPS, 2):
        majority = (groups + 1) // 2
        p = float(betaincinv(majority, majority, miss / 2))  # P(Binomial(groups, p) >= majority) = miss / 2
        size = max(1, ceil(variance / distance**2 * (1 - p) / p))
        designs.append((groups * size, groups, size))
    _, groups, size = min(designs)
    return groups, size
