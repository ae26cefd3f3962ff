"""The journal of a sweep: a JSON line for each finished trial, appended as it arrives."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..results import check_format
from .grid import Instance

FORMAT = 1
KEY = ("method", *Instance._fields)
COLUMNS = (*KEY, "overlap", "seconds", "error")

Row = dict[str, Any]


def key(row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in KEY)


def resume(path: Path) -> dict[tuple[Any, ...], Row]:
    """The trials in the journal, the latest for each key. A last line that a kill cut short is removed."""
    stored = path.read_bytes() if path.exists() else b""
    lines = stored.splitlines(keepends=True)
    rows: dict[tuple[Any, ...], Row] = {}
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else None
        except ValueError:
            if line.endswith(b"\n"):
                raise ValueError(f"{path}, line {number} is damaged: delete that line to run its trial again") from None
            os.truncate(path, len(stored) - len(line))
            return rows
        if record is not None:
            check_format(path, record, FORMAT)
            if missing := [name for name in COLUMNS if name not in record]:
                raise ValueError(f"{path}, line {number} has no {missing[0]!r}: delete it to run its trial again")
            rows[key(record)] = {name: record[name] for name in COLUMNS}
    if stored and not stored.endswith(b"\n"):
        _append(path, "\n")
    return rows


def append(path: Path, rows: Iterable[Row]) -> None:
    _append(path, "".join(json.dumps({"format": FORMAT, **row}) + "\n" for row in rows))


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
