import threading
from fractions import Fraction
from itertools import combinations, permutations, product
from math import perm

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.linalg import LinearOperator
from threadpoolctl import threadpool_limits

import estimators as est
from estimators import Family, cycle, tensor_detection, tensor_recovery, walk
from estimators.coloring import kernels
from estimators.coloring.colorings import colorful_probability, draw
from estimators.coloring.leading import leading_vector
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


@pytest.mark.parametrize("balanced, colors", [(True, None), (True, 7), (False, None), (False, 30)])
@pytest.mark.parametrize("name", ["walk 3", "triangle", "star at its center"])
def test_value_and_stderr_are_those_of_the_drawn_colorings(name, balanced, colors, monkeypatch):
    family, n = FAMILIES[name], 10
    Y, q = integers(family, n) * 1e60, colors or family.vertices  # the squares of the values overflow
    samples = est.evaluate_colorful(family, Y / 1e60, draw(50, n, q, balanced, np.random.default_rng(3)))
    samples /= float(colorful_probability(family.vertices, n, q, balanced))
    for chunk_bytes in (2**21, 50_000, 1):
        monkeypatch.setattr("estimators.coloring.engine._CHUNK_BYTES", chunk_bytes)
        found = est.color_coding(family, Y, 50, rng=3, colors=colors, balanced=balanced)
        np.testing.assert_allclose(found.value / 1e180, samples.mean(axis=0), atol=1e-9)
        np.testing.assert_allclose(found.stderr / 1e180, samples.std(axis=0, ddof=1) / 50**0.5, atol=1e-9)


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("name", ["sum of sizes", "definition 3.1", "with its transpose"])
def test_color_coding_is_unbiased(name, balanced):
    family = FAMILIES[name]
    Y = np.abs(integers(family, 8)) / 4 + 0.5
    found, exact = est.color_coding(family, Y, 4000, balanced=balanced), est.evaluate(family, Y)
    assert (np.abs(found.value - exact) <= 5 * found.stderr).all()
    assert found.stderr.max() < 0.1 * np.abs(exact).max()


def test_each_member_of_a_batch_has_its_own_colorings():
    Y = np.broadcast_to(np.abs(integers(cycle(3), 9)), (2, 500, 9, 9))
    found = est.color_coding(cycle(3), Y, colorings=10)
    assert found.value.shape == found.stderr.shape == (2, 500)
    assert found.value.var() == pytest.approx(np.mean(found.stderr**2), rel=0.25)
    assert abs(found.value.mean() - est.evaluate(cycle(3), Y[0, 0])) < 5 * found.value.std() / 1000**0.5


def test_a_color_for_each_index_is_exact():
    Y = integers(walk(2), 70)
    found = est.color_coding(walk(2), Y, colors=1000)
    assert (found.value == est.evaluate(walk(2), Y)).all() and not found.stderr.any()


def test_one_coloring_has_no_standard_error_and_too_small_an_n_has_no_copy():
    assert est.color_coding(cycle(3), np.ones((6, 6)), colorings=1).stderr == np.inf
    empty = est.color_coding(walk(6), np.ones((6, 6)))
    assert not empty.value.any() and not empty.stderr.any()
    assert est.color_coding(walk(3), np.ones((0, 6, 6))).value.shape == (0, 6, 6)


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.roots == 2])
def test_the_operator_is_the_matrix(name):
    family = FAMILIES[name]
    Y, V = integers(family, 13) / 3, np.random.default_rng(0).standard_normal((13, 2))
    P = est.color_coding(family, Y, 3, rng=1, balanced=False).value
    operator = est.color_coding_operator(family, Y, 3, rng=1, balanced=False)
    for block in (V[:, 0], V, np.eye(13)):  # a wide block goes through the matrix
        np.testing.assert_allclose(operator @ block, P @ block, atol=1e-12 * np.abs(P).max())
        np.testing.assert_allclose(operator.T @ block, P.T @ block, atol=1e-12 * np.abs(P).max())


@pytest.mark.parametrize("sizes", [(70, 130, 65, 90), (300, 1, 2, 9)], ids=str)
def test_blocks_of_any_size_on_any_number_of_threads(monkeypatch, sizes):
    join, callers = kernels.join, set()

    def watched_join(*arguments, **keywords):
        callers.add(threading.current_thread())
        join(*arguments, **keywords)

    monkeypatch.setattr(kernels, "join", watched_join)
    coloring = np.random.default_rng(0).permutation(np.repeat(range(4), sizes))
    Y = integers(walk(3), len(coloring)) * 1.0
    Y.flags.writeable = False
    exact = np.zeros_like(Y)
    for a, b, c, d in permutations(np.equal.outer(range(4), coloring)):
        exact[np.ix_(a, d)] += Y[np.ix_(a, b)] @ Y[np.ix_(b, c)] @ Y[np.ix_(c, d)]
    values = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            assert (est.evaluate_colorful(walk(3), Y, coloring) == exact).all()
            values.append(est.color_coding(walk(3), Y / 3, 6).value)
        went_to_the_pool = callers != {threading.current_thread()}
        assert went_to_the_pool == (threads > 1)
    assert (values[0] == values[1]).all()


