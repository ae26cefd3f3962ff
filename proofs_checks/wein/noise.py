"""The norm of M under pure noise: the two steps of the slide "Analysis"."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from math import comb, sqrt
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.models.noise import as_prior
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Panel,
    Series,
    Untested,
    at_least,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    grid,
    mean_below,
    sampled_mean,
)
from verify.kikuchi import kikuchi_degree

from .matrix_proofs import variance_is_proved
from .support.draws import every_noise_matrix, noise_matrix
from .support.setting import (
    DEGREE,
    EVEN,
    FAILURE,
    Count,
    degree_with_one_more_inside,
    degree_with_one_more_outside,
    even_levels,
    slide,
)
from .support.thresholds import chernoff_norm

SAMPLED = {"n": 12, "order": 4, "level": 2}  # small, since a sampled mean takes hundreds of matrices
NOISES = {  # each law, with the variance at which it is sampled and its E[Y_U⁴] at variance 1
    "gaussian": (1, est.Gaussian.moment(4)),
    "rademacher": (2.25, 1),
    "student-t(6)": (1, 6),
}
TWO_VALUES = est.FiniteLaw([0, 1], [0.8, 0.2])  # a law that can be listed,
TWO_VALUES_FOURTH_MOMENT = 3.25  # with the values −1/2 and 2 once it is standardized
LISTED = [{"n": 4, "order": 2, "level": 2}, {"n": 5, "order": 4, "level": 2}]  # at most 64 outcomes


def square_norm_variance(n: int, order: int, level: int, *, fourth_moment: float) -> float:
    """d² (E[Y_U⁴] − 1) / C(n, p), at variance 1: the mean square norm of a row is d times the average of the Y_U²."""
    return kikuchi_degree(n, order, level) ** 2 * (fourth_moment - 1) / comb(n, order)


def square_norm_has_its_moments(n: int, order: int, level: int) -> Iterator[Comparison]:
    """Over all outcomes, the mean square norm of a row has mean d and the variance `square_norm_variance`."""
    matrices, chances = every_noise_matrix(n, order, level, law=TWO_VALUES)
    square_norms = (matrices**2).sum(axis=2).mean(axis=1)
    d = kikuchi_degree(n, order, level)
    yield close(chances @ square_norms, d)
    expected = square_norm_variance(n, order, level, fourth_moment=TWO_VALUES_FOURTH_MOMENT)
    yield close(chances @ (square_norms - d) ** 2, expected)


def squares_sum_to(n: int, order: int, level: int, *, d: Count) -> Comparison:
    """The sum of the A_U² is d I, where A_U is M for the data that are 1 on U and 0 elsewhere."""
    indicators = np.eye(comb(n, order))
    matrices = (est.kikuchi_operator(Y, level, n=n, order=order).toarray() for Y in indicators)
    return equal(sum(A @ A for A in matrices), d(n, order, level) * np.eye(comb(n, level)))


def row_square_norms(count: int, *, n: int, order: int, level: int, noise: str, rng: np.random.Generator) -> Array:
    """Draws of the square norm of a row of M, averaged over the rows, under pure noise of the variance in `NOISES`."""
    sigma_squared, _ = NOISES[noise]
    data = sqrt(sigma_squared) * as_prior(noise).sample((count, comb(n, order)), rng)
    matrices = (est.kikuchi_operator(Y, level, n=n, order=order).toarray() for Y in data)
    return np.array([np.mean(M**2) * len(M) for M in matrices])


@slide(
    "kikuchi-variance",
    title="The variance of the noise matrix",
    location="“Analysis”; the multiple is not printed",
    statement=rf"""Write $M = \sum_i z_i A_i$, with a term for each entry $z_i$ of $Y$. Then $\sum_i (A_i)^2$ is
    proportional to the identity. Supplied here: the factor is {DEGREE}.""",
    hypotheses=EVEN,
    finite_form=r"""The sum is formed exactly at every level. So a row of pure noise has mean square norm $d$ times
    the variance, which is summed over all outcomes of a two-point law, and sampled under three other laws.""",
    depends=["kikuchi-matrix"],
    full={"n": (4, 5, 6, 7, 8, 9)},
    most={"n": 10, "order": 10},
)
def variance(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    yield from variance_is_proved()
    cases = even_levels(n, order)
    yield exhaustive("The squares sum to dI", cases, partial(squares_sum_to, d=kikuchi_degree))
    one_more_inside = partial(squares_sum_to, d=degree_with_one_more_inside)
    yield control(exhaustive("d counts ℓ + 1 elements inside S", cases, one_more_inside))
    yield exhaustive("The mean square norm of a row, over all outcomes", LISTED, square_norm_has_its_moments)
    for noise, (sigma_squared, fourth_moment) in NOISES.items():
        yield sampled_mean(
            f"The mean square norm of a row, under {noise} noise of variance {sigma_squared} (n = 12, p = 4, level 2)",
            partial(row_square_norms, **SAMPLED, noise=noise, rng=rng),
            exact=sigma_squared * kikuchi_degree(**SAMPLED),
            variance=sigma_squared**2 * square_norm_variance(**SAMPLED, fourth_moment=fourth_moment),
            wrong=sigma_squared * degree_with_one_more_outside(**SAMPLED),
            variant="d counts n − ℓ + 1 elements outside S",
        )


Bound = Callable[[Any, int, Any], mpmath.mpf]  # (t, N, σ²) -> a bound on P(‖M‖ ≥ t)

# M = σ diag(z_1, ..., z_N), on which the bound is nearly attained: far into the tail, and at very many rows.
DIAGONAL = list(grid(rows=[1, 7, 10**6, 10**18], sigma=[1.5], t=[k / 2 for k in range(61)]))
MILLS_FACTOR = 4  # at least √(2π) / (1 − 1/e), from Mills' ratio and from 1 − (1 − q)^N ≥ (1 − 1/e) min(1, N q)
SIGN_CASES = [  # M has ±1 entries, and at most 1024 outcomes
    {"n": 2, "order": 2, "level": 1},
    {"n": 5, "order": 2, "level": 2},
    {"n": 5, "order": 4, "level": 2},
]
NORM_DECIMALS = 9  # to which norms are rounded, so that equal ones count as equal
INVERTED = list(grid(n=[11, 30], order=[4, 6], level=[3, 5], failure=[0.03]))
SAMPLED_NOISES = ("gaussian", "rademacher")  # the theorem's, and the other law for which it is known
FEW_ENTRIES = {"n": 16, "order": 4, "level": 2}  # a row holds 91 of the 1820 entries, so a single one can outweigh it
ONE_HUGE_ENTRY = est.Sparse(Fraction(1, comb(16, 4)))  # noise of variance 1, all of it in one entry on average
ONE_HUGE_ENTRY_TRIALS = 100  # more, since over a third of these matrices are zero
CHANCES_DRAWN = 20  # the points of a curve


def printed_exponent(t: Any, sigma_squared: Any) -> Any:
    """−t² / 2σ²."""
    return -(t**2) / (2 * sigma_squared)


def printed_bound(t: Any, rows: Any, sigma_squared: Any) -> mpmath.mpf:
    """2 N exp(−t² / 2σ²), for N rows."""
    return 2 * rows * mpmath.exp(printed_exponent(t, sigma_squared))


def bound_with_less_variance(t: Any, rows: int, sigma_squared: Any) -> mpmath.mpf:
    """2 N exp(−t² / 1.9σ²), which is wrong."""
    return printed_bound(t, rows, 0.95 * sigma_squared)


def bound_with_fewer_rows(t: Any, rows: int, sigma_squared: Any) -> mpmath.mpf:
    """2 N^0.9 exp(−t² / 2σ²), which is wrong."""
    return printed_bound(t, rows**0.9, sigma_squared)


def one_sided_bound(t: Any, rows: int, sigma_squared: Any) -> mpmath.mpf:
    """N exp(−t² / 2σ²), which is wrong for ±1 noise: it bounds one end of the spectrum, and the norm has two."""
    return printed_bound(t, rows, sigma_squared) / 2


def diagonal_tail(t: float, rows: int, sigma: float) -> mpmath.mpf:
    """P(σ max |z_i| ≥ t) = 1 − (1 − erfc(t / σ√2))^N."""
    one_entry = mpmath.erfc(t / (sigma * mpmath.sqrt(2)))
    return -mpmath.expm1(rows * mpmath.log1p(-one_entry))


def diagonal_tail_is_the_integral(rows: int, sigma: float, t: float) -> Comparison:
    """All N entries stay below t with the N-th power of the integral of their density over (−t, t)."""
    one_stays_below = mpmath.quad(partial(mpmath.npdf, sigma=sigma), [-t, t])
    return close(float(diagonal_tail(t, rows, sigma)), float(1 - one_stays_below**rows))


def diagonal_obeys(rows: int, sigma: float, t: float, *, bound: Bound) -> Comparison:
    """The exact tail of ‖σ diag(z)‖ is within the bound."""
    return at_most(float(diagonal_tail(t, rows, sigma)), float(bound(t, rows, sigma**2)))


def diagonal_nearly_attains(rows: int, sigma: float, t: float) -> Comparison:
    """That tail is at least min(1, the bound) / 4(1 + t/σ)."""
    least = min(1, printed_bound(t, rows, sigma**2)) / (MILLS_FACTOR * (1 + t / sigma))
    return at_least(float(diagonal_tail(t, rows, sigma)), float(least))


def one_sign_obeys(bound: Bound) -> Comparison:
    """The 1 × 1 matrix of one sign has norm 1 for certain, which the bound at t = σ = 1 must allow."""
    return at_most(1, float(bound(1, 1, 1)))


def signs_obey_the_bound(n: int, order: int, level: int) -> Iterator[Comparison]:
    """Over all Y_U = ±1, the tail of ‖M‖ is within the bound with σ² = d, at each value that the norm takes."""
    matrices, chances = every_noise_matrix(n, order, level, law=est.Rademacher())
    norms = np.linalg.norm(matrices, ord=2, axis=(1, 2)).round(NORM_DECIMALS)
    for t in np.unique(norms).tolist():
        bound = printed_bound(t, comb(n, level), kikuchi_degree(n, order, level))
        yield at_most(chances[norms >= t].sum(), float(bound))


def norm_inverts_the_bound(n: int, order: int, level: int, failure: float) -> Comparison:
    """At t = `chernoff_norm`, with which the other claims are run, the bound for M equals `failure`."""
    t = chernoff_norm(n, order, level, failure)
    return close(float(printed_bound(t, comb(n, level), kikuchi_degree(n, order, level))), failure)


def exact_tails() -> Iterator[Evidence]:
    """The bound against tails that are known exactly, with a near miss of each of its constants."""
    yield exhaustive(
        "The tail of a diagonal matrix", grid(rows=[7], sigma=[1.5], t=[3.3]), diagonal_tail_is_the_integral
    )
    yield exhaustive("That tail is within the bound", DIAGONAL, partial(diagonal_obeys, bound=printed_bound))
    yield exhaustive("It attains the bound up to a factor 4(1 + t/σ)", DIAGONAL, diagonal_nearly_attains)
    less_variance = partial(diagonal_obeys, bound=bound_with_less_variance)
    rejected = exhaustive("1.9σ² in place of 2σ²", DIAGONAL, less_variance)
    yield control(rejected.with_sides("the exact tail", "the bound"))
    rejected = exhaustive("N^0.9 in place of N", DIAGONAL, partial(diagonal_obeys, bound=bound_with_fewer_rows))
    yield control(rejected.with_sides("the exact tail", "the bound"))
    yield exhaustive("The tail of one sign", [{}], partial(one_sign_obeys, printed_bound))
    rejected = exhaustive("N in place of 2N, for one sign", [{}], partial(one_sign_obeys, one_sided_bound))
    yield control(rejected.with_sides("the exact tail", "the bound"))
    yield exhaustive("The tail of M over all ±1 data", SIGN_CASES, signs_obey_the_bound)
    yield exhaustive("The norm at which the bound takes a given value", INVERTED, norm_inverts_the_bound)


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
        series.append(Series("sampled", list(quantiles), list(chances), subject=f"level {level}"))
        series.append(Series("bound", bounds, list(chances), dashed=True, subject=f"level {level}"))
    panel = Panel(f"Gaussian noise, order {order}, n = {n}", "t / √d", "chance that ‖M‖ ≥ t", series, log_y=True)
    caption = f"""{trials} tensors at each level, where a row of the matrix M has d nonzero entries. The bound holds
    where a solid curve lies left of its dashed one."""
    return Figure("Sampled norms of the Kikuchi matrix beside their bound", caption, [panel])


@slide(
    "kikuchi-chernoff",
    title="The matrix Chernoff bound",
    location="“Analysis”",
    statement=r"""If $M = \sum_i z_i A_i$ for fixed symmetric $d \times d$ matrices $A_i$, then every $t \geq 0$ has
    $\mathbb{P}(\|M\| \geq t) \leq 2de^{-t^2/2\sigma^2}$, with $\sigma^2 = \| \sum_i (A_i)^2 \|$. The checks write
    $N$ for this dimension, and keep $d$ for the number of entries in a row of the Kikuchi matrix.""",
    hypotheses="The $z_i$ are independent standard Gaussians.",
    finite_form=r"""For diagonal matrices the tail is known exactly, and attains the bound up to a factor
    $4 (1 + t/\sigma)$. The Kikuchi matrix has $N = \binom{n}{\ell}$ and $\sigma^2 = d$; its sampled norms pass the
    $t$ at which the bound is 0.2 less often than that. The bound is also checked for $\pm 1$ noise, which the slides do
    not claim.""",
    depends=["kikuchi-variance"],
    full={"n": 12, "level": (2, 3, 4), "trials": 300},
    most={"n": 16, "order": 8, "level": 8, "trials": 20_000},
)
def chernoff(
    rng: np.random.Generator, n: int = 10, order: int = 4, level: tuple[int, ...] = (2, 3), trials: int = 80
) -> Iterator[object]:
    yield from exact_tails()
    norms: dict[str, dict[int, Array]] = {noise: {} for noise in SAMPLED_NOISES}
    for noise, ell in product(SAMPLED_NOISES, level):
        norms[noise][ell] = sampled_norms(n, order, ell, noise=noise, trials=trials, rng=rng)
        t = float(chernoff_norm(n, order, ell, failure=FAILURE))
        yield mean_below(f"The tail at level {ell}, under {noise} noise (n = {n})", norms[noise][ell] >= t, FAILURE)

    sparse = sampled_norms(**FEW_ENTRIES, noise=ONE_HUGE_ENTRY, trials=ONE_HUGE_ENTRY_TRIALS, rng=rng)
    t = float(chernoff_norm(**FEW_ENTRIES, failure=FAILURE))
    title = f"Any noise of variance 1 will do (n = {FEW_ENTRIES['n']})"
    yield control(mean_below(title, sparse >= t, FAILURE, called="the tail probability"))
    yield Untested(
        what="The leading factor 2, for Gaussian noise",
        because=r"""The Gaussian tails that are known exactly stay within half of the bound. Only $\pm 1$ noise shows a
        need for the factor.""",
    )
    yield tails_figure(norms["gaussian"], n=n, order=order, trials=trials)
