"""Every route against every other, and against sums over all outcomes."""

import math
from collections import Counter
from fractions import Fraction as F
from itertools import permutations
from random import Random

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from scipy import stats

import verify
from estimators import ByEntry, Family, FiniteLaw, Rademacher, cycle, tensor_detection, tensor_recovery, walk
from verify.brute import outcomes
from verify.brute.copies import copies
from verify.brute.outcomes import RawLaw
from verify.symbolic import chains
from verify.symbolic.algebra import FallingSum, Ring
from verify.symbolic.priors import Prior
from verify.symbolic.subsets import _unions

n, lam = sp.symbols("n lam")
GENERIC = {k: sp.Symbol(f"m{k}") for k in range(1, 11)}
SKEWED = FiniteLaw([0, 1], [F(2, 3), F(1, 3)])  # its scale is irrational
COIN = RawLaw([0, 1], [F(3, 4), F(1, 4)])
BY_SPIKE = ByEntry([SKEWED, Rademacher()], lambda index, x: x[..., index[0]] > 0)

ROUTES = ["auto", "subsets", "shapes"]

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


def same(a, b):
    return sp.expand(a - b) == 0


@pytest.mark.parametrize("model", ["additive", "binary"])
@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_fixed_spike_agrees_with_every_outcome(family, size, model):
    x = [F(1, 2), -1, F(4, 3), 0, 1][:size] if family != walk(3) else [F(1, 2), -1, F(4, 3), F(2, 3), 0]
    options = {"x": x, "lam": F(1, 3), "at": (2, 0)[: family.roots], "model": model}
    assert verify.mean(family, **options) == outcomes.mean(family, noise=BY_SPIKE, **options)
    expected = outcomes.second_moment(family, noise=BY_SPIKE, **options)
    assert [verify.second_moment(family, route=route, **options) for route in ROUTES] == [expected] * 3


@pytest.mark.parametrize(
    ("prior", "model"), [(SKEWED, "additive"), (COIN, "binary"), ("rademacher", "binary")], ids=str
)
@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_prior_agrees_with_every_outcome(family, size, prior, model):
    options = {"n": size, "lam": F(2, 3), "prior": prior, "model": model}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in ROUTES] == [expected] * 3


@pytest.mark.parametrize("family", [walk(2), MIXED, PAW, LOOP, tensor_recovery(2, 1)], ids=str)
@pytest.mark.parametrize("spike", [{"x": [1, -2, F(1, 2)]}, {"n": 3, "prior": SKEWED}], ids=["fixed", "prior"])
def test_projection_agrees_with_every_outcome(family, spike):
    options = {"lam": F(1, 2), "projected": True, **({"x": [1, -2, F(1, 2), 3]} if family == PAW else spike)}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in ROUTES] == [expected] * 3


@pytest.mark.parametrize(("family", "colors"), [(walk(2), 3), (walk(2), 4), (MIXED, 4), (cycle(3), 3)], ids=str)
@pytest.mark.parametrize("spike", [{"x": [1, -2, F(1, 2), 3]}, {"n": 4, "prior": COIN}], ids=["fixed", "prior"])
def test_colored_moments_agree_with_every_coloring(family, colors, spike):
    options = {"lam": 2, "colors": colors, **spike}
    assert verify.mean(family, **options) == outcomes.mean(family, **options)
    expected = outcomes.second_moment(family, **options)
    assert [verify.second_moment(family, route=route, **options) for route in ROUTES] == [expected] * 3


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


@pytest.mark.parametrize("seed", range(25))
def test_routes_agree_on_random_templates(seed):
    random = Random(seed)
    order, roots, ordered = random.choice([2, 2, 3]), random.randrange(3), random.random() < 0.4

    def template():
        edges = {tuple(random.choices(range(5), k=order)) for _ in range(4)} | {(0, *[1] * (order - 1))}
        edges = edges if ordered else {tuple(sorted(edge)) for edge in edges}
        return Family(sorted(edges), range(roots), ordered)

    family, other = template() + F(2, 3) * template(), template()
    prior, model = lambda k: F(k * k + 1, k + 2), random.choice(["additive", "binary"])
    options = {"prior": prior, "model": model, "colored": seed % 3 == 0, "projected": seed % 4 == 0 and roots < 2}
    by_subsets, by_shapes = (
        verify.covariance(family + other, other, route=route, **options) for route in ("subsets", "shapes")
    )
    assert by_subsets == by_shapes != 0


