"""Traces as families, against the matrices themselves."""

from itertools import combinations, permutations
from math import prod

import numpy as np
import pytest
import sympy

import estimators as est
import verify
from estimators import GraphMatrix, kikuchi_trace

SIGNS = {order: est.Spiked(0, noise="rademacher", order=order) for order in (2, 4)}


def integer_data(n, order, ordered, rng):
    Y = rng.integers(-3, 4, size=(n,) * order)
    return (Y if ordered else sum(Y.transpose(axes) for axes in permutations(range(order)))).astype(object)


def injections(sorts, sort_of):
    """The placements of vertices with these sorts, where `sort_of` lists the sorts of the data's indices."""
    placements = permutations(range(len(sort_of)), len(sorts))
    return [at for at in placements if all(sort in (None, sort_of[i]) for sort, i in zip(sorts, at, strict=True))]


def value(family, Y, sort_of):
    return sum(
        weight * prod(Y[tuple(at[v] for v in edge)] for edge in template.edges)
        for template, weight in family.factored
        for at in injections(template.sorts or [None] * template.vertices, sort_of)
    )


def literal(edges, rows, columns, sorts, Y, sort_of):
    vertices = sorted({*rows, *columns, *(v for edge in edges for v in edge)})
    row_tuples, column_tuples = (injections([sorts.get(v) for v in index], sort_of) for index in (rows, columns))
    M = np.zeros((len(row_tuples), len(column_tuples)), dtype=object)
    for placement in injections([sorts.get(v) for v in vertices], sort_of):
        at = dict(zip(vertices, placement, strict=True))
        row, column = row_tuples.index(tuple(at[v] for v in rows)), column_tuples.index(tuple(at[v] for v in columns))
        M[row, column] += prod(Y[tuple(at[v] for v in edge)] for edge in edges)
    return M


def test_the_trace_of_cai_and_potechins_matrix():
    n = sympy.Symbol("n")
    Z = GraphMatrix(["ac", "bc", "bd"], rows="ab", columns="cd")
    mean = verify.mean(((Z @ Z.T) ** 2).trace(), model=SIGNS[2])
    assert sympy.expand(mean - 3 * sympy.ff(n, 6) - 10 * sympy.ff(n, 5) - 3 * sympy.ff(n, 4)) == 0


def test_the_mean_trace_of_the_fourth_power_of_a_kikuchi_matrix():
    trace = kikuchi_trace(4, 2, 4)
    assert [verify.mean(trace, n=n, model=SIGNS[4]) for n in (5, 6)] == [150, 990]
    # At level 2, a closed walk has each edge an even number of times only if it retraces a tree.
    n = sympy.Symbol("n")
    rows, degree = n * (n - 1) / 2, (n - 2) * (n - 3) / 2
    assert sympy.expand(verify.mean(trace, model=SIGNS[4]) - rows * degree * (2 * degree - 1)) == 0


