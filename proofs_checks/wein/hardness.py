"""The two hierarchies that the slides cite as evidence of hardness: low-degree polynomials, and sum of squares."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import comb, inf
from typing import Any

import numpy as np
import sympy

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Panel,
    Series,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    mean_above,
    sampled_mean,
)
from verify.kikuchi import squared_low_degree_ratio
from verify.kikuchi.low_degree import closed_walks, krawtchouk_moments
from verify.trials import Ensemble, method

from .support import brute
from .support.runs import overlaps_of
from .support.setting import slide

LAM = sympy.Symbol("lambda", positive=True)
HERMITE_CASES = [  # small enough to list every Hermite product and every x
    {"n": 3, "order": 2, "degree": 4},
    {"n": 4, "order": 2, "degree": 3},
    {"n": 4, "order": 3, "degree": 4},
    {"n": 5, "order": 4, "degree": 3},
]
MOMENT_CASES = list(grid(n=[6, 15, 40], order=[2, 3, 4, 5]))
MOMENTS = 10  # compared in each case
NOISES = ("gaussian", "student-t(2.5)")  # the slides' noise, and one with no third moment
TRIANGLE_VARIANCE = 7  # E[Y_12² Y_23² Y_13²] − 1 = (λ² + 1)³ − 1, at λ = 1
DIVERGED = 1e6  # a growing square counts as divergent once it is past this
FIGURE_N = 10**6  # so large that only λ n matters
FIGURE_STRENGTHS = [sympy.Rational(k, 10) for k in range(1, 21)]  # λ n
FIGURE_CURVES = 4  # higher degrees would dwarf these


def square_without_factorials(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """Σ_k λ^(2k) E[K^k], which is wrong: the k! is left out."""
    return sum(moment * lam ** (2 * k) for k, moment in enumerate(krawtchouk_moments(n, order, degree)))


def is_the_hermite_sum(n: int, order: int, degree: int, *, square: Callable[..., sympy.Expr]) -> Comparison:
    """As a polynomial in λ, `square` is the sum of the squared means, under the spike, of all Hermite products."""
    return equal(square(n, order, degree, LAM), brute.hermite_ratio(n, order, degree, LAM))


def moments_count_closed_walks(n: int, order: int) -> Comparison:
    """E[K^k] is the number of sequences of k sets whose symmetric difference is empty."""
    return equal(closed_walks(n, order, MOMENTS), krawtchouk_moments(n, order, MOMENTS))


def triangle_mean() -> sympy.Expr:
    """The root of the coefficient of λ⁶ in the square, at n = 3 and p = 2."""
    return sympy.sqrt(squared_low_degree_ratio(n=3, order=2, degree=3, lam=LAM).coeff(LAM, 6))


def triangles(count: int, *, noise: str, rng: np.random.Generator) -> Array:
    """Draws of Y_12 Y_23 Y_13, at λ = 1."""
    Y, _ = est.spiked_tensor(n=3, order=2, lam=1, noise=noise, symmetric=True, rng=rng, size=count)
    return Y[:, 0, 1] * Y[:, 1, 2] * Y[:, 0, 2]


def critical_strength(c: int, n: int, D: int) -> sympy.Expr:
    """λ = c n^(−p/4) D^(1/2 − p/4), at p = 4."""
    return c / (n * sympy.sqrt(D))


def critical_square(D: int, *, c: int) -> sympy.Expr:
    """The square at degree D, for p = 4, n = D² and the critical strength."""
    n = D**2
    return squared_low_degree_ratio(n, order=4, degree=D, lam=critical_strength(c, n, D))


def square_at_degree_4(D: int, *, c: int) -> sympy.Expr:
    """The square for the same n and λ, with the degree held at 4."""
    n = D**2
    return squared_low_degree_ratio(n, order=4, degree=4, lam=critical_strength(c, n, D))


def stays_below_2(D: int, *, c: int) -> Comparison:
    """The critical square is at most 2."""
    return at_most(critical_square(D, c=c), 2)


def diverges(title: str, square: Callable[[int], sympy.Expr], degrees: Sequence[int]) -> Evidence:
    """The square grows without bound in D."""
    return limit(title, square, degrees, to=inf, beyond=DIVERGED, name="D")


def transition_figure(degrees: Sequence[int]) -> Figure:
    """The ratio against λ, for the first few degrees."""
    series = []
    for D in degrees[:FIGURE_CURVES]:
        squares = [squared_low_degree_ratio(FIGURE_N, order=4, degree=D, lam=c / FIGURE_N) for c in FIGURE_STRENGTHS]
        logarithms = [sympy.log(square.evalf(), 10) / 2 for square in squares]
        series.append(Series(f"degree {D}", FIGURE_STRENGTHS, logarithms))
    panel = Panel("n = 10⁶, p = 4", "λ n", "log₁₀ of the ratio", series)
    return Figure("The transition", "Exact values. A higher degree takes off at a weaker spike.", [panel])


@slide(
    "low-degree-ratio",
    title="The low-degree likelihood ratio",
    location="“Aside: Low-Degree Likelihood Ratio”",
    statement=r"""The best ratio of a degree-$D$ polynomial's mean under the spike to its root mean square under noise
    has its transition at $\lambda = c \, n^{-p/4} D^{1/2 - p/4}$: as $n$ and $D$ tend to infinity, it stays bounded
    for a small enough constant $c$ and diverges for a large enough one. With $D = n^\delta$ that is the tradeoff which
    the hierarchy achieves. Its square is $\sum_{k \le D} \lambda^{2k} E[K^k] / k!$, where
    $K = \sum_U x^U$ is a Krawtchouk polynomial in the number of negative signs.""",
    hypotheses=r"""Gaussian noise, uniform $x \in \{\pm 1\}^n$ and $D \le n$. The slides print the ratio and cite it as
    evidence that the tradeoff is optimal; they print neither its closed form nor its threshold in $D$, which are
    supplied here.""",
    finite_form=r"""The closed form against the sum over all Hermite products, as polynomials in $\lambda$. Then
    exactly, for $p = 4$, $D = n^{1/2}$ and $\lambda = c \, n^{-1} D^{-1/2}$: the square stays below 2 for $c = 1$ and
    diverges for $c = 5$.""",
    asymptotic=True,
    full={"degree": (4, 8, 16, 32, 64, 128, 256)},
    most={"degree": 1024},
)
def low_degree(rng: np.random.Generator, degree: tuple[int, ...] = (4, 8, 16, 32, 64)) -> Iterator[object]:
    closed_form = partial(is_the_hermite_sum, square=squared_low_degree_ratio)
    yield exhaustive("The closed form", HERMITE_CASES, closed_form, kind="symbolic")
    without_factorials = partial(is_the_hermite_sum, square=square_without_factorials)
    yield control(exhaustive("Without the k!", HERMITE_CASES, without_factorials, kind="symbolic"))
    title = "The moments also count sequences of sets that cancel, which reaches any n"
    yield exhaustive(title, MOMENT_CASES, moments_count_closed_walks)
    for noise in NOISES:
        yield sampled_mean(
            f"At n = 3, p = 2 the term of degree 3 is the triangle's squared mean, under {noise} noise",
            partial(triangles, noise=noise, rng=rng),
            exact=triangle_mean(),
            variance=TRIANGLE_VARIANCE,
            wrong=3 / 4,
            variant="It is 3/4",
        )

    yield exhaustive("It stays bounded for c = 1", grid(D=degree), partial(stays_below_2, c=1), kind="limit")
    yield diverges("It diverges for c = 5", partial(critical_square, c=5), degree)
    yield control(diverges("Degree 4 does as well there", partial(square_at_degree_4, c=5), degree))
    yield transition_figure(degree)


DECIMALS = 2  # to which the solver's bound is read; its later digits depend on where it stopped
WITHIN_ONE_PERCENT = 1.01  # the finite form's allowance for the solver
CERTIFIED_ORDERS = (2, 4)  # those that have a symmetric Kikuchi matrix at level 2
EXACTNESS = 0.02  # the solver's relative error that still counts as exact; degree 2 is off by a half
SAMPLED_N = 8  # small, since each trial solves a semidefinite program
SAMPLED_SNR = 6  # λ n^(p/4), from the finite form
ROUGH_SOS = method("sos", tolerance=1e-2)  # a direction needs less accuracy than a bound
GOOD_OVERLAP = 0.55  # above a half, and within what 25 trials can show


def relaxation(Y: brute.Data, n: int, *, degree: int) -> float:
    """The solver's dual bound on the maximum of Σ_U Y_U x^U."""
    return est.recover(brute.full_tensor(Y, n), "sos", degree=degree).diagnostics["upper_bound"]


