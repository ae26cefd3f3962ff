"""Color coding: the mean of p_c over random colorings, divided by the chance that a copy is colorful."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ..core.inputs import Array, Rng, generator, integer, numbers
from ..core.magnitudes import in_range
from ..families import Family
from .colorful import data_for, shaped
from .colorings import colorful_probability, draw
from .engine import Engine
from .tables import VECTOR, ColorTable


@dataclass(frozen=True, eq=False)
class ColorCoding:
    """An unbiased estimate of P(Y). `value` and `stderr` have the shape of `evaluate(family, Y)`."""

    value: Any
    stderr: Any  # entry by entry, from the spread between colorings; infinite if there is only one
    colorings: int
    colors: int


def color_coding(
    family: Family, Y: Any, colorings: int = 100, rng: Rng = 0, *, colors: int | None = None, balanced: bool = True
) -> ColorCoding:
    """Estimate P(Y) by the mean of p_c(Y) / Pr[a copy is colorful] over random colorings c, template by template.

    `colors` defaults to the number of vertices of the largest template; more colors cost more and vary less.
    Colorings are `balanced` (classes of equal size, up to one) or else uniform, as in the paper. Leading axes of Y
    are a batch, and each member gets colorings of its own. The cost is that of `evaluate_colorful` for each coloring.

    >>> from estimators import cycle
    >>> triangles = color_coding(cycle(3), np.ones((9, 9)), colorings=400, balanced=False)
    >>> abs(triangles.value - 84) < 3 * triangles.stderr
    True
    """
    Y = data_for(family, Y)
    n, batch = Y.shape[-1], Y.shape[: -family.order]
    Y = Y.reshape(-1, *Y.shape[-family.order :])
    count, colors, random = integer("colorings", colorings), _colors(family, n, colors, balanced), generator(rng)
    engine = Engine(family, n, colors)
    exact = (balanced and colors == n) or n < family.vertex_counts[0]  # then every coloring gives P itself
    count = 1 if exact else count
    engine.afford(len(Y), count)
    sources, weights = engine.sources(Y), _weights(engine, balanced)
    members, together = max(engine.chunk // count, 1), min(engine.chunk, count)

    def chunks() -> Iterator[tuple[Array, Array]]:
        for first in range(0, len(Y), members):
            some = np.arange(first, min(first + members, len(Y)))
            for done in range(0, count, together):
                yield some, draw(len(some) * min(together, count - done), n, colors, balanced, random)

    def sample(chunk: tuple[Array, Array]) -> tuple[slice, _Moments]:
        some, drawn = chunk
        values = engine.run(sources, some.repeat(len(drawn) // len(some)), drawn, weights)
        return slice(some[0], some[-1] + 1), _moments(values.reshape(len(some), -1, values.shape[1]))

    mean, spread = np.zeros((2, len(Y), n**family.roots))
    seen = 0
    with np.errstate(over="ignore", invalid="ignore"):
        for where, new in engine.map(sample, chunks()):
            gap, share = new.mean - mean[where], new.size / (seen + new.size)
            mean[where] += gap * share
            spread[where] = _norm(spread[where], new.spread, gap * np.sqrt(seen * share))
            seen = (seen + new.size) % count
    in_range(mean, family, family.degree, Y)
    stderr = spread / np.sqrt(count * (count - 1)) if count > 1 else np.full_like(spread, 0 if exact else np.inf)
    return ColorCoding(shaped(mean, batch, n, family.roots), shaped(stderr, batch, n, family.roots), count, colors)


def color_coding_operator(
    family: Family, Y: Any, colorings: int = 100, rng: Rng = 0, *, colors: int | None = None, balanced: bool = True
) -> LinearOperator:
    """`color_coding(...).value` for a family with two roots, as an operator that never forms the matrix.

    The colorings are drawn once. For walks a product with a vector costs about 2^length n^2 for each coloring.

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
    Engine(family, n, colors, vector_at=1).afford(1, count)
    drawn = draw(count, n, colors, balanced, random)

    @cache
    def prepared(root: int | None) -> tuple[Engine, dict[ColorTable, Array], list[float]]:
        engine = Engine(family, n, colors, vector_at=root)
        return engine, engine.sources(Y[None]), _weights(engine, balanced)

    def mean(root: int | None, v: Array) -> Array:
        engine, sources, weights = prepared(root)
        sources = sources | {leaf: v[None] for leaf in engine.program.leaves if leaf.source == VECTOR}

        def share(start: int) -> Array:
            some = drawn[start : start + engine.chunk]
            values = engine.run(sources, np.zeros(len(some), np.int64), some, weights)
            return np.einsum("ij->j", values / count)

        return sum(engine.map(share, range(0, count, engine.chunk)), np.zeros(n**engine.roots))

    def multiply(root: int, V: Array) -> Array:
        V = numbers(V, "the vector").reshape(n, -1)
        with np.errstate(over="ignore", invalid="ignore"):
            if V.shape[1] > 1 and prepared(None)[0].beats(prepared(root)[0], V.shape[1]):
                P = mean(None, V).reshape(n, n)
                product = (P if root else P.T) @ V
            else:
                product = np.array([mean(root, v) for v in V.T]).reshape(-1, n).T
        return in_range(product, family, family.degree, Y)

    forward, backward = partial(multiply, 1), partial(multiply, 0)
    return LinearOperator((n, n), forward, backward, matmat=forward, rmatmat=backward, dtype=float)


def _colors(family: Family, n: int, colors: int | None, balanced: bool) -> int:
    if not isinstance(balanced, bool | np.bool_):
        raise ValueError(f"balanced must be True or False, not {balanced!r}")
    fewest = max((k for k in family.vertex_counts if k <= n), default=1)
    colors = fewest if colors is None else integer(f"for {family}, colors", colors, fewest)
    return min(colors, n) if balanced else colors


def _weights(engine: Engine, balanced: bool) -> list[float]:
    n, colors = engine.n, engine.colors
    return [
        float(out.weight / colorful_probability(out.vertices, n, colors, balanced)) for out in engine.program.outputs
    ]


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
    unsafe = ~((norm > 1e-140) & (norm < 1e140))
    norm[unsafe] = np.hypot(np.hypot(a[unsafe], np.broadcast_to(b, a.shape)[unsafe]), c[unsafe])
    return norm
