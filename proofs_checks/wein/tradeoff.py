"""Subexponential time: the price of a weaker spike."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import comb

import mpmath
import numpy as np

from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Note,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    limit,
    mean_above,
)
from verify.kikuchi import kikuchi_degree

from .support import brute
from .support.draws import noise_matrix
from .support.figures import levels_figure
from .support.setting import EVEN, EXPONENT_TOLERANCE, MOSTLY, Count, even_levels, slide
from .support.thresholds import kikuchi_threshold, log_binomial

HALF = Fraction(1, 2)
# (p, δ): both ends and the middle at p = 4, a higher order, and p = 2, where δ drops out.
REGIMES = [(4, Fraction(0)), (4, HALF), (4, Fraction(1)), (6, Fraction(1, 3)), (2, HALF)]
DIGITS = [12 * 2**k for k in range(7)]  # n = 10^digits; multiples of 6, so that each n^δ is a power of ten
WRITTEN_OUT = {"n": [6, 7, 8], "order": [2, 4, 6]}  # small enough to list the entries of M
NOISE_DRAWS_PER_TRIAL = 3  # an eigenvalue is cheaper than a trial of the figure
EIGENVALUE_TOLERANCE = 1e-2  # enough to tell one level from the next


def printed_exponent(order: int, delta: Fraction) -> Fraction:
    """−p/4 + δ (1/2 − p/4)."""
    return -Fraction(order, 4) + delta * (HALF - Fraction(order, 4))


def exponent_without_the_half(order: int, delta: Fraction) -> Fraction:
    """−(1 + δ) p/4, which is wrong: δ/2 is left out."""
    return -(1 + delta) * Fraction(order, 4)


def threshold_exponent(digits: int, *, order: int, delta: Fraction) -> mpmath.mpf:
    """log λ / log n at n = 10^digits, for the λ of the detection claim at l = n^δ, kept from p/2 to n/2."""
    n = 10**digits
    n_to_the_delta = 10 ** int(digits * delta)
    level = min(max(order // 2, n_to_the_delta), n // 2)
    return mpmath.log10(kikuchi_threshold(n, order, level)) / digits


def tends_to(title: str, exponent: Callable[[int], mpmath.mpf], to: Fraction) -> Evidence:
    """An exponent, as a function of the digits of n, nears its limit."""
    return limit(title, exponent, DIGITS, to=to, within=EXPONENT_TOLERANCE, name="log₁₀ n")


def cost_bound(n: int, order: int, level: int) -> int:
    """n^(l + p/2)."""
    return n ** (level + order // 2)


def rows_bound(n: int, order: int, level: int) -> int:
    """n^l, which is wrong: it bounds the rows, and not the nonzeros."""
    return n**level


def nonzeros_within(n: int, order: int, level: int, *, bound: Count) -> Iterator[Comparison]:
    """M has at most `bound` nonzeros, and exactly C(n, l) d."""
    ones = dict.fromkeys(brute.sets(n, order), 1)
    nonzeros = int(np.count_nonzero(brute.kikuchi_matrix(ones, n, level)))
    yield at_most(nonzeros, bound(n, order, level))
    yield equal(nonzeros, comb(n, level) * kikuchi_degree(n, order, level))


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
        printed=r"For $\ell = n^\delta$ the running time is $n^{O(n^\ell)} = 2^{n^{\delta + o(1)}}$.",
        corrected=r"It is $n^{O(n^\delta)} = 2^{n^{\delta + o(1)}}$.",
        effect="None. The line above it has the right form, and the letter may have been misread in extraction.",
        refutation=refutation,
        repair=repair,
    )


def rows_exponent(digits: int) -> mpmath.mpf:
    """log log C(n, l) / log n, at n = 10^digits and l = n^(1/2)."""
    n = 10**digits
    level = 10 ** (digits // 2)
    return mpmath.log10(log_binomial(n, level)) / digits


def noise_over_d(n: int, order: int, level: int, *, trials: int, rng: np.random.Generator) -> Array:
    """Draws of the top eigenvalue of pure noise over d: the λ at which the signal's eigenvalue passes it."""
    tops = []
    for _ in range(NOISE_DRAWS_PER_TRIAL * trials):
        eigenvalue, _ = noise_matrix(n, order, level, rng=rng).top(rng, tol=EIGENVALUE_TOLERANCE)
        tops.append(eigenvalue)
    return np.array(tops) / kikuchi_degree(n, order, level)


@slide(
    "kikuchi-tradeoff",
    title="Time against strength",
    location="“Subexponential-Time Algorithms”, “Our Contributions” and “The Algorithm”",
    statement=r"""Level $\ell$ takes time $n^{O(\ell)}$. With $\ell = n^\delta$ that is $2^{n^{\delta + o(1)}}$, and the
    method works from $\lambda = n^{-p/4 + \delta (1/2 - p/4) + o(1)}$ on: from $n^{-p/4}$ in polynomial time to
    $n^{(1-p)/2}$ in exponential time.""",
    hypotheses=rf"{EVEN} $0 \le \delta \le 1$.",
    finite_form=r"""The exponent of $n$ in the threshold of the detection claim is followed exactly to $n = 10^{768}$,
    with $\ell = p/2$ for $\delta = 0$ and $\ell = n/2$ for $\delta = 1$. The matrix, written out from its definition,
    has $\binom{n}{\ell} d \le n^{\ell + p/2}$ nonzeros, which bounds the cost of a product. In samples, the norm of the
    noise over $d$ falls from each level to the next.""",
    depends=["kikuchi-detection", "kikuchi-recovery"],
    asymptotic=True,
    main=True,
    slow=True,
    full={"n": 20, "level": (2, 3, 4, 5), "trials": 20},
    most={"n": 26, "order": 6, "level": 6, "trials": 500},
)
def tradeoff(
    rng: np.random.Generator, n: int = 16, order: int = 4, level: tuple[int, ...] = (2, 3, 4), trials: int = 12
) -> Iterator[object]:
    for p, delta in REGIMES:
        exponent = partial(threshold_exponent, order=p, delta=delta)
        yield tends_to(f"The threshold's exponent for p = {p}, δ = {delta}", exponent, printed_exponent(p, delta))
    exponent = partial(threshold_exponent, order=4, delta=HALF)
    wrong = exponent_without_the_half(order=4, delta=HALF)
    yield control(tends_to("The exponent is −(1 + δ) p/4, for p = 4, δ = 1/2", exponent, wrong))

    cases = even_levels(**WRITTEN_OUT)
    yield exhaustive("The nonzeros of the matrix", cases, partial(nonzeros_within, bound=cost_bound))
    yield control(exhaustive(r"There are at most $n^\ell$", cases, partial(nonzeros_within, bound=rows_bound)))
    yield running_time_erratum(
        refutation=tends_to("n^(n^ℓ) is 2^(n^(δ + o(1))), for δ = 1/2", printed_time_exponent, HALF),
        repair=tends_to("n^(n^δ) is 2^(n^(δ + o(1))), for δ = 1/2", corrected_time_exponent, HALF),
    )
    yield tends_to("The matrix has 2^(n^(δ + o(1))) rows, for δ = 1/2", rows_exponent, HALF)

    noise = {ell: noise_over_d(n, order, ell, trials=trials, rng=rng) for ell in level}
    for lower, higher in pairwise(level):
        yield mean_above(f"The noise over d falls from level {lower} to {higher}", noise[higher] < noise[lower], MOSTLY)
    yield levels_figure(noise, n=n, order=order, trials=trials, rng=rng)
    yield Note("At sizes that can be run, the gain is largest from the first level to the second.")
