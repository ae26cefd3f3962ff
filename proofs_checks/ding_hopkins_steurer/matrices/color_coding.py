"""Appendix A.2: the sum over colorful walks, and how much it varies with the coloring."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import exp, factorial
from typing import Any

import numpy as np
from hypothesis import strategies as st

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Evidence,
    Note,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    fuzz,
    grid,
    sampled_mean,
)

from ..support.matrices.draws import integer_matrix, with_outlier
from ..support.matrices.setting import HEAVY, WILD_TOLERANCE, matrix_claim, strength
from ..support.matrices.spikes import uneven
from ..support.matrices.walk_algorithms import Colors, algorithm_1, uses_every_color
from ..support.matrices.walks import LONGEST_IN_PAIRS, Walk, class_members, colorful_probability, pair_classes, walk_sum
from .pairs import displayed_moment

# Algorithms 1 and 2


def is_colorful(c: Sequence[int], walk: Walk) -> bool:
    """F_(c, α) = 1: the vertices of the walk all differ in color."""
    return len({c[v] for v in walk}) == len(walk)


def uses_any_colors(used: Colors, colors: Colors) -> bool:
    """No condition on the color of the last vertex, which is wrong."""
    return True


def sums_colorful_walks(
    length: int, c: Sequence[int], *, rng: np.random.Generator, may_end: Callable[..., bool] = uses_every_color
) -> Iterator[Comparison]:
    """On random integers, H M^(ℓ−2) N and the fast routine both give Σ_α F_(c, α) χ_α(Y)."""
    Y = integer_matrix(len(c), rng)
    colorful_sum = walk_sum(Y, length, keep=partial(is_colorful, c))
    yield equal(algorithm_1(Y, length, c, may_end=may_end).product(), colorful_sum)
    yield equal(est.evaluate_colorful(est.walk(length), Y, c), colorful_sum)


def sums_under_a_random_coloring(n: int, length: int, draw: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The same for a random coloring that uses every color. `draw` only numbers the repetitions."""
    if length >= n:
        return
    c = rng.permutation(n) % (length + 1)
    yield from sums_colorful_walks(length, c.tolist(), rng=rng)


