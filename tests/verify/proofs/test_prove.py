"""`prove` on cases with known answers, and against brute force."""

import math
import subprocess
from fractions import Fraction
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Eq, Ne, Rational, Sum, binomial, factorial, ff, rf, sqrt

import estimators as est
import verify
from verify import prove
from verify.proofs import solver

n, m, k, length = sympy.symbols("n m k length", integer=True)
x, y = sympy.symbols("x y", real=True)
q = sympy.Symbol("q", positive=True)
seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)

TRUE = {
    "between integers": ((n - 3) * (n - 4) >= 0, []),
    "beyond a few integers": (n**3 + 200 >= 10 * n**2, [n >= 0]),
    "a square": (x**2 + y**2 >= 2 * x * y, []),
    "an interval": (x * (1 - x) >= 0, [x >= 0, x <= 1]),
    "a negative divisor": (1 / (2 - n) < 0, [n >= 3]),
    "a pole between integers": (1 / (2 * n - 1) ** 2 <= 1, []),
    "a rational identity": (Eq(1 / n - 1 / (n + 1), 1 / (n * (n + 1))), [n >= 1]),
    "an equation as a hypothesis": (n**2 >= m, [Eq(m, 2 * n - 1)]),
    "no integer root": (Ne(n**2, 2), []),
    "only an irrational witness": (x**4 > 3, [Eq(x**2, 2)]),
    "several goals": ([n**2 >= n, n**2 + n >= 0], []),
    "cases": (sympy.Max(1, x**2) <= 1 + x**2, []),
    "a remainder": (sympy.Implies(Eq(sympy.Mod(n, 4), 2), Eq(sympy.Mod(n, 2), 0)), []),
    "pieces": (sympy.Piecewise((x, x > 0), (-x, True)) >= sympy.Abs(x), []),
    "a root": (sqrt(q + 1) <= 1 + q / 2, []),
    "a falling factorial": (ff(n, 4) >= n**4 * (1 - 6 / n), [n >= 1]),
    "Pascal": (Eq(binomial(n + 1, k + 1), binomial(n, k) + binomial(n, k + 1)), [k >= 0, n > k]),
    "rising and falling": (Eq(rf(n, k), ff(n + k - 1, k)), [n >= 1, k >= 0]),
    "a factorial outgrows": (factorial(n) >= 2**n, [n >= 4]),
    "the central binomial": (binomial(2 * n, n) ** 2 * (3 * n + 1) <= 4 ** (2 * n), [n >= 0]),
    "Bernoulli": ((1 + x) ** n >= 1 + n * x, [x > -1, n >= 0]),
    "every length": (ff(n, length) >= n**length * (1 - binomial(length, 2) / n), [length >= 0, n >= length, n >= 1]),
    "a sum": (Eq(Sum(k**2, (k, 1, n)), n * (n + 1) * (2 * n + 1) / 6), [n >= 1]),
    "a bound on a sum": (Sum(1 / factorial(k), (k, 0, n)) <= 3 - 1 / factorial(n), [n >= 1]),
    "a pole in a branch not taken": (sympy.Piecewise((1 / x, x > 0), (0, True)) >= 0, []),
    "a start in other words": (2**n >= n**2, [n - 4 >= 0]),
    "a symbolic start": (Eq(Sum(k, (k, m, n)), (n - m + 1) * (n + m) / 2), [n >= m]),
    "an index that is also an end": (Sum(k, (k, 1, k)) >= k, [k >= 1]),
    "many cases": (sympy.Max(*(x - i * y for i in range(22))) >= x - y, []),
    "a geometric sum": (Sum(q**k, (k, 0, n)) <= (1 - q ** (n + 1)) / (1 - q), [n >= 0, q < 1]),
}
FALSE = {
    "between reals": ((x - 3) * (x - 4) >= 0, []),
    "strictly": (n**2 > n, [n >= 1]),
    "far out": (n**2 <= 10**15 * n, [n >= 0]),
    "at one integer": ((n - 777) ** 2 > 0, [n >= 0]),
    "in a narrow gap": ((x - 17) * (1000 * x - 17001) >= 0, []),
    "at a root of 2": (Ne(x**2, 2), []),
    "beside a branch not taken": ((n - 17) ** 2 >= 1, [sympy.Piecewise((1 / (n - 17), n > 17), (0, True)) <= 1]),
    "too early": (factorial(n) >= 2**n, [n >= 3]),
    "a root": (sqrt(q + 2) <= q + 1, []),
    "a false base": (Eq(Sum(k, (k, 0, n)), n * (n + 1) / 2 + 1), [n >= 0]),
}
POLES = {
    "near": (1 / (n - 5) ** 2 > 0, [n >= 0]),
    "far": (1 / (n - 777) ** 2 >= 0, []),
    "removable": (Eq((x**2 - 289) / (x - 17), x + 17), []),
    "irrational": (1 / (x**2 - 2) ** 2 >= 0, []),
    "inside a divisor": (1 / (1 + 1 / (x - 17) ** 2) <= 2 + x**2, []),
    "cancelled by factorials": (Eq(ff(n, k) / ff(n, k + 1), 1 / (n - k)), [n >= 400, k > n]),
    "in an exponent": (sympy.Gt(q ** (1 / (x - 17)), 0, evaluate=False), []),
    "inside a sum": (Eq(Sum(1 / (k - 400), (k, 0, n + 1)) - Sum(1 / (k - 400), (k, 0, n)), 1 / (n - 399)), [n > 500]),
    "in a term that is 0": (Sum(k / (n - 17), (k, 0, 0)) + 1 > 0, []),
    "a root of a negative": (Eq(sqrt(x) * (sqrt(x) + 1), x + sqrt(x)), []),
    "a factorial of a negative": (Eq(factorial(n + 1), (n + 1) * factorial(n)), []),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_relations_are_proved(name):
    answer = prove(*TRUE[name])
    assert (answer.status, answer.counterexample, answer.reason) == ("proved", None, "")
    answer.certificate.check()


@pytest.mark.parametrize("name", FALSE)
def test_false_relations_get_an_exact_counterexample(name):
    relation, where = FALSE[name]
    answer = prove(relation, where)
    assert (answer.status, answer.certificate) == ("refuted", None)
    at = answer.counterexample
    assert all(condition.subs(at) for condition in where) and not relation.subs(at).doit()
    assert not any(
        value.has(sympy.Float) or (symbol.is_integer and not value.is_Integer) for symbol, value in at.items()
    )


@pytest.mark.parametrize("name", POLES)
def test_what_is_undefined_in_its_range_is_never_proved(name):
    assert prove(*POLES[name]).status != "proved"


def test_what_sympy_decides_before_the_call_says_so():
    assert "evaluate=False" in prove(n**2 >= 0).reason
    assert "evaluate=False" in prove([n**2 >= n, q > 0]).reason
    assert prove(sympy.Ge(n**2, 0, evaluate=False)).reason == ""


@pytest.mark.parametrize(
    "where",
    [
        [n >= 5, n <= 4],
        [n > 4, n < 5],
        [x**2 + 1 < x],
        [Eq(2 * n, 2 * m + 1)],
        [sympy.false],
        [factorial(n) > n**n, n > 1],
    ],
    ids=range(6),
)
def test_empty_hypotheses_prove_nothing(where):
    answer = prove(n**2 + x**2 + 1 > m, where)
    assert answer.status == "unknown" and "hypotheses" in answer.reason


@pytest.mark.parametrize(
    ("relation", "where", "wrong"),
    [
        (2 ** sqrt(2) * x <= 3 * x, [x >= 1], "refuted"),
        (Sum(2**k, (k, n, n + 1)) >= sqrt(2), [n >= 0], "refuted"),
        (n**2 >= n, [n >= 1, Sum(2**k, (k, n, n + 1)) <= 1], "proved"),
        (Sum(2 * Sum(m * k, (m, 1, 2)), (k, m, m)) <= 10**10, [m >= 1], "proved"),
        ((n - 17) ** 2 >= 1, [sympy.Or(Eq(n, 17), 1 / (n - 17) > 0)], "proved"),
        (3**n >= n, [n >= 10**4], "refuted"),
        (binomial(2 * n, n) <= 4**n, [n >= 10**6], "refuted"),
    ],
    ids=range(7),
)
def test_the_encoding_is_not_taken_for_the_problem(relation, where, wrong):
    assert prove(relation, where).status != wrong


def test_a_variance_at_the_usual_scaling_needs_no_solver():
    variance = verify.variance(est.cycle(3), n=n, lam=y).subs(y, x / sqrt(n))
    answer = prove(sympy.expand(variance * n) <= n**4, where=[n >= 3, x >= 0, x <= 1])
    assert all(name.endswith(".json") for name in answer.certificate.files)


def test_an_induction_does_not_step_over_a_gap():
    """Each is true at its start and kept by every step within its range, and false far beyond a gap."""
    relation = Sum(1, (k, 0, n + 3)) <= 400
    assert prove(relation, [n >= 0, sympy.Or(n <= 20, n >= 500)]).status != "proved"
    nonzero = sympy.Symbol("j", integer=True, nonzero=True)
    assert (
        prove(Eq(Sum(sympy.Piecewise((1, Eq(k, 1)), (0, True)), (k, -400, nonzero)), 0), nonzero >= -3).status
        != "proved"
    )


@pytest.mark.parametrize(
    ("relation", "where", "reason"),
    [
        (sympy.exp(x) >= 1 + x, [], "no rational"),
        (Ne(n**3 + m**3, k**3), [n >= 1, m >= 1, k >= 1], "steps"),
        ((x + y + n + m + 1) ** 201 + x >= x - 1, [x + y + n + m >= 0], "degree"),
        (x ** (10**9) >= x - 1, [], "too long"),
        (Sum(q**k, (k, 0, n)) <= 1 / (1 - q), [n >= 0, q < 1], "the step in n"),
        (factorial(x) >= 1, [x >= 1], "integer=True"),
    ],
    ids=range(6),
)
def test_unknown_says_why(relation, where, reason):
    answer = prove(relation, where)
    assert (answer.status, bool(answer)) == ("unknown", False) and reason in answer.reason


def test_z3_is_stopped(monkeypatch):
    monkeypatch.setattr(solver, "MOST_SECONDS", 1e-4)
    assert "stopped" in prove(x**2 + y**2 >= 2 * x * y).reason


def test_z3_ends_by_itself_if_nobody_stops_it(monkeypatch):
    run = subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda command, timeout, **options: run(command, timeout=120, **options))
    monkeypatch.setattr(solver, "MOST_SECONDS", 0)
    monkeypatch.setattr(solver, "MOST_STEPS", 0)  # z3 reads this as no limit
    assert "found neither" in prove(Ne(n**3 + m**3, k**3), [n >= 1, m >= 1, k >= 1]).reason


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        (n == n + 1, "sympy.Eq"),
        (n + 1, "must be a relation"),
        ("n >= 0", "must be a relation"),
        ([], "no relation"),
        (x**2 >= x - 0.25, "float"),
        (sympy.Symbol("p", prime=True) ** 2 >= n, "an integer or a real"),
        (sympy.Symbol("q", negative=True) + x <= q, "contradict"),
    ],
    ids=range(7),
)
def test_bad_input_is_named(relation, cause):
    with pytest.raises(ValueError, match=cause):
        prove(relation)


