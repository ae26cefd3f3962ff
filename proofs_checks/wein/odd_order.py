"""Odd orders, which the slides only name. The statement follows Wein, El Alaoui and Moore from memory."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import comb
from typing import Any

import numpy as np
import sympy

import estimators as est
from estimators.kikuchi import odd_votes
from estimators.kikuchi.operator import Dimensions
from verify.harness import Comparison, Evidence, Untested, close, control, equal, exhaustive
from verify.kikuchi import kikuchi_degree, kikuchi_spectrum
from verify.trials import method

from .signal_proofs import odd_orders_are_proved
from .support import brute
from .support.draws import every_noise_matrix, integer_data, integer_vector, signs
from .support.runs import LIGHT_NOISES, Runs, finds_the_spike, method_is_literal
from .support.setting import LANCZOS_TOLERANCE, QUARTER, Count, exponent_tends_to, n_above_p, odd_levels, slide
from .support.thresholds import exponent_of, noise_spread, odd_threshold, spectral_exponent

Spectrum = Callable[[int, int, int], Mapping[Any, int]]  # (n, order, level) -> {singular value: multiplicity}

NOISELESS = {"n": [4, 6, 7], "order": [3, 5]}  # each order from n = p + 1 on
LITERAL = [{"n": 8, "order": 3, "level": 2}, {"n": 8, "order": 5, "level": 3}, {"n": 7, "order": 3, "level": 1}]


def spectrum_with_one_more_index(n: int, order: int, level: int) -> dict[Any, int]:
    """The spectrum times √((n − l + 1) / (n − l)), which is wrong: it takes n − l + 1 indices to lie outside S."""
    factor = sympy.sqrt(sympy.Rational(n - level + 1, n - level))
    return {factor * value: multiplicity for value, multiplicity in kikuchi_spectrum(n, order, level).items()}


def degree_of_a_column(n: int, order: int, level: int) -> int:
    """C(l + 1, h + 1) C(n − l − 1, h), which as d is wrong: it counts the entries of a column."""
    return Dimensions.of(n, order, level).column_degree


def operator_and_votes_are_literal(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The operator is M, its transpose gives w = M'u, and the vote on i is the sum of u_S w_(S + i)."""
    values = integer_data(n, order, rng)
    u = integer_vector(n, level, rng)
    operator = est.kikuchi_operator(values, level, n=n, order=order)
    M = brute.kikuchi_matrix(brute.on_sets(n, order, values), n, level)
    w = M.T @ u
    yield equal(operator @ np.eye(operator.shape[1]), M)
    yield equal(operator.T @ u, w)
    literal_votes = brute.odd_votes(brute.on_sets(n, level, u), brute.on_sets(n, level + 1, w), n)
    yield equal(odd_votes(u, w, n, level), literal_votes)


def signal_has(n: int, order: int, level: int, *, spectrum: Spectrum, rng: np.random.Generator) -> Iterator[Comparison]:
    """For Y_U = x^U, the singular values of M are those of `spectrum`."""
    M = est.kikuchi_operator(brute.products(signs(n, rng), order), level, n=n, order=order)
    singular_values = brute.with_multiplicity(spectrum(n, order, level))
    top, _ = M.top(rng)
    yield close(top, max(singular_values), tolerance=LANCZOS_TOLERANCE)
    yield close(np.sort(np.linalg.svd(M.toarray(), compute_uv=False)), singular_values)


def products_are_singular(
    n: int, order: int, level: int, *, d: Count, rng: np.random.Generator
) -> Iterator[Comparison]:
    """For Y_U = x^U, M takes the x^T to d x^S, M' takes those to d' x^T, and the votes have the signs of x."""
    x = signs(n, rng)
    M = est.kikuchi_operator(brute.products(x, order), level, n=n, order=order)
    u, w = brute.products(x, level), brute.products(x, level + 1)
    yield equal(M @ w, d(n, order, level) * u)
    yield equal(M.T @ u, Dimensions.of(n, order, level).column_degree * w)
    yield equal(np.sign(odd_votes(u, M.T @ u, n, level)), x)


# The threshold, at the lowest level. MM' is near d I under noise, and a spike shows once it outweighs what is left.
LISTED = [{"n": 4, "order": 3}, {"n": 5, "order": 3}, {"n": 6, "order": 5}]  # at most 1024 tensors of signs
WRITTEN_OUT = [{"n": 9, "order": 3}, {"n": 9, "order": 5}]  # large enough for two sets S to be disjoint from a T
FOLLOWED_ORDERS = (3, 5, 7)
SAMPLED_SHAPES = [(16, 3), (10, 5)]  # (n, p)
LARGE_N = 48  # at order 3. There n^(1/4) = 2.6 takes either strength below well across the threshold
WEAK, STRONG = 0.6, 2.2  # multiples of the threshold


def spread_is_the_mean_over_signs(n: int, order: int) -> Comparison:
    """Over all Y_U = ±1, the mean of ‖MM' − d I‖² / rows, in the Frobenius norm, is ρ²."""
    level = order // 2
    matrices, chances = every_noise_matrix(n, order, level, law=est.Rademacher())
    rows = comb(n, level)
    rests = matrices @ matrices.transpose(0, 2, 1) - kikuchi_degree(n, order, level) * np.eye(rows)
    return close(chances @ (rests**2).sum(axis=(1, 2)) / rows, float(noise_spread(n, order) ** 2))


