"""Section 2: the main lemma."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from math import factorial, log
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.brute import outcomes
from verify.harness import (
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

from ..support.matrices.setting import HEAVY, LENGTH_EFFECT, SIZES, long_enough, matrix_claim, peaked, strength
from ..support.matrices.spikes import elementary, leading, root_pairs
from ..support.matrices.trials import walk_entries
from ..support.matrices.walks import pairs
from .pairs import displayed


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
    def by_pairs(n: int, length: int) -> object:
        if length >= n:
            return None
        spike, lam = {Fraction(7, 5): 1, Fraction(1, 5): 1, 1: n - 2}, Fraction(2, 3)
        x, roots = leading(spike, n), [(at, share * n * (n - 1)) for at, share in root_pairs(spike)]
        second = sum(count * displayed(*pair, x, lam) for at, count in roots for pair in pairs(n, length, *at))
        mean = lam**length * factorial(length + 1) * elementary(x, length + 1)
        return equal(verify.correlation(est.walk(length), x=x, lam=lam) ** 2, mean**2 / (n**2 * second))

    yield exhaustive("The squared correlation, pair by pair", grid(n=n, length=length), by_pairs)

    @cache
    def correlation(n: int, snr: Fraction, length: int, spiky: bool = False) -> float:
        spike = {"x": peaked(n)} if spiky else {"n": n}
        return float(verify.correlation(est.walk(length), lam=strength(n, snr), **spike))

    def growing(snr: Fraction, spiky: bool, n: int) -> float:
        return correlation(n, snr, long_enough(n, snr), spiky)

    limits = [
        limit(f"The limit at snr {s}, for {name}", partial(growing, s, spiky), SIZES, to=1 - 1 / s**2, within=1e-3)
        for s in snr
        for name, spiky in [("signs", False), ("two entries of n^(1/4)", True)]
    ]
    yield limits
    yield erratum(
        "statement",
        "typo",
        printed=r"Setting $\ell = O(\log_{1 + \delta} n)$.",
        corrected=r"""$\ell = \Theta(\log_{1 + \delta} n)$, with $(1 + \delta)^{2 \ell} / n$ growing: the length has to
            be large. At any fixed length the correlation tends to 0.""",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The correlation at length 5 and snr 2",
            lambda n: correlation(n, Fraction(2), 5),
            SIZES,
            to=0.75,
            within=0.7,
        ),
        repair=limits[0],
    )

    def logarithmic(snr: Fraction, n: int) -> float:
        return correlation(n, snr, round(2 * log(n)))

    yield limit("At snr 1 it vanishes", partial(logarithmic, Fraction(1)), SIZES, to=0, within=1e-4)
    yield limit("At snr 9/10 it vanishes", partial(logarithmic, Fraction(9, 10)), SIZES, to=0, within=1e-6)
    yield control(limit("A limit of 1 − 1/snr", partial(growing, Fraction(2), False), SIZES, to=0.5, within=0.1))

    def printed_ratio(n: int, delta: int, k: int) -> object:
        lam = strength(n, 1 + delta)
        return at_most((1 + lam**2) ** k / (n * lam**2), 1 / (1 - Fraction(delta, 2)))

    def corrected_ratio(delta: Fraction, share: Fraction) -> object:
        """The squared product of lam and the largest entry of x is that `share` of delta."""
        return at_most((1 + share * delta) / (1 + delta) ** 2, 1 / (1 + delta / 2)), 1 / (1 + delta / 2) < 1

    yield erratum(
        "proof",
        "typo",
        printed=r"$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2)^k \le 1 / (1 - \delta / 2)$.",
        corrected=r"""$n^{-1} \lambda^{-2} (1 + \lambda^2 \|x\|_\infty^2) \le 1 / (1 + \delta / 2)$, once $n$ is so
            large that $\lambda^2 \|x\|_\infty^2 \le \delta$. The printed bound is negative for $\delta > 2$. For
            $\delta < 2$ it is true but exceeds 1, so it cannot bound the geometric series that follows.""",
        effect="None.",
        refutation=exhaustive(
            "The printed inequality, for a spike of signs", grid(n=[10**4], delta=[3], k=[1]), printed_ratio
        ),
        repair=exhaustive(
            "The corrected ratio holds, and is below 1",
            grid(delta=[Fraction(k, 10) for k in range(1, 41)], share=[Fraction(0), Fraction(1)]),
            corrected_ratio,
        ),
    )

    x, lam, walk = (1, -1, 1, 1), Fraction(1, 2), est.walk(2)
    second = verify.second_moment(walk, x=x, lam=lam, at=(0, 1))
    too_noisy = 2 * (Fraction(6, 5) + lam**2) ** 2 + 2 * lam**4

    def squares(noise: Any, count: int) -> Any:
        return walk_entries(2, x, lam, noise, rng, count) ** 2

    # The variance of a square needs only four moments, which for Student's t with 5 degrees are 0, 1, 0 and 9.
    like_student = est.FiniteLaw([-3, 0, 3], [Fraction(1, 18), Fraction(8, 9), Fraction(1, 18)])
    for noise in ("rademacher", "example-A.6(1)", "student-t(5)"):
        fourth = outcomes.expectation(
            lambda Y, _: (Y[0, 2] * Y[1, 2] + Y[0, 3] * Y[1, 3]) ** 4,
            [(0, 2), (1, 2), (0, 3), (1, 3)],
            x=x,
            lam=lam,
            noise=like_student if noise == "student-t(5)" else noise,
        )
        yield sampled_mean(
            f"The sampled second moment of Pᵢⱼ, under {noise}",
            partial(squares, noise),
            exact=second,
            variance=fourth - second**2,
            wrong=too_noisy,
            variant="Noise of variance 1.2",
        )
    for name in HEAVY:
        capped = np.minimum(squares(name, 30_000), 30)
        yield mean_below(
            f"Under {name}, Pᵢⱼ² capped at 30 stays below the exact second moment", capped, second, bounds=(0, 30)
        )
        yield control(mean_below("Shared edges that add no variance", capped, 4 * lam**4, bounds=(0, 30)))

    sizes = [100**k for k in range(1, 7)]
    lengths = [1, 2, 3, 5, 8, 12, 16, 20, 25, 30, 36, 42, 50]
    three_halves, ends = Fraction(3, 2), [sizes[0], sizes[-1]]
    by_n = [Series(f"length {k}", sizes, [correlation(n, three_halves, k) for n in sizes]) for k in (3, 7, 15, 30)]
    by_n += [Series("length log n / log snr", sizes, [growing(three_halves, False, n) for n in sizes])]
    by_length = [
        Series(f"n = {label}", lengths, [correlation(size, three_halves, k) for k in lengths])
        for label, size in [("100", 100), ("10⁴", 10**4), ("10⁸", 10**8), ("10¹²", 10**12)]
    ]
    snrs = [Fraction(k, 10) for k in (6, 8, 10, 11, 12, 13, 15, 17, 20, 25)]
    by_snr = [
        Series(f"n = {label}, length {k}", snrs, [correlation(n, s, k) for s in snrs])
        for label, n, k in [("400", 400, 7), ("10⁴", 10**4, 20), ("10⁸", 10**8, 50)]
    ]
    level = partial(Series, "1 − 1/snr²", dashed=True)
    yield Figure(
        "The exact correlation",
        "For a spike of signs, under any noise of variance 1. Nothing here is sampled.",
        [
            Panel("Against n, at snr 1.5", "n", "correlation", [*by_n, level(ends, [5 / 9] * 2)], log_x=True),
            Panel("Against length, at snr 1.5", "length", "correlation", [*by_length, level([1, 50], [5 / 9] * 2)]),
            Panel("Against snr", "snr", "correlation", [*by_snr, level(snrs, [max(1 - 1 / s**2, 0) for s in snrs])]),
        ],
        featured=True,
    )
    yield Note(
        r"""Two steps of the proof are corrected under their own names: Lemma 2.7, which holds on average over $i$ and
        $j$ but not for each, and the count of pairs. Neither changes the conclusion."""
    )
