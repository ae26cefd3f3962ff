"""How the data lie in an array: one square, a square with a run of indices for each sort, or a table.

The engine knows sorts by number, from the smallest to the largest, so that one program serves all sizes in that order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ..core.inputs import Array, integer
from ..core.limits import TooLarge, most_steps
from ..families import Family, Template
from ..families.terms import Weight, merged
from ..families.walks import Walks
from .networks import Indices

_MOST_SORTINGS = 4096  # of one template; one with more has far too many partitions to plan


@dataclass(frozen=True)
class Layout:
    """The sorts in the order of the data, with their sizes. Without names, there is one sort."""

    sides: tuple[int, ...]
    names: tuple[str, ...] = ()
    is_table: bool = False  # each sort has an axis; otherwise every axis holds all the sorts, in runs
    channels: int | None = None  # the length of an axis of data sets, before the others

    @staticmethod
    @lru_cache(maxsize=256)
    def square(n: int) -> "Layout":
        return Layout((n,))

    @classmethod
    def of_sorts(cls, sorts: Any) -> "Layout":
        """The runs that a mapping from sorts to sizes describes."""
        if not isinstance(sorts, Mapping) or not sorts:
            raise ValueError(f"sorts must map each sort to its size, as in {{'row': 3, 'column': 4}}, not {sorts!r}")
        sides = tuple(integer(f"the size of the sort {sort!r}", size) for sort, size in sorts.items())
        return cls(sides, tuple(map(str, sorts)))

    def __str__(self) -> str:
        return str(dict(zip(self.names, self.sides, strict=True)) if self.names else self.n)

    @cached_property
    def n(self) -> int:
        """The number of vertices of all sorts."""
        return sum(self.sides)

    @cached_property
    def places(self) -> Indices:
        """The place in the data of each sort, by its number."""
        return tuple(sorted(range(len(self.sides)), key=self.sides.__getitem__))

    @cached_property
    def sizes(self) -> Indices:
        """The size of each sort, by its number."""
        return tuple(sorted(self.sides))

    def shape(self, sorts: Indices) -> Indices:
        """Of a tensor whose axes have these sorts."""
        return tuple(self.sizes[sort] for sort in sorts)

    def volume(self, sorts: Indices) -> int:
        return prod(self.shape(sorts))

    def item_shape(self, order: int) -> Indices:
        """Of one input."""
        sides = self.sides if self.is_table else (self.n,) * order
        return sides if self.channels is None else (self.channels, *sides)

    def number(self, name: str) -> int:
        if name not in self.names:
            raise ValueError(f"the family has the sort {name!r}, but the data have the sorts {list(self.names)}")
        return self.places.index(self.names.index(name))

    def run(self, sort: int) -> slice:
        """Where a sort lies among all the vertices."""
        start = sum(self.sides[: self.places[sort]])
        return slice(start, start + self.sizes[sort])

    def block(self, Y: Array, sorts: Indices, channel: int) -> Array:
        """A view of the entries of a batch whose indices have these sorts."""
        if self.channels is not None:
            Y = Y[:, channel]
        if self.is_table:
            return Y.transpose(0, *(1 + self.places[sort] for sort in sorts))
        return Y[:, *map(self.run, sorts)] if self.names else Y

    def without_sorts(self) -> "Layout":
        return replace(self, sides=(self.n,), names=()) if self.names else self


def sort_numbers(template: Template) -> Indices:
    """The sort of each vertex, in a family that has no sorts or comes from `parts`."""
    return tuple(map(int, template.sorts)) or (0,) * template.vertices


def root_sorts_of(family: Family) -> Indices:
    """The sort of each root, in such a family."""
    return tuple(map(int, family.root_sorts or ())) or (0,) * family.roots


class Part(NamedTuple):
    """A family as the engine takes it, the layout that it reads, and where its value lies in the whole result."""

    family: Family
    layout: Layout
    where: tuple[slice, ...]


def result_shape(family: Family, layout: Layout) -> Indices:
    """A root with a sort ranges over that sort, and one without over all vertices."""
    if family.root_sorts is None:
        return (layout.n,) * family.roots
    return layout.shape(tuple(map(layout.number, family.root_sorts)))


def parts(family: Family, layout: Layout) -> list[Part]:
    """The nonzero parts of a family of one factor. There are several only for roots without sorts, on a table."""
    whole = (slice(None),) * family.roots
    if not layout.is_table and family.root_sorts is None:
        return [Part(family, layout.without_sorts(), whole)]
    if isinstance(family, Walks) and family.closed:  # on a table, where they alternate between the sorts
        return [] if family.length % 2 else [Part(family, layout, whole)]
    if family.root_sorts is None:
        every_sorting = product(range(len(layout.sides)), repeat=family.roots)
        places = {sorts: tuple(map(layout.run, sorts)) for sorts in every_sorting}
    else:
        places = {tuple(map(layout.number, family.root_sorts)): whole}
    found = {sorts: _numbered(family, layout, sorts) for sorts in places}
    return [Part(each, layout, places[sorts]) for sorts, each in found.items() if each]


def _numbered(family: Family, layout: Layout, root_sorts: Indices) -> Family | None:
    """The family with numbers as its sorts, and only the templates whose entries exist; None if none is left.

    A family without sorts is summed over all the ways to sort its free vertices.
    """
    terms = []
    for template, coefficient in family.factored:
        if family.ordered and layout.is_table:
            _check_axes(family, template, layout)
        free_sorts = [[layout.number(name)] for name in template.sorts[template.roots :]]
        free_sorts = free_sorts or [list(range(len(layout.sides)))] * template.free
        choices = [*([sort] for sort in root_sorts), *free_sorts]
        apart = template.edges if layout.is_table else ()
        terms += [(_with_sorts(template, sorts), coefficient) for sorts in _sortings(family, choices, apart)]
    if not merged(terms):
        return None
    return Family.from_terms(terms, order=family.order, ordered=family.ordered, name=family.name)


def check_numbers(family: Family) -> None:
    """Refuse symbolic weights."""
    for _, weight in listed_terms(family):
        if not isinstance(weight, Fraction):
            raise ValueError(f"{family} has the symbolic weight {weight}: substitute numbers first, with family.subs")


def listed_terms(family: Family) -> list[tuple[Template, Weight]]:
    """The terms of the factors, but for walks and the paper's families: they are slow to list, and have no options."""
    listed = [factor for factor in family.factors if not factor.layers and not isinstance(factor, Walks)]
    return [term for factor in listed for term in factor.factored]


