"""Every printed form is read back, and must equal the expression."""

import re
import shutil
import subprocess
from functools import cache

import pytest
import sympy
from sympy.parsing.sympy_parser import implicit_multiplication, parse_expr, standard_transformations

import estimators as est
import verify

SYMBOLS = sympy.symbols("n N m a b lam rho m4 m6 n_row n_column")
n, N, m, a, b, lam, rho, m4, m6, n_row, n_column = SYMBOLS


def trace_of_sixth_power():
    return verify.mean(est.closed_walk(6), model=est.Spiked(0, noise={3: 0, 4: m4, 6: m6}))


RESULTS = {
    "trace": trace_of_sixth_power,
    "rooted": lambda: verify.second_moment(est.walk(3)),
    "sorts": lambda: verify.variance(est.cycle(4), model=est.Rectangular(lam)),
    "sparse": lambda: verify.variance(est.cycle(3), model=est.ErdosRenyi(a / n)),
    "sparse, with numbers": lambda: verify.variance(est.cycle(3), model=est.ErdosRenyi(3 / n)),
    "root of n": lambda: verify.second_moment(est.cycle(3), lam=a / sympy.sqrt(n)),
    "power of n": lambda: verify.second_moment(est.cycle(3), lam=n**-b),
    "correlation": lambda: verify.correlation(est.walk(3)),
    "square root": lambda: verify.mean(est.cycle(3)) / sympy.sqrt(verify.variance(est.cycle(3))),
    "over a count": lambda: verify.variance(est.cycle(3)) / verify.size(est.cycle(4)) ** 2,
    "signs": lambda: -n * (n - 1) * (a + b) / 2 - 3 * (a + 1) * n - (a + b) + n**3 * rho * (rho - 1) / (1 - b),
    "surds": lambda: sympy.sqrt(2) * n**2 - sympy.binomial(n, 3) * 2 ** (a + 1) + 7,
    "no size": lambda: (a + b) ** 2 / 3,
}


@cache
def result(name):
    return RESULTS[name]()


def read(formula):
    """The value of some LaTeX, by rewriting it as Python from the innermost braces outward."""
    text = re.sub(r"\\(begin|end)\{aligned\}|\\\\|&|\\quad \{\}|\\left|\\right|\\big[lr]|\n", " ", formula)
    text = re.sub(r"n_\{\\mathrm\{(\w+)\}\}", r"n_\1", text)
    text = re.sub(r"m_\{(\d)\}", r"m\1", text)
    text = re.sub(r"\(([^()]+)\)_\{(\d+)\}", r" ff(\1, \2)", text)
    for command, meaning in {r"\lambda": "lam", r"\rho": "rho", r"\times": "*", r"\cdot": "*"}.items():
        text = text.replace(command, f" {meaning}")
    group = r"\{([^{}]*)\}"
    rules = {
        rf"\^{group}": r"**(\1)",
        rf"\\frac{group}{group}": r" ((\1)/(\2))",
        rf"\\sqrt{group}": r" sqrt(\1)",
        rf"\{{\\binom{group}{group}\}}": r" binomial(\1, \2)",
    }
    for _ in range(text.count("{")):
        for pattern, replacement in rules.items():
            text = re.sub(pattern, replacement, text)
    names = {symbol.name: symbol for symbol in SYMBOLS}
    return parse_expr(text, names, transformations=(*standard_transformations, implicit_multiplication))


@pytest.mark.parametrize("width", [None, 15])
@pytest.mark.parametrize("overlaps", [False, True])
@pytest.mark.parametrize("name", RESULTS)
def test_what_is_printed_equals_the_expression(name, overlaps, width):
    printed = read(verify.latex(result(name), overlaps=overlaps, width=width))
    point = dict(zip(SYMBOLS, [49, 11, 13, 5, 2, 3, 17, 19, 23, 29, 31], strict=True))
    assert sympy.expand(printed.subs(point) - result(name).subs(point)) == 0


