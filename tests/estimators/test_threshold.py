from itertools import combinations, product
from math import comb, sqrt

import numpy as np
import pytest

from estimators import Family, cycle, detect, evaluate, plan, spiked_matrix, spiked_tensor, tensor_detection
from estimators.detection import cycles
from verify.brute.copies import copies, polynomial


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("order", "length", "width"), [(2, 3, 1), (2, 4, 1), (2, 3, 2), (3, 2, 1), (4, 3, 1)])
def test_the_statistic_is_p_over_its_null_deviation(order, length, width, symmetric):
    family, n = tensor_detection(order, length, width), 6
    Y, _ = spiked_tensor(n, order, 0.5, symmetric=symmetric)
    if order == 4:  # too many ordered copies to list
        weights = [64 * 6] * (comb(6, 2) * comb(4, 2) // 6) if symmetric else [1] * family.size(n)
        value = evaluate(family, Y)
    else:
        merged = {}  # the coefficient of each product of independent entries
        for copy in copies(family, n):
            key = frozenset(tuple(sorted(edge)) for edge in copy) if symmetric else copy
            merged[key] = merged.get(key, 0) + 1
        weights, value = merged.values(), float(polynomial(family, Y))
    z = value / sqrt(sum(weight**2 for weight in weights) * 3.0**family.degree)
    result = detect(Y, "saw", 3.0, length=length, width=width)
    assert result.statistic == pytest.approx(z) and result.p_value == pytest.approx(1 / (1 + max(z, 0) ** 2))
    assert result.method == "saw" and ("symmetry" in result.null) == symmetric


def test_over_every_sign_matrix_the_statistic_is_standard_and_the_level_holds():
    results = []
    for signs in product((-1, 1), repeat=6):
        Y = np.zeros((4, 4))
        Y[np.triu_indices(4, 1)] = signs
        results.append(detect(Y + Y.T, variance=1, length=3))
    z, p = np.array([(result.statistic, result.p_value) for result in results]).T
    assert z.mean() == pytest.approx(0) and z.var() == pytest.approx(1)
    assert all((p <= level).mean() <= level for level in p)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_spike_of_either_sign_is_found_under_heavy_tails(sign):
    Y, _ = spiked_matrix(80, sign * 2.5, "student-t(2.5)")
    assert detect(Y, variance=1).p_value < 0.01 < detect(spiked_matrix(80, 0, "student-t(2.5)")[0], variance=1).p_value


@pytest.mark.parametrize("method", ["saw", "linear"])
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_the_scale_is_immaterial(method, scale):
    T, _ = spiked_tensor(9, 3, 0.5)
    assert detect(T * scale, method, scale**2).statistic == pytest.approx(detect(T, method, 1).statistic)


@pytest.mark.parametrize("method", ["saw", "linear"])
def test_extreme_data_give_a_finite_answer(method):
    assert detect(np.zeros((8, 8)), method, 1).p_value == 1
    result = detect(np.full((8, 8), 1e300), method, 1e-300)
    assert np.isfinite(result.statistic) and result.p_value < 1e-300


def test_nearly_or_partly_symmetric_noise_is_not_taken_for_independent():
    Y, _ = spiked_matrix(30, 0)
    rough = Y + 1e-4 * np.random.default_rng(0).standard_normal(Y.shape)
    z = evaluate(cycle(4), Y) / sqrt(cycle(4).size(30))
    assert detect(rough, "saw", 1, length=4).statistic == pytest.approx(z, abs=0.01)
    assert detect(rough, "linear", 1).p_value > 0.5
    T, _ = spiked_tensor(8, 3, 0)
    assert "symmetry" in detect(T + T.swapaxes(1, 2), "saw", 2).null


@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_linear_statistic(order):
    T, _ = spiked_tensor(7, order, 0.7)
    total = sum(T[index] * T[index[::-1]] for index in combinations(range(7), order))
    assert detect(T, "linear", 2).statistic == pytest.approx(total / (2 * sqrt(comb(7, order))))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("noise", ["rademacher", "sparse(0.02)", "pareto(2.2)"])
def test_the_linear_statistic_holds_its_level(noise, symmetric):
    T, _ = spiked_tensor(7, 3, 0, noise, symmetric=symmetric, size=300)
    p = np.array([detect(item, "linear", 1).p_value for item in T])
    assert (p <= 0.1).mean() <= 0.1


def test_on_symmetric_data_the_linear_statistic_is_a_mean_square():
    T, _ = spiked_tensor(7, 3, 0, "rademacher", symmetric=True)
    result = detect(3 * T, "linear", 1)
    assert (result.statistic, result.p_value) == pytest.approx((9, 1 / 9)) and "Markov" in result.reason


@pytest.mark.parametrize(
    ("shape", "method", "options", "message"),
    [
        ((8, 8), "saw", {}, "needs variance"),
        ((8, 8), "linear", {}, "needs variance"),
        ((8, 8), "saw", {"variance": 1, "length": 2}, "length >= 3"),
        ((8, 8), "saw", {"variance": 1, "length": 9}, "but n = 8"),
        ((5, 5, 5), "saw", {"variance": 1}, "but n = 5"),
        ((2, 2, 2), "linear", {"variance": 1}, "but n = 2"),
    ],
)
def test_bad_input(shape, method, options, message):
    with pytest.raises(ValueError, match=message):
        detect(np.ones(shape), method, **options)


def test_one_huge_symmetric_pair_does_not_tie_independent_entries():
    Y = np.random.default_rng(0).standard_normal((400, 400))
    independent = detect(Y, variance=1.0, method="saw", length=4).null
    Y[1, 3] = Y[3, 1] = 1e6  # the cosine of Y and its transpose is now nearly 1
    assert detect(Y, variance=1.0, method="saw", length=4).null == independent
    assert detect(Y + Y.T, variance=1.0, method="saw", length=4).null != independent


def test_tetrahedra_match_the_exact_count():
    Y = np.triu(np.random.default_rng(0).integers(-9, 10, (9, 9)), 1)
    assert cycles.tetrahedra(1.0 * (Y + Y.T)) == evaluate(Family(cycles._TETRAHEDRON), Y + Y.T)


def test_the_tetrahedra_are_the_only_costly_term_of_the_cycles():
    assert [plan(family, 400).exponent for family in cycles._families()] == [4, 3]


@pytest.mark.parametrize(("wild", "is_split"), [(1, True), (30, True), (2**20, False), (2**500, False)], ids=range(4))
@pytest.mark.parametrize("power", [-400, 0, 400])
def test_eight_cycles_match_the_exact_sum(wild, is_split, power, monkeypatch):
    evaluated, scaled = [], cycles.scaled
    monkeypatch.setattr(cycles, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(cycles, "scaled", lambda family, Y: evaluated.append(family) or scaled(family, Y))
    Y = np.triu(np.random.default_rng(0).integers(-2, 5, (24, 24)), 1).astype(object)
    Y[0, 1] = wild
    Y = Y + Y.T + 7 * np.eye(24, dtype=int)
    whole, cheap_terms = cycles._families()
    mantissa, exponent = cycles.eight_cycles(np.ldexp(Y.astype(float), power))
    assert np.ldexp(mantissa, exponent - 8 * power)[0] == pytest.approx(evaluate(whole, Y), rel=1e-6)
    assert evaluated == [cheap_terms if is_split else whole]


def test_eight_cycles_are_exact_where_their_two_parts_cancel(monkeypatch):
    monkeypatch.setattr(cycles, "_FEWEST_ROWS", 0)
    Y = np.zeros((12, 12))
    Y[:4, :4] = np.pi + np.add.outer(range(4), range(4)) / 7  # tetrahedra, and no cycle of length 8
    assert cycles.eight_cycles(Y).mantissa[0] == 0
