"""Refuting XOR formulas, which the slides only name. The statement follows Wein, El Alaoui and Moore from memory."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from fractions import Fraction
from functools import partial
from math import comb, exp, floor, pi, sqrt
from typing import Any

import mpmath
import numpy as np
import sympy
from scipy.special import eval_chebyt

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import Clauses, refute
from estimators.kikuchi.refutation import chebyshev_bound, cholesky_bound
from estimators.linalg.spectral import top_eigenpairs
from verify.harness import (
    Comparison,
    Evidence,
    Table,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    grid,
    mean_above,
    mean_below,
)
from verify.kikuchi import kikuchi_degree

from .signal_proofs import xor_bound_is_proved
from .support import brute
from .support.draws import signs
from .support.setting import FAILURE, LANCZOS_TOLERANCE, MOSTLY, even_levels, exponent_tends_to, slide
from .support.thresholds import level_at, log_binomial

KINDS = ("complete", "planted", "random", "cancelling")  # of formulas; the bound is tight on complete ones
CLAUSES_PER_VARIABLE = 12  # so many that sets repeat, and their signs add or cancel
ROUNDING = 1e-4  # added before rounding down to whole clauses, since a tight bound may fall a hair short in floats
TABLE_FORMULA = {"n": 12, "order": 4, "clauses": 300}  # dense enough to refute, and small enough to list all x
TABLE_LEVELS = (2, 3, 4, 5)


def satisfiable_bound(m: Any, top: Any, *, n: Any, k: Any, d: Any) -> Any:
    """m/2 + C(n, k) λ_max(M) / 2d."""
    return m / 2 + sympy.binomial(n, k) * top / (2 * d)


def smaller_bound(m: Any, top: Any, *, n: Any, k: Any, d: Any) -> Any:
    """m/2 + C(n, k) λ_max(M) / 2(d + 1), which is wrong."""
    return satisfiable_bound(m, top, n=n, k=k, d=d + 1)


def random_formula(n: int, order: int, clauses: int, *, rng: np.random.Generator) -> Clauses:
    """Clauses on independent uniform sets, with independent uniform signs."""
    shuffled_variables = rng.permuted(np.tile(np.arange(n), (clauses, 1)), axis=1)
    return Clauses(shuffled_variables[:, :order], signs(clauses, rng), n)


def formula_of_kind(kind: str, n: int, order: int, *, rng: np.random.Generator) -> Clauses:
    """A random formula, alone or beside its negation; or one that a hidden x satisfies, on random sets or on all."""
    random = random_formula(n, order, clauses=CLAUSES_PER_VARIABLE * n, rng=rng)
    if kind == "random":
        return random
    if kind == "cancelling":
        return Clauses(np.vstack([random.variables] * 2), np.concatenate([random.values, -random.values]), n)
    x = np.array(signs(n, rng))
    sets = random.variables if kind == "planted" else np.array(brute.sets(n, order))
    return Clauses(sets, x[sets].prod(axis=1), n)


def matrix_of(formula: Clauses, level: int) -> Array:
    """M, where Y_U is the sum of the signs of the clauses on U."""
    Y = dict.fromkeys(brute.sets(formula.n, formula.order), 0)
    for U, sign in zip(formula.variables.tolist(), formula.values, strict=True):
        Y[tuple(U)] += sign
    return brute.kikuchi_matrix(Y, formula.n, level)


def optimum(formula: Clauses) -> int:
    """The most clauses that one of the 2^n assignments satisfies."""
    every_x = np.array(list(brute.spikes(formula.n)), dtype=np.int8)
    is_satisfied = every_x[:, formula.variables].prod(axis=2) == formula.values
    return int(is_satisfied.sum(axis=1).max())


def bound_is_certified(
    n: int, order: int, level: int, kind: str, *, bound: Callable[..., float], rng: np.random.Generator
) -> Iterator[Comparison]:
    """The optimum is within the `bound`, equal to it for a complete formula, and `refute` proves just that bound."""
    formula = formula_of_kind(kind, n, order, rng=rng)
    m = len(formula.values)
    top = float(np.linalg.eigvalsh(matrix_of(formula, level))[-1])
    most = float(bound(m, top, n=n, k=order, d=kikuchi_degree(n, order, level)))
    yield at_most(optimum(formula), floor(most + ROUNDING))
    if kind == "complete":
        yield close(optimum(formula), most)

    certificate = refute(formula, level, rng)
    yield at_most(floor(min(most, m)), certificate.satisfiable)
    yield at_most(certificate.satisfiable, floor(min(most, m) + ROUNDING))
    yield close(certificate.eigenvalue_bound, top, LANCZOS_TOLERANCE)
    yield equal(certificate.refuted, certificate.satisfiable < m)
    yield equal(certificate.failure_probability, 0)


# An iteration only proposes the top eigenvalue, from below. Two devices turn any proposal into an upper bound.
PROPOSALS = list(grid(n=[8], order=[4], level=[3], share=[0.93, 0.9993]))  # each a share of the top eigenvalue
MARGIN_GROWTH = 10  # of Cholesky's margin, at each failed attempt
CHEBYSHEV_DEGREE = 250
CHEBYSHEV_WIDENING = 1.01  # of the lowest eigenvalue, which is only known roughly,
CHEBYSHEV_ROUGHNESS = 1e-3  # to this tolerance
CHEBYSHEV_FAILURE = 1e-5
CHEBYSHEV_EXCESS = 1.03  # the most by which the bound may pass the eigenvalue, at the default chance of failure
MANY_ROWS = [{"n": 15, "order": 2, "level": 5}]  # 3003 rows, just too many to factor


def cholesky_repairs(n: int, order: int, level: int, share: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The bound is at least the top eigenvalue, and adds to the proposal at most ten times its shortfall."""
    formula = formula_of_kind("random", n, order, rng=rng)
    top = float(np.linalg.eigvalsh(matrix_of(formula, level))[-1])
    proposal = share * top
    t = cholesky_bound(est.kikuchi_operator(formula, level), proposal)
    yield at_most(top, t)
    yield at_most(t - proposal, MARGIN_GROWTH * (top - proposal))


