"""Families and formulas as they are typed on a command line. The text is parsed, and never run."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import sympy
from sympy.core.relational import Relational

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
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_LATENTS = sympy.symbols("x y z")  # of the first roots, in a target

_FAMILIES: dict[str, tuple[Callable[..., est.Family], tuple[str, ...]]] = {
    "walk": (est.walk, ("length",)),
    "cycle": (est.cycle, ("length",)),
    "nonbacktracking-walk": (est.nonbacktracking_walk, ("length", "k")),
    "closed-walk": (est.closed_walk, ("length",)),
    "tensor-detection": (est.tensor_detection, ("order", "length", "width")),
    "tensor-recovery": (est.tensor_recovery, ("order", "length", "width")),
}
_DEFAULTS = {"order": 3, "width": 1, "k": 2}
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


def family_of(given: Mapping[str, Any]) -> est.Family:
    """The family that a command's arguments describe."""
    options = {key: given[key] for key in ("edges", "roots", "ordered", "sorts", "length", "order", "width")}
    return on_channels(family(given["name"], **options), given["channels"])


def family(
    name: str | None,
    *,
    edges: str | None = None,
    roots: str | None = None,
    ordered: bool = False,
    sorts: str | None = None,
    **sizes: int | None,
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
        sort_of: Any = None if sorts is None else assigned(sorts, "--sorts", example="a=row,b=column")
        listed, named_roots = _edges(edges), re.findall(r"[^\s,;()]+", roots or "")
        if strays := [root for root in named_roots if not any(root in edge for edge in listed)]:  # most likely a slip
            raise ValueError(f"root {strays[0]!r} lies on no edge; if that is meant, make the Family in Python")
        return est.Family(listed, roots=named_roots, ordered=ordered, sorts=sort_of)
    if sorts is not None:
        raise ValueError("--sorts belongs to --edges; the vertices of a built-in family range over all sorts")
    if roots is not None or ordered:
        raise ValueError("--roots and --ordered belong to --edges; a built-in family has its own")
    match = re.fullmatch(r"\s*([\w-]+)\s*(?:\((\s*\d+\s*(?:,\s*\d+\s*)*)\))?\s*", name or "")
    if not match or (key := spelled(match[1], _FAMILIES)) is None:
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


def on_channels(counted: est.Family, text: str | None) -> est.Family:
    """The product of a family's counts in some data sets, as `0,1`."""
    if text is None:
        return counted
    if not all(item.isdecimal() for item in items(text)):
        raise ValueError(f"cannot read the channels {text!r}: write them as '0,1'")
    first, *others = (counted.on(int(item)) for item in items(text))
    return prod(others, start=first)


def sizes(text: str) -> sympy.Expr | list[sympy.Expr] | dict[str, sympy.Expr]:
    """One size, as `1e6`; or one for each sort, as `n,2*n` or `row=n,column=2*n`."""
    if "=" in text:
        return {sort: formula(size) for sort, size in assigned(text, "--n", example="row=n,column=2*n").items()}
    listed = [formula(size) for size in items(text)]
    return listed if len(listed) > 1 else listed[0]


def ranges(text: str) -> list[Relational]:
    """Conditions on exponents, as `0 < a < 1/2, b = 2*a`.

    >>> ranges("0 < a < 1/2, b = 2*a")
    [0 < a, a < 1/2, Eq(b, 2*a)]
    """
    relations = []
    for condition in items(text):
        parts = re.split(r"(<=|>=|==|<|>|=)", condition)
        if len(parts) == 1:
            raise ValueError(f"cannot read the condition {condition!r}: write it as '0 < a < 1/2' or 'b = 2*a'")
        for (left, right), sign in zip(pairwise(map(formula, parts[::2])), parts[1::2], strict=True):
            relations.append(sympy.Rel(left, right, "==" if sign == "=" else sign, evaluate=False))
    return relations


def target(text: str, roots: int | None = None) -> Callable[..., Any]:
    """A function of the latents x, y and z of the roots, which are by default as many as it speaks of.

    >>> target("x*y")(2, 3), target("x == y")(2, 3)
    (6, 0)
    """
    sides = [formula(side) for side in text.split("==", 1)]
    used = [place for place, latent in enumerate(_LATENTS, start=1) if any(side.has(latent) for side in sides)]
    if not used:
        raise ValueError(f"the target {text!r} must depend on x, y or z, which are the latents of the roots")
    if roots is not None and not max(used) <= roots <= len(_LATENTS):
        raise ValueError(f"the target {text!r} does not fit {roots} roots: x, y and z stand for up to three of them")

    def function(*latents: Any) -> Any:
        if any(isinstance(latent, tuple) for latent in latents):
            raise ValueError("with several spikes a latent is a tuple: give the target as a function, in Python")
        values = [side.xreplace(dict(zip(_LATENTS, map(sympy.S, latents), strict=False))) for side in sides]
        if len(values) == 1:
            return values[0]
        return 1 if values[0] == values[1] else 0

    # The library counts a target's arguments to find the number of roots.
    by_roots: dict[int, Callable[..., Any]] = {
        1: lambda x: function(x),
        2: lambda x, y: function(x, y),
        3: lambda x, y, z: function(x, y, z),
    }
    return by_roots[roots or max(used)]


def items(text: str) -> list[str]:
    """The parts between the commas that lie outside all brackets."""
    depths = list(accumulate(_DEPTH.get(character, 0) for character in text))
    if depths and (min(depths) < 0 or depths[-1] != 0):
        raise ValueError(f"cannot read {text!r}: its brackets do not match")
    commas = [place for place, character in enumerate(text) if character == "," and depths[place] == 0]
    return [text[start + 1 : end].strip() for start, end in pairwise([-1, *commas, len(text)])]


def assigned(text: str, what: str, *, example: str, sign: str = "=") -> dict[str, str]:
    """Items of the form `name=value`, each name once."""
    found: dict[str, str] = {}
    for item in items(text):
        name, _, value = (part.strip() for part in item.partition(sign))
        if not (name and value):
            raise ValueError(f"cannot read {what} {text!r}: write it as {example!r}")
        if name in found:
            raise ValueError(f"{what} {text!r} gives {name} twice")
        found[name] = value
    return found


def spelled(name: str, known: Iterable[str]) -> str | None:
    """The known name that this is, up to case, hyphens and underscores."""
    return next((key for key in known if _letters(key) == _letters(name)), None)


def _letters(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).lower()
