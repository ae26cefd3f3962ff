"""Moments of well-known statistics: as formulas, as values, and by brute force. The noise is Gaussian unless stated."""

from fractions import Fraction as F

import pytest
import sympy as sp

import estimators as est
import verify
from verify.brute import outcomes

n, m, lam, mu, p, d, a, b, r, m4, m6 = sp.symbols("n m lam mu p d a b r m4 m6")
TRIANGLES, FOUR_CYCLES = est.cycle(3), est.cycle(4)


def falling(top, k):
    return sp.prod(top - j for j in range(k))


def choose(top, k):
    return falling(top, k) / sp.factorial(k)


def same(first, second):
    return sp.cancel(first - second) == 0


def blocks(count, inside, between):
    return est.BlockModel([[inside if i == j else between for j in range(count)] for i in range(count)])


def check_mean_and_variance(family, mean, variance, **setting):
    assert (verify.mean(family, **setting), verify.variance(family, **setting)) == (mean, variance)
    assert outcomes.mean(family, **setting) == mean
    assert outcomes.second_moment(family, **setting) == variance + mean**2


def test_banerjees_signed_triangles_in_two_blocks():
    s = p * (1 - p)
    formula = choose(n, 3) * (s**3 + ((1 - 2 * p) * d) ** 3 - d**6 + 3 * (n - 3) * (s * d**4 - d**6))
    model = blocks(2, p + d, p - d).centered(p)
    assert same(verify.variance(TRIANGLES, model=model), formula)
    assert same(outcomes.second_moment(TRIANGLES, n=4, model=model), formula.subs(n, 4) + (4 * d**3) ** 2)
    check_mean_and_variance(TRIANGLES, F(2, 25), F(492, 3125), n=5, model=blocks(2, 0.6, 0.2).centered(0.4))


@pytest.mark.parametrize("k", [3, 4, 5])
def test_the_mean_of_mossel_neeman_and_slys_cycle_counts(k):
    assert same(verify.mean(est.cycle(k), model=blocks(2, p + d, p - d)), falling(n, k) * (p**k + d**k) / (2 * k))


def test_four_cycles_in_two_blocks():
    check_mean_and_variance(FOUR_CYCLES, F(51, 125), F(16326, 15625), n=5, model=blocks(2, 0.6, 0.2))


def test_signed_triangles_vary_more_in_sparse_blocks_than_under_the_null():
    average = (a + b) / (2 * n)
    models = blocks(2, a / n, b / n).centered(average), est.ErdosRenyi(average).centered(average)
    planted, null = (verify.variance(TRIANGLES, model=model) for model in models)
    limit = verify.leading_term(planted, n) / verify.leading_term(null, n)
    assert same(limit, 1 + ((a - b) / (a + b)) ** 3)
    assert limit.subs({a: 3, b: 1}) == F(9, 8)
    for model, variance in zip(models, (planted, null), strict=True):
        first, second = (outcomes.mean(TRIANGLES**k, n=4, model=model) for k in (1, 2))
        assert same(variance.subs(n, 4), second - first**2)


def test_signed_triangles_in_three_blocks():
    mean = verify.mean(TRIANGLES, model=blocks(3, a, b).centered((a + 2 * b) / 3))
    assert same(mean, choose(n, 3) * 2 * ((a - b) / 3) ** 3)
    check_mean_and_variance(TRIANGLES, F(4, 25), F(548, 3125), n=5, model=blocks(3, 0.8, 0.2).centered(0.4))


def test_signed_triangles_with_skewed_latents():
    graph = est.Model({2: 0.2, -0.5: 0.8}, lambda k, x, y: 0.25 + x * y / 8)
    check_mean_and_variance(TRIANGLES, F(5, 256), F(38355, 524288), n=5, model=graph.centered(0.25))


