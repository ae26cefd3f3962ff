"""Appendix A.6: non-backtracking walks with colors (Algorithm 3)."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import inf, isqrt, log, perm, prod
from typing import Any

import numpy as np

import estimators as est
from estimators.nonbacktracking import colorful_nonbacktracking, colorful_nonbacktracking_operator
from verify.harness import (
    Note,
    at_least,
    at_most,
    bounded_mean,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
)

from ..support.matrices.setting import SIZES, long_enough, matrix_claim, need
from ..support.matrices.trials import integer_matrix, method, overlaps, with_outlier
from ..support.matrices.walk_algorithms import algorithm_3
from ..support.matrices.walks import Walk, chunks_are_distinct, colorful_probability, patterns, walk_sum


@matrix_claim(
    "chunk-probability",
    title="The chance that every chunk is colorful",
    location="Appendix A.6",
    statement=r"""Color the vertices uniformly with $\ell + 1$ colors. A fixed $k$-step non-backtracking walk of length
        $\ell$ repeats no color within $k$ steps with probability at least
        $(1 - k / (\ell + 1))^\ell \ge \exp(-O(k))$.""",
    hypotheses=r"""A chunk of length $k$ has $k + 1$ vertices, as in Algorithm 3. The text says “bounded by”, and needs
        a lower bound.""",
    finite_form=r"""The exact probability, for every pattern of repeated vertices. The last inequality is checked as
        $(1 - k / (\ell + 1))^\ell \ge 4^{-k}$ for $2k \le \ell + 1$.""",
    full={"length": (2, 3, 4, 5, 6, 7)},
    most={"length": 8},
)
def chunk_probability(rng: np.random.Generator, length: tuple[int, ...] = (2, 3, 4, 5)) -> Iterator[object]:
    def probability(walk: Walk, k: int) -> Fraction:
        return colorful_probability([walk], k, len(walk))

    def printed(walk: Walk, k: int) -> object:
        return at_least(probability(walk, k), (1 - Fraction(k, len(walk))) ** (len(walk) - 1))

    def corrected(length: int, k: int, walk: Walk) -> object:
        D = min(length, isqrt(2 * k * length))
        return at_least(probability(walk, k) ** D, (1 - Fraction(D, length + 1)) ** (k * length))

    def self_avoiding(length: int, k: int) -> object:
        walk = tuple(range(length + 1))
        exact = prod(1 - Fraction(min(t, k), length + 1) for t in range(1, length + 1))
        return equal(probability(walk, k), exact), printed(walk, k)

    sizes = [{"length": steps, "k": k} for steps in length for k in range(1, steps + 1)]
    yield exhaustive("The printed bound, for walks that revisit no vertex", sizes, self_avoiding)
    yield erratum(
        "statement",
        "substantive",
        printed=r"For a fixed path, the probability is bounded by $(1 - k / (\ell + 1))^\ell$.",
        corrected=r"""That is a lower bound for a walk that revisits no vertex, which may be all that “path” means.
            One that returns to a vertex can meet more than $k$ earlier colors there; for every walk the probability is
            at least $(1 - D / (\ell + 1))^{k \ell / D}$, with
            $D = \min(\ell, \lfloor \sqrt{2 k \ell} \rfloor)$.""",
        effect=r"""None on the main theorems. For fixed $k$ the corrected bound also tends to $e^{-k}$, which is all
            that Theorem A.10 uses.""",
        refutation=exhaustive(
            "The probability for a walk around a triangle and out, against the printed bound",
            [{"walk": (0, 1, 2, 0, 3), "k": 1}],
            printed,
        ),
        repair=exhaustive(
            "The corrected bound, raised to the power D, on every pattern",
            ({**size, "walk": walk} for size in sizes for walk in patterns(**size)),
            corrected,
        ),
    )

    def rate(length: int) -> float:
        """-log(bound) / k at k = length, which exp(-O(k)) would keep bounded."""
        return -log(1 - Fraction(length, length + 1))

    along = partial(limit, along=[10**power for power in range(1, 8)], name="length")
    yield erratum(
        "statement",
        "substantive",
        printed=r"$(1 - k / (\ell + 1))^\ell \ge \exp(-O(k))$.",
        corrected=r"""It needs $k$ to stay below a fixed share of $\ell$, say $2k \le \ell + 1$. At $k = \ell$ the left
            side is $(k + 1)^{-k}$.""",
        effect=r"None: Theorem A.10 has $k = O(1)$, which the authors may have in mind here too.",
        refutation=along("At k = ℓ, the constant that the exponent needs", rate, to=1, within=9),
        repair=exhaustive(
            "For 2k ≤ ℓ + 1 the bound is at least 4^-k",
            ({"length": steps, "k": k} for steps in range(1, 61) for k in range(1, (steps + 1) // 2 + 1)),
            lambda length, k: at_least((1 - Fraction(k, length + 1)) ** length, Fraction(1, 4**k)),
        ),
    )
    yield along("At k = ℓ that constant is log(ℓ + 1), which is unbounded", rate, to=inf, beyond=16)
    yield along(
        "The corrected bound tends to e^-2, at k = 2",
        lambda length: (1 - isqrt(4 * length) / (length + 1)) ** (2 * length / isqrt(4 * length)),
        to=np.exp(-2),
        within=1e-3,
    )
    yield control(
        exhaustive(
            "Read as an upper bound",
            grid(length=[3], k=[2]),
            lambda length, k: at_most(
                probability(tuple(range(length + 1)), k), (1 - Fraction(k, length + 1)) ** length
            ),
        )
    )
    colors = rng.integers(5, size=(200_000, 4))[:, [0, 1, 2, 0, 3]]
    yield bounded_mean(
        "Sampled colorings of the counterexample",
        (colors[:, 1:] != colors[:, :-1]).all(axis=1),
        exact=probability((0, 1, 2, 0, 3), 1),
        wrong=Fraction(4, 5) ** 4,
        variant="The printed bound",
    )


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
    def colorful_sum(Y: Any, length: int, k: int, c: Any) -> Any:
        return walk_sum(Y, length, lambda walk: chunks_are_distinct([c[v] for v in walk], k))

    def plain_sum(Y: Any, length: int, k: int) -> Any:
        return walk_sum(Y, length, partial(chunks_are_distinct, k=k))

    def computes(n: int, length: int, k: int) -> Iterator[object]:
        Y, c = integer_matrix(n, rng), rng.permutation(n) % min(length + 1, n - 1)
        total = colorful_sum(Y, length, k, c)
        yield equal(algorithm_3(Y, length, k, c.tolist()).product(), total)
        yield close(colorful_nonbacktracking(Y, length, k, c), total)
        yield close(colorful_nonbacktracking_operator(Y.astype(float), length, k, c) @ np.ones(n), total.sum(axis=1))

    cases = [
        case
        for case in grid(n=n, length=length, k=[1, 2, 3])
        if case["k"] < case["length"] and case["k"] + case["length"] < 8
    ]
    repair = exhaustive("The product is the sum over walks whose chunks are colorful", cases, computes)
    ones = np.ones((3, 3), dtype=int)
    yield erratum(
        "statement",
        "typo",
        printed=r"The entry is $\sum_{\alpha} \chi_\alpha(Y)$.",
        corrected=r"It is $\sum_{\alpha} F_{c, \alpha} \chi_\alpha(Y)$, with the indicator of equation (4).",
        effect="None: equation (4) and the algorithm's header both have the indicator.",
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) of the product against the printed sum",
            [{"n": 3, "length": 2, "k": 1, "coloring": (0, 1, 0)}],
            lambda n, length, k, coloring: equal(
                algorithm_3(ones, length, k, coloring).product()[0, 1], plain_sum(ones, length, k)[0, 1]
            ),
        ),
        repair=repair,
    )
    yield erratum(
        "statement",
        "typo",
        printed=r"In $M$, the list $T$ is the color of $v_1$ followed by the first $\ell - 1$ elements of $S$.",
        corrected=r"""By the first $k - 1$, as in $N$. As printed, $T$ outgrows the $k$ colors that an index may hold,
            and the product is zero whenever $\ell > k + 1$.""",
        effect="None.",
        refutation=exhaustive(
            "For Y all ones, entry (0, 1) with M as printed against the colorful sum",
            [{"n": 3, "length": 3, "k": 1, "coloring": (0, 1, 2)}],
            lambda n, length, k, coloring: equal(
                algorithm_3(ones, length, k, coloring, as_printed=True).product()[0, 1],
                colorful_sum(ones, length, k, coloring)[0, 1],
            ),
        ),
        repair=repair,
    )

    def uncolored(length: int, outlier: float) -> Iterator[object]:
        Y = with_outlier(integer_matrix(4, rng) / 4096, outlier)
        total = plain_sum(Y, length, 2)
        yield close(est.nonbacktracking_matrix(Y, length), total - np.diag(np.diag(total)), 1e-6)
        yield close(est.nonbacktracking_operator(Y, length) @ np.eye(4), total, 1e-6)

    yield exhaustive(
        "Without colors, the routines sum over all non-backtracking walks, even beside one wild entry",
        grid(length=range(1, 6), outlier=[1.0, 1e12]),
        uncolored,
    )
    Y = integer_matrix(4, rng)
    yield control(
        exhaustive(
            "Chunks of k vertices rather than k steps",
            grid(length=[3], k=[2]),
            lambda length, k: equal(
                algorithm_3(Y, length, k, range(4)).product(), colorful_sum(Y, length, k - 1, range(4))
            ),
        )
    )
    yield Note(
        r"""The listing gives $N$ a number of rows with $\ell^s$ where $H$ and $M$ have $(\ell + 1)^s$; all three are
        built here on the same indices. Equation (4) sums over the colorings where the algorithm averages, which changes
        no eigenvector."""
    )


@matrix_claim(
    "theorem-A.10",
    title="The cost of the non-backtracking estimator",
    location="Appendix A.6",
    statement=r"""A random unit vector in the span of the top $\delta^{-O(1)}$ eigenvectors of Algorithm 3's matrix can
        be sampled in time $O(n^2 \log^{k+1}(n) \, \delta^{-O(1)})$. If the matrix has correlation $\delta$ with
        $x x^\top$, the vector has squared cosine $\delta^{O(1)}$ with $x$.""",
    hypotheses=r"""$\ell = O(\log_{1 + \delta} n)$, $\delta = \Omega(1)$ and $k = O(1)$; Algorithm 3 as corrected in
        Fact A.9.""",
    finite_form=r"""Operations are counted, not timed. $H$, $M$ and $N$ each have at most $n^2 (\ell + 1)^k$ non-zero
        entries, so one product with a vector takes at most $n^2 (\ell + 1)^{k + 1}$ multiplications. Recovery is
        sampled under heavy tails.""",
    depends=("fact-A.9", "chunk-probability", "theorem-1.6"),
    asymptotic=True,
    full={"n": 200, "trials": 60},
    most={"n": 800, "trials": 1000},
)
def theorem_a_10(rng: np.random.Generator, n: int = 60, trials: int = 30) -> Iterator[object]:
    need("n", n, 60)

    def nonzeros_of_m(sizes: Any, length: int, k: int) -> int:
        """For each pair of distinct colors, the memories S that avoid the first, and the second where T keeps them."""
        memories = sum(perm(length - 1, size) for size in range(k)) + perm(length - 1, k - 1) * (length - k + 1)
        return (sum(sizes) ** 2 - sum(size**2 for size in sizes)) * memories

    def counted(vertices: int, length: int, k: int) -> Iterator[object]:
        c = [v % (length + 1) for v in range(vertices)]
        chain = algorithm_3(np.ones((vertices, vertices), dtype=int), length, k, c)
        yield equal(np.count_nonzero(chain.M), nonzeros_of_m(Counter(c).values(), length, k))
        for matrix in (chain.H, chain.M, chain.N):
            yield at_most(np.count_nonzero(matrix), vertices**2 * (length + 1) ** k)

    cases = ({"vertices": v, "length": steps, "k": k} for v, steps, k in product((4, 6), (3, 4), (1, 2)))
    yield exhaustive("The non-zero entries of the literal matrices", cases, counted)

    def cost(n: int, k: int, power: int) -> object:
        length = long_enough(n, 2)
        steps = length * nonzeros_of_m([Fraction(n, length + 1)] * (length + 1), length, k)
        return at_most(float(steps), n**2 * (2 + log(n, 2)) ** power)

    yield exhaustive(
        "One product costs at most n^2 (2 + log2 n)^(k+1), at δ = 1",
        grid(n=SIZES, k=[1, 2, 3]),
        lambda n, k: cost(n, k, k + 1),
        kind="limit",
    )
    yield control(exhaustive("One logarithm fewer", grid(n=SIZES, k=[2]), lambda n, k: cost(n, k, k), kind="limit"))

    walks = {"walks": method("colorful-nonbacktracking", length=5, k=2, colorings=12)}
    sample = partial(overlaps, walks, n=n, noise="example-A.6(0.25)", trials=trials, rng=rng)
    yield mean_above("Algorithm 3 recovers at snr 3, under Example A.6", sample(snr=3)["walks"], 0.3)
    yield control(mean_above("With no signal", sample(snr=0)["walks"], 0.4))
    yield Note(
        r"""The stated time leaves room for only $\delta^{-O(1)}$ products with a vector, fewer than the $\log n$ that
        the power method needs in general. They suffice for the correlation: for a Gaussian $g$, already
        $E \langle P g, x \rangle^2 \ge \delta^2 \|x\|^2 \, E \|P g\|^2$. The theorem assumes that correlation; the
        paper does not prove it for these walks."""
    )
