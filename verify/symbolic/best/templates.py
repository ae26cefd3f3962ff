"""Lists the templates of a basis, up to isomorphism, by adding one edge at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product

from estimators.core.limits import afford_steps
from estimators.families import Template
from estimators.families.gluing import Packed
from estimators.families.template import as_blocks
from estimators.models.model import Powers, Sorts

from ..planted.densities import Multigraph
from ..planted.expectations import Counts, Expectations

Edge = tuple[int, ...]
Entry = tuple[int, Edge]  # with its channel
Allowed = Callable[[Powers, Sorts], bool]  # whether an entry of this kind may have these powers; then so may lower ones

_FEWEST_FOR_A_FORECAST = 150  # templates of one degree; among fewer, the growth is erratic


def listed(
    E: Expectations,
    degree: int,
    allowed: Allowed,
    microseconds: Callable[[float], float],
    *,
    trees: bool = False,
    connected: bool = False,
    instead: str = "",
) -> dict[Template, Packed]:
    """The constant and every template of at most this degree that has a copy, in order of degree.

    `microseconds` says what a given number of templates will cost the caller, and `instead` what would fit, if the
    caller knows better.
    """
    constant = template_of(E, [], E.root_sorts)
    level = {constant: E.gluer.pack(constant)}
    found = dict(level)
    single_edges = list(_single_edges(E))
    for reached in range(1, degree + 1):
        children = {
            child for parent in level.values() for edge in single_edges for child, _ in E.gluer.glue(parent, edge)
        }
        before, level = len(level), {}
        for child in sorted(children):
            edges, sorts = E.multigraph(child)
            if not fits(E, E.counts(child)):
                continue
            if not all(allowed(powers, kind_of(edge, sorts)) for edge, powers in edges.items()):
                continue
            if (trees and not _is_tree(edges, len(E.root_sorts))) or (connected and len(_parts(edges)) > 1):
                continue
            level[template_of(E, E.gluer.unpack(child).entries, sorts)] = child
        if not level:
            break
        found |= sorted(level.items())
        if len(level) >= _FEWEST_FOR_A_FORECAST:
            for further, total in _forecast(reached, degree, len(found), len(level), growth=len(level) / before):
                job = f"degree {degree}, with about {total:,.0f} templates up to degree {further},"
                afford_steps(job, microseconds(total), instead or f"use a degree below {further}, or a smaller basis")
    return found


def template_of(E: Expectations, entries: Sequence[Entry], sorts: Sequence[str]) -> Template:
    """The template with these edges, on vertices of these sorts. It names them only if the model has several."""
    return Template.of(
        [as_blocks(edge, E.gluer.ordered) for _, edge in entries],
        vertices=len(sorts),
        roots=len(E.root_sorts),
        sorts=sorts if len(E.model.sorts) > 1 else (),
        channels=[channel for channel, _ in entries],
    )


def entries_of(edges: Multigraph) -> list[Entry]:
    """Each edge, as often as it occurs in each channel."""
    return [(channel, edge) for edge, powers in edges.items() for channel, k in enumerate(powers) for _ in range(k)]


def kind_of(edge: Edge, sorts: Sequence[str]) -> Sorts:
    """The sorts of an edge's vertices, in alphabetical order."""
    return tuple(sorted(sorts[v] for v in edge))


def counts_of(E: Expectations, sorts: Sequence[str]) -> Counts:
    """How many of these vertices have each of the model's sorts."""
    return tuple(sorts.count(sort) for sort in E.model.sorts)


def fits(E: Expectations, counts: Counts) -> bool:
    """Whether there is room for so many free vertices."""
    return all(not others.is_number or k <= int(others) for others, k in zip(E.others, counts, strict=True))


def _single_edges(E: Expectations) -> Iterator[Packed]:
    """Every hypergraph of one edge, on any of the roots."""
    roots = len(E.root_sorts)
    for kind, channel, size in product(E.model.kinds, range(E.model.channels), range(roots + 1)):
        for met in combinations(range(roots), size):
            free = list(kind)
            for root in met:
                if E.root_sorts[root] in free:
                    free.remove(E.root_sorts[root])
            if len(free) + size == len(kind):
                edge = (*met, *range(roots, roots + len(free)))
                yield E.gluer.pack(template_of(E, [(channel, edge)], [*E.root_sorts, *free]))


def _parts(edges: Multigraph) -> list[set[int]]:
    """The vertices of each connected component that has an edge."""
    parts: list[set[int]] = []
    for edge in edges:
        joined = set(edge).union(*(part for part in parts if not part.isdisjoint(edge)))
        parts = [part for part in parts if part.isdisjoint(edge)] + [joined]
    return parts


def _is_tree(edges: Multigraph, roots: int) -> bool:
    """Whether there is no cycle, not even a repeated edge, and each component holds a root; with no roots, is alone."""
    parts = _parts(edges)
    joins = sum(sum(powers) * (len(edge) - 1) for edge, powers in edges.items())
    if joins != sum(len(part) - 1 for part in parts):
        return False
    return all(min(part) < roots for part in parts) if roots else len(parts) == 1


def _forecast(reached: int, degree: int, total: float, last: float, growth: float) -> Iterator[tuple[int, float]]:
    """Each further degree with the number of templates up to it, if the last degree's growth goes on."""
    for further in range(reached, degree + 1):
        yield further, total
        last *= growth
        total += last
