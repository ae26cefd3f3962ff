from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, factorial, perm

import networkx as nx
import numpy as np
import pytest

import estimators as est
from proofs_checks.ding_hopkins_steurer.support.matrices import walks
from proofs_checks.ding_hopkins_steurer.support.matrices.draws import integer_matrix, with_outlier
from proofs_checks.ding_hopkins_steurer.support.matrices.walk_algorithms import algorithm_1, algorithm_3, printed_memory
from verify.brute.copies import copies, polynomial


def matrix(n):
    return integer_matrix(n, np.random.default_rng(n))


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5])
def test_walks_are_the_simple_paths_and_the_copies_of_the_family(length):
    found = walks.self_avoiding(5, length, 3, 1)
    paths = [tuple(path) for path in nx.all_simple_paths(nx.complete_graph(5), 3, 1) if len(path) == length + 1]
    assert sorted(found) == sorted(paths)
    assert {frozenset(walks.edges(walk)) for walk in found} == set(copies(est.walk(length), 5, (3, 1)))


def test_a_walk_is_rebuilt_from_its_edges_in_any_order():
    assert all(walks.from_edges(sorted(walks.edges(walk))) == walk for walk in walks.self_avoiding(6, 4))


def test_the_sum_over_all_walks_is_the_matrix_power():
    Y = matrix(4).astype(object)
    assert (walks.walk_sum(Y, 3, lambda walk: True) == Y @ Y @ Y).all()


def test_the_sum_over_walks_is_exact_beside_a_wild_float():
    Y = with_outlier(matrix(5) / 3, 1e15)
    assert (walks.walk_sum(Y, 3, lambda walk: walks.chunks_are_distinct(walk, 3)) == polynomial(est.walk(3), Y)).all()


@pytest.mark.parametrize(("k", "count"), [(1, 4 * 3**4), (2, 4 * 3 * 2**3), (3, 4 * 3 * 2), (4, 0)])
def test_patterns_account_for_every_non_backtracking_walk(k, count):
    assert sum(perm(4, max(walk) + 1) for walk in walks.patterns(4, k)) == count
    assert sum(walks.chunks_are_distinct(walk, k) for walk in product(range(4), repeat=5)) == count


@pytest.mark.parametrize("some", [[(0, 1, 2, 0, 3)], [(0, 2, 3, 1), (0, 3, 4, 1)], [(4, 2, 0, 4, 2)]])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_colorful_probability_is_the_share_of_all_colorings(some, k):
    good = [
        all(walks.chunks_are_distinct([c[v] for v in walk], k) for walk in some) for c in product(range(4), repeat=5)
    ]
    assert walks.colorful_probability(some, k, 4) == Fraction(sum(good), len(good))


def test_intersections_agree_with_networkx():
    for alpha, beta in walks.pair_classes(6):
        shared = nx.Graph(set(walks.edges(alpha)) & set(walks.edges(beta)))
        inner = set(alpha[1:-1]) & set(beta[1:-1])
        p = sum(not component & {0, 1} for component in nx.connected_components(shared))
        assert walks.intersection(alpha, beta) == walks.Intersection(
            shared.size(), len(inner), len(inner - set(shared)), p
        )


@pytest.mark.parametrize("length", range(1, 7))
def test_there_is_a_class_for_each_partial_matching_of_inner_vertices(length):
    classes = list(walks.pair_classes(length))
    assert len(set(classes)) == len(classes) == sum(comb(length - 1, r) ** 2 * factorial(r) for r in range(length))


@pytest.mark.parametrize(("n", "length"), [(4, 3), (6, 3), (6, 4)])
def test_the_classes_partition_the_pairs(n, length):
    members = Counter(pair for shape in walks.pair_classes(length) for pair in walks.class_members(*shape, n))
    assert members == Counter(walks.pairs(n, length))


def test_pair_counts_at_length_two():
    assert walks.pair_counts(7, 2) == {(2, 1): 5, (0, 0): 20}


def test_the_chain_multiplies_out_like_dense_matrices():
    chain = algorithm_1(matrix(5), 4, [0, 1, 2, 3, 4])
    assert chain.M.shape == (5 * 2**5,) * 2
    assert (chain.product() == chain.H @ chain.M @ chain.M @ chain.N).all()
    assert (chain.product() == polynomial(est.walk(4), matrix(5))).all()


def test_algorithm_1_gives_zero_when_a_color_is_missing():
    assert not algorithm_1(matrix(5), 3, [0, 1, 2, 0, 1]).product().any()


def test_algorithm_3_with_a_color_for_each_vertex_is_the_power_of_the_hollow_matrix():
    Y = matrix(4).astype(object)
    hollow = Y - np.diag(np.diag(Y))
    assert (algorithm_3(Y, 3, 1, range(4)).product() == hollow @ hollow @ hollow).all()


@pytest.mark.parametrize(("length", "k"), [(2, 1), (3, 1), (3, 2), (4, 2)])
def test_algorithm_3_as_printed_is_zero_unless_the_memory_never_overflows(length, k):
    Y, c = matrix(4), [0, 1, 2, 0]
    printed = algorithm_3(Y, length, k, c, memory=printed_memory).product()
    corrected = algorithm_3(Y, length, k, c).product()
    assert corrected.any()
    assert (printed == (corrected if length == k + 1 else 0)).all()


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: walks.self_avoiding(100, 8), "too many walks"),
        (lambda: walks.pairs(20, 5), "too many pairs"),
        (lambda: walks.pair_classes(12), "too many classes"),
        (lambda: walks.walk_sum(np.ones((50, 50)), 6, bool), "too many walks"),
        (lambda: walks.colorful_probability([tuple(range(30))], 2, 30), "too many partitions"),
        (lambda: walks.patterns(30, 1), "too many partitions"),
        (lambda: algorithm_1(np.ones((50, 50)), 40, range(50)), "rows"),
        (lambda: algorithm_3(np.ones((50, 50)), 40, 20, range(50)), "rows"),
        (lambda: algorithm_1(np.ones((3, 3)), 1, [0, 1, 0]), "at least 2"),
        (lambda: algorithm_3(np.ones((3, 3)), 2, 2, [0, 1, 2]), "between 1 and"),
    ],
)
def test_refusals_come_at_once(job, cause):
    with pytest.raises(ValueError, match=cause):
        job()
