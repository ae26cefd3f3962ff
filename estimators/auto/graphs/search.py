"""`auto` for a graph: walks and regularized PCA compete on held-out edges, in time linear in the edges."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...core.threads import one_blas_thread
from ...data.graphs import Graph
from ...linalg.lanczos import ENDS, extremes, shown, steps_for
from ...linalg.spectral import fix_sign, unit
from ...methods.graphs import graph_walks, regularized, regularized_matrix, signed_matrix
from ..judging.background import twice_searched
from ..judging.choice import CLEAR, CREDIBLE
from ..judging.edges import Verdict, edge_folds, held_out, mean_score, modularity
from ..judging.estimate import COMPARABLE, Estimate
from ..judging.evidence import Judgement
from ..judging.holdout import Folds, row_overlap
from ..judging.switches import clustering, edge_keys
from ..request import Request
from .confidence import node_confidence
from .directions import MOST, beyond_credible, credible, node_values, strongest
from .groups import by_size, communities, reassigned
from .readings import other_reading

GEOMETRY = (
    "neighbors share far more neighbors than two communities would make them: many small groups do that, and so does "
    "geometry alone, as in the nearest-neighbor graph of one cloud of points, which has no communities"
)
REGIONS = (
    "neighbors share many neighbors, as they do in tight groups; but if the edges come from distances, as in a "
    "nearest-neighbor graph, geometry alone does that, and the groups may be mere regions"
)
GIVEN_EDGES = (
    "where both signs are common, only the weights are evidence, and not which nodes are joined: for the "
    "communities that the edges make, pass from_graph(G, weight=None)"
)
_SIGNED = "signed-pca"
_LEAD = 1.5  # standard errors by which PCA must beat the walks
_CLUSTERED = 2.5  # times the clustering of a random graph; two separate communities have twice as much
_LARGE = 5000  # nodes, from which a second start is dear and an exact tie unlikely
_SAME = 0.02  # two estimates of one eigenvalue differ by less
_CYCLIC = 1.25  # edges for each node, below which long walks die out

Key = tuple[str, int]  # a method, and -1 if edges run between the two sides rather than within them


@dataclass(frozen=True, eq=False)
class Split:
    method: str
    sign: int
    vector: Array
    verdict: Verdict


def estimate_graph(graph: Graph, request: Request, rng: np.random.Generator) -> Estimate:
    """The directions that were asked for, on the main nodes, and the groups that they make.

    For a sparse table, the vectors are those of all its rows and all its columns.
    """
    _check(graph, request)
    with one_blas_thread() if graph.is_small else nullcontext():  # waking threads takes longer than a small product
        return _best_reading(graph, request, rng)


def _best_reading(graph: Graph, request: Request, rng: np.random.Generator) -> Estimate:
    as_given = _search(graph, request, rng)
    if (other := other_reading(graph)) is None:
        is_limited = graph.kind.has_given_edges and not as_given.judgement.evidence
        return as_given.noting(GIVEN_EDGES) if is_limited else as_given

    as_given, reread = twice_searched(as_given), twice_searched(_search(other.graph, request, rng))
    is_better = reread.judgement.evidence and reread.diagnostics["z"] > as_given.diagnostics["z"]
    return reread.noting(other.note) if is_better else as_given


def _search(graph: Graph, request: Request, rng: np.random.Generator) -> Estimate:
    start, keys = rng.standard_normal(len(graph.labels)), edge_keys(graph)
    spectrum, vectors = _directions(graph, start, rng)
    folds = edge_folds(graph, rng)
    estimate = _best_split(_scored(graph, vectors, folds, keys, start, rng), spectrum)
    if request.components != 1:
        estimate = _with_further(graph, estimate, spectrum, request, keys, folds, rng)

    evidence, sign = estimate.judgement.evidence, estimate.sign
    if evidence and not estimate.further:
        estimate = replace(estimate, rival=_has_rival(graph, sign, spectrum, vectors["pca", sign], rng))
    if evidence and graph.kind.is_plain and _is_clustered(graph, keys, rng):
        estimate = estimate.noting(REGIONS if estimate.further else GEOMETRY)
    estimate = replace(_with_confidence(graph, estimate), groups=_groups(graph, estimate, request, rng))
    return estimate if graph.kind.rows is None else _as_table(graph, estimate)


def _check(graph: Graph, request: Request) -> None:
    what, dense = ("a sparse matrix", "Y") if graph.kind.is_matrix else ("a graph", "from_graph(G)")
    if request.variance is not None:
        raise ValueError(f"the variances of {what} follow its degrees: leave out variance, or pass {dense}.toarray()")
    if request.center is False:
        raise ValueError(f"what the degrees of {what} explain is always removed: leave out center=False")
    nodes = min(sort.stop - sort.start for sort in graph.sorts)
    if request.components != "auto" and request.components > max(nodes - 1, 1):
        raise ValueError(f"components is {request.components}, but {what} of this size has at most {max(nodes - 1, 1)}")


def _best_split(splits: list[Split], spectrum: Array) -> Estimate:
    """The first, unless another makes a clearly better split of the edges that neither has seen."""
    winner = splits[0]
    for split in splits[1:]:
        lead = mean_score(split.verdict.modularity - winner.verdict.modularity)
        if lead.z > _LEAD and (split.sign > 0 or split.verdict.gain.z > CREDIBLE):
            winner = split
    candidates = [
        {
            "method": split.method,
            "sign": split.sign,
            "modularity": split.sign * mean_score(split.verdict.modularity).value / 2,
            "z": split.verdict.gain.z,
        }
        for split in splits
    ]
    estimate = _estimate(winner, Judgement.at(len(splits) * winner.verdict.gain.tail))
    return replace(estimate, diagnostics={**shown(spectrum), "z": winner.verdict.gain.z, "candidates": candidates})


def _estimate(split: Split, judgement: Judgement) -> Estimate:
    overlap, gain = split.verdict.overlap, split.verdict.gain
    return Estimate(
        split.vector.astype(float),
        split.method,
        judgement,
        sign=split.sign,
        overlap=overlap * (1 if judgement.evidence else np.clip(gain.z / CLEAR, 0, 1)),
        snr=1 / sqrt(1 - overlap),
    )


def _with_further(
    graph: Graph,
    first: Estimate,
    spectrum: Array,
    request: Request,
    keys: Array,
    folds: Folds,
    rng: np.random.Generator,
) -> Estimate:
    """Several directions are all eigenvectors of one matrix. A single one stays the best of all the candidates."""
    if request.components == "auto":
        examined = beyond_credible(graph, keys, folds, rng)
        directions = credible(examined)
        if len(directions) == MOST:
            first = first.noting(f"the search stopped at {MOST} directions: ask for more by their number")
    else:
        examined = directions = strongest(graph, request.components, keys, folds, rng)
        if len(directions) < request.components:
            first = first.noting(f"{request.components} directions were asked for, but the matrix has a lower rank")
    if len(directions) < 2:
        return first

    found = [
        replace(_estimate(Split("pca", d.sign, d.vector, d.verdict), d.judgement), tied=d.tied) for d in directions
    ]
    # The strongest may sit on too few nodes for evidence. Then it does not speak for the graph.
    head = next((estimate for estimate in found if estimate.judgement.evidence), found[0])
    further = tuple(estimate for estimate in found if estimate is not head)
    judgement = first.judgement
    if head.judgement.evidence and not judgement.evidence:
        # Many small groups may show between them what no one split does. That is a second try, and is paid for.
        judgement = Judgement.at(2 * (head.judgement.p_value or 1.0))
    diagnostics = {**first.diagnostics, **_ends(np.array([direction.eigenvalue for direction in examined]), spectrum)}
    return replace(head, judgement=judgement, further=further, notes=first.notes, diagnostics=diagnostics)


def _ends(eigenvalues: Array, ritz_values: Array) -> dict[str, list[float]]:
    """The eigenvalues that were examined, each as often as it is repeated, and then the next few Ritz values."""
    top, bottom = -np.sort(-eigenvalues[eigenvalues > 0]), -np.sort(-eigenvalues[eigenvalues < 0])
    between = (ritz_values < top.min(initial=np.inf) - _SAME) & (ritz_values > bottom.max(initial=-np.inf) + _SAME)
    inner = shown(ritz_values[between])
    return {"spectrum": top.tolist() + inner["spectrum"], "spectrum_bottom": inner["spectrum_bottom"] + bottom.tolist()}


def _with_confidence(graph: Graph, estimate: Estimate) -> Estimate:
    """For each direction that has evidence. One that is tied has no signs of its own to be sure of."""
    if not estimate.judgement.evidence:
        return estimate
    matrix = signed_matrix(graph) if estimate.method == _SIGNED else regularized_matrix(graph)
    directions = []
    for direction in (estimate, *estimate.further):
        if direction.judgement.evidence and not direction.tied:
            direction = replace(direction, confidence=node_confidence(graph, matrix, direction.vector, direction.sign))
        directions.append(direction)
    return replace(directions[0], further=tuple(directions[1:]))


def _groups(graph: Graph, estimate: Estimate, request: Request, rng: np.random.Generator) -> Array:
    """For each node, or each row of a table, its group by size; -1 if it was left out."""
    nodes = graph.sorts[0]
    if estimate.further:
        matrix = regularized_matrix(graph)
        vectors = np.column_stack([direction.vector[nodes] for direction in (estimate, *estimate.further)])
        found = communities((matrix.degrees / matrix.roots)[nodes], vectors, rng)
        if graph.kind.is_plain:
            found = reassigned(graph, found)
    elif request.components == "auto" and not estimate.judgement.evidence:
        found = np.zeros(nodes.stop)
    else:
        found = fix_sign(estimate.vector[nodes]) > 0
    groups = np.full(graph.kind.rows or len(graph.labels), -1)
    groups[graph.main[nodes]] = by_size(found)
    return groups


def _as_table(graph: Graph, estimate: Estimate) -> Estimate:
    of_rows, of_columns = np.split(graph.embed(estimate.vector), [graph.kind.rows or 0])
    further = tuple(_as_table(graph, other) for other in estimate.further)
    rows, columns = (sort.stop - sort.start for sort in graph.sorts)
    overlap = row_overlap(estimate.overlap or 0.0, aspect=sqrt(rows / columns))
    return replace(estimate, vector=unit(of_rows), column_vector=unit(of_columns), overlap=overlap, further=further)


def _directions(graph: Graph, start: Array, rng: np.random.Generator) -> tuple[Array, dict[Key, Array]]:
    """The spectrum, and the candidates with the favorite first."""
    found = {}
    spectrum, vectors = regularized(graph, start)
    if graph.kind.rows is not None:  # the other end of the spectrum only turns the columns' sign
        return spectrum, {("pca", 1): vectors[0]}
    if graph.kind.has_given_edges:
        found[_SIGNED, 1] = extremes(signed_matrix(graph).product, start[graph.main], steps_for(len(graph.main)))[1][0]
    # Without enough cycles, or with no split into communities, long walks die out or point anywhere.
    if graph.kind.is_plain and len(graph.weights) > _CYCLIC * len(graph.main):
        with suppress(ValueError):
            vector = graph_walks(graph, rng=rng).vector
            # In a nearly complete block they follow the gaps, and so would "predict" the edges that were held out.
            if modularity(graph, graph.embed(np.sign(vector)), slice(None)).sum() > 0:
                found["nonbacktracking", 1] = vector
    return spectrum, found | {("pca", 1): vectors[0], ("pca", -1): vectors[-1]}


def _scored(
    graph: Graph, vectors: dict[Key, Array], folds: Folds, keys: Array, start: Array, rng: np.random.Generator
) -> list[Split]:
    """Find each vector again without each fold, and score it on that fold."""
    terms = {key: np.zeros((3, len(folds.positions))) for key in vectors}
    for part, fold in held_out(graph, keys, folds, rng):
        for (method, sign), twin in _directions(fold.rest, start, rng)[1].items():
            if (method, sign) in vectors:
                terms[method, sign][:, part] = sign * fold.terms(_sides(fold.rest, twin))
    return [Split(*key, vector, Verdict.of(graph, terms[key], folds)) for key, vector in vectors.items()]


def _sides(graph: Graph, vector: Array) -> Array:
    """What is scored: a graph's split, or the coordinates of a spike in a table or a matrix of both signs."""
    if graph.kind.is_plain or graph.kind.has_given_edges:
        return np.sign(vector)
    return node_values(graph, regularized_matrix(graph), vector[:, None])[:, 0]


