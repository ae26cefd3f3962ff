"""Section 2: how many pairs of walks share k edges and r inner vertices."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from math import log, perm
from typing import Any

import sympy

import estimators as est
import verify
from verify.brute.copies import copies
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Reading,
    Table,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support import notation
from ..support.matrices.setting import SIZES, matrix_claim
from ..support.matrices.walks import pair_cases, pair_classes, pair_counts, tally
from .count_proofs import proved_counts
from .other_sums import POLYNOMIALS

MOST_LISTED = 8  # the length up to which shapes can be listed one by one; there are then 130,922


def printed_pairs(*, n: int, length: int, r: int) -> int:
    """n^(2(ℓ − 1) − r): the printed bound on the pairs, without its factor ℓ^O(r − k), which is 1 at r = k."""
    return n ** (2 * (length - 1) - r)


def corrected_shapes(*, length: int, k: int, r: int) -> int:
    """(k + 1) ℓ^(3(r − k)): the corrected bound on the shapes."""
    return (k + 1) * length ** (3 * (r - k))


def one_power_less(*, length: int, k: int, r: int) -> Fraction:
    """(k + 1) ℓ^(2(r − k)), which is wrong."""
    return Fraction(corrected_shapes(length=length, k=k, r=r), length ** (r - k))


def pairs_of_a_shape(*, n: int, length: int, r: int) -> int:
    """(n − 2)_(2(ℓ − 1) − r), the ways to place the inner vertices."""
    return perm(n - 2, 2 * (length - 1) - r)


def printed_bound_holds(n: int) -> Comparison:
    """At ℓ = log n, the pairs with r = k = ℓ − 2 are within the printed bound."""
    length = round(log(n))
    k = length - 2
    return at_most(verify.pair_counts(est.walk(length), n)[k, k], printed_pairs(n=n, length=length, r=k))


def shapes_are_bounded(length: int, *, bound: Callable[..., Any] = corrected_shapes) -> Iterator[Comparison]:
    """For r ≥ k the shapes are within the bound, and for r = k ≤ ℓ − 2 there are exactly k + 1."""
    counts = verify.shape_counts(est.walk(length))
    for (k, r), count in counts.items():
        if r >= k:
            yield at_most(count, bound(length=length, k=k, r=r))
    for k in range(length - 1):
        yield equal(counts[k, k], bound(length=length, k=k, r=k))


def factor_erratum(repair: Evidence) -> Erratum:
    """The bound lacks a factor k + 1."""
    return erratum(
        "proof",
        "typo",
        printed=r"With $i$, $j$, $r$ and $k$ fixed, the pairs are bounded by $n^{2(\ell - 1) - r} \ell^{O(r - k)}$.",
        corrected=r"""There is a further factor $k + 1$: the $k$ shared edges can be split between the two ends in that
            many ways. For $r > k$ the printed bound is right, since $\ell^{O(r - k)}$ absorbs that factor. At $r = k$
            it is $n^{2(\ell - 1) - k}$, and no constant makes room for it.""",
        effect=r"""None: the same argument goes through. The series $\sum q^k$, with $q = 1 / (\lambda^2 n)$, becomes
            $\sum (k + 1) q^k = (1 - q)^{-2}$, which is still $\delta^{-O(1)}$ and gives the exact limit $1 - q$.""",
        symbols=notation.of_matrices("Y δ ℓ k,r", "Both lead from $i$ to $j$."),
        sides=("the number of pairs with r = k = ℓ − 2, for ℓ = 23,", "the printed bound"),
        refutation=exhaustive(
            "The pairs with r = k = ℓ − 2, at ℓ = log n, against the printed bound",
            grid(n=[10**10]),
            printed_bound_holds,
        ),
        repair=repair,
        location="Proof of Lemma 2.1",
    )


def pairs_over_power(n: int, *, length: int, k: int, r: int) -> Any:
    """The number of pairs over n^(2(ℓ − 1) − r), which nears the number of their shapes."""
    return verify.pair_counts(est.walk(length), n)[k, r] / printed_pairs(n=n, length=length, r=r)


def pairs_with_one_power_less(n: int, *, length: int, k: int, r: int) -> Any:
    """The same over n^(2(ℓ − 1) − r − 1), which is wrong."""
    return n * pairs_over_power(n, length=length, k=k, r=r)


def power_of_n() -> Iterator[Evidence]:
    """The printed power of n is exact. At length 6, five shapes have r = k = 4, and 23 have k = 0 and r = 1."""
    nears = partial(limit, along=SIZES, within=1e-6)
    five = {"length": 6, "k": 4, "r": 4}
    yield nears("At length 6 and r = k = 4, the pairs over n⁶ tend to 5", partial(pairs_over_power, **five), to=5)
    yield nears("At k = 0 and r = 1, over n⁹, to 23", partial(pairs_over_power, length=6, k=0, r=1), to=23)
    rejected = nears("One power of n less", partial(pairs_with_one_power_less, **five), to=5)
    yield control(rejected.with_sides("the count over that power", "the claimed limit"))


def shape_counts_agree(length: int) -> Comparison:
    """For each k and r, the symbolic layer counts as many shapes as a listing holds."""
    return equal(dict(verify.shape_counts(est.walk(length))), tally(pair_classes(length)))


def pair_counts_agree(n: int, length: int) -> Iterator[Comparison]:
    """For each k and r, the shapes times their placements, and the symbolic layer's count, are the listed pairs."""
    walk, listed = est.walk(length), pair_counts(n, length)
    by_shapes = {
        (k, r): shapes * pairs_of_a_shape(n=n, length=length, r=r)
        for (k, r), shapes in verify.shape_counts(walk).items()
    }
    yield equal(without_zeros(by_shapes), listed)
    yield equal(verify.pair_counts(walk, n), listed)
    formulas = verify.pair_counts(walk, sympy.Symbol("n"))
    yield equal(without_zeros({key: formula.subs("n", n) for key, formula in formulas.items()}), listed)


