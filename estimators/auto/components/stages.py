"""Several directions in a matrix or a table: the one search, run again on what the directions before have left."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries, positions_among
from ...data.rectangle import Rectangle
from ...data.transforms import clipping
from ...data.triangle import Triangle
from ..judging.background import ROW_EFFECTS
from ..judging.bulk import CROWDED, Bulk, block_rows
from ..judging.estimate import Estimate
from ..judging.evidence import Judgement
from ..judging.holdout import overlap_at
from ..request import Request
from .fit import ROUNDING, STRONG, LowRank, new_part

Search = Callable[[Entries, Request], Estimate]

MOST = 50  # directions at which "auto" stops
STOPPED = "the search stopped at {} directions, and there may be more"
UNDECIDED = "a further direction was left out, since {}"
MISFIT = "the data cannot tell whether it is a spike: the errors of the stronger directions could leave one as faint"
_FAINT = 0.75  # of the snr that such errors can reach
_REPEATS = 0.3  # the share in the span of the earlier directions from which one only corrects them
_TIE = 6.0  # standard deviations of an entry: noise parts two equal eigenvalues further once in 100 times
_UNMOVED = 0.98  # the cosine with what the search found, from which the chances of its signs still hold
_CLEAR_OF_BULK = 1.5  # times the edge of a bulk of dependent entries
_NOTHING = Judgement.at(1)


@dataclass(frozen=True, eq=False)
class _Stage:
    estimate: Estimate
    noise: float  # the standard deviation of what it left, in which its snr is measured
    is_provisional: bool  # whether it was judged without a look at the bulk


def refuse_too_many(request: Request, shape: tuple[int, ...], is_table: bool) -> None:
    """Refuse more directions than the entries can determine."""
    most = _most(shape, is_table)
    if request.components != "auto" and request.components > most:
        kind = "table" if is_table else "symmetric matrix"
        raise ValueError(
            f"components={request.components} is too many for a {kind} with data in {shape[0]} rows and {shape[1]} "
            f'columns: ask for at most {most}, or for "auto"'
        )


def several(
    first: Estimate,
    search: Search,
    entries: Entries,
    layout: Triangle | Rectangle,
    center: bool,
    request: Request,
    rng: np.random.Generator,
) -> Estimate:
    """The directions that were asked for. `first` is what `search` has found in the entries."""
    if request.components == 1:
        return first
    refuse_too_many(request, layout.array.shape, layout.is_mirrored)
    is_auto = request.components == "auto"
    if is_auto and not first.judgement.evidence and first.judgement.reason != CROWDED:
        return replace(first, is_counted=False)
    if first.exact or not entries.scale:
        return alone(first, request, rng, rows=len(layout.array))

    model = LowRank(entries, layout, center)
    stages, notes = _stages(first, search, model, request, rng)
    if not stages:
        return replace(first, is_counted=False)
    credible = sum(1 for stage in stages if stage.estimate.judgement.evidence)
    whole = replace(first, notes=(*first.notes, *notes))
    if center and model.is_symmetric and credible:
        whole = _with_background(whole, model)

    found = _directions(stages, model)
    if any(stage.is_provisional for stage in stages) and not model.is_exact:
        found = _beside_bulk(found, stages, model, rng)
    found = _with_ties(found, model)
    found.sort(key=lambda e: (not e.judgement.evidence, -(e.snr or abs(e.strength)) if e.judgement.evidence else 0))
    if is_auto:
        found = [estimate for estimate in found if estimate.judgement.evidence]
    else:
        found = _filled(found, int(request.components), len(layout.array), rng)
    if not found:
        return replace(first, is_counted=False)
    return replace(
        found[0], further=tuple(found[1:]), offset=whole.offset, notes=whole.notes, diagnostics=whole.diagnostics
    )


def alone(estimate: Estimate, request: Request, rng: np.random.Generator, rows: int) -> Estimate:
    """For data that hold nothing beside this direction."""
    if request.components == "auto":
        return replace(estimate, is_counted=bool(estimate.judgement.evidence))
    return replace(estimate, further=tuple(_filled([estimate], request.components, rows, rng)[1:]))


def _most(shape: tuple[int, ...], is_table: bool) -> int:
    return max(min(shape) - 1 if is_table else shape[0] // 2, 1)


def _stages(
    first: Estimate, search: Search, model: LowRank, request: Request, rng: np.random.Generator
) -> tuple[list[_Stage], list[str]]:
    """Search, add the direction to the model, and search what is left. Also return why that ended, if it matters."""
    most = _most(model.data.shape, not model.is_symmetric)
    wanted = 0 if request.components == "auto" else request.components
    limit = min(wanted + 1 if wanted else MOST, most)  # one more shows whether the last is tied
    each = replace(request, components=1)
    stages: list[_Stage] = []
    estimate, rest = first, model.entries
    doubt: Judgement | None = None  # that of the first direction without evidence
    while True:
        if estimate.judgement.reason == CROWDED:  # many spikes look like dependence, until they are all taken out
            each = replace(each, examines_bulk=False)
            estimate = search(rest, each)
        vector, judgement = estimate.vector, estimate.judgement
        if model.share_in_span(vector) > _REPEATS:
            judgement = _NOTHING
        elif judgement.evidence and _may_be_misfit(estimate, stages, model):
            judgement = Judgement(None, MISFIT)
        if doubt and judgement.evidence:  # noise gets no second chance
            judgement = doubt
        if not judgement.evidence:
            doubt = doubt or judgement
            if len(stages) >= wanted:
                is_undecided = judgement.evidence is None and not wanted
                return stages, [UNDECIDED.format(judgement.reason)] if is_undecided else []

        model.extend(vector, rng)
        model.fit_core()
        if judgement.evidence:
            model.fit_strong_vectors()
        stages.append(_Stage(replace(estimate, judgement=judgement), model.noise, not each.examines_bulk))
        if model.is_exact or (doubt and len(stages) >= wanted):
            return stages, []
        if len(stages) == limit:
            return stages, [] if wanted else [STOPPED.format(limit)]
        rest = model.rest(rng)
        if request.variance is not None and not model.is_symmetric:
            variances = request.variance.reshape(model.data.shape) / model.scales**2
            each = replace(each, variance=variances.reshape(-1))
        estimate = search(rest, each)


def _may_be_misfit(estimate: Estimate, stages: list[_Stage], model: LowRank) -> bool:
    """Subtracting an imperfect direction leaves a true shift of the means, which a sharp transform can see.

    It is weaker than that direction, and than the threshold of PCA.
    """
    earlier = [stage.estimate.snr for stage in stages if stage.estimate.snr]
    if not earlier or estimate.snr is None:
        return False
    return estimate.snr < _FAINT * min(model.ordinary_noise / model.noise, *earlier)


def _with_background(first: Estimate, model: LowRank) -> Estimate:
    """With the constant and the row effects that lie beside all the directions, and not just beside the first."""
    entries = model.entries
    constant, effects = model.restore_means(rows_may_differ="row_effects" in first.diagnostics)
    notes = tuple(note for note in first.notes if not note.startswith(ROW_EFFECTS.partition("{")[0]))
    diagnostics = {key: value for key, value in first.diagnostics.items() if key != "row_effects"}
    whole = replace(first, offset=entries.offset + entries.scale * constant, notes=notes, diagnostics=diagnostics)
    if effects is None:
        return whole
    effects = entries.scale * effects
    return whole.noting(ROW_EFFECTS.format(effects.std()), row_effects=effects.tolist())


def _directions(stages: list[_Stage], model: LowRank) -> list[Estimate]:
    """Each search took the later directions for noise. Now its figures are put in terms of the noise itself."""
    noise = min(stage.noise for stage in stages if stage.estimate.judgement.evidence or stage is stages[0])
    found = []
    for index, (stage, height) in enumerate(zip(stages, model.heights, strict=True)):
        strength = float(model.core[index, index])
        estimate = replace(stage.estimate, vector=model.vector(index), strength=strength, rival=False, exact=False)
        if estimate.snr is not None:
            estimate = replace(estimate, snr=estimate.snr * stage.noise / max(noise, ROUNDING))
        if estimate.judgement.evidence and (model.moved[index] or abs(height) > STRONG):
            estimate = _strong(estimate, float(height), model)
        found.append(replace(estimate, confidence=_confidence(stage.estimate, model, index)))
    return found


def _confidence(searched: Estimate, model: LowRank, index: int) -> Array | None:
    """That of the search, for the signs that the rows have now; or that of least squares, if it has moved them."""
    if model.moved[index]:
        return model.confidence(index)
    before, now = model.sides(searched.vector)[0], model.left[:, index]
    if searched.confidence is None or before @ now < _UNMOVED:
        return None
    return 0.5 + np.sign(before * now) * (searched.confidence - 0.5)


def _strong(estimate: Estimate, height: float, model: LowRank) -> Estimate:
    """With the figures of PCA, where a spike of strength s has the height s + 1/s."""
    size = max(abs(height), 2)
    s = (size + sqrt(size**2 - 4)) / 2
    overlap = overlap_at(s, model.layout.aspect)  # so strong a spike scores its strength
    return replace(
        estimate,
        sign=1 if height > 0 else -1,
        snr=None if model.is_exact else s / sqrt(model.seen.mean()),
        overlap=max(overlap, estimate.overlap or 0),
    )


def _beside_bulk(
    found: list[Estimate], stages: list[_Stage], model: LowRank, rng: np.random.Generator
) -> list[Estimate]:
    """If the entries still depend on each other without the directions, only those clear of their bulk stand."""
    rest, n = model.rest(rng), model.layout.n
    at = positions_among(block_rows(n), n)
    bulk = Bulk.of(rest.values[at], rest.seen[at])
    if not bulk.dependent or bulk.vanishes:
        return found
    # The bulk is that of clipped entries, which under a sharp law are a small part of the noise.
    values = rest.values[rest.seen]
    edge = bulk.edge_score(n) * float(clipping(values).function(values).std())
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


def _filled(found: list[Estimate], count: int, rows: int, rng: np.random.Generator) -> list[Estimate]:
    """Just so many. Where the data leave nothing to search, any orthogonal direction is as good as another."""
    found = found[:count]
    while len(found) < count:
        known = np.column_stack([estimate.vector for estimate in found])
        sides: list[Array] = [side for side in np.split(known, [rows]) if len(side)]
        parts = [new_part(np.linalg.qr(side)[0], rng.standard_normal(len(side)), rng) for side in sides]
        found.append(Estimate(np.concatenate(parts) / sqrt(len(parts)), found[0].method, _NOTHING, overlap=1 / rows))
    return found
