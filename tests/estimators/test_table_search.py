"""Tables of samples by features."""

from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import estimators as est
from estimators.auto.judging.wide import column_terms
from estimators.data import rectangle
from estimators.data.columns import Ranks, standardized
from estimators.data.entries import tame
from estimators.data.tables import as_table
from estimators.detection.shuffling import against_column_shuffles

DATA = Path(__file__).parents[3] / "shared" / "data"


def spiked(shape, snr, rng, noise="gaussian"):
    u, v = (rng.choice([-1.0, 1.0], side) for side in shape)
    W = {
        "gaussian": rng.normal(size=shape),
        "student": est.StudentT(2.5).sample(shape, rng),
        "cauchy": rng.standard_cauchy(shape),
    }[noise]
    return snr / np.prod(shape) ** 0.25 * np.outer(u, v) + W, u, v


@pytest.mark.parametrize(("noise", "snr"), [("student", 1), ("cauchy", 4)])
def test_heavy_tails_do_not_hide_a_spike(noise, snr):
    X, u, _ = spiked((80, 200), snr, np.random.default_rng(0), noise)
    result = est.recover(X)
    assert result.evidence and est.overlap(result, u) > 0.6
    assert est.overlap(est.recover(X, method="pca"), u) < 0.3


def test_the_units_of_the_columns_change_only_their_own_vector():
    rng = np.random.default_rng(1)
    X, _, _ = spiked((40, 30), 3, rng)
    plain = est.recover(X)
    for units in rng.lognormal(size=30), 10.0 ** rng.choice([-150, 150], 30):
        result = est.recover((X + rng.normal(size=30) * 50) * units)
        assert est.overlap(result, plain.vector) > 0.999
        assert est.overlap(result.column_vectors[:, 0] / units, plain.column_vectors[:, 0]) > 0.999


@pytest.mark.parametrize("shape", [(60, 900), (900, 60)], ids=["wide", "tall"])
def test_the_overlap_is_that_of_the_rows_and_snr_is_in_thresholds(shape):
    rng = np.random.default_rng(2)
    u, v = rng.normal(size=shape[0]), rng.normal(size=shape[1])
    spike = np.outer(u, v) / np.linalg.norm(u) / np.linalg.norm(v)
    result = est.recover(2 * np.prod(shape) ** 0.25 * spike + rng.normal(size=shape))
    assert result.overlap == pytest.approx(est.overlap(result, u), abs=0.1)
    assert result.snr == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize("noise", [0, 1e-4])
@pytest.mark.parametrize("shape", [(5, 4), (150, 4), (20, 300)], ids=str)
def test_a_table_of_rank_one_is_evidence(shape, noise):
    rng = np.random.default_rng(3)
    u, v = rng.normal(size=shape[0]), rng.normal(size=shape[1])
    X = np.outer(u, v) + noise * rng.normal(size=shape)
    centered, whole = est.recover(X + np.arange(shape[1])), est.recover(X, center=False)
    assert centered.evidence and est.overlap(centered, u - u.mean()) > 0.999
    assert whole.evidence and est.overlap(whole, u) > 0.999
    assert est.overlap(whole.column_vectors[:, 0], v) > 0.999
    assert whole.vector @ X @ whole.column_vectors[:, 0] > 0


def test_a_strong_spike_in_few_rows_is_not_bent():
    rng = np.random.default_rng(4)
    u = rng.normal(size=20)
    result = est.recover(np.outer(u, rng.normal(size=800)) + 0.3 * rng.normal(size=(20, 800)))
    assert est.overlap(result, u - u.mean()) > 0.99


@pytest.mark.parametrize("side", ["rows", "columns"])
def test_a_sparse_spike_is_found_on_either_side(side):
    rng = np.random.default_rng(5)
    few, many = (-1.0) ** np.arange(150) * (np.arange(150) < 8), rng.choice([-1.0, 1.0], 140)
    X = 1.6 * (150 * 140) ** 0.25 * np.outer(few, many) / np.sqrt(8 * 140) + rng.normal(size=(150, 140))
    result = est.recover(X if side == "rows" else X.T)
    assert result.evidence
    assert est.overlap(result.vector if side == "rows" else result.column_vectors[:, 0], few) > 0.85


def test_what_holds_no_data_is_set_aside_and_named():
    X, u, _ = spiked((40, 30), 4, np.random.default_rng(6))
    X[:, 0], X[:, 1], X[2] = 0.3, np.nan, np.nan
    X[0, 0], X[5, 5] = 0.1 + 0.2, 1e300
    frame = pd.DataFrame(X, columns=[f"c{j}" for j in range(30)])
    result = est.recover(frame)
    assert result.evidence and est.overlap(result, u) > 0.8
    assert result.vector[2] == 0 and not result.column_vectors[:2].any()
    assert result.column_labels == tuple(frame.columns)
    assert result.warnings == (
        "1 wild entry was set aside",
        "1 of 40 rows have no data, and have the value 0",
        "2 of 30 columns are constant or empty, and have the value 0",
    )