def other_counts_agree(polynomial: str) -> Iterator[Comparison]:
    """So do the counts of copies, of weighted pairs and of shapes, for other graphs on 5 vertices."""
    n, family = 5, POLYNOMIALS[polynomial]
    weights = copies(family, n)
    listed: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for alpha, beta in product(weights, repeat=2):
        shared_vertices = set().union(*alpha) & set().union(*beta)
        listed[len(alpha & beta), len(shared_vertices) - family.roots] += weights[alpha] * weights[beta]
    yield equal(verify.size(family, n), len(weights))
    yield equal(verify.pair_counts(family, n), dict(listed))
    shapes = Counter((shape.shared_edges, shape.shared_vertices) for shape in verify.shapes(family))
    yield equal(verify.shape_counts(family), dict(shapes))


CASE_READING = Reading(
    printed=r"The main case of the count is introduced as $k < r$.",
    read_as=r"$k \le r$.",
    because=r"Lemma 2.7, which the step applies, has $r \ge k$, and the final sum starts at $r = k$.",
)


def without_zeros(counts: Mapping[tuple[int, int], Any]) -> dict[tuple[int, int], Any]:
    """The counts of those (k, r) that occur."""
    return {key: count for key, count in counts.items() if count != 0}


def table_of_shapes(length: int) -> Table:
    """The number of shapes, with a row for each k and a column for each r."""
    counts = verify.shape_counts(est.walk(length))
    return Table(
        f"Shapes of length {length}, by shared edges k and shared inner vertices r",
        columns=["k", *(f"r = {r}" for r in range(length))],
        rows=[[k, *(counts.get((k, r), 0) for r in range(length))] for k in range(length + 1)],
    )


@matrix_claim(
    "pair-count",
    title="The number of pairs with a given overlap",
    location="Section 2, proof of Lemma 2.1",
    statement=r"""For a fixed $\ell$, the number of pairs of self-avoiding walks from $i$ to $j$ that share $k$ edges
        and $r$ inner vertices is of order $n^{2(\ell - 1) - r}$. This is a step of a proof, and its further factor
        $\ell^{O(r - k)}$, which matters as $\ell$ grows, is checked as the erratum amends it.""",
    hypotheses=r"$r \ge k$; the walks differ.",
    finite_form=r"""At most $(k + 1) \ell^{3(r - k)}$ shapes have these $k$ and $r$, each with
        $(n - 2)_{2(\ell - 1) - r}$ pairs. For $r = k \le \ell - 2$ there are exactly $k + 1$.""",
    depends=("lemma-2.4",),
    full={"n": (4, 5, 6, 7, 8), "length": (1, 2, 3, 4, 5), "long_length": (*range(1, 13), 20, 35, 50)},
    most={"n": 16, "length": MOST_LISTED, "long_length": 200},
)
def pair_count(
    n: tuple[int, ...] = (4, 6),
    length: tuple[int, ...] = (1, 2, 3, 4),
    long_length: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 12, 25),
) -> Iterator[object]:
    yield proved_counts(power=printed_pairs, shapes=corrected_shapes)
    yield exhaustive("The counts of pairs, against a listing", pair_cases(n, length), pair_counts_agree)
    yield exhaustive("The counts of shapes, against a listing", grid(length=length), shape_counts_agree)
    yield exhaustive("And at length 7, the first with three inner segments", grid(length=[7]), shape_counts_agree)
    yield exhaustive("The same counts for other graphs", grid(polynomial=POLYNOMIALS), other_counts_agree)
    yield from power_of_n()

    bounded = exhaustive("The corrected bound on the number of shapes", grid(length=long_length), shapes_are_bounded)
    yield factor_erratum(repair=bounded)
    rejected = exhaustive("ℓ² in place of ℓ³", grid(length=[25]), partial(shapes_are_bounded, bound=one_power_less))
    yield control(rejected.with_sides("the number of shapes", "the bound"))
    yield table_of_shapes(length=6)
    yield CASE_READING
