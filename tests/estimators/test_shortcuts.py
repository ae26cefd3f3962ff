"""Each shortcut of the default search, against the long way round."""

from importlib import import_module

import numpy as np
import pytest
from scipy.stats import norm

import estimators as est
from estimators.auto.candidates import forms, singular
from estimators.data import entries, rectangle
from estimators.data.columns import standardized


def methods_of(result):
    return {candidate["method"] for candidate in result.diagnostics["candidates"]}


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_quantiles_are_numpys(size, scale):
    values, shares = scale * np.random.default_rng(size).standard_t(2, size).round(1), (0, 0.25, 0.5, 0.9, 1)
    assert entries.quantiles(values, *shares) == pytest.approx(np.quantile(values, shares), abs=1e-12 * scale)


@pytest.mark.parametrize("scale", [1e-200, 1e-150, 1, 1e150, 1e200])
def test_the_bound_that_spares_a_sort_misses_no_wild_entry(scale, monkeypatch):
    noise = np.random.default_rng(0).standard_normal(1225)
    lists = [scale * np.r_[[size] * count, noise] for size in range(5, 40, 2) for count in (1, 10, 11)]
    quick = [entries.tame(values.copy(), 50).wild for values in lists]
    monkeypatch.setattr(entries, "_least_rms", lambda *_: 0.0)
    assert quick == [entries.tame(values.copy(), 50).wild for values in lists]
    assert {0, 1, 10} <= set(quick)


def test_a_column_is_standardized_alike_beside_full_columns_and_beside_gaps():
    X = np.random.default_rng(0).standard_t(2, (101, 4))
    seen = np.ones(X.shape, dtype=bool)
    seen[:30, 3] = False
    assert standardized(X, seen, True).values[:, :3] == pytest.approx(standardized(X[:, :3], None, True).values)


def test_walks_that_would_repeat_pca_are_not_run_but_are_paid_for(monkeypatch):
    Y, _ = est.spiked_matrix(300, 1.6, rng=0)
    quick = est.recover(Y)
    monkeypatch.setattr(forms, "_walks_repeat_pca", lambda matrix: False)
    full = est.recover(Y)
    assert methods_of(full) - methods_of(quick) == {"walks"}
    assert est.overlap(quick, full.vector) > 0.999 and quick.p_value == pytest.approx(full.p_value, rel=0.01, abs=0)


def test_one_loud_row_is_enough_for_walks_to_run():
    Y, _ = est.spiked_matrix(300, 1.6, rng=0)
    Y[0] *= 1.3
    Y[:, 0] *= 1.3
    assert "walks" in methods_of(est.recover(Y))


@pytest.mark.parametrize(("snr", "is_kept"), [(2.5, True), (0.1, False)])
def test_a_brief_look_is_kept_only_for_a_sure_spike_and_changes_nothing(snr, is_kept, monkeypatch):
    Y, _ = est.spiked_matrix(300, snr, "student-t(3)", rng=0)
    looks, look = [], forms._if_beyond_doubt
    monkeypatch.setattr(forms, "_if_beyond_doubt", lambda *args: looks.append(look(*args)) or looks[-1])
    quick = est.recover(Y)
    monkeypatch.setattr(forms, "_if_beyond_doubt", lambda *_: [])
    full = est.recover(Y)
    assert bool(looks[0]) is is_kept and quick.evidence is full.evidence is is_kept
    assert est.overlap(quick, full.vector) > 0.999
    assert quick.diagnostics["z"] == pytest.approx(full.diagnostics["z"], rel=0.01)


def test_a_large_table_loses_nothing_by_leaving_its_large_entries_unresolved(monkeypatch):
    monkeypatch.setattr(rectangle, "_LARGE", 0)
    rng = np.random.default_rng(0)
    u, v = rng.choice([-1.0, 1.0], (2, 600))
    X = 0.15 * np.outer(u, v) + rng.standard_t(2.2, (600, 600))
    quick = est.recover(X, table=True)
    monkeypatch.setattr(singular, "_LOCALIZED", 0)
    assert quick.evidence and est.overlap(quick, est.recover(X, table=True).vector) > 0.999


def test_detect_reports_the_linear_score_and_prepares_no_shuffle_that_it_will_not_use(monkeypatch):
    monkeypatch.delattr(import_module("estimators.detection.permutation"), "against_shuffles")
    Y, x = est.spiked_matrix(60, 4, rng=0)
    assert est.detect(Y).statistic == est.recover(Y).diagnostics["z"] > 5
    exact = est.detect(np.outer(x, x))
    assert exact.statistic == pytest.approx(norm.isf(exact.p_value)) and exact.statistic > 5
    assert est.detect(np.ones((20, 20))).statistic == 0
