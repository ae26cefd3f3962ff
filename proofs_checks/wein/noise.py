"""The norm of M under pure noise: the two steps of the slide "Analysis"."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from math import comb, log, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Figure,
    Panel,
    Series,
    at_most,
    control,
    equal,
    exhaustive,
    grid,
    mean_below,
    sampled_mean,
)
from verify.kikuchi import kikuchi_degree

from .support.draws import noise_matrix
from .support.setting import (
    DEGREE,
    EVEN,
    FAILURE,
    Count,
    degree_with_one_more_outside,
    even_levels,
    number_of_sets,
    slide,
)
from .support.thresholds import chernoff_norm

SAMPLED = {"n": 12, "order": 4, "level": 2}  # small, since a sampled mean takes hundreds of matrices
FOURTH_MOMENTS = {"gaussian": 3, "student-t(5)": 9}  # E[Y_U⁴] at variance 1


def square_norm_variance(n: int, order: int, level: int, *, fourth_moment: int) -> Fraction:
    """d² (E[Y_U⁴] − 1) / C(n, p): the mean square norm of a row is d times the average of the Y_U²."""
    return kikuchi_degree(n, order, level) ** 2 * Fraction(fourth_moment - 1, comb(n, order))


def squares_sum_to(n: int, order: int, level: int, *, d: Count) -> Comparison:
    """The sum of the A_U² is d I, where A_U is M for the data that are 1 on U and 0 elsewhere."""
    indicators = np.eye(comb(n, order))
    matrices = (est.kikuchi_operator(Y, level, n=n, order=order).toarray() for Y in indicators)
    return equal(sum(A @ A for A in matrices), d(n, order, level) * np.eye(comb(n, level)))


def row_square_norms(count: int, *, n: int, order: int, level: int, noise: str, rng: np.random.Generator) -> Array:
    """Draws of the square norm of a row of M, averaged over the rows, under pure noise."""
    matrices = (noise_matrix(n, order, level, noise=noise, rng=rng).toarray() for _ in range(count))
    return np.array([np.mean(M**2) * len(M) for M in matrices])


@slide(
    "kikuchi-variance",
    title="The variance of the noise matrix",
    location="“Analysis”",
    statement=rf"""Write $M = \sum_U Y_U A_U$. Then $\sum_U A_U^2$ is a multiple of the identity, namely $d I$ with
    {DEGREE}.""",
    hypotheses=EVEN,
    finite_form=r"""The sum is formed exactly at every level. So a row of pure noise has mean square norm $d$, which
    is sampled under Gaussian noise and under Student's $t$ with 5 degrees of freedom.""",
    depends=["kikuchi-matrix"],
    full={"n": (4, 5, 6, 7, 8, 9)},
    most={"n": 10, "order": 10},
)
def variance(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    cases = even_levels(n, order)
    yield exhaustive("The squares sum to dI", cases, partial(squares_sum_to, d=kikuchi_degree))
    yield control(exhaustive("Every $A_U$ squares to I", cases, partial(squares_sum_to, d=number_of_sets)))
    for noise, fourth_moment in FOURTH_MOMENTS.items():
        yield sampled_mean(
            f"The mean square norm of a row, under {noise} noise (n = 12, p = 4, level 2)",
            partial(row_square_norms, **SAMPLED, noise=noise, rng=rng),
            exact=kikuchi_degree(**SAMPLED),
            variance=square_norm_variance(**SAMPLED, fourth_moment=fourth_moment),
            wrong=degree_with_one_more_outside(**SAMPLED),
            variant="d counts n − ℓ + 1 elements outside S",
        )


HALF_STEPS = [Fraction(k, 2) for k in range(41)]  # t from 0 to 20
MANY_ROWS = {"n": 10, "order": 4, "level": 4}  # N = 210, so that the factor N matters
MANY_ROWS_TRIALS = 40  # few will do, since nearly every norm breaks that variant
FEW_ENTRIES = {"n": 16, "order": 4, "level": 2}  # a row holds 91 of the 1820 entries, so a single one can outweigh it
ONE_HUGE_ENTRY = est.Sparse(Fraction(1, comb(16, 4)))  # noise of variance 1, all of it in one entry on average
ONE_HUGE_ENTRY_TRIALS = 150  # more, since over a third of these matrices are zero
CHANCES_DRAWN = 20  # the points of a curve


def chernoff_tail(t: Fraction, *, n: int, order: int, level: int) -> float:
    """2 N exp(−t² / 2d), with N = C(n, l). `chernoff_norm` is its inverse."""
    d = kikuchi_degree(n, order, level)
    return float(2 * comb(n, level) * mpmath.exp(-float(t * t) / (2 * d)))


def norm_without_rows(n: int, order: int, level: int, *, failure: float) -> float:
    """The t at which 2 exp(−t² / 2d) equals `failure`, which is wrong: the factor N is left out."""
    return sqrt(2 * kikuchi_degree(n, order, level) * log(2 / failure))


def one_gaussian_obeys_the_bound(t: Fraction) -> Comparison:
    """At n = p = 4 the norm is |Y_U| for the only U, and its tail erfc(t / √2) is within the bound."""
    return at_most(float(mpmath.erfc(t / sqrt(2))), chernoff_tail(t, n=4, order=4, level=2))


def sampled_norms(
    n: int, order: int, level: int, *, noise: Any = "gaussian", trials: int, rng: np.random.Generator
) -> Array:
    """Draws of ‖M‖ under pure noise."""
    matrices = (noise_matrix(n, order, level, noise=noise, rng=rng).toarray() for _ in range(trials))
    return np.array([np.abs(np.linalg.eigvalsh(M)).max() for M in matrices])


def tails_figure(norms: Mapping[int, Array], *, n: int, order: int, trials: int) -> Figure:
    """The sampled tail of ‖M‖ at each level, beside its bound."""
    chances = np.geomspace(1, 1 / trials, CHANCES_DRAWN)
    series = []
    for level, sampled in norms.items():
        unit = sqrt(kikuchi_degree(n, order, level))
        quantiles = np.quantile(sampled, 1 - chances) / unit
        bounds = [chernoff_norm(n, order, level, failure=chance) / unit for chance in chances]
        series.append(Series(f"level {level}", list(quantiles), list(chances)))
        series.append(Series(f"its bound at level {level}", bounds, list(chances), dashed=True))
    panel = Panel(f"n = {n}, p = {order}", "t / √d", "chance that ‖M‖ ≥ t", series, log_y=True)
    return Figure("Sampled norms beside the bound", f"{trials} Gaussian tensors at each level.", [panel])


@slide(
    "kikuchi-chernoff",
    title="The matrix Chernoff bound",
    location="“Analysis”",
    statement=r"""For pure noise, $\Pr(\|M\| \ge t) \le 2 N e^{-t^2 / 2d}$ for every $t \ge 0$, where
    $N = \binom{n}{\ell}$ is the number of rows.""",
    hypotheses=rf"{EVEN} The $Y_U$ are independent standard Gaussians.",
    finite_form=r"""Sampled norms pass the $t$ at which the bound is 0.2 less often than that. When $n = p$ the norm is
    that of one Gaussian, and its exact tail is compared.""",
    depends=["kikuchi-variance"],
    full={"n": 12, "level": (2, 3, 4), "trials": 300},
    most={"n": 16, "order": 8, "level": 8, "trials": 20_000},
)
def chernoff(
    rng: np.random.Generator, n: int = 10, order: int = 4, level: tuple[int, ...] = (2, 3), trials: int = 150
) -> Iterator[object]:
    yield exhaustive("The exact tail at n = p = 4", grid(t=HALF_STEPS), one_gaussian_obeys_the_bound)
    norms = {}
    for ell in level:
        norms[ell] = sampled_norms(n, order, ell, trials=trials, rng=rng)
        t = float(chernoff_norm(n, order, ell, failure=FAILURE))
        yield mean_below(f"The tail at level {ell}", norms[ell] >= t, FAILURE)

    gaussian = sampled_norms(**MANY_ROWS, trials=MANY_ROWS_TRIALS, rng=rng)
    t = norm_without_rows(**MANY_ROWS, failure=FAILURE)
    yield control(mean_below("The bound without the factor N", gaussian >= t, FAILURE))

    sparse = sampled_norms(**FEW_ENTRIES, noise=ONE_HUGE_ENTRY, trials=ONE_HUGE_ENTRY_TRIALS, rng=rng)
    t = float(chernoff_norm(**FEW_ENTRIES, failure=FAILURE))
    yield control(mean_below("Any noise of variance 1 will do", sparse >= t, FAILURE))
    yield tails_figure(norms, n=n, order=order, trials=trials)
