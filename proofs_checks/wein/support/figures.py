"""The figures that run many methods. None bears on a verdict.

Each list of strengths λ n^(p/4) spans the transitions of the methods that are drawn along it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods import METHODS
from verify.harness import Figure, Panel, Series
from verify.trials import Ensemble, Estimator, method

from .runs import overlap_curves
from .thresholds import kikuchi_threshold

_LEVELS_SNRS = (0.8, 1.3, 1.7, 2.1, 2.6, 3.4)


def levels_figure(
    noise_over_d: Mapping[int, Array], *, n: int, order: int, trials: int, rng: np.random.Generator
) -> Figure:
    """Recovery at each level, and the λ at which the signal's eigenvalue passes the sampled ones of the noise."""
    levels = list(noise_over_d)
    methods = {f"level {level}": method("kikuchi", level=level) for level in levels}
    ensembles = [Ensemble(n=n, order=order, snr=snr, symmetric=True) for snr in _LEVELS_SNRS]
    by_level = overlap_curves(methods, ensembles, trials=trials, rng=rng)
    recovery = [replace(curve, label=curve.subject, subject="kikuchi") for curve in by_level]

    unit = n ** (-order / 4)
    measured = [noise_over_d[level].mean() / unit for level in levels]
    guaranteed = [kikuchi_threshold(n, order, level) / unit for level in levels]
    crossings = [
        Series("measured", levels, measured, subject="kikuchi"),
        Series("guaranteed", levels, guaranteed, dashed=True, subject="kikuchi"),
    ]
    setting = f"Gaussian noise, order {order}, n = {n}"
    panels = [
        Panel(f"Recovery: {setting}", "λ n^(p/4)", "overlap", recovery),
        Panel(f"Threshold: {setting}", "level", "λ n^(p/4)", crossings, log_y=True),
    ]
    caption = f"""The threshold is the strength at which the signal's eigenvalue passes the top one of the noise. The
    panel on recovery has mean overlaps on {trials} shared instances, with 95% intervals.
    {_what_the_intervals_allow(panels, "levels")}"""
    return Figure("The threshold falls as the level rises", caption, panels, featured=True, lead=1)


def _what_the_intervals_allow(panels: Sequence[Panel], compared: str) -> str:
    """A warning against reading a ranking into curves whose intervals meet."""
    pairs = [pair for panel in panels for pair in combinations([s for s in panel.series if s.low is not None], 2)]
    if any(_is_somewhere_above(a, b) or _is_somewhere_above(b, a) for a, b in pairs):
        return f"Where the intervals of two {compared} meet, their order may be chance."
    return f"With so few instances the intervals of all {compared} meet, so their order may be chance."


def _is_somewhere_above(upper: Series, lower: Series) -> bool:
    """Whether, at some point, the interval of one curve lies wholly above that of the other."""
    return any(low > high for low, high in zip(upper.low or (), lower.high or (), strict=True))


def _where_the_last_leads(panels: Sequence[Panel]) -> list[str]:
    """The noises, named at the ends of their titles, of the panels whose last curve has the highest mean."""
    led = [panel for panel in panels if max(panel.series, key=lambda series: sum(series.y)) is panel.series[-1]]
    return [panel.title.rpartition(": ")[2] for panel in led]


_HEAVY_TENSOR_SNRS = (0.3, 0.6, 1, 1.5, 2.2)
_HEAVY_MATRIX_SNRS = (0.8, 1.2, 1.6, 2.2, 3)
_HEAVY_MATRIX_SCALE = 3  # a matrix with this many times the side of the tensors is still cheap


def few_huge_entries(n: int) -> est.ExampleA6:
    """The paper's Example A.6 with d = 5/n²: a handful of the n³ entries hold nearly all of the variance."""
    return est.ExampleA6(Fraction(5, n**2))


