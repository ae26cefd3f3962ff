"""Where a module's constants are assigned, and the comments that go with them."""

import __future__

import ast
import dis
import linecache
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from types import CodeType
from typing import Any

Namespace = Mapping[str, Any]

_NO_ASSIGNMENTS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Statement:
    """A statement at the top level of a module that gives names their values. Lines count from 1."""

    code: CodeType
    names: tuple[str, ...]
    lines: range
    heading: range  # of the comment above it, or above the unbroken run of assignments in which it stands


@dataclass(frozen=True)
class Assignment:
    """A statement, and the namespace of its module."""

    statement: Statement
    namespace: Namespace

    @property
    def module(self) -> str:
        """The name of its module."""
        return str(self.namespace.get("__name__", ""))


def assignments_of(name: str, namespace: Namespace, package: str) -> Iterator[Assignment]:
    """The statements that give `name` its value, followed through `from ... import` within `package`."""
    waiting = [(name, namespace)]
    seen = set()  # modules may import from each other
    while waiting:
        name, namespace = waiting.pop()
        module = namespace.get("__name__", "")
        if name not in namespace or module.partition(".")[0] != package or (name, module) in seen:
            continue
        seen.add((name, module))
        statements, imports = _top_level("".join(_lines(namespace)))
        yield from (Assignment(statement, namespace) for statement in statements if name in statement.names)
        waiting += _origins(name, imports, namespace)


def as_written(assignments: Iterable[Assignment]) -> str:
    """The text of some assignments of one module, with each of their comments once."""
    text: dict[int, str] = {}
    for assignment in assignments:
        lines = _lines(assignment.namespace)
        for number in (*assignment.statement.heading, *assignment.statement.lines):
            text[number] = lines[number - 1]
    return "".join(text[number] for number in sorted(text))


def compiled(source: str | ast.Module) -> CodeType:
    """Code to read and never to run. Annotations stay text in it, so that it names no alias of a type."""
    return compile(source, "<listing>", "exec", flags=__future__.annotations.compiler_flag, dont_inherit=True)


def _origins(name: str, imports: list[ast.ImportFrom], namespace: Namespace) -> Iterator[tuple[str, Namespace]]:
    """Where the module may have imported `name` from, and what it is called there."""
    for statement in imports:
        for alias in statement.names:
            if (alias.asname or alias.name) not in (name, "*"):
                continue
            written = "." * statement.level + (statement.module or "")
            if origin := sys.modules.get(resolve_name(written, namespace.get("__package__"))):
                yield (name if alias.name == "*" else alias.name), vars(origin)


def _lines(namespace: Namespace) -> list[str]:
    """The module's text. One that was typed at a prompt, or whose file is gone, has none."""
    return linecache.getlines(namespace.get("__file__") or "")


@cache
def _top_level(source: str) -> tuple[list[Statement], list[ast.ImportFrom]]:
    """A module's assignments, and its imports of names."""
    try:
        nodes = ast.parse(source).body
    except SyntaxError:  # the file is being edited since it was imported
        return [], []
    lines = source.split("\n")
    statements: list[Statement] = []
    previous_end = 0
    for node in nodes:
        end = node.end_lineno or node.lineno
        if not isinstance(node, _NO_ASSIGNMENTS):
            heading = _comment_above(node.lineno, lines, after=previous_end)
            continues_a_run = bool(statements) and node.lineno <= statements[-1].lines.stop
            if continues_a_run:
                heading = statements[-1].heading
            code = compiled(ast.Module([node], type_ignores=[]))
            if names := _assigned(code):
                statements.append(Statement(code, names, range(node.lineno, end + 1), heading))
        previous_end = end
    return statements, [node for node in nodes if isinstance(node, ast.ImportFrom)]


def _comment_above(line: int, lines: list[str], *, after: int) -> range:
    """The comment lines that stand directly above `line`, and below the line `after`."""
    first = line
    while first - 1 > after and lines[first - 2].lstrip().startswith("#"):
        first -= 1
    return range(first, line)


def _assigned(code: CodeType) -> tuple[str, ...]:
    stored = (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME")
    return tuple(name for name in dict.fromkeys(stored) if name != "__doc__")
