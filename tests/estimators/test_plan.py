import re
import tracemalloc
from collections import Counter
from functools import partial
from math import factorial, prod

import networkx as nx
import numpy as np
import pytest

import estimators as est
from estimators import Family, TooLarge, cost_limits, cycle, evaluate, plan, spiked_tensor, tensor_recovery, walk
from estimators.exact import cache, factoring, mobius, planning
from estimators.exact.labeling import labeling, relabel
from estimators.exact.layout import Layout, parts
from estimators.exact.networks import sorts_of
from estimators.families.canonical import canonical
from estimators.families.partitions import fewest_partitions_given


@pytest.mark.parametrize(("length", "terms", "exponent"), [(6, 75, 3), (7, 229, 4), (8, 685, 4)])
def test_the_terms_and_exponents_of_walks(length, terms, exponent):
    cost = plan(walk(length), 200)
    assert (cost.terms, cost.exponent) == (terms, exponent) and cost.memory < 2e9


@pytest.mark.parametrize(("family", "most"), [(walk(6), 12), (walk(7), 25), (walk(8), 44), (cycle(7), 7)], ids=str)
def test_factoring_leaves_few_products(family, most):
    assert plan(family, 1000).products <= most


TWO_SORTS = Layout.of_sorts({"a": 5, "b": 6})
SORTED_PATH = Family(["pq", "qr", "rs", "st", "tu"], roots="p", sorts=dict(zip("pqrstu", "aabbab", strict=True)))
QUOTIENTS = {
    "walk": walk(6),
    "cycle": cycle(7),
    "spider": Family([(0, 1), (1, 2), (0, 3), (3, 4), (0, 5), (5, 6)]),
    "matching": Family([(0, 1), (2, 3), (4, 5)]),
    "three roots": Family([(0, 3), (1, 3), (3, 4), (4, 2), (4, 5)], roots=[2, 0, 1]),
    "only roots": Family([(0, 1), (1, 2)], roots=[2, 0, 1]),
    "sorts": parts(SORTED_PATH, TWO_SORTS)[0].family,
    "ordered": Family([(0, 1), (1, 0), (2, 1), (2, 3), (3, 4), (5, 4)], roots=[3], ordered=True),
    "hyperedges": Family([(0, 1, 2), (2, 3, 4), (4, 5, 5), (6, 6, 6)]),
    "blocks": tensor_recovery(3, 3),
    "repeats and loops": Family([(0, 1), (0, 1), (1, 2), (2, 2), (3, 3), (3, 4), (5, 5)], roots=[0]),
    "channels": Family([(0, 1), (1, 2)]) * Family([(0, 1)]).on(1) + cycle(4),
    "mixed degrees": walk(1) - 2 * walk(3) + walk(4),
}


def slow_form(net):
    return canonical(net.edges, [min(v, net.rank) for v in sorted(sorts_of(net.edges))]).edges


@pytest.mark.parametrize("name", QUOTIENTS)
def test_the_terms_are_those_of_every_partition(name):
    templates = mobius.expansion(QUOTIENTS[name]).templates
    expected = Counter()
    for template, coefficient in templates:
        for part in mobius.partitions(template):
            weight = prod((-1) ** (size - 1) * factorial(size - 1) for size in Counter(part).values())
            expected[slow_form(mobius.quotient(template, part))] += coefficient * weight
    found = [(slow_form(net), coefficient) for net, coefficient in mobius.terms(templates).items()]
    assert sorted(found) == sorted(pair for pair in expected.items() if pair[1])


@pytest.mark.parametrize(
    "graph",
    [nx.frucht_graph(), nx.petersen_graph(), nx.disjoint_union_all(map(nx.cycle_graph, [3, 6, 3])), nx.star_graph(5)],
    ids=["Frucht", "Petersen", "cycles", "star"],
)
def test_labels_do_not_depend_on_names_where_refinement_is_not_enough(graph):
    rng, forms = np.random.default_rng(0), set()
    for _ in range(6):
        edges = relabel([(0, (edge,)) for edge in graph.edges], rng.permutation(len(graph)).tolist())
        form, order = labeling(edges, dict.fromkeys(graph, 0))
        assert relabel(edges, {v: k for k, v in enumerate(order)}) == form
        forms.add(form)
    assert len(forms) == 1


def test_ten_vertices_are_within_the_limits_of_planning(monkeypatch):
    monkeypatch.setattr(planning, "_program", lambda family: factoring.compile_program(mobius.expansion(walk(2))))
    monkeypatch.setattr(planning, "_plan", planning._plan.__wrapped__)  # so that no false plan is remembered
    for family in (walk(10), Family(nx.star_graph(9)), Family(nx.path_graph(10), roots=[1])):
        assert plan(family, 30).fits
    for family in (Family(nx.path_graph(11)), tensor_recovery(3, 4)):
        with pytest.raises(TooLarge, match="partitions"):
            plan(family, 30)


@pytest.mark.parametrize("family", [walk(6), walk(7), tensor_recovery(3, 3)], ids=str)
def test_flops_grow_with_the_exponent(family):
    small, large = plan(family, 10**6), plan(family, 10**7)
    assert large.flops / small.flops == pytest.approx(10**small.exponent, rel=0.01)


def test_a_plan_prints_its_family_and_cost():
    plan(walk(1), 10)
    assert str(plan(Family([(0, 1)], roots=[0, 1]), 10)).startswith("Family(")
    text = str(plan(walk(7), 10**5))
    assert all(word in text for word in ("terms        229", "n^4", "flops", "peak memory", "slices", "use n <= "))


