from fractions import Fraction
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import estimators as est
from estimators import Family, cycle, tensor_detection, tensor_recovery, walk
from estimators.coloring.colorings import colorful_probability, draw
from verify.brute.copies import polynomial

FAMILIES = {
    "edge": walk(1),
    "walk 2": walk(2),
    "walk 3": walk(3),
    "walk 4": walk(4),
    "walk 5": walk(5),
    "triangle": cycle(3),
    "cycle 4": cycle(4),
    "cycle 5": cycle(5),
    "unrooted edge": Family([(0, 1)]),
    "clique": Family(nx.complete_graph(4)),
    "star at its center": Family(nx.star_graph(3), roots=[0]),
    "star at two leaves": Family(nx.star_graph(4), roots=[1, 2]),
    "lopsided": Family([(0, 1), (1, 2), (2, 3), (1, 3), (0, 4)], roots=[0, 3]),
    "theta": Family(nx.complete_bipartite_graph(2, 3), roots=[0, 1]),
    "disconnected": Family([(0, 1), (2, 3), (3, 4)], roots=[0, 2]),
    "matching": Family([(0, 1), (2, 3)]),
    "loops": Family([(0, 0), (0, 1), (1, 2), (2, 2)], roots=[1]),
    "lone loop": Family([(0, 0)]),
    "directed path": Family([(0, 1), (1, 2), (2, 3)], roots=[0, 3], ordered=True),
    "both directions": Family([(0, 1), (1, 0), (1, 2)], roots=[2], ordered=True),
    "sum of sizes": 2 * walk(1) - walk(2) + Fraction(1, 3) * walk(4),
    "with its transpose": Family([(0, 1), (1, 2), (0, 3)], [0, 2]) + 2 * Family([(0, 1), (1, 2), (0, 3)], [2, 0]),
    "hypergraph": Family([(0, 1, 2), (1, 2, 3), (3, 3, 4)], roots=[0]),
    "definition 3.1, length 1": tensor_recovery(3, 1),
    "definition 3.1": tensor_recovery(3, 2),
    "definition 3.1, symmetric": tensor_recovery(3, 2).symmetrized(),
    "definition B.5": tensor_detection(3, 2),
    "definition B.13, width 3": tensor_recovery(3, 1, 3),
    "definition C.5, order 2": tensor_detection(2, 3),
    "definition C.5, width 2": tensor_detection(2, 3, 2),
    "definition C.9": tensor_recovery(4, 1),
    "order 5": tensor_recovery(5, 1),
}


def integers(family, n, seed=0):
    Y = np.random.default_rng(seed).integers(-4, 5, (n,) * family.order)
    if not family.ordered:
        Y = Y[tuple(np.sort(np.indices(Y.shape), axis=0))]
    Y.flags.writeable = False
    return Y


def by_injections(family, Y, coloring):
    """The definition of `Family.factored`, one colorful placement at a time."""
    n, Y = len(Y), np.vectorize(Fraction, otypes=[object])(Y) if Y.dtype == float else Y.astype(object)
    P = np.full((n,) * family.roots, Fraction(), dtype=object)
    for template, coefficient in family.factored:
        k = template.vertices
        places = np.array([p for p in permutations(range(n), k) if len({coloring[v] for v in p}) == k], int).reshape(
            -1, k
        )
        terms = np.full(len(places), coefficient)
        for edge in template.blocks:
            orders = product(*map(permutations, edge)) if family.ordered else [edge]
            terms = terms * sum(Y[tuple(places[:, v] for block in order for v in block)] for order in orders)
        for place, term in zip(places, terms, strict=True):
            P[tuple(place[: family.roots])] += term
    return P


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.vertices <= 5])
def test_matches_the_sum_over_colorful_copies(name):
    family = FAMILIES[name]
    n = family.vertices + 1
    Y, coloring = integers(family, n), np.arange(n)[::-1] % family.vertices
    exact = polynomial(family, Y, coloring)
    assert exact.any() and (est.evaluate_colorful(family, Y, coloring) == exact).all()
    assert (by_injections(family, Y, coloring) == exact).all()


@pytest.mark.parametrize("spare", [-1, 0, 1])
@pytest.mark.parametrize("name", FAMILIES)
def test_any_number_of_colors(name, spare):
    family = FAMILIES[name]
    n = min(family.vertices + 3, 8 if family.vertices < 6 else 7)
    Y = integers(family, n, seed=1)
    coloring = 3 * np.random.default_rng(2).permutation(np.arange(n) % max(family.vertices + spare, 1))
    exact = by_injections(family, Y, coloring)
    assert (est.evaluate_colorful(family, Y, coloring) == exact).all()
    np.testing.assert_allclose(est.evaluate_colorful(family, Y * 1.0, coloring), exact.astype(float), atol=1e-8)


