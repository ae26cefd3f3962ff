"""Odd orders and XOR, which the slides only name. The statements follow Wein, El Alaoui and Moore from memory."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import comb, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.kikuchi import Clauses, odd_votes, refute
from verify.harness import Comparison, Table, at_most, close, control, equal, exhaustive, mean_above
from verify.kikuchi import kikuchi_degree, kikuchi_spectrum
from verify.trials import method

from .support import brute
from .support.draws import integer_data, integer_vector, signs
from .support.runs import finds_the_spike, overlaps_of, spiked_model
from .support.setting import LANCZOS_TOLERANCE, MOSTLY, even_levels, n_above_p, odd_levels, slide

Spectrum = Callable[[int, int, int], Mapping[Any, int]]  # (n, order, level) -> {singular value: multiplicity}

NOISELESS = {"n": [4, 6, 7], "order": [3, 5]}  # each order from n = p + 1 on
SAMPLED = [(16, 3, 2), (9, 5, 3)]  # (n, p, l): one level above the lowest, with about a hundred rows
GOOD_OVERLAP = 0.7  # as for even orders


def spectrum_as_for_even_orders(n: int, order: int, level: int) -> dict[int, int]:
    """A top singular value of d, which is wrong: the two sides of M differ in size."""
    return {kikuchi_degree(n, order, level): 1}


def sampled_strength(n: int, order: int, level: int) -> float:
    """λ = 8 / √d."""
    return 8 / sqrt(kikuchi_degree(n, order, level))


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
    """For Y_U = x^U, M has this `spectrum`, takes the x^T to d x^S, and the votes have the signs of x."""
    x = signs(n, rng)
    M = est.kikuchi_operator(brute.products(x, order), level, n=n, order=order)
    singular_values = brute.with_multiplicity(spectrum(n, order, level))
    top, _ = M.top(rng)
    yield close(top, max(singular_values), tolerance=LANCZOS_TOLERANCE)
    yield close(np.sort(np.linalg.svd(M.toarray(), compute_uv=False)), singular_values)

    u = brute.products(x, level)
    yield equal(M @ brute.products(x, level + 1), kikuchi_degree(n, order, level) * u)
    yield equal(np.sign(odd_votes(u, M.T @ u, n, level)), x)


@slide(
    "kikuchi-odd-order",
    title="Odd orders",
    location="“Our Contributions”",
    statement=r"""For odd $p$, let $M$ have rows at level $\ell$ and columns at level $\ell + 1$. The signal takes the
    products $x^T$ to $\lambda d \, x^S$, and these are its top singular vectors. With $u$ the top left singular vector
    and $w = M^\top u$, the sum of $u_S w_{S+i}$ over the sets without $i$ estimates $x_i$, sign included.""",
    hypotheses=r"$p$ is odd, $n > p$, $h = (p-1)/2 \le \ell < n - h$ and $d = \binom{\ell}{h} \binom{n-\ell}{h+1}$.",
    finite_form=r"""The operator, its transpose, its singular values and the votes, at every level. Recovery is exact
    without noise, from $n = p + 1$ on, and is sampled at $\lambda = 8 / \sqrt{d}$.""",
    depends=["kikuchi-matrix", "kikuchi-signal"],
    printed=False,
    full={"n": (5, 6, 7, 8, 9, 10), "order": (3, 5, 7), "trials": 200},
    most={"n": 12, "order": 11, "trials": 10_000},
)
def odd_order(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6, 7), order: tuple[int, ...] = (3, 5), trials: int = 40
) -> Iterator[object]:
    cases = n_above_p(odd_levels(n, order))
    yield exhaustive("The operator and the votes", cases, partial(operator_and_votes_are_literal, rng=rng))
    signal = partial(signal_has, spectrum=kikuchi_spectrum, rng=rng)
    yield exhaustive("The signal's singular values and vectors", cases, signal)
    as_if_square = partial(signal_has, spectrum=spectrum_as_for_even_orders, rng=rng)
    yield control(exhaustive("The top singular value is λd, as for even orders", cases, as_if_square))
    noiseless = n_above_p(odd_levels(**NOISELESS))
    yield exhaustive("Without noise, every level finds the spike", noiseless, partial(finds_the_spike, rng=rng))
    for size, p, level in SAMPLED:
        model = spiked_model(size, p, lam=sampled_strength(size, p, level))
        found = overlaps_of(method("kikuchi", level=level), model, trials=trials, rng=rng)
        yield mean_above(f"The overlap at n = {size}, p = {p}, level {level}", found, GOOD_OVERLAP)


KINDS = ("complete", "planted", "random")  # of formulas; the bound is tight on complete ones
CLAUSES_PER_VARIABLE = 12  # so many that sets repeat, and their signs add or cancel
ROUNDING = 1e-4  # added before rounding down to whole clauses, since a tight bound may fall a hair short in floats
DENSE = {"n": 12, "order": 4, "clauses": 300}  # dense enough to refute, and small enough to list all assignments
DENSE_LEVEL = 3  # one above the lowest
DENSE_FORMULAS = 30  # enough to show a majority with confidence 99.9%
TABLE_LEVELS = (2, 3, 4, 5)


def satisfiable_bound(m: int, norm: float, *, n: int, k: int, d: int) -> float:
    """m/2 + C(n, k) ‖M‖ / 2d."""
    return m / 2 + comb(n, k) * norm / (2 * d)


def bound_with_4d(m: int, norm: float, *, n: int, k: int, d: int) -> float:
    """m/2 + C(n, k) ‖M‖ / 4d, which is wrong."""
    return m / 2 + comb(n, k) * norm / (4 * d)


def random_formula(n: int, order: int, clauses: int, *, rng: np.random.Generator) -> Clauses:
    """Clauses on independent uniform sets, with independent uniform signs."""
    sets = rng.choice(np.array(brute.sets(n, order)), clauses)
    return Clauses(sets, signs(clauses, rng), n)


def formula_of_kind(kind: str, n: int, order: int, *, rng: np.random.Generator) -> Clauses:
    """A random formula, or one that a hidden x satisfies: on random sets if planted, and on every set if complete."""
    x = np.array(signs(n, rng))
    if kind == "random":
        return random_formula(n, order, clauses=CLAUSES_PER_VARIABLE * n, rng=rng)
    sets = np.array(brute.sets(n, order))
    if kind == "planted":
        sets = rng.choice(sets, CLAUSES_PER_VARIABLE * n)
    return Clauses(sets, x[sets].prod(axis=1), n)


def optimum(formula: Clauses) -> int:
    """The most clauses that one of the 2^n assignments satisfies: (m + the largest sum of sign · x^U) / 2."""
    m = len(formula.values)
    return int(m + brute.best_score(formula.variables, formula.values, formula.n)) // 2


def certificate_lies_between(
    n: int, order: int, level: int, kind: str, *, bound: Callable[..., float], rng: np.random.Generator
) -> Iterator[Comparison]:
    """The number of clauses that `refute` certifies is at least the optimum, and at most the `bound`."""
    formula = formula_of_kind(kind, n, order, rng=rng)
    Y = dict.fromkeys(brute.sets(n, order), 0)
    for U, sign in zip(formula.variables.tolist(), formula.values, strict=True):
        Y[tuple(U)] += sign
    norm = float(np.linalg.norm(brute.kikuchi_matrix(Y, n, level), ord=2))
    most = bound(len(formula.values), norm, n=n, k=order, d=kikuchi_degree(n, order, level))

    certified = refute(formula, level, rng).satisfiable
    yield at_most(optimum(formula), certified)
    yield at_most(certified, int(most + ROUNDING))


def certificates_table(formula: Clauses, rng: np.random.Generator) -> Table:
    """What each level certifies of one formula, beside the optimum."""
    rows = [[f"level {level}", refute(formula, level, rng).satisfiable] for level in TABLE_LEVELS]
    rows.append(["the optimum", optimum(formula)])
    return Table("One such formula", ["bound", "satisfiable clauses"], rows)


@slide(
    "kikuchi-xor",
    title="Refuting XOR formulas",
    location="“Our Contributions”",
    statement=r"""Let $Y_U$ be the sum of the signs of the clauses on $U$. No assignment satisfies more than
    $m/2 + \binom{n}{k} \|M\| / 2d$ of the $m$ clauses.""",
    hypotheses=r"Each clause has $k$ distinct variables, $k$ is even and $k/2 \le \ell \le n - k/2$.",
    finite_form=r"""Against the best of all $2^n$ assignments, on random, planted and complete formulas. The certificate
    of refute, which uses a proved upper bound on the top eigenvalue, must lie between the two.""",
    depends=["kikuchi-signal"],
    printed=False,
    full={"n": (6, 8, 10, 12), "order": (2, 4, 6)},
    most={"n": 12, "order": 12},
)
def xor(rng: np.random.Generator, n: tuple[int, ...] = (6, 8), order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    cases = [case | {"kind": kind} for case in even_levels(n, order) for kind in KINDS]
    between = partial(certificate_lies_between, rng=rng)
    yield exhaustive("Optimum ≤ certificate ≤ bound", cases, partial(between, bound=satisfiable_bound))
    yield control(exhaustive("4d in place of 2d", cases, partial(between, bound=bound_with_4d)))

    dense = [random_formula(**DENSE, rng=rng) for _ in range(DENSE_FORMULAS)]
    refuted = np.array([refute(formula, DENSE_LEVEL, rng).refuted for formula in dense])
    yield mean_above("Random 4-XOR formulas are refuted (n = 12, m = 300, level 3)", refuted, MOSTLY)
    yield certificates_table(dense[0], rng)
