"""The low-degree ratio, which the slides define and cite as evidence of hardness."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from math import e, factorial, inf, sqrt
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
    control,
    equal,
    exhaustive,
    grid,
    limit,
    sampled_mean,
)
from verify.kikuchi import low_degree_ratio, squared_low_degree_ratio
from verify.kikuchi.low_degree import closed_walks, krawtchouk_moments

from .posterior_proofs import closed_form_is_proved
from .support import brute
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
NOISES = ("gaussian", "rademacher", "student-t(2.5)")  # the last has no third moment
NUMBER_CASES = list(grid(n=[5, 60], order=[2, 3], degree=[5]))  # each way of finding the moments is the cheaper once
NUMBER = sympy.Rational(2, 7)  # a λ at which no power is like another
ORDERS = (3, 4)  # at which the transition is followed,
POWERS = (2, 3)  # with n = D to each of these, so that the exponents of n and of D show apart
BELOW, ABOVE = 0.8, 1.25  # multiples of the critical strength
SHIFT = 1 / 4  # of the exponent of D in the controls; at n = D² it is also a shift by 1/8 of that of n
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


def number_is_the_polynomial(n: int, order: int, degree: int) -> Comparison:
    """At a number, where it is summed in another way, the ratio is the root of the closed form."""
    moments = krawtchouk_moments(n, order, degree)
    closed_form = sum(moment * NUMBER ** (2 * k) / factorial(k) for k, moment in enumerate(moments))
    return equal(low_degree_ratio(n, order, degree, NUMBER) ** 2, closed_form)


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


def critical_strength(n: int, order: int, D: int) -> float:
    """λ = c_p n^(−p/4) D^(1/2 − p/4), with c_p² = p! e^(p/2 − 1) / p^(p/2).

    For D much less than n, K is about n^(p/2) g^p / p! with g a large Gaussian, so E[K^D] is about
    (n^(p/2) / p!)^D (pD / e)^(pD/2). At this λ the term of degree D neither grows nor falls exponentially.
    """
    c_p = sqrt(factorial(order) * e ** (order / 2 - 1) / order ** (order / 2))
    return float(c_p * n ** (-order / 4) * D ** (1 / 2 - order / 4))


def multiple_of_critical(multiple: float, n: int, order: int, D: int) -> float:
    """That multiple of the critical strength."""
    return multiple * critical_strength(n, order, D)


def with_a_higher_power(multiple: float, n: int, order: int, D: int) -> float:
    """The same with D^(3/4 − p/4), which is wrong."""
    return float(multiple_of_critical(multiple, n, order, D) * D**SHIFT)


def with_a_lower_power(multiple: float, n: int, order: int, D: int) -> float:
    """The same with D^(1/4 − p/4), which is wrong."""
    return float(multiple_of_critical(multiple, n, order, D) / D**SHIFT)


def square_along(D: int, *, order: int, power: int, strength: Callable[[int, int, int], float]) -> sympy.Float:
    """The square at degree D, for n = D^power and λ = strength(n, p, D)."""
    n = D**power
    return squared_low_degree_ratio(n, order, degree=D, lam=strength(n, order, D)).evalf()


def is_at_most_2(D: int, *, square: Callable[[int], sympy.Float]) -> Comparison:
    """The square at degree D is at most 2."""
    return at_most(float(square(D)), 2)


def stays_bounded(title: str, square: Callable[[int], sympy.Float], degrees: Sequence[int]) -> Evidence:
    """The square stays below 2 as D grows."""
    return exhaustive(title, grid(D=degrees), partial(is_at_most_2, square=square), kind="limit").with_sides(
        "the squared ratio", "the bound"
    )


def diverges(title: str, square: Callable[[int], sympy.Float], degrees: Sequence[int]) -> Evidence:
    """The square grows without bound in D."""
    return limit(title, square, degrees, to=inf, beyond=DIVERGED, name="D").with_sides(
        "the squared ratio", "the claimed limit"
    )


def transition(order: int, power: int, degrees: Sequence[int]) -> Iterator[Evidence]:
    """The square is bounded just below the critical strength and diverges just above it, for no other power of D."""
    square = partial(square_along, order=order, power=power)
    where = f"for p = {order} and n = D^{power}"
    below = partial(square, strength=partial(multiple_of_critical, BELOW))
    yield stays_bounded(f"It stays bounded at {BELOW} times the critical λ, {where}", below, degrees)
    above = partial(square, strength=partial(multiple_of_critical, ABOVE))
    yield diverges(f"It diverges at {ABOVE} times the critical λ, {where}", above, degrees)

    higher = partial(square, strength=partial(with_a_higher_power, BELOW))
    yield control(stays_bounded(f"The critical λ has D^(3/4 − p/4), {where}", higher, degrees))
    lower = partial(square, strength=partial(with_a_lower_power, ABOVE))
    yield control(diverges(f"The critical λ has D^(1/4 − p/4), {where}", lower, degrees))


def transition_figure(degrees: Sequence[int]) -> Figure:
    """The ratio against λ, for the first few degrees."""
    series = []
    for D in degrees[:FIGURE_CURVES]:
        squares = [squared_low_degree_ratio(FIGURE_N, order=4, degree=D, lam=c / FIGURE_N) for c in FIGURE_STRENGTHS]
        logarithms = [sympy.log(square.evalf(), 10) / 2 for square in squares]
        series.append(Series(f"degree {D}", FIGURE_STRENGTHS, logarithms))
    panel = Panel("Gaussian noise, order 4, n = 10⁶", "λ n", "log₁₀ of the ratio", series)
    caption = "Exact values. A higher degree takes off at a weaker spike."
    return Figure("The transition of the low-degree ratio", caption, [panel])


@slide(
    "low-degree-ratio",
    title="The low-degree likelihood ratio",
    location="“Aside: Low-Degree Likelihood Ratio”; the closed form and the threshold are not printed",
    statement=r"""The best ratio of a degree-$D$ polynomial's mean under the spike to its root mean square under noise
    has its transition at $\lambda = c \, n^{-p/4} D^{1/2 - p/4}$: as $n$ and $D$ tend to infinity, it stays bounded
    for a small enough constant $c$ and diverges for a large enough one. With $D = n^\delta$ that is the tradeoff which
    the hierarchy achieves. Its square is $\sum_{k \le D} \lambda^{2k} E[K^k] / k!$, where
    $K = \sum_U x^U$ is a Krawtchouk polynomial in the number of negative signs.""",
    hypotheses=r"""Gaussian noise, uniform $x \in \{\pm 1\}^n$ and $D \le n$. The slides define the ratio and cite it as
    evidence that the tradeoff is optimal; the rest is supplied here.""",
    finite_form=r"""The closed form against the sum over all Hermite products, as polynomials in $\lambda$. Then
    exactly, for $p = 3$ and $4$, along $n = D^2$ and $n = D^3$: with $c_p^2 = p! \, e^{p/2 - 1} / p^{p/2}$, the square
    stays below 2 for $c = 0.8 \, c_p$ and diverges for $c = 1.25 \, c_p$.""",
    asymptotic=True,
    printed=False,
    full={"degree": (4, 8, 16, 32, 64, 128, 256)},
    most={"degree": 1024},
)
def low_degree(rng: np.random.Generator, degree: tuple[int, ...] = (4, 8, 16, 32, 64)) -> Iterator[object]:
    yield from closed_form_is_proved()
    closed_form = partial(is_the_hermite_sum, square=squared_low_degree_ratio)
    yield exhaustive("The closed form", HERMITE_CASES, closed_form, kind="symbolic")
    without_factorials = partial(is_the_hermite_sum, square=square_without_factorials)
    yield control(exhaustive("Without the k!", HERMITE_CASES, without_factorials, kind="symbolic"))
    yield exhaustive("The closed form at a number", NUMBER_CASES, number_is_the_polynomial)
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

    for order, power in product(ORDERS, POWERS):
        yield from transition(order, power, degree)
    yield transition_figure(degree)
