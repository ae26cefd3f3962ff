"""An axis: from values to places on the page, with round ticks."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

import numpy as np

from estimators.core.inputs import Array

from .wording import number


@dataclass(frozen=True)
class Scale:
    low: float  # the ends of the axis; their logarithms if `log`
    high: float
    log: bool
    ticks: tuple[tuple[float, str], ...]

    @classmethod
    def around(cls, values: Array, log: bool, most_ticks: int = 6) -> "Scale":
        """An axis a little wider than the `values` that it can show."""
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        values = np.clip(values, -1e300, 1e300) if len(values) else np.ones(1)
        least, most = float(values.min()), float(values.max())
        low, high = (log10(least), log10(most)) if log else (least, most)
        if high - low <= max(1e-12 * max(abs(low), abs(high), log), 1e-300):
            reach = 1.0 if log else abs(low) / 2 or 1.0
            return cls(low - reach, high + reach, log, ((least, number(least, 4)),))
        low, high = low - (high - low) / 25, high + (high - low) / 25
        whole = bool((values % 1 == 0).all()) and most > 1
        if not log:
            ticks = _round_numbers(low, high, most_ticks, whole)
        elif floor(high) - ceil(low) >= 2:
            ticks = [10.0**power for power in _round_numbers(low, high, most_ticks, True) if abs(power) < 308]
        else:
            ticks = [
                m * 10.0**p for p in range(floor(low), ceil(high)) for m in (1, 2, 5) if low <= log10(m) + p <= high
            ]
            ticks = ticks if len(ticks) > 2 else _round_numbers(10**low, 10**high, most_ticks - 1, whole)
        return cls(low, high, log, tuple(zip(ticks, _labels(ticks), strict=True)))

    def place(self, values: Any, start: float, end: float) -> Any:
        """Where the values fall between the coordinates `start` and `end`; those beyond the axis, on its end."""
        values = np.log10(np.maximum(values, 1e-320)) if self.log else np.asarray(values)
        return start + (end - start) * (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)


def _round_numbers(low: float, high: float, most: int, whole: bool) -> list[float]:
    unit = 10.0 ** floor(log10((high - low) / most))
    step = max(next(m * unit for m in (1, 2, 5, 10, 20) if (high - low) / (m * unit) <= most), float(whole))
    return [k * step for k in range(ceil(low / step), floor(high / step) + 1)]


def _labels(ticks: list[float]) -> list[str]:
    """The shortest labels that are true to the ticks."""
    slack = 1e-2 * min(np.diff(ticks), default=0)
    for digits in range(4, 17):
        if all(abs(float(f"{tick:.{digits}g}") - tick) <= max(slack, 1e-15 * abs(tick)) for tick in ticks):
            break
    return [number(tick, digits) for tick in ticks]
