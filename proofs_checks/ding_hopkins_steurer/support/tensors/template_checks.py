"""The catalog's templates, against the copies that a definition lists level by level."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import permutations
from math import perm

import numpy as np

import estimators as est
from verify.harness import Comparison, equal

from .families import Families
from .levels import Definition, Edge, layers
from .tensor_algorithms import small_integers

COUNTED_N = 101  # the sizes are formulas, so any n that holds a copy serves
RANDOM_COPIES = 3  # of each family


def random_edges(definition: Definition, rng: np.random.Generator) -> list[Edge]:
    """The edges of a random copy on the first placement, in a random order."""
    levels = definition.first_placement
    edges = []
    for s, t in definition.joins:
        edges += rng.choice(layers(levels[s], levels[t], definition.width)).tolist()
    return [tuple(edge) for edge in rng.permutation(edges).tolist()]


def templates_give_the_copies(
    order: int, length: int, width: int, *, build: Callable[..., Families], rng: np.random.Generator
) -> Iterator[Comparison]:
    """|S| = Σ (n − roots)_f / |Aut T| over the templates T, each of weight 1, and a random copy has one of them.

    The monomials of the copies are orthonormal under the null, so the variance of P is |S| too.
    """
    family, definition = build(order, length, width)
    size, others = definition.size(COUNTED_N), COUNTED_N - definition.roots
    weights = dict(family.templates)
    yield equal(sum(Fraction(perm(others, template.free), template.automorphisms) for template in weights), size)
    yield equal(set(weights.values()), {1})
    yield equal((family.size(COUNTED_N), family.null_variance(COUNTED_N)), (size, size))
    yield equal((family.vertices, family.degree), (definition.vertices, definition.degree))
    for _ in range(RANDOM_COPIES):
        copy = est.Family(random_edges(definition, rng), roots=range(definition.roots), ordered=True)
        ((template, weight),) = copy.templates
        yield equal(weights.get(template, 0), weight)


def symmetric_data_agree(
    order: int, length: int, width: int, *, build: Callable[..., Families], rng: np.random.Generator
) -> Comparison:
    """On a symmetric tensor, the unordered family `symmetrized` gives the sum over the listed ordered copies."""
    family, definition = build(order, length, width)
    asymmetric = small_integers(definition.vertices + 1, order, rng)
    Y = np.sum([asymmetric.transpose(axes) for axes in permutations(range(order))], axis=0)
    return equal(est.evaluate(family.symmetrized(), Y), definition.polynomial(Y)[()])


def templates_add_up(
    order: int, length: int, width: int, *, build: Callable[..., Families], rng: np.random.Generator
) -> Iterator[Comparison]:
    """The polynomials of the templates add up to P, and no copy has two: without one, only its own copies are lost."""
    family, definition = build(order, length, width)
    roots = range(definition.roots)
    first, *others = [est.Family(template.edges, roots=roots, ordered=True) for template, _ in family.templates]
    Y = small_integers(definition.vertices + 1, order, rng)
    yield equal(est.evaluate(sum(others, start=first), Y), definition.polynomial(Y)[()])
    rest, lost = family - first, first.size(COUNTED_N)
    yield equal((rest.size(COUNTED_N), rest.null_variance(COUNTED_N)), (definition.size(COUNTED_N) - lost,) * 2)
    yield equal(len(rest.templates), len(others))
