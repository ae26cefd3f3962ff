"""The advantage over a null with independent entries.

Products of the entries' orthogonal polynomials are orthogonal under the null, so each copy of a template adds the
square of its mean in the model, over its norm. Both are products over the template's components.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from math import prod
from operator import add, le
from typing import Any

from sympy import Add, Expr, Integer, Mul, expand, oo

from estimators.core.limits import afford_steps
from estimators.families import Family, Template
from estimators.families.terms import as_weight
from estimators.models.model import Powers, Sorts

from ..algebra import falling, merge_powers
from ..planted.densities import Multigraph
from ..planted.expectations import Counts, Expectations
from ..planted.ring import Element, length
from .entries import DependsOnLatents, Orthogonal, Transformed, constant_moment, kinds, monomials, orthogonalized
from .solving import vanishes
from .templates import counts_of, entries_of, fits, kind_of, listed, template_of

Series = dict[tuple[Counts, Expr], Element]  # by the numbers of vertices, and the part of the norm that is not rational

_MICROSECONDS_A_TEMPLATE = 2000  # to list it and find its density
_MICROSECONDS_A_TERM = 0.3  # of a polynomial in the parameters, in python-flint
_MICROSECONDS_A_WRITTEN_TERM = 200  # the same in sympy
_MICROSECONDS_A_MONOMIAL = 600  # in the entries; nearly all of it for the canonical form
_INSTEAD = "use a lower degree, or give numbers for some parameters"


@dataclass(frozen=True)
class Component:
    """A connected template, as a product of orthogonal polynomials."""

    template: Template
    edges: Multigraph
    sorts: Sequence[str]
    mean: Element
    norm: Expr

    @property
    def degree(self) -> int:
        return len(self.template.blocks)


class IndependentNull:
    """The optimum in a named basis. Raises `DependsOnLatents` unless the null makes that basis orthogonal."""

    def __init__(self, model: Expectations, null: Expectations, n: Any, degree: int, basis: str) -> None:
        self.plain, self.degree, self.only_trees = model, degree, basis == "trees"
        leading = monomials(model.model.channels, max(degree, 1), highest=max(degree, 1) if basis == "all" else 1)
        self.polynomials = {
            kind: orthogonalized(leading, partial(constant_moment, null, kind)) for kind in kinds(null.model)
        }
        if self.only_trees and not self._is_centered():  # centering a tree would bring in forests
            raise DependsOnLatents
        for kind in self.polynomials:
            model.densities.kernel(leading[1], kind)  # which refuses a model that cannot exist
        self.transformed = Transformed(model.model, self.polynomials)
        self.E = Expectations(self.transformed, n, root_sorts=())
        self.users_symbols = null.reading.users_symbols | model.reading.users_symbols
        self.components = self._components()

    @cached_property
    def value(self) -> Expr:
        if any(component.norm == 0 for component in self.components):
            return oo
        by_counts = defaultdict(list)
        every = [item for series in self._series() for item in series.items()]
        written = sum(length(element) for _, element in every)
        afford_steps(f"writing out {written:,} terms", _MICROSECONDS_A_WRITTEN_TERM * written, _INSTEAD)
        for (counts, norm), element in every:
            by_counts[counts].append(self.E.ring.expression(element) / norm)
        return self._written(Add(*(self._injections(counts) * Add(*parts) for counts, parts in by_counts.items())))

    def terms(self) -> dict[Template, Expr]:
        if self.value == oo:
            return {component.template: oo for component in self.components if component.norm == 0}
        shares = {}
        for edges, sorts, mean, norm in self._unions():
            template = template_of(self.plain, entries_of(edges), sorts)
            copies = self._injections(counts_of(self.E, sorts)) / template.automorphisms
            shares[template] = self._written(copies * mean**2 / norm)
        by_degree = sorted(shares, key=lambda template: (len(template.blocks), template))
        return {template: shares[template] for template in by_degree if shares[template] != 0}

    def polynomial(self) -> Family:
        """The sum, over all copies, of mean / norm times the product of the orthogonal polynomials, multiplied out."""
        unions = list(self._unions())
        count = sum(prod(len(h.coefficients) for h in self._factors(edges, sorts)) for edges, sorts, _, _ in unions)
        afford_steps(f"multiplying out {count:,} monomials", _MICROSECONDS_A_MONOMIAL * count, "use a lower degree")
        weights = defaultdict(list)
        for edges, sorts, mean, norm in unions:
            weight = mean / norm / template_of(self.plain, entries_of(edges), sorts).automorphisms
            for choice in product(*(h.coefficients.items() for h in self._factors(edges, sorts))):
                kept = {edge: powers for edge, (powers, _) in zip(edges, choice, strict=True) if any(powers)}
                template, placements = self._without_isolated(kept, sorts)
                weights[template].append(Mul(weight, placements, *(c for _, c in choice)))
        terms = [(template, as_weight(self._written(Add(*parts)))) for template, parts in weights.items()]
        name = f"the best test of degree {self.degree}"
        return Family.from_terms(terms, order=self.E.model.order, ordered=False, name=name)

    def _is_centered(self) -> bool:
        every = (h for polynomials in self.polynomials.values() for h in polynomials.values())
        return self.plain.model.channels == 1 and all(len(h.coefficients) == 1 for h in every)

    def _components(self) -> list[Component]:
        """The connected templates whose mean is not 0."""
        channel = {powers: self.transformed.channel(powers) for powers in self.transformed.leading[1:]}
        seen = {
            kind: [powers for powers in channel if not self.E.densities.is_zero(channel[powers], kind)]
            for kind in self.polynomials
        }
        allowed = {
            (powers, kind) for kind in seen for powers in channel for top in seen[kind] if all(map(le, powers, top))
        }
        templates = listed(
            self.plain,
            self.degree,
            lambda powers, kind: (powers, kind) in allowed,
            lambda count: _MICROSECONDS_A_TEMPLATE * count,
            trees=self.only_trees,
            connected=True,
        )
        components = []
        hardest_first = list(templates.items())[:0:-1]  # so that the forecast is early; the constant is left out
        for done, (template, packed) in enumerate(hardest_first, start=1):
            edges, sorts = self.plain.multigraph(packed)
            mean = self.E.densities({edge: channel[powers] for edge, powers in edges.items()}, sorts)
            each = _MICROSECONDS_A_TERM * (self.E.densities.work / done + length(mean) ** 2)
            afford_steps(f"averaging {len(templates):,} templates over the latents", each * len(templates), _INSTEAD)
            norm = Mul(*(h.norm for h in self._factors(edges, sorts)))
            if mean != 0 and not (norm == 0 and vanishes(self.E.ring.expanded(mean))):
                components.append(Component(template, edges, sorts, mean, norm))
        return components[::-1]

    def _factors(self, edges: Multigraph, sorts: Sequence[str]) -> list[Orthogonal]:
        return [self.polynomials[kind_of(edge, sorts)][powers] for edge, powers in edges.items()]

    def _series(self) -> list[Series]:
        """For each degree, the sum over the templates of mean^2 / (norm * automorphisms)."""
        connected: list[Series] = [defaultdict(int) for _ in range(self.degree + 1)]
        for component in self.components:
            rational, rest = component.norm.as_coeff_Mul(rational=True)
            scale = self.E.ring(1 / (rational * component.template.automorphisms))
            connected[component.degree][counts_of(self.E, component.sorts), rest] += component.mean**2 * scale
        every: list[Series] = [{(counts_of(self.E, []), Integer(1)): 1}]
        if self.only_trees:
            return every + connected
        # All templates are the exponential of the connected ones, so d every[d] = sum of k connected[k] every[d - k].
        for d in range(1, self.degree + 1):
            total: Series = defaultdict(int)
            for k in range(1, d + 1):
                share = self.E.ring(Integer(k) / d)
                for ((ours, our_norm), a), ((theirs, their_norm), b) in product(
                    connected[k].items(), every[d - k].items()
                ):
                    counts = tuple(map(add, ours, theirs))
                    if fits(self.E, counts):
                        total[counts, our_norm * their_norm] += share * a * b
            every.append(total)
        return every

    def _unions(self) -> Iterator[tuple[Multigraph, list[str], Expr, Expr]]:
        """The edges, sorts, mean and norm of every template whose mean is not 0."""
        means = [self.E.ring.expression(component.mean) for component in self.components]

        def extended(
            edges: Multigraph, sorts: list[str], mean: Expr, norm: Expr, first: int, degree_left: int
        ) -> Iterator[tuple[Multigraph, list[str], Expr, Expr]]:
            yield edges, sorts, mean, norm
            if edges and self.only_trees:
                return
            for k in range(first, len(self.components)):
                component = self.components[k]
                if component.degree > degree_left:
                    return
                more_sorts = [*sorts, *component.sorts]
                if fits(self.E, counts_of(self.E, more_sorts)):
                    shifted = {tuple(v + len(sorts) for v in edge): powers for edge, powers in component.edges.items()}
                    yield from extended(
                        {**edges, **shifted},
                        more_sorts,
                        mean=mean * means[k],
                        norm=norm * component.norm,
                        first=k,
                        degree_left=degree_left - component.degree,
                    )

        return extended({}, [], mean=Integer(1), norm=Integer(1), first=0, degree_left=self.degree)

    def _without_isolated(self, edges: dict[tuple[int, ...], Powers], sorts: Sequence[str]) -> tuple[Template, Expr]:
        """The template on the vertices that lie on these edges, and in how many ways the others can then be placed."""
        number = {v: k for k, v in enumerate(sorted({v for edge in edges for v in edge}))}
        kept: Sorts = tuple(sorts[v] for v in number)
        renumbered = {tuple(number[v] for v in edge): powers for edge, powers in edges.items()}
        sizes = zip(self.E.others, counts_of(self.E, kept), counts_of(self.E, sorts), strict=True)
        placements = Mul(*(falling(size - placed, every - placed) for size, placed, every in sizes))
        return template_of(self.plain, entries_of(renumbered), kept), placements

    def _injections(self, counts: Counts) -> Expr:
        return Mul(*map(falling, self.E.others, counts))

    def _written(self, value: Expr) -> Expr:
        return expand(value) if value.is_number else merge_powers(value.xreplace(self.users_symbols))
