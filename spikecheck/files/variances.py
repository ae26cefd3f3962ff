"""--variance: a number, or a file with a value for each entry of the data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .cells import appearance
from .data import Features, read
from .request import Read, Request


def read_variance(text: str, request: Request, data: Read) -> Any:
    """The number, or the file's entries. Where both files have labels, entries are matched by them."""
    try:
        return float(text)
    except ValueError:
        path = Path(text)
    if not path.exists():
        raise ValueError(f"--variance takes a number or a file, but {text!r} is neither")
    Y, rows = data
    asked = Request(path, table=isinstance(Y, Features), note=lambda message: request.note(f"{path}: {message}"))
    if path.suffix == request.path.suffix:  # what had to be said of the data's layout holds for a twin
        asked = replace(asked, labeled=request.labeled, header=request.header)
    variances, own_rows = read(asked)
    values, own_columns = _values_and_columns(variances, own_rows)
    entries, columns = _values_and_columns(Y, rows)
    if issparse(values):
        raise ValueError(f"{path} is sparse, but every entry needs a variance: save them as a dense array")
    for axis, (wanted, own) in enumerate([(rows, own_rows), (columns, own_columns)]):
        if wanted and own and wanted != own:  # this also leaves out the columns that --drop took from the data
            values = np.take(values, _order(path, wanted, own), axis=axis)
    if values.shape != entries.shape:
        raise ValueError(f"{path} has the shape {values.shape}, but needs that of the data, {entries.shape}")
    return values


def _values_and_columns(data: Any, rows: list[str] | None) -> tuple[Any, list[str] | None]:
    return (data.values, data.columns) if isinstance(data, Features) else (data, rows)


def _order(path: Path, wanted: list[str], own: list[str]) -> list[int]:
    place = {appearance(label): k for k, label in enumerate(own)}
    for label in wanted:
        if appearance(label) not in place:
            raise ValueError(f"{path} has no variances for {label!r}: give it the labels of the data, or none")
    if len(place) < len(own) or len(set(wanted)) < len(wanted):
        raise ValueError(f"{path}: labels repeat, so it must list them in the order of the data")
    return [place[appearance(label)] for label in wanted]
