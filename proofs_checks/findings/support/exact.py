"""The exact moments of walks, from the symbolic layer."""

from functools import cache
from typing import Any

import sympy

import estimators as est
import verify

# The size, the spike's strength, s = λ²n, and the mean degree in Example A.5.
n, lam, s, d = sympy.symbols("n lam s d", positive=True)


def m(j: int) -> Any:
    """The noise's moment E[W^j]: 1, 0, 1, and then a symbol."""
    return (1, 0, 1)[j] if j <= 2 else sympy.Symbol(f"m{j}", real=True)


def need_lengths(lengths: tuple[int, ...]) -> None:
    """Refuse lengths at which there is nothing to compare."""
    if min(lengths) < 4:
        raise ValueError("lengths must be at least 4: shorter non-backtracking walks are self-avoiding")


def product_of_ends(x_i: Any, x_j: Any) -> Any:
    """What the walks estimate."""
    return x_i * x_j


@cache
def mean(walks: est.Family) -> Any:
    """E[P x_i x_j]."""
    return verify.mean(walks, n=n, model=est.Spiked(lam, noise=m), target=product_of_ends)


@cache
def second_moment(walks: est.Family, strength: Any = lam) -> Any:
    """E[P²]."""
    return verify.second_moment(walks, n=n, model=est.Spiked(strength, noise=m))


@cache
def gain(length: int) -> tuple[sympy.Poly, sympy.Poly]:
    """The squared correlation of non-backtracking walks over that of self-avoiding ones, less 1, at λ = √(s/n).

    It is given as a numerator and a denominator, which are polynomials in n, s and the noise's moments.
    """
    loose, strict = est.nonbacktracking_walk(length), est.walk(length)
    moments = [mean(loose), second_moment(loose), mean(strict), second_moment(strict)]
    (loose_mean, loose_square, strict_mean, strict_square), _ = sympy.parallel_poly_from_expr(moments, lam, n, m(4))
    denominator = strict_mean**2 * loose_square
    numerator = loose_mean**2 * strict_square - denominator
    return _in_terms_of_s(numerator, length), _in_terms_of_s(denominator, length)


def _in_terms_of_s(product: sympy.Poly, length: int) -> sympy.Poly:
    """A polynomial in λ, n and m₄, times n^(2ℓ), at λ = √(s/n).

    Odd powers of λ come only with m₃, from length 6 on. They keep a factor λ, as a coefficient.
    """
    terms: dict[tuple[int, int, int], Any] = {}
    for (of_lam, of_n, of_m4), coefficient in product.terms():
        of_s, left_over = divmod(of_lam, 2)
        powers = (of_n + 2 * length - of_s, of_s, of_m4)
        terms[powers] = terms.get(powers, 0) + coefficient * lam**left_over
    return sympy.Poly.from_dict(terms, n, s, m(4))


def first_order(length: int, fourth: Any, growth: int = 0) -> Any:
    """n times the leading term of the gain, if m₄ = `fourth` n^`growth`. If it is free of n and λ, it is the limit."""
    leading = []
    for part in gain(length):
        order = max(of_n + growth * of_m4 for of_n, _, of_m4 in part.monoms())
        top = [c * s**of_s * fourth**of_m4 for (of_n, of_s, of_m4), c in part.terms() if of_n + growth * of_m4 == order]
        leading.append(sum(top) * n**order)
    return sympy.expand(n * leading[0] / leading[1])
