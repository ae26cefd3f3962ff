"""A template: one small rooted hypergraph, in canonical form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, permutations, product

from .canonical import Blocks, canonical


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

    def orderings(self) -> Iterator[tuple[Blocks, ...]]:
        """Every way to permute the slots within each block, as ordered edges; (w, w) yields the same edge twice."""
        orders = [
            [tuple((v,) for v in chain(*choice)) for choice in product(*map(permutations, edge))]
            for edge in self.blocks
        ]
        return product(*orders)
