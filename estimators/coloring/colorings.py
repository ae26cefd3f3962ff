"""Random colorings, and the exact chance that one gives a set of vertices different colors."""

from fractions import Fraction
from math import comb, perm

import numpy as np

from ..core.inputs import Array


def draw(count: int, n: int, colors: int, balanced: bool, rng: np.random.Generator) -> Array:
    """`count` colorings of [n]: uniform among those whose classes differ in size by at most one, or among all."""
    if balanced:
        return rng.permuted(np.broadcast_to(np.arange(n) % colors, (count, n)), axis=1)
    return rng.integers(colors, size=(count, n))


def colorful_probability(vertices: int, n: int, colors: int, balanced: bool) -> Fraction:
    """The chance that `draw` gives `vertices` fixed vertices of [n] different colors.

    >>> colorful_probability(3, 6, 3, balanced=False), colorful_probability(3, 6, 3, balanced=True)
    (Fraction(2, 9), Fraction(2, 5))
    """
    if not balanced:
        return Fraction(perm(colors, vertices), colors**vertices)
    size, larger = divmod(n, colors)  # that many classes have one index more; a set meets j of those
    colorful_sets = sum(
        comb(larger, j) * (size + 1) ** j * comb(colors - larger, vertices - j) * size ** (vertices - j)
        for j in range(vertices + 1)
    )
    return Fraction(colorful_sets, comb(n, vertices))
