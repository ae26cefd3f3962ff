"""Appendix B.3: the mean and the second moment of the closed polynomial at order 3."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import factorial, inf
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Panel,
    Reading,
    Series,
    at_least,
    at_most,
    close,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    symbolic,
)

from ..support.tensors import levels
from ..support.tensors.families import OUTLIERS, closed_families, evaluates_to_listed_sum, with_room
from ..support.tensors.levels import Definition
from ..support.tensors.moment_checks import on_longer_chains
from ..support.tensors.moment_proofs import concentration_proof
from ..support.tensors.overlap_checks import second_moments
from ..support.tensors.regimes import FAINTER, GAUSSIAN_FOURTH, NEAR, PRINTED, excess, log2, squared_means
from ..support.tensors.sampling import SAMPLED_N, sampled_signal, sampled_variance
from ..support.tensors.setting import (
    ALONG,
    DECADES,
    LAM,
    ORDER_3,
    ROOM_FOR_GAMMA,
    ROUNDING,
    SMALL_CONSTANT,
    tensor_claim,
)
from ..support.tensors.width_checks import (
    WIDTHS,
    excess_if_narrow,
    excess_if_wide,
    trade_off_length,
)
from ..support.tensors.widths import bracket_at
from .detection_counts import printed_closed_size
from .divergence_proofs import diverges_at_order_3
from .ring_mean_proofs import ring_mean_proof

AS_IN_LEMMA_B_6 = Reading(
    printed=r"No upper limit on $\ell$ and $v$.",
    read_as=r"$\ell v = o(\sqrt{n})$.",
    because=r"The proof takes the size from Lemma B.6, which is read so. Beyond $3 \ell v = n$ the family is empty.",
)


def sum_over_growth(n: int) -> Fraction:
    """Σ (E χ_α)² / (2n³λ⁴)^ℓ at width 1, where n³λ⁴ = c⁴."""
    return squared_means(n, order=3, regime=NEAR) / (2 * NEAR.c**4) ** NEAR.length(n)


def proofs_lower_bound(n: int, length: int, width: int) -> int:
    """(n³v)^(ℓv): the proof's (n³vλ⁴)^(ℓv), without the factor λ^(4ℓv) that the sum has too."""
    return (n**3 * width) ** (length * width)


