"""Any exact result as a sum over overlaps: falling factorials of the sizes, each with a factored coefficient."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, Symbol

from .planted.ring import Element, Polynomials

Counts = tuple[int, ...]  # a number for each size

_MOST_ROOTS = 6  # that are tried when their number is not given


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
    return dict(terms.items())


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

        in_parameters = ring.expanded(self.inner).free_symbols
        self.is_scale = [size in in_parameters for size in sizes]
        for unknown, is_scale in zip(self.unknowns, self.is_scale, strict=True):
            if is_scale:  # restore the first factor of (n)_v, which has cancelled against a parameter's 1 / n
                self.above *= unknown
                self.inner *= unknown

    def numerators(self, roots: Counts) -> dict[Counts, Element]:
        """The coefficient of each overlap, times `inner`."""
        tops = [unknown - count for unknown, count in zip(self.unknowns, roots, strict=True)]
        total: dict[Counts, Element] = defaultdict(int)
        for powers, part in self._by_scale(roots).items():
            scale = prod(map(pow, self.unknowns, powers))
            for counts, coefficient in in_falling_factorials(part / scale, tops).items():
                total[counts] += coefficient * scale
        return {counts: coefficient for counts, coefficient in total.items() if coefficient != 0}

    def _by_scale(self, roots: Counts) -> dict[Counts, Element]:
        """Split `above` by the power of each size that the parameters bring.

        With p = a / n, each monomial in the parameters has a power of n of its own. It is the one that divides all the
        monomial's terms, but for the single factor n with which (n)_v begins.
        """
        sorts = len(roots)
        if not any(self.is_scale):
            return {(0,) * sorts: self.above}
        by_monomial: dict[Counts, dict] = defaultdict(dict)
        for exponents, coefficient in self.above.terms():
            by_monomial[exponents[sorts:]][exponents] = coefficient
        parts: dict[Counts, dict] = defaultdict(dict)
        for terms in by_monomial.values():
            powers = []
            for k in range(sorts):
                lowest = int(min(exponents[k] for exponents in terms))
                own = 1 if roots[k] == 0 else 0
                powers.append(lowest - own if self.is_scale[k] else 0)
            parts[tuple(powers)].update(terms)
        return {powers: self.ring.context.from_dict(terms) for powers, terms in parts.items()}

    def coefficient(self, numerator: Element) -> Expr:
        """numerator / inner, in lowest terms and factored."""
        common = numerator.gcd(self.inner)
        content, above = self.ring.expression(numerator / common).as_content_primitive()
        divisor, below = self.ring.expression(self.inner / common).as_content_primitive()
        sign, rest = (above / below).as_coeff_Mul()
        return _tidy_product(sign * content / divisor, list(Mul.make_args(rest)))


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
