"""A template: one small rooted hypergraph, in canonical form."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, permutations, product
from math import factorial, prod

from ..core.limits import TooLarge
from .canonical import Blocks, canonical

MOST_ORDERS = 30_000  # of one edge; enough for the paper's families up to order 10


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
        such as ``((0,), (1, 2))``, occurs only in `Family.factored`.
    vertices : int
        The vertices are 0, ..., vertices - 1.
    roots : int
        How many of the first vertices are roots.
    automorphisms : int
        The number of symmetries that fix every root.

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

    @classmethod
    def of(cls, blocks: Iterable[Blocks], vertices: int, roots: int) -> "Template":
        """The template with these edges on the vertices 0..vertices-1, of which the first `roots` are roots."""
        colors = [min(v, roots) for v in range(vertices)]  # one for each root, and one for all the others
        form = canonical([(0, edge) for edge in blocks], colors)
        return cls(tuple(edge for _, edge in form.edges), vertices, roots, form.automorphisms)

    @cached_property
    def edges(self) -> tuple[tuple[int, ...], ...]:
        """The edges as plain tuples of vertices, to index Y with."""
        return tuple(tuple(chain(*edge)) for edge in self.blocks)

    @property
    def free(self) -> int:
        """The number of vertices that are not roots."""
        return self.vertices - self.roots

    def order_one_edge(self) -> Iterator["Template"]:
        """Replace the first edge with a block of several slots by each of its orders; (w, w) counts twice."""
        k = next((e for e, edge in enumerate(self.blocks) if any(len(block) > 1 for block in edge)), 0)
        for order, times in Counter(block_orders(self.blocks[k])).items():
            edges = [*self.blocks[:k], tuple((v,) for v in chain(*order)), *self.blocks[k + 1 :]]
            yield from [Template.of(edges, self.vertices, self.roots)] * times
