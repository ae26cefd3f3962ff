import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import estimators as est
from estimators.detection.kikuchi import kikuchi as kikuchi_test
from estimators.kikuchi import Clauses, kikuchi_operator, odd_votes, refute, voting_matrix
from estimators.kikuchi.refutation import chebyshev_bound, cholesky_bound
from estimators.kikuchi.subsets import subsets
from proofs_checks.wein.support import brute

CASES = [
    (n, order, level)
    for order in range(2, 7)
    for n in (order, order + 1, 8)
    for level in range(order // 2, n - (order + 1) // 2 + 1)
]
ROUTES = {
    "tensor": lambda Y, n, level: kikuchi_operator(brute.full_tensor(Y, n), level),
    "values": lambda Y, n, level: kikuchi_operator(list(Y.values()), level, n=n, order=len(next(iter(Y)))),
    "clauses": lambda Y, n, level: kikuchi_operator(Clauses([U[::-1] for U in Y], list(Y.values()), n), level),
    "slices": lambda Y, n, level: kikuchi_operator(brute.full_tensor(Y, n), level, memory=5000),
}


def random_formula(n, k, m, rng):
    return Clauses([rng.choice(n, k, replace=False) for _ in range(m)], rng.choice([-1, 1], m), n)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("n", "order", "level"), CASES)
