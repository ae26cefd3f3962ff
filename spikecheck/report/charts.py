"""The page's plots: a claim's figures, and the small plot beside a piece of evidence."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from estimators.core.inputs import Array

from .curves import Curve, Plain, shade
from .prose import powers
from .scales import Scale
from .svg import Point, at, line, picture, tag
from .wording import number

# Outlines about the origin, as relative paths.
_MARKERS = {
    "o": "m-2.7 0a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0",
    "s": "m-2.4-2.4h4.8v4.8h-4.8z",
    "^": "m0-3.4l3.3 5.8h-6.6z",
    "D": "m0-3.4l3.4 3.4-3.4 3.4-3.4-3.4z",
    "v": "m0 3.4l3.3-5.8h-6.6z",
    "P": "m-1-3.4h2v2.4h2.4v2h-2.4v2.4h-2v-2.4h-2.4v-2h2.4z",
    "X": "m0-1.4l2-2 1.4 1.4-2 2 2 2-1.4 1.4-2-2-2 2-1.4-1.4 2-2-2-2 1.4-1.4z",
}
_MOST_OUTLINES = 150  # more points than this are dots
_MOST_VERTICES = 700  # of a line, beyond which it is thinned to what a column of pixels can show
_CHARACTER = 6.2  # the width of a digit in a tick label


def chart(panel: Plain, curves: list[Curve], width: int = 380, height: int = 250, most_ticks: int = 6) -> Markup:
    heights = [values for c in curves for values in (c.y, c.low, c.high) if values is not None]
    across = Scale.around(np.concatenate([[], *(c.x for c in curves)]), panel["log_x"], most_ticks)
    up = Scale.around(np.concatenate([[], *heights]), panel["log_y"], most_ticks)
    left = 9 + 16 * bool(panel["ylabel"]) + _CHARACTER * max((len(label) for _, label in up.ticks), default=1)
    right, top, bottom = width - 12, 6, height - 35
    parts = []
    for tick, label in up.ticks:
        y = up.place(tick, bottom, top)
        parts += [tag("path", cls="grid", d=line([(left, y), (right, y)]))]
        parts += [tag("text", label, cls="end", x=left - 5, y=y + 3.5)]
    widest = _CHARACTER * max((len(label) for _, label in across.ticks), default=1) + 6
    for tick, label in across.ticks[:: 1 + int(widest * (len(across.ticks) - 1) / (right - left))]:
        x = across.place(tick, left, right)
        parts += [tag("path", cls="axis", d=line([(x, bottom), (x, bottom + 4)]))]
        parts += [tag("text", label, x=min(x, width - widest / 2 + 3), y=bottom + 16)]
    parts += [
        tag("path", cls="axis", d=line([(left, bottom), (right, bottom)])),
        _title(panel["xlabel"], right - left, x=(left + right) / 2, y=height - 4),
        _title(panel["ylabel"], height - 8, transform=f"translate(12 {(height - 20) // 2}) rotate(-90)"),
    ]
    for curve in curves:
        y, *bounds = (up.place(v, bottom, top) for v in (curve.y, curve.low, curve.high) if v is not None)
        marks = _marks(curve, across.place(curve.x, left, right), y, bounds, shade(curves))
        parts.append(tag("g", tag("title", curve.label or panel["ylabel"]), *marks, cls=f"s{curve.color}"))
    return picture("chart", width, height, f"{panel['ylabel'] or 'Value'} against {panel['xlabel']}", *parts)


def key(curve: Curve) -> Markup:
    """The curve's sample in a legend."""
    stroke = tag("path", cls="line dashed" if curve.dashed else "line", d="M1 6H25") if curve.joined else ""
    marker = tag("path", cls="marker", d=f"M13 6{_MARKERS[curve.marker]}") if curve.marked else ""
    return picture(f"key s{curve.color}", 26, 12, "", stroke, marker, role="presentation")


def _title(text: str, room: float, **place: object) -> Markup:
    squeezed = {"textLength": room, "lengthAdjust": "spacingAndGlyphs"} if 5.6 * len(text) > room else {}
    runs = [
        tag("tspan", run, cls="raised", dy=-4) if raised else tag("tspan", run, dy=4 if k else 0)
        for k, (run, raised) in enumerate(powers(text))
    ]
    return tag("text", *runs, cls="title", **place, **squeezed)


