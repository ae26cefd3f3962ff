"""Recovery on a graph, in time linear in its edges: three methods, and `auto`, which judges on held-out edges."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, sqrt

import numpy as np

from ..graphs import Graph, edge_matrix, node_sums
from ..inputs import Array, real
from ..methods.pca import pca
from ..results import Recovery
from .cautions import cautions
from .choice import CREDIBLE, EVIDENCE
from .holdout import Folds, Score, doubt, overlap_at
from .lanczos import extremes, steps_for
from .walks import CAP, walk_extremes


def graph_pca(graph: Graph, *, rng: np.random.Generator) -> Recovery:
    return pca(graph.operator(), rng=rng)


def graph_walks(graph: Graph, *, rng: np.random.Generator, length: int | None = None) -> Recovery:
    from ..methods.nonbacktracking import nonbacktracking
    from ..nonbacktracking import SparsePlusRankOne, leading_direction

    Y = SparsePlusRankOne(graph.sparse, graph.direction, -1.0)
    # The signs of the smallest coordinates matter here, so the walks run until these have settled too.
    return leading_direction(Y, rng, tolerance=1e-3) if length is None else nonbacktracking(Y, rng=rng, length=length)


def graph_bethe_hessian(graph: Graph, *, rng: np.random.Generator, lam: float | None = None) -> Recovery:
    """The Bethe Hessian with the couplings tanh^-1(lam * weight), less the direction that all degrees share.

    The largest weight is 1. By default lam is the threshold value: one over the root of the branching ratio.
    """
    n, edges, squares = len(graph.main), graph.edges, graph.weights**2
    if lam is None:
        sums = node_sums(edges, squares, n)
        lam = 1 / sqrt(max(sums @ sums / sums.sum() - squares @ squares / squares.sum(), 1e-6))
    t = np.minimum(real("lam", lam, above=0) * graph.weights, CAP)
    A = edge_matrix(edges, t / (1 - t * t), n)
    product = _without_degrees(A, np.ones(n))
    values, vectors = walk_extremes(
        product, node_sums(edges, t * t / (1 - t * t), n), rng.standard_normal(n), steps_for(n)
    )
    return Recovery(vectors[0].astype(float), diagnostics={"eigenvalue": float(1 - values[0]), "lam": lam})


GRAPH_METHODS: dict[str, Callable[..., Recovery]] = {
    "pca": graph_pca,
    "nonbacktracking": graph_walks,
    "bethe-hessian": graph_bethe_hessian,
}


def regularized(graph: Graph, start: Array) -> tuple[Array, Array]:
    """`extremes` of the graph's matrix, with all degrees raised a little so that no thin branch holds a vector."""
    roots = np.sqrt(graph.degrees + min(graph.degrees.mean() / 4, 2 * graph.weights.mean()))
    S = edge_matrix(graph.edges, (graph.weights / roots[graph.edges].prod(axis=0)).astype(np.float32), len(roots))
    return extremes(_without_degrees(S, roots), start, steps_for(len(roots)))


def _without_degrees(S: Array, null: Array) -> Callable[[Array], Array]:
    """The product with S less the rank-one term that makes it annihilate `null`."""
    image = S @ null
    u = (image / sqrt(np.sum(image * null))).astype(np.float32)
    return lambda v: (S @ v - u * np.sum(u * v)).astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class Split:
    method: str
    sign: int  # -1 if edges run between the two sides rather than within them
    vector: Array
    terms: Array  # of the modularity of its refits, one for each held-out edge


def _modularity_terms(graph: Graph, sides: Array, edges: Array | slice) -> Array:
    """Over all the edges, their mean is twice the modularity of the split."""
    ends = sides[graph.edges[:, edges]] - np.average(sides, weights=graph.degrees)
    return ends.prod(axis=0) * graph.weights[edges] / graph.weights.mean()


def _score(terms: Array) -> Score:
    if not len(terms):
        return Score(0.0, 0.0)
    return Score(float(terms.mean()), max(float(terms.std()), float(np.abs(terms).mean()) / 2) / sqrt(len(terms)))


def recover_graph(graph: Graph, rng: np.random.Generator) -> Recovery:
    """Walks, unless regularized PCA makes a clearly better split of the edges that neither has seen."""
    n, m = len(graph.main), len(graph.weights)
    start = rng.standard_normal(n)
    spectrum, whole = _directions(graph, start, rng)
    folds = Folds.draw(np.ones(m, dtype=bool), ceil(40_000 / m), rng)
    terms = {key: np.zeros(len(folds.positions)) for key in whole}
    for part in folds.parts:
        held = folds.positions[part]
        if not 0 < len(held) < m:
            continue
        rest = replace(graph, edges=np.delete(graph.edges, held, axis=1), weights=np.delete(graph.weights, held))
        for key, twin in _directions(rest, start, rng)[1].items():
            if key in whole:
                sides = np.sign(twin) * (rest.degrees > 0)
                terms[key][part] = key[1] * _modularity_terms(graph, sides, held)
    splits = [Split(*key, vector, terms[key]) for key, vector in whole.items()]

    def judged(split: Split) -> tuple[float, float]:
        """Its z-score and its overlap, as for a matrix whose rows have the mean number of edges."""
        score = _score(split.terms)
        overlap = overlap_at(score.value * sqrt(2 * graph.weights.sum() ** 2 / (graph.weights**2).sum() / n))
        return score.z / doubt(overlap, len(folds.parts)), overlap

    winner = splits[0]
    for split in splits[1:]:
        if _score(split.terms - winner.terms).z > 1.5 and (split.sign > 0 or judged(split)[0] > CREDIBLE):
            winner = split
    z, overlap = judged(winner)
    evidence = z > EVIDENCE
    ends = winner.sign * spectrum[:: winner.sign]
    bulk = ends[min(4, len(ends) // 2)]
    rival = len(ends) > 2 and max(ends[1], -ends[-1]) - bulk > 0.8 * (ends[0] - bulk)
    diagnostics = {
        "spectrum": spectrum[:10].tolist(),
        "spectrum_bottom": spectrum[-10:].tolist(),
        "z": z,
        "candidates": [
            {"method": s.method, "sign": s.sign, "modularity": s.sign * _score(s.terms).value / 2, "z": judged(s)[0]}
            for s in splits
        ],
    }
    return Recovery(
        winner.vector.astype(float),
        winner.method,
        diagnostics,
        cautions(winner.vector, evidence, rival=rival),
        sign=winner.sign,
        snr=1 / sqrt(1 - overlap) if evidence else None,
        overlap=overlap if evidence else overlap * max(z, 0) / EVIDENCE,
        evidence=evidence,
    )


def _directions(graph: Graph, start: Array, rng: np.random.Generator) -> tuple[Array, dict[tuple[str, int], Array]]:
    found = {}
    spectrum, vectors = regularized(graph, start)
    # Without enough cycles, or with no split into communities, long walks die out or point anywhere.
    if len(graph.weights) > 1.25 * len(graph.main):
        with suppress(ValueError):
            vector = graph_walks(graph, rng=rng).vector
            # In a nearly complete block they follow the gaps, and so would "predict" the edges that were held out.
            if _modularity_terms(graph, np.sign(vector), slice(None)).sum() > 0:
                found["nonbacktracking", 1] = vector
    return spectrum, found | {("pca", 1): vectors[0], ("pca", -1): vectors[-1]}
