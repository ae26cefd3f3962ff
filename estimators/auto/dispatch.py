"""The entry point of `method="auto"`, and of the judgement that `detect` shares with it."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.inputs import Array, real
from ..core.limits import afford
from ..core.threads import one_blas_thread
from ..data.graphs import Graph
from ..data.results import Recovery
from ..data.tables import Table
from ..models.spiked import symmetric_layout
from .candidates.fit import coincidence, exact_factor
from .components.stages import alone, refuse_too_many
from .graphs.search import estimate_graph
from .judging.estimate import Estimate
from .judging.evidence import Judgement
from .matrix import estimate_matrix
from .request import BUDGET, Request, checked_components
from .table import estimate_table
from .tensor import estimate_tensor

_SERIAL = 1500  # rows, up to which a product is too short to repay waking threads; measured on 2 cores
_PLAIN = Request()
_BY_ROW = ("row_effects", "factors")


def auto(
    Y: Any,
    *,
    rng: np.random.Generator,
    center: bool | None = None,
    budget: float = BUDGET,
    components: int | str = 1,
    variance: Any = None,
) -> Recovery:
    """Let several estimators compete on entries held out from them.

    Y is a graph, a table or an array, masked where entries are missing. With `center`, a constant and row effects are
    fitted and removed; by default they are, except in a matrix of inner products. `budget` is the most operations that
    any one tensor method may plan for.
    """
    if not isinstance(center, bool | np.bool_ | None):
        raise ValueError(f"center must be True or False, not {center!r}")
    request = Request(
        center=None if center is None else bool(center),
        budget=real("budget", budget, above=0),
        components=checked_components(components),
        variance=variance,
    )
    estimate = examine(Y, rng, request)
    if request.components == "auto":
        estimate = replace(
            estimate, rival=False, is_counted=estimate.is_counted and estimate.judgement.evidence is not False
        )
    return estimate.recovery()


def examine(Y: Any, rng: np.random.Generator, request: Request = _PLAIN) -> Estimate:
    """The best estimate of the spike in validated data, with the judgement of whether there is one."""
    if isinstance(Y, Graph):
        return estimate_graph(Y, request, rng)
    if isinstance(Y, Table):
        return estimate_table(Y, request, rng)
    seen = ~Y.mask if np.ma.is_masked(Y) else None
    Y = np.ma.getdata(Y)
    afford("method 'auto'", memory=(3 if Y.ndim == 2 else 6) * Y.nbytes, instead="name one method, which needs less")
    if Y.ndim > 2 and request.components != 1:
        raise ValueError(f"components must be 1 for a tensor, and Y has order {Y.ndim}: leave out components")
    refuse_too_many(request, Y.shape, is_table=False)
    if seen is None:
        exact = _exact(Y)
        return alone(exact, request, rng, rows=len(Y)) if exact else _search(Y, None, request, rng)

    rows = _rows_with_data(seen)
    if len(rows) == len(Y):
        return _search(Y, seen, request, rng)
    block = np.ix_(*[rows] * Y.ndim)
    if request.variance is not None:
        request = replace(request, variance=request.variance[block])
    return _embedded(examine(np.ma.array(Y[block], mask=~seen[block]), rng, request), rows, len(Y))


def _search(Y: Array, seen: Array | None, request: Request, rng: np.random.Generator) -> Estimate:
    if Y.ndim == 2:
        with one_blas_thread() if len(Y) <= _SERIAL else nullcontext():
            return estimate_matrix(Y, seen, request, rng)
    return estimate_tensor(Y, seen, request.center is not False, request.budget, rng)


def _exact(Y: Array) -> Estimate | None:
    """If Y is of rank one, diagonal included."""
    if not (factor := exact_factor(Y)):
        return None
    x, sign = factor
    if Y.ndim % 2:
        x, sign = sign * x, 1
    judgement = Judgement.at(coincidence(Y[symmetric_layout(len(Y), Y.ndim)[0]], x))
    overlap = 1.0 if judgement.evidence else 1 / len(Y)
    method = "pca" if Y.ndim == 2 else "unfolding"
    confidence = np.where(x == 0, 0.5, 1.0)
    return Estimate(x, method, judgement, sign=sign, overlap=overlap, offset=0.0, exact=True, confidence=confidence)


def _rows_with_data(seen: Array) -> Array:
    """The indices that occur in some entry off the diagonal."""
    n, axes = len(seen), range(seen.ndim)
    occurrences = sum(np.moveaxis(seen, axis, 0).reshape(n, -1).sum(axis=1) for axis in axes)
    on_diagonal = seen.ndim * seen[(np.arange(n),) * seen.ndim]
    return np.flatnonzero(occurrences > on_diagonal)


def _embedded(estimate: Estimate, rows: Array, n: int) -> Estimate:
    """With 0 for the other rows, in the vector and in the diagnostics that have a value for each row."""

    def padded(values: Any, elsewhere: float = 0.0) -> Array:
        full = np.full((*np.shape(values)[:-1], n), elsewhere)
        full[..., rows] = values
        return full

    def widened(direction: Estimate) -> Estimate:
        confidence = None if direction.confidence is None else padded(direction.confidence, elsewhere=0.5)
        return replace(direction, vector=padded(direction.vector), confidence=confidence)

    by_row = {key: padded(value).tolist() for key, value in estimate.diagnostics.items() if key in _BY_ROW}
    note = f"{n - len(rows)} of {n} rows have no data off the diagonal, and have the value 0"
    further = tuple(map(widened, estimate.further))
    return replace(widened(estimate), further=further).noting(note, **by_row)
