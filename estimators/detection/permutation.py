"""Detection without a known variance: the judgement that `recover` makes, and shuffles where that is borderline."""

from typing import Any

import numpy as np

from ..auto import NO_EVIDENCE, UNREMARKABLE, examine
from ..core.inputs import integer
from ..data.graphs import Graph
from ..data.tables import Table
from .result import Detection
from .rewiring import against_rewirings, graph_null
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
    if isinstance(Y, Graph):
        null, comparison = graph_null(Y), against_rewirings(Y, rng)
    elif isinstance(Y, Table):
        null, comparison = _TABLE, against_column_shuffles(Y, rng)
    else:
        null, comparison = _ENTRIES, against_shuffles(Y, rng)
    judgement = estimate.judgement
    p_value = judgement.p_value
    if p_value is not None and not judgement.evidence and p_value <= UNREMARKABLE:
        p_value = max(p_value, comparison.p_value(permutations))
    reasons = [reason for reason in (judgement.reason, *estimate.notes) if reason not in ("", NO_EVIDENCE)]
    return Detection(comparison.observed, p_value, null, reason="; ".join(reasons))
