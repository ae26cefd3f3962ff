"""The page as text, its mathematics and plots, and the letter. The browser's view is in test_browser.py."""

import json
import os
import re
import shutil
import subprocess
import sys
from html import unescape
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from markdown_it import MarkdownIt
from PIL import Image

import estimators as est
import verify
from estimators.families.template import Template
from spikecheck.report import charts, errata_latex, errata_markdown, plots, render, sketches, tex, wording
from spikecheck.report.atlas import atlas
from spikecheck.report.curves import curves
from spikecheck.report.findings import Findings
from spikecheck.report.graph import drawing
from spikecheck.report.mathml import formula, rich
from spikecheck.report.scales import Scale
from verify.harness import Figure, Panel, Series
from verify.harness.plain import plain


def changed(results, **edits):
    """A copy of the results with some fields of some claims replaced; None drops the claim."""
    claims = [{**c, **edits.get(c["id"], {})} for c in results["claims"] if edits.get(c["id"], {}) is not None]
    return {**results, "claims": claims}


def text_of(page):
    return " ".join(unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


CLEAN = {"verdict": "holds", "errata": []}


@pytest.mark.parametrize(
    ("edits", "headline", "detail"),
    [
        ({}, "With corrections", "The proofs need 1 substantive correction."),
        ({"bound": CLEAN}, "Consistent", "It is asymptotic"),
        ({"bound": CLEAN, "theorem": {"asymptotic": False, "verdict": "holds"}}, "Yes", "Every check passes"),
        ({"bound": CLEAN, "theorem": {"verdict": "corrected"}}, "With corrections", "needs correcting in 1 of 1"),
        ({"theorem": {"verdict": "failed"}}, "Not shown", "1 of 1, a check failed"),
        ({"count": {"verdict": "failed"}}, "In doubt", "1 claim that failed"),
        ({"count": {"verdict": "unchecked"}}, "Undecided", "1 undecided claim"),
        ({"theorem": {"verdict": "inconclusive"}}, "Undecided", "1 of 1"),
        ({"bound": None}, "Consistent", "leaves out 1 claim"),
        ({"theorem": {"main": False}}, "Not shown", "1 of 6, a check failed"),
    ],
)
def test_the_first_answer_follows_the_verdicts(report_results, edits, headline, detail):
    answer = Findings(changed(report_results, **edits)).standing()
    assert answer.headline.startswith(headline)
    assert detail in answer.detail


def test_a_claim_shows_what_a_referee_needs(report_results):
    page = text_of(render(report_results))
    for expected in (
        "Section 2",
        "Counted one by one.",
        "45 cases; n from 5 to 49",
        "2162 ≤ 2401 at n = 49",
        "6 ≠ 1 at n = 5",
        "exact 0.5",
        "wrong variant 0.25",
        "spikecheck verify count --seed 0 --profile quick",
        "--set n=5,6",
        "def count(",
        "ZeroDivisionError",
        "1 substantive point and 1 typo.",
        "finite support",
        "confirm each erratum against the PDF",
    ):
        assert expected in page
    assert page.endswith("What is only cited.")


def test_a_users_own_claims_get_no_word_of_the_sources(report_results):
    page = text_of(render({**report_results, "claims_file": "my claims.py", "not_covered": []}))
    assert "--claims 'my claims.py'" in page
    assert not re.search("PDF|Atlas|paper|slides|Ding|Wein|Definition", page)


def test_the_page_is_the_same_in_every_process(report_results, tmp_path):
    results = {**report_results, "claims_file": "claims.py"}
    (tmp_path / "results.json").write_text(json.dumps(results))
    code = "import json, spikecheck.report as r; page = r.render(json.load(open('results.json')))\n"
    code += "open('page', 'wb').write(page.encode())"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert (tmp_path / "page").read_bytes().decode() == render(results)


def test_the_graph_has_no_overlap_and_its_arrows_run_forward(report_results):
    rng, base = np.random.default_rng(0), report_results["claims"][0]
    claims = [{**base, "id": f"c{k}", "depends": [f"c{j}" for j in rng.integers(k + 1, size=2)]} for k in range(30)]
    claims[0]["depends"] = ["c29", "elsewhere"]
    picture, alone = drawing(Findings({"claims": claims}), claims)
    tree = ElementTree.fromstring(picture)
    boxes = {a.get("data-node"): [float(a[1].get(key)) for key in ("x", "y", "width")] for a in tree.iter("a")}
    assert len(boxes) + len(alone) == 30
    assert all(a[0] != b[0] or abs(a[1] - b[1]) > 26 for a, b in combinations(boxes.values(), 2))
    for arrow in tree.iter("path"):
        used, user = arrow.get("data-from"), arrow.get("data-to")
        assert used in claims[int(user[1:])]["depends"]
        assert boxes[used][0] + boxes[used][2] < boxes[user][0]


@pytest.mark.parametrize(
    "source", [r"\frac{a}", "a}", "{a", "x^1^2", r"\left( x", r"\nosuch x", "x_", r"\begin{cases} a", "5% x"]
)
def test_bad_latex_is_shown_as_its_source(source):
    assert formula(source) == ()
    assert source in unescape(rich(f"before ${source} $ after"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\mathbb E \mathbb R \mathbf{1}", "<mi>𝔼</mi><mi>ℝ</mi><mrow><mn>𝟏</mn>"),
        ("a<b", ">&lt;</mo>"),
        (r"\text{<b>}", "&lt;b&gt;"),
        (r"a \sim b", 'rspace=".28em" stretchy="false">∼<'),
        ("a/b", "<mi>/</mi>"),
        ("-a", "<mi>−</mi>"),
        (r"\binom{n}{k}^2", "</mo></mrow><mn>2</mn></msup>"),
        (r"\begin{aligned} a &= b \end{aligned}", "<mtable"),
    ],
)
def test_mathml(source, expected):
    assert expected in "".join(formula(source))


def test_a_formula_brings_no_link_or_style():
    assert not re.search("href|style=|color", "".join(formula(r"\href{other.html}{x} \color{red} y")))


def test_dollars_that_are_not_mathematics():
    assert rich(r"$5 or $6, and \$x\$") == "$5 or $6, and $x$"


@pytest.mark.parametrize(
    ("left", "relation", "right", "expected"),
    [
        (1.00000001, "<=", 1.0, "1.00000001 > 1"),
        ("-2/27", "=", 0, "−2/27 ≠ 0"),
        ("≈1.50000e+480", ">=", "inf", "≈1.5×10⁴⁸⁰ < ∞"),
        (0.5, "= (to 1e-09)", 1.0, "0.5 ≠ (to 10⁻⁹) 1"),
        (2, "divides", 3, "it is false that 2 divides 3"),
    ],
)
def test_a_counterexample_states_what_is_true(left, relation, right, expected):
    assert wording.outcome({"case": {}, "left": left, "relation": relation, "right": right}) == expected


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [[], [0], [3], [1, 1 + 1e-9], [-5, 7], [1e-300, 1e300], [-1e308, 1e308], [20, 30], [np.nan, 2, 90], [0, 5e-324]],
)
def test_ticks_lie_on_the_axis_and_say_where(values, log):
    scale = Scale.around(np.array(values, dtype=float), log)
    places = [scale.place(tick, 0, 1) for tick, _ in scale.ticks]
    assert 1 <= len(places) <= 10
    assert all(0 <= place <= 1 for place in places)
    assert len(set(places)) == len({label for _, label in scale.ticks}) == len(places)


