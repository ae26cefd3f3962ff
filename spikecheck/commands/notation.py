"""Families and formulas as they are typed on a command line. The text is parsed, and never run."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

import sympy

import estimators as est

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"sqrt": sympy.sqrt, "log": sympy.log, "exp": sympy.exp}
_MOST_BITS = 1000  # in a number, so that a slip such as 9^9^9 is refused and not computed

_FAMILIES: dict[str, tuple[Callable[..., est.Family], tuple[str, ...]]] = {
    "walk": (est.walk, ("length",)),
    "cycle": (est.cycle, ("length",)),
    "tensor-detection": (est.tensor_detection, ("order", "length", "width")),
    "tensor-recovery": (est.tensor_recovery, ("order", "length", "width")),
}
_DEFAULTS = {"order": 3, "width": 1}
_MOST_SLOTS = 6000  # length times width times order: far beyond any moment, and still built in seconds


def formula(text: str) -> sympy.Expr:
    """Numbers, names, + - * / ^, sqrt, log and exp. Decimals are exact, and every name is a symbol.

    >>> formula("1.5 / sqrt(n)"), formula("1e12")
    (3/(2*sqrt(n)), 1000000000000)
    """
    source = re.sub(r"\blambda\b", "lam", text.strip().replace("^", "**"))

    def value(node: ast.expr) -> sympy.Expr:
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                digits, _, exponent = (ast.get_source_segment(source, node) or "").lower().partition("e")
                return sympy.Rational(digits) * power(sympy.Integer(10), sympy.Integer(int(exponent or 0)))
            case ast.Name(name):
                return sympy.Symbol(name)
            case ast.BinOp(left, ast.Pow(), right):
                return power(value(left), value(right))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(operand))
            case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](value(argument))
        raise SyntaxError

    def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        bits = sum(max(abs(r.p), r.q).bit_length() for r in base.atoms(sympy.Rational)) or 1
        if exponent.is_comparable and bits * abs(exponent) > _MOST_BITS:
            raise OverflowError
        return base**exponent

    try:
        return value(ast.parse(source, mode="eval").body)
    except OverflowError:
        raise ValueError(f"a power in {text!r} is too large") from None
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"cannot read {text!r}: use numbers, names, + - * / ^, sqrt, log and exp") from None


def family(
    name: str | None, *, edges: str | None = None, roots: str | None = None, ordered: bool = False, **sizes: int | None
) -> est.Family:
    """A built-in family, as in `walk(3)` or by its name and `sizes`; or one given by its edges and roots.

    >>> family("tensor-recovery(3, 2)"), family(None, edges="i-a, a-j", roots="i,j") == est.walk(2)
    (tensor_recovery(3, 2), True)
    """
    given = {key: size for key, size in sizes.items() if size is not None}
    if (name is None) == (edges is None):
        raise ValueError(f"name a family ({', '.join(_FAMILIES)}) or give --edges such as 'a-b,b-c', but not both")
    if edges is not None:
        if given:
            raise ValueError(f"--{next(iter(given))} belongs to a built-in family, not to --edges")
        return est.Family(_edges(edges), roots=re.findall(r"[^\s,;()]+", roots or ""), ordered=ordered)
    if roots is not None or ordered:
        raise ValueError("--roots and --ordered belong to --edges; a built-in family has its own")
    match = re.fullmatch(r"\s*([\w-]+)\s*(?:\((\s*\d+\s*(?:,\s*\d+\s*)*)\))?\s*", name or "")
    if not match or (key := match[1].lower().replace("_", "-")) not in _FAMILIES:
        raise ValueError(f"unknown family {name!r}: use {', '.join(_FAMILIES)}, as in 'walk(3)', or give --edges")
    make, parameters = _FAMILIES[key]
    inline = [int(size) for size in re.findall(r"\d+", match[2] or "")]
    if len(inline) > len(parameters) or given.keys() - parameters[len(inline) :]:
        raise ValueError(f"{key} takes {', '.join(parameters)}, each at most once")
    values = _DEFAULTS | dict(zip(parameters, inline, strict=False)) | given
    if "length" not in values:
        raise ValueError(f"{key} needs --length")
    if values["length"] * values["width"] * values["order"] > _MOST_SLOTS:
        raise ValueError(f"{key} of that size is far beyond exact moments: use a length of some hundreds at most")
    return make(*(values[parameter] for parameter in parameters))


def _edges(text: str) -> list[tuple[str, ...]]:
    """Edges as `a-b,b-c`, as `a-b b-c`, as `a,b b,c`, or as `(a,b),(b,c)`."""
    if "(" in text:
        between = re.sub(r"\([^()]*\)", "", text)
        inside = re.findall(r"\(([^()]*)\)", text)
        if between.strip(" ,;[]"):
            raise ValueError(f"cannot read the edges {text!r}: write them as '(a,b),(b,c)' or as 'a-b,b-c'")
        return [tuple(re.findall(r"[^\s,]+", edge)) for edge in inside]
    joint = "-" if "-" in text else ","
    listed = re.split(r"[\s,;]+", re.sub(rf"\s*{joint}\s*", "\0", text).strip(" ,;"))
    edges = [tuple(edge.split("\0")) for edge in listed]
    lacks_a_name = any("" in edge for edge in edges)
    is_one_run = joint == "," and len(edges) == 1 and len(edges[0]) > 2  # a,b,c,d could be one edge or two
    if lacks_a_name or is_one_run:
        raise ValueError(f"cannot read the edges {text!r}: write them as 'a-b,b-c'")
    return edges


def spike(text: str) -> list[sympy.Expr] | dict[sympy.Expr, sympy.Expr]:
    """A fixed x, as `1,-1,2` or as `value:multiplicity,...`."""
    if ":" not in text:
        return [formula(entry) for entry in text.split(",")]
    counts: dict[sympy.Expr, sympy.Expr] = {}
    for item in text.split(","):
        entry, _, count = item.partition(":")
        if formula(entry) in counts:
            raise ValueError(f"--x lists the value {entry.strip()} twice")
        counts[formula(entry)] = formula(count or "1")
    return counts


def prior(text: str) -> str | dict[int, sympy.Expr]:
    """The name of a law, or its moments as `4=Gamma,6=15`."""
    if "=" not in text:
        return text
    items = [item.partition("=") for item in text.split(",")]
    if not all(order.strip().isdecimal() for order, _, _ in items):
        raise ValueError(f"cannot read the moments {text!r}: write them as '3=0,4=Gamma'")
    return {int(order): formula(moment) for order, _, moment in items}
