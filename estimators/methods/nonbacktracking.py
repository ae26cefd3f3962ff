"""Recovery by non-backtracking walks, exact and with colors (Algorithm 3)."""

from math import ceil, log

import numpy as np

from ..coloring.colorings import draw
from ..coloring.leading import leading_vector
from ..core.inputs import Array, integer
from ..core.magnitudes import normalized
from ..data.results import Recovery
from ..nonbacktracking import leading_direction, top_direction
from ..nonbacktracking.colorful import ColorfulWalks, afford_walks
from ..nonbacktracking.leading import LANCZOS_PRODUCTS
from ..nonbacktracking.messages import Matrix


def nonbacktracking(Y: Matrix, *, rng: np.random.Generator, length: int | None = None) -> Recovery:
    """The top eigenvector of the sum over non-backtracking walks of `length` edges.

    Without `length`, the walks are lengthened until their direction settles, which is much faster.
    """
    return leading_direction(Y, rng) if length is None else top_direction(Y, integer("length", length), rng)


def colorful_nonbacktracking(
    Y: Array,
    *,
    rng: np.random.Generator,
    length: int | None = None,
    k: int = 2,
    colorings: int = 20,
    colors: int | None = None,
) -> Recovery:
    """The top eigenvector of Algorithm 3's mean over uniform colorings, by default with length + 1 colors."""
    n, k = len(Y), integer("k", k)
    odd_near_log = ceil(log(n)) | 1
    length = odd_near_log if length is None else integer("length", length)
    colors = length + 1 if colors is None else integer("colors", colors, minimum=min(k, length) + 1)
    k, colorings = min(k, length), integer("colorings", colorings)
    if n <= k:
        raise ValueError(f"k = {k} needs {k + 1} different indices, but n = {n}")
    afford_walks(min(colors, n), ceil(n / colors), length=length, k=k, colorings=colorings, vectors=LANCZOS_PRODUCTS)
    scaled = normalized(Y)
    if not scaled.any():
        raise ValueError("Y is zero off its diagonal, and the walks read nothing else")
    drawn = draw(colorings, n, colors, balanced=False, rng=rng)
    walks = ColorfulWalks(scaled, length, k, list(drawn), vectors=LANCZOS_PRODUCTS)
    vector = leading_vector(walks.operator(), rng)
    return Recovery(vector, diagnostics={"length": length, "k": k, "colorings": colorings, "colors": colors})
