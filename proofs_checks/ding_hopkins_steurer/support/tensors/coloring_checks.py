"""Checks that the color-coding algorithms for tensors (4 to 7) and their lemmas have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.families import Family
from verify.harness import Comparison, Evidence, at_least, at_most, close, control, equal, exhaustive, grid

from .families import Families, with_room
from .levels import Definition, recovery
from .overlaps import colored_second_moment_by_pairs, listed_colored_second_moment
from .tensor_algorithms import (
    Matrices,
    colorful_chance,
    mean_over_colorings,
    onto_coloring,
    open_product,
    possible_levels,
    small_integers,
)

Algorithm = Callable[[Matrices], Any]

EXPECTED_COLORFUL = 25  # draw until this many colorful colorings are expected; then there is none with chance e⁻²⁵
CONTROL_TENSORS = 3  # a wrong factor goes unseen on a tensor with P = 0, so the control may try this many

# Second moments are compared on as few vertices as a copy has and on many, under a faint signal and a strong one.
MANY_VERTICES = 1000
SIGNALS = (Fraction(1, 1000), Fraction(2, 3))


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


def fitting_cases(
    build: Callable[..., Families], *, order: Sequence[int], length: Sequence[int], n: Sequence[int]
) -> list[dict[str, int]]:
    """A case for each family and each n, raised to the vertices of a copy if it is smaller."""
    shapes = grid(order=order, length=length)
    return [{**shape, **size} for shape in shapes for size in sizes_that_fit(n, build(**shape))]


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
    matrices = instance(definition, n)
    listed = definition.polynomial(matrices.Y, matrices.coloring)[()]  # a number, if there is no root
    yield equal(algorithm(matrices), listed)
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
    return exhaustive(title, cases, partial(gives_colorful_sum, build=build, algorithm=algorithm, instance=instance))


# The running time.

SIZES_FOR_DEGREE = range(1, 15)  # 14 values show the degree of a polynomial up to 12


def pairs_of_levels(definition: Definition, s: int, t: int, n: int) -> int:
    """The number of (V, W) in a step from level s to level t."""
    return len(possible_levels(definition, s, n)) * len(possible_levels(definition, t, n))


def step_is_sparse(n: int, *, families: Families, rng: np.random.Generator) -> Iterator[Comparison]:
    """The literal M and N have at most 2^(K − 1) nonzeros for each (V, W), since S must miss the colors of V."""
    definition = families.definition
    matrices = random_matrices(definition, n, rng=rng)
    for s, t in ((1, 2), (2, 1)):
        yield at_most(matrices.step(s, t).nnz, pairs_of_levels(definition, s, t, n) * 2 ** (matrices.colors - 1))


def work(definition: Definition, n: int) -> int:
    """The multiplications for one coloring, over 2^K: those of the largest step, for each vector that is carried along.

    A trace carries a vector for each level 0, a matrix P one for each of its rows, and a vector P only one.
    """
    largest_step = pairs_of_levels(definition, 1, 2, n)
    if definition.closed:
        return len(possible_levels(definition, 0, n)) * largest_step
    return largest_step if definition.roots == 1 else n * largest_step


def work_has_exponent(
    order: int, width: int, *, build: Callable[..., Families], exponent: Callable[[int, int], int]
) -> Comparison:
    """The work is a polynomial in n, of degree at most the exponent. Each difference lowers the degree by one."""
    definition = build(order, length=3, width=width).definition
    differences = np.diff([work(definition, n) for n in SIZES_FOR_DEGREE])
    degree = 0
    while differences.any():
        differences, degree = np.diff(differences), degree + 1
    return at_most(degree, exponent(order, width))


def one_less(exponent: Callable[[int, int], int], p: int, v: int) -> int:
    """Too small: the exponent less 1."""
    return exponent(p, v) - 1


def the_running_time(
    build: Callable[..., Families], cases: Iterable[Mapping[str, int]], *, exponent: Callable[[int, int], int]
) -> Iterator[Evidence]:
    """The work has that power of n, and no smaller one."""
    cases, has_exponent = list(cases), partial(work_has_exponent, build=build)
    yield exhaustive("The power of n in the work", cases, partial(has_exponent, exponent=exponent))
    rejected = exhaustive("One power of n fewer", cases, partial(has_exponent, exponent=partial(one_less, exponent)))
    yield control(rejected.with_sides("the work's degree in n", "the bound"))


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
    return [{"n": n} for n in sorted({with_room(n, families.definition) for n in sizes})]


def mean_on_ones(algorithm: Algorithm, definition: Definition, *, n: int, colors: int) -> Any:
    """The exact mean over all colorings of what a literal algorithm records, on a tensor of ones."""
    ones = np.ones((n,) * definition.order, dtype=int)

    def records(colorings: list[list[int]]) -> list[Any]:
        return [algorithm(Matrices(definition, Y=ones, coloring=coloring, colors=colors)) for coloring in colorings]

    return mean_over_colorings(records, n, colors)


def average_is_polynomial(n: int, *, definition: Definition, factor: Callable[[int], Fraction]) -> Comparison:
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


def the_mean(families: Families, sizes: Sequence[int], rng: np.random.Generator) -> Iterator[Evidence]:
    """K^K / K! makes the colorful sum unbiased, `color_coding` applies it, and the factor for K − 1 does not."""
    where = f"at order {families.definition.order}"
    cases, unbiased = sizes_that_fit(sizes, families), partial(is_unbiased, families=families, rng=rng)
    yield exhaustive(f"The rescaled mean over all colorings, {where}", cases, partial(unbiased, factor=rescaling))
    is_applied = partial(applies_the_factor, families=families, rng=rng)
    yield exhaustive(f"The factor that color coding applies, {where}", grid(balanced=[False, True]), is_applied)
    tries, one_short = [cases[0]] * CONTROL_TENSORS, partial(unbiased, factor=rescaling_one_short)
    yield control(exhaustive(f"The factor for one vertex fewer, {where}", tries, one_short))


def one_color_per_vertex(order: int, length: int, width: int, *, colors: Callable[..., Fraction]) -> Comparison:
    """ℓ_v is the number of vertices of a copy of the open family."""
    return equal(colors(order, length, width), recovery(order, length, width).vertices)


# The second moment of one coloring.


def moment_matches_pairs(n: int, lam: Fraction, *, families: Families) -> Comparison:
    """For a ±1 spike, E p_c² is the sum over the pairs of copies, each times the chance that both are colorful."""
    family, definition = families
    colored = verify.second_moment(family, n=n, lam=lam, colored=True)
    return equal(colored, colored_second_moment_by_pairs(definition, n, lam))


def skewed_moment(j: int) -> Fraction:
    """E x^j, if x is 2 with chance 1/5 and −1/2 otherwise. That has mean 0, variance 1 and Γ = 13/4."""
    return Fraction(1, 5) * 2**j + Fraction(4, 5) * Fraction(-1, 2) ** j


def moment_matches_listing(n: int, route: str, *, families: Families) -> Iterator[Comparison]:
    """For a skewed spike, E p_c² by this route of the symbolic layer is the sum over the listed pairs."""
    family, definition = families
    lam = SIGNALS[-1]
    colored = verify.second_moment(family, n=n, lam=lam, prior=skewed_moment, colored=True, route=route)
    yield equal(colored, _listed_moment(definition, n, lam, skewed_moment))
    yield equal((skewed_moment(1), skewed_moment(2)), (0, 1))  # as the model requires


_listed_moment = lru_cache(maxsize=8)(listed_colored_second_moment)  # each route is held against the same sum


def coloring_costs_at_most(
    n: int, lam: Fraction, *, families: Families, factor: Callable[[int], Fraction]
) -> Iterator[Comparison]:
    """E P² ≤ (K^K / K!)² E p_c² ≤ factor · E P²."""
    family = families.catalog
    of_one_coloring = second_moment_of_average(family, n=n, lam=lam, colorings=1)
    ratio = of_one_coloring / verify.second_moment(family, n=n, lam=lam)
    yield at_most(ratio, factor(family.vertices))
    yield at_least(ratio, 1)


def the_second_moment(families: Families) -> Iterator[Evidence]:
    """One coloring multiplies the second moment by at most K^K / K!, which is below e^K and is attained at n = K."""
    where = f"at order {families.definition.order}"
    cases = list(grid(n=[families.definition.vertices, MANY_VERTICES], lam=SIGNALS))
    by_pairs = partial(moment_matches_pairs, families=families)
    yield exhaustive(f"The second moment of one coloring, {where}", cases, by_pairs)
    costs = partial(coloring_costs_at_most, families=families)
    yield exhaustive(f"It is at most K^K / K! times that of P, {where}", cases, partial(costs, factor=rescaling))
    one_short = partial(costs, factor=rescaling_one_short)
    yield control(exhaustive(f"The bound for one vertex fewer, {where}", cases, one_short))


def second_moment_of_average(family: Family, *, n: Any, lam: Any, colorings: Any, prior: Any = None) -> Any:
    """E P² + ((K^K / K!)² E p_c² − E P²) / L, for the rescaled average over L uniform colorings."""
    plain = verify.second_moment(family, n=n, lam=lam, prior=prior)
    of_one = verify.second_moment(family, n=n, lam=lam, prior=prior, colored=True) * rescaling(family.vertices) ** 2
    return plain + (of_one - plain) / colorings
