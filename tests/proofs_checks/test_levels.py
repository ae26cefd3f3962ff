"""Every family of the catalog against copies that are built level by level, with no templates."""

from collections import Counter
from fractions import Fraction
from itertools import chain, permutations
from math import factorial, perm, prod

import numpy as np
import pytest

import estimators as est
from proofs_checks.ding_hopkins_steurer.support.tensors import levels
from verify.brute.copies import copies, polynomial

CATALOG = {"detection": est.tensor_detection, "recovery": est.tensor_recovery}


def both(kind, *size):
    return getattr(levels, kind)(*size), CATALOG[kind](*size)


def template(definition, copy):
    edges = [tuple((v,) for v in edge) for edge in chain(*copy)]
    return est.Template.of(edges, definition.vertices, definition.roots)


@pytest.mark.parametrize(
    ("kind", "order", "length", "width", "n"),
    [
        ("detection", 2, 3, 1, 5),
        ("detection", 2, 4, 1, 6),
        ("detection", 2, 3, 2, 7),
        ("detection", 3, 2, 1, 7),
        ("detection", 4, 3, 1, 6),
        ("recovery", 2, 1, 1, 3),
        ("recovery", 2, 3, 1, 7),
        ("recovery", 2, 1, 3, 5),
        ("recovery", 2, 1, 5, 7),
        ("recovery", 3, 1, 1, 4),
        ("recovery", 3, 2, 1, 7),
        ("recovery", 3, 3, 1, 8),
        ("recovery", 3, 1, 3, 6),
        ("recovery", 4, 1, 1, 5),
        ("recovery", 4, 2, 1, 8),
        ("recovery", 4, 1, 3, 7),
        ("recovery", 5, 1, 1, 5),
        ("recovery", 6, 1, 1, 5),
    ],
)
def test_the_same_copies(kind, order, length, width, n):
    definition, family = both(kind, order, length, width)
    at = (2, 0)[: definition.roots]
    expected = definition.copies(n, at)
    assert copies(family, n, at) == dict.fromkeys(expected, 1)
    assert family.size(n) == family.null_variance(n) == len(expected)
    assert (family.vertices, family.roots) == (definition.vertices, definition.roots)


@pytest.mark.parametrize(
    ("kind", "order", "length", "width"),
    [
        ("detection", 2, 4, 2),
        ("detection", 2, 3, 3),
        ("detection", 3, 3, 1),
        ("detection", 4, 4, 1),
        ("recovery", 2, 2, 3),
        ("recovery", 3, 4, 1),
        ("recovery", 5, 2, 1),
    ],
)
def test_the_same_templates_on_fixed_levels(kind, order, length, width):
    definition, family = both(kind, order, length, width)
    placement = definition.first_placement
    found = Counter(template(definition, copy) for copy in definition.fillings(placement))
    renamings = prod(map(factorial, definition.free))
    assert found == {t: weight * renamings / t.automorphisms for t, weight in family.templates}


@pytest.mark.parametrize(
    ("kind", "order", "length", "width"),
    [("detection", 3, 2, 2), ("recovery", 3, 2, 3), ("recovery", 4, 3, 1)],
)
def test_random_copies_are_templates_and_the_counts_agree(kind, order, length, width):
    definition, family = both(kind, order, length, width)
    rng, weights = np.random.default_rng(0), dict(family.templates)
    assert set(weights.values()) == {1}
    for _ in range(100):
        placement, copy = definition.random_copy(rng)
        assert template(definition, copy) in weights
    fillings = prod(len(levels.layers(placement[s], placement[t], width)) for s, t in definition.joins)
    density = Fraction(fillings, prod(map(factorial, definition.free)))
    assert sum(Fraction(1, t.automorphisms) for t in weights) == density
    assert family.size(30) == density * perm(30 - definition.roots, sum(definition.free))


@pytest.mark.parametrize("kind", CATALOG)
@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_a_definition_knows_its_parameters(kind, order):
    definition, family = both(kind, order, 3, 1)
    assert (definition.order, definition.length, definition.degree) == (order, 3, family.degree)


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_walks_are_sequences_of_distinct_vertices(length):
    paths = [(0, *inner, 1) for inner in permutations(range(2, 7), length - 1)]
    expected = {frozenset(tuple(sorted(path[t : t + 2])) for t in range(length)) for path in paths}
    assert copies(est.walk(length), 7) == dict.fromkeys(expected, 1)


@pytest.mark.parametrize("length", [3, 4, 5])
def test_cycles_are_the_closed_family_of_order_two_without_directions(length):
    directed = levels.detection(2, length).copies(6)
    expected = {frozenset(tuple(sorted(edge)) for edge in copy) for copy in directed}
    assert copies(est.cycle(length), 6) == dict.fromkeys(expected, 1)


@pytest.mark.parametrize(("kind", "order", "length", "n"), [("detection", 3, 2, 6), ("recovery", 3, 2, 6)])
@pytest.mark.parametrize("colored", [False, True])
def test_the_polynomial_is_the_sum_over_copies(kind, order, length, n, colored):
    definition, family = both(kind, order, length, 1)
    Y = np.random.default_rng(1).integers(-4, 5, (n,) * order)
    coloring = [v % family.vertices for v in range(n)] if colored else None
    assert np.array_equal(definition.polynomial(Y, coloring), polynomial(family, Y, coloring))


@pytest.mark.parametrize(
    ("kind", "order", "length", "width"),
    [("detection", 5, 2, 1), ("detection", 2, 4, 2), ("recovery", 5, 2, 1), ("recovery", 2, 2, 3)],
)
def test_the_same_polynomial_on_as_many_vertices_as_a_copy_has(kind, order, length, width):
    definition, family = both(kind, order, length, width)
    n = definition.vertices
    Y = np.random.default_rng(2).integers(-3, 4, (n,) * order)
    assert np.array_equal(est.evaluate_colorful(family, Y, range(n)), definition.polynomial(Y))