@st.composite
def hypergraphs(draw):
    order, ordered = draw(st.integers(2, 3)), draw(st.booleans())
    edge = st.tuples(*[st.integers(0, 4)] * order)
    edges = draw(st.lists(edge, min_size=1, max_size=6, unique_by=lambda e: e if ordered else tuple(sorted(e))))
    return Family(edges, draw(st.lists(st.sampled_from(sorted(set().union(*edges))), max_size=2, unique=True)), ordered)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(hypergraphs(), st.permutations([0, 1, 2, 3, 4, 0, 1]) | st.permutations([0, 1, 2, 3, 4, 5, 0]))
def test_random_templates(family, coloring):
    Y = integers(family, 7)
    assert (est.evaluate_colorful(family, Y, coloring) == by_injections(family, Y, coloring)).all()


@pytest.mark.parametrize("family", [walk(5), cycle(5), FAMILIES["theta"], tensor_recovery(3, 2)], ids=str)
def test_large_blocks_add_up_to_exact_evaluation(family):
    """With k + 1 colors a colorful copy misses exactly one, and on k colors it is a copy of the whole sum."""
    k = family.vertices
    n = 9 * k + 2
    Y, coloring = integers(family, n), np.random.default_rng(0).permutation(np.arange(n) % k)
    # Inclusion-exclusion over the colors that are left out keeps the copies that use every color.
    total = 0
    for size in range(1, k + 1):
        for kept in combinations(range(k), size):
            mask = np.isin(coloring, kept).astype(int)
            inside = Y * np.prod(mask[np.indices(Y.shape)], axis=0)
            total = total + (-1) ** (k - size) * est.evaluate(family, inside)
    assert np.any(total) and np.all(est.evaluate_colorful(family, Y, coloring) == total)


@pytest.mark.parametrize("name", ["walk 5", "cycle 5", "definition 3.1", "sum of sizes"])
def test_wild_entries_do_not_cancel(name):
    family = FAMILIES[name]
    Y = integers(family, 7) / 3
    for index, value in [((0, 1, 2), 1e12), ((1, 3, 4), -1e9)]:
        for order in permutations(index[: family.order]):
            Y[order] = value
    coloring = np.arange(7) % family.vertices
    exact = by_injections(family, Y, coloring).astype(float)
    found = est.evaluate_colorful(family, Y, coloring)
    rounding = 1e-13 * by_injections(family, np.abs(Y), coloring).astype(float)
    assert (np.abs(found - exact) <= np.abs(rounding) + 1e-13 * np.abs(exact)).all()


@pytest.mark.parametrize("scale", [10**3, 10**17, 10**40])
@pytest.mark.parametrize("name", ["edge", "walk 5", "cycle 4", "definition 3.1", "sum of sizes"])
def test_large_integers_are_exact(name, scale):
    family = FAMILIES[name]
    Y = integers(family, 7).astype(object) * scale + integers(family, 7, seed=5)
    coloring = np.arange(7) % family.vertices
    found = est.evaluate_colorful(family, Y.astype(np.int64) if scale < 2**60 else Y, coloring)
    assert np.all(found == by_injections(family, Y, coloring))


def test_batches_broadcast():
    family = FAMILIES["lopsided"]
    Y = np.stack([integers(family, 8, seed) for seed in range(3)])
    colorings = np.random.default_rng(0).integers(6, size=(20, 1, 8))
    P = est.evaluate_colorful(family, Y, colorings)
    assert P.shape == (20, 3, 8, 8) and P.any()
    for c, b in np.ndindex(20, 3):
        assert (P[c, b] == est.evaluate_colorful(family, Y[b], colorings[c, 0])).all()


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("n, colors", [(5, 3), (5, 4), (6, 3), (4, 4)])
def test_the_factor_is_exact_over_all_colorings(n, colors, balanced):
    every = sorted(set(permutations(np.arange(n) % colors))) if balanced else list(product(range(colors), repeat=n))
    for family in walk(1), walk(2), cycle(3):
        Y = integers(family, n)
        mean = est.evaluate_colorful(family, Y, every).sum(axis=0) * np.array(Fraction(1, len(every)))
        assert np.all(mean == colorful_probability(family.vertices, n, colors, balanced) * polynomial(family, Y))
