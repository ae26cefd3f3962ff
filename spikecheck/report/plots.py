"""A figure as an image file, drawn by matplotlib."""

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
_MOST_VECTOR_POINTS = 5000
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
    suffix = Path(path).suffix.lower()
    if suffix not in _METADATA:
        raise ValueError(f"cannot draw {Path(path).name}: the name must end in {', '.join(_METADATA)}")
    if not figure["panels"]:
        raise ValueError(f"the figure {figure['title']!r} has no panel to draw")
    with matplotlib.style.context(["default", _STYLE]):
        _draw(figure).savefig(path, format=suffix[1:], dpi=160, metadata=_METADATA[suffix])


def _draw(figure: Plain) -> Figure:
    panels = curves(figure)
    columns = len(panels) if len(panels) <= 3 else ceil(sqrt(len(panels)))
    rows, shared = ceil(len(panels) / columns), share_a_legend(panels)
    width = max(4.3 * columns, 5.5)
    legend = {c.label: _handle(c) for panel in panels for c in panel if c.label and shared}
    longest = max(map(len, legend), default=0)
    canvas = Figure((width + bool(legend) * (0.7 + 0.07 * min(longest, 32)), 3.2 * rows + 0.8), layout="constrained")
    canvas.suptitle(_literal(figure["title"], int(9 * width)), fontsize=12, fontweight="bold")
    canvas.supxlabel(_literal(figure["caption"], int(15 * width)), fontsize=8.5, color="#4b5563")
    for number, (panel, drawn) in enumerate(zip(figure["panels"], panels, strict=True), 1):
        axes = canvas.add_subplot(rows, columns, number)
        axes.set(title=_literal(panel["title"], 48), xlabel=_literal(panel["xlabel"]), ylabel=_literal(panel["ylabel"]))
        for curve in drawn:
            _plot(axes, curve, shade(drawn))
        if any(np.isfinite(curve.x + curve.y).any() for curve in drawn):
            axes.set(xscale="log" if panel["log_x"] else "linear", yscale="log" if panel["log_y"] else "linear")
        if not panel["log_x"]:
            places = np.unique(np.concatenate([[], *(curve.x[np.isfinite(curve.x)] for curve in drawn)]))
            whole = bool((places % 1 == 0).all())
            axes.xaxis.set_major_locator(
                FixedLocator(list(places)) if len(places) == 1 else MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole)
            )
        if not shared and (labeled := [curve for curve in drawn if curve.label]):
            axes.legend(
                [_handle(curve) for curve in labeled],
                [_literal(curve.label, 32) for curve in labeled],
                loc="best",
                fontsize=8,
            )
    if legend:
        canvas.legend(list(legend.values()), [_literal(label, 32) for label in legend], loc="outside right center")
    return canvas


def _literal(text: str, width: int = 60) -> str:
    """Wrapped text that matplotlib does not read as mathematics."""
    return fill(text, width).replace("$", r"\$")


def _look(curve: Curve) -> dict[str, Any]:
    return {
        "color": COLORS[curve.color],
        "linestyle": "none" if not curve.joined else "--" if curve.dashed else "-",
        "linewidth": 1.2 if curve.dashed or len(curve.x) > 300 else 1.7,
        "marker": curve.marker if curve.marked else "none",
        "markeredgewidth": 0,
    }


def _handle(curve: Curve) -> Line2D:
    return Line2D([], [], markersize=5.5, **_look(curve))


def _plot(axes: Axes, curve: Curve, opacity: float) -> None:
    count, color = len(curve.x), COLORS[curve.color]
    dense = count > _MOST_VECTOR_POINTS
    if curve.low is not None and curve.high is not None:
        if curve.banded:
            axes.fill_between(curve.x, curve.low, curve.high, color=color, alpha=opacity, linewidth=0, rasterized=dense)
        else:
            axes.vlines(curve.x, curve.low, curve.high, color=color, alpha=0.6, linewidth=1.3, rasterized=dense)
    size = float(np.clip(40 / sqrt(max(count, 1)), 1.8, 5.5))
    alpha = 0.55 if curve.points and count > 500 else 1
    axes.plot(curve.x, curve.y, markersize=size, alpha=alpha, rasterized=dense and curve.points, **_look(curve))
