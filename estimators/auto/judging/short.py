"""The judgement of a table with a short side, where a held-out tenth has too few entries in a row or a column.

A test without folds joins the search's own, and each gets a share of the level. It is for the data alone: residuals
are not independent along the directions that were taken out.
"""

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.rectangle import Rectangle
from .estimate import Estimate
from .evidence import Judgement
from .narrow import correlation_chance, lie_partly_on_a_line
from .wide import pair_score

TOO_FEW_ROWS = (
    "the data cannot tell whether this is a spike: among so few rows, with a level and a unit for each column, rows "
    "of unequal noise look like one; five rows or more can tell"
)
RARE_EVENTS = (
    "the data cannot tell whether this is a spike: many rows of two columns lie exactly on a line and the others do "
    "not, as with rare events in rows of unequal scale"
)
_FEWEST_ROWS = 5  # a pair, and three that give the column's level, unit and slope
_NO_FOLDS = 8  # rows, up to which the folds' score is not trusted: skewed rows of unequal scale mislead it
_FEW_ROWS = 24
_FEW_COLUMNS = 12
_SMALL = 3000  # entries, up to which thousands of random tables are cheap
_SHARE = 0.75  # of the level, for the test without folds
_FARTHEST = 1e6  # in standard deviations: a wild entry drowns either test from here on


def judge_short_side(found: Estimate, entries: Entries, layout: Rectangle, rng: np.random.Generator) -> Judgement:
    """The search's judgement, joined with that of the short side if the table has one."""
    rows, columns, folded = layout.rows, layout.columns, found.judgement
    is_wide = rows < columns and rows <= _FEW_ROWS
    is_narrow = 2 <= columns <= min(rows, _FEW_COLUMNS) and rows * columns <= _SMALL
    if is_narrow and folded.evidence and lie_partly_on_a_line(*_with_wild(entries, layout)):
        return Judgement(None, RARE_EVENTS)
    if not entries.scale or found.exact or not (is_wide or is_narrow):
        return folded
    is_close_fit = folded.evidence and "candidates" not in found.diagnostics  # which took no folds
    if is_wide and layout.center and rows <= _NO_FOLDS and not is_close_fit:
        if rows < _FEWEST_ROWS:
            return Judgement(None, TOO_FEW_ROWS)
        return Judgement.at(pair_score(*_with_wild(entries, layout)).tail)
    if rows < _FEWEST_ROWS:
        return folded

    by_folds = 1.0 if folded.p_value is None else folded.p_value / (1 - _SHARE)
    if is_narrow and Judgement.at(by_folds).evidence:  # random tables could add nothing
        return Judgement.at(by_folds)
    values, seen = _with_wild(entries, layout)
    unfolded = pair_score(values, seen).tail if is_wide else correlation_chance(values, seen, rng.spawn(1)[0])
    joined = Judgement.at(min(by_folds, unfolded / _SHARE))
    if joined.evidence or folded.evidence:
        return joined
    return folded if folded.p_value is None else Judgement(joined.p_value, folded.reason)


def _with_wild(entries: Entries, layout: Rectangle) -> tuple[Array, Array]:
    """The table and what is seen of it. Its wild entries may be what makes a mean zero."""
    values, seen = entries.values.copy(), entries.seen.copy()
    values[entries.wild_at], seen[entries.wild_at] = np.clip(entries.wild_values, -_FARTHEST, _FARTHEST), True
    return values.reshape(layout.array.shape), seen.reshape(layout.array.shape)
