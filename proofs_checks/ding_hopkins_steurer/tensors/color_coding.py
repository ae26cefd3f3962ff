"""Appendix B.5: evaluating the polynomials of order 3 by color coding."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from verify.harness import Comparison, Erratum, control, equal, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.coloring_checks import (
    CONTROL_TENSORS,
    adds_no_variance,
    applies_the_factor,
    average_is_polynomial,
    colored_moment_is_bounded,
    is_unbiased,
    moment_cases,
    no_rescaling,
    on_ones,
    on_random_tensors,
    rescaling,
    rescaling_one_short,
    sizes_that_fit,
    step_is_sparse,
)
from ..support.tensors.families import closed_families, open_families
from ..support.tensors.regimes import PRINTED, squared_correlation
from ..support.tensors.sampling import sampled_color_coding
from ..support.tensors.setting import tensor_claim
from ..support.tensors.tensor_algorithms import (
    corrected_trace,
    longer_product,
    mirrored_product,
    open_product,
    printed_trace,
    trace_closed_forward,
)

STATES = r"""A state $(V, S)$ is a level's set of vertices and a set of colors. A step goes to $(W, S \cup c(V))$ if $S$
misses $c(V)$, and its weight is the sum over the layers between $V$ and $W$."""
LITERALLY = """The matrices are built entry by entry at width 1, on random integers. The result equals the sum over the
listed colorful copies, and so does evaluate_colorful."""
CORNER = r"""The sum over $V$ of the entry from $(V, \emptyset)$ to $(V, \text{all colors})$, which the printed index
sets suggest was meant. Every step adds a color, so no state returns to itself, and the trace is zero for every $Y$."""

# The colorings in a sampled average. Its exact variance is known for any number, so these set only the cost.
COLORINGS = 16
RING_COLORINGS = 32


def trace_erratum(cases: Iterable[Mapping[str, int]], rng: np.random.Generator) -> Erratum:
    """The printed trace is always zero."""
    smallest = grid(order=[3], length=[2], n=[6])
    return erratum(
        "statement",
        "substantive",
        printed=r"$\mathrm{Tr}((MN)^{\ell-1} M Q)$",
        corrected=CORNER,
        effect="None: the corrected sum costs no more, so Lemma B.20 and Theorem B.4 stand.",
        refutation=on_ones(
            "The printed trace, against the colorful sum, on a tensor of ones",
            smallest,
            build=closed_families,
            algorithm=printed_trace,
        ),
        repair=on_random_tensors(
            "From no color to every color", cases, build=closed_families, algorithm=corrected_trace, rng=rng
        ),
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
    cases = list(grid(order=[3], length=length, n=n))
    yield trace_erratum(cases, rng)
    yield control(
        on_random_tensors(
            "The closing layer runs forward, with N for Q",
            cases,
            build=closed_families,
            algorithm=trace_closed_forward,
            rng=rng,
        )
    )


@tensor_claim(
    "lemma-B.20",
    title="Color coding for the closed polynomial",
    location="Appendix B.5.1",
    statement=r"""For one coloring with $K = 3 \ell v$ colors, the colorful sum times $K^K / K!$ takes time
    $n^{4v} e^{O(\ell v)}$. If $P$ concentrates, the average over $e^{O(\ell v)}$ uniform colorings is accurate.""",
    hypotheses="Algorithm 4 is taken in its corrected form.",
    finite_form=r"""The mean over all colorings is exactly $P$. The rescaled second moment equals the sum over pairs of
    copies and is at most $e^K E P^2$, so $L$ colorings leave a mean squared error of at most $e^K E P^2 / L$. A step
    has at most $n^{3v} 2^K$ nonzeros, and is applied to $n^v$ starting states.""",
    depends=("algorithm-4", "lemma-B.12"),
    asymptotic=True,
    full={"n": (6, 7, 8, 9), "noise": ("gaussian", "pareto(2.1)")},
    most={"n": 11},
)
def lemma_b_20(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), noise: tuple[str, ...] = ("pareto(2.1)",)
) -> Iterator[object]:
    families = closed_families(order=3, length=2)
    sizes, unbiased = sizes_that_fit(n, families), partial(is_unbiased, families=families, rng=rng)
    yield exhaustive("The rescaled mean over all colorings", sizes, partial(unbiased, factor=rescaling))
    is_applied = partial(applies_the_factor, families=families, rng=rng)
    yield exhaustive("The factor that color_coding applies", grid(balanced=[False, True]), is_applied)
    tries = [sizes[0]] * CONTROL_TENSORS
    yield control(exhaustive("The factor for one vertex fewer", tries, partial(unbiased, factor=rescaling_one_short)))

    cases = moment_cases(families)
    yield exhaustive("The second moment of one coloring", cases, partial(colored_moment_is_bounded, families=families))
    yield control(exhaustive("A coloring adds no variance", cases, partial(adds_no_variance, families=families)))
    yield exhaustive("The nonzeros of a step", sizes, partial(step_is_sparse, families=families, rng=rng))
    family = families.catalog
    yield sampled_color_coding(
        "The average", family, n=family.vertices, rng=rng, colorings=RING_COLORINGS, noises=noise
    )


def printed_colors(length: int, width: int) -> Fraction:
    """ℓ_v = (3(2ℓ − 1)v + 1) / 2."""
    return Fraction(3 * (2 * length - 1) * width + 1, 2)


def colors_are_vertices(length: int, width: int) -> Comparison:
    """Twice the number of vertices of a copy is twice ℓ_v."""
    vertices = levels.recovery(order=3, length=length, width=width).vertices
    return equal(2 * vertices, 2 * printed_colors(length, width))


def power_erratum(cases: Iterable[Mapping[str, int]], rng: np.random.Generator) -> Erratum:
    """The printed product has two layers too many."""
    smallest = grid(order=[3], length=[2], n=[5])
    return erratum(
        "statement",
        "typo",
        printed=r"$A (NM)^{\ell-1} N B 1$, here and in the proof of Lemma B.21.",
        corrected=r"""$A (NM)^{\ell-2} N B 1$, as in Algorithm 7. The printed product has $2\ell + 1$ layers, so the
        colors run out and it is zero.""",
        effect="None.",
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
    smallest = levels.recovery(order=3, length=2)
    as_printed = partial(average_is_polynomial, definition=smallest, factor=no_rescaling)
    as_corrected = partial(average_is_polynomial, definition=smallest, factor=rescaling)
    return erratum(
        "statement",
        "typo",
        printed="The average of the recorded vectors is returned as $P(Y)$, with no rescaling.",
        corrected=r"Multiply by $\ell_v^{\ell_v} / \ell_v!$, as Lemma B.21 does.",
        effect="None: the correlation with the spike does not depend on the scale.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones", grid(n=[5], rescaled=[False]), as_printed
        ),
        repair=exhaustive("The rescaled mean over all colorings", grid(n=[5, 6], rescaled=[True]), as_corrected),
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
    yield exhaustive("The number of colors", grid(length=range(1, 9), width=[1, 3, 5, 7]), colors_are_vertices)
    cases = list(grid(order=[3], length=length, n=n))
    yield power_erratum(cases, rng)
    yield rescaling_erratum()
    yield control(
        on_random_tensors("Each edge is read backward", cases, build=open_families, algorithm=mirrored_product, rng=rng)
    )


def correlation_at_short_length(j: int) -> Fraction:
    """The squared correlation at log₂ n = 4j², λ = 2^j n^(−3/4) and ℓ = j + 1."""
    regime = replace(PRINTED, c=Fraction(2**j))
    return squared_correlation(2 ** (4 * j**2), order=3, regime=regime, length=j + 1)


@tensor_claim(
    "lemma-B.21",
    title="Color coding for the open polynomial",
    location="Appendix B.5.2",
    statement=r"""For one coloring with $K = \ell_v$ colors, the colorful sum times $K^K / K!$ takes time
    $n^{3v} e^{O(\ell v)}$, and the average over $e^{O(\ell v)}$ uniform colorings is accurate. If
    $\lambda^2 n^{3/2} \to \infty$, the whole takes time $n^{3 + o(1)}$.""",
    hypotheses=r"$\ell = O(\log n)$ and $\gamma > 1$. Algorithm 5 is taken in its corrected form.",
    finite_form=r"""The mean over all colorings is exactly $P$. The rescaled second moment equals the sum over pairs of
    copies and is at most $e^K E P_i^2$. A step has at most $n^{3v} 2^K$ nonzeros. At $\lambda = n^{-3/4} 2^j$ and
    $\log_2 n = 4 j^2$, the length $j + 1 = o(\log n)$ brings the squared correlation to 1.""",
    depends=("algorithm-5", "lemma-B.19"),
    asymptotic=True,
    full={"n": (5, 6, 7, 8), "noise": ("gaussian", "pareto(2.1)")},
    most={"n": 11},
)
def lemma_b_21(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6), noise: tuple[str, ...] = ("pareto(2.1)",)
) -> Iterator[object]:
    families = open_families(order=3, length=2)
    sizes, unbiased = sizes_that_fit(n, families), partial(is_unbiased, families=families, rng=rng)
    yield exhaustive("The rescaled mean over all colorings", sizes, partial(unbiased, factor=rescaling))
    is_applied = partial(applies_the_factor, families=families, rng=rng)
    yield exhaustive("The factor that color_coding applies", grid(balanced=[False, True]), is_applied)
    tries = [sizes[0]] * CONTROL_TENSORS
    yield control(exhaustive("The factor for one vertex fewer", tries, partial(unbiased, factor=rescaling_one_short)))

    cases = moment_cases(families)
    yield exhaustive("The second moment of one coloring", cases, partial(colored_moment_is_bounded, families=families))
    yield control(exhaustive("A coloring adds no variance", cases, partial(adds_no_variance, families=families)))
    yield exhaustive("The nonzeros of a step", sizes, partial(step_is_sparse, families=families, rng=rng))
    yield limit(
        "The squared correlation at a length of o(log n)",
        correlation_at_short_length,
        range(2, 7),
        to=1,
        within=1e-6,
        name="j",
    )
    family = families.catalog
    yield sampled_color_coding("The average", family, n=family.vertices, rng=rng, colorings=COLORINGS, noises=noise)
