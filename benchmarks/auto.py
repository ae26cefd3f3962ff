"""The cost of `method="auto"`: beside one eigenvector of a dense matrix, and against the size of a graph."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.linalg import eigsh

import estimators as est
from estimators.core.inputs import Array

from .measure import Row, peak_bytes, seconds


def two_communities(edges: int, degree: int = 10, rng: int = 0) -> tuple[Any, Array]:
    """The adjacency matrix and the sides of a block model with uneven degrees, where 4 edges in 5 stay inside."""
    random, half = np.random.default_rng(rng), edges // degree
    weights = 1 + random.pareto(3, half)
    ends = random.choice(half, (2, edges), p=weights / weights.sum())
    side = random.integers(2, size=edges)
    ends += half * np.array([side, side ^ (random.random(edges) < 0.2)])
    return coo_array((np.ones(edges), tuple(ends)), (2 * half, 2 * half)), np.repeat([1, -1], half)


def dense_rows() -> Iterator[Row]:
    yield from _beside_eigsh(400, matrices=5, at_most=30)
    yield from _beside_eigsh(4000, matrices=1, at_most=3)
    for name, noise in ("Gaussian", "gaussian"), ("Pareto", "pareto(2.5)"):
        Y, _ = est.spiked_matrix(4000, 1.5, noise, rng=1)
        peak = peak_bytes(partial(est.recover, Y)) / Y.nbytes
        yield Row(f"peak memory of auto, n = 4000, {name} noise", peak, "x the input", at_most=5)


def _beside_eigsh(n: int, matrices: int, at_most: float) -> Iterator[Row]:
    """Mean times over several matrices, since the steps that eigsh takes vary from one to the next."""
    figures = []
    for seed in range(1, matrices + 1):
        Y, x = est.spiked_matrix(n, 1.5, rng=seed)
        heavy, _ = est.spiked_matrix(n, 1.5, "pareto(2.5)", rng=seed)
        top = partial(eigsh, Y, 1, which="LA", v0=np.ones(n), rng=0)
        jobs = top, partial(est.recover, Y), partial(est.detect, Y), partial(est.recover, heavy)
        times = [seconds(job, budget=1 / matrices) for job in jobs]
        figures.append([*times, est.overlap(est.recover(Y), x), est.overlap(top()[1][:, 0], x)])
    peer, recovering, detecting, under_pareto, ours, theirs = np.mean(figures, axis=0).tolist()

    unit = "x the time of eigsh"
    detail = f"{recovering:.3g} s against {peer:.3g} s; overlaps {ours:.2f} and {theirs:.2f}"
    yield Row(f"auto, n = {n}, Gaussian noise", recovering / peer, unit, at_most=at_most, detail=detail)
    yield Row(f"detect, n = {n}, Gaussian noise", detecting / peer, unit, at_most=at_most, detail=f"{detecting:.3g} s")
    detail = f"{under_pareto:.3g} s"
    yield Row(f"auto, n = {n}, Pareto noise", under_pareto / peer, "x that time of eigsh", detail=detail)


def graph_rows() -> Iterator[Row]:
    no_groups = coo_array((np.ones(250), tuple(np.random.default_rng(0).integers(50, size=(2, 250)))), (50, 50))
    for kind, small in ("two communities", two_communities(250)[0]), ("no communities", no_groups):
        taken = seconds(partial(est.recover, est.from_graph(small)))
        yield Row(f"auto on a graph of 50 nodes with {kind}", 1e3 * taken, "ms", at_most=30)

    costs = []
    for edges in 10**5, 10**6:
        A, _ = two_communities(edges)

        def job(A: Any = A) -> None:
            est.recover(est.from_graph(A))

        costs.append((seconds(job), peak_bytes(job)))
    (small_time, small_peak), (time, peak) = costs
    detail = f"{time:.2f} s against {small_time:.2f} s"
    yield Row("auto on a graph of 10^6 edges", time / small_time, "x the time of 10^5", at_most=15, detail=detail)
    yield Row("its peak memory", peak / small_peak, "x that of 10^5", at_most=15)
    yield Row("its peak memory", peak / 1e9, "GB", at_most=2)


def rows() -> Iterator[Row]:
    yield from dense_rows()
    yield from graph_rows()
