import json
from fractions import Fraction

import pytest
import sympy as sp

import verify
from estimators import Family, cycle, tensor_recovery, walk

n, snr, Gamma = sp.symbols("n snr Gamma")


@pytest.mark.parametrize(
    ("words", "family", "options"),
    [
        (["walk", "--length", 3], walk(3), {}),
        (["cycle(4)", "--prior", "4=Gamma", "--snr", "snr"], cycle(4), {"prior": {4: Gamma}, "lam": snr / sp.sqrt(n)}),
        (
            ["tensor-recovery", "--length", 3, "--n", "1e12", "--lam", "1.5*n^(-3/4)", "--projected"],
            tensor_recovery(3, 3),
            {"n": 10**12, "lam": Fraction(3, 2 * 10**9), "projected": True},
        ),
        (
            ["--edges", "i-a, a-j", "--roots", "i,j", "--x", "2:3,1:n-3", "--at", "0,3", "--colored"],
            walk(2),
            {"x": {2: 3, 1: n - 3}, "at": (0, 3), "colored": True},
        ),
        (
            ["--edges", "(0,1),(1,0)", "--ordered", "--model", "binary", "--x", "1,0,1,1", "--snr", 1],
            Family([(0, 1), (1, 0)], ordered=True),
            {"model": "binary", "x": [1, 0, 1, 1], "lam": Fraction(1, 2)},
        ),
    ],
)
def test_moments_prints_what_the_library_computes(cli, words, family, options):
    printed = json.loads(cli("moments", *words, "--json").out)["moments"]
    for name in ("mean", "second_moment", "variance", "correlation"):
        assert printed[name]["exact"] == str(getattr(verify, name)(family, **options))


def test_long_exact_values_are_whole_in_json_and_rounded_in_a_table(cli):
    words = "moments", "walk(130)", "--n", "1e12", "--snr", "1.234567"
    printed = json.loads(cli(*words, "--json").out)["moments"]
    assert len(printed["second_moment"]["exact"]) > 5000 and printed["second_moment"]["float"] is None
    assert printed["correlation"]["float"] == pytest.approx(1 - 1.234567**-2)
    assert "about 0.3438" in cli(*words).out


def test_latex_states_its_normalization(cli):
    out = cli("moments", "--edges", "a_1-b%,b%-c,c-a_1", "--latex").out
    assert r"\frac{\lambda^{3} (n)_{3}}{6}" in out and "once a copy" in out and "(a)_k" in out and r"b\%" in out


def test_leading_terms(cli):
    printed = json.loads(cli("moments", "cycle(3)", "--snr", "snr", "--leading", "--format", "json").out)["moments"]
    assert printed["variance"]["exact"] == "n**3/6"


def test_shapes_lists_counts_and_selects(cli):
    rows = json.loads(cli("shapes", "walk(3)", "--n", 5, "--lam", 1, "--json").out)["shapes"]
    total = sum(row["count"]["float"] * row["moment"]["float"] for row in rows)
    assert total == float(verify.second_moment(walk(3), n=5, lam=1))
    counts = json.loads(cli("shapes", "walk(20)", "--counts", "--json").out)["counts"]
    assert {(c["shared_edges"], c["shared_vertices"]): c["shapes"] for c in counts} == verify.shape_counts(walk(20))
    assert cli("shapes", "cycle(3)", "--snr", 2, "--dominant", "variance").out.count("0-1 0-2 1-2") == 2
    assert cli("shapes", "walk(3)", "--latex").out.count(r"\\") == 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["moments"], "name a family"),
        (["moments", "walk"], "--length"),
        (["moments", "tree(3)"], "unknown family"),
        (["moments", "walk(3)", "--width", 2], "takes length"),
        (["moments", "walk(3)", "--roots", "a"], "--edges"),
        (["moments", "walk(100000000)"], "beyond"),
        (["moments", "--edges", "a-b,b-"], "cannot read"),
        (["moments", "--edges", "a-b", "--roots", "c"], "no edge"),
        (["moments", "walk(3)", "--lam", "open('made', 'w')"], "cannot read"),
        (["moments", "walk(3)", "--lam", "9^9^9"], "too large"),
        (["moments", "walk(3)", "--lam", "1/0"], "finite"),
        (["moments", "walk(3)", "--lam", 1, "--snr", 1], "not both"),
        (["moments", "walk(3)", "--prior", "student-t(3)"], "infinite"),
        (["moments", "walk(3)", "--prior", "four=3"], "cannot read"),
        (["moments", "walk(3)", "--n", 9, "--leading"], "symbol"),
        (["moments", "walk(3)", "--json", "--latex"], "one format"),
        (["shapes", "walk(8)"], "--counts"),
        (["shapes", "walk(30)"], "free vertices"),
    ],
)
def test_bad_input_exits_with_one_message(cli, tmp_path, words, message):
    done = cli(*words)
    assert (done.status, done.out) == (2, "") and message in done.err
    assert not list(tmp_path.iterdir())
