"""The spectrum of the signal part of the Kikuchi matrix, from the Johnson scheme."""

from collections import Counter
from math import comb
from typing import Any

import sympy

from estimators.core.inputs import integer, rational


def exact(name: str, value: Any) -> sympy.Expr:
    """A sympy expression as it is, and a number as the rational that it prints as."""
    return value if isinstance(value, sympy.Expr) else sympy.Rational(rational(name, value))


def kikuchi_degree(n: int, order: int, level: int) -> int:
    """d, the number of entries of Y in a row: the ways to drop order // 2 elements of S and add the rest of U."""
    h = integer("order", order, 2) // 2
    if not h <= integer("level", level) <= integer("n", n, order) - order + h:
        raise ValueError(f"level must lie from {h} to {n - order + h} for n = {n} and order {order}, not {level}")
    return comb(level, h) * comb(n - level, order - h)


def kikuchi_spectrum(n: int, order: int, level: int, lam: Any = 1) -> dict[sympy.Expr, int]:
    """{eigenvalue: multiplicity} of the Kikuchi matrix of lam x^(order), for +-1 x; odd orders: singular values.

    Conjugating by diag(x^S) makes x all ones. The matrix then multiplies f(S) = prod over m disjoint pairs (a, b) of
    [a in S] - [b in S] by the Eberlein polynomial sum_s (-1)^s C(m, s) C(level - m, h - s) C(n - level - m, h' - s),
    where s pairs are swapped, h = order // 2 and h' = order - h. Such f span C(n, m) - C(n, m - 1) dimensions.

    >>> kikuchi_spectrum(5, 4, 2)  # the Petersen graph
    {3: 1, -2: 4, 1: 5}
    """
    kikuchi_degree(n, order, level)
    lam, h, odd = exact("lam", lam), order // 2, order % 2
    spectrum: Counter[sympy.Expr] = Counter()
    for m in range(min(level, n - level - odd) + 1):
        value = lam * sum(
            (-1) ** s * comb(m, s) * comb(level - m, h - s) * comb(n - level - m, h + odd - s) for s in range(h + 1)
        )
        if odd:  # f has different norms on the two levels
            value = abs(value) * sympy.sqrt(sympy.Rational(level + 1 - m, n - level - m))
        spectrum[value] += comb(n, m) - (comb(n, m - 1) if m else 0)
    return dict(spectrum)
