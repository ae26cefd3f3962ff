"""Exact values: how they are read, held as integers or integer polynomials while summing, and written out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, cmp_to_key, reduce
from math import comb, factorial, gcd, lcm, perm, prod
from operator import itemgetter
from typing import Any

import sympy
from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mpoly, fmpz_mpoly_ctx
from sympy import Add, Expr, Integer, Mul, Rational

from estimators.core.inputs import rational

Element = Any  # an int, or an element of a `Ring`; the two mix freely

# Factoring is slow beyond these, and nobody reads such a polynomial.
_MOST_TERMS = 60
_MOST_OPERATIONS = 200  # the same for an expression that is not multiplied out
_MOST_DEGREE = 24
_MOST_DEGREE_IN_A_ROOT = 2 * _MOST_DEGREE
_MOST_UNKNOWNS = 6
_LARGEST = 10**20  # coefficient

_MOST_BITS_UNDER_A_ROOT = 300  # beyond this sympy's search for square factors is slow; see `SquareRoot`

# A float this near a fraction with so small a denominator is that fraction, rounded a few times.
_SIMPLE_DENOMINATOR, _FEW_ROUNDINGS = 10_000, 1e-14


def exact(name: str, value: Any) -> Expr:
    """A number or a sympy expression as an exact sympy value.

    A float is read as the decimal that it prints as, or in an exponent, as the simple fraction that it rounds.
    """
    if not isinstance(value, Expr):
        number = rational(f"{name}, unless it is a sympy expression,", value)
        return Rational(number.numerator, number.denominator)
    if value.is_Rational or value.is_Symbol:
        return value
    if value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan) or (value.is_number and value.is_real is False):
        raise ValueError(f"{name} must be real and finite, not {value}")
    value = simple_exponents(value)
    return value.xreplace({f: Rational(str(f)) for f in value.atoms(sympy.Float)})


def simple_exponents(value: Expr) -> Expr:
    """Undo the rounding of exponents, as in n**(-1/3), where Python divides before sympy sees the numbers."""
    if not value.has(sympy.Float):
        return value

    def simple(number: sympy.Float) -> Expr:
        fraction = Fraction(str(number)).limit_denominator(_SIMPLE_DENOMINATOR)
        return Rational(fraction) if abs(number - fraction) <= _FEW_ROUNDINGS * abs(number) else number

    def mended(base: Expr, exponent: Expr) -> Expr:
        return base ** exponent.xreplace({f: simple(f) for f in exponent.atoms(sympy.Float)})

    return value.replace(sympy.Pow, mended)


def with_dimension(value: Any, n: Expr) -> Any:
    """A sympy expression with `n` for every symbol named n, whatever its assumptions. Anything else is unchanged."""
    if not isinstance(value, Expr):
        return value
    namesakes = [symbol for symbol in value.free_symbols if str(symbol) == "n" and symbol != n]
    return simple_exponents(value).xreplace(dict.fromkeys(namesakes, n)) if namesakes else value


class SquareRoot(sympy.Function):
    """The square root of a large positive rational, in which sympy's own would spend minutes looking for squares."""

    is_positive = True

    def _eval_evalf(self, precision: int) -> Expr:
        return sympy.sqrt(self.args[0]._eval_evalf(precision))

    def _eval_power(self, exponent: Expr) -> Expr | None:
        return self.args[0] ** (exponent / 2) if exponent.is_even else None

    def _latex(self, printer: Any) -> str:
        return rf"\sqrt{{{printer._print(self.args[0])}}}"

    def _sympystr(self, printer: Any) -> str:
        return f"sqrt({printer._print(self.args[0])})"


def tidy(value: Expr) -> Expr:
    """Factored, if that is quick, and with its symbolic powers merged."""
    return merge_powers(sympy.factor(value) if _factors_quickly(value) else value)


def _factors_quickly(value: Expr) -> bool:
    if value.is_number or sympy.count_ops(value) >= _MOST_OPERATIONS:
        return False
    if any(abs(r.p) * r.q >= _LARGEST for r in value.atoms(Rational)):
        return False
    # To sympy, n^(371/1000) is a polynomial of degree 371 in a root of n, and n^(371 a) is one in n^a.
    exponents: dict[tuple[Expr, Expr], list[Rational]] = defaultdict(list)
    for power in value.atoms(sympy.Pow, sympy.exp):
        for term in Add.make_args(sympy.expand_mul(power.exp)):
            number, rest = term.as_coeff_Mul(rational=True)
            exponents[power.base, rest].append(abs(number))
    for numbers in exponents.values():
        root = lcm(*(number.q for number in numbers))
        if max(numbers) > _MOST_DEGREE or max(numbers) * root > _MOST_DEGREE_IN_A_ROOT:
            return False
    return True


