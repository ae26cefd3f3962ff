"""Appendix C.2 and C.3: evaluating the polynomials of even order by color coding."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
import verify
from verify.harness import Comparison, Erratum, at_least, control, equal, erratum, exhaustive, grid

from ..support.tensors import levels
from ..support.tensors.coloring_checks import (
    CONTROL_TENSORS,
    adds_no_variance,
    applies_the_factor,
    average_is_polynomial,
    colored_moment_is_bounded,
    is_unbiased,
    mean_on_ones,
    moment_cases,
    no_rescaling,
    on_ones,
    on_random_tensors,
    rescaling,
    rescaling_one_short,
    second_moment_of_average,
    sizes_that_fit,
    step_is_sparse,
)
from ..support.tensors.families import closed_families, open_families
from ..support.tensors.levels import Definition
from ..support.tensors.sampling import PARETO, sampled_color_coding, sampling_size
from ..support.tensors.setting import even_orders, tensor_claim
from ..support.tensors.tensor_algorithms import (
    corrected_trace,
    longer_product,
    open_product,
    printed_trace,
    trace_closed_forward,
)
from .color_coding import COLORINGS, CORNER, LITERALLY, STATES

WIDE_MATRIX_RING = {"order": 2, "length": 3, "n": 6, "width": 2}  # the smallest closed family of width 2


def even_trace_erratum(cases: Iterable[Mapping[str, int]], rng: np.random.Generator) -> Erratum:
    """The printed trace is always zero."""
    smallest = grid(order=[2], length=[3], n=[3])
    return erratum(
        "statement",
        "substantive",
        printed=r"$\mathrm{Tr}(M^{\ell-1} N)$",
        corrected=CORNER,
        effect="None: the corrected sum costs no more, so Lemma C.8 and Theorem C.3 stand.",
        refutation=on_ones(
            "The printed trace, against the colorful sum, on a matrix of ones",
            smallest,
            build=closed_families,
            algorithm=printed_trace,
        ),
        repair=on_random_tensors(
            "From no color to every color", cases, build=closed_families, algorithm=corrected_trace, rng=rng
        ),
    )


def printed_palette(p: int, length: int, v: int) -> dict[str, int]:
    """ℓv colors, and the factor K^K / K! with K = pℓv."""
    return {"colors": length * v, "factor": p * length * v}


def corrected_palette(p: int, length: int, v: int) -> dict[str, int]:
    """pℓv/2 colors, and the factor K^K / K! with the same K."""
    return {"colors": p * length * v // 2, "factor": p * length * v // 2}


def ring_average_is_polynomial(colors: int, factor: int, *, definition: Definition) -> Comparison:
    """On ones, where P = |S|, the corrected trace has the mean P over all colorings, once rescaled for K = factor."""
    n = definition.vertices
    mean = mean_on_ones(corrected_trace, definition, n=n, colors=colors)
    return equal(mean * rescaling(factor), definition.size(n))


def palette_erratum() -> Erratum:
    """Neither printed number of colors is the number of vertices."""
    is_polynomial = partial(ring_average_is_polynomial, definition=levels.detection(order=4, length=3))
    as_printed, as_corrected = printed_palette(p=4, length=3, v=1), corrected_palette(p=4, length=3, v=1)
    return erratum(
        "statement",
        "typo",
        printed=r"The coloring has $\ell v$ colors, and the matrices and the factor have $p \ell v$.",
        corrected=r"$p \ell v / 2$ throughout, the number of vertices of a copy.",
        effect="None.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones of order 4", [as_printed], is_polynomial
        ),
        repair=exhaustive("The mean with a color for each vertex", [as_corrected], is_polynomial),
    )


@tensor_claim(
    "algorithm-6",
    title="The closed polynomial by matrix products, at even orders",
    location="Appendix C.2",
    statement=r"""Color with $\ell v$ colors. Then $\mathrm{Tr}(M^{\ell-1} N)$ times
    $(p \ell v)^{p \ell v} / (p \ell v)!$, averaged over colorings, is $P$.""",
    hypotheses=STATES + " The matrix $N$ closes the ring, with level 0 first in each edge.",
    finite_form=LITERALLY + " Order 2 is also built at width 2.",
    full={"n": (6, 7, 8, 9), "length": (3, 4)},
    most={"n": 18, "length": 1000, "order": 6},
)
def algorithm_6(
    rng: np.random.Generator, n: tuple[int, ...] = (7,), length: tuple[int, ...] = (3,), order: tuple[int, ...] = (2, 4)
) -> Iterator[object]:
    cases = [*grid(order=even_orders(order, most=6), length=length, n=n), WIDE_MATRIX_RING]
    yield even_trace_erratum(cases, rng)
    yield palette_erratum()
    yield control(
        on_random_tensors(
            "The closing layer runs forward", cases, build=closed_families, algorithm=trace_closed_forward, rng=rng
        )
    )


def printed_counts(p: int, length: int, v: int) -> tuple[int, int]:
    """pℓv vertices and 2ℓv edges."""
    return p * length * v, 2 * length * v


def corrected_counts(p: int, length: int, v: int) -> tuple[int, int]:
    """pℓv/2 vertices and ℓv edges."""
    return p * length * v // 2, length * v


def copy_has_counts(
    order: int, length: int, width: int, *, counts: Callable[[int, int, int], tuple[int, int]]
) -> Comparison:
    """A copy has these numbers of vertices and edges, in the catalog and level by level."""
    family, definition = closed_families(order, length, width)
    found = {(family.vertices, family.degree), (definition.vertices, definition.degree)}
    return equal(found, {counts(order, length, width)})


def counts_erratum() -> Erratum:
    """Both printed counts are twice too large."""
    cases = list(grid(order=[2, 4, 6], length=[3, 4, 9], width=[1, 2, 5]))
    as_printed = partial(copy_has_counts, counts=printed_counts)
    as_corrected = partial(copy_has_counts, counts=corrected_counts)
    return erratum(
        "statement",
        "typo",
        printed=r"$p \ell v$ vertices and degree $2 \ell v$",
        corrected=r"""$p \ell v / 2$ vertices and degree $\ell v$, since Definition C.5 has $\ell$ levels. With the
        printed number of colors, the sum in equation (7) is empty.""",
        effect="None.",
        refutation=exhaustive("The vertices and the degree, against the printed ones", cases, as_printed),
        repair=exhaustive("The vertices and the degree", cases, as_corrected),
    )


@tensor_claim(
    "lemma-C.8",
    title="Color coding for the closed polynomial, at even orders",
    location="Appendix C.2",
    statement=r"""A copy has $K = p \ell v$ vertices and $2 \ell v$ edges. For one coloring with $K$ colors, the
    colorful sum times $K^K / K!$ takes time $n^{O(v)}$. If $P$ concentrates, the average over $e^{O(\ell v)}$ colorings
    is accurate.""",
    hypotheses="The order is even and constant. Algorithm 6 is taken in its corrected form.",
    finite_form=r"""With $K = p \ell v / 2$, at order 4: the mean over all colorings is exactly $P$; the rescaled second
    moment equals the sum over pairs of copies and is at most $e^K E P^2$; a step has at most $n^{pv} 2^K$ nonzeros.""",
    depends=("algorithm-6", "lemma-C.7"),
    asymptotic=True,
    full={"n": (6, 7, 8), "order": (2, 4)},
    most={"n": 11, "order": 4},
)
def lemma_c_8(rng: np.random.Generator, n: tuple[int, ...] = (6, 7), order: tuple[int, ...] = (2,)) -> Iterator[object]:
    yield counts_erratum()
    families = closed_families(order=4, length=3)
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
    for p in even_orders(order, most=4):
        family = est.tensor_detection(order=p, length=3)
        yield sampled_color_coding(
            "The average", family, n=sampling_size(family), rng=rng, colorings=COLORINGS, noises=[PARETO]
        )


def printed_even_colors(p: int, length: int, v: int) -> Fraction:
    """ℓ_v = (p(2ℓ − 1)v + 1) / 2."""
    return Fraction(p * (2 * length - 1) * v + 1, 2)


def corrected_even_colors(p: int, length: int, v: int) -> Fraction:
    """ℓ_v = (p(2ℓ − 1)v + 2) / 2."""
    return Fraction(p * (2 * length - 1) * v + 2, 2)


def one_color_per_vertex(
    order: int, length: int, width: int, *, colors: Callable[[int, int, int], Fraction]
) -> Comparison:
    """ℓ_v is the number of vertices of a copy."""
    return equal(colors(order, length, width), levels.recovery(order, length, width).vertices)


def colors_erratum() -> Erratum:
    """The printed number of colors counts one root."""
    cases = list(grid(order=[2, 4, 6], length=[2, 5], width=[1, 3]))
    as_printed = partial(one_color_per_vertex, colors=printed_even_colors)
    as_corrected = partial(one_color_per_vertex, colors=corrected_even_colors)
    return erratum(
        "statement",
        "typo",
        printed=r"$\ell_v = (p(2\ell - 1)v + 1)/2$",
        corrected=r"""$\ell_v = (p(2\ell - 1)v + 2)/2$, since there are two roots. The printed number is not an
        integer.""",
        effect="None.",
        refutation=exhaustive("The printed number of colors, against the vertices", cases, as_printed),
        repair=exhaustive("A color for each vertex", cases, as_corrected),
    )


def even_rescaling_erratum() -> Erratum:
    """The printed average is P times the chance that a copy is colorful."""
    smallest = levels.recovery(order=2, length=2)
    as_printed = partial(average_is_polynomial, definition=smallest, factor=no_rescaling)
    as_corrected = partial(average_is_polynomial, definition=smallest, factor=rescaling)
    return erratum(
        "statement",
        "typo",
        printed="The average of the recorded matrices is returned as $P(Y)$, with no rescaling.",
        corrected=r"Multiply by $\ell_v^{\ell_v} / \ell_v!$.",
        effect="None: neither Lemma C.13 nor the top eigenvector depends on the scale.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones", grid(n=[4], rescaled=[False]), as_printed
        ),
        repair=exhaustive("The rescaled mean over all colorings", grid(n=[4, 5], rescaled=[True]), as_corrected),
    )


@tensor_claim(
    "algorithm-7",
    title="The open polynomial by matrix products, at even orders",
    location="Appendix C.3",
    statement=r"""With $\ell_v = (p(2\ell - 1)v + 1)/2$ colors, $L^{(1)} A (NM)^{\ell-2} N B L^{(2)}$ is the colorful
    sum for the matrix $P$, and its average over colorings is $P$.""",
    hypotheses=STATES + r" The matrix $N$ is read as leading from a level of $p_2 v$ vertices to one of $p_1 v$.",
    finite_form=LITERALLY + r" The printed power $\ell - 2$ is right.",
    full={"n": (4, 6, 7, 8, 9), "length": (2, 3, 4)},
    most={"n": 11, "length": 5, "order": 6},
)
def algorithm_7(
    rng: np.random.Generator,
    n: tuple[int, ...] = (7,),
    length: tuple[int, ...] = (2, 3),
    order: tuple[int, ...] = (2, 4),
) -> Iterator[object]:
    cases = grid(order=even_orders(order, most=6), length=length, n=n)
    yield on_random_tensors("The product", cases, build=open_families, algorithm=open_product, rng=rng)
    small = grid(order=[2], length=[2], n=[5])
    yield control(on_ones("The power ℓ − 1", small, build=open_families, algorithm=longer_product))
    yield colors_erratum()
    yield even_rescaling_erratum()


def enough_colorings(m: int, colors: int) -> int:
    """L = 3^K m."""
    return 3**colors * m


def too_few_colorings(m: int, colors: int) -> int:
    """Wrong: L = m."""
    return m


def keeps_the_correlation(n: int, m: int, *, colorings: Callable[[int, int], int]) -> Comparison:
    """At order 4 and λ = 2/n, the average of L colorings keeps a share 1 − 1/m of the squared correlation."""
    family, lam = est.tensor_recovery(order=4, length=2), Fraction(2, n)
    averaged = second_moment_of_average(family, n=n, lam=lam, colorings=colorings(m, family.vertices))
    share = verify.second_moment(family, n=n, lam=lam) / averaged  # the average has the same mean as P
    return at_least(share, 1 - Fraction(1, m))


@tensor_claim(
    "lemma-C.13",
    title="Color coding for the open polynomial, at even orders",
    location="Appendix C.3",
    statement=r"""Algorithm 7 takes time $n^{O(pv)}$. If $P$ has correlation $\delta = \Omega(1)$ with $x x^\top$, then
    with high probability over the colorings its output has correlation $(1 - o(1)) \delta$.""",
    hypotheses="Algorithm 7 is taken in its corrected form, with $K$ colors.",
    finite_form=r"""At order 4, the mean over all colorings is exactly $P$, and the rescaled second moment equals the
    sum over pairs of copies and is at most $e^K E P_{ij}^2$. With second moments taken over the colorings too, $3^K m$
    colorings keep a share $1 - 1/m$ of the squared correlation. A step has at most $n^{pv} 2^K$ nonzeros.""",
    depends=("algorithm-7", "lemma-C.12"),
    asymptotic=True,
    full={"n": (7, 8, 9), "order": (2, 4)},
    most={"n": 11, "order": 4},
)
def lemma_c_13(rng: np.random.Generator, n: tuple[int, ...] = (7,), order: tuple[int, ...] = (2,)) -> Iterator[object]:
    families = open_families(order=4, length=2)
    sizes, unbiased = sizes_that_fit(n, families), partial(is_unbiased, families=families, rng=rng)
    yield exhaustive("The rescaled mean over all colorings", sizes, partial(unbiased, factor=rescaling))
    is_applied = partial(applies_the_factor, families=families, rng=rng)
    yield exhaustive("The factor that color_coding applies", grid(balanced=[False, True]), is_applied)
    tries = [sizes[0]] * CONTROL_TENSORS
    yield control(exhaustive("The factor for one vertex fewer", tries, partial(unbiased, factor=rescaling_one_short)))

    cases = moment_cases(families)
    yield exhaustive("The second moment of one coloring", cases, partial(colored_moment_is_bounded, families=families))
    yield control(exhaustive("A coloring adds no variance", cases, partial(adds_no_variance, families=families)))
    shares = list(grid(n=[10, 1000], m=[2, 100]))
    with_enough = partial(keeps_the_correlation, colorings=enough_colorings)
    yield exhaustive("The share of the squared correlation that is kept", shares, with_enough)
    with_too_few = partial(keeps_the_correlation, colorings=too_few_colorings)
    yield control(exhaustive("m colorings are enough", shares, with_too_few))
    yield exhaustive("The nonzeros of a step", sizes, partial(step_is_sparse, families=families, rng=rng))
    for p in even_orders(order, most=4):
        family = est.tensor_recovery(order=p, length=2)
        yield sampled_color_coding(
            "The average", family, n=sampling_size(family), rng=rng, colorings=COLORINGS, noises=[PARETO]
        )
