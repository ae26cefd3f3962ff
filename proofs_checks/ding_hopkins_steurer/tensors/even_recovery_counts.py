"""Appendix C.3: counting the pairs of open hypergraphs at even orders, and summing over their profiles."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import comb, factorial
from typing import Any

import numpy as np

import estimators as est
from verify.harness import (
    Comparison,
    Reading,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support import notation
from ..support.tensors import levels
from ..support.tensors.families import lengths_from, open_families
from ..support.tensors.overlap_checks import (
    bound_counts_paths,
    classes_are_distinct,
    corrected_block,
    pair_counts_agree,
    printed_block,
)
from ..support.tensors.pair_bounds import (
    HOW_PAIRS_ARE_CHECKED,
    PER_SHARED_VERTEX,
    roomy,
    the_power_of_length,
    the_power_of_width,
    the_whole_bound,
)
from ..support.tensors.profile_checks import (
    DECAY_HAS_ROOM,
    GENERIC_PSI,
    OPEN_LENGTHS,
    inner_levels_fit,
    open_sum,
    term_by_term,
    the_hypotheses,
    the_size_of_the_sum,
)
from ..support.tensors.profiles import Counts
from ..support.tensors.setting import LARGE_N, even_orders, tensor_claim
from ..support.tensors.template_checks import templates_give_the_copies
from .pair_count_proofs import the_bound_for_all_n
from .profile_proofs import the_row_sum_for_all_lengths

EVEN_OPEN_READINGS = (
    Reading(
        location="Definition C.9",
        printed=r"""The order is split as $p = p_1 + p_2$, into odd parts that minimize $|p_2 - p_1|$. Level $2t + 1$
        has $p_2 v$ vertices for $0 < t < \ell - 1$.""",
        read_as=r"""$p_1 \le p_2$, the width is odd, and level 1 has $p_2 v$ vertices too. A free vertex of an end level
        fills two slots of its layer, possibly in one edge.""",
        because=r"""The end levels have $(p_1 v - 1)/2$ and $(p_2 v - 1)/2$ free vertices, and the size in the proof of
        Lemma C.10 comes out so. Exchanging the two parts only mirrors the family.""",
    ),
    Reading(
        location="Definition C.9",
        printed=r"An edge is directed from $p_1$ vertices of an even level to $p_2$ vertices of an odd one.",
        read_as=r"Every edge lists level $t$ and then level $t + 1$, whichever of them is the even one.",
        because=r"""The matrix $N$ of Algorithm 7 is directed from $p_2$ vertices to $p_1$, and Definition B.13 runs
        forward too. The size of the family is the same either way.""",
    ),
)

# Order 2 has wide families that are small, and order 6 is the first whose parts both exceed 1.
EVEN_OPEN_SHAPES = (
    {"order": 2, "length": 2, "width": 5},
    {"order": 4, "length": 2, "width": 1},
    {"order": 4, "length": 1, "width": 3},
    {"order": 6, "length": 2, "width": 1},
)


def is_a_walk(length: int) -> Comparison:
    """At order 2 and width 1, on symmetric data, the copies are the self-avoiding walks of 2ℓ − 1 edges."""
    family, definition = open_families(order=2, length=length)
    return equal(family.symmetrized().templates, est.walk(definition.degree).templates)


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any, p: Any) -> Any:
    """|S_ij|² n^(−r) v^(2r − 2(1 − p)k + (p − 2)k/2) ℓ^(2r − pk) 4^r."""
    power_of_v = 2 * r - 2 * (1 - p) * k + (p - 2) * k / 2
    return size**2 * n**-r * v**power_of_v * length ** (2 * r - p * k) * PER_SHARED_VERTEX**r


def derived_pair_bound(*, v: Any, k: Any, p: Any, **others: Any) -> Any:
    """What the proof derives: the printed bound with +2(1 − p)k for −2(1 − p)k in the power of v, which is smaller."""
    return printed_pair_bound(v=v, k=k, p=p, **others) * v ** (4 * (1 - p) * k)


PROVED_SHAPES = ({"order": 4, "length": 2, "p": 4}, {"order": 2, "length": 3, "p": 2})
PROVED_SHAPES_IN_WORDS = "at order 4 and length 2, and at order 2 and length 3"

SIGN_READING = Reading(
    printed=r"$v^{2r - 2(1-p)k + (p-2)k/2}$",
    read_as=r"$v^{2r + 2(1-p)k + (p-2)k/2}$. That is smaller, so the printed bound follows, and at width 1 they agree.",
    because=r"The proof derives the factor $(v^r v^{-(p-1)k})^2$, and the proof of Lemma C.12 uses it.",
)


def printed_edge_orders(v: int) -> int:
    """v for each layer."""
    return v


def corrected_edge_orders(v: int) -> int:
    """v! for each layer."""
    return factorial(v)


def size_in_proof(
    n: int, p: int, length: int, v: int, *, edge_orders: Callable[[int], int], last_block: Callable[[int], int]
) -> Fraction:
    """N_(α∖β) with nothing shared, which is the proof's |S_ij| before it divides by 2^((pv − 2)/2).

    (C(n, p₁v) C(n, p₂v))^(ℓ−1) C(n, (p₁v − 1)/2) C(n, (last block · v − 1)/2) ((p₁v)! (p₂v)! / edge orders)^(2ℓ−1).
    """
    p1, p2 = levels.split(p)
    inner_levels = (comb(n, p1 * v) * comb(n, p2 * v)) ** (length - 1)
    end_levels = comb(n, (p1 * v - 1) // 2) * comb(n, (last_block(p) * v - 1) // 2)
    layer = Fraction(factorial(p1 * v) * factorial(p2 * v), edge_orders(v))
    return inner_levels * end_levels * layer ** (2 * length - 1)


def first_part(p: int) -> int:
    """p₁."""
    return levels.split(p)[0]


def second_part(p: int) -> int:
    """p₂."""
    return levels.split(p)[1]


def formula_gives_size(
    order: int, length: int, width: int, *, edge_orders: Callable[[int], int], last_block: Callable[[int], int]
) -> Comparison:
    """At n = 10¹², the proof's count over 2^((pv − 2)/2) is |S_ij|, up to the factor 1 − o(1)."""
    count = size_in_proof(LARGE_N, p=order, length=length, v=width, edge_orders=edge_orders, last_block=last_block)
    size = est.tensor_recovery(order, length, width).size(LARGE_N)
    return close(count / 2 ** ((order * width - 2) // 2) / size, 1, tolerance=1e-6)


def no_edge_orders(v: int) -> int:
    """k_t! = 1 for each layer, as N_(α∖β) prints it, when nothing is shared."""
    return 1


def size_errata() -> Iterator[object]:
    """The proof's count of the copies, and of the ways to complete one, has three slips. One formula repairs them."""
    cases = list(grid(order=[4, 6, 8], length=[2, 3], width=[1, 3, 5]))
    corrected = partial(formula_gives_size, edge_orders=corrected_edge_orders, last_block=second_part)
    repair = exhaustive("The corrected count, over the size of the family", cases, corrected)
    yield erratum(
        "proof",
        "typo",
        printed=r"The size of the family has $v^{2\ell - 1}$ in its denominator.",
        corrected=r"""$(v!)^{2\ell - 1}$, since the $v$ edges of a layer come in no order. The factorial may have been
        lost in extracting the text.""",
        effect=r"None: $N_{\alpha \cap \beta}$ divides by $k_t!$, as it should.",
        symbols=notation.of_tensors(
            "copy p k,r k_t,r_t N∩", "The family is the set of the copies with two given roots."
        ),
        sides=("the printed size over the true one, for n = 10¹²,", "the right ratio"),
        refutation=exhaustive(
            "The printed size, over that of the family", cases, partial(corrected, edge_orders=printed_edge_orders)
        ),
        repair=repair,
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"""In $N_{\alpha \setminus \beta}$, the last level gives $\binom{n}{(p_1 v - 1)/2 - r_{2\ell-1}}$, and
        each layer is divided by $k_t!$.""",
        corrected=r"The last level has $(p_2 v - 1)/2$ free vertices, and a layer is divided by $(v - k_t)!$.",
        effect="None: the bound that is drawn from it is that of the corrected count.",
        symbols=notation.of_tensors("copy p p1,p2 k,r k_t,r_t N∖"),
        sides=("the printed count with nothing shared over the number of copies, for n = 10¹²,", "the right ratio"),
        refutation=exhaustive(
            "The printed count with nothing shared, over the size of the family",
            cases,
            partial(corrected, edge_orders=no_edge_orders, last_block=first_part),
        ),
        repair=repair,
    )
    yield control(
        exhaustive("Only the last level needs mending", cases, partial(corrected, edge_orders=no_edge_orders))
    )


def the_counts(sizes: Sequence[int]) -> Iterator[object]:
    """The pairs by k and r, by each route of the symbolic layer; and the proof's count of the intersections."""
    narrow = grid(order=[4], length=[2], width=[1], route=["closed", "subsets"], n=sizes)
    wide = grid(order=[2], length=[1], width=[5], route=["subsets", "shapes"], n=sizes)  # it has symmetries
    counts_agree = partial(pair_counts_agree, build=open_families)
    yield exhaustive("The pairs by k and r, counted four ways", [*narrow, *wide], counts_agree)
    are_distinct = partial(classes_are_distinct, build=open_families)
    yield exhaustive("Each class of pairs is counted once", grid(order=[2], length=[1], width=[3, 5]), are_distinct)

    paths = [*grid(order=[4, 6], width=[1], layers=[3, 2, 1]), *grid(order=[2], width=[3], layers=[3, 2, 1])]
    as_corrected = partial(bound_counts_paths, block=corrected_block)
    yield exhaustive("Paths from a root, against the count as corrected in Lemma B.17", paths, as_corrected)
    rejected = exhaustive("That count with p₁ and p₂ exchanged", paths, partial(as_corrected, block=printed_block))
    yield control(rejected.with_sides("the number of paths", "the bound"))


@tensor_claim(
    "lemma-C.10",
    title="Counting pairs of open hypergraphs, at even orders",
    location="Appendix C.3; Definition C.9",
    statement=r"""The pairs with the same two roots and a given profile $(k_t, r_t)$ number at most
    $$|S_{\ell,v,i,j}|^2 n^{-r} v^{2r - 2(1-p)k + (p-2)k/2} \ell^{O(2r - pk)} \exp(O(r)).$$""",
    hypotheses=r"The order $p$ is even, $\ell = O(\log n)$, $v = o(n)$, and the totals have $k, r \le \ell v$.",
    finite_form=r"With $\ell^{2r - pk}$ for $\ell^{O(2r - pk)}$, and the proof's smaller power of $v$. "
    + HOW_PAIRS_ARE_CHECKED,
    asymptotic=True,
    most={"n": 10**100},
)
def lemma_c_10(rng: np.random.Generator, n: tuple[int, ...] = (40, 10**12)) -> Iterator[object]:
    yield EVEN_OPEN_READINGS
    by_templates = partial(templates_give_the_copies, build=open_families, rng=rng)
    yield exhaustive("The size, template by template", EVEN_OPEN_SHAPES, by_templates)
    yield exhaustive("At order 2 the copies are walks", grid(length=[1, 2, 4]), is_a_walk)
    yield size_errata()
    yield the_counts(roomy(n, levels.recovery(order=4, length=2)))

    yield SIGN_READING
    yield the_bound_for_all_n(printed_pair_bound, open_families, PROVED_SHAPES, at=PROVED_SHAPES_IN_WORDS)
    yield the_whole_bound(partial(printed_pair_bound, p=4), levels.recovery(order=4, length=2), sizes=n)
    yield the_whole_bound(partial(printed_pair_bound, p=2), levels.recovery(order=2, length=3), sizes=n)
    yield the_power_of_length(partial(printed_pair_bound, p=4), partial(levels.recovery, order=4))
    for p in (4, 6):
        yield the_power_of_width(partial(derived_pair_bound, p=p), partial(levels.recovery, order=p))


def in_printed_range(k: Counts, r: Counts, *, p: int, v: int) -> bool:
    """r₀ + 1 ≥ p₂k₀, the inner levels fit, and p₁v ≥ r_(2ℓ−1) ≥ p₂k_(2ℓ−2), since no layer follows the last level."""
    p1, p2 = levels.split(p)
    ends_fit = r[0] + 1 >= p2 * k[0] and p1 * v >= r[-1] >= p2 * k[-1]
    return ends_fit and inner_levels_fit(k, r, p=p)


def in_wider_range(k: Counts, r: Counts, *, p: int, v: int) -> bool:
    """As Lemma C.12 needs: 2r₀ + 1 ≥ p₁k₀, the inner levels fit, 2r_(2ℓ−1) + 1 ≥ p₂k_(2ℓ−2), and r_(2ℓ−1) ≤ p₂v."""
    p1, p2 = levels.split(p)
    ends_fit = 2 * r[0] + 1 >= p1 * k[0] and 2 * r[-1] + 1 >= p2 * k[-1] and r[-1] <= p2 * v
    return ends_fit and inner_levels_fit(k, r, p=p)


def length_times_eta(length: int) -> float:
    """ℓη = ℓ⁻⁹."""
    return 1 / length**9


def even_sum_over_leading_term(length: int, *, width: int) -> float:
    """At order 4 on the printed range, the sum over (2 + ψ² / (1 − ψ²)) ℓη.

    That is a lone vertex in any of 2ℓ levels, or a run between two even levels.
    """
    psi = GENERIC_PSI
    the_sum = open_sum(length, order=4, width=width, range_name="printed", psi=psi)
    return the_sum / ((2 + psi**2 / (1 - psi**2)) * length_times_eta(length))


@tensor_claim(
    "lemma-C.11",
    title="The sum over open profiles, at even orders",
    location="Appendix C.3",
    statement=r"""Sum $\eta^{r - pk/2} \psi^k$ over the profiles on $2\ell$ levels in a row with $r_0 + 1 \ge p_2 k_0$,
    $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \ge 1$, and $2r \ge pk + 1$. The result is $o(1)$.""",
    hypotheses=r"""$\eta = O(\ell^{-10})$, $\psi < 1$ is constant, and $\delta(t)$ is $p_1$ for even $t$ and $p_2$ for
    odd $t$. Every $k_t$ and $r_t$ is at most $p_2 v$, and the last $r_t$ at most $p_1 v$. The order is $p = p_1 + p_2$,
    as in Definition C.9.""",
    finite_form=r"""By transfer matrices, checked against the sum term by term, on the printed range and on the wider
    one that Lemma C.12 needs. No layer follows the last level. At $\eta = \ell^{-10}$ and $\psi = 1/2$ the sum lies
    between $\ell \eta$ and $16 \ell \eta$ from $\ell = 2$ on. Order 2 comes ever closer to the latter.""",
    asymptotic=True,
    full={"order": (2, 4, 6), "length": (2, 3, 4, 8, 16, 64, 256, 1024)},
    most={"order": 6, "length": 10**6, "width": 20},
)
def lemma_c_11(
    order: tuple[int, ...] = (4,), length: tuple[int, ...] = (2, 4, 16, 64), width: tuple[int, ...] = (1, 3)
) -> Iterator[object]:
    yield the_row_sum_for_all_lengths(tested_orders=[2, 4, 6])
    for p in even_orders(order, most=6):
        yield term_by_term(order=p, range_name="printed", in_range=in_printed_range)
        yield term_by_term(order=p, range_name="wider", in_range=in_wider_range)
        shapes = grid(length=lengths_from(2, length), width=width)
        yield the_size_of_the_sum(p, shapes, size=length_times_eta, between=(1, 16))
        yield the_hypotheses(order=p)
    title = "The sum over its leading term, on the printed range at order 4 and width 1"
    yield limit(title, partial(even_sum_over_leading_term, width=1), OPEN_LENGTHS, to=1, within=0.002, name="length")
    yield DECAY_HAS_ROOM
