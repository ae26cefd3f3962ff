"""Claims about a polynomial that the paper does not have: the signed count of triangles.

spikecheck verify --claims examples/triangles.py --out reports/triangles
"""

from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import sympy

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import claim, control, equal, fuzz, limit, sampled_mean, symbolic

TRIANGLE = est.Family(nx.cycle_graph(3))
N, LAM = sympy.symbols("n lam")


@claim("triangle-mean", title="The mean of the triangle count", full={"n": 12})
def mean(rng: np.random.Generator, n: int = 6, lam: Fraction = Fraction(1, 2)) -> Iterator[object]:
    r"""For a sparse spike of any density, the count has mean $\binom{n}{3} \lambda^3$."""
    prior = est.Sparse(Fraction(1, 2))
    exact = verify.mean(TRIANGLE, n=N, lam=LAM, prior=prior)
    yield symbolic("The mean", exact, sympy.binomial(N, 3) * LAM**3)
    yield control(symbolic("Each triangle counted in both directions", exact, 2 * sympy.binomial(N, 3) * LAM**3))

    def draw(count: int) -> np.ndarray:
        Y, _ = est.spiked_tensor(n, 2, float(lam), "pareto(2.1)", prior, symmetric=True, rng=rng, size=count)
        return est.evaluate(TRIANGLE, Y)

    value, variance = exact.subs({N: n, LAM: lam}), verify.variance(TRIANGLE, n=n, lam=lam, prior=prior)
    yield sampled_mean(
        "The mean under Pareto noise", draw, exact=value, variance=variance, wrong=2 * value, variant="Twice the mean"
    )


@claim("triangle-universality", title="Only two moments of the noise matter")
def universality(rng: np.random.Generator, examples: int = 20) -> Iterator[object]:
    """The count's second moment is the same under all independent noise of mean 0 and variance 1."""

    def agrees(noise: est.Noise, x: tuple[Fraction, ...]) -> object:
        summed = outcomes.second_moment(TRIANGLE, x=x, lam=1, noise=noise)
        return equal(summed, verify.second_moment(TRIANGLE, x=x, lam=1))

    options = {"rng": rng, "examples": examples, "x": strategies.spikes(4)}
    yield fuzz("Summed over every outcome", agrees, noise=strategies.noises(finite=True, atoms=2), **options)
    yield control(fuzz("Noise of another variance", agrees, noise=strategies.misscaled_laws(), **options))


@claim("triangle-power", title="Triangles in a block model", asymptotic=True, depends=["triangle-mean"], main=True)
def power() -> Iterator[object]:
    r"""In a block model of density 1/2 with $\lambda = s/\sqrt{n}$, the squared mean over the variance tends to
    $s^6/6$."""

    def ratio(n: int) -> sympy.Expr:
        options = {"n": n, "lam": 2 / sympy.sqrt(n), "model": "binary"}
        return verify.mean(TRIANGLE, **options) ** 2 / verify.variance(TRIANGLE, **options)

    sizes = [100**k for k in range(1, 7)]
    yield limit("At s = 2", ratio, sizes, to=Fraction(64, 6), within=1e-6)
    yield control(limit("The limit without the automorphisms", ratio, sizes, to=64, within=1e-6))
