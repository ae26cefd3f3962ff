"""Appendix C.2 and C.3: evaluating the polynomials of even order by color coding."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

import estimators as est
import verify
from verify.harness import at_least, control, equal, erratum, exhaustive, grid

from ..support.tensors import levels
from ..support.tensors.coloring_checks import colored_moments, colorful_sum, nonzeros, unbiased
from ..support.tensors.setting import even, tensor_claim
from ..support.tensors.tensor_algorithms import Matrices, colorful_chance, mean_over_colorings
from ..support.tensors.trials import sampled_color_coding
from .color_coding import CORNER, LITERALLY, STATES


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
def closed(
    rng: np.random.Generator, n: tuple[int, ...] = (7,), length: tuple[int, ...] = (3,), order: tuple[int, ...] = (2, 4)
) -> Iterator[object]:
    def averaged(colors: int, factor: int) -> object:
        Y, small = np.ones((6,) * 4, dtype=int), levels.detection(4, 3)
        mean = mean_over_colorings(
            lambda every: [Matrices(small, Y, c, colors).corner_trace() for c in every], 6, colors
        )
        return equal(mean / colorful_chance(factor), small.size(6))

    cases = [*grid(order=even(order, 6), length=length, n=n), {"order": 2, "length": 3, "n": 6, "width": 2}]
    smallest = grid(order=[2], length=[3], n=[3])
    yield erratum(
        "statement",
        "substantive",
        printed=r"$\mathrm{Tr}(M^{\ell-1} N)$",
        corrected=CORNER,
        effect="None: the corrected sum costs no more, so Lemma C.8 and Theorem C.3 stand.",
        refutation=colorful_sum(
            "The printed trace, against the colorful sum, on a matrix of ones", "detection", smallest, Matrices.trace
        ),
        repair=colorful_sum("From no color to every color", "detection", cases, Matrices.corner_trace, rng),
    )
    yield erratum(
        "statement",
        "typo",
        printed=r"The coloring has $\ell v$ colors, and the matrices and the factor have $p \ell v$.",
        corrected=r"$p \ell v / 2$ throughout, the number of vertices of a copy.",
        effect="None.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones of order 4",
            grid(colors=[3], factor=[12]),
            averaged,
        ),
        repair=exhaustive("The mean with a color for each vertex", grid(colors=[6], factor=[6]), averaged),
    )
    forward = colorful_sum("The closing layer runs forward", "detection", cases, lambda m: m.corner_trace(False), rng)
    yield control(forward)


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
def closed_average(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), order: tuple[int, ...] = (2,)
) -> Iterator[object]:
    def has(vertices: Callable[[int], int], edges: int) -> Callable[..., object]:
        def check(order: int, length: int, width: int) -> object:
            family, built = est.tensor_detection(order, length, width), levels.detection(order, length, width)
            found = {(family.vertices, family.degree), (built.vertices, len(built.joins) * width)}
            return equal(found, {(vertices(order * length * width), edges * length * width)})

        return check

    family, definition = est.tensor_detection(4, 3), levels.detection(4, 3)
    sizes = list(grid(order=[2, 4, 6], length=[3, 4, 9], width=[1, 2, 5]))
    yield erratum(
        "statement",
        "typo",
        printed=r"$p \ell v$ vertices and degree $2 \ell v$",
        corrected=r"""$p \ell v / 2$ vertices and degree $\ell v$, since Definition C.5 has $\ell$ levels. With the
        printed number of colors, the sum in equation (7) is empty.""",
        effect="None.",
        refutation=exhaustive(
            "The vertices and the degree, against the printed ones", sizes, has(lambda slots: slots, 2)
        ),
        repair=exhaustive("The vertices and the degree", sizes, has(lambda slots: slots // 2, 1)),
    )
    yield unbiased(family, definition, n, rng)
    yield colored_moments(family, definition)
    yield nonzeros(definition, n, rng)
    for p in even(order, 4):
        sampled = est.tensor_detection(p, 3)
        yield sampled_color_coding(sampled, max(sampled.vertices, 5), rng, colorings=16, noises=["pareto(2.1)"])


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
def open_(
    rng: np.random.Generator,
    n: tuple[int, ...] = (7,),
    length: tuple[int, ...] = (2, 3),
    order: tuple[int, ...] = (2, 4),
) -> Iterator[object]:
    def colors(ends: int) -> Callable[..., object]:
        return lambda order, length, width: equal(
            Fraction(order * (2 * length - 1) * width + ends, 2), levels.recovery(order, length, width).vertices
        )

    def averaged(n: int, rescaled: bool) -> object:
        Y, small = np.ones((n, n), dtype=int), levels.recovery(2, 2)
        mean = mean_over_colorings(lambda every: [Matrices(small, Y, c, 4).by_roots() for c in every], n, 4)
        return equal(mean / (colorful_chance(4) if rescaled else 1), small.polynomial(Y))

    cases, sizes = (
        list(grid(order=even(order, 6), length=length, n=n)),
        list(grid(order=[2, 4, 6], length=[2, 5], width=[1, 3])),
    )
    yield colorful_sum("The product", "recovery", cases, Matrices.by_roots, rng)
    yield control(
        colorful_sum("The power ℓ − 1", "recovery", grid(order=[2], length=[2], n=[5]), lambda m: m.by_roots(1))
    )
    yield erratum(
        "statement",
        "typo",
        printed=r"$\ell_v = (p(2\ell - 1)v + 1)/2$",
        corrected=r"""$\ell_v = (p(2\ell - 1)v + 2)/2$, since there are two roots. The printed number is not an
        integer.""",
        effect="None.",
        refutation=exhaustive("The printed number of colors, against the vertices", sizes, colors(1)),
        repair=exhaustive("A color for each vertex", sizes, colors(2)),
    )
    yield erratum(
        "statement",
        "typo",
        printed="The average of the recorded matrices is returned as $P(Y)$, with no rescaling.",
        corrected=r"Multiply by $\ell_v^{\ell_v} / \ell_v!$.",
        effect="None: neither Lemma C.13 nor the top eigenvector depends on the scale.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones", grid(n=[4], rescaled=[False]), averaged
        ),
        repair=exhaustive("The rescaled mean over all colorings", grid(n=[4, 5], rescaled=[True]), averaged),
    )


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
def open_average(
    rng: np.random.Generator, n: tuple[int, ...] = (7,), order: tuple[int, ...] = (2,)
) -> Iterator[object]:
    family, definition = est.tensor_recovery(4, 2), levels.recovery(4, 2)

    def keeps(colorings: Callable[[int], int]) -> Callable[..., object]:
        def check(n: int, m: int) -> object:
            plain, one = (verify.second_moment(family, n=n, lam=Fraction(2, n), colored=flag) for flag in (False, True))
            share = plain / (plain + (one / colorful_chance(7) ** 2 - plain) / colorings(m))
            return at_least(share, 1 - Fraction(1, m))

        return check

    cases = list(grid(n=[10, 1000], m=[2, 100]))
    yield unbiased(family, definition, n, rng)
    yield colored_moments(family, definition)
    yield exhaustive("The share of the squared correlation that is kept", cases, keeps(lambda m: 3**7 * m))
    yield control(exhaustive("m colorings are enough", cases, keeps(lambda m: m)))
    yield nonzeros(definition, n, rng)
    for p in even(order, 4):
        sampled = est.tensor_recovery(p, 2)
        yield sampled_color_coding(sampled, max(sampled.vertices, 5), rng, colorings=16, noises=["pareto(2.1)"])
