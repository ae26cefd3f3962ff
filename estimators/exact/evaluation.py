"""`evaluate`: floating point where that is accurate, and a slower route for each item where it is not."""

from itertools import combinations
from typing import Any

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..families import Family, as_family
from .execution import batch_size
from .kernels import per_item
from .modular import exact_floats, exact_integers
from .outliers import interpolate
from .planning import Plan, affordable_plan, can_plan
from .rounded import Scaled, run_rounded

_WORTH_INTERPOLATING = 3e6  # flops for one item; below it, all the primes run as one batch
_MOST_FOR_SUBSETS = 20
_SMALLEST_EXPONENT = -1030  # below it, a subnormal result has too few digits


def evaluate(family: Family, Y: Any) -> Any:
    """The polynomial P(Y): a scalar, a vector, or a matrix with a zero diagonal, by the number of roots.

        P = sum over templates T of weight(T) / |Aut T| * sum over injections, roots fixed, of prod Y[edge]

    Leading axes of Y are a batch. On floats, each item has a relative error of at most 1e-6 in the Frobenius norm,
    and a result outside the range of a float is an error. On integers the result is exact: int64 if it fits, else
    Python integers, or Fractions if the weights require them. If n is too small to hold a copy, P is zero.

    The cost is `plan(family, n)` for each item: n^3 for walks up to length 6, and n^4 for lengths 7 and 8. An item
    with k <= 4 wild entries takes 1 + 2^k times that; any other that rounding would spoil, some tens of times.

    >>> from estimators import cycle, walk
    >>> Y = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    >>> evaluate(walk(2), Y).tolist(), evaluate(cycle(3), Y)
    ([[0, 6, 3], [6, 0, 2], [3, 2, 0]], 6)
    """
    Y = inputs.tensor(Y, as_family(family).order, batch=True, keep_integers=True)
    batch, n = Y.shape[: -family.order], Y.shape[-1]
    P = _floats(scaled(family, Y), family) if Y.dtype.kind == "f" else _integers(family, Y)
    return P.reshape(batch + (n,) * family.roots) if batch or family.roots else P.item()


def scaled(family: Family, Y: Array) -> Scaled:
    """P of each item of a finite float array, with a flat batch axis, as a mantissa and an exponent."""
    if _goes_by_subsets(family, Y):
        from .subsets import floats_by_subsets  # color coding loads numba

        return floats_by_subsets(family, _items(family, Y))
    plan, Y = _plan(family, Y), _items(family, Y)
    P = Scaled(np.zeros((len(Y), *Y.shape[-1:] * family.roots)), np.zeros(len(Y), dtype=np.int64))
    if plan is None:
        return P
    size, trusted = batch_size(plan.schedule), np.empty(len(Y), dtype=bool)
    with np.errstate(all="ignore"):  # whatever overflows is not trusted
        for start in range(0, len(Y), size):
            items = slice(start, start + size)
            result, P.exponent[items] = run_rounded(plan.schedule, family.degree, Y[items])
            P.mantissa[items], trusted[items] = result.array, result.trusted()
        for item in np.flatnonzero(~trusted) if plan.flops >= _WORTH_INTERPOLATING else ():
            if found := interpolate(family, plan.schedule, Y[item]):
                P.mantissa[item], P.exponent[item], trusted[item] = found.mantissa[0], found.exponent[0], True
        spoiled = np.flatnonzero(~trusted)
        for start in range(0, len(spoiled), size):
            some = spoiled[start : start + size]
            P.mantissa[some], P.exponent[some] = exact_floats(plan, Y[some], len(spoiled) - start)
    return P


def _integers(family: Family, Y: Array) -> Array:
    if _goes_by_subsets(family, Y):
        from .subsets import by_subsets

        return by_subsets(family, _items(family, Y))
    plan, Y = _plan(family, Y), _items(family, Y)
    if plan is None:
        return np.zeros((len(Y), *Y.shape[-1:] * family.roots), dtype=np.int64)
    size = batch_size(plan.schedule)
    P = np.concatenate([exact_integers(plan, Y[k : k + size], len(Y) - k) for k in range(0, len(Y), size)])
    fits = P.dtype == object and all(isinstance(value, int) and -(2**63) <= value < 2**63 for value in P.flat)
    return P.astype(np.int64) if fits else P


def _goes_by_subsets(family: Family, Y: Array) -> bool:
    """Whether the family, of one degree, is too large to plan, while n is small enough to go through its subsets."""
    if not (Y.size and family.vertex_counts[0] <= Y.shape[-1] <= _MOST_FOR_SUBSETS) or can_plan(family):
        return False
    return bool(family.layers) or len({len(template.blocks) for template, _ in family.factored}) == 1


def _plan(family: Family, Y: Array) -> Plan | None:
    """The plan, or None if there is nothing to sum."""
    n = Y.shape[-1]
    return affordable_plan(family, n, Y.size // n**family.order) if Y.size and n >= family.vertex_counts[0] else None


def _items(family: Family, Y: Array) -> Array:
    """Y with one batch axis."""
    return (Y if family.ordered else _mirrored(Y, family.order)).reshape(-1, *Y.shape[-family.order :])


def _mirrored(Y: Array, order: int) -> Array:
    """Y if it is symmetric. If it is so only up to rounding, its entries at sorted indices, copied to the others.

    The Möbius terms cancel only on exactly symmetric data, and they would magnify the least difference.
    """
    if all(np.array_equal(Y, Y.swapaxes(axis, axis + 1)) for axis in range(-order, -1)):
        return Y
    Y = inputs.symmetric(Y, order, batch=True, keep_integers=True)
    index = np.indices(Y.shape[-order:], sparse=True)
    for a, b in reversed(list(combinations(range(-order, 0), 2))):  # a sorting network, run backward
        Y = np.where(index[a] <= index[b], Y, Y.swapaxes(a, b))
    return Y


def _floats(P: Scaled, family: Family) -> Array:
    """mantissa * 2**exponent, in place, unless a float cannot hold it."""
    rows = P.mantissa.reshape(len(P.exponent), P.mantissa.size // max(len(P.exponent), 1))
    if np.abs(P.exponent).max(initial=0) <= 400:  # a mantissa's norm lies within 2^-440 and 2^512
        rows *= np.ldexp(1.0, P.exponent)[:, None]
        return P.mantissa
    largest = np.abs(rows).max(axis=1)
    powers = np.where(largest > 0, np.frexp(largest)[1] + P.exponent, 0)
    for item in np.flatnonzero((powers > 1024) | (powers < _SMALLEST_EXPONENT))[:1]:
        raise ValueError(
            f"{family} {'overflows' if powers[item] > 0 else 'underflows'} float64"
            f"{f' on item {item} of the batch' if len(powers) > 1 else ''}: its value is about "
            f"1e{powers[item] * np.log10(2):+.0f}. It has degree {family.degree}, so rescale Y, or pass integers"
        )
    with np.errstate(under="ignore"):
        return np.ldexp(P.mantissa, per_item(P.exponent, P.mantissa))
