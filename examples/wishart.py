"""Four-cycles in a table of m samples from N(0, I + beta v v' / d), where v holds d signs.

spikecheck verify --claims examples/wishart.py
"""

from collections.abc import Iterator

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import claim, control, proof, sampled_mean, symbolic

SQUARE = est.cycle(4)  # in a table, it has two rows and two columns
M, D = sympy.symbols("m d", integer=True, positive=True)
BETA = sympy.Symbol("beta", positive=True)
SIZES = {"row": M, "column": D}


def squares(m: sympy.Expr | int, d: sympy.Expr | int) -> sympy.Expr:
    """The number of four-cycles, C(m, 2) C(d, 2)."""
    return sympy.S(m * (m - 1) * d * (d - 1)) / 4


@claim("wishart-mean", title="The mean of the four-cycles")
def mean(rng: np.random.Generator, m: int = 8, d: int = 5, beta: int = 4) -> Iterator[object]:
    r"""The sum over four-cycles has the mean $\binom{m}{2} \binom{d}{2} \beta^2 / d^2$."""
    exact = verify.mean(SQUARE, n=SIZES, model=est.Wishart(BETA))
    yield symbolic("The mean", exact, squares(M, D) * BETA**2 / D**2)
    yield control(symbolic("The spike scaled by the number of rows", exact, squares(M, D) * BETA**2 / M**2))
    model, sizes = est.Wishart(beta), {"row": m, "column": d}
    yield sampled_mean(
        "The mean of sampled tables",
        lambda count: est.evaluate(SQUARE, model.sample(sizes, rng, size=count)[0], sorts=sizes),
        exact=squares(m, d) * beta**2 / d**2,
        variance=verify.variance(SQUARE, n=sizes, model=model),
        wrong=2 * squares(m, d) * beta**2 / d**2,
        variant="Each cycle counted in both directions",
    )


@claim("wishart-variance", title="A weak spike barely raises the variance", depends=["wishart-mean"])
def variance() -> Iterator[object]:
    r"""For $m \le d$ and $\beta \le 1$, the variance is at most $1 + 14 / d$ times that under pure noise."""
    planted, null = (verify.variance(SQUARE, n=SIZES, model=est.Wishart(beta)) for beta in (BETA, 0))
    yield symbolic("Under pure noise", null, squares(M, D))
    hypotheses = [M >= 2, D >= M, BETA <= 1]
    yield proof(
        "The bound",
        verify.prove(planted <= (1 + 14 / D) * null, where=hypotheses),
        scope="for all 2 ≤ m ≤ d and 0 < β ≤ 1",
        covers="whole",
        wrong=verify.prove(planted <= (1 + 13 / D) * null, where=hypotheses),
        variant="13 in place of 14",
    )
