"""Appendix A.6: the sum over non-backtracking walks with colors that Algorithm 3 computes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from estimators.core.inputs import Array
from estimators.core.limits import TooLarge
from estimators.nonbacktracking import colorful_nonbacktracking, colorful_nonbacktracking_operator
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
)

from ..support import notation
from ..support.matrices.draws import integer_matrix
from ..support.matrices.setting import matrix_claim
from ..support.matrices.walk_algorithms import MOST_STATES, algorithm_3, algorithm_3_states, printed_memory
from ..support.matrices.walks import MOST_CASES, chi, chunks_are_distinct, colorful_probability
from .nonbacktracking_proofs import proof_of_fact_a_9
from .walk_routines import colorful_sum, plain_sum, routines_agree

MEMORIES = (1, 2, 3)
FEWEST_VERTICES = 4  # two of them are colored alike, and a walk with k = 2 needs three colors


def literal_sizes(n: Sequence[int], length: Sequence[int]) -> list[dict[str, int]]:
    """Each n and ℓ with each k < ℓ up to 3. One that cannot be built and listed is refused before any is."""
    if min(n) < FEWEST_VERTICES or min(length) < 2:
        raise ValueError(f"the matrices need n of at least {FEWEST_VERTICES} and a length of at least 2")
    sizes = [dict(case) for case in grid(n=n, length=length, k=MEMORIES) if case["k"] < case["length"]]
    for size in sizes:
        if algorithm_3_states(**size) > MOST_STATES or size["n"] ** (size["length"] + 1) > MOST_CASES:
            at = f"n = {size['n']} and length {size['length']}"
            raise TooLarge(f"at {at} the matrices or the walks are too many to list: use a smaller n or length")
    return sizes


def computes_colorful_sum(n: int, length: int, k: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """On random integers and colors, H M^(ℓ−2) N, the fast routine and its operator all give Σ_α F_(c, α) χ_α(Y)."""
    Y = integer_matrix(n, rng)
    colors = min(length + 1, n - 1)  # fewer than the vertices, so that two of them are alike
    c = (rng.permutation(n) % colors).tolist()
    total = colorful_sum(Y, length, k, c)
    yield equal(algorithm_3(Y, length, k, c).product(), total)
    yield close(colorful_nonbacktracking(Y, length, k, c), total)
    operator = colorful_nonbacktracking_operator(Y.astype(float), length, k, c)
    yield close(operator @ np.ones(n), total.sum(axis=1))


def computes_printed_sum(n: int, length: int, k: int, coloring: Sequence[int]) -> Comparison:
    """For Y all ones, entry (0, 1) of H M^(ℓ−2) N is the printed sum."""
    Y = np.ones((n, n), dtype=int)
    return equal(algorithm_3(Y, length, k, coloring).product()[0, 1], plain_sum(Y, length, k)[0, 1])


def indicator_erratum(repair: Evidence) -> Erratum:
    """The sum lacks the indicator F."""
    return erratum(
        "statement",
        "typo",
        printed=r"For one coloring, the entry is $\sum_{\alpha \in \mathrm{NBW}_\ell(i, j)} \chi_\alpha(Y)$.",
        corrected=r"It is $\sum_{\alpha} F_{c, \alpha} \chi_\alpha(Y)$, with the indicator of equation (4).",
        effect="None: the line fixes a coloring, and equation (4) and the algorithm's header have the indicator.",
        symbols=notation.of_matrices("NBW χ F"),
        sides=("entry (0, 1) of the algorithm's product, for Y all ones,", "the printed sum"),
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) of the product against the printed sum",
            [{"n": 3, "length": 2, "k": 1, "coloring": (0, 1, 0)}],
            computes_printed_sum,
        ),
        repair=repair,
        harmless=True,
    )


def printed_m_computes_the_sum(n: int, length: int, k: int, coloring: Sequence[int]) -> Comparison:
    """For Y all ones and M as printed, entry (0, 1) of H M^(ℓ−2) N is the colorful sum."""
    Y = np.ones((n, n), dtype=int)
    as_printed = algorithm_3(Y, length, k, coloring, memory=printed_memory)
    return equal(as_printed.product()[0, 1], colorful_sum(Y, length, k, coloring)[0, 1])


def memory_erratum(repair: Evidence) -> Erratum:
    """M keeps ℓ − 1 colors where it should keep k − 1."""
    return erratum(
        "statement",
        "typo",
        printed=r"A step of $M$ forms $T$ from the color of $v_1$ and the first $\ell - 1$ entries of $S$.",
        corrected=r"""The first $k - 1$. As printed, $T$ outgrows the $k$ colors that an index may hold,
            and the product is zero whenever $\ell > k + 1$.""",
        effect=r"None on the main theorems, which do not use Algorithm 3. The rule for $N$ has the intended $k - 1$.",
        symbols=notation.of_matrices(
            "HMN",
            r"A step of $M$ leads from the vertex $v_1$ and the list $S$ to the list $T$, and $\ell$ is the length "
            "of the walks.",
        ),
        sides=("entry (0, 1) of the product as printed, for Y all ones,", "the sum over the colorful walks"),
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) with M as printed against the colorful sum",
            [{"n": 3, "length": 3, "k": 1, "coloring": (0, 1, 2)}],
            printed_m_computes_the_sum,
        ),
        repair=repair,
        location="Algorithm 3",
    )


def printed_side_of_m(n: int, length: int, k: int) -> int:
    """n Σ_(s ≤ k) (ℓ + 1)^s, which leaves room for lists that repeat a color."""
    return n * sum((length + 1) ** s for s in range(k + 1))


def printed_rows_of_n(n: int, length: int, k: int) -> int:
    """n Σ_(s ≤ k) ℓ^s."""
    return printed_side_of_m(n, length - 1, k)


def can_be_multiplied(
    n: int, length: int, k: int, *, rows_of_n: Callable[[int, int, int], int]
) -> Iterator[Comparison]:
    """N has a row for each column of M. That is one for each vertex and list, so the literal states find room."""
    lists = [S for size in range(k + 1) for S in product(range(length + 1), repeat=size)]
    yield equal(rows_of_n(n, length, k), n * len(lists))
    chain = algorithm_3(np.ones((n, n), dtype=int), length, k, c=[0] * n)
    yield equal(len(chain.N), algorithm_3_states(n, length, k))
    yield at_most(len(chain.N), rows_of_n(n, length, k))


def rows_erratum() -> Erratum:
    """The listing gives N too few rows."""
    sizes = list(grid(n=[3], length=[3, 4], k=[1, 2]))
    return erratum(
        "statement",
        "typo",
        printed=r"$N$ has $n \sum_{s=0}^k \ell^s$ rows.",
        corrected=r"$n \sum_{s=0}^k (\ell + 1)^s$, the side of $M$.",
        effect=r"None: the same line indexes the rows by lists from $[\ell + 1]$.",
        symbols=notation.of_matrices("HMN ℓ", "There are $n$ vertices."),
        sides=("the printed number of rows of N", "the number of pairs of a vertex and a list of colors"),
        refutation=exhaustive(
            "The printed rows of N against the lists", sizes, partial(can_be_multiplied, rows_of_n=printed_rows_of_n)
        ),
        repair=exhaustive(
            "N has a row for each vertex and list", sizes, partial(can_be_multiplied, rows_of_n=printed_side_of_m)
        ),
        harmless=True,
        location="Algorithm 3",
    )


def expected_matrix(Y: Array, length: int, k: int) -> Array:
    """Σ_α χ_α(Y) E_c F_(c, α), over the k-step non-backtracking walks."""
    total = np.zeros(Y.shape, dtype=object)
    for walk in product(range(len(Y)), repeat=length + 1):
        if chunks_are_distinct(walk, k):
            total[walk[0], walk[-1]] += chi(walk, Y.tolist()) * colorful_probability([walk], k, colors=length + 1)
    return total


def mean_of_colorings(Y: Array, length: int, k: int, colorings: Array) -> Array:
    """Σ_t p_(c_t) / C, which Algorithm 3 returns, by the fast routine."""
    return colorful_nonbacktracking_operator(Y, length, k, colorings) @ np.eye(len(Y))


def sum_of_colorings(Y: Array, length: int, k: int, colorings: Array) -> Array:
    """Σ_t p_(c_t), as in equation (4)."""
    return len(colorings) * mean_of_colorings(Y, length, k, colorings)


def has_the_stated_mean(
    length: int, k: int, *, estimator: Callable[..., Array], rng: np.random.Generator
) -> Comparison:
    """With every coloring of three vertices once, the estimator is the stated expectation."""
    n = 3
    Y = integer_matrix(n, rng)
    every_coloring = np.array(list(product(range(length + 1), repeat=n)))
    return close(estimator(Y, length, k, every_coloring), expected_matrix(Y, length, k))


def average_erratum(rng: np.random.Generator) -> Erratum:
    """Equation (4) lacks the factor 1 / C."""
    sizes, check = list(grid(length=[3], k=[1, 2])), partial(has_the_stated_mean, rng=rng)
    return erratum(
        "statement",
        "typo",
        printed=r"""$P_{ij}(Y) = \sum_{t=1}^C \sum_{\alpha \in \mathrm{NBW}_\ell(i, j)} \chi_\alpha(Y) F_{c_t, \alpha}$
            has the expectation $\sum_{\alpha \in \mathrm{NBW}_\ell(i, j)} \chi_\alpha(Y) E_c F_{c, \alpha}$.""",
        corrected=r"With the factor $1 / C$, which Algorithm 3 has.",
        effect="None: it only rescales the matrix.",
        symbols=notation.of_matrices("NBW χ F", r"$c_1, \ldots, c_C$ are the random colorings."),
        sides=("the printed sum over all colorings of 3 vertices, for a random Y,", "its stated expectation"),
        refutation=exhaustive("The sum over all colorings", sizes, partial(check, estimator=sum_of_colorings)),
        repair=exhaustive(
            "The mean over all colorings is the stated expectation", sizes, partial(check, estimator=mean_of_colorings)
        ),
        harmless=True,
        location="Equation (4)",
    )


def computes_longer_chunks(length: int, k: int, *, rng: np.random.Generator) -> Comparison:
    """With a color for each vertex, H M^(ℓ−2) N is the colorful sum for k + 1, which is wrong."""
    n = 4
    Y, c = integer_matrix(n, rng), range(n)
    return equal(algorithm_3(Y, length, k, c).product(), colorful_sum(Y, length, k + 1, c))


def has_one_more_factor(length: int, k: int, *, rng: np.random.Generator) -> Comparison:
    """H M^(ℓ−1) N is the colorful sum, which is wrong."""
    n = 4
    Y, c = integer_matrix(n, rng), range(n)
    chain = replace(algorithm_3(Y, length, k, c), length=length + 1)
    return equal(chain.product(), colorful_sum(Y, length, k, c))


def computes_shorter_chunks(length: int, k: int, *, rng: np.random.Generator) -> Comparison:
    """With a color for each vertex, H M^(ℓ−2) N is the colorful sum for k − 1, which is wrong."""
    n = 4
    Y, c = integer_matrix(n, rng), range(n)
    return equal(algorithm_3(Y, length, k, c).product(), colorful_sum(Y, length, k - 1, c))


STEPS_OF_MEMORY = Reading(
    printed=r"The walks are called $k$-step non-backtracking.",
    read_as=r"No vertex repeats within $k$ steps, and $1 \le k < \ell$. Ordinary non-backtracking walks have $k = 2$.",
    because=r"The matrices compare each color with the $k$ before it, and $N$ starts from a list of $k$ colors.",
)


@matrix_claim(
    "fact-A.9",
    title="What Algorithm 3 computes",
    location="Appendix A.6",
    statement=r"""For one coloring $c$, the $(i, j)$ entry of Algorithm 3's $H M^{\ell - 2} N$ is the sum of
        $\chi_\alpha(Y)$ over the $k$-step non-backtracking walks from $i$ to $j$. The sum that is checked is over
        those whose chunks are colorful under $c$, as in equation (4).""",
    hypotheses=r"$1 \le k < \ell$.",
    finite_form=r"""For $k \le 3$ the three matrices are built entry by entry on integer data, and their product is
        compared with the sum over all walks whose chunks are colorful, and with the fast routines.""",
    depends=("chunk-probability",),
    full={"n": (4, 5, 6), "length": (2, 3, 4, 5)},
    most={"n": 14, "length": 7},
)
def fact_a_9(
    rng: np.random.Generator, n: tuple[int, ...] = (5,), length: tuple[int, ...] = (2, 3, 4)
) -> Iterator[object]:
    sizes = literal_sizes(n, length)
    yield proof_of_fact_a_9()
    title = "The product is the sum over walks whose chunks are colorful"
    repair = exhaustive(title, sizes, partial(computes_colorful_sum, rng=rng))
    yield indicator_erratum(repair)
    yield memory_erratum(repair)
    yield rows_erratum()
    yield average_erratum(rng)
    near_misses = {
        "Chunks of k − 1 steps": computes_shorter_chunks,
        "Chunks of k + 1 steps": computes_longer_chunks,
        "The power ℓ − 1 of M": has_one_more_factor,
    }
    for title, check in near_misses.items():
        yield control(exhaustive(title, grid(length=[3], k=[2]), partial(check, rng=rng)))
    yield routines_agree(rng)
    yield STEPS_OF_MEMORY
