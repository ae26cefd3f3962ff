"""The command as a process: signals, lost servers, its streams, and the files that it replaces."""

import io
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from spikecheck.cli import main
from spikecheck.files.output import replacing, write_text

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these tests send POSIX signals")

GRID = 'methods = "pca"\nn = 60\nsnr = 2\ntrials = 3000\n'
COMMAND = [sys.executable, "-m", "spikecheck"]
SWEEP = [*COMMAND, "sweep", "grid.toml", "--out", "out"]
SCHEDULER = """
import distributed, time
options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp", "scheduler_port": 0}
try:
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        print(cluster.scheduler_address, flush=True)
        time.sleep(600)
except KeyboardInterrupt:
    pass
"""


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("grid.toml").write_text(GRID)


@contextmanager
def started(command):
    """A process in a group of its own, as a terminal would start it."""
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def has_trials():
    return Path("out/trials.jsonl").exists()


def ending(process):
    """The status and the error output. Workers share the pipe, so it closes only once they too are gone."""
    _, errors = process.communicate(timeout=100)
    return process.returncode, errors


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_a_sweep_quietly(jobs):
    with started([*SWEEP, "--jobs", jobs]) as process:
        wait_until(has_trials, process)
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


def test_ctrl_c_is_quiet_while_workers_start():
    def workers_are_importing():
        return sum(child.memory_info().rss > 25e6 for child in psutil.Process(process.pid).children()) >= 2

    with started([*COMMAND, "verify", "--jobs", "2", "--out", "out"]) as process:
        wait_until(workers_are_importing, process)
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(number):
    with started([*SWEEP, "--jobs", "2"]) as process:
        wait_until(has_trials, process)
        process.send_signal(number)
        status, errors = ending(process)
    assert (status, errors) == (143, "") if number == signal.SIGTERM else status == -signal.SIGKILL


@pytest.mark.parametrize(
    "source",
    [
        "press()",
        "try:\n    press()\nexcept KeyboardInterrupt as error:\n    raise ImportError from error",
        "class Dying:\n    def __del__(self):\n        press()\nDying()",
    ],
    ids=["plain", "changed into another error", "in a finalizer"],
)
def test_ctrl_c_is_quiet_during_the_imports(source):
    Path("typer.py").write_text(f"import signal\ndef press():\n    signal.raise_signal(signal.SIGINT)\n{source}")
    with started([*COMMAND, "list"]) as process:
        assert ending(process) == (130, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["closed", "killed"])
def test_a_lost_scheduler_gives_one_message(number):
    pytest.importorskip("distributed")
    with started([sys.executable, "-c", SCHEDULER]) as scheduler:
        address = scheduler.stdout.readline().strip()
        with started([*SWEEP, "--scheduler", address]) as process:
            wait_until(has_trials, process)
            scheduler.send_signal(number)
            status, errors = ending(process)
    assert status == 2
    assert errors.startswith(f"spikecheck: the Dask scheduler at {address} went away")
    assert errors.count("\n") == 1


def test_redirected_output_is_utf8_whatever_the_code_page(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(sys, "argv", ["spikecheck", "sweep", "λé.toml"])
    with pytest.raises(SystemExit):
        main()
    stream.flush()
    assert "λé.toml".encode() in stream.buffer.getvalue()


def test_a_file_is_made_in_its_own_folder_with_the_usual_permissions():
    with replacing(Path("new.txt")) as scratch:
        assert scratch.parent == Path.cwd()  # on Windows, it inherits its permissions from there
        scratch.write_text("new")
    assert Path("new.txt").stat().st_mode == Path("grid.toml").stat().st_mode


def test_a_private_file_stays_private_and_a_failure_leaves_it_alone():
    private = Path("grid.toml")
    private.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(private) as scratch:
        assert scratch.stat().st_mode & 0o777 == 0o600
        raise KeyboardInterrupt
    assert (os.listdir(), private.read_text()) == (["grid.toml"], GRID)
    write_text(private, "new")
    assert (private.stat().st_mode & 0o777, private.read_text()) == (0o600, "new")
