"""Message passing, and the chance that each row's sign is right."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

import estimators as est
from estimators.auto.candidates.denoise import denoise
from estimators.auto.confidence.posterior import sign_confidence


def signs(rng, n):
    return rng.choice([-1.0, 1.0], n)


def symmetric(W):
    return np.triu(W) + np.triu(W, 1).T


def right(result, x):
    return result.vector * x * (result.vector @ x) > 0


@pytest.mark.parametrize("prior", ["two values", "gaussian"])
def test_confidence_is_the_exact_posterior_on_average(prior):
    rng, errors = np.random.default_rng(0), []
    for _ in range(10):
        noise = rng.uniform(0.3, 2, 2000)
        m = signs(rng, 2000) if prior == "two values" else rng.standard_normal(2000)
        field = m + noise * rng.standard_normal(2000)
        size = np.abs(field) / noise
        exact = expit(2 * size / noise) if prior == "two values" else ndtr(size / np.sqrt(1 + noise**2))
        confidence = sign_confidence(field, noise, field)
        assert sign_confidence(field, noise, -field) == pytest.approx(1 - confidence)
        errors.append(np.abs(confidence - exact).mean())
    assert np.mean(errors) < 0.01


@pytest.mark.parametrize("shape", [(300, 300), (400, 200)], ids=["symmetric", "table"])
@pytest.mark.parametrize("flaw", ["gaps", "noise"])
def test_worse_rows_are_trusted_less_and_rightly(shape, flaw):
    rng = np.random.default_rng(1)
    rows, columns = shape
    x, worse = rng.standard_normal(rows), np.arange(rows) < rows // 3
    y = x if rows == columns else rng.standard_normal(columns)
    W, chances = rng.standard_t(4, shape) / np.sqrt(2), rng.random(shape)
    if flaw == "noise":
        W[worse] *= 3
    missing = worse[:, None] & (chances < 0.9) & (flaw == "gaps")
    if rows == columns:
        W, missing = symmetric(W), symmetric(missing)
    result = est.recover(np.ma.array(3.5 * (rows * columns) ** -0.25 * np.outer(x, y) + W, mask=missing))
    assert result.confidence[worse].mean() < result.confidence[~worse].mean() - 0.05
    for part in worse, ~worse:
        stated = result.confidence[part]
        assert abs(stated.sum() - right(result, x)[part].sum()) < 3 * np.sqrt(stated @ (1 - stated))


def test_noise_has_no_confidence():
    assert est.recover(est.spiked_matrix(100, snr=0, rng=0)[0]).confidence is None


@pytest.mark.parametrize("diagonal", ["kept", "missing"])
def test_an_exact_fit_is_certain_but_for_a_row_without_data(diagonal):
    x = np.random.default_rng(2).standard_normal(20)
    missing = np.zeros((20, 20), dtype=bool) if diagonal == "kept" else np.eye(20, dtype=bool)
    missing[3] = missing[:, 3] = True
    confidence = est.recover(np.ma.array(-np.outer(x, x), mask=missing)).confidence
    assert confidence == pytest.approx(np.where(np.arange(20) == 3, 0.5, 1))


def test_a_dominant_spike_doubts_only_its_small_coordinates():
    rng = np.random.default_rng(3)
    x = signs(rng, 60) * np.where(np.arange(60) < 10, 1e-4, 1)
    confidence = est.recover(np.outer(x, x) + 0.1 * symmetric(rng.standard_normal((60, 60)))).confidence
    assert confidence[:10].mean() < 0.85
    assert confidence[10:].min() > 0.999


def test_a_sparse_spike_is_trusted_on_its_own_rows_alone():
    rng = np.random.default_rng(4)
    x = signs(rng, 200) * (np.arange(200) < 10)
    result = est.recover(2.5 * np.outer(x, x) + symmetric(rng.standard_normal((200, 200))))
    assert result.confidence[:10].min() > 0.95
    assert result.confidence[10:].mean() < 0.55


def test_further_directions_have_their_own_confidence():
    rng = np.random.default_rng(5)
    x, y = rng.standard_normal((2, 200))
    Y = (12 * np.outer(x, x) - 2.5 * np.outer(y, y)) / np.sqrt(200) + symmetric(rng.standard_normal((200, 200)))
    for component, spike in zip(est.recover(Y, components=2).components, (x, y), strict=True):
        assert component.confidence.mean() == pytest.approx(right(component, spike).mean(), abs=0.06)


def test_message_passing_on_a_table_reaches_its_state_evolution():
    rng = np.random.default_rng(6)
    rows, columns, snr = 1600, 400, 1.6
    span, aspect = np.sqrt(rows * columns), np.sqrt(rows / columns)

    def overlaps():
        u, v = signs(rng, rows), signs(rng, columns)
        F = snr * np.outer(u, v) / span + rng.standard_normal((rows, columns)) / np.sqrt(span)
        top = np.linalg.eigh(F.T @ F)[1][:, -1]
        start = np.concatenate([F @ top / np.linalg.norm(F @ top), top]) / np.sqrt(2)
        sides = slice(rows), slice(rows, None)
        found = denoise(lambda w: np.concatenate([F @ w[rows:], w[:rows] @ F]), start, sides, steps=8)
        return est.overlap(found[:rows], u), est.overlap(found[rows:], v)

    reached = np.mean([overlaps() for _ in range(4)], axis=0)
    Z, of_columns = rng.standard_normal(100_000), 1.0
    for _ in range(20):
        of_rows = np.tanh((g := snr**2 * of_columns / aspect) + np.sqrt(g) * Z).mean()
        of_columns = np.tanh((g := snr**2 * of_rows * aspect) + np.sqrt(g) * Z).mean()
    assert reached == pytest.approx([of_rows, of_columns], abs=0.03)


def test_a_table_of_two_groups_beats_its_singular_vector():
    rng = np.random.default_rng(7)
    u, v = signs(rng, 200), signs(rng, 500)
    X = 1.6 * (200 * 500) ** -0.25 * np.outer(u, v) + rng.standard_normal((200, 500))
    assert est.overlap(est.recover(X), u) > est.overlap(np.linalg.svd(X, full_matrices=False)[0][:, 0], u) + 0.05


def test_near_the_threshold_two_values_beat_the_eigenvector():
    gains = []
    for seed in range(4):
        Y, x = est.spiked_matrix(400, snr=1.4, rng=seed)
        gains.append(est.overlap(est.recover(Y), x) - est.overlap(est.recover(Y, "pca"), x))
    assert np.mean(gains) > 0.05  # in the limit, the posterior gains 0.11
