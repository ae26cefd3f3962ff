"""Section 2: the main lemma."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from math import inf, isqrt, log, sqrt
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Figure,
    Note,
    Panel,
    Reading,
    Series,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support import notation
from ..support.matrices.pair_sums import LOPSIDED, PairSums
from ..support.matrices.setting import SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import dimension, leading, peaked, root_pairs, uneven
from ..support.matrices.walks import pair_cases, pairs
from .correlation_proofs import proved_for_signs
from .pairs import displayed_moment
from .sampled_squares import sampled_second_moments
from .walk_mean import mean_of_walk_matrix

Correlation = Callable[[int, Fraction, int], float]  # of n, snr and the length

LENGTH_OF_SNR = Fraction(3, 2)  # up to the threshold no length is long enough, so the walks take that of this snr


def limiting_correlation(snr: Fraction) -> Fraction:
    """1 − 1/snr² above the threshold snr = 1, and 0 below it."""
    return 1 - 1 / snr**2 if snr > 1 else Fraction(0)


def squared_correlation(spike: Mapping[Any, int], lam: Fraction, length: int) -> Fraction:
    """(E⟨P, x x′⟩)² / (n² E‖P‖²), with the mean from Lemma 2.3, and E‖P‖² summed over every pair of walks."""
    n = dimension(spike)
    x = leading(spike, n)
    second_moment = Fraction(0)
    for (i, j), share in root_pairs(spike):
        entries_alike = share * n * (n - 1)
        entry = sum(displayed_moment(alpha, beta, x, lam) for alpha, beta in pairs(n, length, i, j))
        second_moment += entries_alike * entry
    return mean_of_walk_matrix(x, lam, length) ** 2 / (n**2 * second_moment)


def correlation_is_exact(n: int, length: int) -> Comparison:
    """The symbolic layer's correlation is that of the sum over pairs, for a spike with three different entries."""
    spike, lam = {Fraction(7, 5): 1, Fraction(1, 5): 1, 1: n - 2}, Fraction(2, 3)
    correlation = verify.correlation(est.walk(length), x=leading(spike, n), lam=lam)
    return equal(correlation**2, squared_correlation(spike, lam, length))


def other_correlations_are_exact(length: int) -> Iterator[Comparison]:
    """So are the correlation of one entry with xᵢ xⱼ, and both correlations for a random spike, on n = 4 vertices."""
    n, walk, lam = 4, est.walk(length), Fraction(2, 7)
    fixed = PairSums(x=uneven(n), lam=lam)
    entry = verify.correlation(walk, x=fixed.x, lam=lam, at=(0, 1))
    yield equal(entry * abs(entry), fixed.mean(walk) ** 2 / fixed.product_moment(walk, walk))

    random = PairSums(n=n, lam=lam, prior=LOPSIDED)
    m2, m4 = (sum(p * a**k for a, p in zip(LOPSIDED.atoms, LOPSIDED.probabilities, strict=True)) for k in (2, 4))
    ratio = random.mean(walk) ** 2 / random.product_moment(walk, walk)
    yield equal(verify.correlation(walk, n=n, lam=lam, prior=LOPSIDED, at=(0, 1)) ** 2, ratio / m2**2)
    entries = n * (n - 1)
    mean_fourth_power_of_norm = entries * m2**2 + n * m4
    yield equal(
        verify.correlation(walk, n=n, lam=lam, prior=LOPSIDED) ** 2, entries * ratio / mean_fourth_power_of_norm
    )


@cache  # the limits and the figure share their costliest values
def for_signs(n: int, snr: Fraction, length: int) -> float:
    """E⟨P, x x′⟩ / (n (E‖P‖²)^(1/2)), for x ∈ {±1}ⁿ."""
    return float(verify.correlation(est.walk(length), n=n, lam=strength(n, snr)))


def for_peaks(n: int, snr: Fraction, length: int) -> float:
    """E⟨P, x x′⟩ / (n (E‖P‖²)^(1/2)), for a spike with two entries of n^(1/4)."""
    return float(verify.correlation(est.walk(length), x=peaked(n), lam=strength(n, snr)))


