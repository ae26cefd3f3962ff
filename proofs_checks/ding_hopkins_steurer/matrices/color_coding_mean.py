"""Appendix A.2: the mean over C = exp(100 ℓ) colorings, its accuracy and its cost."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import factorial, log
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Note,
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

from ..support.matrices.draws import integer_matrix, matrices
from ..support.matrices.setting import HEAVY, LENGTH_EFFECT, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import uneven
from ..support.matrices.walks import colorful_probability
from .color_coding import every_coloring, q, relative_variance

MOST_COLORINGS = 10**5  # so many are summed one by one in seconds

FIXED_Y = np.add.outer(range(4), range(4)).astype(float)  # Yᵢⱼ = i + j: data for checks over the colorings alone


def q_of_a_shorter_walk(length: int) -> Fraction:
    """ℓ! / ℓ^ℓ, the chance for a walk with ℓ vertices, which is wrong."""
    return q(length - 1)


def q_in_the_proof(length: int) -> Fraction:
    """(ℓ + 1)! / ℓ^(ℓ + 1), as printed."""
    return Fraction(factorial(length + 1), length ** (length + 1))


def mean_is_a_multiple_of_p(
    n: int, length: int, *, factor: Callable[[int], Fraction], rng: np.random.Generator
) -> Comparison | None:
    """On random integers, the mean of p_c over all colorings is the factor times P."""
    if length >= n or (length + 1) ** n > MOST_COLORINGS:
        return None
    walk, Y = est.walk(length), integer_matrix(n, rng)
    p_c = est.evaluate_colorful(walk, Y, np.array(every_coloring(n, length)))
    mean = p_c.astype(object).sum(axis=0) * Fraction(1, len(p_c))
    return equal(mean, factor(length) * polynomial(walk, Y))


def is_the_chance(length: int, *, chance: Callable[[int], Fraction]) -> Comparison:
    """The formula gives the share of colorings under which a self-avoiding walk is colorful."""
    walk = tuple(range(length + 1))
    return equal(chance(length), colorful_probability([walk], k=length, colors=length + 1))


def chance_erratum() -> Erratum:
    """The proof misprints q."""
    return erratum(
        "proof",
        "typo",
        printed=r"$E F_{c, \alpha} = (\ell + 1)! / \ell^{\ell + 1}$.",
        corrected=r"""$E F_{c, \alpha} = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, as in the sentence before it and in the
            statement.""",
        effect="None.",
        refutation=exhaustive(
            "The printed probability against the true one",
            grid(length=[2]),
            partial(is_the_chance, chance=q_in_the_proof),
        ),
        repair=exhaustive(
            "The chance that a walk is colorful", grid(length=range(1, 7)), partial(is_the_chance, chance=q)
        ),
    )


def log_colorings(length: int) -> int:
    """log C = 100 ℓ."""
    return 100 * length


def time_exponent(n: int, length: int) -> float:
    """log_n of C ℓ (2^(ℓ+1) n)³: for each coloring, ℓ dense products of matrices with 2^(ℓ+1) n rows."""
    rows = 2 ** (length + 1) * n
    return (log_colorings(length) + log(length) + 3 * log(rows)) / log(n)


def excess_exponent(n: int, length: int, *, variance: Any) -> float:
    """log_n of variance / C: the excess in the second moment, if one coloring has that relative variance."""
    return (log(variance) - log_colorings(length)) / log(n)


def fast_and_accurate(n: int, delta: Fraction) -> Iterator[Comparison]:
    """At ℓ = ⌈log n / log(1 + δ)⌉, the time is at most n^(200/δ), and Lemma A.1 bounds the excess by n^(−99)."""
    length = long_enough(n, 1 + delta)
    yield at_most(time_exponent(n, length), float(200 / delta))
    above_1_over_q = int(1 / q(length)) + 1  # an integer has a logarithm even beyond the range of floats
    yield at_most(excess_exponent(n, length, variance=above_1_over_q), -99)


def variance_for_signs(n: int, *, snr: Fraction, length: int) -> Any:
    """One coloring's exact relative variance, for a spike of signs."""
    return relative_variance(length, n=n, lam=strength(n, snr))


