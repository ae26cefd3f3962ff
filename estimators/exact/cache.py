"""The programs that take seconds to make, kept on disk between processes wherever there is a writable cache.

A file is a checksum followed by a pickle. The checksum covers the file's name too, so a file that is damaged, half
written or in another's place is never unpickled: its program is made again.
"""

import hashlib
import os
import pickle
from contextlib import suppress
from inspect import getsource
from pathlib import Path

from ..families import canonical
from . import factoring, labeling, mobius, networks, prices, program
from .mobius import Expansion
from .program import TensorProgram

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def stored_program(expansion: Expansion) -> TensorProgram:
    """`compile_program`, remembered under the family and the source of the planner, so it is never out of date."""
    try:
        path = _path(expansion)
    except (OSError, RuntimeError):  # no sources, or no home
        return factoring.compile_program(expansion)
    if stored := _read(path):
        return stored
    made = factoring.compile_program(expansion)
    with suppress(OSError):  # no room, or no right to write there
        _write(path, made)
    return made


def _path(expansion: Expansion) -> Path:
    sources = [getsource(module) for module in (canonical, labeling, networks, mobius, prices, factoring, program)]
    key = hashlib.sha256(repr((sources, expansion)).encode()).hexdigest()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spikecheck", f"{key}.plan")


def _checksum(path: Path, pickled: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + pickled).digest()


def _read(path: Path) -> TensorProgram | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return pickle.loads(pickled) if checksum == _checksum(path, pickled) else None


def _write(path: Path, made: TensorProgram) -> None:
    pickled = pickle.dumps(made)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_checksum(path, pickled) + pickled)
