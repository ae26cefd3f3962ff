"""A referee audits a claim from its body and the functions that it names. These are the rules that keep that quick."""

import ast
import inspect
import textwrap

import pytest

import proofs_checks
from verify.harness import claim
from verify.harness.listings import named_by

LONGEST_BODY = 25  # lines after the docstring


def faults(checked):
    """How a claim breaks the rules."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(checked.function))).body[0]
    first = definition.body[0]
    before_body = first.end_lineno if ast.get_docstring(definition) else first.lineno - 1
    found = []
    if (lines := definition.end_lineno - before_body) > LONGEST_BODY:
        found.append(f"its body has {lines} lines")
    inner = [node for statement in definition.body for node in ast.walk(statement)]
    if any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in inner):
        found.append("it holds a nested def or a lambda")
    functions = filter(inspect.isfunction, named_by(checked.function))
    return found + sorted(f"{f.__name__} has no docstring" for f in functions if not f.__doc__)


@pytest.mark.parametrize("built_in", proofs_checks.claims(), ids=lambda built_in: built_in.id)
def test_a_claim_is_readable(built_in):
    assert faults(built_in) == []


def undocumented():
    return 1


def test_each_rule_can_be_broken(monkeypatch):
    @claim("packed")
    def packed():
        """A statement
        on two lines."""
        yield lambda: 1
        yield undocumented()

    assert faults(packed) == ["it holds a nested def or a lambda", "undocumented has no docstring"]
    monkeypatch.setitem(globals(), "LONGEST_BODY", 1)
    assert "its body has 2 lines" in faults(packed)
