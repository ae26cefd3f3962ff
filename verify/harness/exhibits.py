"""What a claim shows beside its evidence. Exhibits are data, drawn by the report, and never affect a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .intervals import interval


class Record:
    """A dataclass that results.json stores field by field, but for those that its repr leaves out."""


@dataclass(frozen=True)
class Note(Record):
    """A remark for the reader.

    Parameters
    ----------
    text : str
        The remark, which may hold $mathematics$.

    Examples
    --------
    >>> Note("The bound is tight at $n = 3$.").text
    'The bound is tight at $n = 3$.'
    """

    text: str


@dataclass(frozen=True)
class Table(Record):
    """A table of values.

    Parameters
    ----------
    title : str
        Its heading.
    columns : sequence of str
        The name of each column.
    rows : sequence of sequences
        A value for each column: a number, a formula or a text.

    Examples
    --------
    >>> Table("Squares", ["n", "n²"], [[n, n**2] for n in (2, 3)]).rows
    [[2, 4], [3, 9]]
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Series(Record):
    """A curve in a `Panel`. For a curve of sampled means, see `Series.of_means`.

    Parameters
    ----------
    label : str
        Its name in the legend.
    x, y : sequence of numbers
        Its points, which are stored as floats.
    low, high : sequence of numbers, optional
        The ends of an interval at each point.
    dashed : bool, default False
        Whether it is a reference line.
    points : bool, default False
        Whether it has markers only.
    subject : str, optional
        What it is a curve of. Curves of one subject share a color, which pairs a prediction with its measurement, and
        the legend puts the subject before the label, which may then be empty. A method of `estimators.recover`, such
        as "saw", has the same color and the same plain name in every figure.

    Examples
    --------
    >>> Series("1 − 1/snr²", x=[1, 2], y=[0, 0.75], dashed=True).x
    [1.0, 2.0]
    """

    label: str
    x: Sequence[Any]
    y: Sequence[Any]
    low: Sequence[Any] | None = None
    high: Sequence[Any] | None = None
    dashed: bool = False
    points: bool = False
    subject: str = ""

    def __post_init__(self) -> None:
        for name in ("x", "y", "low", "high"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, [float(value) for value in values])
                if len(getattr(self, name)) != len(self.x):
                    raise ValueError(f"series {self.label!r}: x and {name} differ in length")

    @classmethod
    def of_means(
        cls, label: str, x: Iterable[Any], samples: Iterable[Any], *, decimals: int | None = 2, subject: str = ""
    ) -> "Series":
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
        subject : str, optional
            What it is a curve of, as in `Series`.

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
            subject=subject,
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
    """One pair of axes in a `Figure`.

    Parameters
    ----------
    title : str
        Its heading.
    xlabel, ylabel : str
        The names of the axes.
    series : sequence of Series
        The curves.
    log_x, log_y : bool, default False
        Whether that axis is logarithmic.

    Examples
    --------
    >>> panel = Panel("Growth", "n", "pairs", [Series("exact", [10, 100], [45, 4950])], log_y=True)
    >>> [series.label for series in panel.series]
    ['exact']
    """

    title: str
    xlabel: str
    ylabel: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Figure(Record):
    """Panels under one title and caption.

    Parameters
    ----------
    title : str
        Its heading.
    caption : str
        What is drawn, and from how many samples.
    panels : sequence of Panel
        The panels, in the order in which they are shown.
    featured : bool, default False
        Whether it comes among the first in the report's list of figures.
    lead : int, default 0
        The index of the panel that makes the title's point, which that list shows.

    Examples
    --------
    >>> panel = Panel("Growth", "n", "pairs", [Series("exact", [10, 100], [45, 4950])])
    >>> len(Figure("Pairs", "Exact counts.", [panel]).panels)
    1
    """

    title: str
    caption: str
    panels: Sequence[Panel]
    featured: bool = False
    lead: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.lead, int) or self.lead not in range(max(len(self.panels), 1)):
            raise ValueError(f"figure {self.title!r}: lead must be the index of a panel, from 0, not {self.lead!r}")
