"""A picture of the regions of one or two symbols."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil
from textwrap import fill, shorten
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import MaxNLocator
from sympy import latex

from .cells import Cell, Form
from .diagram import Region, Regions, zero_side
from .names import summary

_COLORS = colormaps["Set3"].colors  # type: ignore[attr-defined]
_OPACITY = 0.6
_KEYS_A_COLUMN, _HEIGHT, _WIDTH, _WIDTH_A_COLUMN = 11, 5.6, 7, 2.6  # inches
_THRESHOLD: dict[str, Any] = {"color": "#b2182b", "linewidth": 2.5, "solid_capstyle": "round", "zorder": 3}
_BORDER: dict[str, Any] = {"edgecolor": "0.35", "linewidth": 0.7}
_MARGIN = Fraction(1, 2)  # beyond the last corner, where the range has no end, as a share of the corners' spread
_LEGEND_WIDTH, _LABEL_WIDTH, _LONGEST = 38, 24, 150  # characters

Window = list[tuple[Fraction, Fraction]]  # the ends of each axis


def draw(regions: Regions, ax: Axes | None) -> Figure:
    symbols = regions.symbols
    if len(symbols) not in (1, 2):
        raise ValueError(
            f"a plot needs one or two symbols in the exponents, but there are {len(symbols)}"
            + (f": fix some of {symbols} by equations, such as {symbols[-1]} = 1/2" if symbols else "")
        )
    columns = ceil((len(regions) + 1) / _KEYS_A_COLUMN)
    if ax is None:
        ax = Figure(figsize=(_WIDTH + columns * _WIDTH_A_COLUMN, _HEIGHT), layout="constrained").subplots()
    window = _window(regions)
    cells = [_within(region.cell, window) for region in regions]
    ax.set(xlabel=f"${latex(symbols[0])}$", xlim=tuple(map(float, window[0])))
    if len(symbols) == 2:
        ax.set(ylabel=f"${latex(symbols[1])}$", ylim=tuple(map(float, window[1])))
        outlines = [np.array(cell.corners(), dtype=float) for cell in cells]
    else:
        ax.set_ylabel(f"exponent of ${latex(regions.space.n)}$")
        outlines = _draw_graph(ax, regions, cells)
    ax.xaxis.set_major_locator(MaxNLocator(steps=[1, 2.5, 5, 10]))

    key: list[Any] = []
    for number, (region, outline) in enumerate(zip(regions, outlines, strict=True), start=1):
        color = to_rgba(_COLORS[(number - 1) % len(_COLORS)], alpha=_OPACITY)
        ax.add_patch(Polygon(outline, facecolor=color, zorder=0, **_BORDER))
        words = f"{number}:  {_power(region, regions)}\n{_dominant(region, _LEGEND_WIDTH)}"
        key.append(Patch(facecolor=color, label=words, **_BORDER))
    segments = list(_threshold(regions, cells))
    for segment in segments:
        if len(symbols) == 2:
            ax.plot(*segment.T, **_THRESHOLD)
        else:
            ax.axvline(segment[0, 0], **_THRESHOLD)
    if segments:
        key.append(Line2D([], [], label="threshold: exponent 0", **_THRESHOLD))
    ax.legend(
        handles=key,
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=9,
        labelspacing=0.8,
    )

    figure = ax.figure.figure
    figure.draw_without_rendering()  # which settles the layout, so that labels can be measured
    for number, (region, outline) in enumerate(zip(regions, outlines, strict=True), start=1):
        power = _power(region, regions)
        choices = [f"{number}:  {power}\n{_dominant(region, _LABEL_WIDTH)}", f"{number}:  {power}", str(number)]
        _label(ax, outline, choices)
    return figure


def _window(regions: Regions) -> Window:
    """The range where it has ends, and otherwise a little more than holds every corner and the threshold."""
    cells = [region.cell for region in regions]
    cells += [side[0] for region in regions if (side := zero_side(region.cell, region.form, regions.space.domain))]
    corners = [corner for cell in cells for corner in cell.corners()]
    domain, window = regions.space.domain, []
    for axis, values in enumerate(zip(*corners, strict=True), start=1):
        low, high = min(values), max(values)
        margin = _MARGIN * (high - low) or 1
        escapes = [ray[axis] for ray in domain.rays if ray[0] == 0]
        escapes += [sign * line[axis] for line in domain.lines for sign in (1, -1)]
        if any(step < 0 for step in escapes):
            low -= margin
        if any(step > 0 for step in escapes):
            high += margin
        window.append((low, high))
    return window


def _within(cell: Cell, window: Window) -> Cell:
    walls: list[Any] = []
    for axis, (low, high) in enumerate(window):
        unit = [1 if other == axis else 0 for other in range(len(window))]
        walls += [(-low, *unit), (high, *(-c for c in unit))]
    part = cell.where(walls)
    assert part is not None  # the window holds a corner of every cell, with room on its open sides
    return part


def _draw_graph(ax: Axes, regions: Regions, cells: Sequence[Cell]) -> list[np.ndarray]:
    """For one symbol, draw the exponent as its function. The regions are then upright strips."""
    graphs = [_graph(region.form, cell) for region, cell in zip(regions, cells, strict=True)]
    for graph in graphs:
        ax.plot(*graph.T, color="0.1", linewidth=2)
    ax.axhline(0, color="0.35", linewidth=0.7, linestyle=":")
    heights = [0, *np.concatenate(graphs)[:, 1]]
    spread = max(heights) - min(heights) or 1
    bottom, top = min(heights) - spread / 10, max(heights) + spread / 3
    ax.set_ylim(bottom, top)
    return [np.array([(left, bottom), (right, bottom), (right, top), (left, top)]) for (left, _), (right, _) in graphs]


def _graph(form: Form, cell: Cell) -> np.ndarray:
    constant, slope = form
    return np.array([(x, constant + slope * x) for (x,) in cell.corners()], dtype=float)


def _threshold(regions: Regions, cells: Sequence[Cell]) -> Iterator[np.ndarray]:
    for region, cell in zip(regions, cells, strict=True):
        if side := zero_side(cell, region.form, regions.space.domain):
            part, wall = side
            yield np.array(part.corners(on=wall), dtype=float)


def _power(region: Region, regions: Regions) -> str:
    return f"${latex(regions.space.n)}^{{{latex(region.exponent, fold_short_frac=True, order='rev-lex')}}}$"


def _dominant(region: Region, width: int) -> str:
    words = summary(region.dominant, region.cancels)
    if region.dominant == (region.leading,):
        words = f"term {words}"
    return fill(shorten(words, _LONGEST), width, break_on_hyphens=False).replace("$", r"\$")


def _label(ax: Axes, outline: np.ndarray, choices: Sequence[str]) -> None:
    """Write the first of the choices that fits in a region, clear of the lines; or else the last at its center."""
    center = outline.mean(axis=0)
    toward_corners = [center + share * (corner - center) for share in (0.25, 0.5) for corner in outline]
    lines = [line.get_path().transformed(line.get_transform()) for line in ax.lines]
    border = Polygon(outline).get_path().transformed(ax.transData)
    text = ax.text(center[0], center[1], "", ha="center", va="center", fontsize=11, zorder=4, in_layout=False)
    for words in choices:
        text.set_text(words)
        for place in [center, *toward_corners]:
            text.set_position(place)
            box = text.get_window_extent().padded(5)
            is_clear = not any(line.intersects_bbox(box, filled=False) for line in lines)
            if is_clear and border.contains_points(box.corners()).all():
                return
    text.set(position=center, fontsize=9)
