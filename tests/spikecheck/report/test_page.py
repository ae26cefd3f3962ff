"""The page as text, and the letter. The browser's view is in test_browser.py."""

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
from markdown_it import MarkdownIt

from spikecheck.report import errata_latex, errata_markdown, render, tex
from spikecheck.report.findings import Findings
from spikecheck.report.graph import drawing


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
        ({}, "Yes, with corrections", "need 1 substantive correction (1 in the statement of a claim"),
        ({"bound": CLEAN}, "Consistent", "It is asymptotic"),
        (
            {"bound": CLEAN, "theorem": {"asymptotic": False, "verdict": "holds"}},
            "Yes, on the ranges",
            "Each check passes",
        ),
        ({"bound": CLEAN, "theorem": {"verdict": "corrected"}}, "Yes, with corrections", "needs correcting in 1 of 1"),
        ({"theorem": {"verdict": "failed"}}, "Not shown", "1 of 1, a check failed"),
        ({"count": {"verdict": "failed"}}, "In doubt", "1 claim that failed"),
        ({"count": {"verdict": "unchecked"}}, "Undecided", "1 undecided claim"),
        ({"theorem": {"verdict": "inconclusive"}}, "Undecided", "1 of 1"),
        ({"bound": None}, "Consistent", "leaves out 1 claim"),
        ({"theorem": {"main": False}, "crash": {}}, "Not shown", "1 of 6, a check failed"),
        ({"bound": CLEAN, "crash": {}}, "Not refuted, but 1 other claim failed.", "No main theorem rests on it."),
    ],
)
def test_the_first_answer_follows_the_verdicts(report_results, edits, headline, detail):
    answer = Findings(changed(report_results, **{"crash": None} | edits)).standing()
    assert answer.headline.startswith(headline)
    assert detail in answer.detail


def test_a_page_with_a_failure_gives_no_all_clear(report_results):
    page = text_of(render(changed(report_results, count=CLEAN, bound=CLEAN)))
    assert "Consistent with every check" not in page and "No erratum was found" not in page
    assert page.index("Counterexample") < page.index("Does theorem stand?")


def test_the_first_screen_counts_controls_apart_and_defines_its_verdicts(report_results):
    page = text_of(render(changed(report_results, bound=None, crash=None, theorem=None)))
    assert "3 claims · 2 checks · 1 control" in page
    assert page.index("1 holds passed on a stated range") < page.index("stand?")
    assert "snr" not in page


def test_a_claim_shows_what_a_referee_needs(report_results):
    page = text_of(render(report_results))
    for expected in (
        "Section 2",
        "Counted one by one.",
        "45 cases; n from 5 to 49",
        "At n = 49, the value is 2162, and the bound is 2401.",
        "At n = 5, one side is 6, but the other is 1.",
        "exact 0.5",
        "wrong variant 0.25",
        "spikecheck verify count --seed 0 --profile quick",
        "--set n=5,6",
        "def count(",
        "def wrong_count(",
        "ZeroDivisionError",
        "1 failed claim, 1 substantive point and 1 typo.",
        "Does theorem stand?",
        "main theorems involve 1 of the substantive points",
        "finite support",
        "confirm each erratum against the PDF",
    ):
        assert expected in page
    assert page.endswith("What is only cited.")


def test_a_users_own_claims_get_no_word_of_the_sources(report_results):
    page = text_of(render({**report_results, "claims_file": "my claims.py", "not_covered": [], "sources": []}))
    assert "--claims 'my claims.py'" in page
    assert not re.search("PDF|Atlas|paper|slides|Ding|Wein|Definition", page)


def test_the_page_holds_shared_support_once(report_results):
    shared = {"name": "helper", "support": "text.support", "docstring": "a < b.\n\nMore.", "source": "helper = 1\n"}
    formulas = [*report_results["formulas"], shared]
    uses = {"formulas": [formulas.index(shared)]}
    page = render(changed(report_results, count=uses, bound=uses) | {"formulas": formulas})
    assert page.count("helper = ") == page.count('id="support:1"') == 1
    assert page.count('<a href="#support:1"><code>helper</code></a> a &lt; b.</li>') == 2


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
    picture, alone = drawing(Findings(report_results | {"claims": claims}), claims)
    tree = ElementTree.fromstring(picture)
    boxes = {a.get("data-node"): [float(a[1].get(key)) for key in ("x", "y", "width")] for a in tree.iter("a")}
    assert len(boxes) + len(alone) == 30
    assert all(a[0] != b[0] or abs(a[1] - b[1]) > 26 for a, b in combinations(boxes.values(), 2))
    for arrow in tree.iter("path"):
        used, user = arrow.get("data-from"), arrow.get("data-to")
        assert used in claims[int(user[1:])]["depends"]
        assert boxes[used][0] + boxes[used][2] < boxes[user][0]


def test_the_markdown_letter(report_results):
    letter = errata_markdown(report_results)
    assert letter.index("## Substantive points") < letter.index("### 1.") < letter.index("## Typos")
    assert r"$(n-2)!/(n-\ell+1)!$" in letter
    assert "At n = 5, one side is 6, but the other is 1." in letter
    assert not re.search("<(img|script|a|em)", MarkdownIt().render(letter))


def test_a_letter_without_errata_says_so(report_results):
    results = changed(report_results, count=CLEAN, bound=CLEAN, crash=None)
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


def test_a_counterexample_to_a_whole_statement_is_called_a_refutation(report_results):
    (theorem,) = (claim for claim in report_results["claims"] if claim["id"] == "theorem")
    failure = theorem["evidence"][-1] | {"kind": "proof", "covers": "whole", "status": "failed", "passed": False}
    refuted = theorem | {"verdict": "failed", "evidence": [failure]}
    assert "Refuted." in render(report_results | {"claims": [refuted]})
