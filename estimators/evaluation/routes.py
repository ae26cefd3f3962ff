"""The value of a family on each item of a batch: factor by factor, part by part, and by the route that suits each."""

from collections import defaultdict
from fractions import Fraction
from functools import reduce
from math import prod

import numpy as np

from ..core.inputs import Array
from ..core.integers import narrowed
from ..core.limits import afford
from ..exact.evaluation import floats_by_inversion, integers_by_inversion
from ..exact.kernels import per_item
from ..exact.layout import Layout, Part, distinct_factors, listed_terms, parts, result_shape
from ..exact.planning import MOST_FOR_SUBSETS, can_plan
from ..exact.rationals import as_integers, rounded
from ..exact.rounded import TRUSTED, UNDERFLOW, Scaled
from ..families import Family

_FACTOR_TOLERANCE = 1e-10  # of each factor's relative error, which a product may magnify
_NO_EXPONENT = -(2**40)  # of a part that is zero: below all others


def integers(family: Family, Y: Array, layout: Layout) -> Array:
    """P of each item of an integer batch: int64 if it fits, else integers or Fractions."""
    if len(family.factors) > 1:
        values = {id(factor): integers(factor, Y, layout).astype(object) for factor in distinct_factors(family)}
        return _simplest(reduce(np.multiply, (values[id(factor)] for factor in family.factors)))
    pieces, shape = parts(family, layout), _affordable_shape(family, Y, layout)
    found = [_integers_of_part(part, Y) for part in pieces]
    if found and found[0].shape == shape:
        return found[0]
    P = np.zeros(shape, dtype=np.result_type(np.int64, *found))
    for part, value in zip(pieces, found, strict=True):
        P[:, *part.where] = value
    return P


def floats(family: Family, Y: Array, layout: Layout, tolerance: float = TRUSTED) -> Scaled:
    """P of each item of a finite float batch, with an estimated relative error of at most `tolerance`."""
    if len(family.factors) > 1:
        return _floats_of_product(family, Y, layout)
    pieces, shape = parts(family, layout), _affordable_shape(family, Y, layout)
    found = [_floats_of_part(part, Y, tolerance) for part in pieces]
    if found and found[0].mantissa.shape == shape:
        return found[0]
    # Parts lie side by side, so their relative error is at most the largest of theirs.
    found = list(map(_normalized, found))
    exponents = [np.where(_rows(part.mantissa).any(axis=1), part.exponent, _NO_EXPONENT) for part in found]
    top = reduce(np.maximum, exponents, np.full(len(Y), _NO_EXPONENT))
    P = Scaled(np.zeros(shape), np.where(top == _NO_EXPONENT, 0, top))
    with np.errstate(under="ignore"):
        for part, value in zip(pieces, found, strict=True):
            P.mantissa[:, *part.where] = np.ldexp(value.mantissa, per_item(value.exponent - P.exponent, P.mantissa))
    return P


def _affordable_shape(family: Family, Y: Array, layout: Layout) -> tuple[int, ...]:
    """The shape of the result. On a table it may be far larger than the parts that are computed."""
    shape = result_shape(family, layout)
    if layout.is_table:
        afford(f"the value of {family}, of shape {shape},", memory=8 * prod(shape), instead="give its roots sorts")
    return (len(Y), *shape)


def _integers_of_part(part: Part, Y: Array) -> Array:
    if _goes_by_subsets(part, Y):
        from .subsets import by_subsets  # color coding loads numba

        return by_subsets(part.family, Y)
    return integers_by_inversion(part.family, Y, part.layout)


def _floats_of_part(part: Part, Y: Array, tolerance: float) -> Scaled:
    if _goes_by_subsets(part, Y):
        from .subsets import floats_by_subsets

        return floats_by_subsets(part.family, Y, tolerance)
    if part.family.degree == 0:  # a constant, which has no scale
        blank = np.zeros((1, *Y.shape[1:]), dtype=np.int64)
        mantissa, exponent = rounded(integers_by_inversion(part.family, blank, part.layout).astype(object))
        return Scaled(np.repeat(mantissa, len(Y), axis=0), np.full(len(Y), exponent))
    return floats_by_inversion(part.family, Y, part.layout, tolerance)


