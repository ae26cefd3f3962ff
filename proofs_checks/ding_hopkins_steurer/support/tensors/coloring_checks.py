"""Checks that the color-coding algorithms for tensors (4 to 7) and their lemmas have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import e
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.families import Family
from verify.harness import Comparison, Evidence, at_most, close, equal, exhaustive, grid

from .families import Families
from .levels import Definition
from .overlaps import colored_second_moment_by_pairs
from .tensor_algorithms import (
    Matrices,
    colorful_chance,
    mean_over_colorings,
    onto_coloring,
    open_product,
    small_integers,
)

Algorithm = Callable[[Matrices], Any]

EXPECTED_COLORFUL = 25  # draw until this many colorful colorings are expected; then there is none with chance e⁻²⁵
CONTROL_TENSORS = 3  # a wrong factor goes unseen on a tensor with P = 0, so the control may try this many

# Second moments are compared on as few vertices as a copy has and on many, under a faint signal and a strong one.
MANY_VERTICES = 1000
SIGNALS = (Fraction(1, 1000), Fraction(1, 2))


# One coloring.


def matrices_of_ones(definition: Definition, n: int) -> Matrices:
    """A tensor of ones, colored 0, 1, 2, ... in turn, so that a counterexample can be checked by hand."""
    colors = definition.vertices
    ones = np.ones((n,) * definition.order, dtype=int)
    return Matrices(definition, Y=ones, coloring=[v % colors for v in range(n)], colors=colors)


def random_matrices(definition: Definition, n: int, *, rng: np.random.Generator) -> Matrices:
    """A tensor of random small integers, under a random coloring that uses every color."""
    colors = definition.vertices
    Y = small_integers(n, definition.order, rng)
    return Matrices(definition, Y=Y, coloring=onto_coloring(n, colors, rng), colors=colors)


def gives_colorful_sum(
    order: int,
    length: int,
    n: int,
    width: int = 1,
    *,
    build: Callable[..., Families],
    algorithm: Algorithm,
    instance: Callable[[Definition, int], Matrices],
) -> Iterator[Comparison]:
    """The algorithm and `evaluate_colorful` both give the sum over the listed colorful copies."""
    family, definition = build(order, length, width)
    if n < definition.vertices or len(definition.joins) < 2:
        return
    matrices = instance(definition, n)
    value = algorithm(matrices)
    listed = definition.polynomial(matrices.Y, matrices.coloring)
    yield equal(value, listed)
    yield equal(est.evaluate_colorful(family, matrices.Y, matrices.coloring), listed)


def on_ones(
    title: str, cases: Iterable[Mapping[str, int]], *, build: Callable[..., Families], algorithm: Algorithm
) -> Evidence:
    """Hold an algorithm against the colorful sum, on tensors of ones."""
    check = partial(gives_colorful_sum, build=build, algorithm=algorithm, instance=matrices_of_ones)
    return exhaustive(title, cases, check)


def on_random_tensors(
    title: str,
    cases: Iterable[Mapping[str, int]],
    *,
    build: Callable[..., Families],
    algorithm: Algorithm,
    rng: np.random.Generator,
) -> Evidence:
    """Hold an algorithm against the colorful sum, on random tensors and colorings."""
    instance = partial(random_matrices, rng=rng)
    evidence = exhaustive(
        title, cases, partial(gives_colorful_sum, build=build, algorithm=algorithm, instance=instance)
    )
    if not evidence.cases:
        raise ValueError("the algorithm needs a length of 2 or more, and an n no smaller than the vertices of a copy")
    return evidence


def step_is_sparse(n: int, *, families: Families, rng: np.random.Generator) -> Comparison:
    """The work of one step, as the nonzeros of the literal M and N, is at most n^(pv) 2^K."""
    definition = families.definition
    matrices = random_matrices(definition, n, rng=rng)
    nonzeros = max(matrices.step(1, 2).nnz, matrices.step(2, 1).nnz)
    return at_most(nonzeros, n ** (definition.order * definition.width) * 2**matrices.colors)


# The mean over all colorings.


def rescaling(colors: int) -> Fraction:
    """K^K / K!."""
    return 1 / colorful_chance(colors)


def no_rescaling(colors: int) -> Fraction:
    """1: Algorithms 5 and 7, as printed, return the plain average."""
    return Fraction(1)


def rescaling_one_short(colors: int) -> Fraction:
    """Wrong: (K − 1)^(K − 1) / (K − 1)!."""
    return rescaling(colors - 1)


def sizes_that_fit(sizes: Sequence[int], families: Families) -> list[dict[str, int]]:
    """A case for each n, raised to the vertices of a copy if it is smaller."""
    vertices = families.definition.vertices
    return [{"n": n} for n in sorted({max(n, vertices) for n in sizes})]


def mean_on_ones(algorithm: Algorithm, definition: Definition, *, n: int, colors: int) -> Any:
    """The exact mean over all colorings of what a literal algorithm records, on a tensor of ones."""
    ones = np.ones((n,) * definition.order, dtype=int)

    def records(colorings: list[list[int]]) -> list[Any]:
        return [algorithm(Matrices(definition, Y=ones, coloring=coloring, colors=colors)) for coloring in colorings]

    return mean_over_colorings(records, n, colors)


def average_is_polynomial(
    n: int, *, definition: Definition, factor: Callable[[int], Fraction], **shown_only: object
) -> Comparison:
    """On ones, the mean of A (NM)^(ℓ−2) N B over all colorings, times the factor, is P."""
    colors = definition.vertices
    mean = mean_on_ones(open_product, definition, n=n, colors=colors)
    ones = np.ones((n,) * definition.order, dtype=int)
    return equal(mean * factor(colors), definition.polynomial(ones))


def is_unbiased(
    n: int, *, families: Families, factor: Callable[[int], Fraction], rng: np.random.Generator
) -> Comparison:
    """On a random tensor, the mean of `evaluate_colorful` over all colorings, times the factor, is P."""
    family, definition = families
    colors = definition.vertices
    Y = small_integers(n, definition.order, rng)
    mean = mean_over_colorings(partial(est.evaluate_colorful, family, Y), n, colors)
    return equal(mean * factor(colors), definition.polynomial(Y))


def applies_the_factor(balanced: bool, *, families: Families, rng: np.random.Generator) -> Comparison:
    """`color_coding` divides by the chance that a copy is colorful, under balanced colorings and under uniform ones."""
    family, definition = families
    colors = definition.vertices
    # On ones, a coloring's total depends only on the sizes of its classes.
    if balanced:  # the sizes are fixed, so every coloring gives P itself
        n, draws, multiple = colors + 1, 1, Fraction(1)
    else:  # at n = K it is all or nothing, so the largest total is K^K / K! times P
        n, multiple = colors, rescaling(colors)
        draws = int(EXPECTED_COLORFUL * multiple)
    ones = np.ones((n,) * definition.order, dtype=int)
    batch = np.broadcast_to(1.0, (draws, *ones.shape))
    estimates = est.color_coding(family, batch, 1, rng, balanced=balanced).value
    totals = np.reshape(estimates, (draws, -1)).sum(axis=1)
    return close(totals.max(), definition.polynomial(ones).sum() * multiple)


# The second moment of one coloring.


def moment_cases(families: Families) -> list[Mapping[str, Any]]:
    """The n and λ at which second moments are compared."""
    return list(grid(n=[families.definition.vertices, MANY_VERTICES], lam=SIGNALS))


def colored_moment_is_bounded(n: int, lam: Fraction, *, families: Families) -> Iterator[Comparison]:
    """E p_c² is the sum over the pairs of copies, and E P² ≤ (K^K / K!)² E p_c² ≤ e^K E P²."""
    family, definition = families
    colors = definition.vertices
    plain = verify.second_moment(family, n=n, lam=lam)
    colored = verify.second_moment(family, n=n, lam=lam, colored=True)
    ratio = colored * rescaling(colors) ** 2 / plain
    yield equal(colored, colored_second_moment_by_pairs(definition, n, lam))
    yield at_most(1, ratio)
    yield at_most(ratio, e**colors)


def adds_no_variance(n: int, lam: Fraction, *, families: Families) -> Comparison:
    """Wrong: E P² = (K^K / K!)² E p_c²."""
    family = families.catalog
    plain = verify.second_moment(family, n=n, lam=lam)
    colored = verify.second_moment(family, n=n, lam=lam, colored=True)
    return equal(plain, colored * rescaling(family.vertices) ** 2)


def second_moment_of_average(family: Family, *, n: int, lam: Any, colorings: int) -> Any:
    """E P² + ((K^K / K!)² E p_c² − E P²) / L, for the rescaled average over L uniform colorings."""
    plain = verify.second_moment(family, n=n, lam=lam)
    of_one = verify.second_moment(family, n=n, lam=lam, colored=True) * rescaling(family.vertices) ** 2
    return plain + (of_one - plain) / colorings
