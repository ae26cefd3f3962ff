"""A template: one small rooted hypergraph, in canonical form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, permutations, product, repeat
from math import factorial, prod

from ..core.limits import TooLarge
from .canonical import Blocks, canonical

MOST_ORDERS = 30_000  # of one edge; enough for the paper's families up to order 10


def as_blocks(edge: Sequence[int], ordered: bool) -> Blocks:
    """An edge as `Template.blocks` holds it."""
    return tuple((v,) for v in edge) if ordered else (tuple(edge),)


def block_orders(edge: Blocks) -> Iterator[Blocks]:
    """The edge with its blocks in every order of their slots, or `TooLarge` if those are too many to list."""
    if prod(factorial(len(block)) for block in edge) > MOST_ORDERS:
        raise TooLarge(
            f"an edge with blocks of {' and '.join(str(len(block)) for block in edge)} slots has more than "
            f"{MOST_ORDERS:,} orders, too many to list: use a tensor of lower order"
        )
    return product(*map(permutations, edge))


@dataclass(frozen=True, order=True)
class Template:
    """One small rooted hypergraph in canonical form, so that isomorphic templates are equal.

    `Family.templates` lists those of a family, and `Template.of` puts any hypergraph in this form.

    Attributes
    ----------
    blocks : tuple
        The edges. Each is a sequence of blocks, and the order inside a block is immaterial. So an unordered edge is one
        block, ``((0, 1, 2),)``, and an ordered edge is a block for each slot, ``((0,), (1,), (2,))``. Anything between,
        such as ``((0,), (1, 2))``, occurs only in `Family.factored`. An edge is listed as often as it repeats.
    vertices : int
        The vertices are 0, ..., vertices - 1.
    roots : int
        How many of the first vertices are roots.
    automorphisms : int
        The number of relabelings of the vertices that fix every root and keep the template.
    sorts : tuple of str
        The sort of each vertex. It is empty if the vertices have none.
    channels : tuple of int
        Which of several data sets each edge reads. It is empty if they all read the first.

    Examples
    --------
    >>> from estimators import cycle
    >>> ((triangle, weight),) = cycle(3).templates
    >>> triangle.edges, triangle.automorphisms
    (((0, 1), (0, 2), (1, 2)), 6)
    """

    blocks: tuple[Blocks, ...]
    vertices: int
    roots: int
    automorphisms: int
    sorts: tuple[str, ...] = ()
    channels: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        blocks: Iterable[Blocks],
        vertices: int,
        roots: int,
        sorts: Sequence[str] = (),
        channels: Sequence[int] = (),
    ) -> "Template":
        """The template with these edges on the vertices 0..vertices-1, of which the first `roots` are roots."""
        colors = [min(v, roots) for v in range(vertices)]  # one for each root, and one for all the others
        if sorts:
            names = sorted(set(sorts))
            colors[roots:] = [roots + names.index(sort) for sort in sorts[roots:]]
            sorts = [*sorts[:roots], *sorted(sorts[roots:])]  # since a smaller color gets a smaller label
        form = canonical(list(zip(channels or repeat(0), blocks, strict=False)), colors)
        edges = tuple(edge for _, edge in form.edges)
        tags = tuple(channel for channel, _ in form.edges)
        return cls(edges, vertices, roots, form.automorphisms, tuple(sorts), tags if any(tags) else ())

    @cached_property
    def edges(self) -> tuple[tuple[int, ...], ...]:
        """The edges as plain tuples of vertices, to index Y with."""
        return tuple(tuple(chain(*edge)) for edge in self.blocks)

    @property
    def free(self) -> int:
        """The number of vertices that are not roots."""
        return self.vertices - self.roots

    @property
    def entries(self) -> tuple[tuple[int, tuple[int, ...]], ...]:
        """The channel and the vertices of each edge."""
        return tuple(zip(self.channels or repeat(0), self.edges, strict=False))

    @property
    def is_multilinear(self) -> bool:
        """Whether no edge repeats."""
        return len(set(zip(self.channels or repeat(0), self.blocks, strict=False))) == len(self.blocks)

    @property
    def isolated(self) -> tuple[int, ...]:
        """The vertices that lie on no edge."""
        covered = set(chain(*self.edges))
        return tuple(v for v in range(self.vertices) if v not in covered)

    def with_edges(self, blocks: Iterable[Blocks]) -> "Template":
        """The template with each edge replaced by another, on the same vertices and channels."""
        return Template.of(blocks, self.vertices, self.roots, self.sorts, self.channels)

    def transposed(self) -> "Template":
        """With the first two vertices exchanged."""
        place = [1, 0, *range(2, self.vertices)]
        blocks = [tuple(tuple(place[v] for v in block) for block in edge) for edge in self.blocks]
        sorts = [self.sorts[v] for v in place] if self.sorts else ()
        return Template.of(blocks, self.vertices, self.roots, sorts, self.channels)

    def _repr_svg_(self) -> str:
        from .notebook import template_svg  # which loads networkx

        return template_svg(self)

    def order_one_edge(self) -> Iterator["Template"]:
        """Replace the first edge with a block of several slots by each of its orders; (w, w) counts twice."""
        k = next((e for e, edge in enumerate(self.blocks) if any(len(block) > 1 for block in edge)), 0)
        for order, times in Counter(block_orders(self.blocks[k])).items():
            edges = [*self.blocks[:k], tuple((v,) for v in chain(*order)), *self.blocks[k + 1 :]]
            yield from [self.with_edges(edges)] * times
