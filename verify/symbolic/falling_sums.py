"""Any exact result as a sum over overlaps: falling factorials of the sizes, each with a factored coefficient."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from operator import add
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Add, Expr, Mul, Symbol

from estimators.core.inputs import Array

from .planted.ring import Element, Polynomials

Counts = tuple[int, ...]  # a number for each size

_MOST_ROOTS = 6  # that are tried when their number is not given
_ROUNDING = 1e-6  # more than a linear program leaves on a whole number


class OverlapSum(NamedTuple):
    """The sum of coefficients[v] times the product over the sizes of (size - roots)_v, over a denominator."""

    coefficients: dict[Counts, Expr]  # the largest overlaps first
    roots: Counts
    denominator: Expr


def over_overlaps(expression: Expr, sizes: Sequence[Symbol], roots: int | Mapping[Symbol, int] | None) -> OverlapSum:
    """Write an expression in falling factorials. Where `roots` leaves a choice, take the one with the fewest terms."""
    quotient = _Quotient(expression, sizes)
    chosen = [0] * len(sizes)
    for k, size in enumerate(sizes):
        options = [(*chosen[:k], count, *chosen[k + 1 :]) for count in _candidates(roots, size, len(sizes))]
        chosen = list(min(options, key=lambda option: len(quotient.numerators(option))))
    numerators = quotient.numerators(tuple(chosen))
    largest_first = sorted(numerators, key=lambda counts: (sum(counts), counts), reverse=True)
    coefficients = {counts: quotient.coefficient(numerators[counts]) for counts in largest_first}
    return OverlapSum(coefficients, tuple(chosen), quotient.denominator)


def _candidates(roots: int | Mapping[Symbol, int] | None, size: Symbol, sorts: int) -> Sequence[int]:
    if roots is None:
        return range(_MOST_ROOTS + 1)
    if isinstance(roots, Mapping):
        return [roots.get(size, 0)]
    return [roots] if sorts == 1 else range(roots + 1)


def in_falling_factorials(polynomial: Element, tops: Sequence[Element]) -> dict[Counts, Element]:
    """The coefficients of a polynomial in the products of (top)_v, where each top is an unknown less a number."""
    terms = {(): polynomial}
    for top in tops:
        finer: dict = {}
        for counts, rest in terms.items():
            v = 0
            while rest != 0:
                rest, finer[*counts, v] = divmod(rest, top - v)
                v += 1
        terms = finer
    return {counts: coefficient for counts, coefficient in terms.items() if coefficient != 0}


class _Quotient:
    """An expression as above / (inner * denominator), where `inner` is what the coefficients will divide by.

    That is every factor free of the sizes, and any power of a size, which comes of a parameter such as a / n.
    """

    def __init__(self, expression: Expr, sizes: Sequence[Symbol]) -> None:
        self.ring = ring = Polynomials()
        self.unknowns = [ring.unknown(size) for size in sizes]  # so the sizes are the ring's first unknowns
        if expression.has(sympy.binomial):
            expression = sympy.expand_func(expression)
        one = ring.context.constant(1)
        above, below = (one * ring(part) for part in sympy.fraction(sympy.together(expression)))
        common = above.gcd(below)
        self.above, below = above / common, below / common

        # The n in a denominator n (n - 1) ... counts vertices, and belongs to no parameter.
        scales = [size for size, unknown in zip(sizes, self.unknowns, strict=True) if below % (unknown - 1) != 0]
        constant, factors = below.factor()
        self.inner, outer = one * constant, []
        for factor, power in factors:
            value = ring.expanded(factor)
            if value.has(*sizes) and value.as_base_exp()[0] not in scales:
                outer.append(value ** int(power))
            else:
                self.inner *= factor**power
        self.denominator = Mul(*outer)

        # A symbolic power, such as n^-b, never merges with a factor n, and so needs no care.
        divisors = (ring.expanded(factor).as_base_exp() for factor, _ in factors)
        merging = {base for base, power in divisors if power.is_Rational}
        self.is_scale = [size in merging and size in scales for size in sizes]
        self.parts = self._by_scale()

        # Restore the factors n of the counts that have cancelled against a parameter's 1 / n.
        fewest = [min(column) for column in zip(*self.parts, strict=True)]
        lifts = [max(1 - low, 0) if is_scale else 0 for low, is_scale in zip(fewest, self.is_scale, strict=True)]
        lift = prod(map(pow, self.unknowns, lifts))
        self.inner *= lift
        self.parts = {tuple(map(add, powers, lifts)): part * lift for powers, part in self.parts.items()}

    def numerators(self, roots: Counts) -> dict[Counts, Element]:
        """The coefficient of each overlap, times `inner`."""
        tops = [unknown - count for unknown, count in zip(self.unknowns, roots, strict=True)]
        total: dict[Counts, Element] = defaultdict(int)
        for powers, part in self.parts.items():
            # Without roots, one factor n is the first of (n)_v, and belongs to no parameter.
            taken = [power - 1 if power and not count else power for power, count in zip(powers, roots, strict=True)]
            scale = prod(map(pow, self.unknowns, taken))
            for counts, coefficient in in_falling_factorials(part / scale, tops).items():
                total[counts] += coefficient * scale
        return {counts: coefficient for counts, coefficient in total.items() if coefficient != 0}

    def _by_scale(self) -> dict[Counts, Element]:
        """Split `above` by the power of each size that divides all the terms with one monomial in the parameters.

        With p = a / n, that power is affine in the monomial's exponents. Only the affine part is taken, since a count
        may have factors n of its own, as the square of (n)_3 has.
        """
        sorts = len(self.unknowns)
        if not any(self.is_scale) or self.above == 0:
            return {(0,) * sorts: self.above}
        by_monomial: dict[Counts, dict] = defaultdict(dict)
        for exponents, coefficient in self.above.terms():
            by_monomial[exponents[sorts:]][exponents] = coefficient
        powers = np.zeros((len(by_monomial), sorts), dtype=int)
        for k in np.flatnonzero(self.is_scale):
            lowest = [int(min(exponents[k] for exponents in terms)) for terms in by_monomial.values()]
            powers[:, k] = _affine_below(list(by_monomial), lowest)
        parts: dict[Counts, dict] = defaultdict(dict)
        for row, terms in zip(powers.tolist(), by_monomial.values(), strict=True):
            parts[tuple(row)].update(terms)
        return {row: self.ring.context.from_dict(terms) for row, terms in parts.items()}

    def coefficient(self, numerator: Element) -> Expr:
        """numerator / inner, in lowest terms and factored."""
        common = numerator.gcd(self.inner)
        content, above = self.ring.expression(numerator / common).as_content_primitive()
        divisor, below = self.ring.expression(self.inner / common).as_content_primitive()
        sign, rest = (above / below).as_coeff_Mul()
        return _tidy_product(sign * content / divisor, list(Mul.make_args(rest)))


def _affine_below(points: list[Counts], bounds: list[int]) -> Array:
    """The largest affine function under some bounds, rounded down. Any values under them would give a true formula."""
    from scipy.optimize import linprog  # which is slow to load

    design = np.array([[1, *map(int, point)] for point in points])
    fit = linprog(-design.sum(axis=0), A_ub=design, b_ub=bounds, bounds=(None, None))
    return np.minimum(np.floor(design @ fit.x + _ROUNDING), bounds)


def _tidy_product(constant: Expr, factors: list[Expr]) -> Expr:
    """The product, as p (1 - p) rather than -p (p - 1), and as (a + b) / 2 rather than a / 2 + b / 2."""
    for k, factor in enumerate(factors):
        base, power = factor.as_base_exp()
        is_difference = len({term.could_extract_minus_sign() for term in Add.make_args(base)}) == 2
        if constant < 0 and is_difference and power.is_odd:
            constant, factors[k] = -constant, (-base) ** power
    rest = Mul(*factors)
    if rest.is_Add and (constant < 0 or not constant.is_Integer):
        return Mul(constant, rest, evaluate=False)
    return constant * rest
