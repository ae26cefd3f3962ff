"""Section 1.2: rounding a matrix that correlates with x x′ to a vector that correlates with x."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import ceil, hypot, sqrt
from typing import Any

import numpy as np
from scipy.sparse.linalg import aslinearoperator

import estimators as est
from estimators.core.inputs import Array
from verify import Proof
from verify.harness import (
    Comparison,
    Evidence,
    Reading,
    at_least,
    bounded_mean,
    close,
    control,
    equal,
    exhaustive,
    grid,
    proof,
)

from ..support.matrices.setting import matrix_claim
from .rounding_proofs import good_is_likely, run_of_a_law, run_of_a_spectrum, top_holds

Formula = Callable[[float], Any]

# The top eigenvectors of one matrix

LONG_TAIL = (40,)  # long enough for each near miss to fail


def least_count(c: Any) -> Any:
    """4 / c²."""
    return 4 / c**2


def enough_eigenvectors(c: float) -> int:
    """K = ⌈4 / c²⌉."""
    return ceil(least_count(c))


def eigenvectors_of_lower_order(c: float) -> int:
    """About 4 / c, which is wrong."""
    return ceil(c * enough_eigenvectors(c))


def a_fifth_as_many(c: float) -> int:
    """About 4 / (5 c²), which is wrong."""
    return ceil(enough_eigenvectors(c) / 5)


def least_share(c: float) -> float:
    """m = c / 2."""
    return c / 2


def twice_the_share(c: float) -> float:
    """m = c, which is wrong."""
    return 2 * least_share(c)


def share_of_lower_order(c: float) -> float:
    """m = √c / 2, which is wrong."""
    return least_share(c) / sqrt(c)


def cosine(eigenvalues: Sequence[int], weights: Sequence[int]) -> float:
    """c = ⟨P, x x′⟩ / (‖P‖ ‖x‖²), if x's squared coordinates in an eigenbasis of P are in proportion to `weights`."""
    inner_product = sum(value * weight for value, weight in zip(eigenvalues, weights, strict=True))
    return inner_product / (hypot(*eigenvalues) * sum(weights))


def share_in_top(weights: Sequence[int], K: int) -> Fraction:
    """m, the share of ‖x‖² in the top K eigenvectors."""
    return Fraction(sum(weights[:K]), sum(weights))


def top_holds_a_share(
    eigenvalues: Sequence[int], weights: Sequence[int], *, K: Formula = enough_eigenvectors, m: Formula = least_share
) -> Comparison | None:
    """If P has cosine c > 0 with x x′, its top K eigenvectors hold a share m of ‖x‖²."""
    c = cosine(eigenvalues, weights)
    return at_least(share_in_top(weights, K(c)), m(c)) if c > 0 else None


def first_holds_nearly_all(eigenvalues: Sequence[int], weights: Sequence[int]) -> Comparison | None:
    """If c > 3/4, the top eigenvector alone has overlap at least c². So that tends to 1 if c does."""
    c = cosine(eigenvalues, weights)
    return at_least(share_in_top(weights, 1), c**2) if c > 3 / 4 else None


def spectra(tails: Sequence[int]) -> Iterator[dict[str, tuple[int, ...]]]:
    """Cases with two leading eigenvalues, a flat tail of ones, four times as many zeros, and a last one of −2.

    The spike lies on the first two eigenvectors, and on the last of each later kind, which K reaches least easily.
    """
    for head, tail in product(combinations_with_replacement((40, 4, 1), 2), tails):
        eigenvalues = (*head, *[1] * tail, *[0] * (4 * tail), -2)
        for on in filter(any, product((0, 1, 4), repeat=5)):
            first, second, last_one, last_zero, negative = on
            weights = (first, second, *[0] * (tail - 1), last_one, *[0] * (4 * tail - 1), last_zero, negative)
            yield {"eigenvalues": eigenvalues, "weights": weights}


def shares(title: str, tails: Sequence[int], **formulas: Any) -> Evidence:
    """`top_holds_a_share`, on every spectrum."""
    return exhaustive(title, spectra(tails), partial(top_holds_a_share, **formulas)).with_sides(
        "the share of x", "the bound"
    )


# The chance that the matrix which is drawn is good


def good_cosine(delta: Any) -> Any:
    """δ / 2."""
    return delta / 2


def twice_the_cosine(delta: float) -> float:
    """δ, which is wrong."""
    return 2 * good_cosine(delta)


def chance_of_good_matrix(delta: Any) -> Any:
    """δ² / 4."""
    return delta**2 / 4


def four_times_the_chance(delta: float) -> float:
    """δ², which is wrong."""
    return 4 * chance_of_good_matrix(delta)


def chance_of_lower_order(delta: float) -> float:
    """δ / 4, which is wrong."""
    return chance_of_good_matrix(delta) / delta


