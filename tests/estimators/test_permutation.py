"""`detect` without a variance."""

from collections import Counter
from importlib import import_module
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binom, chisquare

import estimators as est
from estimators.auto.judging.evidence import Judgement
from estimators.auto.judging.gram import dependence
from estimators.detection.rewiring import rewired
from estimators.detection.sequential import Comparison


def holds_level(p_values, level):
    """Rejections are no more than a valid test exceeds once in 10^4 runs."""
    return sum(p <= level for p in p_values) <= binom.isf(1e-4, len(p_values), level)


@pytest.mark.parametrize("law", ["standard_normal", "standard_cauchy", "lognormal", "poisson"])
def test_the_level_holds_on_any_law(law):
    p_values = []
    for seed in range(50):
        W = np.triu(getattr(np.random.default_rng(seed), law)(size=(16, 16)) ** 3, 1)
        p_values.append(est.detect(W + W.T, rng=seed, permutations=10).p_value)
    given = [p for p in p_values if p is not None]
    assert len(given) >= 48
    assert holds_level(given, 0.1)
    assert min(given) < 0.2 < max(given)


def test_the_level_holds_on_tensors_and_graphs():
    tensors = [est.spiked_tensor(6, 3, 0, "pareto(2.05)", symmetric=seed % 2, rng=seed)[0] for seed in range(30)]
    graphs = [nx.expected_degree_graph(20 / np.arange(1, 41) ** 0.5, seed, False) for seed in range(30)]
    for data in tensors, graphs:
        assert holds_level([est.detect(Y, rng=k, permutations=10).p_value for k, Y in enumerate(data)], 0.1)


def test_the_sequential_p_value_is_valid():
    rng = np.random.default_rng(0)
    p_values = [Comparison(rng.random(), rng.random, flops=1).p_value(200) for _ in range(3000)]
    assert all(holds_level(p_values, level) for level in (0.01, 0.05, 0.3))
    assert np.mean(np.array(p_values) <= 0.05) > 0.03


@pytest.mark.parametrize(("snr", "noise"), [(2, "gaussian"), (-2, "gaussian"), (0.7, "pareto(2.1)")])
def test_it_keeps_its_power_beside_wild_entries(snr, noise):
    Y, _ = est.spiked_matrix(100, snr, noise)
    Y[np.arange(10), np.arange(10, 20)] = Y[np.arange(10, 20), np.arange(10)] = 1e12
    result = est.detect(1e-150 * (Y + 7))
    assert result.p_value < 0.01
    assert (result.method, "exchangeable" in result.null) == ("permutation", True)


def test_it_finds_spikes_in_masked_matrices_tensors_and_graphs():
    Y, _ = est.spiked_matrix(80, 4)
    masked = np.ma.array(Y, mask=np.random.default_rng(0).random(Y.shape) < 0.5)
    T, _ = est.spiked_tensor(14, 3, 0.3, "student-t(2.5)")
    for data in masked, T, nx.karate_club_graph():
        assert est.detect(data, permutations=50).p_value < 0.05


@pytest.mark.parametrize(("n", "samples"), [(6, 50), (60, 4), (60, 40), (60, 3000)])
def test_inner_products_get_no_p_value(n, samples):
    rng = np.random.default_rng(0)
    X = rng.standard_t(3, (n, samples)) * rng.lognormal(size=(n, 1))
    for Y in np.corrcoef(X), np.corrcoef(X).round(3), np.cov(X), X @ X.T:
        result = est.detect(Y)
        assert (result.p_value, "dependent" in result.reason) == (None, True)
    assert est.detect(np.corrcoef(X), variance=1 / samples).p_value is None


@pytest.mark.parametrize(("n", "samples"), [(15, 10), (30, 30), (60, 600), (100, 80)])
def test_a_correlation_matrix_is_recognized_without_its_diagonal_or_with_gaps(n, samples):
    C = np.corrcoef(np.random.default_rng(0).normal(size=(n, samples)))
    diagonal, gaps = np.eye(n, dtype=bool), np.zeros((n, n), dtype=bool)
    gaps[[1, 5, 2, 2], [5, 1, 7, 2]] = gaps[7, 2] = True
    erased = np.where(diagonal, 0, C)
    for Y in erased, erased.round(2), *(np.ma.array(C, mask=mask) for mask in (diagonal, gaps, diagonal | gaps)):
        assert est.detect(Y).p_value is None
        assert not est.recover(Y).evidence
    assert est.detect(erased, variance=1 / samples, length=4).p_value is None


def test_a_correlation_matrix_is_recognized_with_gaps_in_most_rows():
    rng = np.random.default_rng(0)
    gaps = np.triu(rng.random((60, 60)) < 0.05, 1)
    assert est.detect(np.ma.array(np.corrcoef(rng.normal(size=(60, 600))), mask=gaps | gaps.T)).p_value is None


