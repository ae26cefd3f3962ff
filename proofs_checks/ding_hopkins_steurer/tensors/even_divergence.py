"""Appendix C.2: the closed family at even orders, and its projected likelihood ratio."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import exp, factorial, inf, log, perm, prod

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
)

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import closed_families, with_room
from ..support.tensors.regimes import FAINTER, NEAR, PRINTED, squared_means
from ..support.tensors.sampling import SAMPLED_N, sampled_signal
from ..support.tensors.setting import ALONG, EVEN, NARROW, WIDTH_BELOW_ROOT_N, even_orders, length_reading, tensor_claim
from .divergence_proofs import diverges_at_even_orders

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


ONE_RING = ((0, 1, 2, 3), (2, 3, 4, 5), (0, 1, 4, 5))  # a copy at p = 4, ℓ = 3 and v = 1
RING_VERTICES = 6


def ring_has_the_proofs_mean(
    lam: Fraction, *, over_edges: Callable[[Iterable[Fraction]], Fraction | int]
) -> Comparison:
    """E χ_α = λ^(ℓv), as the proof of Lemma C.6 takes it. The noise drops out, and x runs over all signs."""
    spikes = list(product((1, -1), repeat=RING_VERTICES))
    total = sum(over_edges(lam * prod(x[v] for v in edge) for edge in ONE_RING) for x in spikes)
    return equal(Fraction(total, len(spikes)), lam ** len(ONE_RING))


def product_erratum() -> Erratum:
    """Definition C.5 has a sum where it means a product."""
    cases = list(grid(lam=[Fraction(2, 7), Fraction(3)]))
    return erratum(
        "statement",
        "typo",
        printed=r"$\chi_\alpha(Y) = \sum_{(i_1, i_2, \ldots, i_p) \in \alpha} Y_{i_1, i_2, \ldots, i_p}$",
        corrected=r"""$\prod$ in place of $\sum$. The same line calls $\chi_\alpha$ the Fourier basis, and Definition
        B.5 has the product. The sum has mean 0.""",
        effect="None: every proof uses the product.",
        symbols=notation.of_tensors("Y copy", r"$\alpha$ is a copy."),
        sides=(
            "the mean of the printed sum, for p = 4, ℓ = 3 and v = 1,",
            r"the mean $\lambda^{\ell v}$ that the proof uses",
        ),
        refutation=exhaustive("The mean of the sum", cases, partial(ring_has_the_proofs_mean, over_edges=sum)),
        repair=exhaustive("The mean of the product", cases, partial(ring_has_the_proofs_mean, over_edges=prod)),
        harmless=True,
        location="Definition C.5",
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


def printed_gain(order: int, width: int) -> float:
    """v^((p − 2)/2), the power of the width in γ."""
    return width ** ((order - 2) / 2)


def larger_gain(order: int, width: int) -> float:
    """Too large: v^((p − 1)/2)."""
    return printed_gain(order, width) * width**0.5


def edge_gives_gain(order: int, width: int, *, gain: Callable[[int, int], float]) -> Iterator[Comparison]:
    """At n^(p/2) λ² = 1, an edge's factor lies between the gain and (p/2)^(p/2) times it."""
    factor, half = edge_factor(order, width, c=1), order // 2
    yield at_least(factor * (1 + FACTOR_ROUNDING), gain(order, width))
    yield at_most(factor * (1 - FACTOR_ROUNDING), half**half * gain(order, width))


