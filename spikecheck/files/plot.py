"""Figures as image files."""

from pathlib import Path
from typing import Any

import numpy as np

from estimators import Recovery
from estimators.linalg.spectral import top_eigenpairs
from verify.harness.exhibits import Figure, Panel, Series
from verify.harness.plain import plain

from .output import replacing


def write_plot(path: Path, figure: Figure) -> None:
    from ..report.plots import save

    with replacing(path) as scratch:
        save(plain(figure), scratch)


def recovery_figure(result: Recovery, Y: Any) -> Figure:
    """The top of the spectrum that the method looked at (else of the input, unfolded), and the estimate."""
    n = len(result.vector)
    spectrum, title = result.diagnostics.get("spectrum"), "Spectrum"
    if spectrum is None or not len(spectrum):
        spectrum, title = _spectrum(Y, min(n, 20)), "Spectrum of the input"
    eigenvalues = Series("eigenvalue", range(1, len(spectrum) + 1), spectrum, points=True)
    entries = Series("entry", range(n), result.vector.tolist(), points=True)
    panels = [Panel(title, "rank", "value", [eigenvalues]), Panel("Estimate", "index", "value", [entries])]
    return Figure(f"Recovery by {result.method}", "", panels)


def _spectrum(Y: Any, count: int) -> list[float]:
    if not isinstance(Y, np.ndarray):
        return top_eigenpairs(Y, count, tol=1e-4)[0].tolist()
    Y = np.ma.filled(Y.astype(float), 0)
    if Y.ndim == 2:
        return top_eigenpairs(Y / 2 + Y.T / 2, count, tol=1e-4)[0].tolist()
    return np.linalg.svd(Y.reshape(len(Y), -1), compute_uv=False)[:count].tolist()
