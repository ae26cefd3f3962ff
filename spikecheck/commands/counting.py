"""What `count` computes and prints."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from math import comb
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from estimators.core.inputs import Array
from estimators.data.graphs import afford_nodes, edge_matrix

from . import notation
from .models import model_and_null

_SHAPES: dict[str, Callable[[int], Iterable[tuple[int, int]]]] = {  # a clique by its vertices, the others by edges
    "cycle": lambda k: pairwise([*range(k), 0]),
    "clique": lambda k: combinations(range(k), 2),
    "path": lambda k: pairwise(range(k + 1)),
    "star": lambda k: ((0, leaf) for leaf in range(1, k + 1)),
}
_SMALLEST = {"cycle": 3, "clique": 2, "path": 1, "star": 1}
_LARGEST = 20  # far beyond what can be counted, so that the refusal comes at once
_EDGE = est.Family([(0, 1)])
_DIGITS = 6


def pattern(text: str, root: str | None = None) -> est.Family:
    """A named pattern, whose vertices are 0, 1, ... from a star's center or a path's end; or one given by its edges.

    >>> pattern("triangle") == pattern("clique(3)") == pattern("a-b,b-c,c-a")
    True
    """
    named = re.fullmatch(r"\s*(\w+)\s*\(\s*(\d+)\s*\)\s*", "cycle(3)" if text.strip() == "triangle" else text)
    if named and named[1] in _SHAPES:
        if not _SMALLEST[named[1]] <= int(named[2]) <= _LARGEST:
            raise ValueError(f"{named[1]} takes a size from {_SMALLEST[named[1]]} to {_LARGEST}, not {named[2]}")
        edges = ",".join(f"{a}-{b}" for a, b in _SHAPES[named[1]](int(named[2])))
    elif named or not re.search("[-,]", text) or any(shape in text for shape in _SHAPES):
        shapes = ", ".join(f"{shape}(k)" for shape in _SHAPES)
        raise ValueError(f"unknown pattern {text!r}: use triangle, {shapes}, or edges such as 'a-b,b-c'")
    else:
        edges = text
    family = notation.family(None, edges=edges, roots=root)
    if family.order != 2 or family.roots > 1 or any(a == b for t, _ in family.templates for a, b in t.edges):
        raise ValueError(f"in {text!r}, each edge must join two different vertices, and at most one is the root")
    family.name = text
    return family


def null_model(text: str) -> est.Model:
    model = model_and_null(text)[0]
    if not isinstance(model, est.ErdosRenyi | est.BlockModel | est.PlantedSubgraph | est.Circle) or model.order != 2:
        raise ValueError(f"--null takes a model of one graph, such as erdos-renyi or block-model, not {text!r}")
    return model


@dataclass(frozen=True)
class Setting:
    adjacency: Any
    null: est.Model
    center: Fraction  # which is subtracted from every entry

    @classmethod
    def of(cls, graph: est.Graph, nodes: int | None, null: est.Model | None, centered: bool) -> "Setting":
        n, edges = len(graph.labels) if nodes is None else nodes, graph.all_edges.shape[1]
        if n < len(graph.labels):
            raise ValueError(f"--nodes is {n}, but the file has {len(graph.labels)}")
        afford_nodes(n, 2 * edges)
        null = null or est.ErdosRenyi(sympy.Rational(edges, comb(n, 2)))
        density = verify.mean(_EDGE, n=n, model=null) / comb(n, 2)
        if not density.is_Rational:
            raise ValueError(f"the null {null} has the density {density}: give each of its parameters as a number")
        center = Fraction(density.p, density.q) if centered else Fraction(0)
        return cls(edge_matrix(graph.all_edges, np.ones(edges, dtype=np.int64), n), null, center)

    @property
    def n(self) -> int:
        return self.adjacency.shape[0]

    def evaluate(self, families: list[est.Family]) -> list[Any]:
        if not self.center:
            return est.evaluate(families, self.adjacency)
        return est.evaluate(families, est.SparsePlusRankOne(self.adjacency, np.ones(self.n, dtype=int), -self.center))

    def moments(self, family: est.Family) -> tuple[sympy.Expr, sympy.Expr]:
        model = self.null.centered(self.center) if self.center else self.null
        return verify.mean(family, n=self.n, model=model), verify.variance(family, n=self.n, model=model)


@dataclass(frozen=True)
class Count:
    pattern: str
    value: int | Fraction
    mean: sympy.Expr
    variance: sympy.Expr

    @property
    def z(self) -> sympy.Expr | None:
        """In standard deviations from the mean."""
        return (sympy.Rational(self.value) - self.mean) / sympy.sqrt(self.variance.evalf()) if self.variance else None


def as_cells(counts: Array) -> list[int | float]:
    return [count if isinstance(count, int) else float(count) for count in counts.tolist()]


def print_as_table(setting: Setting, counts: list[Count]) -> None:
    print(f"graph: {setting.n:,} nodes and {setting.adjacency.nnz // 2:,} edges, without weights, direction or loops")
    print(f"null: {setting.null}; it knows nothing of the degrees, so hubs alone can give a large z")
    if setting.center:
        print(f"centered: every entry less {_shown(setting.center)}")
    rows = [["pattern", "count", "null mean", "null sd", "z"]]
    for count in counts:
        z = "" if count.z is None else f"{float(count.z):+.2f}"
        rows.append([count.pattern, *map(_shown, (count.value, count.mean, sympy.sqrt(count.variance.evalf()))), z])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def print_as_json(setting: Setting, counts: list[Count], notes: list[str]) -> None:
    """Exact numbers are text, such as "3/2", since JSON's own may be rounded by whatever reads them."""
    listed = [
        {"pattern": count.pattern, "count": str(count.value), "mean": str(count.mean), "variance": str(count.variance)}
        | {"z": None if count.z is None else float(count.z)}
        for count in counts
    ]
    graph = {"nodes": setting.n, "edges": setting.adjacency.nnz // 2}
    print(
        json.dumps(graph | {"null": str(setting.null), "center": str(setting.center), "counts": listed, "notes": notes})
    )


def _shown(number: Any) -> str:
    """An integer in full, and anything else to a few digits."""
    number = sympy.sympify(number)
    return f"{int(number):,}" if number.is_Integer else f"{float(number):,.{_DIGITS}g}"
