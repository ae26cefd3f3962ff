"""Section 2: the mean moment of a class of pairs of walks. A class is a shape, and its ends are i = 0 and j = 1."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
    limit,
    sampled_mean,
)

from ..support.matrices.draws import matrices
from ..support.matrices.setting import SIZES, matrix_claim, strength
from ..support.matrices.spikes import (
    Spike,
    dimension,
    for_spike,
    largest_square,
    leading,
    peaked,
    root_pairs,
    spiky,
    uneven,
)
from ..support.matrices.walks import LONGEST_IN_PAIRS, Walk, class_members, from_edges, shared_edges
from .pairs import DISJOINT, Moment, displayed_moment, mean_square_if_disjoint, unshared_factor

Bound = Callable[[verify.Shape, Spike, Fraction], Fraction]


@cache
def every_shape(length: int) -> tuple[verify.Shape, ...]:
    """The classes of Definition 2.6, for walks of this length."""
    return tuple(verify.shapes(est.walk(length)))


def shapes(length: int, n: int) -> list[verify.Shape]:
    """The classes of pairs of walks that fit in n vertices."""
    return [shape for shape in every_shape(length) if shape.vertices <= n]


def disjoint_shape() -> verify.Shape:
    """The class of two walks of length 2 that share no edge."""
    return next(shape for shape in every_shape(2) if shape.shared_edges == 0)


def printed_bound(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """B = λ^(2ℓ − 2k) ‖x‖∞^(2 max(r − k, 0)) (1 + λ² ‖x‖∞²)^k."""
    length, k, r = len(shape.alpha), shape.shared_edges, shape.shared_vertices
    largest = largest_square(x)
    return lam ** (2 * length - 2 * k) * largest ** max(r - k, 0) * (1 + lam**2 * largest) ** k


def bound_without_ends(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """(n / (n − 2))^(2ℓ − 2) B, which is wrong: the first factor stands for the printed 1 + n^(−Ω(1))."""
    n, length = dimension(x), len(shape.alpha)
    return Fraction(n, n - 2) ** (2 * length - 2) * printed_bound(shape, x, lam)


def corrected_bound(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """max(1, xᵢ²) max(1, xⱼ²) (n / (n − 2))^(2ℓ − 2) B."""
    x_i, x_j = leading(x, 2)
    return max(1, x_i**2) * max(1, x_j**2) * bound_without_ends(shape, x, lam)


def means_are_bounded(x: Spike, *, lam: Fraction, length: int, bound: Bound = corrected_bound) -> Iterator[Comparison]:
    """Over each class from i to j, the mean of E[χ_α χ_β] is at most the bound."""
    for shape in shapes(length, dimension(x)):
        yield at_most(shape.moment(x=x, at=(0, 1), lam=lam), bound(shape, x, lam))


def bounded_at_large_ends(n: int, length: int, *, snr: Fraction) -> Iterator[Comparison]:
    """The corrected bound holds for xᵢ = xⱼ = n^(1/4)."""
    return means_are_bounded(peaked(n), lam=strength(n, snr), length=length)


def bounded_on_average(n: int, length: int, *, snr: Fraction) -> Iterator[Comparison]:
    """Averaged over i and j too, each class's mean is at most B, for a spike with two entries of n^(1/4)."""
    x, lam = peaked(n), strength(n, snr)
    for shape in shapes(length, n):
        average = sum(share * shape.moment(x=x, at=ends, lam=lam) for ends, share in root_pairs(x))
        yield at_most(average, printed_bound(shape, x, lam))


def excess(n: int, *, snr: Fraction) -> Any:
    """The mean over B, for disjoint walks of length 2 and xᵢ = xⱼ = n^(1/4)."""
    shape, x, lam = disjoint_shape(), peaked(n), strength(n, snr)
    return shape.moment(x=x, at=(0, 1), lam=lam) / printed_bound(shape, x, lam)


def excess_over_n(n: int, *, snr: Fraction) -> Any:
    """That excess over xᵢ² xⱼ² = n."""
    return excess(n, snr=snr) / n


def ends_erratum(length: Sequence[int], snr: Fraction) -> Erratum:
    """The bound lacks a factor for the ends i and j."""
    return erratum(
        "statement",
        "substantive",
        printed=r"For any class of pairs from $i$ to $j$, the mean is at most $(1 + n^{-\Omega(1)}) B$.",
        corrected=r"""It needs the factor $\max(1, x_i^2) \max(1, x_j^2)$, since the ends are not averaged over. Two
            disjoint walks have mean moment about $\lambda^{2\ell} x_i^2 x_j^2$, and $B = \lambda^{2\ell}$.""",
        effect=r"""They stand. The proof of Lemma 2.1 inherits the gap in its bound on each $E P_{ij}^2$, but uses only
            the sum over $i$ and $j$, and on that average the printed bound holds.""",
        refutation=limit(
            "The mean over the printed bound, for disjoint walks of length 2 and xᵢ = xⱼ = n^(1/4)",
            partial(excess, snr=snr),
            SIZES,
            to=1,
            within=1,
        ),
        repair=exhaustive(
            "The corrected bound on every shape, for xᵢ = xⱼ = n^(1/4)",
            grid(n=[4**4, 20**4, 100**4, 1000**4], length=length),
            partial(bounded_at_large_ends, snr=snr),
            kind="limit",
        ),
    )


