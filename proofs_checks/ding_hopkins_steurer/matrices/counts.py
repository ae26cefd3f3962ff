"""Section 2: how many pairs of walks share k edges and r inner vertices."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import perm
from typing import Any

import estimators as est
import verify
from verify.harness import Comparison, Erratum, Note, Table, at_most, control, equal, erratum, exhaustive, grid, limit

from ..support.matrices.setting import SIZES, matrix_claim
from ..support.matrices.walks import LONGEST_IN_PAIRS, pair_classes, pair_counts, tally

LONGEST_LISTED = 7  # the shapes are listed one by one up to this length, where there are 13,327


def printed_pairs(*, n: int, length: int, k: int) -> int:
    """n^(2(ℓ − 1) − k): the printed bound n^(2(ℓ − 1) − r) ℓ^O(r − k) on the pairs, at r = k."""
    return n ** (2 * (length - 1) - k)


def corrected_shapes(*, length: int, k: int, r: int) -> int:
    """(k + 1) (2 ℓ³)^(r − k): the corrected bound on the shapes."""
    return (k + 1) * (2 * length**3) ** (r - k)


def shapes_without_length(*, length: int, k: int, r: int) -> int:
    """(k + 1) 10^(r − k), which is wrong."""
    return (k + 1) * 10 ** (r - k)


def pairs_of_a_shape(*, n: int, length: int, r: int) -> int:
    """(n − 2)_(2(ℓ − 1) − r), the ways to place the inner vertices."""
    return perm(n - 2, 2 * (length - 1) - r)


def printed_bound_holds(n: int, length: int) -> Comparison:
    """The pairs with r = k = 1, listed one by one, are within the printed bound."""
    return at_most(pair_counts(n, length)[1, 1], printed_pairs(n=n, length=length, k=1))


def shapes_are_bounded(length: int, *, bound: Callable[..., int] = corrected_shapes) -> Iterator[Comparison]:
    """For r ≥ k the shapes are within the bound, and for r = k ≤ ℓ − 2 there are exactly k + 1."""
    counts = verify.shape_counts(est.walk(length))
    for (k, r), count in counts.items():
        if r >= k:
            yield at_most(count, bound(length=length, k=k, r=r))
    for k in range(length - 1):
        yield equal(counts[k, k], k + 1)


def factor_erratum(length: Sequence[int]) -> Erratum:
    """The bound lacks a factor k + 1."""
    return erratum(
        "statement",
        "substantive",
        printed=r"For fixed $i$, $j$, $r$ and $k$ there are at most $n^{2(\ell - 1) - r} \ell^{O(r - k)}$ pairs.",
        corrected=r"""There is a further factor $k + 1$: the $k$ shared edges can be split between the two ends in that
            many ways. At $r = k$ the printed bound is $n^{2(\ell - 1) - k}$, with no room for it.""",
        effect=r"""They stand. In Lemma 2.1 the series $\sum q^k$, with $q = 1 / (\lambda^2 n)$, becomes
            $\sum (k + 1) q^k = (1 - q)^{-2}$, which is still $\delta^{-O(1)}$ and gives the exact limit $1 - q$.""",
        refutation=exhaustive(
            "The pairs with r = k = 1, counted one by one, against the printed n³",
            grid(n=[15], length=[3]),
            printed_bound_holds,
        ),
        repair=exhaustive("The corrected bound on the number of shapes", grid(length=length), shapes_are_bounded),
    )


def excess(n: int, *, length: int, k: int) -> Any:
    """The number of pairs with r = k, over the printed bound."""
    return verify.pair_counts(est.walk(length), n)[k, k] / printed_pairs(n=n, length=length, k=k)


def shape_counts_agree(length: int) -> Comparison | None:
    """For each k and r, the symbolic layer counts as many shapes as a listing holds."""
    if length > LONGEST_LISTED:
        return None
    return equal(dict(verify.shape_counts(est.walk(length))), tally(pair_classes(length)))


def pair_counts_agree(n: int, length: int) -> Iterator[Comparison]:
    """For each k and r, the shapes times their placements, and the symbolic layer's count, are the listed pairs."""
    if length >= n or length > LONGEST_IN_PAIRS:
        return
    walk, listed = est.walk(length), pair_counts(n, length)
    by_shapes = {
        (k, r): shapes * pairs_of_a_shape(n=n, length=length, r=r)
        for (k, r), shapes in verify.shape_counts(walk).items()
    }
    yield equal(without_zeros(by_shapes), listed)
    yield equal(without_zeros(verify.pair_counts(walk, n)), listed)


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
    statement=r"""At most $n^{2(\ell - 1) - r} \ell^{O(r - k)}$ pairs of self-avoiding walks from $i$ to $j$ share $k$
        edges and $r$ inner vertices.""",
    hypotheses=r"$r \ge k$; the walks differ.",
    finite_form=r"""At most $(k + 1) (2 \ell^3)^{r - k}$ shapes have these $k$ and $r$, each with
        $(n - 2)_{2(\ell - 1) - r}$ pairs. For $r = k \le \ell - 2$ there are exactly $k + 1$.""",
    depends=("lemma-2.4",),
    full={"n": (4, 5, 6, 7, 8), "length": (*range(1, 13), 20, 35, 50)},
    most={"n": 16, "length": 200},
)
def pair_count(n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 12, 25)) -> Iterator[object]:
    yield factor_erratum(length)
    yield limit(
        "At length 6 and r = k = 4, the pairs outnumber the printed bound five to one",
        partial(excess, length=6, k=4),
        SIZES,
        to=5,
        within=1e-6,
    )
    yield exhaustive("The counts of shapes, against a listing", grid(length=length), shape_counts_agree)
    yield exhaustive("The counts of pairs, against a listing", grid(n=n, length=length), pair_counts_agree)
    by_a_constant = partial(shapes_are_bounded, bound=shapes_without_length)
    yield control(exhaustive("A constant in place of the power of ℓ", grid(length=[12]), by_a_constant))
    yield table_of_shapes(length=6)
    yield Note(r"The proof introduces this case as $k < r$; its final sum rightly starts at $r = k$.")
