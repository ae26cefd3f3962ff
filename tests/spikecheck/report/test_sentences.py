"""Values, counterexamples and errata read as mathematics and words, and not as the output of a test."""

import ast
import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis.strategies import integers

import proofs_checks
from spikecheck.report import errata_latex, errata_markdown, render
from spikecheck.report.quantities import case, span, value
from spikecheck.report.sentences import extent, outcome, title
from verify import harness as h
from verify import prove
from verify.harness.plain import plain

REFERENCE = Path(__file__).parents[3] / "reports" / "reference" / "results.json"
LEFTOVERS = {
    "a long number": r"\d{13}",
    "a float as Python prints it": r"\d[eE][-+]\d",
    "an operator of Python": r"\*\*|\w\*\w|<=|>=|\bsqrt\(",
    "an object": r"\b[A-Z][a-z]+\w*\(\w+=|\b[A-Z][a-z]+[A-Z]\w*\(|Fraction\(",
    "a list": r"\[\[|\[\]|\[[−\d./]+, [−\d./]+,",
    "an array by its shape": r"array of shape",
    "a name of Python": r"\b(lam|lambda|ell|inf|nan)\b|[^\W_]_[^\W_]|= (None|True|False)",
    "a noise as the command takes it": r"student-t|\bpareto|example-A\.\d\(",
    "a caret": r"\^",
    "a bare comparison": r"(Rejected|Counterexample) [−≈\d]|the sequence does not|is estimated, which",
}


def leftovers(page):
    """What the visible text of a page has of each kind, outside code, commands and the facts about the run."""
    page = re.sub(r"<(script|style|pre|code)\b.*?</\1>", " ", page, flags=re.DOTALL)
    page = re.sub(
        r'<section id="section:(run|support)".*?</section>|<details class="support">.*?</details>',
        " ",
        page,
        flags=re.DOTALL,
    )
    text = unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?var>", "", page)))
    text = " ".join(text.split())
    found = {
        kind: [text[max(m.start() - 40, 0) : m.end() + 20] for m in re.finditer(pattern, text)]
        for kind, pattern in LEFTOVERS.items()
    }
    return {kind: places[:5] for kind, places in found.items() if places}


def test_the_reference_page_has_no_leftovers():
    assert leftovers(render(json.loads(REFERENCE.read_text(encoding="utf-8")))) == {}


def test_each_kind_of_leftover_is_found():
    raw = "Rejected 0 12345678901234 1e-09 48*lam**3 RawLaw(atoms=[[0]]) an array of shape student-t n^2"
    assert leftovers(f"<p>{raw}</p>").keys() == LEFTOVERS.keys()
    assert leftovers(f"<pre>{raw}</pre>") == {}


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("48*lam**3", "$48 λ^{3}$"),
        ("-(n_row - 1)**(-2)/(2*lambda)", "$-(n_{row} - 1)^{-2} / (2 λ)$"),
        ("a - (b + c)*sqrt(2)", r"$a - (b + c) \sqrt{2}$"),
        ("123456789012345*x0", r"$1.235\ldots \times 10^{14} x_{0}$"),
        (" + ".join(["n*lam"] * 50), "a long formula in n, λ"),
        ("≈2.19999993422000092952199174395E+231", "≈2.2×10²³¹"),
        ("≈1.00000000000000000000000000000E+999999", "10⁹⁹⁹⁹⁹⁹"),
        ("FiniteLaw([-1/3, 2/3], [2/3, 1/3])", "values (−1/3, 2/3) with probabilities (2/3, 1/3)"),
        ("MyLaw(tail_index=Fraction(5, 2))", "my law (tail index = 5/2)"),
        ([[k] * 8 for k in range(8)], "an 8 × 8 matrix"),
        (list(range(20)), "(0, 1, 2, …, 19) with 20 entries"),
        ("log-normal(0.4)", "log-normal(0.4)"),
        ("yes/no", "yes/no"),
        ("costs $5", r"costs \$5"),
        ("(" * 500 + "n*2", "(" * 500 + "n*2"),
    ],
    ids=lambda item: str(item)[:20],
)
def test_a_value(stored, expected):
    assert value(stored) == expected


def test_stored_text_is_not_evaluated(tmp_path):
    made = tmp_path / "made"
    for text in f"2*open({str(made)!r}, 'w')", f"Path({str(made)!r}).touch()":
        value(text)
    assert not made.exists()
    assert value("9**9**9**9") == "$9^{9^{9^{9}}}$"


def test_names_and_ranges():
    assert case({"lam": "1/2", "first_in_S": 0, "balanced": False}) == "λ = 1/2, first in S = 0, not balanced"
    assert span("lam from 1e-09 to 2; balanced = True, False") == "λ from 10⁻⁹ to 2; balanced or not"
    assert title({"title": "d/(n - 1) under pareto(2.1), $a - 1$"}) == "d/(n − 1) under Pareto(2.1), $a - 1$"


def said(comparison, *sides):
    found = h.exhaustive("", [{"n": 16}], lambda n: comparison)
    return outcome((found.with_sides(*sides) if sides else found).counterexample)


