"""Models and laws as they are typed on a command line, each model with its natural null. The text is never run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import sympy

import estimators as est

from .notation import assigned, formula, items, spelled

Arguments = dict[str, Any]

_DEEPEST = 8  # levels of a list, which is more than the order of any tensor in reach


class Chances(est.Discrete):
    """A law on a few values, which may be formulas. It prints as it was typed."""

    text: str

    def __init__(self, text: str, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]]) -> None:
        if len(dict(pairs)) < len(pairs):
            raise ValueError(f"the law {text} lists a value twice")
        super().__init__(dict(pairs))
        object.__setattr__(self, "text", text)

    def __call__(self, k: int) -> sympy.Expr:
        """The k-th moment, which is how `prior=` takes a law without a model object."""
        return sympy.Add(*(chance * sympy.Pow(value, k) for value, chance in zip(self.values, self.given, strict=True)))

    def __repr__(self) -> str:
        return self.text


def law(text: str) -> str | dict[int, sympy.Expr] | Chances:
    """The name of a law; its moments, as `4=Gamma,6=15` or `moments(4=Gamma)`; or its chances, as `{0: 1-p, 1: p}`.

    >>> law("sparse(rho)")(4), law("bernoulli(1/3)")(2), law("moments(4=m)"), law("student-t(5)")
    (1/rho, 1/3, {4: m}, 'student-t(5)')
    """
    if text.strip().startswith("{") and text.strip().endswith("}"):
        chances = assigned(text.strip()[1:-1], "the law", example="{0: 1-rho, 1: rho}", sign=":")
        return Chances(text, tuple((formula(value), formula(chance)) for value, chance in chances.items()))
    name, inside = _call(text) or ("", None)
    known = spelled(name, ["sparse", "bernoulli", "moments"]) if inside else None
    if inside and known == "bernoulli":
        rho = formula(inside)
        return Chances(text, ((sympy.S.Zero, 1 - rho), (sympy.S.One, rho)))
    if inside and known == "sparse" and not (rho := formula(inside)).is_Rational:
        size = 1 / sympy.sqrt(rho)
        return Chances(text, ((sympy.S.Zero, 1 - rho), (size, rho / 2), (-size, rho / 2)))
    if "=" not in text:
        return text
    moments = [item.partition("=") for item in (inside if inside and known == "moments" else text).split(",")]
    if not all(order.strip().isdecimal() for order, _, _ in moments):
        raise ValueError(f"cannot read the moments {text!r}: write them as '3=0,4=Gamma'")
    return {int(order): formula(moment) for order, _, moment in moments}


def _call(text: str) -> tuple[str, str | None] | None:
    """A name, and what stands in the parentheses after it, if any."""
    match = re.fullmatch(r"\s*([A-Za-z][\w -]*?)\s*(?:\((.*)\))?\s*", text, flags=re.DOTALL)
    return (match[1], match[2]) if match else None


def _nested(read: Callable[[str], Any], text: str, depth: int = 0) -> Any:
    """One value, or lists of them in square brackets."""
    if depth < _DEEPEST and text.startswith("[") and text.endswith("]"):
        return [_nested(read, item, depth + 1) for item in items(text[1:-1])]
    return read(text)


def _law_of_model(text: str) -> Any:
    found = law(text)
    return est.Moments(found) if isinstance(found, dict) else found


def _order(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"order must be a whole number, not {text!r}")
    return int(text)


def _value(parameter: str, text: str) -> Any:
    if parameter.endswith("prior") or parameter == "noise":
        return _nested(_law_of_model, text)
    if parameter == "sorts":
        if not text.startswith("["):
            raise ValueError(f"sorts must be a list of names, such as [left, right], not {text!r}")
        return _nested(str, text)
    return _order(text) if parameter == "order" else _nested(formula, text)


def _same_density(model: Any, given: Arguments) -> est.Model:
    """Independent edges, with the mean chance of an edge in a block model."""
    blocks = len(model.B)
    if "sorts" in given:
        sizes = [sympy.Symbol(f"n_{sort}") for sort in model.sorts]
        weights = [size / sum(sizes) for size in sizes]
    else:
        weights = given.get("weights", [sympy.Rational(1, blocks)] * blocks)
    kinds = list(product(range(blocks), repeat=model.order))
    chance = sympy.factor(sum(model.B[kind] * sympy.Mul(*(weights[block] for block in kind)) for kind in kinds))
    if "sorts" not in given:
        return est.ErdosRenyi(chance, order=model.order)
    level = model.B.copy()
    level.fill(chance)
    return est.BlockModel(level.tolist(), sorts=model.sorts)


def _erdos_renyi(model: est.Model, given: Arguments) -> est.Model:
    return est.ErdosRenyi(given["p"], order=model.order)


def _without(strength: str) -> Callable[[est.Model, Arguments], est.Model]:
    """The null that is the same model with one parameter at 0."""
    return lambda model, given: type(model)(**given | {strength: sympy.S.Zero})


@dataclass(frozen=True)
class _Kind:
    """A model's class, its parameters in order, and its null. One of `symbols` that is left out is a symbol."""

    name_in_library: str
    symbols: tuple[str, ...]
    others: tuple[str, ...]
    null: Callable[[Any, Arguments], est.Model]
    defaults: Arguments = field(default_factory=dict)


