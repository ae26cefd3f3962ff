"""The keywords of the moments: what the name n stands for, and which models exist."""

import inspect
from fractions import Fraction as F

import pytest
import sympy as sp

import estimators as est
import verify
from verify.brute import outcomes

n, m = sp.symbols("n m")
positive_n = sp.Symbol("n", positive=True)
TRIANGLE = est.cycle(3)
MOMENTS = [verify.mean, verify.second_moment, verify.variance, verify.covariance, verify.bias, verify.correlation]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ({"n": 100, "lam": 2 / sp.sqrt(n)}, {"n": 100, "lam": F(1, 5)}),
        ({"n": 1000, "lam": positive_n ** (-1 / 3)}, {"n": 1000, "lam": F(1, 10)}),
        ({"n": 100, "prior": {4: n}}, {"n": 100, "prior": {4: 100}}),
        ({"n": 100, "prior": lambda k: 1 / n}, {"n": 100, "prior": lambda k: F(1, 100)}),
        ({"x": [1, 2, 1, 1], "lam": 1 / n}, {"x": [1, 2, 1, 1], "lam": F(1, 4)}),
        ({"n": 9, "x": {sp.sqrt(n): 1, 1: n - 1}}, {"x": {3: 1, 1: 8}}),
        ({"n": 2 * m, "lam": 1 / n}, {"n": 2 * m, "lam": 1 / (2 * m)}),
        ({"n": n, "lam": 1 / positive_n}, {"n": n, "lam": 1 / n}),
        ({"prior": {4: positive_n}}, {"n": positive_n, "prior": {4: positive_n}}),
    ],
)
@pytest.mark.parametrize("moment", [verify.variance, verify.correlation])
def test_the_name_n_stands_for_the_dimension(moment, written, meant):
    assert moment(est.walk(2), **written) == moment(est.walk(2), **meant)


def test_a_dimension_written_in_n_leaves_n_alone():
    assert sp.cancel(verify.mean(est.walk(2), n=2 * n, lam=1 / n) - (2 * n - 2) / n**2) == 0


def test_a_float_exponent_is_the_fraction_that_it_rounds():
    variance = verify.variance(TRIANGLE, lam=n ** (-1 / 3), prior={4: 3})
    assert verify.leading_term(variance, n) == 2 * n**3 / 3
    assert verify.mean(est.walk(1), lam=n**-0.333) == n ** sp.Rational(-333, 1000)


@pytest.mark.parametrize(
    "options",
    [
        {"x": [1, 1, 1, 0], "lam": 2},
        {"x": {2: 2, 0: n - 2}, "lam": F(1, 3)},
        {"lam": -2},
        {"n": 4, "lam": 3 / sp.sqrt(n)},
        {"prior": "sparse(0.1)", "lam": F(1, 5)},
        {"prior": "gaussian", "lam": F(1, 100)},
        {"prior": {4: 9}, "lam": F(1, 2)},
        {"prior": lambda k: F(1, 2), "lam": 3},
    ],
)
def test_a_binary_model_that_cannot_exist_is_refused(options):
    with pytest.raises(ValueError, match="mean of a sign"):
        verify.variance(TRIANGLE, model="binary", **options)


def test_every_witness_refuses_it():
    options = {"x": [1, 1, 1, 0], "lam": 2, "model": "binary"}
    with pytest.raises(ValueError, match="binary model"):
        verify.pair_moment([0, 1, 2], [0, 1, 2], **options)
    with pytest.raises(ValueError, match="binary model"):
        next(verify.shapes(TRIANGLE)).moment(**options)
    with pytest.raises(ValueError, match="binary model"):
        outcomes.second_moment(TRIANGLE, **options)


def test_a_binary_model_on_the_edge_of_existence_is_kept():
    options = {"x": [4, F(1, 4), F(1, 4), 0], "lam": 1, "model": "binary"}  # no entry meets the 4 twice
    assert verify.second_moment(TRIANGLE, **options) == outcomes.second_moment(TRIANGLE, **options)
    assert verify.mean(TRIANGLE, n=3, prior="sparse(0.1)", lam=F(1, 10), model="binary") == F(1, 1000)


@pytest.mark.parametrize("prior", [{3: 2, 4: 3}, {3: 0, 4: 3, 6: 8}, lambda k: -1, lambda k: int(k == 2)])
def test_moments_of_no_law_are_refused(prior):
    with pytest.raises(ValueError, match=r"no law has|cannot exist"):
        verify.variance(TRIANGLE, n=50, lam=1000, prior=prior)


@pytest.mark.parametrize("moment", MOMENTS)
def test_the_keywords_are_in_the_signature_and_the_docstring(moment):
    for name in ("n", "lam", "prior", "x", "at", "model", "colored", "colors", "projected", "route"):
        assert name in inspect.signature(moment).parameters
        assert f"\n{name} : " in inspect.getdoc(moment)
    with pytest.raises(TypeError, match=rf"^{moment.__name__}\(\) got an unexpected keyword argument 'snr'"):
        moment(TRIANGLE, snr=2)


@pytest.mark.parametrize(("order", "largest_lam"), [(2, F(1, 9)), (3, F(1, 27))])
def test_a_prior_allows_lam_up_to_one_over_the_largest_product_of_its_atoms(order, largest_lam):
    edge, options = est.Family([range(order)]), {"n": order, "prior": "sparse(1/9)", "model": "binary"}  # atoms 0, ±3
    assert verify.second_moment(edge, lam=largest_lam, **options) == 1
    with pytest.raises(ValueError, match="mean of a sign"):
        verify.second_moment(edge, lam=largest_lam * F(101, 100), **options)
