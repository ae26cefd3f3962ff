"""The measure of the suite is itself measured: on a small module, whose mutants have known fates."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULE = """\
LIMIT = 5

def count(n: int | None, start=2) -> int:
    if n < 0:
        raise ValueError(f"{n + 1} is too small")
    return ("λ", n * start)[1]

def figure(n) -> str:
    return n - 1
"""


@pytest.fixture
def faults(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    for name in ("mutants", "scope", "trials", "workers", "__main__"):
        import_module(f"faults.{name}")
    return import_module("faults")


def test_every_pattern_of_the_scope_finds_modules_and_tests(faults):
    for pattern, tests in faults.scope.UNIT_TESTS.items():
        assert list(ROOT.glob(pattern)) and all((ROOT / test).exists() for test in tests)


@pytest.mark.parametrize(("path", "lines"), [("verify/m.py", [1, 3, 6, 6, 9, 9]), ("proofs_checks/m.py", [3, 6, 6])])
def test_only_what_computes_is_mutated(faults, tmp_path, path, lines):
    (tmp_path / path).parent.mkdir()
    (tmp_path / path).write_text(MODULE, encoding="utf-8")
    sites = faults.mutants.sites(tmp_path, [path])
    assert [site.line for site in sites] == lines
    assert {site.line: site.lines for site in sites}.items() >= {3: range(4, 7), 6: range(6, 7)}.items()

    draws = faults.mutants.drawn(sites, seed=1)
    assert draws == faults.mutants.drawn(sites, seed=1) != faults.mutants.drawn(sites, seed=2)
    for mutant in (faults.mutants.made(tmp_path, draw) for draw in draws):
        pairs = enumerate(zip(MODULE.split("\n"), mutant.source.split("\n"), strict=True), 1)
        assert [line for line, (before, after) in pairs if before != after] == [mutant.line]


PROJECT = {
    "proofs_checks/__init__.py": """
from verify.harness import *
from . import formulas

@claim("triangles")
def triangles():
    yield exhaustive("Pairs", grid(n=[5]), lambda n: equal(formulas.pairs(n), 10))
    yield exhaustive("Bound", grid(n=[5]), lambda n: at_most(10, formulas.bound(n)))
    yield control(exhaustive("Wrong", grid(n=[5]), lambda n: equal(formulas.wrong(n), 10)))

def claims():
    return [triangles]
""",
    "proofs_checks/formulas.py": """
def pairs(n):
    return n * (n - 1) // 2
def bound(n):
    return n**2
def wrong(n):
    return n + 3
def unused(n):
    return n + 4
""",
    "test_unused.py": """
from proofs_checks.formulas import unused

def test_unused():
    assert unused(1) == 5
""",
}


def test_each_fate(faults, tmp_path, monkeypatch):
    (tmp_path / "proofs_checks").mkdir()
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(faults.trials, "_GRACE", 4)
    path, Fate = "proofs_checks/formulas.py", faults.trials.Fate
    source = PROJECT[path]
    before = faults.trials.baseline("triangles", root=tmp_path, paths=[path])
    assert before.lines == {path: {3, 5, 7}}

    def fate(right, wrong):
        line = source[: source.index(right)].count("\n") + 1
        mutant = faults.mutants.Mutant(path, line, right, wrong, source.replace(right, wrong), range(line, line + 1))
        tests = (path, "test_unused.py")  # the module itself stands for the examples in its docstrings
        return faults.trials.fate(mutant, root=tmp_path, baselines=[before], tests=tests)[0]

    assert fate("n - 1", "n + 1") is Fate.REJECTED
    assert fate("// 2", "// 0") is Fate.CRASHED
    assert fate("n**2", "sum(iter(int, 1))") is Fate.CRASHED  # it never ends
    assert fate("n + 4", "n - 4") is Fate.TESTED
    assert fate("n**2", "n**3") is Fate.RECORDED
    assert fate("n + 3", "n + 2") is Fate.UNSEEN


@pytest.mark.parametrize(("caught", "missed", "status"), [(280, 20, 0), (9, 3, 0), (240, 60, 1), (5, 7, 1), (0, 0, 1)])
def test_a_sample_fails_if_it_shows_the_share_below_its_target(faults, capsys, caught, missed, status):
    Fate = faults.trials.Fate
    assert faults.__main__.concluded({Fate.REJECTED: caught, Fate.TESTED: missed, Fate.UNSEEN: 50}) == status


def test_a_pattern_that_matches_nothing_is_refused():
    done = subprocess.run([sys.executable, "-m", "faults", "--modules", "x"], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "nothing matches 'x'\n")
