"""`auto` for a graph: walks and regularized PCA compete on held-out edges, in time linear in the edges."""

from contextlib import suppress
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from ..core.inputs import Array
from ..data.graphs import Graph, main_part
from ..linalg.lanczos import ENDS, shown, steps_for
from ..methods.graphs import graph_walks, regularized
from .judging.choice import CLEAR, CREDIBLE
from .judging.estimate import COMPARABLE, Estimate
from .judging.evidence import Judgement
from .judging.holdout import Folds, Score, doubt, overlap_at
from .judging.switches import Switches, clustering, edge_keys, switch_score
from .request import Request

GEOMETRY = (
    "neighbors share far more neighbors than two communities would make them: many small groups do that, and so does "
    "geometry alone, as in the nearest-neighbor graph of one cloud of points, which has no communities"
)
_HELD_EDGES = 4000  # enough to judge a split; a larger graph needs fewer folds
_LEAD = 1.5  # standard errors by which PCA must beat the walks
_CLUSTERED = 2.5  # times the clustering of a random graph; two separate communities have twice as much
_LARGE = 5000  # nodes, from which a second start is dear and an exact tie unlikely
_CYCLIC = 1.25  # edges for each node, below which long walks die out

Key = tuple[str, int]  # a method, and -1 if edges run between the two sides rather than within them


@dataclass(frozen=True, eq=False)
class Split:
    method: str
    sign: int
    vector: Array
    modularity: Array  # of its refits: a term for each held-out edge
    gain: Score  # of its refits, over switched edges
    overlap: float


def estimate_graph(graph: Graph, request: Request, rng: np.random.Generator) -> Estimate:
    """Walks, unless regularized PCA makes a clearly better split of the edges that neither has seen."""
    start, keys = rng.standard_normal(len(graph.labels)), edge_keys(graph)
    spectrum, vectors = _directions(graph, start, rng)
    folds = Folds.draw(np.ones(len(keys), dtype=bool), ceil(10 * _HELD_EDGES / len(keys)), rng)
    splits = _scored(graph, vectors, folds, keys, start, rng)
    winner = splits[0]
    for split in splits[1:]:
        if _mean(split.modularity - winner.modularity).z > _LEAD and (split.sign > 0 or split.gain.z > CREDIBLE):
            winner = split

    judgement = Judgement.at(len(splits) * winner.gain.tail)
    candidates = [
        {"method": s.method, "sign": s.sign, "modularity": s.sign * _mean(s.modularity).value / 2, "z": s.gain.z}
        for s in splits
    ]
    estimate = Estimate(
        winner.vector.astype(float),
        winner.method,
        judgement,
        sign=winner.sign,
        overlap=winner.overlap * (1 if judgement.evidence else np.clip(winner.gain.z / CLEAR, 0, 1)),
        snr=1 / sqrt(1 - winner.overlap),
        rival=bool(judgement.evidence) and _has_rival(graph, winner.sign, spectrum, vectors["pca", winner.sign], rng),
        diagnostics={**shown(spectrum), "z": winner.gain.z, "candidates": candidates},
    )
    return estimate.noting(GEOMETRY) if judgement.evidence and _is_clustered(graph, keys, rng) else estimate


def _directions(graph: Graph, start: Array, rng: np.random.Generator) -> tuple[Array, dict[Key, Array]]:
    found = {}
    spectrum, vectors = regularized(graph, start)
    # Without enough cycles, or with no split into communities, long walks die out or point anywhere.
    if len(graph.weights) > _CYCLIC * len(graph.main):
        with suppress(ValueError):
            vector = graph_walks(graph, rng=rng).vector
            # In a nearly complete block they follow the gaps, and so would "predict" the edges that were held out.
            if _modularity(graph, graph.embed(np.sign(vector)), slice(None)).sum() > 0:
                found["nonbacktracking", 1] = vector
    return spectrum, found | {("pca", 1): vectors[0], ("pca", -1): vectors[-1]}


def _scored(
    graph: Graph, vectors: dict[Key, Array], folds: Folds, keys: Array, start: Array, rng: np.random.Generator
) -> list[Split]:
    """Find each vector again without each fold, and score its signs on that fold.

    The main part is chosen anew each time, since that choice too must not have seen the fold.
    """
    modularity = {key: np.zeros(len(folds.positions)) for key in vectors}
    gains = {key: np.zeros((2, len(folds.positions))) for key in vectors}
    for part in folds.parts:
        held = folds.positions[part]
        if not 0 < len(held) < len(keys):
            continue
        rest = main_part(graph.labels, np.delete(graph.all_edges, held, axis=1), np.delete(graph.all_weights, held))
        switches = Switches(graph, keys, held, rng)
        for (method, sign), twin in _directions(rest, start, rng)[1].items():
            if (method, sign) in vectors:
                sides = rest.embed(np.sign(twin))
                modularity[method, sign][part] = sign * _modularity(graph, sides, held)
                gains[method, sign][:, part] = sign * switches.terms(sides)

    # The overlap is that of a matrix whose rows have the mean number of edges.
    degree = 2 * graph.weights.sum() ** 2 / (graph.weights**2).sum() / len(graph.main)
    splits = []
    for (method, sign), vector in vectors.items():
        overlap = overlap_at(_mean(modularity[method, sign]).value * sqrt(degree))
        gain = switch_score(gains[method, sign]).widened(doubt(overlap, len(folds.parts)))
        splits.append(Split(method, sign, vector, modularity[method, sign], gain=gain, overlap=overlap))
    return splits


def _modularity(graph: Graph, sides: Array, edges: Array | slice) -> Array:
    """A term for each of these edges. Over all the edges, their mean is twice the modularity of the split."""
    ends = sides[graph.all_edges[:, edges]] - np.average(sides[graph.main], weights=graph.degrees)
    weights = graph.all_weights / graph.all_weights.max()
    return ends.prod(axis=0) * weights[edges] / weights.mean()


def _mean(terms: Array) -> Score:
    if not len(terms):
        return Score(0.0, 0.0)
    return Score(float(terms.mean()), max(float(terms.std()), float(np.abs(terms).mean()) / 2) / sqrt(len(terms)))


def _has_rival(graph: Graph, sign: int, spectrum: Array, first: Array, rng: np.random.Generator) -> bool:
    """Whether another eigenvalue stands nearly as far above the bulk.

    With many communities the next eigenvalues are outliers too, and the other end of the spectrum shows where the bulk
    ends. Lanczos steps find an exactly repeated eigenvalue only once, so a second one needs a new start.
    """
    ends = sign * spectrum[::sign]
    if len(ends) <= 2:
        return False
    bulk = min(ends[min(ENDS, len(ends) // 2)], -ends[-1])
    bar = bulk + COMPARABLE * (ends[0] - bulk)
    if max(ends[1], -ends[-1]) > bar:
        return True
    if len(ends) == steps_for(len(graph.main)) and len(graph.main) > _LARGE:  # no symmetry cut the steps short
        return False
    others = sign * regularized(graph, rng.standard_normal(len(graph.labels)), beside=first)[0]
    return bool(others.max() > bar)


def _is_clustered(graph: Graph, keys: Array, rng: np.random.Generator) -> bool:
    closed, expected = clustering(graph, keys, rng)
    return bool(closed.value - CREDIBLE * closed.stderr > _CLUSTERED * expected)
