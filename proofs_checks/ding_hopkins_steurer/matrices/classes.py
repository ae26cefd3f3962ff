"""Section 2: the mean moment of a class of pairs of walks. A class is a shape, and its ends are i = 0 and j = 1."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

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

from ..support import notation
from ..support.matrices.draws import matrices, under
from ..support.matrices.setting import SCALED_NOISES, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import (
    Spike,
    dimension,
    flat,
    for_spike,
    largest_square,
    leading,
    mean_of_squares,
    peaked,
    root_pairs,
    spiky,
    uneven,
    without,
)
from ..support.matrices.walks import class_members, pair_cases
from .class_means import (
    OTHER_CLASSES,
    classes_sum_to_the_moment,
    disjoint_shape,
    every_shape,
    shapes,
    shared_edge_erratum,
)
from .class_proofs import proved_for_sparse_spikes
from .pairs import DISJOINT, mean_square_if_disjoint

Bound = Callable[[verify.Shape, Spike, Fraction], Fraction]


def fours_and_zeros(n: int) -> dict[int, int]:
    """A spike whose entries are 4 or 0, if 16 divides n."""
    return spiky(n, height=4, peaks=n // 16)


UNEVEN_SPIKES = {"two entries of n^(1/4)": peaked, "fours and zeros": fours_and_zeros}


def bound_for(*, length: int, k: int, r: int, largest: Any, lam: Fraction) -> Fraction:
    """B = λ^(2ℓ − 2k) ‖x‖∞^(2(r − k)) (1 + λ² ‖x‖∞²)^k if r ≥ k, and the last factor alone if r + 1 = k = ℓ."""
    shared = (1 + lam**2 * largest) ** k
    if r < k:
        return shared
    return lam ** (2 * length - 2 * k) * largest ** (r - k) * shared


def printed_bound(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """B, for this class."""
    k, r = shape.shared_edges, shape.shared_vertices
    return bound_for(length=len(shape.alpha), k=k, r=r, largest=largest_square(x), lam=lam)


def one_more_lam(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """λ B, which is wrong."""
    return lam * printed_bound(shape, x, lam)


def one_peak_less(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """B with ‖x‖∞^(2(r − k) − 2) where r > k, which is wrong."""
    B = printed_bound(shape, x, lam)
    return B / largest_square(x) if shape.shared_vertices > shape.shared_edges else B


def flat_shared_edges(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """B with (1 + λ²)^k as its last factor, which is wrong."""
    return printed_bound(shape, x, lam) * ((1 + lam**2) / (1 + lam**2 * largest_square(x))) ** shape.shared_edges


def one_shared_edge_less(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """B with (1 + λ² ‖x‖∞²)^(k − 1) as its last factor where k > 0, which is wrong."""
    B = printed_bound(shape, x, lam)
    return B / (1 + lam**2 * largest_square(x)) if shape.shared_edges > 0 else B


def slack(n: Any, length: int) -> Any:
    """(n / (n − 2))^(2ℓ − 2), which stands for the printed 1 + n^(−Ω(1))."""
    return (1 + Fraction(2) / (n - 2)) ** (2 * length - 2)


def bound_for_one_end(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """The corrected bound without its factor for j, which is wrong."""
    _, x_j = leading(x, 2)
    return corrected_bound(shape, x, lam) / max(1, x_j**2)


def corrected_bound(shape: verify.Shape, x: Spike, lam: Fraction) -> Fraction:
    """max(1, xᵢ²) max(1, xⱼ²) (n / (n − 2))^(2ℓ − 2) B."""
    x_i, x_j = leading(x, 2)
    return max(1, x_i**2) * max(1, x_j**2) * slack(dimension(x), len(shape.alpha)) * printed_bound(shape, x, lam)


def means_are_bounded(x: Spike, *, lam: Fraction, length: int, bound: Bound = corrected_bound) -> Iterator[Comparison]:
    """Over each class from i to j, the mean of E[χ_α χ_β] is at most the bound."""
    for shape in shapes(length, dimension(x)):
        yield at_most(shape.moment(x=x, at=(0, 1), lam=lam), bound(shape, x, lam))


def bounded_at_large_ends(n: int, length: int, *, snr: Fraction) -> Iterator[Comparison]:
    """The corrected bound holds for xᵢ = xⱼ = n^(1/4)."""
    return means_are_bounded(peaked(n), lam=strength(n, snr), length=length)


def bounded_on_average(
    n: int, length: int, spike: str, *, snr: Fraction, bound: Bound = printed_bound
) -> Iterator[Comparison]:
    """Averaged over i and j too, each class's mean is at most the bound."""
    x, lam = UNEVEN_SPIKES[spike](n), strength(n, snr)
    for shape in shapes(length, n):
        average = sum(share * shape.moment(x=x, at=ends, lam=lam) for ends, share in root_pairs(x))
        yield at_most(average, bound(shape, x, lam))


