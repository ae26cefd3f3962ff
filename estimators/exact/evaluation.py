"""Möbius inversion on a batch: floating point where that is accurate, and a slower route for each other item."""

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..core.integers import narrowed
from ..families import Family
from .execution import batch_size
from .modular import exact_floats, exact_integers
from .outliers import interpolate
from .planning import Plan, affordable_plan
from .rounded import Scaled, run_rounded

_WORTH_INTERPOLATING = 3e6  # flops for one item; below it, all the primes run as one batch


def floats_by_inversion(family: Family, Y: Array) -> Scaled:
    """P of each item of a finite float array, with a flat batch axis."""
    plan, Y = _plan(family, Y), as_items(family, Y)
    P = Scaled(np.zeros(_result_shape(family, Y)), np.zeros(len(Y), dtype=np.int64))
    if plan is None:
        return P
    size, trusted = batch_size(plan.schedule), np.empty(len(Y), dtype=bool)
    with np.errstate(all="ignore"):  # whatever overflows is not trusted
        # 1. Floating point, for every item.
        for start in range(0, len(Y), size):
            items = slice(start, start + size)
            result, P.exponent[items] = run_rounded(plan.schedule, family.degree, Y[items])
            P.mantissa[items], trusted[items] = result.array, result.trusted()
        # 2. Interpolation, for those that a few wild entries spoil.
        if plan.flops >= _WORTH_INTERPOLATING:
            for item in np.flatnonzero(~trusted):
                if found := interpolate(family, plan.schedule, Y[item]):
                    P.mantissa[item], P.exponent[item] = found.mantissa[0], found.exponent[0]
                    trusted[item] = True
        # 3. Exact arithmetic, for the rest.
        spoiled = np.flatnonzero(~trusted)
        for start in range(0, len(spoiled), size):
            some = spoiled[start : start + size]
            P.mantissa[some], P.exponent[some] = exact_floats(plan, Y[some], waiting=len(spoiled) - start)
    return P


def integers_by_inversion(family: Family, Y: Array) -> Array:
    """P of each item of an integer array, with a flat batch axis: int64 if it fits, else integers or Fractions."""
    plan, Y = _plan(family, Y), as_items(family, Y)
    if plan is None:
        return np.zeros(_result_shape(family, Y), dtype=np.int64)
    size = batch_size(plan.schedule)
    parts = [exact_integers(plan, Y[start : start + size], waiting=len(Y) - start) for start in range(0, len(Y), size)]
    return narrowed(np.concatenate(parts))


def as_items(family: Family, Y: Array) -> Array:
    """Y with one batch axis, and exactly symmetric if the family is unordered."""
    if not family.ordered:
        Y = _exactly_symmetric(Y, family.order)
    return Y.reshape(-1, *Y.shape[-family.order :])


def _exactly_symmetric(Y: Array, order: int) -> Array:
    """Y if it is symmetric. If it is so only up to rounding, its entries at sorted indices, copied to the others.

    The Möbius terms cancel only on exactly symmetric data, and they would magnify the least difference.
    """
    if all(np.array_equal(Y, Y.swapaxes(axis, axis + 1)) for axis in range(-order, -1)):
        return Y
    return inputs.mirrored(inputs.symmetric(Y, order, batch=True, keep_integers=True), order)


def _plan(family: Family, Y: Array) -> Plan | None:
    """The plan, or None if there is nothing to sum."""
    n = Y.shape[-1]
    if not Y.size or n < family.vertex_counts[0]:
        return None
    return affordable_plan(family, n, items=Y.size // n**family.order)


def _result_shape(family: Family, items: Array) -> tuple[int, ...]:
    return (len(items),) + (items.shape[-1],) * family.roots
