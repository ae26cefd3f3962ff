"""The machinery behind the tensor claims, each piece against a plainer one."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, product
from math import exp, factorial, perm

import numpy as np
import pytest

import estimators as est
from proofs_checks.ding_hopkins_steurer.support.tensors.injective import injective_lower, injective_upper
from proofs_checks.ding_hopkins_steurer.support.tensors.levels import detection, recovery
from proofs_checks.ding_hopkins_steurer.support.tensors.overlaps import (
    meeting,
    meetings,
    pairs_that_meet,
    second_moment_by_pairs,
)
from proofs_checks.ding_hopkins_steurer.support.tensors.runs import share_of_run, vertices_of_run
from proofs_checks.ding_hopkins_steurer.support.tensors.tensor_algorithms import (
    Matrices,
    mean_over_colorings,
    onto_coloring,
    open_product,
    printed_trace,
    small_integers,
)
from proofs_checks.ding_hopkins_steurer.support.tensors.widths import log_share, ratio_bracket

SMALL = [detection(3, 2), detection(2, 4), detection(2, 3, 2), recovery(3, 2), recovery(2, 3), recovery(4, 2)]


@pytest.mark.parametrize(("definition", "n"), [(recovery(3, 2), 6), (recovery(2, 2), 6), (detection(2, 3), 6)])
def test_overlaps_count_every_pair(definition, n):
    layered = [(levels, copy) for levels in definition.placements(n) for copy in definition.fillings(levels)]
    found = Counter()
    for (levels, alpha), beta in product(layered, definition.copies(n)):
        vertices = set(chain(*levels)) & set(chain(*beta)) - set(range(definition.roots))
        edges = beta.intersection(chain(*alpha))
        found[meeting(levels, alpha, edges=edges, vertices=vertices, roots=definition.roots)] += 1
    assert found == +Counter({met: pairs_that_meet(definition, met, n) for met in meetings(definition)})


@pytest.mark.parametrize(
    ("definition", "start", "k"),
    [
        *((detection(3, 2), start, k) for start in (0, 1) for k in (0, 1, 2)),
        *((recovery(3, 3), start, k) for start, k in [(0, 1), (0, 2), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1)]),
        *((recovery(4, 2), start, k) for start, k in [(0, 1), (0, 2), (2, 0)]),
    ],
)
def test_the_share_of_a_run_is_that_of_laying_copies_in_every_way(definition, start, k):
    edges = tuple(int(start <= t < start + k) for t in range(len(definition.joins)))
    vertices = tuple(free if start <= t <= start + k else 0 for t, free in enumerate(definition.free))
    pairs = sum(found for met, found in meetings(definition).items() if (met.edges, met.vertices) == (edges, vertices))
    copies = Fraction(definition.size(definition.vertices), factorial(sum(definition.free)))
    assert share_of_run(definition, start, k) == pairs / copies**2 > 0
    assert vertices_of_run(definition, start, k) == sum(vertices)


def test_too_many_overlaps_are_refused():
    with pytest.raises(est.TooLarge, match="smaller length or width"):
        meetings(recovery(3, 4))


@pytest.mark.parametrize("definition", SMALL)
@pytest.mark.parametrize("n", [10, 10**4, 10**8])
@pytest.mark.parametrize("snr", [Fraction(1, 3), 3])
def test_the_bracket_holds_the_exact_ratio(definition, n, snr):
    lam = snr * Fraction(n ** (-definition.order / 4))
    size = sum(pairs_that_meet(definition, met, n) for met in meetings(definition))
    exact = second_moment_by_pairs(definition, n, lam) / (size * lam ** (2 * len(definition.joins) * definition.width))
    low, high = ratio_bracket(definition, n, lam**2)
    assert low * (1 - 1e-12) <= exact <= high * (1 + 1e-12)


@pytest.mark.parametrize("definition", [recovery(2, 2, 3), detection(2, 3, 2), recovery(3, 2)])
def test_shares_are_counted_on_fixed_levels(definition):
    """With the levels fixed, the chance of holding an edge set is a plain frequency."""
    levels = definition.first_placement
    renamed = list(definition.fillings(levels))
    holders = Counter()
    for copy in renamed:
        holders.update(product(*([c for k in range(len(one) + 1) for c in combinations(one, k)] for one in copy)))
    expected = Counter()
    for F, count in holders.items():
        touched = set(chain(*chain(*F))) - set(range(definition.roots))
        r = tuple(len(touched.intersection(level)) for level in levels)
        ways = np.prod([perm(free, used) for free, used in zip(definition.free, r, strict=True)])
        expected[tuple(map(len, F)), r] += ways * (count / len(renamed)) ** 2
    for profile, share in expected.items():
        assert exp(log_share(definition, *profile)) == pytest.approx(share)


@pytest.mark.parametrize("definition", [detection(3, 2), detection(2, 3, 2), recovery(3, 2), recovery(2, 3)])
def test_the_literal_algorithms_give_the_colorful_sum(definition):
    rng, colors = np.random.default_rng(0), definition.vertices
    Y, coloring = small_integers(colors + 1, definition.order, rng), onto_coloring(colors + 1, colors, rng)
    built = Matrices(definition, Y, coloring, colors)
    value = open_product(built) if definition.roots else printed_trace(built)
    assert np.any(value) and np.array_equal(value, definition.polynomial(Y, coloring))


def test_the_mean_over_colorings_is_over_all_of_them():
    def value(coloring):
        return (len(set(coloring)) == 3) * (1 + (coloring[0] == coloring[3]))

    mean = mean_over_colorings(lambda every: list(map(value, every)), 5, 3)
    assert mean == Fraction(sum(map(value, product(range(3), repeat=5))), 3**5)


@pytest.mark.parametrize("seed", range(5))
def test_the_injective_bracket_holds_a_search_over_the_circle(seed):
    rng = np.random.default_rng(seed)
    W, angles = rng.standard_t(2.5, (2, 2, 2)), np.linspace(0, np.pi, 20001)
    norm = np.linalg.norm(np.einsum("is,ijk->sjk", [np.cos(angles), np.sin(angles)], W), 2, axis=(1, 2)).max()
    assert injective_lower(W, rng, steps=200) == pytest.approx(norm, rel=1e-6)
    assert norm <= injective_upper(W) * (1 + 1e-12)


@pytest.mark.parametrize("n", [5, 12])
def test_the_injective_bracket_is_in_order_and_beats_unfolding(n):
    rng = np.random.default_rng(n)
    W = rng.standard_normal((n, n, n))
    assert np.abs(W).max() <= injective_lower(W, rng) <= injective_upper(W) <= np.linalg.norm(W.reshape(n, -1), 2)
