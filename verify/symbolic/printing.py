"""LaTeX for exact results."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import inf
from typing import Any

from sympy import Expr, FallingFactorial, Mul, Symbol, fraction, ordered
from sympy.printing.latex import LatexPrinter

from estimators.core.inputs import integer

from .algebra import exact
from .falling_sums import over_overlaps

Pieces = list[str]  # of a formula; a line may end after any of them

_NAMES = {"lam": r"\lambda", "snr": r"\mathrm{snr}"}
_SIZE = re.compile(r"[nN](_.+|\d*)|[mM]")  # not m4 or m_4, which are moments
_SIZE_OF_A_SORT = re.compile(r"n_([A-Za-z]{2,})")
_TOKEN = re.compile(r"\\[A-Za-z]+|\S")
_TAKES_NO_ROOM = {r"\left", r"\right", r"\bigl", r"\bigr", r"\frac", r"\mathrm", "{", "}", "^", "_"}


class _Falling(Symbol):
    """A falling factorial, held as its own LaTeX so that nothing multiplies it out."""


class _Printer(LatexPrinter):
    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        written = _NAMES.get(symbol.name) or super()._print_Symbol(symbol, style)
        if (sort := _SIZE_OF_A_SORT.fullmatch(symbol.name)) and "\\" not in written:  # a word, and no Greek letter
            return rf"n_{{\mathrm{{{sort[1]}}}}}"
        return written

    def _print__Falling(self, symbol: _Falling) -> str:
        return symbol.name


@contextmanager
def every_digit() -> Iterator[None]:
    """Lift Python's limit on the digits that it prints, since exact moments run to many thousands."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def latex(
    expression: Any, *, overlaps: bool = False, sizes: Any = None, roots: Any = None, width: int | None = None
) -> str:
    r"""LaTeX in which each run of factors n (n - 1) ... (n - k + 1) of a size n is the falling factorial (n)_k.

    Parameters
    ----------
    expression : sympy.Expr or number
        An exact result. The symbol lam is written as the Greek letter.
    overlaps : bool, default False
        Whether to write it as a sum over v of a factored coefficient times (n - roots)_v, with one such factor for each
        size. The powers of n that come of a parameter such as a / n stay in the coefficients; keep a
        symbolic, since with a number for it they cannot be told from the counts. Any other denominator that holds a
        size divides the whole sum.
    sizes : symbol or name, or several, optional
        The symbols that count vertices. By default they are those named n, N, m or M, or like n_row or n1; and if there
        are none of those, the ones declared to be integers.
    roots : int or dict, optional
        For `overlaps`, the number of roots, or {size: number}. By default it is the number that gives the fewest terms.
    width : int, optional
        Break the formula into lines of about so many printed characters, in amsmath's `aligned`. 55 suits a page.

    Returns
    -------
    str
        The formula, without dollars around it.

    Examples
    --------
    >>> n, lam = Symbol("n"), Symbol("lam")
    >>> print(latex(lam**4 * (n - 2) * (n - 3) * (n - 4)))
    \lambda^{4} (n - 2)_{3}
    >>> print(latex(n * (n - 1) * (lam * n - 2 * lam + 3), overlaps=True))
    \lambda (n)_{3} + 3 (n)_{2}
    """
    expression = exact("the expression", expression)
    sizes = _sizes(expression, sizes)
    if roots is not None and not overlaps:
        raise ValueError("roots says how to write a sum over overlaps, so it needs overlaps=True")
    room = inf if width is None else integer("width", width)
    with every_digit():
        if overlaps and sizes:
            pieces = _sum_over_overlaps(expression, sizes, _roots(roots, sizes), room)
        else:
            pieces = _pieces(_with_falling_factorials(expression, sizes), room)
    return _in_lines(pieces, room)


def _sizes(expression: Expr, named: Any) -> list[Symbol]:
    symbols = [symbol for symbol in ordered(expression.free_symbols) if symbol.is_Symbol]
    if named is None:
        return [s for s in symbols if _SIZE.fullmatch(s.name)] or [s for s in symbols if s.is_integer]
    several = list(named) if isinstance(named, Iterable) and not isinstance(named, str) else [named]
    if not all(isinstance(size, str | Symbol) for size in several):
        raise ValueError(f"sizes must be symbols or their names, not {named!r}")
    return [symbol for name in dict.fromkeys(map(str, several)) for symbol in symbols if symbol.name == name]


def _roots(roots: Any, sizes: list[Symbol]) -> int | dict[Symbol, int] | None:
    if not isinstance(roots, Mapping):
        return None if roots is None else integer("roots", roots, minimum=0)
    by_name = {size.name: size for size in sizes}
    if unknown := [size for size in roots if str(size) not in by_name]:
        raise ValueError(f"roots names {unknown[0]}, but the sizes in the expression are {sizes}")
    return {by_name[str(size)]: integer("roots", count, minimum=0) for size, count in roots.items()}


def _written(expression: Any) -> str:
    return _Printer().doprint(expression)


def _falling(top: Expr, steps: Any) -> _Falling:
    return _Falling(f"({_written(top)})_{{{_written(steps)}}}")