def figure_of(*series, log=False):
    return plain(Figure("Cost in $ and $", "_caption", [Panel(r"$\bad{$", "x", "y", series, log, log)]))


def test_a_chart_puts_points_where_its_axes_say():
    figure = figure_of(Series("a", [1, 10, 100], [1000, 100, 10]), log=True)
    tree = ElementTree.fromstring(charts.chart(figure["panels"][0], curves(figure)[0]))
    xs = {t.text: float(t.get("x")) for t in tree.iter("text") if t.get("class") is None}
    ys = {t.text: float(t.get("y")) - 3.5 for t in tree.iter("text") if t.get("class") == "end"}
    drawn = [float(v) for v in tree.find("g/path[@class='line']").get("d")[1:].split()]
    assert drawn == pytest.approx([xs["1"], ys["1000"], xs["10"], ys["100"], xs["100"], ys["10"]], abs=0.11)


def test_a_long_line_is_thinned_and_keeps_its_outlier():
    y = np.zeros(50_000)
    y[12_345] = 1
    figure = figure_of(Series("a", range(len(y)), y))
    chart = charts.chart(figure["panels"][0], curves(figure)[0])
    heights = ElementTree.fromstring(chart).find("g/path").get("d").split()[1::2]
    assert len(chart) < 12_000
    assert len(set(heights)) == 2


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".PDF", b"%PDF")])
def test_an_image_has_the_format_of_its_suffix_and_repeats(tmp_path, suffix, start):
    figure = figure_of(Series("_a $", [1, 2, 3], [0, np.inf, 2], [0, 0, 1], [1, 1, 3]), Series("", [], []), log=True)
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        plots.save(figure, path)
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize("count", [1, 20_000])
def test_points_are_visible_however_many(tmp_path, count):
    plots.save(figure_of(Series("", range(count), np.sin(np.arange(count)), points=True)), tmp_path / "a.png")
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), dtype=int).T
    assert 40 < (blue - red > 80).sum() < red.size / 2


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg, \.pdf"):
        plots.save(figure_of(), tmp_path / "a.bmp")


