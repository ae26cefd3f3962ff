"""Every public function on a small input, a usual one and one with ten times the entries, beside a baseline.

Seeds and sizes are drawn afresh on each run, so nothing can be tuned to them. There are no targets here: the
baselines are the plain NumPy, SciPy or brute-force jobs nearest to each function, and often do less. For the
symbolic layer, "brute force" is one fixed job: listing the 120 walks of length 4 between two vertices of K8.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
import sympy
from scipy.sparse import random_array
from scipy.sparse.linalg import eigsh

import estimators as est
import verify
from estimators.methods import METHODS
from verify.brute.copies import copies

from .measure import Job, Row, peak_bytes, seconds
from .survey_inputs import file_jobs, proof_jobs, untidy_jobs

rng = np.random.default_rng()
N, LAM = sympy.symbols("n lam")


def matrix(n: int) -> Any:
    return est.spiked_matrix(n, 2, "student-t(4)", rng=rng)[0]


def tensor(order: int, n: int) -> Any:
    return est.spiked_tensor(n, order, 4 * n ** (-order / 4), symmetric=True, rng=rng)[0]


def adjacency(n: int) -> Any:
    return random_array((n, n), density=5 / n, rng=rng, format="csr")


def formula(n: int) -> est.Clauses:
    return est.Clauses(rng.random((n * n, n)).argsort()[:, :4], rng.choice([-1, 1], n * n), n=n)


def applied(operator: Any) -> Any:
    return operator @ np.ones(operator.shape[1])


def coloring(Y: Any, colors: int) -> Any:
    return np.arange(len(Y)) % colors


POWER = ("Y^6", lambda Y: np.linalg.matrix_power(Y, 6))
STEPS = ("Y^6 v", lambda Y: np.linalg.multi_dot([Y] * 6 + [Y[0]]))
EIGSH = ("eigsh", lambda Y: eigsh(Y, 1, which="LA", rng=0))
UNFOLDED = ("SVD", lambda T: np.linalg.svd(T.reshape(len(T), -1), full_matrices=False))
ONE_PASS = ("a copy of the input", np.copy)
LISTING = ("brute force", lambda _: copies(est.walk(4), 8))
SOLID = ("scipy's A + A.T", lambda A: A + A.T)
MATRICES, CUBES, SMALL = (20, 400, 1265), (10, 40, 86), (8, 12, 17)


def numeric_jobs() -> Iterator[Job]:
    walk, cube, quartic = est.walk(6), partial(tensor, 3), partial(tensor, 4)
    yield Job(
        "spiked_matrix",
        MATRICES,
        int,
        lambda n: est.spiked_matrix(n, 2),
        ("n^2 normals", lambda n: rng.normal(size=(n, n))),
    )
    yield Job(
        "spiked_tensor",
        CUBES,
        int,
        lambda n: est.spiked_tensor(n, 3, 1),
        ("n^3 normals", lambda n: rng.normal(size=n**3)),
    )
    yield Job(
        "overlap",
        (20, 10**4, 10**5),
        rng.random,
        lambda v: est.overlap(v, v),
        ("corrcoef", lambda v: np.corrcoef(v, v)),
    )
    yield Job("symmetrize", CUBES, cube, est.symmetrize, ONE_PASS)
    yield Job("evaluate, walk(6)", MATRICES, matrix, partial(est.evaluate, walk), POWER)
    yield Job("evaluate, cycle(6)", MATRICES, matrix, partial(est.evaluate, est.cycle(6)), POWER)
    yield Job(
        "evaluate, tensor_recovery(3, 2)", CUBES, cube, partial(est.evaluate, est.tensor_recovery(3, 2)), UNFOLDED
    )
    yield Job(
        "evaluate, tensor_detection(3, 2)", CUBES, cube, partial(est.evaluate, est.tensor_detection(3, 2)), UNFOLDED
    )
    yield Job("plan, walk(6)", MATRICES, matrix, lambda Y: str(est.plan(walk, len(Y))), POWER)
    yield Job("evaluate_colorful", MATRICES, matrix, lambda Y: est.evaluate_colorful(walk, Y, coloring(Y, 7)), POWER)
    yield Job("color_coding, 10 colorings", MATRICES, matrix, lambda Y: est.color_coding(walk, Y, 10), POWER)
    yield Job(
        "color_coding_operator, 10 colorings",
        MATRICES,
        matrix,
        lambda Y: applied(est.color_coding_operator(walk, Y, colorings=10)),
        STEPS,
    )
    yield Job("nonbacktracking_matrix", MATRICES, matrix, lambda Y: est.nonbacktracking_matrix(Y, 6), POWER)
    yield Job(
        "nonbacktracking_operator", MATRICES, matrix, lambda Y: applied(est.nonbacktracking_operator(Y, 6)), STEPS
    )
    yield Job(
        "colorful_nonbacktracking",
        MATRICES,
        matrix,
        lambda Y: est.colorful_nonbacktracking(Y, 6, 2, coloring(Y, 7)),
        POWER,
    )
    yield Job("round_matrix", MATRICES, matrix, est.round_matrix, EIGSH)
    yield Job(
        "kikuchi_operator, level 3", (10, 24, 43), quartic, lambda T: applied(est.kikuchi_operator(T, 3)), UNFOLDED
    )
    yield Job(
        "voting_matrix, level 2",
        MATRICES,
        matrix,
        lambda Y: est.voting_matrix(Y[np.triu_indices(len(Y), 1)], len(Y), 2),
        POWER,
    )
    yield Job(
        "refute, level 2",
        (10, 20, 63),
        formula,
        lambda f: est.refute(f, 2),
        ("one Kikuchi eigenvalue", lambda f: eigsh(est.kikuchi_operator(f, 2), 1, rng=0)),
    )
    yield Job("from_graph", (50, 10**4, 10**5), adjacency, est.from_graph, SOLID)
    yield Job(
        "recover, a graph",
        (50, 3000, 30000),
        adjacency,
        lambda A: est.recover(est.from_graph(A)),
        ("eigsh", lambda A: eigsh(A + A.T, 2, which="LA", rng=0)),
    )
    yield Job("detect", MATRICES, matrix, est.detect, EIGSH)
    yield Job("detect, variance given", MATRICES, matrix, partial(est.detect, variance=1), EIGSH)
    yield Job("detect, a tensor", CUBES, cube, est.detect, UNFOLDED)
    yield Job("recover, auto", MATRICES, matrix, est.recover, EIGSH)
    yield Job("recover, auto, a tensor", CUBES, cube, est.recover, UNFOLDED)
    for method in METHODS:
        run = partial(est.recover, method=method)
        if not METHODS[method].tensors or method in ("saw", "color-coding", "amp"):
            yield Job(f"recover, {method}", MATRICES, matrix, run, EIGSH)
        if METHODS[method].tensors:
            yield Job(f"recover, {method}, a tensor", SMALL if method in ("sos", "mle") else CUBES, cube, run, UNFOLDED)


def symbolic_jobs() -> Iterator[Job]:
    """Here the size is a length. Each call gets a new lam, so that no cached value answers it."""

    def at(function: Callable[..., object], family: est.Family) -> object:
        return function(family, n=10**6, lam=Fraction(int(rng.integers(1000, 2000)), 10**6))

    lengths = (3, 10, 100)
    yield Job("walk", lengths, int, est.walk, LISTING)
    yield Job("cycle", lengths, int, est.cycle, LISTING)
    yield Job("Family", lengths, nx.path_graph, est.Family, LISTING)
    yield Job("tensor_detection", (2, 4, 40), int, lambda length: est.tensor_detection(3, length).size(10**6), LISTING)
    yield Job("tensor_recovery", (2, 4, 40), int, lambda length: est.tensor_recovery(3, length).size(10**6), LISTING)
    yield Job("size", lengths, est.walk, partial(verify.size, n=N), LISTING)
    for name in ("mean", "second_moment", "variance", "bias", "correlation"):
        yield Job(name, lengths, est.walk, partial(at, getattr(verify, name)), LISTING)
    yield Job(
        "second_moment, tensor_recovery",
        (2, 4, 20),
        partial(est.tensor_recovery, 3),
        partial(at, verify.second_moment),
        LISTING,
    )
    yield Job("covariance", (3, 5, 7), est.cycle, partial(at, partial(verify.covariance, est.cycle(4))), LISTING)
    yield Job("shapes", (3, 6, 7), est.walk, lambda family: list(verify.shapes(family)), LISTING)
    yield Job("dominant_shapes", (3, 5, 6), est.walk, partial(verify.dominant_shapes, lam=2 / sympy.sqrt(N)), LISTING)
    yield Job("shape_counts", (3, 8, 50), est.walk, verify.shape_counts, LISTING)
    yield Job("pair_counts", (3, 8, 50), est.walk, partial(verify.pair_counts, n=10**6), LISTING)
    yield Job("pair_moment", lengths, range, lambda path: verify.pair_moment(path, path, [2] * len(path), LAM), LISTING)

    def moment(length: int) -> Any:
        return verify.second_moment(est.walk(length), n=N, lam=2 / sympy.sqrt(N))

    yield Job("leading_term", (3, 8, 25), moment, partial(verify.leading_term, n=N), LISTING)
    yield Job("latex", (3, 8, 25), moment, verify.latex, LISTING)
    yield Job("kikuchi_spectrum", lengths, int, lambda level: verify.kikuchi_spectrum(1000, 4, level), LISTING)
    yield Job("low_degree_ratio", lengths, int, lambda degree: verify.low_degree_ratio(1000, 4, degree, 1), LISTING)


def measured(jobs: Iterator[Job], jitter: float) -> Iterator[Row]:
    for job in jobs:
        sizes = [round(size * rng.uniform(1 - jitter, 1 + jitter)) for size in job.sizes]
        times, ratios = [], []
        for data in map(job.make, sizes):
            times.append(seconds(partial(job.run, data), 0.05))
            ratios.append(times[-1] / seconds(partial(job.baseline[1], data), 0.02))
        peak = peak_bytes(partial(job.run, data)) / 1e6
        detail = (
            f"{' / '.join(f'{t * 1e3:.3g}' if t < 0.1 else f'{t * 1e3:.0f}' for t in times)} ms; "
            f"{' / '.join(f'{r:.2g}' if r < 10 else f'{r:.0f}' for r in ratios)} x {job.baseline[0]}"
        )
        yield Row(f"{job.name}, size {' / '.join(map(str, sizes))}", peak, "MB", detail=detail)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for jobs in numeric_jobs(), untidy_jobs(), file_jobs(Path(folder)):
            yield from measured(jobs, jitter=0.08)
    for jobs in symbolic_jobs(), proof_jobs():
        yield from measured(jobs, jitter=0)
