"""`recover` with its default method, on matrices and tensors."""

import json

import numpy as np
import pytest

import estimators as est
from estimators.auto.judging.holdout import Folds
from estimators.data.entries import pair_at, tame, upper_triangle
from estimators.data.triangle import Triangle
from estimators.linalg.bethe import walk_weights
from estimators.linalg.lanczos import extremes
from estimators.recovery import check_method

N = 150


def mean_overlaps(methods, snr, noise, prior="rademacher", trials=3):
    instances = [est.spiked_matrix(N, snr, noise, prior, rng=seed) for seed in range(trials)]
    return [np.mean([est.overlap(est.recover(Y, method), x) for Y, x in instances]) for method in methods]


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def on_rows(rows):
    return np.sqrt(N / rows) * (np.arange(N) < rows)


@pytest.fixture(scope="module", params=["gaussian", "student-t(2.5)"])
def case(request):
    Y, x = est.spiked_matrix(N, 2, request.param, rng=1)
    Y.setflags(write=False)
    return Y, x, est.recover(Y)


@pytest.mark.parametrize("law", ["example-A.5", "example-A.6", "mixture-A.7"])
@pytest.mark.parametrize("d", [1, 8])
def test_it_doubles_the_overlap_of_walks_on_the_papers_laws(law, d):
    auto, walks = mean_overlaps(["auto", "nonbacktracking"], 1.2, f"{law}({d})", trials=2)
    assert auto > max(0.85, 2 * walks)


@pytest.mark.parametrize(
    ("noise", "prior"),
    [
        ("gaussian", "gaussian"),
        ("pareto(2.1)", "rademacher"),
        ("example-A.5(4)", "gaussian"),
        ("gaussian", on_rows(6)),
        (est.ByEntry([est.LogNormal(), est.StudentT(2.5)], lambda index, x: x[..., index[0]] > 0), "rademacher"),
    ],
)
def test_it_keeps_up_with_its_rivals(noise, prior):
    auto, *rivals = mean_overlaps(["auto", "pca", "truncation", "nonbacktracking"], 1.8, noise, prior)
    assert auto > max(rivals) - 0.05


def test_noise_that_reverses_the_ordinary_entries_does_not_reverse_the_sign():
    law = est.FiniteLaw([0, 1], [0.94, 0.06])
    noise = est.ByEntry([law, -law], lambda index, x: x[..., index[0]] * x[..., index[1]] < 0)
    Y, x = est.spiked_matrix(N, 1.5, noise)
    assert np.median(Y * np.outer(x, x)) < 0
    result = est.recover(Y)
    assert (result.sign, est.overlap(result, x) > 0.9) == (1, True)


@pytest.mark.parametrize("noise", ["pareto(2.5)", "rademacher", "example-A.6(4)"])
def test_it_recovers_below_snr_1(noise):
    assert mean_overlaps(["auto"], 0.6, noise, trials=2)[0] > 0.9


def test_it_learns_that_a_spike_has_two_values():
    auto, pca = mean_overlaps(["auto", "pca"], 2, "gaussian")
    assert auto > pca + 0.08


def test_the_result_describes_the_spike(case):
    Y, x, result = case
    assert (result.evidence, result.sign) == (True, 1)
    assert len(result.warnings) == (result.diagnostics["wild_entries"] > 0)
    assert result.overlap == pytest.approx(est.overlap(result, x), abs=0.1)
    assert result.snr == pytest.approx(2 / (Y - 2 * np.outer(x, x) / N**0.5).std(), rel=0.2)
    spectrum = json.loads(json.dumps(result.diagnostics, allow_nan=False))["spectrum"]
    assert spectrum == sorted(spectrum, reverse=True)
    assert spectrum[0] > 2.3 > spectrum[1] > 1.7
    assert np.array_equal(est.recover(Y).vector, result.vector)


