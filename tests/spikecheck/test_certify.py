"""A user's proofs, from the claim to the page and the recheck."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

from verify import harness as h
from verify import prove
from verify.harness.verdicts import Run, decide

n, x = sympy.Symbol("n", integer=True), sympy.Symbol("x", real=True)
CLAIMS = """
import sympy
from verify import prove
from verify.harness import *

n, x, y = sympy.Symbol("n", integer=True), *sympy.symbols("x y", real=True)

def squares(covers):
    wrong = prove(n**2 > n)
    return proof("Squares", prove(n**2 >= n), scope="for all integers", covers=covers, wrong=wrong, variant="Strictly")

@claim("whole", asymptotic=True)
def whole():
    yield squares("whole")

@claim("mended")
def mended():
    found = squares("whole")
    refutation = exhaustive("Strictly", grid(n=[1]), lambda n: n**2 > n)
    texts = {"printed": "$>$", "corrected": "$>=$", "effect": "None."}
    yield found, erratum("statement", "typo", **texts, refutation=refutation, repair=found[0])

@claim("partly")
def partly():
    def means(c):
        return prove(x**2 + y**2 >= c * x * y)
    cases, scope = grid(c=[1, 2]), "for all x and y, at two constants"
    yield proof("Means", means, cases=cases, scope=scope, covers="main", wrong=lambda c: means(c + 1), variant="More")
"""


@pytest.fixture
def run(cli):
    Path("mine.py").write_text(CLAIMS)
    done = cli("verify", "--claims", "mine.py", "--out", "out", "--jobs", 1)
    assert done.status == 0 and "proved as corrected" in done.out
    return json.loads(Path("out/results.json").read_text(encoding="utf-8"))


def test_only_a_whole_proof_changes_the_verdict_and_the_page_says_which(cli, run):
    assert [claim["verdict"] for claim in run["claims"]] == ["proved", "corrected", "holds"]
    page = Path("out/index.html").read_text(encoding="utf-8")
    for text in "1 of 3 claims proved", "Proved, as corrected", "for all x and y, at two constants", "trusted":
        assert text in page
    assert "Nothing here is a proof" not in page and "No finite test can confirm it" not in page
    assert cli("reproduce", "out/results.json", "--claims", "mine.py", "--jobs", 1).status == 0


def test_certify_needs_neither_the_claims_nor_sympy(run):
    Path("mine.py").unlink()
    code = "import sys; sys.modules['sympy'] = None; from spikecheck.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "certify", "out/results.json"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (
        0,
        "Certified. Proofs: 3; polynomial certificates: 1; SMT-LIB files: 2.\n",
    )


def edit(path):
    path.write_text(path.read_text().replace(">=", ">"))


@pytest.mark.parametrize("suffix", ["json", "smt2"])
@pytest.mark.parametrize(
    ("tamper", "cause"), [(edit, "is rejected"), (Path.unlink, "is missing")], ids=["edit", "lose"]
)
def test_a_tampered_certificate_is_rejected(cli, run, suffix, tamper, cause):
    tamper(next(Path("out/certificates").glob(f"*.{suffix}")))
    done = cli("certify", "out/results.json")
    assert done.status == 1 and cause in done.out


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("certificates", [], "names no"),
        ("certificates", ["../results.json"], "not the name"),
        ("covers", "main", "whole"),
    ],
)
def test_a_verdict_without_its_certificate_is_rejected(cli, run, field, value, cause):
    run["claims"][0]["evidence"][0][field] = value
    Path("out/results.json").write_text(json.dumps(run))
    done = cli("certify", "out/results.json")
    assert done.status == 1 and cause in done.out


def test_a_new_run_removes_only_the_old_certificates(cli, run):
    Path("out/certificates/notes.txt").write_text("mine")
    cli("verify", "whole", "--claims", "mine.py", "--out", "out", "--jobs", 1)
    assert sorted(path.suffix for path in Path("out/certificates").iterdir()) == [".json", ".txt"]
    assert cli("certify", "out/results.json").status == 0


@pytest.mark.parametrize(
    ("check", "wrong", "verdict"),
    [
        (lambda: prove(n**2 >= n), lambda: prove(n**2 > n), "proved"),
        (
            lambda: prove(n**2 >= n),
            lambda: prove(sympy.Sum(2**-n, (n, 0, sympy.Symbol("m", positive=True, integer=True))) <= 2),
            "proved",
        ),
        (lambda: prove(x**2 >= x), lambda: prove(n**2 > n), "failed"),
        (lambda: [prove(n**2 >= n), prove(x**2 >= x)], lambda: prove(n**2 > n), "failed"),
        (lambda: prove(sympy.exp(x) >= x), lambda: prove(n**2 > n), "inconclusive"),
        (lambda: prove(sympy.Eq(n, n)), lambda: prove(n**2 > n), "inconclusive"),
        (lambda: None, lambda: prove(n**2 > n), "inconclusive"),
        (lambda: prove(n**2 >= n), lambda: prove(n**2 >= n - 1), "inconclusive"),
        (lambda: prove(n**2 >= n), lambda: prove(n**2 > n, [n > 0, n < 1]), "inconclusive"),
        (lambda: h.at_most(1, 2), lambda: prove(n**2 > n), "failed"),
    ],
    ids="proved uncertified false second unknown empty none true-control empty-control no-proof".split(),  # noqa: SIM905
)
def test_the_verdict_of_a_proof(check, wrong, verdict):
    claim = h.claim("c")(lambda: h.proof("It", check, scope="always", covers="whole", wrong=wrong, variant="Wrong"))
    assert decide(claim, Run())["verdict"] == verdict


def test_a_case_without_a_proof_is_not_passed_over():
    def check(c):
        return prove(n**2 >= n) if c == 1 else None

    found, _ = h.proof("It", check, cases=h.grid(c=[1, 2]), scope="always", wrong=prove(n**2 > n), variant="Wrong")
    assert (found.status, found.certificates) == ("inconclusive", ())


def test_comparisons_take_symbols():
    assert h.at_least((n - 3) * (n - 4), 0).passed
    assert h.at_most(n**2, 2**n, where=n >= 4).passed
    assert h.at_most(n**2, 2**n, where=n >= 3).witness["at"] == {"n": 3}
    assert h.at_least(1 / (x - 17) ** 2, 0, where=x >= 0).doubt
    assert h.at_most(1, n, where=n >= 0).witness["at"] == {"n": 0}
    plain = sympy.Symbol("n")  # it may be meant as an integer, so a fraction refutes nothing
    assert "declare n" in h.at_least((plain - 3) * (plain - 4), 0, where=plain >= 1).doubt
