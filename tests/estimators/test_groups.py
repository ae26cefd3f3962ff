"""Several directions of a graph, signed graphs, and sparse matrices."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array

import estimators as est
from benchmarks.groups import block_graph, factions, rand_index, word_counts
from estimators.auto.graphs.readings import other_reading


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("law", "sign"),
    [
        (([10] * 12, 0.8, 0.02, None), 1),
        (([60, 100, 160], 0.25, 0.02, 3), 1),
        (([50] * 3, 0.0, 0.3, None), -1),
        (([6] * 10, 1.0, 0.0, None), 1),
    ],
    ids=["small", "uneven", "disassortative", "cliques"],
)
def test_the_groups_are_counted_and_found(law, sign, rng):
    A, truth = block_graph(*law, rng)
    result = est.recover(est.from_graph(A), components="auto")
    assert [(c.sign, c.evidence) for c in result.components] == [(sign, True)] * (len(law[0]) - 1)
    assert rand_index(result.groups, truth) > 0.9
    assert (np.diff(np.bincount(result.groups)) <= 0).all()


def test_groups_that_only_the_weights_show(rng):
    truth = np.arange(90) % 3
    A = block_graph([90], 0.4, 0, None, rng)[0] * np.where(truth[:, None] == truth, 5, 1)
    assert rand_index(est.recover(est.from_graph(A), components="auto").groups, truth) > 0.9


def test_a_number_of_directions_with_ties_and_a_node_left_out():
    G = nx.planted_partition_graph(3, 30, 0.5, 0.03, seed=0)
    G.add_node("alone")
    result = est.recover(G, components=3)
    assert [c.evidence for c in result.components] == [True, True, False]
    assert result.components[0].tied and result.components[1].tied
    assert (result.vectors.shape, result.groups[-1], result.groups.max()) == ((91, 3), -1, 3)


def test_a_random_graph_is_one_group(rng):
    result = est.recover(est.from_graph(block_graph([250], 0.06, 0, 3, rng)[0]), components="auto")
    assert (result.evidence, result.components, result.groups.max()) == (False, (), 0)


def test_the_default_gives_two_sides_and_calibrated_confidence(rng):
    A, truth = block_graph([500, 500], 0.04, 0.02, None, rng)
    result = est.recover(est.from_graph(A))
    assert rand_index(result.groups, (result.vector > 0).astype(int)) == 1
    right = max(np.mean(result.groups == truth), np.mean(result.groups != truth))
    assert right < 0.98 and result.confidence.mean() == pytest.approx(right, abs=0.03)


def test_edges_of_both_signs_add_up():
    G = nx.MultiDiGraph()
    G.add_weighted_edges_from([(0, 1, 4), (1, 0, -1), (1, 2, -2), (2, 1, -6), (2, 3, 1), (3, 0, 2), (0, 3, -2)])
    graph = est.from_graph(G)
    assert (graph.all_edges.T.tolist(), graph.all_weights.tolist()) == ([[0, 1], [1, 2], [2, 3]], [3, -6, 1])
    assert "both signs" in graph.notes[0]


@pytest.mark.parametrize("sizes", [(120, 40), (50, 60, 70)], ids=str)
def test_factions_are_found(sizes, rng):
    A, truth = factions(sizes, 30, 0.08, rng)
    result = est.recover(est.from_graph(A), components="auto")
    assert (result.evidence, len(result.components)) == (True, len(sizes) - 1)
    assert rand_index(result.groups, truth) > 0.9


@pytest.mark.parametrize("method", ["pca", "nonbacktracking", "bethe-hessian"])
def test_named_methods_take_a_signed_graph(method, rng):
    A, truth = factions([60, 60], 15, 0.05, rng)
    assert est.overlap(est.recover(est.from_graph(A), method), truth - 0.5) > 0.7


def test_hostile_nodes_are_no_faction(rng):
    graph = est.from_graph(factions([150], 50, 0.1, rng, hostile=0.25)[0])
    detection = est.detect(graph, permutations=20)
    assert detection.p_value > 0.004 and "edges as they are" in detection.null


@pytest.mark.parametrize("share", [0.002, 0.1])
def test_a_few_negative_edges_do_not_hide_the_communities(share, rng):
    A, truth = block_graph([60] * 3, 0.3, 0.02, None, rng)
    upper = np.triu(A) * np.where(rng.random(A.shape) < share, -1, 1)
    graph = est.from_graph(upper + upper.T)
    result = est.recover(graph, components="auto")
    assert graph.kind.signed and result.evidence and rand_index(result.groups, truth) > 0.9


def test_heavy_tailed_weights_do_not_hide_the_communities(rng):
    A, truth = block_graph([50] * 3, 0.4, 0.02, None, rng)
    upper = np.triu(A) * rng.lognormal(sigma=3, size=A.shape)
    result = est.recover(est.from_graph(upper + upper.T), components="auto")
    assert result.evidence and rand_index(result.groups, truth) > 0.9
    assert any("their ranks" in warning for warning in result.warnings)


def test_a_sparse_table_that_is_mostly_full_gives_what_the_dense_one_does(rng):
    X = rng.poisson(50 * np.exp(0.05 * np.outer(rng.choice([-1, 1], 80), rng.standard_normal(60))))
    sparse, dense = est.recover(csr_array(X)), est.recover(X)
    assert (sparse.evidence, sparse.overlap) == (True, dense.overlap)
    assert est.detect(csr_array(X)).p_value == dense.p_value


def test_the_spectrum_shows_every_credible_direction_and_what_follows(rng):
    result = est.recover(est.from_graph(block_graph([10] * 14, 0.9, 0.01, None, rng)[0]), components="auto")
    spectrum = result.diagnostics["spectrum"]
    assert len(result.components) == 13 and spectrum[12] > 2 * spectrum[13]


def test_a_sparse_matrix_of_both_signs_agrees_with_the_dense_one(rng):
    Y, _ = est.spiked_matrix(150, snr=8, rng=0)
    Y = -Y * block_graph([150], 0.2, 0, None, rng)[0]
    sparse, dense = est.recover(csr_array(Y)), est.recover(Y)
    assert (sparse.sign, sparse.evidence, sparse.labels) == (dense.sign, True, None)
    assert est.overlap(sparse, dense.vector) > 0.8
    assert est.detect(csr_array(Y)).p_value == sparse.p_value


def test_a_sparse_table_gives_both_vectors(rng):
    X, truth = word_counts((150, 200), 3, 10, rng)
    result = est.recover(X, components="auto")
    assert (result.vectors.shape, result.column_vectors.shape) == ((150, 2), (200, 2))
    assert (np.diag(result.vectors.T @ (X @ result.column_vectors)) > 0).all()
    assert rand_index(result.groups, truth) > 0.9
    assert est.detect(word_counts((80, 80), 1, 1, rng)[0], table=True, permutations=20).p_value > 0.004


def test_a_sparse_matrix_is_never_made_dense(rng):
    """Its dense form would take 80 GB."""
    block = coo_array(block_graph([40, 40], 0.5, 0.02, None, rng)[0])
    result = est.recover(coo_array((block.data, block.coords), (100_000, 100_000)))
    assert (result.evidence, np.count_nonzero(result.groups >= 0)) == (True, 80)


@pytest.mark.parametrize(
    ("Y", "options", "cause"),
    [
        (np.triu(np.ones((4, 4)), 1), {}, r"not symmetric: entry \(0, 1\) is 1.0 but entry \(1, 0\) is 0.0"),
        ([[0, 1], [-1, 0]], {}, "skew"),
        ([[0, np.nan, 1], [1, 0, 0]], {}, "finite"),
        (np.eye(3), {}, "zero off its diagonal"),
        (np.eye(4)[::-1], {"method": "saw"}, "toarray"),
        (np.eye(4)[::-1], {"variance": 1}, "leave out variance"),
        (np.eye(4)[::-1], {"center": False}, "leave out center"),
        (np.eye(4)[::-1], {"components": 4}, "at most 3"),
    ],
    ids=["asymmetric", "skew", "nan", "diagonal", "method", "variance", "center", "components"],
)
def test_what_a_sparse_matrix_is_refused_for(Y, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.recover(csr_array(Y), **options)


def test_an_asymmetric_sparse_matrix_can_be_averaged(rng):
    A = block_graph([30, 30], 0.5, 0.05, None, rng)[0]
    averaged = est.recover(csr_array(2 * np.triu(A)), symmetrize=True)
    assert averaged.vector == pytest.approx(est.recover(csr_array(A)).vector)


def test_a_random_graph_with_a_few_negative_edges_is_read_again_as_a_plain_one(rng):
    """Only that reading's p-value has been found to hold its level on which nodes are joined."""
    upper = np.triu(block_graph([120], 0.1, 0, None, rng)[0]) * rng.choice([1, -1], (120, 120), p=[0.9, 0.1])
    graph = est.from_graph(upper + upper.T)
    again = other_reading(graph).graph
    assert again.kind.is_plain and np.array_equal(again.edges, graph.edges)
    assert est.recover(graph).evidence is False
