"""The low-degree likelihood ratio: the most that E_spiked[f] / sqrt(E_noise[f^2]) can be for f of a given degree."""

from math import comb, factorial
from typing import Any

import sympy

from estimators.core.inputs import integer
from estimators.core.limits import afford

from .spectrum import exact


def low_degree_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """The exact ratio, for a uniform +-1 spike; `.evalf(digits)` gives any precision.

    >>> low_degree_ratio(3, 2, 2, 1)
    sqrt(10)/2
    """
    square = squared_low_degree_ratio(n, order, degree, lam)
    large = square.is_Rational and square.p.bit_length() > 200  # sympy would try to factor it
    return sympy.sqrt(square, evaluate=not large)


def squared_low_degree_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """The sum over k <= degree of lam^(2k) E[K^k] / k!, where K is the sum of x^U over all sets U, for uniform x.

    It takes about degree * min(n, order^2 degree) operations on integers, so n may be astronomical.

    >>> squared_low_degree_ratio(3, 2, 3, sympy.Symbol("lam"))
    lam**6 + 3*lam**4/2 + 1
    """
    n, degree = integer("n", n, integer("order", order, 2)), integer("degree", degree, 0)
    square, steps = exact("lam", lam) ** 2, order**2 * degree
    words = degree * comb(n, order).bit_length() // 64 + 30
    afford(f"degree {degree}", flops=300 * degree * min(n, steps) * words, instead="use a lower degree")
    moments = (krawtchouk_moments if n <= steps else closed_walks)(n, order, degree)
    if square.is_Rational:  # Horner's rule on integers, with one reduction at the end
        top, bottom = 0, 1
        for k in range(degree, 0, -1):
            top, bottom = square.p * (top + moments[k] * bottom), square.q * k * bottom
        return 1 + sympy.Rational(top, bottom)
    return sympy.Add(*(sympy.Rational(moment, factorial(k)) * square**k for k, moment in enumerate(moments)))


def krawtchouk(n: int, order: int, minus: int) -> int:
    """The sum of x^U over the sets U of size `order`, when `minus` of the n signs are negative."""
    return sum((-1) ** j * comb(minus, j) * comb(n - minus, order - j) for j in range(order + 1))


def krawtchouk_moments(n: int, order: int, degree: int) -> list[int]:
    """E[K^k] for k <= degree, by summing over the number of negative signs."""
    values, terms = [krawtchouk(n, order, minus) for minus in range(n + 1)], [comb(n, minus) for minus in range(n + 1)]
    moments = []
    for _ in range(degree + 1):
        moments.append(sum(terms) >> n)
        terms = [term * value for term, value in zip(terms, values, strict=True)]
    return moments


def closed_walks(n: int, order: int, degree: int) -> list[int]:
    """The same moments, as the numbers of sequences of k sets whose symmetric difference is empty."""
    ways, moments = {0: 1}, [1]  # by the size of the symmetric difference so far
    for remaining in range(degree - 1, -1, -1):
        before, ways = ways, {}
        for size, count in before.items():
            for common in range(min(size, order) + 1):
                if (after := size + order - 2 * common) <= min(n, order * remaining):
                    ways[after] = ways.get(after, 0) + count * (comb(size, common) * comb(n - size, order - common))
        moments.append(ways.get(0, 0))
    return moments
