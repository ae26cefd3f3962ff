"""`evaluate` on families that are not plain and on data with sorts, against literal sums in Fractions."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod

import numpy as np
import pytest
import sympy

import estimators as est
from estimators import Family, closed_walk, cycle, evaluate, nonbacktracking_walk, plan, walk
from estimators.exact import modular, rounded
from estimators.exact.schedule import Schedule

KINDS = ["integers", "gaussian", "wild", "tiny"]
TABLE = {"row": 3, "column": 4}
EDGE = Family(["ab"])
WEDGE = Family(["ia", "ja"], roots="ij", sorts={"i": "row", "j": "row", "a": "column"})


def draw(kind, shape, seed, symmetric=True):
    rng = np.random.default_rng(seed)
    Y = rng.integers(-(10**6), 10**6, shape) if kind == "integers" else rng.standard_normal(shape)
    if kind == "wild":
        Y[..., 0, 1], Y[..., 1, 2], Y[..., 0, 2] = 1e12, -3e11, 1e-9
    if kind == "tiny":
        Y *= 1e-15
        Y[..., 0, 1] = 1.0
    return np.triu(Y) + np.triu(Y, 1).swapaxes(-1, -2) if symmetric else Y


def literal(family, squares, sorts=None):
    """The definition, on a square for each channel. Each root runs over its sort."""
    sort_of = [sort for sort, size in (sorts or {}).items() for _ in range(size)]
    entries = np.vectorize(Fraction, otypes=[object])(np.array(squares).astype(object))
    n = entries.shape[-1]
    P = np.full((n,) * family.roots, Fraction(), dtype=object)
    for template, weight in family.templates:
        for place in permutations(range(n), template.vertices):
            if all(sort_of[v] == sort for v, sort in zip(place, template.sorts, strict=False)):
                factors = [entries[channel, *(place[v] for v in edge)] for channel, edge in template.entries]
                if all(factors):
                    P[place[: family.roots]] += weight * prod(factors) / template.automorphisms
    for axis, sort in enumerate(family.root_sorts or ()):
        P = P.compress([each == sort for each in sort_of], axis)
    return P


def block_matrix(X):
    rows, columns = X.shape
    return np.block([[np.zeros((rows, rows), X.dtype), X], [X.T, np.zeros((columns, columns), X.dtype)]])


def assert_right(found, expected, kind):
    found, expected = np.array(found), np.array(expected, dtype=object)
    assert found.shape == expected.shape
    if kind == "integers":
        assert found.dtype.kind != "f" and (found == expected).all()
    else:
        error = sum((Fraction(a) - b) ** 2 for a, b in zip(found.flat, expected.flat, strict=True))
        assert error <= Fraction(1, 10**12) * sum(b**2 for b in expected.flat)


def random_family(rng, sorts=(), channels=1, ordered=False):
    """Two templates with repeated edges, loops and vertices off the edges, and a constant."""
    roots = int(rng.integers(0, 4))
    root_sorts = list(rng.choice(sorts, roots)) if sorts else []
    terms = [(est.families.Template.of([], roots, roots, list(map(str, root_sorts))), Fraction(int(rng.integers(3))))]
    for _ in range(2):
        vertices = int(rng.integers(max(roots, 2), 5))
        edges = rng.integers(0, vertices, (int(rng.integers(1, 5)), 2)).tolist()
        blocks = [tuple((v,) for v in edge) if ordered else (tuple(edge),) for edge in edges]
        names = list(map(str, [*root_sorts, *rng.choice(sorts, vertices - roots)])) if sorts else []
        template = est.families.Template.of(blocks, vertices, roots, names, rng.integers(0, channels, 5).tolist())
        terms.append((template, Fraction(int(rng.integers(1, 9)), 3)))
    return Family.from_terms(terms, order=2, ordered=ordered, name="a random family")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("has_sorts", [False, True])
def test_random_families_on_squares(kind, has_sorts):
    sorts = {"a": 3, "b": 2} if has_sorts else None
    for seed in range(16):
        ordered, channels = seed % 4 == 0, 1 + seed % 2
        family = random_family(np.random.default_rng(seed), list(sorts or ()), channels, ordered)
        Y = draw(kind, (channels, 5, 5), seed, symmetric=not ordered)
        found = evaluate(family, Y, sorts=sorts, channels=2) if channels == 2 else evaluate(family, Y[0], sorts=sorts)
        assert_right(found, literal(family, Y, sorts), kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(2, 3), (3, 3)], ids=str)
def test_random_families_on_tables(kind, shape):
    for seed in range(10):
        X = draw(kind, shape, seed, symmetric=False)
        X = X.T if seed % 3 == 0 else X
        sorts = dict(zip(TABLE, X.shape, strict=True))
        family = random_family(np.random.default_rng(seed), list(sorts) if seed % 2 else ())
        assert_right(evaluate(family, X, sorts=sorts), literal(family, [block_matrix(X)], sorts), kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "family", [cycle(4), walk(2), walk(3), WEDGE, WEDGE**2, closed_walk(2), closed_walk(5), closed_walk(6)], ids=str
)
def test_rows_and_columns_are_the_default(family, kind):
    X = draw(kind, (2, 3), 0, symmetric=False)
    assert_right(evaluate(family, X), literal(family, [block_matrix(X)], {"row": 2, "column": 3}), kind)


def test_a_table_with_three_axes():
    sorts = {"x": 3, "y": 2, "z": 4}
    T = np.random.default_rng(0).integers(-9, 9, (3, 2, 4))
    family = Family(["abc", "abd"], roots="a", sorts={"a": "x", "b": "y", "c": "z", "d": "z"})
    expected = sum((T[:, :, c] * T[:, :, d]).sum(axis=1) for c, d in combinations(range(4), 2))
    assert evaluate(family, T, sorts=sorts).tolist() == expected.tolist()


def test_the_columns_of_a_square_table_keep_their_order():
    pandas = pytest.importorskip("pandas")
    X = draw("integers", (3, 3), 0, symmetric=False)
    entry = Family(["ia"], roots="ia", sorts={"i": "row", "a": "column"})
    assert (evaluate(entry, pandas.DataFrame(X, index=list("abc"), columns=list("cab"))) == X).all()


def test_a_square_table_is_never_guessed():
    X = draw("integers", (3, 3), 0)
    assert evaluate(cycle(4), X) == 0  # three vertices
    as_table = evaluate(cycle(4), X, sorts={"row": 3, "column": 3})
    assert as_table == literal(cycle(4), [block_matrix(X)]) != 0
    assert (evaluate(WEDGE, X) == (X @ X.T) * (1 - np.eye(3, dtype=int))).all()
    with pytest.raises(ValueError, match="not symmetric.*If Y is a table, pass sorts="):
        evaluate(cycle(4), draw("integers", (3, 3), 0, symmetric=False))


@pytest.mark.parametrize("sides", [(20, 20_000), (20_000, 20)], ids=str)
def test_a_long_table_is_multiplied_along_its_long_side(sides):
    for family in (cycle(4), cycle(6), closed_walk(12)):
        assert plan(family, dict(zip(TABLE, sides, strict=True))).memory < 30 * 8 * prod(sides)


@pytest.mark.parametrize("kind", KINDS)
def test_batches_of_tables_and_of_channels(kind):
    X = draw(kind, (15, 2, 2, 3, 4), 0, symmetric=False)
    family = cycle(4) + EDGE * EDGE.on(1)
    found = evaluate(family, X, channels=2)
    assert found.shape == (15, 2)
    assert_right(found[7, 1], literal(family, [block_matrix(each) for each in X[7, 1]]), kind)
    assert evaluate(walk(2) ** 2, X[:0, 0, 0]).shape == (0, 7, 7)


@pytest.mark.parametrize("kind", KINDS)
def test_products_need_only_their_factors(kind):
    Y = draw(kind, (6, 6), 1)
    assert_right(evaluate(cycle(6) ** 3 / 7, Y), literal(cycle(6), [Y]) ** 3 / 7, kind)
    factors = walk(1) + 2, walk(3)
    assert_right(evaluate(factors[0] * factors[1], Y), literal(factors[0], [Y]) * literal(factors[1], [Y]), kind)
    assert plan(cycle(6) ** 3, 100).flops == plan(cycle(6), 100).flops


def test_a_product_that_lives_where_a_factor_is_inaccurate():
    """At (0, 1) the first factor is the difference of terms of size 1e18, but its norm is as large elsewhere."""
    Y = np.stack([draw("gaussian", (6, 6), 0), np.zeros((6, 6))])
    Y[0, 0, 1] = Y[0, 1, 0] = Y[0, 2, 3] = Y[0, 3, 2] = Y[0, 3, 4] = Y[0, 4, 3] = Y[0, 4, 5] = Y[0, 5, 4] = 1e6
    Y[0, :2, 2:] *= 1e-6
    Y[0, 2:, :2] *= 1e-6
    Y[1, 0, 1] = Y[1, 1, 0] = 1.0
    first, second = walk(3) + 1, walk(1).on(1)
    expected = literal(first, Y) * literal(second, Y)
    assert abs(evaluate(first, Y[0])[0, 1] / expected[0, 1] - 1) > 1e-3
    assert_right(evaluate(first * second, Y, channels=2), expected, "wild")


@pytest.mark.parametrize(
    "family",
    [
        Family(["ab", "ab", "bc", "cd"], roots="ad"),
        Family(["ab", "bc", "cd"], roots="adz"),
        Family(["ab", "bc", "cd"], roots="ad") + 3,
    ],
    ids=["repeated edge", "three roots", "constant"],
)
def test_interpolation_is_right_or_bypassed(family, monkeypatch):
    monkeypatch.setattr("estimators.exact.evaluation._WORTH_INTERPOLATING", 0)
    Y = draw("gaussian", (6, 6), 0)
    Y[0, 1] = Y[1, 0] = 1e12
    assert_right(evaluate(family, Y), literal(family, [Y]), "wild")


def walks_by_states(Y, length, k):
    """The sums over walks, closed ones included, with the last k vertices of each kept in a dictionary."""
    n, Y = len(Y), np.vectorize(Fraction, otypes=[object])(Y.astype(object))
    sums = {(i, (i,)): Fraction(1) for i in range(n)}
    for _ in range(length):
        longer = {}
        for ((i, last), value), w in product(sums.items(), range(n)):
            if w not in last:
                key = i, (*last, w)[-k:]
                longer[key] = longer.get(key, 0) + value * Y[last[-1], w]
        sums = longer
    N = np.full((n, n), Fraction(), dtype=object)
    for (i, last), value in sums.items():
        N[i, last[-1]] += value
    return N


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("length", "k"), [(3, 1), (13, 1), (4, 2), (12, 2), (5, 3), (12, 3), (11, 4)])
def test_walks_of_any_length(length, k, kind):
    Y = draw(kind, (5, 5), length)
    expected = walks_by_states(Y, length, k)
    if k == 1:
        assert_right(evaluate(closed_walk(length), Y), expected.trace(), kind)
    np.fill_diagonal(expected, 0)
    assert_right(evaluate(nonbacktracking_walk(length, k), Y), expected, kind)
    assert_right(est.nonbacktracking_matrix(Y, length, k=k), expected, kind)


@pytest.mark.parametrize("kind", KINDS)
def test_the_recursion_runs_for_a_few_rows_at_a_time(kind):
    family, Y = nonbacktracking_walk(9, k=3), draw(kind, (5, 5), 0)
    expected = walks_by_states(Y, 9, 3)
    np.fill_diagonal(expected, 0)
    whole = plan(family, 5)
    by_rows = replace(whole, schedule=Schedule(whole.schedule.program, whole.schedule.layout, 4, 2 * 5**3))
    assert by_rows.schedule.rows == 2
    if kind == "integers":
        assert_right(modular.exact_integers(by_rows, Y[None])[0], expected, kind)
    else:
        assert_right(np.ldexp(*modular.exact_floats(by_rows, Y[None]))[0], expected, kind)
        result, exponent = rounded.run_rounded(by_rows.schedule, 9, Y[None])
        assert result.trusted() == (kind == "gaussian")
        if kind == "gaussian":
            assert_right(np.ldexp(result.array[0], exponent), expected, kind)
    assert plan(family, 200).memory < 10 * 8 * 200**3


def test_templates_and_the_recursion_agree_on_walks():
    Y = draw("integers", (7, 7), 0)
    for family in (nonbacktracking_walk(5, k=3), nonbacktracking_walk(5), closed_walk(6)):
        assert np.array_equal(evaluate(2 * family, Y), 2 * evaluate(family, Y))
    assert plan(nonbacktracking_walk(5, k=3), 1000).exponent == 3  # by templates


def test_symbolic_weights_evaluate_once_they_are_numbers():
    c, Y = sympy.Symbol("c"), draw("integers", (5, 5), 0)
    family = (c * cycle(3) + c**2) * cycle(4)
    assert evaluate(family.subs({c: 3}), Y) == (3 * evaluate(cycle(3), Y) + 9) * evaluate(cycle(4), Y)


@pytest.mark.parametrize(("order", "length"), [(2, 3), (3, 2), (4, 3), (5, 2)])
def test_the_shortest_statistics_of_detect_stay_multilinear_on_symmetric_data(order, length):
    assert est.tensor_detection(order, length).symmetrized().unusual is None


def test_a_very_long_walk_keeps_its_scale():
    Y = np.array([[np.nan, 1.0], [1.0, np.nan]])
    assert evaluate(closed_walk(1000), Y) == 2.0


@pytest.mark.parametrize(
    ("family", "n"),
    [(nonbacktracking_walk(30, k=5), 100), (nonbacktracking_walk(1000), 5), (closed_walk(1000), 600)],
    ids=["states", "steps", "digits"],
)
def test_costly_walks_are_refused(family, n):
    with pytest.raises(est.TooLarge):
        evaluate(family, np.full((n, n), 10**18))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda Y: evaluate(sympy.Symbol("c") * cycle(3), Y), "substitute numbers"),
        (lambda Y: evaluate(EDGE.on(1), Y), "channels="),
        (lambda Y: evaluate(EDGE.on(2), [Y, Y], channels=2), "reads 3 data sets"),
        (lambda Y: evaluate(EDGE, Y, channels=2), "axis of that length"),
        (lambda Y: evaluate(EDGE, Y, sorts=TABLE), "shape of Y must end"),
        (lambda Y: evaluate(EDGE, Y, sorts=[2, 2]), "map each sort"),
        (lambda Y: evaluate(WEDGE, Y, sorts={"a": 2, "b": 2}), "has the sort 'row'"),
        (lambda Y: evaluate(Family(["ab"], sorts={"a": "row", "b": "row"}), Y), "say where"),
        (lambda Y: evaluate(Family(["ab"], ordered=True), Y, sorts={"a": 4, "b": 4}), "is ordered"),
        (lambda Y: evaluate(cycle(60), np.ones((40, 50))), "at most about 10"),
        (lambda Y: plan(WEDGE, 4), "map each sort"),
        (lambda Y: est.nonbacktracking_matrix(Y, 5, k=3, closed=True), "only with k = 2"),
        (lambda Y: est.color_coding(EDGE**2, Y), "plain"),
        (lambda Y: est.color_coding_operator(WEDGE, Y), "plain"),
        (lambda Y: est.evaluate_colorful(closed_walk(40), Y, range(4)), "repeated edge"),
    ],
)
def test_refusals_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(np.ones((4, 4)))
