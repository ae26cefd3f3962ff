"""Reading and writing results.json."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .files.output import write_text
from .files.text import read_text
from .formats import FORMAT, migrated

if TYPE_CHECKING:
    from verify.harness.verdicts import Run

_RUN: dict[str, type] = {"seed": int, "profile": str, "environment": dict, "claims": list}
_CLAIM: dict[str, type] = {"id": str, "verdict": str, "evidence": list, "errata": list}


def write(document: dict[str, Any], path: Path) -> None:
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read(path: Path) -> dict[str, Any]:
    """A stored run, in the newest format."""
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is damaged, or is not JSON: line {error.lineno}: {error.msg}") from None
    check_format(path, document, FORMAT)
    _require(path, document, _RUN, "the run")
    settings = document.get("settings", {})
    if document["seed"] < 0 or not isinstance(settings, dict) or not all(isinstance(v, str) for v in settings.values()):
        raise ValueError(f"{path} is damaged: its seed or its settings are not valid")
    if not document["claims"]:
        raise ValueError(f"{path} is damaged: it holds no claim")
    for number, claim in enumerate(document["claims"], 1):
        _require(path, claim, _CLAIM, f"claim {number}")
    with blamed(path):
        return migrated(document)


def run_of(document: dict[str, Any]) -> "Run":
    """What fixed the outcome of a stored run."""
    from verify.harness.verdicts import Run  # not at the top: `certify` reads a run without the code that made it

    return Run(
        seed=document["seed"],
        profile=document["profile"],
        settings=document.get("settings", {}),
        claims_file=document.get("claims_file"),
    )


def check_format(path: Path, record: Any, newest: int) -> None:
    """Refuse a stored record that has no format number, or one that this release does not know."""
    found = record.get("format") if isinstance(record, dict) else None
    if type(found) is not int or found < 1:
        raise ValueError(f"{path} is damaged, or was not written by spikecheck: it has no format number")
    if found > newest:
        raise ValueError(f"{path} has format {found}, and this release reads up to {newest}: upgrade spikecheck")


def _require(path: Path, record: Any, fields: dict[str, type], what: str) -> None:
    for name, kind in fields.items():
        if not isinstance(record, dict) or not isinstance(record.get(name), kind):
            raise ValueError(f"{path} is damaged: {what} has no valid {name!r}")


@contextmanager
def blamed(path: Path) -> Iterator[None]:
    """Report a missing or mistyped field, met deep inside a stored document, as damage to the file."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: a field is missing or of the wrong type ({error})") from error
