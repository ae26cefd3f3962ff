"""With no --out, no run of claims replaces the report of a different one."""

import json
import shlex
from pathlib import Path

import pytest

import proofs_checks
from spikecheck import report
from spikecheck.files.output import exclusive
from verify.harness.claims import load

CLAIMS = """
from verify.harness import *

for name in "a", "b", "B":
    @claim(name)
    def lemma(n=3):
        yield exhaustive("true", [{}], lambda: n > 0)
        yield control(exhaustive("false", [{}], lambda: n < 0))
"""
LATEST = Path("reports/latest")


@pytest.fixture
def verify(cli, monkeypatch):
    """Run `verify`, with three quick claims as the built-in ones, and return the folder that it names."""
    Path("mine.py").write_text(CLAIMS)
    monkeypatch.setattr(proofs_checks, "claims", lambda: load(Path("mine.py")))
    monkeypatch.setattr(report, "render", lambda document: json.dumps(document))

    def run(*words):
        done = cli("verify", "--jobs", 1, *words)
        assert done.status == 0, done.err
        return Path(done.out.split("The report is ")[1].strip()).parent

    return run


def stored(folder):
    results, page = (json.loads((folder / name).read_text()) for name in ("results.json", "index.html"))
    assert results == page
    return results


def test_a_rerun_command_leaves_the_whole_report(verify):
    assert verify() == LATEST
    whole = stored(LATEST)
    for claim in whole["claims"]:
        folder = verify(*shlex.split(claim["command"])[2:])
        assert [c["id"] for c in stored(folder)["claims"]] == [claim["id"]]
    assert stored(LATEST) == whole


def test_different_runs_all_survive_and_a_repeated_one_keeps_its_folder(verify):
    runs = [[], ["a"], ["a", "--seed", 1], ["a", "--set", "n=4"], ["--set", "n=4"], ["--claims", "mine.py"]]
    folders = [verify(*words) for words in runs]
    assert len(set(folders)) == len(runs)
    assert [verify(*words) for words in runs] == folders


def test_the_main_run_takes_latest_and_moves_a_different_report_aside(verify):
    assert verify("--claims", "mine.py") == LATEST
    own = stored(LATEST)
    assert verify("--profile", "full") == LATEST
    full = stored(LATEST)
    assert verify() == verify() == LATEST
    assert (stored(Path("reports/earlier")), stored(Path("reports/earlier-2"))) == (own, full)
    assert not Path("reports/earlier-3").exists()


def test_two_runs_never_share_a_folder(verify, cli):
    with exclusive(LATEST):
        assert verify("a") == Path("reports/a")
        for words in [], ["a", "--out", LATEST]:
            done = cli("verify", *words)
            assert (done.status, done.out) == (2, "")
            assert "another run is writing" in done.err


def test_a_fault_in_the_page_keeps_the_results_and_no_stale_page(verify, cli, monkeypatch):
    verify("--out", "out")
    monkeypatch.setattr(report, "render", lambda document: int("no page"))
    assert cli("verify", "--out", "out", "--seed", 1, "--jobs", 1).status == 2
    assert json.loads(Path("out/results.json").read_text())["seed"] == 1
    assert not Path("out/index.html").exists()