def heavy_tails_figure(n: int, *, trials: int, rng: np.random.Generator) -> Figure:
    """The slides' method under the paper's noise, beside the paper's methods."""
    kikuchi = {f"Kikuchi, level {level}": method("kikuchi", level=level) for level in (1, 2)}
    panels = []

    methods = kikuchi | {"self-avoiding walks": method("saw", length=2)}
    tensor_noises = {
        "Gaussian noise": "gaussian",
        "Pareto(2.1) noise": "pareto(2.1)",
        "log-normal(2) noise": "log-normal(2)",
        "noise of Example A.6, d = 5/n²": few_huge_entries(n),
    }
    for name, noise in tensor_noises.items():
        ensembles = [Ensemble(n=n, order=3, snr=snr, noise=noise) for snr in _HEAVY_TENSOR_SNRS]
        curves = overlap_curves(methods, ensembles, trials=trials, rng=rng)
        panels.append(Panel(f"Order 3, n = {n}: {name}", "λ n^(3/4)", "overlap", curves))

    side = _HEAVY_MATRIX_SCALE * n
    methods = kikuchi | {"non-backtracking walks": method("nonbacktracking")}
    matrix_noises = {"Student t(2.5) noise": "student-t(2.5)", "noise of Example A.6, d = 0.5": "example-A.6(0.5)"}
    for name, noise in matrix_noises.items():
        ensembles = [Ensemble(n=side, snr=snr, noise=noise) for snr in _HEAVY_MATRIX_SNRS]
        curves = overlap_curves(methods, ensembles, trials=trials, rng=rng)
        panels.append(Panel(f"Matrix, n = {side}: {name}", "λ √n", "overlap", curves))

    caption = f"""Neither text covers this. Mean overlap on {trials} shared instances a point, with 95% intervals.
    {_what_the_intervals_allow(panels, "methods")} On average over the strengths, the walks lead under:
    {"; ".join(_where_the_last_leads(panels)) or "none of these"}. In the other panels the Kikuchi method leads, at the
    better of its levels. Its top eigenvector is drawn to single entries that rival the signal's eigenvalue. A walk uses
    no entry twice, but under light tails short walks need a stronger spike. The tensors are asymmetric, as in the
    paper; the Kikuchi method averages them first."""
    title = "The Kikuchi method beside the walks, under heavy tails"
    return Figure(title, caption, panels, featured=True, lead=len(tensor_noises) - 1)  # the heaviest tails


_PHASE_TENSOR_SNRS = (1, 1.7, 2.5, 3.5, 5, 7)
_PHASE_MATRIX_SNRS = (0.5, 1, 1.4, 2, 3)
_LARGE_TENSOR_SCALE = 4  # without the exhaustive and convex methods, the side can be this many times as long
_PHASE_MATRIX_SCALE = 6  # and that of a matrix, this many
_SMALL_TENSOR_BUDGET = 1e7  # spares auto its dearest attempts, which it makes only where the spike is too weak
_LOCAL = ("power", "gradient", "replicated-gradient", "langevin", "amp")
_CHEAP_OPTIONS: dict[str, dict[str, Any]] = {  # one start, and less work than the defaults, for hundreds of runs
    "power": {"restarts": 1, "steps": 30},
    "gradient": {"restarts": 1, "steps": 60},
    "replicated-gradient": {"steps": 64},
    "langevin": {"steps": 150},
    "amp": {"steps": 30},
    "saw": {"length": 2},
    "color-coding": {"length": 2, "colorings": 20},
    "sos": {"tolerance": 1e-2},
    "colorful-nonbacktracking": {"length": 4, "colorings": 4},
}


