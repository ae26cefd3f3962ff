"""Color coding, against subset dynamic programming and against the machine's rate for matrix products."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from math import ceil

import numpy as np

import estimators as est
from estimators.coloring.colorings import colorful_probability
from estimators.coloring.engine import Engine
from estimators.core.inputs import Array

from .measure import Row, peak_bytes, seconds


def subset_products(Y: Array, coloring: Array, length: int) -> Array:
    """The colorful walks by the usual dynamic program: one dense n x n product for each set of colors."""
    walks = {frozenset([c]): np.diag((coloring == c).astype(float)) for c in range(length + 1)}
    for size in range(2, length + 2):
        longer = {frozenset(colors): np.zeros_like(Y) for colors in combinations(range(length + 1), size)}
        for colors, ending in walks.items():
            step = Y @ ending
            for c in set(range(length + 1)) - colors:
                longer[colors | {c}][coloring == c] = step[coloring == c]
        walks = longer
    return walks.popitem()[1]


def product_rate() -> float:
    A = np.random.default_rng(0).standard_normal((2000, 2000))
    return 2 * len(A) ** 3 / seconds(lambda: A @ A, budget=0.5)


def one_coloring(n: int, length: int, at_least: float | None) -> Row:
    Y, _ = est.spiked_matrix(n, 1.5, rng=n)
    coloring = np.random.default_rng(n).integers(length + 1, size=n)
    family = est.walk(length)
    np.testing.assert_allclose(
        est.evaluate_colorful(family, Y, coloring), subset_products(Y, coloring, length), atol=1e-10 * n ** (length / 2)
    )
    ours = seconds(lambda: est.evaluate_colorful(family, Y, coloring), budget=0.5)
    theirs = seconds(lambda: subset_products(Y, coloring, length), budget=0.5)
    detail = f"{1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms"
    return Row(f"one coloring, n = {n}, length {length}", theirs / ours, "x subset products", at_least, detail=detail)


def recovery(n: int = 400, instances: int = 3) -> Iterator[Row]:
    """The default, against the whole matrix from 3 / p colorings with the fewest colors, at the same length."""

    def whole_matrix(Y: Array, length: int) -> Array:
        colorings = ceil(3 / colorful_probability(length + 1, n, length + 1, balanced=True))
        return est.round_matrix(est.color_coding(est.walk(length), Y, colorings).value)

    times, overlaps = [], []
    for seed in range(instances):
        Y, x = est.spiked_matrix(n, 1.6, rng=seed)
        default = partial(est.recover, Y, "color-coding")
        plain = partial(whole_matrix, Y, default().diagnostics["length"])
        times.append([seconds(default, 0), seconds(plain, 0)])
        overlaps.append([est.overlap(default(), x), est.overlap(plain(), x)])
    (ours, theirs), (found, expected) = np.mean(times, axis=0), np.mean(overlaps, axis=0)
    job, detail = f'method="color-coding", n = {n}, snr 1.6', f"{1e3 * ours:.0f} ms against {1e3 * theirs:.0f} ms"
    yield Row(job, theirs / ours, "x the whole matrix with the fewest colors", at_least=3, detail=detail)
    yield Row(job, found / expected, "of its overlap", at_least=0.99, detail=f"{found:.4f} against {expected:.4f}")


def detection(n: int = 400) -> Row:
    """Thresholding, against the general evaluation of the polynomial that it thresholds."""
    Y, _ = est.spiked_matrix(n, 1.6, rng=0)
    cycles, default = est.tensor_detection(2, 8).symmetrized(), partial(est.detect, Y, variance=1)
    np.testing.assert_allclose(default().statistic, est.evaluate(cycles, Y) / cycles.null_variance(n) ** 0.5, 1e-6)
    ours, theirs = seconds(default), seconds(lambda: est.evaluate(cycles, Y))
    detail = f"{1e3 * ours:.0f} ms against {1e3 * theirs:.0f} ms"
    return Row(f"detect(variance=1), n = {n}", theirs / ours, "x evaluate on cycles of length 8", 3, detail=detail)


def rows() -> Iterator[Row]:
    yield one_coloring(400, 7, at_least=8)
    yield one_coloring(100, 9, at_least=2)
    yield one_coloring(1000, 4, at_least=2)
    yield from recovery()
    yield detection()

    family, n, colorings = est.tensor_recovery(3, 4), 100, 100
    T, _ = est.spiked_tensor(n, 3, 0.1, rng=0)
    each = seconds(lambda: est.color_coding(family, T, colorings)) / colorings
    flops, rate = Engine(family, n, family.vertices).program.flops(n), product_rate()
    job = "color coding Definition 3.1, n = 100, length 4"
    yield Row(job, 1 / each, "colorings a second")
    detail = f"{flops / each / 1e9:.3g} of {rate / 1e9:.3g} Gflop/s, counting only the block products performed"
    yield Row(job, 100 * flops / each / rate, "% of the matrix-product rate", at_least=25, detail=detail)
    yield Row(job, peak_bytes(lambda: est.color_coding(family, T, 10)) / 1e9, "GB")

    Y, _ = est.spiked_matrix(8, 1.5, rng=0, size=20_000)
    each = seconds(lambda: est.color_coding(est.walk(3), Y, colorings=1), budget=0.5) / len(Y)
    yield Row("color coding a batch, n = 8, length 3", 1 / each, "colorings a second")
