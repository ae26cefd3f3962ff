"""Several directions in a matrix or a table: the one search, run again on what the directions before have left.

Each stage searches, adds what it found to the fit (model.py), corrects the strong directions (strong.py) and
subtracts them all (rest.py). At the end every direction gets its figures (figures.py).
"""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...data.triangle import Triangle
from ..judging.bulk import CROWDED
from ..judging.estimate import COMPARABLE, Estimate
from ..judging.evidence import Judgement
from ..request import Request
from .figures import Stage, bulk_of, reported, with_background
from .model import LowRank, new_part
from .rest import rest_of
from .strong import fit_strong, to_principal_axes

Search = Callable[[Entries, Request], Estimate]

MOST = 50  # directions at which "auto" stops
STOPPED = "the search stopped at {} directions, and there may be more"
UNDECIDED = "a further direction was left out, since {}"
MISFIT = "the data cannot tell whether it is a spike: the errors of the stronger directions could leave one as faint"
_FEW = 6  # directions that are taken out to tell spikes from dependence, if only one was asked for
_FAINT = 0.75  # of the snr that such errors can reach
_SPREAD = 5  # thresholds that they gain, times the directions over the columns; tuned on 6 to 20 columns
_REPEATS = 0.3  # the share in the span of the earlier directions from which one only corrects them
_NOTHING = Judgement.at(1)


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
    is_crowded = first.judgement.reason == CROWDED
    if request.components == 1:
        return _first_of_few(first, search, LowRank(entries, layout, center), request, rng) if is_crowded else first
    refuse_too_many(request, layout.array.shape, layout.is_mirrored)
    if request.components == "auto" and not first.judgement.evidence and not is_crowded:
        return replace(first, is_counted=False)
    if first.exact or not entries.scale:
        return alone(first, request, rng, rows=len(layout.array))

    model = LowRank(entries, layout, center)
    if request.components != "auto":
        count = request.components + 1  # one more shows whether the last is tied
        return _together(first, search, model, request, count, rng)
    return _together(first, search, model, request, MOST, rng)


def alone(estimate: Estimate, request: Request, rng: np.random.Generator, rows: int) -> Estimate:
    """For data that hold nothing beside this direction."""
    if request.components == "auto":
        return replace(estimate, is_counted=bool(estimate.judgement.evidence))
    return replace(estimate, further=tuple(_filled([estimate], request.components, rows, rng)[1:]))


