"""The page's plots: a claim's figures, and the small plot beside a piece of evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from markupsafe import Markup

from estimators.core.inputs import Array
from estimators.core.svg import Point, at, line, picture, tag
from verify.harness.values import LARGEST_FLOAT

from .curves import BAND_OPACITY, Curve, Plain, axis_title, true_places
from .numerals import number
from .prose import powers
from .scales import Scale
from .styles import REFERENCE, filled

# Outlines about the origin, as relative paths.
_MARKERS = {
    "o": "m-2.7 0a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0",
    "s": "m-2.4-2.4h4.8v4.8h-4.8z",
    "^": "m0-3.4l3.3 5.8h-6.6z",
    "D": "m0-3.4l3.4 3.4-3.4 3.4-3.4-3.4z",
    "v": "m0 3.4l3.3-5.8h-6.6z",
    "P": "m-1-3.4h2v2.4h2.4v2h-2.4v2.4h-2v-2.4h-2.4v-2h2.4z",
    "X": "m0-1.4l2-2 1.4 1.4-2 2 2 2-1.4 1.4-2-2-2 2-1.4-1.4 2-2-2-2 1.4-1.4z",
    "<": "m-3.4 0l5.8-3.3v6.6z",
    ">": "m3.4 0l-5.8-3.3v6.6z",
    "*": "m0-4.2l1.2 2.6 2.8.3-2.1 1.9.6 2.8-2.5-1.4-2.5 1.4.6-2.8-2.1-1.9 2.8-.3z",
}
_MOST_OUTLINES = 150  # more points than this are dots
_MOST_VERTICES = 700  # of a line, beyond which it is thinned to what a column of pixels can show
_SPOT = 2  # pixels: points that are closer look like one

# Lengths are in pixels, chosen by eye for the 11 px type of drawings.css.
_CHARACTER, _LETTER = 6.2, 5.6  # the widths of a digit in a tick label, and of a letter in a title
_LEFT, _RIGHT, _TOP, _BOTTOM = 9, 12, 6, 35  # the margins of the plot; its tick labels widen the left one
_TITLE = 16  # the room for the title of the vertical axis
_TICK, _BETWEEN_LABELS = 4, 6
_RAISE = 4  # of an exponent
_KEY = (34, 12)  # a sample in a legend
_CAP = 3  # at each end of a bar

# The small plot beside a piece of evidence, as wide as page.css makes its column.
_SMALL_WIDTH, _TREND_HEIGHT, _TREND_TICKS = 280, 112, 4
_LOG_X_RATIO, _LOG_Y_RATIO = 30, 200  # values that span more than this factor get a logarithmic axis
_SCALE_ENDS, _SCALE_Y = (20, 260), 30  # of the line that carries an interval
_WHISKER = 12
_HALF_LETTER = 2.9  # in a mark's label


@dataclass(frozen=True)
class _Frame:
    """The rectangle of a plot, with its two axes."""

    across: Scale
    up: Scale
    left: float
    right: float
    bottom: float

    def x(self, values: Any) -> Any:
        return self.across.place(values, self.left, self.right)

    def y(self, values: Any) -> Any:
        return self.up.place(values, self.bottom, _TOP)


def chart(panel: Plain, curves: list[Curve], *, width: int = 380, height: int = 250, most_ticks: int = 6) -> Markup:
    log_x = panel["log_x"]
    heights = [values for c in curves for values in (c.y, c.low, c.high) if values is not None]
    across = Scale.around(np.concatenate([[], *(c.x for c in curves), *(c.drawn_x for c in curves)]), log_x, most_ticks)
    if places := true_places(curves, log_x):
        across = across.with_ticks(places)
    up = Scale.around(np.concatenate([[], *heights]), panel["log_y"], most_ticks)
    x_title, y_title = axis_title(panel, "x"), axis_title(panel, "y")
    left = _LEFT + (_TITLE if y_title else 0) + _widest_label(up)
    frame = _Frame(across, up, left=left, right=width - _RIGHT, bottom=height - _BOTTOM)
    parts = [
        *_grid(frame),
        *_horizontal_axis(frame),
        _title(x_title, room=frame.right - left, x=(left + frame.right) / 2, y=height - 4),
        _title(y_title, room=height - 8, transform=f"translate(12 {(height - 20) // 2}) rotate(-90)"),
    ]
    for curve in curves:
        name = tag("title", curve.label or panel["ylabel"])
        parts.append(tag("g", name, *_marks(curve, frame), cls=f"s{curve.style.color}"))
    label = f"{y_title if panel['ylabel'] else 'Value'} against {x_title}"
    return picture(*parts, cls="chart", size=(width, height), label=label)


def _widest_label(scale: Scale) -> float:
    return _CHARACTER * max((len(label) for _, label in scale.ticks), default=1)


def _grid(frame: _Frame) -> Iterator[Markup]:
    for tick, label in frame.up.ticks:
        y = frame.y(tick)
        yield tag("path", cls="grid", d=line([(frame.left, y), (frame.right, y)]))
        yield tag("text", label, cls="end", x=frame.left - 5, y=y + 3.5)


def _horizontal_axis(frame: _Frame) -> Iterator[Markup]:
    ticks, bottom = frame.across.ticks, frame.bottom
    room = _widest_label(frame.across) + _BETWEEN_LABELS
    closest = np.diff(frame.x([tick for tick, _ in ticks])).min(initial=np.inf)
    stride = 1 + int(room / closest)  # so that no labels overlap
    rightmost = frame.right + _RIGHT - _widest_label(frame.across) / 2
    for tick, label in ticks[::stride]:
        x = frame.x(tick)
        yield tag("path", cls="axis", d=line([(x, bottom), (x, bottom + _TICK)]))
        yield tag("text", label, x=min(x, rightmost), y=bottom + 16)
    yield tag("path", cls="axis", d=line([(frame.left, bottom), (frame.right, bottom)]))


def key(curve: Curve) -> Markup:
    """The curve's sample in a legend."""
    stroke = _stroke(curve, "M1 6H33") if curve.joined else ""
    marker = _markers(curve, [[17, 6]]) if curve.marked else ""
    return picture(stroke, marker, cls=f"key s{curve.style.color}", size=_KEY, label="", role="presentation")


