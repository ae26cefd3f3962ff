"""Templates that are huge, dense or very symmetric are refused before the slow part begins."""

from itertools import combinations
from math import factorial

import networkx as nx
import numpy as np
import pytest

import estimators as est
from estimators.coloring import program
from estimators.exact import planning
from estimators.families import canonical

DENSE = {
    "clique": nx.complete_graph(16),
    "large clique": nx.complete_graph(40),
    "multipartite": nx.complete_multipartite_graph(*[2] * 7),
    "random": nx.gnp_random_graph(14, 0.85, seed=1),
    "bipartite": nx.complete_bipartite_graph(8, 8),
}


@pytest.fixture
def no_search(monkeypatch):
    """Make the slow parts fail, so that a refusal can only come before them."""
    monkeypatch.setattr(planning, "_program", None)
    monkeypatch.setattr(program, "best_order", None)


@pytest.mark.parametrize("name", DENSE)
def test_a_dense_template_is_refused_by_every_route(no_search, name):
    family = est.Family(DENSE[name])
    with pytest.raises(est.TooLarge):
        est.plan(family, 50)
    for n in (family.vertices, 50):
        for route in (est.evaluate, est.color_coding):
            with pytest.raises(est.TooLarge) as refusal:
                route(family, np.ones((n, n)))
            assert len(str(refusal.value)) < 500


def test_a_clique_that_could_be_planned_but_not_run_is_not_planned(no_search):
    with pytest.raises(est.TooLarge, match="use n < "):
        est.evaluate(est.Family(nx.complete_graph(11)), np.ones((50, 50)))


def test_a_small_clique_is_still_counted():
    assert est.evaluate(est.Family(nx.complete_graph(6)), np.ones((8, 8), dtype=int)) == 28


@pytest.mark.parametrize(
    "family",
    [est.Family(combinations(range(9), 3)), est.tensor_detection(30, 3), est.tensor_recovery(20, 1)],
    ids=["complete", "detection", "recovery"],
)
def test_a_hopeless_hypergraph_is_not_planned(no_search, family):
    with pytest.raises(est.TooLarge):
        est.plan(family, 50)


def test_the_orders_of_a_huge_edge_are_not_listed():
    with pytest.raises(est.TooLarge, match="lower order"):
        est.plan(est.tensor_recovery(20, 1), 50)


@pytest.mark.parametrize("sizes", [(3, 2, 10**6 + 1), (10**6, 3, 1)])
@pytest.mark.parametrize("build", [est.tensor_detection, est.tensor_recovery])
def test_a_huge_layered_family_is_not_built(build, sizes):
    with pytest.raises(est.TooLarge, match="smaller width"):
        build(*sizes)


@pytest.mark.parametrize("graph", [nx.complete_graph(200), nx.path_graph(20_000)], ids=["clique", "path"])
def test_a_huge_template_is_not_labeled(monkeypatch, graph):
    monkeypatch.setattr(canonical, "_ranks", None)
    with pytest.raises(est.TooLarge, match="symmetries"):
        est.Family(graph)


def test_the_search_for_symmetries_stops_at_a_limit_that_can_be_raised(monkeypatch):
    monkeypatch.setattr(canonical, "MOST_STEPS", 10_000)
    matching = [(2 * k, 2 * k + 1) for k in range(12)]
    with pytest.raises(est.TooLarge, match="cost_limits"):
        est.Family(matching)
    with est.cost_limits(flops=1e16):
        assert est.Family(matching).size(24) == factorial(24) // (2**12 * factorial(12))


@pytest.mark.parametrize(
    ("graph", "automorphisms"),
    [
        (nx.complete_graph(40), factorial(40)),
        (nx.star_graph(100), factorial(100)),
        (nx.cycle_graph(200), 400),
        (nx.hypercube_graph(6), 2**6 * factorial(6)),
        (nx.petersen_graph(), 120),
        (nx.frucht_graph(), 1),
        (nx.disjoint_union_all(map(nx.cycle_graph, [3, 6, 3, 4, 4])), 2 * 6**2 * 12 * 2 * 8**2),
    ],
    ids=["clique", "star", "cycle", "cube", "Petersen", "Frucht", "cycles"],
)
def test_large_groups_are_counted_within_the_limit(graph, automorphisms):
    ((template, _),) = est.Family(graph).factored
    assert template.automorphisms == automorphisms