@pytest.mark.parametrize("graph", [nx.complete_graph(5), nx.star_graph(5), nx.wheel_graph(5), nx.ladder_graph(3)])
def test_routes_agree_on_symmetric_templates(graph):
    by_subsets, by_shapes = (verify.second_moment(Family(graph), prior=GENERIC, route=r) for r in ("subsets", "shapes"))
    assert by_subsets == by_shapes


def test_width_two_detection_agrees_with_its_null_variance_and_its_size():
    family = tensor_detection(3, 2, width=2)
    assert verify.second_moment(family, n=30, lam=0) == family.null_variance(30)
    assert sum(verify.pair_counts(family, 30).values()) == family.size(30) ** 2
    assert verify.pair_counts(family, 30)[8, 12] == family.size(30)


@pytest.mark.parametrize("family", [tensor_recovery(3, 1, width=3), tensor_detection(2, 3, width=2)], ids=str)
def test_wide_families_agree_with_a_sum_over_pairs_of_copies(family):
    x = [F(k % 4 + 1, 2) for k in range(family.vertices)]
    every = copies(family, len(x))
    mu = {edge: F(1, 2) * math.prod(x[v] for v in edge) for copy in every for edge in copy}
    pairs = Counter((a ^ b, a & b) for a in every for b in every)
    expected = sum(
        count * math.prod(mu[e] for e in apart) * math.prod(1 + mu[e] ** 2 for e in shared)
        for (apart, shared), count in pairs.items()
    )
    assert verify.second_moment(family, x=x, lam=F(1, 2)) == expected


@pytest.mark.parametrize("family", [walk(40), cycle(40), tensor_detection(3, 20), tensor_recovery(5, 12)], ids=str)
def test_long_families_keep_their_null_variance_and_their_size(family):
    assert verify.second_moment(family, n=10**12, lam=0) == family.null_variance(10**12)
    # Under the binary model at lam = 1 every copy is the same sign, so P^2 is the square of their number.
    assert verify.second_moment(family, n=10**12, lam=1, model="binary") == family.size(10**12) ** 2


def test_the_walks_correlation_has_the_predicted_limit():
    def correlation(length, snr):
        return verify.correlation(walk(length), n=10**12, lam=F(snr) / 10**6)

    assert float(correlation(80, F(3, 2))) == pytest.approx(1 - 1 / 1.5**2, abs=1e-6)
    assert correlation(80, F(9, 10)) < 1e-6
    assert correlation(5, F(3, 2)) < 1e-4
    assert (correlation(80, 2) ** 2).is_Rational


@pytest.mark.parametrize("family", [walk(2), cycle(3), LOOP], ids=str)
@pytest.mark.parametrize("spike", [{"x": [1, -2, F(1, 2), 3]}, {"n": 3, "prior": SKEWED}], ids=["fixed", "prior"])
def test_correlation_agrees_with_every_outcome(family, spike):
    size, options = spike.get("n", 4), {"lam": F(1, 2), **spike}
    aligned = outcomes.mean(family, projected=True, **options)
    norm = sum(outcomes.second_moment(family, at=at, **options) for at in permutations(range(size), family.roots))
    target = outcomes.expectation(lambda Y, x: sum(v * v for v in x) ** family.roots, [], **options)
    assert same(verify.correlation(family, **options) ** 2 * norm * target, aligned**2)


def test_covariance_agrees_with_every_outcome():
    options = {"n": 4, "lam": F(1, 2), "prior": SKEWED}
    both = outcomes.product_moment(cycle(3), STAR + cycle(4), **options)
    means = outcomes.mean(cycle(3), **options) * outcomes.mean(STAR + cycle(4), **options)
    assert same(verify.covariance(cycle(3), STAR + cycle(4), **options), both - means)


