from fractions import Fraction
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import estimators as est
from estimators.families.canonical import canonical
from verify.brute.copies import copies, polynomial

blocks = st.lists(st.integers(0, 4), min_size=1, max_size=2).map(tuple)
hypergraphs = st.lists(st.tuples(st.integers(0, 1), st.lists(blocks, min_size=1, max_size=2).map(tuple)), max_size=6)


def relabeled(edges, labels):
    return tuple(sorted((tag, tuple(tuple(sorted(labels[v] for v in b)) for b in edge)) for tag, edge in edges))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(hypergraphs, st.permutations(range(5)))
def test_canonical_form_is_invariant_and_counts_automorphisms(edges, shuffle):
    form = canonical(edges, [0] * 5)
    assert form.edges == relabeled(edges, form.labels) == canonical(relabeled(edges, shuffle), [0] * 5).edges
    assert form.automorphisms == sum(relabeled(edges, p) == relabeled(edges, range(5)) for p in permutations(range(5)))


@pytest.mark.parametrize(
    ("graph", "automorphisms"),
    [
        (nx.petersen_graph(), 120),
        (nx.frucht_graph(), 1),  # regular, so refinement alone tells no two vertices apart
        (nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4)), 48),
        (nx.star_graph(12), 479001600),
    ],
)
def test_automorphisms_of_known_graphs(graph, automorphisms):
    ((template, weight),) = est.Family(graph).templates
    assert (template.automorphisms, weight) == (automorphisms, 1)


@pytest.mark.parametrize(
    "family",
    [
        est.walk(3),
        est.cycle(4) + 3 * est.cycle(3),
        est.tensor_detection(2, 3),
        est.tensor_detection(3, 2),
        est.tensor_detection(3, 2).symmetrized(),
        est.tensor_recovery(3, 2),
        est.tensor_recovery(3, 1, width=3),
        est.tensor_recovery(4, 1),
    ],
    ids=str,
)
@pytest.mark.parametrize("n", [4, 6])
def test_size_and_null_variance_count_the_copies(family, n):
    weights = copies(family, n).values()
    assert (family.size(n), family.null_variance(n)) == (len(weights), sum(w * w for w in weights))


def test_symmetrized_family_agrees_on_symmetric_data_and_has_a_larger_null_variance():
    family = est.tensor_recovery(3, 2)
    T = np.round(5 * est.spiked_tensor(5, 3, 0, symmetric=True)[0])
    assert (polynomial(family, T) == polynomial(family.symmetrized(), T)).all()
    closed = est.tensor_detection(3, 2)
    assert closed.symmetrized().null_variance(9) == 64 * closed.null_variance(9)


def test_isomorphic_families_are_equal_and_merge():
    path = est.Family([("a", "m"), ("z", "m")], roots=("a", "z"))
    assert path == est.walk(2) != est.Family([("a", "m"), ("z", "m")], roots=("a", "m"))
    assert sum([path, est.walk(2)]) == 2 * path == path * 2.5 - Fraction(1, 2) * path
    assert est.Family(nx.DiGraph([(0, 1), (1, 0)])).ordered


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: est.Family([]), "at least one edge"),
        (lambda: est.Family([(0, 1), (1, 2, 3)]), "same number"),
        (lambda: est.Family([(0, 1)], roots=(0, 0)), "distinct"),
        (lambda: est.Family([0, 1]), "tuples"),
        (lambda: est.Family(nx.empty_graph(2)), "no edge"),
        (lambda: est.walk(2) + est.cycle(3), "roots"),
        (lambda: est.walk(2) - est.walk(2), "zero polynomial"),
        (lambda: est.walk(2.0), "integer"),
        (lambda: est.tensor_detection(2, 10**9), "at most 1000"),
        (lambda: est.cycle(2), "at least 3"),
        (lambda: est.tensor_detection(3, 1), "length >= 2"),
        (lambda: est.tensor_detection(4, 2), "length >= 3"),
        (lambda: est.tensor_recovery(3, 2, width=2), "odd width"),
        (lambda: est.tensor_recovery(3, 20).templates, "too many"),
        (lambda: est.tensor_recovery(3, 6, width=9).factored, "smaller width"),
    ],
)
def test_bad_families_are_refused_with_the_cause(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()
