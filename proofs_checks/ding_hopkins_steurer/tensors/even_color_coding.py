"""Appendix C.2 and C.3: evaluating the polynomials of even order by color coding."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import ceil

import numpy as np

import estimators as est
import verify
from verify.harness import Comparison, Erratum, Reading, at_least, control, equal, erratum, exhaustive, grid

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.coloring_checks import (
    MANY_VERTICES,
    average_is_polynomial,
    fitting_cases,
    mean_on_ones,
    moment_matches_listing,
    no_rescaling,
    on_ones,
    on_random_tensors,
    one_color_per_vertex,
    rescaling,
    rescaling_one_short,
    second_moment_of_average,
    sizes_that_fit,
    step_is_sparse,
    the_mean,
    the_running_time,
    the_second_moment,
)
from ..support.tensors.coloring_proofs import coloring_proof
from ..support.tensors.families import closed_families, lengths_from, open_families
from ..support.tensors.sampling import sampled_color_coding
from ..support.tensors.setting import even_orders, tensor_claim
from ..support.tensors.template_checks import templates_give_the_copies
from ..support.tensors.tensor_algorithms import longer_product, open_product, printed_trace
from .color_coding import (
    COLORINGS,
    FULL_SET_IS_EMPTY_SET,
    LITERALLY,
    ROUTES,
    SAMPLED_N,
    SAMPLED_NOISES,
    SECOND_MOMENT,
    STATES,
    many_colorings,
    printed_colors,
    the_trace,
)

WIDE_MATRIX_RING = {"order": 2, "length": 3, "n": 6, "width": 2}  # the smallest closed family of width 2

RING_READINGS = (
    Reading(
        printed=r"$\mathrm{Tr}(M^{\ell-1} N)$, for matrices with $2^{p\ell v} - 1$ sets of colors.",
        read_as=FULL_SET_IS_EMPTY_SET,
        because="The matrices leave out one set of colors, like those of Algorithm 4, whose index sets say which.",
    ),
    Reading(
        printed=r"The coloring maps to $[\ell v]$, while the matrices and the factor have $p \ell v$ colors.",
        read_as=r"One number $K$ throughout, that of the vertices of a copy. The erratum on Lemma C.8 gives its value.",
        because=r"""Lemma C.8 says that the colors are as many as the vertices. The first number may be the paper's
        symbol $\ell_v$ for that count, since the extracted text does not show subscripts.""",
    ),
)


def ring_average_is_polynomial(colors: int, rescaled_for: int) -> Comparison:
    """On ones of order 4 at length 3, where P = |S|, the trace has the mean P over all colorings, once rescaled."""
    definition = levels.detection(order=4, length=3)
    n = definition.vertices
    mean = mean_on_ones(printed_trace, definition, n=n, colors=colors)
    return equal(mean * rescaling(rescaled_for), definition.size(n))


# That ring has K = 6 vertices, and pℓv = 12.
ONE_COLOR_EACH = {"colors": 6, "rescaled_for": 6}
OTHER_PALETTES = {
    "K − 1 colors": {"colors": 5, "rescaled_for": 5},
    "The factor for pℓv colors": {"colors": 6, "rescaled_for": 12},
}


@tensor_claim(
    "algorithm-6",
    title="The closed polynomial by matrix products, at even orders",
    location="Appendix C.2",
    statement=r"""Color at random. Then $\mathrm{Tr}(M^{\ell-1} N)$ times $(p \ell v)^{p \ell v} / (p \ell v)!$,
    averaged over colorings, is $P$. Here $p \ell v$ stands for the number of vertices of a copy.""",
    hypotheses=STATES + " The matrix $N$ closes the ring, with level 0 first in each edge.",
    finite_form=LITERALLY + " Order 2 is also built at width 2.",
    full={"n": (6, 7, 8, 9), "length": (3, 4)},
    most={"n": 18, "length": 1000, "order": 6},
)
def algorithm_6(
    rng: np.random.Generator, n: tuple[int, ...] = (7,), length: tuple[int, ...] = (3,), order: tuple[int, ...] = (2, 4)
) -> Iterator[object]:
    yield RING_READINGS
    cases = fitting_cases(closed_families, order=even_orders(order, most=6), length=length, n=n)
    yield the_trace([*cases, WIDE_MATRIX_RING], rng)
    yield exhaustive("The mean with a color for each vertex", [ONE_COLOR_EACH], ring_average_is_polynomial)
    for wrong, palette in OTHER_PALETTES.items():
        yield control(exhaustive(wrong, [palette], ring_average_is_polynomial))


def printed_counts(p: int, length: int, v: int) -> tuple[int, int]:
    """pℓv vertices and 2ℓv edges."""
    return p * length * v, 2 * length * v


def corrected_counts(p: int, length: int, v: int) -> tuple[int, int]:
    """pℓv/2 vertices and ℓv edges: half of each printed count."""
    vertices, edges = printed_counts(p, length, v)
    return vertices // 2, edges // 2


def copy_has_counts(
    order: int, length: int, width: int, *, counts: Callable[[int, int, int], tuple[int, int]]
) -> Iterator[Comparison]:
    """A copy has these numbers of vertices and edges, level by level and in the catalog."""
    for family in reversed(closed_families(order, length, width)):
        yield equal((family.vertices, family.degree), counts(order, length, width))


def counts_erratum() -> Erratum:
    """Both printed counts are twice too large."""
    cases = list(grid(order=[2, 4, 6], length=[3, 4, 9], width=[1, 2, 5]))
    as_printed = partial(copy_has_counts, counts=printed_counts)
    as_corrected = partial(copy_has_counts, counts=corrected_counts)
    return erratum(
        "statement",
        "typo",
        location="Lemma C.8 and Algorithm 6",
        printed=r"A copy has $p \ell v$ vertices, which is the number of colors, and the degree is $2 \ell v$.",
        corrected=r"""$p \ell v / 2$ vertices and degree $\ell v$. The printed counts are those of $2\ell$ levels, and
        Definition C.5 has $\ell$.""",
        effect="None: the same line says that the colors are as many as the vertices, and with those the lemma holds.",
        harmless=True,
        symbols=notation.of_tensors("copy p", "The degree is the number of edges."),
        sides=("the pair (vertices, degree) of a copy", "the printed pair"),
        refutation=exhaustive("The vertices and the degree, against the printed ones", cases, as_printed),
        repair=exhaustive("The vertices and the degree", cases, as_corrected),
    )


# The wide rings of order 2 fall into cycles, which makes for many symmetries.
EVEN_CLOSED_SHAPES = (
    {"order": 2, "length": 3, "width": 4},
    {"order": 2, "length": 4, "width": 3},
    {"order": 4, "length": 3, "width": 1},
    {"order": 6, "length": 3, "width": 1},
)


def is_a_multiple_of_cycles(length: int) -> Iterator[Comparison | bool]:
    """At order 2 and width 1, on symmetric data, each cycle is 2ℓ copies: one for each level 0 and each direction."""
    on_symmetric_data, cycles = est.tensor_detection(order=2, length=length).symmetrized(), est.cycle(length)
    size = levels.detection(order=2, length=length).size(MANY_VERTICES)
    yield equal(2 * length * cycles.size(MANY_VERTICES), size)
    yield equal(on_symmetric_data.null_variance(MANY_VERTICES), 2 * length * size)
    yield equal(on_symmetric_data.size(MANY_VERTICES), cycles.size(MANY_VERTICES))
    yield on_symmetric_data == 2 * length * cycles != cycles


def ring_exponent(p: int, v: int) -> int:
    """3pv/2, the power of n in the proof of Lemma C.8."""
    return 3 * p * v // 2


@tensor_claim(
    "lemma-C.8",
    title="Color coding for the closed polynomial, at even orders",
    location="Appendix C.2",
    statement=r"""A copy has $p \ell v$ vertices and $2 \ell v$ edges. For one coloring with that many colors, the
    colorful sum times $(p \ell v)^{p \ell v} / (p \ell v)!$ takes time $n^{O(v)}$. If $P$ concentrates, the average
    over $\exp(O(\ell v))$ colorings is accurate.""",
    hypotheses=r"The order is even and constant. Write $K$ for the number of vertices of a copy.",
    finite_form=SECOND_MOMENT
    + r""" That is checked at order 4 and at the given orders, which are also sampled. The work is $2^K$ times a
    polynomial in $n$ of degree exactly $3pv/2$, as the proof says.""",
    depends=("algorithm-6", "lemma-C.7"),
    asymptotic=True,
    full={"n": (6, 7, 8), "order": (2, 4)},
    most={"n": 11, "order": 4},
)
def lemma_c_8(rng: np.random.Generator, n: tuple[int, ...] = (6, 7), order: tuple[int, ...] = (2,)) -> Iterator[object]:
    yield counts_erratum(), coloring_proof(closed_families(order=4, length=3))
    by_templates = partial(templates_give_the_copies, build=closed_families, rng=rng)
    yield exhaustive("The copies, template by template", EVEN_CLOSED_SHAPES, by_templates)
    yield exhaustive("At order 2 the copies are cycles", grid(length=[3, 4, 5]), is_a_multiple_of_cycles)

    for p in sorted({4, *even_orders(order, most=4)}):
        families = closed_families(order=p, length=3)
        yield the_mean(families, n, rng)
        yield the_second_moment(families)
        is_sparse = partial(step_is_sparse, families=families, rng=rng)
        yield exhaustive(f"The nonzeros of a step, at order {p}", sizes_that_fit(n, families), is_sparse)
    by_listing = partial(moment_matches_listing, families=closed_families(order=2, length=3))
    yield exhaustive("The second moment for a skewed spike, at order 2", grid(n=[7], route=ROUTES), by_listing)
    yield the_running_time(closed_families, grid(order=[2, 4], width=[1, 2]), exponent=ring_exponent)

    for p in order:
        family = est.tensor_detection(order=p, length=3)
        what = f"At order {p}, the average"
        yield sampled_color_coding(what, family, n=SAMPLED_N, rng=rng, colorings=COLORINGS, noises=SAMPLED_NOISES)


def corrected_colors(p: int, length: int, v: int) -> Fraction:
    """ℓ_v = (p(2ℓ − 1)v + 2) / 2."""
    return printed_colors(p, length, v) + Fraction(1, 2)


def colors_erratum() -> Erratum:
    """The printed number of colors counts one root."""
    cases = list(grid(order=[2, 4, 6], length=[2, 5], width=[1, 3]))
    as_printed = partial(one_color_per_vertex, colors=printed_colors)
    as_corrected = partial(one_color_per_vertex, colors=corrected_colors)
    return erratum(
        "statement",
        "typo",
        printed=r"$\ell_v = \frac{p(2\ell - 1)v + 1}{2}$",
        corrected=r"$\ell_v = \frac{p(2\ell - 1)v + 2}{2}$, since there are two roots. The printed one is no integer.",
        effect=r"None: the same sentence says that $\ell_v$ is the number of vertices of a copy.",
        harmless=True,
        symbols=notation.of_tensors("copy p ℓ_v"),
        sides=("the printed number of colors", "the number of vertices of a copy"),
        refutation=exhaustive("The printed number of colors, against the vertices", cases, as_printed),
        repair=exhaustive("A color for each vertex", cases, as_corrected),
    )


BACK_STEP_READING = Reading(
    printed=r"$M$ and $N$ have the same shape and the same indices.",
    read_as=r"$N$ leads the other way, from a level of $p_2 v$ vertices to one of $p_1 v$.",
    because=r"The product $NM$ needs that, and the edges that make up $N$ are directed from $p_2$ vertices to $p_1$.",
)

# Paths that are long enough for (NM)^(ℓ−2) to have factors. They are built whatever lengths are asked for.
LONGER_PATHS = ({"order": 2, "length": 3, "n": 7}, {"order": 2, "length": 4, "n": 8})


@tensor_claim(
    "algorithm-7",
    title="The open polynomial by matrix products, at even orders",
    location="Appendix C.3",
    statement=r"""With $\ell_v = (p(2\ell - 1)v + 1)/2$ colors, $L^{(1)} A (NM)^{\ell-2} N B L^{(2)}$ is the colorful
    sum for the matrix $P$, and its average over colorings is $P$.""",
    hypotheses=STATES
    + r""" Every layer runs forward: see the reading of Definition C.9 under Lemma C.10. The average is multiplied by
    $\ell_v^{\ell_v} / \ell_v!$: see the erratum on Algorithm 5.""",
    finite_form=LITERALLY + r" The printed power $\ell - 2$ is right.",
    full={"n": (4, 6, 7, 8, 9), "length": (2, 3)},
    most={"n": 11, "length": 5, "order": 6},
)
def algorithm_7(
    rng: np.random.Generator, n: tuple[int, ...] = (7,), length: tuple[int, ...] = (2,), order: tuple[int, ...] = (2, 4)
) -> Iterator[object]:
    yield BACK_STEP_READING
    cases = fitting_cases(open_families, order=even_orders(order, most=6), length=lengths_from(2, length), n=n)
    yield on_random_tensors(
        "The product", [*cases, *LONGER_PATHS], build=open_families, algorithm=open_product, rng=rng
    )
    yield control(on_ones("The power ℓ − 1", LONGER_PATHS, build=open_families, algorithm=longer_product))
    yield colors_erratum()

    is_polynomial = partial(average_is_polynomial, definition=levels.recovery(order=2, length=2))
    yield exhaustive("The rescaled mean over all colorings", grid(n=[4, 5]), partial(is_polynomial, factor=rescaling))
    yield control(exhaustive("The plain mean", grid(n=[4, 5]), partial(is_polynomial, factor=no_rescaling)))
    yield many_colorings(r"$\exp(100 \ell_v)$")


def keeps_the_correlation(n: int, m: int, *, factor: Callable[[int], Fraction]) -> Comparison:
    """At order 4 and λ = 2/n, the average of m · factor colorings keeps a share 1 − 1/m of the squared correlation."""
    family, lam = est.tensor_recovery(order=4, length=2), Fraction(2, n)
    averaged = second_moment_of_average(family, n=n, lam=lam, colorings=ceil(m * factor(family.vertices)))
    share = verify.second_moment(family, n=n, lam=lam) / averaged  # the average has the same mean as P
    return at_least(share, 1 - Fraction(1, m))


def matrix_exponent(p: int, v: int) -> int:
    """pv + 1, for the O(pv) in the running time of Lemma C.13."""
    return p * v + 1


@tensor_claim(
    "lemma-C.13",
    title="Color coding for the open polynomial, at even orders",
    location="Appendix C.3",
    statement=r"""Algorithm 7 takes time $n^{O(pv)}$. If $P$ has correlation $\delta = \Omega(1)$ with $x x^\top$, then
    with high probability over the colorings its output has correlation at least $(1 - o(1)) \delta$.""",
    hypotheses="There is a color for each of the $K$ vertices of a copy.",
    finite_form=SECOND_MOMENT
    + r""" That is checked at order 4 and at the given orders, which are also sampled. With second moments taken over
    the colorings too, $m K^K / K!$ colorings keep a share $1 - 1/m$ of the squared correlation. The work is $2^K$ times
    a polynomial in $n$ of degree exactly $pv + 1$.""",
    depends=("algorithm-7", "lemma-C.12"),
    asymptotic=True,
    full={"n": (7, 8, 9), "order": (2, 4)},
    most={"n": 11, "order": 4},
)
def lemma_c_13(rng: np.random.Generator, n: tuple[int, ...] = (7,), order: tuple[int, ...] = (2,)) -> Iterator[object]:
    yield coloring_proof(open_families(order=4, length=2))
    for p in sorted({4, *even_orders(order, most=4)}):
        families = open_families(order=p, length=2)
        yield the_mean(families, n, rng)
        yield the_second_moment(families)
        is_sparse = partial(step_is_sparse, families=families, rng=rng)
        yield exhaustive(f"The nonzeros of a step, at order {p}", sizes_that_fit(n, families), is_sparse)
    shapes = [*grid(order=[2], width=[1, 3]), *grid(order=[4, 6], width=[1])]
    yield the_running_time(open_families, shapes, exponent=matrix_exponent)

    shares = list(grid(n=[7, 10, MANY_VERTICES], m=[2, 100]))
    title = "The share of the squared correlation that is kept"
    yield exhaustive(title, shares, partial(keeps_the_correlation, factor=rescaling))
    too_few = partial(keeps_the_correlation, factor=rescaling_one_short)
    rejected = exhaustive("As many colorings as one vertex fewer would need", shares, too_few)
    yield control(rejected.with_sides("the share kept", "the bound"))

    for p in order:
        family = est.tensor_recovery(order=p, length=2)
        what = f"At order {p}, the average"
        yield sampled_color_coding(what, family, n=SAMPLED_N, rng=rng, colorings=COLORINGS, noises=SAMPLED_NOISES)
