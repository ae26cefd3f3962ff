"""Exact counts in sparse graphs, uniform and with hubs, beside SciPy's trace formulas and ORCA."""

import time
from collections.abc import Iterator
from itertools import product
from multiprocessing import Process
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array, triu

import estimators as est

from .measure import Row, peak_bytes, seconds

KINDS = ("uniform", "power-law")
MEAN_DEGREE = 10
TAIL = 2.5  # the exponent of the degrees' density
BLOCK = 2000  # rows of a power of A that SciPy holds at once
PATIENCE = 5.0  # seconds, after which SciPy's time is scaled up from the blocks that it has done
ORCA_LIMIT = 40.0  # seconds
TREES = {  # on 8 vertices. Folding a tree makes cycles as long as its longest path
    "a tree of diameter 4": [(0, 1), (1, 2), (0, 3), (3, 4), (0, 5), (5, 6), (1, 7)],
    "a tree of diameter 5": [(0, 1), (1, 2), (0, 3), (3, 4), (4, 5), (0, 6), (3, 7)],
}


def graph(kind: str, edges: int, seed: int = 1618) -> Any:
    """Chung and Lu's model, with about so many edges, and its nodes in random order."""
    rng, n = np.random.default_rng([seed, edges]), 2 * edges // MEAN_DEGREE
    weights = np.ones(n) if kind == "uniform" else rng.permutation(np.arange(1, n + 1) ** (-1 / (TAIL - 1)))
    tails, heads = rng.choice(n, (2, edges), p=weights / weights.sum())
    A = csr_array((np.ones(edges), (tails, heads)), (n, n))
    upper = triu(A + A.T, 1, format="csr") > 0
    return (upper + upper.T).astype(np.int64)


def by_traces(A: Any, length: int) -> tuple[int | None, float]:
    """The number of cycles, unless patience ran out, and the time for all of it."""
    degrees, n, trace, start = np.diff(A.indptr).astype(np.int64), A.shape[0], 0, time.perf_counter()
    for first in range(0, n, BLOCK):
        rows = A[first : first + BLOCK]
        square = rows @ A
        if length == 4:
            trace += int(square.data @ square.data)
        else:
            closed = square.multiply(rows).sum(axis=1)
            longer = length == 5 and (square @ A).multiply(square).sum() - 5 * closed @ (degrees[first:][:BLOCK] - 1)
            trace += int(longer if length == 5 else closed.sum())
        if (spent := time.perf_counter() - start) > PATIENCE and first + BLOCK < n:
            return None, spent * n / (first + BLOCK)
    if length == 4:
        trace -= int(2 * degrees @ degrees - degrees.sum())
    return trace // (2 * length), spent


def cycles() -> Iterator[Row]:
    for kind, edges in product(KINDS, (10**5, 10**6)):
        A = graph(kind, edges)
        for length in 3, 4, 5:
            family, (count, theirs) = est.cycle(length), by_traces(A, length)
            assert count in (None, est.evaluate(family, A))
            ours = seconds(lambda: est.evaluate(family, A), budget=0.3)  # noqa: B023
            detail = f"{ours:.3f} s against {theirs:.2f} s" + (", scaled up" if count is None else "")
            yield Row(f"{length}-cycles, {kind}, {edges:,} edges", theirs / ours, "x SciPy", at_least=2, detail=detail)
        if edges == 10**6:
            peak = peak_bytes(lambda: est.evaluate(est.cycle(5), A))  # noqa: B023
            yield Row(f"5-cycles, {kind}, {edges:,} edges", peak / 1e9, "GB", at_most=2)


def orca_seconds(A: Any) -> float:
    """Its time, or the limit at which it was stopped. Beside hubs it does not end in ten minutes."""
    from orca import orca_nodes

    worker = Process(target=orca_nodes, args=(np.transpose(triu(A).nonzero()), A.shape[0], 5))
    start = time.perf_counter()
    worker.start()
    worker.join(ORCA_LIMIT)
    worker.terminate()
    return time.perf_counter() - start


def five_vertices(kind: str) -> Iterator[Row]:
    A = graph(kind, 50_000)
    patterns = [G for G in nx.graph_atlas_g() if len(G) == 5 and nx.is_connected(G)]
    theirs = orca_seconds(A)

    by_node = dict.fromkeys(est.Family(G, roots=[v]) for G in patterns for v in G)
    for job, families in ("in all", list(map(est.Family, patterns))), ("by node, in 58 orbits", list(by_node)):
        start = time.perf_counter()
        est.evaluate(families, A)
        first, ours = time.perf_counter() - start, seconds(lambda: est.evaluate(families, A))  # noqa: B023
        detail = f"{ours:.2f} s, and {first:.2f} s with planning; ORCA {theirs:.1f} s"
        detail += ", and then stopped" if theirs > ORCA_LIMIT else ""
        yield Row(f"21 patterns on 5 vertices, {job}, {kind}", theirs / ours, "x ORCA", at_least=10, detail=detail)


def trees(kind: str) -> Iterator[Row]:
    graphs = graph(kind, 10**5), graph(kind, 10**6)
    for name, edges in TREES.items():
        small, large = (seconds(lambda: est.evaluate(est.Family(edges), A), budget=0) for A in graphs)  # noqa: B023
        detail = f"{large:.2f} s against {small:.2f} s"
        yield Row(f"{name}, {kind}, 10^6 edges", large / small, "x the time of 10^5", at_most=15, detail=detail)


def rows() -> Iterator[Row]:
    yield from cycles()
    for kind in KINDS:
        yield from five_vertices(kind)
        yield from trees(kind)