def phase_diagram(n: int, *, stride: int, trials: int, rng: np.random.Generator) -> Figure:
    """Every method, on shared instances. Tensors of side n are small enough for the exhaustive and convex methods.

    A stride of 2 takes every second strength, counted from the strongest.
    """
    tensor_snrs = sorted(_PHASE_TENSOR_SNRS[::-stride])
    matrix_snrs = sorted(_PHASE_MATRIX_SNRS[::-stride])
    panels = [
        *_small_tensor_panels(n, tensor_snrs, order=3, xlabel="λ n^(3/4)", trials=trials, rng=rng),
        *_small_tensor_panels(n, tensor_snrs, order=4, xlabel="λ n", trials=trials, rng=rng),
        _large_tensor_panel(_LARGE_TENSOR_SCALE * n, tensor_snrs, trials=trials, rng=rng),
        _matrix_panel(_PHASE_MATRIX_SCALE * n, matrix_snrs, trials=trials, rng=rng),
    ]
    caption = f"""Mean overlap on {trials} shared instances a point, with 95% intervals.
    {_what_the_intervals_allow(panels, "methods")} At these sizes some local methods keep up with the spectral ones:
    the gap that the slides predict at order 3 is only a factor $n^{{1/4}}$. Local methods have one random start, and on
    tensors walks have length 2 and auto has a small budget. Kikuchi, sum of squares and maximum likelihood ignore the
    entries with a repeated index, which at these sizes hold much of the signal."""
    return Figure("The phase diagram", caption, panels, featured=True, lead=len(panels) - 2)  # the largest tensors


def _cheap_methods(*names: str) -> dict[str, Estimator]:
    """The methods of these names, each with its cheap options."""
    return {name: method(name, **_CHEAP_OPTIONS.get(name, {})) for name in names}


def _small_tensor_panels(
    n: int, snrs: Sequence[float], *, order: int, xlabel: str, trials: int, rng: np.random.Generator
) -> list[Panel]:
    """Every method that takes a tensor: the local ones in one panel, and the others in a second."""
    others = [name for name in METHODS if METHODS[name].tensors and name not in _LOCAL]
    ensembles = [Ensemble(n=n, order=order, snr=snr, symmetric=True) for snr in snrs]
    methods = _cheap_methods(*_LOCAL, *others) | {"auto": method("auto", budget=_SMALL_TENSOR_BUDGET)}
    curves = overlap_curves(methods, ensembles, trials=trials, rng=rng)
    return [
        Panel(f"Order {order}, n = {n}, Gaussian noise: local methods", xlabel, "overlap", curves[: len(_LOCAL)]),
        Panel(f"Order {order}, n = {n}, Gaussian noise: other methods", xlabel, "overlap", curves[len(_LOCAL) :]),
    ]


def _large_tensor_panel(n: int, snrs: Sequence[float], *, trials: int, rng: np.random.Generator) -> Panel:
    """The local methods beside the cheap spectral ones, at order 3."""
    methods = _cheap_methods(*_LOCAL, "saw", "unfolding", "partial-trace")
    ensembles = [Ensemble(n=n, order=3, snr=snr, symmetric=True) for snr in snrs]
    curves = overlap_curves(methods, ensembles, trials=trials, rng=rng)
    return Panel(f"Order 3, n = {n}, Gaussian noise", "λ n^(3/4)", "overlap", curves)


def _matrix_panel(n: int, snrs: Sequence[float], *, trials: int, rng: np.random.Generator) -> Panel:
    """AMP and the methods for matrices alone, beside the limit of PCA."""
    names = [name for name in METHODS if name == "amp" or not METHODS[name].tensors]
    ensembles = [Ensemble(n=n, snr=snr) for snr in snrs]
    curves = overlap_curves(_cheap_methods(*names, "auto"), ensembles, trials=trials, rng=rng)
    above_threshold = [1 + tenths / 10 for tenths in range(21)]
    limits = [1 - snr**-2 for snr in above_threshold]
    pca_limit = Series("limit 1 − 1/(λ²n)", above_threshold, limits, dashed=True, subject="pca")
    return Panel(f"Matrix, n = {n}, Gaussian noise", "λ √n", "overlap", [*curves, pca_limit])
