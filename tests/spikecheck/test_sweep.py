import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

GRID = """
methods = ["pca", { name = "truncation", threshold = 100 }]
noise = ["gaussian", "rademacher"]
n = 30
snr = [0.5, 3]
trials = 3
"""
LONG = 'methods = "pca"\nn = 250\nsnr = 2\ntrials = 150\n'


def rows(out):
    with open(Path(out, "results.csv"), newline="") as file:
        return [row | {"seconds": ""} for row in csv.DictReader(file)]


@contextmanager
def sweeping(*words):
    """A sweep of LONG in its own process group, handed over once it has finished a few trials."""
    journal = Path("out/trials.jsonl")
    command = [sys.executable, "-m", "spikecheck", "sweep", "grid.toml", "--out", "out", *words]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            deadline = time.monotonic() + 200
            while not (journal.exists() and journal.read_bytes().count(b"\n") >= 5):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def test_a_sweep_pairs_its_methods_and_is_the_same_for_any_jobs(cli):
    Path("grid.toml").write_text(GRID)
    assert (
        cli("sweep", "grid.toml", "--jobs", 1).status
        == cli("sweep", "grid.toml", "--jobs", 2, "--out", "two").status
        == 0
    )
    table = rows("reports/grid")
    assert table == rows("two")
    assert len({row["overlap"] for row in table}) == 24
    for plain, clipped in zip(table[:12], table[12:], strict=True):
        assert (plain["method"], clipped["method"]) == ("pca", "truncation(threshold=100)")
        assert (float(plain["overlap"]) > 0.7) == (plain["snr"] == "3.0")
        assert plain["snr"] == "0.5" or float(plain["overlap"]) == pytest.approx(float(clipped["overlap"]), abs=0.15)
    assert Path("two/overlap.png").stat().st_size > 5000


def test_a_changed_grid_keeps_and_reuses_earlier_trials(cli):
    Path("grid.toml").write_text(GRID)
    cli("sweep", "grid.toml", "--jobs", 1)
    Path("grid.toml").write_text(GRID.replace("[0.5, 3]", "[3.0, 2]"))
    assert "24 of 24 trials finished (12 of them before" in cli("sweep", "grid.toml", "--jobs", 1).out
    assert len(rows("reports/grid")) == 36


def test_a_killed_sweep_resumes_without_losing_a_trial(cli):
    Path("grid.toml").write_text(LONG)
    with sweeping("--jobs", "2") as process:
        os.killpg(process.pid, signal.SIGKILL)
    journal = Path("out/trials.jsonl")
    before = journal.read_text()
    journal.write_text(before + '{"format": 1, "meth')
    assert before.count("\n") < 150
    assert cli("sweep", "grid.toml", "--out", "out", "--jobs", 1).status == 0
    assert journal.read_text().startswith(before)
    assert sorted(json.loads(line)["trial"] for line in journal.read_text().splitlines()) == list(range(150))


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cli):
    distributed = pytest.importorskip("distributed")
    Path("grid.toml").write_text(LONG)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(scheduler_port=0, **options) as cluster:
        with sweeping("--scheduler", cluster.scheduler_address) as process:
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
            assert Path("out/trials.jsonl").read_text().count("\n") < 150
            assert process.wait(200) == 0
        assert cli("verify", "lemma-2.4", "--scheduler", cluster.scheduler_address, "--out", "remote").status == 0
    cli("sweep", "grid.toml", "--out", "local", "--jobs", 1)
    assert rows("out") == rows("local")
    assert cli("reproduce", "remote/results.json").status == 0


def test_a_refused_method_costs_no_other_trial(cli):
    Path("grid.toml").write_text('methods = ["pca", "unfolding"]\norder = 3\nn = 8\nsnr = 9\ntrials = 2\n')
    done = cli("sweep", "grid.toml", "--jobs", 1)
    assert done.status == 1
    assert [(bool(row["overlap"]), bool(row["error"])) for row in rows("reports/grid")] == [(False, True)] * 2 + [
        (True, False)
    ] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GRID.replace("n = 30", "n = "), "line 4"),
        (GRID.replace("n = 30", ""), "value of 'n'"),
        (GRID.replace("trials", "trails"), "unknown key 'trails'"),
        (GRID.replace('"pca"', '"pcb"'), "unknown method"),
        (GRID.replace("threshold", "length"), "no option 'length'"),
        (GRID.replace("rademacher", "cauchy"), "unknown law"),
        (GRID.replace("trials = 3", "trials = 3000000"), "split it"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(cli, text, cause):
    Path("grid.toml").write_text(text)
    done = cli("sweep", "grid.toml")
    assert (done.status, Path("reports").exists()) == (2, False)
    assert cause in done.err


def test_a_table_that_the_sweep_did_not_write_is_left_alone(cli):
    Path("grid.toml").write_text(GRID)
    Path("results.csv").write_text("mine")
    assert cli("sweep", "grid.toml", "--out", ".").status == 2
    assert Path("results.csv").read_text() == "mine"


def test_a_second_sweep_into_a_busy_folder_is_refused(cli):
    Path("grid.toml").write_text(LONG)
    Path("other.toml").write_text(GRID)
    with sweeping("--jobs", "1") as process:
        process.send_signal(signal.SIGSTOP)
        refused = cli("sweep", "other.toml", "--out", "out", "--jobs", 1)
    assert refused.status == 2
    assert "another run is writing to out" in refused.err
    assert "truncation" not in Path("out/trials.jsonl").read_text()
    assert cli("sweep", "other.toml", "--out", "out", "--jobs", 1).status == 0  # the kill has freed the folder


def test_a_sweep_draws_the_instances_and_starts_of_the_first_release(cli):
    """Stored sweeps resume by these seeds. The overlaps are those that version 0.1.0 wrote for this grid."""
    grid = 'methods = { name = "power", restarts = 1, steps = 1 }\nnoise = "student-t(3)"\norder = [2, 3]\n'
    Path("grid.toml").write_text(grid + "n = 8\nsnr = 2\ntrials = 2\nseed = 7\n")
    assert cli("sweep", "grid.toml", "--jobs", 1).status == 0
    released = [0.615367705, 0.526521509, 0.681899371, 0.043940731]
    assert [float(row["overlap"]) for row in rows("reports/grid")] == pytest.approx(released, abs=1e-8)