@pytest.mark.parametrize(
    "X",
    [np.ones((5, 4)), np.eye(10, 7), np.outer(np.arange(6), [1, 0, 0])],
    ids=["constant", "lone ones", "one column"],
)
def test_a_table_with_nothing_to_compare_gives_no_evidence(X):
    assert est.recover(X).evidence is False
    assert est.detect(X).p_value > 0.2


@pytest.mark.parametrize("law", ["gaussian", "skewed", "binary"])
def test_few_rows_of_unequal_scale_give_no_evidence(law):
    rng, shape = np.random.default_rng(7), (12, 700)
    laws = {"gaussian": rng.normal(size=shape), "skewed": rng.gamma(1, size=shape) - 1}
    noise = laws.get(law, rng.binomial(1, 0.2, shape) - 0.2)
    X = noise * np.geomspace(0.3, 3, 12)[:, None] + rng.normal(size=700)
    assert not est.recover(np.ma.array(X, mask=rng.random(shape) < 0.05)).evidence


def two_groups(size, rng):
    u = np.repeat([1.0, -1.0], size)
    return rng.poisson(np.exp(rng.normal(3, 1.5, 600) + np.outer(u, rng.normal(0, 0.3, 600)))), u


def test_three_samples_against_three_have_evidence_with_any_seed():
    X, u = two_groups(3, np.random.default_rng(13))
    results = [est.recover(X, rng=seed) for seed in range(3)]
    assert results[0].p_value == results[1].p_value == results[2].p_value == est.detect(X).p_value < 1e-10
    assert all(est.overlap(result, u) > 0.95 for result in results)
    assert len(est.recover(X, components="auto").components) == 1


def test_four_rows_are_too_few_to_tell():
    result = est.recover(two_groups(2, np.random.default_rng(14))[0])
    assert result.evidence is None and "so few rows" in result.warnings[0]


def test_the_terms_of_the_pair_score_are_those_of_a_regression_without_each_pair():
    rng = np.random.default_rng(15)
    x, u, seen = rng.standard_cauchy((7, 9)), rng.normal(size=(7, 9)), rng.random((7, 9)) < 0.8
    expected = np.zeros(9)
    for j in range(9):
        for a, b in combinations(rows := np.flatnonzero(seen[:, j]), 2):
            if len(rest := np.setdiff1d(rows, [a, b])) > 2:
                slope = np.polyfit(x[rest, j], u[rest, j], 1)[0]
                expected[j] += (u[a, j] - u[b, j]) * (x[a, j] - x[b, j]) * slope * (len(rest) - 2)
    assert np.allclose(column_terms(x * seen, seen, u), expected)


@pytest.mark.parametrize("shape", [(5, 300), (12, 4), (20, 2)], ids=str)
def test_rare_events_in_rows_of_unequal_scale_give_no_evidence_on_a_short_side(shape):
    rng, alarms = np.random.default_rng(16), 0
    for _ in range(16):
        X = (rng.binomial(1, 0.1, shape) * rng.gamma(3, size=shape) - 0.3) * rng.lognormal(size=(shape[0], 1))
        alarms += est.recover(np.ma.array(X, mask=rng.random(shape) < 0.05)).evidence is True
    assert alarms <= 1


@pytest.mark.parametrize("shape", [(20, 2), (12, 4)], ids=str)
def test_a_small_table_with_correlations_of_four_fifths_mostly_has_evidence(shape):
    rng = np.random.default_rng(17)
    tables = [2 * rng.normal(size=(shape[0], 1)) + rng.normal(size=shape) for _ in range(10)]
    results = [est.recover(X) for X in tables]
    assert sum(result.evidence is True for result in results) >= 6
    assert est.detect(tables[0]).p_value >= results[0].p_value
    assert (est.detect(tables[0]).p_value <= 0.004) == results[0].evidence


@pytest.mark.parametrize(("code", "share"), [(99, 0.03), (-999, 0.01)])
def test_a_code_for_a_missing_value_is_named_and_set_aside(code, share):
    rng = np.random.default_rng(18)
    X = np.clip(np.round(3 + spiked((150, 20), 4, rng)[0]), 1, 5)
    gaps = rng.random(X.shape) < share
    result = est.recover(np.where(gaps, code, X))
    assert result.evidence and result.p_value == est.recover(np.ma.array(X, mask=gaps)).p_value
    assert f"{gaps.sum()} entries equal {code}," in result.warnings[-1]


def test_rare_values_that_make_the_mean_zero_are_no_code():
    rng = np.random.default_rng(19)
    pattern = np.outer(rng.choice([-1, 1], 150), rng.choice([-1, 1], 20))
    is_rare = rng.random(pattern.shape) < 0.01
    result = est.recover(pattern * np.where(is_rare, 99, rng.normal(-1, 1, pattern.shape)))
    assert not result.evidence and "were kept as data" in result.warnings[-1]


