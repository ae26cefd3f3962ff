"""The colorful part of a polynomial, for given colorings."""

from fractions import Fraction
from math import comb, factorial, lcm, log2, prod
from typing import Any

import numpy as np

from ..core import inputs
from ..core.inputs import Array
from ..core.integers import bit_length, exactly, moduli_for, narrowed, reduced
from ..core.magnitudes import in_range
from ..families import Family, as_family
from .colorings import checked
from .engine import Engine


def evaluate_colorful(family: Family, Y: Any, coloring: Any) -> Any:
    """p_c(Y): the sum of P's terms over only those copies whose vertices, roots included, all differ in color.

    `coloring` gives each index a color 0, 1, 2, ...; there may be fewer or more colors than a copy has vertices. The
    result is not rescaled. Leading axes of Y and of `coloring` are batches, which broadcast. No term is ever
    subtracted, so wild entries cause no cancellation. On integers the result is exact, as with `evaluate`.

    For a walk of length l with l + 1 colors the cost is about 2^l n^3 / l operations.

    >>> from estimators import walk
    >>> evaluate_colorful(walk(2), np.ones((4, 4), dtype=int), [0, 1, 2, 2])[0].tolist()
    [0, 2, 1, 1]
    """
    Y = data_for(family, Y, keep_integers=True)
    n, shape = Y.shape[-1], Y.shape[: -family.order]
    coloring, colors = checked(coloring, n)
    try:
        batch = np.broadcast_shapes(shape, coloring.shape[:-1])
    except ValueError:
        raise ValueError(f"a batch of {shape} arrays does not fit a batch of {coloring.shape[:-1]} colorings") from None
    which = np.broadcast_to(np.arange(prod(shape)).reshape(shape), batch).ravel()
    colorings = np.broadcast_to(coloring, (*batch, n)).reshape(-1, n)
    Y = Y.reshape(-1, *Y.shape[-family.order :])
    engine = Engine(family, n, max(colors, 1))
    if Y.dtype.kind == "f":
        engine.afford(len(which), 1)
        weights = [float(output.weight) for output in engine.program.outputs]
        P = in_range(_run(engine, Y, which, colorings, weights), family, family.degree, Y)
    else:
        P = _exactly(engine, Y, which, colorings)
    return shaped(P, batch, n, family.roots)


def _run(engine: Engine, Y: Array, which: Array, colorings: Array, weights: list[float], modulus: int = 0) -> Array:
    sources = {name: reduced(source, modulus) for name, source in engine.sources(Y).items()}
    P = np.empty((len(which), engine.n**engine.roots))
    chunks = [slice(start, start + engine.chunk) for start in range(0, len(which), engine.chunk)]
    results = engine.map(lambda jobs: engine.run(sources, which[jobs], colorings[jobs], weights, modulus), chunks)
    for jobs, result in zip(chunks, results, strict=True):
        P[jobs] = result
    return P


def _exactly(engine: Engine, Y: Array, which: Array, colorings: Array) -> Array:
    family, program, n = engine.family, engine.program, engine.n
    denominator = lcm(*(output.weight.denominator for output in program.outputs))
    weights = [int(output.weight * denominator) for output in program.outputs]
    bits = family.degree * (bit_length(Y) + (log2(factorial(family.order)) if family.ordered else 0))
    bits += family.vertices * log2(n) + sum(map(abs, weights)).bit_length()
    terms = 4
    for join in program.joins:
        left, right = join.left.table.interior, join.right.table.interior
        splits = comb(left + right, left) if join.interior else join.splits(program.colors)
        terms = max(terms, n ** join.groups[3] * splits)
    moduli = moduli_for(bits, terms)
    engine.afford(len(which) * len(moduli), 1)

    def residues(Y: Array, p: int) -> Array:
        return _run(engine, Y, which, colorings, [(w + p // 2) % p - p // 2 if p else w for w in weights], p)

    P = exactly(residues, Y, moduli)
    P = P if denominator < 2**63 else P.astype(object)
    return (
        P.astype(object) * np.array(Fraction(1, denominator)) if (P % denominator).any() else narrowed(P // denominator)
    )


def data_for(family: Family, Y: Any, *, batch: bool = True, keep_integers: bool = False) -> Array:
    """Y, checked against the family."""
    family = as_family(family)
    check = inputs.tensor if family.ordered else inputs.symmetric
    return check(Y, family.order, batch=batch, keep_integers=keep_integers)


def shaped(rows: Array, batch: tuple[int, ...], n: int, roots: int) -> Any:
    return rows.reshape(batch + (n,) * roots) if batch or roots else rows.item()
