from itertools import permutations

import numpy as np
import pytest

import estimators as est
from verify.harness import Series, interval
from verify.trials import Ensemble, detector, method, overlaps, plan_trials, rejections

MATRICES = Ensemble(n=12, snr=1.5, noise="student-t(3)")
TENSORS = Ensemble(n=6, order=3, snr=1.5)


def guess(Y, rng):
    return rng.standard_normal(len(Y))


def overwrites(Y, rng):
    row = Y.reshape(-1, len(Y))[0].copy()
    Y[...] = rng.standard_normal(Y.shape)
    return row


METHODS = {"power": method("power", restarts=1, steps=2), "guess": guess, "overwrites": overwrites}


@pytest.mark.parametrize("ensemble", [MATRICES, TENSORS])
def test_a_result_does_not_depend_on_the_other_methods(ensemble):
    alone = {label: overlaps({label: run}, ensemble, trials=3)[label].tolist() for label, run in METHODS.items()}
    for labels in [*permutations(METHODS, 2), *permutations(METHODS)]:
        found = overlaps({label: METHODS[label] for label in labels}, ensemble, trials=3)
        assert {label: values.tolist() for label, values in found.items()} == {label: alone[label] for label in labels}


def test_every_method_sees_the_planned_instances():
    seen = []

    def watch(Y, rng):
        seen.append(Y)
        return guess(Y, rng)

    overlaps({"first": watch, **METHODS, "last": watch}, MATRICES, trials=3, rng=5)
    planned = [trial.draw()[0] for trial in plan_trials(MATRICES, trials=3, rng=5)]
    assert np.array_equal(seen[::2], planned) and np.array_equal(seen[1::2], planned)


def test_the_next_run_does_not_depend_on_the_methods_or_trials_of_this_one():
    def next_run(methods, trials):
        rng = np.random.default_rng(1)
        overlaps(methods, MATRICES, trials=trials, rng=rng)
        return overlaps({"guess": guess}, MATRICES, trials=2, rng=rng)["guess"].tolist()

    assert next_run({"guess": guess}, trials=1) == next_run(METHODS, trials=4)


def test_more_trials_keep_the_earlier_ones():
    few, many = (overlaps(METHODS, TENSORS, trials=trials)["power"].tolist() for trials in (2, 5))
    assert few == many[:2]


def test_trials_labels_and_runs_have_their_own_random_numbers():
    rng = np.random.default_rng(0)
    runs = [overlaps({"a": guess, "b": guess}, MATRICES, trials=4, rng=rng) for _ in range(2)]
    assert len({value for run in runs for values in run.values() for value in values}) == 16


@pytest.mark.parametrize(
    ("order", "asked", "symmetric"), [(2, None, True), (3, None, False), (2, False, False), (3, True, True)]
)
def test_an_instance_follows_its_ensemble(order, asked, symmetric):
    spike = np.arange(1.0, 17)
    ensemble = Ensemble(n=16, order=order, snr=3, noise="rademacher", prior=spike, symmetric=asked)
    Y, x = plan_trials(ensemble, trials=1)[0].draw()
    signal = np.outer(spike, spike) if order == 2 else np.einsum("i,j,k", spike, spike, spike)
    assert np.array_equal(x, spike)
    assert np.allclose(np.abs(Y - 3 / 2**order * signal), 1)
    assert np.array_equal(Y, Y.T) == symmetric


def test_options_reach_recover_and_detect():
    trial = plan_trials(MATRICES, trials=1)[0]
    Y, x = trial.draw()
    expected = est.overlap(est.recover(Y, "power", trial.rng_for("power"), restarts=1, steps=2), x)
    assert overlaps(METHODS, MATRICES, trials=1)["power"].tolist() == [expected]
    assert detector("saw", variance=2, length=4)(Y, trial.rng_for("")) == est.detect(Y, "saw", 2, length=4)


@pytest.mark.parametrize(("p_value", "rejected"), [(0.01, True), (0.1, True), (0.11, False), (None, False)])
def test_a_rejection_is_a_p_value_within_the_level(p_value, rejected):
    fixed = {"fixed": lambda Y, rng: est.Detection(0, p_value, "")}
    found = rejections(fixed, MATRICES, trials=2, significance=0.1)["fixed"]
    assert found.dtype == bool and found.tolist() == [rejected] * 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Ensemble(n=0, snr=1), "n must"),
        (lambda: Ensemble(n=5, snr=np.nan), "snr must"),
        (lambda: Ensemble(n=5, snr=1, order=1), "order must"),
        (lambda: overlaps(METHODS, MATRICES, trials=0), "trials must"),
        (lambda: overlaps(METHODS, MATRICES, trials=1, rng=-1), "rng must"),
        (lambda: overlaps({"PCA": "pca"}, MATRICES, trials=1), "a function"),
        (lambda: overlaps([guess], MATRICES, trials=1), "for each label"),
        (lambda: overlaps({"PCA": method("pca", depth=1)}, MATRICES, trials=1), "no option 'depth'"),
        (lambda: rejections({"auto": detector()}, MATRICES, trials=1, significance=5), "significance must"),
        (lambda: Series.of_means("a", [1, 2], [[0.5]]), "differ in length"),
        (lambda: Series.of_means("a", [1], [[]]), "at least one sample"),
        (lambda: Series.of_means("a", [1], [[1.5]]), "within 0 and 1"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_curve_of_means_ignores_the_digits_that_depend_on_the_processor():
    samples = np.random.default_rng(0).random((3, 20))
    assert Series.of_means("a", [1, 2, 3], samples) == Series.of_means("a", [1, 2, 3], samples * (1 - 1e-7))


def test_its_interval_holds_a_mean_that_rounding_hides():
    series = Series.of_means("a", [1, 2], [np.full(10**4, 0.004), np.full(10**4, 0.996)])
    assert series.low[0] == 0 and series.high[0] > 0.004
    assert series.low[1] < 0.996 and series.high[1] == 1


@pytest.mark.parametrize(("samples", "options"), [([0.123, 0.9, 0.456], {"decimals": None}), (np.arange(30) < 9, {})])
def test_unrounded_samples_and_booleans_get_their_own_interval(samples, options):
    series = Series.of_means("a", [1], [samples], **options)
    assert (series.y[0], series.low[0], series.high[0]) == (np.mean(samples), *interval(samples))
