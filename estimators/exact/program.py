"""A straight-line program of tensor operations: what planning produces and every arithmetic runs."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .networks import Indices


@dataclass(frozen=True)
class Step:
    """One tensor, with the axes 0..rank-1, from earlier ones. An operand is a step's number and an index for each axis.

    With no operands it loads Y[v[pattern[0]], v[pattern[1]], ...] at distinct v, and zero elsewhere. With a `weight`
    it is first + weight * second. Otherwise it is the product of its operands, summed over the indices from `rank` on.
    """

    rank: int
    operands: tuple[tuple[int, Indices], ...] = ()
    weight: Fraction | None = None
    pattern: Indices = ()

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
    def patterns(self) -> list[Indices]:
        """What it loads from Y."""
        return [step.pattern for step in self.steps if not step.operands]