def _goes_by_subsets(part: Part, Y: Array) -> bool:
    """Whether a plain family of one degree is too large to plan, while n is small enough to go through its subsets."""
    family, layout, _ = part
    if layout.names or layout.channels or family.unusual:
        return False
    n_is_small = family.vertex_counts[0] <= layout.n <= MOST_FOR_SUBSETS
    if not Y.size or not n_is_small or can_plan(family):
        return False
    return bool(family.layers) or len({len(template.blocks) for template, _ in family.factored}) == 1


def _floats_of_product(family: Family, Y: Array, layout: Layout) -> Scaled:
    """The product of the factors' values. It is done exactly where one is large just where another is inaccurate."""
    values = {id(each): _normalized(floats(each, Y, layout, _FACTOR_TOLERANCE)) for each in distinct_factors(family)}
    factors = [values[id(factor)] for factor in family.factors]
    with np.errstate(under="ignore"):
        mantissa = reduce(np.multiply, (factor.mantissa for factor in factors))
        P = Scaled(mantissa, reduce(np.add, (factor.exponent for factor in factors)))
        trusted = _error_of_product(factors) + UNDERFLOW <= TRUSTED * np.linalg.norm(_rows(mantissa), axis=1)
    has_a_zero_factor = np.any([~_rows(factor.mantissa).any(axis=1) for factor in values.values()], axis=0)
    for item in np.flatnonzero(~trusted & ~has_a_zero_factor):
        P.mantissa[item], P.exponent[item] = rounded(_rationals(family, Y[item], layout))
    return P


def _error_of_product(factors: list[Scaled]) -> Array:
    """A bound on the error's norm, one factor at a time, from |ab - a'b'| <= |a - a'||b| + |a'||b - b'|."""
    product = np.ones_like(_rows(factors[0].mantissa))
    error = np.zeros(len(product))
    for factor in factors:
        sizes = np.abs(_rows(factor.mantissa))
        its_error = _FACTOR_TOLERANCE * np.linalg.norm(sizes, axis=1)
        error = error * (sizes.max(axis=1) + its_error) + product.max(axis=1) * its_error
        product *= sizes
    return error


def _rationals(family: Family, Y: Array, layout: Layout) -> Array:
    """P of one float input, exactly."""
    whole, unit = as_integers(Y)
    values = {}
    for factor in distinct_factors(family):
        by_degree = _by_degree(factor).items()
        terms = [integers(part, whole[None], layout).astype(object) * unit**degree for degree, part in by_degree]
        values[id(factor)] = reduce(np.add, terms)
    return reduce(np.multiply, (values[id(factor)] for factor in family.factors))[0]


def _by_degree(family: Family) -> dict[int, Family]:
    """The homogeneous parts."""
    terms = defaultdict(list)
    for template, coefficient in listed_terms(family):
        terms[len(template.blocks)].append((template, coefficient))
    if len(terms) <= 1:
        return {family.degree: family}
    return {
        degree: Family.from_terms(some, order=family.order, ordered=family.ordered, name=family.name)
        for degree, some in terms.items()
    }


def _rows(batch: Array) -> Array:
    """The entries of each item, in a row."""
    return batch.reshape(len(batch), prod(batch.shape[1:]))


def _normalized(P: Scaled) -> Scaled:
    """The same values, with the largest entry of each mantissa between 1/2 and 1."""
    _, shift = np.frexp(np.abs(_rows(P.mantissa)).max(axis=1))
    with np.errstate(under="ignore"):
        return Scaled(np.ldexp(P.mantissa, per_item(-shift, P.mantissa)), P.exponent + shift)


def _simplest(P: Array) -> Array:
    """Exact values as integers if they all are, and as int64 if those fit."""
    is_whole = all(Fraction(value).denominator == 1 for value in P.flat)
    return narrowed(np.vectorize(int if is_whole else Fraction, otypes=[object])(P))
