"""Triangles in a block model of bounded mean degree.

spikecheck verify --claims examples/sparse_block_model.py
"""

from collections.abc import Iterator

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import claim, control, proof, sampled_mean, symbolic

TRIANGLE = est.cycle(3)
N = sympy.Symbol("n", integer=True)  # a model's parameters may depend on the symbol of this name
A, B = sympy.symbols("a b", positive=True)


def two_blocks(a: sympy.Expr | int, b: sympy.Expr | int) -> est.Model:
    """An edge has the chance a/n within a block, and b/n between the two."""
    return est.BlockModel([[a / N, b / N], [b / N, a / N]])


def triangles(n: sympy.Expr | int, a: sympy.Expr | int, b: sympy.Expr | int) -> sympy.Expr:
    """C(n, 3) ((a + b)^3 + (a - b)^3) / (2n)^3."""
    return sympy.binomial(n, 3) * ((a + b) ** 3 + (a - b) ** 3) / (2 * n) ** 3


@claim("blocks-mean", title="Blocks add triangles")
def mean(rng: np.random.Generator, n: int = 12, a: int = 7, b: int = 1) -> Iterator[object]:
    r"""The mean number of triangles is $\binom{n}{3} ((a + b)^3 + (a - b)^3) / (2n)^3$."""
    exact, degree = verify.mean(TRIANGLE, n=N, model=two_blocks(A, B)), (A + B) / 2
    yield symbolic("The mean", exact, triangles(N, A, B))
    yield control(symbolic("The same mean degree without blocks", exact, triangles(N, degree, degree)))
    yield sampled_mean(
        "The mean of sampled graphs",
        lambda count: est.evaluate(TRIANGLE, two_blocks(a, b).sample(n, rng, size=count)[0]),
        exact=triangles(n, a, b),
        variance=verify.variance(TRIANGLE, n=n, model=two_blocks(a, b)),
        wrong=triangles(N, degree, degree).subs({N: n, A: a, B: b}),
        variant="The same mean degree without blocks",
    )


@claim("blocks-poisson", title="The variance is nearly that of a Poisson law", depends=["blocks-mean"])
def poisson() -> Iterator[object]:
    r"""For $b \le a \le n$, the variance of the number of triangles exceeds its mean by at most $a^5 / (2n)$."""
    model, hypotheses = two_blocks(A, B), [N >= 3, A >= B, N >= A]
    excess = verify.variance(TRIANGLE, n=N, model=model) - verify.mean(TRIANGLE, n=N, model=model)
    yield proof(
        "The bound",
        verify.prove(excess <= A**5 / (2 * N), where=hypotheses),
        scope="for all n ≥ 3 and 0 < b ≤ a ≤ n",
        covers="whole",
        wrong=verify.prove(excess <= A**5 / (4 * N), where=hypotheses),
        variant="Half the bound",
    )