@pytest.mark.parametrize("noise", ["gaussian", "pareto(2.05)", "example-A.5(2)", "example-A.6(4)", "mixture-A.7(4)"])
def test_pure_noise_gives_no_evidence(noise):
    for seed in range(2):
        result = est.recover(est.spiked_matrix(N, 0, noise, rng=seed)[0])
        assert (result.evidence, result.snr, warned(result, "no evidence")) == (False, None, True)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_the_scale_does_not_matter(case, scale):
    Y, _, result = case
    assert est.recover(Y * scale).vector == pytest.approx(result.vector, abs=1e-4)


def test_the_diagonal_does_not_matter(case):
    Y, _, result = case
    assert np.array_equal(est.recover(Y + np.diag(1e12 * np.sin(np.arange(N)))).vector, result.vector)


@pytest.mark.parametrize("rows", [np.arange(10), np.zeros(10, dtype=int)])
def test_wild_entries_are_set_aside(case, rows):
    Y, x, result = case
    Y = Y.copy()
    Y[rows, np.arange(20, 30)] = Y[np.arange(20, 30), rows] = 1e12
    tamed = est.recover(Y)
    assert est.overlap(tamed, x) == pytest.approx(est.overlap(result, x), abs=0.02)
    assert warned(tamed, "10 wild entries")


def test_more_wild_entries_than_can_be_set_aside_are_clipped(case):
    Y, x, result = case
    Y = Y.copy()
    Y[np.arange(60), np.arange(60, 120)] = Y[np.arange(60, 120), np.arange(60)] = 1e12
    assert est.overlap(est.recover(Y), x) > est.overlap(result, x) - 0.1


def test_a_block_of_large_entries_is_a_sparse_spike_and_not_wild():
    Y, x = est.spiked_matrix(N, 40, prior=on_rows(4))
    result = est.recover(Y)
    assert est.overlap(result, x) > 0.99
    assert warned(result, "few rows")
    assert result.snr == pytest.approx(40, rel=0.1)


def test_a_constant_is_fitted_and_reported(case):
    Y, _, result = case
    shifted = est.recover(Y + 1000)
    assert shifted.vector == pytest.approx(result.vector, abs=1e-4)
    assert shifted.offset == pytest.approx(1000, abs=0.05)
    assert est.overlap(est.recover(Y + 1, center=False), np.ones(N)) > 0.95


