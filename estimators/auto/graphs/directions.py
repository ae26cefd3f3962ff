"""Several directions of a graph: the outlying eigenvectors of its matrix, each judged beside those before it.

Where strengths tie, a refit turns the eigenvectors within their span. So the j-th at one end of the spectrum is scored
by the j-th of each refit, whatever that is: if only j - 1 are real, it is noise, and gains nothing on held-out edges.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from math import sqrt

import numpy as np
from scipy.linalg import qr

from ...core.inputs import Array
from ...core.limits import afford
from ...data.graphs import Graph
from ...linalg.lanczos import steps_for
from ...linalg.subspace import dominant
from ...methods.graphs import GraphMatrix, regularized_matrix
from ..judging.edges import Verdict, held_out
from ..judging.evidence import Judgement
from ..judging.holdout import Folds
from ..judging.switches import switch_score

MOST = 128  # directions that components="auto" looks at
_FIRST = 8  # and that it looks at first
_SPARE = 4  # vectors iterated beyond those wanted, so that those converge
_PATIENCE = 2  # directions in a row without evidence, after which an end of the spectrum is given up
_TRIES = 2 * 2 * _PATIENCE  # at a further direction: at either end, and alone or with those that it is tied to
_TIE = 2.5  # times the root mean square gap that noise opens between equal eigenvalues: exceeded 1 time in 500
_BLOCKS = 12  # of vectors that are held at once, in single precision
_ZERO = 1e-5  # an eigenvalue that single precision cannot tell from zero


@dataclass(frozen=True, eq=False)
class Direction:
    vector: Array
    eigenvalue: float
    verdict: Verdict
    judgement: Judgement
    tied: bool

    @property
    def sign(self) -> int:
        return 1 if self.eigenvalue > 0 else -1


def strongest(graph: Graph, count: int, keys: Array, folds: Folds, rng: np.random.Generator) -> list[Direction]:
    """The directions of the `count` largest eigenvalues in size; fewer if the others are zero."""
    n, width = len(graph.main), len(graph.sorts) * (count + _SPARE)
    afford(
        f"{count} directions of a graph with {n:,} nodes",
        flops=(1 + len(folds.parts)) * steps_for(n) * width * (4 * len(keys) + n * width),
        memory=4 * _BLOCKS * n * width,
        instead="ask for fewer components",
    )
    matrix = regularized_matrix(graph)
    values, vectors = _eigenpairs(graph, matrix, count, rng)
    ranks = _ranks(values[:count])
    terms = {rank: np.zeros((3, len(folds.positions))) for rank in ranks}
    for part, fold in held_out(graph, keys, folds, rng):
        refit = regularized_matrix(fold.rest)
        twin_values, twins = _eigenpairs(fold.rest, refit, count, rng)
        for (sign, place), twin in zip(_ranks(twin_values), node_values(fold.rest, refit, twins).T, strict=True):
            if (sign, place) in terms:
                terms[sign, place][:, part] = sign * fold.terms(twin)

    directions = {}
    for run, stands_apart in _runs(graph, matrix, values, vectors):
        asked = [j for j in run if j < count]
        for place, j in enumerate(asked):
            # A small group has too few edges for evidence, but many have enough between them. A run that fades into
            # the noise may have fewer real directions than members, so there the earlier ones do not count.
            span = asked if stands_apart else asked[place:]
            verdict = Verdict.of(graph, terms[ranks[j]], folds)
            pooled = switch_score(np.mean([terms[ranks[i]][1:] for i in span], axis=0)).among_folds(len(folds.parts))
            judgement = Judgement.at(_TRIES * min(verdict.gain.tail, pooled.tail))
            directions[j] = Direction(vectors[:, j].astype(float), float(values[j]), verdict, judgement, len(run) > 1)
    return [directions[j] for j in sorted(directions)]


def beyond_credible(graph: Graph, keys: Array, folds: Folds, rng: np.random.Generator) -> list[Direction]:
    """The strongest directions, enough of them that the last few are without evidence."""
    count = _FIRST
    while True:
        directions = strongest(graph, count, keys, folds, rng)
        kept = credible(directions)
        is_complete = not any(direction in kept for direction in directions[-2 * _PATIENCE :])
        if is_complete or len(directions) < count or count >= MOST:
            return directions
        count *= 2


def credible(directions: list[Direction]) -> list[Direction]:
    """Those at each end of the spectrum, up to the last one with evidence."""
    kept = _with_evidence(directions, 1) + _with_evidence(directions, -1)
    return [direction for direction in directions if direction in kept]


def node_values(graph: Graph, matrix: GraphMatrix, vectors: Array) -> Array:
    """For each column, values that do not grow with the degree.

    Over the ends of the edges they have mean 0 and variance 1, and are uncorrelated with the columns before.
    """
    values = np.zeros(vectors.shape)
    for sort in graph.sorts:
        masses = np.sqrt(matrix.degrees[sort] / matrix.degrees[sort].sum())[:, None]
        columns = np.hstack([masses, masses * vectors[sort] / matrix.roots[sort, None]])
        basis, triangle = qr(columns, mode="economic", check_finite=False)
        basis *= np.sign(triangle.diagonal())
        values[sort, : basis.shape[1] - 1] = basis[:, 1:] / masses
    return values


def _with_evidence(directions: list[Direction], sign: int) -> list[Direction]:
    """Those of this sign. One on a few nodes has too few edges for evidence, and must not hide the ones behind it."""
    end = [direction for direction in directions if direction.sign == sign]
    count = 0
    for place, direction in enumerate(end):
        if direction.judgement.evidence and place < count + _PATIENCE:
            count = place + 1
    return end[:count]


def _eigenpairs(graph: Graph, matrix: GraphMatrix, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A few more than `count`. A table has each eigenvalue in both signs, and the positive one stands for both."""
    values, vectors = dominant(matrix.product, len(graph.main), len(graph.sorts) * (count + _SPARE), rng)
    kept = (np.abs(values) if graph.kind.rows is None else values) > _ZERO
    return values[kept], vectors[:, kept]


