"""Counts whose variances follow a profile: `recover`, told the variances or not, against PCA on scaled residuals."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import estimators as est
from estimators.core.inputs import Array

from .measure import Row

PROFILES = ("rank one", "four blocks", "smooth")
SHAPES = {"matrix": (300, 300), "table": (180, 320)}
NULL_SHAPES = ((100, 100), (70, 130))
STRENGTHS = (1.4, 1.9)  # times the threshold of PCA on the scaled residuals
TRIALS = 5
NULL_TRIALS = 8


def expectations(profile: str, shape: tuple[int, int], rng: np.random.Generator) -> Array:
    places = rng.uniform(size=max(shape))
    a, b = places[: shape[0], None], places[: shape[1]]
    if profile == "rank one":
        return (0.5 + 5 * a**2) * (0.5 + 5 * b**2)
    if profile == "four blocks":
        levels = np.array([[9, 1, 3, 0.7], [1, 14, 0.8, 4], [3, 0.8, 2, 10], [0.7, 4, 10, 1.5]])
        return levels[(4 * a).astype(int), (4 * b).astype(int)]
    return 3 * np.exp(1.5 * np.cos(5 * (a + b)))


def counts(profile: str, shape: tuple[int, int], snr: float, seed: int) -> tuple[Array, Array, Array]:
    """Counts over their expectations E, less 1, where a spike changes the rates; its rows' vector; and E."""
    rng = np.random.default_rng([seed, PROFILES.index(profile), *shape])
    E = expectations(profile, shape, rng)
    x = rng.uniform(-(3**0.5), 3**0.5, max(shape))
    strength = snr / np.sqrt(E).mean() / E.size**0.25
    Y = rng.poisson(E * (1 + strength * np.outer(x[: shape[0]], x[: shape[1]]))) / E - 1
    if shape[0] == shape[1]:
        Y = np.triu(Y, 1) + np.triu(Y, 1).T
    return Y, x[: shape[0]], E


def scaled_pca(Y: Array, E: Array) -> Array:
    """The leading vector of the residuals over their true standard deviations."""
    residuals = Y * np.sqrt(E)
    if Y.shape[0] == Y.shape[1]:
        return np.linalg.eigh(residuals)[1][:, -1]
    return np.linalg.svd(residuals, full_matrices=False)[0][:, 0]


def accuracy_rows() -> Iterator[Row]:
    for (kind, shape), profile in product(SHAPES.items(), PROFILES):
        overlaps = []
        for seed, snr in enumerate(STRENGTHS * TRIALS, start=9000):
            Y, x, E = counts(profile, shape, snr, seed)
            found = scaled_pca(Y, E), est.recover(Y), est.recover(Y, variance=1 / E)
            overlaps.append([est.overlap(vector, x) for vector in found])
        peer, unknown, told = np.mean(overlaps, axis=0).tolist()
        for case, ours, target in ("unknown", unknown, 0.1), ("told", told, 0.03):
            job, detail = f"counts in a {kind}, {profile}, {case}", f"{ours:.2f} against {peer:.2f}"
            yield Row(job, peer - ours, "overlap behind scaled PCA", at_most=target, detail=detail)


def null_rows() -> Iterator[Row]:
    cases = list(product(PROFILES, NULL_SHAPES, range(8000, 8000 + NULL_TRIALS)))
    false = sum(1 for profile, shape, seed in cases if est.recover(counts(profile, shape, 0, seed)[0]).evidence)
    yield Row("counts without a spike, profile unknown", false, f"of {len(cases)} with evidence", at_most=1)


def rows() -> Iterator[Row]:
    yield from accuracy_rows()
    yield from null_rows()
