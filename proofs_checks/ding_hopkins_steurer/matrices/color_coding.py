"""Appendix A.2: evaluating the walk matrix by color coding."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import exp, factorial, log
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute.copies import polynomial
from verify.harness import Note, at_most, close, control, equal, erratum, exhaustive, fuzz, grid, limit, sampled_mean

from ..support.matrices.setting import HEAVY, LENGTH_EFFECT, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import uneven
from ..support.matrices.trials import integer_matrix, matrices, with_outlier
from ..support.matrices.walk_algorithms import algorithm_1
from ..support.matrices.walks import class_members, colorful_probability, pair_classes, walk_sum
from .pairs import displayed


def q(length: int) -> Fraction:
    """The chance that a walk is colorful."""
    return Fraction(factorial(length + 1), (length + 1) ** (length + 1))


def relative_variance(length: int, **model: Any) -> Any:
    """What one coloring adds to the second moment of an entry, as a share of that of qP."""
    plain, colored = (verify.second_moment(est.walk(length), colored=flag, **model) for flag in (False, True))
    return colored / (q(length) ** 2 * plain) - 1 if plain else 0


def every_coloring(n: int, length: int) -> Any:
    return np.array(list(product(range(length + 1), repeat=n)))


@matrix_claim(
    "algorithm-1",
    title="Algorithms 1 and 2 sum the colorful walks",
    location="Section 2 and appendix A.2",
    statement=r"""For a coloring $c$ with $\ell + 1$ colors, the $(i, j)$ entry of $p_c = H M^{\ell - 2} N$ is the sum
        of $\chi_\alpha(Y)$ over the walks from $i$ to $j$ whose vertices all differ in color.""",
    hypotheses=r"$\ell \ge 2$.",
    finite_form=r"""$H$, $M$ and $N$ are built entry by entry, on all $2^{\ell + 1} n$ indices, from integer data. Their
        product is compared with the sum over all walks and with the fast routine.""",
    full={"n": (4, 5, 6, 7), "length": (2, 3, 4, 5), "examples": 300},
    most={"n": 24, "length": 7, "examples": 10_000},
)
def algorithms_1_and_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (2, 3, 4), examples: int = 25
) -> Iterator[object]:
    def sums(length: int, c: tuple[int, ...], **variant: bool) -> Iterator[object]:
        Y = integer_matrix(len(c), rng)
        colorful = walk_sum(Y, length, lambda walk: len({c[v] for v in walk}) == len(walk))
        yield equal(algorithm_1(Y, length, c, **variant).product(), colorful)
        yield equal(est.evaluate_colorful(est.walk(length), Y, c), colorful)

    yield exhaustive("Every coloring of 4 vertices", grid(length=[2], c=product(range(3), repeat=4)), sums)
    yield exhaustive(
        "Random colorings that use every color",
        grid(n=n, length=length, draw=[1, 2]),
        lambda n, length, draw: (
            sums(length, tuple((rng.permutation(n) % (length + 1)).tolist())) if length < n else None
        ),
    )
    yield control(
        exhaustive(
            "N accepts any last color", grid(length=[2], c=[(0, 1, 2, 0)]), partial(sums, colors_may_repeat=True)
        )
    )

    def evaluated(noise: Any, c: list[int], outlier: float) -> object:
        Y = with_outlier(est.spiked_matrix(6, 1.5, noise, rng=0)[0], outlier)
        return close(est.evaluate_colorful(est.walk(3), Y, c), polynomial(est.walk(3), Y, c), 1e-6)

    yield fuzz(
        "The fast routine, on draws of any noise with one wild entry",
        evaluated,
        rng=rng,
        examples=examples,
        noise=strategies.noises(),
        c=st.permutations([0, 1, 2, 3, 0, 1]),
        outlier=st.sampled_from([1.0, 1e6, 1e12]),
    )
    yield Note(
        r"""The listing returns the plain mean of the $p_c$, which estimates $P$ times
        $(\ell + 1)! / (\ell + 1)^{\ell + 1}$, as Lemma A.2 says, and not $P$ itself, as its header says. The
        eigenvectors are the same."""
    )


@matrix_claim(
    "lemma-A.1",
    title="The variance of color coding",
    location="Appendix A.2",
    statement=r"""The mean of $p_{c,i,j}$ over $C \ge \exp(100 \ell)$ independent colorings misses $E_c \, p_{c,i,j}$ by
        a mean square of at most $\exp(-\Omega(\ell)) \, E_Y (E_c \, p_{c,i,j})^2$.""",
    hypotheses=r"The model of Problem 1.1; the colorings are uniform. The text writes $\exp(-O(\ell))$.",
    finite_form=r"""With $q = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, the ratio of the two sides is exactly
        $(E p_c^2 / (q^2 E P^2) - 1) / C$. It is at most $(1 / q - 1) / C$, and $1 / q \le e^\ell$, so it is at most
        $\exp(-99 \ell)$.""",
    depends=("algorithm-1", "pair-moment"),
    full={"n": (4, 5, 6), "length": (1, 2, 3, 4, 5, 6, 8, 12), "examples": 200},
    most={"n": 12, "length": 40, "examples": 5000},
)
def lemma_a_1(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 5), length: tuple[int, ...] = (1, 2, 3, 4, 6), examples: int = 15
) -> Iterator[object]:
    def by_pairs(n: int, length: int) -> object:
        if length >= min(n, 5):
            return None
        x, lam = uneven(n), Fraction(2, 3)
        total = sum(
            colorful_probability(shape, length, length + 1)
            * sum(displayed(*pair, x, lam) for pair in class_members(*shape, n))
            for shape in pair_classes(length)
        )
        return equal(verify.second_moment(est.walk(length), x=x, lam=lam, at=(0, 1), colored=True), total)

    def bounded(n: int, length: int) -> object:
        lam = strength(n, Fraction(3, 2))
        return at_most(relative_variance(length, n=n, lam=lam), 1 / q(length) - 1) if length < n else None

    yield exhaustive(
        "The second moment of $p_c$, pair by pair and coloring by coloring", grid(n=n, length=length), by_pairs
    )
    yield exhaustive(
        "One coloring's relative variance is at most 1/q − 1", grid(n=[9, 16, *SIZES[::3]], length=length), bounded
    )
    yield fuzz(
        "The same for any spike",
        lambda x: at_most(relative_variance(3, x=x, lam=1, at=(0, 1)), 1 / q(3) - 1),
        rng=rng,
        examples=examples,
        x=strategies.spikes(6),
    )
    yield exhaustive(
        "1/q is at most e^ℓ", grid(length=range(1, 101)), lambda length: at_most(float(1 / q(length)), exp(length))
    )
    yield control(
        exhaustive(
            "A relative variance of at most ℓ",
            grid(length=[2, 3, 4]),
            lambda length: at_most(relative_variance(length, n=100, lam=Fraction(1, 10)), length),
        )
    )

    # Given Y, the error is bounded, so its square can be sampled however wild Y is.
    walk, C = est.walk(2), 3
    for noise in HEAVY[:2]:
        Y = est.spiked_matrix(4, 1.5, noise, rng=rng)[0]
        single = np.array([float(polynomial(walk, Y, c)[0, 1] / q(2)) for c in every_coloring(4, 2).tolist()])
        second, fourth = (np.mean((single - single.mean()) ** power) for power in (2, 4))

        def squared(error: str, count: int, Y: Any = Y, P: float = single.mean()) -> Any:
            found = est.color_coding(walk, np.broadcast_to(Y, (count, 4, 4)), C, rng, balanced=False)
            return (found.stderr if error == "reported" else found.value - P)[:, 0, 1] ** 2

        yield sampled_mean(
            f"The sampled squared error of {C} colorings is 1/{C} of one's, on a draw of {noise}",
            partial(squared, "actual"),
            exact=second / C,
            variance=(fourth + 3 * (C - 1) * second**2) / C**3 - (second / C) ** 2,
            wrong=second / (C - 1),
            variant=f"1/{C - 1} of it",
        )
        yield sampled_mean(
            "So is the squared standard error that the routine reports",
            partial(squared, "reported"),
            exact=second / C,
            variance=(fourth - (C - 3) / (C - 1) * second**2) / C**3,
            wrong=second * (C - 1) / C**2,
            variant="Without Bessel's correction",
        )
    yield Note(r"The last display of the proof sums over $t, i, j$ where the sum over $t$ alone is meant.")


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
    def unbiased(n: int, length: int, factor: Any = q) -> object:
        if length >= n or (length + 1) ** n > 10**5:
            return None
        Y, walk, colorings = integer_matrix(n, rng), est.walk(length), every_coloring(n, length)
        total = est.evaluate_colorful(walk, Y, colorings).astype(object).sum(axis=0)
        return equal(total * Fraction(1, len(colorings)), factor(length) * polynomial(walk, Y))

    yield exhaustive(
        "The mean over all colorings is qP",
        grid(n=dict.fromkeys([4, *n]), length=dict.fromkeys([*length, 2])),
        unbiased,
    )
    yield control(
        exhaustive(
            "The factor of a walk with ℓ vertices",
            grid(n=[4], length=[2]),
            partial(unbiased, factor=lambda k: q(k - 1)),
        )
    )

    def chance(length: int, formula: Any) -> object:
        return equal(formula(length), colorful_probability([tuple(range(length + 1))], length, length + 1))

    yield erratum(
        "proof",
        "typo",
        printed=r"$E F_{c, \alpha} = (\ell + 1)! / \ell^{\ell + 1}$.",
        corrected=r"""$E F_{c, \alpha} = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, as in the sentence before it and in the
            statement.""",
        effect="None.",
        refutation=exhaustive(
            "The printed probability against the true one",
            grid(length=[2]),
            partial(chance, formula=lambda k: Fraction(factorial(k + 1), k ** (k + 1))),
        ),
        repair=exhaustive("The chance that a walk is colorful", grid(length=range(1, 7)), partial(chance, formula=q)),
    )

    def in_polynomial_time(n: int, delta: Fraction) -> Iterator[object]:
        k = long_enough(n, 1 + delta)
        yield at_most((100 * k + log(k) + 3 * log(2 ** (k + 1) * n)) / log(n), float(200 / delta))
        yield at_most((log(int(1 / q(k)) + 1) - 100 * k) / log(n), -99)

    deltas = [Fraction(1, 10), Fraction(1, 2), Fraction(1)]
    yield exhaustive(
        "The exponents of the time and of the excess", grid(n=SIZES, delta=deltas), in_polynomial_time, kind="limit"
    )

    def excess_exponent(n: int, snr: Fraction) -> object:
        k = long_enough(n, snr)
        return at_most((log(relative_variance(k, n=n, lam=strength(n, snr))) - 100 * k) / log(n), -99)

    yield erratum(
        "statement",
        "typo",
        printed=r"When $\ell = O(\log_{1 + \delta} n)$.",
        corrected=r"""$\ell = \Theta(\log_{1 + \delta} n)$, for the factor $1 + n^{-\Omega(1)}$. At a fixed length $C$
            is a constant, so the excess in the second moment, though minute, does not fall with $n$: at length 2 it
            tends to $3.5 / C$. The expectation and the running time hold as printed.""",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The excess times C, at length 2 and snr 3/2",
            lambda n: relative_variance(2, n=n, lam=strength(n, Fraction(3, 2))),
            SIZES,
            to=0,
            within=1,
        ),
        repair=exhaustive(
            "The exact excess as a power of n, at length log n / log snr",
            grid(n=SIZES[::2], snr=[Fraction(3, 2), Fraction(2)]),
            excess_exponent,
            kind="limit",
        ),
    )

    x, walk = uneven(4), est.walk(2)
    exact = verify.mean(walk, x=x, lam=2, at=(0, 1))
    variance = verify.second_moment(walk, x=x, lam=2, at=(0, 1), colored=True) / q(2) ** 2 - exact**2

    def draw(noise: str, count: int) -> Any:
        return est.color_coding(walk, matrices(x, 2, noise, rng, count), 1, rng, balanced=False).value[:, 0, 1]

    for noise in HEAVY:
        yield sampled_mean(
            f"The sampled mean of $p_c / q$, over colorings and {noise}",
            partial(draw, noise),
            exact=exact,
            variance=variance,
            wrong=exact * q(2) / q(1),
            variant="The factor of a walk with ℓ vertices",
        )

    Y = np.add.outer(range(4), range(4)).astype(float)
    P = float(polynomial(walk, Y)[0, 1])
    balanced = [c for c in every_coloring(4, 2).tolist() if len(set(c)) == 3]
    values = np.array([float(polynomial(walk, Y, c)[0, 1]) for c in balanced])
    yield sampled_mean(
        "Balanced colorings, the library's default, are unbiased too",
        lambda count: est.color_coding(walk, np.broadcast_to(Y, (count, 4, 4)), 1, rng).value[:, 0, 1],
        exact=P,
        variance=values.var() * (P / values.mean()) ** 2,
        wrong=values.mean() / float(q(2)),
        variant="The factor of uniform colorings",
    )
    yield exhaustive(
        "The operator applies the same estimate",
        grid(balanced=[True, False]),
        lambda balanced: close(
            est.color_coding_operator(walk, Y, 20, 0, balanced=balanced) @ np.arange(4.0),
            est.color_coding(walk, Y, 20, 0, balanced=balanced).value @ np.arange(4.0),
        ),
    )
    yield Note(r"The proof writes $\log_\delta n$ for $\log_{1 + \delta} n$.")
