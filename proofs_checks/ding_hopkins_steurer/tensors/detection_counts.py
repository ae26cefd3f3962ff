"""Appendix B.3: counting the closed hypergraphs of Definition B.5 and their overlaps."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import factorial, perm
from typing import Any

import numpy as np
import sympy

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Reading,
    at_least,
    at_most,
    control,
    equal,
    exhaustive,
    grid,
    limit,
    proof,
)

from ..support.tensors import levels
from ..support.tensors.families import closed_families, lengths_from, with_room
from ..support.tensors.overlap_checks import every_edge_set, every_meeting
from ..support.tensors.overlaps import Meeting
from ..support.tensors.regimes import log4
from ..support.tensors.setting import DECADES, tensor_claim
from ..support.tensors.size_proofs import CLOSED_SIZE_SCOPE, closed_size_proofs, run_gives_the_size
from ..support.tensors.template_checks import symmetric_data_agree, templates_add_up, templates_give_the_copies
from .level_proofs import the_ring_for_all_lengths

SMALLER_N, LARGER_N = 10**3, 10**6  # the exact size is a formula, so n can be large


def printed_closed_size(n: Any, length: Any, width: Any) -> Any:
    """(C(n, v) C(n, 2v) ((2v)!)²)^ℓ, of numbers or of symbols."""
    size = (sympy.binomial(n, width) * sympy.binomial(n, 2 * width) * sympy.factorial(2 * width) ** 2) ** length
    return int(size) if size.is_Integer else size


def exact_closed_size(n: int, length: int, width: int) -> int:
    """(n)_(3ℓv) ((2v)! / v!)^ℓ."""
    return perm(n, 3 * length * width) * (factorial(2 * width) // factorial(width)) ** length


def size_matches_listing(n: int) -> Comparison:
    """At length 2 and width 1, the size is the number of listed copies."""
    family, definition = closed_families(order=3, length=2)
    return equal(verify.size(family, n), len(definition.copies(n)))


def size_cases(lengths: Sequence[int], widths: Sequence[int]) -> Iterator[dict[str, int]]:
    """Each family at two sizes: one that holds a copy, and one at which 1 − (3ℓv)²/n is at least 1/2."""
    for shape in grid(length=lengths, width=widths):
        definition = levels.detection(order=3, **shape)
        yield {**shape, "n": with_room(SMALLER_N, definition)}
        yield {**shape, "n": max(LARGER_N, 2 * definition.vertices**2)}


def size_is_near_printed(length: int, width: int, n: int) -> Iterator[Comparison]:
    """The size is the count by levels and the exact formula, and 1 − (3ℓv)²/n ≤ size / printed ≤ 1."""
    family, definition = closed_families(order=3, length=length, width=width)
    size, printed = int(verify.size(family, n)), printed_closed_size(n, length, width)
    yield equal(size, definition.size(n))
    yield equal(size, exact_closed_size(n, length, width))
    yield at_most(1 - Fraction(size, printed), Fraction((3 * length * width) ** 2, n))
    yield at_most(size, printed)


def with_one_period_fewer(n: int, length: int, width: int) -> int:
    """Wrong: the power ℓ − 1."""
    return printed_closed_size(n, length - 1, width)


def with_one_factorial(n: int, length: int, width: int) -> int:
    """Wrong: (2v)! for ((2v)!)²."""
    return printed_closed_size(n, length, width) // factorial(2 * width) ** length


def up_to_reflection(n: int, length: int, width: int) -> int:
    """Wrong: half the printed size, as if a copy and its mirror image were one."""
    return printed_closed_size(n, length, width) // 2


def up_to_rotation(n: int, length: int, width: int) -> int:
    """Wrong: the printed size over ℓ, as if the rotations of a copy were one."""
    return printed_closed_size(n, length, width) // length


NEAR_SIZES = {
    "The power ℓ − 1": with_one_period_fewer,
    "(2v)! for its square": with_one_factorial,
    "A copy and its mirror image are one": up_to_reflection,
    "The ℓ rotations are one copy": up_to_rotation,
}


def size_over(formula: Callable[..., int], n: int, *, width: int) -> Fraction:
    """|S| over the formula, at ℓ = log₄ n."""
    length = log4(n)
    return Fraction(est.tensor_detection(order=3, length=length, width=width).size(n), formula(n, length, width))


def size_over_printed_at_root_n(length: int) -> Fraction:
    """|S| over the printed size, at v = 1 and n = ℓ²."""
    n = length**2
    return Fraction(est.tensor_detection(order=3, length=length).size(n), printed_closed_size(n, length, width=1))


def with_unordered_pairs(n: Any, length: Any, width: Any) -> Any:
    """Wrong: the printed size over 2^v, as if in one layer the order within a block did not count."""
    return printed_closed_size(n, length, width) / 2**width


def the_size_for_all_n() -> Iterator[object]:
    """The proof of the lemma, and the test of its encoding."""
    yield proof(
        "The size is the printed one, up to a factor 1 − (3ℓv)²/n",
        partial(closed_size_proofs, printed_closed_size),
        scope=CLOSED_SIZE_SCOPE,
        covers="whole",
        wrong=partial(closed_size_proofs, with_unordered_pairs),
        variant="In one layer, the order within a block does not count",
    )
    cases = grid(length=[2, 3], width=[1, 2, 3], n=[27, 101])
    yield exhaustive("The proof's count is the size", cases, partial(run_gives_the_size, build=levels.detection))


CLOSED_READINGS = (
    Reading(
        location="Definition B.5",
        printed=r"Adjacent levels are joined by a perfect matching of directed hyperedges.",
        read_as=r"""A layer is a set of $v$ edges. Each lists a block of one level and then a block of the next, in any
        order within a block. A copy is a set of distinct edges.""",
        because=r"That gives the $(2v)!$ ways to fill a layer which the proof of Lemma B.6 counts.",
    ),
    Reading(
        location="Definition B.5",
        printed=r"The last layer is directed from level 0 to level $2\ell - 1$, and every other from $t$ to $t + 1$.",
        read_as=r"""Its edges list level 0 first, so no rotation of a copy is the same copy. The ring has $\ell \ge 2$,
        since on two levels that layer could repeat an edge.""",
        because=r"The printed size does not divide by $\ell$, and the matrix $Q$ of Algorithm 4 closes the ring so.",
    ),
    Reading(
        printed=r"The factor $1 - o(1)$, with no condition on $\ell$ and $v$.",
        read_as=r"$\ell v = o(\sqrt{n})$.",
        because=r"""Where the size is used, $\ell$ is logarithmic and $n = \omega(v^2 \Gamma^2 \mathrm{poly}(\log n))$,
        as in Lemma B.12.""",
    ),
)

# From width 2 on some templates have symmetries. Order 5 is this suite's extension, with blocks of 2 and 3.
CLOSED_SHAPES = (
    {"order": 3, "length": 2, "width": 1},
    {"order": 3, "length": 3, "width": 1},
    {"order": 3, "length": 2, "width": 2},
    {"order": 5, "length": 2, "width": 1},
)


@tensor_claim(
    "lemma-B.6",
    title="The size of the closed family",
    location="Appendix B.3; Definition B.5",
    statement=r"$$|S_{\ell,v}| = (1 - o(1)) \left( \binom{n}{v} \binom{n}{2v} ((2v)!)^2 \right)^\ell.$$",
    hypotheses=r"Levels of $v$ and $2v$ vertices alternate around a ring of $2\ell$.",
    finite_form=r"""The size is exactly $(n)_{3\ell v} ((2v)!/v!)^\ell$, as listed level by level and as counted through
    the symmetries of the templates. Its ratio to the printed value lies between $1 - (3\ell v)^2/n$ and 1.""",
    asymptotic=True,
    full={"n": (6, 7, 8, 9), "length": (2, 3, 4, 10, 40), "width": (1, 2, 3, 4)},
    most={"n": 12, "length": 1000, "width": 4},
)
def lemma_b_6(
    rng: np.random.Generator,
    n: tuple[int, ...] = (6, 7),
    length: tuple[int, ...] = (2, 3, 10),
    width: tuple[int, ...] = (1, 2, 3),
) -> Iterator[object]:
    yield CLOSED_READINGS
    yield the_size_for_all_n()
    smallest = levels.detection(order=3, length=2)
    yield exhaustive(
        "Every copy, listed", grid(n=sorted({with_room(each, smallest) for each in n})), size_matches_listing
    )
    yield exhaustive("The exact size", size_cases(length, width), size_is_near_printed)
    by_templates = partial(templates_give_the_copies, build=closed_families, rng=rng)
    yield exhaustive("The size, template by template", CLOSED_SHAPES, by_templates)
    add_up = partial(templates_add_up, build=closed_families, rng=rng)
    yield exhaustive("The polynomial, template by template", CLOSED_SHAPES[:1], add_up)
    when_symmetric = partial(symmetric_data_agree, build=closed_families, rng=rng)
    yield exhaustive("The same copies, on symmetric data", CLOSED_SHAPES[:1], when_symmetric)

    tends_to_1 = partial(limit, to=1, within=1e-6)
    at_width_3 = partial(size_over, width=3)
    yield tends_to_1("The ratio at width 3 and length log₄ n", partial(at_width_3, printed_closed_size), DECADES)
    for wrong, formula in NEAR_SIZES.items():
        rejected = tends_to_1(wrong, partial(at_width_3, formula), DECADES)
        yield control(rejected.with_sides("the size over the formula", "the claimed limit"))
    rejected = tends_to_1("ℓv may be as large as √n", size_over_printed_at_root_n, (4, 16, 64, 256), name="length")
    yield control(rejected.with_sides("the size over the formula", "the claimed limit"))


LONGER_RING = levels.detection(order=3, length=4)  # its edge sets are listed whatever lengths are asked for


def slack(met: Meeting) -> int:
    """2r − s − 3k."""
    return 2 * met.r - met.s - 3 * met.k


def slack_with_half_r_less(met: Meeting) -> Fraction:
    """Wrong: 3r/2 − s − 3k."""
    return slack(met) - Fraction(met.r, 2)


def slack_with_half_s_more(met: Meeting) -> Fraction:
    """Wrong: 2r − 3s/2 − 3k."""
    return slack(met) - Fraction(met.s, 2)


def slack_with_half_k_more(met: Meeting) -> Fraction:
    """Wrong: 2r − s − 7k/2."""
    return slack(met) - Fraction(met.k, 2)


NEAR_SLACKS = {
    "3r/2 − s ≥ 3k": slack_with_half_r_less,
    "2r − 3s/2 ≥ 3k": slack_with_half_s_more,
    "2r − s ≥ 7k/2": slack_with_half_k_more,
}


def is_not_negative(quantity: Callable[[Meeting], Any], met: Meeting, **shown_only: object) -> Comparison:
    """The quantity is at least 0."""
    return at_least(quantity(met), 0)


def has_no_spare_vertex(met: Meeting) -> bool:
    """2r = 3k."""
    return 2 * met.r == 3 * met.k


def attains_the_bound(met: Meeting) -> bool:
    """Too wide: 2r − s = 3k."""
    return slack(met) == 0


def is_disjoint_or_even(condition: Callable[[Meeting], bool], met: Meeting, **shown_only: object) -> bool | None:
    """Under the condition, nothing is shared or every layer shares the same k_t ≥ 1."""
    if not condition(met):
        return None
    return met.r == 0 or min(met.edges) == max(met.edges) >= 1


@tensor_claim(
    "lemma-B.7",
    title="How two closed hypergraphs can overlap",
    location="Appendix B.3",
    statement=r"""If two copies share $k$ edges and $r$ vertices, $s$ of which lie on at most one shared edge, then
    $2r - s \ge 3k$. If $2r = 3k$, then either they are disjoint or they share the same number of edges, at least one,
    in every layer.""",
    hypotheses=r"Both copies belong to $S_{\ell,v}$.",
    finite_form="""Every way to lay one copy on another at width 1 and length 2. For longer and wider families, every
    set of edges of a random copy, with at most one more vertex, which includes overlaps that no pair attains.""",
    full={"length": (2, 3), "trials": 8},
    most={"length": 4, "width": 4, "trials": 1000},
)
def lemma_b_7(
    rng: np.random.Generator, length: tuple[int, ...] = (2,), width: tuple[int, ...] = (1, 2), trials: int = 1
) -> Iterator[object]:
    yield the_ring_for_all_lengths(slack, rng)
    every = every_meeting(levels.detection(order=3, length=2))
    wider = [levels.detection(order=3, **shape) for shape in grid(length=lengths_from(2, length), width=width)]
    edge_sets = list(every_edge_set([*wider, LONGER_RING], trials=trials, rng=rng))
    for where, cases in {"every overlap": every, "every edge set of wider copies": edge_sets}.items():
        yield exhaustive(f"2r − s ≥ 3k, on {where}", cases, partial(is_not_negative, slack))
        yield exhaustive(f"The case 2r = 3k, on {where}", cases, partial(is_disjoint_or_even, has_no_spare_vertex))

    for wrong, near_miss in NEAR_SLACKS.items():
        yield control(exhaustive(wrong, every, partial(is_not_negative, near_miss)))
    yield control(
        exhaustive("The same follows from 2r − s = 3k", every, partial(is_disjoint_or_even, attains_the_bound))
    )
