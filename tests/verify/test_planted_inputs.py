"""Models and targets as people write them, and moments that are infinite, missing or impossible."""

from dataclasses import dataclass
from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp

import estimators as est
import verify
from verify.brute import outcomes
from verify.symbolic.algebra import tidy

EDGE = est.Family(["ab"], roots="ab")
FOURTH_POWERS = est.Family(["ab"] * 4)
WITH_A_SINGLE_EDGE = est.Family(["ab"] * 4 + ["bc"])
STAR = est.Family(["ab", "ac", "ad"])
GAUSSIAN_MOMENTS = [1, 0, 1, 0, 3]


@pytest.mark.parametrize(
    ("values", "chance", "expected"),
    [
        pytest.param((0.1, 0.3), lambda x, y: x == y == 0.1, F(1, 4), id="equal to a float"),
        pytest.param((0.0, 1.0), lambda x, y: x == y == 1.0, F(1, 4), id="equal to a whole float"),
        pytest.param((0.1, 0.3), lambda x, y: max(x, y) <= 0.3, 1, id="at most a float"),
        pytest.param((0.1, 0.2), lambda x, y: 0.7 * x * y + 0.1, F(463, 4000), id="times a float"),
        pytest.param((0.1, 0.3), lambda x, y: {0.1: 0.2, 0.3: 0.6}[min(x, y)], F(3, 10), id="as a key"),
        pytest.param((0, 1), lambda x, y: np.array([[0.1, 0.2], [0.2, 0.3]])[x, y], F(1, 5), id="as an index"),
        pytest.param((0, 1), lambda x, y: 0.5 * (x + y > 0), F(3, 8), id="a comparison as a number"),
        pytest.param((0, 1), lambda x, y: (x ^ y) / 3, F(1, 6), id="bits"),
        pytest.param((0, 2), lambda x, y: 2 ** (-x - y) * abs(x - 1), F(25, 64), id="as an exponent"),
        pytest.param((True, False), lambda x, y: x is True and y is True, F(1, 4), id="truth values"),
    ],
)
@pytest.mark.parametrize("mean", [verify.mean, outcomes.mean], ids=["gluing", "brute"])
def test_a_function_of_the_latents_means_what_it_says(mean, values, chance, expected):
    latent = dict.fromkeys(values, 0.5)
    assert mean(EDGE, n=2, model=est.Model(latent, lambda k, x, y: chance(x, y))) == expected
    assert mean(EDGE, n=2, model=est.Model(latent, lambda k, x, y: 1), target=chance) == expected


def test_a_wishart_model_needs_a_column():
    with pytest.raises(ValueError, match="divides by zero"):
        verify.variance(est.cycle(4), n=[3, 0], model=est.Wishart(1))


def test_sizes_may_be_an_array():
    assert verify.mean(est.cycle(3), n=np.array([2, 3]), model=est.VarianceProfile(0.5, np.eye(2))) == F(5, 4)


@pytest.mark.parametrize(
    ("model", "k", "expected"),
    [
        (est.Model({0: 1}, lambda k, x, y: 0.3 * 0.7**k + 0.7 * (-0.3) ** k), 6, 0.035805),
        (est.Model({0: 0.5, 1: 0.5}, lambda k, x, y: 0.3 * [0.1, 0.7][x] * [0.1, 0.7][y]), 1, 0.048),
        (est.Model("gaussian", lambda k, x, y: (x * y / 3 + 0.1) ** k), 2, 1 / 9 + 0.01),
    ],
    ids=["two values", "symmetric", "polynomial"],
)
def test_rounding_in_a_users_function_is_no_ground_for_refusal(model, k, expected):
    assert float(verify.moment(EDGE, k, model=model)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("latent", "moment", "cause"),
    [
        ({1: 0.5, -1: 0.5}, lambda k, x, y: 0.5 + x * y, "cannot exist"),
        ("gaussian", lambda k, x, y: 0.5 + x * y / 100, "cannot exist"),
        ({0: 1}, lambda k, x, y: [1, 0, -1][k], "cannot exist"),
        ({0: 0.5, 1: 0.5}, lambda k, x, y: x, "not symmetric"),
        ("gaussian", lambda k, x, y: x**k, "not symmetric"),
        ("gaussian", lambda k, x, y: x > y, "polynomial"),
        (({2: 0.5, 3: 0.5}, "gaussian"), lambda k, x, y: x[0] == y[0] == 2, "polynomial"),
        ({0: 0.5, 1: 0.5}, lambda k, x, y: 1 / (x + y), "fails for k"),
    ],
    ids=["chance", "unbounded", "variance", "table", "powers", "comparison", "hidden test", "division"],
)
def test_what_is_no_model_is_refused(latent, moment, cause):
    with pytest.raises(ValueError, match=cause):
        verify.variance(EDGE, model=est.Model(latent, moment))


@pytest.mark.parametrize(
    ("family", "model"),
    [
        (FOURTH_POWERS, est.Spiked(0, noise="student-t(4)")),
        (WITH_A_SINGLE_EDGE, est.Spiked(0, noise="student-t(4)")),
        (WITH_A_SINGLE_EDGE, est.Model({0: 1}, lambda k, x, y: [1, 0, 1, 0, sp.oo][k])),
        (WITH_A_SINGLE_EDGE, est.Model("student-t(4)", lambda k, x, y: (x * y) ** k * GAUSSIAN_MOMENTS[k])),
        (STAR, est.Spiked([1, 1], prior="student-t(3)")),
    ],
    ids=["noise", "noise times 0", "stated times 0", "scale times 0", "prior times 0"],
)
def test_an_infinite_moment_is_named_even_where_it_meets_a_zero(family, model):
    with pytest.raises(ValueError, match="moment [34] .* infinite"):
        verify.mean(family, n=4, model=model)


