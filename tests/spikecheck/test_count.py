"""`spikecheck count`, against networkx and against every graph on four nodes."""

import json
from fractions import Fraction
from itertools import combinations, product
from math import prod

import networkx as nx
import pandas as pd
import pytest


def test_counts_in_a_weighted_graph_are_those_of_networkx(cli):
    G = nx.karate_club_graph()
    nx.write_weighted_edgelist(G, "club.txt")
    run = cli(
        "count", "club.txt", "triangle", "cycle(4)", "clique(4)", "star(2)", "--root", 0, "--out", "x.csv", "--json"
    )
    squares = sum(len(cycle) == 4 for cycle in nx.simple_cycles(G, length_bound=4))
    cliques = sum(len(clique) == 4 for clique in nx.enumerate_all_cliques(G))
    wedges = sum(d * (d - 1) // 2 for _, d in G.degree)
    assert [int(count["count"]) for count in json.loads(run.out)["counts"]] == [45, squares, cliques, wedges]
    assert pd.read_csv("x.csv", index_col="label").triangle.to_dict() == nx.triangles(G)
    assert "45" in cli("count", "club.txt").out.splitlines()[-1].split()


@pytest.mark.parametrize("options", [[], ["--centered"], ["--centered", "--null", "erdos-renyi(1/n)"]], ids=str)
def test_the_moments_are_those_over_all_graphs(options, cli):
    edges = [(0, 1), (1, 2), (0, 2)]
    nx.write_edgelist(nx.Graph(edges), "g.edges", data=False)
    (found,) = json.loads(cli("count", "g.edges", "triangle", "--nodes", 4, "--json", *options).out)["counts"]

    p, pairs = Fraction(1, 4 if "--null" in options else 2), list(combinations(range(4), 2))
    center = p if options else 0

    def triangles(present):
        return sum(
            prod((pair in present) - center for pair in combinations(three, 2)) for three in combinations(range(4), 3)
        )

    graphs = [{pair for pair, bit in zip(pairs, bits, strict=True) if bit} for bits in product([0, 1], repeat=6)]
    mean, square = (sum(p ** len(g) * (1 - p) ** (6 - len(g)) * triangles(g) ** k for g in graphs) for k in (1, 2))
    assert [Fraction(found[key]) for key in ("count", "mean", "variance")] == [triangles(edges), mean, square - mean**2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["square"], "unknown pattern"),
        (["4-cycle"], "unknown pattern"),
        (["--nodes", str(10**12)], "memory"),
        (["cycle(2)"], "from 3 to"),
        (["a-a"], "two different vertices"),
        (["--null", "erdos-renyi(p)"], "as a number"),
        (["--null", "spiked(1)"], "a model of one graph"),
        (["--nodes", "2"], "the file has 5"),
        (["--root", "0"], "go together"),
        (["--root", "0", "--out", "g.edges"], "g.edges"),
    ],
    ids=str,
)
def test_mistakes_are_named(words, cause, cli):
    nx.write_edgelist(nx.cycle_graph(5), "g.edges", data=False)
    run = cli("count", "g.edges", *words)
    assert run.status == 2 and cause in run.err


def test_header_says_whether_an_edge_list_begins_with_one(cli, tmp_path):
    (tmp_path / "calls.csv").write_text("caller,callee\nann,bob\nbob,cy\ncy,ann\n")
    assert "--header or --no-header" in cli("count", "calls.csv").err
    nodes = [json.loads(cli("count", "calls.csv", flag, "--json").out)["nodes"] for flag in ("--header", "--no-header")]
    assert nodes == [3, 5]