def distinct_factors(family: Family) -> list[Family]:
    """They are told apart by identity, since comparing them would list their templates."""
    return list({id(factor): factor for factor in family.factors}.values())


def fits_a_table(family: Family) -> bool:
    """Whether no edge of a family with sorts has two slots of one sort."""
    edges = ([t.sorts[v] for v in edge] for t, _ in listed_terms(family) for edge in t.edges)
    return all(len(set(sorts)) == family.order for sorts in edges)


@lru_cache(maxsize=4096)
def _with_sorts(template: Template, sorts: Indices) -> Template:
    return Template.of(template.blocks, template.vertices, template.roots, list(map(str, sorts)), template.channels)


def _sortings(family: Family, choices: Sequence[Sequence[int]], apart: Sequence[Indices]) -> list[Indices]:
    """Each choice of a sort for every vertex in which the slots of each edge in `apart` have different sorts."""
    if any(len(set(edge)) < len(edge) for edge in apart):
        return []
    sortings: list[Indices] = [()]
    for v, choice in enumerate(choices):
        neighbors = {u for edge in apart if v in edge for u in edge if u < v}
        sortings = [(*some, sort) for some in sortings for sort in choice if all(some[u] != sort for u in neighbors)]
        if len(sortings) > most_steps(_MOST_SORTINGS):
            raise TooLarge(f"{family} has too many vertices to plan on a table: use at most about 10")
    return sortings


def _check_axes(family: Family, template: Template, layout: Layout) -> None:
    """To an ordered family Y[i, j] and Y[j, i] are two entries, of which a table has one."""
    for edge in template.edges:
        if not template.sorts or tuple(template.sorts[v] for v in edge) != layout.names:
            raise ValueError(
                f"{family} is ordered, so on a table each of its edges needs the sorts {list(layout.names)}, "
                "in that order: give it such sorts, or use family.symmetrized()"
            )
