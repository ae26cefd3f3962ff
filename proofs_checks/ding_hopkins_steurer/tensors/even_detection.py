"""Appendix C.1 and C.2: strong detection at higher orders."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import exp, factorial, inf, log, perm

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Erratum,
    at_least,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, detector, rejections

from ..support.tensors import levels
from ..support.tensors.families import closed_families, with_room
from ..support.tensors.regimes import NEAR, PRINTED, squared_means
from ..support.tensors.sampling import HALF, LEVEL, NULL_TRIALS, PARETO, SAMPLED_N, sampled_signal
from ..support.tensors.setting import (
    ALONG,
    BOUNDED_LENGTH,
    EVEN,
    LARGE_N,
    LENGTH_EFFECT,
    MODEL,
    even_orders,
    tensor_claim,
)
from ..support.tensors.width_checks import (
    HIGHER_LENGTH,
    HIGHER_ORDERS,
    MATRIX_C,
    MATRIX_WIDTH,
    SMALL_CS,
    bracket_cases,
    bracket_holds,
    width_for,
)
from ..support.tensors.widths import bracket_at
from .detection import error_at_width_1, error_bound

SMALL_ERROR = 1e-3  # as in the finite form of Theorem C.3
EVEN_RING_TEST = {"rings": detector("saw", variance=1, length=3)}
PURE_NOISE = Ensemble(n=6, order=4, snr=0, noise=PARETO)  # on as few vertices as a copy has


def error_is_small(order: int, c: float, width: int) -> Comparison:
    """At n = 10¹² and λ = c n^(−p/4), the error bound from above is at most 10⁻³."""
    bracket = bracket_at(levels.detection(order, HIGHER_LENGTH, width), n=LARGE_N, c=c)
    return at_most(error_bound(bracket.high - 1), SMALL_ERROR)


@tensor_claim(
    "theorem-C.3",
    title="Tensor detection at any order",
    location="Appendix C.1; proved in C.2",
    statement=r"""If $c_p n^{p/4} v^{(p-2)/4} \lambda \ge 1 + \Omega(1)$, a spike of order $p$ can be detected with high
    probability in time $n^{O(pv)}$.""",
    hypotheses=MODEL + r" Also $v \le n^{1/2 - \Omega(1)}$.",
    finite_form=rf"""The error of Theorem B.3 is at most $8 (E P^2 / (E P)^2 - 1)$. That tends to 0 exactly at width 1,
    {ALONG}. For $c < 1$ and a $\pm 1$ spike, an upper bound on it is below $10^{{-3}}$ at $n = 10^{{12}}$ once
    $c^2 v^{{(p-2)/2}} \ge 1$, so $c_p = 1$ serves. The test is run at order 4, under Pareto(2.1) noise.""",
    depends=("theorem-B.3", "lemma-C.6", "lemma-C.7", "lemma-C.8"),
    asymptotic=True,
    main=True,
    full={"order": (4, 5, 6, 7, 8), "n": 16, "trials": 100},
    most={"order": 40, "n": 24, "trials": 2000},
)
def theorem_c_3(
    rng: np.random.Generator, order: tuple[int, ...] = (4, 5), n: int = 8, trials: int = 30
) -> Iterator[object]:
    for p in order:
        error = partial(error_at_width_1, order=p)
        yield limit(f"The error bound at order {p}", error, NEAR.sizes, to=0, within=SMALL_ERROR)

    known = bracket_cases([*grid(order=order, length=[3, 6]), {"order": 2, "length": 3, "width": 2}])
    yield exhaustive(
        "The bracket holds the exact ratio of moments", known, partial(bracket_holds, build=closed_families)
    )
    wide = [{"order": p, "c": c, "width": width_for(p, c)} for p in HIGHER_ORDERS for c in SMALL_CS]
    yield exhaustive("Width makes up for a smaller c", wide, error_is_small, kind="limit")
    wide_matrices = grid(order=[2], c=[MATRIX_C], width=[MATRIX_WIDTH])
    yield control(exhaustive("It does so at order 2 too", wide_matrices, error_is_small, kind="limit"))

    spiked = Ensemble(n=n, order=4, snr=5, noise=PARETO)
    found = rejections(EVEN_RING_TEST, spiked, trials=trials, rng=rng, significance=LEVEL)
    yield mean_above("A spike of order 4 with c = 5 is found", found["rings"], HALF)
    alarms = rejections(EVEN_RING_TEST, PURE_NOISE, trials=NULL_TRIALS, rng=rng, significance=LEVEL)
    yield mean_below("False alarms are within the level, at n = 6", alarms["rings"], LEVEL)


SIZE_N = 1000  # the exact size is a formula, so any n that holds a copy serves
MOST_ORDER = 14  # the highest at which the catalog builds a family of length 1000 and width 2
MOST_SLOTS = 8  # a layer's fillings are listed while it has at most this many slots, pv
FACTOR_ROUNDING = 1e-12  # an edge's factor is a float, and at order 2 it equals its bound


def exact_even_size(n: int, p: int, length: int, v: int) -> int:
    """(n)_(ℓpv/2) ((pv/2)! / v!)^ℓ."""
    level = p * v // 2
    return perm(n, length * level) * (factorial(level) // factorial(v)) ** length


def size_cases(orders: Sequence[int], lengths: Sequence[int]) -> list[dict[str, int]]:
    """Each order and length at widths 1 and 2, at an n that holds a copy."""
    shapes = grid(order=orders, length=lengths, width=[1, 2])
    return [{"n": with_room(SIZE_N, levels.detection(**shape)), **shape} for shape in shapes]


def even_size_is_exact(n: int, order: int, length: int, width: int) -> Comparison:
    """The size is the exact formula."""
    size = verify.size(est.tensor_detection(order, length, width), n)
    return equal(size, exact_even_size(n, p=order, length=length, v=width))


def even_size_matches_levels(n: int, order: int, length: int, width: int) -> Comparison | None:
    """Where pv ≤ 8, the size is the count by levels, which lists the fillings of a layer."""
    if order * width > MOST_SLOTS:
        return None
    family, definition = closed_families(order, length, width)
    return equal(verify.size(family, n), definition.size(n))


def sum_at_length_3(c: Fraction) -> Fraction:
    """(2n²λ²)³ = (2c²)³, the limit of Σ (E χ_α)² at order 4, width 1 and length 3."""
    return (2 * c**2) ** 3


def scaled_sum(n: int, length: int | None = None) -> Fraction:
    """Σ (E χ_α)² at order 4 and λ = 45/n, over (2n²λ²)³. By default the length grows."""
    return squared_means(n, order=4, regime=PRINTED, length=length) / sum_at_length_3(PRINTED.c)


def sum_length_erratum() -> Erratum:
    """A constant length is O(log n) too, and is not enough."""
    at_length_3 = partial(scaled_sum, length=3)
    return erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=r"""$\ell = \Theta(\log_\gamma n)$, or any length that grows. At a constant length, order 4 and width
        1, the sum tends to the constant $(2 n^2 \lambda^2)^\ell$.""",
        effect=LENGTH_EFFECT,
        refutation=limit("The sum at λ = 45/n and length 3, over 4050³", at_length_3, PRINTED.sizes, to=inf, beyond=2),
        repair=limit("The same at a growing length", scaled_sum, PRINTED.sizes, to=inf, beyond=1e20),
    )


def log_of_printed_bound(length: int) -> float:
    """log(λ^(2ℓv) n^(ℓpv/2) v^((p − 2)v/2)) at p = 4, v = 10⁴ and n²λ²v = 2025."""
    v = 10**4
    signal = 2025 / v  # n²λ²
    return v * (length * log(signal) + log(v))


def edge_factor(order: int, width: int, c: float) -> float:
    """The factor that each edge gives to Σ (E χ_α)² at λ = c n^(−p/4), as n → ∞: c² (|S| / n^vertices)^(1/edges)."""
    family = est.tensor_detection(order, length=3, width=width)
    (density,) = family.densities().values()
    log_density = log(density.numerator) - log(density.denominator)
    return c**2 * exp(log_density / family.degree)


def edge_gives_power_of_width(order: int, width: int) -> Comparison:
    """At n^(p/2) λ² = 1, an edge's factor is at least v^((p − 2)/2)."""
    return at_least(edge_factor(order, width, c=1) * (1 + FACTOR_ROUNDING), width ** ((order - 2) / 2))


