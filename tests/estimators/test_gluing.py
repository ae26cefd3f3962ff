"""Gluing against the plain list of all partial matchings."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest

import estimators as est
from estimators.families.gluing import Gluer
from estimators.families.products import as_template
from estimators.families.template import Template, as_blocks


def random_template(random, gluer):
    vertices = int(random.integers(max(gluer.order, gluer.roots), gluer.roots + 4))
    edges = [random.permutation(vertices)[: gluer.order].tolist() for _ in range(random.integers(0, 4))]
    free_sorts = random.choice(gluer.sorts, vertices - gluer.roots).tolist()
    blocks = [as_blocks(edge, gluer.ordered) for edge in edges]
    channels = random.choice(2, len(edges), p=[0.8, 0.2]).tolist()
    return Template.of(blocks, vertices, gluer.roots, ["a"] * gluer.roots + free_sorts, channels)


def every_gluing(first, second, ordered):
    roots, found = first.roots, Counter()
    ours, theirs = range(roots, first.vertices), range(roots, second.vertices)
    for k in range(len(theirs) + 1):
        for matched in combinations(theirs, k):
            for images in permutations(ours, k):
                if any(first.sorts[u] != second.sorts[v] for u, v in zip(images, matched, strict=True)):
                    continue
                alone = [v for v in theirs if v not in matched]
                place = {v: v for v in range(roots)} | dict(zip(matched, images, strict=True))
                place |= {v: first.vertices + j for j, v in enumerate(alone)}
                entries = [*first.entries, *((channel, [place[v] for v in edge]) for channel, edge in second.entries)]
                sorts = [*first.sorts, *(second.sorts[v] for v in alone)]
                blocks = [as_blocks(edge, ordered) for _, edge in entries]
                found[Template.of(blocks, len(sorts), roots, sorts, [channel for channel, _ in entries])] += 1
    return found


def single_edges(template):
    return list(Counter(template.edges).values()).count(1)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(("order", "roots"), [(2, 0), (2, 2), (3, 1)])
def test_gluings_are_all_partial_matchings_that_fit(order, roots, ordered):
    random = np.random.default_rng([order, roots, int(ordered)])
    whole = Gluer(order=order, ordered=ordered, roots=roots, sorts=("a", "b"))
    for _ in range(25):
        first = random_template(random, whole)
        second = first if random.random() < 0.4 else random_template(random, whole)
        expected = every_gluing(first, second, ordered)
        for room, later in (99, 99), (99, 0), (99, 2), (max(first.vertices, second.vertices), 99):
            gluer, found = replace(whole, room=room), Counter()
            for packed, count in gluer.glue(gluer.pack(first), gluer.pack(second), later):
                found[as_template(packed, gluer, ["a"] * roots)] += count
            assert found == {t: c for t, c in expected.items() if t.vertices <= room and single_edges(t) <= later}


def test_symmetric_templates_leave_few_isomorphic_gluings_apart():
    gluer = Gluer(order=2, ordered=False, roots=0)
    ((hexagon, _),) = est.cycle(6).templates
    gluings = gluer.glue(gluer.pack(hexagon), gluer.pack(hexagon))
    classes = {as_template(packed, gluer) for packed, _ in gluings}
    assert len(gluings) < 2 * len(classes)  # against 13,327 matchings


@pytest.mark.parametrize(("length", "power"), [(12, 2), (6, 4), (40, 2), (200, 2)])
def test_a_product_past_the_limits_is_refused(length, power):
    with pytest.raises(est.TooLarge, match="smaller templates"):
        (est.cycle(length) ** power).templates  # noqa: B018
