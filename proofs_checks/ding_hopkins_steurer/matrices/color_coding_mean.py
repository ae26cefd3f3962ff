"""Appendix A.2: the mean over C = exp(100 ℓ) colorings, its accuracy and its cost."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import exp, factorial, log, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.coloring import colorings
from estimators.core.inputs import Array
from estimators.core.limits import TooLarge
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    sampled_mean,
)

from ..support import notation
from ..support.matrices.draws import integer_matrix, matrices, under
from ..support.matrices.setting import SCALED_NOISES, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import uneven
from ..support.matrices.walk_algorithms import algorithm_1
from ..support.matrices.walks import colorful_probability, walk_cases
from .color_coding import every_coloring, q
from .color_coding_proofs import proved_unbiased
from .color_coding_variance import log_colorings, relative_variance

MOST_COLORINGS = 10**5  # so many are summed one by one in seconds
TIME_CONSTANT = 165  # at δ = 1 the exponent of the time nears 150, and rounding the length up adds to it

FIXED_Y = np.add.outer(range(4), range(4)).astype(float)  # Yᵢⱼ = i + j: data for checks over the colorings alone


def q_of_a_shorter_walk(length: int) -> Fraction:
    """ℓ! / ℓ^ℓ, the chance for a walk with ℓ vertices, which is wrong."""
    return q(length - 1)


def q_in_the_proof(length: int) -> Fraction:
    """(ℓ + 1)! / ℓ^(ℓ + 1), as printed."""
    return Fraction(factorial(length + 1), length ** (length + 1))


def coloring_cases(n: Sequence[int], length: Sequence[int]) -> list[dict[str, int]]:
    """Cases for a sum over every coloring, refused at once if the colorings are too many."""
    if (max(length) + 1) ** max(n) > MOST_COLORINGS:
        raise TooLarge(f"there are too many colorings to list (limit {MOST_COLORINGS:,}): use a smaller n or length")
    return walk_cases(n, length)


def mean_is_a_multiple_of_p(
    n: int, length: int, *, factor: Callable[[int], Fraction], rng: np.random.Generator
) -> Comparison:
    """On random integers, the mean of p_c over all colorings is the factor times P."""
    walk, Y = est.walk(length), integer_matrix(n, rng)
    p_c = est.evaluate_colorful(walk, Y, np.array(every_coloring(n, length)))
    mean = p_c.astype(object).sum(axis=0) * Fraction(1, len(p_c))
    return equal(mean, factor(length) * polynomial(walk, Y))


def is_the_chance(length: int, *, chance: Callable[[int], Fraction]) -> Comparison:
    """The formula gives the share of colorings under which a self-avoiding walk is colorful."""
    walk = tuple(range(length + 1))
    return equal(chance(length), colorful_probability([walk], k=length, colors=length + 1))


def library_has_the_chance(n: int, colors: int, vertices: int) -> Iterator[Comparison]:
    """The factor that the library divides by is the share of its colorings, uniform or balanced, that are colorful."""
    uniform = colorful_probability([tuple(range(vertices))], k=vertices, colors=colors)
    yield equal(colorings.colorful_probability(vertices, n, colors, balanced=False), uniform)
    # A balanced coloring is a random order of fixed classes, so the vertices fall on a random subset of those.
    (c,) = colorings.draw(1, n, colors, balanced=True, rng=np.random.default_rng(0)).tolist()
    subsets = list(combinations(c, vertices))
    colorful = [subset for subset in subsets if len(set(subset)) == vertices]
    yield equal(
        colorings.colorful_probability(vertices, n, colors, balanced=True), Fraction(len(colorful), len(subsets))
    )


def chance_erratum() -> Erratum:
    """The proof misprints q."""
    return erratum(
        "proof",
        "typo",
        printed=r"$E F_{c, \alpha} = (\ell + 1)! / \ell^{\ell + 1}$.",
        corrected=r"""$E F_{c, \alpha} = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, as in the sentence before it and in the
            statement.""",
        effect="None.",
        symbols=notation.of_matrices("ℓ F", r"Each vertex gets one of $\ell + 1$ colors at random."),
        sides=("the printed probability", "the true one"),
        refutation=exhaustive(
            "The printed probability against the true one",
            grid(length=[2]),
            partial(is_the_chance, chance=q_in_the_proof),
        ),
        repair=exhaustive(
            "The chance that a walk is colorful", grid(length=range(1, 7)), partial(is_the_chance, chance=q)
        ),
    )


def time_exponent(n: int, length: int) -> float:
    """log_n of C ℓ (2^(ℓ+1) n)³: for each coloring, ℓ dense products of matrices with 2^(ℓ+1) n rows."""
    rows = 2 ** (length + 1) * n
    return (log_colorings(length) + log(length) + 3 * log(rows)) / log(n)


def excess_exponent(n: int, length: int, *, variance: Any) -> float:
    """log_n of variance / C: the excess in the second moment, if one coloring has that relative variance."""
    return (log(variance) - log_colorings(length)) / log(n)


def exponents_are_exact(n: int, length: int) -> Iterator[Comparison]:
    """n to those exponents gives the operations on the literal matrices, and the variance over C."""
    C, variance = exp(log_colorings(length)), 7
    rows = len(algorithm_1(np.zeros((n, n), dtype=int), length, c=[0] * n).M)
    yield close(n ** time_exponent(n, length), C * length * rows**3)
    yield close(n ** excess_exponent(n, length, variance=variance), variance / C)


def time_bound(delta: Fraction) -> float:
    """(100 + 3 log 2) / log(1 + δ) + 3, the limit of that exponent."""
    return (100 + 3 * log(2)) / log(1 + delta) + 3


def time_over_its_limit(digits: int, *, delta: Fraction) -> float:
    """The exponent of the time over that limit, at n = 10^digits and ℓ = ⌈log n / log(1 + δ)⌉."""
    n = 10**digits
    return time_exponent(n, long_enough(n, 1 + delta)) / time_bound(delta)


def power_of_delta(delta: Fraction) -> Fraction:
    """165/δ, which stands for δ^(−O(1)) when δ ≤ 1."""
    return TIME_CONSTANT / delta


def half_a_power(delta: Fraction) -> float:
    """165/√δ, which is wrong."""
    return power_of_delta(delta) * sqrt(delta)


def is_fast(n: int, delta: Fraction, *, exponent: Callable[[Fraction], Any] = power_of_delta) -> Comparison:
    """At ℓ = ⌈log n / log(1 + δ)⌉, the time is at most n to this exponent."""
    return at_most(time_exponent(n, long_enough(n, 1 + delta)), exponent(delta))


def running_time() -> Iterator[Evidence]:
    """The exponent of the running time is of order 1/δ, and no lower."""
    cases = list(grid(n=SIZES, delta=[Fraction(1), Fraction(1, 2), Fraction(1, 10), Fraction(1, 100)]))
    yield exhaustive("The time is at most n^(165/δ)", cases, is_fast, kind="limit")
    rejected = exhaustive("At most n^(165/√δ)", cases, partial(is_fast, exponent=half_a_power), kind="limit")
    yield control(rejected.with_sides("the time's exponent of n", "the bound"))
    yield limit(
        "At δ = 9, its exponent nears (100 + 3 log 2) / log(1 + δ) + 3",
        partial(time_over_its_limit, delta=Fraction(9)),
        [10, 100, 1000, 10_000],
        to=1,
        within=1e-4,
        name="digits of n",
    )


def variance_for_signs(n: int, *, snr: Fraction, length: int) -> Any:
    """One coloring's exact relative variance, for a spike of signs."""
    return relative_variance(length, n=n, lam=strength(n, snr))


