"""Shapes, their counts and their moments against pairs of copies in K_n; leading terms; LaTeX."""

from collections import Counter, defaultdict
from fractions import Fraction as F
from itertools import permutations

import networkx as nx
import pytest
import sympy as sp

import verify
from estimators import Family, TooLarge, cycle, tensor_detection, tensor_recovery, walk
from verify.brute import outcomes
from verify.brute.copies import copies

n, lam, snr, Gamma = sp.symbols("n lam snr Gamma")
SMALL = [
    (walk(3), 6),
    (walk(1) + 2 * walk(3), 6),
    (cycle(3), 6),
    (cycle(4) - Family([(0, 1)]), 5),
    (Family([(0, 1), (0, 2), (0, 3)]), 5),
    (Family([(0, 1), (2, 3)]), 5),
    (Family([(0, 1), (1, 2), (1, 3)], roots=[0]), 6),
    (Family([(0, 1), (1, 2), (2, 0)], ordered=True), 5),
    (Family([(0, 1, 2), (1, 2, 3)]), 5),
    (tensor_recovery(3, 1, width=3), 5),
    (tensor_recovery(3, 2), 5),
]


def orbit(family, size, alpha, beta):
    def image(copy, move):
        edges = ([move[v] for v in edge] for edge in copy)
        return frozenset(tuple(edge if family.ordered else sorted(edge)) for edge in edges)

    moves = ((*range(family.roots), *rest) for rest in permutations(range(family.roots, size)))
    return {(image(alpha, move), image(beta, move)) for move in moves}


def sharing(family, alpha, beta):
    return len(alpha & beta), len(set().union(*alpha) & set().union(*beta)) - family.roots


@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_shapes_partition_the_pairs_of_copies(family, size):
    every, seen = copies(family, size), Counter()
    for shape in verify.shapes(family):
        pairs = orbit(family, size, shape.alpha, shape.beta) if shape.vertices <= size else set()
        assert shape.count(size) == len(pairs)
        alpha, beta = frozenset(shape.alpha), frozenset(shape.beta)
        assert (shape.shared_edges, shape.shared_vertices) == sharing(family, alpha, beta)
        assert set().union(*alpha, *beta) == set(range(shape.vertices))
        assert not pairs or shape.weight == every[alpha] * every[beta]
        seen.update(pairs)
    assert seen == Counter((alpha, beta) for alpha in every for beta in every)


@pytest.mark.parametrize(("family", "size"), SMALL, ids=str)
def test_pair_counts_count_the_pairs_of_copies(family, size):
    every, expected = copies(family, size), defaultdict(int)
    for alpha in every:
        for beta in every:
            expected[sharing(family, alpha, beta)] += every[alpha] * every[beta]
    assert verify.pair_counts(family, size) == {key: count for key, count in expected.items() if count}
    assert verify.size(family, n).subs(n, size) == verify.size(family, size) == len(every)


@pytest.mark.parametrize("model", ["additive", "binary"])
@pytest.mark.parametrize("family", [walk(3), cycle(3), Family([(0, 1, 1), (1, 2, 0)], [0], ordered=True)], ids=str)
def test_a_shapes_moment_is_the_mean_over_its_class(family, model):
    x, options = [2, -1, F(1, 2), 3, 0, 1], {"lam": F(1, 20), "model": model}
    for shape in verify.shapes(family):
        pairs = orbit(family, len(x), shape.alpha, shape.beta)
        moments = [verify.pair_moment(alpha, beta, x, **options) for alpha, beta in pairs]
        assert shape.moment(x=x, **options) == sum(moments) / len(pairs)
        expected = outcomes.pair_moment(shape.alpha, shape.beta, x=x, noise="sparse(0.3)", **options)
        assert verify.pair_moment(shape.alpha, shape.beta, x, **options) == expected


def test_the_shapes_add_up_to_the_covariance_of_two_families():
    first, second, options = 2 * walk(3), walk(2) + walk(4), {"prior": {4: Gamma}}
    total = sum(s.weight * s.count() * s.moment(**options) for s in verify.shapes(first, second))
    means = verify.mean(first) * verify.mean(second)
    assert sp.expand(total - means - verify.covariance(first, second, **options)) == 0


@pytest.mark.parametrize(
    "family",
    [walk(1), walk(7), walk(2) - 3 * walk(4), cycle(6), tensor_detection(3, 2), tensor_recovery(3, 2)],
    ids=str,
)
def test_shape_counts_count_the_shapes(family):
    assert verify.shape_counts(family) == Counter((s.shared_edges, s.shared_vertices) for s in verify.shapes(family))


def test_a_long_walk_has_a_shape_for_each_partial_matching():
    matchings = sum(sp.binomial(49, r) ** 2 * sp.factorial(r) for r in range(50))
    assert sum(verify.shape_counts(walk(50)).values()) == matchings


