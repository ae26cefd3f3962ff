"""Section 2: the main lemma."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from math import log
from typing import Any

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import Array
from verify.brute import outcomes
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_below,
    sampled_mean,
)

from ..support.matrices.draws import walk_entries
from ..support.matrices.setting import HEAVY, LENGTH_EFFECT, SIZES, long_enough, matrix_claim, strength
from ..support.matrices.spikes import dimension, leading, peaked, root_pairs
from ..support.matrices.walks import pairs
from .averages import mean_of_walk_matrix
from .pairs import displayed_moment

Correlation = Callable[[int, Fraction, int], float]  # of n, snr and the length

# The sampled model is the smallest with two walks, 0-2-1 and 0-3-1, so that every outcome of the noise can be listed.
SAMPLED_X = (1, -1, 1, 1)
SAMPLED_LAM = Fraction(1, 2)

# The variance of a square needs only four moments, which for Student's t with 5 degrees are 0, 1, 0 and 9.
LIKE_STUDENT = est.FiniteLaw([-3, 0, 3], [Fraction(1, 18), Fraction(8, 9), Fraction(1, 18)])
SAME_FOUR_MOMENTS: dict[str, Any] = {  # for each noise that is sampled, a finite one
    "rademacher": "rademacher",
    "example-A.6(1)": "example-A.6(1)",
    "student-t(5)": LIKE_STUDENT,
}

# Under heavy tails a square has no variance, so it is capped, at about nine times its mean. That can only lower it.
CAP = 30
CAPPED_DRAWS = 30_000  # these bring the 99.9% bounds within about 0.1 of the mean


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


def correlation_is_exact(n: int, length: int) -> Comparison | None:
    """The symbolic layer's correlation is that of the sum over pairs, for a spike with three different entries."""
    if length >= n:
        return None
    spike, lam = {Fraction(7, 5): 1, Fraction(1, 5): 1, 1: n - 2}, Fraction(2, 3)
    correlation = verify.correlation(est.walk(length), x=leading(spike, n), lam=lam)
    return equal(correlation**2, squared_correlation(spike, lam, length))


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


def at_length_2_log_n(n: int, *, snr: Fraction) -> float:
    """The correlation for signs at ℓ = 2 log n, a length that has a meaning at any snr."""
    return for_signs(n, snr, round(2 * log(n)))


def reaches_its_limit(title: str, snr: Fraction, correlation: Correlation) -> Evidence:
    """At ℓ = ⌈log n / log snr⌉, the correlation tends to 1 − 1/snr²."""
    sequence = partial(at_long_length, snr=snr, correlation=correlation)
    return limit(title, sequence, SIZES, to=limiting_correlation(snr), within=1e-3)


def length_erratum(repair: Evidence) -> Erratum:
    """A fixed length is O(log n) too, and there the correlation vanishes."""
    return erratum(
        "statement",
        "typo",
        printed=r"Setting $\ell = O(\log_{1 + \delta} n)$.",
        corrected=r"""$\ell = \Theta(\log_{1 + \delta} n)$, with $(1 + \delta)^{2 \ell} / n$ growing: the length has to
            be large. At any fixed length the correlation tends to 0.""",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The correlation at length 5 and snr 2",
            partial(for_signs, snr=Fraction(2), length=5),
            SIZES,
            to=0.75,
            within=0.7,
        ),
        repair=repair,
    )


def printed_ratio_holds(n: int, delta: int, k: int) -> Comparison:
    """(1 + λ² ‖x‖∞²)^k / (n λ²) ≤ 1 / (1 − δ/2), for a spike of signs."""
    lam = strength(n, 1 + delta)
    return at_most((1 + lam**2) ** k / (n * lam**2), 1 / (1 - Fraction(delta, 2)))


def corrected_ratio_holds(delta: Fraction, share: Fraction) -> Iterator[Comparison | bool]:
    """(1 + λ² ‖x‖∞²) / (n λ²) ≤ 1 / (1 + δ/2) < 1, where λ² ‖x‖∞² is the given `share` of δ."""
    bound = 1 / (1 + delta / 2)
    yield at_most((1 + share * delta) / (1 + delta) ** 2, bound)
    yield bound < 1


def ratio_erratum() -> Erratum:
    """The ratio of the proof's geometric series."""
    deltas = [Fraction(tenths, 10) for tenths in range(1, 41)]
    return erratum(
        "proof",
        "typo",
        printed=r"$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2)^k \le 1 / (1 - \delta / 2)$.",
        corrected=r"""$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2) \le 1 / (1 + \delta / 2)$, once $n$ is so
            large that $\lambda^2 \|x\|_\infty^2 \le \delta$. The printed bound is negative for $\delta > 2$. For
            $\delta < 2$ it is true but exceeds 1, so it cannot bound the geometric series that follows.""",
        effect="None.",
        refutation=exhaustive(
            "The printed inequality, for a spike of signs", grid(n=[10**4], delta=[3], k=[1]), printed_ratio_holds
        ),
        repair=exhaustive(
            "The corrected ratio holds, and is below 1",
            grid(delta=deltas, share=[Fraction(0), Fraction(1)]),
            corrected_ratio_holds,
        ),
    )


