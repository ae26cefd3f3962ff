"""Appendix B.5: evaluating the polynomials of order 3 by color coding."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import Erratum, Evidence, Reading, Untested, control, erratum, exhaustive, grid, limit

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.coloring_checks import (
    average_is_polynomial,
    fitting_cases,
    moment_matches_listing,
    no_rescaling,
    on_ones,
    on_random_tensors,
    one_color_per_vertex,
    rescaling,
    sizes_that_fit,
    step_is_sparse,
    the_mean,
    the_running_time,
    the_second_moment,
)
from ..support.tensors.coloring_proofs import coloring_proof
from ..support.tensors.families import closed_families, lengths_from, open_families
from ..support.tensors.sampling import sampled_color_coding
from ..support.tensors.setting import SMALL_CONSTANT, WIDTH_BELOW_ROOT_N, tensor_claim
from ..support.tensors.tensor_algorithms import (
    longer_product,
    mirrored_product,
    open_product,
    printed_trace,
    shorter_trace,
    trace_closed_forward,
    trace_over_all_sets,
    wrapping_trace_over_length,
)

STATES = r"""A state $(V, S)$ is a level's set of vertices and a set of colors. A step goes to $(W, S \cup c(V))$ if $S$
misses $c(V)$, and its weight is the sum over the layers between $V$ and $W$."""
LITERALLY = r"""The matrices are built entry by entry at width 1, on random integers. The result equals the sum over the
listed colorful copies, and so does the package. An $n$ below the vertices of a copy is raised to that."""
FULL_SET_IS_EMPTY_SET = r"""Where the trace closes, the full set of colors stands in the place of the empty one. So it
adds up, over $V$, the entries from $(V, \emptyset)$ to $(V, \text{all colors})$. If the two sets are one index between
the factors too, the trace is $\ell$ times as large, which only rescales."""
SECOND_MOMENT = r"""The mean over all colorings is exactly $P$. The rescaled second moment equals the sum over pairs of
copies, and is at most $K^K / K! \le e^K$ times that of $P$. So $L$ colorings leave a mean squared error of at most
$e^K E P^2 / L$."""

# Of a sampled average. Its exact variance is known for any numbers, so these set only the cost: on more vertices the
# copies overlap less, and fewer colorings are needed.
COLORINGS = 4
SAMPLED_N = 12
SAMPLED_NOISES = ("gaussian", "rademacher", "pareto(2.1)")

ROUTES = ("closed", "subsets", "shapes")  # of the symbolic layer, each of which classes the pairs in its own way


def many_colorings(printed: str) -> Untested:
    """What the checks leave of an algorithm's printed number of colorings."""
    return Untested(
        what=f"The constant in the number of colorings, {printed}",
        because=r"""It is far more than is needed, so its near misses suffice as well. The lemma that follows checks the
        exact cost of a coloring, which is below $e^K$ for $K$ colors.""",
    )


def the_trace(cases: Iterable[Mapping[str, int]], rng: np.random.Generator) -> Iterator[Evidence]:
    """The trace with 2^K − 1 sets of colors is the colorful sum, and its near misses are not."""
    cases = list(cases)
    on_random = partial(on_random_tensors, cases=cases, build=closed_families, rng=rng)
    yield on_random("The printed trace", algorithm=printed_trace)
    yield on_random("The trace over ℓ, if the colors may start afresh", algorithm=wrapping_trace_over_length)
    # These two give zero, which the colorful sum of a random tensor may be too.
    for wrong, algorithm in {"All 2^K sets of colors": trace_over_all_sets, "The power ℓ − 2": shorter_trace}.items():
        yield control(on_ones(wrong, cases, build=closed_families, algorithm=algorithm))
    yield control(on_random("The closing layer runs forward", algorithm=trace_closed_forward))


TRACE_READING = Reading(
    printed=r"$\mathrm{Tr}((MN)^{\ell-1} M Q)$, for matrices with $2^{3\ell v} - 1$ sets of colors.",
    read_as=FULL_SET_IS_EMPTY_SET,
    because=r"""The rows of $M$ have the proper subsets of the colors, and the columns of $Q$ the non-empty ones. These
    lists differ only in that one place.""",
)


