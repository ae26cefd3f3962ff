"""A small graph is searched with dense matrices and without numba, and gives what the sparse route does."""

import subprocess
import sys
from fractions import Fraction
from itertools import islice, pairwise, product
from math import prod

import networkx as nx
import numpy as np
import pytest

import estimators as est
from estimators.data import graphs
from estimators.nonbacktracking.messages import SmallMatrix, walk_sums


@pytest.mark.parametrize("wild", [1.0, 1e40])
def test_walks_are_those_of_the_definition(wild):
    rng = np.random.default_rng(0)
    Y, v = rng.random((4, 4)), rng.random(4)
    Y[0, 1] *= wild
    Y += Y.T
    np.fill_diagonal(Y, np.nan)
    for length, (z, exponent) in enumerate(islice(walk_sums(Y.view(SmallMatrix), v), 5), 1):
        exact = [Fraction(0)] * 4
        for walk in product(range(4), repeat=length + 1):
            if all(walk[t] not in walk[t + 1 : t + 3] for t in range(length)):
                exact[walk[-1]] += Fraction(v[walk[0]]) * prod(Fraction(Y[step]) for step in pairwise(walk))
        np.testing.assert_allclose(np.ldexp(z, exponent), np.array(exact, dtype=float), rtol=1e-13)


@pytest.mark.parametrize("edges", [20, 45, 200])
def test_components_are_those_of_networkx(edges):
    G = nx.disjoint_union(nx.gnm_random_graph(50, edges, seed=edges), nx.path_graph(70))
    component = graphs._components(np.transpose(G.edges), len(G))
    found = {frozenset(np.flatnonzero(component == number).tolist()) for number in component}
    assert found == set(map(frozenset, nx.connected_components(G)))


@pytest.mark.parametrize("weights", [(1, 1), (5, 0.1), (1, -1)])
def test_the_dense_route_agrees_with_the_sparse_one(monkeypatch, weights):
    G = nx.planted_partition_graph(2, 25, 0.4, 0.1, seed=1)
    nx.set_edge_attributes(G, {(a, b): weights[a // 25 != b // 25] for a, b in G.edges}, "weight")
    dense = est.recover(G, rng=0)
    monkeypatch.setattr(graphs, "_FEW_NODES", 0)
    sparse = est.recover(G, rng=0)
    assert dense.method == sparse.method
    np.testing.assert_allclose(dense.vector, sparse.vector, atol=1e-4)  # both work in single precision
    assert dense.diagnostics["z"] == pytest.approx(sparse.diagnostics["z"], rel=1e-4)


def test_small_graphs_do_not_load_numba():
    code = """
import sys, networkx as nx, estimators as est
for G in nx.karate_club_graph(), nx.complete_graph(6), nx.petersen_graph():  # the last two fall back on short walks
    est.recover(G, rng=0)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
