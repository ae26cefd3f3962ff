"""Σ (E χ_α)² is at least γ to the number of edges, at every order, length and width (Lemmas B.9 and C.6).

A level of m vertices is chosen in (unused)_m / m! ways, and its slots are ordered in m! ways for each of the two layers
beside it. A layer's v edges have no order, and each gives λ² to (E χ_α)². So a level with the layer after it gives
(unused)_m λ^(2v) m! / v!, which is taken here vertex by vertex.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import sympy

import verify
from verify import Process, Step
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.tensors.families import closed_families
from ..support.tensors.moment_checks import GENERIC_LAM

N, WIDTH = sympy.symbols("n v", integer=True, positive=True)
LAM = sympy.Symbol("lambda", positive=True)
PLACED, IN_LEVEL = sympy.symbols("placed j", integer=True, nonnegative=True)
IS_NEW_LEVEL = sympy.Symbol("is_new_level", integer=True)
SUM, BOUND = sympy.symbols("total bound", nonnegative=True)

HALF = sympy.Rational(1, 2)  # of the vertices are still unused, at the least
MORE_THAN_HALF = sympy.Rational(3, 4)
TESTED_N = 101  # more than twice the vertices of each tested copy


@cache
def building(share: Any) -> Process:
    """`SUM` takes each vertex's exact factor. `BOUND` takes share · n, times λ² for a level's first v, and else v."""
    unused, position = N - PLACED, IN_LEVEL + 1
    placed = {PLACED: PLACED + 1, IN_LEVEL: position}
    has_room = 2 * PLACED <= N
    steps = [
        Step({IN_LEVEL: 0}, when=sympy.Eq(IS_NEW_LEVEL, 1)),
        Step({**placed, SUM: SUM * unused * LAM**2, BOUND: BOUND * share * N * LAM**2}, [has_room, position <= WIDTH]),
        Step({**placed, SUM: SUM * unused * position, BOUND: BOUND * share * N * WIDTH}, [has_room, position > WIDTH]),
    ]
    return Process({PLACED: 0, IN_LEVEL: 0, SUM: 1, BOUND: 1}, steps, parameters=[N, WIDTH, LAM])


@cache
def sum_is_at_least_the_bound(share: Any) -> Proof:
    """After any number of levels, of any sizes."""
    return building(share).prove(SUM >= BOUND)


def run_gives_both_sides(order: int, length: int, width: int) -> Iterator[Comparison]:
    """The run of a ring ends at Σ (E χ_α)², and at γ^edges, where γ² = (n/2)^p v^(p − 2) λ⁴."""
    family, definition = closed_families(order, length, width)
    choices = []
    for free in definition.free:
        choices += [{IS_NEW_LEVEL: 1}, *[{IS_NEW_LEVEL: 0}] * free]
    end = building(HALF).run(choices, {N: TESTED_N, WIDTH: width, LAM: GENERIC_LAM})
    mean_of_a_copy = verify.mean(family, n=TESTED_N, lam=GENERIC_LAM) / verify.size(family, TESTED_N)
    yield equal(end[SUM], definition.size(TESTED_N) * mean_of_a_copy**2)
    squared_gamma = (HALF * TESTED_N) ** order * width ** (order - 2) * GENERIC_LAM**4
    yield equal(end[BOUND] ** 2, squared_gamma**definition.degree)


TRUSTED = """Trusted: that a copy has mean λ^(edges), and is a choice of disjoint levels and of an order of the slots
in each layer. Both sides are tested against the exact mean and the size from listed layers."""
AT_ORDER_3 = """for all ℓ ≥ 2, v ≥ 1, λ > 0 and n ≥ 6ℓv, and every spike and noise: the sum is at least
(n³vλ⁴/8)^(ℓv), which exceeds γ^(2ℓv)."""
AT_EVEN_ORDERS = """for all even p, ℓ ≥ 3, v ≥ 1, λ > 0 and n ≥ pℓv, and every spike and noise: the sum is at least
γ^(ℓv), for any constant cₚ ≤ 2^(−p/2) in γ. The paper asks for a small enough one."""


def divergence_proof(scope: str, *, shapes: Iterable[Mapping[str, int]]) -> Iterator[object]:
    """The proof, its control, and the test of its encoding on these rings."""
    yield proof(
        "The sum is at least γ to the number of edges",
        partial(sum_is_at_least_the_bound, HALF),
        scope=f"{scope} {TRUSTED}",
        covers="whole",
        wrong=partial(sum_is_at_least_the_bound, MORE_THAN_HALF),
        variant="Each vertex gives 3n/4 in place of n/2",
    )
    yield exhaustive("The run of a ring gives both sides", shapes, run_gives_both_sides)


def diverges_at_order_3() -> Iterator[object]:
    """Lemma B.9."""
    return divergence_proof(AT_ORDER_3, shapes=grid(order=[3], length=[2, 3], width=[1, 2, 3]))


def diverges_at_even_orders() -> Iterator[object]:
    """Lemma C.6."""
    shapes = [*grid(order=[2, 4], length=[3, 4], width=[1, 2]), *grid(order=[6], length=[3], width=[1])]
    return divergence_proof(AT_EVEN_ORDERS, shapes=shapes)