@tensor_claim(
    "algorithm-4",
    title="The closed polynomial by matrix products",
    location="Appendix B.5.1",
    statement=r"""With $3 \ell v$ colors, $\mathrm{Tr}((MN)^{\ell-1} M Q)$ is the sum of $\chi_\alpha$ over the colorful
    copies in $S_{\ell,v}$.""",
    hypotheses=STATES + " The matrix $Q$ closes the ring, with level 0 first in each edge.",
    finite_form=LITERALLY,
    full={"n": (6, 7, 9, 10), "length": (2, 3)},
    most={"n": 14, "length": 4},
)
def algorithm_4(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), length: tuple[int, ...] = (2,)
) -> Iterator[object]:
    yield TRACE_READING
    yield the_trace(fitting_cases(closed_families, order=[3], length=length, n=n), rng)
    yield many_colorings(r"$\exp(300 \ell v)$")


def closed_exponent(p: int, v: int) -> int:
    """4v, the power of n in the running time of Lemma B.20."""
    return 4 * v


@tensor_claim(
    "lemma-B.20",
    title="Color coding for the closed polynomial",
    location="Appendix B.5.1",
    statement=r"""For one coloring with $3 \ell v$ colors, the colorful sum times $(3\ell v)^{3\ell v} / (3\ell v)!$
    takes time $n^{4v} \exp(O(\ell v))$. If $P$ concentrates, the average over $\exp(O(\ell v))$ uniform colorings is
    accurate.""",
    hypotheses=r"Write $K = 3 \ell v$. To concentrate means $(E P)^2 = (1 - o(1)) E P^2$.",
    finite_form=SECOND_MOMENT + r" The work of Algorithm 4 is $2^K$ times a polynomial in $n$ of degree exactly $4v$.",
    depends=("algorithm-4", "lemma-B.12"),
    asymptotic=True,
    full={"n": (6, 7, 8, 9)},
    most={"n": 11},
)
def lemma_b_20(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), noise: tuple[str, ...] = SAMPLED_NOISES
) -> Iterator[object]:
    families = closed_families(order=3, length=2)
    yield coloring_proof(families)
    yield the_mean(families, n, rng)
    yield the_second_moment(families)

    is_sparse = partial(step_is_sparse, families=families, rng=rng)
    yield exhaustive("The nonzeros of a step", sizes_that_fit(n, families), is_sparse)
    yield the_running_time(closed_families, grid(order=[3], width=[1, 2, 3]), exponent=closed_exponent)
    yield sampled_color_coding("The average", families.catalog, n=SAMPLED_N, rng=rng, colorings=COLORINGS, noises=noise)


def printed_colors(p: int, length: int, v: int) -> Fraction:
    """ℓ_v = (p(2ℓ − 1)v + 1) / 2, as Algorithm 5 has it at p = 3, and Algorithm 7 at even p."""
    return Fraction(p * (2 * length - 1) * v + 1, 2)


def colors_without_the_root(p: int, length: int, v: int) -> Fraction:
    """Wrong: ℓ_v − 1."""
    return printed_colors(p, length, v) - 1


def power_erratum(cases: Iterable[Mapping[str, int]], rng: np.random.Generator) -> Erratum:
    """The printed product has two layers too many."""
    smallest = grid(order=[3], length=[2], n=[5])
    return erratum(
        "statement",
        "typo",
        printed=r"$A (NM)^{\ell-1} N B 1$, here and in the proof of Lemma B.21.",
        corrected=r"""$A (NM)^{\ell-2} N B 1$, as in Algorithm 7. The printed product has $2\ell + 1$ layers, so the
        colors run out and it is zero.""",
        effect="None: Lemma B.21 and Theorem 1.3 stand.",
        symbols=notation.of_tensors(
            "copy",
            "$M$ and $N$ each add one layer to a colorful copy, $A$ starts it, $B$ ends it, and $1$ is the vector "
            "of ones.",
        ),
        sides=("the printed product, on a tensor of ones,", "the sum over the colorful copies"),
        refutation=on_ones(
            "The printed product, against the colorful sum, on a tensor of ones",
            smallest,
            build=open_families,
            algorithm=longer_product,
        ),
        repair=on_random_tensors("The corrected power", cases, build=open_families, algorithm=open_product, rng=rng),
    )