def test_a_clique_has_a_shape_for_each_number_of_shared_vertices():
    assert verify.shape_counts(Family(nx.complete_graph(7))) == {(r * (r - 1) // 2, r): 1 for r in range(8)}


@pytest.mark.parametrize("family", [walk(11), tensor_detection(3, 2, width=2), tensor_recovery(3, 20)], ids=str)
def test_too_many_shapes_are_refused_before_the_first_is_asked_for(family):
    with pytest.raises(TooLarge, match="pair_counts"):
        verify.shapes(family)


def test_pair_moment_reads_matrices_as_symmetric_and_tensors_as_ordered():
    assert verify.pair_moment([(0, 1)], [1, 0], {3: 1, 2: 10**12}, lam) == 1 + 36 * lam**2
    assert verify.pair_moment([(0, 1)], [(1, 0)], [1, 1], lam, ordered=True) == lam**2
    assert verify.pair_moment([(0, 1, 1)], [(1, 0, 1)], [1, 2], lam) == 16 * lam**2
    assert verify.pair_moment([(0, 1, 1)], [(1, 0, 1)], [1, 2], lam, ordered=False) == 1 + 16 * lam**2
    with pytest.raises(ValueError, match="none at index 2"):
        verify.pair_moment([0, 2], [0, 1], [1, 1], lam)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (sp.Integer(0), 0),
        (Gamma + 1 / n, Gamma),
        ((n + 1) ** 2 - n**2, 2 * n),
        ((n + 1) * (n - 1) - n**2 + 1, 0),
        (((snr + 1) ** 2 - snr * (snr + 2) - 1) * n + 5, 5),
        (sp.sqrt(n**2 + n) - n, sp.Rational(1, 2)),
        ((n + snr) / (n - 1) - 1, (snr + 1) / n),
        (n * sp.log(n**3 + 1) + 7 * n, 3 * n * sp.log(n)),
        (sp.ff(n, 3) * (snr * n ** F(-3, 4)) ** 2 + n, snr**2 * n ** F(3, 2)),
        (sp.Symbol("n", positive=True) ** 2 + n, n**2),
        (n ** (1 / 3) * n ** (1 / 6) + sp.sqrt(n), 2 * sp.sqrt(n)),
        (sp.binomial(n, 3), n**3 / 6),
        (sp.binomial(n, 3) - n**3 / 6, -(n**2) / 2),
        (sp.binomial(n, n - 2), n**2 / 2),
        (sp.factorial(n) / sp.factorial(n - 2) + n, n**2),
        (n * sp.log(sp.log(n)) + n, n * sp.log(sp.log(n))),
        (sp.log(sp.log(n**2 + 1)) + sp.log(sp.log(sp.log(n))), sp.log(sp.log(n))),
        (sp.log(n + 1) - sp.log(n), 1 / n),
        (sp.log(2 + 1 / n), sp.log(2)),
        (abs(1 - n), n),
        (2**n + n**5, 2**n),
        (n * sp.exp(-n) + 1 / n, 1 / n),
        (sp.exp(snr / n) - 1, snr / n),
        (sp.exp(sp.sqrt(sp.log(n))) + sp.log(n), sp.exp(sp.sqrt(sp.log(n)))),
    ],
)
def test_leading_term(expression, expected):
    assert verify.leading_term(expression, n) == expected


def test_leading_term_refuses_what_it_cannot_rank():
    with pytest.raises(ValueError, match="exponents"):
        verify.leading_term(n**snr + n, n)
    for expression in n * sp.sin(n) + sp.sqrt(n), sp.binomial(n, snr):
        with pytest.raises(ValueError, match="no leading term"):
            verify.leading_term(expression, n)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("strength", [snr / sp.sqrt(n), snr / n ** F(1, 4), snr], ids=str)
@pytest.mark.parametrize("family", [walk(3), cycle(4)], ids=str)
def test_the_dominant_shapes_make_the_leading_term(family, strength, centered):
    options = {"lam": strength, "prior": {4: Gamma}}
    found = verify.dominant_shapes(family, centered=centered, **options)
    apart = strength ** (2 * family.degree) if centered else 0
    shares = [verify.leading_term(s.count() * (s.moment(**options) - apart), n) for s in found]
    whole = verify.leading_term((verify.variance if centered else verify.second_moment)(family, **options), n)
    assert sp.expand(sum(shares) - whole) == 0
    assert not any(sp.cancel(share / whole).has(n) for share in shares)


def test_only_shapes_with_a_shared_edge_vary_when_the_spike_is_fixed():
    found = verify.dominant_shapes(cycle(3), x={2: n / 2, 1: n / 2}, centered=True)
    assert [(shape.shared_edges, shape.shared_vertices) for shape in found] == [(1, 2)]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (verify.mean(cycle(4)), r"\frac{\lambda^{4} (n)_{4}}{8}"),
        (verify.size(walk(3)) ** 2, r"(n - 2)_{2}^{2}"),
        (1 / verify.size(walk(4)), r"\frac{1}{(n - 2)_{3}}"),
        ((n - 2) * (n - 4), r"\left(n - 4\right) \left(n - 2\right)"),
        (n * (n - 1) ** 2 * (n - 2) + Gamma, r"\Gamma + (n)_{3} \left(n - 1\right)"),
        (F(1, 2), r"\frac{1}{2}"),
    ],
    ids=str,
)
def test_latex_keeps_falling_factorials(expression, expected):
    assert verify.latex(expression) == expected