def fixed_length(n: int, snr: Fraction) -> int:
    """ℓ = 5 for every n, which is wrong."""
    return 5


def excess_is_small(n: int, snr: Fraction, *, steps: Callable[..., int] = long_enough) -> Comparison:
    """At this length, the exact excess is at most n^(−99 / log snr), by Lemma A.1."""
    length = steps(n, snr)
    variance = variance_for_signs(n, snr=snr, length=length)
    return at_most(excess_exponent(n, length, variance=variance), -99 / log(snr))


def excess_checks() -> Iterator[Evidence]:
    """The excess in the second moment falls like a power of n, as long as the length grows."""
    cases = list(grid(n=[4**4, 20**4, 100**4, 1000**4], snr=[Fraction(3, 2), Fraction(2)]))
    yield exhaustive("The exact excess is at most n^(−99 / log snr)", cases, excess_is_small, kind="limit")
    rejected = exhaustive("A fixed length, 5", cases, partial(excess_is_small, steps=fixed_length), kind="limit")
    yield control(rejected.with_sides("the excess's exponent of n", "the bound"))


LENGTH_READING = Reading(
    printed=r"$\ell = O(\log_{1 + \delta} n)$, and in the proof, $\ell = O(\log_\delta n)$.",
    read_as=r"The length of Lemma 2.1, a large enough constant times $\log_{1 + \delta} n$, in both places.",
    because=r"""The lemma evaluates the polynomial of Lemma 2.1, whose proof chooses that length. Only the factor
        $1 + n^{-\Omega(1)}$ needs the length to grow: the expectation and the time hold for shorter walks too.""",
)


def uniform_estimates(count: int, *, rng: np.random.Generator, **model: Any) -> Array:
    """`count` draws of p_(c,i,j) / q at length 2, each with its own Y and its own uniform coloring."""
    Ys = matrices(count, rng=rng, **model)
    return est.color_coding(est.walk(2), Ys, colorings=1, rng=rng, balanced=False).value[:, 0, 1]


