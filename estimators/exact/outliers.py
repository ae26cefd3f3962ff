"""A few wild entries, by multilinearity: P is affine in each entry, so two tame values of it determine the rest.

    P(entry = w)  =  (1 + w/s)/2 * P(entry = s)  +  (1 - w/s)/2 * P(entry = -s)

For k entries that is 2^k floating-point runs. Their errors are carried through, so the guard still decides.
"""

from itertools import permutations, product
from math import frexp

import numpy as np

from ..families import Family
from ..inputs import Array
from .execution import entries_read
from .networks import Indices
from .rounded import ROUNDOFF, Rounded, Scaled, run_rounded
from .schedule import Schedule

MOST_WILD = 4


def interpolate(family: Family, schedule: Schedule, Y: Array) -> Scaled | None:
    """P of one input, as a batch of one, or None if a few wild entries are not what spoils it."""
    # More wild entries than fit in one copy would have a zero coefficient, of which only the error is seen.
    most = min(MOST_WILD, family.degree, max(1, family.vertices // family.order))
    wild, tame = _wild_entries(family, schedule, Y, most)
    if not wild:
        return None
    values, exponents = np.frexp([Y[index] for index in wild])
    fraction, exponent = frexp(tame)
    ratios, shifts = values / fraction, exponents - exponent  # w/s is ratio * 2**shift
    total, error, Y = np.zeros((1, *Y.shape[: family.roots])), np.zeros(1), Y.copy()
    for signs in product((1.0, -1.0), repeat=len(wild)):
        for index, sign in zip(wild, signs, strict=True):
            for position in [index] if family.ordered else permutations(index):
                Y[position] = sign * tame
        corner, power = run_rounded(schedule, family.degree, Y[None])  # the same power at every corner
        weight = np.prod((np.ldexp(1.0, -shifts) + signs * ratios) / 2)
        total += weight * corner.array
        error += abs(weight) * ((0 if corner.error is None else corner.error) + 4 * len(wild) * ROUNDOFF * corner.norm)
    return Scaled(total, power + shifts.sum()) if Rounded(total, error).trusted()[0] else None


def _wild_entries(family: Family, schedule: Schedule, Y: Array, most: int) -> tuple[list[Indices], float]:
    """The positions of the entries far above the rest, if there are at most `most`, and a size that does no harm."""
    sizes = {pattern: np.abs(load[0]) for pattern, load in entries_read(Y[None], schedule).items() if pattern}
    largest: list[tuple[float, Indices]] = []
    for _ in range(most + 1):
        pattern = max(sizes, key=lambda pattern: sizes[pattern].max())
        at = np.unravel_index(sizes[pattern].argmax(), sizes[pattern].shape)
        largest.append((float(sizes[pattern][at]), tuple(int(at[slot]) for slot in pattern)))
        for same in [at] if family.ordered else permutations(at):
            if family.ordered or sorted(same[slot] for slot in pattern) == sorted(largest[-1][1]):
                sizes[pattern][same] = 0
    rest = largest[-1][0]
    if not rest:
        return [], 0.0
    # An entry is harmless up to about the norm of the rest, unfolded into a square matrix.
    mean_square = sum(((size / rest) ** 2).sum() for size in sizes.values()) / sum(s.size for s in sizes.values())
    tame = rest * max(1.0, 2 * float(mean_square * len(Y) ** (family.order / 2)) ** 0.5)
    return [index for size, index in largest if size > 4 * tame], tame
