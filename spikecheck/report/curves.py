"""What the page's charts and the image files share: which points of a series can be drawn, and where."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from estimators.core.inputs import Array

from .styles import MARKERS, Style, name, styles

Plain = Mapping[str, Any]

MOST_MARKERS = 30  # on a line; beyond it they would hide the line
BAND_OPACITY = 0.1  # faint, since bands overlap; it is their outlines that tell them apart
SET_APART = "Curves are moved slightly sideways, so that their intervals do not cover each other."

# Shares of the axis' length, chosen by eye.
_STEP = 1 / 65  # between neighboring bars
_LABEL_ROOM = 1 / 10  # between ticks
_CLUSTER = 0.6  # the most that the bars of a point take of the way to the next point


@dataclass(frozen=True)
class Curve:
    """A series in floats, with NaN wherever the axes cannot show a value."""

    label: str
    style: Style
    x: Array
    y: Array
    low: Array | None = None
    high: Array | None = None
    dashed: bool = False
    points: bool = False
    moved: Array | None = None  # x, set apart from that of other curves

    @property
    def drawn_x(self) -> Array:
        return self.x if self.moved is None else self.moved

    @property
    def marker(self) -> str:
        return MARKERS[self.style.shape]

    @property
    def joined(self) -> bool:
        return not self.points and len(self.x) > 1

    @property
    def marked(self) -> bool:
        return not self.joined or (not self.dashed and len(self.x) <= MOST_MARKERS)

    @property
    def banded(self) -> bool:
        """Whether the intervals are a band along the line, or else a bar at each point."""
        return self.joined and len(self.x) > MOST_MARKERS


def curves(figure: Plain) -> list[list[Curve]]:
    """The curves of each panel."""
    panels = figure["panels"]
    drawn = []
    for panel, own in zip(panels, styles([panel["series"] for panel in panels]), strict=True):
        in_place = [_curve(series, style, panel) for series, style in zip(panel["series"], own, strict=True)]
        drawn.append(_set_apart(in_place, panel["log_x"]))
    return drawn


def showable(values: Array, log: bool) -> Array:
    """Which values an axis can show."""
    return np.isfinite(values) & (values > 0) if log else np.isfinite(values)


def axis_title(panel: Plain, axis: str) -> str:
    """The title of the axis "x" or "y", which says whether it is logarithmic."""
    title = panel[f"{axis}label"]
    if not panel[f"log_{axis}"]:
        return title
    return f"{title} (log scale)" if title else "log scale"


def remark(panels: list[list[Curve]]) -> str:
    """What a caption must add about the way in which these panels are drawn."""
    return SET_APART if any(curve.moved is not None for curve in chain(*panels)) else ""


def true_places(panel: list[Curve], log: bool) -> list[float]:
    """Where the curves that were moved belong, if there is room for a tick at each such place."""
    places = _places([curve for curve in panel if curve.moved is not None], log=False)
    if len(places) == 0:
        return []
    gaps = np.diff(np.log(places) if log else places)
    return places.tolist() if (gaps >= _LABEL_ROOM * np.ptp(_places(panel, log))).all() else []


def share_a_legend(panels: list[list[Curve]]) -> bool:
    """Whether one legend serves all panels: each has more than half of its entries, and no two of those look alike."""
    entries = {curve.label: curve.style for curve in chain(*panels)}
    return len(set(entries.values())) == len(entries) and all(len(panel) > len(entries) / 2 for panel in panels)


def _places(panel: list[Curve], log: bool) -> Array:
    """The distinct values of x in order, or their logarithms."""
    x = np.concatenate([[], *(curve.x for curve in panel)])
    places = np.unique(x[np.isfinite(x)])
    return np.log(places) if log else places


def _set_apart(panel: list[Curve], log: bool) -> list[Curve]:
    """Move the curves with bars sideways, each by a step more than the one before, where bars would coincide."""
    barred = {k: curve for k, curve in enumerate(panel) if curve.low is not None and len(curve.x) <= MOST_MARKERS}
    places = _places(list(barred.values()), log)
    if len(places) == sum(len(_places([curve], log)) for curve in barred.values()):
        return panel
    length = np.ptp(_places(panel, log)) or 1
    step = min(_STEP * length, _CLUSTER * np.diff(places).min(initial=length) / len(barred))
    moved = list(panel)
    for rank, (k, curve) in enumerate(barred.items()):
        shift = step * (rank - (len(barred) - 1) / 2)
        moved[k] = replace(curve, moved=curve.x * np.exp(shift) if log else curve.x + shift)
    return moved


def _curve(series: Plain, style: Style, panel: Plain) -> Curve:
    def drawable(values: Any, log: bool) -> Array:
        numbers = np.array(values, dtype=float)  # results.json spells out "inf" and "nan"
        return np.where(showable(numbers, log), numbers, np.nan)

    x, y = drawable(series["x"], panel["log_x"]), drawable(series["y"], panel["log_y"])
    low = high = None
    if series["low"] is not None and series["high"] is not None:
        low, high = drawable(series["low"], log=False), drawable(series["high"], panel["log_y"])
    dashed, points = series["dashed"], series.get("points", False)
    return Curve(name(series), style=style, x=x, y=y, low=low, high=high, dashed=dashed, points=points)
