from fractions import Fraction
from math import comb

import numpy as np
import pytest
import sympy

from estimators import TooLarge
from proofs_checks.wein.support import brute, thresholds
from verify.kikuchi import kikuchi_spectrum, low_degree_ratio, squared_low_degree_ratio
from verify.kikuchi.low_degree import closed_walks, krawtchouk, krawtchouk_moments

lam = sympy.Symbol("lam", positive=True)


@pytest.mark.parametrize(("n", "order"), [(n, p) for p in range(2, 7) for n in range(p, 9)])
def test_spectrum_is_that_of_the_literal_matrix(n, order):
    x = np.random.default_rng(n).choice([-1, 1], n)
    for level in range(order // 2, n - (order + 1) // 2 + 1):
        M = brute.kikuchi_matrix(brute.on_sets(n, order, 2 * brute.products(x, order)), n, level)
        found = np.linalg.svd(M, compute_uv=False) if order % 2 else np.linalg.eigvalsh(M)
        exact = [float(value) for value, count in kikuchi_spectrum(n, order, level, 2).items() for _ in range(count)]
        np.testing.assert_allclose(sorted(found), sorted(exact), atol=1e-9)


def test_spectrum_at_an_astronomical_size_has_the_right_traces():
    n, level = 10**12, 40
    spectrum = kikuchi_spectrum(n, 4, level, lam)
    assert sum(spectrum.values()) == comb(n, level)
    assert sum(value * count for value, count in spectrum.items()) == 0
    squares = sum(value**2 * count for value, count in spectrum.items())
    assert squares == lam**2 * comb(n, level) * comb(level, 2) * comb(n - level, 2)


@pytest.mark.parametrize(("n", "order", "degree"), [(3, 2, 4), (4, 2, 3), (4, 3, 4), (5, 4, 3), (3, 3, 5), (4, 2, 0)])
def test_low_degree_ratio_is_the_hermite_sum(n, order, degree):
    expected = brute.hermite_ratio(n, order, degree, lam)
    assert squared_low_degree_ratio(n, order, degree, lam) == expected
    assert squared_low_degree_ratio(n, order, degree, Fraction(2, 3)) == expected.subs(lam, sympy.Rational(2, 3))


@pytest.mark.parametrize(("n", "order"), [(2, 2), (5, 5), (7, 3), (30, 2), (41, 4), (25, 5)])
def test_both_routes_to_the_moments_agree(n, order):
    assert closed_walks(n, order, 12) == krawtchouk_moments(n, order, 12)


def test_wigner_ratio_tends_to_its_known_limit():
    snr = sympy.Rational(1, 2)
    limit = sympy.exp(-(snr**2) / 4) / (1 - snr**2) ** sympy.Rational(1, 4)
    assert abs(low_degree_ratio(10**30, 2, 60, snr / 10**15) - limit).evalf(40) < 1e-25


def test_mle_threshold_counts_no_more_disagreements_than_there_are():
    for n, order in [(12, 2), (16, 3), (40, 4), (60, 5)]:
        fewest = min(comb(n, order) - krawtchouk(n, order, k) for k in range(n // 4, 3 * n // 4 + 1)) / 2
        assert 2**n * np.exp(-(float(thresholds.mle_threshold(n, order)) ** 2) * fewest / 2) <= 0.1


def test_amp_threshold_is_a_fixed_point_of_state_evolution():
    assert thresholds.state_evolution(50, 3, float(thresholds.amp_threshold(50, 3)), 1 / 50, 1) == pytest.approx(1 / 50)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kikuchi_spectrum(6, 4, 1), "level must lie from 2 to 4"),
        (lambda: kikuchi_spectrum(3, 4, 2), "n must be"),
        (lambda: low_degree_ratio(5, 2, -1, 1), "degree must be"),
        (lambda: low_degree_ratio(5, 2, 2, float("nan")), "lam.* must be a finite number"),
        (lambda: low_degree_ratio(5, 2, 2, sympy.oo), "lam must be real and finite"),
        (lambda: kikuchi_spectrum(5, 4, 2, sympy.nan), "lam must be real and finite"),
        (lambda: kikuchi_spectrum(5, 4, 2, sympy.I), "lam must be real and finite"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_float_inside_a_formula_is_read_as_its_decimal():
    assert kikuchi_spectrum(5, 4, 2, 0.1 * lam) == {3 * lam / 10: 1, -lam / 5: 4, lam / 10: 5}
    assert squared_low_degree_ratio(3, 2, 2, sympy.Float(0.1)) == sympy.Rational(20003, 20000)


def test_a_hopeless_degree_is_refused():
    with pytest.raises(TooLarge):
        low_degree_ratio(10**6, 4, 10**5, 1)