@pytest.mark.parametrize(("family", "n", "cap"), [(walk(7), 100, 4e6), (cycle(8), 100, 2e6), (walk(6), 300, 1e9)])
def test_the_work_stays_within_the_planned_memory(family, n, cap):
    Y, _ = spiked_tensor(n, 2, 0.1, symmetric=True)
    expected = evaluate(family, Y)
    with cost_limits(memory=cap):
        cost = plan(family, n)
        tracemalloc.start()
        P = evaluate(family, Y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert cost.sliced == (cost.exponent > 3) and peak <= 1.2 * cost.memory <= 1.2 * cap
    assert np.linalg.norm(P - expected) <= 1e-9 * np.linalg.norm(expected)


@pytest.mark.parametrize("limit", [{"flops": 1e8}, {"memory": 1e6}])
def test_a_refusal_names_the_largest_n_that_fits(limit):
    with cost_limits(**limit):
        with pytest.raises(TooLarge, match="operations|memory") as refusal:
            evaluate(walk(6), np.ones((300, 300)))
        most = int(re.search(r"n <= (\d+)", str(refusal.value))[1])
        assert plan(walk(6), most).fits and not plan(walk(6), most + 1).fits


def test_a_batch_is_charged_for_every_item():
    with cost_limits(flops=10.5 * plan(walk(3), 8).flops), pytest.raises(TooLarge, match="pass 10 at a time"):
        evaluate(walk(3), np.ones((11, 8, 8)))


@pytest.mark.parametrize("items", [1, 20_000])
def test_exact_arithmetic_is_charged_for_every_prime(items):
    with cost_limits(flops=2 * items * plan(walk(3), 8).flops), pytest.raises(TooLarge, match=r"modulo \d+ primes"):
        evaluate(walk(3), np.full((items, 8, 8), 2**60))


@pytest.mark.parametrize(
    ("family", "n"),
    [(walk(30), 40), (walk(11), 21), (walk(10), 1000), (walk(9), 1000), (tensor_recovery(3, 20), 60)],
    ids=str,
)
def test_what_is_far_too_large_is_refused_without_planning(monkeypatch, family, n):
    monkeypatch.setattr(planning, "_program", None)
    with pytest.raises(TooLarge, match="operations.*color_coding"):
        evaluate(family, np.ones((n,) * family.order))


@pytest.mark.parametrize("family", [walk(5), cycle(6), tensor_recovery(3, 3)], ids=str)
def test_the_bound_on_partitions(family):
    ((template, _),) = mobius.expansion(family).templates
    bound, count = mobius.fewest_partitions(template), len(list(mobius.partitions(template)))
    assert bound <= count and (bound == count or family.roots != 1)


@pytest.mark.parametrize("n", [0, 2.5, "3", True])
def test_n_must_be_a_positive_integer(n):
    with pytest.raises(ValueError, match="n must be an integer"):
        plan(walk(2), n)


def test_a_stored_program_is_not_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    three, four = mobius.expansion(walk(3)), mobius.expansion(walk(4))
    programs = [cache.stored_program(three), cache.stored_program(four)]
    assert programs == [factoring.compile_program(three), factoring.compile_program(four)]
    monkeypatch.setattr(factoring, "compile_program", None)
    assert [cache.stored_program(three), cache.stored_program(four)] == programs


def test_a_damaged_or_missing_cache_costs_only_time(monkeypatch, tmp_path):
    expansion = mobius.expansion(walk(3))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    program = cache.stored_program(expansion)
    (stored,) = tmp_path.rglob("*.plan")
    intact = stored.read_bytes()
    cache.stored_program(mobius.expansion(walk(2)))
    (another,) = set(tmp_path.rglob("*.plan")) - {stored}
    flipped = [intact[:k] + bytes([intact[k] ^ 1]) + intact[k + 1 :] for k in range(0, len(intact), 7)]
    for damaged in [b"", intact[:40], b"\xff\xfe\0" * 9, another.read_bytes(), *flipped]:
        stored.write_bytes(damaged)
        assert cache.stored_program(expansion) == program
        assert stored.read_bytes() != damaged
    monkeypatch.setenv("XDG_CACHE_HOME", str(stored))  # a file, so no folder can be made in it
    assert cache.stored_program(expansion) == program


def test_a_wide_family_is_refused_without_listing_its_templates(monkeypatch):
    monkeypatch.setattr(planning, "expanded", None)
    with pytest.raises(TooLarge, match="23 vertices"):
        evaluate(tensor_recovery(3, 3, 3), np.ones((30, 30, 30)))


@pytest.mark.parametrize("family", [tensor_recovery(3, 3), tensor_recovery(4, 2), tensor_recovery(2, 4)], ids=str)
def test_the_quick_bound_on_partitions_is_a_lower_bound(family):
    bound = fewest_partitions_given([2 * family.order - 1] * family.vertices)
    assert all(bound <= mobius.fewest_partitions(template) for template, _ in planning.expanded(family).templates)


@pytest.mark.parametrize("method", ["saw", "color-coding", "detect"])
@pytest.mark.parametrize(
    ("shape", "options"),
    [((24, 24), {"length": 10**9}), ((400, 400), {"length": 399}), ((9, 9, 9), {"width": 10**6 + 1})],
)
def test_a_hopeless_family_is_refused_without_being_built(method, shape, options):
    run = partial(est.detect, variance=1) if method == "detect" else partial(est.recover, method=method)
    with pytest.raises(ValueError, match=r"takes at least \d+ distinct vertices"):
        run(np.ones(shape), **options)
