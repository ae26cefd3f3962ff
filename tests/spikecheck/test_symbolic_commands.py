import json
import shlex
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
    ("line", "expected"),
    [
        ("cycle(3) --model 'block-model([[.6, .2], [.2, .6]])' --center 2/5 -n 5", {"variance": "492/3125"}),
        ("cycle(3) --model 'BlockModel([[.6, .2], [.2, .6]])' -n 5", {"null_mean": "16/25"}),
        ("cycle(3) --model 'block-model([[1, 0], [0, 1]], sorts=[l, r])' -n 1,3", {"null_mean": "125/128"}),
        ("cycle(3) --model circle(1/2) --center 1/2 --scale 1/2 -n 6", {"variance": "30", "null_variance": "20"}),
        ("cycle(3) --model 'variance-profile(1/2, [[1, 2], [2, 3]])' -n 2,3", {"variance": "1281/8"}),
        ("cycle(3) --model 'spiked([1, 1/2])' -n 5", {"mean": "45/4", "variance": "835/4"}),
        ("cycle(3) --lam 0 --noise rademacher -n 6 --cumulant 4", {"cumulant_4": "320"}),
        ("cycle(3) --model planted-clique --null erdos-renyi(1) -n 4", {"null_mean": "4", "null_variance": "0"}),
        ("cycle(4) --model rectangular --lam 1/2 -n column=4,row=3", {"mean": "9/8", "variance": "225/4"}),
        ("--edges a-b,a-b --sorts a=row,b=column --model rectangular(0) -n 3,4", {"size": "12", "variance": "24"}),
        ("--edges a-b --channels 0,1 --model 'correlated-graphs(1/2, r)' --center 1/2 -n 2", {"mean": "r/4"}),
        ("nonbacktracking-walk(4) --model 'spiked(0, noise=student-t(5))' -n 5", {"second_moment": "57"}),
        ("closed-walk(2) --lam 0 --noise 3=0,4=m -n 2", {"mean": "2", "second_moment": "4*m"}),
        ("walk(2) --model 'block-model([[.6, .2], [.2, .6]])' --target x==y -n 6", {"mean": "2/5"}),
        ("walk(2) --prior sparse(1/n) --lam 1 -n 10", {"second_moment": "160"}),
        ("walk(2) --prior '{-1: 1/2, 1: 1/2}' --noise gaussian --lam 1 -n 10", {"mean": "8"}),
    ],
)
def test_moments_in_models(cli, line, expected):
    printed = json.loads(cli("moments", *shlex.split(line), "--json").out)["moments"]
    assert {name: printed[name]["exact"] for name in expected} == expected


def test_shapes_in_a_model_add_up_to_the_second_moment(cli):
    rows = json.loads(cli("shapes", "cycle(4)", "--model", "rectangular(1/2)", "--n", "3,4", "--json").out)["shapes"]
    total = sum(Fraction(row["count"]["exact"]) * Fraction(row["moment"]["exact"]) for row in rows)
    assert total == Fraction(225, 4) + Fraction(9, 8) ** 2


@pytest.mark.parametrize(
    ("line", "table", "name", "expected"),
    [
        ("planted-clique(1/2) -d 3 -n 5", "advantage", "squared_advantage", "1357/512"),
        ("'planted-subgraph(1/2, q=1/2, p=1/4)' -d 3 -n 5", "advantage", "squared_advantage", "5923/4608"),
        ("'spiked(1/2, sparse(1/4))' -d 4 -n 4", "advantage", "squared_advantage", "1743/1024"),
        ("wishart(1/2) -d 4 -n 2,3", "advantage", "squared_advantage", "475/432"),
        ("'spiked(1, bernoulli(1/2))' -d 1 -n 4 --estimate x", "estimator", "explained", "125/437"),
    ],
)
def test_advantage_and_its_shares(cli, line, table, name, expected):
    printed = json.loads(cli("advantage", *shlex.split(line), "--json").out)
    assert printed[table][name]["exact"] == expected
    assert sum(Fraction(row["share"]["exact"]) for row in printed["terms"]) == Fraction(expected)


def test_symbolic_exponents_give_regions_and_a_plot(cli, tmp_path):
    words = "advantage", "planted-clique(n^-a)", "--degree", 2
    printed = json.loads(cli(*words, "--json", "--plot", "new/regions.png").out)
    assert [(row["region"], row["dominant"]) for row in printed["regions"]] == [
        (["a > 0", "a < 1/2"], ["2 × edge"]),
        (["a > 1/2"], ["constant"]),
    ]
    assert (tmp_path / "new/regions.png").read_bytes().startswith(b"\x89PNG")
    assert "a = 1/2" in cli(*words).out and r"2 $\times$ edge" in cli(*words, "--latex").out
    assert "equal copies" in cli("shapes", "cycle(3)", "--lam", "n^-b", "--dominant", "variance").out
    printed = json.loads(cli("moments", "walk(2)", "--lam", "n^-b", "--leading", "--where", "b > 1/4", "--json").out)
    assert printed["exponents"]["correlation_exponent"]["exact"] == "1/2 - 2*b"


def test_latex_as_a_sum_over_overlaps(cli):
    out = cli("moments", "cycle(3)", "--model", "planted-clique", "--center", "1/2", "--scale", "1/2", "--overlaps").out
    assert r"\frac{\rho^{4}}{2} (n)_{4} + \frac{1}{6} (n)_{3}" in out
    assert "(d)_{3}" in cli("moments", "cycle(3)", "--n", "d", "--latex").out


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
        (["moments", "cycle(3)", "--model", "clique"], "unknown model"),
        (["moments", "cycle(3)", "--model", "planted-clique(2)"], "cannot exist"),
        (["moments", "cycle(3)", "--model", "erdos-renyi(p, 2, 3)"], "takes p, order"),
        (["moments", "cycle(3)", "--model", "spiked(open('made', 'w'))"], "cannot read"),
        (["moments", "cycle(3)", "--model", "block-model"], "needs B"),
        (["moments", "cycle(3)", "--model", "block-model([[p, q], [q, p])"], "brackets"),
        (["moments", "cycle(3)", "--model", "spiked(1)", "--lam", 2], "at most once"),
        (["moments", "cycle(3)", "--model", "circle", "--x", "1,1,1"], "--x goes only"),
        (["moments", "cycle(3)", "--channels", "0,1"], "two graphs"),
        (["moments", "cycle(3)", "--n", "3,4"], "one size"),
        (["moments", "cycle(3)", "--sorts", "a=row"], "--edges"),
        (["moments", "cycle(3)", "--target", "x"], "0 roots"),
        (["moments", "cycle(3)", "--prior", "{0: 1/2, 1: 1/3}"], "sum to"),
        (["advantage", "planted-clique", "-d", 1, "--null", "wishart"], "same sorts"),
        (["advantage", "planted-clique", "-d", 1, "--plot", "a.png"], "symbol in an exponent"),
        (["advantage", "planted-clique(n^-a)", "-d", 1, "--plot", "a.txt"], ".png"),
        (["advantage", "planted-clique(n^-a)", "-d", 1, "--where", "c > 0"], "no exponent"),
        (["advantage", "planted-clique(n^-a)", "-d", 1, "--where", "a"], "cannot read"),
        (["shapes", "walk(8)"], "--counts"),
        (["shapes", "walk(30)"], "free vertices"),
    ],
)
def test_bad_input_exits_with_one_message(cli, tmp_path, words, message):
    done = cli(*words)
    assert (done.status, done.out) == (2, "") and message in done.err
    assert not list(tmp_path.iterdir())
