"""Recovery by self-avoiding walks, estimated by color coding: Algorithms 1, 5 and 7."""

from math import ceil

import numpy as np

from .. import coloring
from ..coloring.colorings import colorful_probability
from ..coloring.engine import Engine
from ..coloring.leading import USUAL_PRODUCTS, leading_vector
from ..core.inputs import Array, integer
from ..core.limits import afford
from ..core.magnitudes import normalized
from ..data.results import Recovery
from ..exact.planning import check_reach
from ..families import Family
from ..linalg.spectral import round_matrix
from .saw import LONGEST, SHORTEST, check_rounding, walk_family, walk_family_in, walk_vector

_BUDGET = 1e11  # operations that the defaults may spend: a few seconds
_MOST_PRODUCTS = 60  # that Lanczos iteration needs without a clear spike, or for several vectors
_SPARE_COLORS = 4  # the most by which a default exceeds the vertices: the least total cost lies within this
_NEGLIGIBLE = 1e9  # operations that take less time than planning for other numbers of colors
_COVER = 3  # how often the default colorings should make each copy colorful
_SPARE_MARGIN = 2  # with spare colors there are fewer colorings to even out the weights of the entries, so take more
_FEWEST_COLORINGS = 100  # the budget cuts the default no lower than this, the default of `coloring.color_coding`
_MOST_VERTICES = 12  # at a default length: with 13, a copy is colorful once in about 50,000 colorings


def color_coding(
    Y: Array,
    *,
    rng: np.random.Generator,
    length: int | None = None,
    width: int = 1,
    colorings: int | None = None,
    colors: int | None = None,
    balanced: bool = True,
    rank: int = 1,
    amplify: bool = True,
) -> Recovery:
    """As `saw`, with the polynomial estimated from random colorings. The scale of Y is immaterial.

    C colorings that each keep a copy with chance p add 1 / (C p) to the variance of the polynomial's noise. So the
    default is 3 / p colorings, and the longest length at which they take a few seconds. For a matrix that is at
    least 3, however long it takes. If neither `colors` nor `colorings` is given, a matrix gets more colors and 6 / p
    colorings where that is cheaper.

    >>> from estimators import overlap, recover, spiked_matrix
    >>> Y, x = spiked_matrix(100, snr=3, noise="student-t(2.5)", rng=0)
    >>> overlap(recover(Y, method="color-coding", length=4), x) > 0.7
    True
    """
    order, n = Y.ndim, len(Y)
    if length is None:
        length = _default_length(order, n, width)
    family = walk_family_in(n, order, length, width)
    check_rounding(family.roots, n, rank, amplify)
    products = USUAL_PRODUCTS if rank == 1 else _MOST_PRODUCTS
    if colors is None and colorings is None and (order, width) == (2, 1):
        colors, colorings = _with_spare_colors(family, n, balanced, products) or (None, None)
    colors = family.vertices if colors is None else integer("colors", colors, minimum=family.vertices)
    cost, matrix_free = _cheaper_route(family, n, min(colors, n), products)
    if colorings is None:
        colorings = min(_enough(family, n, colors, balanced), _affordable(cost))
    scaled = normalized(Y)
    diagnostics: dict[str, float] = {"length": int(length), "width": int(width), "amplified": amplify and order > 2}
    if matrix_free:
        flops = integer("colorings", colorings) * cost
        afford(
            f"recovery by {family} with {colorings:,} colorings",
            flops=flops,
            instead="use a shorter length or fewer colorings",
        )
        P = coloring.color_coding_operator(family, scaled, colorings, rng, colors=colors, balanced=balanced)
        vector = leading_vector(P, rng) if rank == 1 else round_matrix(P, rank, rng)
    else:
        estimate = coloring.color_coding(family, scaled, colorings, rng, colors=colors, balanced=balanced)
        vector = walk_vector(estimate.value, Y, rng=rng, rank=rank, amplify=amplify)
        largest = np.abs(estimate.value).max()
        if estimate.colorings > 1:
            error = np.linalg.norm(estimate.stderr / largest) / np.linalg.norm(estimate.value / largest)
            diagnostics["relative_error"] = float(error)
    return Recovery(vector, diagnostics={**diagnostics, "colorings": int(colorings), "colors": colors})


def _default_length(order: int, n: int, width: int) -> int:
    check_reach(n, length=1, width=width)
    length = min(SHORTEST, max(n // 2 - 1, 1)) if order == 2 else 1
    while length < LONGEST and _is_cheap(walk_family(order, length + 1, width), n):
        length += 1
    return length


def _enough(family: Family, n: int, colors: int, balanced: bool) -> int:
    """The colorings that make each copy colorful `_COVER` times, on average."""
    return ceil(_COVER / colorful_probability(family.vertices, n, colors, balanced))


def _affordable(cost: float) -> int:
    """The most colorings, of this cost each, that the default takes."""
    return max(int(_BUDGET / cost), _FEWEST_COLORINGS)


def _is_cheap(family: Family, n: int) -> bool:
    """Whether the family leaves room in [n], and enough colorings of it are within the budget."""
    room = n // 2 if family.order == 2 else n
    if family.vertices > min(room, _MOST_VERTICES):
        return False
    cost, _ = _cheaper_route(family, n, colors=family.vertices, products=_MOST_PRODUCTS)
    return _enough(family, n, colors=family.vertices, balanced=True) * cost <= _BUDGET


def _with_spare_colors(family: Family, n: int, balanced: bool, products: int) -> tuple[int, int] | None:
    """Colors and colorings, if more colors cost less in all: each coloring is dearer, but fewer are needed."""
    cost, _ = _cheaper_route(family, n, family.vertices, products)
    colorings = _enough(family, n, family.vertices, balanced)
    least, best = cost * colorings, None
    if least < _NEGLIGIBLE or colorings > _affordable(cost):  # if the budget cuts them, dearer ones only add time
        return None
    for colors in range(family.vertices + 1, min(family.vertices + _SPARE_COLORS, n) + 1):
        cost, _ = _cheaper_route(family, n, colors, products)
        colorings = _SPARE_MARGIN * _enough(family, n, colors, balanced)
        if cost * colorings < least:
            least, best = cost * colorings, (colors, colorings)
    return best


def _cheaper_route(family: Family, n: int, colors: int, products: int) -> tuple[float, bool]:
    """The cost of one coloring, and whether it is for products with vectors, which only matrices allow."""
    whole = Engine(family, n, colors)
    if family.order > 2:
        return whole.cost, False
    product = Engine(family, n, colors, vector_at=1)
    if whole.beats(product, times=products):
        return whole.cost, False
    return products * product.cost, True
