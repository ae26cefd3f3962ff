"""A few wild entries, in a multilinear family: P is affine in each entry, so two tame values of it determine the rest.

    P(entry = w)  =  (1 + w/s)/2 * P(entry = s)  +  (1 - w/s)/2 * P(entry = -s)

For k entries that is 2^k floating-point runs. Their errors are carried through, so the guard still decides.
"""

from collections.abc import Iterable
from itertools import permutations, product
from math import frexp

import numpy as np

from ..core.inputs import Array
from ..families import Family
from .execution import entries_read
from .networks import Indices
from .rounded import ROUNDOFF, TRUSTED, Rounded, Scaled, run_rounded
from .schedule import Schedule

_MOST_WILD = 4  # 2^4 runs; twice as many would cost as much as exact arithmetic
_WEIGHT_ROUNDINGS = 4  # allowed for in each factor of a corner's weight
_WORTH_TAMING, _SURELY_WILD = 1.3, 8  # in units of the size that replaces a wild entry


def interpolate(family: Family, schedule: Schedule, Y: Array, tolerance: float = TRUSTED) -> Scaled | None:
    """P of one input, as a batch of one, or None if a few wild entries are not what spoils it."""
    # More wild entries than fit in one copy would have a zero coefficient, of which only the error is seen.
    most = min(_MOST_WILD, family.degree, max(1, family.vertices // family.order))
    positions, sizes, harmless = _largest_entries(family, schedule, Y, most + 1)
    if not harmless:
        return None
    surely_wild = [size for size in sizes if size > _SURELY_WILD * max(harmless, sizes[-1])]
    for count in range(max(len(surely_wild), 1), most + 1):
        tame = max(harmless, sizes[count])
        worthwhile = sizes[0] > _WORTH_TAMING * tame and sizes[count - 1] > tame
        if worthwhile and (found := _from_corners(family, schedule, Y, positions[:count], tame, tolerance)):
            return found
    return None


def _from_corners(
    family: Family, schedule: Schedule, Y: Array, wild: list[Indices], tame: float, tolerance: float
) -> Scaled | None:
    """P from its values with each wild entry set to +-tame, if the guard trusts it."""
    values, exponents = np.frexp([Y[index] for index in wild])
    fraction, exponent = frexp(tame)
    ratios, shifts = values / fraction, exponents - exponent  # w/s is ratio * 2**shift
    total, error = np.zeros((1,) + (len(Y),) * family.roots), 0.0
    Y = Y.copy()
    for signs in product((1.0, -1.0), repeat=len(wild)):
        for index, sign in zip(wild, signs, strict=True):
            for position in _same_entry(family, index):
                Y[position] = sign * tame
        corner, power = run_rounded(schedule, family.degree, Y[None])  # the same power at every corner
        weight = np.prod((np.ldexp(1.0, -shifts) + signs * ratios) / 2)
        total += weight * corner.array
        error += abs(weight) * (corner.error + _WEIGHT_ROUNDINGS * len(wild) * ROUNDOFF * corner.norm)
    return Scaled(total, power + shifts.sum()) if Rounded(total, error).trusted(tolerance) else None


def _same_entry(family: Family, index: Indices) -> Iterable[Indices]:
    """The positions that hold one variable of the polynomial."""
    return [index] if family.ordered else permutations(index)


def _largest_entries(
    family: Family, schedule: Schedule, Y: Array, count: int
) -> tuple[list[Indices], list[float], float]:
    """The positions and sizes of the largest entries that P reads, and a size that does no harm among the rest."""
    loads = {load.pattern: np.abs(array[0]) for load, array in entries_read(Y[None], schedule).items() if load.pattern}
    positions, sizes = [], []
    for _ in range(count):
        pattern = max(loads, key=lambda pattern: loads[pattern].max())
        at = tuple(map(int, np.unravel_index(loads[pattern].argmax(), loads[pattern].shape)))
        positions.append(tuple(at[slot] for slot in pattern))
        sizes.append(float(loads[pattern][at]))
        for same in _same_entry(family, at):
            if sorted(same[slot] for slot in pattern) == sorted(positions[-1]):
                loads[pattern][same] = 0
    if not sizes[-1]:
        return positions, sizes, 0.0
    # An entry is harmless up to about the norm of the rest, unfolded into a square matrix.
    squares = sum(((load / sizes[-1]) ** 2).sum() for load in loads.values())
    rows = len(Y) ** (family.order / 2)
    norm = 2 * float(squares / rows) ** 0.5  # by the semicircle law, in units of sizes[-1]
    return positions, sizes, sizes[-1] * max(1.0, norm)