def _most(shape: tuple[int, ...], is_table: bool) -> int:
    return max(min(shape) - 1 if is_table else shape[0] // 2, 1)


def _first_of_few(
    first: Estimate, search: Search, model: LowRank, request: Request, rng: np.random.Generator
) -> Estimate:
    """A sharp transform makes many false directions of a few spikes' products, and those look like dependence.

    If the entries show none, neither as they are nor without the spikes, then the strongest has its evidence.
    """
    if bulk_of(model.entries, model.layout.n).dependent:
        return first
    few = _together(first, search, model, replace(request, components="auto"), _FEW, rng)
    if not few.judgement.evidence:
        return first
    rival = any(abs(other.strength) > COMPARABLE * abs(few.strength) for other in few.further)
    notes = tuple(note for note in few.notes if not note.startswith((STOPPED.format(_FEW), UNDECIDED.format(""))))
    return replace(few, further=(), tied=False, rival=rival, notes=notes)


def _together(
    first: Estimate, search: Search, model: LowRank, request: Request, limit: int, rng: np.random.Generator
) -> Estimate:
    """The strongest direction, with the others as `further`, from at most `limit` stages."""
    stages, notes = _stages(first, search, model, request, limit, rng)
    if not stages:
        return replace(first, is_counted=False)
    whole = replace(first, notes=(*first.notes, *notes))
    if model.center and model.is_symmetric and any(stage.estimate.judgement.evidence for stage in stages):
        whole = with_background(whole, model)

    to_principal_axes(model)
    found = reported(stages, model, rng)
    if request.components == "auto":
        found = [estimate for estimate in found if estimate.judgement.evidence]
    else:
        found = _filled(found, request.components, len(model.left), rng)
    if not found:
        return replace(first, is_counted=False)
    return replace(
        found[0], further=tuple(found[1:]), offset=whole.offset, notes=whole.notes, diagnostics=whole.diagnostics
    )


def _stages(
    first: Estimate, search: Search, model: LowRank, request: Request, limit: int, rng: np.random.Generator
) -> tuple[list[Stage], list[str]]:
    """Search, add the direction to the model, and search what is left. Also return why that ended, if it matters."""
    wanted = 0 if request.components == "auto" else request.components  # with evidence or without
    limit = min(limit, _most(model.data.shape, not model.is_symmetric))
    each = replace(request, components=1)
    stages: list[Stage] = []
    estimate, rest = first, model.entries
    doubt: Judgement | None = None  # that of the first direction without evidence
    while True:
        if estimate.judgement.reason == CROWDED:  # many spikes look like dependence, until they are all taken out
            each = replace(each, examines_bulk=False)
            estimate = search(rest, each)
        judgement = _as_further(estimate, stages, model, rng)
        if doubt and judgement.evidence:  # noise gets no second chance
            judgement = doubt
        if not judgement.evidence:
            doubt = doubt or judgement
            if len(stages) >= wanted:
                is_undecided = judgement.evidence is None and not wanted
                return stages, [UNDECIDED.format(judgement.reason)] if is_undecided else []

        model.extend(estimate.vector, rng)
        subtracted = fit_strong(model) if judgement.evidence else model
        stages.append(Stage(replace(estimate, judgement=judgement), model.noise, not each.examines_bulk))
        if model.is_exact or (doubt and len(stages) >= wanted):
            return stages, []
        if len(stages) == limit:
            return stages, [] if wanted else [STOPPED.format(limit)]

        rest = rest_of(subtracted, rng)
        if request.variance is not None and not model.is_symmetric:  # in the columns' new units
            variances = request.variance.reshape(model.data.shape) / model.scales**2
            each = replace(each, variance=variances.reshape(-1))
        estimate = search(rest, each)


def _as_further(estimate: Estimate, stages: list[Stage], model: LowRank, rng: np.random.Generator) -> Judgement:
    """The search's own judgement, unless it has found only the errors of the earlier directions."""
    if model.share_in_span(estimate.vector) > _REPEATS:
        return _NOTHING
    if estimate.judgement.evidence and _may_be_misfit(estimate, stages, model, rng):
        return Judgement(None, MISFIT)
    return estimate.judgement


def _may_be_misfit(estimate: Estimate, stages: list[Stage], model: LowRank, rng: np.random.Generator) -> bool:
    """Subtracting an imperfect direction leaves a true shift of the means, which a sharp transform can see.

    It is weaker than that direction, and than the threshold of PCA. In a narrow table it can be stronger than the
    threshold, since least squares spreads each large entry over its row.
    """
    earlier = [stage.estimate.snr for stage in stages if stage.estimate.snr]
    if not earlier or estimate.snr is None:
        return False
    # The snr is a score over an overlap, and far too high if that is underrated. The fitted height needs no overlap.
    trial = model.copy()
    trial.extend(estimate.vector, rng)
    size = min(estimate.snr, abs(float(trial.heights[-1])))
    reach = model.ordinary_noise / model.noise
    if not model.is_symmetric and estimate.method != "pca":
        reach *= 1 + _SPREAD * model.rank / len(model.right)
    return size < _FAINT * min(reach, *earlier)


def _filled(found: list[Estimate], count: int, rows: int, rng: np.random.Generator) -> list[Estimate]:
    """Just so many. Where the data leave nothing to search, any orthogonal direction is as good as another."""
    found = found[:count]
    while len(found) < count:
        known = np.column_stack([estimate.vector for estimate in found])
        sides: list[Array] = [side for side in np.split(known, [rows]) if len(side)]
        parts = [new_part(np.linalg.qr(side)[0], rng.standard_normal(len(side)), rng) for side in sides]
        found.append(Estimate(np.concatenate(parts) / sqrt(len(parts)), found[0].method, _NOTHING, overlap=1 / rows))
    return found