def test_the_atlas_draws_every_shape_with_its_count():
    n = sympy.Symbol("n")
    for length, plates in atlas().pairs.items():
        shapes = list(verify.shapes(est.walk(length)))
        assert len({plate.drawing for plate in plates}) == len(shapes)
        assert sorted(p.facts["Pairs"] for p in plates) == sorted(f"${verify.latex(s.count(n))}$" for s in shapes)
    assert 'class="tex"' not in "".join(rich(text) for plate in atlas().templates for text in plate.facts.values())


@pytest.mark.parametrize(
    "family",
    [est.tensor_recovery(3, 3), est.tensor_recovery(4, 2), est.tensor_recovery(3, 2, 3), est.tensor_detection(3, 3)],
)
def test_a_drawn_template_belongs_to_its_family(family):
    layers = family.layers
    blocks = [
        (edge[: layers.blocks[s]], edge[layers.blocks[s] :])
        for (s, _), layer in zip(layers.joins, sketches.layered_edges(layers), strict=True)
        for edge in layer
    ]
    assert Template.of(blocks, family.vertices, family.roots) in dict(family.factored)


def test_the_markdown_letter(report_results):
    letter = errata_markdown(report_results)
    assert letter.index("## Substantive points") < letter.index("### 1.") < letter.index("## Typos")
    assert r"$(n-2)!/(n-\ell+1)!$" in letter
    assert "6 ≠ 1 at n = 5" in letter
    assert not re.search("<(img|script|a|em)", MarkdownIt().render(letter))


def test_a_letter_without_errata_says_so(report_results):
    results = changed(report_results, count=CLEAN, bound=CLEAN)
    assert "No erratum was found." in errata_markdown(results)
    assert "No erratum was found." in errata_latex(results)


def test_an_erratum_that_was_not_confirmed_is_marked(report_results):
    erratum = report_results["claims"][0]["errata"][0]
    results = changed(report_results, count={"errata": [{**erratum, "repair": erratum["refutation"]}]})
    for write in (render, errata_markdown, errata_latex):
        assert "not confirmed" in write(results).lower()
        assert "not confirmed" not in write(report_results).lower()


@pytest.mark.parametrize("source", [r"\input{other}", r"\def\a{b}", "a & b", "^^5cinput", "a # b", r"\text{\input x}"])
def test_latex_runs_only_known_commands(source):
    assert tex.prose(f"${source}$") == rf"\texttt{{{tex.literal(source)}}}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_letter_compiles(report_results, tmp_path):
    formulas = [rf"a \{name} b" for name in tex.SYMBOLS]
    formulas += [
        r"\text{a_b 5% λ}",
        "λ_é ≤ ℓ²",
        r"\begin{cases} a & b \\ c & d \end{cases}",
        r"\frac{a}",
        "x_",
        "a\n\nb",
    ]
    formulas += [r"\left( a \right.", r"\hat", r"\big a", r"{\left( a} \right)", r"\sqrt", "a'^2'", r"\mathbb{E}_x^2"]
    text = " ".join(f"${source}$" for source in formulas) + "".join(
        map(chr, [*range(1, 0x500), *range(0x2000, 0x2300)])
    )
    erratum = report_results["claims"][0]["errata"][0]
    results = changed(report_results, count={"errata": [erratum, {**erratum, "printed": text, "effect": "[a] $$x$$"}]})
    (tmp_path / "errata.tex").write_text(errata_latex(results), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "errata.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


def test_exponents_in_plain_text_are_raised():
    assert rich("n^(-3/4), 2^(n^(δ + o(1))), a^b, ^2, a^bc") == (
        "n<sup>−3/4</sup>, 2<sup>n<sup>δ + o(1)</sup></sup>, a<sup>b</sup>, ^2, a^bc"
    )