@pytest.mark.parametrize(
    ("family", "n", "model", "expected"),
    [
        (FOURTH_POWERS, 1, est.Spiked(0, noise="student-t(3)"), 0),
        (est.cycle(3) ** 2, 4, est.Spiked([0, 0], prior="student-t(3)"), 4),
        (FOURTH_POWERS, 3, est.Spiked(1, noise={4: 3}), 3 * (1 + 6 + 3)),
        (WITH_A_SINGLE_EDGE, 3, est.Spiked(0, noise={}), 0),
        (WITH_A_SINGLE_EDGE, 3, est.Model({0: 1}, lambda k, x, y: [1, 0, 1][k]), 0),
        (STAR, 4, est.Spiked([1, 1], prior={}), 0),
    ],
    ids=["no room", "no spike", "skewness cancels", "noise", "stated", "prior"],
)
def test_a_moment_that_does_not_matter_is_not_asked_for(family, n, model, expected):
    assert verify.mean(family, n=n, model=model) == expected


@pytest.mark.parametrize(
    "model",
    [est.Spiked(0, noise={}), est.Spiked([1], prior={}), est.Model({0: 1}, lambda k, x, y: [1, 0, 1][k])],
    ids=["noise", "prior", "stated"],
)
@pytest.mark.parametrize("n", [3, None])
def test_a_missing_moment_that_matters_is_named(model, n):
    with pytest.raises(ValueError, match="needs moment 4"):
        verify.variance(est.Family(["ab"] * 2), n=n, model=model)


def test_a_target_that_leaves_the_product_at_one_value_is_not_taken_for_it():
    model, star = est.Spiked(1, prior={0: 0.5, 2: 0.5}), est.Family(["ab"], roots="a")
    assert verify.mean(star, n=3, model=model, target=lambda x: 6 if x == 2 else x) == 12


def test_powers_of_edges_that_cannot_coincide_do_not_add():
    product = est.Family(["ab", "ab"], roots="ab") * est.Family(["cd", "cd"], roots="ab")
    assert verify.mean(product, n=4, model=est.Spiked(0, noise="student-t(3)")) == 1


@pytest.mark.parametrize(
    "family",
    [est.Family(["ab", "ab", "ac", "ac", "ad"]), est.Family(["ab", "ab", "ac", "ac"]) * est.Family(["ab"])],
    ids=["one", "product"],
)
def test_an_infinite_moment_at_a_vertex_is_named_beside_a_single_edge(family):
    model = est.Model("student-t(3)", lambda k, x, y: (x * y) ** k * est.Gaussian.moment(k))
    with pytest.raises(ValueError, match="infinite"):
        verify.mean(family, model=model)


def test_roots_may_be_placed_by_the_name_of_the_only_sort():
    assert verify.mean(EDGE, model=est.Spiked(1), at=("vertex", "vertex"), target=lambda x, y: x * y) == 1


@dataclass
class Kurtotic(est.Law):
    """As a plain dataclass it can change, and has no hash."""

    fourth: int

    def _sample(self, shape, rng):
        raise NotImplementedError

    def moment(self, k):
        return [1, 0, 1, 0, self.fourth][k]


def test_a_law_need_not_be_hashable():
    assert verify.mean(FOURTH_POWERS, n=2, model=est.Spiked(0, noise=Kurtotic(5))) == 5
    assert verify.second_moment(est.Family(["ab", "bc"]), n=3, model=est.Spiked(1, Kurtotic(5))) == (
        verify.second_moment(est.Family(["ab", "bc"]), n=3, lam=1, prior={3: 0, 4: 5})
    )


@pytest.mark.parametrize("as_function", [False, True])
def test_a_shape_follows_a_prior_that_changes_between_calls(as_function):
    law = Kurtotic(3)
    prior = (lambda k: law.moment(k)) if as_function else law
    (same,) = [shape for shape in verify.shapes(est.cycle(3)) if shape.shared_edges == 3]
    for law.fourth in (3, 5):
        assert same.moment(lam=1, prior=prior) == 4 + 3 * law.fourth + law.fourth**3


def test_symbolic_powers_of_n_are_merged():
    n, a, b = sp.symbols("n a b")
    planted = est.PlantedSubgraph(n**-a, n**-b, F(1, 2))
    best = verify.advantage(planted, est.ErdosRenyi(n**-b), 1)
    assert best.squared == 1 + n * (n - 1) * (n**b - 2) ** 2 / n ** (4 * a) / (n**b - 1) / 8
    for value in (
        verify.variance(est.cycle(3), model=planted.centered(n**-b)),
        verify.variance(est.cycle(3), lam=n ** (-a - b), prior={4: n**b}),
    ):
        for product in value.atoms(sp.Mul):
            assert len([factor for factor in product.args if factor.is_Pow and factor.exp.has(a, b)]) <= 1


@pytest.mark.parametrize("unit", [sp.Rational(1, 1000), sp.Symbol("a") / 1000])
def test_a_high_degree_in_a_root_is_not_factored(unit):
    n, lam = sp.symbols("n lam")
    value = lam * n ** (3711 * unit) + lam**2 * n ** (213 * unit) + lam
    assert tidy(value) == value
    assert tidy(lam * sp.sqrt(n) + lam) == lam * (sp.sqrt(n) + 1)
