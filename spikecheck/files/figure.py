"""The picture of a recovery: the spectrum against the noise's edge, the estimate, and the data in its order."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.sparse import issparse

from estimators import Recovery
from estimators.core.inputs import Array
from estimators.linalg.spectral import top_eigenpairs

from ..report.plots import save_drawing
from .heat import Heat, ordered
from .output import replacing

_SIZE = (11, 5.8)  # inches
_NOISE_EDGE = 2.0  # in the units of the search's spectrum
_CLEAR_OF_EDGE = 1.15  # times the edge; noise of a small size strays a little beyond it
_EIGENVALUES = 20  # enough to show an outlier beside the edge of the bulk
_TOLERANCE = 1e-4  # of an eigenvalue: less than a pixel
_MOST_MARKERS = 2000  # of the estimate; more would only cover each other
_MOST_NAMED, _LONGEST_NAME = 40, 18  # rows or columns whose labels fit beside the picture, and their characters
_LINEAR_RANGE = 5  # times the edge; a larger eigenvalue calls for a logarithmic axis
_CREDIBLE, _PLAIN, _FAINT, _MISSING = "#c2410c", "#475569", "#e2e8f0", "#9ca3af"


def write_recovery(path: Path, result: Recovery, Y: Any, labels: list[str], columns: list[str] | None) -> None:
    """`columns` names those of a table."""
    with replacing(path) as scratch:
        save_drawing(lambda: recovery_figure(result, Y, labels, columns), scratch)


def recovery_figure(result: Recovery, Y: Any, labels: list[str], columns: list[str] | None) -> Figure:
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplot_mosaic([["spectrum", "data"], ["estimate", "data"]], width_ratios=[2, 3])
    heat = ordered(result, Y)
    _draw_spectrum(axes["spectrum"], result, Y)
    if len(result.components) > 1:
        _draw_two_directions(axes["estimate"], result)
    else:
        _draw_estimate(axes["estimate"], result, heat.rows)
    _draw_data(axes["data"], result, heat)
    if len(labels) <= _MOST_NAMED:
        _name(axes["data"].yaxis, labels, heat.rows, rotation=0)
    if heat.shape[1] <= _MOST_NAMED:
        _name(axes["data"].xaxis, columns or labels, heat.columns, rotation=90)
    verdict = {True: ": evidence of a spike", False: ": no evidence of a spike", None: ""}[result.evidence]
    p_value = "" if result.p_value is None else f" (p = {result.p_value:.2g})"
    figure.suptitle(f"Recovery by {result.method}{verdict}{p_value}", fontweight="bold")
    return figure


def _draw_spectrum(axes: Axes, result: Recovery, Y: Any) -> None:
    is_table = result.column_vectors is not None
    top, bottom = _ends(result, Y)
    signs = [1 if is_table else component.sign or 1 for component in result.components if component.evidence]
    gap = 1 if len(bottom) else 0
    values = np.concatenate([top, bottom])
    places = np.r_[1 : len(top) + 1, len(top) + gap + 1 : len(values) + gap + 1]
    credible = np.zeros(len(values), dtype=bool)
    credible[: min(signs.count(1), len(top))] = True
    credible[len(values) - min(signs.count(-1), len(bottom)) :] = True
    axes.plot(places[~credible], values[~credible], "o", color=_PLAIN, markersize=4)
    if credible.any():
        axes.plot(places[credible], values[credible], "o", color=_CREDIBLE, label="credible direction")

    # Only the search scales its spectrum by the noise, and only a dense matrix's noise has a sharp edge.
    if isinstance(Y, np.ndarray) and Y.ndim == 2 and "candidates" in result.diagnostics:
        axes.axhspan(-_NOISE_EDGE if len(bottom) else 0, _NOISE_EDGE, color=_FAINT, label="noise alone", zorder=0)
        axes.set_title("Spectrum against the noise's edge")
        if (np.abs(values[~credible]) > _CLEAR_OF_EDGE * _NOISE_EDGE).any() and len(result.components) == 1:
            axes.lines[0].set_label("not judged: see --components")
        if np.abs(values).max() > _LINEAR_RANGE * _NOISE_EDGE:
            axes.set_yscale("symlog", linthresh=_NOISE_EDGE, base=2)
            axes.yaxis.set_major_formatter("{x:g}")
    elif isinstance(Y, np.ndarray):
        axes.set_title("Spectrum (the noise's edge was not estimated)")
    else:
        axes.set_title("Spectrum (sparse noise has no sharp edge)")
    axes.set_ylabel("singular value" if is_table or len(Y.shape) > 2 else "eigenvalue")
    if len(bottom):
        axes.set_xticks([places[: len(top)].mean(), places[len(top) :].mean()])
        axes.set_xticklabels([f"the {len(top)} largest", f"the {len(bottom)} smallest"])
        axes.grid(visible=False, axis="x")
    else:
        axes.set_xlabel("rank")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="best")


def _ends(result: Recovery, Y: Any) -> tuple[Array, Array]:
    """The two ends of the spectrum that the method looked at, or else the top of the input's."""
    top = np.array(result.diagnostics.get("spectrum", ()), dtype=float)
    bottom = np.array(result.diagnostics.get("spectrum_bottom", ()), dtype=float)
    if not len(top):
        return _input_spectrum(Y, is_table=result.column_vectors is not None), bottom[:0]
    if result.column_vectors is not None:
        return top[top >= 0], bottom[:0]
    return top, bottom[bottom < top[-1]]  # in a small matrix the two ends meet