def test_assumptions_count_and_namesakes_are_one_symbol():
    odd, plain = sympy.Symbol("v", odd=True), sympy.Symbol("n")
    assert prove(odd**2 + odd >= odd + 1) and not prove(n**2 + n >= n + 1)
    assert prove(plain**2 >= n) and not prove(plain**2 >= plain)
    first, second = sympy.Dummy("a"), sympy.Dummy("a")
    assert prove(first >= second).status == "refuted"


@pytest.mark.parametrize("name", ["and", r"\lambda", "λ", "a b", "h1", "x)(assert false"])
def test_any_name_is_a_name(name):
    z = sympy.Symbol(name, real=True)
    prove(z**2 + 2**q >= 2 * z * x - x**2).certificate.check()


def test_the_certificate_is_the_same_each_time():
    assert all(prove(*TRUE[name]).certificate == prove(*TRUE[name]).certificate for name in ("a sum", "a root"))


@pytest.mark.parametrize("steps", [2, 5, 8])
def test_the_walks_second_moment_for_all_n(steps):
    lam, walk = sympy.Symbol("lam", positive=True), est.walk(steps)
    ratio, u = verify.second_moment(walk, n=n, lam=lam) / verify.mean(walk, n=n, lam=lam) ** 2, 1 / (lam**2 * n)

    def answer(weight):
        series = n * u**steps + sum(weight(j) * u**j for j in range(steps))
        return prove(ratio <= (1 + 2 * steps**3 / n) * series, where=n >= steps**3)

    assert all(name.endswith(".json") for name in answer(lambda j: j + 1).certificate.files)
    assert answer(lambda j: 1).status == "refuted"


