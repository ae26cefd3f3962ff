from math import comb, sqrt

import numpy as np
import pytest
from scipy.special import i0, i1

import estimators as est
from estimators.methods.amp import amp
from estimators.methods.bethe import hessian
from estimators.methods.contraction import contract
from proofs_checks.wein.support import brute
from proofs_checks.wein.support.thresholds import state_evolution


def literal_contraction(T, v):
    for _ in range(T.ndim - 1):
        T = T @ v
    return T


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_contraction(order, count):
    T, _ = est.spiked_tensor(5, order, 1, symmetric=True)
    V = np.random.default_rng(0).standard_normal((count, 5))
    np.testing.assert_allclose(contract(T, V), [literal_contraction(T, v) for v in V])


def test_a_power_step_is_one_contraction():
    T, _ = est.spiked_tensor(8, 3, 0.1, symmetric=True)
    v = np.arange(8.0)
    twice = literal_contraction(T, literal_contraction(T, v))
    assert est.overlap(est.recover(T, "power", start=v, steps=2), twice) == pytest.approx(1)


@pytest.mark.parametrize(
    "method", ["power", "gradient", "replicated-gradient", "unfolding", "partial-trace", "kikuchi"]
)
def test_top_means_largest_beside_a_stronger_negative_spike(method):
    Y, x = est.spiked_matrix(60, 6, rng=0)
    other = np.resize([1, -1], 60) * x
    assert est.overlap(est.recover(Y - 3 * np.outer(other, other), method), x) > 0.9


@pytest.mark.parametrize("method", ["gradient", "replicated-gradient"])
@pytest.mark.parametrize("order", [3, 4])
def test_descent_ends_at_a_critical_point(method, order):
    T, _ = est.spiked_tensor(10, order, 0.0, symmetric=True)
    result = est.recover(T, method, steps=2000)
    gradient = literal_contraction(T, result.vector)
    np.testing.assert_allclose(gradient, result.diagnostics["value"] * result.vector, atol=1e-4)


def test_replicas_recover_where_one_descent_does_not():
    def mean_overlap(method, **options):
        draws = (est.spiked_tensor(20, 4, 0.15, symmetric=True, rng=seed) for seed in range(10))
        return np.mean([est.overlap(est.recover(T, method, rng=99, steps=100, **options), x) for T, x in draws])

    plain = mean_overlap("gradient", restarts=1)
    assert mean_overlap("replicated-gradient") > plain + 0.3
    assert mean_overlap("replicated-gradient", replicas=100) > plain + 0.2


def test_langevin_has_the_energy_of_the_gibbs_law():
    # On a circle the energy is sqrt(n / p!) H / rms = sqrt(2) cos(2 angle), whose mean is a ratio of Bessel functions.
    Y, rng = np.diag([1.0, -1.0]), np.random.default_rng(0)
    ends, v = [], np.ones(2)
    for _ in range(4000):
        v = est.recover(Y, "langevin", rng, start=v, temperature=2.0, step=0.02, steps=2).vector
        ends.append(v @ Y @ v)
    assert np.mean(ends) == pytest.approx(i1(sqrt(2) / 2) / i0(sqrt(2) / 2), abs=0.1)


@pytest.mark.parametrize(("n", "order", "lam", "first"), [(1000, 2, 1.4 / sqrt(1000), 0.15), (180, 3, 3.6 / 180, 0.4)])
def test_amp_follows_state_evolution(n, order, lam, first):
    rng, overlaps = np.random.default_rng(0), []
    runs = [{"steps": steps, "prior": prior} for steps in (1, 2, 3, 6) for prior in ("gaussian", "rademacher")]
    for _ in range(40):  # a run deviates by about 1 / sqrt(n)
        T, x = est.spiked_tensor(n, order, lam, symmetric=True, rng=rng)
        z = rng.standard_normal(n)
        z -= x * (z @ x) / n
        start = sqrt(first / n) * x + sqrt(1 - first) * z / np.linalg.norm(z)
        overlaps.append([est.overlap(amp(T, rng=rng, start=start, **run), x) for run in runs])
    expected = [state_evolution(n, order, lam, first, **run) for run in runs]
    np.testing.assert_allclose(np.mean(overlaps, axis=0), expected, atol=0.04)