def exact_excess_is_small(n: int, snr: Fraction) -> Comparison:
    """At ℓ = ⌈log n / log snr⌉, the exact excess is at most n^(−99)."""
    length = long_enough(n, snr)
    variance = variance_for_signs(n, snr=snr, length=length)
    return at_most(excess_exponent(n, length, variance=variance), -99)


def length_erratum() -> Erratum:
    """A fixed length is O(log n) too, and there the excess does not fall with n."""
    return erratum(
        "statement",
        "typo",
        printed=r"When $\ell = O(\log_{1 + \delta} n)$.",
        corrected=r"""$\ell = \Theta(\log_{1 + \delta} n)$, for the factor $1 + n^{-\Omega(1)}$. At a fixed length $C$
            is a constant, so the excess in the second moment, though minute, does not fall with $n$: at length 2 it
            tends to $3.5 / C$. The expectation and the running time hold as printed.""",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The excess times C, at length 2 and snr 3/2",
            partial(variance_for_signs, snr=Fraction(3, 2), length=2),
            SIZES,
            to=0,
            within=1,
        ),
        repair=exhaustive(
            "The exact excess as a power of n, at length log n / log snr",
            grid(n=[4**4, 20**4, 100**4, 1000**4], snr=[Fraction(3, 2), Fraction(2)]),
            exact_excess_is_small,
            kind="limit",
        ),
    )


def uniform_estimates(count: int, *, x: Sequence[Fraction], lam: int, noise: str, rng: np.random.Generator) -> Array:
    """`count` draws of p_(c,i,j) / q at length 2, each with its own Y and its own uniform coloring."""
    Ys = matrices(count, x=x, lam=lam, noise=noise, rng=rng)
    return est.color_coding(est.walk(2), Ys, colorings=1, rng=rng, balanced=False).value[:, 0, 1]


def sampled_uniform(title: str, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """Draws of p_(c,i,j) / q, at length 2 and λ = 2, have the mean of Pᵢⱼ."""
    walk, x, lam = est.walk(2), uneven(4), 2
    exact = verify.mean(walk, x=x, lam=lam, at=(0, 1))
    second_moment = verify.second_moment(walk, x=x, lam=lam, at=(0, 1), colored=True) / q(2) ** 2
    return sampled_mean(
        title,
        partial(uniform_estimates, x=x, lam=lam, noise=noise, rng=rng),
        exact=exact,
        variance=second_moment - exact**2,
        wrong=exact * q(2) / q_of_a_shorter_walk(2),
        variant="The factor of a walk with ℓ vertices",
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
        $\ell = \lceil \log_{1 + \delta} n \rceil$ and $\delta \le 1$, the excess in the second moment is at most
        $n^{-99}$, and dense products of the literal matrices take at most $n^{200 / \delta}$ operations.""",
    depends=("algorithm-1", "lemma-A.1"),
    asymptotic=True,
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4)},
    most={"n": 10_000, "length": 1000},
)
def lemma_a_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 5), length: tuple[int, ...] = (1, 2, 3)
) -> Iterator[object]:
    # Whatever the parameters, n = 4 and length 2 are among the cases, once.
    cases = grid(n=dict.fromkeys([4, *n]), length=dict.fromkeys([*length, 2]))
    yield exhaustive("The mean over all colorings is qP", cases, partial(mean_is_a_multiple_of_p, factor=q, rng=rng))
    wrong_factor = partial(mean_is_a_multiple_of_p, factor=q_of_a_shorter_walk, rng=rng)
    yield control(exhaustive("The factor of a walk with ℓ vertices", grid(n=[4], length=[2]), wrong_factor))
    yield chance_erratum()

    along_n = grid(n=SIZES, delta=[Fraction(1, 10), Fraction(1, 2), Fraction(1)])
    yield exhaustive("The exponents of the time and of the excess", along_n, fast_and_accurate, kind="limit")
    yield length_erratum()

    for noise in HEAVY:
        yield sampled_uniform(f"The sampled mean of $p_c / q$, over colorings and {noise}", noise, rng)
    yield sampled_balanced("Balanced colorings, the library's default, are unbiased too", rng)
    yield exhaustive("The operator applies the same estimate", grid(balanced=[True, False]), operator_agrees)
    yield Note(r"The proof writes $\log_\delta n$ for $\log_{1 + \delta} n$.")
