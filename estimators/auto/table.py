"""`auto` for a table: its columns are put on one scale, and the search for a matrix then runs on its two sides."""

from dataclasses import dataclass, replace
from functools import partial
from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..core.limits import afford
from ..data.codes import Codes, missing_codes
from ..data.columns import standardized
from ..data.entries import Entries, tame
from ..data.rectangle import Rectangle
from ..data.tables import Table
from ..linalg.spectral import unit
from .candidates.table_fit import with_plain_fit
from .components.stages import refuse_too_many, several
from .judging.background import beside_background
from .judging.estimate import Estimate
from .judging.evidence import Judgement
from .judging.holdout import row_overlap
from .judging.short import judge_short_side
from .request import Request
from .search import search

TOO_FEW = "no evidence of a spike: fewer than two columns of the table vary"
CODED = "{} entries equal {}, far from all else in their columns, and were taken for a code for a missing value"
OPPOSED = (
    "{} entries equal {}, far from all else in their columns; they oppose the spike in the rest, as the rare values of "
    "a skewed noise would, and were kept as data: mask them if they are a code for a missing value"
)
_OPPOSING = 2.0  # standard errors


@dataclass(frozen=True, eq=False)
class Searched:
    """The part of a table that is searched: the columns that vary, standardized, in the rows that have data there."""

    entries: Entries
    layout: Rectangle
    rows: Array  # whether each row of the table is among them
    columns: Array  # and each column
    scales: Array  # by which each column of the table was divided; 0 if it is left out

    @classmethod
    def of(cls, table: Table, center: bool) -> "Searched | None":
        """None if no column varies."""
        afford("method 'auto'", memory=4 * table.values.nbytes, instead="take fewer rows or columns")
        standard = standardized(table.values, table.seen, center)
        values, seen, columns = standard.values, table.seen, standard.scales > 0
        if not columns.any():
            return None
        rows = np.ones(len(values), dtype=bool) if seen is None else np.count_nonzero(seen[:, columns], axis=1) > 0
        if not (rows.all() and columns.all()):
            block = np.ix_(rows, columns)
            values, seen = values[block], None if seen is None else seen[block]
        listed = None if seen is None else seen.reshape(-1)
        rarest = 2 * sqrt(len(values))  # twice the one entry that differs in a column, which is not wild
        entries = tame(values.reshape(-1), round(sqrt(values.size)), seen=listed, center=center, ordinary=rarest)
        return cls(entries, Rectangle(len(values), values.shape[1], center), rows, columns, standard.scales)


def estimate_table(table: Table, request: Request, rng: np.random.Generator) -> Estimate:
    """The estimate, with a vector for the rows and one for the columns."""
    codes = missing_codes(table)
    if codes is None:
        return _estimate(table, request, rng)
    values = table.values.copy()
    seen = np.ones(values.shape, dtype=bool) if table.seen is None else table.seen.copy()
    values[codes.rows, codes.columns], seen[codes.rows, codes.columns] = 0, False
    estimate = _estimate(replace(table, values=values, seen=seen), request, rng)
    if estimate.judgement.evidence and _oppose(codes, estimate):
        return _estimate(table, request, rng).noting(OPPOSED.format(len(codes.rows), codes))
    return estimate.noting(CODED.format(len(codes.rows), codes))


def _oppose(codes: Codes, estimate: Estimate) -> bool:
    """Whether these far entries lie where they would undo the spike. Missing ones lie anywhere."""
    assert estimate.column_vector is not None
    scales = np.array(estimate.diagnostics["column_scales"])[codes.columns]
    loadings = estimate.column_vector[codes.columns] / np.where(scales > 0, scales, 1)
    votes = estimate.sign * codes.sides * estimate.vector[codes.rows] * loadings
    votes /= np.abs(votes).max() or 1
    return bool(votes.sum() < -_OPPOSING * np.linalg.norm(votes))


def _estimate(table: Table, request: Request, rng: np.random.Generator) -> Estimate:
    """With every entry that is seen taken for data."""
    part = Searched.of(table, center=request.center is not False)
    if part is None:
        refuse_too_many(request, (len(table.values), 0), is_table=True)
        of_rows, of_columns = (unit(np.ones(side)) for side in table.values.shape)
        return Estimate(of_rows, "pca", Judgement(1.0, TOO_FEW), column_vector=of_columns)

    # The layout levels the columns. Row effects are left in: columns that share them depend on each other.
    layout = part.layout
    if request.variance is not None:  # in the units of the standardized columns
        given, scales = request.variance[np.ix_(part.rows, part.columns)], part.scales[part.columns]
        request = replace(request, variance=(given / scales / scales).reshape(-1))

    def strongest(entries: Entries, request: Request) -> Estimate:
        searched = partial(search, layout=layout, center=False, request=request, rng=rng)
        return beside_background(searched, entries, layout, center=False)

    first = _beside_short_side(strongest(part.entries, request), part, rng)
    estimate = _split(several(first, strongest, part.entries, layout, layout.center, request, rng), part)
    if part.layout.columns < 2:
        estimate = replace(estimate, judgement=Judgement(1.0, TOO_FEW))
    for kept, what in (part.rows, "rows have no data"), (part.columns, "columns are constant or empty"):
        if not kept.all():
            estimate = estimate.noting(f"{np.count_nonzero(~kept)} of {len(kept)} {what}, and have the value 0")
    return replace(estimate, diagnostics={**estimate.diagnostics, "column_scales": part.scales.tolist()})


def _beside_short_side(found: Estimate, part: Searched, rng: np.random.Generator) -> Estimate:
    """With the judgement that a short side adds. A search without evidence has chosen its vector by luck."""
    judged = replace(found, judgement=judge_short_side(found, part.entries, part.layout, rng))
    if judged.judgement.evidence and not found.judgement.evidence:
        return with_plain_fit(judged, part.entries, part.layout)
    return judged


def _split(estimate: Estimate, part: Searched) -> Estimate:
    """Each direction's one vector, as that of the table's rows and that of its columns in their own units."""
    rows, aspect = part.layout.rows, part.layout.aspect
    # Where nothing is left to search, any direction will do.
    of_rows, of_columns = (side if side.any() else np.ones(len(side)) for side in np.split(estimate.vector, [rows]))
    of_rows, of_columns = _padded(of_rows, part.rows), _padded(of_columns, part.columns) * part.scales
    return replace(
        estimate,
        vector=unit(of_rows),
        column_vector=unit(of_columns),
        overlap=None if estimate.overlap is None else row_overlap(estimate.overlap, aspect),
        confidence=None if estimate.confidence is None else _padded(estimate.confidence[:rows], part.rows, 0.5),
        offset=None,
        further=tuple(_split(other, part) for other in estimate.further),
    )


def _padded(values: Array, kept: Array, elsewhere: float = 0.0) -> Array:
    full = np.full(len(kept), elsewhere)
    full[kept] = values
    return full
