"""The library's sums over non-backtracking walks, with colors and without, against their definitions."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise, product

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.nonbacktracking import colorful_nonbacktracking, colorful_nonbacktracking_operator
from verify.harness import Comparison, Evidence, close, equal, exhaustive, grid

from ..support.matrices.draws import TO_ORDER_ONE, integer_matrix, pure_noise, with_outlier
from ..support.matrices.setting import WILD_TOLERANCE
from ..support.matrices.walks import Walk, chunks_are_distinct, walk_sum

# At these sizes the routines split their work: the columns into slices, and the rows among threads.
SLICED_N, THREADED_N = 420, 1030


def has_colorful_chunks(c: Sequence[int], k: int, walk: Walk) -> bool:
    """F_(c, α) = 1: no color repeats within k steps."""
    return chunks_are_distinct([c[v] for v in walk], k)


def plain_sum(Y: Array, length: int, k: int) -> Array:
    """Σ_α χ_α(Y), over the k-step non-backtracking walks."""
    return walk_sum(Y, length, keep=partial(chunks_are_distinct, k=k))


def colorful_sum(Y: Array, length: int, k: int, c: Sequence[int]) -> Array:
    """Σ_α F_(c, α) χ_α(Y)."""
    return walk_sum(Y, length, keep=partial(has_colorful_chunks, c, k))


def hollow(A: Array) -> Array:
    """A with zeros on its diagonal."""
    return A - np.diag(np.diag(A))


def sum_by_colors(Y: Array, length: int, k: int, c: Array) -> Array:
    """Σ_α F_(c, α) χ_α(Y) again: for each sequence of colors that F allows, a product of blocks of Y."""
    classes = [np.flatnonzero(c == color) for color in np.unique(c)]
    total = np.zeros(Y.shape)
    for colors in product(range(len(classes)), repeat=length + 1):
        if chunks_are_distinct(colors, k):
            blocks = [Y[np.ix_(classes[a], classes[b])] for a, b in pairwise(colors)]
            total[np.ix_(classes[colors[0]], classes[colors[-1]])] += reduce(np.matmul, blocks)
    return total


def colorful_routines_agree(
    n: int, length: int, k: int, colors: int, *, rng: np.random.Generator
) -> Iterator[Comparison]:
    """With classes of unequal size, the matrix and the operator give the sum by sequences of colors."""
    Y, v = pure_noise(n, "gaussian", rng), rng.standard_normal(n)
    first_class_doubled = np.arange(n) % (colors + 1) % colors
    c = rng.permutation(first_class_doubled)
    total = sum_by_colors(Y, length, k, c)
    yield close(colorful_nonbacktracking(Y, length, k, c), total)
    yield close(colorful_nonbacktracking_operator(Y, length, k, c) @ v, total @ v)


def exact_on_integers(length: int, largest: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On integers the matrix is exactly the plain sum for k = 2, with its closed walks or without them."""
    n = 4
    Y = integer_matrix(n, rng) % largest
    total = plain_sum(Y, length, k=2)
    yield equal(est.nonbacktracking_matrix(Y, length, closed=True), total)
    yield equal(est.nonbacktracking_matrix(Y, length), hollow(total))


def accurate_on_floats(length: int, outlier: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """Beside one wild entry, the matrix (off its diagonal) and the operator give the plain sum for k = 2."""
    n = 4
    Y = with_outlier(integer_matrix(n, rng) / TO_ORDER_ONE, outlier)
    total = plain_sum(Y, length, k=2)
    yield close(est.nonbacktracking_matrix(Y, length), hollow(total), WILD_TOLERANCE)
    yield close(est.nonbacktracking_operator(Y, length) @ np.eye(n), total, WILD_TOLERANCE)


def sum_by_last_edge(Y: Array, length: int, v: Array) -> Array:
    """Σ_i vᵢ Σ_α χ_α(Y) for k = 2, by end vertex. W[i, j] is the weight of the walks whose last step is i → j."""
    Y = hollow(Y)
    W = v[:, None] * Y
    for _ in range(length - 1):
        # A step j → i extends those that reached j from before i or from after it. Nothing is subtracted.
        from_others = np.zeros_like(W)
        from_others[1:] += np.cumsum(W[:-1], axis=0)
        from_others[:-1] += np.cumsum(W[:0:-1], axis=0)[::-1]
        W = Y * from_others.T
    return W.sum(axis=0)


def accurate_at_large_n(n: int, length: int, outlier: float, *, rng: np.random.Generator) -> Comparison:
    """The operator gives that sum, with `outlier` between the first vertex and the last."""
    Y, v = pure_noise(n, "gaussian", rng), rng.standard_normal(n)
    Y[0, -1] = Y[-1, 0] = outlier
    return close(est.nonbacktracking_operator(Y, length) @ v, sum_by_last_edge(Y, length, v))


def routines_agree(rng: np.random.Generator) -> Iterator[Evidence]:
    """The fast routines give these sums at every memory k, and at sizes where no walks can be listed."""
    sizes = [
        *grid(n=[9], length=[1, 2, 3, 5], k=[1, 2, 3, 4], colors=[5]),
        {"n": 9, "length": 6, "k": 3, "colors": 4},
        {"n": SLICED_N, "length": 3, "k": 2, "colors": 4},
    ]
    title = "The fast routine gives that sum for k ≥ ℓ too, and at a large n"
    yield exhaustive(title, sizes, partial(colorful_routines_agree, rng=rng))
    title = "Without colors, the routines sum over all non-backtracking walks: exactly on integers"
    yield exhaustive(title, grid(length=range(1, 7), largest=[7, 10**4]), partial(exact_on_integers, rng=rng))
    cases = grid(length=range(1, 6), outlier=[1.0, 1e12])
    yield exhaustive("On floats, even beside one wild entry", cases, partial(accurate_on_floats, rng=rng))
    large = [{"n": THREADED_N, "length": 4, "outlier": 1.0}, {"n": THREADED_N, "length": 3, "outlier": 1e12}]
    yield exhaustive("And at a large n", large, partial(accurate_at_large_n, rng=rng))
