from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
import scipy.sparse

import estimators as est
from estimators.nonbacktracking import (
    SparsePlusRankOne,
    colorful_nonbacktracking,
    colorful_nonbacktracking_operator,
    leading_direction,
)


def by_enumeration(Y, length, k=2, coloring=None):
    """The sum over walks on which each vertex differs in color from the k before it, in exact arithmetic."""
    n = len(Y)
    color = range(n) if coloring is None else coloring
    N = np.full((n, n), Fraction())
    for walk in product(range(n), repeat=length + 1):
        if all(color[v] != color[u] for t, v in enumerate(walk) for u in walk[max(t - k, 0) : t]):
            N[walk[0], walk[-1]] += prod(Fraction(Y.item(edge)) for edge in pairwise(walk))
    return N


def by_edges(Y, length):
    """The same for k = 2 and no colors, adding up the walks by their last edge, with no subtraction."""
    n = len(Y)
    exact = np.array([[Fraction(Y.item(i, j)) * (i != j) for j in range(n)] for i in range(n)])
    scale = max(entry.denominator for entry in exact.flat)
    Y = np.array([[int(entry * scale) for entry in row] for row in exact], dtype=object)
    W = np.eye(n, dtype=int)[:, :, None] * Y  # start, last vertex but one, last vertex
    for _ in range(length - 1):
        W = np.stack([np.delete(W, j, axis=1).sum(axis=1) for j in range(n)], axis=2) * Y
    return W.sum(axis=1) * Fraction(1, scale**length)


def sample(n, wild=(), seed=0):
    Y, _ = est.spiked_matrix(n, 1.0, rng=seed)
    for i, j, value in wild:
        Y[i, j] = Y[j, i] = value
    Y.flags.writeable = False
    return Y


def assert_rows_close(found, exact, tolerance=1e-9):
    exact = np.asarray(exact, dtype=float)
    assert (np.abs(found - exact).max(axis=1) <= tolerance * np.abs(exact).max(axis=1)).all()


WILD = {
    "none": (),
    "one": [(0, 1, 1e12)],
    "mild": [(0, 1, 300.0)],
    "equal pair at a vertex": [(2, 0, 1e9), (2, 5, 1e9)],
    "opposite pair at a vertex": [(2, 0, 1e9), (2, 5, -1e9)],
    "three scales": [(0, 1, 1e12), (1, 2, 1e6), (4, 5, -1e3)],
    "diagonal": [(3, 3, 1e300)],
}


def test_the_two_references_agree():
    Y = sample(4)
    assert (by_edges(Y, 5) == by_enumeration(Y, 5)).all()


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 6, 7, 10, 17])
@pytest.mark.parametrize("wild", WILD)
def test_matrix_and_operator_are_accurate_beside_wild_entries(wild, length):
    Y = sample(7, WILD[wild])
    exact = by_edges(Y, length)
    assert_rows_close(est.nonbacktracking_operator(Y, length) @ np.eye(7), exact)
    assert_rows_close(est.nonbacktracking_matrix(Y, length, closed=True), exact)
    np.fill_diagonal(exact, 0)
    N = est.nonbacktracking_matrix(Y, length)
    assert_rows_close(N, exact)
    assert (N == N.T).all() and not N.diagonal().any()


def test_vectorized_rows_and_merged_parts_are_accurate(monkeypatch):
    monkeypatch.setattr("estimators.nonbacktracking.dense._ENTRIES_PER_PART", 200)
    Y = sample(37, [(0, 30, 1e12), (5, 30, -1e7), (20, 21, 1e9)])
    assert_rows_close(est.nonbacktracking_operator(Y, 6) @ np.eye(37), by_edges(Y, 6))


@pytest.mark.parametrize("largest, length", [(1, 1), (3, 4), (100, 8), (10**12, 7), (10**30, 3)])
def test_integers_are_exact(largest, length):
    Y = np.random.default_rng(1).integers(-3, 4, (6, 6)).astype(object)
    Y[0, 1] = largest
    Y = Y + Y.T
    N = est.nonbacktracking_matrix(Y if largest > 2**62 else Y.astype(np.int64), length, closed=True)
    assert N.dtype.kind in "iO" and (by_edges(Y, length) == N).all()