@pytest.mark.parametrize(
    ("expression", "options", "expected"),
    [
        (rho * (rho - 1), {}, r"\rho \left(\rho - 1\right)"),
        (m4 * (m4 - 1) * n * (n - 1), {}, r"m_{4} (n)_{2} \left(m_{4} - 1\right)"),
        (N * (N - 1) * m * (m - 1), {}, r"(N)_{2} (m)_{2}"),
        (n_row * (n_row - 1), {}, r"(n_{\mathrm{row}})_{2}"),
        (sympy.ff(sympy.Symbol("d", integer=True), 3), {}, r"(d)_{3}"),
        (a * (a - 1) * m * (m - 1), {"sizes": a}, r"m (a)_{2} \left(m - 1\right)"),
        (a**2, {"sizes": "a", "overlaps": True}, r"(a)_{2} + (a)_{1}"),
        (n, {"overlaps": True, "roots": 2}, r"(n - 2)_{1} + 2"),
        (n * (m - 1), {"overlaps": True, "sizes": [n, m]}, r"(n)_{1} (m - 1)_{1}"),
        (n * m, {"overlaps": True, "sizes": [n, m], "roots": {m: 1}}, r"(n)_{1} (m - 1)_{1} + (n)_{1}"),
        (n * (n - 1) * (rho - rho**2), {"overlaps": True}, r"\rho \left(1 - \rho\right) (n)_{2}"),
        (n * (n - 1) - n**2 + n, {"overlaps": True}, "0"),
    ],
    ids=str,
)
def test_only_sizes_have_falling_factorials(expression, options, expected):
    assert verify.latex(expression, **options) == expected


def test_the_sum_over_overlaps_is_the_one_that_counting_gives():
    expected = r"5 (n)_{4} + \left(6 m_{4} + 4\right) (n)_{3} + m_{6} (n)_{2}"
    assert verify.latex(result("trace"), overlaps=True) == expected
    assert verify.latex(sympy.expand(result("trace")), overlaps=True) == expected
    rooted = r"\lambda^{4} (n - 2)_{2} + \left(\lambda^{2} + 1\right)^{2} (n - 2)_{1}"
    assert verify.latex(verify.second_moment(est.walk(2)), overlaps=True) == rooted


def test_a_parameter_that_depends_on_n_stays_in_the_coefficients():
    p = a / n
    triangles = verify.latex(result("sparse"), overlaps=True)
    on_four, on_three, rest = re.split(r"\(n\)_\{[34]\}", triangles)
    assert sympy.cancel(read(on_four) - (p**5 - p**6) / 2) == 0
    assert sympy.cancel(read(on_three) - (p**3 - p**6) / 6) == 0
    assert rest == ""


@pytest.mark.parametrize("strength", [a / sympy.sqrt(n), a / n, n**-b], ids=str)
def test_the_overlaps_do_not_depend_on_how_lam_scales(strength):
    def coefficients(value):
        printed = verify.latex(verify.second_moment(est.cycle(3), lam=value), overlaps=True)
        *terms, _ = re.split(r"\(n\)_\{[3-6]\}", printed)
        return [read(term).subs({lam: strength}).subs({n: 49, a: 5, b: 2}) for term in terms]

    assert coefficients(strength) == coefficients(lam)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": 3}, "sizes must be symbols"),
        ({"roots": 2}, "needs overlaps=True"),
        ({"overlaps": True, "roots": -1}, "roots must be"),
        ({"overlaps": True, "roots": {"row": 1}}, "roots names row"),
        ({"width": 0}, "width must be"),
    ],
    ids=str,
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        verify.latex(n, **options)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_form_compiles_and_broken_lines_fit_the_page(tmp_path):
    long = verify.variance(est.cycle(4), model=est.BlockModel([[a, b], [b, a]]))
    assert verify.latex(long, overlaps=True, width=55).count(r"\\") > 3
    formulas = [
        verify.latex(expression, overlaps=overlaps, width=55)
        for expression in [long, *map(result, RESULTS)]
        for overlaps in (False, True)
    ]
    body = "\n\n".join(rf"\[{formula}\]" for formula in formulas)
    preamble = r"\documentclass{article}\usepackage{amsmath}"
    (tmp_path / "a.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", encoding="ascii")
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "a.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    assert r"Overfull \hbox" not in run.stdout
