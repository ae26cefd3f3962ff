"""The entry point of `method="auto"`."""

from typing import Any

import numpy as np

from ..graphs import Graph
from ..inputs import real
from ..limits import afford
from ..results import Recovery
from .cautions import cautions
from .fit import exact_factor
from .graph import recover_graph
from .matrix import recover_matrix
from .tensor import recover_tensor


def auto(Y: Any, *, rng: np.random.Generator, center: bool = True, budget: float = 2e10) -> Recovery:
    """Let several estimators compete on entries held out from them.

    Y is a graph or an array, masked where entries are missing. With `center`, a constant common to all entries is
    fitted and removed. `budget` is the most operations that any one tensor method may plan for.
    """
    if not isinstance(center, bool | np.bool_):
        raise ValueError(f"center must be True or False, not {center!r}")
    budget = real("budget", budget, above=0)
    if isinstance(Y, Graph):
        return recover_graph(Y, rng)
    seen, Y = ~Y.mask if np.ma.is_masked(Y) else None, np.ma.getdata(Y)
    afford("method 'auto'", memory=(3 if Y.ndim == 2 else 6) * Y.nbytes, instead="name one method, which needs less")
    if seen is None and (factor := exact_factor(Y)):
        x, sign = factor
        x, sign = (sign * x, 1) if Y.ndim % 2 else (x, sign)
        method = "pca" if Y.ndim == 2 else "unfolding"
        return Recovery(x, method, {}, cautions(x, True), sign=sign, overlap=1.0, evidence=True, offset=0.0)
    if Y.ndim == 2:
        return recover_matrix(Y, seen, bool(center), rng)
    return recover_tensor(Y, seen, bool(center), budget, rng)