def rescaling_erratum() -> Erratum:
    """The printed average is P times the chance that a copy is colorful."""
    is_polynomial = partial(average_is_polynomial, definition=levels.recovery(order=3, length=2))
    as_printed, as_corrected = partial(is_polynomial, factor=no_rescaling), partial(is_polynomial, factor=rescaling)
    return erratum(
        "statement",
        "typo",
        location="Algorithms 5 and 7",
        printed=r"The plain average $\frac{1}{C} \sum_{i=1}^C p_{c_i}$ is returned as $P(Y)$.",
        corrected=r"Multiply it by $\ell_v^{\ell_v} / \ell_v!$, as Lemma B.21 does.",
        effect="None: this only rescales, and the correlation with the spike does not depend on the scale.",
        harmless=True,
        symbols=notation.of_tensors(
            "Y P ℓ_v", "$p_c$ is the same sum over the copies that are colorful under $c$, one of $C$ colorings."
        ),
        sides=("the plain mean over all colorings, on a tensor of ones,", "P"),
        refutation=exhaustive("The plain mean over all colorings, against P, on ones", grid(n=[5]), as_printed),
        repair=exhaustive("The rescaled mean over all colorings", grid(n=[5, 6]), as_corrected),
    )


ROWS_READING = Reading(
    printed=r"The recorded vector, whose rows are indexed by $(i, V_1)$, stands for one in $\mathbb{R}^n$.",
    read_as=r"The rows $(i, \cdot)$ of each root are added up. At width 1 there is only one.",
    because="The proof of Lemma B.21 adds them up.",
)


@tensor_claim(
    "algorithm-5",
    title="The open polynomial by matrix products",
    location="Appendix B.5.2",
    statement=r"""With $\ell_v = (3(2\ell - 1)v + 1)/2$ colors, the rows of $A (NM)^{\ell-1} N B 1$ that belong to a
    root $i$ add up to the colorful sum for $P_i$, and their average over colorings is $P_i$.""",
    hypotheses=STATES + " The matrices $A$ and $B$ hold the first and the last layer.",
    finite_form=LITERALLY + " The printed number of colors is the number of vertices of a copy.",
    full={"n": (5, 6, 7, 8, 9, 10)},
    most={"n": 12, "length": 5},
)
def algorithm_5(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 8), length: tuple[int, ...] = (2, 3)
) -> Iterator[object]:
    shapes = list(grid(order=[3], length=range(1, 9), width=[1, 3, 5, 7]))
    yield exhaustive("The number of colors", shapes, partial(one_color_per_vertex, colors=printed_colors))
    one_fewer = partial(one_color_per_vertex, colors=colors_without_the_root)
    yield control(exhaustive("The root needs no color", shapes, one_fewer))

    cases = fitting_cases(open_families, order=[3], length=lengths_from(2, length), n=n)
    yield ROWS_READING
    yield power_erratum(cases, rng)
    yield control(
        on_random_tensors("Each edge is read backward", cases, build=open_families, algorithm=mirrored_product, rng=rng)
    )
    yield rescaling_erratum()
    yield many_colorings(r"$\exp(100 \ell_v)$")


def open_exponent(p: int, v: int) -> int:
    """3v, the power of n in the running time of Lemma B.21."""
    return 3 * v


# For each j: the fourth root of n = 2^(4j²), and the length j + 1, which is o(log n).
SHORT_LENGTHS = {j: (2 ** (j * j), j + 1) for j in range(3, 9)}
LARGEST_DENOMINATOR = 1000  # of the fraction that stands for n^(1/40), so that λ stays rational


