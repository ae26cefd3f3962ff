"""Functions of one latent, in which `expansion` writes the means and the variances of entries.

Each has an integer label: the indicator of a value where the latents take few values, and otherwise a monomial.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import prod
from operator import add
from typing import Protocol

import numpy as np

from ..planted.expectations import Expectations
from ..planted.finite import FiniteDensities
from ..planted.polynomial import PolynomialDensities, Terms
from ..planted.ring import Element

Edges = Sequence[tuple[int, ...]]
Labels = tuple[int, ...]  # a function for each vertex

_MEAN, _MEAN_SQUARE = (1,), (2,)


class Functions(Protocol):
    are_orthogonal: bool  # whether the product of two different ones is 0

    def mean(self, sort: str, label: int) -> Element: ...

    def mean_product(self, sort: str, first: int, second: int) -> Element: ...

    def means(self, edges: Edges, sorts: Sequence[str]) -> dict[Labels, Element]:
        """The product of some entries' means, given the latents."""

    def most_terms(self, edges: Edges, sorts: Sequence[str]) -> float:
        """What `means` costs, in terms."""

    def with_variances(self, edges: Edges, sorts: Sequence[str]) -> Callable[[Labels, Labels], Element]:
        """The mean of the product of two functions at each vertex, and of some entries' variances given the latents."""


def functions_of(E: Expectations) -> Functions | None:
    """Those that suit a model; None if its entries are not independent given any latents that it states."""
    if isinstance(E.densities, FiniteDensities):
        return Indicators(E.densities)
    return Monomials(E.densities) if isinstance(E.densities, PolynomialDensities) else None


class Indicators:
    are_orthogonal = True

    def __init__(self, densities: FiniteDensities) -> None:
        self.densities = densities

    def mean(self, sort: str, label: int) -> Element:
        return self.densities.chances[sort].values[label]

    def mean_product(self, sort: str, first: int, second: int) -> Element:
        return self.mean(sort, first) if first == second else 0

    def means(self, edges: Edges, sorts: Sequence[str]) -> dict[Labels, Element]:
        shape = [len(self.densities.supports[sort]) for sort in sorts]
        values = np.ones([1] * len(sorts), dtype=object)
        for edge in edges:  # whose vertices are in increasing order
            table = self.densities.kernel(_MEAN, tuple(sorts[v] for v in edge)).values
            values = values * table.reshape([side if v in edge else 1 for v, side in enumerate(shape)])
        every = zip(product(*map(range, shape)), np.broadcast_to(values, shape).flat, strict=True)
        return {labels: value for labels, value in every if value != 0}

    def most_terms(self, edges: Edges, sorts: Sequence[str]) -> float:
        return prod(float(len(self.densities.supports[sort])) for sort in sorts)

    def with_variances(self, edges: Edges, sorts: Sequence[str]) -> Callable[[Labels, Labels], Element]:
        kernel = self.densities.kernel
        kinds = [tuple(sorts[v] for v in edge) for edge in edges]
        variances = [kernel(_MEAN_SQUARE, kind).values - kernel(_MEAN, kind).values ** 2 for kind in kinds]

        def mean(first: Labels, second: Labels) -> Element:
            if first != second:
                return 0
            factors = (table[tuple(first[v] for v in edge)] for edge, table in zip(edges, variances, strict=True))
            return prod(map(self.mean, sorts, first)) * prod(factors)

        return mean


class Monomials:
    are_orthogonal = False

    def __init__(self, densities: PolynomialDensities) -> None:
        self.densities = densities

    def mean(self, sort: str, label: int) -> Element:
        return self.densities.mean_of(sort, label)

    def mean_product(self, sort: str, first: int, second: int) -> Element:
        return self.mean(sort, first + second)

    def means(self, edges: Edges, sorts: Sequence[str]) -> dict[Labels, Element]:
        return _multiplied([(edge, self._mean(edge, sorts)) for edge in edges], len(sorts))

    def most_terms(self, edges: Edges, sorts: Sequence[str]) -> float:
        terms = prod(float(max(len(self._mean(edge, sorts)), 1)) for edge in edges)
        partners = 2.0 ** len(edges) * terms  # no two heads are orthogonal
        return terms * partners

    def with_variances(self, edges: Edges, sorts: Sequence[str]) -> Callable[[Labels, Labels], Element]:
        variances = _multiplied([(edge, self._variance(edge, sorts)) for edge in edges], len(sorts))

        @cache
        def mean(labels: Labels) -> Element:
            return sum(c * prod(map(self.mean_product, sorts, labels, more)) for more, c in variances.items())

        return lambda first, second: mean(tuple(map(add, first, second)))

    def _mean(self, edge: tuple[int, ...], sorts: Sequence[str]) -> Terms:
        terms: Terms = self.densities.kernel(_MEAN, tuple(sorts[v] for v in edge))
        return terms

    def _variance(self, edge: tuple[int, ...], sorts: Sequence[str]) -> Terms:
        variance = defaultdict(int, self.densities.kernel(_MEAN_SQUARE, tuple(sorts[v] for v in edge)))
        for (first, a), (second, b) in product(self._mean(edge, sorts), repeat=2):
            variance[tuple(map(add, first, second))] -= a * b
        return [(labels, c) for labels, c in variance.items() if c != 0]


def _multiplied(factors: Sequence[tuple[tuple[int, ...], Terms]], vertices: int) -> dict[Labels, Element]:
    """The product of some polynomials, each in the latents of an edge."""
    total: dict[Labels, Element] = {(0,) * vertices: 1}
    for edge, terms in factors:
        before, total = total, defaultdict(int)
        for (labels, a), (monomials, b) in product(before.items(), terms):
            raised = list(labels)
            for v, monomial in zip(edge, monomials, strict=True):
                raised[v] += monomial
            total[tuple(raised)] += a * b
    return total
