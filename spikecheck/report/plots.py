"""A figure as an image file, drawn by matplotlib."""

from collections.abc import Callable
from math import ceil, sqrt
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator

from .curves import COLORS, Curve, Plain, curves, shade, share_a_legend

# Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_MOST_VECTOR_POINTS = 5000  # more are drawn as pixels, to keep an SVG or a PDF small
_DPI = 160

# Sizes are chosen by eye for the type below. These are in inches.
_PANEL_WIDTH, _PANEL_HEIGHT, _LEAST_WIDTH = 4.3, 3.2, 5.5
_TITLE_HEIGHT = 0.8
_LEGEND_SAMPLE, _LEGEND_LETTER = 0.7, 0.07
_MOST_IN_A_ROW = 3  # panels; more form a square
# Where text wraps, in characters.
_TITLE_AN_INCH, _CAPTION_AN_INCH = 9, 15
_PANEL_TITLE, _AXIS_TITLE, _LABEL = 48, 60, 32
# Many points get thinner lines, and smaller and fainter markers.
_MOST_ON_A_THICK_LINE, _MOST_OPAQUE = 300, 500
_LEAST_MARKER, _LARGEST_MARKER, _MARKER_BUDGET = 1.8, 5.5, 40  # k markers have the size 40 / sqrt(k), in points
_MOST_TICKS = 6

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#6b7280",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "legend.edgecolor": "#e8eaed",
    "agg.path.chunksize": 10_000,
    "svg.hashsalt": "spikecheck",
    "pdf.fonttype": 42,
}


def save(figure: Plain, path: str | Path) -> None:
    """Write the plain form of a `verify.harness.Figure` as PNG, SVG or PDF, by the suffix of `path`."""
    if not figure["panels"]:
        raise ValueError(f"the figure {figure['title']!r} has no panel to draw")
    save_drawing(lambda: _draw(figure), path)


def save_drawing(draw: Callable[[], Figure], path: str | Path) -> None:
    """Write what `draw` makes, in the style of all figures."""
    suffix = Path(path).suffix.lower()
    if suffix not in _METADATA:
        raise ValueError(f"cannot draw {Path(path).name}: the name must end in {', '.join(_METADATA)}")
    with matplotlib.style.context(["default", _STYLE]):
        draw().savefig(path, format=suffix[1:], dpi=_DPI, metadata=_METADATA[suffix])


def _draw(figure: Plain) -> Figure:
    panels = curves(figure)
    columns = len(panels) if len(panels) <= _MOST_IN_A_ROW else ceil(sqrt(len(panels)))
    rows = ceil(len(panels) / columns)
    shared = share_a_legend(panels)
    legend = {curve.label: curve for panel in panels for curve in panel if curve.label} if shared else {}
    width = max(_PANEL_WIDTH * columns, _LEAST_WIDTH)
    legend_width = _LEGEND_SAMPLE + _LEGEND_LETTER * min(max(map(len, legend)), _LABEL) if legend else 0
    canvas = Figure((width + legend_width, _PANEL_HEIGHT * rows + _TITLE_HEIGHT), layout="constrained")
    canvas.suptitle(_literal(figure["title"], int(_TITLE_AN_INCH * width)), fontsize=12, fontweight="bold")
    canvas.supxlabel(_literal(figure["caption"], int(_CAPTION_AN_INCH * width)), fontsize=8.5, color="#4b5563")
    for number, (panel, drawn) in enumerate(zip(figure["panels"], panels, strict=True), 1):
        axes = canvas.add_subplot(rows, columns, number)
        _draw_panel(axes, panel, drawn)
        if not shared and (labeled := [curve for curve in drawn if curve.label]):
            axes.legend(*_legend(labeled), loc="best", fontsize=8)
    if legend:
        canvas.legend(*_legend(list(legend.values())), loc="outside right center")
    return canvas


def _draw_panel(axes: Axes, panel: Plain, drawn: list[Curve]) -> None:
    axes.set_title(_literal(panel["title"], _PANEL_TITLE))
    axes.set(xlabel=_literal(panel["xlabel"]), ylabel=_literal(panel["ylabel"]))
    for curve in drawn:
        _plot(axes, curve, shade(drawn))
    if any(np.isfinite(curve.x + curve.y).any() for curve in drawn):
        axes.set(xscale="log" if panel["log_x"] else "linear", yscale="log" if panel["log_y"] else "linear")
    if panel["log_x"]:
        return
    places = np.unique(np.concatenate([[], *(curve.x[np.isfinite(curve.x)] for curve in drawn)]))
    if len(places) == 1:
        axes.xaxis.set_major_locator(FixedLocator(list(places)))
    else:
        whole = bool((places % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, steps=[1, 2, 5, 10], integer=whole))


def _legend(labeled: list[Curve]) -> tuple[list[Line2D], list[str]]:
    return [_handle(curve) for curve in labeled], [_literal(curve.label, _LABEL) for curve in labeled]


def _literal(text: str, width: int = _AXIS_TITLE) -> str:
    """Wrapped text that matplotlib does not read as mathematics."""
    return fill(text, width).replace("$", r"\$")


def _look(curve: Curve) -> dict[str, Any]:
    stroke = "--" if curve.dashed else "-"
    return {
        "color": COLORS[curve.color],
        "linestyle": stroke if curve.joined else "none",
        "linewidth": 1.2 if curve.dashed or len(curve.x) > _MOST_ON_A_THICK_LINE else 1.7,
        "marker": curve.marker if curve.marked else "none",
        "markeredgewidth": 0,
    }


def _handle(curve: Curve) -> Line2D:
    return Line2D([], [], markersize=_LARGEST_MARKER, **_look(curve))


def _plot(axes: Axes, curve: Curve, opacity: float) -> None:
    count, color = len(curve.x), COLORS[curve.color]
    dense = count > _MOST_VECTOR_POINTS
    if curve.low is not None and curve.high is not None:
        if curve.banded:
            axes.fill_between(curve.x, curve.low, curve.high, color=color, alpha=opacity, linewidth=0, rasterized=dense)
        else:
            axes.vlines(curve.x, curve.low, curve.high, color=color, alpha=0.6, linewidth=1.3, rasterized=dense)
    size = float(np.clip(_MARKER_BUDGET / sqrt(max(count, 1)), _LEAST_MARKER, _LARGEST_MARKER))
    alpha = 0.55 if curve.points and count > _MOST_OPAQUE else 1
    axes.plot(curve.x, curve.y, markersize=size, alpha=alpha, rasterized=dense and curve.points, **_look(curve))
