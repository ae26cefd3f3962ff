"""Invariants, against every run of a few steps."""

from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import Process, Step

total, steps, toss, most = sympy.symbols("total steps toss most", integer=True)
DICE = Process(
    {total: 0, steps: 0},
    [Step({total: total + toss, steps: steps + 1}, when=[toss >= 1, toss <= most])],
    parameters=[most],
    where=most >= 1,
)


def test_an_invariant_holds_for_every_length_and_parameter():
    DICE.prove([steps <= total, total <= most * steps]).certificate.check()


def test_a_false_relation_is_refuted_by_the_shortest_run():
    found = DICE.prove(total <= 3 * steps).counterexample
    assert found[steps] == 1 and 3 < found[total] <= found[most]


def test_a_weak_invariant_refutes_nothing():
    goal = sympy.Implies(steps >= 9, total >= 9)
    assert DICE.prove(goal).status == "unknown" and "step 1" in DICE.prove(goal).reason
    assert DICE.prove(goal, invariant=total >= steps)
    assert "implies" in DICE.prove(steps <= 100, invariant=total >= steps).reason


def test_a_symbols_sign_is_proved_and_not_assumed():
    count = sympy.Symbol("count", integer=True, nonnegative=True)
    falling = Process({count: 50, total: 0}, [Step({count: count - 1, total: count})])
    assert falling.prove(total >= 0).status == "unknown"


def test_a_step_that_never_applies_proves_nothing():
    stuck = Process({total: 0}, [Step({total: total - 1}, when=[toss > 0, toss < 1])])
    assert "nothing satisfies" in stuck.prove(total >= 0).reason


def test_a_step_to_a_pole_proves_nothing():
    share = sympy.Symbol("share", real=True)
    assert not Process({share: 0, steps: 0}, [Step({share: 1 / (steps - 40), steps: steps + 1})]).prove(steps >= 0)


def test_a_pole_that_a_zero_hides_proves_nothing():
    share = sympy.Symbol("share", real=True)
    counting = Process({steps: 0}, [Step({steps: steps + 1})], parameters=[most], where=most >= 0)
    assert counting.prove(steps / most <= steps).status == "refuted"
    assert counting.prove(1 / steps >= 0).counterexample[steps] == 0
    assert not Process({share: 1 / most, steps: 0}, counting.steps, parameters=[most]).prove(steps * share**2 >= 0)
    assert counting.prove(steps / (most + 1) <= steps, invariant=steps >= 0)


def test_a_run_follows_only_what_the_steps_allow():
    assert DICE.run([{toss: 2}, {toss: 6}], {most: 6}) == {total: 8, steps: 2}
    assert DICE.run([{toss: 7}], {most: 6}) is None
    assert DICE.run([{toss: sympy.Rational(3, 2)}], {most: 6}) is None
    assert DICE.run([], {most: 0}) is None


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: DICE.prove(total >= toss), "toss, which is not a parameter"),
        (lambda: DICE.run([{toss: 1, most: 9}], {most: 6}), "no choice"),
        (lambda: DICE.run([{}], {most: 6}), "no value for toss"),
        (lambda: Process({total: 0}, [Step({steps: 1})]), "no value in `start`"),
        (lambda: Process({total: 0}, [Step({total: total / 2})]), "whole for an integer"),
        (lambda: Process({total: most}, [Step({})]), "not a parameter"),
        (lambda: Process({total: 0}, []), "needs a step"),
        (lambda: Process({total: 0}, [Step({}, sympy.Symbol("total") > 0)]).prove(total >= 0), "two different symbols"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(action, cause):
    with pytest.raises(ValueError, match=cause):
        action()


small = st.integers(-2, 2)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(small, small, small, small)
def test_it_agrees_with_every_run(a, b, c, d):
    update = {total: total + a * toss + b, steps: steps + 1}
    process = Process({total: 0, steps: 0}, [Step(update, when=[toss >= 0, toss <= 1])])
    runs = (process.run([{toss: t} for t in tosses]) for count in range(7) for tosses in product((0, 1), repeat=count))
    is_true = all(state[total] <= c * state[steps] + d for state in runs)
    assert process.prove(total <= c * steps + d).status == ("proved" if is_true else "refuted")
