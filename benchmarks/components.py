"""How often `components="auto"` finds the number of directions, beside the optimal hard threshold."""

from collections.abc import Callable, Iterator
from functools import partial
from math import sqrt
from typing import Any
from zlib import crc32

import numpy as np
from optht import optht

import estimators as est
from estimators.core.inputs import Array
from estimators.models.noise import named

from .measure import Row

SNR = 1.5
COUNTS = range(6)
# For each law, a size and how many times every count is tried.
# Under nearly Gaussian noise the weakest of five spikes is close to the edge of the bulk, and needs more rows.
MATRICES = {
    "gaussian": (600, 2),
    "student-t(8)": (600, 2),
    "student-t(3)": (300, 2),
    "log-normal(0.7)": (300, 2),
    "sparse(0.3)": (300, 2),
    "example-A.6(8)": (300, 2),
    "mixture-A.7": (300, 2),
}
TABLES = {
    "gaussian": ((400, 800), 1),
    "student-t(8)": ((400, 800), 1),
    "pareto(3)": ((200, 400), 2),
    "sparse(0.3)": ((200, 400), 2),
}
# With a dozen columns the threshold is not sharp, and a spike at 1.5 times it is mostly missed.
NARROW_SNR = 5.0
NARROW_COUNTS = range(4)
NARROW_TABLES = {"gaussian": ((600, 12), 5), "student-t(3)": ((600, 12), 5)}


def matrix(n: int, count: int, law: str, rng: np.random.Generator) -> Array:
    """With spikes of random signs."""
    noise = est.spiked_matrix(n, 0, law, rng=rng)[0]
    spikes = rng.choice([-1.0, 1.0], (n, count))
    return noise + SNR / sqrt(n) * (spikes * rng.choice([-1, 1], count)) @ spikes.T


def table(shape: tuple[int, int], count: int, law: str, rng: np.random.Generator, snr: float = SNR) -> Array:
    """Its columns have one scale, as the hard threshold assumes."""
    left, right = (rng.standard_normal((side, count)) for side in shape)
    noise = named(law)
    assert isinstance(noise, est.Law)
    return noise.sample(shape, rng) + snr / (shape[0] * shape[1]) ** 0.25 * left @ right.T


def hard_threshold(Y: Array) -> int:
    """With the noise estimated from the median. A semicircle's magnitudes are a square table's singular values."""
    values = np.linalg.svd(Y, compute_uv=False)
    try:
        return int(optht(Y, values))
    except ValueError:  # which it raises if no value is above its threshold
        return 0


def rows() -> Iterator[Row]:
    yield from _rows_of("matrices", matrix, MATRICES, COUNTS)
    yield from _rows_of("tables", table, TABLES, COUNTS)
    narrow = partial(table, snr=NARROW_SNR)
    yield from _rows_of(f"narrow tables at snr {NARROW_SNR:g}", narrow, NARROW_TABLES, NARROW_COUNTS)


def _rows_of(kind: str, make: Callable[..., Array], settings: dict[str, Any], counts: range) -> Iterator[Row]:
    """A row for each law, and one for all of them."""
    right: list[bool] = []
    for law, (size, repeats) in settings.items():
        job = f"number of directions, {kind}, {law}, size {size}"
        rng = np.random.default_rng([crc32(job.encode()), repeats])
        truth = list(counts) * repeats
        inputs = [make(size, count, law, rng) for count in truth]
        ours = np.array([len(est.recover(Y, components="auto").components) for Y in inputs]) - truth
        theirs = np.array([hard_threshold(Y) for Y in inputs]) - truth
        right.extend(ours == 0)
        lead = float(np.mean(ours == 0) - np.mean(theirs == 0))
        detail = f"too few, right, too many: {_tally(ours)}; optht {_tally(theirs)}"
        yield Row(job, lead, "more often right than optht", at_least=0, detail=detail)
    job = f"number of directions, {kind}, all laws"
    yield Row(job, float(np.mean(right)), "right", at_least=0.9, detail=f"{len(right)} trials")


def _tally(errors: Array) -> str:
    return f"{np.sum(errors < 0)}, {np.sum(errors == 0)}, {np.sum(errors > 0)}"