def near_misses() -> Iterator[Evidence]:
    """Each factor of B is needed even on average or for a flat spike, and so is each end's in the corrected bound."""
    cases = list(grid(n=[20**4], length=[4], spike=["fours and zeros"]))
    on_average = partial(bounded_on_average, snr=Fraction(3, 2))
    rejected = exhaustive("One more power of λ", cases, partial(on_average, bound=one_more_lam))
    yield control(rejected.with_sides("a class's mean moment", "the bound"))
    rejected = exhaustive("One power of ‖x‖∞² less", cases, partial(on_average, bound=one_peak_less))
    yield control(rejected.with_sides("a class's mean moment", "the bound"))
    rejected = exhaustive("1 + λ² for a shared edge", cases, partial(on_average, bound=flat_shared_edges))
    yield control(rejected.with_sides("a class's mean moment", "the bound"))
    lower_power = partial(means_are_bounded, lam=Fraction(1, 8), length=3, bound=one_shared_edge_less)
    yield control(exhaustive("The exponent k − 1 of 1 + λ² ‖x‖∞²", grid(n=[64]), for_spike(flat, lower_power)))
    one_end = partial(means_are_bounded, lam=Fraction(1, 8), length=2, bound=bound_for_one_end)
    yield control(exhaustive("A factor for one end only", grid(n=[64]), for_spike(partial(spiky, height=2), one_end)))


def bounds_are_attained(length: int) -> Iterator[Comparison]:
    """For a flat spike every class has mean B. But for its slack, disjoint walks attain the corrected bound too."""
    n, lam = 2 * length + 3, Fraction(2, 7)
    for shape in shapes(length, n):
        yield equal(shape.moment(x=flat(n), lam=lam), printed_bound(shape, flat(n), lam))
    if length > 1:
        disjoint = disjoint_shape(length)
        for x in (flat(n), {3: 1, 2: 1, 1: n - 2}):
            yield equal(slack(n, length) * disjoint.moment(x=x, lam=lam), corrected_bound(disjoint, x, lam))


def share_of_bound(n: int) -> Any:
    """The mean over B, for walks of length 4 that share two vertices and no edge, in a spike of fours and zeros.

    It nears xᵢ² xⱼ² = 4⁴, so the factor ‖x‖∞^(2(r − k)) is attained.
    """
    shape = next(shape for shape in every_shape(4) if (shape.shared_edges, shape.shared_vertices) == (0, 2))
    x, lam = fours_and_zeros(n), strength(n, 1)
    return shape.moment(x=x, lam=lam) / printed_bound(shape, x, lam)


def disjoint_mean(x: Spike, lam: Fraction, length: int) -> Fraction:
    """λ^(2ℓ) xᵢ² xⱼ² S, the mean of disjoint walks, where S is Lemma 2.2's mean of 2ℓ − 2 squares."""
    x_i, x_j = leading(x, 2)
    S = mean_of_squares(without(x, 2), 2 * length - 2)
    return lam ** (2 * length) * x_i**2 * x_j**2 * S


def is_the_disjoint_mean(length: int) -> Comparison:
    """That is the symbolic layer's mean of the class."""
    x, lam = uneven(2 * length + 1), Fraction(2, 7)
    return equal(disjoint_mean(x, lam, length), disjoint_shape(length).moment(x=x, lam=lam))


def excess(n: int, *, snr: Fraction) -> Fraction:
    """The mean over B, for disjoint walks of length ⌈log n / log snr⌉ and xᵢ = xⱼ = n^(1/4)."""
    x, lam, length = peaked(n), strength(n, snr), long_enough(n, snr)
    return disjoint_mean(x, lam, length) / bound_for(length=length, k=0, r=0, largest=largest_square(x), lam=lam)


def excess_over_n(n: int, *, snr: Fraction) -> Fraction:
    """That excess over xᵢ² xⱼ² = n."""
    return excess(n, snr=snr) / n


