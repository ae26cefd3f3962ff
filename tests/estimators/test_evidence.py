"""No confident wrong answer: what `recover` and `detect` say of noise, and of structure that is no spike."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binom, ttest_1samp

import estimators as est
from estimators.auto.judging.bulk import Bulk, _cycles
from estimators.auto.judging.evidence import LEVEL, Scores, judge
from estimators.auto.judging.holdout import Score
from estimators.auto.judging.switches import Switches, clustering, edge_keys
from estimators.data.entries import positions_among, upper_triangle
from estimators.detection.rewiring import rewired

N = 120


def mirrored(A):
    return np.triu(A, 1) + np.triu(A, 1).T


def distances(n):
    return np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def spike(snr, x):
    return snr * np.outer(x, x) / len(x) ** 0.5


def signs(n, rng):
    return rng.choice([-1.0, 1.0], n)


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def gaussian(n, rng):
    return mirrored(rng.normal(size=(n, n)))


def decaying_counts(n, rng):
    expected = 30 / (1 + distances(n))
    return mirrored(rng.poisson(expected) / expected - 1)


def exponential_rows(n, rng):
    scales = rng.lognormal(0, 0.5, n)
    return mirrored((rng.exponential(size=(n, n)) - 1) * np.outer(scales, scales))


def poisson_rows(n, rng):
    sizes = rng.lognormal(0, 0.5, n)
    return mirrored(rng.poisson(np.outer(sizes, sizes)) - np.outer(sizes, sizes))


def example_a6(n, rng):
    return est.spiked_matrix(n, 0, "example-A.6(4)", rng=rng)[0]


def coin_residuals(n, rng):
    chances = 0.5 + spike(0.1, signs(n, rng))
    return mirrored((rng.random((n, n)) < chances) - chances)


def with_gaps(Y, share, rng):
    return np.ma.array(Y, mask=mirrored(rng.random(Y.shape) < share) > 0)


def correlations(rng):
    return np.corrcoef(rng.normal(size=(100, 60)))


@pytest.mark.parametrize("noise", [example_a6, decaying_counts, exponential_rows, poisson_rows, coin_residuals])
def test_laws_that_differ_are_no_spike(noise):
    for seed in range(4):
        Y = noise(N, np.random.default_rng(seed))
        found, test = est.recover(Y), est.detect(Y, permutations=20)
        assert not found.evidence
        assert found.overlap is None or found.overlap < 0.3
        assert (test.p_value is None) == (found.evidence is None)
        assert test.reason if test.p_value is None else test.p_value > LEVEL


def test_a_faint_spike_and_noise_with_the_same_values_cannot_be_told_apart():
    rng = np.random.default_rng(0)
    x = signs(N, rng)
    for Y in mirrored(signs((N, N), rng) / 2 - spike(0.1, x)), coin_residuals(N, rng):
        found = est.recover(Y)
        assert (found.evidence, found.overlap, warned(found, "cannot tell")) == (None, None, True)


def test_a_refuted_shift_is_explained():
    found = est.recover(decaying_counts(300, np.random.default_rng(0)))
    assert (found.evidence, warned(found, "their means do not")) == (False, True)


def test_the_judgement_holds_its_level_when_a_transform_fixes_the_direction():
    """The worst case: the transform is certain, and implies just the shift that chance is likeliest to confirm."""
    draws = np.random.default_rng(0).normal(size=20_000)
    scores = (Scores(Score(z, 1), own=Score(99, 1), implied=3, folds=10, candidates=8) for z in draws)
    alarms = sum(judge(each).evidence is True for each in scores)
    assert 0 < alarms <= binom.isf(1e-3, len(draws), LEVEL)


@pytest.mark.parametrize("noise", ["pareto(2.5)", "rademacher", "log-normal", "example-A.5(4)", "example-A.6(4)"])
def test_evidence_is_found_below_snr_1(noise):
    Y, x = est.spiked_matrix(200, 0.7, noise)
    found = est.recover(Y)
    assert (found.evidence, est.overlap(found, x) > 0.9) == (True, True)
    assert est.detect(Y).p_value <= LEVEL


@pytest.mark.parametrize("noise", [decaying_counts, exponential_rows])
@pytest.mark.parametrize("snr", [0.3, 1.5, 3])
def test_the_claimed_overlap_is_not_far_above_the_true_one(noise, snr):
    excess = []
    for seed in range(12 if snr < 1 else 3):  # without a spike to find, single claims scatter widely
        rng = np.random.default_rng(seed)
        x = signs(N, rng)
        found = est.recover(noise(N, rng) + spike(snr, x))
        excess.append((found.overlap or 0) - est.overlap(found, x))
    assert np.mean(excess) < 0.15


def test_wild_entries_that_would_cancel_the_spike_leave_it_in_doubt():
    x = signs(60, np.random.default_rng(0))
    Y, rows = mirrored(np.outer(x, x)), np.arange(5)
    Y[rows, rows + 5] = Y[rows + 5, rows] = -x[rows] * x[rows + 5] * 60 * 59 / 2 / 5
    found = est.recover(Y)
    assert (found.evidence, warned(found, "wild entries oppose")) == (None, True)


@pytest.mark.parametrize("n", [4, 5])
def test_coin_flips_on_a_few_rows_are_no_spike_even_if_of_rank_one(n):
    for count in range(1, n):
        x = np.where(np.arange(n) < count, 1.0, -1.0)
        assert not est.recover(mirrored(np.outer(x, x))).evidence


@pytest.mark.parametrize(
    "form",
    [
        lambda rng: with_gaps(correlations(rng), 0.05, rng),
        lambda rng: with_gaps(mirrored(correlations(rng)), 0.3, rng),
        lambda rng: correlations(rng).round(2),
        lambda rng: correlations(rng).round(1),
        lambda rng: 1 - correlations(rng),
        lambda rng: correlations(rng) - correlations(rng),
    ],
)
def test_correlations_in_any_form_cannot_be_judged(form):
    for seed in range(3):
        Y = form(np.random.default_rng(seed))
        assert est.recover(Y).evidence is est.detect(Y).p_value is None


def test_a_common_factor_is_the_first_direction_of_correlations():
    rng = np.random.default_rng(0)
    common, weaker = rng.normal(size=(2, 500))
    series = 2 * common + np.outer(np.repeat([1, -1], 20), weaker) + 2 * rng.normal(size=(40, 500))
    C = np.corrcoef(series)
    for Y in C, np.cov(series), with_gaps(C, 0.05, rng):
        assert est.overlap(est.recover(Y), np.linalg.eigh(C)[1][:, -1]) > 0.98
    for Y in mirrored(C), 1 - C:
        found = est.recover(Y)
        assert est.overlap(found, np.ones(40)) > 0.98 or warned(found, "common factor")


def test_counts_that_decay_and_signed_networks_are_not_called_gram_matrices():
    rng = np.random.default_rng(0)
    camps = np.arange(N) % 3
    friends = np.where(camps[:, None] == camps, 1, -1) * (rng.random((N, N)) < 0.4)
    for Y in mirrored(rng.poisson(30 / (1 + distances(N)))), mirrored(friends):
        found = est.recover(Y)
        assert (found.evidence, warned(found, "Gram")) == (True, False)


@pytest.mark.parametrize("size", [0.1, 1, 1e3])
def test_row_effects_are_named_and_hide_no_spike(size):
    rng = np.random.default_rng(0)
    a, x = size * rng.normal(size=N), signs(N, rng)
    a -= a.mean()
    Y = np.add.outer(a, a) + gaussian(N, rng)
    alone, beside = est.recover(Y), est.recover(Y + spike(3, x))
    assert (alone.evidence, warned(alone, "row effects"), est.detect(Y).p_value > LEVEL) == (False, True, True)
    assert alone.diagnostics["row_effects"] == pytest.approx(a, abs=0.4)
    assert (beside.evidence, warned(beside, "row effects"), est.overlap(beside, x) > 0.87) == (True, True, True)


def test_row_effects_without_noise_are_no_spike():
    a = np.random.default_rng(0).normal(size=N)
    assert not est.recover(np.add.outer(a, a)).evidence


@pytest.mark.parametrize("law", ["exponential", "lognormal"])
def test_a_spike_with_positive_coordinates_is_not_split_into_row_effects(law):
    overlaps = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = getattr(rng, law)(size=N)
        found = est.recover(spike(5, x / np.mean(x**2) ** 0.5) + gaussian(N, rng))
        assert found.evidence is not False
        overlaps.append(est.overlap(found, x))
    assert np.mean(overlaps) > 0.88


def test_a_huge_constant_is_no_spike_and_hides_none():
    rng = np.random.default_rng(0)
    x, noise = signs(N, rng), gaussian(N, rng)
    assert not est.recover(1e10 + noise).evidence
    assert est.overlap(est.recover(1e10 + noise + spike(3, x)), x) > 0.9


def test_tails_without_a_variance_hide_no_spike_if_they_are_even():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        noise = mirrored(rng.standard_cauchy((N, N)))
        assert (est.recover(noise + spike(4, signs(N, rng))).evidence, est.recover(noise).evidence) == (True, False)


def test_a_block_of_skewed_noise_is_no_spike():
    for seed in range(15):
        rng = np.random.default_rng(seed)
        Y = rng.normal(size=(100, 100))
        Y[:20, :20] = 3 * (rng.lognormal(0, 1.2, (20, 20)) - np.exp(0.72))
        assert not est.recover(mirrored(Y)).evidence


def test_a_faint_spike_in_a_large_matrix_is_confirmed_on_all_of_its_entries():
    Y, x = est.spiked_matrix(1200, 0.22, "rademacher")
    found = est.recover(Y)
    assert (found.evidence, found.diagnostics["z"] > 4, est.overlap(found, x) > 0.99) == (True, True, True)


def test_a_nearly_constant_spike_is_returned_but_not_vouched_for():
    rng = np.random.default_rng(0)
    x = 1 + 0.1 * rng.normal(size=N)
    found = est.recover(spike(15, x) + gaussian(N, rng))
    assert (found.evidence, warned(found, "row effects"), est.overlap(found, x) > 0.98) == (None, True, True)
    assert found.offset == 0


@pytest.mark.parametrize("rows", [2, 3, 4])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_spike_on_a_few_rows_is_found_with_its_diagonal(rows, sign):
    Y, x = est.spiked_matrix(300, 1.5, prior=np.sqrt(300 / rows) * (np.arange(300) < rows))
    found = est.recover(sign * Y)
    assert (est.overlap(found, x) > 0.9, found.sign, warned(found, "few rows")) == (True, sign, True)


@pytest.mark.parametrize("order", [2, 3])
def test_a_row_without_data_gets_zero(order):
    T, x = est.spiked_tensor(20, order, 1.0, symmetric=True)
    missing = (np.indices(T.shape) == 7).any(axis=0)
    missing[(7,) * order] = False
    found = est.recover(np.ma.array(T, mask=missing))
    assert (found.vector[7], warned(found, "1 of 20 rows"), est.overlap(found, x) > 0.85) == (0, True, True)


@pytest.mark.parametrize("groups", [2, 3, 12])
def test_a_second_direction_is_reported_however_many_there_are(groups):
    group = np.arange(240) % groups
    blocks = gaussian(240, np.random.default_rng(0)) + 0.2 * groups * (group[:, None] == group)
    for Y in blocks, nx.planted_partition_graph(groups, 240 // groups, 0.5, 0.02, seed=0):
        assert warned(est.recover(Y), "second direction") == (groups > 2)


def test_a_second_direction_is_reported_where_eigenvalues_are_exactly_equal():
    assert warned(est.recover(nx.disjoint_union_all([nx.complete_graph(8)] * 12)), "second direction")


def test_a_tensor_that_is_symmetric_up_to_noise_counts_each_entry_once():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        T = rng.normal(size=(14, 14, 14))
        T = sum(T.transpose(axes) for axes in permutations(range(3))) + 0.01 * rng.normal(size=T.shape)
        assert not est.recover(T, budget=1e6).evidence


def test_a_tensor_with_different_factors_is_not_blended():
    rng = np.random.default_rng(0)
    factors, noise = rng.normal(size=(3, 16)), rng.normal(size=(16, 16, 16))
    found = est.recover(np.einsum("i,j,k", *factors) + noise)
    assert (found.overlap, warned(found, "not symmetric")) == (None, True)
    assert min(map(est.overlap, found.diagnostics["factors"], factors)) > 0.95
    assert est.recover(np.einsum("i,j,k", *factors[[0, 0, 0]]) + noise).warnings == ()


def test_different_factors_carry_the_sign_of_the_signal():
    rng = np.random.default_rng(0)
    u, v, w = rng.normal(size=(3, 10))
    signal = -np.einsum("i,j,k,l", u, u, v, w)
    found = est.recover(signal + rng.normal(size=signal.shape))
    fitted = found.sign * np.einsum("i,j,k,l", *map(np.array, found.diagnostics["factors"]))
    assert np.sum(fitted * signal) / np.linalg.norm(signal) > 0.95
    assert found.vector == pytest.approx(found.diagnostics["factors"][0])


def test_a_block_does_not_hide_the_wild_entries():
    Y, x = est.spiked_matrix(300, 1.5, prior=np.sqrt(150) * (np.arange(300) < 2))
    Y[50, 60] = Y[60, 50] = 1e9
    found = est.recover(Y)
    assert (est.overlap(found, x) > 0.9, warned(found, "1 wild"), found.diagnostics["wild_entries"]) == (True, True, 1)


def test_row_effects_in_a_tensor_are_no_spike():
    rng = np.random.default_rng(0)
    a = rng.normal(size=14)
    found = est.recover((a - a.mean())[np.indices((14, 14, 14))].sum(axis=0) + rng.normal(size=(14, 14, 14)))
    assert (found.evidence, warned(found, "row effects")) == (False, True)


def uniform_graphs(degrees, count):
    rng, graph = np.random.default_rng(0), est.from_graph(nx.havel_hakimi_graph(degrees))
    for _ in range(30):
        graph = rewired(graph, rng)
    return [graph := rewired(rewired(rewired(graph, rng), rng), rng) for _ in range(count)]


@pytest.mark.parametrize("degrees", [[1] * 300 + [2] * 60 + [20] * 6, [22] * 40])
def test_graphs_drawn_from_the_null_give_no_evidence(degrees):
    assert min(est.detect(graph, permutations=20).p_value for graph in uniform_graphs(degrees, 6)) > 0.01


def test_switched_edges_score_a_fixed_split_zero_on_average_where_modularity_does_not():
    rng, sides = np.random.default_rng(0), np.where(np.arange(36) < 6, 1.0, -1.0)
    gains, modularities = [], []
    for graph in uniform_graphs([20] * 6 + [4] * 30, 60):
        switches = Switches(graph, edge_keys(graph), np.arange(len(graph.all_weights)), rng)
        gains.append(switches.terms(sides).mean())
        modularities.append(sides[graph.all_edges].prod(axis=0).mean())  # the two sides have equal volumes
    assert ttest_1samp(gains, 0).pvalue > 1e-3 > 1e-9 > ttest_1samp(modularities, 0).pvalue


def test_a_nearest_neighbor_graph_is_put_down_to_geometry():
    points = np.random.default_rng(0).normal(size=(200, 2))
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:7]
    G = nx.Graph((i, int(j)) for i, row in enumerate(nearest) for j in row)
    assert warned(est.recover(G), "geometry")
    assert "geometry" in est.detect(G).reason
    assert not warned(est.recover(nx.planted_partition_graph(2, 60, 0.3, 0.01, seed=0)), "geometry")
    closed, _ = clustering(graph := est.from_graph(G), edge_keys(graph), np.random.default_rng(0))
    assert closed.value == pytest.approx(nx.transitivity(G), abs=4 * closed.stderr)


def test_cycle_sums_agree_with_enumeration():
    A = gaussian(6, np.random.default_rng(0))
    sums = [sum(np.prod(A[list(walk), np.roll(walk, 1)]) for walk in permutations(range(6), k)) for k in (3, 4)]
    assert _cycles(A.astype(np.float32)) == pytest.approx(sums, rel=1e-4)


def test_the_bulk_has_the_skewness_of_marchenko_and_pastur():
    C = np.corrcoef(np.random.default_rng(0).normal(size=(400, 1600)))
    assert Bulk.of(C).skew.value == pytest.approx((400 / 1600) ** 0.5, rel=0.15)


def test_positions_among_rows_index_the_upper_triangle():
    Y, rows = gaussian(9, np.random.default_rng(0)), np.array([0, 3, 4, 8])
    assert np.array_equal(mirrored(Y[upper_triangle(9)][positions_among(rows, 9)]), Y[np.ix_(rows, rows)])