def merge_powers(value: Expr) -> Expr:
    """Write n^b n^(-a - b) as n^(-a). Unlike `powsimp`, this leaves a plain n to its falling factorial."""

    def merged(*factors: Expr) -> Expr:
        exponents: dict[Expr, Expr] = defaultdict(int)
        for power in filter(_is_symbolic_power, factors):
            exponents[power.base] += power.exp
        others = [factor for factor in factors if not _is_symbolic_power(factor)]
        return Mul(*others, *(base**exponent for base, exponent in exponents.items()))

    return value.replace(Mul, merged) if has_symbolic_power(value) else value


def _is_symbolic_power(value: Expr) -> bool:
    return value.is_Pow and not value.exp.is_number


def has_symbolic_power(value: Expr) -> bool:
    return any(map(_is_symbolic_power, value.atoms(sympy.Pow)))


def over_square_root(above: Expr, below: Expr) -> Expr:
    """above / sqrt(below)."""
    a, rest = above.as_coeff_Mul(rational=True)
    b, radicand = below.as_coeff_Mul(rational=True)
    if a == 0 or b < 0 or b.p.bit_length() + b.q.bit_length() < _MOST_BITS_UNDER_A_ROOT:
        return above / sympy.sqrt(below)
    return sympy.sign(a) * SquareRoot(a**2 / b) * rest / sympy.sqrt(radicand)


def falling(top: Any, steps: int) -> Any:
    """top (top - 1) ... (top - steps + 1), as a product."""
    factors = [top - k for k in range(steps)]
    return Mul(*factors) if isinstance(top, Expr) else prod(factors)


def count_unknown(elements: Iterable[Element]) -> int:
    """How many of the elements are polynomials, and not plain integers."""
    return len([element for element in elements if not isinstance(element, int)])


def horner(terms: dict[int, Element], N: int) -> Element:
    """The sum of terms[V] (N)_V."""
    value, lowest = 0, min(terms)
    for V in range(max(terms), lowest - 1, -1):
        value = value * (N - V) + terms.get(V, 0)
    return value * perm(N, lowest)


@dataclass(frozen=True)
class FallingSum:
    """The sum of terms[V] (N)_V / denominator, in the falling factorials of a symbol N. A constant has only V = 0.

    The terms are unique to the value, so that two routes to one value give one expression.
    """

    terms: dict[int, Element]
    denominator: int = 1

    def __mul__(self, other: "FallingSum") -> "FallingSum":
        terms: dict[int, Element] = defaultdict(int)
        for a, c in self.terms.items():
            for b, d in other.terms.items():
                both = c * d
                for j in range(min(a, b) + 1):  # j of the a vertices fall on j of the b
                    terms[a + b - j] += both * (comb(a, j) * comb(b, j) * factorial(j))
        return FallingSum(dict(terms), self.denominator * other.denominator)

    def __sub__(self, other: "FallingSum") -> "FallingSum":
        common = lcm(self.denominator, other.denominator)
        a, b = common // self.denominator, common // other.denominator
        keys = self.terms.keys() | other.terms.keys()
        return FallingSum({V: self.terms.get(V, 0) * a - other.terms.get(V, 0) * b for V in keys}, common)


