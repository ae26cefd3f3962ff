"""The survey's jobs on untidy data, on files and on proofs."""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import scipy.io
import sympy
from scipy.sparse import random_array
from scipy.sparse.linalg import eigsh

import estimators as est
import verify
from spikecheck.files.data import Request, read
from verify.harness import at_most, equal, exhaustive, grid

from .measure import Job

rng = np.random.default_rng()
SIDES, NODES = (20, 400, 1265), (50, 1000, 10_000)
EIGSH = ("eigsh", lambda Y: eigsh(np.ma.filled(Y, 0), 1, which="LA", rng=0))
N = sympy.Symbol("n", integer=True)


def spiked(n: int, snr: float = 2) -> Any:
    return est.spiked_matrix(n, snr, "student-t(4)", rng=rng)[0]


def with_gaps(n: int) -> Any:
    gaps = np.triu(rng.random((n, n)) < 0.2, 1)
    return np.ma.array(spiked(n), mask=gaps | gaps.T)


def with_row_effects(n: int) -> Any:
    effects = rng.standard_normal(n)
    return spiked(n) + np.add.outer(effects, effects)


def with_loud_rows(n: int) -> Any:
    scales = rng.lognormal(sigma=0.5, size=n)
    return spiked(n) * np.outer(scales, scales)


def untidy_jobs() -> Iterator[Job]:
    kinds: dict[str, Callable[[int], Any]] = {
        "gaps": with_gaps,
        "row effects": with_row_effects,
        "loud rows": with_loud_rows,
        "pure noise": partial(spiked, snr=0),
        "a correlation matrix": lambda n: np.corrcoef(rng.standard_normal((n, 2 * n))),
    }
    for kind, make in kinds.items():
        yield Job(f"recover, {kind}", SIDES, make, est.recover, EIGSH)
    yield Job("detect, a faint spike", SIDES, partial(spiked, snr=0.9), est.detect, EIGSH)


def file_jobs(folder: Path) -> Iterator[Job]:
    def saved(name: str, write: Callable[[Path, int], object], size: int) -> Path:
        write(folder / name, size)
        return folder / name

    def graph(n: int) -> nx.Graph:
        return nx.gnm_random_graph(n, 5 * n, seed=rng)

    def compressed(path: Path, n: int) -> None:
        with gzip.open(path, "wt", compresslevel=1) as file:
            np.savetxt(file, spiked(n), fmt="%.6g", delimiter=",")

    def market(path: Path, n: int) -> None:
        scipy.io.mmwrite(path, random_array((n, n), density=10 / n, rng=rng))

    formats = {  # the sizes, the writer, and the nearest library's reader
        "Y.csv.gz": (SIDES, compressed, ("loadtxt", partial(np.loadtxt, delimiter=","))),
        "G.edges": (NODES, lambda path, n: nx.write_edgelist(graph(n), path), ("networkx", nx.read_edgelist)),
        "G.gml": (NODES, lambda path, n: nx.write_gml(graph(n), path), ("networkx", nx.read_gml)),
        "G.graphml": (NODES, lambda path, n: nx.write_graphml(graph(n), path), ("networkx", nx.read_graphml)),
        "G.mtx": (NODES, market, ("mmread", scipy.io.mmread)),
    }
    for name, (sizes, write, baseline) in formats.items():
        run = partial(lambda path, is_graph: read(Request(path, graph=is_graph)), is_graph=name.startswith("G"))
        yield Job(f"reading {name}", sizes, partial(saved, name, write), run, baseline)


def proof_jobs() -> Iterator[Job]:
    """The size is a degree, or a number of cases. Each call gets a new constant, so that no cached value answers it."""

    def bound(degree: int) -> Any:
        return (N + 1) ** degree <= (2**degree + int(rng.integers(10**6))) * N**degree

    def proved(degree: int) -> Any:
        return verify.prove(bound(degree), where=N >= 1)

    def compared(cases: int) -> object:
        return exhaustive("Squares", grid(n=range(cases)), lambda n: [equal(n * n, n**2), at_most(n, n * n)])

    expanding = ("sympy's expand", lambda degree: sympy.expand(bound(degree).rhs - bound(degree).lhs))
    yield Job("prove", (3, 20, 100), int, proved, expanding)
    yield Job("prove and recheck", (3, 20, 100), int, lambda degree: proved(degree).certificate.check(), expanding)
    plain_loop = ("a plain loop", lambda cases: all(n * n == n**2 and n <= n * n for n in range(cases)))
    yield Job("exhaustive", (10, 1000, 10_000), int, compared, plain_loop)
