"""Checks that the color-coding algorithms for tensors (4 to 7) and their lemmas have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import e
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.families import Family
from verify.harness import Comparison, Evidence, at_most, close, control, equal, exhaustive, grid

from . import overlaps
from .levels import Definition
from .overlap_checks import both
from .tensor_algorithms import Matrices, colorful_chance, mean_over_colorings, onto_coloring, small_integers


def colorful_sum(
    title: str,
    kind: str,
    cases: Iterable[Mapping[str, int]],
    algorithm: Callable[[Matrices], Any],
    rng: np.random.Generator | None = None,
) -> Evidence:
    """The `algorithm` and `evaluate_colorful` both give the sum over the listed colorful copies.

    The tensor and the coloring are random; without `rng` they are all ones and 0, 1, 2, ..., to be checked by hand.
    """

    def check(order: int, length: int, n: int, width: int = 1) -> Iterator[Comparison]:
        family, definition = both(kind, order, length, width)
        colors = definition.vertices
        if n < colors or len(definition.joins) < 2:
            return
        Y = small_integers(n, order, rng) if rng else np.ones((n,) * order, dtype=int)
        coloring = onto_coloring(n, colors, rng) if rng else [v % colors for v in range(n)]
        value = algorithm(Matrices(definition, Y, coloring, colors))
        listed = definition.polynomial(Y, coloring)
        yield from (equal(value, listed), equal(est.evaluate_colorful(family, Y, coloring), listed))

    evidence = exhaustive(title, cases, check)
    if not evidence.cases:
        raise ValueError("the algorithm needs a length of 2 or more, and an n no smaller than the vertices of a copy")
    return evidence


def unbiased(family: Family, definition: Definition, sizes: Sequence[int], rng: np.random.Generator) -> list[Evidence]:
    """The mean of p_c over all colorings, rescaled by K^K / K!, is P; and `color_coding` rescales by just that."""
    colors = definition.vertices

    def mean_is_exact(chance: Fraction) -> Callable[[int], Comparison]:
        def check(n: int) -> Comparison:
            Y = small_integers(n, family.order, rng)
            mean = mean_over_colorings(lambda every: est.evaluate_colorful(family, Y, every), n, colors)
            return equal(mean / chance, definition.polynomial(Y))

        return check

    def factor(balanced: bool) -> Comparison:
        # On ones, a coloring's total depends only on its class sizes: fixed if balanced, and all or nothing at n = K.
        n = colors + balanced
        draws = 1 if balanced else int(25 / colorful_chance(colors))
        Y = np.broadcast_to(1.0, (draws, *(n,) * family.order))
        totals = np.reshape(est.color_coding(family, Y, 1, rng, balanced=balanced).value, (draws, -1)).sum(axis=1)
        exact = definition.polynomial(np.ones(Y.shape[1:], dtype=int)).sum()
        return close(totals.max(), exact / (1 if balanced else colorful_chance(colors)))

    cases = [{"n": n} for n in sorted({max(n, colors) for n in sizes})]
    wrong = mean_is_exact(colorful_chance(colors - 1))
    return [
        exhaustive("The rescaled mean over all colorings", cases, mean_is_exact(colorful_chance(colors))),
        exhaustive("The factor that color_coding applies", grid(balanced=[False, True]), factor),
        control(exhaustive("The factor for one vertex fewer", cases[:1] * 3, wrong)),
    ]


def colored_moments(family: Family, definition: Definition) -> list[Evidence]:
    """E[p_c^2] against the sum over pairs of copies; rescaled, it lies between E[P^2] and e^K E[P^2]."""
    colors = definition.vertices

    def moments(n: int, lam: Fraction) -> tuple[Any, Any]:
        plain, colored = (verify.second_moment(family, n=n, lam=lam, colored=flag) for flag in (False, True))
        return plain, colored / colorful_chance(colors) ** 2

    def check(n: int, lam: Fraction) -> Iterator[Comparison]:
        plain, rescaled = moments(n, lam)
        yield equal(rescaled * colorful_chance(colors) ** 2, overlaps.second_moment(definition, n, lam, colored=True))
        yield at_most(1, rescaled / plain)
        yield at_most(rescaled / plain, e**colors)

    cases = list(grid(n=[colors, 1000], lam=[Fraction(1, 1000), Fraction(1, 2)]))
    return [
        exhaustive("The second moment of one coloring", cases, check),
        control(exhaustive("A coloring adds no variance", cases, lambda n, lam: equal(*moments(n, lam)))),
    ]


def nonzeros(definition: Definition, sizes: Sequence[int], rng: np.random.Generator) -> Evidence:
    """The work of one step, as the nonzeros of the literal M and N, is at most n^(p v) 2^K."""
    colors = definition.vertices

    def check(n: int) -> Comparison:
        built = Matrices(definition, small_integers(n, definition.order, rng), onto_coloring(n, colors, rng), colors)
        most = max(built.step(1, 2).nnz, built.step(2, 1).nnz)
        return at_most(most, n ** (definition.order * definition.width) * 2**colors)

    return exhaustive("The nonzeros of a step", grid(n=sorted({max(n, colors) for n in sizes})), check)
