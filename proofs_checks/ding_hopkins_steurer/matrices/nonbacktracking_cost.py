"""Appendix A.6: what the estimator of Algorithm 3 costs."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import isqrt, log, prod
from typing import Any

import numpy as np

from verify.harness import (
    Comparison,
    Evidence,
    Note,
    Reading,
    at_most,
    control,
    equal,
    exhaustive,
    grid,
    limit,
)

from ..support.matrices.setting import matrix_claim, need
from ..support.matrices.walk_algorithms import algorithm_3
from .nonbacktracking_proofs import proof_of_the_cost
from .nonbacktracking_recovery import PRODUCTS, colorings_needed, exact_guarantees, recovers

DELTA = 2  # so that n = 3^ℓ
LENGTHS = (16, 64, 256, 1024)  # squares, and even, so that √ℓ and √n are whole numbers


def falling(top: Any, factors: int) -> Any:
    """(top)_factors = top (top − 1) ⋯, where the top may be a symbol."""
    return prod(top - i for i in range(factors))


def unlike_pairs(n: int, length: int) -> Fraction:
    """n (n − n / (ℓ + 1)): the ordered pairs of vertices that differ in color, if the classes are of equal size."""
    return n * (n - Fraction(n, length + 1))


def nonzeros_of_h(pairs: Any, length: Any, k: int) -> Any:
    """One for each of those pairs."""
    return pairs


def nonzeros_of_m(pairs: Any, length: Any, k: int) -> Any:
    """Those pairs, times Σ_(s < k) (ℓ − 1)_s + (ℓ − 1)_(k−1) (ℓ − k + 1).

    The second factor counts the memories S. They avoid the first color, and the second wherever T keeps them, which
    is everywhere but in the last place of a full one.
    """
    short_memories = sum(falling(length - 1, s) for s in range(k))
    full_memories = falling(length - 1, k - 1) * (length - k + 1)
    return pairs * (short_memories + full_memories)


def nonzeros_of_n(pairs: Any, length: Any, k: int) -> Any:
    """Those pairs, times (ℓ)_(k−1) (ℓ − k + 2) − (ℓ − 1)_(k−1).

    The memory is full, and avoids the second color but in its last place. Those that end in the first color go.
    """
    return pairs * (falling(length, k - 1) * (length - k + 2) - falling(length - 1, k - 1))


def operations(pairs: Any, length: Any, k: int) -> Any:
    """For each of C colorings: write the entries of H, M and N, and take two products with H M^(ℓ−2) N."""
    H, M, N = (nonzeros(pairs, length, k) for nonzeros in (nonzeros_of_h, nonzeros_of_m, nonzeros_of_n))
    building = H + M + N
    one_product = H + (length - 2) * M + N
    return colorings_needed(k) * (building + PRODUCTS * one_product)


def operations_are_counted(class_size: int, length: int, k: int) -> Iterator[Comparison]:
    """The formulas count the non-zero entries of the literal matrices, and those that the whole run touches."""
    n = class_size * (length + 1)
    c = [v % (length + 1) for v in range(n)]
    pairs = unlike_pairs(n, length)
    chain = algorithm_3(np.ones((n, n), dtype=int), length, k, c)
    H, M, N = map(np.count_nonzero, (chain.H, chain.M, chain.N))
    yield equal(H, nonzeros_of_h(pairs, length, k))
    yield equal(M, nonzeros_of_m(pairs, length, k))
    yield equal(N, nonzeros_of_n(pairs, length, k))
    factors = [H, *[M] * (length - 2), N]
    one_coloring = [H, M, N, *factors * PRODUCTS]
    yield equal(sum(one_coloring * colorings_needed(k)), operations(pairs, length, k))


def stated_cost(n: Any, log_n: Any, k: int) -> Any:
    """n² (log n)^(k + 1), with the logarithm to the base 1 + δ."""
    return n**2 * log_n ** (k + 1)


def half_a_logarithm_fewer(n: int, log_n: int, k: int) -> Any:
    """n² (log n)^(k + 1/2), which is too little."""
    return Fraction(stated_cost(n, log_n, k), isqrt(log_n))


def half_a_logarithm_more(n: int, log_n: int, k: int) -> Any:
    """n² (log n)^(k + 3/2), which is more than is needed."""
    return stated_cost(n, log_n, k) * isqrt(log_n)


def smaller_power_of_n(n: int, log_n: int, k: int) -> Any:
    """n^(3/2) (log n)^(k + 1), which is too little."""
    return Fraction(stated_cost(n, log_n, k), isqrt(n))


def operations_over_cost(length: int, *, k: int, cost: Callable[[int, int, int], Any]) -> Fraction:
    """At n = (1 + δ)^ℓ, with ℓ + 1 color classes of equal size, the operations over the cost."""
    n = (1 + DELTA) ** length
    return operations(unlike_pairs(n, length), length, k) / cost(n, length, k)


def costs(title: str, k: int, cost: Callable[[int, int, int], Any]) -> Evidence:
    """The operations over the cost tend to 2 · 4^k."""
    constant = 2 * 4**k
    ratio = partial(operations_over_cost, k=k, cost=cost)
    return limit(title, ratio, LENGTHS, to=constant, within=constant / 100, name="log n").with_sides(
        "the work over the claimed cost", "the claimed limit"
    )


def base_costs_a_power_of_delta(delta: float) -> Comparison:
    """log_(1 + δ) n ≤ (log₂ n) / δ for δ ≤ 1, so the base of the logarithm costs δ^(−k−1)."""
    return at_most(1 / log(1 + delta, 2), 1 / delta)


def running_time() -> Iterator[Evidence]:
    """All the colorings and all the products take (2 · 4^k + o(1)) n² (log n)^(k + 1) operations."""
    small = [*grid(class_size=[1, 2], length=[3, 4], k=[1, 2]), {"class_size": 1, "length": 4, "k": 3}]
    yield exhaustive("The operations of a whole run, on the literal matrices", small, operations_are_counted)
    for k in (1, 2, 3):
        yield costs(f"At k = {k}, the operations over n² (log n)^(k+1)", k, stated_cost)
    yield control(costs("Over n² (log n)^(k+1/2)", k=2, cost=half_a_logarithm_fewer))
    yield control(costs("Over n² (log n)^(k+3/2)", k=2, cost=half_a_logarithm_more))
    yield control(costs("Over n^(3/2) (log n)^(k+1)", k=2, cost=smaller_power_of_n))
    deltas = grid(delta=[0.001, 0.1, 0.5, 1])
    yield exhaustive("The base 1 + δ of the logarithm costs a power of δ", deltas, base_costs_a_power_of_delta)


READINGS = (
    Reading(
        printed=r"The number $C$ of colorings is left open.",
        read_as=r"$C = \exp(O(k))$, a constant. The checks take $4^k$.",
        because=r"The proof's total has that factor, and a coloring keeps a path with probability $\exp(-O(k))$.",
    ),
    Reading(
        printed=r"The vector lies in the span of the top $\delta^{-O(1)}$ eigenvectors.",
        read_as="Up to a small constant share of its squared norm, and with eigenvalues ordered by magnitude.",
        because=r"""The proof uses the power method, which gives just that. Two products leave a share of at most
            $\delta^{-4} / r$ outside $r$ eigenvectors, so no further logarithm is needed.""",
    ),
)


CORRELATION_IS_ASSUMED = Note(
    """The theorem assumes the correlation. The paper proves it for self-avoiding walks and not for these, as it says
    itself in sections 1.2 and 4."""
)


@matrix_claim(
    "theorem-A.10",
    title="The cost of the non-backtracking estimator",
    location="Appendix A.6",
    statement=r"""A random unit vector in the span of the top $\delta^{-O(1)}$ eigenvectors of Algorithm 3's matrix can
        be sampled in time $O(n^2 \log^{k+1}(n) \delta^{-O(1)})$. If the matrix has correlation $\delta$ with
        $x x^\top$, that vector has $\langle \xi, x \rangle^2 = \delta^{O(1)} n$.""",
    hypotheses=r"$\ell = O(\log_{1 + \delta} n)$, $\delta = \Omega(1)$ and $k = O(1)$.",
    finite_form=r"""The vector is $P^2 g$ for a Gaussian $g$, and its squared cosine with $x$ is at least $\delta^4$
        as a ratio of means. Operations are counted, not timed: writing $H$, $M$ and $N$ for each of $4^k$ colorings,
        and both products, take $(2 \cdot 4^k + o(1)) n^2 \ell^{k + 1}$ of them. The same run is sampled.""",
    depends=("fact-A.9", "chunk-probability", "theorem-1.6"),
    asymptotic=True,
    full={"n": 200, "trials": 60},
    most={"n": 800, "trials": 1000},
)
def theorem_a_10(rng: np.random.Generator, n: int = 60, trials: int = 30) -> Iterator[object]:
    need("n", n, least=60)
    yield proof_of_the_cost(operations, stated_cost)
    yield running_time()
    yield exact_guarantees(rng)
    yield recovers(n=n, trials=trials, rng=rng)
    yield READINGS
    yield CORRELATION_IS_ASSUMED
