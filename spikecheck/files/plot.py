"""Figures as image files."""

from pathlib import Path
from typing import Any

import numpy as np

from estimators import Recovery
from estimators.linalg.spectral import top_eigenpairs
from verify.harness.exhibits import Figure, Panel, Series
from verify.harness.plain import plain

from .output import replacing

_EIGENVALUES = 20  # enough to show an outlier beside the edge of the bulk
_TOLERANCE = 1e-4  # of an eigenvalue: less than a pixel


def write_plot(path: Path, figure: Figure) -> None:
    from ..report.plots import save

    with replacing(path) as scratch:
        save(plain(figure), scratch)


def recovery_figure(result: Recovery, Y: Any) -> Figure:
    """The top of the spectrum that the method looked at (else of the input, unfolded), and the estimate."""
    n = len(result.vector)
    spectrum, title = result.diagnostics.get("spectrum"), "Spectrum"
    if spectrum is None or not len(spectrum):
        spectrum, title = _spectrum(Y, min(n, _EIGENVALUES)), "Spectrum of the input"
    eigenvalues = Series("eigenvalue", range(1, len(spectrum) + 1), spectrum, points=True)
    entries = Series("entry", range(n), result.vector.tolist(), points=True)
    panels = [
        Panel(title, xlabel="rank", ylabel="value", series=[eigenvalues]),
        Panel("Estimate", xlabel="index", ylabel="value", series=[entries]),
    ]
    return Figure(f"Recovery by {result.method}", caption="", panels=panels)


def _spectrum(Y: Any, count: int) -> list[float]:
    if not isinstance(Y, np.ndarray):
        return top_eigenpairs(Y, count, tol=_TOLERANCE)[0].tolist()
    Y = np.ma.filled(Y.astype(float), 0)
    if Y.ndim == 2:
        return top_eigenpairs(Y / 2 + Y.T / 2, count, tol=_TOLERANCE)[0].tolist()
    return np.linalg.svd(Y.reshape(len(Y), -1), compute_uv=False)[:count].tolist()
