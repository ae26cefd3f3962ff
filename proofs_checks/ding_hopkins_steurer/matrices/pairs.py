"""Section 2: pairs of walks, their moments and how they intersect."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import prod, sqrt
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st
from scipy import stats

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import bounded_mean, control, equal, exhaustive, fuzz, grid, sampled_mean

from ..support.matrices.setting import HEAVY, SEARCH, matrix_claim
from ..support.matrices.spikes import uneven
from ..support.matrices.trials import matrices
from ..support.matrices.walks import Walk, edges, from_edges, intersection, pair_classes, pairs


def displayed(alpha: Walk, beta: Walk, x: Any, lam: Any, *, ends: bool = True, power: int = 2) -> Any:
    """The paper's formula for E[chi_alpha chi_beta]. The keywords give wrong variants."""
    shared, differing = set(edges(alpha)) & set(edges(beta)), set(edges(alpha)) ^ set(edges(beta))
    degrees = Counter(v for edge in differing for v in edge if ends or v not in (alpha[0], alpha[-1]))
    return (
        lam ** (2 * len(edges(alpha)) - 2 * len(shared))
        * prod(x[u] ** degree for u, degree in degrees.items() if degree in (2, 4))
        * prod(1 + lam**power * x[u] ** 2 * x[v] ** 2 for u, v in shared)
    )


def classes(lengths: Any) -> list[dict[str, Any]]:
    return [
        {"length": length, "alpha": alpha, "beta": beta} for length in lengths for alpha, beta in pair_classes(length)
    ]


@matrix_claim(
    "pair-moment",
    title="The moment of a pair of walks",
    location="Section 2, the display before Lemma 2.4 and equation (2)",
    statement=r"""If $\alpha$ and $\beta$ share $k$ edges, and $D_m$ is the set of vertices of degree $m$ in their
        symmetric difference, then $$E[\chi_\alpha \chi_\beta] = \lambda^{2\ell - 2k} \prod_{u \in D_2} x_u^2 \prod_{u
        \in D_4} x_u^4 \prod_{(u,v) \in \alpha \cap \beta} (1 + \lambda^2 x_u^2 x_v^2).$$ The sum over all pairs is
        $E P_{ij}^2$.""",
    hypotheses=r"""The noise is independent, with mean 0 and variance 1. $D_2$ holds $i$ or $j$ whenever the walks part
        there.""",
    finite_form=r"""An identity in $x$ and $\lambda$ on every shape, and the exact sum over every outcome of fuzzed
        noise. The sampled laws are checked to be the standardized ones.""",
    depends=("equation-1",),
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4, 5), "examples": 1000},
    most={"n": 12, "length": 7, "examples": 5000},
)
def pair_moment(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (1, 2, 3, 4), examples: int = 50
) -> Iterator[object]:
    def identity(length: int, alpha: Walk, beta: Walk, **variant: Any) -> object:
        x, lam = sympy.symbols(f"x:{2 * length}"), sympy.Symbol("lam")
        return equal(displayed(alpha, beta, x, lam, **variant), verify.pair_moment(edges(alpha), edges(beta), x, lam))

    yield exhaustive("The formula, on every shape", classes(length), identity, kind="symbolic")
    yield control(exhaustive("Leaving out the endpoints", classes([2]), partial(identity, ends=False), kind="symbolic"))

    def equation_2(n: int, length: int) -> Iterator[object]:
        x, lam, walk = uneven(n), Fraction(2, 3), est.walk(length)
        if length < n:
            total = sum(displayed(alpha, beta, x, lam) for alpha, beta in pairs(n, length))
            flat = sum(displayed(alpha, beta, [1] * n, lam) for alpha, beta in pairs(n, length))
            for route in ("shapes", "subsets", "closed"):
                yield equal(verify.second_moment(walk, x=x, lam=lam, at=(0, 1), route=route), total)
                yield equal(verify.second_moment(walk, n=n, lam=lam, route=route), flat)

    yield exhaustive(
        "Equation (2), pair by pair, against each route to the second moment", grid(n=n, length=length), equation_2
    )

    def over_outcomes(noise: Any, x: Any, pair: tuple[Walk, Walk]) -> object:
        exact = outcomes.pair_moment(*map(edges, pair), x=x, lam=Fraction(1, 2), noise=noise)
        return equal(displayed(*pair, x, Fraction(1, 2)), exact)

    any_pair = st.sampled_from([pair for steps in (1, 2, 3) for pair in pair_classes(steps)])
    under = partial(fuzz, check=over_outcomes, rng=rng, x=strategies.spikes(6), pair=any_pair)
    yield under("The formula, over every outcome of any noise", examples=examples, noise=strategies.noises(finite=True))
    yield control(under("Noise with a non-zero mean", examples=SEARCH, noise=strategies.biased_laws()))
    yield control(under("Noise of another variance", examples=SEARCH, noise=strategies.misscaled_laws()))
    yield control(under("Noise with dependent entries", examples=SEARCH, noise=strategies.dependent_noises()))

    # Edge-disjoint walks: their product is multilinear, so its variance exists under any law.
    alpha, beta, x = (0, 2, 1), (0, 3, 1), uneven(4)
    exact = displayed(alpha, beta, x, 2)

    def draw(noise: str, count: int) -> Any:
        return matrices(x, 2, noise, rng, count)[:, [0, 1, 0, 1], [2, 2, 3, 3]].prod(axis=1)

    for noise in HEAVY:
        yield sampled_mean(
            f"The sampled moment of two disjoint walks, under {noise}",
            partial(draw, noise),
            exact=exact,
            variance=displayed(alpha, alpha, x, 2) * displayed(beta, beta, x, 2) - exact**2,
            wrong=displayed(alpha, beta, x, 2, ends=False),
            variant="Leaving out the endpoints",
        )

    # A square has no variance under these laws, so their scale is tested through a quantile.
    laws = {
        "gaussian": stats.norm(),
        "student-t(2.5)": stats.t(2.5),
        "pareto(2.1)": stats.pareto(2.1),
        "log-normal": stats.lognorm(1),
    }
    for name, law in laws.items():
        decile = (law.ppf(0.1) - law.mean()) / law.std()
        yield bounded_mean(
            f"The lowest decile of {name} is that of the law with mean 0 and variance 1",
            est.spiked_matrix(20, 0, name, rng=rng, size=1000)[0][:, *np.triu_indices(20)] <= decile,
            exact=0.1,
            wrong=law.cdf(law.mean() + decile * law.std() / sqrt(1.2)),
            variant="Variance 1.2",
        )


