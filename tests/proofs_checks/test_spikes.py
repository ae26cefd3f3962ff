from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product
from math import log, prod

import numpy as np
import pytest
from scipy.stats import binom

import estimators as est
from estimators.methods.pca import truncate
from proofs_checks.ding_hopkins_steurer.support.matrices import spikes, truncation
from verify.kinds import IndexRule

X = (2, -1, 0, Fraction(1, 2), 2, 1)


def average(values):
    values = list(values)
    return Fraction(sum(values), len(values))


@pytest.mark.parametrize("n", range(1, 12))
def test_spikes_have_squared_norm_n(n):
    assert sum(value**2 for value in spikes.uneven(n)) == len(set(map(abs, spikes.uneven(n)))) == n
    for height in (1, 2, 3):
        x = spikes.spiky(18 * n, height)
        assert sum(x.values()) == sum(value**2 * count for value, count in x.items()) == 18 * n


@pytest.mark.parametrize("spike", [*spikes.NAMED_SPIKES.values(), spikes.peaked, spikes.too_peaked])
def test_each_kind_of_spike_has_n_entries_and_squared_norm_n(spike):
    x = spike(81)
    assert spikes.dimension(x) == sum(value**2 for value in spikes.leading(x, 100)) == 81


def test_a_function_of_x_becomes_one_of_n():
    assert spikes.for_spike(spikes.peaked, spikes.leading)(n=81, count=3) == [3, 3, 1]
    assert spikes.for_named_spike(spikes.leading)(n=18, spike="spiky", count=2) == [3, 1]


def test_peaks_beyond_the_norm_are_refused():
    with pytest.raises(ValueError, match="exceed"):
        spikes.spiky(7, 2)


def test_the_first_entries_of_a_huge_spike():
    x = spikes.spiky(10**12, 1000)
    assert spikes.leading(x, 3) == [1000, 1000, 1]
    assert spikes.without(x, 3) == {1: x[1] - 1, 0: x[0]}
    assert spikes.without(X, 2) == Counter(X[2:])


def test_root_pairs_weigh_each_pair_of_values_by_its_count():
    x = {3: 1, 1: 3, 0: 2}
    listed = spikes.leading(x, 6)
    shares = {(listed[i], listed[j]): share * 30 for (i, j), share in spikes.root_pairs(x) if i != j}
    assert shares == Counter(permutations(listed, 2))


def test_the_moment_table_is_the_mean_over_ordered_subsets():
    table = spikes.moment_table(X, 4)
    assert set(table) == {(a, b) for a in range(5) for b in range(5 - a)}
    for (t1, t2), S in table.items():
        assert average(prod(v**2 for v in p) * prod(v**2 for v in p[t1:]) for p in permutations(X, t1 + t2)) == S


@pytest.mark.parametrize("degree", range(8))
def test_elementary_symmetric_polynomials(degree):
    assert spikes.elementary(X, degree) == sum(prod(v**2 for v in some) for some in combinations(X, degree))


@pytest.mark.parametrize("steps", range(5))
@pytest.mark.parametrize("ends", list(product((0, 1), repeat=2)))
def test_segment_means_walk_by_walk(steps, ends):
    lam2 = Fraction(2, 7)
    terms = (
        p[0] ** (2 * ends[0]) * p[-1] ** (2 * ends[1]) * prod(1 + lam2 * u**2 * v**2 for u, v in pairwise(p))
        for p in permutations(X, steps + 1)
    )
    assert spikes.segment_mean(X, lam2, steps, ends) == average(terms)


@pytest.mark.parametrize(("n", "d"), [(10**4, 2), (10**6, 1), (10**8, 30)])
def test_the_certain_degree_is_nearly_the_best_that_the_binomial_law_allows(n, d):
    D = truncation.certain_degree(log(n), d)
    missed = [n / 2 * np.log1p(-binom.sf(count - 1, n // 2, d / n)) for count in (D, D + 2)]
    assert missed[0] <= -log(n) < missed[1]


def test_the_net_bound_says_nothing_below_the_true_norm():
    assert truncation.large_norm_probability(100, 1.9) == 1
    assert truncation.large_norm_probability(100, 7) < 1e-30


@pytest.mark.parametrize(
    "noise",
    [
        est.ExampleA5(2),
        est.ExampleA6(2),
        est.ByEntry((est.FiniteLaw([0, 1], [0.9, 0.1]), est.Rademacher()), IndexRule(2)),
    ],
)
@pytest.mark.parametrize("snr", [0.1, 2])
def test_the_mean_clipped_matrix_against_sampling(noise, snr):
    x = np.tile(truncation.PERIOD, 2)
    Ys, _ = est.spiked_matrix(24, snr, noise, x, rng=0, size=3000)
    sampled = est.overlap(est.round_matrix(np.mean([truncate(Y, 1.5) for Y in Ys], axis=0)), x)
    assert truncation.mean_clipped_overlap(noise, 24, snr, 1.5) == pytest.approx(sampled, abs=0.25)


def test_the_mean_clipped_matrix_needs_finite_laws():
    with pytest.raises(ValueError, match="finite support"):
        truncation.mean_clipped_overlap(est.Gaussian(), 24, 2, 5)


def test_the_bound_on_pca_lies_above_its_sampled_overlap():
    drawn = (est.spiked_matrix(150, 2, est.ExampleA5(0.08), rng=seed) for seed in range(30))
    assert (
        np.mean([est.overlap(est.recover(Y, "pca"), x) for Y, x in drawn])
        < truncation.pca_overlap_bound(150, 0.08, 2)
        < 0.5
    )


def test_no_degree_is_certain_in_a_tiny_matrix():
    assert truncation.certain_degree(log(8), 1) == 0
