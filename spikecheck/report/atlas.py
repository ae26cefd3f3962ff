"""The atlas: shapes of walk pairs and templates of hypergraphs, with counts and moments from the symbolic layer."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy
from markupsafe import Markup

import estimators as est
import verify

from . import sketches

_N, _LAM = sympy.symbols("n lam")
_WALK_LENGTHS = (3, 4)
# The paper's definition, its family, and the arguments (order, length, width).
_TEMPLATES = (
    ("Definition 3.1", est.tensor_recovery, (3, 3, 1)),
    ("Definition B.13", est.tensor_recovery, (3, 2, 3)),
    ("Definition C.9", est.tensor_recovery, (4, 2, 1)),
    ("Definition B.5", est.tensor_detection, (3, 2, 1)),
    ("Definition B.5", est.tensor_detection, (3, 3, 1)),
    ("Definition C.5", est.tensor_detection, (4, 3, 1)),
)


@dataclass(frozen=True)
class Plate:
    title: str
    drawing: Markup
    facts: dict[str, str]  # with $mathematics$


@dataclass(frozen=True)
class Atlas:
    pairs: dict[int, list[Plate]]  # by the length of the walks
    templates: list[Plate]


@cache
def atlas() -> Atlas:
    return Atlas({length: _pairs(length) for length in _WALK_LENGTHS}, [_template(*row) for row in _TEMPLATES])


def _pairs(length: int) -> list[Plate]:
    shapes = sorted(verify.shapes(est.walk(length)), key=lambda s: (s.shared_edges, s.shared_vertices, s.beta))
    return [
        Plate(
            f"$k = {shape.shared_edges}$, $r = {shape.shared_vertices}$",
            sketches.walk_pair(shape.alpha, shape.beta),
            {"Pairs": _math(shape.count(_N)), "Moment": _math(shape.moment(lam=_LAM))},
        )
        for shape in shapes
    ]


def _template(definition: str, build: Any, arguments: tuple[int, int, int]) -> Plate:
    family, (order, length, width) = build(*arguments), arguments
    facts = {
        "Copies": _math(verify.size(family, _N)),
        "Mean": _math(verify.mean(family, n=_N, lam=_LAM)),
        "Size": f"{family.vertices} vertices, {family.degree} edges",
    }
    title = rf"{definition}: $p = {order}$, $\ell = {length}$, $v = {width}$"
    return Plate(title, sketches.hypergraph(family.layers), facts)


def _math(expression: Any) -> str:
    return f"${verify.latex(expression)}$"