def at_long_length(n: int, *, snr: Fraction, correlation: Correlation = for_signs) -> float:
    """The correlation at ℓ = ⌈log n / log snr⌉."""
    return correlation(n, snr, long_enough(n, snr))


def at_fixed_growth(n: int, *, snr: Fraction) -> float:
    """The correlation for signs at ℓ = ⌈log n / log(3/2)⌉, a length that has a meaning at any snr."""
    return for_signs(n, snr, long_enough(n, LENGTH_OF_SNR))


def scaled_at_threshold(n: int) -> float:
    """√n times that correlation at snr 1. It nears 1, since identical walks make up the second moment."""
    return sqrt(n) * at_fixed_growth(n, snr=Fraction(1))


def reaches_its_limit(title: str, snr: Fraction, correlation: Correlation) -> Evidence:
    """At ℓ = ⌈log n / log snr⌉, the correlation tends to 1 − 1/snr²."""
    sequence = partial(at_long_length, snr=snr, correlation=correlation)
    return limit(title, sequence, SIZES, to=limiting_correlation(snr), within=1e-3)


def is_the_least_length(n: int, snr: Fraction) -> bool:
    """ℓ = ⌈log n / log snr⌉ is the least length with (λ² n)^ℓ ≥ n²: the proof's C is 2."""
    growth, length = strength(n, snr) ** 2 * n, long_enough(n, snr)
    return growth ** (length - 1) < n**2 <= growth**length


