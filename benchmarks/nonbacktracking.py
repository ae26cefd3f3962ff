"""Non-backtracking walks, against message passing in NumPy and against plain PCA by scipy's eigsh."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

import estimators as est
from estimators.coloring.colorings import draw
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


def numpy_colorful(Y: Array, length: int, colorings: Array) -> Array:
    """Algorithm 3 at k = 2, by eigsh and batched NumPy products on padded blocks. Y has a zero diagonal."""
    n, q = len(Y), colorings.max() + 1
    padded, different = np.pad(Y, (0, 1)), 1 - np.eye(q)
    layouts = []
    for coloring in colorings:
        sizes = np.bincount(coloring, minlength=q)
        members = np.full((q, sizes.max()), n)
        members[np.arange(sizes.max()) < sizes[:, None]] = np.argsort(coloring)
        layouts.append((members, padded[members[:, None, :, None], members[:, None, :]] * different[:, :, None, None]))

    def product(v: Array) -> Array:
        total = np.zeros(n + 1)
        for members, blocks in layouts:
            W = (np.append(v, 0)[members][:, None, None] @ blocks)[:, :, 0]  # by the last two colors, and the end
            for _ in range(length - 1):
                W = ((W.sum(axis=0)[:, None] - W.swapaxes(0, 1))[:, :, None] @ blocks)[:, :, 0]
            total[members] += W.sum(axis=0)
        return total[:n]

    return eigsh(LinearOperator((n, n), matvec=product, dtype=float), 1, which="LA", v0=np.ones(n), tol=1e-4)[1][:, 0]


def colorful_recovery(n: int, at_least: float | None) -> Row:
    Y, _ = est.spiked_matrix(n, 1.6, rng=n)
    np.fill_diagonal(Y, 0)
    walks = partial(est.recover, Y, method="colorful-nonbacktracking", rng=0)
    used = walks().diagnostics
    colorings = draw(used["colorings"], n, used["colors"], balanced=False, rng=np.random.default_rng(0))
    plain = partial(numpy_colorful, Y, used["length"], colorings)
    np.testing.assert_allclose(est.overlap(walks(), plain()), 1, rtol=1e-6)
    ours, theirs = seconds(walks), seconds(plain)
    job, detail = f'method="colorful-nonbacktracking", n = {n}', f"{1e3 * ours:.0f} ms against {1e3 * theirs:.0f} ms"
    return Row(job, theirs / ours, "x NumPy blocks and eigsh", at_least, detail=detail)


def rows() -> Iterator[Row]:
    yield step(4000, 10, at_least=8)
    yield step(500, 10, at_least=2)
    yield from recovery(4000, instances=3)
    yield colorful_recovery(400, at_least=3)
    yield colorful_recovery(1200, at_least=3)