class Ring:
    """Integer polynomials in up to `capacity` values that are not rational, which it treats as unknowns.

    A value is never multiplied out, so a result keeps the user's own expressions, and their number has no limit.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.unknowns: dict[Expr, int] = {}

    @cached_property
    def polynomials(self) -> fmpz_mpoly_ctx:
        return fmpz_mpoly_ctx.get(("t", self.capacity), "lex")

    def embed(self, values: Iterable[Expr]) -> tuple[list[Element], int]:
        """The values, as elements over one common denominator."""
        parts = [value.as_coeff_Mul(rational=True) for value in values]
        denominator = lcm(*(c.q for c, _ in parts))
        return [c.p * (denominator // c.q) * self._unknown(rest) for c, rest in parts], denominator

    def _unknown(self, value: Expr) -> Element:
        if value == 1:
            return 1
        number = self.unknowns.setdefault(value, len(self.unknowns))
        return self.polynomials.gen(number)

    def powers(self, value: Expr, exponents: Sequence[int]) -> tuple[dict[int, Element], int]:
        """Some powers of a value, over one common denominator. Even powers of a square root stay rational."""
        period = _period(value)
        (base,), below = self.embed([value**period])
        remainders, scale = self.embed(value**r for r in range(period))
        top = max(exponents, default=0) // period
        powers = {}
        for exponent in exponents:
            periods, remainder = divmod(exponent, period)
            powers[exponent] = remainders[remainder] * base**periods * below ** (top - periods)
        return powers, scale * below**top

    def expression(self, falling_sum: FallingSum, N: Expr) -> Expr:
        """Write a value as its common factors times a sum over falling factorials."""
        terms = {V: c for V, c in falling_sum.terms.items() if c}
        if not terms:
            return Integer(0)
        lowest = min(terms)
        if all(isinstance(c, int) for c in terms.values()):
            content = gcd(*terms.values())
            common, cofactors = Integer(1), {V: Integer(c // content) for V, c in terms.items()}
        else:
            zero = self.polynomials.constant(0)
            content, common, cofactors = self._factor({V: zero + c for V, c in terms.items()})
        linear = [N - k for k in range(max(terms))]
        rest = Add(*(Mul(c, *linear[lowest:V]) for V, c in cofactors.items()))
        result = Mul(Rational(content, falling_sum.denominator), common, *linear[:lowest], rest)
        surds = self.unknowns and result.is_number and not any(value.has(Add) for value in self.unknowns)
        if surds:
            return sympy.expand(result)
        return merge_powers(result) if any(map(has_symbolic_power, self.unknowns)) else result

    def _factor(self, terms: dict[int, fmpz_mpoly]) -> tuple[int, Expr, dict[int, Expr]]:
        """The integer and the polynomial that divide every term, and what is left of each."""
        divisor = reduce(fmpz_mpoly.gcd, (c.term_content() for c in terms.values()))  # a monomial
        content = int(divisor.leading_coefficient())
        monomial = self._nested(divisor / content)
        terms = {V: c / divisor for V, c in terms.items()}
        if not self._is_small(list(terms.values())):
            return content, monomial, {V: self._nested(c) for V, c in terms.items()}
        common = reduce(fmpz_mpoly.gcd, terms.values())
        return content, monomial * self._factored(common), {V: self._factored(c / common) for V, c in terms.items()}

    def _is_small(self, polynomials: Sequence[fmpz_mpoly]) -> bool:
        return (
            sum(map(len, polynomials)) <= _MOST_TERMS
            and len(self.unknowns) <= _MOST_UNKNOWNS
            and not all(value.is_number for value in self.unknowns)
            and all(p.total_degree() <= _MOST_DEGREE and max(map(abs, p.coeffs())) <= _LARGEST for p in polynomials)
        )

    def _factored(self, polynomial: fmpz_mpoly) -> Expr:
        # Over the integers, python-flint 0.9 overflows as it sorts factors with large coefficients.
        rationals = fmpq_mpoly_ctx.from_context(self.polynomials)
        constant, factors = rationals.from_dict(polynomial.to_dict()).factor()  # primitive, with integer coefficients
        return Mul(Integer(int(constant)), *(self._nested(factor) ** int(k) for factor, k in factors))

    def _nested(self, polynomial: fmpz_mpoly | fmpq_mpoly) -> Expr:
        """A polynomial, collected in the powers of the first unknown."""
        first, *others = self.unknowns or [Integer(1)]
        groups = defaultdict(list)
        for (k, *exponents), c in polynomial.terms():
            powers = [value ** int(j) for value, j in zip(others, exponents, strict=False) if j]
            groups[int(k)].append((Integer(int(c)), powers))
        add = sum_of_monomials if all(value.is_Symbol for value in others) else _sum_of_products
        return Add(*(first**k * add(group) for k, group in groups.items()))


def _period(value: Expr) -> int:
    """2 for the square root of a rational, 4 for a fourth root, and 1 for anything else."""
    if value.is_number and not value.is_Rational:
        for period in (2, 4):
            if (value**period).is_Rational:
                return period
    return 1


def _sum_of_products(terms: Sequence[tuple[Expr, Sequence[Expr]]]) -> Expr:
    return Add(*(c * Mul(*factors) for c, factors in terms))


def sum_of_monomials(terms: Sequence[tuple[Expr, Sequence[Expr]]]) -> Expr:
    """What Add and Mul would make of distinct monomials in symbols, without their costly search for simplifications."""
    in_order = cmp_to_key(Expr.compare)
    rank = {factor: k for k, factor in enumerate(sorted({f for _, factors in terms for f in factors}, key=in_order))}
    constant = [c for c, factors in terms if not factors]
    # sympy's own comparison is slow, so a plain key first brings the terms nearly into its order.
    keyed = []
    for c, factors in terms:
        if factors:
            factors = sorted(factors, key=rank.__getitem__)
            arguments = factors if c == 1 else [c, *factors]
            key = len(arguments), c == 1, not c.is_Integer, c.p, c.q, [rank[factor] for factor in factors]
            keyed.append((key, Mul._from_args(arguments, is_commutative=True)))
    products = [product for _, product in sorted(keyed, key=itemgetter(0))]
    return Add._from_args(constant + sorted(products, key=in_order), is_commutative=True)