def lower_bound_erratum() -> Erratum:
    """The proof's power of v has lost a factor ℓ."""
    lengths = [10, 30, 100, 1000]
    cases = grid(order=[2, 4, 6], width=[1, 2, 10, 100])
    has_printed_gain = partial(edge_gives_gain, gain=printed_gain)
    return erratum(
        "proof",
        "typo",
        printed=r"$\lambda^{2 \ell v} n^{\ell p v/2} v^{(p-2)v/2} \exp(-O(v)) = \omega(1)$",
        corrected=r"""$\lambda^{2 \ell v} n^{\ell p v/2} v^{\ell (p-2)v/2} \exp(-O(\ell v))$: the last two factors
        come in every layer, as in the display before it. The printed bound tends to 0 once
        $v^{(p-2)/2} > \gamma / c_p$.""",
        effect="None.",
        symbols=notation.of_tensors(
            "Y copy γ",
            r"The expression bounds $\sum_\alpha (E \chi_\alpha)^2$ from below, where "
            r"$\chi_\alpha$ is the product of $Y$ over the edges of a copy $\alpha$.",
        ),
        sides=("the logarithm of the printed bound, for p = 4, γ = 2025 $c_p$ and v = 10⁴,", "the printed limit"),
        refutation=limit(
            "Its logarithm, at p = 4, γ = 2025 cₚ and v = 10⁴",
            log_of_printed_bound,
            lengths,
            to=inf,
            beyond=0,
            name="length",
        ),
        repair=exhaustive("Each edge gives at least v^((p-2)/2) n^(p/2) λ²", cases, has_printed_gain),
    )


@tensor_claim(
    "lemma-C.6",
    title="The projected likelihood ratio diverges, at even orders",
    location="Appendix C.2; Definition C.5",
    statement=r"For $\ell = O(\log_\gamma n)$, $\sum_{\alpha \in S_{\ell,v}} (E \chi_\alpha)^2$ tends to infinity.",
    hypotheses=EVEN + NARROW + r" There are $\ell \ge 3$ levels of $pv/2$ vertices in a ring.",
    finite_form=rf"""The size is exactly $(n)_{{\ell p v/2}} ((pv/2)!/v!)^\ell$, as listed level by level where
    $pv \le 8$, and the sum is $\lambda^{{2 \ell v}}$ times that. It diverges {ALONG}.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (3, 4, 5, 10, 40)},
    most={"order": MOST_ORDER, "length": 1000},
)
def lemma_c_6(
    rng: np.random.Generator, order: tuple[int, ...] = (2, 4), length: tuple[int, ...] = (3, 4, 10)
) -> Iterator[object]:
    yield diverges_at_even_orders()
    cases = size_cases([2, *even_orders(order, most=MOST_ORDER)], length)
    yield exhaustive("The size", cases, even_size_is_exact)
    yield exhaustive("The size, listed level by level where pv ≤ 8", cases, even_size_matches_levels)
    yield limit("The sum at order 4", partial(squared_means, order=4, regime=NEAR), NEAR.sizes, to=inf, beyond=1e9)
    fainter = partial(squared_means, order=4, regime=FAINTER)
    rejected = limit("The exponent p/2 + 1/20 of n in γ", fainter, NEAR.sizes, to=inf, beyond=1e9)
    yield control(rejected.with_sides("the sum of squared means", "the claimed limit"))
    yield limit("The sum at λ = 45/n, over 4050³", scaled_sum, PRINTED.sizes, to=inf, beyond=1e20)
    at_length_3 = partial(scaled_sum, length=3)
    yield limit("At length 3 that ratio tends to 1", at_length_3, PRINTED.sizes, to=1, within=1e-9)
    rejected = limit("It diverges at length 3 too", at_length_3, PRINTED.sizes, to=inf, beyond=2)
    yield control(rejected.with_sides("the scaled sum", "the claimed limit"))
    too_large = partial(edge_gives_gain, gain=larger_gain)
    rejected = exhaustive("The exponent (p − 1)/2 of v in γ", grid(order=[4], width=[10, 100]), too_large)
    yield control(rejected.with_sides("an edge's factor", "the bound"))
    yield length_reading("Lemma C.7 uses the same length, and its proof asks for a large enough constant.")
    yield WIDTH_BELOW_ROOT_N
    yield product_erratum()
    yield lower_bound_erratum()
    family = est.tensor_detection(order=4, length=3)
    yield sampled_signal("The sum of the E χ, at order 4", family, n=SAMPLED_N, rng=rng)
