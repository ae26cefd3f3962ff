"""Solves G w = c exactly, for a Gram matrix G that may be singular.

A column that depends on the earlier ones gets the weight 0. If c does not share that dependence, there is no solution.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

from flint import fmpq, fmpq_mat, fmpq_mpoly
from sympy import Add, Expr, Integer, Mul, Rational, default_sort_key, prime, simplify

from estimators.core.limits import afford_steps

from ..planted.ring import Element, Polynomials

_MOST_RADICALS = 8  # the dimension of a field over the rationals
_MICROSECONDS_A_BIT_OPERATION = 5e-4  # of the size^3 * bits that a rational system takes
_MICROSECONDS_A_TERM = 0.05  # of a minor, in one step of elimination, for each row of the minor
_MICROSECONDS_A_WRITTEN_TERM = 300
SYMBOLIC_INSTEAD = "give rational numbers for n and the parameters (with symbols, about 10 templates fit)"


@dataclass(frozen=True)
class Solution:
    value: Expr  # c' w
    weights: Callable[[], list[Expr]]  # w, which can take long to write out


class NoSolution(Exception):
    """Some combination of the columns up to `column` is 0 in G, but not in c."""

    def __init__(self, column: int) -> None:
        self.column = column


def vanishes(value: Expr) -> bool:
    """Whether an expression is 0 for all values of its symbols. One point nearly always shows that it is not."""
    if value.is_Rational:
        return bool(value == 0)
    symbols = sorted(value.free_symbols, key=default_sort_key)
    at_a_point = value.xreplace({symbol: Rational(1, prime(k + 10)) for k, symbol in enumerate(symbols)})
    if at_a_point.is_finite and at_a_point.is_zero is False:
        return False
    return bool(simplify(value) == 0)


def solve(ring: Polynomials, G: Sequence[Sequence[Element]], c: Sequence[Element]) -> Solution:
    radicals = _radicals(list(ring.unknowns))
    return _with_symbols(ring, G, c) if radicals is None else _with_numbers(ring, G, c, radicals)


def _radicals(unknowns: list[Expr]) -> list[Expr] | None:
    """A basis, over the rationals, of the field of these unknowns; or None unless they are a few roots of rationals."""
    if not all(unknown.is_Pow and unknown.base.is_Rational and unknown.exp.is_Rational for unknown in unknowns):
        return None
    radicals = [Integer(1)]
    for radical in radicals:  # which grows meanwhile
        for unknown in unknowns:
            _, multiple = (radical * unknown).as_coeff_Mul(rational=True)
            if multiple not in radicals:
                radicals.append(multiple)
        if len(radicals) > _MOST_RADICALS:
            return None
    return radicals


def _with_numbers(
    ring: Polynomials, G: Sequence[Sequence[Element]], c: Sequence[Element], radicals: list[Expr]
) -> Solution:
    """Each weight has a rational coordinate for each radical, and each equation becomes as many."""
    width = len(radicals)
    size = len(c) * width

    @cache
    def coordinate(powers: tuple[int, ...], k: int) -> tuple[fmpq, int]:
        """A monomial in the unknowns, times radical k, as a multiple of a radical."""
        rational, radical = Mul(radicals[k], *map(pow, ring.unknowns, powers)).as_coeff_Mul(rational=True)
        return fmpq(rational.p, rational.q), radicals.index(radical)

    def coordinates(element: Element, k: int) -> list[fmpq]:
        """Those of an element times radical k."""
        total = [fmpq(0)] * width
        terms = element.terms() if isinstance(element, fmpq_mpoly) else [((), element)]
        for powers, coefficient in terms:
            rational, place = coordinate(tuple(map(int, powers[: len(ring.unknowns)])), k)
            total[place] += coefficient * rational
        return total

    def number(parts: Sequence[fmpq]) -> Expr:
        return Add(*(ring.expanded(part) * radical for part, radical in zip(parts, radicals, strict=True)))

    system = fmpq_mat(size, size + 1)
    for i, row in enumerate(G):
        columns = [coordinates(entry, k) for entry in row for k in range(width)] + [coordinates(c[i], 0)]
        for (j, column), place in product(enumerate(columns), range(width)):
            system[i * width + place, j] = column[place]
    bits = max((system[i, i].height_bits() for i in range(size)), default=0)
    microseconds = _MICROSECONDS_A_BIT_OPERATION * size**3 * bits
    afford_steps(f"solving {size:,} equations exactly", microseconds, "use a lower degree, or simpler fractions")

    reduced, rank = system.rref()
    pivots = [next(j for j in range(i, size + 1) if reduced[i, j] != 0) for i in range(rank)]
    solution = [fmpq(0)] * size
    if size in pivots:
        raise NoSolution(_first_unmatched(system, pivots[:-1]) // width)
    for i, j in enumerate(pivots):
        solution[j] = reduced[i, size]
    value = [fmpq(0)] * width
    for j, weight in enumerate(solution):
        for place, part in enumerate(coordinates(c[j // width], j % width)):
            value[place] += weight * part
    return Solution(number(value), lambda: [number(solution[j : j + width]) for j in range(0, size, width)])


def _first_unmatched(system: fmpq_mat, pivots: list[int]) -> int:
    """The first equation that fails when those of the independent columns hold."""
    size = system.nrows()
    square = fmpq_mat(len(pivots), len(pivots), [system[i, j] for i in pivots for j in pivots])
    weights = square.solve(fmpq_mat(len(pivots), 1, [system[i, size] for i in pivots]))
    return next(
        i for i in range(size) if sum(system[i, j] * weights[k, 0] for k, j in enumerate(pivots)) != system[i, size]
    )


def _with_symbols(ring: Polynomials, G: Sequence[Sequence[Element]], c: Sequence[Element]) -> Solution:
    """Elimination without fractions (Bareiss). In a Gram matrix, a pivot is 0 only if its column is dependent."""
    zero = ring.context.constant(0)
    rows = [[zero + entry for entry in (*row, last)] for row, last in zip(G, c, strict=True)]
    _afford_symbols(rows)
    are_unrelated = all(unknown.is_Symbol for unknown in ring.unknowns)

    def is_zero(element: fmpq_mpoly) -> bool:
        return element == 0 or (not are_unrelated and vanishes(ring.expanded(element)))

    def quotient(above: fmpq_mpoly, below: fmpq_mpoly) -> Expr:
        common = above.gcd(below)
        return ring.expression(above / common) / ring.expression(below / common)

    size, determinant, pivots = len(rows), zero + 1, []
    for k in range(size):
        if is_zero(rows[k][k]):
            if not is_zero(rows[k][size]):
                raise NoSolution(k)
            continue
        for i in range(k + 1, size):  # what is left stays symmetric, so its upper half is enough
            for j in range(i, size + 1):
                rows[i][j] = (rows[k][k] * rows[i][j] - rows[k][i] * rows[k][j]) / determinant
        determinant = rows[k][k]
        pivots.append(k)
    scaled = [zero] * size  # the weights, times the determinant
    for k in reversed(pivots):
        later = sum(rows[k][j] * scaled[j] for j in range(k + 1, size))
        scaled[k] = (determinant * rows[k][size] - later) / rows[k][k]
    value = sum((weight * mean for weight, mean in zip(scaled, c, strict=True)), zero)
    return Solution(quotient(value, determinant), lambda: [quotient(weight, determinant) for weight in scaled])


def _afford_symbols(rows: list[list[fmpq_mpoly]]) -> None:
    """Forecast the length of the determinant from its degree in each unknown."""
    diagonal = [row[k] for k, row in enumerate(rows) if row[k] != 0]
    degrees = [sum(map(int, column)) for column in zip(*(entry.degrees() for entry in diagonal), strict=True)]
    present = sorted(degree + 1 for degree in degrees if degree > 0)
    terms = prod(side / k for k, side in enumerate(present, start=1))  # they fill a simplex, not the box
    terms = min(terms, prod(float(len(entry)) for entry in diagonal) * len(rows))
    microseconds = terms * (_MICROSECONDS_A_TERM * len(rows) ** 4 * len(present) + _MICROSECONDS_A_WRITTEN_TERM)
    afford_steps(f"solving {len(rows)} equations in symbols", microseconds, SYMBOLIC_INSTEAD)
