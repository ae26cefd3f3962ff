"""`recover`: one door to every method."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from . import inputs
from .inputs import Array, Rng
from .methods import METHODS
from .results import Recovery
from .spectral import fix_sign, unit


def recover(Y: Any, method: str = "auto", rng: Rng = 0, *, symmetrize: bool = False, **options: Any) -> Recovery:
    """Estimate the direction of x from a matrix or tensor Y = lam x^(p) + noise.

    `options` go to the method. An asymmetric matrix is refused unless `symmetrize` is set. For even orders the
    entry of largest magnitude is made positive; for odd orders <Y, v^(p)> is.

    >>> from estimators import overlap, spiked_matrix
    >>> Y, x = spiked_matrix(200, snr=3, rng=0)
    >>> overlap(recover(Y, method="pca").vector, x) > 0.8
    True
    """
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: choose from auto, {', '.join(METHODS)}")
    run = METHODS[method].load()
    check_options(method, run, options)
    Y = inputs.tensor(Y)
    if Y.ndim > 2 and not METHODS[method].tensors:
        raise ValueError(f"method {method!r} takes a matrix, but Y has order {Y.ndim}")
    if symmetrize or (Y.ndim > 2 and METHODS[method].symmetrizes and inputs.asymmetry(Y)):
        Y = inputs.symmetrize(Y)
    elif Y.ndim == 2:
        Y = inputs.symmetric(Y)
    if not (Y[0].any() or Y.any()):
        raise ValueError("Y is zero, so it has no spike to recover")
    result = run(Y, rng=inputs.generator(rng), **options)
    return replace(result, vector=orient(unit(result.vector), Y), method=result.method or method)


def orient(v: Array, Y: Array) -> Array:
    """Apply the sign rule."""
    if Y.ndim % 2 == 0:
        return fix_sign(v)
    for _ in range(Y.ndim):
        Y = Y.reshape(-1, len(v)) @ v
    return v * np.sign(Y[0]) if Y[0] else fix_sign(v)


def check_options(method: str, run: Callable[..., Any], options: Mapping[str, Any]) -> None:
    """Refuse an option that `run` does not take as a keyword."""
    parameters = inspect.signature(run).parameters.values()
    known = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY and p.name != "rng"]
    if unknown := sorted(set(options) - set(known)):
        raise ValueError(f"method {method!r} has no option {unknown[0]!r}; it takes {', '.join(known) or 'none'}")
