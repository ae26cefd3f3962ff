"""What lies in the entries beside a spike and noise: a constant, row effects and wild entries.

Each is fitted or set aside, and then named. None is reported as the spike, and none may make one.
"""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

import numpy as np

from ...data.entries import Entries
from .estimate import Estimate
from .evidence import Judgement
from .rows import Layout, RowEffects, fit_row_effects, rows_differ

Search = Callable[[Entries], Estimate]

CONSTANT = "a constant {:.3g} was removed from every entry; center=False keeps it as a spike"
ROW_EFFECTS = (
    "rows differ in their means: row effects a_i + a_j, with a standard deviation of {:.3g}, were set apart from the "
    "spike and are in diagnostics['row_effects']; center=False keeps them as signal"
)
FLAT = (
    "the data cannot tell whether this is a spike: one whose coordinates are nearly equal, like the vector's, is the "
    "same as a constant with row effects"
)
BALANCED = (
    "the data cannot tell whether this is a spike: the wild entries all oppose it and are just large enough to cancel "
    "it, so they may be the rare values of a skewed noise whose mean is zero"
)
_BALANCE = 4.0  # wild entries cancel a spike if their sum along it is within this factor of its own
_HIDDEN = 1.5  # the snr up to which a spike can pass unseen
_REAL = 5.0  # standard errors from which a fitted constant is real
_FLAT = 0.1  # a vector with more than this overlap with the constant one may owe it to row effects


def beside_background(search: Search, entries: Entries, layout: Layout, center: bool) -> Estimate:
    """Run the search; if it leaves row effects unexplained, run it again without them."""
    estimate = search(entries)
    if center and entries.scale and _leaves_row_effects(estimate, entries, layout):
        fit = fit_row_effects(entries, layout)
        estimate = _better(estimate, search(fit.rest))
        if estimate.judgement.evidence is False:
            estimate = _flat_spike(estimate, fit, layout.order) or estimate
        estimate = estimate.noting(ROW_EFFECTS.format(fit.effects.std()), row_effects=fit.effects.tolist())
    if estimate.judgement.evidence and _wild_entries_cancel(estimate, entries, layout):
        estimate = estimate.withheld(BALANCED)
    if entries.wild:
        were = "entry was" if entries.wild == 1 else "entries were"
        estimate = estimate.noting(f"{entries.wild} wild {were} set aside")
    if center and not estimate.judgement.evidence and is_real(entries.offset, entries):
        estimate = estimate.noting(CONSTANT.format(entries.offset))
    return replace(estimate, diagnostics={**estimate.diagnostics, "wild_entries": entries.wild})


def is_real(offset: float, entries: Entries) -> bool:
    """Whether a constant is more than the mean of noise."""
    return abs(offset) * sqrt(entries.count) > _REAL * entries.scale


def _leaves_row_effects(estimate: Estimate, entries: Entries, layout: Layout) -> bool:
    """A spike whose coordinates have a mean makes rows differ too, along its own vector."""
    if not rows_differ(entries.values, entries.seen, layout):
        return False
    if not estimate.judgement.evidence:
        return True
    if estimate.exact:
        return False
    residuals = (entries.values - estimate.strength * layout.products_of(estimate.vector)) * entries.seen
    residuals -= entries.seen * (residuals.sum() / entries.count)
    return rows_differ(residuals, entries.seen, layout, beside=estimate.vector - estimate.vector.mean())


def _better(first: Estimate, second: Estimate) -> Estimate:
    """Fitted row effects blur a sharp law, so the first search stands if they did not mislead it."""
    misled = len(first.vector) * first.vector.mean() ** 2 > _FLAT
    outdone = bool(second.judgement.evidence) and (misled or (second.overlap or 0) > (first.overlap or 0))
    best = first if first.judgement.evidence and not outdone else second
    if best.judgement.p_value is None:
        return best
    return replace(best, judgement=Judgement.at(2 * best.judgement.p_value))  # noise has had two chances


def _flat_spike(estimate: Estimate, fit: RowEffects, order: int) -> Estimate | None:
    """c + a_i + a_j is the spike (c + a_i)(c + a_j) / c but for a_i a_j / c. Return it, if noise could hide that."""
    constant, n = fit.rest.offset, len(fit.effects)
    if not constant or not fit.rest.scale:
        return None
    size = float(np.linalg.norm(fit.effects / fit.rest.scale))
    with np.errstate(over="ignore"):
        hidden_snr = size * np.abs(np.float64(size * fit.rest.scale) / constant) ** (order - 1) / n ** (order / 4)
    if hidden_snr > _HIDDEN:
        return None
    sign = 1 if constant > 0 or order % 2 else -1
    return replace(estimate, vector=constant + fit.effects, sign=sign).withheld(FLAT)


def _wild_entries_cancel(estimate: Estimate, entries: Entries, layout: Layout) -> bool:
    """One wild entry opposes any spike half of the time, so it takes two."""
    if entries.wild < 2 or not estimate.strength:
        return False
    pattern = layout.products_of(estimate.vector)
    with np.errstate(over="ignore", invalid="ignore"):
        against = -entries.wild_values * pattern[entries.wild_at] / (estimate.strength * float(pattern @ pattern))
        return bool((against >= 0).all() and 1 / _BALANCE < against.sum() < _BALANCE)
