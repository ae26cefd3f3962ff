"""In how many ways the free vertices of a copy, or of a pair of copies, can be placed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sympy import Add, Expr, Mul

from estimators.families import Family
from estimators.models.model import VERTEX, Model, Sorts

from .algebra import falling
from .planted.reading import Reading


class Room:
    """The indices of each sort that the roots leave to some families. `n` is read as in the moments."""

    def __init__(self, families: Sequence[Family], n: Any, model: Model | None = None) -> None:
        self.reading = Reading(_only_sorts(families, n) if model is None else model, n)
        sizes, roots = self.reading.sizes, families[0].roots
        if unknown := set(_sorts(families)) - set(sizes):
            raise ValueError(f"a vertex has the sort {min(unknown)!r}, but there are sizes only for {tuple(sizes)}")
        root_sorts = next((family.root_sorts for family in families if family.root_sorts), ())
        self.of_sort = {sort: size - root_sorts.count(sort) for sort, size in sizes.items()}
        self.of_all = Add(*sizes.values()) - roots
        if any(others.is_negative for others in [self.of_all, *self.of_sort.values()]):
            raise ValueError(f"n = {n} leaves no room for the {roots} roots")

    def placements(self, sorts: Iterable[str | None]) -> Expr:
        """The number of injections of some free vertices. One whose sort is None takes any index that is left."""
        counts = Counter(sorts)
        anywhere = counts.pop(None, 0)
        within_sorts = Mul(*(falling(self.of_sort[str(sort)], count) for sort, count in counts.items()))
        return within_sorts * falling(self.of_all - counts.total(), anywhere)

    def total(self, weights: Mapping[tuple[str | None, ...], Any]) -> Expr:
        """The sum, over some lists of free vertices, of a weight times their placements."""
        terms = (self.reading.value("a weight", weight) * self.placements(free) for free, weight in weights.items())
        return Add(*terms).xreplace(self.reading.users_symbols)


def is_one_size(families: Sequence[Family], n: Any) -> bool:
    """Whether neither the families nor n speak of sorts."""
    return not isinstance(n, Mapping | list | tuple) and all(family.root_sorts is None for family in families)


def _sorts(families: Sequence[Family]) -> Sorts:
    with_sorts = [family for family in families if family.root_sorts is not None]
    return tuple(sorted({sort for family in with_sorts for template, _ in family.factored for sort in template.sorts}))


def _only_sorts(families: Sequence[Family], n: Any) -> Model:
    """A model without entries, on the sorts that n or else the families name."""
    sorts: Iterable[Any] = _sorts(families)
    if isinstance(n, Mapping) and n:
        sorts = n
    elif sorts and (isinstance(n, list | tuple) or any(family.root_sorts is None for family in families)):
        raise ValueError(f"n must say which size is that of which sort, as {{sort: size}}, not {n!r}")
    elif isinstance(n, list | tuple):
        sorts = range(len(n))
    return Model({sort: {0: 1} for sort in sorts or [VERTEX]}, moment={})
