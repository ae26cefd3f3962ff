"""What `shapes` and `moments` print, as text, LaTeX or JSON."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sympy

import verify
from estimators import Family, TooLarge
from verify.symbolic.printing import every_digit

MOST_SHAPES = 20_000  # rows; each takes a fraction of a millisecond to print
_WIDEST = 40  # a longer cell does not widen its column, and a longer number is shown as a decimal in a text table
_DIGITS_BESIDE, _DIGITS_INSTEAD = 6, 12  # of a decimal beside the exact number, and in place of it

_SYMBOLS = {
    "size": r"\#\,\text{copies}",
    "mean": r"\text{mean}",
    "second_moment": r"\mathbb{E}[P^2]",
    "variance": r"\text{variance}",
    "null_variance": r"\mathbb{E}_{\lambda = 0}[P^2]",
    "correlation": r"\text{correlation}",
}
_ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
}


@dataclass(frozen=True)
class Printout:
    family: Family
    notes: Sequence[str]  # the normalization and the setting, in words
    name: str  # "moments", whose rows are pairs of a name and a value; or what each row is
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def moments(family: Family, setting: dict[str, Any], leading: bool) -> Printout:
    n = setting["n"]
    if leading and not n.is_Symbol:
        raise ValueError(f"--leading lets n grow, so n must be a symbol, not {n}")
    null: dict[str, Any] = setting | {"lam": 0}
    values = {
        "size": verify.size(family, n),
        "mean": verify.mean(family, **setting),
        "second_moment": verify.second_moment(family, **setting),
        "variance": verify.variance(family, **setting),
        "null_variance": verify.variance(family, **null),
    }
    if values["second_moment"] != 0:
        values["correlation"] = verify.correlation(family, **setting)
    fixed = setting["x"] is not None or setting["projected"] or not family.roots
    notes = [
        *_notes(family, setting),
        f"mean = E[P{'' if fixed else ' times x at each root'}], and the variance is what the mean leaves of E[P^2].",
        "The correlation is not squared.",
    ]
    if leading:
        values = {name: verify.leading_term(value, n) for name, value in values.items()}
        notes.append(f"Leading terms as {n} grows.")
    return Printout(family, notes, name="moments", columns=("quantity", "value"), rows=list(values.items()))


def shapes(family: Family, setting: dict[str, Any], dominant: str | None) -> Printout:
    found: Iterable[verify.Shape]
    if dominant:
        found = verify.dominant_shapes(family, centered=dominant == "variance", **setting)
    else:
        found = verify.shapes(family)
    listed = list(islice(found, MOST_SHAPES + 1))
    if len(listed) > MOST_SHAPES:
        raise TooLarge(
            f"{family} has over {MOST_SHAPES:,} shapes: use --counts, --dominant, or verify.shapes in Python"
        )
    n = setting["n"]
    model = {key: value for key, value in setting.items() if key != "n"}
    verify.mean(family, **setting)  # checks the keywords even if no shape fits in [n]
    rows = [
        (s.shared_edges, s.shared_vertices, s.alpha, s.beta, sympy.Rational(s.weight), count, s.moment(**model))
        for s in listed
        if (count := s.count(n)) != 0
    ]
    notes = [
        *_notes(family, setting),
        "E[P^2] is the sum over all shapes of weight * count * moment. Roots are numbered first, and are not counted "
        "among the shared vertices.",
    ]
    columns = ("shared_edges", "shared_vertices", "alpha", "beta", "weight", "count", "moment")
    return Printout(family, notes, name="shapes", columns=columns, rows=rows)


def counts(family: Family) -> Printout:
    rows = [(k, r, classes) for (k, r), classes in verify.shape_counts(family).items()]
    notes = ["Classes of ordered pairs of copies, in any large enough n. Shared vertices do not include the roots."]
    return Printout(family, notes, name="counts", columns=("shared_edges", "shared_vertices", "shapes"), rows=rows)


def _notes(family: Family, setting: dict[str, Any]) -> list[str]:
    fixed = " with the roots fixed" if family.roots else ""
    notes = [f"P sums the product of Y over the edges of each copy{fixed}, once a copy. It is not rescaled."]
    if setting.get("colored"):
        notes.append(f"Only the copies count that are colorful in a uniform coloring with {family.vertices} colors.")
    if setting.get("projected") and family.roots:
        notes.append("P here stands for its sum over all places of the roots, times x at each root.")
    spike = "x is fixed" if setting["x"] is not None else f"x is i.i.d. with prior {setting['prior'] or 'rademacher'}"
    noise = "variance 1" if setting["model"] == "additive" else "values +1 and -1"
    entries = "Ordered entries" if family.ordered else "Y is symmetric, and its distinct entries"
    return [*notes, f"{entries} are independent given x, with mean ({setting['lam']}) prod x and {noise}; {spike}."]


def show(table: Printout, style: str) -> None:
    with every_digit():
        print({"table": _text, "latex": _latex, "json": _json}[style](table))


def _edges(edges: Iterable[Iterable[int]]) -> str:
    return " ".join("-".join(map(str, edge)) for edge in edges)


def _text(table: Printout) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, tuple):
            return _edges(value)
        text = str(value)
        if isinstance(value, sympy.Expr) and value.is_number:
            if len(text) > _WIDEST:
                return f"about {value.evalf(_DIGITS_INSTEAD)} (--json has every digit)"
            return text if value.is_Integer else f"{text} = {value.evalf(_DIGITS_BESIDE)}"
        return text

    lines = [[name.replace("_", " ") for name in table.columns], *([cell(v) for v in row] for row in table.rows)]
    widths = [max(len(text) for text in column if len(text) <= _WIDEST) for column in zip(*lines, strict=True)]
    aligned = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "\n".join([str(table.family), *table.notes, "", *aligned])


def _latex(table: Printout) -> str:
    def escape(text: str) -> str:
        return "".join(_ESCAPES.get(c, c) for c in text)

    def cell(value: Any) -> str:
        return _edges(value) if isinstance(value, tuple) else f"${verify.latex(value)}$"

    words = [rf"\texttt{{{escape(str(table.family))}}}.", *map(escape, table.notes)]
    words.append(r"Here $(a)_k = a (a - 1) \cdots (a - k + 1)$.")
    if table.name == "moments":
        rows = [f"{_SYMBOLS[name]} &= {verify.latex(value)}" for name, value in table.rows]
        return "\n".join([*words, r"\begin{align*}", " \\\\\n".join(rows), r"\end{align*}"])
    head = " & ".join(name.replace("_", " ") for name in table.columns) + r" \\ \hline"
    rows = [" & ".join(map(cell, row)) + r" \\" for row in table.rows]
    return "\n".join([*words, "", rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}", head, *rows, r"\end{tabular}"])


def _json(table: Printout) -> str:
    def cell(value: Any) -> Any:
        if not isinstance(value, sympy.Expr):
            return value
        number = float(value) if value.is_number else math.inf
        fits = math.isfinite(number) and (number != 0 or value == 0)
        return {"exact": str(value), "latex": verify.latex(value), "float": number if fits else None}

    content: Any
    if table.name == "moments":
        content = {name: cell(value) for name, value in table.rows}
    else:
        content = [dict(zip(table.columns, map(cell, row), strict=True)) for row in table.rows]
    return json.dumps({"family": str(table.family), "normalization": " ".join(table.notes), table.name: content})
