"""The top eigenvector, of Y itself and of Y truncated (Algorithm A.3)."""

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from ..core.inputs import Array, real
from ..data.results import Component, Recovery
from ..data.tables import Table
from ..linalg.spectral import top_eigenpairs, unit


def pca(Y: Array, *, rng: np.random.Generator) -> Recovery:
    """The eigenvector of the largest eigenvalue."""
    values, vectors = top_eigenpairs(Y, rng=rng)
    return Recovery(vectors[:, 0], diagnostics={"eigenvalue": float(values[0])})


def svd(table: Table, *, rng: np.random.Generator) -> Recovery:
    """The top singular vectors of a table as it stands, neither centered nor scaled."""
    if table.seen is not None:
        raise ValueError("method 'pca' needs every entry, but some of the table's are missing: leave out method")
    largest = float(np.abs(table.values).max())
    if not largest:
        raise ValueError("Y is zero, so it has no spike to recover")
    X = table.values / largest
    is_wide = len(X) <= X.shape[1]
    wide = aslinearoperator(X if is_wide else X.T)
    squares, vectors = top_eigenpairs(wide @ wide.T, rng=rng)
    short, long = vectors[:, 0], unit(wide.T @ vectors[:, 0])
    component = Component(short, long) if is_wide else Component(long, short)
    diagnostics = {"singular_value": largest * float(np.sqrt(squares[0]))}
    return Recovery(component.vector, diagnostics=diagnostics, components=(component,))


def truncate(Y: Array, threshold: float, mode: str = "clip") -> Array:
    """Y'' of Algorithm A.3: entries beyond the threshold clipped to it, or set to zero; then the mean removed."""
    threshold = real("threshold", threshold, above=0)
    if mode not in ("clip", "zero"):
        raise ValueError(f"mode must be 'clip' or 'zero', not {mode!r}")
    truncated = np.clip(Y, -threshold, threshold) if mode == "clip" else np.where(np.abs(Y) > threshold, 0.0, Y)
    truncated -= truncated.mean()
    return truncated


def truncation(Y: Array, *, rng: np.random.Generator, threshold: float = 5.0, mode: str = "clip") -> Recovery:
    """PCA after `truncate`. The threshold is in the units of Y; the default is Figure 2's, for unit variance.

    Algorithm A.3 returns the all-ones vector instead on a coin toss, for spikes that centering would erase.
    """
    truncated = truncate(Y, threshold, mode)
    if not truncated.any():
        raise ValueError(f"truncating at {threshold} leaves a constant matrix: set threshold on the scale of Y")
    return pca(truncated, rng=rng)