@pytest.mark.parametrize("family", [MIXED, cycle(4), PAW], ids=str)
@pytest.mark.parametrize("options", [{}, {"prior": "gaussian", "colored": True}, {"x": {2: 3, 1: n - 3}}], ids=str)
def test_variance_is_the_second_moment_less_the_squared_mean(family, options):
    second, first = verify.second_moment(family, **options), verify.mean(family, **options)
    assert same(verify.variance(family, **options), second - first**2)


def test_variance_with_roots_is_what_the_best_multiple_of_the_spike_leaves():
    options = {"n": 3, "lam": F(1, 2), "prior": COIN}
    slope = F(verify.mean(walk(2), **options)) / F(1, 4) ** 2
    residual = outcomes.expectation(
        lambda Y, x: (Y[0, 2] * Y[1, 2] - slope * x[0] * x[1]) ** 2, [(0, 2), (1, 2)], **options
    )
    assert verify.variance(walk(2), **options) == residual


def test_bias():
    assert verify.bias(MIXED) == verify.bias(tensor_recovery(3, 20, width=3), prior="gaussian") == 0
    assert verify.bias(walk(2), x=[2, 3, 1, 2], lam=0) == 6 * F(1 + 4, 2) - 6
    assert verify.bias(walk(2), x=[2, 3, 1], at=(1, 1)) == -9
    assert verify.bias(walk(3), x={2: 3, 1: n - 3}) == 24 / (n - 2)
    assert verify.bias(STAR, prior={3: 5}) == -1


def test_a_spike_given_by_multiplicities_is_the_spike_written_out():
    root = sp.sqrt(2)
    options = {"lam": 1 / sp.root(5, 4), "at": (4, 0), "colored": True}
    listed = verify.second_moment(walk(4), x=[root, root, 0, -1, -1, -1, F(1, 3)], **options)
    assert verify.second_moment(walk(4), x={root: 2, 0: 1, -1: 3, 7: 0, F(1, 3): 1}, **options) == listed
    a, k = sp.symbols("a k")
    general = verify.second_moment(walk(4), x={a: 2, 0: 1, -1: 2 * k / 3, F(1, 3): 1}, **options)
    assert same(general.subs({a: root, k: F(9, 2)}), listed)


def test_a_spike_of_signs_is_the_rademacher_prior_at_any_size():
    options = {"lam": F(3, 2 * 10**6)}
    fixed = verify.second_moment(walk(30), x={1: 10**11, -1: 9 * 10**11}, **options)
    assert fixed == verify.second_moment(walk(30), n=10**12, **options)


def test_symbolic_results_hold_at_every_n_even_where_no_copy_fits():
    general = verify.second_moment(MIXED, prior="sparse(0.25)", colored=True)
    for size in range(2, 9):
        at_size = verify.second_moment(MIXED, n=size, lam=0.1, prior="sparse(0.25)", colored=True)
        assert general.subs({n: size, lam: F(1, 10)}) == at_size
    assert verify.second_moment(walk(5), n=4) == verify.second_moment(walk(2), x=[1, 2, 3], at=(1, 1)) == 0


def test_results_are_factored():
    assert verify.mean(cycle(4)) == lam**4 * n * (n - 1) * (n - 2) * (n - 3) / 8
    assert verify.second_moment(walk(1)) == 1 + lam**2
    assert {n - k for k in range(2, 21)} <= set(verify.second_moment(walk(20), prior=GENERIC).args)
    positive = sp.Symbol("n", positive=True)
    assert verify.mean(walk(2), lam=1 / sp.sqrt(positive)) == (positive - 2) / positive