@matrix_claim(
    "lemma-2.4",
    title="Shared vertices, edges and segments",
    location="Section 2; proof in appendix A.1",
    statement=r"""Let two self-avoiding walks from $i$ to $j$ share $k$ edges and $r$ inner vertices, $s$ of which lie
        on no shared edge, and let $p$ components of their intersection hold neither $i$ nor $j$. If the walks differ,
        then $p \le r - s - k$; if not, $p = s = 0$ and $r = k - 1$.""",
    hypotheses=r"Both walks have length $\ell$.",
    finite_form="""On every shape, segments that the walks run in opposite directions included. The inequality is always
        an equality, as the proof shows.""",
    full={"length": tuple(range(1, 8))},
    most={"length": 8},
)
def lemma_2_4(length: tuple[int, ...] = (1, 2, 3, 4, 5, 6)) -> Iterator[object]:
    def relation(length: int, alpha: Walk, beta: Walk, lonely: int = 1) -> object:
        shared = intersection(alpha, beta)
        if alpha == beta:
            return equal((shared.p, shared.s, shared.r, shared.k), (0, 0, length - 1, length))
        return equal(shared.p, shared.r - lonely * shared.s - shared.k)

    def all_listed(length: int) -> Iterator[object]:
        shapes = list(verify.shapes(est.walk(length)))
        found = [intersection(from_edges(shape.alpha), from_edges(shape.beta)) for shape in shapes]
        yield equal(Counter(found), Counter(intersection(*pair) for pair in pair_classes(length)))
        yield equal(
            [(one.k, one.r) for one in found], [(shape.shared_edges, shape.shared_vertices) for shape in shapes]
        )

    yield exhaustive("p = r − s − k, on every shape", classes(length), relation)
    yield exhaustive(
        "The symbolic layer lists these same shapes", grid(length=[k for k in length if k < 7]), all_listed
    )
    yield control(exhaustive("p = r − k", classes([4]), partial(relation, lonely=0)))
