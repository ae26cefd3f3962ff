"""Which functions are recorded with a claim."""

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


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    (tmp_path / "text").mkdir()
    for name, source in {"__init__": "", "support": SUPPORT, "section": CLAIMS}.items():
        (tmp_path / "text" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("text.section").c.listing["formulas"]
    for name in ("text", "text.support", "text.section"):
        del sys.modules[name]


def test_what_a_claim_names_is_recorded_once_with_its_own_module_first(recorded):
    own = ["printed", "corrected", "by_default", "in_a_table", "in_a_comprehension", "check"]
    support = ["count", "deeper", "Regime", "used_by_a_method"]
    expected = [(name, None) for name in own] + [(name, "text.support") for name in support]
    assert [(formula["name"], formula["support"]) for formula in recorded] == expected


def test_a_formula_has_its_docstring_and_its_source(recorded):
    by_name = {formula["name"]: formula for formula in recorded}
    assert by_name["printed"]["docstring"] == "n^2.\n\nAs printed."
    assert by_name["count"]["source"] == '@cache\ndef count(n):\n    """n (n - 1)."""\n    return n * deeper(n)\n'


def test_a_claims_file_that_is_gone_records_nothing(tmp_path):
    path = tmp_path / "gone.py"
    path.write_text("from verify.harness import claim\ndef f(): ...\n@claim('c')\ndef c(): f()\n")
    (loaded,) = load(path)
    path.unlink()
    assert loaded.listing == {"code": "", "formulas": []}