def fast_routine_is_accurate(noise: Any, c: Sequence[int], outlier: float) -> Comparison:
    """On a draw of Y with one wild entry, the fast routine gives the exact colorful sum of length 3, up to rounding."""
    walk = est.walk(3)
    drawn, _ = est.spiked_matrix(len(c), snr=1.5, noise=noise, rng=0)
    Y = with_outlier(drawn, outlier)
    return close(est.evaluate_colorful(walk, Y, c), polynomial(walk, Y, c), WILD_TOLERANCE)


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
    sums = partial(sums_colorful_walks, rng=rng)
    yield exhaustive("Every coloring of 4 vertices", grid(length=[2], c=product(range(3), repeat=4)), sums)
    at_random = partial(sums_under_a_random_coloring, rng=rng)
    yield exhaustive("Random colorings that use every color", grid(n=n, length=length, draw=[1, 2]), at_random)
    with_wrong_n = partial(sums, may_end=uses_any_colors)
    yield control(exhaustive("N accepts any last color", grid(length=[2], c=[(0, 1, 2, 0)]), with_wrong_n))
    yield fuzz(
        "The fast routine, on draws of any noise with one wild entry",
        fast_routine_is_accurate,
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


# Lemma A.1

COLORINGS = 3  # k, in a sampled mean: far fewer than the statement's C, so that 1/k and 1/(k − 1) lie far apart


def q(length: int) -> Fraction:
    """q = (ℓ + 1)! / (ℓ + 1)^(ℓ + 1), the chance that a self-avoiding walk is colorful."""
    return Fraction(factorial(length + 1), (length + 1) ** (length + 1))


def relative_variance(length: int, **model: Any) -> Any:
    """E p_c² / (q² E P²) − 1: what one coloring adds to the second moment of an entry, as a share of that of qP."""
    walk = est.walk(length)
    plain = verify.second_moment(walk, **model)
    if plain == 0:  # then p_c vanishes too
        return 0
    colored = verify.second_moment(walk, colored=True, **model)
    return colored / (q(length) ** 2 * plain) - 1


def variance_bound(length: int) -> Fraction:
    """1/q − 1."""
    return 1 / q(length) - 1


def colored_second_moment(x: Sequence[Fraction], lam: Fraction, length: int) -> Any:
    """E p_c² = Σ_(α, β) Pr(α and β are both colorful) E[χ_α χ_β]. The chance depends only on the pair's class."""
    total = Fraction(0)
    for shape in pair_classes(length):
        both_colorful = colorful_probability(shape, k=length, colors=length + 1)
        members = class_members(*shape, len(x))
        total += both_colorful * sum(displayed_moment(alpha, beta, x, lam) for alpha, beta in members)
    return total


def second_moment_is_exact(n: int, length: int) -> Comparison | None:
    """The symbolic layer's E p_c² is the sum over pairs and colorings."""
    if length >= n or length > LONGEST_IN_PAIRS:
        return None
    x, lam = uneven(n), Fraction(2, 3)
    symbolic = verify.second_moment(est.walk(length), x=x, lam=lam, at=(0, 1), colored=True)
    return equal(symbolic, colored_second_moment(x, lam, length))


def bounded_for_signs(n: int, length: int) -> Comparison | None:
    """For signs at snr 3/2, the relative variance is at most 1/q − 1."""
    if length >= n:
        return None
    return at_most(relative_variance(length, n=n, lam=strength(n, Fraction(3, 2))), variance_bound(length))


def bounded_for_x(x: Sequence[Fraction]) -> Comparison:
    """For this x, at length 3 and λ = 1, the relative variance is at most 1/q − 1."""
    return at_most(relative_variance(length=3, x=x, lam=1, at=(0, 1)), variance_bound(length=3))


def bounded_by_the_length(length: int) -> Comparison:
    """For signs at n = 100 and snr 1, the relative variance is at most ℓ, which is wrong."""
    return at_most(relative_variance(length, n=100, lam=Fraction(1, 10)), length)


def q_is_not_too_small(length: int) -> Comparison:
    """1/q ≤ e^ℓ."""
    return at_most(float(1 / q(length)), exp(length))


def every_coloring(n: int, length: int) -> list[tuple[int, ...]]:
    """The (ℓ + 1)ⁿ colorings of n vertices."""
    return list(product(range(length + 1), repeat=n))


def single_estimates(Y: Array) -> Array:
    """p_(c,i,j) / q at length 2, under each coloring c. Given Y these are bounded, however wild Y is."""
    return np.array([float(polynomial(est.walk(2), Y, c)[0, 1] / q(2)) for c in every_coloring(len(Y), 2)])


def central_moment(values: Array, power: int) -> Any:
    """μ_power = E (v − E v)^power, over the values v."""
    return np.mean((values - values.mean()) ** power)


def repeated_estimates(count: int, Y: Array, rng: np.random.Generator) -> Any:
    """`count` independent runs of color coding on the same Y, each with k uniform colorings, at length 2."""
    copies = np.broadcast_to(Y, (count, *Y.shape))
    return est.color_coding(est.walk(2), copies, COLORINGS, rng, balanced=False)


def squared_errors(count: int, *, Y: Array, mean: float, rng: np.random.Generator) -> Array:
    """`count` draws of (the estimate − `mean`)², where `mean` is E_c p_(c,i,j) / q, over every coloring."""
    return (repeated_estimates(count, Y, rng).value[:, 0, 1] - mean) ** 2


def squared_standard_errors(count: int, *, Y: Array, rng: np.random.Generator) -> Array:
    """`count` draws of the squared standard error that is reported for Pᵢⱼ."""
    return repeated_estimates(count, Y, rng).stderr[:, 0, 1] ** 2


def sampled_error(title: str, Y: Array, single: Array, rng: np.random.Generator) -> list[Evidence]:
    """The squared error of a mean of k of the `single` estimates has mean μ₂ / k."""
    k = COLORINGS
    mu_2, mu_4 = central_moment(single, 2), central_moment(single, 4)
    mean_fourth_power = (mu_4 + 3 * (k - 1) * mu_2**2) / k**3
    return sampled_mean(
        title,
        partial(squared_errors, Y=Y, mean=single.mean(), rng=rng),
        exact=mu_2 / k,
        variance=mean_fourth_power - (mu_2 / k) ** 2,
        wrong=mu_2 / (k - 1),
        variant=f"1/{k - 1} of it",
    )


def sampled_standard_error(title: str, Y: Array, single: Array, rng: np.random.Generator) -> list[Evidence]:
    """The reported squared standard error, a sample variance over k, has mean μ₂ / k."""
    k = COLORINGS
    mu_2, mu_4 = central_moment(single, 2), central_moment(single, 4)
    return sampled_mean(
        title,
        partial(squared_standard_errors, Y=Y, rng=rng),
        exact=mu_2 / k,
        variance=(mu_4 - (k - 3) / (k - 1) * mu_2**2) / k**3,
        wrong=mu_2 * (k - 1) / k**2,
        variant="Without Bessel's correction",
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
    yield exhaustive(
        "The second moment of $p_c$, pair by pair and coloring by coloring",
        grid(n=n, length=length),
        second_moment_is_exact,
    )
    up_to_large_n = grid(n=[9, 16, 4**4, 50**4, 1000**4], length=length)
    yield exhaustive("One coloring's relative variance is at most 1/q − 1", up_to_large_n, bounded_for_signs)
    yield fuzz("The same for any spike", bounded_for_x, rng=rng, examples=examples, x=strategies.spikes(6))
    yield exhaustive("1/q is at most e^ℓ", grid(length=range(1, 101)), q_is_not_too_small)
    yield control(exhaustive("A relative variance of at most ℓ", grid(length=[2, 3, 4]), bounded_by_the_length))

    for noise in HEAVY[:2]:
        Y, _ = est.spiked_matrix(4, snr=1.5, noise=noise, rng=rng)
        single = single_estimates(Y)
        title = f"The sampled squared error of {COLORINGS} colorings is 1/{COLORINGS} of one's, on a draw of {noise}"
        yield sampled_error(title, Y, single, rng)
        yield sampled_standard_error("So is the squared standard error that the routine reports", Y, single, rng)
    yield Note(r"The last display of the proof sums over $t, i, j$ where the sum over $t$ alone is meant.")
