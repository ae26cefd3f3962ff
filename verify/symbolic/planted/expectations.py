"""The mean of a product of families, in one model at given sizes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from sympy import Add, Dummy, Expr, Integer, Mul

from estimators.core.limits import afford_steps
from estimators.families import Family, Template
from estimators.families.gluing import Gluer, Packed, Sum
from estimators.models.graphs import GraphByDensity
from estimators.models.model import MissingMoment, Model, Sorts, uncentered

from ..algebra import falling, has_symbolic_power, merge_powers
from ..falling_sums import in_falling_factorials
from ..keywords import FixedSpike
from ..targets import Target, product_of_roots
from .densities import Densities, Multigraph
from .finite import FiniteDensities
from .polynomial import PolynomialDensities, has_heavy_latents
from .reading import Reading
from .ring import Element, Polynomials
from .supplied import SuppliedDensities

Counts = tuple[int, ...]  # of free vertices, for each sort
Place = tuple[Sorts, frozenset[int], int]  # edges can coincide only if they agree in sorts, in roots and in channel

# Rough costs, for refusing a job at once.
_MICROSECONDS_A_DENSITY = 60  # beside the arithmetic
_MICROSECONDS_A_TERM = 0.3
_MICROSECONDS_A_SORTING = 10
_DENSITIES_TRIED = 8
_INSTEAD = "give numbers for some parameters, or use a lower moment or smaller templates"


class Expectations:
    """Means of polynomials that have their roots and their orderedness in common.

    Values are elements of `ring`, in which each symbolic size is an unknown, until `expression` writes them out.
    """

    def __init__(
        self, model: Model, n: Any, *, root_sorts: Sorts, ordered: bool = False, target: Target | None = None
    ) -> None:
        self.reading, self.ring = Reading(model, n), Polynomials()
        self.model, self.root_sorts, self.target = model, root_sorts, target
        if ordered and len(model.sorts) > 1 and not isinstance(model, FixedSpike):
            raise ValueError(f"{model} has several sorts, which tell an entry's indices apart: use an unordered family")
        if target is not None and not callable(target):
            raise ValueError(f"target must be a function of the roots' latents, as in lambda x: x, not {target!r}")
        self.others = [size - root_sorts.count(sort) for sort, size in self.reading.sizes.items()]
        if any(others.is_negative for others in self.others):
            raise ValueError(f"n = {n} leaves no room for the {len(root_sorts)} roots")
        self._others = [self.ring(others if others.is_number else Dummy()) for others in self.others]
        self.densities = self._route(ordered)
        self.gluer = Gluer(order=model.order, ordered=ordered, roots=len(root_sorts), sorts=model.sorts)
        if all(others.is_number for others in self.others):
            self.gluer = replace(self.gluer, room=len(root_sorts) + int(sum(self.others)))

    def __call__(self, families: Sequence[Family], target_power: int = 0) -> Element:
        """The mean of the product of some families and of a power of the target."""
        return self.mean_of(self.product(families), target_power)

    def product(self, families: Sequence[Family]) -> Sum:
        """The product as a sum over hypergraphs, without some whose density is surely 0."""
        factors = [self.terms(factor) for family in families for factor in family.factors]
        if not factors:
            return {self.gluer.pack(Template.of([], self.gluer.roots, self.gluer.roots)): 1}
        self._check_finite(factors)
        # A hypergraph that is dropped for a single edge could hide an infinite moment of a latent.
        may_drop = len(factors) > 1 and self.is_centered() and not has_heavy_latents(self.model)
        gluer = replace(self.gluer, doubled=may_drop)
        job = f"the mean of a product of {len(factors)} families, such as {families[0]},"
        return gluer.product(factors, job, _MICROSECONDS_A_DENSITY)

    def terms(self, family: Family) -> Sum:
        """A family as a sum over hypergraphs in which every vertex has a sort, and every entry exists."""
        if family.order != self.model.order:
            raise ValueError(f"{family} has order {family.order}, but {self.model} has order {self.model.order}")
        total: Sum = defaultdict(int)
        for template, weight in family.templates:
            self._check_reads_the_model(family, template)
            coefficient = self.ring(self.reading.value("a weight", weight) / template.automorphisms)
            for sorted_template in self._sortings(template):
                total[self.gluer.pack(sorted_template)] += coefficient
        return {packed: c for packed, c in total.items() if self._fits(self.counts(packed))}

    def mean_of(self, total: Sum, target_power: int = 0) -> Element:
        """The mean of a sum over hypergraphs, times a power of the target."""
        self._afford(list(total), target_power)
        by_counts: dict[Counts, Element] = defaultdict(int)
        for packed, coefficient in total.items():
            counts = self.counts(packed)
            if coefficient != 0 and self._fits(counts):
                by_counts[counts] += coefficient * self.density(packed, target_power)
        return sum(value * self.injections(counts) for counts, value in by_counts.items())

    def density(self, packed: Packed, target_power: int = 0) -> Element:
        """The mean of the product of a hypergraph's entries and a power of the target, at any one placement."""
        edges, sorts = self.multigraph(packed)
        if self.target is None or target_power == 0:
            return self.densities(edges, sorts)
        return self.densities(edges, sorts, self.densities.aim(self.target, target_power, self.root_sorts))

    def multigraph(self, packed: Packed) -> tuple[Multigraph, list[str]]:
        """How often each edge occurs in each channel, and the sort of every vertex."""
        entries, ranks = self.gluer.unpack(packed)
        powers: dict[tuple[int, ...], list[int]] = defaultdict(lambda: [0] * self.model.channels)
        for channel, edge in entries:
            powers[edge][channel] += 1
        sorts = [*self.root_sorts, *(self.gluer.sorts[rank] for rank in ranks)]
        return {edge: tuple(times) for edge, times in powers.items()}, sorts

    def counts(self, packed: Packed) -> Counts:
        """How many free vertices of each sort a hypergraph has."""
        if len(self.others) == 1:
            return (self.gluer.free(packed),)
        ranks = Counter(self.gluer.unpack(packed).sorts)
        return tuple(ranks[rank] for rank in range(len(self.others)))

    def injections(self, counts: Counts) -> Element:
        """In how many ways so many free vertices can be placed."""
        return prod(map(falling, self._others, counts))

    def is_centered(self) -> bool:
        """Whether every entry has mean 0 whatever the latents, so that a single edge makes a density 0."""
        channels = range(self.model.channels)
        means = [tuple(1 if other == channel else 0 for other in channels) for channel in channels]
        return all(self.densities.is_zero(powers, kind) for powers in means for kind in self.model.kinds)

    def expression(self, value: Element) -> Expr:
        """A value in a form to be read; piecewise, if the model's densities are."""
        if isinstance(self.densities, SuppliedDensities) and self.densities.steps:
            return self.densities.in_pieces(value, self._over_overlaps).xreplace(self.reading.users_symbols)
        return self._over_overlaps(value)

    def _over_overlaps(self, value: Element) -> Expr:
        """A value as its common factors times a sum over overlaps, each a falling factorial times a coefficient."""
        sizes = [others for others in self.others if not others.is_number]
        unknowns = [unknown for others, unknown in zip(self.others, self._others, strict=True) if others in sizes]
        terms = in_falling_factorials(self.ring.context.constant(0) + value, unknowns)
        if not terms:
            return Integer(0)
        common = self.ring.common_factor(list(terms.values()))
        fewest = [min(column) for column in zip(*terms, strict=True)]
        shared = Mul(*map(falling, sizes, fewest))
        summands = []
        for counts, coefficient in terms.items():
            further = [falling(top - low, k - low) for top, low, k in zip(sizes, fewest, counts, strict=True)]
            summands.append(Mul(self.ring.expression(coefficient / common), *further))
        written = Mul(self.ring.expression(common), shared, Add(*summands)).xreplace(self.reading.users_symbols)
        return merge_powers(written) if any(map(has_symbolic_power, self.ring.unknowns)) else written

    def _route(self, ordered: bool) -> Densities:
        base = uncentered(self.model)
        if isinstance(base, GraphByDensity):
            return SuppliedDensities(self.reading, self.ring, ordered, base)
        supports = {sort: self.reading.support(latent) for sort, latent in self.model.latents.items()}
        finite = {sort: support for sort, support in supports.items() if support is not None}
        # A target may look at a latent in ways that no symbol can follow, such as x == y.
        prefers_powers = self.model.is_polynomial and self.target in (None, product_of_roots)
        if len(finite) < len(supports) or prefers_powers:
            return PolynomialDensities(self.reading, self.ring, ordered)
        return FiniteDensities(self.reading, self.ring, ordered, finite)

    def _sortings(self, template: Template) -> Iterator[Template]:
        """The template with a sort for each vertex, in every way that makes all its entries exist."""
        sorts = self.model.sorts
        if template.sorts:
            choices: Iterable[Sorts] = [template.sorts[template.roots :]]
        else:
            microseconds = _MICROSECONDS_A_SORTING * len(sorts) ** template.free
            afford_steps("giving sorts to the vertices of a template", microseconds, "state them with sorts=")
            choices = product(sorts, repeat=template.free)
        for free in choices:
            every = self.root_sorts + free
            if all(self.reading.has_entry(tuple(every[v] for v in edge)) for edge in template.edges):
                yield replace(template, sorts=every)
            elif template.sorts:
                raise ValueError(f"a template has an edge where {self.model} has no entry; it has {self.model.kinds}")

    def _check_reads_the_model(self, family: Family, template: Template) -> None:
        if unknown := set(template.sorts) - set(self.model.sorts):
            raise ValueError(f"{family} has the sort {min(unknown)!r}, but {self.model} has only {self.model.sorts}")
        if max(template.channels, default=0) >= self.model.channels:
            raise ValueError(f"{family} reads channel {max(template.channels)}, which {self.model} lacks")
        if any(len(set(edge)) < len(edge) for edge in template.edges):
            raise ValueError(f"{family} has an edge that repeats a vertex, but a model has no entry there")

    def _check_finite(self, factors: Sequence[Sum]) -> None:
        """Refuse a product with no mean, even if its infinite moment would meet a factor 0 in every hypergraph."""
        highest: dict[Place, int] = Counter()
        for factor in factors:
            most: dict[Place, int] = Counter()
            for edges, sorts in map(self.multigraph, factor):
                for edge, powers in edges.items():
                    for channel, k in enumerate(powers):
                        roots = frozenset(v for v in edge if v < self.gluer.roots)
                        place = tuple(sorted(sorts[v] for v in edge)), roots, channel
                        most[place] = max(most[place], k)
            for place, k in most.items():
                highest[place] += k
        for (kind, _, channel), k in highest.items():
            if k:
                with suppress(MissingMoment):  # which is named if it is ever needed
                    self.densities.kernel(tuple(k if c == channel else 0 for c in range(self.model.channels)), kind)

    def _fits(self, counts: Counts) -> bool:
        return all(not others.is_number or k <= others for others, k in zip(self.others, counts, strict=True))

    def _afford(self, hypergraphs: Sequence[Packed], target_power: int) -> None:
        """Forecast the cost of the densities from a few of them."""
        if len(hypergraphs) <= _DENSITIES_TRIED**2:
            return
        spread = hypergraphs[:: len(hypergraphs) // _DENSITIES_TRIED]
        tried = [packed for packed in spread if self._fits(self.counts(packed))]
        before = self.densities.work
        for packed in tried:
            self.density(packed, target_power)
        each = _MICROSECONDS_A_DENSITY + _MICROSECONDS_A_TERM * (self.densities.work - before) / max(len(tried), 1)
        afford_steps(f"averaging {len(hypergraphs):,} hypergraphs over the latents", each * len(hypergraphs), _INSTEAD)