def with_larger_power_of_v(n: int, length: int, width: int) -> int:
    """Too large: the bound times v^(ℓv/2), rounded down."""
    return proofs_lower_bound(n, length, width) * width ** (length * width // 2)


def with_larger_power_of_n(n: int, length: int, width: int) -> int:
    """Too large: the bound times n."""
    return proofs_lower_bound(n, length, width) * n


def size_is_near_the_bound(length: int, width: int, *, bound: Callable[[int, int, int], int]) -> Iterator[Comparison]:
    """At n = 2 (3ℓv)², |S| lies between half the bound and 2^(ℓv) times it."""
    n = 2 * (3 * length * width) ** 2
    size = est.tensor_detection(order=3, length=length, width=width).size(n)
    yield at_least(2 * size, bound(n, length, width))
    yield at_most(size, 2 ** (length * width) * bound(n, length, width))


# A short family, on which n exceeds the bound's slack, and a wide one, on which √v does.
TELLING_SHAPES = ({"length": 2, "width": 1}, {"length": 5, "width": 5})


@tensor_claim(
    "lemma-B.9",
    title="The projected likelihood ratio diverges",
    location="Appendix B.3",
    statement=r"""For $\ell = \Omega(\log_\gamma n)$, $\sum_{\alpha \in S_{\ell,v}} (E \chi_\alpha)^2$ tends to
    infinity.""",
    hypotheses=ORDER_3,
    finite_form=rf"""The sum is $|S_{{\ell,v}}| \lambda^{{4 \ell v}}$. It grows like $(2 n^3 \lambda^4)^\ell$ at width
    1, {ALONG}. At every width it is at least half the proof's $(n^3 v \lambda^4)^{{\ell v}}$ once
    $n \ge 2 (3 \ell v)^2$, and at most $2^{{\ell v}}$ times it.""",
    depends=("lemma-B.6",),
    asymptotic=True,
    full={"length": (2, 3, 5, 10, 20, 40), "width": (1, 2, 3, 5, 10, 30)},
    most={"length": 1000, "width": 5000},
)
def lemma_b_9(
    rng: np.random.Generator, length: tuple[int, ...] = (2, 5, 20), width: tuple[int, ...] = (1, 2, 5)
) -> Iterator[object]:
    yield diverges_at_order_3(), AS_IN_LEMMA_B_6
    the_sum = partial(squared_means, order=3)
    yield limit("The sum", partial(the_sum, regime=NEAR), NEAR.sizes, to=inf, beyond=1e12)
    yield limit("The sum at γ = 2.025", partial(the_sum, regime=PRINTED), PRINTED.sizes, to=inf, beyond=1e12)
    yield limit("The sum over (2n³λ⁴)^ℓ", sum_over_growth, NEAR.sizes, to=1, within=1e-6)
    rejected = limit("A length of 2", partial(the_sum, regime=NEAR, length=2), NEAR.sizes, to=inf, beyond=1e12)
    yield control(rejected.with_sides("the sum of squared means", "the claimed limit"))
    fainter = partial(the_sum, regime=FAINTER)
    rejected = limit("The exponent 3/2 + 1/20 of n in γ", fainter, NEAR.sizes, to=inf, beyond=1e12)
    yield control(rejected.with_sides("the sum of squared means", "the claimed limit"))

    as_printed = partial(size_is_near_the_bound, bound=proofs_lower_bound)
    yield exhaustive("The proof's lower bound", grid(length=length, width=width), as_printed)
    for title, bound in {"v^(3/2) in place of v": with_larger_power_of_v, "One more n": with_larger_power_of_n}.items():
        yield control(exhaustive(title, TELLING_SHAPES, partial(size_is_near_the_bound, bound=bound)))
    yield SMALL_CONSTANT
    yield sampled_signal("The sum of the E χ", est.tensor_detection(order=3, length=2), n=SAMPLED_N, rng=rng)


PRIORS = ("rademacher", "gaussian", "sparse(0.1)")  # with fourth moments 1, 3 and 10
MEAN_N = 100  # the exact mean is a formula, so any n that holds a copy serves


def printed_signal(lam: Any, length: Any, width: Any) -> Any:
    """λ^(2ℓv)."""
    return lam ** (2 * length * width)


def with_a_layer_fewer(lam: Any, length: Any, width: Any) -> Any:
    """Wrong: λ^((2ℓ − 1)v)."""
    return printed_signal(lam, length, width) / lam**width


def closed_mean(definition: Definition, n: int) -> Any:
    """λ^(2ℓv) |S|."""
    return printed_signal(LAM, definition.length, definition.width) * definition.size(n)


def mean_without_width(definition: Definition, n: int) -> Any:
    """Wrong: λ^(2ℓ) |S|."""
    return LAM ** (2 * definition.length) * definition.size(n)


def mean_cases(lengths: Sequence[int]) -> Iterator[Mapping[str, Any]]:
    """Each length at widths 1 and 3 with each prior, at an n that holds a copy."""
    for shape in grid(length=lengths, width=[1, 3]):
        n = with_room(MEAN_N, levels.detection(order=3, **shape))
        yield from ({"n": n, **shape, "prior": prior} for prior in PRIORS)


def mean_is_exact(n: int, length: int, width: int, prior: str, *, formula: Callable[..., Any]) -> Comparison:
    """E P equals the formula, as an identity in λ."""
    family, definition = closed_families(order=3, length=length, width=width)
    return equal(verify.mean(family, n=n, lam=LAM, prior=prior), formula(definition, n))


def size_with_fewer_fillings(n: int, length: int, width: int) -> Any:
    """Wrong: the printed size with (2v)! in place of its square."""
    return printed_closed_size(n, length=length, width=width) // factorial(2 * width) ** length


def mean_over_size(n: int, *, size: Callable[..., Any]) -> Any:
    """E P over λ^(2ℓv) times the size, at ℓ = 4 and v = 3. The power of λ cancels, so λ = 1."""
    mean = verify.mean(est.tensor_detection(order=3, length=4, width=3), n=n, lam=1)
    return mean / size(n, length=4, width=3)


@tensor_claim(
    "lemma-B.10",
    title="The mean of the closed polynomial",
    location="Appendix B.3",
    statement=r"$$E P = (1 - o(1)) \lambda^{2 \ell v} \left( \binom{n}{v} \binom{n}{2v} ((2v)!)^2 \right)^\ell.$$",
    hypotheses=r"$Y = \lambda x^{\otimes 3} + W$, with independent entries of mean 0 and variance 1 in $x$ and $W$.",
    finite_form=r"""$E P = \lambda^{2 \ell v} |S_{\ell,v}|$ as an identity in $\lambda$, for three priors and
    two widths. The polynomial that is sampled equals the sum over the listed copies, on integers and
    beside entries of $10^{12}$.""",
    depends=("lemma-B.6",),
    asymptotic=True,
    full={"n": 9, "length": (2, 3, 4, 10, 20)},
    most={"n": 14, "length": 1000},
)
def lemma_b_10(rng: np.random.Generator, n: int = 7, length: tuple[int, ...] = (2, 3)) -> Iterator[object]:
    yield ring_mean_proof(printed_signal, printed_closed_size, wrong_signal=with_a_layer_fewer), AS_IN_LEMMA_B_6
    as_printed, if_narrow = (partial(mean_is_exact, formula=formula) for formula in (closed_mean, mean_without_width))
    yield exhaustive("The exact mean", mean_cases(length), as_printed, kind="symbolic")
    yield control(exhaustive("The power of λ is 2ℓ", mean_cases([2]), if_narrow, kind="symbolic"))
    over_printed = partial(mean_over_size, size=printed_closed_size)
    yield limit("Its ratio to the printed one", over_printed, DECADES, to=1, within=1e-9)
    over_fewer = partial(mean_over_size, size=size_with_fewer_fillings)
    rejected = limit("(2v)! in place of its square", over_fewer, DECADES, to=1, within=1e-9)
    yield control(rejected.with_sides("the mean over the formula", "the claimed limit"))

    families = closed_families(order=3, length=2)
    is_evaluated = partial(evaluates_to_listed_sum, at=[(0, 1, 2), (3, 2, 1)], families=families, n=n, rng=rng)
    yield exhaustive("The evaluated polynomial", grid(outlier=OUTLIERS), is_evaluated)
    yield sampled_signal("The mean", families.catalog, n=n, rng=rng, lam=Fraction(5, 4))


def excess_for_signs(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = 1."""
    return excess(n, order=3, regime=NEAR)


def excess_at_log_gamma(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = log₂ n."""
    return excess(n, order=3, regime=NEAR, fourth=log2(n))


def excess_at_linear_gamma(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = n, which the hypotheses rule out."""
    return excess(n, order=3, regime=NEAR, fourth=n)


def excess_at_length_2(n: int) -> Fraction:
    """E P² / (E P)² − 1 at Γ = 1 and a length that does not grow."""
    return excess(n, order=3, regime=NEAR, length=2)


def curves_lie_in_their_brackets(bits: int) -> Iterator[Comparison]:
    """At n = 2^bits, each curve lies between the bounds of the transfer matrices, which share no code with it."""
    n = 2**bits
    curves = [(excess_for_signs, bits // 2, 1), (excess_at_log_gamma, bits // 2, bits), (excess_at_length_2, 2, 1)]
    for curve, length, fourth in curves:
        low, high = bracket_at(levels.detection(order=3, length=length), n=n, c=NEAR.c, fourth=fourth)
        yield at_most(low * (1 - ROUNDING), 1 + curve(n))
        yield at_most(1 + curve(n), high * (1 + ROUNDING))


def excess_is_one_shared_vertex(v: int) -> Comparison:
    """At Γ = 3, n = v⁶ and a large width v, the excess is (Γ − 1) (3ℓv)² / n to 5%: that of one shared vertex."""
    n = v**6
    one_vertex = (GAUSSIAN_FOURTH - 1) * (3 * trade_off_length(n) * v) ** 2 / n
    return close(excess_if_wide(v, fourth=GAUSSIAN_FOURTH), one_vertex, tolerance=0.05)


def narrow_excess_is_a_variance(v: int) -> Comparison:
    """The bound from below at the narrower width is no worse than 0, which any relative variance reaches."""
    return at_least(excess_if_narrow(v), 0)


def concentrates_at_growing_width() -> Iterator[Evidence]:
    """At Γ = 3 and n = v⁶ the excess vanishes if n^(3/2) v^(1/2) λ² = 1, and not if only n^(3/2) v^(2/3) λ² = 1."""
    wide, narrow = (partial(curve, fourth=GAUSSIAN_FOURTH) for curve in (excess_if_wide, excess_if_narrow))
    yield limit("The excess at Γ = 3 and a growing width", wide, WIDTHS, to=0, within=0.01, name="v")
    yield exhaustive("It is that of one shared vertex", grid(v=WIDTHS[-2:]), excess_is_one_shared_vertex, kind="limit")
    yield exhaustive("The excess at a narrower width is positive", grid(v=WIDTHS[:1]), narrow_excess_is_a_variance)
    rejected = limit("The exponent 2/3 of v in γ", narrow, WIDTHS, to=0, within=0.01, name="v")
    yield control(rejected.with_sides("a lower bound on the relative variance", "the claimed limit"))


POLYLOGARITHMIC_LENGTH = Reading(
    printed=r"$\ell = \Omega(\log_\gamma n)$",
    read_as=r"$\ell = C \log_\gamma n$, for a large enough constant $C$.",
    because=r"""The proof ends with that choice. It uses Lemma B.8, which limits the length, and drops a factor
    $(1 + n^{-\Omega(1)})^k$, which is $1 + o(1)$ at such a length.""",
)


def concentration_figure() -> Figure:
    """The excess along n, at a growing length and at a fixed one."""
    curves = {
        "±1 spike, length log₄ n": excess_for_signs,
        "spike with Γ = log₂ n, length log₄ n": excess_at_log_gamma,
        "±1 spike, length 2": excess_at_length_2,
    }
    series = [Series(name, NEAR.sizes, [curve(n) for n in NEAR.sizes]) for name, curve in curves.items()]
    setting = "Order 3, width 1, any noise of variance 1"
    return Figure(
        "Concentration of the closed tensor polynomial",
        rf"Exact values at order 3, {ALONG}. At a fixed length the excess stops at $(2c^4)^{{-\ell}}$.",
        [Panel(setting, "n", "excess: E P² / (E P)² − 1", series, log_x=True, log_y=True)],
        featured=True,
    )


@tensor_claim(
    "lemma-B.12",
    title="The closed polynomial concentrates",
    location="Appendix B.3",
    statement=r"For $\ell = \Omega(\log_\gamma n)$, $E P^2 = (1 + o(1)) (E P)^2$.",
    hypotheses=ORDER_3 + r" Also $n = \omega(v^2 \Gamma^2 \mathrm{polylog}\, n)$.",
    finite_form=rf"""The exact $E P^2 / (E P)^2 - 1$ at width 1, {ALONG}, for $\Gamma = 1$ and $\Gamma = \log_2 n$. At
    length 2 the second moment equals the sum over all pairs of copies, as an identity in $n$ and $\lambda$. For
    $\Gamma = 3$ and widths up to 31, at $n = v^6$ and $n^{{3/2}} v^{{1/2}} \lambda^2 = 1$, an upper bound on it tends
    to 0.""",
    depends=("lemma-B.7", "lemma-B.8", "lemma-B.10", "lemma-B.11"),
    asymptotic=True,
    full={"n": 8},
    most={"n": 12},
)
def lemma_b_12(rng: np.random.Generator, n: int = 6) -> Iterator[object]:
    families = closed_families(order=3, length=2)
    yield concentration_proof(order=3, lengths=[2, 3])
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    yield on_longer_chains(list(grid(order=[3], length=[2, 3, 4, 5])), est.tensor_detection)
    yield limit("The excess for a ±1 spike", excess_for_signs, NEAR.sizes, to=0, within=1e-6)
    yield limit("The excess for a spike with Γ = log₂ n", excess_at_log_gamma, NEAR.sizes, to=0, within=1e-6)
    rejected = limit("A length of 2", excess_at_length_2, NEAR.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    rejected = limit("Γ = n", excess_at_linear_gamma, NEAR.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    fainter = partial(excess, order=3, regime=FAINTER)
    rejected = limit("The exponent 3/2 + 1/20 of n in γ", fainter, NEAR.sizes, to=0, within=1e-6)
    yield control(rejected.with_sides("the relative variance", "the claimed limit"))
    yield exhaustive("The curves, against transfer matrices", grid(bits=[20, 24]), curves_lie_in_their_brackets)
    yield concentrates_at_growing_width()
    yield sampled_variance("The variance", families.catalog, n=n, rng=rng)
    yield concentration_figure()
    yield POLYLOGARITHMIC_LENGTH, SMALL_CONSTANT, ROOM_FOR_GAMMA