def second_moment_at(variance: Fraction | int) -> Fraction:
    """2 (σ² + λ²)² + 2 λ⁴: E Pᵢⱼ² in the sampled model, if the noise had variance σ²."""
    return 2 * (variance + SAMPLED_LAM**2) ** 2 + 2 * SAMPLED_LAM**4


def exact_second_moment() -> Any:
    """E Pᵢⱼ² in the sampled model, from the symbolic layer."""
    return verify.second_moment(est.walk(2), x=SAMPLED_X, lam=SAMPLED_LAM, at=(0, 1))


def fourth_power(Y: Any, x: Any) -> Any:
    """Pᵢⱼ⁴ = (Y₀₂ Y₁₂ + Y₀₃ Y₁₃)⁴, in the sampled model."""
    return (Y[0, 2] * Y[1, 2] + Y[0, 3] * Y[1, 3]) ** 4


def squares(count: int, *, noise: str, rng: np.random.Generator) -> Array:
    """`count` draws of Pᵢⱼ², in the sampled model."""
    return walk_entries(count, length=2, x=SAMPLED_X, lam=SAMPLED_LAM, noise=noise, rng=rng) ** 2


def sampled_second_moment(title: str, noise: str, rng: np.random.Generator) -> list[Evidence]:
    """Draws of Pᵢⱼ² have the exact mean."""
    entries = [(0, 2), (1, 2), (0, 3), (1, 3)]
    second = exact_second_moment()
    fourth = outcomes.expectation(fourth_power, entries, x=SAMPLED_X, lam=SAMPLED_LAM, noise=SAME_FOUR_MOMENTS[noise])
    return sampled_mean(
        title,
        partial(squares, noise=noise, rng=rng),
        exact=second,
        variance=fourth - second**2,
        wrong=second_moment_at(variance=Fraction(6, 5)),
        variant="Noise of variance 1.2",
    )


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
        "The exact correlation",
        "For a spike of signs, under any noise of variance 1. Nothing here is sampled.",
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
    statement=r"""Setting $\ell = O(\log_{1 + \delta} n)$, the matrix $P$ of self-avoiding walks of length $\ell$ has
        $$\frac{E \langle P(Y), x x^\top \rangle}{n \, (E \|P(Y)\|_F^2)^{1/2}} = \delta^{O(1)}.$$""",
    hypotheses=r"""$\|x\|^2 = n$, $\|x\|_\infty^2 = n^{1 - \Omega(1)}$ and $\lambda \sqrt{n} = 1 + \delta$ with
        $\delta = \Omega(1)$; the noise above the diagonal is independent, with mean 0 and variance 1.""",
    finite_form=r"""The exact correlation up to $n = 10^{12}$, at $\ell = \lceil \log_{1 + \delta} n \rceil$. It tends
        to $1 - 1 / (1 + \delta)^2$, for signs and for a spike with two entries of $n^{1/4}$; at and below the threshold
        it tends to 0.""",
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
    yield exhaustive("The squared correlation, pair by pair", grid(n=n, length=length), correlation_is_exact)
    limits = []
    for s in snr:
        limits.append(reaches_its_limit(f"The limit at snr {s}, for signs", s, for_signs))
        limits.append(reaches_its_limit(f"The limit at snr {s}, for two entries of n^(1/4)", s, for_peaks))
    yield limits
    yield length_erratum(repair=limits[0])

    vanishes = partial(limit, along=SIZES, to=0)
    yield vanishes("At snr 1 it vanishes", partial(at_length_2_log_n, snr=Fraction(1)), within=1e-4)
    yield vanishes("At snr 9/10 it vanishes", partial(at_length_2_log_n, snr=Fraction(9, 10)), within=1e-6)
    yield control(limit("A limit of 1 − 1/snr", partial(at_long_length, snr=Fraction(2)), SIZES, to=0.5, within=0.1))
    yield ratio_erratum()

    for noise in SAME_FOUR_MOMENTS:
        yield sampled_second_moment(f"The sampled second moment of Pᵢⱼ, under {noise}", noise, rng)
    for noise in HEAVY:
        capped = np.minimum(squares(CAPPED_DRAWS, noise=noise, rng=rng), CAP)
        below = partial(mean_below, samples=capped, bounds=(0, CAP))
        title = f"Under {noise}, Pᵢⱼ² capped at {CAP} stays below the exact second moment"
        yield below(title, threshold=exact_second_moment())
        yield control(below("Shared edges that add no variance", threshold=second_moment_at(variance=0)))
    yield correlation_figure()
    yield CORRECTED_ELSEWHERE
