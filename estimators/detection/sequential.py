"""A Monte Carlo p-value that stops as soon as the answer is plain, either way."""

from collections.abc import Callable
from math import exp

from ..inputs import Array
from ..limits import afford

HELD_OUT = 0.25  # the share of the data on which the analytic bound is computed
_BOUND_SHARE = 1e-3  # of the level, spent on that bound
_ENOUGH = 10  # null draws at least as extreme as the data


def coin_bound(terms: Array) -> float:
    """Hoeffding's bound on the chance of so large a sum in magnitude, if each term's sign is a fair coin."""
    terms = terms.astype(float)
    return min(1.0, 2 * exp(-min(terms.sum() ** 2 / (2 * (terms @ terms)), 690))) if terms.any() else 1.0


def p_value(observed: float, draw: Callable[[], float], bound: float, draws: int, flops: float) -> float:
    """Combine, by Bonferroni's inequality, a valid `bound` with the rank of `observed` among null draws.

    A small bound decides without any draw. Otherwise the draws stop once ten have reached `observed`, as Besag and
    Clifford's sequential p-value allows. Each draw costs `flops`.

    >>> round(p_value(0.0, lambda: 1.0, bound=1.0, draws=200, flops=1), 2)
    1.0
    """
    analytic = bound / _BOUND_SHARE
    if analytic <= 1 / (draws + 1):
        return analytic
    afford(f"{draws} permutations", flops=draws * flops, instead="ask for fewer with permutations=")
    reached = 0
    for made in range(1, draws + 1):
        reached += draw() >= observed * (1 - 1e-5)  # ties count, whatever single precision makes of them
        if reached == _ENOUGH:
            return min(1.0, analytic, reached / made / (1 - _BOUND_SHARE))
    return min(1.0, analytic, (reached + 1) / (draws + 1) / (1 - _BOUND_SHARE))