def above_the_threshold(j: int, fourth_root: int) -> Fraction:
    """λ = 2^j n^(−3/4)."""
    return Fraction(2**j, fourth_root**3)


def slightly_weaker(j: int, fourth_root: int) -> Fraction:
    """Too small: λ = 2^j n^(−3/4 − 1/40), for which only λ² n^(3/2 + 1/20) grows."""
    fortieth_root = Fraction(fourth_root ** (1 / 10)).limit_denominator(LARGEST_DENOMINATOR)
    return above_the_threshold(j, fourth_root) / fortieth_root


def loss_over_leading_term(j: int, *, signal: Callable[[int, int], Fraction]) -> Any:
    """(1 − the squared correlation) · 2 · 16^j, at n = 2^(4j²) and ℓ = j + 1.

    At λ = 2^j n^(−3/4) the loss is about 1 / (2 λ⁴ n³), so this tends to 1 while the loss tends to 0.
    """
    fourth_root, length = SHORT_LENGTHS[j]
    family = est.tensor_recovery(order=3, length=length)
    squared = verify.correlation(family, n=fourth_root**4, lam=signal(j, fourth_root)) ** 2
    return (1 - squared) * 2 * 16**j


@tensor_claim(
    "lemma-B.21",
    title="Color coding for the open polynomial",
    location="Appendix B.5.2",
    statement=r"""For one coloring with $\ell_v$ colors, the colorful sum times $\ell_v^{\ell_v} / \ell_v!$ takes time
    $n^{3v} \exp(O(\ell v))$, and the average over $\exp(O(\ell v))$ uniform colorings is accurate. If
    $\lambda^2 n^{3/2} = \omega(1)$, the whole takes time $n^{3 + o(1)}$.""",
    hypotheses=r"""$\ell = O(\log n)$, $v = O(n^{1/2 - \Omega(1)})$ and $0.001 \lambda^2 n^{3/2} v^{1/2} > 1$. Write
    $K = \ell_v$. Algorithm 5 is taken in its corrected form.""",
    finite_form=SECOND_MOMENT
    + r""" The work is $2^K$ times a polynomial in $n$ of degree exactly $3v$. At $\lambda = 2^j n^{-3/4}$ and
    $\log_2 n = 4 j^2$, the length $j + 1 = o(\log n)$ brings the squared correlation to about $1 - 16^{-j}/2$. The
    power of $v$ in the condition on $\lambda$ is tested under Lemma B.19.""",
    depends=("algorithm-5", "lemma-B.19"),
    asymptotic=True,
    full={"n": (5, 6, 7, 8)},
    most={"n": 11},
)
def lemma_b_21(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6), noise: tuple[str, ...] = SAMPLED_NOISES
) -> Iterator[object]:
    families = open_families(order=3, length=2)
    yield coloring_proof(families)
    yield the_mean(families, n, rng)
    yield the_second_moment(families)
    by_listing = partial(moment_matches_listing, families=families)
    yield exhaustive("The second moment for a skewed spike", grid(n=[8], route=ROUTES), by_listing)

    is_sparse = partial(step_is_sparse, families=families, rng=rng)
    yield exhaustive("The nonzeros of a step", sizes_that_fit(n, families), is_sparse)
    yield the_running_time(open_families, grid(order=[3], width=[1, 3]), exponent=open_exponent)

    along_j = partial(limit, along=list(SHORT_LENGTHS), to=1, within=1e-3, name="j")
    title = "The loss of correlation at a length of o(log n), over 16^(−j) / 2"
    yield along_j(title, partial(loss_over_leading_term, signal=above_the_threshold))
    rejected = along_j("λ² n^(3/2 + 1/20) = ω(1) is enough", partial(loss_over_leading_term, signal=slightly_weaker))
    yield control(rejected.with_sides("the loss over its leading term", "the claimed limit"))
    yield SMALL_CONSTANT, WIDTH_BELOW_ROOT_N
    yield sampled_color_coding("The average", families.catalog, n=SAMPLED_N, rng=rng, colorings=COLORINGS, noises=noise)
