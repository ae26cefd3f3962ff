"""`evaluate` on sparse data, against sums over injections and against the dense engine."""

from fractions import Fraction
from itertools import permutations
from math import comb, prod

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array

import estimators as est
from estimators.sparse import execution

FIVE = [G for G in nx.graph_atlas_g() if len(G) == 5 and nx.is_connected(G)]
HOUSE = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4)]
BOWTIE = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2)]
FAMILIES = {
    "hexagon": est.cycle(6),
    "house by its roof": est.Family(HOUSE, roots=[4]),
    "bowtie by a corner": est.Family(BOWTIE, roots=[0]),
    "two parts": est.Family(["ab", "bc", "ca", "de"], roots="d"),
    "doubled edges": est.Family(["ab", "ab", "bc", "cd", "da", "da", "da"]),
    "a loop": est.Family(["aa", "ab", "bc", "ca"], roots="b"),
    "a root on no edge": est.Family(["ab", "bc"], roots="z"),
    "a sum": est.cycle(3) / 7 - est.cycle(4) + 2,
    "a product": est.cycle(3) * est.Family(["ab"]),
    "a product with a root": est.Family(["ab"], roots="a") ** 2,
    "a trace": est.closed_walk(4),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=[2**18, 16], ids=["whole", "in slices"])
def slices(request, monkeypatch):
    monkeypatch.setattr(execution, "_ROOM", request.param)


def random_matrix(rng, n, values, density=0.6, symmetric=True):
    A = rng.choice(values, (n, n)) * (rng.random((n, n)) < density)
    return np.triu(A) + np.triu(A, 1).T if symmetric else A


def by_definition(family, Y):
    """In exact arithmetic."""
    Y = np.vectorize(Fraction, otypes=[object])(np.array(Y.tolist(), dtype=object))
    P = np.zeros((len(Y),) * family.roots, dtype=object)
    for template, weight in family.templates:
        for place in permutations(range(len(Y)), template.vertices):
            if all(Y[place[a], place[b]] for a, b in template.edges):
                term = prod(Y[place[a], place[b]] for a, b in template.edges)
                P[place[: family.roots]] += weight * term / template.automorphisms
    return P


def assert_close(found, exact):
    error = np.array(np.vectorize(Fraction, otypes=[object])(found) - exact, dtype=object)
    assert np.sum(error**2) <= Fraction(1, 10**12) * np.sum(exact**2)


@pytest.mark.parametrize("values", [[1], [-2, 1, 3]], ids=["binary", "signed"])
@pytest.mark.parametrize("roots", [[], [1]], ids=["in all", "by node"])
def test_every_connected_pattern_on_five_vertices(values, roots, rng, slices):
    A, families = random_matrix(rng, 11, values, density=0.7), [est.Family(G, roots=roots) for G in FIVE]
    for found, family in zip(est.evaluate(families, csr_array(A)), families, strict=True):
        assert np.array_equal(found, est.evaluate(family, A))


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("values", [[1], [-(2**40), 3, 2**62]], ids=["binary", "huge"])
def test_integers_are_exact(name, values, rng):
    A = random_matrix(rng, 7, values, density=0.7)
    assert np.array_equal(est.evaluate(FAMILIES[name], coo_array(A)), by_definition(FAMILIES[name], A))


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("wild", [1, 1e12, 1e-30])
def test_floats_keep_the_guarantee(name, wild, rng):
    A = random_matrix(rng, 6, rng.standard_normal(50), density=0.8)
    A[0, 1] = A[1, 0] = wild
    assert_close(est.evaluate(FAMILIES[name], csr_array(A)), by_definition(FAMILIES[name], A))


