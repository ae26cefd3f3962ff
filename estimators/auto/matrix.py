"""`auto` for a symmetric matrix: PCA, walks and entrywise transforms compete on held-out entries."""

from dataclasses import replace
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from ..core.inputs import Array
from ..data.entries import Entries, positions_among, tame
from ..data.transforms import transforms
from ..data.triangle import Triangle
from ..linalg.lanczos import shown
from ..linalg.spectral import unit
from .candidates.block import rank_one_block
from .candidates.directions import Direction, Search
from .candidates.dominant import dominant, stands
from .candidates.fit import least_squares
from .candidates.overlap import expected_overlap
from .judging.background import beside_background, is_real
from .judging.bulk import BEYOND_DOUBT, CROWDED, Bulk, block_rows
from .judging.choice import CLEAR, CREDIBLE, Contest
from .judging.estimate import Estimate
from .judging.evidence import UNREMARKABLE, Judgement, Scores, judge
from .judging.gram import COMMON_FACTOR, GRAM, gram_offset, may_be_correlations
from .judging.holdout import FOLDS, effective_count
from .judging.rows import without_mean

_LEARNABLE = 100  # rows, from which the law of the spike's coordinates can be estimated
_ACCURATE = 0.9  # an overlap from which the diagonal, the gaps and the offset limit an eigenvector more than noise


def estimate_matrix(Y: Array, seen: Array | None, center: bool | None, rng: np.random.Generator) -> Estimate:
    """`seen` marks the entries that are not missing, if any are. `center=None` leaves the choice to the data."""
    n = len(Y)
    triangle = Triangle(n)
    origin = gram_offset(Y, seen)
    # Inner products have no free offset: a constant in them is a common factor, and the strongest direction.
    center = origin is None if center is None else center
    center = center and (n > 3 or not np.ptp(Y))  # three entries cannot tell an offset from a spike
    known_offset = origin or 0.0
    listed = None if seen is None else seen[triangle.mask]
    entries = tame(Y[triangle.mask], n, seen=listed, center=center, origin=known_offset, pairs=True)

    search = partial(_search, triangle=triangle, center=center, rng=rng)
    estimate = beside_background(search, entries, triangle, center)
    if origin is not None and not estimate.exact:
        return estimate.withheld(GRAM)
    if not estimate.judgement.evidence:
        block = rank_one_block(Y, seen, entries)
        return block if block and not _contains(estimate, block) else estimate
    if center and may_be_correlations(Y) and is_real(estimate.offset or 0, entries):
        return estimate.noting(COMMON_FACTOR.format(estimate.offset))
    return estimate


def _contains(estimate: Estimate, block: Estimate) -> bool:
    """Whether the search found the block and further rows with it, whose diagonal entries noise has lowered."""
    more_rows = np.count_nonzero(estimate.vector) > np.count_nonzero(block.vector)
    return bool(estimate.method == "sparse" and more_rows and (estimate.vector @ block.vector) ** 2 > 0.3)


def _search(entries: Entries, triangle: Triangle, center: bool, rng: np.random.Generator) -> Estimate:
    if not entries.scale:
        return Estimate(np.ones(len(triangle.array)), "pca", Judgement.at(1), offset=entries.offset)
    search = Search(entries, triangle, center, rng)
    if estimate := dominant(search, center):
        return estimate
    found = search.directions("pca") + search.directions("walks")
    for transform in transforms(entries.sample(rng)):
        found += search.directions(transform.name, transform)

    contest = Contest(search.held, search.typical)
    chosen = contest.choose(found)
    scores = contest.scores(chosen, search.pattern(without_mean(chosen.twins)) if center else chosen.pattern, found)
    judgement = _judge_beside_bulk(scores, chosen, search)
    winner = _refined(chosen, search, contest) if judgement.evidence is not False else chosen
    overlap = expected_overlap(winner, search, scores, judgement)
    estimate = Estimate(
        unit(winner.vector.astype(float)),
        winner.method,
        judgement,
        sign=winner.sign,
        overlap=float(overlap),
        offset=entries.offset,
        rival=bool(judgement.evidence) and _has_rival(chosen, found, search),
        diagnostics=_diagnostics(winner, found, scores, entries) | {"denoised": winner is not chosen},
    )
    if not judgement.evidence:
        return estimate
    estimate = _with_strength(estimate, winner, search, contest, center)
    untouched = winner is chosen and winner.method in ("pca", "sparse") and not winner.transform
    if untouched and winner.overlap > _ACCURATE:
        estimate = _polished(estimate, entries, center)
    if center:  # centering also removed the spike's own mean
        own_mean = entries.scale * estimate.strength * float(estimate.vector.mean()) ** 2
        estimate = replace(estimate, offset=entries.offset - own_mean)
    return estimate


