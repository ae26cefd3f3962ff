"""Start-up, and every subcommand as a new process, on small, usual and larger inputs with fresh seeds."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import mmread, mmwrite
from scipy.sparse import save_npz

import estimators as est
from spikecheck.files.data import Request, read

from .auto import two_communities
from .measure import Row, seconds

SCIPY = "import scipy.sparse.linalg"
# What an analyst would write instead: NumPy's reader, then SciPy's top eigenvector.
BY_HAND = "import numpy, scipy.sparse.linalg as s; s.eigsh(numpy.loadtxt('Y.csv', delimiter=','), 1, which='LA')"
# The recovery alone, from edges that need no parsing.
ALONE = "import estimators as e, scipy.sparse as s; e.recover(e.from_graph(s.load_npz('G.npz')), rng=0)"
# A child starts with its parent's peak memory, so a small parent stands between it and this process.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def python(folder: str, *words: str) -> tuple[float, float]:
    """The wall time of a new interpreter, and the peak memory in MB of its largest process."""
    taken, peak = subprocess.check_output([sys.executable, "-c", LAUNCHER, sys.executable, *words], cwd=folder).split()
    return float(taken), float(peak) / 1e3


def file_rows(folder: str, rng: np.random.Generator) -> Iterator[Row]:
    """What reading a large file adds to the analysis."""

    def against(line: str, about: str, script: str, name: str, most: float) -> Row:
        jobs = ["-m", "spikecheck", *line.split()], ["-c", script]
        ours, peer = np.min([[python(folder, *job)[0] for job in jobs] for _ in range(3)], axis=0)
        detail = f"{ours:.2f} s against {peer:.2f} s"
        return Row(f"`{line}`, {about}", ours / peer, f"x {name}", at_most=most, detail=detail)

    n, path = int(rng.integers(2900, 3100)), Path(folder, "Y.csv")
    np.savetxt(path, est.spiked_matrix(n, 2, "student-t(4)", rng=rng)[0], "%.8g", ",")
    yield against("recover Y.csv", f"n = {n}", BY_HAND, "loadtxt and eigsh", most=1.2)
    ratio = seconds(lambda: read(Request(path))) / seconds(lambda: np.loadtxt(path, delimiter=","))
    yield Row("reading that file", ratio, "x loadtxt")

    A, _ = two_communities(10**6, rng=int(rng.integers(2**32)))
    np.savetxt(Path(folder, "G.csv"), np.transpose(A.coords), "%d", ",", header="source,target", comments="")
    save_npz(Path(folder, "G.npz"), A, compressed=False)
    yield against("recover G.csv --graph --out x.csv", "10^6 lines", ALONE, "a script of the recovery alone", most=1.5)
    market = Path(folder, "G.mtx")
    A.sum_duplicates()
    mmwrite(market, A * rng.random())
    ratio = seconds(lambda: read(Request(market))) / seconds(lambda: mmread(market))
    yield Row("reading those edges from Matrix Market", ratio, "x mmread, which checks no line")


def rows() -> Iterator[Row]:
    rng = np.random.default_rng()
    with tempfile.TemporaryDirectory() as folder:

        def best(*words: str) -> float:
            return min(python(folder, *words)[0] for _ in range(5))

        def command(
            line: str, about: str = "", against: tuple[str, float] | None = None, most: float | None = None
        ) -> Row:
            taken, peak = python(folder, "-m", "spikecheck", *line.split())
            name, baseline = against or ("importing SciPy", scipy)
            detail = f"{taken / baseline:.3g} x {name}; {peak:.0f} MB"
            return Row(f"`{line}`{about}", taken, "s", at_most=most, detail=detail)

        scipy = best("-c", SCIPY)
        yield Row("`spikecheck --help`", best("-m", "spikecheck", "--help"), "s", at_most=0.3)
        for code in ("import estimators", "from estimators import evaluate, recover, spiked_matrix"):
            yield Row(f"`{code}`", best("-c", code) / scipy, f"x `{SCIPY}`", at_most=1.5, detail=f"SciPy {scipy:.2f} s")

        yield from file_rows(folder, rng)
        for size in (30, 1000, 3160):
            n = round(size * rng.uniform(0.95, 1.05))
            np.savetxt(Path(folder, "Y.csv"), est.spiked_matrix(n, 2, "student-t(4)", rng=rng)[0], "%.8g", ",")
            edges = rng.integers(n * n // 50, size=(n * n // 10, 2))
            np.savetxt(Path(folder, "G.csv"), edges, "%d", ",", header="source,target", comments="")
            by_hand = ("loadtxt and eigsh", python(folder, "-c", BY_HAND)[0])
            yield command("recover Y.csv --out x.csv", f", n = {n}", by_hand)
            yield command("detect Y.csv", f", n = {n}", by_hand)
            yield command("recover G.csv --graph --out x.csv", f", {len(edges):,} edges")
        for trials in (1, 20, 200):
            Path(folder, f"{trials}.toml").write_text(f'methods = ["pca", "auto"]\nn = 150\nsnr = 2\ntrials = {trials}')
            yield command(f"sweep {trials}.toml", f", {2 * trials} trials")
        for length in (3, 8, 50):
            yield command(f"shapes walk --length {length} --counts")
            yield command(f"moments walk --length {length} --n 1e6 --snr 2")
        yield command("list")
        yield command("fuzz --examples 100")
        yield command("verify lemma-2.4")
        yield command("verify", ", the quick profile", most=60)
        yield command("errata reports/latest/results.json")
        yield command("reproduce reports/latest/results.json")