def sparse_example(n, hub=1.0, wild=1.0, weight=-0.3):
    rng = np.random.default_rng(2)
    S = np.triu(rng.standard_normal((n, n)) * (rng.random((n, n)) < 0.3))
    S[0, 1] = wild
    u = rng.uniform(0.2, 1, n)
    u[[3, 4]] *= hub
    return SparsePlusRankOne(scipy.sparse.csr_array(S + S.T), u, weight)


@pytest.mark.parametrize("length", [1, 2, 3, 6, 9])
@pytest.mark.parametrize("options", [{}, {"wild": 1e12}, {"hub": 1e5}, {"weight": 0.0}, {"weight": 2.0}], ids=str)
def test_sparse_plus_rank_one_matches_the_dense_sum(options, length):
    Y = sparse_example(12, **options)
    assert_rows_close(est.nonbacktracking_operator(Y, length) @ np.eye(12), by_edges(Y.toarray(), length))


@pytest.mark.parametrize("length, k", [(1, 1), (2, 2), (3, 1), (4, 2), (4, 3), (5, 2), (5, 3), (5, 4), (3, 3), (3, 9)])
@pytest.mark.parametrize("coloring", [[0, 1, 2, 3, 4], [3, 0, 7, 3, 1], [0, 1, 0, 1, 0]], ids=str)
def test_algorithm_3_matches_enumeration(coloring, length, k):
    Y = sample(5, [(0, 1, 1e12)])
    exact = by_enumeration(Y, length, k, coloring).astype(float)
    np.testing.assert_allclose(colorful_nonbacktracking(Y, length, k, coloring), exact, rtol=1e-10)
    operator = colorful_nonbacktracking_operator(Y, length, k, coloring)
    np.testing.assert_allclose(operator @ np.arange(5), exact @ np.arange(5), rtol=1e-10)


def test_algorithm_3_in_slices_and_over_several_colorings(monkeypatch):
    monkeypatch.setattr("estimators.nonbacktracking.colorful._ENTRIES", 1)
    monkeypatch.setattr("estimators.nonbacktracking.colorful._KEPT_ENTRIES", 0)
    Y, colorings = sample(5), [[0, 1, 2, 3, 0], [0, 0, 0, 0, 1], [2, 1, 0, 2, 2]]
    exact = sum(by_enumeration(Y, 4, 2, coloring) for coloring in colorings) / 3
    assert_rows_close(colorful_nonbacktracking_operator(Y, 4, 2, colorings) @ np.eye(5), exact)


def test_algorithm_3_runs_from_exact_nonbacktracking_to_colorful_self_avoiding_walks():
    Y, coloring = sample(20), np.arange(20) % 8
    exact = est.nonbacktracking_matrix(Y, 7, closed=True)
    assert_rows_close(colorful_nonbacktracking(Y, 7, 2, np.arange(20)), exact)
    assert_rows_close(colorful_nonbacktracking(Y, 7, 7, coloring), est.evaluate_colorful(est.walk(7), Y, coloring))


@pytest.mark.parametrize("length", [1, 4, 10, 17])
def test_a_given_length_gives_the_top_eigenvector_of_the_matrix(length, monkeypatch):
    Y, _ = est.spiked_matrix(80, 1.5, est.ExampleA5(2), rng=3)
    for closed in (False, True):
        result = est.recover(Y, "nonbacktracking", length=length)
        top = np.linalg.eigh(est.nonbacktracking_matrix(Y, length, closed=closed))[1][:, -1]
        assert est.overlap(result, top) > 1 - 1e-9 and result.diagnostics["closed_walks"] is closed
        monkeypatch.setattr("estimators.nonbacktracking.leading._MATRIX_WORK", 0)


