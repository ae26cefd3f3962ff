"""Several directions in a symmetric matrix or a table."""

import numpy as np
import pytest

import estimators as est
from estimators.auto.components.figures import Stage
from estimators.auto.components.model import LowRank
from estimators.auto.components.rest import rest_of
from estimators.auto.components.stages import _may_be_misfit
from estimators.auto.components.strong import fit_strong
from estimators.auto.judging.estimate import Estimate
from estimators.auto.judging.evidence import Judgement
from estimators.data.columns import standardized
from estimators.data.entries import tame
from estimators.data.rectangle import Rectangle
from estimators.data.triangle import Triangle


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


def roll_calls(dimensions, voters=60, votes=200):
    """Yes or no, by the side of a random line on which a voter's ideal point lies. The first axis is the party."""
    rng = np.random.default_rng(0)
    party = np.repeat([-1, 1], voters // 2)
    points = np.column_stack([party + 0.3 * rng.normal(size=voters), 0.5 * rng.normal(size=voters)])[:, :dimensions]
    utility = 3 * points @ rng.normal(size=(dimensions, votes)) + 1.5 * rng.normal(size=votes)
    return np.sign(utility + rng.normal(size=utility.shape)), party


def fitted_matrix(Y, x):
    """The model of a symmetric matrix, with this one direction."""
    layout = Triangle(len(Y))
    model = LowRank(tame(Y[layout.mask], len(Y), pairs=True), layout, center=True)
    model.extend(x, np.random.default_rng(0))
    return model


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
    assert each(result, "tied") == [True, True, False] and warned(result, "directions 1, 2 are tied")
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
    assert est.recover(Y).evidence is None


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
    standardized = (Y - Y.mean(axis=0)) / Y.std(axis=0)
    heights = np.linalg.svd(standardized, compute_uv=False)
    noise = np.sqrt(np.sum(heights[3:] ** 2) / (76 * 117))
    assert each(result, "snr") == pytest.approx(heights[:3] / (noise * Y.size**0.25), rel=0.2)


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


@pytest.mark.parametrize("dimensions", [1, 2])
def test_the_first_direction_of_votes_does_not_depend_on_the_count(dimensions):
    Y, party = roll_calls(dimensions)
    one, three = est.recover(Y), est.recover(Y, components=3)
    assert three.snr == pytest.approx(one.snr, rel=0.2)  # the other directions no longer count as noise
    assert abs(three.vector @ one.vector) > 0.99 and abs(np.sign(three.vector) @ party) == len(party)
    assert all(each(three, "evidence")[:dimensions])


def test_a_narrow_table_is_left_with_uncorrelated_columns():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(400, 7))
    factor, *noise = np.linalg.qr(draws - draws.mean(axis=0))[0].T  # with no correlation by chance
    Y = standardized(np.transpose(noise) + np.outer(factor, [0.8, 0.7, 0.4, 0.3, 0.1, 0.1]), None, True).values
    U, _, V = np.linalg.svd(Y, full_matrices=False)
    model = LowRank(tame(Y.flatten(), 50), Rectangle(*Y.shape, center=True), center=True)
    model.extend(np.concatenate([U[:, 0], V[0]]), rng)
    subtracted = fit_strong(model)
    rests = np.vstack([rest_of(subtracted, rng).values.reshape(Y.shape) for _ in range(50)])
    assert np.abs(np.corrcoef(rests.T) - np.eye(6)).max() < 0.04


@pytest.mark.parametrize("count", [1, 2, 3])
def test_narrow_tables(count):
    assert len(est.recover(table((500, 12), [8, 6, 4][:count])[0], components="auto").components) == count


def test_a_weak_direction_of_a_narrow_table_keeps_the_gain_of_its_transform():
    rng = np.random.default_rng(0)
    Y = rng.standard_t(3, (500, 14)) + 0.6 * np.outer(rng.normal(size=500), rng.choice([-1, 1], 14))
    assert abs(est.recover(Y, components="auto").vector @ est.recover(Y).vector) > 0.999


def test_the_rows_mean_noise_is_not_subtracted():
    """A sharp transform would read it back, and find a direction in it."""
    Y, X = planted(100, [2], "mixture-A.7")
    model = fitted_matrix(Y, X[:, 0])
    rest = model.dense(rest_of(model, np.random.default_rng(0)).values)
    assert rest.sum(axis=0).std() == pytest.approx(len(Y) ** 0.5, rel=0.25)


def test_a_faint_direction_is_misfit_whatever_snr_it_claims():
    Y, X = planted(100, [1.5, -1.5])
    model, rng = fitted_matrix(Y, X[:, 0]), np.random.default_rng(1)
    true, second, false = (Estimate(x, "score", Judgement.at(0), snr=1.5) for x in (*X.T, rng.normal(size=100)))
    stages = [Stage(true, model.noise, is_provisional=False)]
    assert _may_be_misfit(false, stages, model, rng) and not _may_be_misfit(second, stages, model, rng)


def test_the_mixture_of_two_laws():
    Y, X = planted(200, [1.5, -1.5], "mixture-A.7")
    result = est.recover(Y, components="auto")
    assert sorted(each(result, "sign")) == [-1, 1] and in_span(result, X).min() > 0.85


def test_one_of_three_spikes_in_sparse_noise_has_evidence():
    Y, X = planted(200, [1.5, 1.5, -1.5], "sparse(0.3)")
    result = est.recover(Y)
    assert result.evidence and len(result.components) == 1 and in_span(result, X) > 0.9
    assert warned(result, "components=") and len(result.warnings) == 1


@pytest.mark.parametrize(
    ("shape", "components", "message"),
    [((10, 10), 6, "at most 5"), ((20, 4), 4, "at most 3"), ((5, 5, 5), 2, "tensor"), ((10, 10), 0, "components")],
    ids=["matrix", "table", "tensor", "zero"],
)
def test_refusals(shape, components, message):
    Y = np.random.default_rng(0).standard_normal(shape)
    with pytest.raises(ValueError, match=message):
        est.recover(Y + Y.T if shape == (10, 10) else Y, components=components)


def test_the_first_direction_of_a_table_does_not_depend_on_how_many_are_asked_for():
    rng = np.random.default_rng(0)
    loadings = np.array([[1] * 8 + [0.3, 0.3, 0, 0], [0] * 8 + [1, 1, 0, 0]])
    X = rng.standard_normal((500, 2)) @ loadings + rng.standard_normal((500, 12)) * ([0.8] * 8 + [0.2, 0.2, 1, 1])
    one, two = est.recover(X), est.recover(X, components=2)
    assert est.overlap(two.vector, one.vector) > 0.95 and two.snr < 2 * one.snr


@pytest.mark.parametrize("seed", range(2))
def test_the_top_of_a_correlation_matrix_with_gaps_is_no_direction(seed):
    rng = np.random.default_rng(seed)
    upper, gaps = np.triu(np.corrcoef(rng.normal(size=(100, 60))), 1), np.triu(rng.random((100, 100)) < 0.3, 1)
    result = est.recover(np.ma.array(upper + upper.T, mask=gaps | gaps.T), components="auto")
    assert (result.evidence, result.components) == (None, ())
