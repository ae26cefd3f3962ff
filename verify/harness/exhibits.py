"""What a claim shows beside its evidence. Exhibits are data, drawn by the report, and never affect a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .intervals import interval


class Record:
    """A dataclass that results.json stores field by field."""


@dataclass(frozen=True)
class Note(Record):
    """A remark for the reader, with $mathematics$."""

    text: str


@dataclass(frozen=True)
class Table(Record):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Series(Record):
    """A curve, with an interval at each point if `low` and `high` are given.

    A `dashed` one is a reference line, and one of `points` has markers only.
    """

    label: str
    x: Sequence[Any]
    y: Sequence[Any]
    low: Sequence[Any] | None = None
    high: Sequence[Any] | None = None
    dashed: bool = False
    points: bool = False

    def __post_init__(self) -> None:
        for name in ("x", "y", "low", "high"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, [float(value) for value in values])
                if len(getattr(self, name)) != len(self.x):
                    raise ValueError(f"series {self.label!r}: x and {name} differ in length")

    @classmethod
    def of_means(cls, label: str, x: Iterable[Any], samples: Iterable[Any], *, decimals: int | None = 2) -> "Series":
        """Make the curve of sampled means, with a 95% interval at each point that holds at any sample size.

        Parameters
        ----------
        label : str
            The curve's name in the legend.
        x : iterable of numbers
            The points.
        samples : iterable of array_like
            For each point, independent samples in [0, 1], or booleans. Their number may differ between points.
        decimals : int or None, default 2
            Each sample is read to this many decimals, so that a stored figure is the same on every processor: single
            precision, and iterations below their threshold, leave the later digits of an overlap to rounding errors.
            The interval grows by what that reading can move the mean. None keeps every digit.

        Returns
        -------
        Series
            The means as `y`, and the ends of the intervals as `low` and `high`.

        Examples
        --------
        >>> Series.of_means("PCA", [1, 2], [[0.2, 0.301], [0.5, 0.75, 1]]).y
        [0.25, 0.75]
        """
        points = [_mean_with_interval(some, decimals) for some in samples]
        return cls(
            label,
            list(x),
            y=[mean for mean, _, _ in points],
            low=[low for _, low, _ in points],
            high=[high for _, _, high in points],
        )


def _mean_with_interval(samples: Any, decimals: int | None) -> tuple[float, float, float]:
    samples = np.asanyarray(samples)
    reading_error = 0.0
    if decimals is not None and samples.dtype.kind == "f":  # booleans keep their type, which has a sharper interval
        samples = samples.round(decimals)
        reading_error = 10.0**-decimals / 2
    low, high = interval(samples)
    return float(samples.mean()), max(low - reading_error, 0), min(high + reading_error, 1)


@dataclass(frozen=True)
class Panel(Record):
    title: str
    xlabel: str
    ylabel: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Figure(Record):
    """A `featured` figure is also linked from the report's list of figures."""

    title: str
    caption: str
    panels: Sequence[Panel]
    featured: bool = False
