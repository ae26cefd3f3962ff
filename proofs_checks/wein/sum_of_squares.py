"""The sum-of-squares relaxation, which the slides only name."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import comb
from typing import Any

import numpy as np

import estimators as est
from verify.harness import Comparison, Evidence, at_most, close, control, exhaustive, grid
from verify.trials import method

from .support import brute
from .support.draws import gaussian_data, signs
from .support.runs import GAUSSIAN, LIGHT_NOISES, Runs
from .support.setting import slide

DECIMALS = 2  # to which the solver's bound is read; its later digits depend on where it stopped
WITHIN_ONE_PERCENT = 1.01  # the finite form's allowance for the solver
CERTIFIED_ORDERS = (2, 4)  # those that have a symmetric Kikuchi matrix at level 2
EXACTNESS = 0.01  # the solver's relative error that still counts as exact; a degree too low is off by a quarter
FRUSTRATION = -1.7  # every Y_ij of a frustrated clique; any negative number
CLIQUES = [{"n": 3}, {"n": 5}]
FULL_DEGREE_CASES = list(grid(n=[5], order=[2, 3, 4]))  # small enough for degree 2n
CARELESS = list(grid(n=[6], order=[2, 3, 4, 5], tolerance=[0.01, 0.1]))  # at these the solver stops far too early
SAMPLED_N = 8  # small, since each trial solves a semidefinite program
STRONG_SNR = 6  # λ n^(p/4), from the finite form
CONTROL_REPEATS = 3  # multiplies the trials of the control, since at this n a guess succeeds now and then
ROUGH_SOS = partial(method, "sos", tolerance=1e-2)  # a direction needs less accuracy than a bound


def relaxation(Y: brute.Data, n: int, **options: Any) -> float:
    """The solver's dual bound on the maximum of Σ_U Y_U x^U."""
    return est.recover(brute.full_tensor(Y, n), "sos", **options).diagnostics["upper_bound"]


def kikuchi_certificate(Y: brute.Data, n: int, order: int) -> float:
    """C(n, p) λ_max(M) / d, at level 2."""
    M = brute.kikuchi_matrix(Y, n, level=2)
    d = np.count_nonzero(M[0])
    return comb(n, order) * np.linalg.eigvalsh(M)[-1] / d