def test_every_route_is_the_literal_matrix(route, n, order, level):
    rng = np.random.default_rng(0)
    Y = brute.on_sets(n, order, rng.integers(-99, 100, comb(n, order)))
    M, literal = ROUTES[route](Y, n, level), brute.kikuchi_matrix(Y, n, level)
    X, U = rng.integers(-9, 10, (M.shape[1], 3)), rng.integers(-9, 10, (3, M.shape[0])).T
    np.testing.assert_array_equal(M @ X, literal @ X)
    np.testing.assert_array_equal(M @ X[:, 0], literal @ X[:, 0])
    np.testing.assert_array_equal(M.T @ U, literal.T @ U)
    np.testing.assert_array_equal(M.rmatvec(U[:, 0]), literal.T @ U[:, 0])


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(2, 5), st.integers(0, 4), st.integers(1, 12), st.integers(1, 10**4), st.data())
def test_sparse_and_repeated_clauses_add_up(order, spare, m, memory, data):
    n = order + spare
    level = data.draw(st.integers(order // 2, order // 2 + spare))
    formula = random_formula(n, order, m, np.random.default_rng(memory))
    Y = dict.fromkeys(brute.sets(n, order), 0)
    for U, value in zip(formula.variables.tolist(), formula.values, strict=True):
        Y[tuple(U)] += value
    M = kikuchi_operator(formula, level, memory=memory)
    np.testing.assert_array_equal(M.toarray(), brute.kikuchi_matrix(Y, n, level))


def test_one_operator_serves_several_threads():
    M = kikuchi_operator(np.ones(comb(14, 4)), 4, n=14, order=4)
    with ThreadPoolExecutor(4) as pool:
        products = pool.map(lambda k: M @ np.full(M.shape[1], k), range(100))
    assert all((product == k * M.degree).all() for k, product in enumerate(products))


def test_a_huge_entry_touches_only_its_own_rows():
    rng = np.random.default_rng(0)
    values = rng.standard_normal(70)
    values[5] = 1e200
    v = rng.standard_normal(56)
    expected = brute.kikuchi_matrix(brute.on_sets(8, 4, values), 8, 3) @ v
    np.testing.assert_allclose(kikuchi_operator(values, 3, n=8, order=4) @ v, expected, rtol=1e-11)


def test_complex_vectors_and_repeated_indices():
    T, _ = est.spiked_tensor(6, 4, 1.0, symmetric=True)
    literal = brute.kikuchi_matrix({U: T[U] for U in brute.sets(6, 4)}, 6, 3)
    v = np.arange(20) * (1 + 2j)
    np.testing.assert_allclose(kikuchi_operator(T, 3) @ v, literal @ v)


def test_subsets_come_in_the_order_of_itertools():
    for n, size in [(1, 1), (5, 0), (6, 3), (70, 68)]:
        assert subsets(n, size).tolist() == [list(S) for S in combinations(range(n), size)]


def test_a_high_level_costs_what_its_complement_does():
    values = np.ones(comb(70, 2))
    high = kikuchi_operator(values, 68, n=70, order=2)
    assert high.flops == kikuchi_operator(values, 2, n=70, order=2).flops
    assert (high @ np.ones(high.shape[1]) == 2 * 68).all()


def test_few_clauses_on_many_variables_cost_their_nonzeros():
    M = kikuchi_operator(random_formula(1000, 4, 50, np.random.default_rng(0)), 2)
    assert M.flops == 2 * 6 * 50
    assert np.abs(M @ np.ones(M.shape[1])).sum() == 6 * 50


def test_the_memory_cap_holds():
    values, v = np.ones(comb(24, 4)), np.ones(comb(24, 5))
    M = kikuchi_operator(values, 5, n=24, order=4, memory=2**19)
    M @ v
    tracemalloc.start()
    product = M @ v
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**19 + 3 * v.nbytes
    assert (product == M.degree).all()


@pytest.mark.parametrize(("n", "level"), [(2, 1), (6, 1), (7, 3), (7, 6)])
def test_votes_are_the_literal_sums(n, level):
    rng = np.random.default_rng(0)
    u, w = rng.integers(-9, 10, comb(n, level)), rng.integers(-9, 10, comb(n, level + 1))
    on_u, on_w = brute.on_sets(n, level, u), brute.on_sets(n, level + 1, w)
    np.testing.assert_array_equal(voting_matrix(u, n, level), brute.voting_matrix(on_u, n))
    np.testing.assert_array_equal(odd_votes(u, w, n, level), brute.odd_votes(on_u, on_w, n))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("order", [3, 4])
def test_top_is_the_largest_eigenvalue_or_singular_value(order, scale):
    values = np.random.default_rng(0).standard_normal(comb(9, order)) - 1  # the largest in magnitude is negative
    literal = brute.kikuchi_matrix(brute.on_sets(9, order, values), 9, 3)
    expected = np.linalg.norm(literal, 2) if order % 2 else np.linalg.eigvalsh(literal)[-1]
    assert kikuchi_operator(values * scale, 3, n=9, order=order).top()[0] / scale == pytest.approx(expected)


@pytest.mark.parametrize(
    ("k", "m", "level"), [(2, 30, 1), (2, 30, 3), (4, 1, 2), (4, 200, 2), (4, 200, 4), (6, 150, 3)]
)
def test_the_certificate_bounds_the_optimum(k, m, level):
    formula = random_formula(9, k, m, np.random.default_rng(m))
    certificate = refute(formula, level)
    assert (m + brute.best_score(formula.variables, formula.values, 9)) / 2 <= certificate.satisfiable
    assert certificate.failure_probability == 0
    assert certificate.refuted == (m > 1)


def test_a_satisfiable_formula_is_never_refuted_even_when_the_bound_is_tight():
    x = np.random.default_rng(0).choice([-1, 1], 16)
    formula = Clauses(brute.sets(16, 4), brute.products(x, 4), 16)
    proved, randomized = refute(formula, 3), refute(formula, 5)
    assert (proved.failure_probability, randomized.failure_probability) == (0, 1e-12)
    assert not proved.refuted and not randomized.refuted


def test_a_formula_beside_its_negation_is_half_satisfiable():
    assert refute(Clauses([[0, 1], [1, 0]], [1, -1], 3)).satisfiable == 1


@pytest.mark.parametrize("share", [1e-3, 0.5, 0.999, 1])
def test_both_bounds_survive_an_unconverged_proposal(share):
    rng = np.random.default_rng(1)
    M = kikuchi_operator(random_formula(12, 4, 300, rng), 3)
    top = np.linalg.eigvalsh(M.toarray())[-1]
    bounds = cholesky_bound(M, share * top), chebyshev_bound(M, share * top, 1e-12, rng)
    assert min(bounds) >= top
    assert share < 0.99 or max(bounds) < 1.02 * top


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("noise", ["gaussian", "pareto(2.1)", "sparse(1/1000)", "example-A.5(0.1)"])
def test_detection_holds_its_level_and_finds_a_spike(noise, order, symmetric):
    def p_value(lam, seed):
        return kikuchi_test(3 * est.spiked_tensor(12, order, lam, noise, "rademacher", symmetric, seed)[0], 9).p_value

    assert sum(p_value(0, seed) < 0.05 for seed in range(20)) <= 1
    assert p_value({2: 3, 3: 1, 4: 0.8}[order], 0) < 0.05


def test_one_wild_entry_is_not_a_spike_and_hides_none():
    for lam in (0, 1):
        T, _ = est.spiked_tensor(12, 4, lam, symmetric=True)
        T += brute.full_tensor({(0, 1, 2, 3): 1e300}, 12)
        assert (est.detect(T, "kikuchi", variance=1, level=3).p_value < 0.05) == bool(lam)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kikuchi_operator(np.ones((6,) * 4), 1), "level must be an integer of at least 2"),
        (lambda: kikuchi_operator(np.ones((6,) * 4), 5), "level must lie from 2 to 4"),
        (lambda: kikuchi_operator(np.ones((3,) * 4), 2), "needs n >= 4"),
        (lambda: kikuchi_operator(np.arange(9).reshape(3, 3), 1), "not symmetric"),
        (lambda: kikuchi_operator(np.ones(6), 1), "needs n= and order="),
        (lambda: kikuchi_operator(np.ones(7), 1, n=4, order=2), "need 6 values"),
        (lambda: kikuchi_operator(np.ones((4, 4)), 1, n=5), "n = 4"),
        (lambda: kikuchi_operator([1, np.nan, 1], 1, n=3, order=2), "NaN"),
        (lambda: kikuchi_operator(np.ones((4, 4)), 1, memory=0), "memory"),
        (lambda: kikuchi_operator(np.ones((200, 200)), 100), "level nearer to 1"),
        (lambda: kikuchi_operator(Clauses([[0, 1, 2, 3]], [1], 10**6), 2), "smaller n"),
        (lambda: Clauses([[0, 0]], [1], 3), "repeats a variable"),
        (lambda: Clauses([[0, 3]], [1], 3), "numbered from 0"),
        (lambda: Clauses([[0.5, 1]], [1], 3), "table of integers"),
        (lambda: Clauses([[0, 1]], [1, 1], 3), "as many values"),
        (lambda: refute(Clauses([[0, 1, 2]], [1], 3)), "even size"),
        (lambda: refute(Clauses([[0, 1]], [0], 3)), r"\+1 or -1"),
        (lambda: refute(Clauses([[0, 1]], [1], 3), failure=1), "failure"),
        (lambda: refute(Clauses([[0, 1]], [1], 100), 3, failure=0), "Cholesky"),
        (lambda: voting_matrix(np.ones(5), 4, 2), r"C\(4, 2\)"),
        (lambda: kikuchi_test(np.ones((4, 4)), None), "needs variance"),
        (lambda: est.recover(np.eye(5), "kikuchi"), "zero wherever the indices are distinct"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("order", [3, 4, 5])
def test_one_observation_is_refused(order):
    with pytest.raises(ValueError, match="needs n > order"):
        est.recover(est.spiked_tensor(order, order, 1e6, symmetric=True)[0], "kikuchi")


def test_rounding_does_not_choose_within_a_repeated_eigenvalue():
    Y = np.kron(np.eye(2), [[0.0, 1.0], [1.0, 0.0]])
    nudge = 1e-14 * np.kron(np.diag([1, -1]), Y[:2, :2])
    (value, first), (_, second) = (kikuchi_operator(Y + sign * nudge, 1).top() for sign in (1, -1))
    np.testing.assert_allclose(Y @ first, value * first)
    np.testing.assert_allclose(first, second)


def test_the_margin_of_the_cholesky_bound_grows_tenfold_until_it_suffices():
    M = kikuchi_operator(np.ones(comb(5, 2)), 1, n=5, order=2)  # the complete graph, whose top eigenvalue is 4
    proposal = 4 / 1.005
    assert cholesky_bound(M, proposal) == pytest.approx(1.01 * proposal, rel=1e-12)
