"""How often `components="auto"` finds the number of directions, beside the optimal hard threshold."""

from collections.abc import Iterator
from math import sqrt
from zlib import crc32

import numpy as np
from optht import optht

import estimators as est
from estimators.core.inputs import Array
from estimators.models.noise import named

from .measure import Row

SNR = 1.5
COUNTS = range(6)
# Under nearly Gaussian noise the weakest of five spikes is close to the edge of the bulk, and needs more rows.
MATRICES = {"student-t(8)": 600, "student-t(3)": 300, "log-normal(0.7)": 300, "sparse(0.3)": 300, "example-A.6(8)": 300}
TABLES = {"student-t(8)": (400, 800), "pareto(3)": (200, 400), "sparse(0.3)": (200, 400)}


def matrix(n: int, count: int, law: str, rng: np.random.Generator) -> Array:
    """With spikes of random signs."""
    noise = est.spiked_matrix(n, 0, law, rng=rng)[0]
    spikes = rng.choice([-1.0, 1.0], (n, count))
    return noise + SNR / sqrt(n) * (spikes * rng.choice([-1, 1], count)) @ spikes.T


def table(shape: tuple[int, int], count: int, law: str, rng: np.random.Generator) -> Array:
    """Its columns have one scale, as the hard threshold assumes."""
    left, right = (rng.standard_normal((side, count)) for side in shape)
    noise = named(law)
    assert isinstance(noise, est.Law)
    return noise.sample(shape, rng) + SNR / (shape[0] * shape[1]) ** 0.25 * left @ right.T


def hard_threshold(Y: Array) -> int:
    """With the noise estimated from the median. A semicircle's magnitudes are a square table's singular values."""
    values = np.linalg.svd(Y, compute_uv=False)
    try:
        return int(optht(Y, values))
    except ValueError:  # which it raises if no value is above its threshold
        return 0


def rows() -> Iterator[Row]:
    for kind, make, settings in ("matrices", matrix, MATRICES), ("tables", table, TABLES):
        right = []
        for law, size in settings.items():
            job = f"number of directions, {kind}, {law}, size {size}"
            rng = np.random.default_rng(crc32(job.encode()))
            inputs = [make(size, count, law, rng) for count in COUNTS]  # type: ignore[arg-type]
            ours = [len(est.recover(Y, components="auto").components) for Y in inputs]
            theirs = [hard_threshold(Y) for Y in inputs]
            right.append(np.mean(np.equal(ours, COUNTS)))
            lead = right[-1] - np.mean(np.equal(theirs, COUNTS))
            detail = f"for 0 to 5 spikes: {ours}; optht {theirs}"
            yield Row(job, float(lead), "more often right than optht", at_least=0, detail=detail)
        trials = f"{len(right) * len(COUNTS)} trials"
        yield Row(
            f"number of directions, {kind}, all laws", float(np.mean(right)), "right", at_least=0.9, detail=trials
        )
