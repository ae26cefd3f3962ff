"""How many copies, pairs of copies and shapes there are."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import reduce
from itertools import product
from math import lcm
from operator import add
from typing import Any

import numpy as np
from sympy import Expr

from estimators.core.limits import afford_steps
from estimators.families import Family, as_family, walk

from . import chains, layered
from .algebra import FallingSum, Ring, horner
from .matchings import blocks, sorts_of_pair
from .overlaps import Weight, vertices
from .rooms import Room, is_one_size
from .routes import second_moments
from .setting import dimension
from .shape import affordable_summands, comparable

Free = tuple[str | None, ...]  # the sorts of some free vertices

_ROUTES = ("auto", "closed", "subsets", "shapes")

# Rough costs, for refusing a job at once.
_MICROSECONDS_TO_COUNT = 1  # one shape, in an array
_MICROSECONDS_A_STEP = 2  # of the sum over the vertices that coincide
_EDGES_A_MICROSECOND = 50  # the integers grow with the edges, and so many add a microsecond to a step


def size(family: Family, n: Any = None) -> Expr:
    """The number of copies in [n], with the roots fixed.

    Parameters
    ----------
    family : Family
        The polynomial P.
    n : int, sympy.Expr or dict, optional
        The number of vertices, or {sort: number}. By default the symbol n, or one such as n_row for each sort.

    Returns
    -------
    sympy.Expr
        The exact number. Weights do not enter it.

    Examples
    --------
    >>> from estimators import cycle
    >>> size(cycle(4))
    n*(n - 3)*(n - 2)*(n - 1)/8
    """
    if is_one_size([as_family(family)], n):
        return _count(dict(family.densities()), dimension(n, family.roots) - family.roots)
    room = Room([family], n)
    if family.root_sorts is None:
        return _count(dict(family.densities()), room.of_all)
    copies: dict[Free, Fraction] = defaultdict(Fraction)
    for template, _ in family.templates:
        copies[template.sorts[template.roots :]] += Fraction(1, template.automorphisms)
    return room.total(copies)


def shape_counts(family: Family, other: Family | None = None) -> dict[tuple[int, int], int]:
    """How many shapes have k shared edges and r shared free vertices.

    A walk or a tensor family of width 1 has no symmetry, so its shapes are counted from its closed form, in about
    length^3 steps. Those of any other family are listed, which serves up to about 9 free vertices.

    Parameters
    ----------
    family : Family
        The polynomial P.
    other : Family, optional
        The family of the second copy; by default the same. It must agree in order, in roots and in being ordered.

    Returns
    -------
    dict
        {(k, r): the number of shapes}, without the zeros.

    Examples
    --------
    >>> shape_counts(walk(3))
    {(0, 0): 1, (0, 1): 2, (1, 1): 2, (1, 2): 1, (3, 2): 1}
    """
    other = comparable(family, other)
    are_plain = not family.unusual and not other.unusual
    lengths = [chains.lengths(side) for side in (family, other)] if are_plain and family.roots else [None]
    counts: Counter[tuple[int, int]] = Counter()
    if all(lengths) or (are_plain and layered.applies(family, other)):
        if all(lengths):  # shapes do not depend on the weights
            family, other = (reduce(add, map(walk, side or ())) for side in lengths)
        for key, by_size in _densities(family, other, route="auto").items():
            counts[key] = int(sum(by_size.values()))
    else:
        firsts, seconds = affordable_summands(family, other, _MICROSECONDS_TO_COUNT)
        for block in (block for first in firsts for second in seconds for block in blocks(first, second)):
            for k, classes in enumerate(np.bincount(block.shared_edges).tolist()):
                counts[k, block.shared_vertices] += classes
    return dict(sorted((+counts).items()))


def pair_counts(
    family: Family, n: Any = None, other: Family | None = None, *, route: str = "auto"
) -> dict[tuple[int, int], Expr]:
    """How many ordered pairs of copies in [n] have k shared edges and r shared free vertices.

    For plain families it reaches as far as the second moment does, since no shape is listed. For any others it reaches
    as far as `shape_counts`. Shared edges are counted as in `Shape`.

    Parameters
    ----------
    family : Family
        The polynomial P.
    n : int, sympy.Expr or dict, optional
        The number of vertices, or {sort: number}. By default the symbol n, or one such as n_row for each sort.
    other : Family, optional
        The family of the second copy; by default the same. It must agree in order, in roots and in being ordered.
    route : {"auto", "closed", "subsets", "shapes"}
        How the pairs of copies are classed. All give the same value, and "shapes" serves any family.

    Returns
    -------
    dict
        {(k, r): the number of pairs}, without the zeros. Each pair counts as the product of its weights.

    Examples
    --------
    >>> pair_counts(walk(2))
    {(0, 0): (n - 3)*(n - 2), (2, 1): n - 2}
    """
    other = comparable(family, other)
    if route not in _ROUTES:
        raise ValueError(f"route must be one of {', '.join(_ROUTES)}, not {route!r}")
    if trait := family.unusual or other.unusual:
        if route not in ("auto", "shapes"):
            raise ValueError(f"the route {route!r} needs plain families, but one has {trait}: use route='auto'")
        room = Room([family, other], n)
        counts = {key: room.total(by_sorts) for key, by_sorts in _listed_pairs(family, other).items()}
    else:
        others = dimension(n, family.roots) - family.roots if is_one_size([family], n) else Room([family], n).of_all
        counts = {key: _count(by_size, others) for key, by_size in _densities(family, other, route).items()}
    return {key: count for key, count in sorted(counts.items()) if count != 0}


def _listed_pairs(family: Family, other: Family) -> dict[tuple[int, int], dict[Free, Any]]:
    """For each (k, r), the coefficient of the placements of some free vertices in the number of pairs."""
    pairs: dict[tuple[int, int], dict[Free, Any]] = defaultdict(lambda: defaultdict(int))
    for first, second in product(*affordable_summands(family, other, _MICROSECONDS_TO_COUNT)):
        weight = first.weight * second.weight * Fraction(1, first.automorphisms * second.automorphisms)
        for block in blocks(first, second):
            sorts = sorts_of_pair(first, second, block.places[0].tolist())  # a block's classes have as many of each
            free = tuple(sorted(sorts[family.roots :], key=str))
            for k in np.unique(block.shared_edges).tolist():
                pairs[k, block.shared_vertices][free] += weight * int(block.matchings[block.shared_edges == k].sum())
    return pairs


def _densities(family: Family, other: Family, route: str) -> dict[tuple[int, int], dict[int, Weight]]:
    """For each (k, r), the coefficient of (n - roots)_V in the number of pairs.

    The census counts a pair with k shared edges once for each set S of them, so C(k, m) times at |S| = m.
    Inclusion-exclusion undoes that.
    """
    merged: dict[tuple[int, ...], Weight] = defaultdict(int)
    for term, weight in second_moments(family, other, route, signs=True).items():
        merged[term.noise, vertices(term.inner), vertices(term.left), vertices(term.right), sum(term.sizes)] += weight
    most = max(family.degree, other.degree)
    each_step = _MICROSECONDS_A_STEP + most / _EDGES_A_MICROSECOND
    afford_steps(f"counting the pairs of {family}", len(merged) * family.vertices * each_step, "use a shorter one")
    at_least: dict[tuple[int, int], list[Weight]] = defaultdict(lambda: [0] * (most + 1))
    for (m, inner, left, right, both), weight in merged.items():
        ways = 1  # C(left, j) C(right, j) j!, for j of the vertices outside S to coincide
        for j in range(min(left, right) + 1):
            V = inner + left + right - j
            at_least[both - V, V][m] += weight * ways
            ways = ways * ((left - j) * (right - j)) // (j + 1)
    densities: dict[tuple[int, int], dict[int, Weight]] = defaultdict(dict)
    for (r, V), counts in at_least.items():
        for low in range(most):  # substitute t - 1 for t in the sum of counts[m] t^m
            for m in range(most - 1, low - 1, -1):
                counts[m] -= counts[m + 1]
        for k, count in enumerate(counts):
            if count:
                densities[k, r][V] = count
    return densities


def _count(densities: dict[int, Any], others: Expr) -> Expr:
    """The sum of densities[V] (others)_V."""
    scale = lcm(*(Fraction(c).denominator for c in densities.values()))
    terms = {V: int(c * scale) for V, c in densities.items()}
    if others.is_number:
        terms = {0: horner(terms, int(others))}
    return Ring(capacity=1).expression(FallingSum(terms, scale), others)
