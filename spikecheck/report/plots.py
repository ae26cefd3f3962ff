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
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from .curves import BAND_OPACITY, MOST_MARKERS, Curve, Plain, axis_title, curves, remark, share_a_legend, true_places
from .styles import COLORS

# Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_MOST_VECTOR_POINTS = 5000  # more are drawn as pixels, to keep an SVG or a PDF small
_DPI = 160

# Sizes are chosen by eye for the type below. These are in inches.
_PANEL_WIDTH, _PANEL_HEIGHT, _LEAST_WIDTH = 4.3, 3.2, 5.5
_TITLE_HEIGHT = 0.8
_LEGEND_SAMPLE, _LEGEND_LETTER, _LEGEND_LINE = 0.8, 0.07, 0.18
_MOST_IN_A_ROW = 3  # panels; more form a square
# Where text wraps, in characters.
_TITLE_AN_INCH, _CAPTION_AN_INCH = 9, 15
_PANEL_TITLE, _AXIS_TITLE, _LABEL = 48, 60, 32
# Many points get thinner lines, and smaller and fainter markers.
_MOST_ON_A_THICK_LINE, _MOST_OPAQUE = 300, 500
_LEAST_MARKER, _LARGEST_MARKER, _MARKER_BUDGET = 1.8, 5.5, 40  # k markers have the size 40 / sqrt(k), in points
_CAP = 3  # at each end of a bar, in points
_MOST_TICKS = 6
# A panel's own legend stands where it can hide no data.
_BELOW_THE_AXES: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.22), "fontsize": 8}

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
    "legend.handlelength": 3,
    "lines.scale_dashes": False,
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
    row_height = _PANEL_HEIGHT + (0 if shared else _LEGEND_LINE * max(map(len, panels)))
    canvas = Figure((width + legend_width, row_height * rows + _TITLE_HEIGHT), layout="constrained")
    canvas.suptitle(_literal(figure["title"], int(_TITLE_AN_INCH * width)), fontsize=12, fontweight="bold")
    caption = f"{figure['caption']} {remark(panels)}"
    canvas.supxlabel(_literal(caption, int(_CAPTION_AN_INCH * width)), fontsize=8.5, color="#4b5563")
    for number, (panel, drawn) in enumerate(zip(figure["panels"], panels, strict=True), 1):
        axes = canvas.add_subplot(rows, columns, number)
        _draw_panel(axes, panel, drawn)
        if not shared and (labeled := [curve for curve in drawn if curve.label]):
            axes.legend(*_legend(labeled), **_BELOW_THE_AXES)
    if legend:
        canvas.legend(*_legend(list(legend.values())), loc="outside right center")
    return canvas


def _draw_panel(axes: Axes, panel: Plain, drawn: list[Curve]) -> None:
    axes.set_title(_literal(panel["title"], _PANEL_TITLE))
    axes.set(xlabel=_literal(axis_title(panel, "x")), ylabel=_literal(axis_title(panel, "y")))
    for curve in drawn:
        _plot(axes, curve)
    if any(np.isfinite(curve.x + curve.y).any() for curve in drawn):
        axes.set(xscale="log" if panel["log_x"] else "linear", yscale="log" if panel["log_y"] else "linear")
    if ticks := true_places(drawn, panel["log_x"]):
        axes.set_xticks(ticks, [f"{tick:.10g}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    if ticks or panel["log_x"]:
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
    style = curve.style
    stroke = (0, style.pattern) if style.pattern else "-"
    return {
        "color": COLORS[style.color],
        "linestyle": stroke if curve.joined else "none",
        "linewidth": 1.2 if curve.dashed or len(curve.x) > _MOST_ON_A_THICK_LINE else 1.7,
        "marker": curve.marker if curve.marked else "none",
        "markerfacecolor": "white" if style.hollow else COLORS[style.color],
        "markeredgewidth": 1 if style.hollow or len(curve.x) <= MOST_MARKERS else 0,
    }


def _handle(curve: Curve) -> Line2D:
    return Line2D([], [], markersize=_LARGEST_MARKER, **_look(curve))


def _plot(axes: Axes, curve: Curve) -> None:
    x, count, color = curve.drawn_x, len(curve.x), COLORS[curve.style.color]
    dense = count > _MOST_VECTOR_POINTS
    if curve.low is not None and curve.high is not None:
        if curve.banded:
            paint: dict[str, Any] = {"facecolor": (color, BAND_OPACITY), "edgecolor": color, "linewidth": 0.5}
            axes.fill_between(x, curve.low, curve.high, rasterized=dense, **paint)
        else:
            axes.vlines(x, curve.low, curve.high, color=color, linewidth=0.8, rasterized=dense)
            for end in (curve.low, curve.high):
                axes.plot(x, end, "_", color=color, markersize=_CAP, markeredgewidth=0.8, rasterized=dense)
    size = float(np.clip(_MARKER_BUDGET / sqrt(max(count, 1)), _LEAST_MARKER, _LARGEST_MARKER))
    alpha = 0.55 if curve.points and count > _MOST_OPAQUE else 1
    axes.plot(x, curve.y, markersize=size, alpha=alpha, rasterized=dense and curve.points, **_look(curve))
