"""A Monte Carlo p-value that stops as soon as it is plainly large."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.limits import afford

_ENOUGH = 10  # null draws at least as extreme as the data


@dataclass(frozen=True)
class Comparison:
    """A statistic of the data, and a way to draw it under the null."""

    observed: float
    draw: Callable[[], float]
    flops: float  # of one draw

    def p_value(self, draws: int) -> float:
        """The rank of the data among the draws, which stop once ten have reached it (Besag and Clifford).

        >>> Comparison(0.0, lambda: 1.0, flops=1).p_value(200), Comparison(2.0, lambda: 1.0, flops=1).p_value(99)
        (1.0, 0.01)
        """
        afford(f"{draws} permutations", flops=draws * self.flops, instead="ask for fewer with permutations=")
        reached = 0
        for made in range(1, draws + 1):
            if self.draw() >= self.observed * (1 - 1e-5):  # ties count, whatever single precision makes of them
                reached += 1
            if reached == _ENOUGH:
                return reached / made
        return (reached + 1) / (draws + 1)
