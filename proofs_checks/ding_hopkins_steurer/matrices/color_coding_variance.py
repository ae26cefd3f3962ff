"""Appendix A.2: how much the sum over colorful walks varies with the coloring."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import log
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify import strategies
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    at_least,
    at_most,
    control,
    equal,
    exhaustive,
    fuzz,
    grid,
    sampled_mean,
)

from ..support.matrices.draws import matrices, under
from ..support.matrices.pair_sums import PairSums
from ..support.matrices.setting import SCALED_NOISES, SIZES, matrix_claim, strength
from ..support.matrices.spikes import uneven
from ..support.matrices.walks import (
    class_members,
    colorful_probability,
    pair_cases,
    pair_classes,
)
from .color_coding import every_coloring, q
from .color_coding_proofs import proved_variance
from .other_sums import LAM, MODELS, WALKS
from .pairs import displayed_moment

COLORINGS = 3  # k, in a sampled mean: far fewer than the statement's C, so that 1/k and 1/(k − 1) lie far apart
DRAWN_LAM = Fraction(3, 4)  # of the matrices whose colorings are sampled: snr 3/2 at n = 4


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


def second_moment_is_exact(n: int, length: int) -> Comparison:
    """The symbolic layer's E p_c² is the sum over pairs and colorings."""
    x, lam = uneven(n), Fraction(2, 3)
    symbolic = verify.second_moment(est.walk(length), x=x, lam=lam, at=(0, 1), colored=True)
    return equal(symbolic, colored_second_moment(x, lam, length))


def with_more_colors(model: str, colors: int) -> Iterator[Comparison]:
    """So are both moments with colors to spare, for walks of two lengths, and in other models."""
    keywords = {"lam": LAM, "colors": colors, **MODELS[model]}
    sums = PairSums(**keywords)
    yield equal(verify.mean(WALKS, **keywords), sums.mean(WALKS))
    yield equal(verify.second_moment(WALKS, **keywords), sums.product_moment(WALKS, WALKS))


def bound_of_a_shorter_walk(length: int) -> Fraction:
    """ℓ^ℓ / ℓ! − 1, which is wrong."""
    return variance_bound(length - 1)


def bounded_for_signs(n: int, length: int, *, bound: Callable[[int], Fraction] = variance_bound) -> Comparison:
    """For signs at snr 3/2, the relative variance is at most the bound."""
    return at_most(relative_variance(length, n=n, lam=strength(n, Fraction(3, 2))), bound(length))


def attained_without_signal(length: int) -> Comparison:
    """At λ = 0 only identical walks count, and the relative variance is exactly 1/q − 1."""
    return equal(relative_variance(length, n=SIZES[0], lam=0), variance_bound(length))


def bounded_for_x(x: Sequence[Fraction]) -> Comparison:
    """For this x, at length 3 and λ = 1, the relative variance is at most 1/q − 1."""
    return at_most(relative_variance(length=3, x=x, lam=1, at=(0, 1)), variance_bound(length=3))


def log_colorings(length: int) -> int:
    """log C = 100 ℓ."""
    return 100 * length


def error_is_small(length: int, *, rate: Callable[[int], Any]) -> Comparison:
    """(1/q − 1) / C ≤ exp(−rate), in logarithms."""
    return at_least(log_colorings(length) - log(variance_bound(length)), rate(length))


def our_rate(length: int) -> int:
    """99 ℓ, which stands for Ω(ℓ)."""
    return 99 * length


def faster_rate(length: int) -> Fraction:
    """99.1 ℓ, which is wrong."""
    return our_rate(length) + Fraction(length, 10)


def rates() -> Iterator[Evidence]:
    """With C = exp(100 ℓ), the bound is at most exp(−99 ℓ), and no faster rate holds."""
    cases = list(grid(length=range(1, 101)))
    yield exhaustive("(1/q − 1) / C is at most exp(−99 ℓ)", cases, partial(error_is_small, rate=our_rate))
    yield control(exhaustive("At most exp(−99.1 ℓ)", cases, partial(error_is_small, rate=faster_rate)))


