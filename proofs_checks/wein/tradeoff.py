"""Subexponential time: the price of a weaker spike."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import comb, log
from typing import Any

import mpmath
import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Note,
    Reading,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    mean_above,
)
from verify.kikuchi import kikuchi_degree

from .support import brute
from .support.draws import noise_matrix
from .support.figures import levels_figure
from .support.setting import EVEN, MOSTLY, QUARTER, Count, even_levels, exponent_tends_to, slide
from .support.thresholds import kikuchi_threshold, level_at, log_binomial
from .tradeoff_proofs import exponent_is_proved

HALF = Fraction(1, 2)
# (p, δ): both ends and the middle at p = 4, a higher order, and p = 2, where δ drops out.
REGIMES = [(4, Fraction(0)), (4, HALF), (4, Fraction(1)), (6, Fraction(1, 3)), (2, HALF)]
SMALL_POWERS = list(grid(digits=[2, 4]))  # n = 10^digits, small enough to write out the numbers whose logs are followed
LEVELS_AT_A_MILLION = [  # (p, δ) and the level at n = 10⁶
    {"order": 6, "delta": Fraction(0), "level": 3},
    {"order": 6, "delta": Fraction(1, 3), "level": 100},
    {"order": 6, "delta": Fraction(1), "level": 500_000},
]
WRITTEN_OUT = {"n": [6, 7, 8], "order": [2, 4, 6]}  # small enough to list the entries of M
NOISES = ("gaussian", "rademacher")
NOISE_DRAWS_PER_TRIAL = 3  # an eigenvalue is cheaper than a trial of the figure
EIGENVALUE_TOLERANCE = 1e-2  # enough to tell one level from the next


def printed_exponent(order: Any, delta: Any) -> Any:
    """−p/4 + δ (1/2 − p/4)."""
    return -order * QUARTER + delta * (HALF - order * QUARTER)


def exponent_with_a_lower_power(order: Any, delta: Any) -> Any:
    """−p/4 + δ (1/4 − p/4), which is wrong."""
    return printed_exponent(order, delta) - delta * QUARTER


def threshold_exponent(digits: int, *, order: int, delta: Fraction) -> mpmath.mpf:
    """log λ / log n at n = 10^digits, for the λ of the detection claim at l = n^δ, kept from p/2 to n/2."""
    level = level_at(digits, order=order, delta=delta)
    return mpmath.log10(kikuchi_threshold(10**digits, order, level)) / digits


def follows_the_threshold(order: int, delta: Fraction, level: int) -> Comparison:
    """At n = 10⁶, n to the power that is followed is the threshold at this level."""
    n = 10**6
    return close(float(n ** threshold_exponent(6, order=order, delta=delta)), float(kikuchi_threshold(n, order, level)))


def threshold_has_the_printed_exponent() -> Iterator[Evidence]:
    """The exponent tends to the printed one, and not to one in which the power of n is off by 1/4."""
    yield exhaustive("The exponent that is followed is the threshold's", LEVELS_AT_A_MILLION, follows_the_threshold)
    for p, delta in REGIMES:
        exponent = partial(threshold_exponent, order=p, delta=delta)
        title = f"The threshold's exponent for p = {p}, δ = {delta}"
        yield exponent_tends_to(title, exponent, printed_exponent(p, delta))
    exponent = partial(threshold_exponent, order=4, delta=HALF)
    printed = printed_exponent(4, HALF)
    yield control(exponent_tends_to("−(p + 1)/4 in place of −p/4, for p = 4, δ = 1/2", exponent, printed - QUARTER))


def cost_bound(n: int, order: int, level: int) -> int:
    """n^(l + p/2)."""
    return n ** (level + order // 2)


def half_of_the_cost_bound(n: int, order: int, level: int) -> int:
    """n^(l + p/2) / 2, which is wrong at p = 2 and l = 1, where all entries but the diagonal are nonzero."""
    return cost_bound(n, order, level) // 2


def nonzeros_within(n: int, order: int, level: int, *, bound: Count) -> Iterator[Comparison]:
    """M has at most `bound` nonzeros, and exactly C(n, l) d."""
    ones = dict.fromkeys(brute.sets(n, order), 1)
    nonzeros = int(np.count_nonzero(brute.kikuchi_matrix(ones, n, level)))
    yield at_most(nonzeros, bound(n, order, level))
    yield equal(nonzeros, comb(n, level) * kikuchi_degree(n, order, level))


def product_costs_within(n: int, order: int, level: int) -> Iterator[Comparison]:
    """A product takes 2 C(n, p/2)² operations for each core S ∩ T, or its like for the complements: 2 n^(l + p/2)."""
    h = order // 2
    cores = min(comb(n, level - h), comb(n, n - level - h))
    operations = est.kikuchi_operator(np.ones(comb(n, order)), level, n=n, order=order).flops
    yield at_most(operations, 2 * cost_bound(n, order, level))
    yield equal(operations, 2 * comb(n, h) ** 2 * cores)


def spare_exponent(digits: int, *, order: int, level: int) -> float:
    """log(`cost_bound` / the nonzeros of M) / log n, at n = 10^digits: what the bound's exponent has to spare."""
    n = 10**digits
    nonzeros = comb(n, level) * kikuchi_degree(n, order, level)
    return log(cost_bound(n, order, level) // nonzeros, n)


def printed_time_exponent(digits: int) -> mpmath.mpf:
    """The e with n^(n^l) = 2^(n^e), at n = 10^digits and l = n^(1/2)."""
    n = 10**digits
    level = mpmath.sqrt(n)
    return subexponential_exponent(n, log_of_power=level * mpmath.log(n))


def corrected_time_exponent(digits: int) -> mpmath.mpf:
    """The e with n^(n^δ) = 2^(n^e), at n = 10^digits and δ = 1/2."""
    n = 10**digits
    return subexponential_exponent(n, log_of_power=mpmath.log(n) / 2)


def subexponential_exponent(n: int, log_of_power: mpmath.mpf) -> mpmath.mpf:
    """The e with n^power = 2^(n^e): (log power + log log₂ n) / log n."""
    return (log_of_power + mpmath.log(mpmath.log(n, 2))) / mpmath.log(n)


def running_time_erratum(refutation: Evidence, repair: Evidence) -> Erratum:
    """The exponent of the running time has l in place of δ."""
    return erratum(
        "statement",
        "typo",
        printed=r"At level $\ell = n^\delta$, the time taken is $n^{O(n^\ell)} = 2^{n^{\delta+o(1)}}$.",
        corrected=r"It is $n^{O(n^\delta)} = 2^{n^{\delta + o(1)}}$.",
        effect=r"""None. The right side of the equation is correct, and so is $n^{O(\ell)}$ on the same slide. The
        letter may have been misread in extraction.""",
        harmless=True,
        location="“The Algorithm”",
        symbols=r"The tensor has side $n$, the algorithm's matrix has a row for each set of $\ell$ indices, and "
        r"$0 < \delta < 1$.",
        sides=(r"the exponent $a$ with $n^{n^\ell} = 2^{n^a}$, for δ = 1/2,", "the printed limit δ"),
        refutation=refutation,
        repair=repair,
    )


def rows_exponent(digits: int) -> mpmath.mpf:
    """log log C(n, l) / log n, at n = 10^digits and l = n^(1/2)."""
    n = 10**digits
    level = 10 ** (digits // 2)
    return mpmath.log10(log_binomial(n, level)) / digits


def exponents_give_the_counts(digits: int) -> Iterator[Comparison]:
    """With l = n^(1/2), the exponents that are followed give back n^l and C(n, l)."""
    n, level = 10**digits, 10 ** (digits // 2)
    yield close(float(n ** corrected_time_exponent(digits)), log(n**level, 2))
    yield close(float(n ** rows_exponent(digits)), log(comb(n, level)))


def running_time() -> Iterator[Evidence | Erratum]:
    """A product costs n^(l + p/2), which for l = n^δ is 2^(n^(δ + o(1))); and M has that many rows."""
    cases = even_levels(**WRITTEN_OUT)
    yield exhaustive("The nonzeros of the matrix", cases, partial(nonzeros_within, bound=cost_bound))
    rejected = exhaustive("Half as many", cases, partial(nonzeros_within, bound=half_of_the_cost_bound))
    yield control(rejected.with_sides("the number of nonzeros", "the bound"))
    spare = partial(spare_exponent, order=6, level=5)
    yield exponent_tends_to("The exponent ℓ + p/2 has nothing to spare, for p = 6, ℓ = 5", spare, Fraction(0))
    yield exhaustive("The operations of a product", cases, product_costs_within)

    yield exhaustive("The exponents that are followed are those of the counts", SMALL_POWERS, exponents_give_the_counts)
    yield running_time_erratum(
        refutation=exponent_tends_to("n^(n^ℓ) is 2^(n^(δ + o(1))), for δ = 1/2", printed_time_exponent, HALF),
        repair=exponent_tends_to("n^(n^δ) is 2^(n^(δ + o(1))), for δ = 1/2", corrected_time_exponent, HALF),
    )
    yield exponent_tends_to("The matrix has 2^(n^(δ + o(1))) rows, for δ = 1/2", rows_exponent, HALF)
    yield control(exponent_tends_to("It has 2^(n^(0.9 δ + o(1)))", rows_exponent, Fraction(9, 10) * HALF))


def noise_over_d(n: int, order: int, level: int, *, noise: str, trials: int, rng: np.random.Generator) -> Array:
    """Draws of the top eigenvalue of pure noise over d: the λ at which the signal's eigenvalue passes it."""
    tops = []
    for _ in range(NOISE_DRAWS_PER_TRIAL * trials):
        eigenvalue, _ = noise_matrix(n, order, level, noise=noise, rng=rng).top(rng, tol=EIGENVALUE_TOLERANCE)
        tops.append(eigenvalue)
    return np.array(tops) / kikuchi_degree(n, order, level)


def refuse_levels_out_of_order(levels: Sequence[int]) -> None:
    """Refuse levels that hold no step from a lower one to a higher one, or a step back."""
    if len(levels) < 2 or any(lower >= higher for lower, higher in pairwise(levels)):
        raise ValueError(f"each level is compared with the next, so give two or more in increasing order, not {levels}")


@slide(
    "kikuchi-tradeoff",
    title="Time against strength",
    location="“Subexponential-Time Algorithms”, “Our Contributions” and “The Algorithm”",
    statement=r"""Level $\ell$ takes time $n^{O(\ell)}$, which for $\ell = n^\delta$ is $2^{n^{\delta+o(1)}}$. The
    hierarchy then does as well as sum of squares, which handles $\lambda \sim n^{-p/4 + \delta(1/2 - p/4)}$: from
    $\lambda \sim n^{-p/4}$ in polynomial time to $\lambda \sim n^{(1-p)/2}$ in exponential time.""",
    hypotheses=rf"{EVEN} $0 \le \delta \le 1$.",
    finite_form=r"""The exponent of $n$ in the threshold of the detection claim is followed exactly to $n = 10^{768}$.
    That threshold is supplied here: the slides print none for a given level. The matrix, written out from its
    definition, has $\binom{n}{\ell} d \le n^{\ell + p/2}$ nonzeros, and a product takes at most twice that bound in
    operations. In samples, the norm of the noise over $d$ falls from each level to the next.""",
    depends=["kikuchi-detection", "kikuchi-recovery"],
    asymptotic=True,
    main=True,
    slow=True,
    full={"n": 20, "level": (2, 3, 4, 5), "trials": 20},
    most={"n": 26, "order": 6, "level": 6, "trials": 500},
)
def tradeoff(
    rng: np.random.Generator, n: int = 16, order: int = 4, level: tuple[int, ...] = (2, 3, 4), trials: int = 8
) -> Iterator[object]:
    refuse_levels_out_of_order(level)
    yield from exponent_is_proved(printed_exponent, wrong=exponent_with_a_lower_power)
    yield from threshold_has_the_printed_exponent()
    yield Reading(
        printed=r"$\lambda \sim n^{-p/4 + \delta(1/2 - p/4)}$",
        location="“Subexponential-Time Algorithms”",
        read_as=r"""Equality up to a factor $n^{o(1)}$, at level $\ell = n^\delta$. At the two ends, $\ell = p/2$ for
        $\delta = 0$ and $\ell = n/2$ for $\delta = 1$.""",
        because=r"""The slides compare exponents only, and the Chernoff bound of their analysis brings a factor
        $\sqrt{\log n}$. They ask for $p/2 \leq \ell \leq n - p/2$, and the levels $\ell$ and $n - \ell$ are alike.""",
    )
    yield from running_time()

    tops = {}
    for noise in NOISES:
        tops[noise] = {ell: noise_over_d(n, order, ell, noise=noise, trials=trials, rng=rng) for ell in level}
        for lower, higher in pairwise(level):
            falls = tops[noise][higher] < tops[noise][lower]
            yield mean_above(f"‖M‖/d falls from level {lower} to {higher} (n = {n}, {noise} noise)", falls, MOSTLY)
    yield levels_figure(tops["gaussian"], n=n, order=order, trials=trials, rng=rng)
    yield Note("At sizes that can be run, the gain is largest from the first level to the second.")
