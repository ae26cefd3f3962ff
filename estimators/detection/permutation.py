"""Detection without a known variance: the judgement that `recover` makes, and shuffles where that is borderline."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from ..auto import NO_EVIDENCE, UNREMARKABLE, examine
from ..core.inputs import integer
from ..data.graphs import Graph
from ..data.tables import Table
from .result import Detection
from .rewiring import against_rewirings, graph_null
from .sequential import Comparison
from .shuffling import against_column_shuffles, against_shuffles

_ENTRIES = (
    "exchangeable entries; or independent ones with one mean, apart from row effects, whose laws and scales may differ "
    "as long as the values that make up each mean are not too rare to occur"
)
_TABLE = (
    "independent entries with one mean in each column, whose laws may differ by column and whose scales may differ by "
    "row, as long as the values that make up each mean are not too rare to occur"
)


def permutation(Y: Any, variance: float | None, *, rng: np.random.Generator, permutations: int = 200) -> Detection:
    """The p-value from which `recover` takes its `evidence`. `variance` is not used.

    That rests on a normal approximation. So a p-value that is small but short of evidence must also hold against up
    to `permutations` shuffles of the entries, or rewirings of the graph, which are exact under their null.
    """
    permutations = integer("permutations", permutations)
    if not isinstance(Y, Graph | Table) and len(Y) <= Y.ndim:
        raise ValueError(f"n = {len(Y)} leaves no entries with distinct indices to permute; give variance= instead")
    estimate = examine(Y, rng)
    judgement = estimate.judgement
    p_value = judgement.p_value
    statistic = _standard_errors(estimate.diagnostics.get("z"), p_value)
    if p_value is not None and not judgement.evidence and p_value <= UNREMARKABLE:
        p_value = max(p_value, _comparison(Y, rng).p_value(permutations))
    reasons = [reason for reason in (judgement.reason, *estimate.notes) if reason not in ("", NO_EVIDENCE)]
    return Detection(statistic, p_value, _null(Y), reason="; ".join(reasons))


def _standard_errors(z: float | None, p_value: float | None) -> float:
    """The linear score; for a fit that was judged without one, the normal deviate of its p-value, or 0 from 1/2 on."""
    if z is not None:
        return float(z)
    return 0.0 if p_value is None or p_value >= 0.5 else float(-ndtri(p_value))


def _comparison(Y: Any, rng: np.random.Generator) -> Comparison:
    if isinstance(Y, Graph):
        return against_rewirings(Y, rng)
    return against_column_shuffles(Y, rng) if isinstance(Y, Table) else against_shuffles(Y, rng)


def _null(Y: Any) -> str:
    if isinstance(Y, Graph):
        return graph_null(Y)
    return _TABLE if isinstance(Y, Table) else _ENTRIES