def relaxation_lies_between(n: int, order: int, lam: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The relaxation is at least the best of all 2^n vectors and, at even orders, at most the Kikuchi certificate."""
    tensor, _ = est.spiked_tensor(n, order, lam, symmetric=True, rng=rng)
    Y = {U: tensor[U] for U in brute.sets(n, order)}
    bound = round(relaxation(Y, n), DECIMALS)  # of degree 4, by default
    yield at_most(round(brute.best_score(Y.keys(), Y.values(), n), DECIMALS), bound)
    if order in CERTIFIED_ORDERS:
        yield at_most(bound, round(WITHIN_ONE_PERCENT * kikuchi_certificate(Y, n, order), DECIMALS))


def certificate_is_attained(n: int, order: int) -> Comparison:
    """If every Y_U is 1, the Kikuchi certificate is the maximum, C(n, p)."""
    return close(kikuchi_certificate(dict.fromkeys(brute.sets(n, order), 1), n, order), comb(n, order))


def bound_survives_a_careless_solver(n: int, order: int, tolerance: float, *, rng: np.random.Generator) -> bool:
    """The dual bound is at least the maximum however early the solver stops. Its digits depend on where that is."""
    Y = gaussian_data(n, order, rng)
    return bool(brute.best_score(Y.keys(), Y.values(), n) <= relaxation(Y, n, tolerance=tolerance))


def exact_at_full_degree(n: int, order: int, *, rng: np.random.Generator) -> Iterator[bool]:
    """At degree 2n pseudo-moments are moments, so both the value and the bound are the maximum."""
    Y = gaussian_data(n, order, rng)
    best = brute.best_score(Y.keys(), Y.values(), n)
    found = est.recover(brute.full_tensor(Y, n), "sos", degree=2 * n)
    yield found.diagnostics["converged"]
    yield close(found.diagnostics["value"], best, EXACTNESS).passed
    yield close(found.diagnostics["upper_bound"], best, EXACTNESS).passed


def solution_is_a_clear_maximizer(n: int, order: int, *, rng: np.random.Generator) -> bool:
    """If every Y_U has the sign of x^U and a size from 1 to 2, the relaxation's solution is x itself."""
    x = signs(n, rng)
    Y = brute.on_sets(n, order, brute.products(x, order) * rng.uniform(1, 2, comb(n, order)))
    return bool(est.overlap(est.recover(brute.full_tensor(Y, n), "sos"), x) > 1 - EXACTNESS)


def frustrated_bound(n: int, degree: int | None) -> float:
    """The relaxation for Y_ij = −w, in units of w. Then Σ Y_ij x_i x_j = (n − (Σ x_i)²) / 2."""
    Y = dict.fromkeys(brute.sets(n, 2), FRUSTRATION)
    return round(relaxation(Y, n, degree=degree) / -FRUSTRATION, DECIMALS)


def degree_above_n_is_exact(n: int) -> Comparison:
    """For odd n, degree n + 1 proves (Σ x_i)² ≥ 1, and so finds the maximum (n − 1) / 2."""
    return close(frustrated_bound(n, degree=n + 1), (n - 1) / 2, EXACTNESS)


def degree_below_n_is_exact(n: int) -> Comparison:
    """Degree n − 1 finds that maximum too, which is wrong."""
    return close(frustrated_bound(n, degree=n - 1), (n - 1) / 2, EXACTNESS)


def default_degree_proves_only_a_square(n: int) -> Comparison:
    """For odd n ≥ 5, degree 4 proves only (Σ x_i)² ≥ 0, which gives n / 2."""
    return close(frustrated_bound(n, degree=None), n / 2, EXACTNESS)


def sampled_recovery(orders: Sequence[int], *, trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The solution finds a strong spike: at each order under Gaussian noise, and at the highest under others too."""
    highest = max(orders)
    settings = [(p, GAUSSIAN) for p in orders if p < highest] + [(highest, noise) for noise in LIGHT_NOISES]
    for p, noise in settings:
        runs = Runs(ROUGH_SOS(symmetrize=p == 2), SAMPLED_N, p, trials, noise)  # only a matrix is not averaged unasked
        yield runs.succeed(f"Success at λ = {STRONG_SNR} n^(−p/4)", STRONG_SNR * SAMPLED_N ** (-p / 4), rng)
    runs = Runs(ROUGH_SOS(), SAMPLED_N, highest, CONTROL_REPEATS * trials)
    yield control(runs.succeed("Success at λ = n^(−p/4)", SAMPLED_N ** (-highest / 4), rng))


@slide(
    "sum-of-squares",
    title="The sum-of-squares relaxation",
    location="“Sum-of-Squares (SoS) Hierarchy” and “Algorithms for Tensor PCA”, which print no relaxation",
    statement=r"""The relaxation of degree 4 bounds the maximum of $\sum_U Y_U x^U$ over $\{\pm 1\}^n$ from above, and
    its solution recovers a strong spike.""",
    hypotheses="The degree is even and at least $p$.",
    finite_form=r"""The solver's dual bound against the best of all $2^n$ vectors, on noise and on spikes. For even $p$
    the relaxation's value is also within 1% of, or below, the Kikuchi certificate at level 2. The relaxation is exact
    at degree $2n$, and on an odd frustrated clique from degree $n + 1$ on. Recovery is sampled at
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
    yield exhaustive("That certificate is attained", grid(n=[7], order=CERTIFIED_ORDERS), certificate_is_attained)
    yield exhaustive(
        "The bound holds wherever the solver stops", CARELESS, partial(bound_survives_a_careless_solver, rng=rng)
    )
    yield exhaustive("Degree 2n is exact", FULL_DEGREE_CASES, partial(exact_at_full_degree, rng=rng))
    yield exhaustive("Consistent data give their x", FULL_DEGREE_CASES, partial(solution_is_a_clear_maximizer, rng=rng))
    yield exhaustive("Degree n + 1 is exact on a frustrated clique", CLIQUES, degree_above_n_is_exact)
    yield control(exhaustive("So is degree n − 1", CLIQUES[::-1], degree_below_n_is_exact))
    yield exhaustive("Degree 4 stops at n/2 there", grid(n=[5, 7]), default_degree_proves_only_a_square)
    yield from sampled_recovery(order, trials=trials, rng=rng)
