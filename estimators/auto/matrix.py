"""`auto` for a symmetric matrix: PCA, walks and entrywise transforms compete on held-out entries."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..data.entries import Entries, positions_among, tame
from ..data.transforms import Transform, transforms
from ..data.triangle import Triangle
from ..linalg.lanczos import shown
from ..linalg.spectral import unit
from .candidates.block import rank_one_block
from .candidates.directions import Direction, Proposals
from .candidates.dominant import dominant
from .candidates.overlap import expected_overlap
from .candidates.refinement import polished, refined, with_strength
from .candidates.refits import FoldedMatrix
from .judging.background import beside_background, is_real
from .judging.bulk import BEYOND_DOUBT, CROWDED, Bulk, block_rows
from .judging.choice import CLEAR, CREDIBLE, Contest
from .judging.estimate import COMPARABLE, Estimate
from .judging.evidence import UNREMARKABLE, Judgement, Scores, judge
from .judging.gram import COMMON_FACTOR, GRAM, gram_offset, may_be_correlations

_BACKGROUND = ("wild_entries", "row_effects")  # the diagnostics that hold whichever direction is returned

# In overlap.
_ACCURATE = 0.9  # from which the diagonal, the gaps and the offset limit an eigenvector more than the noise does
_DISTINCT = 0.1  # below which two directions are different ones
_SHARED = 0.3  # above which a sparse direction holds a block


def estimate_matrix(Y: Array, seen: Array | None, center: bool | None, rng: np.random.Generator) -> Estimate:
    """`seen` marks the entries that are not missing, if any are. `center=None` leaves the choice to the data."""
    n = len(Y)
    origin = gram_offset(Y, seen)
    if center is None:  # inner products have no free offset: a constant in them is a common factor
        center = origin is None
    if n <= 3 and np.ptp(Y):  # three entries cannot tell an offset from a spike
        center = False
    triangle = Triangle(n)
    listed = None if seen is None else seen[triangle.mask]
    entries = tame(Y[triangle.mask], n, seen=listed, center=center, origin=origin or 0.0, pairs=True)

    search = partial(_search, triangle=triangle, center=center, rng=rng)
    estimate = beside_background(search, entries, triangle, center)
    if origin is not None and not estimate.exact:
        return estimate.withheld(GRAM)
    if not estimate.judgement.has_structure:
        block = rank_one_block(Y, seen, entries)
        if block is None or _contains(estimate, block):
            return estimate
        background = {key: value for key, value in estimate.diagnostics.items() if key in _BACKGROUND}
        return replace(block, notes=estimate.notes, diagnostics=background)
    if center and estimate.judgement.evidence and may_be_correlations(Y) and is_real(estimate.offset or 0, entries):
        return estimate.noting(COMMON_FACTOR.format(estimate.offset))
    return estimate


def _search(entries: Entries, triangle: Triangle, center: bool, rng: np.random.Generator) -> Estimate:
    if not entries.scale:
        return Estimate(np.ones(len(triangle.array)), "pca", Judgement.at(1), offset=entries.offset)
    matrix = FoldedMatrix(entries, triangle, rng)
    if estimate := dominant(matrix, center):
        return estimate

    forms = [("pca", None), ("walks", None), *((f.name, f) for f in transforms(entries.sample(rng)))]
    found, contest, chosen, scores = _compete(matrix, forms, center)
    if chosen.transform and scores.needs_all_folds:
        matrix = FoldedMatrix(entries, triangle, rng, all_folds=True)
        others = [c for c in found if c.transform is not chosen.transform]
        found, contest, chosen, scores = _compete(matrix, [(chosen.transform.name, chosen.transform)], center)
        found += others
        scores = replace(scores, candidates=len(found))
    judgement = _judge_beside_bulk(scores, chosen, matrix)
    winner = chosen if judgement.evidence is False else refined(chosen, matrix, contest)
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
    if untouched and winner.overlap > _ACCURATE:
        estimate = polished(estimate, entries, center)
    if center:  # centering also removed the spike's own mean
        own_mean = entries.scale * estimate.strength * float(estimate.vector.mean()) ** 2
        estimate = replace(estimate, offset=entries.offset - own_mean)
    return estimate


def _compete(
    matrix: FoldedMatrix, forms: Sequence[tuple[str, Transform | None]], center: bool
) -> tuple[list[Direction], Contest, Direction, Scores]:
    """The candidates of these methods and transforms, their contest, its winner, and the winner's scores."""
    entries = matrix.entries
    mean_is_signal = not center and abs(entries.values.sum()) > CLEAR * sqrt(entries.count)
    found: list[Direction] = []
    for method, transform in forms:
        found += Proposals(matrix, method, transform).directions(restore_mean=mean_is_signal)
    contest = Contest(matrix.held, matrix.typical)
    chosen = contest.choose(found)
    return found, contest, chosen, contest.scores(chosen, found, matrix.pattern, center)


def _judge_beside_bulk(scores: Scores, winner: Direction, matrix: FoldedMatrix) -> Judgement:
    """The judgement on what the winner scored beyond any direction at the edge of its matrix's bulk."""
    judgement = judge(scores)
    if judgement.p_value is None or judgement.p_value > UNREMARKABLE:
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


def _contains(estimate: Estimate, block: Estimate) -> bool:
    """Whether the search found the block and further rows with it, whose diagonal entries noise has lowered."""
    more_rows = np.count_nonzero(estimate.vector) > np.count_nonzero(block.vector)
    return bool(estimate.method == "sparse" and more_rows and (estimate.vector @ block.vector) ** 2 > _SHARED)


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
