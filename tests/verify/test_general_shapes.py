"""Shapes and counts of general families, in any model, against a list of all pairs of copies."""

import subprocess
import sys
from collections import Counter
from fractions import Fraction as F
from itertools import permutations, product
from math import prod

import pytest
import sympy as sp

import estimators as est
import verify

n, lam, c = sp.symbols("n lam c")
EDGE, TRIANGLE = est.Family([(0, 1)]), est.cycle(3)
DOUBLED = est.Family([(0, 1), (0, 1), (1, 2)])
FORK = est.Family(["ia", "ib"], sorts={"i": "row", "a": "column", "b": "column"})
THROUGH = est.Family(["ia", "ja"], roots="i", sorts={"i": "row", "j": "row", "a": "column"})
SQUARE = est.Family(["ia", "aj", "jb", "bi"], sorts={"i": "row", "j": "row", "a": "column", "b": "column"})
PATH = est.Family([(0, 1), (1, 2)])
LONG = est.Family([(v, v + 1) for v in range(17)], sorts={v: v // 3 for v in range(18)})
TABLE = {"row": 2, "column": 3}

COIN = est.Discrete({2: F(1, 3), -1: F(2, 3)})
SPIKED = est.Spiked(F(1, 2), prior=COIN)
BLOCKS = est.BlockModel([[F(3, 5), F(1, 5)], [F(1, 5), F(1, 2)]], weights=[F(1, 3), F(2, 3)])
RECTANGULAR = est.Rectangular(F(1, 2), row_prior=COIN)
PROFILE = est.VarianceProfile(F(1, 2), [[1, 4], [4, 9]], sorts=["row", "column"])
TWO = est.Model({1: F(1, 4), 2: F(3, 4)}, lambda k, x, y: (x * y) ** k[0] * (x + y) ** k[1] + prod(k), channels=2)

# Two families, a model, its sizes, and the sorts of the roots.
CASES = {
    "repeated edges": (DOUBLED, DOUBLED, SPIKED, {"vertex": 4}, ()),
    "a constant and a symbol": (c * TRIANGLE + 2, EDGE - 1, BLOCKS, {"vertex": 4}, ()),
    "a product": (EDGE**2, TRIANGLE, BLOCKS, {"vertex": 4}, ()),
    "closed walks": (est.closed_walk(4), EDGE + DOUBLED, SPIKED, {"vertex": 4}, ()),
    "walks": (est.nonbacktracking_walk(4), est.walk(2), BLOCKS, {"vertex": 4}, ("vertex",) * 2),
    "three roots": (*[est.Family([(0, 3), (1, 3)], roots=(0, 1, 2))] * 2, SPIKED, {"vertex": 5}, ("vertex",) * 3),
    "ordered": (*[est.Family([(0, 1), (0, 1), (1, 0), (1, 2)], ordered=True)] * 2, SPIKED, {"vertex": 3}, ()),
    "channels": (EDGE * EDGE.on(1), PATH + PATH.on(1), TWO, {"vertex": 3}, ()),
    "sorts": (SQUARE + FORK, SQUARE + FORK, RECTANGULAR, TABLE, ()),
    "sorts and a root": (THROUGH, THROUGH, RECTANGULAR, {"row": 3, "column": 2}, ("row",)),
    "no sorts in a model with sorts": (PATH, PATH + 1, RECTANGULAR, TABLE, ()),
    "no sorts and a root": (*[est.Family([(0, 1), (1, 2)], roots=[0])] * 2, PROFILE, TABLE, ("column",)),
    "sorts on one side": (FORK, PATH, PROFILE, TABLE, ()),
    "plain, of rank one": (TRIANGLE, TRIANGLE, est.SpikedSigns(F(1, 4), prior=COIN), {"vertex": 4}, ()),
}
cases = pytest.mark.parametrize(("family", "other", "model", "sizes", "at"), CASES.values(), ids=CASES)


def vertex_sorts(sizes, at):
    """The sort of each index, with the roots first."""
    return [*at, *(Counter(sizes) - Counter(at)).elements()]


def copies(family, sorts):
    """The weight of each copy: its edges with their channels, and its free vertices."""
    found = {}
    for template, weight in family.templates:
        for free in permutations(range(family.roots, len(sorts)), template.free):
            place = [*range(family.roots), *free]
            if template.sorts in ((), tuple(sorts[v] for v in place)):
                arranged = tuple if family.ordered else lambda edge: tuple(sorted(edge))
                edges = sorted((channel, arranged(place[v] for v in edge)) for channel, edge in template.entries)
                found[tuple(edges), frozenset(free)] = weight
    return found


def pairs(family, other, sorts):
    """Each pair of copies, with its weight and the numbers of edges and free vertices that it shares."""
    both = product(copies(family, sorts).items(), copies(other, sorts).items())
    for ((alpha, ours), weight), ((beta, theirs), weight2) in both:
        yield alpha, beta, weight * weight2, ((Counter(alpha) & Counter(beta)).total(), len(ours & theirs))


def nonzero(values):
    return {key: sp.expand(value) for key, value in values.items() if sp.expand(value) != 0}


@cases
def test_counts_are_those_of_the_list(family, other, model, sizes, at):
    sorts = vertex_sorts(sizes, at)
    listed, by_shapes = Counter(), Counter()
    for _, _, weight, key in pairs(family, other, sorts):
        listed[key] += weight
    shapes = list(verify.shapes(family, other))
    for shape in shapes:
        by_shapes[shape.shared_edges, shape.shared_vertices] += shape.weight * shape.count(sizes)
    assert nonzero(verify.pair_counts(family, sizes, other)) == nonzero(by_shapes) == nonzero(listed)
    assert verify.shape_counts(family, other) == Counter((s.shared_edges, s.shared_vertices) for s in shapes)
    assert verify.size(family, sizes) == len(copies(family, sorts))


@cases
def test_each_shape_is_one_isomorphism_class(family, other, model, sizes, at):
    forms = []
    for shape in verify.shapes(family, other):
        edges = [est.families.template.as_blocks(edge, shape.ordered) for edge in shape.alpha + shape.beta]
        tags = [2 * channel + side for side in (0, 1) for channel in shape.channels[side]]
        forms.append(est.Template.of(edges, shape.vertices, shape.roots, list(map(str, shape.sorts)), tags))
        assert forms[-1].automorphisms == shape.automorphisms
    assert len(set(forms)) == len(forms)


@cases
def test_shapes_add_up_to_the_moments(family, other, model, sizes, at):
    options = {"model": model, "n": sizes, "at": at or None}
    shares = dict(verify.shape_shares(family, other, **options))
    for shape, share in shares.items():
        count = shape.count(sizes)
        assert sp.expand(share - (count and shape.weight * count * shape.moment(**options))) == 0
    product_of_means = verify.mean(family, **options) * verify.mean(other, **options)
    assert sp.expand(sum(shares.values()) - verify.covariance(family, other, **options) - product_of_means) == 0
    for target in None, lambda *latents: prod(latents):
        centered = verify.shape_shares(family, other, centered=True, target=target, **options)
        covariance = verify.covariance(family, other, target=target, **options)
        assert sp.expand(sum(share for _, share in centered) - covariance) == 0


@pytest.mark.parametrize(
    ("family", "model", "x", "sorts"),
    [
        (DOUBLED + 1, est.Spiked(F(1, 2), prior=est.Discrete({2: 1})), [2] * 3, None),
        (
            PATH,
            est.Rectangular(1, est.Discrete({2: 1}), est.Discrete({3: 1})),
            [2, 2, 3, 3],
            ["row"] * 2 + ["column"] * 2,
        ),
        (EDGE * EDGE.on(1), est.Model({1: 1}, lambda k, x, y: 2 ** k[0] + k[1], channels=2), [1] * 3, None),
    ],
    ids=["repeated edges", "sorts", "channels"],
)
def test_the_share_of_each_overlap_is_the_sum_over_its_listed_pairs(family, model, x, sorts):
    sizes = Counter(sorts or ["vertex"] * len(x))
    listed, by_shapes = Counter(), Counter()
    for alpha, beta, weight, key in pairs(family, family, list(sizes.elements())):
        edges, channels = ([[entry[k] for entry in copy] for copy in (alpha, beta)] for k in (1, 0))
        listed[key] += weight * verify.pair_moment(*edges, x, model=model, sorts=sorts, channels=channels)
    for shape, share in verify.shape_shares(family, model=model, n=sizes):
        by_shapes[shape.shared_edges, shape.shared_vertices] += share
    assert nonzero(by_shapes) == nonzero(listed) != {}


@pytest.mark.parametrize("model", ["additive", "binary"])
@pytest.mark.parametrize("family", [est.walk(3), est.nonbacktracking_walk(4)], ids=str)
def test_the_short_names_serve_any_family(family, model):
    x, options = [-1, F(1, 2), -1, F(1, 2)], {"lam": F(2, 3), "model": model}
    listed = sum(
        weight * verify.pair_moment([e for _, e in alpha], [e for _, e in beta], x, **options)
        for alpha, beta, weight, _ in pairs(family, family, [None] * len(x))
    )
    assert sum(share for _, share in verify.shape_shares(family, x=x, **options)) == listed
    for spike in {"x": x}, {"n": 5, "prior": lambda k: F(1, 2)}:
        shares = verify.shape_shares(family, centered=True, **spike, **options)
        assert sum(share for _, share in shares) == verify.variance(family, **spike, **options)


@pytest.mark.parametrize("family", [SQUARE, PATH], ids=["sorts", "no sorts"])
def test_symbolic_sizes(family):
    model = est.Rectangular(lam)
    total = sum(s.weight * s.count(model=model) * s.moment(model=model) for s in verify.shapes(family))
    assert sp.expand(sp.cancel(total) - verify.second_moment(family, model=model)) == 0
    rows, columns = sp.symbols("n_row n_column")
    assert verify.size(FORK) == rows * columns * (columns - 1) / 2


def test_sorts_let_larger_templates_be_listed():
    sorts = {"i": "row", **dict.fromkeys(range(5), "column"), **dict.fromkeys(range(5, 10), "tube")}
    star = est.Family([("i", leaf) for leaf in range(10)], sorts=sorts)
    counts, copies = verify.pair_counts(star, n=7), 7 * 21 * 21
    assert sum(counts.values()) == verify.size(star, n=7) ** 2 == copies**2
    assert counts[10, 11] == copies


def test_an_ordered_family_takes_a_fixed_spike():
    family, x = est.Family([(0, 1), (0, 1), (1, 0), (1, 2)], ordered=True), [1, 2, 2]
    listed = sum(
        verify.pair_moment([e for _, e in alpha], [e for _, e in beta], x, 1, ordered=True)
        for alpha, beta, _, _ in pairs(family, family, [None] * len(x))
    )
    assert sum(share for _, share in verify.shape_shares(family, x=x, lam=1)) == listed
    assert verify.second_moment(family, x=x, lam=1) == listed


def test_a_repeated_edge_brings_a_higher_moment():
    assert verify.pair_moment([0, 1, 0], [0, 1, 0], [1, 1], lam) == lam**4 + 6 * lam**2 + 3
    assert verify.pair_moment([0, 1, 0], [0, 1], [1, 1], lam, model="binary") == lam
    assert verify.pair_moment([0, 1, 0], [0, 1, 0], [1, 1], model=est.Spiked(0, noise={4: 9})) == 9


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: verify.size(FORK, {"row": 3}), "sort 'column'"),
        (lambda: verify.size(FORK, [3, 4]), "which size"),
        (lambda: verify.size(THROUGH, {"row": 0, "column": 3}), "no room"),
        (lambda: verify.pair_counts(FORK, 5, PATH), "which size"),
        (lambda: verify.pair_counts(DOUBLED, route="subsets"), "a repeated edge"),
        (lambda: verify.pair_counts(TRIANGLE, route="fast"), "route must be"),
        (lambda: verify.shapes(THROUGH, est.Family(["ab"], roots="a", sorts={"a": "column", "b": "row"})), "sorts"),
        (lambda: verify.shapes(LONG), "listing the shapes"),
        (lambda: verify.shapes(est.closed_walk(14)), "listing the shapes"),
        (lambda: verify.shape_shares(TRIANGLE**5, model=BLOCKS), "listing the shapes"),
        (lambda: next(verify.shapes(FORK)).moment(), "has the sort"),
        (lambda: next(verify.shapes(EDGE.on(1))).moment(), "channel 1"),
        (lambda: next(verify.shapes(EDGE)).moment(model=BLOCKS, lam=1), "not both"),
        (lambda: list(verify.shapes(PATH))[-1].moment(model=RECTANGULAR, n=TABLE), "empty"),
        (lambda: verify.pair_moment([0, 1], [0, 1], [1, 1], model=RECTANGULAR), "sorts="),
        (lambda: verify.pair_moment([0, 1], [0, 1], [1], model=SPIKED), "none at index 1"),
        (lambda: verify.pair_moment([0, 1], [0, 1], [0, 2], model=BLOCKS), "takes that value"),
        (lambda: verify.pair_moment([0, 0], [0, 1], [1, 1], model=SPIKED), "no entry"),
        (lambda: verify.pair_moment([0, 1], [0, 1], [1, 1], 1, channels=(0, 1)), "channel below 1"),
        (lambda: verify.pair_moment([0, 1], [0, 1], [2, 1], model=est.SpikedSigns(1)), "mean of a sign"),
        (lambda: verify.mean(DOUBLED, model=est.SpikedSigns(F(1, 3), prior=COIN)), "mean of a sign"),
        (lambda: verify.mean(DOUBLED, model=est.SpikedSigns(F(1, 3), prior="gaussian")), "unbounded"),
    ],
)
def test_what_has_no_meaning_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_the_fast_routes_load_no_numba():
    program = (
        "import sys, estimators as est, verify; f = est.cycle(4); verify.variance(f, model=est.SpikedSigns(0.5)); "
        "list(verify.shape_shares(f)); verify.pair_counts(f); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