LAM = sympy.Symbol("lam")
ONE_ENTRY = np.zeros((150, 150))
ONE_ENTRY[3, 7], ONE_ENTRY[0, 0] = -2.5, 1


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (h.at_most(1400, 500), "the mean is 2.8 times the bound: 1400 against 500"),
        (h.at_least(0.1, 0.4), "the mean is only 0.25 times the bound: 0.1 against 0.4"),
        (h.at_most(1.00000001, 1.0), "the mean is 1.00000001, which is above the bound, 1"),
        (h.at_least(-4, -2), "the mean is −4, which is below the bound, −2"),
        (h.equal(10**20 + 3, 10**20), "the mean is 10²⁰, but the bound is 10²⁰ (they differ by 3)"),
        (
            h.equal([[1, 5], [9, 0]], [[0, 5], [2, 0]]),
            "the mean and the bound differ most in entry (1, 0) (counting from 0), by 7: 9 against 2",
        ),
        (
            h.close(ONE_ENTRY, 0 * ONE_ENTRY),
            "the mean and the bound differ most in entry (3, 7) (counting from 0), by 2.5: −2.5 against 0",
        ),
        (h.equal(LAM**3, LAM**2), "the mean is $λ^{3}$, but the bound is $λ^{2}$; with λ = 2 these are 8 and 4"),
        (h.Comparison(False, 2, "divides", 3), "it is false that 2 divides 3"),
    ],
)
def test_a_counterexample_is_a_true_sentence(comparison, expected):
    assert said(comparison, "the mean", "the bound") == f"At n = 16, {expected}."


@pytest.mark.parametrize(
    ("terms", "goal", "expected"),
    [
        ([2, 3, 4], {"to": 1, "within": 1}, "4, while the claimed limit is 1"),
        ([1, 1, 1.5], {"to": 1, "within": 1}, "1.5, but on the way it moves away from the claimed limit, 1"),
        ([1, 2, 3], {"to": np.inf, "beyond": 9}, "3, where it should have grown past 9"),
        ([10, 30, 20], {"to": np.inf, "beyond": 9}, "20, and it is not growing steadily"),
    ],
)
def test_a_limit_says_how_it_fails(terms, goal, expected):
    found = h.limit("", terms.__getitem__, [0, 1, 2], **goal)
    assert outcome(found.counterexample) == f"At n = 2, the value is {expected}."


def test_a_sampled_control_says_what_was_wrong():
    found = h.control(h.mean_above("", np.zeros(20), 0.5, called="the rate of recovery"))
    assert outcome(found.counterexample) == (
        "It needs the rate of recovery to be above 0.5, but 20 samples give 0, which is too low to be chance."
    )


def test_each_check_gives_its_range():
    lists = h.exhaustive("", h.grid(x=[(1, 2), (1, 2, 3)], law=[{0: 1}, {1: 1}]), lambda x, law: True)
    assert extent(plain(lists)) == "4 cases; x: lists of 2 to 3 entries; law: 2 choices"
    fuzzed = h.fuzz("", lambda k: True, rng=np.random.default_rng(0), examples=20, k=integers(1, 5))
    assert extent(plain(fuzzed)) == "5 cases; k from 1 to 5"
    sampled = h.sampled_mean("", np.ones, exact=1, variance=1, wrong=9, variant="", at={"n": 5, "lam": 2})
    assert [extent(plain(test)).partition("; ")[2] for test in sampled] == ["n = 5; λ = 2"] * 2


def test_a_word_in_a_proved_relation_is_no_product():
    left = sympy.Symbol("left", positive=True)
    found, _ = h.proof("", prove((left + 1) ** 2 > 1), scope="all", wrong=prove(left > 1), variant="")
    assert r"\left({\,\text{left}\,} + 1\right)" in found.statement


def test_an_erratum_names_its_claim_and_symbols_wherever_it_is_shown(report_results):
    [claim] = [claim for claim in report_results["claims"] if claim["id"] == "count"]
    erratum = {**claim["errata"][0], "symbols": "Walks have some length.", "location": "Page 3"}
    results = {**report_results, "claims": [{**claim, "title": "Counting", "errata": [erratum]}]}
    for text, times in (render(results), 2), (errata_markdown(results), 1), (errata_latex(results), 1):
        assert text.count("Page 3 (checked with Counting)") == text.count("Walks have some length.") == times


def test_every_built_in_erratum_has_symbols_and_sides():
    texts = [file.read_text(encoding="utf-8") for file in Path(proofs_checks.__file__).parent.rglob("*.py")]
    nodes = [node for text in texts if " erratum(" in text for node in ast.walk(ast.parse(text))]
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "erratum"]
    assert calls
    assert [ast.unparse(call) for call in calls if not {"symbols", "sides"} <= {k.arg for k in call.keywords}] == []


@pytest.mark.parametrize("sides", ["ab", ("one",), ("one", ""), ("one", 2)])
def test_sides_are_two_names(sides):
    wrong = h.symbolic("", 1, 2)
    with pytest.raises(ValueError, match="sides"):
        h.erratum("proof", "typo", printed="", corrected="", effect="", refutation=wrong, repair=wrong, sides=sides)
