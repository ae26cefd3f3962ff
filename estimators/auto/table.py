"""`auto` for a table: its columns are put on one scale, and the search for a matrix then runs on its two sides."""

from dataclasses import replace
from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..data.entries import tame
from ..data.rectangle import Rectangle
from ..data.tables import Table
from ..data.transforms import QUARTILE
from ..linalg.spectral import unit
from .judging.estimate import Estimate
from .request import Request
from .search import search


def estimate_table(table: Table, request: Request, rng: np.random.Generator) -> Estimate:
    """The estimate, with a vector for the rows and one for the columns."""
    rows, columns = table.values.shape
    center = request.center is not False
    seen = None if table.seen is None else table.seen.reshape(-1)
    entries = tame(_standardized(table, center).reshape(-1), round(sqrt(rows * columns)), seen=seen, center=False)
    estimate = search(entries, Rectangle(rows, columns, center), False, request, rng)
    return _split(estimate, rows)


def _standardized(table: Table, center: bool) -> Array:
    values = table.values if table.seen is None else np.where(table.seen, table.values, np.nan)
    values = values - np.nanmedian(values, axis=0) if center else values.copy()
    scales = np.nanmedian(np.abs(values), axis=0) / QUARTILE
    scales = np.where(scales > 0, scales, np.sqrt(np.nanmean(values**2, axis=0)))
    return np.nan_to_num(values / np.where(scales > 0, scales, 1))


def _split(estimate: Estimate, rows: int) -> Estimate:
    """Each direction's one vector, as that of the rows and that of the columns."""
    further = tuple(_split(other, rows) for other in estimate.further)
    of_rows, of_columns = unit(estimate.vector[:rows]), unit(estimate.vector[rows:])
    return replace(estimate, vector=of_rows, column_vector=of_columns, further=further, offset=None)
