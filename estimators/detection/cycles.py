"""The sum over cycles of length 8, which is the default statistic for matrices of a few hundred rows.

Of its 44 Möbius terms one costs n^4, and all others n^3. That one is the complete graph on four vertices with two
opposite edges doubled. It has 8 symmetries, which the general evaluation does not use, so it is summed here.
"""

from functools import cache

import numpy as np

from ..core.inputs import Array
from ..evaluation import scaled
from ..exact.planning import plan
from ..exact.rounded import TRUSTED, UNDERFLOW, Scaled
from ..families import Family, tensor_detection

_TETRAHEDRON = [(0, 1), (0, 1), (2, 3), (2, 3), (0, 2), (0, 3), (1, 2), (1, 3)]
_TOURS = 176  # the closed walks, from any start, that run through the edges of one copy
_SYMMETRIES = 8
_FEWEST_ROWS = 100  # below which the general evaluation is as fast


def eight_cycles(Y: Array) -> Scaled:
    """`scaled(tensor_detection(2, 8).symmetrized(), Y)`, for a finite symmetric Y."""
    cycles, cheap_terms = _families()
    if len(Y) < _FEWEST_ROWS or not plan(cycles, len(Y)).fits:
        return scaled(cycles, Y)
    off_diagonal = Y - np.diag(np.diag(Y))
    _, shift = np.frexp(np.abs(off_diagonal).max())
    with np.errstate(under="ignore"):
        small = np.ldexp(off_diagonal, -shift)
        squares = small * small
        has_wild_entry = 4 * squares.max() >= squares.sum()  # it has half the weight, and the two parts would cancel
        if not has_wild_entry:
            mantissa, exponent = scaled(cheap_terms, Y)
            costly = _TOURS * tetrahedra(small)
            total = np.ldexp(mantissa, exponent - cycles.degree * shift) + costly
            if abs(costly) <= abs(total[0]) and _rounds_within(small, TRUSTED * abs(total[0]) / _TOURS):
                return Scaled(total, np.array([cycles.degree * shift]))
    return scaled(cycles, Y)


def _rounds_within(Y: Array, allowed: float) -> bool:
    """Whether the error of `tetrahedra(Y)`, from four nested sums of n terms, is certain to be allowed."""
    most = (allowed - UNDERFLOW) / (4 * len(Y) * np.finfo(float).eps)  # for the sum of the sizes of the terms
    squares = Y * Y
    by_cauchy_schwarz = np.square(squares @ squares).sum() / _SYMMETRIES  # quick, but too large under heavy tails
    return bool(by_cauchy_schwarz < most or tetrahedra(np.abs(Y)) < most)


@cache
def _families() -> tuple[Family, Family]:
    """The cycles, and what is left of them without the costly term."""
    cycles = tensor_detection(2, 8).symmetrized()
    return cycles, cycles - _TOURS * Family(_TETRAHEDRON)


def tetrahedra(Y: Array) -> float:
    """The sum of Y_ab^2 Y_cd^2 Y_ac Y_ad Y_bc Y_bd over copies, for a zero diagonal. The least vertex is called a."""
    squares, total = Y * Y, 0.0
    for a in range(len(Y)):
        later = slice(a + 1, None)
        y = Y[a, later]
        through_b = y[:, None] * Y[later, later]
        between = through_b.T @ through_b  # [c, d]; a symmetric product, which takes half the work
        between *= squares[later, later]
        total += y @ between @ y / 2  # c and d come in both orders
    return total