@pytest.mark.parametrize(
    ("prior", "law"),
    [
        ("gaussian", stats.norm()),
        ("student-t(9.5)", stats.t(9.5)),
        ("pareto(6.5)", stats.pareto(6.5)),
        ("log-normal(0.5)", stats.lognorm(0.5)),
        (SKEWED, stats.bernoulli(1 / 3)),
    ],
    ids=["gaussian", "student-t", "pareto", "log-normal", "finite"],
)
def test_moments_of_the_laws_agree_with_scipy(prior, law):
    skewness, excess = law.stats("sk")
    moments = [float(Prior.of(prior).moment(k)) for k in range(1, 5)]
    assert moments == pytest.approx([0, 1, skewness, excess + 3])


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        (Family(nx.complete_graph(4)), {"prior": {3: 0, 4: 3}}, "moment 6"),
        (walk(2), {"prior": "student-t(4)"}, "infinite"),
        (walk(2), {"prior": "pareto(3)"}, "infinite"),
        (walk(2), {"prior": {4: F(1, 2)}}, "no law"),
        (walk(2), {"prior": "example-A.5"}, "cannot be a prior"),
        (walk(2), {"prior": [1, -1]}, "x="),
        (walk(2), {"prior": "gaussian", "x": [1, 1, 1]}, "not both"),
        (walk(2), {"x": [1, 1, 1], "n": 4}, "3 entries"),
        (walk(2), {"x": [1, 1, float("nan")]}, "finite"),
        (walk(2), {"x": np.array(3)}, "sequence"),
        (walk(2), {"x": {1: -3}}, "multiplicity"),
        (walk(2), {"x": [1, 1, 1], "at": (0, 3)}, "indices"),
        (walk(2), {"x": [1, 1, 1], "at": (0,)}, "each of the 2"),
        (walk(2), {"n": 2.5}, "integer"),
        (walk(2), {"n": 1}, "at least 2"),
        (walk(2), {"lam": "1/2"}, "lam"),
        (walk(2), {"lam": sp.oo}, "finite"),
        (walk(2), {"lam": 2, "model": "binary"}, "mean of a sign"),
        (walk(2), {"model": "poisson"}, "model"),
        (walk(2), {"colors": 2}, "at least 3"),
        (walk(2), {"route": "fast"}, "route"),
        (STAR, {"route": "closed"}, "closed forms cover"),
        ([(0, 1)], {}, "expected a family"),
        (Family(nx.grid_2d_graph(5, 5)), {}, "20 edges"),
        (tensor_recovery(3, 200), {}, "shorter"),
    ],
)
def test_bad_requests_are_refused(family, options, message):
    with pytest.raises(ValueError, match=message):
        verify.second_moment(family, **options)


def test_only_the_moments_that_are_needed_must_exist():
    assert verify.mean(walk(3), prior="student-t(3)") == verify.mean(walk(3))
    assert verify.second_moment(walk(3), lam=0, prior="student-t(3)") == verify.size(walk(3))


def test_families_that_read_different_data_have_no_covariance():
    with pytest.raises(ValueError, match="symmetrized"):
        verify.covariance(tensor_detection(2, 3), cycle(3))


@pytest.mark.parametrize("count", [13, 14, 15, 30])
def test_unions_of_more_sets_than_one_table_holds(count):
    random = Random(count)
    sets = [{k, random.randrange(40)} for k in range(count)]
    union = _unions([sum(2**v for v in members) for members in sets])
    for _ in range(50):
        chosen = random.sample(range(count), random.randrange(count + 1))
        expected = {v for k in chosen for v in sets[k]}
        assert union(sum(2**k for k in chosen)) == sum(2**v for v in expected)


def test_falling_sums_with_different_terms_are_subtracted():
    difference = FallingSum({0: 1, 2: 5}, 2) - FallingSum({1: 4, 2: 1}, 3)
    coefficients = {V: F(c, difference.denominator) for V, c in difference.terms.items()}
    assert coefficients == {0: F(1, 2), 1: -F(4, 3), 2: F(5, 2) - F(1, 3)}


def test_a_tensor_family_of_order_2_is_told_from_a_chain_without_listing_its_templates():
    assert chains.lengths(tensor_detection(2, 999)) is None  # its templates are too large to list


def test_factors_keep_their_large_integer_coefficients():
    a, b = sp.symbols("a b")
    ring = Ring(capacity=2)
    (s, t), _ = ring.embed([a, b])
    value = FallingSum({0: -6 * s * (3 * s + 10**19 * t) * (3 * s + 2 * t)})
    assert ring.expression(value, sp.Integer(1)) == sp.Mul(-6, a, 3 * a + 10**19 * b, 3 * a + 2 * b)
