"""An axis: from values to places on the page, with round ticks."""

from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import Any

import numpy as np

from estimators.core.inputs import Array
from verify.harness.values import LARGEST_FLOAT

from .curves import showable
from .numerals import number

_MARGINS = 25  # an axis reaches past its values by one part in so many; chosen by eye
_ONE_VALUE = 1e-12  # values that agree to this relative distance differ by rounding alone
_LEAST_SPAN, _LEAST_POSITIVE, _MOST_DECADES = 1e-300, 1e-320, 308  # near the ends of a float's range
_LABEL_SLACK = 0.01  # of the distance between ticks: an error that the eye cannot see
_LABEL_DIGITS = range(4, 17)  # up to all that a float has
_ROUNDING = 1e-15


@dataclass(frozen=True)
class Scale:
    low: float  # the ends of the axis; their logarithms if `log`
    high: float
    log: bool
    ticks: tuple[tuple[float, str], ...]

    @classmethod
    def around(cls, values: Array, log: bool, most_ticks: int = 6) -> "Scale":
        """An axis a little wider than the `values` that it can show."""
        values = values[showable(values, log)]
        values = np.clip(values, -LARGEST_FLOAT, LARGEST_FLOAT) if len(values) else np.ones(1)
        least, most = float(values.min()), float(values.max())
        low, high = (log10(least), log10(most)) if log else (least, most)
        size = max(abs(low), abs(high), 1 if log else 0)
        if high - low <= max(_ONE_VALUE * size, _LEAST_SPAN):
            reach = 1.0 if log or abs(low) / 2 == 0 else abs(low) / 2
            return cls(low - reach, high + reach, log, ticks=((least, number(least, digits=4)),))
        margin = (high - low) / _MARGINS
        low, high = low - margin, high + margin
        whole = bool((values % 1 == 0).all()) and most > 1
        choose = _logarithmic_ticks if log else _round_numbers
        return cls(low, high, log, ticks=()).with_ticks(choose(low, high, most=most_ticks, whole=whole))

    def with_ticks(self, ticks: list[float]) -> "Scale":
        return replace(self, ticks=tuple(zip(ticks, _labels(ticks), strict=True)))

    def place(self, values: Any, start: float, end: float) -> Any:
        """Where the values fall between the coordinates `start` and `end`; those beyond the axis, on its end."""
        values = np.log10(np.maximum(values, _LEAST_POSITIVE)) if self.log else np.asarray(values)
        return start + (end - start) * (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)


def _logarithmic_ticks(low: float, high: float, *, most: int, whole: bool) -> list[float]:
    """Between 10^low and 10^high: powers of ten, or failing that 1, 2 and 5 times them, or else round numbers."""
    if floor(high) - ceil(low) >= 2:
        powers = _round_numbers(low, high, most=most, whole=True)
        return [10.0**power for power in powers if abs(power) < _MOST_DECADES]
    powers = list(range(floor(low), ceil(high)))
    ticks = [m * 10.0**power for power in powers for m in (1, 2, 5) if low <= log10(m) + power <= high]
    if len(ticks) > 2:
        return ticks
    return _round_numbers(10**low, 10**high, most=most - 1, whole=whole)


def _round_numbers(low: float, high: float, *, most: int, whole: bool) -> list[float]:
    unit = 10.0 ** floor(log10((high - low) / most))
    steps = (m * unit for m in (1, 2, 5, 10, 20))
    step = next(step for step in steps if (high - low) / step <= most)
    if whole:
        step = max(step, 1.0)
    return [k * step for k in range(ceil(low / step), floor(high / step) + 1)]


def _labels(ticks: list[float]) -> list[str]:
    """The shortest labels that are true to the ticks."""
    slack = _LABEL_SLACK * min(np.diff(ticks), default=0)
    for digits in _LABEL_DIGITS:
        if all(abs(float(f"{tick:.{digits}g}") - tick) <= max(slack, _ROUNDING * abs(tick)) for tick in ticks):
            break
    return [number(tick, digits) for tick in ticks]