def chebyshev_repairs(n: int, order: int, level: int, share: float, *, rng: np.random.Generator) -> Comparison:
    """The bound t solves q(t) · failure · √(π/2) = ‖q(M) g‖, where q is Chebyshev's polynomial up to the proposal."""
    formula = formula_of_kind("random", n, order, rng=rng)
    M = est.kikuchi_operator(formula, level)
    eigenvalues, vectors = np.linalg.eigh(matrix_of(formula, level))
    proposal = share * eigenvalues[-1]
    t = chebyshev_bound(M, proposal, CHEBYSHEV_FAILURE, deepcopy(rng))

    negated, _ = top_eigenpairs(-M, rng=rng, tol=CHEBYSHEV_ROUGHNESS)  # the same random numbers, in the same order
    g = rng.standard_normal(len(eigenvalues))
    to_unit_interval = np.polynomial.Polynomial([0, 1], domain=[-CHEBYSHEV_WIDENING * negated[0], proposal])
    q_at_eigenvalues = eval_chebyt(CHEBYSHEV_DEGREE, to_unit_interval(eigenvalues))
    q_at_t = eval_chebyt(CHEBYSHEV_DEGREE, to_unit_interval(t))
    growth = np.linalg.norm(q_at_eigenvalues * (g @ vectors))
    return close(np.log(q_at_t * CHEBYSHEV_FAILURE * sqrt(pi / 2)), np.log(growth), scale=1)


