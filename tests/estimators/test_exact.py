"""One table of families and one of inputs, crossed with every route and compared with the literal sum over copies."""

from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from estimators import Family, cycle, evaluate, plan, tensor_detection, tensor_recovery, walk
from estimators.exact import modular, outliers, rounded
from estimators.exact.schedule import Schedule
from verify.brute.copies import polynomial

FAMILIES = {
    **{f"walk{length}": (walk(length), max(5, length + 1)) for length in range(1, 7)},
    "triangle": (cycle(3), 5),
    "cycle6": (cycle(6), 6),
    "star": (Family([(0, 1), (0, 2), (0, 3)], roots=[0]), 5),
    "rooted-leaf": (Family([(0, 1), (1, 2), (1, 3), (3, 4)], roots=[0, 3]), 6),
    "bridge": (Family([(0, 2), (0, 3), (2, 3), (2, 1), (3, 1)], roots=[0, 1]), 5),
    "clique5": (Family(combinations(range(5), 2)), 6),
    "matching": (Family([(0, 1), (2, 3)]), 5),
    "apart": (Family([(0, 2), (1, 3), (4, 5)], roots=[0, 1]), 6),
    "loops": (Family([(0, 0), (0, 1), (1, 2), (2, 2)], roots=[0]), 5),
    "reversed-edge": (Family([(1, 0)], roots=[0, 1], ordered=True), 4),
    "directed": (Family([(0, 1), (1, 0), (2, 1), (2, 3)], roots=[3, 0], ordered=True), 5),
    "mixed-degrees": (walk(1) - Fraction(2, 3) * walk(2) + 5 * walk(4), 5),
    "partly-too-large": (walk(2) + walk(5), 4),
    "far-weights": (1e-40 * cycle(3) + cycle(4), 5),
    "definition-3.1": (tensor_recovery(3, 2), 5),
    "definition-3.1-symmetric": (tensor_recovery(3, 2).symmetrized(), 5),
    "wide-layer": (tensor_recovery(3, 1, 3), 5),
    "definition-B.5": (tensor_detection(3, 2), 6),
    "definition-B.5-symmetric": (tensor_detection(3, 2).symmetrized(), 6),
    "definition-C.5-wide": (tensor_detection(2, 3, 2), 6),
    "definition-C.9-short": (tensor_recovery(4, 1), 4),
    "definition-C.9-matrix": (tensor_recovery(2, 2), 5),
    "order-5": (tensor_recovery(5, 1), 4),
    "repeats-across-slots": (Family([(0, 1, 0), (1, 2, 3), (3, 3, 3)], roots=[2], ordered=True), 5),
}


def with_entries(Y, *values):
    """Put the values at indices that are increasing, so that `draw` keeps them."""
    for k, value in enumerate(values):
        Y[(k,) * (Y.ndim - 2) + (min(k + 1, len(Y) - 2), min(k + 2, len(Y) - 1))] = value
    return Y


INPUTS = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "one-wild": lambda rng, shape: with_entries(rng.standard_normal(shape), 1e12),
    "two-wild": lambda rng, shape: with_entries(rng.standard_normal(shape), -1e12, 3e7),
    "all-scales": lambda rng, shape: rng.standard_normal(shape) * 10.0 ** rng.integers(-25, 25, shape),
    "lattice": lambda rng, shape: rng.choice([-1, 0, 0, 1], shape) * np.sqrt(2),
    "huge-integers": lambda rng, shape: rng.integers(-(2**62), 2**62, shape),
}


def draw(family, n, kind, seed=0):
    Y = INPUTS[kind](np.random.default_rng(seed), (n,) * family.order)
    return Y if family.ordered else Y[tuple(np.sort(np.indices(Y.shape), axis=0))]


@cache
def case(name, kind):
    family, n = FAMILIES[name]
    Y = draw(family, n, kind)
    Y.flags.writeable = False
    return family, Y, polynomial(family, Y)


def assert_close(P, expected, tolerance=1e-6):
    assert np.shape(P) == expected.shape
    difference = [Fraction(p) - e for p, e in zip(np.ravel(P).tolist(), expected.flat, strict=True)]
    assert sum(d * d for d in difference) <= Fraction(tolerance) ** 2 * sum(e * e for e in expected.flat)


def unscaled(mantissa, exponent):
    return np.ldexp(mantissa[0], exponent[0])


def in_slices(family, n, entries):
    whole = plan(family, n)
    schedule = Schedule(whole.schedule.program, n, family.order, entries)
    return type(whole)(**{**vars(whole), "schedule": schedule})


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("name", FAMILIES)
def test_every_route_agrees_with_brute_force(name, kind):
    family, Y, expected = case(name, kind)
    plans = [plan(family, len(Y)), in_slices(family, len(Y), 2 * len(Y))]
    batch = np.stack([Y] * 30 + [Y * 0])  # long enough to be laid out batch-innermost
    if Y.dtype.kind == "i":
        routes = [evaluate(family, Y), evaluate(family, batch)[3], modular.exact_integers(plans[1], Y[None])[0]]
        assert all(np.array_equal(P, expected) for P in routes)
        return
    assert_close(evaluate(family, Y), expected)
    assert_close(evaluate(family, batch)[3], expected)
    for each in plans:
        assert_close(unscaled(*modular.exact_floats(each, Y[None])), expected, 1e-14)
        result, exponent = rounded.run_rounded(each.schedule, family.degree, Y[None])
        if result.trusted():
            assert_close(unscaled(result.array, exponent), expected, 1e-7)
        else:
            assert kind != "gaussian" or name == "far-weights"
        if found := outliers.interpolate(family, each.schedule, Y):
            assert_close(unscaled(*found), expected, 1e-7)