def _marks(curve: Curve, x: Array, y: Array, bounds: list[Array], opacity: float) -> Iterator[Markup]:
    if bounds and curve.banded:
        known = np.isfinite(x + bounds[0] + bounds[1])
        low, high = (_thinned(x[known], bound[known]) for bound in bounds)
        yield tag("path", cls="band", opacity=str(opacity), d=line(low + high[::-1]))
    elif bounds:
        yield tag("path", cls="bar", d="".join(line([(a, b), (a, c)]) for a, b, c in _distinct(x, *bounds)))
    if curve.joined:
        gaps = [-1, *np.flatnonzero(np.isnan(x + y)), len(x)]
        path = "".join(line(_thinned(x[a + 1 : b], y[a + 1 : b])) for a, b in pairwise(gaps))
        yield tag("path", cls="line dashed" if curve.dashed else "line", d=path)
    if curve.marked:
        few = len(x) <= _MOST_OUTLINES
        path = "".join(f"M{at((a, b))}{_MARKERS[curve.marker] if few else 'h0'}" for a, b in _distinct(x, y))
        yield tag("path", cls="marker" if few else "dots", d=path)


def _distinct(*columns: Array) -> list[list[float]]:
    """The rows that can be drawn; of very many, one for each spot that the eye can tell apart."""
    rows = np.column_stack(columns)
    rows = rows[np.isfinite(rows).all(axis=1)]
    return (np.unique((rows / 2).round() * 2, axis=0) if len(rows) > _MOST_VERTICES else rows).tolist()


def _thinned(x: Array, y: Array) -> list[Point]:
    """The vertices of a line. A long one keeps its ends, and the lowest and highest vertex of each stretch."""
    kept = np.arange(len(x))
    if len(x) > _MOST_VERTICES:
        stretches = np.array_split(kept, _MOST_VERTICES // 2)
        kept = np.unique([0, len(x) - 1, *(s[k] for s in stretches for k in (y[s].argmin(), y[s].argmax()))])
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def trend(curve: Plain) -> Markup:
    """An exact sequence, with the limit that it should approach as a dashed line."""
    x, y, to = np.array(curve["x"], dtype=float), np.array(curve["y"], dtype=float), float(curve["to"])
    y[np.abs(y) >= 1e300] = np.nan  # where the harness had to cap a value
    sizes = y[np.isfinite(y)]
    log_y = len(sizes) > 0 and sizes.min() > 0 and sizes.max() > 200 * sizes.min()
    curves = [Curve("exact", 0, x, y, None, None, False, False)]
    if np.isfinite(to) and (to > 0 or not log_y):
        curves.insert(0, Curve("limit", 9, x[[0, -1]], np.array([to, to]), None, None, True, False))
    log_x = x.min() > 0 and x.max() > 30 * x.min()
    return chart({"xlabel": curve["name"], "ylabel": "", "log_x": log_x, "log_y": log_y}, curves, 280, 112, 4)


def interval(estimate: Plain) -> Markup:
    """A sampled mean and its interval, against the exact value and the wrong variant, or against a threshold."""
    names = {"exact": "exact", "threshold": "threshold", "wrong": "wrong variant"}
    marks = {name: float(estimate[name]) for name in names if name in estimate}
    low, value, high = (float(estimate[name]) for name in ("low", "value", "high"))
    if not np.isfinite([low, value, high, *marks.values()]).all():
        return Markup()
    scale = Scale.around(np.array([low, value, high, *marks.values()]), log=False)
    a, v, b = scale.place([low, value, high], 20, 260).tolist()
    parts = [
        tag("path", cls="grid", d="M4 30H276"),
        tag("rect", cls="band s0", opacity="0.15", x=a, y=24, width=max(b - a, 1), height=12, rx=2),
        tag("path", cls="bar s0", d=f"M{at((a, 24))}v12m0-6H{b:.1f}m0-6v12"),
    ]
    for name, mark in marks.items():
        x, wrong = float(scale.place(mark, 20, 260)), name == "wrong"
        label = f"{names[name]} {number(mark, 4)}"
        reach = 2.9 * len(label)
        parts += [
            tag("path", cls="line dashed s1" if wrong else "line ink", d=f"M{at((x, 22 if wrong else 15))}v23"),
            tag("text", label, x=min(max(x, reach), 280 - reach), y=56 if wrong else 10),
        ]
    parts.append(tag("path", cls="marker s0", d=f"M{at((v, 30))}{_MARKERS['o']}"))
    height = 60 if "wrong" in marks else 42
    return picture("chart", 280, height, f"Sampled {number(value)}, from {number(low)} to {number(high)}", *parts)
