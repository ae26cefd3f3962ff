"""The size and the mean of a family at order 3, for every length and width (Lemmas B.6, B.10 and B.14).

The printed sizes choose each level among all n vertices. Two things are proved: that they count those free choices
exactly, and that in all but a share m²/n of them the m vertices of a copy are distinct.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from math import prod
from typing import Any

import sympy
from sympy import Eq, binomial, factorial

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, equal

from . import levels
from .levels import Definition
from .setting import LAM

Formula = Callable[[Any, Any, Any], Any]  # of n, the length and the width, which may be symbols

N, LENGTH, WIDTH = sympy.symbols("n ell v", integer=True, positive=True)
HALF_WIDTH = sympy.Symbol("h", integer=True, nonnegative=True)  # an open family has the odd width 2h + 1
PLACED, IN_LEVEL, ROOTS, IS_NEW_LEVEL = sympy.symbols("m in_level roots is_new_level", integer=True)
FREE, KEPT = sympy.symbols("free kept", real=True)

SHORTEST = 2  # at length 1, two edges of a copy could coincide
SPIKE_MOMENTS = {1: sympy.Integer(0), 2: sympy.Integer(1)}  # E x and E x²


def slot_orders(definition: Definition, t: int) -> Any:
    """The ways to order the slots that level t has in one layer, where a vertex may fill two."""
    slots = definition.blocks[t] * definition.width
    return factorial(slots) / factorial(definition.slots_per_vertex(t)) ** definition.free[t]


def free_choices(definition: Definition, n: Any) -> Any:
    """The ways to choose each level among all n vertices, and to fill each layer with v edges in no order."""
    level_choices = prod(binomial(n, free) for free in definition.free)
    orders = [slot_orders(definition, s) * slot_orders(definition, t) for s, t in definition.joins]
    return level_choices * prod(each / factorial(definition.width) for each in orders)


def holds_at_every_length(formula: Callable[[Any], Any], listed: Callable[[int], Any], where: Any) -> Iterator[Proof]:
    """formula(ℓ) is the product that is `listed` over the levels and layers: at ℓ = 2, and with each period more."""
    shortest = listed(SHORTEST)
    period = listed(SHORTEST + 1) / shortest
    yield prove(Eq(formula(SHORTEST), shortest, evaluate=False), where)
    yield prove(Eq(formula(LENGTH + 1), formula(LENGTH) * period, evaluate=False), [*where, LENGTH >= SHORTEST])


@cache
def placing() -> Process:
    """The vertices of a copy are placed one by one: in `FREE` ways, and in `KEPT` / n that keep them distinct.

    A free choice avoids only the vertices of its own level, and a copy avoids all that are placed. The factor n clears
    the denominator of the bound.
    """
    counted = {FREE: FREE * (N - IN_LEVEL), KEPT: KEPT * (N - PLACED)}
    one_more_vertex = Step({PLACED: PLACED + 1, IN_LEVEL: IN_LEVEL + 1, **counted}, when=PLACED < N)
    new_level = Step({IN_LEVEL: 0}, when=Eq(IS_NEW_LEVEL, 1))
    start = {PLACED: ROOTS, IN_LEVEL: 0, FREE: 1, KEPT: N}
    return Process(start, [new_level, one_more_vertex], parameters=[N, ROOTS], where=ROOTS >= 0)


@cache
def most_choices_are_copies() -> tuple[Proof, ...]:
    """Once m vertices are placed, the share of the free choices that keep them distinct is from 1 − m²/n to 1."""
    bounds = (KEPT >= (N - PLACED**2) * FREE, KEPT <= N * FREE)
    always = [FREE >= 0, IN_LEVEL >= 0, IN_LEVEL <= PLACED]
    return tuple(placing().prove([bound, *always]) for bound in bounds)


def closed_size_proofs(printed: Formula) -> Iterator[Proof]:
    """1 − (3ℓv)²/n ≤ |S| / printed(n, ℓ, v) ≤ 1, for all ℓ ≥ 2, v ≥ 1 and n ≥ 3ℓv."""
    yield from holds_at_every_length(
        formula=lambda length: printed(N, length, WIDTH),
        listed=lambda length: free_choices(levels.detection(order=3, length=length, width=WIDTH), N),
        where=[N >= 2 * WIDTH],
    )
    yield from most_choices_are_copies()


def mean_of_one_copy(definition: Definition, lam: Any) -> Any:
    """E[χ_α x_i]. The noise has mean 0, so an edge gives λ and its vertices' x, and a vertex then gives E x^degree."""
    layers_beside = Counter(chain(*definition.joins))
    degrees = [layers_beside[t] * definition.slots_per_vertex(t) for t in range(len(definition.blocks))]
    of_vertices = prod(SPIKE_MOMENTS[degree] ** free for degree, free in zip(degrees, definition.free, strict=True))
    of_roots = prod(SPIKE_MOMENTS[layers_beside[t] + 1] for t in definition.rooted_ends)
    return prod(lam**definition.width for _ in definition.joins) * of_vertices * of_roots


def open_mean_proofs(printed: Formula, signal: Callable[[Any, Any], Any]) -> Iterator[Proof]:
    """1 − (3ℓv)²/n ≤ E[P_i x_i] / (signal(ℓ, v) printed(n, ℓ, v)) ≤ 1, for all ℓ ≥ 2, odd v, n ≥ 3ℓv and λ > 0."""
    v = 2 * HALF_WIDTH + 1
    row = partial(levels.recovery, 3, width=v)
    yield from holds_at_every_length(
        formula=lambda length: signal(length, v),
        listed=lambda length: mean_of_one_copy(row(length), LAM),
        where=[LAM > 0],
    )
    yield from holds_at_every_length(
        formula=lambda length: printed(N, length, v),
        listed=lambda length: free_choices(row(length), N),
        where=[2 * v <= N],
    )
    yield from most_choices_are_copies()


def share_of_copies(definition: Definition, n: int) -> Any:
    """The share at the end of the run that places the levels of a copy in turn."""
    choices = []
    for free in definition.free:
        choices += [{IS_NEW_LEVEL: 1}, *[{IS_NEW_LEVEL: 0}] * free]
    end = placing().run(choices, {N: n, ROOTS: definition.roots})
    return end[KEPT] / n / end[FREE]


def run_gives_the_size(length: int, width: int, n: int, *, build: Callable[..., Definition]) -> Comparison:
    """The free choices, times the share at the end of the run, are the copies as counted from listed layers."""
    definition = build(order=3, length=length, width=width)
    return equal(free_choices(definition, n) * share_of_copies(definition, n), definition.size(n))


CLOSED_SIZE_SCOPE = """for all ℓ ≥ 2, v ≥ 1 and n ≥ 3ℓv: the size over the printed one lies between 1 − (3ℓv)²/n and 1.
Trusted: that a copy is a choice of disjoint levels and of an order of the slots in each layer, and that each further
period brings the same factor. That count is tested against the size from listed layers."""
OPEN_MEAN_SCOPE = """for all ℓ ≥ 2, odd v, n ≥ 3ℓv and λ > 0, and every spike and noise: the mean over the corrected
formula lies between 1 − (3ℓv)²/n and 1. Trusted: that a copy is a choice of disjoint levels and of an order of the
slots in each layer, that its mean factors over its edges and vertices, and that each further period brings the same
factors. Their product is tested against the size from listed layers and the exact mean."""
