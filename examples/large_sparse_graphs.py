"""Centered cycles in block models with 100,000 nodes, counted exactly in each sample.

spikecheck verify --claims examples/large_sparse_graphs.py
"""

from collections.abc import Iterator

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import claim, control, sampled_mean, symbolic

SQUARE = est.cycle(4)


def two_blocks(n: int, a: int, b: int) -> est.Model:
    """An edge has the chance a/n within a block, and b/n between the two."""
    inside, between = sympy.Rational(a, n), sympy.Rational(b, n)
    return est.BlockModel([[inside, between], [between, inside]])


def centered_squares(n: int, a: int, b: int) -> sympy.Expr:
    """3 C(n, 4) ((a - b) / 2n)^4."""
    return 3 * sympy.binomial(n, 4) * sympy.Rational(a - b, 2 * n) ** 4


@claim("centered-squares", title="Centered squares see the blocks")
def mean(rng: np.random.Generator, n: int = 100_000, a: int = 7, b: int = 0) -> Iterator[object]:
    r"""With $p = (a + b) / 2n$, the 4-cycles of $A - p$ have the mean $3 \binom{n}{4} ((a - b) / 2n)^4$."""
    model, p = two_blocks(n, a, b), (a + b) / (2 * n)
    centered = model.centered(sympy.Rational(a + b, 2 * n))

    def draw(count: int) -> np.ndarray:
        graphs = (model.sample(n, rng, sparse=True)[0] for _ in range(count))
        return np.array([est.evaluate(SQUARE, est.SparsePlusRankOne(A, np.ones(n), -p)) for A in graphs])

    exact = verify.mean(SQUARE, n=n, model=centered)
    yield symbolic("The mean", exact, centered_squares(n, a, b))
    yield control(symbolic("No blocks", exact, 0))
    yield sampled_mean(
        "The mean of sampled graphs",
        draw,
        exact=exact,
        variance=verify.variance(SQUARE, n=n, model=centered),
        wrong=0,
        variant="No blocks",
    )
