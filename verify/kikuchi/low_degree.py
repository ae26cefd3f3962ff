"""The low-degree likelihood ratio: the most that E_spiked[f] / sqrt(E_noise[f^2]) can be for f of a given degree."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb, factorial
from typing import Any

import sympy

from estimators.core.inputs import integer
from estimators.core.limits import afford

from ..symbolic.algebra import exact

_MOST_FACTORED_BITS = 200  # sympy factors a number before it takes its root, which beyond this may never end

# The cost of an operation on a moment, which is a Python integer of many words.
_WORD_BITS = 64
_OVERHEAD_WORDS = 30  # what the interpreter adds, even for a small integer
_FLOPS_PER_WORD = 300


def low_degree_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """Find the most that E_spiked[f] / sqrt(E_noise[f^2]) can be, over the polynomials f of at most a given degree.

    The spike is uniform on {-1, 1}^n, and the noise is Gaussian.

    Parameters
    ----------
    n : int
        The number of variables.
    order : int
        p, the size of the observed sets, from 2 to n.
    degree : int
        D, the largest degree of f.
    lam : number or sympy expression
        The strength of the spike. A float is read as the decimal that it prints as.

    Returns
    -------
    sympy.Expr
        The exact ratio; `.evalf(digits)` gives any precision.

    Examples
    --------
    >>> low_degree_ratio(n=3, order=2, degree=2, lam=1)
    sqrt(10)/2
    """
    square = squared_low_degree_ratio(n, order, degree, lam)
    is_large = square.is_Rational and square.p.bit_length() > _MOST_FACTORED_BITS
    return sympy.sqrt(square, evaluate=not is_large)


def squared_low_degree_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """Find the square of `low_degree_ratio`: the sum over k <= D of lam^(2k) E[K^k] / k!.

    K is the sum of x^U over all sets U of size p, for uniform x. The work is about D min(n, p^2 D) operations on
    integers, so n may be astronomical.

    Parameters
    ----------
    n : int
        The number of variables.
    order : int
        p, the size of the observed sets, from 2 to n.
    degree : int
        D, the largest degree of the polynomials.
    lam : number or sympy expression
        The strength of the spike. A float is read as the decimal that it prints as.

    Returns
    -------
    sympy.Expr
        The exact square, a polynomial in lam.

    Examples
    --------
    >>> squared_low_degree_ratio(n=3, order=2, degree=3, lam=sympy.Symbol("lam"))
    lam**6 + 3*lam**4/2 + 1
    """
    order = integer("order", order, minimum=2)
    n = integer("n", n, minimum=order)
    degree = integer("degree", degree, minimum=0)
    lam_squared = exact("lam", lam) ** 2
    moments = _cheapest_moments(n, order, degree)
    if lam_squared.is_Rational:
        return _rational_series(moments, lam_squared)
    return sympy.Add(*(sympy.Rational(moment, factorial(k)) * lam_squared**k for k, moment in enumerate(moments)))


def _cheapest_moments(n: int, order: int, degree: int) -> list[int]:
    """E[K^k] for k <= degree. A moment takes n operations by one route, and order^2 degree by the other."""
    walk_operations = order**2 * degree
    words = degree * comb(n, order).bit_length() // _WORD_BITS + _OVERHEAD_WORDS
    flops = _FLOPS_PER_WORD * words * degree * min(n, walk_operations)
    afford(f"degree {degree}", flops=flops, instead="use a lower degree")
    if n <= walk_operations:
        return krawtchouk_moments(n, order, degree)
    return closed_walks(n, order, degree)


def _rational_series(moments: Sequence[int], t: sympy.Rational) -> sympy.Expr:
    """The sum of moments[k] t^k / k!, by Horner's rule on integers, with one reduction at the end."""
    numerator, denominator = 0, 1
    for k in range(len(moments) - 1, 0, -1):
        numerator = t.p * (numerator + moments[k] * denominator)
        denominator *= t.q * k
    return moments[0] + sympy.Rational(numerator, denominator)


def krawtchouk(n: int, order: int, minus: int) -> int:
    """Evaluate K, the sum of x^U over the sets U of size p, which is a Krawtchouk polynomial in the negative signs.

    Parameters
    ----------
    n : int
        The number of signs.
    order : int
        p, the size of the sets.
    minus : int
        How many of the signs are negative.

    Returns
    -------
    int
        The sum over j of (-1)^j C(minus, j) C(n - minus, p - j).

    Examples
    --------
    >>> [krawtchouk(n=3, order=2, minus=minus) for minus in range(4)]
    [3, -1, -1, 3]
    """
    return sum((-1) ** j * comb(minus, j) * comb(n - minus, order - j) for j in range(order + 1))


def krawtchouk_moments(n: int, order: int, degree: int) -> list[int]:
    """Find the moments of K for uniform x, by summing over the number of negative signs.

    Parameters
    ----------
    n : int
        The number of signs.
    order : int
        p, the size of the sets.
    degree : int
        The highest moment.

    Returns
    -------
    list of int
        E[K^k] for k from 0 to `degree`.

    Examples
    --------
    >>> krawtchouk_moments(n=3, order=2, degree=3)
    [1, 0, 3, 6]
    """
    values = [krawtchouk(n, order, minus) for minus in range(n + 1)]
    terms = [comb(n, minus) for minus in range(n + 1)]  # C(n, minus) K^k, now for k = 0
    moments = []
    for _ in range(degree + 1):
        moments.append(sum(terms) >> n)  # an exact division by 2^n
        terms = [term * value for term, value in zip(terms, values, strict=True)]
    return moments


def closed_walks(n: int, order: int, degree: int) -> list[int]:
    """Count the sequences of k sets of size p whose symmetric difference is empty. That number is E[K^k].

    Parameters
    ----------
    n : int
        The number of elements. The number of operations does not grow with it.
    order : int
        p, the size of the sets.
    degree : int
        The longest sequence.

    Returns
    -------
    list of int
        The count for each k from 0 to `degree`.

    Examples
    --------
    >>> closed_walks(n=3, order=2, degree=3)
    [1, 0, 3, 6]
    """
    ways = {0: 1}  # the sequences so far, by the size of their symmetric difference
    counts = [1]
    for k in range(1, degree + 1):
        largest = min(n, order * (degree - k))  # the remaining sets could not cancel more
        longer: dict[int, int] = defaultdict(int)
        for size, sequences in ways.items():
            for common in range(min(size, order) + 1):  # the elements that the next set cancels
                new_size = size + order - 2 * common
                if new_size <= largest:
                    next_sets = comb(size, common) * comb(n - size, order - common)
                    longer[new_size] += sequences * next_sets
        ways = longer
        counts.append(ways.get(0, 0))
    return counts
