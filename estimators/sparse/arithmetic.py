"""The operations of a program on vectors with several lanes: values beside their magnitudes, or one for each prime."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.inputs import Array
from ..core.residues import reduce_modulo
from . import kernels
from .levels import Link

_NONE = np.zeros(0)


class Sums:
    """A vector to add to. If `compensated`, its error does not grow with the number of terms."""

    def __init__(self, lanes: int, size: int, compensated: bool) -> None:
        self.values = np.zeros((lanes, size))
        self.carries = np.zeros((lanes, size if compensated else 0))

    def scatter(self, targets: Array, x: Array) -> None:
        for values, carries, lane in zip(self.values, self.carries, x, strict=True):
            kernels.scatter(values, carries, targets, lane)


class Arithmetic:
    """`load` gives the lanes of the numbers with a tag. With `primes`, each lane is reduced modulo its own."""

    def __init__(
        self, load: Callable[[int], Array], lanes: int, *, compensated: bool = False, primes: Sequence[int] = ()
    ) -> None:
        self.load, self.lanes, self.compensated = load, lanes, compensated
        self.moduli = np.array(primes, dtype=float)[:, None] if primes else None

    def reduced(self, x: Array) -> Array:
        return x if self.moduli is None else reduce_modulo(x, self.moduli)

    def product(self, x: Array, y: Array) -> Array:
        return self.reduced(x * y)

    def sums(self, size: int) -> Sums:
        return Sums(self.lanes, size, self.compensated)

    def finished(self, sums: Sums) -> Array:
        if self.compensated:
            sums.values += sums.carries
        return self.reduced(sums.values)

    def message(self, link: Link, size: int, weights: Array | None, x: Array | None) -> Array:
        """A factor that is None stands for ones."""
        sums = self.sums(size)
        for lane in range(self.lanes):
            factors = (_NONE if factor is None else factor[lane] for factor in (weights, x))
            kernels.spread(sums.values[lane], sums.carries[lane], *link, *factors)
        return self.finished(sums)

    def totals(self, runs: Array, x: Array, y: Array, ball_of: Callable[[], Array]) -> Array:
        """Of x * y over each run."""
        sums = self.sums(len(runs) - 1)
        if self.compensated or self.moduli is not None:
            sums.scatter(ball_of(), self.product(x, y))
        else:
            for lane in range(self.lanes):
                kernels.run_dots(sums.values[lane], runs, x[lane], y[lane])
        return self.finished(sums)