@pytest.mark.parametrize("noise", ["gaussian", "pareto(2.5)"])
@pytest.mark.parametrize("center", [True, False])
def test_centering_does_not_take_the_mean_from_a_spike(noise, center):
    Y, x = est.spiked_matrix(N, 5, noise, on_rows(N // 2))
    result = est.recover(Y + 3 * center, center=center)
    assert est.overlap(result, x) > 0.93
    assert result.offset == pytest.approx(3 * center, abs=0.06)
    assert result.warnings == ()


def test_a_negative_spike_is_found(case):
    Y, x, result = case
    negative = est.recover(-Y)
    assert (negative.sign, negative.evidence) == (-1, True)
    assert est.overlap(negative, x) > est.overlap(result, x) - 0.05


@pytest.mark.parametrize("sign", [1, -1])
def test_a_comparable_second_direction_is_reported(sign):
    Y, _ = est.spiked_matrix(N, 4)
    other = (-1.0) ** np.arange(N)
    assert warned(est.recover(Y + sign * 4 / N**0.5 * np.outer(other, other)), "second direction")


def test_missing_entries_are_accepted_when_masked():
    Y, x = est.spiked_matrix(N, 3.5)
    missing = np.triu(np.random.default_rng(0).random((N, N)) < 0.5)
    holed = np.where(missing | missing.T, np.nan, Y + 5)
    result = est.recover(np.ma.masked_invalid(holed))
    assert est.overlap(result, x) > 0.8
    assert result.snr == pytest.approx(3.5, rel=0.15)
    with pytest.raises(ValueError, match="NaN"):
        est.recover(holed)


def test_one_triangle_stands_for_both(case):
    Y, _, result = case
    assert np.array_equal(est.recover(np.ma.array(Y, mask=np.tri(N, dtype=bool))).vector, result.vector)


def test_an_asymmetric_matrix_is_refused_with_the_remedy(case):
    Y, _, result = case
    lopsided = 2 * np.triu(Y)
    with pytest.raises(ValueError, match="symmetrize=True"):
        est.recover(lopsided)
    assert est.recover(lopsided, symmetrize=True).vector == pytest.approx(result.vector)


def test_a_correlation_matrix_is_not_vouched_for():
    result = est.recover(np.corrcoef(np.random.default_rng(0).standard_normal((N, 100))))
    assert (result.evidence, result.overlap, warned(result, "correlation")) == (None, None, True)


@pytest.mark.parametrize("tie", [lambda Y: np.round(Y).astype(int), lambda Y: Y > 0, lambda Y: Y > 1])
def test_tied_entries(tie):
    Y, x = est.spiked_matrix(N, 3.5)
    assert est.overlap(est.recover(tie(Y)), x) > 0.75


@pytest.mark.parametrize("n", [2, 3, 4, 5, 8, 13, 20, 60])
@pytest.mark.parametrize("mean", [0, 3])
def test_rank_one_without_noise_is_exact(n, mean):
    x = np.random.default_rng(n).standard_normal(n) + mean
    Y = np.outer(x, x)
    forms = [(Y, 1, 0), (-Y, -1, 0), *([(Y + 2 - np.diag(x), 1, 2), (np.eye(n) - Y, -1, 0)] if n > 4 else [])]
    for form, sign, offset in forms:
        result = est.recover(form)
        assert est.overlap(result, x) == pytest.approx(1, abs=1e-8)
        assert (result.sign, result.evidence, result.offset) == (sign, True, pytest.approx(offset, abs=1e-3))


@pytest.mark.parametrize("n", range(2, 21))
def test_small_matrices(n):
    noise = est.recover(est.spiked_matrix(n, 0, rng=n)[0])
    assert (np.linalg.norm(noise.vector), noise.evidence) == (pytest.approx(1), False)
    Y, x = est.spiked_matrix(n, 40, prior=(-1.0) ** np.arange(n), rng=n)
    assert est.overlap(est.recover(Y), x) > 0.98


@pytest.mark.parametrize("shape", [(2, 2), (9, 9), (4, 4, 4)])
def test_a_constant_is_an_offset_or_else_a_flat_spike(shape):
    flat = np.ones(shape[0]) / shape[0] ** 0.5
    centered, raw = est.recover(np.full(shape, 3)), est.recover(np.full(shape, 3), center=False)
    assert (centered.evidence, centered.offset) == (False, 3)
    assert centered.vector == pytest.approx(flat)
    assert raw.vector == pytest.approx(flat, abs=1e-5)


@pytest.mark.parametrize(
    ("Y", "options", "cause"),
    [
        (np.zeros((4, 4)), {}, "zero"),
        (np.ones((3, 4)), {"table": False}, "square"),
        (np.ma.array(np.ones((3, 3)), mask=~np.eye(3, dtype=bool)), {}, "missing"),
        (np.eye(3), {"center": "no"}, "center"),
        (np.eye(3), {"budget": 0}, "budget"),
        (np.eye(3), {"length": 3}, "no option 'length'"),
    ],
)
def test_bad_input_is_refused(Y, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.recover(Y, **options)


def test_a_method_is_checked_without_running():
    with pytest.raises(ValueError, match="choose from auto"):
        check_method("best", {})


@pytest.mark.parametrize(
    ("n", "order", "snr", "noise", "symmetric"),
    [(20, 3, 0.6, "pareto(2.1)", False), (20, 3, 1.5, "example-A.6(2)", False), (12, 4, -3, "student-t(2.5)", True)],
)
def test_tensors(n, order, snr, noise, symmetric):
    T, x = est.spiked_tensor(n, order, snr * n ** (-order / 4), noise, symmetric=symmetric)
    missing = np.random.default_rng(0).random(T.shape) < 0.1 * (not symmetric)
    result = est.recover(np.ma.array(1e100 * (T + 2), mask=missing))
    assert est.overlap(result, x) > 0.9
    assert (result.evidence, result.sign, result.offset) == (True, np.sign(snr), pytest.approx(2e100, rel=0.05))
    assert order % 2 == 0 or result.vector @ x > 0
    json.dumps(result.diagnostics, allow_nan=False)


def test_a_tensor_of_noise_tries_every_method_within_the_budget():
    T, _ = est.spiked_tensor(14, 3, 0)
    ample, tight = est.recover(T), est.recover(T, budget=1e4)
    assert (ample.evidence, tight.evidence) == (False, False)
    assert {"kikuchi", "saw"} <= {candidate["method"] for candidate in ample.diagnostics["candidates"]}
    assert {"kikuchi", "saw"} <= set(tight.diagnostics["skipped"])


@pytest.mark.parametrize("n", [2, 5])
def test_a_rank_one_tensor_is_exact(n):
    x = np.random.default_rng(n).standard_normal(n)
    assert est.recover(np.einsum("i,j,k", x, x, x)).vector == pytest.approx(x / np.linalg.norm(x))


def test_lanczos_agrees_with_a_dense_solver():
    Y, _ = est.spiked_matrix(N, 2)
    triangle = Triangle(N)
    triangle.fill(Y[upper_triangle(N)] / N**0.5)
    values, vectors = extremes(triangle.product, np.ones(N), 70)
    exact, columns = np.linalg.eigh((Y - np.diag(Y.diagonal())) / N**0.5)
    assert values[[0, 1, -1]] == pytest.approx(exact[[-1, -2, 0]], abs=1e-4)
    assert np.abs(vectors[[0, -1]] @ columns[:, [-1, 0]]) == pytest.approx(np.eye(2), abs=1e-2)


def test_the_bethe_hessian_sums_the_nonbacktracking_walks():
    n, upper = 12, upper_triangle(12)
    weights, loads = walk_weights(np.random.default_rng(0).choice([-1.0, 1.0], n * (n - 1) // 2), n)
    A, L, t = np.zeros((3, n, n))
    A[upper], L[upper], t[upper] = weights, loads, loads / weights
    hessian = np.diag(1 + (L + L.T).sum(axis=1)) - A - A.T
    # Beyond the series' radius, the identity holds as the resolvent of the non-backtracking matrix on directed edges.
    tail, head = np.nonzero(~np.eye(n, dtype=bool))
    step = (t + t.T)[tail, head]
    B = ((head[:, None] == tail) & (tail[:, None] != head)) * step
    sums = np.eye(n)[:, tail] * step @ np.linalg.solve(np.eye(len(B)) - B, np.eye(n)[head])
    assert hessian @ (np.eye(n) + sums) == pytest.approx(np.eye(n), abs=1e-3)


def test_positions_map_to_pairs():
    positions = np.array([0, 3, 5, 6, 20])
    assert np.array_equal(pair_at(positions, 7), np.array(np.triu_indices(7, 1))[:, positions])


def test_folds_are_disjoint_and_skip_what_is_missing():
    seen = np.arange(1000) % 3 > 0
    assert sorted(Folds.draw(seen, 10, np.random.default_rng(0)).positions) == np.flatnonzero(seen).tolist()


def test_taming_spares_the_rare_entries_that_keep_the_mean_at_zero():
    Y, _ = est.spiked_matrix(N, 0, "example-A.6(1)")
    assert tame(Y[upper_triangle(N)], N).wild == 0
