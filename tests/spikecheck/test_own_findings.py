"""A source's own findings are run like any claims, and stand apart from the verdicts on a text."""

import json
from pathlib import Path

import pytest

import proofs_checks
from spikecheck import report
from spikecheck.report.findings import Findings

CLAIMS = """
from verify.harness import *

TEXT = Source("A text", not_covered=["Cubes."])
OURS = Source("Our notes", own=True, not_covered=["Fourth powers."], caveat="All of them are about squares.")

def evidence(n):
    yield exhaustive("n < n^2", grid(n=[n]), lambda n: n < n**2)
    yield control(exhaustive("n^2 < n", grid(n=[2]), lambda n: n**2 < n))

@claim("theirs", source=TEXT)
def theirs():
    yield evidence(2)

@claim("ours", source=OURS, depends=["theirs"])
def ours(n=2):
    yield evidence(n)
"""


@pytest.fixture
def verified(cli):
    Path("claims.py").write_text(CLAIMS, encoding="utf-8")

    def run(*words):
        done = cli("verify", "--claims", "claims.py", "--jobs", 1, "--out", "out", *words)
        return done, json.loads(Path("out/results.json").read_text(encoding="utf-8"))

    return run


@pytest.mark.parametrize(("n", "status", "verdict"), [(2, 0, "holds"), (1, 1, "failed")])
def test_a_finding_decides_the_run_but_not_what_is_said_of_the_text(verified, n, status, verdict):
    _, alone = verified("theirs")
    done, results = verified("--set", f"n={n}")
    assert done.status == status
    assert f"1 holds (own findings: 1 {verdict})" in done.out
    assert report.errata_markdown(results) == report.errata_markdown(alone)
    assert Findings(results).standing() == Findings(alone).standing()
    assert results["not_covered"] == ["Cubes."]

    on_the_text, findings = report.render(results).split('<section id="section:findings">')
    assert "<strong>1 claim</strong> · 1 check ·" in on_the_text
    assert ("Of our own findings, 1 failed" in on_the_text) == (verdict == "failed")
    for own in ("Our notes", "Fourth powers.", "All of them are about squares.", 'id="ours"'):
        assert own in findings
        assert own not in on_the_text
    assert "not in this run" not in findings


def test_findings_alone_get_the_usual_page(verified):
    done, results = verified("ours")
    assert done.status == 0
    page = report.render(results)
    assert "Does ours stand?" in page
    assert "section:findings" not in page


def test_the_projects_findings_come_last():
    marks = [claim.source.own for claim in proofs_checks.claims()]
    assert marks == sorted(marks)
    assert marks.count(False) == 76
    assert marks[-1]
