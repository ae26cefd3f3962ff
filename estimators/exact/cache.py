"""The programs that take seconds to make, kept on disk between processes wherever there is a writable cache."""

import hashlib
import os
from inspect import getsource
from pathlib import Path

from joblib import Memory

from ..families import canonical
from . import factoring, mobius, networks, program
from .mobius import Expansion
from .program import Program


def stored_program(expansion: Expansion) -> Program:
    """`compile_program`, remembered under the family and the source of the planner, so it is never out of date."""
    try:
        sources = [getsource(module) for module in (canonical, networks, mobius, factoring, program)]
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spikecheck")
        remembered = Memory(folder, verbose=0).cache(_compile, ignore=["expansion"])
        if os.access(folder, os.W_OK):
            return remembered(expansion, hashlib.sha256(repr((sources, expansion)).encode()).hexdigest())
    except (OSError, RuntimeError):  # no sources, no home, or no right to write there
        pass
    return factoring.compile_program(expansion)


def _compile(expansion: Expansion, key: str) -> Program:
    return factoring.compile_program(expansion)
