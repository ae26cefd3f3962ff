"""Chooses how the pairs of copies are classed, and keeps the recent results."""

from functools import lru_cache

from estimators.families import Family

from . import chains, layered, shape, subsets
from .classes import MICROSECONDS_A_MOMENT
from .matchings import count_classes
from .overlaps import Census, summands

_MOST_KEPT_TERMS = 10_000  # a larger census takes many megabytes, so only the last such one is kept
_KEPT = 64  # censuses of each route: room for the families that one claim goes through


def second_moments(
    family: Family, other: Family, route: str = "auto", *, projected: bool = False, slope: int = 0, signs: bool
) -> Census:
    """The census of E[P Q], where an entry of mean mu has variance 1 + slope mu^2. It is shared: do not change it.

    With `signs`, it is valid only where x^2 = 1. All edges then have one variance, which is left to `totals`.
    """
    if signs:
        slope = 0
    if route in ("auto", "closed"):
        are_chains = chains.lengths(family) and chains.lengths(other)
        if are_chains or (layered.applies(family, other) and not slope):
            route = "closed"
        elif route == "closed":
            raise ValueError(
                "closed forms cover sums of walks, sums of cycles, and a tensor family of width 1 with itself "
                "(under the binary model, that last for a spike of signs only): use route='auto'"
            )
        else:
            route = _cheaper(family, other, projected, slope)
    if route == "shapes":
        return _by_shapes(family, other, projected=projected, slope=slope, signs=signs)
    if route == "subsets":
        return _by_subsets(family, other, projected, slope)
    terms = family.degree**3 if slope else family.degree**2
    by_formula = _by_large_formula if terms > _MOST_KEPT_TERMS else _by_formula
    return by_formula(family, other, projected, slope)


def _cheaper(family: Family, other: Family, projected: bool, slope: int) -> str:
    firsts, seconds = summands(family, projected), summands(other, projected)
    by_subsets = subsets.cost(firsts if family == other else firsts + seconds, slope)
    return "shapes" if MICROSECONDS_A_MOMENT * count_classes(firsts, seconds) < by_subsets else "subsets"


def _closed(family: Family, other: Family, projected: bool, slope: int) -> Census:
    return layered.census(family, projected) if family.layers else chains.census(family, other, projected, slope)


_by_formula = lru_cache(maxsize=_KEPT)(_closed)
_by_large_formula = lru_cache(maxsize=1)(_closed)
_by_shapes = lru_cache(maxsize=_KEPT)(shape.census)
_by_subsets = lru_cache(maxsize=_KEPT)(subsets.census)