def test_four_cycles_of_a_rectangular_table():
    mean = verify.mean(FOUR_CYCLES, n={"row": n, "column": m}, model=est.Rectangular(lam))
    assert same(mean, choose(n, 2) * choose(m, 2) * lam**4)
    check_mean_and_variance(FOUR_CYCLES, F(9, 8), F(225, 4), n={"row": 3, "column": 4}, model=est.Rectangular(0.5))


def test_triangles_at_rank_two():
    assert same(verify.mean(TRIANGLES, model=est.Spiked([lam, mu])), choose(n, 3) * (lam**3 + mu**3))
    check_mean_and_variance(TRIANGLES, F(45, 4), F(835, 4), n=5, model=est.Spiked([1, 0.5]))


def test_triangles_with_a_variance_profile():
    model = est.VarianceProfile(0.5, [[1, 2], [2, 3]])
    check_mean_and_variance(TRIANGLES, F(5, 4), F(1281, 8), n=[2, 3], model=model)


@pytest.mark.parametrize(
    ("edges", "mean", "variance"), [("012 034 135 245", F(15, 8), F(375, 4)), ("012 012", 25, 60)], ids=["K4", "double"]
)
def test_kunisky_moore_and_weins_tensor_networks(edges, mean, variance):
    check_mean_and_variance(est.Family(edges.split()), mean, variance, n=6, model=est.Spiked(0.5, order=3))


def test_mao_wu_xu_and_yus_trees_in_correlated_graphs():
    path, star = est.Family(["ab", "bc", "cd"]), est.Family(["ab", "ac", "ad"])

    def statistic(correlation):
        return correlation**3 * (2 * path * path.on(1) + 6 * star * star.on(1)) / falling(n, 4)

    def signs(correlation):
        return est.CorrelatedGraphs(0.5, correlation).centered(0.5, scale=0.5)

    assert same(verify.mean(statistic(r), model=signs(r)), 2 * r**6)
    assert same(verify.variance(statistic(r), model=signs(0)), 2 * r**6)
    check_mean_and_variance(statistic(F(1, 2)), F(1, 32), F(631, 12288), n=4, model=signs(0.5))
    check_mean_and_variance(statistic(F(1, 2)), 0, F(1, 32), n=4, model=signs(0))


@pytest.mark.parametrize(
    ("length", "null", "planted"),
    [(4, 30 + 3 * m4, F(32985, 256)), (5, 210 + 18 * m4 + 3 * m4**2, F(1491549, 1024))],
    ids=["4", "5"],
)
@pytest.mark.parametrize("second_moment", [verify.second_moment, outcomes.second_moment], ids=["gluing", "brute"])
def test_nonbacktracking_walks_feel_the_fourth_moment(second_moment, length, null, planted):
    walks = est.nonbacktracking_walk(length)
    assert same(second_moment(walks, n=5, model=est.Spiked(0, noise={3: 0, 4: m4})), null)
    assert second_moment(walks, n=5, model=est.Spiked(0.5)) == planted


def test_the_trace_of_the_sixth_power():
    formula = 5 * falling(n, 4) + (6 * m4 + 4) * falling(n, 3) + m6 * falling(n, 2)
    model = est.Spiked(0, prior={0: 1}, noise={3: 0, 4: m4, 5: 0, 6: m6})
    assert same(verify.mean(est.closed_walk(6), model=model), formula)
    assert same(outcomes.mean(est.closed_walk(6), n=4, model=model), formula.subs(n, 4))


def test_the_cumulants_of_triangles_of_signs():
    signs = est.Spiked(0, prior={0: 1}, noise="rademacher")
    assert verify.cumulant(TRIANGLES, 3, model=signs) == 0 == outcomes.mean(TRIANGLES**3, n=5, model=signs)
    assert same(verify.cumulant(TRIANGLES, 4, model=signs), falling(n, 4) - 2 * choose(n, 3))
    second, fourth = (outcomes.mean(TRIANGLES**k, n=6, model=signs) for k in (2, 4))
    assert verify.cumulant(TRIANGLES, 4, n=6, model=signs) == 320 == fourth - 3 * second**2