@pytest.mark.parametrize(
    "method, options", [("nonbacktracking", {}), ("nonbacktracking", {"length": 17}), ("colorful-nonbacktracking", {})]
)
def test_recovery_ignores_scale_and_diagonal(method, options):
    Y, x = est.spiked_matrix(60, 2.5, rng=0)
    plain = est.recover(Y, method, **options)
    assert est.overlap(plain, x) > 0.7
    for other in (Y * 1e-300, Y * 1e300, Y * 1e-100 + np.eye(60) * 1e300):
        assert est.overlap(est.recover(other, method, **options), plain.vector) > 1 - 1e-9


def test_walks_recover_where_pca_fails():
    instances = [est.spiked_matrix(500, 1.6, est.ExampleA5(0.1), rng=seed) for seed in range(4)]
    mean = lambda method: np.mean([est.overlap(est.recover(Y, method), x) for Y, x in instances])  # noqa: E731
    assert mean("pca") < 0.1 and mean("nonbacktracking") > 0.5


@pytest.mark.parametrize("negative", [3, 6, 10])
def test_the_default_finds_the_largest_spike_not_the_largest_in_magnitude(negative):
    Y, x = est.spiked_matrix(300, 2.5, rng=0)
    other = np.random.default_rng(1).choice([-1.0, 1.0], 300)
    assert est.overlap(est.recover(Y - negative / 300**0.5 * np.outer(other, other), "nonbacktracking"), x) > 0.7


def test_the_default_agrees_on_sparse_and_dense_input():
    Y = sparse_example(200, weight=0.3)
    sparse, dense = (leading_direction(A, np.random.default_rng(0)) for A in (Y, Y.toarray()))
    assert (
        est.overlap(sparse, dense.vector) > 1 - 1e-9
        and est.overlap(sparse, np.linalg.eigh(Y.toarray())[1][:, -1]) > 0.95
    )


def test_a_forest_has_no_long_walks():
    path = np.diag(np.ones(3), 1) + np.diag(np.ones(3), -1)
    assert not est.nonbacktracking_matrix(path, 4).any()
    assert np.linalg.norm(est.recover(path, "nonbacktracking").vector) == pytest.approx(1)
    with pytest.raises(ValueError, match="no non-backtracking walk of length 4"):
        est.recover(path, "nonbacktracking", length=4)


ONES = np.ones((6, 6))


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: est.nonbacktracking_matrix(ONES * np.nan, 2), "NaN"),
        (lambda: est.nonbacktracking_matrix(np.triu(ONES), 2), "not symmetric"),
        (lambda: est.nonbacktracking_matrix(ONES, 0), "length"),
        (lambda: est.nonbacktracking_matrix(ONES * 1e200, 3), "overflows"),
        (lambda: est.nonbacktracking_matrix(ONES * 1e-200, 3), "underflows"),
        (lambda: est.nonbacktracking_matrix(ONES, 10**6), "use nonbacktracking_operator"),
        (lambda: est.nonbacktracking_operator(ONES[1:], 2), "square"),
        (lambda: est.nonbacktracking_operator(ONES, 10**9), "shorter length"),
        (lambda: est.nonbacktracking_operator(ONES * 1e200, 3) @ ONES[0], "overflows"),
        (lambda: est.nonbacktracking_operator(ONES, 3) @ (ONES[0] * np.inf), "infinity"),
        (lambda: colorful_nonbacktracking(ONES, 3, 2, [0, 1, 2]), "each of the n = 6"),
        (lambda: colorful_nonbacktracking(ONES, 3, 0, range(6)), "k must"),
        (lambda: colorful_nonbacktracking(np.ones((40, 40)), 30, 15, range(40)), "smaller k"),
        (lambda: est.recover(ONES, "colorful-nonbacktracking", colorings=10**12), "fewer colors or colorings"),
        (lambda: est.recover(np.eye(6), "nonbacktracking"), "no non-backtracking walk"),
        (lambda: SparsePlusRankOne(np.triu(ONES), ONES[0]), "not symmetric"),
        (lambda: SparsePlusRankOne(ONES, np.ones(5)), "does not fit"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
