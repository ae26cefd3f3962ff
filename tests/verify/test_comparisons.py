"""A false check never passes, and a true one never fails, whatever the types and sizes of its values."""

import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from hypothesis import strategies as st

import estimators as est
import verify
from verify.harness import (
    Comparison,
    at_least,
    at_most,
    bounded_mean,
    close,
    control,
    equal,
    exhaustive,
    fuzz,
    fuzzing,
    grid,
    interval,
    limit,
    mean_above,
    sampled_mean,
    symbolic,
)
from verify.harness.plain import plain
from verify.harness.verdicts import describe

n, lam, k = sp.symbols("n lam k")
positive_n, f = sp.Symbol("n", positive=True), sp.Function("f")
nan, inf = math.nan, math.inf
TINY, HUGE = F(1, 10**400), 10**400
MASKED = np.ma.array([1.0, 2.0], mask=[False, True])
ALONG = [10**k for k in range(1, 9)]

TRUE = {
    "tiny": lambda: close(TINY * (1 + F(1, 10**12)), TINY),
    "huge": lambda: close([HUGE + 1, 0], [HUGE, 1]),
    "huge surd": lambda: close(sp.sqrt(2) * HUGE + 1, sp.sqrt(2) * HUGE),
    "tiny scale": lambda: close(TINY**2, 0, scale=TINY),
    "largest floats": lambda: close([1.7e308] * 4, [1.7e308] * 4),
    "fine tolerance": lambda: close(10**40 + 1, 10**40, 1e-35),
    "complex": lambda: close(np.array([1 + 5j]), [1 + 5j + 1e-12]),
    "float below a huge bound": lambda: at_most(1.0, HUGE),
    "float above a tiny bound": lambda: at_least(1.0, TINY),
    "no bound": lambda: [at_most(5, inf), at_most(HUGE, sp.oo), equal(sp.oo, sp.oo)],
    "one name": lambda: equal(verify.mean(est.cycle(3), lam=1), positive_n * (positive_n - 1) * (positive_n - 2) / 6),
    "n is positive": lambda: equal(sp.sqrt(n**2) * sp.sqrt(1 / n), sp.sqrt(n)),
    "shared assumptions": lambda: equal(sp.sqrt(lam**2), sp.Symbol("lam", positive=True)),
    "float exponent": lambda: equal(n ** (1 / 3), sp.cbrt(n)),
    "decimal": lambda: equal(0.1 * n, n / 10),
    "a sum": lambda: equal(sp.Sum(k, (k, 1, n)), n * (n + 1) / 2),
    "a polynomial": lambda: equal(sp.Poly(n**2 + n), positive_n * (positive_n + 1)),
    "in containers": lambda: equal({1: [(n + 1) ** 2]}, {1: (n**2 + 2 * n + 1,)}),
    "in arrays": lambda: equal(np.array([(n + 1) ** 2]), [n**2 + 2 * n + 1]),
    "in matrices": lambda: equal(sp.Matrix([(n + 1) ** 2]), sp.Matrix([n**2 + 2 * n + 1])),
    "formulas in order": lambda: [at_most(n, n + 1), at_least(n**2 + positive_n, n)],
    "equal surds in order": lambda: at_most(sp.sqrt(2) + sp.sqrt(3), sp.sqrt(5 + 2 * sp.sqrt(6))),
    "sympy's true": lambda: sp.Integer(1) < 2,
}
FALSE = {
    "underflow": lambda: close(F(1, math.factorial(200)), F(1, math.factorial(300))),
    "underflow in sympy": lambda: close(sp.exp(-1000), sp.exp(-2000)),
    "overflow": lambda: close(HUGE, 2 * HUGE),
    "largest floats": lambda: close(1.7e308, -1.7e308),
    "fine tolerance": lambda: close(10**18 + 1, 10**18, 1e-25),
    "small entry": lambda: close([1, 1e-200], [1, 0], 1e-250),
    "no tolerance": lambda: close(2**53 + 1, 2.0**53, 0),
    "complex": lambda: close(np.array([1 + 5j]), np.array([1.0])),
    "rounded integer": lambda: equal(np.int64(2**53 + 1), 2.0**53),
    "rounded array": lambda: equal(np.array([2**53 + 1]), np.array([2.0**53])),
    "rounded list": lambda: equal([2**53 + 1, 0.5], np.array([2.0**53, 0.5])),
    "rounded bound": lambda: at_most(np.int64(2**53 + 1), 2.0**53),
    "single precision": lambda: at_most(np.float32(0.1), 0.1),
    "beyond a float": lambda: at_most(sp.Rational(10**30 + 1, 10**30), 1.0),
    "nearly equal surds": lambda: equal(sp.sqrt(10**80 + 1), 10**40),
    "beyond every float": lambda: at_most(inf, 5),
    "zero at small n": lambda: equal(sp.prod(n - root for root in (1, 2, 3, 4, 5, 7, 12, 31, 100)), 0),
    "lam may be negative": lambda: equal(sp.sqrt(lam**2), lam),
    "two symbols": lambda: equal(lam * n**2, n * lam**2),
    "formulas in order": lambda: at_most(n**2, 10 * n),
    "beside an undefined entry": lambda: equal([nan, 1], [nan, 2]),
    "sympy's false": lambda: sp.Integer(3) < 2,
}
UNDECIDED = {
    "sympy nan": lambda: equal(sp.nan, sp.nan),
    "sympy zoo": lambda: equal((1 / n).subs(n, 0), (-7 / n).subs(n, 0)),
    "zoo in a formula": lambda: equal(sp.zoo * lam, sp.zoo * lam),
    "nan in a list": lambda: equal([nan], [nan]),
    "nan in a set": lambda: equal({nan}, {nan}),
    "zoo in a dict": lambda: equal({1: sp.zoo}, {1: sp.zoo}),
    "nan in order": lambda: at_most(sp.nan, 1),
    "nan nearby": lambda: close(nan, 1),
    "overflow": lambda: at_most(inf, inf),
    "overflow, mirrored": lambda: at_least(-inf, -inf),
    "overflow against a huge number": lambda: at_most(HUGE, inf),
    "equal overflows": lambda: equal(np.array([inf]), np.array([inf])),
    "close overflows": lambda: close(sp.oo, sp.oo),
    "complex order": lambda: at_most(np.complex128(1 + 5j), 2),
    "masked": lambda: equal(MASKED, [1.0, 2.0]),
    "masked nearby": lambda: close(MASKED, [1.0, 2.0]),
    "rounding": lambda: equal(sp.Rational(10**30 + 1, 10**30), 1.0),
    "a rounded third": lambda: equal(n * (1 / 3), n / 3),
    "true for whole n": lambda: equal(sp.sin(sp.pi * n), 0),
    "a sum that sympy cannot do": lambda: equal(sp.Sum(f(k), (k, 1, lam)), sp.Sum(f(lam + 1 - k), (k, 1, lam))),
    "a tower": lambda: equal(sp.sin(sp.pi * n) * 2 ** (2 ** (2 * n)), 0),
    "an unknown function": lambda: equal(f(n), f(n + 1)),
    "an open relation": lambda: sp.Eq(lam, k),
    "sets of formulas": lambda: equal(sp.FiniteSet(n), sp.FiniteSet(positive_n)),
    "negated": lambda: not equal(nan, nan),
    "within all": lambda: all([at_most(nan, 1)]),
}


