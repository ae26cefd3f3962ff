"""The values of families with at most one root, and the products and entries of those with more."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..exact.rationals import rounded
from ..exact.rounded import TRUSTED, Scaled, to_floats
from ..families import Family
from .data import SparseData
from .terms import polynomial
from .values import Polynomial, Values, as_numbers


def plain_values(families: Sequence[Family], data: SparseData) -> list[Any]:
    """A number for each family without roots, and a vector for each with one."""
    # A product of numbers has the sum of their relative errors. A product of vectors is multiplied out.
    factors = [family.factors if not family.roots else (family,) for family in families]
    polynomials = {id(factor): polynomial(factor, data.reading) for some in factors for factor in some}
    values = Values(polynomials.values(), data, data.loads, job=job_name(families, data))
    results = []
    for family, some in zip(families, factors, strict=True):
        size = data.top.n if family.roots else 1
        P = product_of(family, [polynomials[id(factor)] for factor in some], values, size, data.is_exact)
        results.append(P[root_range(family, data, 0)] if family.roots else P.item())
    return results


def product_of(family: Family, factors: Sequence[Polynomial], values: Values, size: int, is_exact: bool) -> Array:
    """Exact numbers, or floats within the guarantee."""
    if is_exact:
        return as_numbers([values.exactly(factor, size) for factor in factors])
    found = [scaled(factor, values, size, TRUSTED / len(factors)) for factor in factors]
    return to_floats(reduce(_times, found), family)[0]


def scaled(P: Polynomial, values: Values, size: int, tolerance: float = TRUSTED) -> Scaled:
    """In floating point if that is accurate, and else exactly and then rounded."""
    if found := values.nearly(P, size, tolerance):
        return found
    mantissa, exponent = rounded(as_numbers([values.exactly(P, size)]))
    return Scaled(mantissa[None], np.array([exponent]))


def root_range(family: Family, data: SparseData, root: int) -> slice:
    """The vertices over which a root ranges."""
    if family.root_sorts is None:
        return slice(0, data.top.n)
    return data.layout.run(data.layout.number(family.root_sorts[root]))


def job_name(families: Sequence[Family], data: SparseData) -> str:
    what = families[0] if len(families) == 1 else f"{len(families)} families"
    return f"evaluating {what} on {data.size - data.top.n:,} sparse entries"


def _times(first: Scaled, second: Scaled) -> Scaled:
    (a, shift_a), (b, shift_b) = np.frexp(first.mantissa), np.frexp(second.mantissa)
    return Scaled(a * b, first.exponent + second.exponent + shift_a[0] + shift_b[0])