def signal_meets_the_spread(n: int, order: int) -> Comparison:
    """At the threshold, the signal's top singular value is √ρ, with ρ² counted from the columns that two rows share."""
    pattern = brute.kikuchi_matrix(dict.fromkeys(brute.sets(n, order), 1), n, level=order // 2)
    shared_columns = pattern @ pattern.T
    spread = np.sqrt((shared_columns.sum() - shared_columns.trace()) / len(pattern))
    top, _ = brute.top_of(float(odd_threshold(n, order)) * pattern, order)
    return close(top**2, spread)


def threshold_has_the_spectral_exponent() -> Iterator[Evidence]:
    """The threshold is n^(−p/4 + o(1)), as at even orders."""
    yield exhaustive("The spread of MM' over all ±1 data", LISTED, spread_is_the_mean_over_signs)
    yield exhaustive("At the threshold the signal meets that spread", WRITTEN_OUT, signal_meets_the_spread)
    for p in FOLLOWED_ORDERS:
        exponent = partial(exponent_of, threshold=odd_threshold, order=p)
        yield exponent_tends_to(f"The threshold's exponent at p = {p}", exponent, spectral_exponent(p))
    exponent = partial(exponent_of, threshold=odd_threshold, order=3)
    yield control(exponent_tends_to("It is −(p − 1)/4, at p = 3", exponent, spectral_exponent(3) + QUARTER))
    yield control(exponent_tends_to("It is −(p + 1)/4, at p = 3", exponent, spectral_exponent(3) - QUARTER))


def brackets_the_threshold(runs: Runs, rng: np.random.Generator) -> Iterator[Evidence]:
    """The method succeeds somewhat above the threshold, and fails somewhat below it."""
    threshold = float(odd_threshold(runs.n, runs.order))
    yield runs.succeed(f"Success at {STRONG} times the threshold", STRONG * threshold, rng)
    yield runs.fail(f"Failure at {WEAK} times the threshold", WEAK * threshold, rng)


def sampled_thresholds(trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The method turns at that threshold, and not at one whose exponent is off by 1/4. A higher level does as well."""
    for n, order in SAMPLED_SHAPES:
        yield from brackets_the_threshold(Runs(method("kikuchi", level=order // 2), n, order, trials), rng)
    n, order = SAMPLED_SHAPES[0]
    for noise in LIGHT_NOISES:
        runs = Runs(method("kikuchi", level=2), n, order, trials, noise)
        yield runs.succeed(f"Success of level 2 at {STRONG} times it", STRONG * float(odd_threshold(n, order)), rng)

    large = Runs(method("kikuchi", level=1), LARGE_N, order, trials)
    yield from brackets_the_threshold(large, rng)
    threshold = float(odd_threshold(LARGE_N, order))
    yield control(large.succeed("The threshold is n^(1/4) lower", STRONG * threshold / LARGE_N**QUARTER, rng))
    yield control(large.fail("The threshold is n^(1/4) higher", WEAK * threshold * LARGE_N**QUARTER, rng))


@slide(
    "kikuchi-odd-order",
    title="Odd orders",
    location="“Our Contributions”, which names the result and prints none of it",
    statement=r"""For odd $p$, let $M$ have rows at level $\ell$ and columns at level $\ell + 1$. The signal takes the
    products $x^T$ to $\lambda d \, x^S$, and these are its top singular vectors. With $u$ the top left singular vector
    and $w = M^\top u$, the sum of $u_S w_{S+i}$ over the sets without $i$ estimates $x_i$, sign included. At the lowest
    level, the signal's eigenvalue in $M M^\top$ passes the spread of the noise's when $\lambda$ is of order
    $n^{-p/4}$.""",
    hypotheses=r"$p$ is odd, $n > p$, $h = (p-1)/2 \le \ell < n - h$ and $d = \binom{\ell}{h} \binom{n-\ell}{h+1}$.",
    finite_form=r"""The operator, its transpose, its singular values and the votes, at every level. Recovery is exact
    without noise, from $n = p + 1$ on. The spread is the root mean square eigenvalue of $M M^\top - d I$ for $\pm 1$
    noise, and is known exactly. The exponent of the threshold that it gives is followed in $n$, and recovery is sampled
    on both sides of that threshold.""",
    depends=["kikuchi-matrix", "kikuchi-signal"],
    asymptotic=True,
    printed=False,
    full={"n": (5, 6, 7, 8, 9, 10), "order": (3, 5, 7), "trials": 200},
    most={"n": 12, "order": 11, "trials": 10_000},
)
def odd_order(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6, 7), order: tuple[int, ...] = (3, 5), trials: int = 40
) -> Iterator[object]:
    yield from odd_orders_are_proved()
    cases = n_above_p(odd_levels(n, order))
    yield exhaustive("The operator and the votes", cases, partial(operator_and_votes_are_literal, rng=rng))
    singular = partial(products_are_singular, rng=rng)
    yield exhaustive("The products are singular vectors of the signal", cases, partial(singular, d=kikuchi_degree))
    yield control(exhaustive("d counts the entries of a column", cases, partial(singular, d=degree_of_a_column)))
    signal = partial(signal_has, rng=rng)
    yield exhaustive("The signal's singular values", cases, partial(signal, spectrum=kikuchi_spectrum))
    one_more = partial(signal, spectrum=spectrum_with_one_more_index)
    yield control(exhaustive("They are √((n − ℓ + 1)/(n − ℓ)) times as large", cases, one_more))

    yield exhaustive("The method takes these votes", LITERAL, partial(method_is_literal, rng=rng))
    noiseless = n_above_p(odd_levels(**NOISELESS))
    yield exhaustive("Without noise, every level finds the spike", noiseless, partial(finds_the_spike, rng=rng))
    yield from threshold_has_the_spectral_exponent()
    yield from sampled_thresholds(trials, rng)
    yield Untested(
        what=r"How the threshold falls with $\ell$ at odd orders",
        because=r"""The matrix Chernoff bound gives only $n^{-(p-1)/4}$ for this matrix, and the levels that can be run
        are too few to show a power of $\ell$.""",
    )