@pytest.mark.parametrize(
    ("order", "level", "power"),
    [(2, 1, 5), (2, 2, 4), (2, 3, 5), (2, 4, 2), (3, 1, 4), (3, 2, 4), (4, 2, 3), (4, 2, 4), (4, 3, 4), (4, 4, 3)],
)
def test_a_kikuchi_trace_is_that_of_the_matrix_and_of_the_operator(order, level, power):
    n = 6
    Y = integer_data(n, order, ordered=False, rng=np.random.default_rng(order))
    rows, columns = (list(map(set, combinations(range(n), size))) for size in (level, level + order % 2))
    M = np.array([[Y[tuple(S ^ T)] if len(S ^ T) == order else 0 for T in columns] for S in rows], dtype=object)
    assert np.allclose(est.kikuchi_operator(Y.astype(float), level) @ np.eye(len(columns)), M.astype(float))
    whole = np.linalg.matrix_power(M @ M.T, power // 2) if order % 2 else np.linalg.matrix_power(M, power)
    assert value(kikuchi_trace(order, level, power), Y, [None] * n) == np.trace(whole)


@pytest.mark.parametrize("seed", range(24))
def test_traces_of_random_graph_matrices(seed):
    rng = np.random.default_rng(seed)
    order, ordered, has_sorts = 3 if seed % 3 == 0 else 2, seed % 2 == 0, seed % 4 == 1
    sort_of = ["u", "u", "u", "v", "v"]
    Y = integer_data(len(sort_of), order, ordered, rng)
    height, breadth = rng.integers(1, 3), rng.integers(0, 3)
    rows, columns = (rng.permutation(3)[:size].tolist() for size in (height, breadth))
    pairs = []
    for vertices in (3, 4 if breadth == 2 else 3):
        edges = [tuple(rng.permutation(vertices)[:order].tolist()) for _ in range(2)]
        used = {*rows, *columns, *(v for edge in edges for v in edge)}
        sorts = {v: "uv"[v % 2] for v in used} if has_sorts else {}
        matrix = GraphMatrix(edges, rows, columns, ordered=ordered, sorts=sorts or None)
        pairs.append((matrix, literal(edges, rows, columns, sorts, Y, sort_of)))
    (A, a), (B, b) = pairs
    identity = np.eye(len(a), dtype=int)
    cases = [
        (A @ B.T, a @ b.T),
        ((2 * A - B).T @ A, (2 * a - b).T @ a),
        (A @ A.T @ (A @ A.T).T, a @ a.T @ a @ a.T),
        (B @ A.T + 3 * (A @ A.T) ** 0, b @ a.T + 3 * identity),
    ]
    for matrix, expected in cases:
        assert value(matrix.trace(), Y, sort_of) == np.trace(expected)


def test_a_power_of_a_matrix_that_is_not_symmetric():
    Y, anything = integer_data(5, 2, ordered=True, rng=np.random.default_rng(0)), [None] * 5
    shape = ["ab", "bc"], "ab", "bc"
    expected = np.trace(np.linalg.matrix_power(literal(*shape, {}, Y, anything), 5))
    assert value((GraphMatrix(*shape, ordered=True) ** 5).trace(), Y, anything) == expected != 0


def test_symbolic_multiples_and_closed_walks():
    c = sympy.Symbol("c")
    Y = GraphMatrix(["ab"], "a", "b")
    assert (Y**7).trace() == est.closed_walk(7)
    assert ((Y / c) ** 3).trace() == est.closed_walk(3) / c**3


def test_a_trace_is_evaluated_as_any_family():
    Y = integer_data(7, 4, ordered=False, rng=np.random.default_rng(1)).astype(float)
    M = est.kikuchi_operator(Y, 3) @ np.eye(35)
    assert est.evaluate(kikuchi_trace(4, 3, 3), Y) == pytest.approx(np.trace(M @ M @ M))


EDGE, TALL = GraphMatrix(["ab"], "a", "b"), GraphMatrix(["ab", "bc"], "ab", "c")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GraphMatrix(["ab"], "aa", "b"), "distinct"),
        (lambda: GraphMatrix(["ab"], 0, 1), "rows must be a tuple"),
        (lambda: GraphMatrix([("u1", "v1")], "u1", "v1"), "for the one vertex 'u1'"),
        (lambda: TALL.trace(), "needs a square matrix"),
        (lambda: TALL**2, "needs a square matrix"),
        (lambda: EDGE @ TALL, "columns of 1 vertex, but .* rows of 2 vertices"),
        (lambda: EDGE + TALL, "do not add"),
        (lambda: EDGE + 1, "identity"),
        (lambda: EDGE @ GraphMatrix(["ab"], "a", "b", ordered=True), "agree in order"),
        (lambda: EDGE.trace(), "zero polynomial"),
        (lambda: kikuchi_trace(3, 1, 3), "must be even"),
        (lambda: kikuchi_trace(4, 1, 2), "level must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "call", [lambda: (EDGE**30).trace(), lambda: ((TALL @ TALL.T) ** 8).trace(), lambda: kikuchi_trace(4, 3, 20)]
)
def test_a_trace_beyond_reach_is_refused(call):
    with pytest.raises(est.TooLarge, match="use a lower power"):
        call()