def good_matrix_is_likely(
    p: Fraction,
    first: Fraction,
    second: Fraction,
    norm: Fraction,
    *,
    good: Formula = good_cosine,
    chance: Formula = chance_of_good_matrix,
) -> Comparison | None:
    """The cosine is good with at least this chance.

    With probability p, P has norm 1 and the `first` cosine; otherwise it has the given `norm` and the `second`.
    """
    mean_inner_product = p * first + (1 - p) * norm * second
    if mean_inner_product <= 0:
        return None
    delta = mean_inner_product / sqrt(p + (1 - p) * norm**2)
    law_of_c = [(first, p), (second, 1 - p)]
    return at_least(sum(probability for c, probability in law_of_c if c >= good(delta)), chance(delta))


def two_point_laws() -> Iterator[Mapping[str, Any]]:
    """Cases of a matrix that takes two values, one of which may be rare."""
    cosines = [Fraction(sixteenths, 16) for sixteenths in (-16, 0, 1, 8, 16)]
    chances = [Fraction(1, 2**power) for power in (1, 3, 6, 9)]
    return grid(p=chances, first=cosines, second=cosines, norm=[0, Fraction(1, 16), 1, 9])


def chances(title: str, **formulas: Any) -> Evidence:
    """`good_matrix_is_likely`, on every two-point law."""
    return exhaustive(title, two_point_laws(), partial(good_matrix_is_likely, **formulas)).with_sides(
        "the chance of a good cosine", "the bound"
    )


# Both steps, in every dimension


def both_steps_hold() -> Iterator[Proof]:
    """The top K eigenvectors hold a share c/2, and the cosine reaches δ/2 with a chance of δ²/4."""
    yield top_holds(enough=least_count, share=least_share)
    yield good_is_likely(good_cosine=good_cosine, chance=chance_of_good_matrix)


def more_than_the_cosine(c: float) -> float:
    """m = 1.1 c, which is wrong already in one dimension."""
    return twice_the_share(c) * 11 / 10


def spectrum_is_a_run(weights: Sequence[int]) -> Iterator[Comparison]:
    """For a spectrum of norm 9, the first process ends with the cosine and the share in the top 4 eigenvectors."""
    eigenvalues = (5, 4, 2, 0, 0, -6)
    inner_product, share = run_of_a_spectrum(eigenvalues, weights, enough=least_count)
    yield close(inner_product, cosine(eigenvalues, weights))
    yield equal(share, share_in_top(weights, enough_eigenvectors(1)))


def law_is_a_run(first: Fraction, second: Fraction) -> Comparison:
    """For a matrix with two values and these cosines, the second process ends with the two moments and the chance."""
    delta = Fraction(1, 2)
    law = [(Fraction(1, 5), Fraction(2), first), (Fraction(4, 5), Fraction(1, 2), second)]  # so that E‖P‖² = 1
    mean_inner_product = sum(p * norm * c for p, norm, c in law)
    chance = sum((p for p, _, c in law if c >= good_cosine(delta)), start=Fraction(0))
    return equal(run_of_a_law(law, delta, good_cosine=good_cosine), (1, mean_inner_product, chance))


def proved_in_every_dimension() -> Iterator[list[Evidence] | Evidence]:
    """The proof of both steps, and the tests of its two processes."""
    yield proof(
        "With a chance of δ²/4 the cosine c reaches δ/2, and then the top ⌈4/c²⌉ eigenvectors hold a share c/2 of x",
        both_steps_hold,
        scope="for all n, spikes and δ, and every symmetric P with finitely many values; not for the last step, the "
        "draw of a vector from the span. Trusted: that the two processes describe a spectrum and a law, which "
        "is tested on listed ones.",
        covers="part",
        wrong=partial(top_holds, enough=least_count, share=more_than_the_cosine),
        variant="A share of 1.1 c",
    )
    weights = [(1, 0, 0, 0, 0, 0), (0, 0, 0, 1, 4, 0), (1, 2, 3, 4, 5, 6)]
    yield exhaustive("A spectrum is a run of the first process", grid(weights=weights), spectrum_is_a_run)
    cosines = [Fraction(-1), Fraction(1, 4), Fraction(1)]
    yield exhaustive("A law is a run of the second", grid(first=cosines, second=cosines), law_is_a_run)


# The library's rounding. In an eigenbasis, the top eigenvector misses x, and the last eigenvalue is largest in size.

EIGENVALUES = (4, 3, 2, 1, 0, -9)
COORDINATES = (0, 2, 1, 1, 0, 0)
WEIGHTS = tuple(coordinate**2 for coordinate in COORDINATES)
PADDING = 40  # further eigenvalues of −1, so that an operator is too large to be solved as a dense matrix


