"""The search in a symmetric matrix or a table: PCA, walks and entrywise transforms compete on held-out entries."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from ..data.entries import Entries, positions_among
from ..data.rectangle import Rectangle
from ..data.triangle import Triangle
from ..linalg.lanczos import shown
from ..linalg.spectral import unit
from .candidates.directions import Direction
from .candidates.dominant import dominant
from .candidates.forms import Form, forms, propose
from .candidates.overlap import expected_overlap
from .candidates.refinement import polished, refined, with_strength
from .candidates.refits import FoldedMatrix
from .candidates.table_overlap import has_few_columns, overlap_by_columns
from .confidence.fields import with_confidence
from .judging.bulk import BEYOND_DOUBT, CROWDED, Bulk, block_rows
from .judging.choice import CLEAR, CREDIBLE, Contest
from .judging.estimate import COMPARABLE, Estimate
from .judging.evidence import UNREMARKABLE, Judgement, Scores, judge
from .request import Request
from .variances.weighting import with_variances

# In overlap.
_ACCURATE = 0.9  # from which the diagonal, the gaps and the offset limit an eigenvector more than the noise does
_DISTINCT = 0.1  # below which two directions are different ones


def search(
    entries: Entries, layout: Triangle | Rectangle, center: bool, request: Request, rng: np.random.Generator
) -> Estimate:
    """With `center`, a constant has been removed from the entries, and row effects must not count as a spike."""

    def run(entries: Entries, layout: Triangle | Rectangle, center: bool) -> Estimate:
        return _search(entries, layout, center, request, rng)

    return with_variances(run, entries, layout, center, request.variance, rng)


def _search(
    entries: Entries, layout: Triangle | Rectangle, center: bool, request: Request, rng: np.random.Generator
) -> Estimate:
    """With the same weight for every entry."""
    if not entries.scale:
        return Estimate(np.ones(layout.n), "pca", Judgement.at(1), offset=entries.offset)
    matrix = FoldedMatrix(entries, layout, rng)
    if estimate := dominant(matrix, center):
        return with_confidence(estimate, matrix, center)

    found, contest, chosen, scores = _compete(matrix, forms(matrix, rng), center)
    if chosen.transform and scores.needs_all_folds:
        matrix = FoldedMatrix(entries, layout, rng, all_folds=True)
        others = [c for c in found if c.transform is not chosen.transform]
        passed_over = scores.candidates - len(found)
        found, contest, chosen, scores = _compete(matrix, [(chosen.transform.name, chosen.transform)], center)
        found += others
        scores = replace(scores, candidates=len(found) + passed_over)
    judgement = _judge_beside_bulk(scores, chosen, matrix) if request.examines_bulk else judge(scores)
    winner = refined(chosen, matrix, contest, judgement.evidence)
    estimate = Estimate(
        unit(winner.vector.astype(float)),
        winner.method,
        judgement,
        sign=winner.sign,
        overlap=float(expected_overlap(winner, matrix, judgement)),
        offset=entries.offset,
        rival=bool(judgement.evidence) and _has_rival(chosen, found, matrix),
        diagnostics=_diagnostics(winner, found, scores, entries) | {"denoised": winner is not chosen},
    )
    if not judgement.has_structure:
        return estimate

    estimate = with_strength(estimate, winner, matrix, contest, center)
    untouched = winner is chosen and winner.method in ("pca", "sparse") and not winner.transform
    if not layout.is_mirrored and untouched and winner.overlap > _ACCURATE:
        estimate = polished(estimate, entries, center)
    if center:  # centering also removed the spike's own mean
        own_mean = entries.scale * estimate.strength * float(estimate.vector.mean()) ** 2
        estimate = replace(estimate, offset=entries.offset - own_mean)
    if isinstance(layout, Rectangle) and has_few_columns(layout) and winner.method != "sparse":
        by_columns = overlap_by_columns(matrix.values(winner.transform), winner.vector, layout)
        estimate = replace(estimate, overlap=max(estimate.overlap or 0, by_columns))
    return with_confidence(estimate, matrix, center, winner)


def _compete(
    matrix: FoldedMatrix, tried: Sequence[Form], center: bool
) -> tuple[list[Direction], Contest, Direction, Scores]:
    """The candidates of these methods and transforms, their contest, its winner, and the winner's scores."""
    entries = matrix.entries
    mean_is_signal = not center and abs(entries.values.sum()) > CLEAR * sqrt(entries.count)
    found, paid_for = propose(matrix, tried, restore_mean=mean_is_signal)
    contest = Contest(matrix.held, matrix.typical, raw=matrix.raw)
    chosen = contest.choose(found)
    return found, contest, chosen, contest.scores(chosen, found, matrix.pattern, center).among(paid_for)


def _judge_beside_bulk(scores: Scores, winner: Direction, matrix: FoldedMatrix) -> Judgement:
    """The judgement on what the winner scored beyond any direction at the edge of its matrix's bulk."""
    judgement = judge(scores)
    if judgement.p_value is None or judgement.p_value > UNREMARKABLE:
        return judgement
    if matrix.layout.is_mirrored:  # in a table, any dependence between the columns is what is looked for
        return judgement
    entries, n = matrix.entries, matrix.n
    at = positions_among(block_rows(n), n)
    values = winner.transform.function(entries.values[at]) if winner.transform else entries.values[at]
    bulk = Bulk.of(values, entries.seen[at])
    own_score = abs(scores.own.value) * sqrt(matrix.degree) / n
    beyond = max(1 - bulk.edge_score(n) / max(own_score, 1e-9), 0)
    discounted = judge(scores.discounted(beyond))
    misleading = bulk.z > BEYOND_DOUBT or (bulk.dependent and judgement.evidence)
    if misleading and not discounted.evidence:
        return Judgement(None, CROWDED)
    return discounted


def _has_rival(winner: Direction, found: list[Direction], matrix: FoldedMatrix) -> bool:
    """Whether the winner's matrix has another direction, nearly as strong there and borne out by the data."""
    least = winner.size / 2 - winner.linear.stderr
    for other in found:
        distinct = other.held is winner.held and (other.vector @ winner.vector) ** 2 < _DISTINCT
        strong = other.eigenvalue > COMPARABLE * winner.eigenvalue and other.size > least
        if distinct and strong and other.z > CLEAR:
            return True
    if winner.runners_up is None:
        return False
    # Many directions of like strength leave no gap, so that none but the first became a candidate.
    second = matrix.score(winner.sign * matrix.pattern(winner.runners_up), matrix.held)
    return second.value > least and second.among_folds(len(winner.twins)).z > CREDIBLE


def _diagnostics(winner: Direction, found: list[Direction], scores: Scores, entries: Entries) -> dict[str, Any]:
    root = sqrt(len(winner.vector))
    return {
        **shown(winner.spectrum),
        "z": scores.linear.z,
        "transform_parameter": winner.transform.parameter * entries.scale if winner.transform else None,
        "candidates": [
            {"method": c.method, "sign": c.sign, "score": c.linear.value / root, "z": c.z, "overlap": c.overlap}
            for c in found
        ],
    }
