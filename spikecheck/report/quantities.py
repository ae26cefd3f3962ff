"""The values of results.json as prose with $mathematics$.

Formulas and objects are stored as Python prints them. That text is parsed here, and never evaluated.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verify.harness.names import in_latex, spoken

from .curves import Plain
from .numerals import magnitude, numeral

DIGITS = 4
_MOST_LISTED = 8  # entries of a list that are written out
_MOST_NESTED = 24  # numbers in a list of lists that is written out, such as the edges of a small graph
_MOST_NODES = 120  # in the syntax tree of a formula that fits in a sentence
_LARGE_ARRAY = re.compile(r"an array of shape \(([0-9]+(?:, [0-9]+)*),?\)")

_FUNCTIONS = {"sqrt": r"\sqrt{%s}", "Abs": "|%s|", "binomial": r"\binom{%s}{%s}", "factorial": "(%s)!"}
_CONSTANTS = {"oo": r"\infty", "E": "e", "I": "i"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a formula holds together

# The project's noises and templates, by their arguments in order. Any other object is given by its name and fields.
_OBJECTS = {
    "FiniteLaw": "values {0} with probabilities {1}",
    "RawLaw": "values {0} with probabilities {1}, times the root of {2}",
    "Rademacher": "±1",
    "Gaussian": "Gaussian",
    "StudentT": "Student t({0})",
    "Pareto": "Pareto({0})",
    "LogNormal": "log-normal({0})",
    "ByEntry": "one of {0}, by {1}",
    "SpikeRule": "the spike",
    "IndexRule": "the entry's indices",
    "Dependent": "{0}, with entries that depend on each other",
    "Template": "a template on {1} vertices",
}
_LAWS = {"student-t": "Student t", "pareto": "Pareto", "gaussian": "Gaussian", "rademacher": "Rademacher"}
_LAW = re.compile(rf"(?<![\w-])(?:({'|'.join(_LAWS)})(?![\w-])|example-(A\.\d)(?:\(([\d./]+)\))?)")


def value(item: Any, digits: int = DIGITS) -> str:
    """Any value of results.json.

    >>> print(value("48*lam**3"), value([1, "1/2"]), value("StudentT(df=3.5)"), value("an array of shape (9, 30)"))
    $48 λ^{3}$ (1, 1/2) Student t(3.5) a 9 × 30 matrix
    """
    if isinstance(item, list):
        return _list(item, digits)
    if isinstance(item, Mapping):
        pairs = [f"{value(key, digits)} ↦ {value(part, digits)}" for key, part in item.items()]
        return f"{{{', '.join(pairs)}}}" if len(pairs) <= _MOST_LISTED else f"a table of {len(pairs)} values"
    if item is None or isinstance(item, bool):
        return {None: "nothing", True: "true", False: "false"}[item]
    if shape := shape_of(item):
        return _array(shape)
    return numeral(item, digits) or _printed(str(item), digits)


def case(values: Plain) -> str:
    """The arguments of a check, or the values of some symbols."""
    return ", ".join(_assignment(name, item) for name, item in values.items())


def _assignment(name: str, item: Any) -> str:
    name, text = literal(spoken(name)), value(item)
    if isinstance(item, bool):
        return name if item else f"not {name}"
    if isinstance(item, str) and " = " in item:  # it names its own parts
        return text
    return f"{name} ≈ {text[1:]}" if text.startswith("≈") else f"{name} = {text}"


def span(text: str) -> str:
    """A range of the harness: "lam from 1 to 1e+12; balanced = True, False"."""
    return "; ".join(map(_one_span, text.split("; ")))


def _one_span(text: str) -> str:
    if not (parts := re.fullmatch(r"(.+?)( = | from |: )(.+)", text)):
        return literal(text)
    name, verb, rest = literal(spoken(parts[1])), parts[2], parts[3]
    if set(rest.split(", ")) <= {"True", "False"}:
        return {"True": name, "False": f"not {name}"}.get(rest, f"{name} or not")
    rest = re.sub(r"(?<![^ ])-?\d[\d./e+-]*(?![^ ,])", lambda found: numeral(found[0], DIGITS) or found[0], rest)
    return name + verb + with_laws(literal(rest))


def literal(text: str) -> str:
    """Text in which a dollar is a dollar."""
    return text.replace("$", r"\$")


def with_laws(text: str) -> str:
    """Text in which a noise has its name, and not the one that the command takes.

    >>> with_laws("under student-t(2.5) or example-A.6(0.1)")
    'under Student t(2.5) or Example A.6 with d = 0.1'
    """

    def proper(law: re.Match[str]) -> str:
        return _LAWS[law[1]] if law[1] else f"Example {law[2]}" + (f" with d = {law[3]}" if law[3] else "")

    return _LAW.sub(proper, re.sub(r"\b(under (?:gaussian|rademacher))(?! noise)", r"\1 noise", text))


def shape_of(item: Any) -> tuple[int, ...]:
    """The lengths along the axes of an array, whether it is stored as lists or was too large to store."""
    if isinstance(item, list):
        inner = {shape_of(part) for part in item}
        return (len(item), *(inner.pop() if len(inner) == 1 else ()))
    large = _LARGE_ARRAY.fullmatch(item) if isinstance(item, str) else None
    return tuple(map(int, large[1].split(", "))) if large else ()


def _array(shape: Sequence[int]) -> str:
    if len(shape) == 1:
        return f"a list of {shape[0]} entries"
    article = "an" if re.fullmatch(r"8\d*|1[18]", str(shape[0])) else "a"
    return f"{article} {' × '.join(map(str, shape))} {'matrix' if len(shape) == 2 else 'array'}"


def _list(items: list[Any], digits: int) -> str:
    if not items:
        return "∅"
    if any(isinstance(item, list) for item in items) and _count(items) > _MOST_NESTED:
        return _array(shape_of(items))
    if len(items) <= _MOST_LISTED:
        return _tuple(value(item, digits) for item in items)
    first = [value(item, digits) for item in items[:3]]
    return f"{_tuple([*first, '…', value(items[-1], digits)])} with {len(items)} entries"


def _count(item: Any) -> int:
    return sum(map(_count, item)) if isinstance(item, list) else 1


def _tuple(texts: Iterable[str]) -> str:
    return f"({', '.join(texts)})"


def _printed(text: str, digits: int) -> str:
    """What Python printed of a formula or an object. Any other text stands as it is."""
    source = re.sub(r"\blambda\b", "lam", text.removeprefix("≈"))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
        if re.match(r"[A-Z][a-z]+\w*\(|\[", source) and not source.startswith(tuple(_FUNCTIONS)):
            return _object(tree, digits)
        if _is_formula(source):
            return ("≈" if text.startswith("≈") else "") + _formula(tree)
    except (SyntaxError, ValueError, TypeError, IndexError, RecursionError, MemoryError):
        if "**" in text and text.endswith("…"):  # the harness cut it short
            return "a long formula"
    return with_laws(literal(text))


def _is_formula(source: str) -> bool:
    """Whether sympy may have printed it, which puts spaces around a minus: "log-normal(2)" is no difference."""
    if re.fullmatch(r"[-\w/]+", source) and not re.search(r".-", source):  # such as lam or 2/s, but not yes/no
        return not any(in_latex(name).startswith(r"\text") for name in re.findall(r"[^\W\d]\w*", source))
    has_hyphen = re.search(r"[A-Za-z)]-", re.sub(r"\de-", "", source))
    return not has_hyphen and bool(re.search(r"\*|/\(|\)/| [-+] |^-?(sqrt|Abs|binomial|factorial|exp|log)\(", source))


def _object(node: ast.expr, digits: int) -> str:
    match node:
        case ast.Call(func=ast.Name(id="Fraction"), args=[top, ast.Constant(value=int(bottom))]):
            return value(ast.unparse(top) + ("" if bottom == 1 else f"/{bottom}"), digits)
        case ast.Call(func=ast.Name(id=name), args=unnamed, keywords=named):
            parts = [_object(part, digits) for part in (*unnamed, *(keyword.value for keyword in named))]
            if name in _OBJECTS:
                return _OBJECTS[name].format(*parts).removesuffix(", times the root of 1")
            labels = [""] * len(unnamed) + [f"{spoken(str(keyword.arg))} = " for keyword in named]
            words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
            return f"{words} {_tuple(map(str.__add__, labels, parts))}" if parts else words
        case ast.Tuple(elts=items) | ast.List(elts=items):
            parts = [_object(item, digits) for item in items]
            return f"({'; '.join(parts)})" if any(" " in part for part in parts) else _tuple(parts)
        case ast.Constant(value=constant):
            return value(constant, digits)
    text = ast.unparse(node)
    return numeral(text.replace(" ", ""), digits) or _printed(text, digits)


def _formula(tree: ast.expr) -> str:
    nodes = list(ast.walk(tree))
    if len(nodes) <= _MOST_NODES:
        return f"${_latex(tree)[0]}$"
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    symbols = sorted({spoken(node.id) for node in nodes if isinstance(node, ast.Name) and node not in called})
    return "a long formula" + (f" in {', '.join(symbols)}" if 0 < len(symbols) <= _MOST_LISTED else "")


def _latex(node: ast.expr) -> tuple[str, int]:
    """A formula, and how tightly it holds together."""
    match node:
        case ast.Name(id=name):
            return _CONSTANTS.get(name) or in_latex(name), _ATOM
        case ast.Constant(value=int() | float() as constant) if (size := magnitude(constant)) is not None:
            if len(str(constant)) <= 2 * DIGITS and "e" not in str(constant):
                return str(constant), _ATOM
            mantissa, _, exponent = f"{size:.{DIGITS - 1}e}".partition("e")
            dots = "" if magnitude(f"{mantissa}e{exponent}") == size else r"\ldots"
            return mantissa + dots + (rf" \times 10^{{{int(exponent)}}}" if int(exponent) else ""), _PRODUCT
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return f"-{_within(operand, _PRODUCT)}", _PRODUCT
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
            return f"{_latex(left)[0]} {'+' if isinstance(sign, ast.Add) else '-'} {_within(right, _PRODUCT)}", _SUM
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            factor = _within(right, _POWER)
            return _within(left, _PRODUCT) + (r" \cdot " if factor[0].isdigit() else " ") + factor, _PRODUCT
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return f"{_within(left, _PRODUCT)} / {_within(right, _POWER)}", _PRODUCT
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return f"{_within(left, _ATOM)}^{{{_latex(right)[0]}}}", _POWER
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            inner = tuple(_latex(argument)[0] for argument in arguments)
            if name in _FUNCTIONS:
                return _FUNCTIONS[name] % inner, _POWER
            return rf"\operatorname{{{spoken(name)}}}{_tuple(inner)}", _POWER
    raise ValueError("this is not a formula")


def _within(node: ast.expr, least: int) -> str:
    """A formula, in parentheses unless it holds together at least so tightly."""
    text, tightness = _latex(node)
    return text if tightness >= least else f"({text})"