def _has_rival(graph: Graph, sign: int, spectrum: Array, first: Array, rng: np.random.Generator) -> bool:
    """Whether another eigenvalue stands nearly as far above the bulk.

    With many communities the next eigenvalues are outliers too, and the other end of the spectrum shows where the bulk
    ends. Lanczos steps find an exactly repeated eigenvalue only once, so a second one needs a new start.
    """
    ends = sign * spectrum[::sign]
    if len(ends) <= 2:
        return False
    bulk = min(ends[min(ENDS, len(ends) // 2)], -ends[-1])
    opposite = -ends[-1] if graph.kind.rows is None else 0  # a table's spectrum is its own mirror image
    bar = bulk + COMPARABLE * (ends[0] - bulk)
    if max(ends[1], opposite) > bar:
        return True
    if len(ends) == steps_for(len(graph.main)) and len(graph.main) > _LARGE:  # no symmetry cut the steps short
        return False
    others = sign * regularized(graph, rng.standard_normal(len(graph.labels)), beside=first)[0]
    return bool(others.max() > bar)


def _is_clustered(graph: Graph, keys: Array, rng: np.random.Generator) -> bool:
    closed, expected = clustering(graph, keys, rng)
    return bool(closed.value - CREDIBLE * closed.stderr > _CLUSTERED * expected)
