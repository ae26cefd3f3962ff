"""Output files. An existing one is only ever replaced by a complete one."""

import csv
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

LOCK_NAME = ".spikecheck.lock"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def prepare(*paths: Path, keep: Path | None = None) -> None:
    """Make the folders, and fail before the work if a path cannot be written or is the input file `keep`."""
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise ValueError(f"{path} is a folder: name a file to write")
        if keep and path.exists() and path.samefile(keep):
            raise ValueError(f"{path} is the input file: write the output elsewhere")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"{path} cannot be written: choose another place with --out")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Make `folder` and keep other runs out of it for the length of the block.

    The lock belongs to the process, so the system releases it after a kill. A lock file left behind blocks nobody.

    Raises
    ------
    ValueError
        At once, if another run holds the folder.
    """
    from filelock import FileLock, Timeout  # commands that write no folder start faster without it

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_NAME)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ValueError(f"another run is writing to {folder}: wait for it to end, or choose another --out") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file, which takes the place of `path` if the block finishes."""
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, is never replaced
        yield path
        return
    path = path.resolve()
    # An ordinary file beside the target. One from `tempfile` would stay private to its owner after the move.
    scratch = path.with_name(f".spikecheck-{os.urandom(8).hex()}{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, scratch)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text such as =A1 as a formula; a leading apostrophe keeps it text."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell):
        return f"'{cell}"
    return cell
