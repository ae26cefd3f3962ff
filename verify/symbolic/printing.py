"""LaTeX for exact results."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sympy import Expr, FallingFactorial, Mul, Symbol
from sympy.printing.latex import LatexPrinter

from .algebra import exact

_NAMES = {"lam": r"\lambda", "snr": r"\mathrm{snr}"}


class _Falling(Symbol):
    """A falling factorial, held as its own LaTeX so that nothing multiplies it out."""


class _Printer(LatexPrinter):
    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        return _NAMES.get(symbol.name) or super()._print_Symbol(symbol, style)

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


def latex(expression: Any) -> str:
    r"""LaTeX in which each run of factors a (a - 1) ... (a - k + 1) is the falling factorial (a)_k.

    Parameters
    ----------
    expression : sympy.Expr or number
        An exact result. The symbol lam is written as the Greek letter.

    Returns
    -------
    str
        The formula, without dollars around it.

    Examples
    --------
    >>> n, lam = Symbol("n"), Symbol("lam")
    >>> print(latex(lam**4 * (n - 2) * (n - 3) * (n - 4)))
    \lambda^{4} (n - 2)_{3}
    """
    with every_digit():
        return _Printer().doprint(_with_falling_factorials(exact("the expression", expression)))


def _falling(top: Expr, steps: Any) -> _Falling:
    return _Falling(f"({latex(top)})_{{{latex(steps)}}}")


def _with_falling_factorials(expression: Expr) -> Expr:
    if isinstance(expression, FallingFactorial):
        return _falling(*expression.args)
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow) or expression.is_number:
        return expression
    if not expression.is_Mul:
        return expression.func(*map(_with_falling_factorials, expression.args))
    shifts: dict[tuple[Expr, int], Counter[int]] = defaultdict(Counter)
    factors = []
    for factor in expression.args:
        base, power = factor.as_base_exp()
        shift, variable = base.as_coeff_Add()
        if power.is_Integer and shift.is_Integer and shift <= 0 and variable.is_Symbol:
            shifts[variable, 1 if power > 0 else -1][int(shift)] += abs(int(power))
        else:
            factors.append(_with_falling_factorials(factor))
    for (variable, sign), powers in shifts.items():
        while powers := +powers:  # the plus drops the factors that are used up
            top = max(powers)
            steps = next(k for k in range(1, len(powers) + 1) if top - k not in powers)
            power = min(powers[top - k] for k in range(steps))
            powers.subtract({top - k: power for k in range(steps)})
            run = _falling(variable + top, steps) if steps > 1 else variable + top
            factors.append(run ** (sign * power))
    return Mul(*factors)