@pytest.mark.parametrize("name", ["house by its roof", "two parts", "a loop", "a sum", "a root on no edge"])
@pytest.mark.parametrize("direction", [[1] * 6, [1, -2, 0, 3, 1, 1]], ids=["constant", "varying"])
def test_a_part_of_rank_one_is_exact(name, direction, rng):
    A, c = random_matrix(rng, 6, [1]), Fraction(-2, 7)
    exact = by_definition(FAMILIES[name], A + c * np.outer(direction, direction).astype(object))
    assert np.array_equal(est.evaluate(FAMILIES[name], est.SparsePlusRankOne(A, direction, c)), exact)
    assert_close(est.evaluate(FAMILIES[name], est.SparsePlusRankOne(A, direction, float(c))), exact)


@pytest.mark.parametrize(
    "family",
    [
        est.walk(1),
        est.walk(4),
        est.Family(["ab", "bc", "ca", "cd", "be"], roots="ad"),
        est.Family(["ab", "cd"], roots="ac"),
    ],
    ids=["edge", "walk", "triangle with tails", "apart"],
)
@pytest.mark.parametrize("weight", [0, -1])
def test_two_roots_give_products_and_entries(family, weight, rng, slices):
    A, v = random_matrix(rng, 9, [1, 2]), rng.integers(-5, 5, 9)
    dense, P = est.evaluate(family, A + weight), est.evaluate(family, est.SparsePlusRankOne(A, [1] * 9, weight))
    assert np.array_equal(P[np.arange(9)[:, None], np.arange(9)], dense) and P[2, -1] == dense[2, -1]
    assert np.array_equal(P @ v, dense @ v) and np.array_equal(P.T @ v, v @ dense)
    assert P @ (v / 3) == pytest.approx(dense @ v / 3)


def test_three_roots_give_chosen_entries(rng):
    A, family = random_matrix(rng, 7, [1, -1]), est.Family(["ax", "bx", "cy", "xy", "ab"], roots="abc")
    assert np.array_equal(est.evaluate(family, csr_array(A), at=np.indices((7, 7, 7))), by_definition(family, A))


@pytest.mark.parametrize("values", [[1], [2, -3]], ids=["binary", "signed"])
def test_an_ordered_family_reads_a_directed_graph(values, rng, slices):
    A = random_matrix(rng, 7, values, symmetric=False)
    family = est.Family(["ab", "bc", "cd", "ad", "ba", "ce", "ea"], roots="c", ordered=True)
    exact = by_definition(family, A)
    assert exact.any() and np.array_equal(est.evaluate(family, nx.DiGraph(A)), exact)


def test_tables_and_sorts(rng):
    X = rng.integers(-1, 3, (5, 8))
    wedge = est.Family(["ia", "ja", "jb"], roots="ib", sorts={"i": "row", "j": "row", "a": "column", "b": "column"})
    hexagons, P = est.evaluate([est.cycle(6), wedge], csr_array(X))
    assert hexagons == est.evaluate(est.cycle(6), X)
    assert np.array_equal(P @ np.eye(8, dtype=int), est.evaluate(wedge, X))
    A, sizes = random_matrix(rng, 8, [1, 2]), {"left": 5, "right": 3}
    triangle = est.Family(["ab", "bc", "ca"], roots="c", sorts={"a": "left", "b": "right", "c": "right"})
    assert np.array_equal(est.evaluate(triangle, csr_array(A), sorts=sizes), est.evaluate(triangle, A, sorts=sizes))


def test_a_prepared_graph_stands_for_its_centered_matrix():
    G = nx.karate_club_graph()
    G.add_node("alone")
    graph = est.from_graph(G)
    assert est.evaluate(est.cycle(4), graph) == pytest.approx(est.evaluate(est.cycle(4), graph.toarray()), rel=1e-6)


def test_hubs_are_never_squared():
    """Two hubs share all their neighbors: the square of this matrix has 10^10 entries."""
    k = 100_000
    half = coo_array((np.ones(2 * k, dtype=int), (np.repeat([0, 1], k), np.tile(np.arange(2, k + 2), 2))), (k + 2,) * 2)
    families = [est.cycle(4), est.cycle(5), est.Family(nx.complete_bipartite_graph(2, 3)), est.Family(nx.star_graph(5))]
    with est.cost_limits(flops=1e11, memory=2**28):
        assert est.evaluate(families, half + half.T) == [comb(k, 2), 0, comb(k, 3), 2 * comb(k, 5)]


