"""The tables of the dynamic program, and how one is made from two others.

A table belongs to a part of a template. It has a block for each way to give different colors to the part's boundary
vertices and a set of other colors to its interior. The block has an axis for each boundary vertex, over the indices of
that vertex's color, and holds the sum over the placements of the interior that use each color of the set once.
"""

from dataclasses import dataclass
from math import comb, factorial, perm, prod
from typing import NamedTuple

# Classes of axes that a symmetry of the part exchanges. Only the blocks whose colors increase along each are stored.
Twins = tuple[tuple[int, ...], ...]
# The array that a factor reads: Y summed within blocks of these sizes, or one of these two.
Source = tuple[int, ...] | str
ONES, VECTOR = "ones", "vector"


@dataclass(frozen=True, eq=False)
class ColorTable:
    """What a table holds, apart from its values."""

    arity: int  # the number of boundary vertices
    interior: int  # the size of its color sets; 0 for a whole template, which need not remember them
    twins: Twins
    multiplicity: int  # the true sums are this many times the stored ones

    def blocks(self, colors: int) -> int:
        return assignment_count(colors, self.arity, self.twins) * self.sets(colors)

    def sets(self, colors: int) -> int:
        """The number of color sets for each assignment."""
        return comb(colors - self.arity, self.interior)


@dataclass(frozen=True, eq=False)
class Leaf(ColorTable):
    """A single factor."""

    source: Source
    slots: tuple[int, ...]  # the axis that fills each slot of the source

    @property
    def is_a_copy(self) -> bool:
        """Whether its source must be rearranged from Y."""
        if not isinstance(self.source, tuple):
            return False
        sums_orders = max(self.source) > 1
        return sums_orders or self.slots != tuple(range(self.arity))


class Operand(NamedTuple):
    table: ColorTable
    vertices: tuple[int, ...]  # the one on each of the table's axes


@dataclass(frozen=True, eq=False)
class Join(ColorTable):
    """out[H, M, N] = the sum over K of left[H, M, K] right[H, K, N], and over the ways to divide the colors.

    The join's vertices are numbered in the order H, M, N, K.
    """

    left: Operand
    right: Operand
    groups: tuple[int, int, int, int]  # the numbers of vertices in H, M, N and K
    increasing: Twins  # the output's twins, and the vertices of K that are twins in both operands

    def assignments(self, colors: int) -> int:
        return assignment_count(colors, sum(self.groups), self.increasing)

    def splits(self, colors: int) -> int:
        """The number of block products for each assignment."""
        spare, left, right = colors - sum(self.groups), self.left.table.interior, self.right.table.interior
        return comb(spare, right) * comb(spare - right, left)

    def products(self, colors: int) -> int:
        return self.assignments(colors) * self.splits(colors)

    def flops(self, n: int, colors: int) -> float:
        """The multiplications and additions for one coloring. A balanced one, counted here, has the most."""
        return 2 * self.products(colors) * (n / colors) ** sum(self.groups)


def assignment_count(colors: int, vertices: int, increasing: Twins) -> int:
    """The ways to give the vertices different colors that increase along each group."""
    return perm(colors, vertices) // symmetries(increasing)


def symmetries(twins: Twins) -> int:
    return prod(factorial(len(group)) for group in twins)
