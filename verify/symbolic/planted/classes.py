"""The moments of shapes in any model."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from sympy import Expr

from estimators.core.limits import afford_steps
from estimators.families import Family, Template
from estimators.families.gluing import Packed
from estimators.families.template import as_blocks
from estimators.models.model import Sorts

from ..algebra import tidy
from .expectations import Expectations
from .ring import Element

if TYPE_CHECKING:
    from ..shape import Edges, Shape

# Rough costs, for refusing a job at once.
_MICROSECONDS_TO_WRITE, _MICROSECONDS_A_SORTING = 400, 150
_VERTICES_APART = 2  # how many more vertices a typical pair has than its larger copy


class GeneralClasses:
    """The shapes of two families, with the expectations of their model."""

    def __init__(self, families: Sequence[Family], expectations: Expectations) -> None:
        self.families, self.E = families, expectations
        for family in families:
            expectations.terms(family)  # which refuses a family that cannot read this model
        self._density, self._packed = cache(expectations.density), cache(self._pack)
        self._written: dict[str, Expr] = {}

    @property
    def microseconds(self) -> float:
        """The planned cost of one shape's share."""
        unsorted = [family.vertices - family.roots for family in self.families if family.root_sorts is None]
        sortings = len(self.E.model.sorts) ** (max(unsorted) + _VERTICES_APART) if unsorted else 1
        return _MICROSECONDS_TO_WRITE + _MICROSECONDS_A_SORTING * sortings

    def moment(self, shape: "Shape") -> Expr:
        """The mean of E[chi_alpha chi_beta] over the class."""
        E = self.E
        if len(E.model.sorts) == 1 or None not in shape.sorts[shape.roots :]:  # all pairs of the class are alike
            return E.expression(sum(self._density(self._union(shape, sorts)) for sorts in self._sortings(shape)))
        pairs = shape.count(E.reading.sizes).xreplace(E.reading.users_symbols)
        if pairs == 0:
            raise ValueError(f"the class has {shape.vertices} vertices, so it is empty at the sizes {E.reading.sizes}")
        return E.expression(self._sum(shape, scale=None)) / (pairs * shape.automorphisms)

    def share(self, shape: "Shape", centered: bool) -> Expr:
        """What the class adds to E[P Q], or to the covariance."""
        E = self.E
        weight = E.ring(E.reading.value("a weight", shape.weight * Fraction(1, shape.automorphisms)))
        scale = self._density(self._packed((), (), E.root_sorts), 2) if centered else 0  # the target's mean square
        if self._expression(scale) == 0:
            return self._expression(weight * self._sum(shape, scale=None))
        scaled, below = self._expression(weight * self._sum(shape, scale)), self._expression(scale)
        return scaled / below if below.is_number else tidy(scaled / below)

    def _sum(self, shape: "Shape", scale: Element | None) -> Element:
        """The sum over injections of the moment; or of `scale` times it, less the product of the copies' means."""
        total = 0
        for sorts in self._sortings(shape):
            union = self._union(shape, sorts)
            injections = self.E.injections(self.E.counts(union))
            if injections == 0:
                continue
            value = self._density(union)
            if scale is not None:
                alpha = self._packed(shape.alpha, shape.channels[0], sorts)
                beta = self._packed(shape.beta, shape.channels[1], sorts)
                value = value * scale - self._density(alpha, 1) * self._density(beta, 1)
            total += value * injections
        return total

    def _sortings(self, shape: "Shape") -> Iterator[Sorts]:
        """The ways to give every vertex a sort so that all the entries exist."""
        sorts, free = self.E.model.sorts, shape.sorts[shape.roots :]
        microseconds = _MICROSECONDS_A_SORTING * len(sorts) ** free.count(None)
        afford_steps("giving sorts to the vertices of a shape", microseconds, "state them with sorts=")
        edges = {*shape.alpha, *shape.beta}
        for chosen in product(*(sorts if sort is None else [sort] for sort in free)):
            every = self.E.root_sorts + chosen
            if all(self.E.reading.has_entry(tuple(every[v] for v in edge)) for edge in edges):
                yield every

    def _union(self, shape: "Shape", sorts: Sorts) -> Packed:
        return self._pack(shape.alpha + shape.beta, shape.channels[0] + shape.channels[1], sorts)

    def _pack(self, edges: "Edges", channels: tuple[int, ...], sorts: Sorts) -> Packed:
        gluer = self.E.gluer
        blocks = tuple(as_blocks(edge, gluer.ordered) for edge in edges)
        return gluer.pack(Template(blocks, len(sorts), gluer.roots, automorphisms=1, sorts=sorts, channels=channels))

    def _expression(self, value: Element) -> Expr:
        """Many shapes have one share, and writing it out costs more than finding it."""
        key = str(value)  # since flint's polynomials have no hash
        if key not in self._written:
            self._written[key] = self.E.expression(value)
        return self._written[key]
