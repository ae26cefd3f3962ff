"""The figures that are reported for each direction, once all of them have been fitted together."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries, positions_among
from ...data.transforms import clipping
from ..confidence.fields import fit_confidence
from ..judging.background import ROW_EFFECTS
from ..judging.bulk import CROWDED, Bulk, block_rows
from ..judging.estimate import Estimate
from ..judging.holdout import overlap_at
from .model import ROUNDING, LowRank
from .rest import rest_of, restore_means
from .strong import STRONG

_TIE = 6.0  # standard deviations of an entry: noise parts two equal eigenvalues further once in 100 times
_UNMOVED = 0.98  # the cosine with what the search found, from which the chances of its signs still hold
_CLEAR_OF_BULK = 1.5  # times the edge of a bulk of dependent entries


@dataclass(frozen=True, eq=False)
class Stage:
    """What one search found."""

    estimate: Estimate
    noise: float  # the standard deviation of what it left, in which its snr is measured
    is_provisional: bool  # whether it was judged without a look at the bulk


def reported(stages: list[Stage], model: LowRank, rng: np.random.Generator) -> list[Estimate]:
    """The directions with evidence, strongest first, and then the others in the order in which they were found."""
    found = _directions(stages, model)
    if any(stage.is_provisional for stage in stages) and not model.is_exact:
        found = _beside_bulk(found, stages, model, rng)
    found = _with_ties(found, model)
    credible = [estimate for estimate in found if estimate.judgement.evidence]
    credible.sort(key=lambda estimate: estimate.snr or abs(estimate.strength), reverse=True)
    return credible + [estimate for estimate in found if not estimate.judgement.evidence]


def with_background(first: Estimate, model: LowRank) -> Estimate:
    """With the constant and the row effects that lie beside all the directions, and not just beside the first."""
    entries = model.entries
    constant, effects = restore_means(model, rows_may_differ="row_effects" in first.diagnostics)
    notes = tuple(note for note in first.notes if not note.startswith(ROW_EFFECTS.partition("{")[0]))
    diagnostics = {key: value for key, value in first.diagnostics.items() if key != "row_effects"}
    whole = replace(first, offset=entries.offset + entries.scale * constant, notes=notes, diagnostics=diagnostics)
    if effects is None:
        return whole
    effects = entries.scale * effects
    return whole.noting(ROW_EFFECTS.format(effects.std()), row_effects=effects.tolist())


def _directions(stages: list[Stage], model: LowRank) -> list[Estimate]:
    """Each search took the later directions for noise. Now its figures are put in terms of the noise itself."""
    noise = min(stage.noise for stage in stages if stage.estimate.judgement.evidence or stage is stages[0])
    found = []
    for index, (stage, height) in enumerate(zip(stages, model.heights, strict=True)):
        strength = float(model.core[index, index])
        estimate = replace(stage.estimate, vector=model.vector(index), strength=strength, rival=False, exact=False)
        if estimate.snr is not None:
            estimate = replace(estimate, snr=float(estimate.snr * stage.noise / max(noise, ROUNDING)))
        if estimate.judgement.evidence and (model.moved[index] or abs(height) > STRONG):
            estimate = _strong(estimate, float(height), model)
        found.append(replace(estimate, confidence=_confidence(stage.estimate, model, index)))
    return found


def _confidence(searched: Estimate, model: LowRank, index: int) -> Array | None:
    """That of the search, for the signs that the rows have now; or that of least squares, if it has moved them."""
    if model.moved[index]:
        residuals, strength = model.leveled(model.residuals()), float(model.core[index, index])
        return fit_confidence(residuals, model.seen, model.left[:, index], model.right[:, index], strength=strength)
    before, now = model.sides(searched.vector)[0], model.left[:, index]
    if searched.confidence is None or before @ now < _UNMOVED:
        return None
    return 0.5 + np.sign(before * now) * (searched.confidence - 0.5)


def _strong(estimate: Estimate, height: float, model: LowRank) -> Estimate:
    """With the figures of PCA, where a spike of strength s has the squared height s^2 + 1/s^2 + aspect + 1/aspect."""
    aspect = model.layout.aspect
    size = sqrt(max(height**2 + 2 - aspect - 1 / aspect, 4))  # s + 1/s
    s = (size + sqrt(size**2 - 4)) / 2
    overlap = overlap_at(s, aspect)  # so strong a spike scores its strength
    return replace(
        estimate,
        sign=1 if height > 0 else -1,
        snr=None if model.is_exact else s / sqrt(model.seen.mean()),
        overlap=max(overlap, estimate.overlap or 0),
    )


def bulk_of(entries: Entries, n: int) -> Bulk:
    """That of a symmetric matrix with n rows."""
    at = positions_among(block_rows(n), n)
    return Bulk.of(entries.values[at], entries.seen[at])


def _beside_bulk(
    found: list[Estimate], stages: list[Stage], model: LowRank, rng: np.random.Generator
) -> list[Estimate]:
    """If the entries still depend on each other without the directions, only those clear of their bulk stand.

    Directions that follow each other down to its edge without a gap are the top of that bulk.
    """
    rest, n = rest_of(model, rng), model.layout.n
    bulk = bulk_of(rest, n)
    if not bulk.dependent or bulk.vanishes:
        return found
    # The bulk is that of clipped entries, which under a sharp law are a small part of the noise.
    values = rest.values[rest.seen]
    edge = bulk.edge_score(n) * float(clipping(values).function(values).std())
    for size in np.sort(np.abs(model.heights)).tolist():
        if edge < size < _CLEAR_OF_BULK * edge:
            edge = size
    return [
        estimate.withheld(CROWDED) if stage.is_provisional and abs(height) < _CLEAR_OF_BULK * edge else estimate
        for estimate, stage, height in zip(found, stages, model.heights, strict=True)
    ]


def _with_ties(found: list[Estimate], model: LowRank) -> list[Estimate]:
    """Mark the directions with evidence that noise could have mixed with another. Opposite signs do not mix."""
    credible = [estimate for estimate in found if estimate.judgement.evidence]
    chance = _TIE * model.ordinary_noise / sqrt(model.seen.mean())

    def is_tied(one: Estimate) -> bool:
        reach = max(chance, 10 * ROUNDING * abs(one.strength))
        return one in credible and any(abs(one.strength - o.strength) < reach for o in credible if o is not one)

    return [replace(estimate, tied=is_tied(estimate)) for estimate in found]
