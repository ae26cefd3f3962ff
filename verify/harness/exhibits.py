"""What a claim shows beside its evidence. Exhibits are data, drawn by the report, and never affect a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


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