@pytest.mark.parametrize(("n", "order"), [(600, 2), (100, 3), (36, 4)])
def test_the_onsager_term_leaves_pure_noise_a_field_of_unit_variance(n, order):
    # Without the term the iteration climbs the noise, and the field's variance passes 2.
    T, _ = est.spiked_tensor(n, order, 0, symmetric=True)
    strengths = [est.recover(T, "amp", seed, steps=8).diagnostics["field_strength"] for seed in range(8)]
    assert np.mean(np.square(strengths)) < 0.3


def test_amp_gains_from_a_sparse_prior():
    Y, x = est.spiked_matrix(500, 1.6, prior="sparse(0.1)", rng=0)
    assert est.overlap(est.recover(Y, "amp", prior="sparse(0.1)"), x) > est.overlap(est.recover(Y, "amp"), x) + 0.1


def test_bethe_hessian_is_the_curvature_of_the_free_energy():
    couplings = 0.4 * est.spiked_matrix(4, 1)[0]
    np.testing.assert_allclose(hessian(couplings), brute.bethe_curvature(couplings), rtol=1e-9)


@pytest.mark.parametrize("n", [100, 400])
def test_bethe_hessian_takes_the_smallest_eigenvalue(n):
    Y, _ = est.spiked_matrix(n, 2)
    values, vectors = np.linalg.eigh(hessian(0.05 * Y))
    result = est.recover(Y, "bethe-hessian", lam=0.05)
    assert (result.diagnostics["eigenvalue"], est.overlap(result, vectors[:, 0])) == pytest.approx((values[0], 1))


@pytest.mark.parametrize(("n", "order"), [(2, 2), (3, 3), (9, 2), (8, 3), (9, 4), (5, 5), (8, 5), (7, 6)])
def test_mle_is_the_optimum_and_sos_bounds_it(n, order):
    Y = brute.on_sets(n, order, np.random.default_rng(n).standard_normal(comb(n, order)))
    T, best = brute.full_tensor(Y, n), brute.best_score(Y, Y.values(), n)
    result = est.recover(T, "mle")
    assert (brute.score(Y, np.sign(result.vector)), result.diagnostics["value"]) == pytest.approx((best, best))
    for tolerance in (1e-5, 0.5):
        assert est.recover(T, "sos", tolerance=tolerance).diagnostics["upper_bound"] >= best


def test_mle_across_slices():
    T, x = est.spiked_tensor(23, 3, 0.5, symmetric=True)
    assert est.overlap(est.recover(T, "mle"), x) == pytest.approx(1)


def test_sos_of_degree_two_has_its_known_gap_on_a_triangle():
    Y = np.eye(3) - 1
    assert est.recover(Y, "sos", degree=2).diagnostics["upper_bound"] == pytest.approx(1.5, abs=1e-2)
    assert est.recover(Y, "sos").diagnostics["upper_bound"] == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("power", {"start": np.zeros(6)}, "nonzero vector"),
        ("gradient", {"start": np.ones(5)}, "n = 6 entries"),
        ("power", {"steps": 0}, "steps must be"),
        ("power", {"steps": 10**12}, "fewer steps"),
        ("replicated-gradient", {"replicas": 0}, "replicas must be"),
        ("langevin", {"temperature": -1}, "not be negative"),
        ("amp", {"prior": "student-t"}, "finite support"),
        ("sos", {"degree": 5}, "even"),
        ("sos", {"degree": 2}, "at least 3"),
        ("partial-trace", {}, "partial traces of Y are zero"),
    ],
)
def test_bad_input_is_named(method, options, cause):
    with pytest.raises(ValueError, match=cause):
        est.recover(brute.full_tensor(brute.on_sets(6, 3, range(20)), 6), method, **options)


@pytest.mark.parametrize("method", ["mle", "sos"])
def test_exponential_and_semidefinite_work_is_refused_at_once(method):
    with pytest.raises(est.TooLarge, match="kikuchi"):
        est.recover(np.ones((1500, 1500)), method)


@pytest.mark.parametrize("seed", range(10))
def test_an_exact_relaxation_is_not_rounded_below_the_optimum(seed):
    T, _ = est.spiked_tensor(9, 3, 0.8, symmetric=True, rng=seed)
    best = est.recover(T, "mle").diagnostics["value"]
    assert best <= est.recover(T, "sos").diagnostics["upper_bound"] <= 1.001 * best