KINDS = {
    "planted-clique": _Kind("PlantedSubgraph", ("rho",), ("p", "order"), _erdos_renyi, defaults={"p": sympy.S.Half}),
    "planted-subgraph": _Kind("PlantedSubgraph", ("rho", "p", "q"), ("order",), _erdos_renyi),
    "block-model": _Kind("BlockModel", (), ("B", "weights", "sorts"), _same_density),
    "erdos-renyi": _Kind("ErdosRenyi", ("p",), ("order",), _erdos_renyi),
    "spiked": _Kind("Spiked", ("lam",), ("prior", "noise", "order"), _without("lam")),
    "spiked-signs": _Kind("SpikedSigns", ("lam",), ("prior", "order"), _without("lam")),
    "wishart": _Kind("Wishart", ("beta",), ("prior",), _without("beta")),
    "rectangular": _Kind("Rectangular", ("lam",), ("row_prior", "column_prior", "noise"), _without("lam")),
    "variance-profile": _Kind("VarianceProfile", ("lam",), ("variances", "prior", "noise", "sorts"), _without("lam")),
    "correlated-graphs": _Kind("CorrelatedGraphs", ("p", "r"), (), _without("r")),
    "circle": _Kind("Circle", ("p",), (), _erdos_renyi),
}
SHORT_NAMES = {"additive": "spiked", "binary": "spiked-signs"}
_TABLES = ("B", "variances")  # which no symbol can stand for


def model_and_null(text: str, order: int | None = None, **options: Any) -> tuple[est.Model, est.Model]:
    """The model that a text names, and its natural null. `options` are parameters that came as options of their own.

    >>> model_and_null("planted-clique(n^-a)")
    (PlantedSubgraph(n**(-a), 1/2), ErdosRenyi(1/2))
    """
    name, inside = _call(text) or ("", None)
    key = spelled(name, [*KINDS, *SHORT_NAMES])
    if key is None:
        raise ValueError(
            f"unknown model {text!r}: use {', '.join([*SHORT_NAMES, *KINDS])}, as in 'planted-clique(rho)'"
        )
    kind = KINDS[SHORT_NAMES.get(key, key)]
    parameters = (*kind.symbols, *kind.others)
    usage = f"{key} takes {', '.join(parameters)}"
    given = _arguments(inside or "", parameters, usage)
    for option, value in options.items():
        if value is None:
            continue
        if option not in parameters or option in given:
            raise ValueError(f"--{option} does not go with {text!r}: {usage}, each at most once")
        given[option] = _value(option, value) if isinstance(value, str) else value
    if missing := [table for table in _TABLES if table in parameters and table not in given]:
        raise ValueError(f"{key} needs {missing[0]}, a table such as [[a, b], [b, a]]: {usage}")
    defaults = {symbol: sympy.Symbol(symbol) for symbol in kind.symbols} | kind.defaults
    if order is not None and "order" in parameters:
        defaults["order"] = order
    given = defaults | given
    model = getattr(est, kind.name_in_library)(**given)
    return model, kind.null(model, given)


def _arguments(inside: str, parameters: tuple[str, ...], usage: str) -> Arguments:
    """Values by position, and then by name."""
    texts: dict[str, str] = {}
    for position, item in enumerate(items(inside) if inside.strip() else []):
        by_name = re.fullmatch(r"([A-Za-z][\w-]*)\s*=\s*(.*)", item, flags=re.DOTALL)
        if by_name:
            parameter = spelled("lam" if by_name[1] == "lambda" else by_name[1], parameters)
        else:
            parameter = parameters[position] if position < len(parameters) else None
        if parameter is None or parameter in texts:
            raise ValueError(f"cannot place {item!r}: {usage}, each at most once")
        texts[parameter] = by_name[2] if by_name else item
    return {parameter: _value(parameter, text) for parameter, text in texts.items()}