def kikuchi_certificate(Y: brute.Data, n: int, order: int) -> float:
    """C(n, p) λ_max(M) / d, at level 2."""
    M = brute.kikuchi_matrix(Y, n, level=2)
    d = np.count_nonzero(M[0])
    return comb(n, order) * np.linalg.eigvalsh(M)[-1] / d


def relaxation_lies_between(n: int, order: int, lam: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The relaxation is at least the best of all 2^n vectors and, at even orders, at most the Kikuchi certificate."""
    tensor, _ = est.spiked_tensor(n, order, lam, symmetric=True, rng=rng)
    Y = {U: tensor[U] for U in brute.sets(n, order)}
    bound = round(relaxation(Y, n, degree=4), DECIMALS)
    yield at_most(round(brute.best_score(Y.keys(), Y.values(), n), DECIMALS), bound)
    if order in CERTIFIED_ORDERS:
        yield at_most(bound, round(WITHIN_ONE_PERCENT * kikuchi_certificate(Y, n, order), DECIMALS))


def exact_when_frustrated(n: int, *, degree: int) -> Comparison:
    """If every Y_ij is −1, the relaxation of this degree equals the maximum."""
    Y = dict.fromkeys(brute.sets(n, 2), -1.0)
    return close(relaxation(Y, n, degree=degree), brute.best_score(Y.keys(), Y.values(), n), tolerance=EXACTNESS)


@slide(
    "sum-of-squares",
    title="The sum-of-squares relaxation",
    location="“Sum-of-Squares (SoS) Hierarchy” and “Algorithms for Tensor PCA”",
    statement=r"""The relaxation of degree 4 bounds the maximum of $\sum_U Y_U x^U$ over $\{\pm 1\}^n$ from above, and
    its solution recovers a strong spike.""",
    hypotheses="The degree is even and at least $p$.",
    finite_form=r"""The solver's dual bound against the best of all $2^n$ vectors, on noise and on spikes. For even $p$
    the relaxation's value is also within 1% of, or below, the Kikuchi certificate at level 2. Recovery is sampled at
    $\lambda = 6 n^{-p/4}$.""",
    depends=["tensor-likelihood"],
    printed=False,
    full={"n": (6, 8, 10), "trials": 60},
    most={"n": 20, "order": 4, "trials": 5000},
)
def sum_of_squares(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 7), order: tuple[int, ...] = (2, 3, 4), trials: int = 25
) -> Iterator[object]:
    cases = grid(n=n, order=order, lam=[0, 1])
    yield exhaustive("Optimum ≤ relaxation ≤ Kikuchi", cases, partial(relaxation_lies_between, rng=rng))
    yield exhaustive(
        "Degree 4 is exact on a frustrated triangle", grid(n=[3]), partial(exact_when_frustrated, degree=4)
    )
    yield control(exhaustive("So is degree 2", grid(n=[3]), partial(exact_when_frustrated, degree=2)))
    for p in order:
        strong_spike = Ensemble(n=SAMPLED_N, order=p, snr=SAMPLED_SNR, symmetric=True)
        found = overlaps_of(ROUGH_SOS, strong_spike, trials=trials, rng=rng)
        yield mean_above(f"The overlap at n = {SAMPLED_N}, p = {p}", found, GOOD_OVERLAP)