def products_in_a_random_place(count: int, *, x: Sequence[int], lam: Fraction, rng: np.random.Generator) -> Array:
    """`count` draws of χ_α χ_β under Pareto noise, for the walks i-u-j and i-v-j with random distinct u and v."""
    Y = matrices(count, x=x, lam=lam, noise="pareto(2.1)", rng=rng)
    inner = np.arange(2, len(x))
    shuffled = inner[rng.random((len(inner), count)).argsort(axis=0)]  # a column for each draw
    u, v = shuffled[:2]
    draw = np.arange(count)
    return Y[draw, 0, u] * Y[draw, 0, v] * Y[draw, 1, u] * Y[draw, 1, v]


def sampled_class_mean(title: str, rng: np.random.Generator) -> list[Evidence]:
    """Draws of χ_α χ_β over the class of disjoint walks, at n = 16 and λ = 2, have the exact mean, and not B."""
    n, lam = 16, Fraction(2)
    shape, x = disjoint_shape(), leading(spiky(n, height=2), n)
    exact = shape.moment(x=x, at=(0, 1), lam=lam)
    mean_squares = [mean_square_if_disjoint(alpha, beta, x, lam) for alpha, beta in class_members(*DISJOINT, n)]
    return sampled_mean(
        title,
        partial(products_in_a_random_place, x=x, lam=lam, rng=rng),
        exact=exact,
        variance=sum(mean_squares) / len(mean_squares) - exact**2,
        wrong=printed_bound(shape, x, lam),
        variant="The printed bound",
    )


def moment_in_the_proof(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """λ^(2ℓ − 2k) ∏_(D₂) x_u² ∏_(D₄) x_u⁴ ∏_(α ∩ β) (1 + λ x_u² x_v²): as printed, with λ for λ²."""
    shared = prod(1 + lam * x[u] ** 2 * x[v] ** 2 for u, v in shared_edges(alpha, beta))
    return unshared_factor(alpha, beta, x, lam) * shared


def gives_the_class_means(n: int, length: int, *, moment: Moment) -> Iterator[Comparison]:
    """The formula's mean over the members of each class, and their number, are those of the symbolic layer."""
    x, lam = uneven(n), Fraction(1, 2)
    for shape in shapes(length, n):
        members = list(class_members(from_edges(shape.alpha), from_edges(shape.beta), n))
        mean = sum(moment(alpha, beta, x, lam) for alpha, beta in members) / len(members)
        yield equal(mean, shape.moment(x=x, at=(0, 1), lam=lam))
        yield equal(len(members), shape.count(n))


def shared_edge_erratum(n: Sequence[int], length: Sequence[int]) -> Erratum:
    """The proof has λ for λ² on a shared edge."""
    return erratum(
        "proof",
        "typo",
        printed=r"""A shared edge brings $1 + \lambda x_u^2 x_v^2$, and the last display ends in
            $(1 + \lambda \|x\|_\infty^2)^\ell$.""",
        corrected=r"""Both have $\lambda^2$, as in the statement. The exponent may have been lost in extracting the
            text.""",
        effect="None.",
        refutation=exhaustive(
            "At λ = 1/2, the printed moment against the true one",
            grid(n=[2], length=[1]),
            partial(gives_the_class_means, moment=moment_in_the_proof),
        ),
        repair=exhaustive(
            "The class means, member by member",
            grid(n=n, length=[steps for steps in length if steps <= LONGEST_IN_PAIRS]),
            partial(gives_the_class_means, moment=displayed_moment),
        ),
    )


@matrix_claim(
    "lemma-2.7",
    title="The mean moment of a class of pairs",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over a class of pairs from $i$ to $j$ that share $k$ edges and $r$ inner vertices, the mean of
        $E[\chi_\alpha \chi_\beta]$ is at most $1 + n^{-\Omega(1)}$ times
        $$B = \lambda^{2\ell - 2k} \|x\|_\infty^{2 \max(r - k, 0)} (1 + \lambda^2 \|x\|_\infty^2)^k.$$""",
    hypotheses=r"Those of Lemma 2.1, with $\lambda = O(n^{-1/2})$.",
    finite_form=r"""For each $i$ and $j$, the mean is at most
        $(n / (n - 2))^{2\ell - 2} \max(1, x_i^2) \max(1, x_j^2) B$. Averaged over $i$ and $j$ too, it is at most
        $B$.""",
    depends=("pair-moment", "lemma-2.2", "lemma-2.4", "lemma-2.5"),
    asymptotic=True,
    full={"n": (6, 7, 8), "length": (1, 2, 3, 4, 5), "examples": 200},
    most={"n": 30, "length": 6, "snr": 10_000, "examples": 5000},
)
def lemma_2_7(
    rng: np.random.Generator,
    n: tuple[int, ...] = (6,),
    length: tuple[int, ...] = (1, 2, 3),
    snr: Fraction = Fraction(3, 2),
    examples: int = 15,
) -> Iterator[object]:
    yield ends_erratum(length, snr)
    yield limit(
        "The excess over the printed bound is about n", partial(excess_over_n, snr=snr), SIZES, to=1, within=1e-3
    )
    yield exhaustive(
        "The printed bound, on average over i and j",
        grid(n=[4**4, 50**4, 1000**4], length=length),
        partial(bounded_on_average, snr=snr),
        kind="limit",
    )

    corrected = partial(means_are_bounded, lam=Fraction(1, 2), length=3, bound=corrected_bound)
    yield fuzz("The corrected bound, for any spike", corrected, rng=rng, examples=examples, x=strategies.spikes(6))
    without_ends = partial(means_are_bounded, lam=Fraction(1, 8), length=2, bound=bound_without_ends)
    yield control(exhaustive("No factor for the ends", grid(n=[64]), for_spike(partial(spiky, height=2), without_ends)))

    yield sampled_class_mean("The sampled class mean of disjoint walks, for xᵢ = xⱼ = 2 under Pareto noise", rng)
    yield shared_edge_erratum(n, length)