def large_matrix_is_bounded(n: int, order: int, level: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """A complete formula has the top eigenvalue d. Without factoring, `refute` bounds it within 3%, and says so."""
    certificate = refute(formula_of_kind("complete", n, order, rng=rng), level, rng, failure=CHEBYSHEV_FAILURE)
    d = kikuchi_degree(n, order, level)
    yield equal(certificate.failure_probability, CHEBYSHEV_FAILURE)
    yield Comparison(d <= certificate.eigenvalue_bound <= CHEBYSHEV_EXCESS * d)


# How many random clauses can be refuted. The bound is below m once λ_max(M) < Δ = m d / C(n, k), the clauses of a row.
REGIMES = [(4, Fraction(0)), (4, Fraction(1, 2)), (4, Fraction(1)), (6, Fraction(1, 3))]  # (k, δ), for l = n^δ
INVERTED = list(grid(n=[11, 30], order=[4, 6], level=[3, 5]))
SMALL_N, LARGE_N = 10, 32  # at k = 4 and level 2; from one to the other, n^(1/2) nearly doubles
SPARSE, DENSE = 0.24, 0.48  # m / n², on the two sides of the threshold; the slides give no constant
FORMULAS = {SMALL_N: 60, LARGE_N: 20}  # enough to show a majority; the threshold is sharper at the larger size


def enough_clauses(n: int, order: int, level: int) -> mpmath.mpf:
    """The m at which C(n, l) exp(−3Δ/8), the matrix Bernstein bound on P(λ_max(M) ≥ Δ), equals 0.2."""
    clauses_in_a_row = 8 * (log_binomial(n, level) - mpmath.log(FAILURE)) / 3
    return clauses_in_a_row * mpmath.exp(log_binomial(n, order)) / kikuchi_degree(n, order, level)


def bernstein_is_inverted(n: int, order: int, level: int) -> Comparison:
    """With that m, N exp(−(t²/2) / (σ² + t/3)) is 0.2 at t = σ² = Δ. Each clause adds a matrix of norm 1."""
    Delta = float(enough_clauses(n, order, level)) * kikuchi_degree(n, order, level) / comb(n, order)
    return close(comb(n, level) * exp(-(Delta**2 / 2) / (Delta + Delta / 3)), FAILURE)


def clauses_exponent(digits: int, *, order: int, delta: Fraction) -> mpmath.mpf:
    """log m / log n at n = 10^digits, for `enough_clauses` at l = n^δ."""
    level = level_at(digits, order=order, delta=delta)
    return mpmath.log10(enough_clauses(10**digits, order, level)) / digits


def stated_exponent(order: int, delta: Fraction) -> Fraction:
    """k/2 + δ (1 − k/2)."""
    return Fraction(order, 2) + delta * (1 - Fraction(order, 2))


def clauses_have_their_exponent() -> Iterator[Evidence]:
    """n^(k/2) l^(1 − k/2) clauses are enough, up to n^o(1), and the bound gives no other exponent."""
    yield exhaustive("The clauses that Bernstein's bound asks for", INVERTED, bernstein_is_inverted)
    for k, delta in REGIMES:
        exponent = partial(clauses_exponent, order=k, delta=delta)
        yield exponent_tends_to(f"Their exponent for k = {k}, δ = {delta}", exponent, stated_exponent(k, delta))
    half = Fraction(1, 2)
    exponent = partial(clauses_exponent, order=4, delta=half)
    yield control(exponent_tends_to("n has the power (k − 1)/2", exponent, stated_exponent(4, half) - half))
    yield control(exponent_tends_to("ℓ has the power (1 − k)/2", exponent, stated_exponent(4, half) - half * half))


def refutations(n: int, clauses: float, rng: np.random.Generator) -> Array:
    """Whether level 2 refutes a random 4-XOR formula, for each of several."""
    formulas = (random_formula(n, order=4, clauses=round(clauses), rng=rng) for _ in range(FORMULAS[n]))
    return np.array([refute(formula, level=2, rng=rng).refuted for formula in formulas])


def sampled_thresholds(rng: np.random.Generator) -> Iterator[Evidence]:
    """At both sizes refutation sets in between the same multiples of n², which neither n^(3/2) nor n^(5/2) does."""
    for n in (SMALL_N, LARGE_N):
        yield mean_above(f"Refuted at n = {n}, k = 4, m = {DENSE} n²", refutations(n, DENSE * n**2, rng), MOSTLY)
        yield mean_below(f"Not at n = {n}, m = {SPARSE} n²", refutations(n, SPARSE * n**2, rng), MOSTLY)
    half_power = sqrt(LARGE_N / SMALL_N)
    fewer = refutations(LARGE_N, DENSE * LARGE_N**2 / half_power, rng)
    yield control(
        mean_above(
            f"From n = {SMALL_N} to {LARGE_N}, m need grow only like n^(3/2)", fewer, MOSTLY, called="the share refuted"
        )
    )
    more = refutations(LARGE_N, SPARSE * LARGE_N**2 * half_power, rng)
    title = f"From n = {SMALL_N} to {LARGE_N}, m must grow like n^(5/2)"
    yield control(mean_below(title, more, MOSTLY, called="the share refuted"))


def certificates_table(formula: Clauses, rng: np.random.Generator) -> Table:
    """What each level certifies of one formula, beside the optimum."""
    rows = [[f"level {level}", refute(formula, level, rng).satisfiable] for level in TABLE_LEVELS]
    rows.append(["the optimum", optimum(formula)])
    return Table("A random 4-XOR formula with n = 12 and m = 300", ["bound", "satisfiable clauses"], rows)


@slide(
    "kikuchi-xor",
    title="Refuting XOR formulas",
    location="“Our Contributions”, which names the result and prints none of it",
    statement=r"""Let $Y_U$ be the sum of the signs of the clauses on $U$. No assignment satisfies more than
    $m/2 + \binom{n}{k} \lambda_{\max}(M) / 2d$ of the $m$ clauses, and so neither with $\|M\|$ in place of the
    eigenvalue. This refutes a random formula once $m$ reaches $n^{k/2 + o(1)} \ell^{1 - k/2}$.""",
    hypotheses=r"Each clause has $k$ distinct variables, $k$ is even and $k/2 \le \ell \le n - k/2$.",
    finite_form=r"""Against the best of all $2^n$ assignments, on four kinds of formula; complete ones attain the bound.
    The certificate of refute must be that bound, and its two ways to bound the eigenvalue must repair a proposal that
    is too low. The exponent of the $m$ that the matrix Bernstein bound asks for is followed in $n$, for
    $\ell = n^\delta$ up to $n/2$, and refutation is sampled on both sides of its threshold at two sizes.""",
    depends=["kikuchi-signal"],
    asymptotic=True,
    printed=False,
    full={"n": (6, 8, 10, 12), "order": (2, 4, 6)},
    most={"n": 12, "order": 12},
)
def xor(rng: np.random.Generator, n: tuple[int, ...] = (6, 8), order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    yield from xor_bound_is_proved(satisfiable_bound, wrong=smaller_bound)
    cases = [case | {"kind": kind} for case in even_levels(n, order) for kind in KINDS]
    certified = partial(bound_is_certified, rng=rng)
    yield exhaustive("Optimum ≤ bound = certificate", cases, partial(certified, bound=satisfiable_bound))
    yield control(exhaustive("d + 1 in place of d", cases, partial(certified, bound=smaller_bound)))
    yield exhaustive("The eigenvalue bound by Cholesky", PROPOSALS, partial(cholesky_repairs, rng=rng))
    yield exhaustive("The eigenvalue bound by Chebyshev", PROPOSALS, partial(chebyshev_repairs, rng=rng))
    yield exhaustive("Beyond 3000 rows", MANY_ROWS, partial(large_matrix_is_bounded, rng=rng))

    yield from clauses_have_their_exponent()
    yield from sampled_thresholds(rng)
    yield certificates_table(random_formula(**TABLE_FORMULA, rng=rng), rng)