def lower_bound_erratum() -> Erratum:
    """The proof's power of v has lost a factor ℓ."""
    lengths = [10, 30, 100, 1000]
    cases = grid(order=[2, 4, 6], width=[1, 2, 10, 100])
    return erratum(
        "proof",
        "typo",
        printed=r"""The lower bound $\lambda^{2 \ell v} n^{\ell p v/2} v^{(p-2)v/2} e^{-O(v)}$ diverges.""",
        corrected=r"""$\lambda^{2 \ell v} n^{\ell p v/2} v^{\ell (p-2)v/2} e^{-O(\ell v)}$: the last two factors come in
        every layer. The printed bound tends to 0 once $v^{(p-2)/2} > \gamma / c_p$.""",
        effect="None.",
        refutation=limit(
            "Its logarithm, at p = 4, γ = 2025 cₚ and v = 10⁴",
            log_of_printed_bound,
            lengths,
            to=inf,
            beyond=0,
            name="length",
        ),
        repair=exhaustive("Each edge gives at least v^((p-2)/2) n^(p/2) λ²", cases, edge_gives_power_of_width),
    )


@tensor_claim(
    "lemma-C.6",
    title="The projected likelihood ratio diverges, at even orders",
    location="Appendix C.2; Definition C.5",
    statement=r"For $\ell = O(\log_\gamma n)$, $\sum_{\alpha \in S_{\ell,v}} (E \chi_\alpha)^2$ tends to infinity.",
    hypotheses=EVEN
    + r""" There are $\ell \ge 3$ levels of $pv/2$ vertices in a ring. Definition C.5 prints $\chi_\alpha$ as a sum over
    the edges, and it is read as their product.""",
    finite_form=rf"""The size is exactly $(n)_{{\ell p v/2}} ((pv/2)!/v!)^\ell$, as listed level by level where
    $pv \le 8$, and the sum is $\lambda^{{2 \ell v}}$ times that. It diverges {ALONG}.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (3, 4, 5, 10, 40)},
    most={"order": MOST_ORDER, "length": 1000},
)
def lemma_c_6(
    rng: np.random.Generator, order: tuple[int, ...] = (2, 4), length: tuple[int, ...] = (3, 4, 10)
) -> Iterator[object]:
    cases = size_cases([2, *even_orders(order, most=MOST_ORDER)], length)
    yield exhaustive("The size", cases, even_size_is_exact)
    yield exhaustive("The size, listed level by level where pv ≤ 8", cases, even_size_matches_levels)
    yield limit("The sum at order 4", partial(squared_means, order=4, regime=NEAR), NEAR.sizes, to=inf, beyond=1e9)
    yield sum_length_erratum()
    yield lower_bound_erratum()
    family = est.tensor_detection(order=4, length=3)
    yield sampled_signal("The sum of the E χ, at order 4", family, n=SAMPLED_N, rng=rng)