def _ranks(values: Array) -> list[tuple[int, int]]:
    """For each eigenvalue, its sign and its place among those of that sign."""
    seen: Counter[int] = Counter()
    ranks = []
    for sign in np.where(values > 0, 1, -1).tolist():
        seen[sign] += 1
        ranks.append((sign, seen[sign]))
    return ranks


def _runs(graph: Graph, matrix: GraphMatrix, values: Array, vectors: Array) -> Iterator[tuple[list[int], bool]]:
    """The runs of eigenvalues that are each tied with the next, and whether a clear gap follows the run."""
    for end in np.flatnonzero(values > 0).tolist(), np.flatnonzero(values < 0).tolist():
        run = []
        for j, following in zip_longest(end, end[1:]):
            run.append(j)
            # All that is known of the eigenvalue after the last is that it is smaller than any of those listed.
            gap = abs(values[j]) - abs(values[-1 if following is None else following])
            noise = _noise_gap(graph, matrix, vectors[:, j], vectors[:, j if following is None else following])
            if (is_clear := bool(gap > _TIE * noise)) or following is None:
                yield run, is_clear
                run = []


def _noise_gap(graph: Graph, matrix: GraphMatrix, u: Array, v: Array) -> float:
    """The root mean square gap that noise W opens between equal eigenvalues with these vectors.

    Its square is (u'Wu - v'Wv)^2 + 4 (u'Wv)^2, and each edge adds its own term to W.
    """
    (ua, ub), (va, vb) = (u / matrix.roots)[graph.edges], (v / matrix.roots)[graph.edges]
    return 2 * sqrt(matrix.weights**2 @ ((ua * ub - va * vb) ** 2 + (ua * vb + ub * va) ** 2))
