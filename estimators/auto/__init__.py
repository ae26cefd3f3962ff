"""`method="auto"`: the best estimate available, with no tuning, and with what is needed to judge it."""

from typing import Any

import numpy as np

from ..graphs import Graph
from ..results import Recovery


def auto(Y: Any, *, rng: np.random.Generator, center: bool = True, budget: float = 2e10) -> Recovery:
    """Let several estimators compete on entries held out from them.

    Y is a graph or an array, masked where entries are missing. With `center`, a constant common to all entries is
    fitted and removed. `budget` is the most operations that any one tensor method may plan for.
    """
    if not isinstance(center, bool | np.bool_):
        raise ValueError(f"center must be True or False, not {center!r}")
    if isinstance(Y, Graph):
        from .graph import recover_graph

        return recover_graph(Y, rng)
    seen = ~Y.mask if np.ma.is_masked(Y) else None
    if Y.ndim == 2:
        from .matrix import recover_matrix

        return recover_matrix(np.ma.getdata(Y), seen, bool(center), rng)
    from .tensor import recover_tensor

    return recover_tensor(np.ma.getdata(Y), seen, bool(center), budget, rng)