def _judge_beside_bulk(scores: Scores, winner: Direction, search: Search) -> Judgement:
    """The judgement on what the winner scored beyond any direction at the edge of its matrix's bulk."""
    judgement = judge(scores)
    if judgement.p_value is None or judgement.p_value > UNREMARKABLE:
        return judgement
    entries, n = search.entries, search.n
    at = positions_among(block_rows(n), n)
    values = winner.transform.function(entries.values[at]) if winner.transform else entries.values[at]
    bulk = Bulk.of(values, entries.seen[at])
    own_score = abs(scores.own.value) * sqrt(search.degree) / n
    beyond = max(1 - bulk.edge_score(n) / max(own_score, 1e-9), 0)
    discounted = judge(scores.discounted(beyond))
    misleading = bulk.z > BEYOND_DOUBT or (bulk.dependent and judgement.evidence)
    if misleading and not discounted.evidence:
        return Judgement(None, CROWDED)
    return discounted


def _refined(chosen: Direction, search: Search, contest: Contest) -> Direction:
    """After message passing, if that raises the held-out score."""
    if chosen.method == "sparse" or not 0.2 < chosen.overlap < 0.99 or search.n < _LEARNABLE:
        return chosen
    refined = search.denoised(chosen)
    # A false spike raises the transformed score too, so the data must not speak against the change.
    if refined.overlap <= chosen.overlap + 0.01 or contest.lead(refined, chosen) <= -1:
        return chosen
    strayed = (refined.vector @ chosen.vector) ** 2 <= 0.4
    return replace(refined, vector=chosen.vector) if strayed else refined


def _with_strength(estimate: Estimate, winner: Direction, search: Search, contest: Contest, center: bool) -> Estimate:
    """With the spike's strength, and with the mean that centering took from its vector."""
    n, vector, overlap = search.n, estimate.vector, estimate.overlap or 0
    overlap_of_twins = max(overlap - (1 - overlap) / (FOLDS - 1), 0.05)
    strength = contest.coefficient(winner) / overlap_of_twins
    explained = 1 / n**2  # of the entries' variance, for each unit of squared strength
    if center:
        if winner.method != "sparse":
            vector = unit(search.with_mean(winner).astype(float))
        strength *= _restored(winner.vector, vector)
        explained *= 1 - (n * vector.mean() ** 2) ** 2
    noise = sqrt(max(1 - strength**2 * explained, 1e-4))
    return replace(estimate, vector=vector, strength=strength, snr=abs(strength) / (noise * sqrt(n)))


def _polished(estimate: Estimate, entries: Entries, center: bool) -> Estimate:
    """After least squares, unless that runs off to a few rows or to a constant."""
    fit = least_squares(entries, estimate.vector, estimate.sign, center)
    noise = max(sqrt(fit.unexplained), 1e-8)
    if effective_count(fit.vector) <= effective_count(estimate.vector) / 3 or not stands(fit, noise, center):
        return estimate
    vector = fit.vector if estimate.method == "pca" else unit(fit.vector * (estimate.vector != 0))
    return replace(estimate, vector=vector, strength=fit.strength, snr=abs(fit.strength) / (noise * sqrt(len(vector))))


def _restored(before: Array, after: Array) -> float:
    """The whole spike's strength over that of its centered form along `before`."""
    n, before = len(after), unit(before.astype(float))
    return 1 / max(float(before @ after) ** 2 - float(n * before.mean() * after.mean()) ** 2, 0.02)


def _has_rival(winner: Direction, found: list[Direction], search: Search) -> bool:
    """Whether the winner's matrix has another direction, nearly as strong there and borne out by the data."""
    least = winner.size / 2 - winner.linear.stderr
    for other in found:
        distinct = other.held is winner.held and (other.vector @ winner.vector) ** 2 < 0.1
        if distinct and other.eigenvalue > 0.8 * winner.eigenvalue and other.size > least and other.z > CLEAR:
            return True
    if winner.runners_up is None:
        return False
    # Many directions of like strength leave no gap, so that none but the first became a candidate.
    second = search.score(winner.sign * search.pattern(winner.runners_up), search.held)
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
