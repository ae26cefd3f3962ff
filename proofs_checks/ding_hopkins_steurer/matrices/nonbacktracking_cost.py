"""Appendix A.6: what the estimator of Algorithm 3 costs, and that it recovers."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import partial
from math import log, perm
from typing import Any

import numpy as np

from verify.harness import Comparison, Note, at_most, control, equal, exhaustive, grid, mean_above
from verify.trials import method

from ..support.matrices.draws import overlaps_of
from ..support.matrices.setting import NOT_BY_CHANCE, SIZES, long_enough, matrix_claim, need
from ..support.matrices.walk_algorithms import algorithm_3

# Walks of length 5 under a dozen colorings suffice at n = 60 and snr 3: their mean overlap is about 0.9.
ALGORITHM_3 = method("colorful-nonbacktracking", length=5, k=2, colorings=12)
RECOVERED = 0.3


def nonzeros_of_m(class_sizes: Collection[Any], length: int, k: int) -> Any:
    """The ordered pairs of vertices that differ in color, times Σ_(s < k) (ℓ − 1)_s + (ℓ − 1)_(k−1) (ℓ − k + 1).

    The second factor counts the memories S. They avoid the first color, and the second wherever T keeps them, which
    is everywhere but in the last place of a full one.
    """
    pairs = sum(class_sizes) ** 2 - sum(size**2 for size in class_sizes)
    short_memories = sum(perm(length - 1, s) for s in range(k))
    full_memories = perm(length - 1, k - 1) * (length - k + 1)
    return pairs * (short_memories + full_memories)


def nonzeros_are_counted(vertices: int, length: int, k: int) -> Iterator[Comparison]:
    """The literal M has that many non-zero entries, and each of H, M and N at most n² (ℓ + 1)^k."""
    n = vertices
    c = [v % (length + 1) for v in range(n)]
    chain = algorithm_3(np.ones((n, n), dtype=int), length, k, c)
    yield equal(np.count_nonzero(chain.M), nonzeros_of_m(Counter(c).values(), length, k))
    for matrix in (chain.H, chain.M, chain.N):
        yield at_most(np.count_nonzero(matrix), n**2 * (length + 1) ** k)


def stated_cost(n: int, k: int) -> float:
    """n² (2 + log₂ n)^(k + 1), which stands for O(n² log^(k+1) n)."""
    return n**2 * (2 + log(n, 2)) ** (k + 1)


def cost_with_a_logarithm_fewer(n: int, k: int) -> float:
    """n² (2 + log₂ n)^k, which is wrong."""
    return n**2 * (2 + log(n, 2)) ** k


def product_costs_at_most(n: int, k: int, *, cost: Callable[[int, int], float] = stated_cost) -> Comparison:
    """At δ = 1, with color classes of equal size, ℓ products of M with a vector take at most `cost` multiplications."""
    length = long_enough(n, snr=2)
    class_sizes = [Fraction(n, length + 1)] * (length + 1)
    multiplications = length * nonzeros_of_m(class_sizes, length, k)
    return at_most(float(multiplications), cost(n, k))


@matrix_claim(
    "theorem-A.10",
    title="The cost of the non-backtracking estimator",
    location="Appendix A.6",
    statement=r"""A random unit vector in the span of the top $\delta^{-O(1)}$ eigenvectors of Algorithm 3's matrix can
        be sampled in time $O(n^2 \log^{k+1}(n) \, \delta^{-O(1)})$. If the matrix has correlation $\delta$ with
        $x x^\top$, the vector has squared cosine $\delta^{O(1)}$ with $x$.""",
    hypotheses=r"""$\ell = O(\log_{1 + \delta} n)$, $\delta = \Omega(1)$ and $k = O(1)$; Algorithm 3 as corrected in
        Fact A.9.""",
    finite_form=r"""Operations are counted, not timed. $H$, $M$ and $N$ each have at most $n^2 (\ell + 1)^k$ non-zero
        entries, so one product with a vector takes at most $n^2 (\ell + 1)^{k + 1}$ multiplications. Recovery is
        sampled under heavy tails.""",
    depends=("fact-A.9", "chunk-probability", "theorem-1.6"),
    asymptotic=True,
    full={"n": 200, "trials": 60},
    most={"n": 800, "trials": 1000},
)
def theorem_a_10(rng: np.random.Generator, n: int = 60, trials: int = 30) -> Iterator[object]:
    need("n", n, least=60)
    small = grid(vertices=[4, 6], length=[3, 4], k=[1, 2])
    yield exhaustive("The non-zero entries of the literal matrices", small, nonzeros_are_counted)
    yield exhaustive(
        "One product costs at most n^2 (2 + log2 n)^(k+1), at δ = 1",
        grid(n=SIZES, k=[1, 2, 3]),
        product_costs_at_most,
        kind="limit",
    )
    too_cheap = partial(product_costs_at_most, cost=cost_with_a_logarithm_fewer)
    yield control(exhaustive("One logarithm fewer", grid(n=SIZES, k=[2]), too_cheap, kind="limit"))

    walks = partial(overlaps_of, ALGORITHM_3, n=n, noise="example-A.6(0.25)", trials=trials, rng=rng)
    yield mean_above("Algorithm 3 recovers at snr 3, under Example A.6", walks(snr=3), RECOVERED)
    yield control(mean_above("With no signal", walks(snr=0), NOT_BY_CHANCE))
    yield Note(
        r"""The stated time leaves room for only $\delta^{-O(1)}$ products with a vector, fewer than the $\log n$ that
        the power method needs in general. They suffice for the correlation: for a Gaussian $g$, already
        $E \langle P g, x \rangle^2 \ge \delta^2 \|x\|^2 \, E \|P g\|^2$. The theorem assumes that correlation; the
        paper does not prove it for these walks."""
    )
