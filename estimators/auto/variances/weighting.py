"""Unequal variances: the one search, on entries that are weighted by their precisions.

The spike x becomes g x, for the leading eigenvector g of the multipliers, and is read back from that.

A fitted profile has seen half of the entries, which are then never held out. So the linear score is taken on entries
that are independent of the weights, and its mean is zero however skewed the noise.
"""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries, positions_among
from ...data.rectangle import Rectangle
from ...data.transforms import rms
from ...data.triangle import Triangle
from ...linalg.spectral import unit
from ..judging.background import twice_searched
from ..judging.estimate import Estimate
from ..judging.rows import rows_differ
from .faint import SUGGESTIVE, plain_if_faint
from .multipliers import Layout, leading, multipliers_for, sides_of
from .profile import FEWEST_ROWS, GLANCED, fitted_profile, magnitudes_vary, some_of

Search = Callable[[Entries, Layout, bool], Estimate]  # the last says whether row effects must not count

NO_GAIN = "the variances were tried, but the entries without weights predict held-out ones better"
HAS_MEAN = (
    "the variances were not used: the weighted rows differ in their means, by row effects or by a spike's own mean; "
    "center=False takes those for signal, and uses them"
)
_WIDEST = 1e12  # the ratio of variances beyond which single precision sees no difference
_FLAT = 0.1  # the overlap with a constant spike from which a vector may owe its score to row effects

# In overlap.
_SETTLED = 0.98  # which leaves a profile nothing to gain
_LEAD = 0.03  # by which the unweighted vector must be ahead to be kept
_OVERSTATED = 2.0  # the factor by which a transform without weights may understate what it misses
_FAINTEST = 0.3  # the least that is assumed in reading x back


class _WeightedRectangle(Rectangle):
    """A table whose entries have been multiplied, so that a column's level is a multiple of its multipliers."""

    def __init__(self, multipliers: Array) -> None:
        super().__init__(multipliers.shape[0], multipliers.shape[1], center=True)
        self.multipliers = multipliers

    def leveled(self, values: Array, seen: Array) -> Array:
        """Each column less its level, and then less its mean, which a transform may have given it."""
        table, own = values.reshape(self.array.shape), self.multipliers * seen.reshape(self.array.shape)
        masses = np.einsum("ij,ij->j", own, own)
        levels = np.einsum("ij,ij->j", own, table) / np.where(masses > 0, masses, 1)
        return super().leveled((table - own * levels).reshape(-1), seen)

    def contrasts(self, held: Array, pairs: Array) -> Array:
        """Each entry of a fold less the level that the fold gives its column, enlarged by what that takes of a spike.

        The level of the other entries alone would be very noisy beside an entry of far more weight than theirs.
        """
        columns = pairs[1] - self.rows
        own = self.multipliers[pairs[0], columns].astype(float)
        masses = np.bincount(columns, own**2)[columns]
        residuals = held - own * np.bincount(columns, own * held)[columns] / masses
        left = float(own**2 @ (1 - own**2 / masses))
        return residuals * (float(own @ own) / left) if left > 0 else residuals


def with_variances(
    search: Search, entries: Entries, layout: Layout, center: bool, given: Array | None, rng: np.random.Generator
) -> Estimate:
    """Search with the variances that are `given` in the order of the entries, or else with a profile if it helps."""
    plain = search(entries, layout, center)
    if not entries.scale or plain.exact:
        return plain
    rng = rng.spawn(1)[0]  # so that data of one variance keep the random choices that they would have had
    if given is None:
        return _with_fitted_profile(plain, search, entries, layout, center, rng)
    if not np.ptp(given[entries.seen]):
        return _labeled(plain, "equal")
    if _has_levels(layout):
        entries = replace(entries, spent=_half(entries, rng))
    weighted = _weighted(search, entries, layout, center, given, rng)
    if weighted is None:
        return plain.noting(HAS_MEAN)
    best = _better(plain, _labeled(weighted, "given"))
    return best if "variances" in best.diagnostics else best.noting(NO_GAIN)


def _with_fitted_profile(
    plain: Estimate, search: Search, entries: Entries, layout: Layout, center: bool, rng: np.random.Generator
) -> Estimate:
    has_evidence = bool(plain.judgement.evidence)
    if min(layout.array.shape) < FEWEST_ROWS or (has_evidence and (plain.overlap or 0) > _SETTLED):
        return plain
    if not magnitudes_vary(*_glance(entries, layout, rng)):
        return plain

    noise = entries.values
    if has_evidence:  # the spike's own squares are no variance
        noise = noise - plain.strength * (plain.overlap or 0) * layout.products_of(plain.vector)
    spent = _half(entries, rng)
    profile = fitted_profile(_dense(noise, layout), _dense(spent, layout) > 0, not layout.is_mirrored, rng)
    if profile is None:
        return plain
    variances = _listed(profile.variances, layout)
    weighted = _weighted(search, replace(entries, spent=spent), layout, center, variances, rng)
    if weighted is None:
        return plain
    return _better(plain, _labeled(weighted, "estimated", variance_rank=profile.rank))


