"""The text of `--set`, read as a parameter's value."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from estimators.core.limits import TooLarge

MOST_VALUES = 10_000  # in one list. Each is a case at least, and is written to results.json.
_MOST_DIGITS = 300  # of one number, before or after the point; a float holds no more


def parse(name: str, text: str, like: Any) -> Any:
    """A value of the same type as the default `like`; a tuple is written 3,5,8 or 3..8.

    >>> parse("n", "3..5,1e3", (1,)), parse("snr", "1.1", Fraction(1))
    ((3, 4, 5, 1000), Fraction(11, 10))
    """
    if isinstance(like, tuple):
        return _values(name, text, like[0] if like else 0)
    if isinstance(like, str):
        return text
    number = _number(name, text)
    if isinstance(like, int) and number.denominator != 1:
        raise ValueError(f"--set {name} takes a whole number, not {text!r}")
    return type(like)(number)


def _values(name: str, text: str, like: Any) -> tuple[Any, ...]:
    values: list[Any] = []
    for item in text.split(","):
        if ".." not in item or isinstance(like, str):
            values.append(parse(name, item, like))
            continue
        first, last = (parse(name, end, 0) for end in item.split("..", 1))
        if first > last:
            raise ValueError(f"--set {name}: the range {item} is empty")
        if len(values) + last - first >= MOST_VALUES:
            raise TooLarge(f"{name} lists too many values: give at most {MOST_VALUES:,}")
        values += map(type(like), range(first, last + 1))
    return tuple(values)


def _number(name: str, text: str) -> Fraction:
    try:
        # A Decimal keeps its exponent apart, where a Fraction would spend hours on 1e999999999.
        parts = [Decimal(part) for part in text.split("/", 1)]
        is_short = all(abs(part.adjusted()) < _MOST_DIGITS for part in parts)
        number = Fraction(text) if is_short else None
    except (InvalidOperation, ValueError, ZeroDivisionError):
        raise ValueError(f"--set {name} takes a number, not {text!r}") from None
    if number is None:
        raise TooLarge(f"{name} has too many digits: give fewer than {_MOST_DIGITS}")
    return number
