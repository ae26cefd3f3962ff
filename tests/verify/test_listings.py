"""Which functions and constants are recorded with a claim."""

import subprocess
import sys
from importlib import import_module

import pytest

from verify.harness.claims import load

SUPPORT = '''
from functools import cache

@cache
def count(n):
    """n (n - 1)."""
    return n * deeper(n)

def deeper(n):
    return n - 1 if n else count(1)

def unused(): ...

class Regime:
    @property
    def length(self):
        return used_by_a_method()

def used_by_a_method(): ...

NEAR = Regime()
'''
CLAIMS = '''
from functools import partial
from math import comb
from verify.harness import claim, equal
from . import support

def printed(n):
    """n^2.

    As printed."""
    return support.count(n)

def corrected(n): ...
def by_default(n): ...
def in_a_table(n): ...
def in_a_comprehension(n): ...
def shadowed(): ...
def length(): ...

def check(formula, other=by_default):
    return [in_a_comprehension(k) for k in TABLE]

TABLE = {"one": in_a_table}
check_corrected = partial(check, formula=corrected)

@claim("c")
def c(shadowed=1):
    yield equal(printed(shadowed), comb(support.NEAR.length, 2)), check_corrected
'''


SETTING = """
# Fourth powers.
SIZES = [m**4 for m in range(3)]

LEVEL = 0.5  # of a test
"""
WITH_CONSTANTS = """
from math import pi
from verify.harness import claim
from .support import SIZES as LARGE
from .support import *

# A heading of the section

SNR = 2.5  # above the threshold

# Both belong to one example.
UNUSED = 0
ROWS, COLUMNS = 2, 3
WIDTH: int = 7

def doubled(n): ...

CASES = (
    doubled(WIDTH),  # the widest
)

TITLE = "shown elsewhere"
Alias = int
shadowed = 1

TRIALS = 30

DEPTH = 4

class Tree:
    depth = DEPTH

def check(n: Alias = ROWS):
    shadowed = Tree
    return shadowed, LARGE, LEVEL, pi

@claim("c", title=TITLE)
def c(trials=TRIALS):
    yield SNR, CASES, check
"""


@pytest.fixture
def claim_of(tmp_path, monkeypatch):
    def imported(section, support):
        (tmp_path / "text").mkdir()
        for name, source in {"__init__": "", "support": support, "section": section}.items():
            (tmp_path / "text" / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        return import_module("text.section").c

    yield imported
    for name in ("text", "text.support", "text.section"):
        del sys.modules[name]


@pytest.fixture
def recorded(claim_of):
    return claim_of(CLAIMS, SUPPORT).listing["formulas"]


def test_what_a_claim_names_is_recorded_once_with_its_own_module_first(recorded):
    own = ["printed", "corrected", "by_default", "in_a_table", "in_a_comprehension", "check"]
    own += ["TABLE, check_corrected"]
    support = ["count", "deeper", "Regime", "used_by_a_method", "NEAR"]
    expected = [(name, None) for name in own] + [(name, "text.support") for name in support]
    assert [(formula["name"], formula["support"]) for formula in recorded] == expected


def test_a_formula_has_its_docstring_and_its_source(recorded):
    by_name = {formula["name"]: formula for formula in recorded}
    assert by_name["printed"]["docstring"] == "n^2.\n\nAs printed."
    assert by_name["count"]["source"] == '@cache\ndef count(n):\n    """n (n - 1)."""\n    return n * deeper(n)\n'


def test_the_constants_that_a_claim_names_are_recorded_with_their_comments(claim_of):
    recorded = claim_of(WITH_CONSTANTS, SETTING).listing["formulas"]
    sources = {formula["name"]: (formula["support"], formula["source"]) for formula in recorded}
    for definition in ("doubled", "Tree", "check"):
        del sources[definition]
    assert sources == {
        "SNR": (None, "SNR = 2.5  # above the threshold\n"),
        "ROWS, COLUMNS, WIDTH": (None, "# Both belong to one example.\nROWS, COLUMNS = 2, 3\nWIDTH: int = 7\n"),
        "CASES": (None, "CASES = (\n    doubled(WIDTH),  # the widest\n)\n"),
        "TRIALS": (None, "TRIALS = 30\n"),
        "DEPTH": (None, "DEPTH = 4\n"),
        "SIZES": ("text.support", "# Fourth powers.\nSIZES = [m**4 for m in range(3)]\n"),
        "LEVEL": ("text.support", "LEVEL = 0.5  # of a test\n"),
    }


def test_the_page_shows_a_constant_of_a_claims_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from verify.harness import at_most, claim, control, exhaustive, grid\n"
        "LARGEST = 9  # one digit: n < 10\n"
        "def is_small(n): return at_most(n, LARGEST)\n"
        "@claim('c')\n"
        "def c():\n"
        "    yield exhaustive('Small', grid(n=[1]), is_small)\n"
        "    yield control(exhaustive('Large', grid(n=[10]), is_small))\n"
    )
    command = ["verify", "--claims", "mine.py", "--jobs", "1", "--out", "out"]
    subprocess.run([sys.executable, "-m", "spikecheck", *command], cwd=tmp_path, check=True)
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert 'LARGEST = <span class="n">9</span>  <span class="c"># one digit: n &lt; 10</span>' in page


def test_a_claims_file_that_is_gone_records_nothing(tmp_path):
    path = tmp_path / "gone.py"
    path.write_text("from verify.harness import claim\ndef f(): ...\n@claim('c')\ndef c(): f()\n")
    (loaded,) = load(path)
    path.unlink()
    assert loaded.listing == {"code": "", "formulas": []}
