"""An array of the data, in the lanes of either arithmetic."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.inputs import Array
from ..core.integers import odd_parts, remainders, widened
from ..core.residues import powers_of_two, reduce_modulo


class Numbers:
    """Finite floats or integers. Each is a whole multiple of 2**`lowest`, and at most 2**`highest` in size."""

    def __init__(self, array: Array) -> None:
        self.array = array
        try:
            with np.errstate(over="raise"):
                self.floats = np.asarray(array, dtype=float)
        except (OverflowError, FloatingPointError):
            raise ValueError("sparse data hold a number that is too large for a float: rescale them") from None
        self.is_signed = bool(self.floats.min(initial=0) < 0)
        self.is_whole = array.dtype.kind != "f" or bool((array == np.rint(array)).all())
        fraction, exponent = np.frexp(np.abs(self.floats).max(initial=0))
        self.highest = int(exponent) - (1 if fraction == 0.5 else 0)

    @cached_property
    def lowest(self) -> int:
        return 0 if self.is_whole else int(self._odd_parts[1].min())

    def scaled(self, lanes: int) -> Array:
        """Over 2**`highest`; in a second lane, their magnitudes."""
        values = np.ldexp(self.floats, -self.highest)
        return np.array([values, np.abs(values)]) if lanes > 1 else values[None]

    def residues(self, primes: Sequence[int]) -> Array:
        """Over 2**`lowest`, modulo each prime."""
        if self.array.dtype.kind != "f":
            lanes = [remainders(widened(self.array), p) for p in primes]
        else:
            odd, shifts = self._odd_parts
            shifts = np.where(odd, shifts - self.lowest, 0)
            count = 1 << int(shifts.max(initial=0)).bit_length()
            lanes = [remainders(odd, p) * powers_of_two(p, count)[shifts] for p in primes]
        return reduce_modulo(np.array(lanes), np.array(primes, dtype=float)[:, None])

    @cached_property
    def _odd_parts(self) -> tuple[Array, Array]:
        return odd_parts(self.floats)
