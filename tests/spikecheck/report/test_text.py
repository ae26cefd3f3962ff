"""Mathematics and code, as the page writes them."""

import re
from html import unescape

import pytest

from spikecheck.report.listing import highlighted
from spikecheck.report.mathml import formula, rich, typeset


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


def test_exponents_in_plain_text_are_raised():
    assert rich("n^(-3/4), 2^(n^(δ + o(1))), a^b, ^2, a^bc") == (
        "n<sup>−3/4</sup>, 2<sup>n<sup>δ + o(1)</sup></sup>, a<sup>b</sup>, ^2, a^bc"
    )


def test_indices_in_plain_text_are_lowered():
    assert rich("k_t, λ_max, x_v², 4^−k, my_file, __init__, a_long") == (
        "k<sub>t</sub>, λ<sub>max</sub>, x<sub>v</sub>², 4<sup>−k</sup>, my_file, __init__, a_long"
    )


def test_the_lone_letters_of_a_title_are_symbols():
    assert typeset("A share of Y's top at λd, in Example A.5, i.i.d. <b>") == (
        "A share of <var>Y</var>&#39;s top at <var>λd</var>, in Example A.5, i.i.d. &lt;b&gt;"
    )


def test_code_is_colored_and_stays_text():
    code = """def f(x2):  # "<b>\n    return r'a\\'#' if x2 else 1e-9, iffy, '"""
    assert highlighted(code) == (
        '<span class="k">def</span> f(x2):  <span class="c"># &#34;&lt;b&gt;</span>\n    <span class="k">return</span> '
        '<span class="t">r&#39;a\\&#39;#&#39;</span> <span class="k">if</span> x2 <span class="k">else</span> '
        '<span class="n">1e-9</span>, iffy, &#39;\n'
    )
