"""Densities where the latents take finitely many values: sum out one vertex at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations, count
from math import prod
from typing import Any

import numpy as np
from sympy import Expr, expand

from estimators.core.inputs import Array
from estimators.core.limits import afford_steps
from estimators.models.model import Powers, Sorts

from ..targets import Target
from .densities import Densities, Multigraph, nearly_equal, not_symmetric
from .reading import Reading, Support
from .ring import Element, Polynomials, length

_KEPT_SUMS = 20_000  # paths and trees recur in nearly every hypergraph
_MICROSECONDS_A_MOMENT = 100  # of one entry, in sympy
_INSTEAD = "use fewer latent values, or sparser templates"


class Table:
    """A function of some latents, with an axis for each. Tables are told apart by when they were made."""

    _serials = count()

    def __init__(self, values: Array) -> None:
        self.values, self.serial = values, next(Table._serials)

    def __lt__(self, other: "Table") -> bool:
        return self.serial < other.serial


Factor = tuple[Table, tuple[int, ...]]  # with the vertex of each axis


class FiniteDensities(Densities):
    def __init__(self, reading: Reading, ring: Polynomials, ordered: bool, supports: dict[str, Support]) -> None:
        super().__init__(reading, ring, ordered)
        self.supports = supports
        self.chances = {sort: self._table(np.array([p for _, p in support])) for sort, support in supports.items()}
        self._summed = lru_cache(maxsize=_KEPT_SUMS)(self._sum_out)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: Table | None = None) -> Element:
        kernels = self.kernels(edges, sorts)
        if kernels is None:
            return 0
        factors = list(zip(kernels, edges, strict=True))
        if aim is not None:
            factors.append((aim, tuple(range(aim.values.ndim))))
        neighbors: list[set[int]] = [set() for _ in sorts]
        for _, vertices in factors:
            for v in vertices:
                neighbors[v].update(vertices)
        remaining = [v for v in range(len(sorts)) if neighbors[v]]
        while remaining:
            v = min(remaining, key=lambda u: len(neighbors[u]))
            remaining.remove(v)
            others = tuple(sorted(neighbors[v] - {v}))
            axis = {u: k for k, u in enumerate((v, *others))}
            around = [(table, tuple([axis[u] for u in vertices])) for table, vertices in factors if v in vertices]
            factors = [factor for factor in factors if v not in factor[1]]
            factors.append((self._summed(self.chances[sorts[v]], tuple(sorted(around)), len(others)), others))
            for u in others:
                neighbors[u].update(others)
                neighbors[u].remove(v)
        return prod(table.values.item() for table, _ in factors)

    def is_zero(self, powers: Powers, sorts: Sorts) -> bool:
        return not any(value != 0 for value in self.kernel(powers, sorts).values.flat)

    def _sum_out(self, chances: Table, factors: tuple[Factor, ...], others: int) -> Table:
        """The mean, over the latent on axis 0, of a product of tables."""
        sides = {axis: side for table, axes in factors for axis, side in zip(axes, table.values.shape, strict=True)}
        steps = prod(sides.values()) * len(factors)
        afford_steps("summing over the latents of a hypergraph", steps, _INSTEAD)
        product = chances.values.reshape(-1, *[1] * others)
        for table, axes in sorted(factors, key=lambda factor: len(factor[1])):  # the small ones while it is small
            spread = table.values.reshape(table.values.shape + (1,) * (others + 1 - len(axes)))
            product = product * np.moveaxis(spread, range(len(axes)), axes)
        self.work += steps * length(product.flat[0])
        return Table(product.sum(axis=0, keepdims=True).reshape(product.shape[1:]))  # an array, even with no axis left

    def _kernel(self, powers: Powers, sorts: Sorts) -> Table:
        moments = self._tabulated(lambda latents: self._checked_moment(powers, sorts, latents), sorts)
        for first, second in combinations(range(len(sorts)), 2):
            if sorts[first] == sorts[second] and not self.ordered:
                swapped = moments.swapaxes(first, second)
                if any(not nearly_equal(*pair) for pair in zip(moments.flat, swapped.flat, strict=True)):
                    raise not_symmetric(self.reading, powers)
        return self._table(moments)

    def _checked_moment(self, powers: Powers, sorts: Sorts, latents: Sequence[Any]) -> Expr:
        try:
            moment = expand(self.reading.entry_moment(powers, sorts, latents))
        except (TypeError, ZeroDivisionError) as error:
            raise ValueError(
                f"moment(k, *latents) fails for k = {sum(powers)} and the latents {tuple(latents)}, which it gets as "
                f"exact numbers (so use the functions of sympy or math, not of numpy): {error!r}"
            ) from error
        if moment.is_number:
            self.check_exists(powers, sorts, latents)
        return moment

    def _aim(self, target: Target, power: int, sorts: Sorts) -> Table:
        return self._table(self._tabulated(lambda latents: self.target_value(target, latents) ** power, sorts))

    def _tabulated(self, function: Callable[[Sequence[Any]], Expr], sorts: Sorts) -> Array:
        shape = [len(self.supports[sort]) for sort in sorts]
        afford_steps("tabulating the moments of an entry", _MICROSECONDS_A_MOMENT * prod(shape), _INSTEAD)
        values = np.empty(shape, dtype=object)
        for index in np.ndindex(*shape):
            values[index] = function([self.supports[sort][k][0] for sort, k in zip(sorts, index, strict=True)])
        return values

    def _table(self, values: Array) -> Table:
        elements = np.empty(values.shape, dtype=object)
        for index in np.ndindex(values.shape):
            elements[index] = self.ring(values[index])
        return Table(elements)
