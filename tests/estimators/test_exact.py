"""One table of families and one of inputs, crossed with every route and compared with the literal sum over copies."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from estimators import Family, cycle, evaluate, plan, tensor_detection, tensor_recovery, walk
from estimators.exact import evaluation, kernels, modular, outliers, rounded
from estimators.exact.schedule import Schedule
from verify.brute.copies import polynomial

FAMILIES = {
    **{f"walk{length}": (walk(length), max(5, length + 1)) for length in range(1, 7)},
    "triangle": (cycle(3), 5),
    "cycle6": (cycle(6), 6),
    "star": (Family([(0, 1), (0, 2), (0, 3)], roots=[0]), 5),
    "rooted-leaf": (Family([(0, 1), (1, 2), (1, 3), (3, 4)], roots=[0, 3]), 6),
    "bridge": (Family([(0, 2), (0, 3), (2, 3), (2, 1), (3, 1)], roots=[0, 1]), 5),
    "clique5": (Family(combinations(range(5), 2)), 5),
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
    schedule = Schedule(whole.schedule.program, whole.schedule.layout, family.order, entries)
    return replace(whole, schedule=schedule)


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


def exactly(family, Y):
    return np.vectorize(Fraction, otypes=[object])(unscaled(*modular.exact_floats(plan(family, len(Y)), Y[None])))


def routes_taken(monkeypatch, family, Y):
    """The result, the number of inputs that went modulo primes, and the number of corners that were run."""
    seen = []
    monkeypatch.setattr(
        evaluation, "exact_floats", lambda p, Y, waiting: seen.extend("m" * len(Y)) or modular.exact_floats(p, Y)
    )
    monkeypatch.setattr(outliers, "run_rounded", lambda *a: seen.append("c") or rounded.run_rounded(*a))
    return evaluate(family, Y), seen.count("m"), seen.count("c")


@pytest.mark.parametrize(("family", "n"), [(walk(7), 8), (walk(8), 9), (tensor_recovery(3, 3), 8), (cycle(8), 8)])
def test_long_families_agree_with_a_sum_over_all_orders_of_the_vertices(family, n):
    Y = draw(family, n, "huge-integers") % 7 - 3
    places = np.array(list(permutations(range(n))))
    expected = np.zeros((n,) * family.roots, dtype=object)
    for template, weight in family.templates:
        products = np.prod([Y[tuple(places[:, edge].T)] for edge in template.edges], axis=0)
        sums = np.zeros(expected.shape or 1, dtype=np.int64)
        np.add.at(sums, tuple(places[:, : family.roots].T) or places[:, 0] * 0, products)
        expected += sums.reshape(expected.shape).astype(object) * weight / template.automorphisms
    assert np.array_equal(evaluate(family, Y), expected)
    assert_close(evaluate(family, Y * 1.0), expected)
    assert np.array_equal(modular.exact_integers(in_slices(family, n, n**family.order * 3), Y[None])[0], expected)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_hypergraph_agrees_with_brute_force(data):
    order, ordered = data.draw(st.integers(2, 3)), data.draw(st.booleans())
    edge = st.tuples(*[st.integers(0, 4)] * order).map(lambda e: e if ordered else tuple(sorted(e)))
    edges = data.draw(st.lists(edge, min_size=1, max_size=6, unique=True))
    roots = data.draw(st.lists(st.sampled_from(sorted(set().union(*edges))), max_size=2, unique=True))
    family = Family(edges, roots, ordered)
    Y = draw(family, 5, data.draw(st.sampled_from(list(INPUTS))))
    P, expected = evaluate(family, Y), polynomial(family, Y)
    assert_close(P, expected, 0 if Y.dtype.kind == "i" else 1e-6)


@pytest.mark.parametrize("family", [walk(3), walk(6), cycle(5), tensor_recovery(3, 2)], ids=str)
def test_the_estimate_covers_the_true_error(family):
    rng, shape = np.random.default_rng(1), (200, *(8,) * family.order)
    Y = rng.standard_normal(shape) * 10 ** (rng.random(shape) ** 8 * rng.uniform(0, 7, (200, *(1,) * family.order)))
    Y[100:] = np.round(rng.uniform(-0.7, 0.7, shape)[100:]) * 0.3 + Y[100:] * 1e-12
    Y = Y if family.ordered else Y + Y.swapaxes(1, 2)
    result, exponent = rounded.run_rounded(plan(family, 8).schedule, family.degree, Y)
    mantissa, power = modular.exact_floats(plan(family, 8), Y)
    error = result.array.reshape(200, -1) - np.ldexp(mantissa.reshape(200, -1), (power - exponent)[:, None])
    ratio = np.linalg.norm(error, axis=1) / result.error
    assert ratio.max() < 2 and np.median(ratio) > 1e-4


def test_cancellation_inside_one_term_is_caught():
    Y = np.zeros((3, 3, 3))
    Y[0, 1, 1], Y[0, 2, 2], Y[1, 0, 0] = 1e20, 1.0, -1e20
    assert evaluate(Family([(0, 1, 1)], ordered=True), Y) == 1.0


def test_long_sums_that_rise_and_then_cancel_are_caught():
    side = np.where(np.arange(150) < 75, 0.1, -0.1)
    Y = side + side[:, None] + 1e-13 * draw(cycle(3), 150, "gaussian")
    assert_close(evaluate(cycle(3), Y), exactly(cycle(3), Y))


@pytest.mark.parametrize(
    ("values", "modular_runs", "corners"),
    [([], 0, 0), ([1e12], 0, 2), ([1e200], 0, 2), ([-1e12, 1e5], 0, 4), ([1e9] * 3, 0, 8), ([1e9] * 9, 1, 0)],
)
def test_a_few_wild_entries_cost_a_few_runs(monkeypatch, values, modular_runs, corners):
    Y = draw(walk(6), 50, "gaussian")
    for k, value in enumerate(values):
        Y[2 * k, 2 * k + 1] = Y[2 * k + 1, 2 * k] = value
    P, *taken = routes_taken(monkeypatch, walk(6), Y)
    assert taken == [modular_runs, corners]
    assert_close(P, exactly(walk(6), Y))


def test_wild_entries_that_no_walk_holds_together_go_modulo_primes(monkeypatch):
    Y = draw(walk(6), 50, "gaussian")
    Y[0, 1:4] = Y[1:4, 0] = 1e15
    P, modular_runs, _ = routes_taken(monkeypatch, walk(6), Y)
    assert modular_runs == 1
    assert_close(P, exactly(walk(6), Y))


def test_a_wild_entry_of_a_tensor_costs_two_runs(monkeypatch):
    family = tensor_recovery(3, 3)
    T = draw(family, 12, "gaussian")
    T[3, 1, 2] = 1e12
    P, *taken = routes_taken(monkeypatch, family, T)
    assert taken == [0, 2]
    assert_close(P, exactly(family, T))


def test_each_item_of_a_batch_has_its_own_guard_and_scale(monkeypatch):
    kinds = ["gaussian"] * 40 + ["one-wild", "gaussian"]
    Y = np.stack([case("walk5", kind)[1] for kind in kinds])
    Y[0] *= 2.0**-150
    Y[1] *= 2.0**150
    P, modular_runs, _ = routes_taken(monkeypatch, walk(5), Y.reshape(6, 7, 6, 6))
    assert P.shape == (6, 7, 6, 6) and modular_runs == 1
    for item, (P_item, kind) in enumerate(zip(P.reshape(-1, 6, 6), kinds, strict=True)):
        assert_close(P_item, case("walk5", kind)[2] * Fraction(2) ** {0: -750, 1: 750}.get(item, 0))


def test_a_batch_longer_than_one_run():
    Y = np.random.default_rng(0).integers(-9, 9, (9000, 4, 4))
    Y = (Y + Y.swapaxes(1, 2)) * (1 - np.eye(4, dtype=int))
    expected = Y @ Y * (1 - np.eye(4, dtype=int))
    assert np.array_equal(evaluate(walk(2), Y), expected) and np.array_equal(evaluate(walk(2), Y / 2), expected / 4)


@pytest.mark.parametrize("dtype", [float, int])
def test_an_empty_batch(dtype):
    assert evaluate(walk(2), np.zeros((0, 3, 4, 4), dtype)).shape == (0, 3, 4, 4)


@pytest.mark.parametrize("name", ["walk2", "mixed-degrees"])
@pytest.mark.parametrize("scale", [1e-150, 1e70])
def test_extreme_scales(name, scale):
    family, Y, _ = case(name, "gaussian")
    assert_close(evaluate(family, Y * scale), polynomial(family, Y * scale))


def test_entries_from_both_ends_of_the_range():
    Y = np.array([[0, 1e300, 5e-324], [1e300, 0, 1e10], [5e-324, 1e10, 0]])
    assert_close(evaluate(cycle(3), Y), polynomial(cycle(3), Y))


def test_entries_that_are_not_read_do_no_harm(monkeypatch):
    family, Y, expected = case("walk5", "gaussian")
    P, *taken = routes_taken(monkeypatch, family, Y + 1e300 * np.eye(len(Y)))
    assert taken == [0, 0]
    assert_close(P, expected)


@pytest.mark.parametrize(("scale", "message"), [(1e150, r"overflows.*1e\+45"), (1e-150, r"underflows.*1e-4[45]")])
def test_a_result_beyond_the_range_of_floats_is_an_error(scale, message):
    with pytest.raises(ValueError, match=message):
        evaluate(walk(3), case("walk3", "gaussian")[1] * scale)


def test_a_zero_result_is_exactly_zero():
    star = np.zeros((9, 9))
    star[0] = star[:, 0] = np.random.default_rng(0).standard_normal(9) * 1e200
    assert not evaluate(walk(3), star).any() and not evaluate(walk(3), star * 0).any()


@pytest.mark.parametrize("family", [walk(4), walk(30), tensor_detection(3, 4, 5)], ids=str)
def test_there_is_no_copy_when_n_is_too_small(family):
    assert np.array_equal(evaluate(family, np.ones((4,) * family.order)), np.zeros((4,) * family.roots))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.uint64, object, np.float32])
def test_ones_of_any_type_count_the_copies(dtype):
    P = evaluate(walk(5), np.ones((40, 40), dtype))
    assert P.dtype == (float if dtype is np.float32 else np.int64)
    assert np.allclose(P, walk(5).size(40) * (1 - np.eye(40)), rtol=1e-12, atol=0)


@pytest.mark.parametrize("value", [np.int64(-(2**63)), np.uint64(2**64 - 1), 10**400, 2**21 - 1, 2**21])
def test_integers_beyond_int64(value):
    P = evaluate(cycle(3), np.full((3, 3), value))
    assert type(P) is int and int(value) ** 3 == P


def test_weights_give_fractions_only_where_they_must():
    assert evaluate(cycle(3) * Fraction(1, 3), np.ones((4, 4), int)) == Fraction(4, 3)
    assert evaluate(walk(2) * 0.5, np.ones((4, 4), int)).dtype == np.int64
    assert evaluate(10**400 * cycle(3) + cycle(4), np.ones((4, 4), int)) == 4 * 10**400 + 3
    assert evaluate(10**400 * cycle(3), np.full((4, 4), 1e-130)) == pytest.approx(4e10)


@pytest.mark.parametrize("name", ["walk6", "definition-3.1-symmetric"])
def test_data_symmetric_up_to_rounding_is_read_at_sorted_indices(name):
    family, Y, _ = case(name, "two-wild")
    Y = Y * (1 + 1e-11 * np.random.default_rng(0).random(Y.shape))
    assert np.array_equal(evaluate(family, Y), evaluate(family, Y[tuple(np.sort(np.indices(Y.shape), axis=0))]))
    assert_close(evaluate(family, Y), polynomial(family, Y))


@pytest.mark.parametrize(
    ("family", "Y", "message"),
    [
        (walk(2), np.arange(16).reshape(4, 4), "not symmetric"),
        (walk(2), np.stack([np.ones((4, 4)), np.tri(4)]), r"not symmetric: entry \(1, 0, 1\)"),
        (walk(2), np.full((4, 4), np.nan), "NaN"),
        (walk(2), np.full((4, 4), np.inf), "infinity"),
        (tensor_detection(2, 3), np.ones((4, 5)), "square"),
        (walk(2), np.ones((4, 4), complex), "real"),
        (tensor_recovery(3, 2), np.ones((5, 5)), "order 3"),
        ("walk", np.ones((4, 4)), "must be a Family"),
    ],
)
def test_bad_input(family, Y, message):
    with pytest.raises(ValueError, match=message):
        evaluate(family, Y)


@pytest.mark.parametrize("kind", ["gaussian", "all-scales", "lattice", "huge-integers"])
@pytest.mark.parametrize("name", ["walk4", "triangle", "definition-3.1"])
@pytest.mark.parametrize("weight", [1, Fraction(-1, 3)])
def test_the_sum_over_subsets_agrees_with_brute_force(monkeypatch, name, kind, weight):
    monkeypatch.setattr("estimators.evaluation.routes.can_plan", lambda family: False)
    monkeypatch.setattr(evaluation, "affordable_plan", None)
    family, Y, expected = case(name, kind)
    assert_close(evaluate(weight * family, Y), np.asarray(weight * expected), 0 if Y.dtype.kind == "i" else 1e-6)


def test_a_family_that_is_slow_to_plan_is_evaluated_at_small_n():
    x = np.arange(1, 12)
    expected = (
        np.prod(x.astype(object)) ** 2
        * walk(10).size(11)
        // np.outer(x, x).astype(object)
        * (1 - np.eye(11, dtype=int))
    )
    assert np.array_equal(evaluate(walk(10), np.outer(x, x)), expected)
    assert_close(evaluate(walk(10), np.outer(x, x) * 1.0), expected)


@pytest.mark.parametrize(("length", "slice_entries"), [(6, 10**6), (7, 10**6), (7, 200), (7, 30)])
def test_symmetric_products_in_strips_agree_with_whole_products(monkeypatch, length, slice_entries):
    half = np.random.default_rng(0).integers(-9, 10, (2, 9, 9))
    Y, found = half + half.swapaxes(1, 2), plan(walk(length), 9)
    program, layout = found.schedule.program, found.schedule.layout
    assert any(step.mirror and step.operands[0][0] != step.operands[1][0] for step in program.steps)
    plain = program._replace(steps=tuple(replace(step, mirror=()) for step in program.steps))
    expected = modular.exact_integers(replace(found, schedule=Schedule(plain, layout, 3, 10**6)), Y)

    monkeypatch.setattr(kernels, "_STRIP_ROWS", 2)
    monkeypatch.setattr(kernels, "_STRIP_VOLUME", 1)
    schedule = Schedule(program, layout, stored=3 if slice_entries > 9**3 else 2, slice_entries=slice_entries)
    assert np.array_equal(modular.exact_integers(replace(found, schedule=schedule), Y), expected)
    result, exponent = rounded.run_rounded(schedule, length, Y * 1.0)
    assert_close(np.ldexp(result.array, exponent[:, None, None]), expected)
