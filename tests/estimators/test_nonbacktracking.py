from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
import scipy.sparse

import estimators as est
from estimators.nonbacktracking import SparsePlusRankOne, colorful_nonbacktracking, colorful_nonbacktracking_operator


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
    assert N.dtype.kind in "iO" and (N == by_edges(Y, length)).all()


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
