"""Signed triangles in a random graph with a planted clique.

spikecheck verify --claims examples/planted_clique.py
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import claim, control, proof, sampled_mean, symbolic

TRIANGLE = est.cycle(3)
N, RHO = sympy.Symbol("n", integer=True), sympy.Symbol("rho", positive=True)


def signs(rho: sympy.Expr | Fraction) -> est.Model:
    """Each vertex joins the clique with the chance rho. An edge is +1, and its absence is -1."""
    half = Fraction(1, 2)
    return est.PlantedSubgraph(rho, p=half).centered(half, scale=half)


@claim("clique-mean", title="Only the clique's triangles count on average")
def mean(rng: np.random.Generator, n: int = 8, rho: Fraction = Fraction(1, 2)) -> Iterator[object]:
    r"""The signed count of triangles has the mean $\binom{n}{3} \rho^3$."""
    exact = verify.mean(TRIANGLE, n=N, model=signs(RHO))
    yield symbolic("The mean", exact, sympy.binomial(N, 3) * RHO**3)
    yield control(symbolic("A factor rho for each end of each edge", exact, sympy.binomial(N, 3) * RHO**6))
    yield sampled_mean(
        "The mean of sampled graphs",
        lambda count: est.evaluate(TRIANGLE, signs(rho).sample(n, rng, size=count)[0]),
        exact=sympy.binomial(n, 3) * rho**3,
        variance=verify.variance(TRIANGLE, n=n, model=signs(rho)),
        wrong=sympy.binomial(n, 3) * rho**6,
        variant="A factor rho for each end of each edge",
    )


@claim("clique-variance", title="The variance of the signed triangles", depends=["clique-mean"])
def variance() -> Iterator[object]:
    r"""The variance is at most $\binom{n}{3} (1 + 3 n \rho^4 + 3 n^2 \rho^5 / 2)$. So it is small beside the squared
    mean once the clique has many more than $\sqrt{n}$ vertices."""
    exact = verify.variance(TRIANGLE, n=N, model=signs(RHO))
    triples, hypotheses = N * (N - 1) * (N - 2) / 6, [N >= 3, RHO <= 1]
    sharing_an_edge, sharing_a_vertex = 3 * N * RHO**4, 3 * N**2 * RHO**5 / 2
    yield proof(
        "The bound",
        verify.prove(exact <= triples * (1 + sharing_an_edge + sharing_a_vertex), where=hypotheses),
        scope="for all n ≥ 3 and 0 < ρ ≤ 1",
        covers="whole",
        wrong=verify.prove(exact <= triples * (1 + sharing_an_edge), where=hypotheses),
        variant="Triangles that share one vertex taken as independent",
    )
