"""Section 1.2: rounding a matrix that correlates with x x′ to a vector that correlates with x."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from math import ceil
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import Comparison, Evidence, at_least, bounded_mean, close, control, exhaustive, grid

from ..support.matrices.setting import matrix_claim

LEAST_TRIALS = 600  # the quick profile's: enough to tell the mean overlap 5/18 from 0

# The matrix that is rounded, and the spike, in an eigenbasis. The top eigenvector misses x, and the eigenvalue of
# largest magnitude is the last.
EIGENVALUES = (4, 3, 2, 1, 0, -9)
COORDINATES = (0, 2, 1, 1, 0, 0)


def enough_eigenvectors(c_squared: Fraction) -> int:
    """K = ⌈4 / c²⌉."""
    return ceil(4 / c_squared)


def one_eigenvector(c_squared: Fraction) -> int:
    """K = 1, which is wrong."""
    return 1


def share_in_top(weights: Sequence[int], K: int) -> Fraction:
    """m, the share of ‖x‖² in the top K eigenvectors, if x's squared coordinates are in proportion to `weights`."""
    return Fraction(sum(weights[:K]), sum(weights))


def top_holds_a_share(
    eigenvalues: Sequence[int], weights: Sequence[int], *, K: Callable[[Fraction], int] = enough_eigenvectors
) -> Comparison | None:
    """If P has cosine c > 0 with x x′, then m² ≥ c² / 4."""
    inner_product = sum(value * weight for value, weight in zip(eigenvalues, weights, strict=True))
    if inner_product <= 0:
        return None
    squared_norm_of_p = sum(value**2 for value in eigenvalues)
    c_squared = Fraction(inner_product**2, sum(weights) ** 2 * squared_norm_of_p)
    m = share_in_top(weights, K(c_squared))
    return at_least(m**2, c_squared / 4)


def spectra(n: int) -> Iterator[dict[str, tuple[int, ...]]]:
    """Cases with x on the first two and the last three eigenvectors.

    Between them lies a long flat tail, so that K falls short of the dimension and the bound says something.
    """
    for head, tail in product(combinations_with_replacement((9, 4, 1), 2), (n, 4 * n)):
        eigenvalues = (*head, *[1] * tail, 0, -4)
        between = [0] * (len(eigenvalues) - 5)
        for weights in product((0, 1, 5), repeat=5):
            yield {"eigenvalues": eigenvalues, "weights": (*weights[:2], *between, *weights[2:])}


def good_matrix_is_likely(p: Fraction, first: Fraction, second: Fraction, norm: int) -> Comparison | None:
    """The cosine is at least δ / 2 with probability at least δ² / 4.

    With probability p, P has norm 1 and the `first` cosine; otherwise it has the given `norm` and the `second`.
    """
    mean_inner_product = p * first + (1 - p) * norm * second
    if mean_inner_product <= 0:
        return None
    mean_squared_norm = p + (1 - p) * norm**2
    delta_squared = mean_inner_product**2 / mean_squared_norm
    law_of_c = [(first, p), (second, 1 - p)]
    chance = sum(probability for c, probability in law_of_c if c > 0 and c**2 >= delta_squared / 4)
    return at_least(chance, delta_squared / 4)


def two_point_laws() -> Iterator[Mapping[str, Any]]:
    """Cases of a matrix that takes two values, one of which may be rare."""
    cosines = [Fraction(eighths, 8) for eighths in (-8, 0, 1, 4, 8)]
    chances = [Fraction(1, 2**power) for power in (1, 3, 6, 9)]
    return grid(p=chances, first=cosines, second=cosines, norm=[0, 1, 9])


def lies_in_the_span(K: int, *, P: Array, basis: Array, rng: np.random.Generator) -> Comparison:
    """The rounded vector's projection on the top K eigenvectors has norm 1."""
    rounded = est.round_matrix(P, K, rng)
    return close(np.linalg.norm(rounded @ basis[:, :K]), 1)


def sampled_overlap(title: str, *, P: Array, x: Array, trials: int, rng: np.random.Generator) -> list[Evidence]:
    """Random unit vectors in the span of the top K = 3 eigenvectors have mean overlap m / K."""
    K = 3
    weights = [coordinate**2 for coordinate in COORDINATES]
    return bounded_mean(
        title,
        [est.overlap(est.round_matrix(P, K, rng), x) for _ in range(trials)],
        exact=share_in_top(weights, K) / K,
        wrong=share_in_top(weights, 1),
        variant="That of the top eigenvector",
    )


@matrix_claim(
    "theorem-1.6",
    title="Rounding a matrix to a vector",
    location="Section 1.2, restating a cited result",
    statement=r"""Let $E \langle P, x x^\top \rangle = \delta \|x\|^2 (E \|P\|_F^2)^{1/2}$. With probability
        $\delta^{O(1)}$, a random unit vector $\hat{x}$ in the span of the top $\delta^{-O(1)}$ eigenvectors of $P$ has
        $\langle x, \hat{x} \rangle^2 \ge \delta^{O(1)} \|x\|^2$.""",
    hypotheses=r"$P$ is symmetric and $\delta > 0$.",
    finite_form=r"""With probability at least $\delta^2 / 4$, the matrix that is drawn has cosine $c \ge \delta / 2$
        with $x x^\top$. Its top $K = \lceil 4 / c^2 \rceil$ eigenvectors then hold a share $m \ge c / 2$ of $\|x\|^2$,
        and a random unit vector in their span has mean overlap $m / K$.""",
    full={"n": 7, "trials": 4000},
    most={"n": 10_000, "trials": 100_000},
)
def theorem_1_6(rng: np.random.Generator, n: int = 5, trials: int = 600) -> Iterator[object]:
    yield exhaustive("The share of x in the top K eigenvectors, squared", spectra(n), top_holds_a_share)
    yield control(exhaustive("The top eigenvector alone", spectra(n), partial(top_holds_a_share, K=one_eigenvector)))
    yield exhaustive("The chance of a good matrix", two_point_laws(), good_matrix_is_likely)

    size = len(EIGENVALUES)
    basis = np.linalg.qr(rng.standard_normal((size, size))).Q
    P = basis @ np.diag(EIGENVALUES) @ basis.T
    x = basis @ COORDINATES
    yield exhaustive(
        "The rounded vector is a unit vector in the span of the top K eigenvectors",
        grid(K=range(1, size)),
        partial(lies_in_the_span, P=P, basis=basis, rng=rng),
    )
    yield sampled_overlap("Its mean overlap is m/K", P=P, x=x, trials=max(trials, LEAST_TRIALS), rng=rng)