def _with_falling_factorials(expression: Expr, sizes: Collection[Symbol]) -> Expr:
    if isinstance(expression, FallingFactorial):
        return _falling(*expression.args)
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow) or expression.is_number:
        return expression
    if not expression.is_Mul:
        return expression.func(*(_with_falling_factorials(part, sizes) for part in expression.args))
    shifts: dict[tuple[Expr, int], Counter[int]] = defaultdict(Counter)
    factors = []
    for factor in expression.args:
        base, power = factor.as_base_exp()
        shift, variable = base.as_coeff_Add()
        if power.is_Integer and shift.is_Integer and shift <= 0 and variable in sizes:
            shifts[variable, 1 if power > 0 else -1][int(shift)] += abs(int(power))
        else:
            factors.append(_with_falling_factorials(factor, sizes))
    for (variable, sign), powers in shifts.items():
        while powers := +powers:  # the plus drops the factors that are used up
            top = max(powers)
            steps = next(k for k in range(1, len(powers) + 1) if top - k not in powers)
            power = min(powers[top - k] for k in range(steps))
            powers.subtract({top - k: power for k in range(steps)})
            run = _falling(variable + top, steps) if steps > 1 else variable + top
            factors.append(run ** (sign * power))
    return Mul(*factors)


def _sum_over_overlaps(expression: Expr, sizes: list[Symbol], roots: Any, room: float) -> Pieces:
    total = over_overlaps(expression, sizes, roots)
    terms = []
    for counts, coefficient in total.coefficients.items():
        tops = [size - count for size, count in zip(sizes, total.roots, strict=True)]
        placements = " ".join(_falling(top, v).name for top, v in zip(tops, counts, strict=True) if v)
        is_negative, coefficient = _sign_and_rest(coefficient)
        if coefficient == 1 and placements:
            pieces = [placements]
        else:
            *pieces, last = _factor(coefficient, room - _length(placements))
            pieces.append(f"{last} {placements}".rstrip())
        terms.append((is_negative, pieces))
    above = _signed_sum(terms) or ["0"]
    if total.denominator == 1:
        return above
    below = _with_falling_factorials(total.denominator, sizes)
    if max(_length(" ".join(above)), _length(_written(below))) <= room:
        return [rf"\frac{{{' '.join(above)}}}{{{_written(below)}}}"]
    return _divided(_bracketed(above), below, room)


def _sign_and_rest(term: Expr) -> tuple[bool, Expr]:
    """Whether a term is written with a minus in front, and what follows that."""
    constant, rest = term.as_coeff_Mul()
    if constant >= 0:
        return False, term
    if rest.is_Add and not constant.is_Integer:
        return True, Mul(-constant, rest, evaluate=False)  # which keeps (a + b) / 2 one fraction
    return True, -constant * rest


def _signed_sum(terms: Iterable[tuple[bool, Pieces]]) -> Pieces:
    pieces: Pieces = []
    for is_negative, (first, *others) in terms:
        sign = "- " if is_negative else "+ " if pieces else ""
        pieces += [sign + first, *others]
    return pieces


def _pieces(expression: Expr, room: float) -> Pieces:
    r"""A formula, taken apart only as far as the room requires. No line may end inside \left( or \frac."""
    whole = _written(expression)
    if room == inf or _length(whole) <= room:
        return [whole]
    if expression.is_Add:
        terms = map(_sign_and_rest, expression.as_ordered_terms())
        return _signed_sum((is_negative, _factor(term, room)) for is_negative, term in terms)
    if expression.is_Pow and (expression.base.is_Add or expression.base.is_Mul):
        return _bracketed(_pieces(expression.base, room), power=expression.exp)
    if expression.is_Mul:
        is_negative, rest = _sign_and_rest(expression)
        above, below = fraction(rest, exact=True)
        return _signed_sum([(is_negative, _divided(_product(above, room), below, room))])
    return [whole]


def _factor(expression: Expr, room: float) -> Pieces:
    """A formula, in brackets if it is a sum."""
    pieces = _pieces(expression, room)
    if not expression.is_Add:
        return pieces
    return [rf"\left({pieces[0]}\right)"] if len(pieces) == 1 else _bracketed(pieces)


def _product(expression: Expr, room: float) -> Pieces:
    pieces: Pieces = []
    for factor in expression.as_ordered_factors():
        first, *others = _factor(factor, room)
        if not pieces:
            pieces = [first]
        elif first[0].isdigit() or _length(pieces[-1]) + _length(first) > room:
            pieces.append(rf"\times {first}")
        else:
            pieces[-1] += f" {first}"
        pieces += others
    return pieces


def _divided(above: Pieces, below: Expr, room: float) -> Pieces:
    """A quotient that is too long for one fraction."""
    if below == 1:
        return above
    if _length(_written(below)) <= room / 2:
        times = r" \cdot " if above[0][0].isdigit() else " "
        return [rf"\frac{{1}}{{{_written(below)}}}{times}{above[0]}", *above[1:]]
    base, power = below.as_base_exp()
    first, *others = _bracketed(_pieces(base, room), -power)
    return [*above, rf"\times {first}", *others]


def _bracketed(pieces: Pieces, power: Any = 1) -> Pieces:
    pieces = [rf"\bigl({pieces[0]}", *pieces[1:]]
    pieces[-1] += r"\bigr)" if power == 1 else rf"\bigr)^{{{_written(power)}}}"
    return pieces


def _length(formula: str) -> int:
    """About how many characters a formula prints as. It overrates fractions, and so errs toward short lines."""
    printed = [token for token in _TOKEN.findall(formula) if token not in _TAKES_NO_ROOM]
    return len(printed) + printed.count("+") + printed.count("-")  # a sign has space around it


def _in_lines(pieces: Pieces, room: float) -> str:
    lines = pieces[:1]
    for piece in pieces[1:]:
        if _length(f"{lines[-1]} {piece}") <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    if len(lines) == 1:
        return lines[0]
    return "\\begin{aligned}\n& " + " \\\\\n&\\quad {} ".join(lines) + "\n\\end{aligned}"
