"""Chooses how the pairs of copies are classed, and keeps the recent results."""

from functools import lru_cache

from estimators.families import Family

from . import chains, layered, shape, subsets
from .matchings import count_classes
from .overlaps import Census, summands

_MOST_KEPT_TERMS = 10_000  # a larger census takes many megabytes, so only the last such one is kept
_KEPT = 64  # censuses of each route: room for the families that one claim goes through


def second_moments(
    family: Family, other: Family, route: str = "auto", *, projected: bool = False, binary: bool = False, signs: bool
) -> Census:
    """The census of E[P Q]. With `signs`, it is valid only where x^2 = 1. It is shared, so it must not be changed."""
    variances = binary and not signs  # whether the variance of the noise differs from edge to edge
    if route in ("auto", "closed"):
        are_chains = chains.lengths(family) and chains.lengths(other)
        if are_chains or (layered.applies(family, other) and not variances):
            route = "closed"
        elif route == "closed":
            raise ValueError(
                "closed forms cover sums of walks, sums of cycles, and a tensor family of width 1 with itself "
                "(under the binary model, that last for a spike of signs only): use route='auto'"
            )
        else:
            route = _cheaper(family, other, projected, variances)
    if route == "shapes":
        return _by_shapes(family, other, projected=projected, binary=binary, signs=signs)
    if route == "subsets":
        return _by_subsets(family, other, projected, variances)
    terms = family.degree**3 if variances else family.degree**2
    by_formula = _by_large_formula if terms > _MOST_KEPT_TERMS else _by_formula
    return by_formula(family, other, projected, variances)


def _cheaper(family: Family, other: Family, projected: bool, variances: bool) -> str:
    firsts, seconds = summands(family, projected), summands(other, projected)
    by_subsets = subsets.cost(firsts if family == other else firsts + seconds, variances)
    return "shapes" if shape.MICROSECONDS_A_MOMENT * count_classes(firsts, seconds) < by_subsets else "subsets"


def _closed(family: Family, other: Family, projected: bool, variances: bool) -> Census:
    return layered.census(family, projected) if family.layers else chains.census(family, other, projected, variances)


_by_formula = lru_cache(maxsize=_KEPT)(_closed)
_by_large_formula = lru_cache(maxsize=1)(_closed)
_by_shapes = lru_cache(maxsize=_KEPT)(shape.census)
_by_subsets = lru_cache(maxsize=_KEPT)(subsets.census)
