"""Every route against every other, and against sums over all outcomes."""

from fractions import Fraction as F

import pytest
import sympy as sp

import verify
from estimators import ByEntry, Family, FiniteLaw, Rademacher, cycle, tensor_detection, tensor_recovery, walk
from verify.brute import outcomes
from verify.brute.outcomes import RawLaw

n, lam = sp.symbols("n lam")
GENERIC = {k: sp.Symbol(f"m{k}") for k in range(1, 13)}
SKEWED = FiniteLaw([0, 1], [F(2, 3), F(1, 3)])  # its scale is irrational
COIN = RawLaw([0, 1], [F(3, 4), F(1, 4)])
BY_SPIKE = ByEntry([SKEWED, Rademacher()], lambda index, x: x[..., index[0]] > 0)

STAR = Family([(0, 1), (0, 2), (0, 3)])
PAW = Family([(0, 1), (1, 2), (2, 0), (2, 3)], roots=[3])
ARROWS = Family([(0, 1), (1, 0), (1, 2)], ordered=True)
LOOP = Family([(0, 0), (0, 1), (1, 2)], roots=[2])
MIXED = walk(1) - F(1, 2) * walk(2) + 3 * walk(3)
SMALL = [
    (walk(1), 3),
    (walk(2), 4),
    (walk(3), 4),
    (MIXED, 4),
    (cycle(3), 4),
    (STAR + 2 * cycle(4), 4),
    (PAW, 4),
    (ARROWS, 3),
    (LOOP, 3),
    (Family([(0, 1), (2, 3)]), 4),
    (Family([(0, 1, 2), (1, 2, 3)]), 4),
    (tensor_recovery(3, 1), 4),
    (tensor_detection(2, 3), 3),
]


def routes(family):
    return ["auto", "subsets", "shapes"]


def same(a, b):
    return sp.expand(a - b) == 0


@pytest.mark.parametrize("model", ["additive", "binary"])
@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_fixed_spike_agrees_with_every_outcome(family, size, model):
    x = [F(1, 2), -1, F(4, 3), 0, 1][:size] if family != walk(3) else [F(1, 2), -1, F(4, 3), F(2, 3), 0]
    options = {"x": x, "lam": F(1, 3), "at": (2, 0)[: family.roots], "model": model}
    assert verify.mean(family, **options) == outcomes.mean(family, noise=BY_SPIKE, **options)
    expected = outcomes.second_moment(family, noise=BY_SPIKE, **options)
    assert [verify.second_moment(family, route=route, **options) for route in routes(family)] == [expected] * 3


@pytest.mark.parametrize(
    ("prior", "model"), [(SKEWED, "additive"), (COIN, "binary"), ("rademacher", "binary")], ids=str
)
@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_prior_agrees_with_every_outcome(family, size, prior, model):
    options = {"n": size, "lam": F(2, 3), "prior": prior, "model": model}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in routes(family)] == [expected] * 3


@pytest.mark.parametrize("family", [walk(2), MIXED, PAW, LOOP, tensor_recovery(2, 1)], ids=str)
@pytest.mark.parametrize("spike", [{"x": [1, -2, F(1, 2)]}, {"n": 3, "prior": SKEWED}], ids=["fixed", "prior"])
def test_projection_agrees_with_every_outcome(family, spike):
    options = {"lam": F(1, 2), "projected": True, **({"x": [1, -2, F(1, 2), 3]} if family == PAW else spike)}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in routes(family)] == [expected] * 3


@pytest.mark.parametrize(("family", "colors"), [(walk(2), 3), (walk(2), 4), (MIXED, 4), (cycle(3), 3)], ids=str)
@pytest.mark.parametrize("spike", [{"x": [1, -2, F(1, 2), 3]}, {"n": 4, "prior": COIN}], ids=["fixed", "prior"])
def test_colored_moments_agree_with_every_coloring(family, colors, spike):
    options = {"lam": 2, "colors": colors, **spike}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in routes(family)] == [expected] * 3


CLOSED = [
    *map(walk, (1, 2, 3, 4, 7)),
    *map(cycle, (3, 4, 5, 8)),
    MIXED,
    cycle(3) - 2 * cycle(5),
    *(tensor_detection(*size) for size in [(2, 3), (2, 4), (2, 7), (3, 2), (3, 3), (3, 4), (4, 3), (4, 4), (5, 2)]),
    *(tensor_recovery(*size) for size in [(2, 1), (2, 4), (3, 1), (3, 2), (3, 3), (3, 4), (4, 1), (4, 2), (5, 1)]),
    *(tensor_recovery(*size) for size in [(5, 2), (6, 1), (7, 1), (8, 1)]),
]


@pytest.mark.parametrize("family", CLOSED, ids=str)
def test_closed_forms_equal_the_sum_over_edge_subsets(family):
    for projected in (False, True)[: 1 + bool(family.roots)]:
        closed, general = (
            verify.second_moment(family, prior=GENERIC, projected=projected, route=route)
            for route in ("closed", "subsets")
        )
        assert closed == general


@pytest.mark.parametrize("family", [*map(walk, (1, 2, 6)), *map(cycle, (3, 6)), MIXED, cycle(3) - cycle(5)], ids=str)
def test_closed_forms_hold_under_the_binary_model(family):
    for projected in (False, True):
        options = {"prior": GENERIC, "model": "binary", "projected": projected}
        assert verify.second_moment(family, route="closed", **options) == verify.second_moment(
            family, route="subsets", **options
        )