def rotated(eigenvalues: Sequence[int], rng: np.random.Generator) -> tuple[Array, Array]:
    """A symmetric matrix with these eigenvalues, and its random eigenvectors."""
    basis = np.linalg.qr(rng.standard_normal((len(eigenvalues), len(eigenvalues)))).Q
    return basis @ np.diag(eigenvalues) @ basis.T, basis


def lies_in_the_span(K: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """From a matrix or an operator, the rounded vector has norm 1, and so has its part in the top K eigenvectors."""
    P, basis = rotated([*EIGENVALUES, *[-1] * PADDING], rng)
    for given in (P, aslinearoperator(P)):
        rounded = est.round_matrix(given, K, rng)
        yield close(np.linalg.norm(rounded), 1)
        yield close(np.linalg.norm(rounded @ basis[:, :K]), 1)


def cosine_is_that_of_the_matrix(rng: np.random.Generator) -> Comparison:
    """In any basis, `cosine` is ⟨P, x x′⟩ / (‖P‖ ‖x‖²)."""
    P, basis = rotated(EIGENVALUES, rng)
    x = basis @ COORDINATES
    return close(cosine(EIGENVALUES, WEIGHTS), x @ P @ x / (np.linalg.norm(P) * (x @ x)))


def sampled_overlap(title: str, draws: int, rng: np.random.Generator) -> list[Evidence]:
    """Random unit vectors in the span of the top K = 3 eigenvectors have mean overlap m / K."""
    K = 3
    P, basis = rotated(EIGENVALUES, rng)
    m = share_in_top(WEIGHTS, K)
    found = [est.overlap(est.round_matrix(P, K, rng), basis @ COORDINATES) for _ in range(draws)]
    return bounded_mean(title, found, exact=m / K, wrong=m / (K - 1), variant="m / (K − 1)")


SYMMETRY = Reading(
    printed=r"$Y$ is symmetric, and $P(Y)$ is any matrix-valued function of it.",
    read_as=r"$P(Y)$ is symmetric too.",
    because="The theorem speaks of its top eigenvectors, and the walk matrices to which it is applied are symmetric.",
)


@matrix_claim(
    "theorem-1.6",
    title="Rounding a matrix to a vector",
    location="Section 1.2, restating a cited result",
    statement=r"""Let $E \langle P(Y), x x^\top \rangle / (E \|P(Y)\|_F^2 \cdot \|x\|^4)^{1/2} = \delta$. Draw a unit
        vector $\hat{x}$ from the span of $\delta^{-O(1)}$ top eigenvectors of $P(Y)$. It has a chance of
        $\delta^{O(1)}$ to reach $\langle x, \hat{x} \rangle^2 \ge \delta^{O(1)} \|x\|^2$.""",
    hypotheses=r"$P$ is symmetric and $\delta > 0$.",
    finite_form=r"""With probability at least $\delta^2 / 4$, the matrix that is drawn has cosine $c \ge \delta / 2$
        with $x x^\top$. Its top $K = \lceil 4 / c^2 \rceil$ eigenvectors then hold a share $m \ge c / 2$ of $\|x\|^2$,
        and a random unit vector in their span has mean overlap $m / K$. If $c > 3/4$, the top eigenvector alone has
        overlap at least $c^2$.""",
    full={"tail": (1, 5, 40, 200), "draws": 4000},
    most={"tail": 2000, "draws": 100_000},
)
def theorem_1_6(rng: np.random.Generator, tail: tuple[int, ...] = (5, 40), draws: int = 1000) -> Iterator[object]:
    yield from proved_in_every_dimension()
    yield exhaustive("The cosine, from the spectrum", [{}], partial(cosine_is_that_of_the_matrix, rng))
    yield shares("The top K eigenvectors hold a share c/2 of x", tail)
    yield control(shares("4/c eigenvectors", LONG_TAIL, K=eigenvectors_of_lower_order))
    yield control(shares("A fifth as many eigenvectors", LONG_TAIL, K=a_fifth_as_many))
    yield control(shares("A share of c", LONG_TAIL, m=twice_the_share))
    yield control(shares("A share of √c/2", LONG_TAIL, m=share_of_lower_order))
    yield exhaustive("Above c = 3/4, the top eigenvector holds a share c²", spectra(tail), first_holds_nearly_all)

    yield chances("The cosine reaches δ/2 with a chance of δ²/4")
    yield control(chances("A cosine of δ", good=twice_the_cosine))
    yield control(chances("A chance of δ²", chance=four_times_the_chance))
    yield control(chances("A chance of δ/4", chance=chance_of_lower_order))

    in_the_span = partial(lies_in_the_span, rng=rng)
    yield exhaustive("The rounded vector is a unit vector in the span of the top K", grid(K=range(1, 6)), in_the_span)
    yield sampled_overlap("Its mean overlap is m/K", draws, rng)
    yield SYMMETRY
