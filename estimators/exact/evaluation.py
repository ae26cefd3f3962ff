"""Möbius inversion on a batch: floating point where that is accurate, and a slower route for each other item."""

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..core.integers import narrowed
from ..families import Family
from .counts import has_copies, most_repeats
from .execution import batch_size
from .layout import Layout, root_sorts_of
from .modular import exact_floats, exact_integers
from .networks import Indices
from .outliers import interpolate
from .planning import Plan, affordable_plan
from .rounded import TRUSTED, Scaled, run_rounded

_WORTH_INTERPOLATING = 3e6  # flops for one item; below it, all the primes run as one batch


def floats_by_inversion(family: Family, Y: Array, layout: Layout, tolerance: float = TRUSTED) -> Scaled:
    """P of each item of a finite float batch from `as_items`, for a family of degree at least 1."""
    plan = _plan(family, Y, layout)
    P = Scaled(np.zeros(_result_shape(family, Y, layout)), np.zeros(len(Y), dtype=np.int64))
    if plan is None:
        return P
    size, trusted = batch_size(plan.schedule), np.empty(len(Y), dtype=bool)
    with np.errstate(all="ignore"):  # whatever overflows is not trusted
        # 1. Floating point, for every item.
        for start in range(0, len(Y), size):
            items = slice(start, start + size)
            result, P.exponent[items] = run_rounded(plan.schedule, family.degree, Y[items])
            P.mantissa[items], trusted[items] = result.array, result.trusted(tolerance)
        # 2. Interpolation, for those that a few wild entries spoil.
        if plan.flops >= _WORTH_INTERPOLATING and _can_interpolate(family, layout):
            for item in np.flatnonzero(~trusted):
                if found := interpolate(family, plan.schedule, Y[item], tolerance):
                    P.mantissa[item], P.exponent[item] = found.mantissa[0], found.exponent[0]
                    trusted[item] = True
        # 3. Exact arithmetic, for the rest.
        spoiled = np.flatnonzero(~trusted)
        for start in range(0, len(spoiled), size):
            some = spoiled[start : start + size]
            P.mantissa[some], P.exponent[some] = exact_floats(plan, Y[some], waiting=len(spoiled) - start)
    return P


def _can_interpolate(family: Family, layout: Layout) -> bool:
    """Whether P is affine in each entry of one square."""
    return not layout.names and layout.channels is None and most_repeats(family) == 1


def integers_by_inversion(family: Family, Y: Array, layout: Layout) -> Array:
    """P of each item of an integer batch from `as_items`: int64 if it fits, else integers or Fractions."""
    plan = _plan(family, Y, layout)
    if plan is None:
        return np.zeros(_result_shape(family, Y, layout), dtype=np.int64)
    size = batch_size(plan.schedule)
    parts = [exact_integers(plan, Y[start : start + size], waiting=len(Y) - start) for start in range(0, len(Y), size)]
    return narrowed(np.concatenate(parts))


def as_items(family: Family, Y: Array, layout: Layout) -> Array:
    """Y with one batch axis, and exactly symmetric if an unordered family reads a square."""
    if not family.ordered and not layout.is_table:
        Y = _exactly_symmetric(Y, family.order)
    return Y.reshape(-1, *layout.item_shape(family.order))


def _exactly_symmetric(Y: Array, order: int) -> Array:
    """Y if it is symmetric. If it is so only up to rounding, its entries at sorted indices, copied to the others.

    The Möbius terms cancel only on exactly symmetric data, and they would magnify the least difference.
    """
    if all(np.array_equal(Y, Y.swapaxes(axis, axis + 1)) for axis in range(-order, -1)):
        return Y
    return inputs.mirrored(inputs.symmetric(Y, order, batch=True, keep_integers=True), order)


def _plan(family: Family, Y: Array, layout: Layout) -> Plan | None:
    """The plan, or None if there is nothing to sum."""
    if not len(Y) or not has_copies(family, layout):
        return None
    return affordable_plan(family, layout, items=len(Y))


def _result_shape(family: Family, items: Array, layout: Layout) -> Indices:
    return (len(items), *layout.shape(root_sorts_of(family)))
