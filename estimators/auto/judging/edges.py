"""What a fold of a graph's edges says of a direction that was found without it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from ...core.inputs import Array
from ...data.graphs import Graph
from ...methods.edge_weights import WeightFit
from .holdout import FOLDS, Folds, Score, doubt, overlap_at
from .switches import Switches, switch_score

_HELD_EDGES = 4000  # enough to judge a split; a larger graph needs fewer folds


class HeldEdges:
    """A fold, and the graph without it. The main part of that is chosen anew, since it too must not see the fold."""

    def __init__(self, graph: Graph, keys: Array, held: Array, rng: np.random.Generator) -> None:
        self.graph, self.held = graph, held
        self.rest = graph.with_edges(np.delete(graph.all_edges, held, axis=1), np.delete(graph.all_weights, held))
        self.switches = None if graph.kind.has_given_edges else Switches(graph, keys, held, rng)
        if graph.kind.is_plain:
            weights = graph.all_weights[held] / graph.all_weights.max()
            self.mean_weight, self.excess = 1.0, weights / max(weights.mean(), 1e-30) - 1
        else:
            fit = WeightFit.of(self.rest)
            edges, weights = graph.all_edges[:, held], graph.all_weights[held]
            self.mean_weight = 0.0 if graph.kind.has_given_edges else fit.mean
            self.excess = self.unexplained = fit.residuals(edges, weights)
            if graph.kind.has_given_edges:
                self.unexplained = fit.monotone_residuals(self.rest, edges, weights)

    def terms(self, values: Array) -> Array:
        """For values on the main nodes of `rest`, three rows with a term for each edge.

        The first is its share in the modularity. The others are what it gains over the null by its place and by its
        weight.
        """
        is_plain = self.graph.kind.is_plain
        values = self.rest.embed(values if is_plain else centered(self.rest, values))
        pattern = values[self.graph.all_edges[:, self.held]].prod(axis=0)
        by_place = self.mean_weight * self.switches.terms(values) if self.switches else np.zeros(len(pattern))
        if is_plain:
            by_weight = self.excess * (pattern - pattern.mean())
            return np.array([modularity(self.graph, values, self.held), by_place, by_weight])
        return np.array([(self.mean_weight + self.excess) * pattern, by_place, self.unexplained * pattern])


@dataclass(frozen=True, eq=False)
class Verdict:
    """What all the folds say of one direction."""

    modularity: Array  # of its refits: a term for each held-out edge
    gain: Score  # of its refits, over the null
    overlap: float

    @classmethod
    def of(cls, graph: Graph, terms: Array, folds: Folds) -> "Verdict":
        """From `HeldEdges.terms`. The overlap is that of a matrix whose rows have the mean number of edges."""
        sizes = [sort.stop - sort.start for sort in graph.sorts]
        if graph.kind.is_plain:
            entries = 2 * graph.weights.sum() ** 2 / (graph.weights**2).sum()
        else:
            entries = 2 * len(graph.weights) / len(sizes)
        degree = entries / sqrt(sizes[0] * sizes[-1])
        overlap = overlap_at(mean_score(terms[0]).value * sqrt(degree), aspect=sqrt(sizes[0] / sizes[-1]))
        gain = switch_score(terms[1:])
        if graph.kind.is_matrix and not graph.kind.is_plain:  # its overlap is too rough to vouch for the refits
            return cls(terms[0], gain.among_folds(len(folds.parts)), overlap)
        return cls(terms[0], gain.widened(doubt(overlap, len(folds.parts))), overlap)


def edge_folds(graph: Graph, rng: np.random.Generator) -> Folds:
    count = len(graph.all_weights)
    return Folds.draw(np.ones(count, dtype=bool), ceil(FOLDS * _HELD_EDGES / count), rng)


def held_out(graph: Graph, keys: Array, folds: Folds, rng: np.random.Generator) -> Iterator[tuple[slice, HeldEdges]]:
    """Each fold that has some of the edges but not all, with its part of the positions."""
    for part in folds.parts:
        if 0 < len(held := folds.positions[part]) < len(keys):
            yield part, HeldEdges(graph, keys, held, rng)


def centered(graph: Graph, values: Array) -> Array:
    """Values on the main nodes, less their mean over the ends of the edges; for a table, on each of its sides."""
    counts = np.bincount(graph.edges.ravel(), minlength=len(values))
    return np.concatenate([values[sort] - np.average(values[sort], weights=counts[sort]) for sort in graph.sorts])


def modularity(graph: Graph, sides: Array, edges: Array | slice) -> Array:
    """A term for each of these edges. Over all the edges, their mean is twice the modularity of the split."""
    ends = sides[graph.all_edges[:, edges]] - np.average(sides[graph.main], weights=graph.degrees)
    weights = graph.all_weights / graph.all_weights.max()
    return ends.prod(axis=0) * weights[edges] / weights.mean()


def mean_score(terms: Array) -> Score:
    if not len(terms):
        return Score(0.0, 0.0)
    return Score(float(terms.mean()), max(float(terms.std()), float(np.abs(terms).mean()) / 2) / sqrt(len(terms)))