def sampled_uniform(noise: str, sigma: Fraction, rng: np.random.Generator) -> list[Evidence]:
    """Draws of p_(c,i,j) / q, at length 2 and λ = 2, have the mean of Pᵢⱼ, whatever the variance σ²."""
    walk, x, lam = est.walk(2), uneven(4), 2
    exact = verify.mean(walk, x=x, lam=lam, at=(0, 1))
    second_moment = sigma**4 * verify.second_moment(walk, x=x, lam=lam / sigma, at=(0, 1), colored=True) / q(2) ** 2
    return sampled_mean(
        f"The sampled mean of $p_c / q$, {under(noise, sigma)}",
        partial(uniform_estimates, x=x, lam=lam, noise=noise, sigma=sigma, rng=rng),
        exact=exact,
        variance=second_moment - exact**2,
        wrong=exact * q(2) / q_of_a_shorter_walk(2),
        variant="The factor of a walk with ℓ vertices",
        at={"n": len(x), "length": 2, "lam": lam},
    )


def balanced_estimates(count: int, *, Y: Array, rng: np.random.Generator) -> Array:
    """`count` estimates of Pᵢⱼ at length 2, each from one balanced coloring."""
    copies = np.broadcast_to(Y, (count, *Y.shape))
    return est.color_coding(est.walk(2), copies, colorings=1, rng=rng).value[:, 0, 1]


def sampled_balanced(title: str, rng: np.random.Generator) -> list[Evidence]:
    """For a fixed Y, estimates from one balanced coloring have mean Pᵢⱼ."""
    walk, Y = est.walk(2), FIXED_Y
    P = float(polynomial(walk, Y)[0, 1])
    # Three colors are balanced on four vertices if each of them occurs.
    balanced = [c for c in every_coloring(len(Y), length=2) if len(set(c)) == 3]
    p_c = np.array([float(polynomial(walk, Y, c)[0, 1]) for c in balanced])
    return sampled_mean(
        title,
        partial(balanced_estimates, Y=Y, rng=rng),
        exact=P,
        variance=p_c.var() * (P / p_c.mean()) ** 2,
        wrong=p_c.mean() / float(q(2)),
        variant="The factor of uniform colorings",
        at={"n": len(Y), "length": 2},
    )


def operator_agrees(balanced: bool) -> Comparison:
    """Under the same colorings, the operator multiplies a vector as the estimated matrix does."""
    walk, vector = est.walk(2), np.arange(4.0)
    operator = est.color_coding_operator(walk, FIXED_Y, colorings=20, rng=0, balanced=balanced)
    matrix = est.color_coding(walk, FIXED_Y, colorings=20, rng=0, balanced=balanced).value
    return close(operator @ vector, matrix @ vector)


@matrix_claim(
    "lemma-A.2",
    title="Color coding is unbiased and accurate, in polynomial time (Lemma 2.8)",
    location="Appendix A.2",
    statement=r"""The mean of $p_c$ over $C = \exp(100 \ell)$ colorings has expectation $q P$, where
        $q = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, and entrywise second moments at most $1 + n^{-\Omega(1)}$ times those
        of $q P$. It takes time $n^{\delta^{-O(1)}}$.""",
    hypotheses=r"$\ell = O(\log_{1 + \delta} n)$, where $\lambda \sqrt{n} = 1 + \delta$.",
    finite_form=r"""The expectation over all colorings, exactly, and by sampling. At
        $\ell = \lceil \log_{1 + \delta} n \rceil$, the excess in the second moment is at most
        $n^{-99 / \log(1 + \delta)}$, and for $\delta \le 1$, dense products of the literal matrices take at most
        $n^{165 / \delta}$ operations.""",
    depends=("algorithm-1", "lemma-A.1"),
    asymptotic=True,
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4)},
    most={"n": 16, "length": 5},
)
def lemma_a_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 5), length: tuple[int, ...] = (1, 2, 3)
) -> Iterator[object]:
    cases = coloring_cases(n, length)
    yield from proved_unbiased(wrong_factor=q_of_a_shorter_walk)
    yield exhaustive("The mean over all colorings is qP", cases, partial(mean_is_a_multiple_of_p, factor=q, rng=rng))
    wrong_factor = partial(mean_is_a_multiple_of_p, factor=q_of_a_shorter_walk, rng=rng)
    yield control(exhaustive("The factor of a walk with ℓ vertices", grid(n=[4], length=[2]), wrong_factor))
    yield chance_erratum()
    any_size = grid(n=[7, 13], colors=[4, 5], vertices=[3, 4])
    yield exhaustive("The library's factor, for any number of colors", any_size, library_has_the_chance)

    yield LENGTH_READING
    yield exhaustive("The exponents, against the matrices as built", grid(n=[5], length=[3]), exponents_are_exact)
    yield from running_time()
    yield from excess_checks()

    for noise, sigma in SCALED_NOISES:
        yield sampled_uniform(noise, sigma, rng)
    yield sampled_balanced("Balanced colorings, the library's default, are unbiased too", rng)
    yield exhaustive("The operator applies the same estimate", grid(balanced=[True, False]), operator_agrees)
