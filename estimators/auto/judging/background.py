"""What lies in the entries beside a spike and noise: a constant, row effects and wild entries.

Each is fitted or set aside, and then named. None is reported as the spike, and none may make one.
"""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from .estimate import Estimate
from .evidence import HAS_MEAN, Judgement
from .rows import Layout, RowEffects, fit_row_effects, has_mean, rows_differ, without_mean

Search = Callable[[Entries], Estimate]

CONSTANT = "a constant {:.3g} was removed from every entry; center=False keeps it as a spike"
ROW_EFFECTS = (
    "rows differ in their means: row effects a_i + a_j, with a standard deviation of {:.3g}, do not count as "
    "evidence, and are in diagnostics['row_effects']; center=False takes them for signal"
)
BALANCED = (
    "the data cannot tell whether this is a spike: the wild entries oppose it and are of a size to cancel "
    "it, so they may be the rare values of a skewed noise whose mean is zero"
)
_BALANCE = 4.0  # wild entries cancel a spike if their sum along it is within this factor of its own
_LEAST_CANCELED = 0.08  # of a spike, by a wild entry that lies in its rows
_SELDOM = 0.1  # the share of the entries that count as those rows, at most
_OWN = 0.5  # the squared correlation from which row effects are a spike's own
_SUGGESTIVE = 2.0  # standard errors of a spike's centered part
_HIDDEN = 5.0  # the snr up to which the centered part of a spike with very uneven coordinates can pass unseen
_REAL = 5.0  # standard errors from which a fitted constant is real


def beside_background(search: Search, entries: Entries, layout: Layout, center: bool) -> Estimate:
    """Run the search; if it leaves row effects unexplained, run it again without them."""
    estimate = search(entries)
    if center and entries.scale and _leaves_row_effects(estimate, entries, layout):
        fit = fit_row_effects(entries, layout)
        estimate = _reconciled(estimate, search(fit.rest), fit, layout.order)
    if estimate.judgement.evidence and _wild_entries_cancel(estimate, entries, layout):
        estimate = estimate.withheld(BALANCED)
    if entries.wild:
        were = "entry was" if entries.wild == 1 else "entries were"
        estimate = estimate.noting(f"{entries.wild} wild {were} set aside")
    if center and not estimate.judgement.evidence and is_real(estimate.offset or 0, entries):
        estimate = estimate.noting(CONSTANT.format(estimate.offset))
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
    centered = estimate.vector - estimate.vector.mean()
    if _aligned(layout.row_sums(entries.values), centered) > _OWN:
        return False
    residuals = (entries.values - estimate.strength * layout.products_of(estimate.vector)) * entries.seen
    residuals -= entries.seen * (residuals.sum() / entries.count)
    return rows_differ(residuals, entries.seen, layout, beside=centered)


def _reconciled(first: Estimate, second: Estimate, fit: RowEffects, order: int) -> Estimate:
    """The better of the searches before and after the row effects were removed."""
    if second.judgement.evidence and first.judgement.has_structure and _aligned(fit.effects, second.vector) > _OWN / 2:
        return twice_searched(replace(first, judgement=second.judgement))  # the rows differ by the spike's own mean

    # Fitted row effects blur a sharp law, so the first search stands if they did not mislead it.
    if second.judgement.evidence:
        as_sharp = (first.overlap or 0) >= (second.overlap or 0)
        stands = first.judgement.evidence and as_sharp and not has_mean(first.vector)
    else:
        suggestive = first.judgement.reason == HAS_MEAN and first.diagnostics["z"] > _SUGGESTIVE
        stands = first.judgement.evidence or suggestive
    best = twice_searched(first if stands else second)
    if best.judgement.evidence is False:
        best = _flat_spike(best, fit, order) or best
    return best.noting(ROW_EFFECTS.format(fit.effects.std()), row_effects=fit.effects.tolist())


def twice_searched(estimate: Estimate) -> Estimate:
    """Noise has had two chances."""
    judgement = estimate.judgement
    if judgement.p_value is None:
        return estimate
    doubled = Judgement.at(2 * judgement.p_value)
    return replace(estimate, judgement=replace(doubled, reason=judgement.reason or doubled.reason))


def _aligned(u: Array, v: Array) -> float:
    """The squared correlation of two vectors."""
    u, v = (without_mean(w / (np.abs(w).max() or 1)) for w in (u, v))
    return float(u @ v) ** 2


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
    return replace(estimate, vector=constant + fit.effects, sign=sign, offset=0.0).withheld(HAS_MEAN)


def _wild_entries_cancel(estimate: Estimate, entries: Entries, layout: Layout) -> bool:
    """Whether the wild entries are of a size to cancel the spike, and lie where chance would hardly put them."""
    if not entries.wild or not estimate.strength:
        return False
    pattern = np.sign(estimate.strength) * layout.products_of(estimate.vector)
    with np.errstate(over="ignore", invalid="ignore"):
        # The share of the spike's sum along its pattern that each takes back.
        against = -entries.wild_values * pattern[entries.wild_at] / (abs(estimate.strength) * float(pattern @ pattern))
        if not _LEAST_CANCELED < against.sum() < _BALANCE:
            return False
    all_oppose = entries.wild > 1 and (against >= 0).all() and against.sum() > 1 / _BALANCE
    chief = against.argmax()
    opposition = -np.sign(entries.wild_values[chief]) * pattern
    in_its_rows = np.mean(opposition >= opposition[entries.wild_at[chief]] / 2) < _SELDOM
    return bool(all_oppose or in_its_rows)