def status(check):
    return exhaustive("", [{}], check).status


@pytest.mark.parametrize("name", TRUE)
def test_a_true_check_passes(name):
    assert status(TRUE[name]) == "passed"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_check_fails(name):
    assert status(FALSE[name]) == "failed"


@pytest.mark.parametrize("name", UNDECIDED)
def test_an_undecided_check_is_neither_evidence_nor_a_control(name):
    found = exhaustive("", [{}], UNDECIDED[name])
    assert (found.status, control(found).status) == ("inconclusive", "inconclusive")
    assert found.reason


@pytest.mark.parametrize("outcome", [1, "no", 0.5, np.array([True, False]), {"a": False}, n - 1], ids=str)
def test_a_truthy_value_is_not_an_outcome(outcome):
    for check in (lambda: outcome, lambda: Comparison(outcome)):
        with pytest.raises(TypeError):
            status(check)


def test_an_undecided_case_is_named_and_hides_no_later_failure():
    values = [0, nan, 0, 2]
    assert exhaustive("", grid(i=range(3)), lambda i: at_most(values[i], 1)).reason.startswith("at i = 1, ")
    assert exhaustive("", grid(i=range(4)), lambda i: at_most(values[i], 1)).counterexample["case"] == {"i": 3}


def test_a_false_identity_shows_a_counterexample_and_the_factored_difference():
    found = symbolic("", verify.mean(est.cycle(3), lam=1), n**3 / 6 - n**2 / 2 + n / 2 - sp.Rational(1, 3))
    assert describe(found.counterexample).endswith("at n = 3 the sides are 1 and 7/6; their difference is -(n - 2)/6")