def at_half_the_length(n: int, *, snr: Fraction) -> float:
    """The correlation for signs at half that length, where the proof's C is 1."""
    return for_signs(n, snr, long_enough(n, snr) // 2)


def near_misses() -> Iterator[Evidence]:
    """At snr 2, the same check rejects shorter walks, and other limits."""
    snr = Fraction(2)
    c = limiting_correlation(snr)
    tends = partial(limit, along=SIZES, within=1e-3)
    rejected = tends("Half the length, C = 1", partial(at_half_the_length, snr=snr), to=c)
    yield control(rejected.with_sides("the correlation", "the claimed limit"))
    yield control(tends("A fixed length, 5", partial(for_signs, snr=snr, length=5), to=c))
    rejected = tends("A limit of 1 − 1/snr", partial(at_long_length, snr=snr), to=1 - 1 / snr)
    yield control(rejected.with_sides("the correlation", "the claimed limit"))
    rejected = tends("A limit of (1 − 1/snr²)^(1/2)", partial(at_long_length, snr=snr), to=sqrt(c))
    yield control(rejected.with_sides("the correlation", "the claimed limit"))


def at_growing_snr(n: int) -> float:
    """The correlation for signs at snr = n^(1/4)."""
    return at_long_length(n, snr=Fraction(isqrt(isqrt(n))))


def scaled_shortfall(n: int) -> float:
    """snr² (1 − that correlation)."""
    return isqrt(n) * (1 - at_growing_snr(n))


def at_both_extremes() -> Iterator[Evidence]:
    """The correlation vanishes up to the threshold, and tends to 1 if snr grows, as section 1.1 remarks."""
    yield limit("At snr 1 it vanishes like 1/√n", scaled_at_threshold, SIZES, to=1, within=1e-6)
    yield limit("At snr 9/10 it vanishes", partial(at_fixed_growth, snr=Fraction(9, 10)), SIZES, to=0, within=1e-6)
    yield limit("At snr n^(1/4) it tends to 1", at_growing_snr, SIZES, to=1, within=1e-5)
    yield limit("And it falls short of 1 by 1/snr²", scaled_shortfall, SIZES, to=1, within=1e-3)


LENGTH_READING = Reading(
    printed=r"$\ell = O(\log_{1 + \delta} n)$",
    read_as=r"$\ell = C \log_{\lambda^2 n} n$ for a large enough constant $C$. The checks take $C = 2$.",
    because=r"""The proof chooses the length in just this way, and section 1.2 asks for $\ell \ge O_\delta(\log n)$.
        The controls show that a fixed length, or $C = 1$, falls short of the limit.""",
)


def printed_ratio(delta: Fraction) -> Fraction:
    """1 / (1 − δ/2)."""
    return 1 / (1 - delta / 2)


def corrected_ratio(delta: Fraction) -> Fraction:
    """1 / (1 + δ/2)."""
    return 1 / (1 + delta / 2)


def bounds_the_series(delta: Fraction) -> Iterator[Comparison]:
    """The corrected q bounds (1 + λ² ‖x‖∞²) / (n λ²) if λ² ‖x‖∞² ≤ δ, and Σ q^k is 1 + 2/δ, less its tail."""
    q, length = corrected_ratio(delta), long_enough(SIZES[0], 1 + delta)
    yield at_most((1 + delta) / (1 + delta) ** 2, q)
    series = sum(q**k for k in range(length))
    yield at_most(series, 1 + 2 / delta)
    yield equal(series, (1 + 2 / delta) * (1 - q**length))


def printed_series(n: int) -> Fraction:
    """Σ_(k < ℓ) q^k with the printed ratio q, at δ = 1/2 and ℓ = ⌈log n / log(1 + δ)⌉."""
    delta = Fraction(1, 2)
    return sum((printed_ratio(delta) ** k for k in range(long_enough(n, 1 + delta))), start=Fraction(0))


def printed_series_over_log(n: int) -> float:
    """That series over log n. Any bound that is free of n would send this to 0."""
    return printed_series(n) / log(n)


def ratio_erratum() -> Iterator[Erratum | Evidence]:
    """The ratio of the proof's geometric series."""
    yield erratum(
        "proof",
        "typo",
        printed=r"""$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2)^k \le \frac{1}{1 - \delta / 2}$, from which the
            sum over $k$ is bounded by $\delta^{-O(1)}$.""",
        corrected=r"""$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2) \le \frac{1}{1 + \delta / 2}$, once $n$ is so
            large that $\lambda^2 \|x\|_\infty^2 \le \delta$. The printed inequality is true for $\delta < 2$, but a
            ratio above 1 does not bound the geometric series.""",
        effect=r"""None. The sign of $\delta / 2$ changes, and the exponent $k$ is dropped, since the sum raises the
            whole ratio to that power. The series is then at most $1 + 2 / \delta$.""",
        symbols=notation.of_matrices("Y δ ℓ", r"$k < \ell$ is the number of edges that two walks share."),
        sides=(
            "the series with the printed ratio, for δ = 1/2 and divided by log n,",
            "its limit under any bound that is free of n",
        ),
        refutation=limit(
            "At δ = 1/2, the series with the printed ratio over log n, which any bound δ^(−O(1)) would send to 0",
            printed_series_over_log,
            SIZES,
            to=0,
            within=1,
        ),
        repair=exhaustive(
            "The corrected ratio holds, and bounds the series by 1 + 2/δ",
            grid(delta=[Fraction(tenths, 10) for tenths in range(1, 41)]),
            bounds_the_series,
        ),
    )
    yield limit("With the printed ratio the series diverges", printed_series, SIZES, to=inf, beyond=10**6)


def against_n(snr: Fraction) -> Panel:
    """At a fixed length the correlation falls with n, and at a growing one it settles."""
    sizes = [100**power for power in range(1, 7)]
    curves = [
        Series(f"length {length}", sizes, [for_signs(n, snr, length) for n in sizes]) for length in (3, 7, 15, 30)
    ]
    curves.append(Series("length log n / log snr", sizes, [at_long_length(n, snr=snr) for n in sizes]))
    curves.append(Series("1 − 1/snr²", [sizes[0], sizes[-1]], [limiting_correlation(snr)] * 2, dashed=True))
    return Panel(f"Against n, at snr {float(snr)}", "n", "correlation", curves, log_x=True)


def against_length(snr: Fraction) -> Panel:
    """The larger n is, the longer the walks must be."""
    lengths = [1, 2, 3, 5, 8, 12, 16, 20, 25, 30, 36, 42, 50]
    curves = [
        Series(f"n = {label}", lengths, [for_signs(n, snr, length) for length in lengths])
        for label, n in [("100", 100), ("10⁴", 10**4), ("10⁸", 10**8), ("10¹²", 10**12)]
    ]
    curves.append(Series("1 − 1/snr²", [lengths[0], lengths[-1]], [limiting_correlation(snr)] * 2, dashed=True))
    return Panel(f"Against length, at snr {float(snr)}", "length", "correlation", curves)


def against_snr() -> Panel:
    """The threshold at snr 1 sharpens with n."""
    snrs = [Fraction(tenths, 10) for tenths in (6, 8, 10, 11, 12, 13, 15, 17, 20, 25)]
    curves = [
        Series(f"n = {label}, length {length}", snrs, [for_signs(n, snr, length) for snr in snrs])
        for label, n, length in [("400", 400, 7), ("10⁴", 10**4, 20), ("10⁸", 10**8, 50)]
    ]
    curves.append(Series("1 − 1/snr²", snrs, [limiting_correlation(snr) for snr in snrs], dashed=True))
    return Panel("Against snr", "snr", "correlation", curves)


def correlation_figure() -> Figure:
    """The exact correlation against n, the length and snr."""
    return Figure(
        "The exact correlation of the self-avoiding walks",
        """For a spike of signs, under any noise of mean 0 and variance 1. Nothing here is sampled. At a fixed length
        the correlation falls to 0 as $n$ grows; a logarithmic length keeps it. At a fixed $n$, walks can also be too
        long.""",
        [against_n(snr=Fraction(3, 2)), against_length(snr=Fraction(3, 2)), against_snr()],
        featured=True,
    )


CORRECTED_ELSEWHERE = Note(
    r"""Two steps of the proof are corrected under their own names: Lemma 2.7, which holds on average over $i$ and
    $j$ but not for each, and the count of pairs. Neither changes the conclusion."""
)


@matrix_claim(
    "lemma-2.1",
    title="Walks correlate with the spike",
    location="Section 2",
    statement=r"""With $\ell = O(\log_{1 + \delta} n)$, the matrix $P$ of self-avoiding walks of length $\ell$ has
        $$\frac{E \langle P(Y), x x^\top \rangle}{n \, (E \|P(Y)\|_F^2)^{1/2}} = \delta^{O(1)}.$$""",
    hypotheses=r"""$\|x\|^2 = n$, $\|x\|_\infty^2 = n^{1 - \Omega(1)}$ and $\lambda \sqrt{n} = 1 + \delta$ with
        $\delta = \Omega(1)$; the noise above the diagonal is independent, with mean 0 and variance 1.""",
    finite_form=r"""At $\ell = \lceil \log_{1 + \delta} n \rceil \ge 2$, let $c = 1 - 1 / (1 + \delta)^2$. For signs the
        correlation is at least $c / \sqrt{1 + 3 \ell^3 / n}$, for all $n \ge \ell^3$. Its exact value, up to
        $n = 10^{12}$, tends to $c$, also for a spike with two entries of $n^{1/4}$; at and below the threshold it tends
        to 0, and for growing snr to 1.""",
    depends=("lemma-2.3", "pair-moment", "lemma-2.7", "pair-count"),
    asymptotic=True,
    main=True,
    full={"n": (4, 5, 6, 7), "length": (1, 2, 3, 4), "snr": (Fraction(5, 4), Fraction(3, 2), Fraction(2), Fraction(3))},
    most={"n": 20, "length": 7, "snr": 10_000},
)
def lemma_2_1(
    rng: np.random.Generator,
    n: tuple[int, ...] = (4, 5),
    length: tuple[int, ...] = (1, 2, 3),
    snr: tuple[Fraction, ...] = (Fraction(3, 2), Fraction(2)),
) -> Iterator[object]:
    yield from proved_for_signs(limiting_correlation)
    yield exhaustive("The squared correlation, pair by pair", pair_cases(n, length), correlation_is_exact)
    yield exhaustive("The same for one entry, and a random spike", grid(length=[2, 3]), other_correlations_are_exact)

    yield LENGTH_READING
    yield exhaustive("The length is the least with (λ² n)^ℓ ≥ n²", grid(n=SIZES, snr=snr), is_the_least_length)
    for s in snr:
        yield reaches_its_limit(f"The limit at snr {s}, for signs", s, for_signs)
        yield reaches_its_limit(f"The limit at snr {s}, for two entries of n^(1/4)", s, for_peaks)
    yield from near_misses()
    yield from at_both_extremes()
    yield from ratio_erratum()

    yield from sampled_second_moments(rng)
    yield correlation_figure()
    yield CORRECTED_ELSEWHERE
