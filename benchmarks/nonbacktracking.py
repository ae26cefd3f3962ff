"""Non-backtracking walks, against message passing in NumPy and against plain PCA by scipy's eigsh."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse.linalg import eigsh

import estimators as est
from estimators.core.inputs import Array

from .measure import Row, peak_bytes, seconds


def numpy_messages(Y: Array, v: Array, length: int) -> Array:
    """Total minus own message, for a Y with a zero diagonal. It is the quickest form in NumPy, and is not stable."""
    W = Y * v[:, None]
    for _ in range(length - 1):
        W = Y * (W.sum(axis=0)[:, None] - W.T)
    return W.sum(axis=0)


def step(n: int, length: int, at_least: float) -> Row:
    Y, v = est.spiked_matrix(n, 1.5, rng=n)
    np.fill_diagonal(Y, 0)
    N = est.nonbacktracking_operator(Y, length)
    expected = numpy_messages(Y, v, length)
    np.testing.assert_allclose(N @ v, expected, atol=1e-10 * np.abs(expected).max())
    ours, theirs = seconds(lambda: N @ v, 0.5) / length, seconds(lambda: numpy_messages(Y, v, length), 0.5) / length
    detail = f"{1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms a step, over {length} steps"
    return Row(f"non-backtracking step, n = {n}", theirs / ours, "x NumPy message passing", at_least, detail=detail)


def recovery(n: int, instances: int) -> Iterator[Row]:
    times, overlaps = [], []
    for seed in range(instances):
        Y, x = est.spiked_matrix(n, 1.5, rng=seed)
        walks = partial(est.recover, Y, method="nonbacktracking")
        pca = partial(eigsh, Y, 1, which="LA", v0=np.random.default_rng(0).standard_normal(n))
        times.append([seconds(walks, 0.2), seconds(pca, 0.2)])
        overlaps.append([est.overlap(walks(), x), est.overlap(pca()[1][:, 0], x)])
    (ours, theirs), (found, best) = np.mean(times, axis=0), np.mean(overlaps, axis=0)
    job = f'method="nonbacktracking", n = {n}, snr 1.5'
    yield Row(job, theirs / ours, "x eigsh", at_least=1, detail=f"{1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms")
    yield Row(job, found / best, "of eigsh's overlap", at_least=0.99, detail=f"{found:.4f} against {best:.4f}")
    yield Row(job, peak_bytes(walks) / Y.nbytes, "x the input's memory")


def rows() -> Iterator[Row]:
    yield step(4000, 10, at_least=8)
    yield step(500, 10, at_least=2)
    yield from recovery(4000, instances=3)
