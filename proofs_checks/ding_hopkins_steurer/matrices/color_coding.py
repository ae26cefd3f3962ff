"""Appendix A.2: the sum over colorful walks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil, sqrt
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
from estimators.coloring.colorings import draw
from verify import strategies
from verify.brute.copies import polynomial
from verify.harness import (
    Comparison,
    Erratum,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    grid,
)

from ..support import notation
from ..support.matrices.draws import integer_matrix, with_outlier
from ..support.matrices.setting import WILD_TOLERANCE, matrix_claim
from ..support.matrices.walk_algorithms import Colors, algorithm_1, uses_every_color
from ..support.matrices.walks import (
    Walk,
    colorful_probability,
    is_self_avoiding,
    walk_cases,
    walk_sum,
)


def is_colorful(c: Sequence[int], walk: Walk) -> bool:
    """F_(c, α) = 1: the vertices of the walk all differ in color."""
    return len({c[v] for v in walk}) == len(walk)


def uses_any_colors(used: Colors, colors: Colors) -> bool:
    """No condition on the color of the last vertex, which is wrong."""
    return True


def sums_colorful_walks(
    length: int, c: Sequence[int], *, rng: np.random.Generator, may_end: Callable[..., bool] = uses_every_color
) -> Iterator[Comparison]:
    """On random integers, H M^(ℓ−2) N and the fast routine both give Σ_α F_(c, α) χ_α(Y)."""
    Y = integer_matrix(len(c), rng)
    colorful_sum = walk_sum(Y, length, keep=partial(is_colorful, c))
    yield equal(algorithm_1(Y, length, c, may_end=may_end).product(), colorful_sum)
    yield equal(est.evaluate_colorful(est.walk(length), Y, c), colorful_sum)


def sums_under_random_colorings(n: int, length: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The same for two random colorings that use every color."""
    for _ in range(2):
        c = rng.permutation(n) % (length + 1)
        yield from sums_colorful_walks(length, c.tolist(), rng=rng)


def fast_routine_is_accurate(noise: Any, c: Sequence[int], outlier: float) -> Comparison:
    """On a draw of Y with one wild entry, the fast routine gives the exact colorful sum of length 3, up to rounding."""
    walk = est.walk(3)
    drawn, _ = est.spiked_matrix(len(c), snr=1.5, noise=noise, rng=0)
    Y = with_outlier(drawn, outlier)
    return close(est.evaluate_colorful(walk, Y, c), polynomial(walk, Y, c), WILD_TOLERANCE)


def q(length: Any) -> Any:
    """q = (ℓ + 1)! / (ℓ + 1)^(ℓ + 1), the chance that a self-avoiding walk is colorful."""
    chance = sympy.factorial(length + 1) / (length + 1) ** (length + 1)
    return Fraction(chance.p, chance.q) if chance.is_Rational else chance


def every_coloring(n: int, length: int) -> list[tuple[int, ...]]:
    """The (ℓ + 1)ⁿ colorings of n vertices."""
    return list(product(range(length + 1), repeat=n))


def as_returned(length: int) -> Fraction:
    """1: the listing returns the plain mean."""
    return Fraction(1)


def rescaled(length: int) -> Fraction:
    """1/q."""
    return 1 / q(length)


def mean_is_p(n: int, length: int, *, factor: Callable[[int], Fraction], rng: np.random.Generator) -> Comparison:
    """The mean of H M^(ℓ−2) N over every coloring, times the factor, is P."""
    Y = integer_matrix(n, rng)
    p_c = [algorithm_1(Y, length, c).product() for c in every_coloring(n, length)]
    return equal(sum(p_c) * (factor(length) / len(p_c)), walk_sum(Y, length, keep=is_self_avoiding))


def scale_erratum(rng: np.random.Generator) -> Erratum:
    """The listing leaves out the factor 1/q."""
    cases = list(grid(n=[3], length=[2]))
    return erratum(
        "statement",
        "typo",
        printed=r"The listing names $P(Y)$ as its result, and returns $\sum_{i=1}^C p_{c_i} / C$.",
        corrected=r"""That mean is to be multiplied by $(\ell + 1)^{\ell + 1} / (\ell + 1)!$, as the paragraph after the
            listing and Lemma A.2 have it.""",
        effect="None: the factor only rescales, and the eigenvectors are the same.",
        symbols=notation.of_matrices(
            "Y P", "$p_c$ is the same sum over the walks that are colorful under $c$, one of $C$ colorings."
        ),
        sides=("the plain mean over all colorings, for a random Y,", "P"),
        refutation=exhaustive("The plain mean is P", cases, partial(mean_is_p, factor=as_returned, rng=rng)),
        repair=exhaustive("The rescaled mean is P", cases, partial(mean_is_p, factor=rescaled, rng=rng)),
        harmless=True,
    )


