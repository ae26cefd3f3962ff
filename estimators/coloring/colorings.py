"""Random colorings, and the exact chance that one gives a set of vertices different colors."""

from fractions import Fraction
from math import comb, perm
from typing import Any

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
    size, larger = divmod(n, colors)
    colorful_sets = sum(
        comb(larger, j) * (size + 1) ** j * comb(colors - larger, vertices - j) * size ** (vertices - j)
        for j in range(vertices + 1)
    )
    return Fraction(colorful_sets, comb(n, vertices))


def checked(coloring: Any, n: int) -> tuple[Array, int]:
    """The colorings along the last axis, with the colors in use renamed 0..q-1, and q."""
    array = np.asarray(coloring)
    if array.shape[-1:] != (n,):
        raise ValueError(f"a coloring gives a color to each of the n = {n} indices, but has shape {array.shape}")
    if array.dtype.kind not in "biu" or (array < 0).any():
        raise ValueError("colors must be the integers 0, 1, 2, ...")
    used, renamed = np.unique(array, return_inverse=True)
    return renamed.reshape(array.shape), len(used)