def _better(plain: Estimate, weighted: Estimate) -> Estimate:
    """The weighted one, unless held-out entries favor the other: weights blur a sharp law, such as that of counts."""
    plain, weighted = twice_searched(plain), twice_searched(weighted)
    if not weighted.judgement.evidence:
        if plain.judgement.evidence is None:  # its vector may only follow the profile, and the linear score can tell
            is_likelier = weighted.diagnostics.get("z", 0) > max(plain.diagnostics.get("z", 0), SUGGESTIVE)
            return replace(weighted, judgement=plain.judgement) if is_likelier else plain
        return plain if plain.judgement.evidence else weighted
    return plain if plain.judgement.evidence and _is_ahead(plain, weighted) else weighted


def _is_ahead(plain: Estimate, weighted: Estimate) -> bool:
    """In overlap. A transform's is reckoned for one law, and overstated where variances differ, so it must lead far."""
    missed, missed_with_weights = 1 - (plain.overlap or 0), 1 - (weighted.overlap or 0)
    is_transformed = plain.diagnostics.get("transform_parameter") is not None
    return missed * (_OVERSTATED if is_transformed else 1) + _LEAD < missed_with_weights


def _half(entries: Entries, rng: np.random.Generator) -> Array:
    return entries.seen & (rng.random(len(entries.seen), dtype=np.float32) < 0.5)


def _has_levels(layout: Layout) -> bool:
    return isinstance(layout, Rectangle) and layout.center


def _weighted(
    search: Search, entries: Entries, layout: Layout, center: bool, variances: Array, rng: np.random.Generator
) -> Estimate | None:
    """The estimate of x from the weighted entries; None if it may be row effects, which `center` rules out."""
    seen = entries.seen
    relative = np.clip(variances / np.median(variances[seen]), 1 / sqrt(_WIDEST), sqrt(_WIDEST))
    precisions = np.where(seen, 1 / relative, 0)
    multipliers = multipliers_for(precisions, layout)
    gains, mean_multiplier = leading(multipliers, layout)

    values, level = entries.values, 0.0  # a plain mean holds the noise of the loudest entries
    if center:
        level = float(precisions @ values / precisions.sum())
        values = values - level
    elif _has_levels(layout):  # a sharp transform reads a level off, so that must not know of held-out entries
        shape = layout.array.shape
        table, weights = values.reshape(shape), (precisions * entries.spent).reshape(shape)
        totals = weights.sum(axis=0)
        values = (table - (weights * table).sum(axis=0) / np.where(totals > 0, totals, 1)).reshape(-1)
        layout = _WeightedRectangle(multipliers.reshape(shape))
    values = values * multipliers
    spread = rms(values, entries.count)
    if not spread or (center and rows_differ(values / spread, seen, layout)):
        return None
    weighted = replace(entries, values=values / spread)
    found = plain_if_faint(search(weighted, layout, False), weighted, layout, rng)
    if center and float(found.vector @ unit(gains)) ** 2 > _FLAT and found.judgement.evidence:
        return None

    # The weighted vector is g x plus even noise. Where g is small it says little of x, and is shrunk.
    overlap = found.overlap or 0.0
    assumed = max(overlap, _FAINTEST)
    vector = found.vector * gains / (assumed * gains**2 + 1 - assumed + 1e-12)
    sides = sides_of(vector, layout)
    caught = overlap * gains**2 / (overlap * gains**2 + 1 - overlap + 1e-12)
    strength = found.strength * spread / (mean_multiplier / seen.mean())
    noise = sqrt(max(1 - (strength / layout.span) ** 2, 1e-4))
    return replace(
        found,
        vector=np.concatenate([side / (np.linalg.norm(side) or 1) for side in sides]) / sqrt(len(sides)),
        overlap=float(np.prod([side.mean() for side in sides_of(caught, layout)]) ** (1 / len(sides))),
        strength=strength,
        snr=None if found.snr is None else abs(strength) / (noise * layout.threshold),
        offset=entries.offset + entries.scale * level,
        method=f"weighted {found.method}",
    )


def _glance(entries: Entries, layout: Layout, rng: np.random.Generator) -> tuple[Array, Array]:
    """A random block of the entries, and which of them are seen."""
    rows = some_of(len(layout.array), GLANCED, rng)
    if isinstance(layout, Rectangle):
        at = np.add.outer(rows * layout.columns, some_of(layout.columns, GLANCED, rng))
        return entries.values[at], entries.seen[at]
    at = positions_among(rows, layout.n)
    return entries.values[at], entries.seen[at] & ~np.eye(len(rows), dtype=bool)


def _dense(values: Array, layout: Layout) -> Array:
    layout.fill(values)
    return layout.array.copy() if layout.is_mirrored else layout.array + layout.array.T


def _listed(array: Array, layout: Layout) -> Array:
    return array[layout.mask] if isinstance(layout, Triangle) else array.reshape(-1)


def _labeled(estimate: Estimate, source: str, **more: int) -> Estimate:
    return replace(estimate, diagnostics={**estimate.diagnostics, "variances": source, **more})
