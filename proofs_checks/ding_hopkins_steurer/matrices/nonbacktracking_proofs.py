"""Appendix A.6: proofs of what Algorithm 3 computes, and of what that costs."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
import sympy
from sympy import And, Eq, Implies, Min, Or

from verify import Process, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.matrices.walk_algorithms import algorithm_3, corrected_memory, printed_memory
from .walk_proofs import one_if

# A walk stands at its vertex number t, with a memory of `size` colors. Two of its vertices, a < b, are marked.
# `place` is where the memory holds the color of a, from 1 for the latest, and is 0 if it does not.
ell, k, a, b, t, size, place, compared = sympy.symbols("ell k a b t size place compared", integer=True)


@cache
def through_the_matrices(memory: Callable[[Any, Any], Any]) -> Process:
    """H, then M, then N. `compared` turns 1 once a condition asks that a and b differ in color."""
    kept = memory(ell, k)
    after_h = {t: 1, size: 1, place: one_if(Eq(a, 0)), compared: one_if(Eq(b, 1))}

    # M: c(u) is not in S; T is c(u) and then the first colors of S; c(v) is not in T.
    enters, stays = Eq(a, t), And(place >= 1, place <= kept)
    in_t = sympy.Piecewise((1, enters), (place + 1, stays), (0, True))
    by_m = Or(Eq(compared, 1), And(Eq(b, t), place >= 1), And(Eq(b, t + 1), Or(enters, stays)))
    m = Step({t: t + 1, size: 1 + Min(size, kept), place: in_t, compared: one_if(by_m)}, when=t < ell - 1)

    # N: c(u) is not the last of S; c(v) is neither c(u) nor among the first k − 1 of S.
    is_recent = Or(Eq(a, t), And(place >= 1, place <= k - 1))
    by_n = Or(Eq(compared, 1), And(Eq(b, t), Eq(place, size)), And(Eq(b, t + 1), is_recent))
    n = Step({t: t + 1, compared: one_if(by_n)}, when=Eq(t, ell - 1))

    return Process(after_h, [m, n], [ell, k, a, b], where=[k >= 1, k < ell, a >= 0, a < b, b <= ell])


def compares_within_k_steps(memory: Callable[[Any, Any], Any]) -> Proof:
    """The memory never outgrows k and is full at N, and a and b are compared just if they lie within k steps."""
    at_the_end = Implies(Eq(t, ell), And(Eq(size, k), Eq(compared, one_if(b - a <= k))))
    held_at = sympy.Piecewise((t - a, And(t - a >= 1, t - a <= k)), (0, True))
    so_far = [t >= 1, Eq(size, Min(t, k)), Eq(compared, one_if(b <= t, b - a <= k)), Or(t >= ell, Eq(place, held_at))]
    return through_the_matrices(memory).prove([size <= k, at_the_end], invariant=so_far)


def matrices_compare_as_the_process(length: int, k_steps: int) -> Iterator[Comparison]:
    """Color a path so that just two vertices are alike. The literal matrices drop it if the process compares them."""
    path = np.eye(length + 1, k=1, dtype=int)
    for first, second in combinations(range(length + 1), 2):
        coloring = [first if v == second else v for v in range(length + 1)]
        parameters = {ell: length, k: k_steps, a: first, b: second}
        end = through_the_matrices(corrected_memory).run([{}] * (length - 1), parameters)
        yield equal(algorithm_3(path, length, k_steps, coloring).product()[0, length], 1 - end[compared])


def proof_of_fact_a_9() -> Iterator[object]:
    """Fact A.9 as corrected, by induction along the walk."""
    yield proof(
        "The three matrices keep a walk just if its colors differ within k steps",
        partial(compares_within_k_steps, corrected_memory),
        scope="""for all n, all lengths and all k < ℓ, with M as corrected. Trusted: an entry of the product sums
            χ_α(Y) over the walks that meet the matrices' conditions, since a walk determines its memories; and those
            conditions compare colors as the process says, which is tested on the literal matrices.""",
        covers="main",
        wrong=partial(compares_within_k_steps, printed_memory),
        variant="With M as printed",
    )
    sizes = [{"length": 2, "k_steps": 1}, {"length": 3, "k_steps": 2}, *grid(length=[4], k_steps=[1, 2])]
    yield exhaustive("The literal matrices compare the same vertices", sizes, matrices_compare_as_the_process)


def operations_are_bounded(operations: Callable[..., Any], cost: Callable[..., Any], factor: int, k: int) -> Proof:
    """However many of the n² pairs differ in color, the operations are at most factor · 4^k times the cost."""
    n, alike = sympy.Symbol("n", positive=True), sympy.Symbol("alike", nonnegative=True)
    unlike_pairs = n**2 / (1 + alike)
    return prove(operations(unlike_pairs, ell, k) <= factor * 4**k * cost(n, ell, k), where=ell > k)


def proof_of_the_cost(operations: Callable[..., Any], cost: Callable[..., Any]) -> Iterator[object]:
    """The count of operations in Theorem A.10, with an explicit constant."""
    yield proof(
        "The operations are at most 3 · 4^k n² ℓ^(k+1)",
        partial(operations_are_bounded, operations, cost, 3),
        cases=grid(k=[1, 2, 3]),
        scope="""for all n and all lengths ℓ > k, at k ≤ 3. The guarantee for the vector is not proved. Trusted: the
            formulas for the non-zero entries of H, M and N, which are tested on the literal matrices.""",
        wrong=partial(operations_are_bounded, operations, cost, 2),
        variant="With the limit 2 · 4^k as the constant",
    )