@pytest.mark.parametrize(
    ("sequence", "options", "expected"),
    [
        (lambda n: n * TINY, {"to": 0, "within": 1e-3}, "failed"),
        (lambda n: 1 + F(n, 10**40), {"to": 1, "within": 1e-3}, "failed"),
        (lambda n: 1 + F(1, 10**18), {"to": 1, "within": 1e-20}, "failed"),
        (lambda n: HUGE, {"to": 10**300, "within": 1}, "failed"),
        (lambda n: HUGE + F(1, n), {"to": HUGE, "within": 1e-3}, "passed"),
        (lambda n: 1 / sp.log(n), {"to": 0, "within": 0.1}, "passed"),
        (lambda n: sp.sqrt(n), {"to": sp.oo, "beyond": 10}, "passed"),
        (lambda n: nan, {"to": 0, "within": 1}, "inconclusive"),
        (lambda n: 1.0, {"to": nan, "within": 1}, "inconclusive"),
        (lambda n: np.complex128(1 + 5j), {"to": 1, "within": 1}, "inconclusive"),
        (lambda n: n if n < ALONG[-1] else sp.zoo, {"to": inf, "beyond": 10}, "inconclusive"),
        (lambda n: n if n < ALONG[-1] else inf, {"to": inf, "beyond": 1e200}, "inconclusive"),
    ],
)
def test_limits_are_judged_exactly(sequence, options, expected):
    assert limit("", sequence, ALONG, **options).status == expected


@pytest.mark.parametrize("samples", [[0.5, nan] * 99, [0.5 + 1j] * 99, np.ma.masked_less([0.5, 0.4] * 99, 0.45), []])
def test_samples_that_are_not_numbers_decide_nothing(samples):
    def draw(count):
        return np.ma.resize(samples, count) if len(samples) else np.full(count, inf)

    means = {"exact": 0.5, "wrong": 0.9, "variant": ""}
    found = [*sampled_mean("", draw, variance=0.01, **means), *bounded_mean("", samples, **means)]
    assert [e.status for e in [*found, mean_above("", samples, 0.1)]] == ["inconclusive"] * 3


@pytest.mark.parametrize(
    ("exact", "wrong", "variance"), [(nan, 1, 1), (0, inf, 1), (0, 1, inf), (0, TINY, 0), (HUGE, 0, 1), (0, 1e-200, 1)]
)
def test_means_that_floats_cannot_hold_decide_nothing(exact, wrong, variance):
    (found,) = sampled_mean("", np.zeros, exact=exact, wrong=wrong, variance=variance, variant="")
    assert found.status == "inconclusive"


def test_an_interval_needs_finite_bounds():
    with pytest.raises(ValueError, match="finite"):
        interval([1.0, 2.0], (0, inf))


def fuzzed(check, values):
    return fuzz("", check, rng=np.random.default_rng(0), examples=30, k=values)


def test_fuzzing_tells_undecided_cases_from_false_ones():
    assert fuzzed(lambda k: at_most(nan if k else 0, 1), st.integers(0, 3)).status == "inconclusive"
    assert fuzzed(lambda k: True, st.integers().filter(lambda k: False)).status == "inconclusive"


def test_fuzzing_notices_if_hypothesis_renames_what_it_replaces(monkeypatch):
    monkeypatch.setattr(fuzzing, "_DRAWS_LITERALS_SINCE", (0,))
    monkeypatch.setattr(fuzzing, "_DRAW_LITERAL", fuzzing._DRAW_LITERAL + "_renamed")
    assert "cannot be made to repeat its cases" in fuzzed(lambda k: True, st.integers()).reason


def test_long_numbers_inside_other_values_are_stored():
    assert plain(n * 10**5000) == "≈1.0e+5000*n"
    assert plain(sp.Matrix([10**5000])).startswith("Matrix([[1000")
    assert float(plain(np.longdouble(2))) == 2
    assert symbolic("", n * 10**5000, n * 10**5000 + 1).status == "failed"
