"""A second way to read a graph's weights, where the first could hide its communities."""

from typing import NamedTuple

import numpy as np

from ...data.graphs import Graph, main_part

BY_PLACE = "nearly all edges have one sign, and the evidence lies in which nodes they join"
BY_RANK = "the weights are very uneven, and their ranks predict held-out edges better, so those were used"
_UNEVEN = 0.4  # the squared mean of the weights over their mean square: 1/2 for an exponential law


class Reading(NamedTuple):
    graph: Graph
    note: str


def other_reading(graph: Graph) -> Reading | None:
    """Without the signs, or with ranks for weights; None if neither could help."""
    if graph.kind.has_given_edges and graph.has_prevailing_sign:
        return Reading(main_part(graph.labels, graph.all_edges, np.abs(graph.all_weights)), BY_PLACE)
    if graph.kind.is_plain and graph.weights.mean() ** 2 < _UNEVEN * np.mean(graph.weights**2):
        from scipy.stats import rankdata  # slow to import, and few graphs come here

        return Reading(graph.with_edges(graph.all_edges, rankdata(graph.all_weights) - 0.5), BY_RANK)
    return None