@pytest.mark.parametrize(
    "family, n", [(walk(12), 26), (tensor_recovery(3, 5), 28), (tensor_detection(3, 2, 2), 12)], ids=str
)
def test_lengths_beyond_exact_evaluation_count_their_copies(family, n):
    """On a tensor of ones every balanced coloring keeps the same number of copies."""
    total = np.sum(est.color_coding(family, np.ones((n,) * family.order), colorings=1).value)
    assert total == pytest.approx(family.size(n) * perm(n, family.roots), rel=1e-12)


@pytest.mark.parametrize("n", [60, 400])
def test_recovery_by_the_matrix_and_by_the_operator(n):
    Y, x = est.spiked_matrix(n, 3, est.ExampleA5(1), rng=0)
    result = est.recover(Y, "color-coding", length=3, colorings=20)
    P = est.color_coding(walk(3), Y, colorings=20).value
    assert est.overlap(result, np.linalg.eigh(P)[1][:, -1]) > 1 - 1e-9 and est.overlap(result, x) > 0.7


ONES = np.ones((6, 6))


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: est.evaluate_colorful(3, ONES, range(6)), "must be a Family"),
        (lambda: est.evaluate_colorful(walk(2), ONES, range(5)), "each of the n = 6"),
        (lambda: est.evaluate_colorful(walk(2), ONES, np.arange(6) - 1), "integers 0, 1, 2"),
        (lambda: est.evaluate_colorful(walk(2), ONES, np.arange(6) / 2), "integers 0, 1, 2"),
        (lambda: est.evaluate_colorful(walk(2), [ONES] * 2, [range(6)] * 3), "does not fit"),
        (lambda: est.evaluate_colorful(walk(2), np.triu(ONES), range(6)), "not symmetric"),
        (lambda: est.evaluate_colorful(walk(2), ONES * 1e200, range(6)), "overflows"),
        (lambda: est.evaluate_colorful(walk(2), ONES * 1e-200, range(6)), "underflows"),
        (lambda: est.evaluate_colorful(walk(5), np.ones((300, 300)), range(300)), "fewer colors"),
        (lambda: est.color_coding(walk(2), ONES * np.nan), "NaN"),
        (lambda: est.color_coding(walk(2), ONES * 1e200), "overflows"),
        (lambda: est.color_coding(tensor_recovery(3, 1), ONES), "order 3"),
        (lambda: est.color_coding(walk(2), ONES, colorings=0), "colorings"),
        (lambda: est.color_coding(walk(2), ONES, colors=2), "colors must be an integer of at least 3"),
        (lambda: est.color_coding(walk(2), ONES, balanced="no"), "True or False"),
        (lambda: est.color_coding(walk(2), ONES, colorings=10**12), "use at most"),
        (lambda: est.color_coding(walk(20), np.ones((500, 500))), "color_coding_operator"),
        (lambda: est.color_coding(walk(60), np.ones((70, 70))), "smaller length"),
        (lambda: est.color_coding_operator(cycle(3), ONES), "two roots"),
        (lambda: est.recover(ONES, "color-coding", length=6), "n = 6"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_width_three_is_evaluated_within_the_default_limits():
    """At n = 14 every copy fills one slot with its root and two with each other index."""
    family, x = tensor_recovery(3, 2, 3), np.random.default_rng(0).uniform(0.5, 1.5, 14)
    P = est.evaluate(family, np.einsum("i,j,k->ijk", x, x, x))
    assert P.tolist() == pytest.approx(family.size(14) * x.prod() ** 2 / x)


def test_a_family_of_many_templates_is_refused_after_planning_a_few():
    with pytest.raises(est.TooLarge, match="4 of its templates alone"):
        est.color_coding(tensor_recovery(3, 3, 3), np.ones((23, 23, 23)))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize(
    ("spectrum", "most_products"),
    [
        (np.r_[np.linspace(-1, 1, 199), 3], 12),
        (np.r_[-1e6, np.linspace(-1, 1, 198), 3], 16),
        (np.r_[np.zeros(199), 1], 2),
        (np.r_[np.linspace(-3, -2, 199), -1], 200),
        (np.r_[np.linspace(-50, 0.9, 199), 1], 1000),
    ],
    ids=["spike", "beside a negative one", "rank one", "negative", "small gap"],
)
def test_the_leading_vector_is_the_top_one_and_stops_early(spectrum, most_products, scale):
    products = []
    P = LinearOperator((200, 200), matvec=lambda v: products.append(v) or scale * spectrum * v, dtype=float)
    assert leading_vector(P, np.random.default_rng(0))[-1] == pytest.approx(1, abs=1e-5)
    assert len(products) <= most_products


def test_the_default_adds_colors_and_rounds_the_mean_over_its_colorings():
    Y, x = est.spiked_matrix(400, 3, rng=0)
    found = est.recover(Y, "color-coding", rng=1)
    length, colorings, colors = (found.diagnostics[name] for name in ("length", "colorings", "colors"))
    assert colors > length + 1 and est.overlap(found, x) > 0.8
    mean = est.color_coding_operator(est.walk(length), Y, colorings, rng=1, colors=colors)
    assert est.overlap(found, mean @ found.vector) == pytest.approx(1, abs=1e-7)
