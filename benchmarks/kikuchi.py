"""The Kikuchi product beside a stored sparse matrix and the machine's matrix-product rate; power iteration."""

from collections.abc import Iterator
from math import comb

import numpy as np
from scipy.sparse import csr_array

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import Clauses
from estimators.kikuchi.entries import SubsetValues
from estimators.kikuchi.subsets import subsets, unions

from .measure import Row, peak_bytes, seconds


def stored(values: Array, n: int, order: int, level: int) -> csr_array:
    """The Kikuchi matrix of an even order in CSR, with 32-bit indices, sorted within each row."""
    h, rows = order // 2, comb(n, level)
    F = SubsetValues(values, n, order).flatten().F
    table = unions(n, subsets(n, h), subsets(n, level - h)).T.astype(np.int32, order="C")
    core, dropped = np.divmod(np.argsort(table, axis=None, kind="stable")[: rows * comb(level, h)], len(F))
    apart = unions(n, subsets(n, h), subsets(n, h)) < len(values)
    kept = (table < rows)[core] & apart[dropped]
    starts = np.arange(rows + 1, dtype=np.int32) * (comb(level, h) * comb(n - level, h))
    M = csr_array((F[dropped][kept], table[core][kept], starts), shape=(rows, rows))
    M.sort_indices()
    return M


def against_csr(n: int, order: int, level: int, at_least: float) -> Iterator[Row]:
    rng = np.random.default_rng()
    values, v = rng.standard_normal(comb(n, order)), rng.standard_normal(comb(n, level))
    M, S = est.kikuchi_operator(values, level, n=n, order=order), stored(values, n, order, level)
    np.testing.assert_allclose(M @ v, S @ v, atol=1e-9)
    theirs, ours = np.min([(seconds(lambda: S @ v, 0.3), seconds(lambda: M @ v, 0.3)) for _ in range(3)], axis=0)
    job = f"Kikuchi product, n = {n}, order {order}, level {level}"
    yield Row(job, theirs / ours, "x scipy CSR", at_least, detail=f"{ours * 1e3:.2f} ms against {theirs * 1e3:.1f} ms")


def against_the_machine(n: int = 50, order: int = 4, level: int = 4) -> Iterator[Row]:
    rng = np.random.default_rng()
    T, x = est.spiked_tensor(n, order, 0.06, symmetric=True, rng=rng)
    M, v, A = est.kikuchi_operator(T, level), rng.standard_normal(comb(n, level)), rng.standard_normal((2000, 2000))
    rate, ours = 2 * len(A) ** 3 / seconds(lambda: A @ A), seconds(lambda: M @ v)
    job, useful = f"n = {n}, order {order}, level {level}", 2 * M.degree * len(v)
    detail = f"{ours * 1e3:.1f} ms, counting two operations for each nonzero; the machine does {rate / 1e9:.0f} GFlop/s"
    yield Row(f"Kikuchi product, {job}", 100 * useful / ours / rate, "% of the matrix-product rate", 60, detail=detail)
    found = []
    peak = peak_bytes(lambda: found.append(est.recover(T, "kikuchi", level=level))) + T.nbytes
    detail = f"with the input; overlap {est.overlap(found[0], x):.2f}"
    yield Row(f"Kikuchi recovery, {job}", peak / 1e9, "GB", at_most=2, detail=detail)


def sparse_scaling(n: int = 100, level: int = 3) -> Iterator[Row]:
    rng = np.random.default_rng()
    v, times = rng.standard_normal(comb(n, level)), []
    for m in (10**4, 10**5):
        formula = Clauses(rng.random((m, n)).argsort()[:, :4], rng.choice([-1, 1], m), n)
        M = est.kikuchi_operator(formula, level)
        times.append(seconds(lambda M=M: M @ v, 0.3))  # type: ignore[misc]
    detail = f"{times[1] * 1e3:.1f} ms against {times[0] * 1e3:.1f} ms"
    yield Row(f"4-XOR product, n = {n}, 10^5 clauses", times[1] / times[0], "x 10^4 clauses", None, 12, detail)


def against_tensorly(starts: int, iterations: int, n: int = 200, order: int = 3) -> Iterator[Row]:
    from tensorly.decomposition import symmetric_power_iteration

    # It contracts `order` times an iteration, from each start and again from the best, and scores each result.
    passes = (starts + 1) * (order * iterations + 1)
    steps = -(-passes // starts) - 1
    T, _ = est.spiked_tensor(n, order, 0, symmetric=True, rng=None)  # pure noise, on which the iteration never settles
    theirs = seconds(lambda: symmetric_power_iteration(T, n_repeat=starts, n_iteration=iterations), 0)
    ours = seconds(lambda: est.recover(T, "power", restarts=starts, steps=steps))
    assert est.recover(T, "power", restarts=starts, steps=steps).diagnostics["steps"] == steps
    detail = f"{ours:.3f} s with the checks of the input, against {theirs:.3f} s"
    job = f"power iteration, n = {n}, order {order}, {passes} contractions from {starts} start{'s' * (starts > 1)}"
    yield Row(job, theirs / ours, "x tensorly", 3, detail=detail)


def rows() -> Iterator[Row]:
    yield from against_csr(30, 4, 4, at_least=2)
    yield from against_csr(16, 4, 4, at_least=2)
    yield from against_csr(18, 6, 5, at_least=2)
    yield from against_csr(60, 2, 3, at_least=2)
    yield from against_the_machine()
    yield from sparse_scaling()
    yield from against_tensorly(starts=10, iterations=10)  # its defaults
    yield from against_tensorly(starts=1, iterations=10)
