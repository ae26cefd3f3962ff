"""`from_graph`, and recovery on graphs."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array

import estimators as est

DATA = Path(__file__).parents[3] / "shared" / "data"


def misplaced(vector, sides):
    wrong = np.count_nonzero((vector > 0) != np.asarray(sides, dtype=bool))
    return min(wrong, len(vector) - wrong)


def same(first, second):
    return first.labels == second.labels and np.allclose(first.toarray(), second.toarray())


@pytest.fixture(scope="module")
def blocks():
    return nx.planted_partition_graph(2, 150, 0.08, 0.015, seed=0), np.arange(300) < 150


def test_the_matrix_is_the_normalized_modularity_matrix():
    G = nx.karate_club_graph()
    A = nx.to_numpy_array(G)
    d = A.sum(axis=0)
    expected = (A - np.outer(d, d) / d.sum()) / np.sqrt(np.outer(d, d))
    graph = est.from_graph(G)
    assert graph.toarray() == pytest.approx(expected)
    assert graph.operator() @ np.eye(34) == pytest.approx(expected)


def test_direction_repeats_and_loops_are_dropped():
    messy = nx.MultiDiGraph([(0, 1), (1, 0), (1, 2), (1, 2), (2, 2), (3, 2)])
    listed = coo_array((np.ones(6), np.array([edge[:2] for edge in messy.edges]).T), (4, 4))
    assert same(est.from_graph(messy), est.from_graph(nx.path_graph(4)))
    assert same(est.from_graph(listed), est.from_graph(nx.path_graph(4)))


def test_weights_count_unless_turned_off():
    G = nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1, {"weight": 4}), (1, 2)])
    assert est.from_graph(G).weights.tolist() == [1, 0.25]
    assert same(est.from_graph(G, weight=None), est.from_graph(nx.path_graph(3)))
    assert same(est.from_graph(np.array([[0, 4e200, 0], [0, 0, 1e200], [0, 0, 0]])), est.from_graph(G))


def test_isolated_nodes_and_small_components_get_zero_and_keep_their_names():
    G = nx.Graph([("a", "b"), ("b", "c"), ("c", "a")])
    G.add_node("alone")
    G.update(club := nx.karate_club_graph())
    result = est.recover(G)
    assert result.labels == tuple(G)
    assert result.vector[:4].tolist() == [0, 0, 0, 0]
    assert misplaced(result.vector[4:], [side == "Officer" for _, side in club.nodes(data="club")]) <= 2
    assert any("4 of 38 nodes" in warning for warning in result.warnings)


def test_two_large_components_are_the_split():
    result = est.recover(nx.disjoint_union(nx.complete_graph(9), nx.complete_graph(12)))
    assert misplaced(result.vector, np.arange(21) < 9) == 0


def test_a_bipartite_graph_has_a_negative_spike():
    result = est.recover(nx.bipartite.random_graph(40, 40, 0.2, seed=0))
    assert (result.sign, result.evidence, misplaced(result.vector, np.arange(80) < 40)) == (-1, True, 0)


@pytest.mark.parametrize("method", ["auto", "pca", "nonbacktracking", "bethe-hessian"])
def test_communities_are_found(blocks, method):
    G, sides = blocks
    result = est.recover(est.from_graph(nx.to_scipy_sparse_array(G), labels=map(str, G)), method)
    assert misplaced(result.vector, sides) < 15
    assert result.labels[:2] == ("0", "1")


def test_the_result_says_whether_to_believe_it(blocks):
    G, sides = blocks
    found, nothing = est.recover(G), est.recover(nx.gnp_random_graph(300, 0.03, seed=0))
    assert (found.evidence, nothing.evidence) == (True, False)
    assert found.overlap == pytest.approx(est.overlap(found, sides - 0.5), abs=0.1)
    json.dumps(found.diagnostics, allow_nan=False)


@pytest.mark.parametrize("G", [nx.path_graph(2), nx.path_graph(30), nx.star_graph(9), nx.complete_graph(8)], ids=str)
def test_graphs_without_a_split(G):
    result = est.recover(G)
    assert (np.linalg.norm(result.vector), result.evidence) == (pytest.approx(1), False)


@pytest.mark.parametrize(
    ("G", "options", "cause"),
    [
        (nx.Graph(), {}, "no edge"),
        (nx.Graph([(0, 0)]), {}, "no edge"),
        (nx.Graph([("a", "b", {"weight": -np.inf})]), {}, "'a' to 'b' has the weight -inf"),
        (np.array([[0, 1], [-1, 0]]), {}, "canceled"),
        (nx.Graph([("a", "b", {"weight": np.nan})]), {}, "finite"),
        (nx.Graph([("a", "b", {"weight": "heavy"})]), {}, "not a number"),
        (np.ones((2, 3)), {}, "square"),
        (np.ones((2, 2)), {"labels": "abc"}, "3 labels"),
    ],
)
def test_bad_graphs_are_refused(G, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.from_graph(G, **options)


def test_a_dense_method_names_the_way_to_a_dense_matrix():
    with pytest.raises(ValueError, match="toarray"):
        est.recover(nx.path_graph(9), "truncation")


@pytest.mark.skipif(not DATA.is_dir(), reason="the political blogs of Adamic and Glance are not part of the project")
@pytest.mark.parametrize("rng", range(3))
def test_political_blogs(rng):
    edges = np.loadtxt(DATA / "polblogs_lcc_edges.csv", int, delimiter=",", skiprows=1)
    sides = np.loadtxt(DATA / "polblogs_lcc_labels.csv", int, delimiter=",", skiprows=1)[:, 1]
    listed = est.from_graph(coo_array((np.ones(len(edges)), edges.T), (1222, 1222)))
    assert misplaced(est.recover(listed, rng=rng).vector, sides) <= 60

    G = nx.read_gml(DATA / "polblogs.gml")
    graph, sides = est.from_graph(G), np.array([side for _, side in G.nodes(data="value")])
    assert len(graph.main) == 1222
    assert misplaced(est.recover(graph, rng=rng).vector[graph.main], sides[graph.main]) <= 60


@pytest.mark.parametrize("sizes", [(10, 15), (5, 60), (30, 30)])
def test_a_complete_bipartite_graph_is_split_into_its_parts(sizes):
    """The only gaps between the parts are the edges held out, and walks would find those."""
    result = est.recover(nx.complete_bipartite_graph(*sizes))
    assert (result.sign, result.evidence, misplaced(result.vector, np.repeat([0, 1], sizes))) == (-1, True, 0)
    assert all(candidate["z"] < 4 for candidate in result.diagnostics["candidates"] if candidate["sign"] > 0)
