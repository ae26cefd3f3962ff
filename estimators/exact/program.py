"""A straight-line program of tensor operations: what planning produces and every arithmetic runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .networks import Indices


class Source(IntEnum):
    """What a step loads. The first two are of degree 1, and are rescaled with the data."""

    ENTRIES = 0
    PADDING = 1  # the number 1, which pads every template to the family's degree
    ONES = 2  # 1 at distinct indices
    IDENTITY = 3


class Load(NamedTuple):
    """A tensor with axes of these sorts. Entries are Y[v[pattern[0]], v[pattern[1]], ...] at distinct v, and else 0."""

    source: Source
    sorts: Indices = ()
    pattern: Indices = ()
    channel: int = 0
    is_cut: bool = False  # whether its first axis is the first root, in a program that runs for some rows at a time

    @property
    def scales(self) -> bool:
        """Whether it is rescaled with the data."""
        return self.source <= Source.PADDING


@dataclass(frozen=True)
class Step:
    """One tensor, with the axes 0..rank-1, from earlier ones. An operand is a step's number and an index for each axis.

    It is a `load`, or with a `weight` it is first + weight * second. Otherwise it is the product of its operands,
    summed over the indices from `rank` on.
    """

    rank: int
    operands: tuple[tuple[int, Indices], ...] = ()
    weight: Fraction | None = None
    load: Load | None = None
    mirror: Indices = field(default=(), compare=False)  # two axes in which a product is known to be symmetric

    @cached_property
    def indices(self) -> int:
        """How many indices it runs over, kept or summed."""
        return len({i for _, indices in self.operands for i in indices}) if self.operands else self.rank

    @cached_property
    def is_matrix_product(self) -> bool:
        """Whether it sums over an index, and each of two operands has an index of its own."""
        return self.indices > self.rank and all(len(indices) < self.indices for _, indices in self.operands)


class TensorProgram(NamedTuple):
    """The polynomial is `scale` times the last step, off the diagonal."""

    steps: tuple[Step, ...]
    scale: Fraction
    terms: int  # of the Möbius sum, after merging

    @property
    def loads(self) -> list[Load]:
        return [step.load for step in self.steps if step.load]

    def spread(self, of_axes: Callable[[Load], Indices]) -> list[Indices]:
        """From something known of each load's axes, such as their sorts, the same of each index of each step."""
        found: list[Indices] = []
        for step in self.steps:
            of_index = dict(enumerate(of_axes(step.load))) if step.load else {}
            for operand, indices in step.operands:
                of_index.update(zip(indices, found[operand], strict=False))
            found.append(tuple(of_index[i] for i in range(step.indices)))
        return found
