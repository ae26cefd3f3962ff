"""Tables of exact values, as text, LaTeX or JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.relational import Relational

import verify
from verify.symbolic.printing import every_digit

_WIDEST = 40  # a longer cell does not widen its column, and a longer number is shown as a decimal in a text table
_DIGITS_BESIDE, _DIGITS_INSTEAD = 6, 12  # of a decimal beside the exact number, and in place of it
_QUANTITIES = ("quantity", "value")

_SYMBOLS = {
    "size": r"\#\,\text{copies}",
    "second_moment": r"\mathbb{E}[P^2]",
    "null_variance": r"\mathbb{E}_{\lambda = 0}[P^2]",
}
_ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "×": r"$\times$",
}


@dataclass(frozen=True)
class Table:
    """A cell is a number, an expression, a relation, words, a tuple of edges, or a list of cells."""

    name: str  # its key in JSON
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @staticmethod
    def of_values(name: str, values: Mapping[str, Any]) -> "Table":
        return Table(name, _QUANTITIES, list(values.items()))


@dataclass(frozen=True)
class Printout:
    kind: str  # of the subject: "family" or "model"
    subject: object
    notes: Sequence[str]  # the normalization and the setting, in words
    tables: Sequence[Table]
    null_is_lam_zero: bool = False  # with a null mean of 0, so that LaTeX can call its variance a second moment


@dataclass(frozen=True)
class Style:
    format: str
    overlaps: bool = False  # whether LaTeX writes sums over overlaps
    sizes: Sequence[sympy.Symbol] = ()  # whose falling factorials it writes; by default those with the usual names

    @staticmethod
    def among(given: Mapping[str, Any], sizes: Sequence[sympy.Symbol]) -> "Style":
        """The style that a command's arguments ask for."""
        asked = {given["style"], "json" if given["as_json"] else "table", "latex" if given["as_latex"] else "table"}
        asked -= {"table"}
        if len(asked) > 1:
            raise ValueError("choose one format: JSON or LaTeX")
        by_default = "latex" if given["overlaps"] else "table"
        return Style(asked.pop() if asked else by_default, given["overlaps"], sizes)

    def latex(self, value: Any) -> str:
        if isinstance(value, Relational | sympy.Max | sympy.Min) or value in (sympy.oo, -sympy.oo):
            return sympy.latex(value)
        return verify.latex(value, overlaps=self.overlaps, sizes=self.sizes or None)


def show(printout: Printout, style: Style) -> None:
    with every_digit():
        print({"table": _text, "latex": _latex, "json": _json}[style.format](printout, style))


def _edges(edges: Sequence[Sequence[int]]) -> str:
    return " ".join("-".join(map(str, edge)) for edge in edges)


def _text(printout: Printout, style: Style) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, tuple):
            return _edges(value)
        if isinstance(value, list):
            return ", ".join(map(cell, value))
        if isinstance(value, sympy.Eq):
            return f"{value.lhs} = {value.rhs}"
        text = str(value)
        if isinstance(value, sympy.Expr) and value.is_number and not value.is_infinite:
            if len(text) > _WIDEST:
                return f"about {value.evalf(_DIGITS_INSTEAD)} (--json has every digit)"
            return text if value.is_Integer else f"{text} = {value.evalf(_DIGITS_BESIDE)}"
        return text

    output = [str(printout.subject), *printout.notes]
    for table in printout.tables:
        lines = [[name.replace("_", " ") for name in table.columns], *([cell(v) for v in row] for row in table.rows)]
        widths = [max(len(text) for text in column if len(text) <= _WIDEST) for column in zip(*lines, strict=True)]
        output += ["", *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)]
    return "\n".join(output)


def _latex(printout: Printout, style: Style) -> str:
    def escape(text: str) -> str:
        return "".join(_ESCAPES.get(c, c) for c in text)

    def cell(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(cell, value))
        if isinstance(value, str):
            return escape(value)
        return _edges(value) if isinstance(value, tuple) else f"${style.latex(value)}$"

    def symbol(name: str) -> str:
        has_symbol = name in _SYMBOLS and (name != "null_variance" or printout.null_is_lam_zero)
        return _SYMBOLS[name] if has_symbol else rf"\text{{{name.replace('_', ' ')}}}"

    output = [rf"\texttt{{{escape(str(printout.subject))}}}.", *map(escape, printout.notes)]
    output.append(r"Here $(a)_k = a (a - 1) \cdots (a - k + 1)$.")
    for table in printout.tables:
        if table.columns == _QUANTITIES:
            rows = [f"{symbol(name)} &= {style.latex(value)}" for name, value in table.rows]
            output += [r"\begin{align*}", " \\\\\n".join(rows), r"\end{align*}"]
        else:
            head = " & ".join(name.replace("_", " ") for name in table.columns) + r" \\ \hline"
            rows = [" & ".join(map(cell, row)) + r" \\" for row in table.rows]
            output += ["", rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}", head, *rows, r"\end{tabular}"]
    return "\n".join(output)


def _json(printout: Printout, style: Style) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(cell, value))
        if isinstance(value, Relational):
            return str(value)
        if not isinstance(value, sympy.Expr):
            return value
        number = float(value) if value.is_number else math.inf
        fits = math.isfinite(number) and (number != 0 or value == 0)
        return {"exact": str(value), "latex": style.latex(value), "float": number if fits else None}

    content: dict[str, Any] = {printout.kind: str(printout.subject), "normalization": " ".join(printout.notes)}
    for table in printout.tables:
        if table.columns == _QUANTITIES:
            content[table.name] = {name: cell(value) for name, value in table.rows}
        else:
            content[table.name] = [dict(zip(table.columns, map(cell, row), strict=True)) for row in table.rows]
    return json.dumps(content)
