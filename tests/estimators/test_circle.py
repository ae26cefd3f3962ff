"""Exact densities of points on a circle, against formulas and against points drawn here."""

from fractions import Fraction
from itertools import combinations
from math import comb, factorial

import numpy as np
import pytest
import sympy

import estimators as est
import verify

N, P = sympy.symbols("n p")
TRIANGLE = est.cycle(3)
GRAPHS = {
    "clique": list(combinations(range(4), 2)),
    "house": [(0, 1), (1, 2), (2, 3), (3, 0), (2, 4), (3, 4)],
    "bipartite": [(a, b) for a in (0, 1) for b in (2, 3, 4)],
    "two blocks and a tail": [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 2), (5, 6)],
}


def density(edges, model):
    family, n = est.Family(edges), max(map(max, edges)) + 1
    return verify.mean(family, n=n, model=model) / verify.size(family, n)


def test_signed_triangles_at_one_half():
    model, triples = est.Circle(0.5).centered(0.5, 0.5), N * (N - 1) * (N - 2) / 6
    assert sympy.expand(verify.mean(TRIANGLE, n=N, model=model) - triples / 2) == 0
    assert sympy.expand(verify.variance(TRIANGLE, n=N, model=model) - N * triples / 4) == 0


@pytest.mark.parametrize("p", ["1/3", "1/2", "4/5", "712345/1000003"])
@pytest.mark.parametrize("name", GRAPHS)
def test_densities_agree_with_random_points(name, p):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, (7, 100_000))
    is_near = [np.cos(angles[u] - angles[v]) >= np.cos(np.pi * float(Fraction(p))) for u, v in GRAPHS[name]]
    exact = float(density(GRAPHS[name], est.Circle(Fraction(p))))
    assert abs(np.all(is_near, axis=0).mean() - exact) < 4.5 * (exact * (1 - exact) / 100_000) ** 0.5


@pytest.mark.parametrize("length", [3, 4, 7, 12])
@pytest.mark.parametrize("p", ["0", "1/3", "4/5", "712345/1000003", "1"])
def test_a_cycle_has_the_density_of_a_sum_of_uniform_steps(length, p):
    def steps_sum_to(turns):  # the density of Irwin and Hall
        x = turns / p + Fraction(length, 2)
        terms = ((-1) ** k * comb(length, k) * (x - k) ** (length - 1) for k in range(length + 1) if k < x)
        return Fraction(sum(terms), factorial(length - 1))

    p = Fraction(p)
    expected = p and p ** (length - 1) * sum(map(steps_sum_to, range(-length, length + 1)))
    assert density([(v, (v + 1) % length) for v in range(length)], est.Circle(p)) == expected


def test_a_clique_lies_in_a_short_arc():
    clique = list(combinations(range(5), 2))
    assert density(clique, est.Circle(P, between=(0, Fraction(2, 3)))) == 5 * (P / 2) ** 4


def test_a_symbolic_chance_gives_one_polynomial_for_each_range():
    (short, condition), (long, _) = verify.mean(TRIANGLE, n=3, model=est.Circle(P)).args
    assert (short, condition, long.expand()) == (3 * P**2 / 4, sympy.Le(P, sympy.Rational(2, 3)), 3 * P**2 - 3 * P + 1)

    variance = verify.variance(est.cycle(4), n=6, model=est.Circle(P).centered(P))
    assert len(variance.atoms(sympy.Piecewise)) == 1
    for p in map(sympy.Rational, ["0", "1/5", "1/3", "3/8", "3/7", "3/5", "2/3", "3/4", "9/10", "1"]):
        assert variance.subs(P, p) == verify.variance(est.cycle(4), n=6, model=est.Circle(p).centered(p))


def test_a_chance_may_depend_on_n():
    model = est.Circle(3 / N)
    mean = verify.mean(TRIANGLE, model=model)
    assert [mean.subs(N, n) for n in (4, 9)] == [verify.mean(TRIANGLE, n=n, model=model) for n in (4, 9)]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("p", [0, 0.3, 1])
def test_a_sample_joins_its_near_points(p, sparse):
    Y, points = est.Circle(p).sample(60, sparse=sparse)
    is_near = np.cos(2 * np.pi * np.subtract.outer(points, points)) > np.cos(np.pi * p)
    assert ((Y.toarray() if sparse else Y) == is_near * (1 - np.eye(60))).all()


def test_refusals():
    with pytest.raises(ValueError, match="stated to lie between 0 and 1/2"):
        verify.mean(TRIANGLE, n=4, model=est.Circle(3 / N, between=(0, 0.5)))
    with pytest.raises(ValueError, match="two increasing numbers"):
        est.Circle(P, between=(0.5, 0.2))
    with pytest.raises(est.TooLarge, match="8 vertices"):
        density(list(combinations(range(8), 2)), est.Circle(0.5))
