"""Appendix B.5: evaluating the polynomials of order 3 by color coding."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

import estimators as est
from verify.harness import control, equal, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.coloring_checks import colored_moments, colorful_sum, nonzeros, unbiased
from ..support.tensors.regimes import PRINTED
from ..support.tensors.setting import tensor_claim
from ..support.tensors.tensor_algorithms import Matrices, colorful_chance, mean_over_colorings
from ..support.tensors.trials import sampled_color_coding

STATES = r"""A state $(V, S)$ is a level's set of vertices and a set of colors. A step goes to $(W, S \cup c(V))$ if $S$
misses $c(V)$, and its weight is the sum over the layers between $V$ and $W$."""
LITERALLY = """The matrices are built entry by entry at width 1, on random integers. The result equals the sum over the
listed colorful copies, and so does evaluate_colorful."""
CORNER = r"""The sum over $V$ of the entry from $(V, \emptyset)$ to $(V, \text{all colors})$, which the printed index
sets suggest was meant. Every step adds a color, so no state returns to itself, and the trace is zero for every $Y$."""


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
def closed(rng: np.random.Generator, n: tuple[int, ...] = (6, 7), length: tuple[int, ...] = (2,)) -> Iterator[object]:
    def forward(built: Matrices) -> int:
        return built.corner_trace(reverse=False)

    small, cases = grid(order=[3], length=[2], n=[6]), list(grid(order=[3], length=length, n=n))
    yield erratum(
        "statement",
        "substantive",
        printed=r"$\mathrm{Tr}((MN)^{\ell-1} M Q)$",
        corrected=CORNER,
        effect="None: the corrected sum costs no more, so Lemma B.20 and Theorem B.4 stand.",
        refutation=colorful_sum(
            "The printed trace, against the colorful sum, on a tensor of ones", "detection", small, Matrices.trace
        ),
        repair=colorful_sum("From no color to every color", "detection", cases, Matrices.corner_trace, rng),
    )
    yield control(colorful_sum("The closing layer runs forward, with N for Q", "detection", cases, forward, rng))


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
def closed_average(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), noise: tuple[str, ...] = ("pareto(2.1)",)
) -> Iterator[object]:
    family, definition = est.tensor_detection(3, 2), levels.detection(3, 2)
    yield unbiased(family, definition, n, rng)
    yield colored_moments(family, definition)
    yield nonzeros(definition, n, rng)
    yield sampled_color_coding(family, 6, rng, colorings=32, noises=noise)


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
def open_(rng: np.random.Generator, n: tuple[int, ...] = (5, 8), length: tuple[int, ...] = (2, 3)) -> Iterator[object]:
    def colors(length: int, width: int) -> object:
        return equal(2 * levels.recovery(3, length, width).vertices, 3 * (2 * length - 1) * width + 1)

    def averaged(n: int, rescaled: bool) -> object:
        Y, small = np.ones((n,) * 3, dtype=int), levels.recovery(3, 2)
        mean = mean_over_colorings(lambda every: [Matrices(small, Y, c, 5).by_roots() for c in every], n, 5)
        return equal(mean / (colorful_chance(5) if rescaled else 1), small.polynomial(Y))

    small, cases = grid(order=[3], length=[2], n=[5]), list(grid(order=[3], length=length, n=n))
    yield exhaustive("The number of colors", grid(length=range(1, 9), width=[1, 3, 5, 7]), colors)
    yield erratum(
        "statement",
        "typo",
        printed=r"$A (NM)^{\ell-1} N B 1$, here and in the proof of Lemma B.21.",
        corrected=r"""$A (NM)^{\ell-2} N B 1$, as in Algorithm 7. The printed product has $2\ell + 1$ layers, so the
        colors run out and it is zero.""",
        effect="None.",
        refutation=colorful_sum(
            "The printed product, against the colorful sum, on a tensor of ones",
            "recovery",
            small,
            lambda m: m.by_roots(1),
        ),
        repair=colorful_sum("The corrected power", "recovery", cases, Matrices.by_roots, rng),
    )
    yield erratum(
        "statement",
        "typo",
        printed="The average of the recorded vectors is returned as $P(Y)$, with no rescaling.",
        corrected=r"Multiply by $\ell_v^{\ell_v} / \ell_v!$, as Lemma B.21 does.",
        effect="None: the correlation with the spike does not depend on the scale.",
        refutation=exhaustive(
            "The printed mean over all colorings, against P, on ones", grid(n=[5], rescaled=[False]), averaged
        ),
        repair=exhaustive("The rescaled mean over all colorings", grid(n=[5, 6], rescaled=[True]), averaged),
    )
    yield control(colorful_sum("Each edge is read backward", "recovery", cases, lambda m: m.mirrored().by_roots(), rng))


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
def open_average(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6), noise: tuple[str, ...] = ("pareto(2.1)",)
) -> Iterator[object]:
    def overlap(j: int) -> object:
        return replace(PRINTED, c=Fraction(2**j)).overlap(3, 16 ** (j * j), j + 1)

    family, definition = est.tensor_recovery(3, 2), levels.recovery(3, 2)
    yield unbiased(family, definition, n, rng)
    yield colored_moments(family, definition)
    yield nonzeros(definition, n, rng)
    yield limit("The squared correlation at a length of o(log n)", overlap, range(2, 7), to=1, within=1e-6, name="j")
    yield sampled_color_coding(family, 5, rng, colorings=16, noises=noise)
