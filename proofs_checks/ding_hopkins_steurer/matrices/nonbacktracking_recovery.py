"""Appendix A.6: two products with the matrix of Algorithm 3 give a vector that correlates with the spike."""

from collections.abc import Callable, Iterator
from functools import partial
from math import sqrt

import numpy as np

import estimators as est
from estimators.coloring.colorings import draw
from estimators.core.inputs import Array
from estimators.nonbacktracking import colorful_nonbacktracking_operator
from verify.harness import Comparison, Evidence, at_least, at_most, close, control, exhaustive, grid, mean_above
from verify.trials import method

from ..support.matrices.draws import overlaps_of
from ..support.matrices.truncation import top_eigenvector
from ..support.matrices.variants import STANDARD_DATA, Data
from .walk_routines import hollow, plain_sum, sum_by_colors

PRODUCTS = 2  # of P with a vector: the sampled vector is P² g, for a Gaussian g

# At n = 60 and snr 3, walks of length 3 give P² g a mean overlap of 0.8 or more, and at snr 0.8 one of about 0.05.
LENGTH, K = 3, 2
SNR, BELOW = 3, 0.8
RECOVERED = 0.4
HEAVY_DATA = {"Example A.6": Data("example-A.6(0.25)")}
SMALL_N = 6  # at which the default length, the odd number next to log n, is 3


def colorings_needed(k: int) -> int:
    """C = 4^k, the proof's exp(O(k)): so many colorings keep a path at least once, on average."""
    return 4**k


def random_colorings(count: int, n: int, rng: np.random.Generator) -> Array:
    """Uniform colorings with ℓ + 1 colors."""
    return draw(count, n, LENGTH + 1, balanced=False, rng=rng)


def algorithm_3_matrix(Y: Array, colorings: Array, k: int) -> Array:
    """P(Y), the mean of the colorful sums, from their definition."""
    return np.mean([sum_by_colors(Y, LENGTH, k, c) for c in colorings], axis=0)


def correlation(P: Array, x: Array) -> float:
    """δ = ⟨P, xx′⟩ / (‖P‖_F ‖x‖²)."""
    return float(x @ P @ x / (np.linalg.norm(P) * (x @ x)))


def overlap_of_two_products(P: Array, x: Array) -> float:
    """E ⟨P² g, x⟩² / (‖x‖² E ‖P² g‖²), over a Gaussian g."""
    power = np.linalg.matrix_power(P, PRODUCTS)
    return float(np.linalg.norm(power @ x) ** 2 / ((x @ x) * np.linalg.norm(power) ** 2))


def overlap_bound(delta: float) -> float:
    """δ⁴."""
    return delta**4


def smaller_exponent(delta: float) -> float:
    """δ^(7/2), which is too large."""
    return overlap_bound(delta) / sqrt(delta)