def _stroke(curve: Curve, path: str) -> Markup:
    pattern = {"stroke_dasharray": " ".join(map(str, curve.style.pattern))} if curve.style.pattern else {}
    return tag("path", cls="line thin" if curve.dashed else "line", d=path, **pattern)


def _markers(curve: Curve, points: list[list[float]]) -> Markup:
    if len(curve.x) > _MOST_OUTLINES:
        return tag("path", cls="dots", d="".join(f"M{at((x, y))}h0" for x, y in points))
    path = "".join(f"M{at((x, y))}{_MARKERS[curve.marker]}" for x, y in points)
    return tag("path", cls="marker hollow" if curve.style.hollow else "marker", d=path)


def _title(text: str, room: float, **place: object) -> Markup:
    squeezed = {"textLength": room, "lengthAdjust": "spacingAndGlyphs"} if _LETTER * len(text) > room else {}
    runs: list[Markup] = []
    for run, raised in powers(text):
        if raised:
            runs.append(tag("tspan", run, cls="raised", dy=-_RAISE))
        else:
            runs.append(tag("tspan", run, dy=_RAISE if runs else 0))
    return tag("text", *runs, cls="title", **place, **squeezed)


def _marks(curve: Curve, frame: _Frame) -> Iterator[Markup]:
    x, y = frame.x(curve.drawn_x), frame.y(curve.y)
    bounds = [frame.y(bound) for bound in (curve.low, curve.high) if bound is not None]
    if bounds and curve.banded:
        known = np.isfinite(x + bounds[0] + bounds[1])
        low, high = (_thinned(x[known], bound[known]) for bound in bounds)
        yield tag("path", cls="band outlined", fill_opacity=str(BAND_OPACITY), d=line(low + high[::-1]))
    elif bounds:
        yield tag("path", cls="bar", d="".join(_bar(*bar) for bar in _distinct(x, *bounds)))
    if curve.joined:
        gaps = [-1, *np.flatnonzero(np.isnan(x + y)), len(x)]
        path = "".join(line(_thinned(x[a + 1 : b], y[a + 1 : b])) for a, b in pairwise(gaps))
        yield _stroke(curve, path)
    if curve.marked:
        yield _markers(curve, _distinct(x, y))


def _bar(x: float, low: float, high: float) -> str:
    cap = f"m{-_CAP / 2} 0h{_CAP}"
    return f"M{at((x, low))}{cap}M{at((x, low), (x, high))}{cap}"


