"""The spectrum of the signal part of the Kikuchi matrix, from the Johnson scheme."""

from collections import Counter
from math import comb
from typing import Any

import sympy

from estimators.core.inputs import integer

from ..symbolic.algebra import exact


def kikuchi_degree(n: int, order: int, level: int) -> int:
    """Count the entries of Y in a row of the Kikuchi matrix: d = C(l, h) C(n - l, p - h), with h = p // 2.

    A neighbor of the set S drops h of its elements, and adds p - h from outside.

    Parameters
    ----------
    n : int
        The number of variables.
    order : int
        p, the size of the observed sets, from 2 to n.
    level : int
        l, the size of the sets that index the rows, from floor(p/2) to n - ceil(p/2).

    Returns
    -------
    int
        The degree d.

    Examples
    --------
    >>> kikuchi_degree(n=12, order=4, level=3)
    108
    """
    order = integer("order", order, minimum=2)
    level = integer("level", level)
    n = integer("n", n, minimum=order)
    dropped = order // 2
    added = order - dropped
    if not dropped <= level <= n - added:
        raise ValueError(f"level must lie from {dropped} to {n - added} for n = {n} and order {order}, not {level}")
    return comb(level, dropped) * comb(n - level, added)


def kikuchi_spectrum(n: int, order: int, level: int, lam: Any = 1) -> dict[sympy.Expr, int]:
    """Find the exact spectrum of the Kikuchi matrix of lam x^(order), for any x in {-1, 1}^n.

    Parameters
    ----------
    n : int
        The number of variables.
    order : int
        p, the size of the observed sets, from 2 to n.
    level : int
        l, the size of the sets that index the rows, from floor(p/2) to n - ceil(p/2).
    lam : number or sympy expression, default 1
        The strength of the spike. A float is read as the decimal that it prints as.

    Returns
    -------
    dict of sympy.Expr to int
        {eigenvalue: multiplicity}. For odd orders the matrix is not square, and these are its singular values.

    Notes
    -----
    Conjugating by diag(x^S) makes x all ones. Take m disjoint pairs (a, b), and let f(S) be the product over them of
    [a in S] - [b in S]. The matrix multiplies f by an Eberlein polynomial, and such f span C(n, m) - C(n, m - 1)
    dimensions.

    Examples
    --------
    >>> kikuchi_spectrum(n=5, order=4, level=2)  # the Petersen graph
    {3: 1, -2: 4, 1: 5}
    """
    kikuchi_degree(n, order, level)  # refuses what is no level
    lam = exact("lam", lam)
    is_odd = order % 2 == 1
    column_level = level + 1 if is_odd else level
    spectrum: Counter[sympy.Expr] = Counter()
    for m in range(min(level, n - column_level) + 1):
        value = lam * _eberlein(n, order, level, m)
        if is_odd:  # f has different norms on the two levels
            value = abs(value) * sympy.sqrt(sympy.Rational(column_level - m, n - level - m))
        spectrum[value] += _dimension(n, m)
    return dict(spectrum)


def _eberlein(n: int, order: int, level: int, m: int) -> int:
    """The sum over s of (-1)^s C(m, s) C(l - m, h - s) C(n - l - m, p - h - s): a step swaps s of the m pairs."""
    dropped = order // 2
    added = order - dropped
    return sum(
        (-1) ** s * comb(m, s) * comb(level - m, dropped - s) * comb(n - level - m, added - s)
        for s in range(dropped + 1)
    )


def _dimension(n: int, m: int) -> int:
    """C(n, m) - C(n, m - 1)."""
    return comb(n, m) - comb(n, m - 1) if m > 0 else 1