@pytest.mark.parametrize("loadings", [(1, 1, 1), (3, 3, 3), (2, -1, 1.5, 0.7, 1)], ids=str)
def test_the_overlap_is_right_with_few_columns(loadings):
    rng = np.random.default_rng(20)
    u = rng.normal(size=1000)
    result = est.recover(np.outer(u, loadings) + rng.normal(size=(1000, len(loadings))))
    assert result.overlap == pytest.approx(est.overlap(result, u), abs=0.05)


def test_a_very_long_side_makes_a_table_large():
    assert rectangle.Rectangle(200_000, 10, center=True).is_large
    assert not rectangle.Rectangle(2000, 1000, center=True).is_large


def test_detect_gives_the_same_judgement_and_shuffles_within_columns():
    rng = np.random.default_rng(8)
    X, _, _ = spiked((30, 30), 3, rng)
    detection = est.detect(X, table=True)
    assert detection.p_value == est.recover(X, table=True).p_value < 0.004
    assert "column" in detection.null

    assert against_column_shuffles(as_table(X), rng).p_value(19) == 0.05
    assert against_column_shuffles(as_table(rng.permuted(X, axis=0)), rng).p_value(19) > 0.05


def test_a_large_table_takes_one_transform(monkeypatch):
    monkeypatch.setattr(rectangle, "_LARGE", 1000)
    X, u, _ = spiked((300, 200), 1.5, np.random.default_rng(9), "student")
    result = est.recover(X)
    assert result.evidence and est.overlap(result, u) > 0.75
    assert len({candidate["method"] for candidate in result.diagnostics["candidates"]} - {"pca", "sparse"}) == 1


def test_columns_are_standardized_and_ranked_by_what_is_seen():
    rng = np.random.default_rng(10)
    X, seen = rng.integers(2, size=(50, 6)) * np.arange(1.0, 7), rng.random((50, 6)) < 0.8
    given = np.ma.array(X, mask=~seen)
    columns = standardized(given.filled(0), seen, center=True)
    assert np.allclose(columns.locations, given.mean(axis=0)) and np.allclose(columns.scales, given.std(axis=0))

    entries = tame(rng.poisson(2, 300).astype(float), 17, seen=seen.reshape(-1))
    ranks = Ranks.of(entries.values, X.shape)(entries).reshape(X.shape)
    expected = rankdata(entries.values.reshape(X.shape)[seen[:, 0], 0])
    assert np.allclose(ranks[seen[:, 0], 0], (expected - expected.mean()) / expected.std())
    assert not ranks[~seen].any()


@pytest.mark.parametrize("shape", [(7, 4), (50, 90)], ids=str)
def test_pca_is_the_plain_svd(shape):
    X = np.random.default_rng(11).normal(size=shape) + 1
    left, values, right = np.linalg.svd(X)
    result = est.recover(X, method="pca")
    assert np.allclose(np.outer(result.vector, result.column_vectors), np.outer(left[:, 0], right[0]))
    assert result.diagnostics["singular_value"] == pytest.approx(values[0])


TABLE = np.arange(12.0).reshape(3, 4) ** 2
REFUSALS = {
    "method 'amp' .* table": lambda: est.recover(TABLE, method="amp"),
    "symmetrize=True .* table": lambda: est.recover(TABLE, symmetrize=True),
    "pass table=True": lambda: est.recover(TABLE[:, :3]),
    "unequal sides": lambda: est.recover(np.ones((2, 3, 4))),
    "Y is a graph": lambda: est.recover(nx.path_graph(4), table=True),
    "column 'name' holds the text": lambda: est.recover(pd.DataFrame({"x": [1, 2, 3], "name": list("abc")})),
    "needs every entry": lambda: est.recover(np.ma.masked_equal(TABLE, 1), method="pca"),
    "leave out method and variance": lambda: est.detect(TABLE, variance=1),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_their_cause(message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message]()


def test_votes_with_absences_split_by_party():
    rng = np.random.default_rng(12)
    party = rng.choice([-1, 1], 60)
    votes = np.sign(np.outer(party, rng.normal(size=150)) + 1.5 * rng.normal(size=150) + rng.normal(size=(60, 150)))
    result = est.recover(np.ma.array(votes, mask=rng.random(votes.shape) < 0.05))
    assert result.evidence and abs(np.sign(result.vector) @ party) == 60


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data")
def test_the_senate_splits_by_party():
    result = est.recover(pd.read_csv(DATA / "senate_votes.csv", index_col=0))
    is_republican = pd.read_csv(DATA / "senate_labels.csv", index_col=0).label == "R"
    agreement = np.mean((result.vector > 0) == is_republican)
    assert result.evidence and max(agreement, 1 - agreement) >= 0.98