def test_a_covariance_matrix_is_recognized_without_its_diagonal():
    rng = np.random.default_rng(0)
    Y = np.cov(rng.normal(size=(100, 150)) * rng.lognormal(3, 0.5, (100, 1))) * (1 - np.eye(100))
    assert est.detect(Y).p_value is est.recover(Y).evidence is None


@pytest.mark.parametrize("scale", [1e-6, 0.003, 0.03, 1])
def test_a_zero_diagonal_does_not_make_a_correlation_matrix(scale):
    Y = scale * est.spiked_matrix(120, 3)[0] * (1 - np.eye(120))
    assert est.detect(Y).p_value < 0.01
    assert est.recover(Y).evidence


@pytest.mark.parametrize("diagonal", [50, 1e9])
def test_a_large_diagonal_does_not_make_a_gram_matrix(diagonal):
    Y, gaps = est.spiked_matrix(200, 3)[0] + diagonal * np.eye(200), np.random.default_rng(0).random((200, 200)) < 0.3
    assert est.detect(Y).p_value < 0.01
    assert est.detect(np.ma.array(Y, mask=gaps)).p_value < 0.01


def test_degenerate_matrices():
    x = np.random.default_rng(0).normal(size=20)
    assert est.detect(np.outer(x, x)).p_value < 0.01
    assert est.detect(np.ones((5, 5))).p_value == est.detect(np.zeros((5, 5))).p_value == 1


def test_rewiring_is_uniform_on_the_graphs_with_these_degrees():
    rng, graph, seen = np.random.default_rng(0), est.from_graph(nx.path_graph(5)), Counter()
    for _ in range(300):
        graph = rewired(rewired(graph, rng), rng)
        assert np.bincount(graph.all_edges.ravel()).tolist() == [1, 2, 2, 2, 1]
        seen[frozenset(map(frozenset, graph.all_edges.T.tolist()))] += 1
    assert len(seen) == 7  # six paths, and a triangle beside an edge
    assert chisquare(list(seen.values())).pvalue > 1e-4


@pytest.mark.parametrize(
    ("Y", "options", "cause"),
    [
        (np.eye(2), {}, "n = 2"),
        (np.tri(4), {}, "symmetrize"),
        (np.eye(4), {"method": "best"}, "unknown method"),
        (np.eye(4), {"permutations": 0}, "permutations"),
        (np.eye(4), {"variance": -1}, "variance"),
        (nx.path_graph(4), {"variance": 1}, "rewiring"),
        (np.ma.masked_equal(np.eye(4)[::-1], 1), {"variance": 1}, "permutation test"),
    ],
)
def test_bad_input_is_refused(Y, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.detect(Y, **options)


@pytest.mark.parametrize("n", [24, 40, 110])
def test_a_spike_that_dwarfs_the_noise_is_not_taken_for_dependence(n):
    for seed in range(20):
        Y, _ = est.spiked_matrix(n, 100, prior="gaussian", rng=seed)
        assert not dependence(Y * (1 - np.eye(n)))


def test_sparse_noise_and_rows_of_unequal_noise_are_not_taken_for_dependence():
    off = 1 - np.eye(70)
    for seed in range(20):
        assert not dependence(off * est.spiked_matrix(70, 1.5, noise=est.ExampleA5(1), rng=seed)[0])
        scales = np.random.default_rng(seed).lognormal(0, 0.7, 70)
        assert not dependence(off * np.outer(scales, scales) * est.spiked_matrix(70, 0.1, rng=seed)[0])


@pytest.mark.parametrize("reached", [0, 3, 9])
def test_a_p_value_is_the_rank_of_the_data_among_all_the_draws(reached):
    draws = iter([2.0] * reached + [0.0] * (19 - reached))
    assert Comparison(1.0, lambda: next(draws), flops=1).p_value(19) == (reached + 1) / 20


@pytest.mark.parametrize(("approximate", "expected"), [(1e-9, 1e-9), (0.1, 0.5), (0.3, 0.3)])
def test_only_a_small_p_value_short_of_evidence_must_hold_against_shuffles(approximate, expected, monkeypatch):
    module = import_module("estimators.detection.permutation")
    estimate = SimpleNamespace(judgement=Judgement.at(approximate), notes=(), diagnostics={})
    monkeypatch.setattr(module, "examine", lambda Y, rng: estimate)
    monkeypatch.setattr(Comparison, "p_value", lambda self, draws: 0.5)
    assert est.detect(est.spiked_matrix(20, 0, rng=0)[0], rng=0).p_value == expected