def ends_erratum(length: Sequence[int], snr: Fraction) -> Erratum:
    """The bound lacks a factor for the ends i and j."""
    return erratum(
        "statement",
        "typo",
        printed=r"The bound is stated for each class of pairs between fixed ends $i$ and $j$.",
        corrected=r"""It needs the factor $\max(1, x_i^2) \max(1, x_j^2)$, since the ends are not averaged over. Two
            disjoint walks have mean moment about $\lambda^{2\ell} x_i^2 x_j^2$, where the bound is $\lambda^{2\ell}$.
            For a spike of signs the lemma is right as printed.""",
        effect=r"""The main theorems stand, by the same argument. The proof of Lemma 2.1 inherits the factor in its
            bound on each $E P_{ij}^2$, but uses only the sum over $i$ and $j$, and on that average the printed bound
            holds.""",
        symbols=notation.of_matrices(
            "Y P",
            "A class holds the pairs of walks that overlap in one way. A pair's moment is the mean of the product "
            "of $Y$ over both.",
        ),
        sides=(
            "the mean moment of disjoint walks over the printed bound, for $x_i = x_j = n^{1/4}$,",
            "the largest limit that the lemma allows",
        ),
        refutation=limit(
            "The mean over the printed bound, for disjoint walks of length log n / log snr and xᵢ = xⱼ = n^(1/4)",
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


def products_in_a_random_place(
    count: int, *, x: Sequence[int], lam: Fraction, rng: np.random.Generator, **noise: Any
) -> Array:
    """`count` draws of χ_α χ_β, for the walks i-u-j and i-v-j with random distinct u and v."""
    Y = matrices(count, x=x, lam=lam, rng=rng, **noise)
    inner = np.arange(2, len(x))
    shuffled = inner[rng.random((len(inner), count)).argsort(axis=0)]  # a column for each draw
    u, v = shuffled[:2]
    draw = np.arange(count)
    return Y[draw, 0, u] * Y[draw, 0, v] * Y[draw, 1, u] * Y[draw, 1, v]


def sampled_class_mean(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of χ_α χ_β over the class of disjoint walks, at n = 16 and λ = 2, have the exact mean, and not B."""
    n, lam = 16, Fraction(2)
    shape, x = disjoint_shape(2), leading(spiky(n, height=2), n)
    exact = shape.moment(x=x, at=(0, 1), lam=lam)
    mean_squares = [mean_square_if_disjoint(alpha, beta, x, lam / sigma) for alpha, beta in class_members(*DISJOINT, n)]
    return sampled_mean(
        f"The sampled class mean of disjoint walks, for xᵢ = xⱼ = 2, {under(noise, sigma)}",
        partial(products_in_a_random_place, x=x, lam=lam, noise=noise, sigma=sigma, rng=rng),
        exact=exact,
        variance=sigma**8 * sum(mean_squares) / len(mean_squares) - exact**2,
        wrong=printed_bound(shape, x, lam),
        variant="The printed bound",
        at={"n": n, "length": 2, "lam": lam},
    )


@matrix_claim(
    "lemma-2.7",
    title="The mean moment of a class of pairs",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over a class of pairs from $i$ to $j$ that share $k$ edges and $r$ inner vertices, the mean of
        $E[\chi_\alpha \chi_\beta]$ is at most $(1 + n^{-\Omega(1)}) B$, where
        $$B = \lambda^{2\ell - 2k} \|x\|_\infty^{2(r - k)} (1 + \lambda^2 \|x\|_\infty^2)^k$$ if $r \ge k$, and
        $B = (1 + \lambda^2 \|x\|_\infty^2)^k$ if $r + 1 = k = \ell$.""",
    hypotheses=r"Those of Lemma 2.1, with $\lambda = O(n^{-1/2})$.",
    finite_form=r"""For each $i$ and $j$, the mean is at most
        $(n / (n - 2))^{2\ell - 2} \max(1, x_i^2) \max(1, x_j^2) B$. Averaged over $i$ and $j$ too, it is at most
        $B$.""",
    depends=("pair-moment", "lemma-2.2", "lemma-2.4", "lemma-2.5"),
    asymptotic=True,
    full={"n": (6, 7), "length": (1, 2, 3, 4, 5), "examples": 200},
    most={"n": 30, "length": 6, "snr": 10_000, "examples": 5000},
)
def lemma_2_7(
    rng: np.random.Generator,
    n: tuple[int, ...] = (6,),
    length: tuple[int, ...] = (1, 2, 3),
    snr: Fraction = Fraction(3, 2),
    examples: int = 15,
) -> Iterator[object]:
    yield shared_edge_erratum(pair_cases(n, length))
    yield from proved_for_sparse_spikes(bound_for, slack)
    yield ends_erratum(length, snr)
    yield exhaustive("The mean of disjoint walks", grid(length=[2, 3, 4]), is_the_disjoint_mean)
    yield limit("Its excess over B is about xᵢ² xⱼ² = n", partial(excess_over_n, snr=snr), SIZES, to=1, within=1e-3)
    yield exhaustive(
        "The printed bound, on average over i and j",
        grid(n=[4**4, 50**4, 1000**4], length=length, spike=UNEVEN_SPIKES),
        partial(bounded_on_average, snr=snr),
        kind="limit",
    )
    corrected = partial(means_are_bounded, lam=Fraction(1, 2), length=3, bound=corrected_bound)
    yield fuzz("The corrected bound, for any spike", corrected, rng=rng, examples=examples, x=strategies.spikes(6))

    yield exhaustive("Both bounds are attained", grid(length=length), bounds_are_attained)
    yield limit("So is the power of ‖x‖∞, beside xᵢ² xⱼ² = 256", share_of_bound, SIZES, to=256, within=1e-3)
    yield from near_misses()

    yield exhaustive("The classes add up to the second moment", OTHER_CLASSES, classes_sum_to_the_moment)
    for noise, sigma in SCALED_NOISES:
        yield sampled_class_mean(noise, sigma, rng)
