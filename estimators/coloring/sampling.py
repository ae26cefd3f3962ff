"""Color coding: the mean of p_c over random colorings, divided by the chance that a copy is colorful."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array, Rng, generator, integer, numbers
from ..core.magnitudes import SQUARABLE, in_range
from ..families import Family
from .colorful import data_for, shaped
from .colorings import colorful_probability, draw
from .engine import Engine
from .tables import VECTOR, ColorTable


@dataclass(frozen=True, eq=False)
class ColorCoding:
    """An unbiased estimate of P(Y), as `color_coding` returns it.

    Attributes
    ----------
    value : float or array
        The estimate, in the shape of `evaluate(family, Y)`.
    stderr : float or array
        Its standard error, entry by entry, from the spread between colorings. It is infinite if there is only one, and
        zero if every coloring gives P itself.
    colorings : int
        How many colorings were used.
    colors : int
        How many colors each had.

    Examples
    --------
    >>> from estimators import walk
    >>> estimate = color_coding(walk(2), np.ones((6, 6)), colorings=10)
    >>> estimate.value.shape, estimate.stderr.shape, estimate.colorings, estimate.colors
    ((6, 6), (6, 6), 10, 3)
    """

    value: Any
    stderr: Any
    colorings: int
    colors: int


def color_coding(
    family: Family, Y: Any, colorings: int = 100, rng: Rng = 0, *, colors: int | None = None, balanced: bool = True
) -> ColorCoding:
    """Estimate P(Y) by the mean of p_c(Y) / Pr[a copy is colorful] over random colorings c, template by template.

    Parameters
    ----------
    family : Family
        The polynomial P.
    Y : array_like
        The data, as for `evaluate`. Leading axes are a batch, and each member gets colorings of its own.
    colorings : int, default 100
        How many to draw. Each costs one `evaluate_colorful`.
    rng : int or Generator, default 0
        The source of randomness.
    colors : int, optional
        At least the number of vertices of the largest template, which is the default. More cost more and vary less.
    balanced : bool, default True
        Whether the color classes have equal sizes, up to one. Otherwise colorings are uniform, as in the paper.

    Returns
    -------
    ColorCoding
        The estimate and its standard error.

    Examples
    --------
    >>> from estimators import cycle
    >>> triangles = color_coding(cycle(3), np.ones((9, 9)), colorings=400, balanced=False)
    >>> abs(triangles.value - 84) < 3 * triangles.stderr
    True
    """
    Y = data_for(family, Y)
    n, batch = Y.shape[-1], Y.shape[: -family.order]
    Y = Y.reshape(-1, *Y.shape[-family.order :])
    count, random = integer("colorings", colorings), generator(rng)
    colors = _colors(family, n, colors, balanced)
    engine = Engine(family, n, colors)
    exact = (balanced and colors == n) or n < family.vertex_counts[0]  # then every coloring gives P itself
    count = 1 if exact else count
    engine.afford(arrays=len(Y), colorings=count)
    mean, spread = _mean_and_spread(engine, Y, count, balanced=balanced, rng=random)
    in_range(mean, family, family.degree, Y)
    if exact:
        stderr = np.zeros_like(spread)
    elif count == 1:
        stderr = np.full_like(spread, np.inf)
    else:
        stderr = spread / np.sqrt(count * (count - 1))
    return ColorCoding(
        value=shaped(mean, batch, n, family.roots),
        stderr=shaped(stderr, batch, n, family.roots),
        colorings=count,
        colors=colors,
    )


def _mean_and_spread(
    engine: Engine, Y: Array, count: int, *, balanced: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For each array of Y, the `_Moments` of the rescaled p_c over `count` colorings of its own, as flat rows."""
    sources, weights = engine.sources(Y), _weights(engine, balanced)
    # A chunk is several arrays with all their colorings, or one array with some of them.
    arrays_together = max(engine.chunk // count, 1)
    colorings_together = min(engine.chunk, count)

    def chunks() -> Iterator[tuple[Array, Array]]:
        for first in range(0, len(Y), arrays_together):
            some = np.arange(first, min(first + arrays_together, len(Y)))
            for done in range(0, count, colorings_together):
                jobs = len(some) * min(colorings_together, count - done)
                yield some, draw(jobs, engine.n, engine.colors, balanced=balanced, rng=rng)

    def sample(chunk: tuple[Array, Array]) -> tuple[slice, _Moments]:
        some, drawn = chunk
        which = some.repeat(len(drawn) // len(some))
        values = engine.run(sources, which, drawn, weights)
        return slice(some[0], some[-1] + 1), _moments(values.reshape(len(some), -1, values.shape[1]))

    mean, spread = np.zeros((2, len(Y), engine.n**engine.roots))
    seen = 0  # colorings of the current arrays
    with np.errstate(over="ignore", invalid="ignore"):
        for where, new in engine.map(sample, chunks()):
            # Pool two samples: the squared deviations within each, and those between their means.
            gap, share = new.mean - mean[where], new.size / (seen + new.size)
            mean[where] += gap * share
            spread[where] = _norm(spread[where], new.spread, gap * np.sqrt(seen * share))
            seen = (seen + new.size) % count
    return mean, spread


def color_coding_operator(
    family: Family, Y: Any, colorings: int = 100, rng: Rng = 0, *, colors: int | None = None, balanced: bool = True
) -> LinearOperator:
    """`color_coding(...).value` for a family with two roots, as an operator that never forms the matrix.

    Parameters
    ----------
    family : Family
        A polynomial with two roots.
    Y : array_like
        One matrix or tensor, as for `evaluate`.
    colorings : int, default 100
        How many to draw. They are drawn once, and serve every product.
    rng : int or Generator, default 0
        The source of randomness. A seed gives the colorings that it gives `color_coding`.
    colors : int, optional
        At least the number of vertices of the largest template, which is the default.
    balanced : bool, default True
        Whether the color classes have equal sizes, up to one. Otherwise colorings are uniform.

    Returns
    -------
    LinearOperator
        For walks, a product with a vector costs about 2^length n^2 for each coloring.

    Examples
    --------
    >>> from estimators import walk
    >>> Y = np.add.outer(range(9), range(9))
    >>> np.allclose(color_coding_operator(walk(3), Y) @ np.ones(9), color_coding(walk(3), Y).value.sum(axis=1))
    True
    """
    Y = data_for(family, Y, batch=False)
    if family.roots != 2:
        raise ValueError(
            f"an operator needs a family with two roots, but {family} has {family.roots}: use color_coding"
        )
    n, count, random = len(Y), integer("colorings", colorings), generator(rng)
    colors = _colors(family, n, colors, balanced)
    count = 1 if balanced and colors == n else count
    Engine(family, n, colors, vector_at=1).afford(arrays=1, colorings=count)
    drawn = draw(count, n, colors, balanced=balanced, rng=random)

    @cache
    def prepared(root: int | None) -> tuple[Engine, dict[ColorTable, Array], list[float]]:
        engine = Engine(family, n, colors, vector_at=root)
        return engine, engine.sources(Y[None]), _weights(engine, balanced)

    def mean(root: int | None, v: Array) -> Array:
        """Over the colorings: of the product with v at this root, or with no root, of the flattened matrix."""
        engine, sources, weights = prepared(root)
        sources = sources | {leaf: v[None] for leaf in engine.program.leaves if leaf.source == VECTOR}

        def share(start: int) -> Array:
            some = drawn[start : start + engine.chunk]
            values = engine.run(sources, np.zeros(len(some), np.int64), some, weights)
            return np.einsum("ij->j", values / count)

        return sum(engine.map(share, range(0, count, engine.chunk)), np.zeros(n**engine.roots))

    def matrix_is_cheaper(root: int, vectors: int) -> bool:
        if vectors <= 1:
            return False
        whole, one_vector = prepared(None)[0], prepared(root)[0]
        return whole.beats(one_vector, times=vectors)

    def multiply(root: int, V: Array) -> Array:
        V = numbers(V, "the vector").reshape(n, -1)
        with np.errstate(over="ignore", invalid="ignore"):
            if matrix_is_cheaper(root, vectors=V.shape[1]):
                P = mean(None, V).reshape(n, n)
                product = (P if root else P.T) @ V
            else:
                product = np.array([mean(root, v) for v in V.T]).reshape(-1, n).T
        return in_range(product, family, family.degree, Y)

    forward, backward = partial(multiply, 1), partial(multiply, 0)
    return LinearOperator((n, n), matvec=forward, rmatvec=backward, matmat=forward, rmatmat=backward, dtype=float)


def _colors(family: Family, n: int, colors: int | None, balanced: bool) -> int:
    """The number of colors, checked. Balanced colorings have no use for more than n."""
    if not isinstance(balanced, bool | np.bool_):
        raise ValueError(f"balanced must be True or False, not {balanced!r}")
    fewest = max((k for k in family.vertex_counts if k <= n), default=1)
    colors = fewest if colors is None else integer(f"for {family}, colors", colors, minimum=fewest)
    return min(colors, n) if balanced else colors


def _weights(engine: Engine, balanced: bool) -> list[float]:
    """Each template's weight, over the chance that a copy of it is colorful."""
    chance = partial(colorful_probability, n=engine.n, colors=engine.colors, balanced=balanced)
    return [float(output.weight / chance(output.vertices)) for output in engine.program.outputs]


class _Moments(NamedTuple):
    size: int
    mean: Array
    spread: Array  # the root of the sum of squared deviations, which overflows only if the values do


def _moments(values: Array) -> _Moments:
    """Along the second axis."""
    if values.shape[1] == 1:
        return _Moments(1, values[:, 0], np.zeros(1))
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.mean(axis=1)
        values -= mean[:, None]
        scale = np.maximum(np.abs(values).max(axis=1), np.finfo(float).tiny)
        values /= scale[:, None]
        return _Moments(values.shape[1], mean, scale * np.sqrt(np.einsum("ijk,ijk->ik", values, values)))


def _norm(a: Array, b: Array, c: Array) -> Array:
    """The root of the sum of the squares; by `hypot`, which is slow, only where they leave the range of floats."""
    norm = np.sqrt(a * a + b * b + c * c)
    unsafe = ~((norm > 1 / SQUARABLE) & (norm < SQUARABLE))
    norm[unsafe] = np.hypot(np.hypot(a[unsafe], np.broadcast_to(b, a.shape)[unsafe]), c[unsafe])
    return norm
