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
    """A hypergraph on the vertices 0..vertices-1, of which the first `roots` are the roots.

    Each edge is a sequence of blocks, and the order inside a block is immaterial. So an unordered edge is one block,
    ``((0, 1, 2),)``, and an ordered edge is a block for each slot, ``((0,), (1,), (2,))``. Anything between, such as
    ``((0,), (1, 2))``, occurs only in `Family.factored`. Isomorphic templates are equal.
    """

    blocks: tuple[Blocks, ...]
    vertices: int
    roots: int
    automorphisms: int  # those that fix every root

    @classmethod
    def of(cls, blocks: Iterable[Blocks], vertices: int, roots: int) -> "Template":
        form = canonical([(0, edge) for edge in blocks], [min(v, roots) for v in range(vertices)])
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
        k = max(range(len(self.blocks)), key=lambda e: len(self.blocks[e]) < len(self.edges[e]))
        for order, times in Counter(block_orders(self.blocks[k])).items():
            edges = [*self.blocks[:k], tuple((v,) for v in chain(*order)), *self.blocks[k + 1 :]]
            yield from [Template.of(edges, self.vertices, self.roots)] * times
