"""The cache of compiled kernels saves time and changes nothing else."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from estimators.core.compiled import kernel
from .constants import STEP

@kernel()
def advance(x):
    return x + STEP
"""
CALLER = """
from estimators.core.compiled import kernel
from .callee import advance

@kernel()
def twice(x):
    return advance(advance(x))
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"


@pytest.fixture
def loops(tmp_path):
    folder = tmp_path / "loops"
    folder.mkdir()
    for name, source in {"__init__": "", "constants": "STEP = 1", "callee": CALLEE, "caller": CALLER}.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(loops, first=""):
    """In a new process, the kernel's value at 0 and whether it came from the cache."""
    script = f"{first}\nfrom loops.caller import twice\nprint(twice(0), len(twice.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(loops / "cache")}
    value, hits = subprocess.check_output([sys.executable, "-Bc", script], cwd=loops.parent, env=environment).split()
    return int(value), hits == b"1"


def test_a_change_in_another_file_is_noticed(loops):
    assert [run(loops), run(loops)] == [(2, False), (2, True)]
    (loops / "callee.py").write_text(CALLEE.replace("x + STEP", "x - STEP"))
    assert run(loops) == (-2, False)
    (loops / "constants.py").write_text("STEP = 5")
    assert run(loops) == (-10, False)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on the size of files to stand for a full disk")
def test_a_cache_that_cannot_be_written_or_read_costs_only_time(loops):
    assert run(loops, FULL_DISK) == (2, False)
    assert not list(loops.rglob("*.nbc"))
    indices = list(loops.rglob("*.nbi"))
    assert indices
    for index in indices:
        index.write_bytes(index.read_bytes()[:50])
    assert [run(loops), run(loops)] == [(2, False), (2, True)]