def one_step_more(length: int, *, rng: np.random.Generator) -> Comparison:
    """H M^(ℓ−1) N gives the colorful sum, which is wrong."""
    c = range(length + 1)
    Y = integer_matrix(len(c), rng)
    longer = replace(algorithm_1(Y, length, c), length=length + 1)
    return equal(longer.product(), walk_sum(Y, length, keep=partial(is_colorful, c)))


def recovery_rounds_the_mean(colors: int, sigma: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On σ Y, `recover` gives the top eigenvector of the mean of the p_c for Y, over the colorings that it draws.

    By default it draws enough of them to make each walk colorful three times.
    """
    n, length = 6, 2
    walk, Y, seed = est.walk(length), integer_matrix(n, rng), int(rng.integers(2**32))
    found = est.recover(sigma * Y, "color-coding", rng=seed, length=length, colors=colors, balanced=False)
    count = ceil(3 / colorful_probability([(0, 1, 2)], k=length, colors=colors))
    yield equal(found.diagnostics["colorings"], count)
    drawn = draw(count, n, colors, balanced=False, rng=np.random.default_rng(seed))
    p_c = np.array([polynomial(walk, Y, c) for c in drawn], dtype=float)
    mean = p_c.mean(axis=0)
    yield close(est.overlap(found, np.linalg.eigh(mean).eigenvectors[:, -1]), 1)
    standard_error = p_c.std(axis=0, ddof=1) / sqrt(count)
    yield close(found.diagnostics["relative_error"], np.linalg.norm(standard_error) / np.linalg.norm(mean))


# The length of Figure 2 is 7. On fewer than 16 vertices, a walk is to take half of them at most.
DEFAULT_LENGTHS = ({"n": 5, "length": 1}, {"n": 8, "length": 3}, {"n": 11, "length": 4}, {"n": 18, "length": 7})


def defaults_are_the_algorithm(n: int, length: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """With no options, `recover` takes this length, and rounds the estimate of P from balanced colorings."""
    Y, walk = integer_matrix(n, rng).astype(float), est.walk(length)
    found = est.recover(Y, "color-coding", rng=0)
    yield equal(found.diagnostics["length"], length)
    mean = est.color_coding(walk, Y, found.diagnostics["colorings"], rng=0).value
    yield close(est.overlap(found, np.linalg.eigh(mean).eigenvectors[:, -1]), 1)


@matrix_claim(
    "algorithm-1",
    title="Algorithms 1 and 2 sum the colorful walks",
    location="Section 2 and appendix A.2",
    statement=r"""For a coloring $c$ with $\ell + 1$ colors, the $(i, j)$ entry of $p_c = H M^{\ell - 2} N$ is the sum
        of $\chi_\alpha(Y)$ over the walks from $i$ to $j$ whose vertices all differ in color.""",
    hypotheses=r"$\ell \ge 2$.",
    finite_form=r"""$H$, $M$ and $N$ are built entry by entry, on all $2^{\ell + 1} n$ indices, from integer data. Their
        product is compared with the sum over all walks and with the fast routine.""",
    full={"n": (4, 5, 6, 7), "length": (2, 3, 4, 5), "examples": 300},
    most={"n": 24, "length": 7, "examples": 10_000},
)
def algorithms_1_and_2(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (2, 3, 4), examples: int = 25
) -> Iterator[object]:
    sums = partial(sums_colorful_walks, rng=rng)
    yield exhaustive("Every coloring of 4 vertices", grid(length=[2], c=product(range(3), repeat=4)), sums)
    at_random = partial(sums_under_random_colorings, rng=rng)
    yield exhaustive("Random colorings that use every color", walk_cases(n, length), at_random)
    yield control(exhaustive("M^(ℓ−1) in place of M^(ℓ−2)", grid(length=[3]), partial(one_step_more, rng=rng)))
    with_wrong_n = partial(sums, may_end=uses_any_colors)
    yield control(exhaustive("N accepts any last color", grid(length=[2], c=[(0, 1, 2, 0)]), with_wrong_n))
    yield fuzz(
        "The fast routine, on draws of any noise with one wild entry",
        fast_routine_is_accurate,
        rng=rng,
        examples=examples,
        noise=strategies.noises(),
        c=st.permutations([0, 1, 2, 3, 0, 1]),
        outlier=st.sampled_from([1.0, 1e6, 1e12]),
    )
    yield scale_erratum(rng)
    yield exhaustive(
        "Recovery takes the top eigenvector of the mean over its colorings, at any scale",
        grid(colors=[3, 5], sigma=[1e-6, 7]),
        partial(recovery_rounds_the_mean, rng=rng),
    )
    yield exhaustive("So it does with no options", DEFAULT_LENGTHS, partial(defaults_are_the_algorithm, rng=rng))