READINGS = (
    Reading(
        printed=r"$\exp(-O(\ell)) \, E_Y (E_c P_{c,i,j}(Y))^2$",
        read_as=r"$\exp(-\Omega(\ell))$, and $p_{c,i,j}$ for $P_{c,i,j}$.",
        because=r"The proof ends with $\exp(O(\ell)) / C$, and its earlier displays have $p_{c,i,j}$.",
    ),
    Reading(
        printed=r"The last display of the proof has $\sum_{t,i,j}$.",
        read_as=r"$\sum_t$, for fixed $i$ and $j$.",
        because="The statement has it so, and the right side of that display is about one entry.",
    ),
)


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
        at={"n": len(Y), "colorings": k},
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
        at={"n": len(Y), "colorings": k},
    )


@matrix_claim(
    "lemma-A.1",
    title="The variance of color coding",
    location="Appendix A.2",
    statement=r"""The mean of $p_{c,i,j}$ over $C \ge \exp(100 \ell)$ independent colorings misses $E_c \, p_{c,i,j}$ by
        a mean square of at most $\exp(-O(\ell)) \, E_Y (E_c \, p_{c,i,j})^2$.""",
    hypotheses=r"The model of Problem 1.1; the colorings are uniform.",
    finite_form=r"""With $q = (\ell + 1)! / (\ell + 1)^{\ell + 1}$, the ratio of the two sides is exactly
        $(E p_c^2 / (q^2 E P^2) - 1) / C$. It is at most $(1 / q - 1) / C$, which is at most
        $\exp(-99 \ell)$.""",
    depends=("algorithm-1", "pair-moment"),
    full={"n": (4, 5, 6), "long_length": (1, 2, 3, 4, 5, 6, 8, 12), "examples": 200},
    most={"n": 12, "length": 4, "long_length": 40, "examples": 5000},
)
def lemma_a_1(
    rng: np.random.Generator,
    n: tuple[int, ...] = (4, 5),
    length: tuple[int, ...] = (1, 2, 3, 4),
    long_length: tuple[int, ...] = (1, 2, 3, 4, 6),
    examples: int = 15,
) -> Iterator[object]:
    yield from READINGS
    yield from proved_variance(colored_second_moment)
    yield exhaustive("The second moment of $p_c$, pair by pair", pair_cases(n, length), second_moment_is_exact)
    spare = grid(model=["a fixed spike", "a random spike", "the projection on a fixed spike"], colors=[4, 7])
    yield exhaustive("The same with more colors, and in other models", spare, with_more_colors)

    up_to_large_n = grid(n=[49, 4**4, 50**4, 1000**4], length=long_length)
    yield exhaustive("One coloring's relative variance is at most 1/q − 1", up_to_large_n, bounded_for_signs)
    yield fuzz("The same for any spike", bounded_for_x, rng=rng, examples=examples, x=strategies.spikes(6))
    yield exhaustive("It is attained at λ = 0", grid(length=long_length), attained_without_signal)
    too_tightly = partial(bounded_for_signs, bound=bound_of_a_shorter_walk)
    rejected = exhaustive("The q of a walk with ℓ vertices", grid(n=SIZES[-1:], length=[4]), too_tightly)
    yield control(rejected.with_sides("the relative variance", "the bound"))
    yield from rates()

    for noise, sigma in SCALED_NOISES:
        (Y,) = matrices(1, x=uneven(4), lam=DRAWN_LAM, noise=noise, sigma=sigma, rng=rng)
        single = single_estimates(Y)
        title = f"The sampled squared error of {COLORINGS} colorings is 1/{COLORINGS} of one's, {under(noise, sigma)}"
        yield sampled_error(title, Y, single, rng)
        yield sampled_standard_error("So is the squared standard error that the routine reports", Y, single, rng)
