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


def dense_rows(n: int = 4000) -> Iterator[Row]:
    Y, x = est.spiked_matrix(n, 1.5, rng=1)
    peer = seconds(lambda: eigsh(Y, 1, which="LA", v0=np.ones(n), rng=0))
    ours = seconds(partial(est.recover, Y))
    overlaps = est.overlap(est.recover(Y), x), est.overlap(eigsh(Y, 1, which="LA", rng=0)[1][:, 0], x)
    detail = f"{ours:.2f} s against {peer:.2f} s; overlaps {overlaps[0]:.2f} and {overlaps[1]:.2f}"
    yield Row(f"auto, n = {n}, Gaussian noise", ours / peer, "x the time of eigsh", at_most=8, detail=detail)
    yield Row("its peak memory", peak_bytes(partial(est.recover, Y)) / Y.nbytes, "x the input", at_most=5)

    Y, x = est.spiked_matrix(n, 1.5, "pareto(2.5)", rng=1)
    ours = seconds(partial(est.recover, Y), budget=0)
    yield Row(f"auto, n = {n}, Pareto noise", ours / peer, "x that time of eigsh", detail=f"{ours:.2f} s")
    yield Row("its peak memory", peak_bytes(partial(est.recover, Y)) / Y.nbytes, "x the input", at_most=5)


def graph_rows() -> Iterator[Row]:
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
