"""`auto` for a tensor: methods from cheap to dear, on the data and on its transforms, judged on held-out entries."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..core.limits import cost_limits, limits
from ..data.entries import Entries, tame
from ..data.orbits import Orbits
from ..data.transforms import Transform, transforms
from .candidates.attempts import Attempt, FoldedTensor, height
from .candidates.factors import unequal_factors
from .judging.background import beside_background
from .judging.choice import CLEAR, CREDIBLE
from .judging.estimate import Estimate
from .judging.evidence import Judgement, judge
from .judging.holdout import FAINTEST

_LADDER = ("unfolding", "partial-trace", "power", "kikuchi", "saw")
_MOST_TRANSFORMS = 4
_DOMINANT = 0.3  # of the variance


def estimate_tensor(Y: Array, seen: Array | None, center: bool, budget: float, rng: np.random.Generator) -> Estimate:
    """`seen` marks the entries that are not missing, if any are."""
    orbits = Orbits(Y, seen)
    entries = tame(orbits.free(Y), len(Y), seen=None if seen is None else orbits.free(seen), center=center)
    search = partial(_search, orbits=orbits, center=center, budget=budget, rng=rng)
    return beside_background(search, entries, orbits, center)


def _search(entries: Entries, orbits: Orbits, center: bool, budget: float, rng: np.random.Generator) -> Estimate:
    n, order = len(orbits.position), orbits.position.ndim
    if not entries.scale:
        return Estimate(np.ones(n), "unfolding", Judgement.at(1), offset=entries.offset)
    tensor = FoldedTensor(orbits, entries, rng)
    found, skipped = _attempts(tensor, center, budget)
    if not found:  # too few entries to spare any
        T = orbits.tensor(entries.values)
        v = tensor.run("unfolding", T)
        return Estimate(v * (np.sign(height(T, v)) or 1), "unfolding", Judgement.at(1), offset=entries.offset)

    winner = _winner(tensor, found)
    scores = tensor.contest.scores(winner, found, tensor.pattern, center)
    if scores.needs_all_folds:
        with suppress(ValueError):  # the method may be undefined without one of the new folds
            refolded = FoldedTensor(orbits, entries, rng, all_folds=True)
            winner, tensor = refolded.attempt(winner.method, winner.transform, winner.sought), refolded
            scores = tensor.contest.scores(winner, found, tensor.pattern, center)
    judgement = judge(scores)
    vector, size = tensor.finish(winner, center, polish=judgement.has_structure)
    estimate = Estimate(
        winner.sign * vector if order % 2 else vector,
        winner.method,
        judgement,
        sign=1 if order % 2 else winner.sign,
        overlap=1 / n,
        offset=entries.offset,
        diagnostics={
            "z": scores.linear.z,
            "transform": _name(winner.transform),
            "lam": None,
            "candidates": [
                {"method": c.method, "transform": _name(c.transform), "z": c.z, "overlap": c.overlap} for c in found
            ],
            "skipped": skipped,
        },
    )
    if judgement.has_structure:
        if winner.transform:  # the size is that of the transformed entries
            size = abs(tensor.contest.coefficient(winner)) / max(winner.overlap, FAINTEST) ** (order / 2)
        estimate = _with_strength(replace(estimate, overlap=winner.overlap), size, tensor, center)
    if orbits.symmetric or scores.linear.z < CREDIBLE:
        return estimate
    return unequal_factors(estimate, tensor.values(winner.transform).reshape(orbits.position.shape), entries.offset)


def _attempts(tensor: FoldedTensor, center: bool, budget: float) -> tuple[list[Attempt], dict[str, str]]:
    """Try the methods in turn until one finds something. Also return why any were passed over."""
    shapes = [None, *transforms(tensor.entries.sample(tensor.rng))[:_MOST_TRANSFORMS]]
    signs = (1,) if tensor.order % 2 else (1, -1)
    found: list[Attempt] = []
    skipped: dict[str, str] = {}
    for method in _LADDER:
        # Walks need no transform, and the dear methods get only the one that promises most.
        forms = {"saw": shapes[:1], "kikuchi": shapes[-1:]}.get(method, shapes)
        with cost_limits(flops=limits().flops if method == "unfolding" else min(budget, limits().flops)):
            for transform, sign in product(forms, signs):
                try:
                    found.append(tensor.attempt(method, transform, sign))
                except ValueError as refusal:  # too large, or undefined on these data
                    skipped[method] = str(refusal)
        if found:
            scores = tensor.contest.scores(_winner(tensor, found), found, tensor.pattern, center)
            if scores.needs_all_folds or judge(scores).evidence:
                break
    return found, skipped


def _winner(tensor: FoldedTensor, found: list[Attempt]) -> Attempt:
    """A spike that holds much of the variance needs no transform, which could only bend it."""
    plain = [c for c in found if not c.transform and c.z > CLEAR and c.linear.value**2 * tensor.typical > _DOMINANT]
    return tensor.contest.choose(plain or found)


def _with_strength(estimate: Estimate, size: float, tensor: FoldedTensor, center: bool) -> Estimate:
    entries, strength = tensor.entries, estimate.sign * size
    # Centering also removed the spike's own mean.
    own_mean = strength * float(estimate.vector.mean()) ** tensor.order if center else 0.0
    noise = sqrt(max(1 - strength**2 * tensor.typical + own_mean**2, 1e-12))
    return replace(
        estimate,
        strength=strength,
        snr=size / noise / tensor.n ** (tensor.order / 4),
        offset=entries.offset - entries.scale * own_mean,
        diagnostics={**estimate.diagnostics, "lam": size * sqrt(tensor.typical) * entries.scale},
    )


def _name(transform: Transform | None) -> str | None:
    return transform.name if transform else None
