"""Several directions in a symmetric matrix or a table."""

import numpy as np
import pytest

import estimators as est


def planted(n, strengths, noise="gaussian", level=1):
    rng = np.random.default_rng(0)
    X = np.linalg.qr(rng.choice([-1.0, 1.0], (n, len(strengths))))[0]
    return (X * strengths) @ X.T * n**0.5 + level * est.spiked_matrix(n, 0, noise, rng=rng)[0], X


def table(shape, strengths, level=1):
    rng = np.random.default_rng(0)
    U, V = (rng.standard_normal((side, len(strengths))) for side in shape)
    U = np.linalg.qr(U - U.mean(axis=0))[0]
    Y = (U * strengths) @ np.linalg.qr(V)[0].T * np.prod(shape) ** 0.25 + level * rng.standard_normal(shape)
    return Y * rng.lognormal(size=shape[1]) + rng.normal(size=shape[1]), U


def each(result, field):
    return [getattr(component, field) for component in result.components]


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def in_span(result, X):
    return np.square(X.T @ result.vectors).sum(axis=0)


def test_very_unequal_strengths_of_either_sign():
    Y, X = planted(120, [1000, -30, 3])
    result = est.recover(Y + 5, components="auto")
    assert each(result, "sign") == [1, -1, 1] and each(result, "tied") == [False] * 3
    assert each(result, "snr") == pytest.approx([1000, 30, 3], rel=0.15)
    assert each(result, "overlap") == pytest.approx(np.diag(X.T @ result.vectors) ** 2, abs=0.1)
    assert np.allclose(result.vectors.T @ result.vectors, np.eye(3))
    assert result.offset == pytest.approx(5, abs=0.05) and not result.warnings


def test_directions_without_evidence_are_returned_and_marked():
    result = est.recover(planted(100, [4, -3])[0], components=4)
    assert each(result, "evidence") == [True, True, False, False]
    assert np.allclose(result.vectors.T @ result.vectors, np.eye(4))
    assert warned(result, "2 of the 4") and not warned(result, "second direction")


def test_one_direction_points_to_the_option():
    result = est.recover(planted(100, [4, 4])[0])
    assert len(result.components) == 1 and warned(result, "components=")


@pytest.mark.parametrize("shape", [(60, 60), (40, 70)], ids=["matrix", "table"])
def test_noise_has_no_direction(shape):
    Y = planted(60, [])[0] if shape[0] == shape[1] else table(shape, [])[0]
    result = est.recover(Y, components="auto")
    assert result.components == () and result.vectors.shape == (shape[0], 0) and result.evidence is False
    assert np.linalg.norm(result.vector) == pytest.approx(1)


def test_exact_low_rank_with_a_repeated_eigenvalue():
    Y, X = planted(60, [3, 3, -1], level=0)
    result = est.recover(Y, components="auto")
    assert each(result, "tied") == [True, True, False] and warned(result, "only their span")
    assert in_span(result, X) == pytest.approx(1, abs=1e-6) and each(result, "snr") == [None] * 3


def test_exact_rank_one_is_filled_up():
    result = est.recover(planted(30, [3], level=0)[0], components=3)
    assert each(result, "evidence") == [True, False, False]
    assert np.allclose(result.vectors.T @ result.vectors, np.eye(3))


def test_beside_row_effects_gaps_and_an_empty_row():
    Y, X = planted(120, [20, -4])
    rng = np.random.default_rng(1)
    effects, gaps = rng.normal(size=120), np.triu(rng.random((120, 120)) < 0.2)
    gaps[0] = True
    result = est.recover(np.ma.array(Y + effects + effects[:, None], mask=gaps | gaps.T), components="auto")
    assert each(result, "sign") == [1, -1] and in_span(result, X).min() > 0.85
    assert not result.vectors[0].any()
    assert np.corrcoef(result.diagnostics["row_effects"], effects)[0, 1] > 0.9


def test_many_spikes_are_not_taken_for_dependence():
    assert len(est.recover(planted(150, [4] * 10)[0], components="auto").components) == 10


def test_dependence_is_not_taken_for_many_spikes():
    samples = np.random.default_rng(0).standard_normal((100, 200))
    Y = 7 * samples @ samples.T
    np.fill_diagonal(Y, 0)
    result = est.recover(Y, components="auto")
    assert result.evidence is None and result.components == ()


def test_a_gram_matrix_keeps_its_evidence_withheld():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 150)) + rng.normal(size=(60, 150))
    assert each(est.recover(np.corrcoef(samples), components=2), "evidence") == [None, None]


@pytest.mark.parametrize("noise", ["pareto(2.5)", "sparse(0.05)"])
def test_sharp_laws(noise):
    Y, X = planted(150, [2, 2, -2], noise)
    result = est.recover(Y, components="auto")
    assert sorted(each(result, "sign")) == [-1, 1, 1] and in_span(result, X).min() > 0.85


def test_a_table_whose_scales_come_from_a_strong_spike():
    Y, U = table((80, 120), [100, 10, 4])
    result = est.recover(Y, components="auto")
    assert result.column_vectors.shape == (120, 3) and in_span(result, U).min() > 0.85
    assert each(result, "snr") == pytest.approx([100, 10, 4], rel=0.2)


def test_an_exact_table():
    Y, U = table((30, 50), [3, 2], level=0)
    result = est.recover(Y, components=3)
    assert each(result, "evidence") == [True, True, False]
    assert in_span(result, U)[:2] == pytest.approx(1, abs=1e-6)


def test_given_variances_follow_every_direction():
    signal, U = table((60, 90), [20, 4], level=0)
    variance = np.outer(np.linspace(1, 1.1, 60), np.ones(90))
    noise = np.random.default_rng(1).standard_normal(signal.shape) * np.sqrt(variance)
    signal *= 2.5 / signal.std(axis=0)
    result = est.recover(signal + noise, components=2, variance=variance)
    assert each(result, "evidence") == [True, True] and in_span(result, U).min() > 0.85


@pytest.mark.parametrize(
    ("shape", "components", "message"),
    [((10, 10), 6, "at most 5"), ((20, 4), 4, "at most 3"), ((5, 5, 5), 2, "tensor"), ((10, 10), 0, "components")],
    ids=["matrix", "table", "tensor", "zero"],
)
def test_refusals(shape, components, message):
    Y = np.random.default_rng(0).standard_normal(shape)
    with pytest.raises(ValueError, match=message):
        est.recover(Y + Y.T if shape == (10, 10) else Y, components=components)