def two_products_suffice(snr: float, noise: str, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On a draw, P² g has an overlap of at least δ⁴, and a share of at most δ⁻⁴ / r outside r eigenvectors.

    Those are the eigenvectors of the largest eigenvalues in magnitude, which the power method finds.
    """
    n = 16
    Y, x = est.spiked_matrix(n, snr, noise, rng=rng)
    P = colorful_nonbacktracking_operator(Y, LENGTH, K, random_colorings(colorings_needed(K), n, rng)) @ np.eye(n)
    bound = overlap_bound(correlation(P, x))
    yield at_least(overlap_of_two_products(P, x), bound)
    weights = np.sort(np.linalg.eigvalsh(P) ** (2 * PRODUCTS))[::-1]
    for r in (1, 2, 4):
        yield at_most(float(weights[r:].sum() / weights.sum()), 1 / (bound * r))


def nearly_attains(delta: float, *, bound: Callable[[float], float]) -> Iterator[Comparison]:
    """If P has the eigenvalue δ at x and √(1 − δ²) beside it, the overlap is the bound up to a share 3δ²."""
    P, x = 5 * np.diag([delta, sqrt(1 - delta**2), 0]), np.array([sqrt(3), 0, 0])
    overlap, at_delta = overlap_of_two_products(P, x), bound(correlation(P, x))
    yield at_least(overlap, at_delta)
    yield at_most(overlap, (1 + 3 * delta**2) * at_delta)


def methods_return_the_top_eigenvector(seed: int) -> Iterator[Comparison]:
    """`recover` returns the top eigenvector of P(Y), or without colors that of the sum over open walks.

    By default it takes k = 2 and 20 colorings, which are the first that its generator draws.
    """
    Y, _ = est.spiked_matrix(SMALL_N, snr=1, rng=seed)
    for options, k, count in (({}, 2, 20), ({"length": LENGTH, "k": 1, "colorings": 5}, 1, 5)):
        colorings = random_colorings(count, SMALL_N, np.random.default_rng(seed))
        found = method("colorful-nonbacktracking", **options)(Y, np.random.default_rng(seed))
        yield close(est.overlap(found, top_eigenvector(algorithm_3_matrix(Y, colorings, k))), 1)
    without_colors = hollow(plain_sum(Y, LENGTH, k=2).astype(float))
    found = est.recover(Y, "nonbacktracking", length=LENGTH)
    yield close(est.overlap(found, top_eigenvector(without_colors)), 1)


def exact_guarantees(rng: np.random.Generator) -> Iterator[Evidence]:
    """A constant number of products is enough, both for the overlap and to come near the top eigenvectors."""
    title = "P²g has an overlap of at least δ⁴, and lies near the span of the top eigenvectors"
    draws = grid(snr=[1.5, 4], noise=["gaussian", "rademacher", "student-t(2.5)"])
    yield exhaustive(title, draws, partial(two_products_suffice, rng=rng))
    deltas = list(grid(delta=[0.01, 0.1]))
    yield exhaustive("The exponent 4 is attained", deltas, partial(nearly_attains, bound=overlap_bound))
    rejected = exhaustive("The exponent 7/2", deltas, partial(nearly_attains, bound=smaller_exponent))
    yield control(rejected.with_sides("the overlap", "the bound"))
    seeds = grid(seed=rng.integers(1000, size=2).tolist())
    yield exhaustive("The library's methods return the top eigenvector", seeds, methods_return_the_top_eigenvector)


def sampled_vector(Y: Array, rng: np.random.Generator) -> Array:
    """P² g, with the colorings and the products that the running time counts."""
    n = len(Y)
    P = colorful_nonbacktracking_operator(Y, LENGTH, K, random_colorings(colorings_needed(K), n, rng))
    return P**PRODUCTS @ rng.standard_normal(n)


def sampled_overlaps(data: Data, *, snr: float, n: int, trials: int, rng: np.random.Generator) -> list[float]:
    """That vector's overlaps with x, on independent instances."""
    instances = data.instances(n=n, snr=snr, trials=trials, rng=rng)
    return [est.overlap(sampled_vector(Y, rng), x) for Y, x in instances]


def recovers(*, n: int, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The run whose time is counted recovers x above the threshold, also where PCA does not."""
    overlaps = partial(sampled_overlaps, n=n, trials=trials, rng=rng)
    for name, data in (STANDARD_DATA | HEAVY_DATA).items():
        yield mean_above(f"P²g recovers x at snr 3, under {name} (n = {n})", overlaps(data, snr=SNR), RECOVERED)
    yield control(
        mean_above(
            f"At snr 0.8, under Gaussian noise (n = {n})",
            overlaps(Data(), snr=BELOW),
            RECOVERED,
            called="the mean overlap",
        )
    )
    lanczos = method("colorful-nonbacktracking", length=5, k=K, colorings=6)
    found = overlaps_of(lanczos, n=n, snr=SNR, noise="example-A.6(0.25)", trials=trials, rng=rng)
    yield mean_above(
        f"So does the top eigenvector, for walks of length 5 under Example A.6 (n = {n})", found, RECOVERED
    )
