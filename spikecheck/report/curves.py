"""What the page's charts and the image files share: which points of a series can be drawn, and in which style."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from estimators.core.inputs import Array

Plain = Mapping[str, Any]

# Told apart under the common kinds of color blindness; the markers repeat the distinction without color.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#b8539a", "#c78a00", "#3aa0d8", "#6f4fc4", "#8c5a3c", "#6b8e23", "#555e68")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
MOST_MARKERS = 30  # on a line; beyond it they would hide the line
_BAND_OPACITY, _FADING = 0.2, 0.8  # k bands have the opacity 0.2 / k^0.8 each; chosen by eye


@dataclass(frozen=True)
class Curve:
    """A series in floats, with NaN wherever the axes cannot show a value."""

    label: str
    style: int
    x: Array
    y: Array
    low: Array | None = None
    high: Array | None = None
    dashed: bool = False
    points: bool = False

    @property
    def color(self) -> int:
        return self.style % len(COLORS)

    @property
    def marker(self) -> str:
        return MARKERS[self.style % len(MARKERS)]

    @property
    def joined(self) -> bool:
        return not self.points and len(self.x) > 1

    @property
    def marked(self) -> bool:
        return not self.joined or (not self.dashed and len(self.x) <= MOST_MARKERS)

    @property
    def banded(self) -> bool:
        """Whether the intervals are a band along the line, or else a bar at each point."""
        return self.joined and len(self.x) > 2


def curves(figure: Plain) -> list[list[Curve]]:
    """The curves of each panel. A label has one style in the whole figure, if the colors suffice for that."""
    labels = [[series["label"] for series in panel["series"]] for panel in figure["panels"]]
    everywhere = list(dict.fromkeys(chain(*labels)))
    common = len(everywhere) <= len(COLORS) or _alike(labels)
    panels = []
    for panel, own in zip(figure["panels"], labels, strict=True):
        styles = everywhere if common else own
        panels.append([_curve(series, styles.index(series["label"]), panel) for series in panel["series"]])
    return panels


def showable(values: Array, log: bool) -> Array:
    """Which values an axis can show."""
    return np.isfinite(values) & (values > 0) if log else np.isfinite(values)


def shade(panel: list[Curve]) -> float:
    """The opacity of a band: the more of them overlap, the fainter each one."""
    bands = [curve for curve in panel if curve.low is not None]
    return round(_BAND_OPACITY / max(len(bands), 1) ** _FADING, 3)


def share_a_legend(panels: list[list[Curve]]) -> bool:
    """Whether the panels compare much the same things, so that one legend serves them all."""
    return _alike([[curve.label for curve in panel] for panel in panels])


def _alike(labels: list[list[str]]) -> bool:
    """Whether each panel has more than half of all the labels."""
    everywhere = set(chain(*labels))
    return all(len(own) > len(everywhere) / 2 for own in labels)


def _curve(series: Plain, style: int, panel: Plain) -> Curve:
    def drawable(values: Any, log: bool) -> Array:
        numbers = np.array(values, dtype=float)  # results.json spells out "inf" and "nan"
        return np.where(showable(numbers, log), numbers, np.nan)

    x, y = drawable(series["x"], panel["log_x"]), drawable(series["y"], panel["log_y"])
    low = high = None
    if series["low"] is not None and series["high"] is not None:
        low, high = drawable(series["low"], log=False), drawable(series["high"], panel["log_y"])
    dashed, points = series["dashed"], series.get("points", False)
    return Curve(series["label"], style=style, x=x, y=y, low=low, high=high, dashed=dashed, points=points)
