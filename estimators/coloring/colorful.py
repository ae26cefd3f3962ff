"""The colorful part of a polynomial, for given colorings."""

from fractions import Fraction
from functools import partial
from math import comb, factorial, lcm, log2, prod
from typing import Any

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..core.integers import bit_length, exactly, moduli_for, narrowed, reduced, times
from ..core.magnitudes import in_range
from ..core.residues import balanced
from ..families import Family, as_plain
from ..families.gaps import fill_unread_gaps
from .engine import Engine
from .program import ColorProgram

_FEWEST_TERMS = 4  # for the sums outside the joins, which add weighted tables to the result


def evaluate_colorful(family: Family, Y: Any, coloring: Any) -> Any:
    """p_c(Y): the sum of P's terms over only those copies whose vertices, roots included, all differ in color.

    No term is ever subtracted, so wild entries cause no cancellation. For a walk of length l with l + 1 colors the
    cost is about 2^l n^3 / l operations.

    Parameters
    ----------
    family : Family
        The polynomial P.
    Y : array_like
        The data, as for `evaluate`. Leading axes are a batch.
    coloring : array_like of int
        A color 0, 1, 2, ... for each index; there may be fewer or more colors than a copy has vertices. Leading axes
        are a batch, which broadcasts against that of Y.

    Returns
    -------
    number or array
        p_c(Y), not rescaled, with an axis for each root. On integers it is exact, as with `evaluate`.

    Examples
    --------
    >>> from estimators import walk
    >>> evaluate_colorful(walk(2), np.ones((4, 4), dtype=int), [0, 1, 2, 2])[0].tolist()
    [0, 2, 1, 1]
    """
    Y = data_for(family, Y, keep_integers=True)
    n, shape = Y.shape[-1], Y.shape[: -family.order]
    coloring, colors = inputs.colorings(coloring, n)
    try:
        batch = np.broadcast_shapes(shape, coloring.shape[:-1])
    except ValueError:
        raise ValueError(f"a batch of {shape} arrays does not fit a batch of {coloring.shape[:-1]} colorings") from None
    # Job k is the array Y[which[k]] under colorings[k].
    which = np.broadcast_to(np.arange(prod(shape)).reshape(shape), batch).ravel()
    colorings = np.broadcast_to(coloring, (*batch, n)).reshape(-1, n)
    Y = Y.reshape(-1, *Y.shape[-family.order :])
    engine = Engine(family, n, max(colors, 1))
    if Y.dtype.kind == "f":
        engine.afford(arrays=len(which), colorings=1)
        weights = [float(output.weight) for output in engine.program.outputs]
        P = _run(engine, Y, which, colorings, weights=weights)
        P = in_range(P, family, family.degree, Y)
    else:
        P = _exactly(engine, Y, which, colorings)
    return shaped(P, batch, n, family.roots)


def _run(engine: Engine, Y: Array, which: Array, colorings: Array, *, weights: list[float], modulus: int = 0) -> Array:
    """A flat row for each job."""
    sources = {leaf: reduced(source, modulus) for leaf, source in engine.sources(Y).items()}

    def run_chunk(jobs: slice) -> Array:
        return engine.run(sources, which[jobs], colorings[jobs], weights, modulus=modulus)

    P = np.empty((len(which), engine.n**engine.roots))
    chunks = [slice(start, start + engine.chunk) for start in range(0, len(which), engine.chunk)]
    for jobs, result in zip(chunks, engine.map(run_chunk, chunks), strict=True):
        P[jobs] = result
    return P


def _exactly(engine: Engine, Y: Array, which: Array, colorings: Array) -> Array:
    """`_run` on integers, with the weights brought to a common denominator."""
    outputs = engine.program.outputs
    denominator = lcm(*(output.weight.denominator for output in outputs))
    weights = [int(output.weight * denominator) for output in outputs]
    moduli = moduli_for(_result_bits(engine.family, Y, weights), _longest_sum(engine.program, engine.n))
    engine.afford(arrays=len(which) * len(moduli), colorings=1)

    def residues(Y: Array, p: int) -> Array:
        small: list[float] = [balanced(weight, p) if p else weight for weight in weights]
        return _run(engine, Y, which, colorings, weights=small, modulus=p)

    return narrowed(times(exactly(residues, Y, moduli), Fraction(1, denominator)))


def _result_bits(family: Family, Y: Array, weights: list[int]) -> float:
    """The bits of a bound on the result: the largest product, times the placements, times the weights."""
    factor_bits: float = bit_length(Y)
    if family.ordered:  # a factor sums Y over the orders of its slots
        factor_bits += log2(factorial(family.order))
    placement_bits = family.vertices * log2(Y.shape[-1])
    return family.degree * factor_bits + placement_bits + sum(map(abs, weights)).bit_length()


def _longest_sum(program: ColorProgram, n: int) -> int:
    """The most products that are added up before a reduction."""
    terms = _FEWEST_TERMS
    for join in program.joins:
        left, right = join.left.table.interior, join.right.table.interior
        splits = comb(left + right, left) if join.interior else join.splits(program.colors)
        summed_vertices = join.groups[-1]
        terms = max(terms, n**summed_vertices * splits)
    return terms


def data_for(family: Family, Y: Any, *, batch: bool = True, keep_integers: bool = False) -> Array:
    """Y, checked against the family."""
    family = as_plain(family, "color coding")
    check = inputs.tensor if family.ordered else inputs.symmetric
    return check(Y, family.order, batch=batch, keep_integers=keep_integers, fill=partial(fill_unread_gaps, family))


def shaped(rows: Array, batch: tuple[int, ...], n: int, roots: int) -> Any:
    """Flat rows in the shape of the result: the batch, then an axis for each root; a number if there is neither."""
    return rows.reshape(batch + (n,) * roots) if batch or roots else rows.item()