small = st.integers(-6, 6)
RELATIONS = {sympy.Ge: lambda a: a >= 0, sympy.Gt: lambda a: a > 0, Eq: lambda a: a == 0, Ne: lambda a: a != 0}
POWERS = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]


@seeded
@given(
    st.tuples(*[small] * 6),
    st.tuples(small, small),
    st.tuples(small, small),
    st.sampled_from(list(RELATIONS)),
    st.booleans(),
)
def test_in_a_box_of_integers_it_agrees_with_brute_force(coefficients, corner, divisor, relation, is_tight):
    def top(a, b):
        return sum(c * a**i * b**j for c, (i, j) in zip(coefficients, POWERS, strict=True))

    def bottom(a):
        return divisor[0] * a + divisor[1] if divisor[0] else 1

    box = [(a, b) for a, b in product(*(range(low, low + 5) for low in corner)) if a + b <= sum(corner) + 6]
    has_pole = any(bottom(a) == 0 for a, _ in box)
    values = [Fraction(top(a, b), bottom(a)) for a, b in box if bottom(a)]
    bound = min(values) if is_tight else Fraction(0)  # at the minimum, >= is just true and > is just false
    quotient = sympy.Mul(top(n, m), sympy.Pow(bottom(n), -1), evaluate=False)
    where = [n >= corner[0], n < corner[0] + 5, m >= corner[1], m < corner[1] + 5, n + m <= sum(corner) + 6]

    answer = prove(relation(quotient, Rational(bound), evaluate=False), where)
    is_true = not has_pole and all(RELATIONS[relation](value - bound) for value in values)
    assert answer.status == ("proved" if is_true else "refuted")
    if is_true:
        answer.certificate.check()
    else:
        a, b = (int(answer.counterexample[symbol]) for symbol in (n, m))
        assert (a, b) in box and (not bottom(a) or not RELATIONS[relation](Fraction(top(a, b), bottom(a)) - bound))


@seeded
@given(st.lists(st.integers(-4, 40), min_size=1, max_size=4), st.integers(-5, 45), st.booleans())
def test_on_a_ray_it_agrees_with_the_roots(roots, start, is_integer):
    """With integer roots, the signs at integers and half-integers are all the signs that there are."""
    symbol, step = (n, 2) if is_integer else (x, 1)
    is_true = all(math.prod(Fraction(t, 2) - root for root in roots) >= 0 for t in range(2 * start, 100, step))
    answer = prove(sympy.Ge(math.prod(symbol - root for root in roots), 0, evaluate=False), symbol >= start)
    assert answer.status == ("proved" if is_true else "refuted")


@seeded
@given(st.integers(0, 3), st.integers(1, 40), st.integers(0, 3), st.integers(1, 30), st.integers(0, 12))
def test_an_induction_is_never_wrong(shift, base, power, constant, start):
    relation = constant * factorial(n + shift) >= base**n * ff(n, power)
    is_true = all(constant * math.factorial(j + shift) >= base**j * math.perm(j, power) for j in range(start, 200))
    assert prove(relation, n >= start).status != ("refuted" if is_true else "proved")
