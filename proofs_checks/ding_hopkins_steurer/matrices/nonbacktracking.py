"""Appendix A.6: the sum over non-backtracking walks with colors that Algorithm 3 computes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.nonbacktracking import colorful_nonbacktracking, colorful_nonbacktracking_operator
from verify.harness import Comparison, Erratum, Evidence, Note, close, control, equal, erratum, exhaustive, grid

from ..support.matrices.draws import TO_ORDER_ONE, integer_matrix, with_outlier
from ..support.matrices.setting import WILD_TOLERANCE, matrix_claim
from ..support.matrices.walk_algorithms import algorithm_3, printed_memory
from ..support.matrices.walks import Walk, chunks_are_distinct, walk_sum

MOST_LENGTH_PLUS_K = 7  # the literal M has about n (ℓ + 1)^k rows, and the listing n^(ℓ + 1) walks


def has_colorful_chunks(c: Sequence[int], k: int, walk: Walk) -> bool:
    """F_(c, α) = 1: no color repeats within k steps."""
    return chunks_are_distinct([c[v] for v in walk], k)


def printed_sum(Y: Array, length: int, k: int) -> Array:
    """Σ_α χ_α(Y), over the k-step non-backtracking walks."""
    return walk_sum(Y, length, keep=partial(chunks_are_distinct, k=k))


def corrected_sum(Y: Array, length: int, k: int, c: Sequence[int]) -> Array:
    """Σ_α F_(c, α) χ_α(Y)."""
    return walk_sum(Y, length, keep=partial(has_colorful_chunks, c, k))


def computes_corrected_sum(n: int, length: int, k: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On random integers and colors, H M^(ℓ−2) N, the fast routine and its operator all give the corrected sum."""
    if k >= length or length + k > MOST_LENGTH_PLUS_K:
        return
    Y = integer_matrix(n, rng)
    colors = min(length + 1, n - 1)  # fewer than the vertices, so that two of them are alike
    c = (rng.permutation(n) % colors).tolist()
    total = corrected_sum(Y, length, k, c)
    yield equal(algorithm_3(Y, length, k, c).product(), total)
    yield close(colorful_nonbacktracking(Y, length, k, c), total)
    operator = colorful_nonbacktracking_operator(Y.astype(float), length, k, c)
    yield close(operator @ np.ones(n), total.sum(axis=1))


def computes_printed_sum(n: int, length: int, k: int, coloring: Sequence[int]) -> Comparison:
    """For Y all ones, entry (0, 1) of H M^(ℓ−2) N is the printed sum."""
    Y = np.ones((n, n), dtype=int)
    return equal(algorithm_3(Y, length, k, coloring).product()[0, 1], printed_sum(Y, length, k)[0, 1])


def indicator_erratum(repair: Evidence) -> Erratum:
    """The sum lacks the indicator F."""
    return erratum(
        "statement",
        "typo",
        printed=r"The entry is $\sum_{\alpha} \chi_\alpha(Y)$.",
        corrected=r"It is $\sum_{\alpha} F_{c, \alpha} \chi_\alpha(Y)$, with the indicator of equation (4).",
        effect="None: equation (4) and the algorithm's header both have the indicator.",
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) of the product against the printed sum",
            [{"n": 3, "length": 2, "k": 1, "coloring": (0, 1, 0)}],
            computes_printed_sum,
        ),
        repair=repair,
    )


def printed_m_computes_the_sum(n: int, length: int, k: int, coloring: Sequence[int]) -> Comparison:
    """For Y all ones and M as printed, entry (0, 1) of H M^(ℓ−2) N is the corrected sum."""
    Y = np.ones((n, n), dtype=int)
    as_printed = algorithm_3(Y, length, k, coloring, memory=printed_memory)
    return equal(as_printed.product()[0, 1], corrected_sum(Y, length, k, coloring)[0, 1])


def memory_erratum(repair: Evidence) -> Erratum:
    """M keeps ℓ − 1 colors where it should keep k − 1."""
    return erratum(
        "statement",
        "typo",
        printed=r"In $M$, the list $T$ is the color of $v_1$ followed by the first $\ell - 1$ elements of $S$.",
        corrected=r"""By the first $k - 1$, as in $N$. As printed, $T$ outgrows the $k$ colors that an index may hold,
            and the product is zero whenever $\ell > k + 1$.""",
        effect="None.",
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) with M as printed against the colorful sum",
            [{"n": 3, "length": 3, "k": 1, "coloring": (0, 1, 2)}],
            printed_m_computes_the_sum,
        ),
        repair=repair,
    )


def uncolored_routines_agree(length: int, outlier: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """Beside one wild entry, the matrix (off its diagonal) and the operator give the plain sum for k = 2."""
    n = 4
    Y = with_outlier(integer_matrix(n, rng) / TO_ORDER_ONE, outlier)
    total = printed_sum(Y, length, k=2)
    off_the_diagonal = total - np.diag(np.diag(total))
    yield close(est.nonbacktracking_matrix(Y, length), off_the_diagonal, WILD_TOLERANCE)
    yield close(est.nonbacktracking_operator(Y, length) @ np.eye(n), total, WILD_TOLERANCE)


def computes_shorter_chunks(length: int, k: int, *, rng: np.random.Generator) -> Comparison:
    """With a color for each vertex, H M^(ℓ−2) N is the corrected sum for k − 1, which is wrong."""
    n = 4
    Y, c = integer_matrix(n, rng), range(n)
    return equal(algorithm_3(Y, length, k, c).product(), corrected_sum(Y, length, k - 1, c))


@matrix_claim(
    "fact-A.9",
    title="What Algorithm 3 computes",
    location="Appendix A.6",
    statement=r"""For one coloring $c$, the $(i, j)$ entry of Algorithm 3's $H M^{\ell - 2} N$ is the sum of
        $\chi_\alpha(Y)$ over the $k$-step non-backtracking walks from $i$ to $j$.""",
    hypotheses=r"""$1 \le k < \ell$. No vertex repeats within $k$ steps, so ordinary non-backtracking walks have
        $k = 2$.""",
    finite_form="""The three matrices are built entry by entry on integer data, and their product is compared with the
        sum over all walks and with the fast routines.""",
    depends=("chunk-probability",),
    full={"n": (4, 5, 6), "length": (2, 3, 4, 5)},
    most={"n": 14, "length": 7},
)
def fact_a_9(
    rng: np.random.Generator, n: tuple[int, ...] = (5,), length: tuple[int, ...] = (2, 3, 4)
) -> Iterator[object]:
    repair = exhaustive(
        "The product is the sum over walks whose chunks are colorful",
        grid(n=n, length=length, k=[1, 2, 3]),
        partial(computes_corrected_sum, rng=rng),
    )
    yield indicator_erratum(repair)
    yield memory_erratum(repair)
    yield exhaustive(
        "Without colors, the routines sum over all non-backtracking walks, even beside one wild entry",
        grid(length=range(1, 6), outlier=[1.0, 1e12]),
        partial(uncolored_routines_agree, rng=rng),
    )
    shorter_chunks = partial(computes_shorter_chunks, rng=rng)
    yield control(exhaustive("Chunks of k vertices rather than k steps", grid(length=[3], k=[2]), shorter_chunks))
    yield Note(
        r"""The listing gives $N$ a number of rows with $\ell^s$ where $H$ and $M$ have $(\ell + 1)^s$; all three are
        built here on the same indices. Equation (4) sums over the colorings where the algorithm averages, which changes
        no eigenvector."""
    )