def test_what_cannot_fit_is_refused():
    G, _ = est.ErdosRenyi(3e-4).sample(100_000, rng=0, sparse=True)
    with pytest.raises(est.TooLarge, match="shorter cycles"):
        est.evaluate(est.cycle(8), G)


def test_no_copy_gives_zero_and_the_input_is_left_alone():
    A = csr_array(([0.5, 0.0, 0.25, 0.25, np.nan], [1, 2, 0, 0, 1], [0, 2, 5, 5]), (3, 3))
    assert est.evaluate([est.cycle(3), est.cycle(5), est.Family(["ab"])], A) == [0, 0, 0.5]
    assert A.nnz == 5 and est.evaluate(est.cycle(3), nx.empty_graph(4)) == 0


@pytest.mark.parametrize(
    ("family", "Y", "options", "cause"),
    [
        (est.cycle(3), np.triu(np.ones((4, 4))), {}, r"not symmetric: entry \(0, 1\) is 1.0 but entry \(1, 0\) is 0.0"),
        (est.cycle(3), [[0, np.inf], [np.inf, 0]], {}, r"entry \(0, 1\) is inf"),
        (est.Family(["aa"]), [[np.nan, 1], [1, 0]], {}, "where the family reads it"),
        (est.cycle(3), 1j * np.ones((3, 3)), {}, "real numbers"),
        (est.cycle(3), 1e200 * np.ones((3, 3)), {}, "overflows"),
        (est.Family(["abc"]), np.ones((3, 3)), {}, "3 slots"),
        (est.cycle(3).on(1), np.ones((3, 3)), {}, "must be dense"),
        (est.Family(["ab", "bc"], roots="abc"), np.ones((3, 3)), {}, "at="),
        (est.walk(2), np.ones((3, 3)), {"at": (0, 3)}, "outside"),
        (est.walk(2), np.ones((3, 3)), {"at": (0, 0.5)}, "integers"),
        (est.walk(2), np.ones((3, 3)), {"at": (0,)}, "each of its roots: 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(family, Y, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.evaluate(family, csr_array(Y), **options)


def test_walks_on_a_graph_give_the_vector_of_its_dense_matrix():
    graph = est.from_graph(nx.planted_partition_graph(2, 60, 0.2, 0.03, seed=0))
    assert est.overlap(est.recover(graph, "saw", length=4), est.recover(graph.toarray(), "saw", length=4)) > 0.9999


def test_walks_of_odd_length_find_sides_that_avoid_themselves():
    graph = est.from_graph(nx.planted_partition_graph(2, 100, 0.01, 0.1, seed=0))
    assert est.overlap(est.recover(graph, "saw", length=3), np.repeat([1, -1], 100)) > 0.6


def test_parallel_edges_add_up_without_wrapping_around():
    G = nx.MultiGraph()
    G.add_weighted_edges_from([(0, 1, np.int8(100)), (1, 0, np.int8(100)), (2, 1, True), (1, 2, True), (2, 2, 7)])
    assert est.evaluate([est.Family(["ab"]), est.Family(["aa"])], G) == [202, 7]
    assert est.evaluate(est.Family(["ab"], roots="a"), G, at=([2, 0],)).tolist() == [2, 200]


def test_a_value_does_not_follow_later_changes_of_the_data():
    A = nx.to_scipy_sparse_array(nx.path_graph(3)) * 2
    P = est.evaluate(est.walk(2), A)
    A.data *= 3
    assert P[0, 2] == 4


def test_what_could_be_misread_is_refused():
    with pytest.raises(ValueError, match="cannot be read as a table"):
        est.evaluate(est.cycle(4), est.SparsePlusRankOne(np.eye(2), [1, 1]), sorts={"row": 2, "column": 2})
    with pytest.raises(ValueError, match="not symmetric"):
        est.evaluate(est.cycle(3), csr_array([[0, 50, 1e12], [0, 0, 1e12], [1e12, 1e12, 0]]))
