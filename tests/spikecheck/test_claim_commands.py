import json
import subprocess
import sys
from pathlib import Path

import pytest

from spikecheck import reproduction

CLAIMS = """
import os
from verify.harness import *

@claim("squares")
def squares(rng, n: tuple[int, ...] = (2, 3, 4), examples: int = 10):
    "A square is at least its root."
    yield exhaustive("n <= n^2", grid(n=n), lambda n: at_most(n, n * n))
    yield mean_above("Uniform numbers", rng.random(200), 0.2)
    yield control(exhaustive("n^2 <= n", grid(n=n), lambda n: at_most(n * n, n)))

@claim("cubes")
def cubes(rng, examples: int = 20):
    from hypothesis import strategies as st
    yield fuzz("Cubes", lambda k: at_least(k**3, k), rng=rng, examples=examples, k=st.integers(0, 99))
    yield control(fuzz("Small cubes", lambda k: at_most(k**3, 100), rng=rng, examples=examples, k=st.integers(0, 99)))
"""
FALSE_IDENTITY = """
from sympy.abc import n

@claim("square")
def square():
    yield symbolic("The square of a sum", (n + 1) ** 2, n**2 + 1)
    yield limit("Not a number", lambda n: float("nan"), [1, 2, 3], to=0, within=1)
    yield limit("Beyond floats", lambda n: 10**400, [1, 2, 3], to=10**400, within=1)
    yield exhaustive("No bound", [{}], lambda: at_most(1, float("inf")))
"""
BROKEN = """
@claim("crashes")
def crashes():
    yield 1 / 0

@claim("dies")
def dies():
    os._exit(3)
"""


@pytest.fixture
def verify(cli):
    Path("mine.py").write_text(CLAIMS)

    def run(*words, out="out"):
        done = cli("verify", "--claims", "mine.py", "--out", out, "--jobs", 1, *words)
        done.results = json.loads(Path(out, "results.json").read_text()) if done.status < 2 else None
        return done

    return run


def test_verify_writes_the_results_and_the_page(verify):
    done = verify("--set", "n=5..7", "--seed", 3)
    assert (done.status, done.err, done.results["seed"]) == (0, "", 3)
    assert done.results["claims"][0]["evidence"][0]["range"] == "n = 5, 6, 7"
    assert {"commit", "blas", "packages"} <= set(done.results["environment"])
    assert "A square is at least its root." in Path("out/index.html").read_text()


def test_a_run_is_the_same_for_any_jobs_and_any_selection(verify):
    alone, together = verify("cubes").results, verify("--jobs", 2).results
    assert reproduction.differences(alone, together) == []
    assert reproduction.differences(together, verify().results) == []
    assert reproduction.differences(together, verify("--seed", 1).results) != []


def test_a_claim_that_crashes_or_kills_its_worker_loses_no_other(verify):
    Path("mine.py").write_text(CLAIMS + BROKEN)
    done = verify("--jobs", 2)
    assert [claim["verdict"] for claim in done.results["claims"]] == ["holds", "holds", "failed", "failed"]
    assert done.status == 1
    assert "rerun: spikecheck verify crashes --seed 0 --profile quick --claims mine.py" in done.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sqares"], "did you mean squares"),
        (["mine.py"], "write --claims mine.py"),
        (["--set", "m=3"], "no selected claim has the parameter 'm'"),
        (["--set", "n=big"], "takes a number"),
        (["--set", "n"], "NAME=VALUE"),
        (["--claims", "absent.py"], "no claims file"),
        (["--claims", "bad.py"], "bad.py, line 2: NameError"),
        (["--out", "mine.py/x"], "mine.py"),
    ],
)
def test_bad_usage_exits_2_before_any_work(verify, words, cause):
    Path("bad.py").write_text("\nnonsense\n")
    done = verify(*words)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_range_too_long_to_list_is_inconclusive_and_can_be_reproduced(cli, verify):
    done = verify("--set", "n=2..10000000000")
    assert [claim["verdict"] for claim in done.results["claims"]] == ["inconclusive", "holds"]
    assert "too many values" in Path("out/index.html").read_text()
    assert cli("reproduce", "out/results.json", "--jobs", 1, "--claims", "mine.py").status == 0


def test_a_false_identity_shows_its_counterexample_on_the_page(verify):
    Path("mine.py").write_text(CLAIMS + FALSE_IDENTITY)
    done = verify("square")
    assert "the sides are 9 and 5; their difference is 2*n" in done.out
    assert "these are 9 and 5; their difference is <" in Path("out/index.html").read_text()


def test_reproduce_names_each_difference(cli, verify):
    results = verify().results
    again = ("reproduce", "out/results.json", "--jobs", 1, "--claims", "mine.py")
    evidence = results["claims"][0]["evidence"]
    evidence[1]["estimate"]["value"] *= 1 + 1e-9
    Path("out/results.json").write_text("\ufeff" + json.dumps(results))
    assert cli(*again).status == 0
    evidence[1]["estimate"]["value"] *= 1 + 1e-4
    evidence[0]["cases"] += 1
    Path("out/results.json").write_text(json.dumps(results))
    done = cli(*again)
    assert done.status == 1
    assert "squares: evidence[0].cases: recorded 4, now 3" in done.out
    assert "squares: evidence[1].estimate.value" in done.out


def test_own_claims_recorded_in_format_1_are_still_reproduced(cli, verify):
    results = verify().results
    del results["formulas"]
    for claim in results["claims"]:
        del claim["readings"], claim["untested"], claim["formulas"]
    Path("out/results.json").write_text(json.dumps(results | {"format": 1}))
    done = cli("reproduce", "out/results.json", "--jobs", 1, "--claims", "mine.py")
    assert (done.status, done.out[:10]) == (0, "Reproduced")


def test_reproduce_runs_no_file_that_the_results_name(cli, verify):
    verify()
    done = cli("reproduce", "out/results.json")
    assert done.status == 2
    assert "pass that file with --claims" in done.err


@pytest.mark.parametrize("command", ["reproduce", "errata"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 1, "seed', "damaged, or is not JSON: line 1"),
        ("[]", "no format number"),
        ('{"format": 3}', "upgrade spikecheck"),
        ('{"format": 1, "seed": 0, "profile": "quick", "environment": {}, "claims": [{"id": "a"}]}', "claim 1 has no"),
    ],
)
def test_a_damaged_or_newer_results_file_gets_a_clear_message(cli, command, text, cause):
    Path("results.json").write_text(text)
    done = cli(command, "results.json")
    assert done.status == 2
    assert cause in done.err


def test_fuzz_runs_longer_and_prints_the_shrunk_counterexample(cli, verify):
    done = cli("fuzz", "cubes", "--claims", "mine.py", "--examples", 60)
    assert done.status == 0
    assert "passed after 60 cases" in done.out
    assert "shrunk counterexample: k = 5; it is false that 125 <= 100" in done.out


def test_list_and_pytest_read_the_same_registry(cli):
    listed = [line.split()[0] for line in cli("list").out.splitlines()]
    words = [sys.executable, "-m", "pytest", "--pyargs", "proofs_checks", "-m", "lemma", "--collect-only", "-q"]
    collected = subprocess.run([*words, "--strict-markers"], capture_output=True, text=True, check=True).stdout
    assert [line.split("[")[1][:-1] for line in collected.splitlines() if "::" in line] == listed


def test_help_imports_nothing_heavy():
    script = "import sys, spikecheck.cli; print({'numpy', 'sympy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
