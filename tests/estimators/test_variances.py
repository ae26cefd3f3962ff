"""Unequal variances in `recover`: given, fitted, and never a source of evidence."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import estimators as est
from estimators.auto.variances.profile import fitted_profile
from estimators.data.variances import beside_data


def mirrored(array):
    return np.triu(array) + np.triu(array, 1).T


def expectations(shape, rng):
    """Counts are ten times as large within two groups as between them, and larger in some rows."""
    rows, columns = (np.arange(side) % 2 for side in shape)
    sizes = np.exp(rng.uniform(-1, 1, max(shape)))
    return np.where(rows[:, None] == columns, 5, 0.5) * np.outer(sizes[: shape[0]], sizes[: shape[1]])


def noisy(shape, snr, seed):
    """A spike in Gaussian noise, its vector of the rows, and the variances."""
    rng = np.random.default_rng(seed)
    variances = 1 / expectations(shape, rng) ** 2
    x = rng.choice([-1.0, 1.0], max(shape))
    strength = snr / np.mean(variances**-0.5) / np.prod(shape) ** 0.25
    Y = strength * np.outer(x[: shape[0]], x[: shape[1]]) + np.sqrt(variances) * rng.standard_normal(shape)
    return mirrored(Y) if shape[0] == shape[1] else Y, x[: shape[0]], variances


@pytest.mark.parametrize("shape", [(140, 140), (100, 160)], ids=["matrix", "table"])
@pytest.mark.parametrize("source", ["given", "estimated"])
def test_weights_reveal_a_spike_that_loud_entries_hide(shape, source):
    Y, x, variances = noisy(shape, snr=3, seed=0)
    result = est.recover(Y, variance=variances if source == "given" else None)
    assert est.overlap(est.recover(Y, method="pca"), x) < 0.2
    assert result.evidence and est.overlap(result, x) > 0.65
    assert result.method.startswith("weighted") and result.diagnostics["variances"] == source


@pytest.mark.parametrize("shape", [(80, 80), (60, 120)], ids=["matrix", "table"])
def test_skewed_counts_give_no_evidence(shape):
    rng = np.random.default_rng(0)
    E = expectations(shape, rng)
    Y = rng.poisson(E) / E - 1
    Y = mirrored(Y) if shape[0] == shape[1] else Y
    assert not est.recover(Y).evidence
    assert not est.recover(Y, variance=1 / E).evidence


@pytest.mark.parametrize("noise", ["example-A.6(4)", "sparse(0.03)", "pareto(2.5)"])
def test_rows_that_happen_to_lack_large_entries_make_no_profile(noise):
    rng = np.random.default_rng(0)
    for _ in range(5):
        Y = est.spiked_matrix(100, 0, noise, rng=rng)[0].astype(np.float32)
        assert fitted_profile(Y, mirrored(rng.random(Y.shape) < 0.5), is_symmetric=True, rng=rng) is None


def test_a_faint_spike_keeps_its_weighted_eigenvector():
    """Message passing would keep one of three groups that are joined weakly, and drop the others."""
    rng, groups = np.random.default_rng(0), np.arange(150) % 3
    precisions = np.where(groups[:, None] == groups, 8, 1.5)  # with even sums, so these are the weights
    agreements = []
    for _ in range(4):
        x = rng.uniform(-(3**0.5), 3**0.5, 150)
        noise = rng.standard_normal(precisions.shape) / np.sqrt(precisions)
        Y = mirrored(1.5 / np.sqrt(150 * precisions.mean()) * np.outer(x, x) + noise)
        np.fill_diagonal(Y, 0)
        result = est.recover(Y, variance=1 / precisions)
        if result.evidence and "variances" in result.diagnostics:  # so faint a spike is sometimes missed
            agreements.append(est.overlap(result, np.linalg.eigh(Y * precisions)[1][:, -1]))
    assert agreements and min(agreements) > 0.99


def test_a_vector_serves_the_rows_or_the_columns_of_a_table():
    def spread(Y, variance):
        return beside_data(Y, variance, is_table=True, symmetrize=False)[1].tolist()

    assert spread(np.ones((2, 3)), [1, 2]) == [[1, 1, 1], [2, 2, 2]]
    assert spread(np.ones((2, 3)), [1, 2, 3]) == [[1, 2, 3], [1, 2, 3]]
    square = pd.DataFrame(np.ones((2, 2)), ["a", "b"], ["c", "d"])
    assert spread(square, [1, 2]) == spread(square, pd.Series({"d": 2, "c": 1})) == [[1, 2], [1, 2]]
    assert spread(square, pd.Series({"b": 2, "a": 1})) == [[1, 1], [2, 2]]


def test_row_effects_give_no_evidence():
    Y, _, variances = noisy((80, 80), snr=0, seed=1)
    effects = 0.3 * np.random.default_rng(2).standard_normal(80)
    assert not est.recover(Y + np.add.outer(effects, effects), variance=variances).evidence


@pytest.mark.parametrize("noise", ["gaussian", "pareto(2.5)"])
def test_noise_of_one_law_is_searched_as_if_told_so(noise):
    Y, _ = est.spiked_matrix(80, snr=1.5, noise=noise, rng=0)
    default, told = est.recover(Y), est.recover(Y, variance=3)
    assert np.array_equal(default.vector, told.vector) and default.p_value == told.p_value
    assert "variances" not in default.diagnostics and told.diagnostics["variances"] == "equal"


def test_variances_follow_labels_and_empty_rows():
    Y, _, variances = noisy((60, 60), snr=3, seed=3)
    expected = est.recover(Y[1:, 1:], variance=variances[1:, 1:])
    variances[0] = variances[:, 0] = np.inf
    names = [f"row {i}" for i in range(60)]
    frame, given = (pd.DataFrame(array, names, names) for array in (Y, variances))
    result = est.recover(frame[names[::-1]], variance=given.iloc[::-1])
    assert expected.diagnostics["variances"] == "given"
    assert result.vector[0] == 0 and np.allclose(result.vector[1:], expected.vector, atol=1e-4)


def test_an_entry_without_its_mirror_image_keeps_its_variance():
    Y = np.ma.masked_invalid([[0, 1, np.nan], [2, 0, 1], [3, 1, 0]])
    given = [[0, 1, np.nan], [3, 0, 2], [7, 2, -1]]
    assert beside_data(Y, given, is_table=False, symmetrize=True)[1].tolist() == [[1, 1, 7], [1, 1, 1], [7, 1, 1]]


@pytest.mark.parametrize(
    ("variance", "cause"),
    [
        (0, "is 0"),
        (-1.0, "is negative"),
        (np.nan, "missing or NaN"),
        (np.ma.masked_all((5, 5)), "missing or NaN"),
        (np.inf, "every entry"),
        (np.ones(4), "does not broadcast"),
        (np.arange(1, 6), "not symmetric"),
        ("large", "real numbers"),
        (True, "real numbers"),
    ],
    ids=["zero", "negative", "nan", "masked", "infinite", "shape", "asymmetric", "text", "boolean"],
)
def test_bad_variances_are_named(variance, cause):
    with pytest.raises(ValueError, match=cause):
        est.recover(est.spiked_matrix(5, snr=2, rng=0)[0], variance=variance)


@pytest.mark.parametrize("data", [np.ones((4, 4, 4)), nx.karate_club_graph()], ids=["tensor", "graph"])
def test_tensors_and_graphs_refuse_variances(data):
    with pytest.raises(ValueError, match="variance"):
        est.recover(data, variance=1.0)


def test_detect_shares_the_judgement_of_a_weighted_search():
    Y = noisy((90, 90), snr=3, seed=4)[0]
    result = est.recover(Y, rng=5)
    assert result.method.startswith("weighted") and result.p_value == est.detect(Y, rng=5).p_value


def test_the_sizes_of_ordinary_entries_are_no_profile_where_rare_ones_hold_the_variance():
    Y, x = est.spiked_matrix(1000, 1.5, "example-A.6(1)", rng=0)
    result = est.recover(Y)
    assert "variances" not in result.diagnostics and est.overlap(result, x) > 0.95
