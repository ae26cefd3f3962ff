"""Numbers as a paper prints them."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

from verify.harness.values import LARGEST_FLOAT

# The harness keeps up to 60 digits of a number, and its exponent may be far beyond a float's.
WIDE = Context(prec=80, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_EXACT_DIGITS = 9  # of an integer or a fraction that can be read at a glance
_FRACTION = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")
_DECIMAL = re.compile(r"≈?(-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,15})?)")


def number(value: float, digits: int = 6) -> str:
    """A float as a paper prints it.

    >>> number(2.5e-7), number(1e12), number(-0.125)
    ('2.5×10⁻⁷', '10¹²', '−0.125')
    """
    return _scientific(f"{value:.{digits}g}")


def _scientific(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.replace("-", "−").replace("inf", "∞")
    if not exponent:
        return mantissa
    return ("" if mantissa == "1" else f"{mantissa}×") + "10" + str(int(exponent)).translate(_RAISED)


def magnitude(item: Any) -> Decimal | None:
    """A value of results.json as a number, if it is a finite one."""
    if isinstance(item, float):
        item = repr(item)
    if not isinstance(item, int | str | Decimal) or isinstance(item, bool):
        return None
    if exact := _FRACTION.fullmatch(str(item)):
        return WIDE.divide(Decimal(exact[1]), Decimal(exact[2] or 1))
    written = _DECIMAL.fullmatch(str(item))
    return Decimal(written[1]) if written else None


def rounded(size: Decimal, digits: int) -> str:
    """A number of any size to so many digits. Its whole part is kept if it is below a million."""
    mantissa, _, exponent = f"{size:.{digits - 1}e}".partition("e")
    if not size:
        return "0"
    if -4 <= int(exponent) < 6:
        return number(float(size), max(digits, int(exponent) + 1))
    return _scientific(f"{float(mantissa):.{digits}g}e{exponent}")


def numeral(item: Any, digits: int) -> str | None:
    """A number of results.json. An exact one stays exact unless it is too long to read, and is then marked with ≈.

    >>> [numeral(item, 3) for item in ("-2/27", 10**12, 2**40, 0.12345, "≈1.50000E+480", "two")]
    ['−2/27', '10¹²', '≈1.1×10¹²', '0.123', '1.5×10⁴⁸⁰', None]
    """
    if (size := magnitude(item)) is None:
        return "∞" if item == "inf" else "−∞" if item == "-inf" else None
    if isinstance(item, float):  # the harness caps its floats
        return ("over " if item == LARGEST_FLOAT else "") + rounded(size, digits)
    text = str(item)
    is_short = _FRACTION.fullmatch(text) and sum(map(str.isdigit, text)) <= _MOST_EXACT_DIGITS
    if is_short and not re.fullmatch(r"10{6,}", text):
        return text.replace("-", "−")
    return ("" if Decimal(f"{size:.{digits - 1}e}") == size else "≈") + rounded(size, digits)
