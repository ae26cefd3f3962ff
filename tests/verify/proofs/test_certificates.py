"""The checker stands alone, and rejects what is not a proof."""

import ast
import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import prove
from verify.proofs import checker
from verify.proofs.certificates import name_of, recheck

n, x, y = sympy.Symbol("n", integer=True), *sympy.symbols("x y", real=True)


def only_file(answer):
    ((name, text),) = answer.certificate.files.items()
    return Path(name).suffix, text


def rechecked(text, suffix):
    """Under its own name, as someone who forges the name too would leave it."""
    recheck(name_of(text, suffix), text)


@pytest.fixture(scope="module")
def polynomial():
    suffix, text = only_file(prove((n - 3) * (n - 4) / (n + 1) >= 0, where=n >= 0))
    assert suffix == ".json"
    return text


@pytest.fixture(scope="module")
def smt():
    suffix, text = only_file(prove(x**2 + y**2 >= 2 * x * y, where=x >= 1))
    assert suffix == ".smt2"
    return text


def test_the_checker_is_short_and_needs_only_the_standard_library(polynomial, tmp_path):
    source = Path(checker.__file__).read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 200
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(node, "module", None) or node.names[0].name for node in imports} <= sys.stdlib_module_names

    (tmp_path / "checker.py").write_text(source, encoding="utf-8")
    (tmp_path / "good.json").write_text(polynomial)
    (tmp_path / "bad.json").write_text(polynomial.replace('">="', '">"'))
    for name, status in ("good.json", 0), ("bad.json", 1):
        done = subprocess.run([sys.executable, "-I", "-S", "checker.py", name], cwd=tmp_path, capture_output=True)
        assert done.returncode == status


def test_a_changed_file_no_longer_fits_its_name(polynomial):
    with pytest.raises(ValueError, match="not that of its name"):
        recheck(name_of(polynomial, ".json"), polynomial + " ")


FORGERIES = {
    "a strict goal": lambda c: c["goal"][0].__setitem__(0, ">"),
    "an equation": lambda c: c["goal"][0].__setitem__(0, "="),
    "a higher bound": lambda c: c["goal"][0].__setitem__(2, 1),
    "reals for integers": lambda c: c.update(integers=[], reals=["n"]),
    "no hypothesis": lambda c: c.update(where=[]),
    "the pole in range": lambda c: c["where"][0].__setitem__(2, -1),
    "empty hypotheses": lambda c: c["where"].append([">", 0, "n"]),
    "a witness outside": lambda c: c.update(witness={"n": "-5"}),
    "a fractional witness": lambda c: c.update(witness={"n": "1/2"}),
    "no argument": lambda c: c.update(arguments=[[], []]),
    "an argument less": lambda c: c["arguments"].pop(),
    "a case less": lambda c: c["arguments"][1].pop(),
    "only n = 0": lambda c: c["arguments"].__setitem__(1, ["zero", 0, None, []]),
    "an unknown move": lambda c: c["arguments"].__setitem__(1, ["trust", 0, 0]),
    "no goal": lambda c: c.update(goal=[], arguments=[]),
    "a fractional power": lambda c: c["goal"][0].__setitem__(1, ["^", "n", 0.5]),
    "endless work": lambda c: c["goal"][0].__setitem__(1, ["^", ["^", ["+", "n", 1], 1000], 1000]),
    "nothing": lambda c: c.clear(),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forged_polynomial_certificate_is_rejected(polynomial, name):
    certificate = json.loads(polynomial)
    rechecked(json.dumps(certificate), ".json")
    FORGERIES[name](certificate)
    with pytest.raises(ValueError):
        rechecked(json.dumps(certificate), ".json")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("(not (>=", "(not (>"),
        ("(* 2 ?x", "(* 3 ?x"),
        ("(assert (>= ?x 1))", "(assert (>= ?x 1))\n(assert (< ?x 0))"),
        ("(assert (not", "(assert false)\n(assert (not"),
        ("(check-sat)", '(echo "sat")'),
        ("(reset)", '(reset)\n(set-option :regular-output-channel "written")'),
        ("(reset)", "(reset)\n(include other)"),
        ("(reset)", ""),
        ("(reset)", "(reset"),
        ("(* 2 ?x", "(* 2 ?undeclared"),
    ],
)
def test_a_forged_smt_file_is_rejected(smt, right, wrong):
    rechecked(smt, ".smt2")
    assert right in smt
    with pytest.raises(ValueError):
        rechecked(smt.replace(right, wrong), ".smt2")


variable = st.integers(0, 1)
arguments = st.recursive(
    st.just([]),
    lambda rest: st.one_of(
        st.tuples(st.just("split"), variable, st.integers(-2, 3), rest, rest),
        st.tuples(st.just("solve"), variable, st.integers(0, 4), rest),
        st.tuples(st.just("invert"), variable, st.none(), rest, rest),
        st.tuples(st.just("zero"), variable, st.none(), rest),
    ),
    max_leaves=4,
)
monomials = [1, "a", "b", ["*", "a", "b"], ["^", "a", 2]]
coefficients = st.lists(st.integers(-2, 3), min_size=5, max_size=5)
linear = st.lists(st.integers(-2, 2), min_size=3, max_size=3)
signs = st.sampled_from([">=", ">"])


@settings(max_examples=600, deadline=None, derandomize=True, database=None)
@given(st.tuples(signs, coefficients), st.lists(st.tuples(signs, linear), max_size=2), arguments)
def test_no_argument_makes_a_false_statement_follow(goal, where, argument):
    """With a an integer and b a real."""

    def comparison(sign, factors):
        return [sign, ["+", *(["*", c, monomial] for c, monomial in zip(factors, monomials, strict=False))], 0]

    def holds(sign, factors, a, b):
        value = sum(c * monomial for c, monomial in zip(factors, [1, a, b, a * b, a * a], strict=False))
        return value > 0 if sign == ">" else value >= 0

    where = [(">=", [0, 1, 0]), (">=", [0, 0, 1]), *where]
    statement = {
        "integers": ["a"],
        "reals": ["b"],
        "goal": [comparison(*goal)],
        "where": [comparison(*w) for w in where],
    }
    (case,) = checker.cases(statement)
    try:
        follows = case.follows(argument)
    except (ValueError, IndexError):
        follows = False
    points = product(range(8), (quarters / 4 for quarters in range(30)))
    assert not follows or all(holds(*goal, a, b) for a, b in points if all(holds(*w, a, b) for w in where))