def _distinct(*columns: Array) -> list[list[float]]:
    """The rows that can be drawn; of very many, one for each spot that the eye can tell apart."""
    rows = np.column_stack(columns)
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) > _MOST_VERTICES:
        rows = np.unique((rows / _SPOT).round() * _SPOT, axis=0)
    return rows.tolist()


def _thinned(x: Array, y: Array) -> list[Point]:
    """The vertices of a line. A long one keeps its ends, and the lowest and highest vertex of each stretch."""
    kept = np.arange(len(x))
    if len(x) > _MOST_VERTICES:
        stretches = np.array_split(kept, _MOST_VERTICES // 2)
        lowest = [stretch[y[stretch].argmin()] for stretch in stretches]
        highest = [stretch[y[stretch].argmax()] for stretch in stretches]
        kept = np.unique([0, len(x) - 1, *lowest, *highest])
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def trend(curve: Plain) -> Markup:
    """An exact sequence, with the limit that it should approach as a dashed line."""
    x, y, to = np.array(curve["x"], dtype=float), np.array(curve["y"], dtype=float), float(curve["to"])
    y[np.abs(y) >= LARGEST_FLOAT] = np.nan  # where the harness had to cap a value
    log_x, log_y = _spans(x, _LOG_X_RATIO), _spans(y[np.isfinite(y)], _LOG_Y_RATIO)
    curves = [Curve("exact", style=filled(0), x=x, y=y)]
    if np.isfinite(to) and (to > 0 or not log_y):
        curves.insert(0, Curve("limit", style=REFERENCE, x=x[[0, -1]], y=np.array([to, to]), dashed=True))
    panel = {"xlabel": curve["name"], "ylabel": "", "log_x": log_x, "log_y": log_y}
    return chart(panel, curves, width=_SMALL_WIDTH, height=_TREND_HEIGHT, most_ticks=_TREND_TICKS)


def _spans(values: Array, ratio: float) -> bool:
    """Whether the values are positive, and the largest is more than `ratio` times the least."""
    return len(values) > 0 and values.min() > 0 and values.max() > ratio * values.min()


def interval(estimate: Plain) -> Markup:
    """A sampled mean and its interval, against the exact value and the wrong variant, or against a threshold."""
    marks = {name: float(estimate[name]) for name in ("exact", "threshold", "wrong") if name in estimate}
    low, value, high = (float(estimate[name]) for name in ("low", "value", "high"))
    if not np.isfinite([low, value, high, *marks.values()]).all():
        return Markup()
    scale = Scale.around(np.array([low, value, high, *marks.values()]), log=False)
    left, middle, right = scale.place([low, value, high], *_SCALE_ENDS).tolist()
    half = _WHISKER // 2
    top = _SCALE_Y - half
    parts = [
        tag("path", cls="grid", d=f"M4 {_SCALE_Y}H{_SMALL_WIDTH - 4}"),
        tag("rect", cls="band s0", opacity="0.15", x=left, y=top, width=max(right - left, 1), height=_WHISKER, rx=2),
        tag("path", cls="bar s0", d=f"M{at((left, top))}v{_WHISKER}m0-{half}H{right:.1f}m0-{half}v{_WHISKER}"),
    ]
    for name, mark in marks.items():
        parts += _mark(name, mark, x=float(scale.place(mark, *_SCALE_ENDS)))
    parts.append(tag("path", cls="marker s0", d=f"M{at((middle, _SCALE_Y))}{_MARKERS['o']}"))
    height = 60 if "wrong" in marks else 42  # with or without a label below the line
    label = f"Sampled {number(value)}, from {number(low)} to {number(high)}"
    return picture(*parts, cls="chart", size=(_SMALL_WIDTH, height), label=label)


def _mark(name: str, value: float, x: float) -> list[Markup]:
    """A stroke across the line. The wrong variant is labeled below it, and anything else above."""
    if name == "wrong":
        name, style, top, baseline = "wrong variant", "line dashed s1", 22, 56
    else:
        style, top, baseline = "line ink", 15, 10
    label = f"{name} {number(value, digits=4)}"
    reach = _HALF_LETTER * len(label)
    inside = min(max(x, reach), _SMALL_WIDTH - reach)
    return [tag("path", cls=style, d=f"M{at((x, top))}v23"), tag("text", label, x=inside, y=baseline)]
