"""Confidence intervals that hold at every sample size and use no sample standard error as if it were exact."""

from math import ceil, inf, log, sqrt
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv

from estimators.core.inputs import Array

_BETS = np.array([0.05, 0.15, 0.35, 0.6, 0.85, 0.99])  # shares of the capital
_MOST_BETTING = 2000


def interval(samples: Any, bounds: tuple[float, float] = (0, 1), miss: float = 0.05) -> tuple[float, float]:
    """An interval that misses the mean of i.i.d. samples within `bounds` with probability at most `miss`.

    Booleans get the Clopper-Pearson interval, a few samples a betting interval (a mixture of constant bets against
    each candidate mean, with Markov's inequality), and many the empirical Bernstein bound of Maurer and Pontil.
    """
    samples = np.ravel(samples)
    low, high = map(float, bounds)
    if not -inf < low < high < inf:
        raise ValueError(f"bounds must be finite, with the lower one first, not {bounds}")
    if np.iscomplexobj(samples) or np.ma.is_masked(samples):
        raise ValueError("the interval needs real samples, with none masked")
    unit = (samples.astype(float) - low) / (high - low)
    if not (len(unit) and unit.min() >= -1e-9 and unit.max() <= 1 + 1e-9):
        raise ValueError(f"the interval needs at least one sample, and all of them within {low:g} and {high:g}")
    unit = np.clip(unit, 0, 1)
    is_frequency = samples.dtype == bool and (low, high) == (0, 1)
    lower = _binomial if is_frequency else _betting if len(unit) <= _MOST_BETTING else _bernstein
    return low + (high - low) * lower(unit, miss / 2), high - (high - low) * lower(1 - unit, miss / 2)


def _binomial(unit: Array, miss: float) -> float:
    hits = unit.sum()
    return float(betaincinv(hits, len(unit) - hits + 1, miss)) if hits else 0.0


def _betting(unit: Array, miss: float) -> float:
    def surplus(mean: float) -> float:
        capital = np.log1p(np.outer(_BETS, unit / mean - 1)).sum(axis=1)
        return float(np.logaddexp.reduce(capital)) - log(len(_BETS) / miss)

    least = 1e-12
    return float(brentq(surplus, least, 1.0)) if surplus(least) > 0 else 0.0


def _bernstein(unit: Array, miss: float) -> float:
    level, count = log(2 / miss), len(unit)
    return max(0.0, float(unit.mean() - sqrt(2 * unit.var(ddof=1) * level / count) - 7 * level / (3 * (count - 1))))


def median_of_means_design(variance: float, distance: float, miss: float) -> tuple[int, int]:
    """The cheapest (groups, group size) whose median of means is `distance` off with probability at most `miss`.

    By Cantelli's inequality a group's mean is that far above the truth with probability at most
    p = variance / (variance + size * distance^2), and the median is only if most groups are: a binomial tail.
    """
    designs = []
    for groups in range(1, 400, 2):
        majority = (groups + 1) // 2
        p = float(betaincinv(majority, majority, miss / 2))  # P(Binomial(groups, p) >= majority) = miss / 2
        size = max(1, ceil(variance / distance**2 * (1 - p) / p))
        designs.append((groups * size, groups, size))
    return min(designs)[1:]