def _input_spectrum(Y: Any, is_table: bool) -> Array:
    count = min(Y.shape[0], _EIGENVALUES)
    if not isinstance(Y, np.ndarray):
        return top_eigenpairs(Y.astype(float) if issparse(Y) else Y, count, tol=_TOLERANCE)[0]
    Y = np.ma.filled(Y.astype(float), 0)
    if Y.ndim == 2 and not is_table:
        return top_eigenpairs(Y / 2 + Y.T / 2, count, tol=_TOLERANCE)[0]
    return np.linalg.svd(Y.reshape(len(Y), -1), compute_uv=False)[:count]


def _draw_estimate(axes: Axes, result: Recovery, order: Array) -> None:
    places = np.unique(np.linspace(0, len(order) - 1, _MOST_MARKERS).round().astype(int))
    shown = order[places]
    axes.axhline(0, color=_PLAIN, linewidth=0.6)
    if result.confidence is None:
        axes.scatter(places, result.vector[shown], s=10, color=_PLAIN, linewidths=0)
    else:
        chances = result.confidence[shown]
        points = axes.scatter(places, result.vector[shown], s=10, c=chances, cmap="viridis_r", vmin=0.5, vmax=1)
        bar = axes.inset_axes((1.02, 0, 0.03, 1))
        axes.figure.colorbar(points, cax=bar, label="chance that the sign is right")
    axes.set_title("The estimate")
    axes.set(xlabel="rows, in the order of the picture", ylabel="value")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True))


def _draw_two_directions(axes: Axes, result: Recovery) -> None:
    """Each row as a point, since three groups can look like two along one direction."""
    shown = slice(None, None, len(result.vector) // _MOST_MARKERS + 1)
    colors = _PLAIN if result.groups is None else colormaps["tab20"](result.groups[shown] % 20)
    first, second = result.vectors[shown, :2].T
    axes.scatter(first, second, s=10, c=colors, linewidths=0)
    axes.set(title="The first two directions", xlabel="direction 1", ylabel="direction 2")


def _draw_data(axes: Axes, result: Recovery, heat: Heat) -> None:
    height, width = heat.shape
    colors = colormaps["RdBu_r" if heat.diverging else "Blues"].with_extremes(bad=_MISSING)
    image = axes.imshow(
        heat.cells,
        cmap=colors,
        vmin=-heat.limit if heat.diverging else 0,
        vmax=heat.limit,
        extent=(0, width, height, 0),
        aspect="auto",
        interpolation="nearest",
    )
    axes.figure.colorbar(image, ax=axes, label=heat.meaning, fraction=0.04, pad=0.02)
    axes.grid(visible=False)
    is_table = result.column_vectors is not None
    if result.groups is not None:
        for end in (np.flatnonzero(np.diff(result.groups[heat.rows])) + 1).tolist():
            axes.axhline(end, color=_CREDIBLE, linewidth=0.6)
            if not is_table:
                axes.axvline(end, color=_CREDIBLE, linewidth=0.6)
    order = "the estimate" if result.groups is None else "group and estimate"
    missing = " (gray: missing)" if np.isnan(heat.cells).any() else ""
    axes.set(title=f"The data, ordered by {order}{missing}", ylabel="rows")
    axes.set_xlabel("columns, by their own vector" if is_table else "columns, in the same order")


def _name(axis: Any, labels: list[str], order: Array, rotation: int) -> None:
    names = [labels[k] if len(labels[k]) <= _LONGEST_NAME else f"{labels[k][: _LONGEST_NAME - 1]}…" for k in order]
    axis.set_ticks(np.arange(len(names)) + 0.5, names, rotation=rotation, fontsize=7, parse_math=False)
