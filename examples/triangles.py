"""Claims about a polynomial of your own: the signed count of triangles.

spikecheck verify --claims examples/triangles.py --out reports/triangles
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import sympy

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import Atlas, Comparison, Source, claim, control, equal, fuzz, limit, sampled_mean, symbolic

TRIANGLE = est.Family(nx.cycle_graph(3))
HALF_SPARSE = est.Sparse(Fraction(1, 2))
N, LAM = sympy.symbols("n lam")

NOTES = Source(
    "Notes on the signed count of triangles",
    parts=["Moments", "Detection"],
    not_covered=[
        "The law of the count: only its first two moments are checked.",
        "Longer cycles, which detect a weaker signal.",
    ],
    atlas=Atlas(pairs={"Pairs of triangles": TRIANGLE}, templates={"The triangle": TRIANGLE}),
)


def triangle_mean(n: sympy.Expr | int, lam: sympy.Expr | Fraction) -> sympy.Expr:
    """C(n, 3) lam^3."""
    return sympy.binomial(n, 3) * lam**3


def sampled_counts(count: int, *, n: int, lam: Fraction, rng: np.random.Generator) -> np.ndarray:
    """The polynomial on `count` matrices with a sparse spike and Pareto noise."""
    Y, _ = est.spiked_tensor(
        n, order=2, lam=float(lam), noise="pareto(2.1)", prior=HALF_SPARSE, symmetric=True, rng=rng, size=count
    )
    return est.evaluate(TRIANGLE, Y)


@claim("triangle-mean", title="The mean of the triangle count", source=NOTES, full={"n": 12})
def mean(rng: np.random.Generator, n: int = 6, lam: Fraction = Fraction(1, 2)) -> Iterator[object]:
    r"""For a sparse spike of any density, the count has mean $\binom{n}{3} \lambda^3$."""
    exact = verify.mean(TRIANGLE, n=N, lam=LAM, prior=HALF_SPARSE)
    yield symbolic("The mean", exact, triangle_mean(N, LAM))
    yield control(symbolic("Each triangle counted in both directions", exact, 2 * triangle_mean(N, LAM)))
    yield sampled_mean(
        "The mean under Pareto noise",
        partial(sampled_counts, n=n, lam=lam, rng=rng),
        exact=triangle_mean(n, lam),
        variance=verify.variance(TRIANGLE, n=n, lam=lam, prior=HALF_SPARSE),
        wrong=2 * triangle_mean(n, lam),
        variant="Twice the mean",
    )


def has_the_universal_moment(noise: est.Noise, x: tuple[Fraction, ...]) -> Comparison:
    """E[P^2], summed over every outcome of the noise, is the symbolic layer's, which knows no noise."""
    summed = outcomes.second_moment(TRIANGLE, x=x, lam=1, noise=noise)
    return equal(summed, verify.second_moment(TRIANGLE, x=x, lam=1))


@claim("triangle-universality", title="Only two moments of the noise matter", source=NOTES)
def universality(rng: np.random.Generator, examples: int = 20) -> Iterator[object]:
    """The count's second moment is the same under all independent noise of mean 0 and variance 1."""
    fuzzed = partial(fuzz, check=has_the_universal_moment, rng=rng, examples=examples, x=strategies.spikes(4))
    yield fuzzed("Summed over every outcome", noise=strategies.noises(finite=True, atoms=2))
    yield control(fuzzed("Noise of another variance", noise=strategies.misscaled_laws()))


def signal_to_noise(n: int) -> sympy.Expr:
    """E[P]^2 / Var P in the block model, at lam = 2 / sqrt(n)."""
    model = {"n": n, "lam": 2 / sympy.sqrt(n), "model": "binary"}
    return verify.mean(TRIANGLE, **model) ** 2 / verify.variance(TRIANGLE, **model)


@claim(
    "triangle-power",
    title="Triangles in a block model",
    source=NOTES,
    part="Detection",
    asymptotic=True,
    depends=["triangle-mean"],
    main=True,
)
def power() -> Iterator[object]:
    r"""In a block model of density 1/2 with $\lambda = s/\sqrt{n}$, the squared mean over the variance tends to
    $s^6/6$."""
    sizes = [100**k for k in range(1, 7)]
    yield limit("At s = 2", signal_to_noise, sizes, to=Fraction(64, 6), within=1e-6)
    yield control(limit("The limit without the automorphisms", signal_to_noise, sizes, to=64, within=1e-6))
