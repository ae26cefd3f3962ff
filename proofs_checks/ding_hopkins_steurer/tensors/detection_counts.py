"""Appendix B.3: counting the closed hypergraphs of Definition B.5 and their overlaps."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import comb, exp, factorial, lgamma, log, perm
from typing import Any

import numpy as np

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Erratum,
    Note,
    at_least,
    at_most,
    close,
    control,
    equal,
    erratum,
    exhaustive,
    grid,
    limit,
)

from ..support.tensors import levels
from ..support.tensors.families import closed_families, with_room
from ..support.tensors.overlap_checks import (
    PER_SHARED_VERTEX,
    every_edge_set,
    every_meeting,
    fewest_vertices,
    on_every_profile,
    on_runs_of_layers,
    over_n_per_edge,
    over_v_per_edge,
    pair_counts_agree,
)
from ..support.tensors.overlaps import Meeting
from ..support.tensors.profile_checks import LISTED_SHAPES, LISTING_ETA
from ..support.tensors.profiles import Counts, every_profile, ring_range
from ..support.tensors.regimes import log4
from ..support.tensors.setting import DECADES, tensor_claim

SMALLER_N, LARGER_N = 10**3, 10**6  # the exact size is a formula, so n can be large


def printed_closed_size(n: int, length: int, width: int) -> int:
    """(C(n, v) C(n, 2v) ((2v)!)²)^ℓ."""
    return (comb(n, width) * comb(n, 2 * width) * factorial(2 * width) ** 2) ** length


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


def size_over_printed(n: int) -> Fraction:
    """|S| over the printed size, at v = 2 and ℓ = log₄ n."""
    length = log4(n)
    size = est.tensor_detection(order=3, length=length, width=2).size(n)
    return Fraction(size, printed_closed_size(n, length, width=2))


def rotation_classes_over_printed(n: int) -> Fraction:
    """Wrong: |S| / ℓ over the printed size."""
    return size_over_printed(n) / log4(n)


@tensor_claim(
    "lemma-B.6",
    title="The size of the closed family",
    location="Appendix B.3; Definition B.5",
    statement=r"$$|S_{\ell,v}| = (1 - o(1)) \left( \binom{n}{v} \binom{n}{2v} ((2v)!)^2 \right)^\ell.$$",
    hypotheses=r"""Levels of $v$ and $2v$ vertices alternate around a ring of $2\ell \ge 4$. The layer that closes it
    lists level 0 first, which rules out rotations.""",
    finite_form=r"""The size is exactly $(n)_{3\ell v} ((2v)!/v!)^\ell$, as listed level by level. Its ratio to the
    printed value lies between $1 - (3\ell v)^2/n$ and 1.""",
    asymptotic=True,
    full={"n": (6, 7, 8, 9), "length": (2, 3, 4, 10, 40), "width": (1, 2, 3, 4)},
    most={"n": 12, "length": 1000, "width": 4},
)
def lemma_b_6(
    n: tuple[int, ...] = (6, 7), length: tuple[int, ...] = (2, 3, 10), width: tuple[int, ...] = (1, 2, 3)
) -> Iterator[object]:
    yield exhaustive("Every copy, listed", grid(n=n), size_matches_listing)
    yield exhaustive("The exact size", size_cases(length, width), size_is_near_printed)
    yield limit("The ratio at width 2 and length log₄ n", size_over_printed, DECADES, to=1, within=1e-6)
    yield control(limit("The ℓ rotations are one copy", rotation_classes_over_printed, DECADES, to=1, within=1e-6))
    yield Note(r"The factor $1 - o(1)$ needs $\ell v = o(\sqrt{n})$, which the theorems assume.")


LONGER_RING = levels.detection(order=3, length=4)  # its edge sets are listed whatever lengths are asked for


def keeps_degree_bound(met: Meeting, **shown_only: object) -> Iterator[object]:
    """2r − s ≥ 3k; and if 2r = 3k, nothing is shared or every layer shares the same k_t ≥ 1."""
    yield at_least(2 * met.r - met.s, 3 * met.k)
    if 2 * met.r == 3 * met.k:
        yield met.r == 0 or min(met.edges) == max(met.edges) >= 1


def attains_degree_bound(met: Meeting) -> Comparison:
    """Wrong: 2r − s = 3k."""
    return equal(2 * met.r - met.s, 3 * met.k)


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
    if min(length) < 2:
        raise ValueError("the family needs a length of at least 2, or its closing layer can repeat an edge")
    every = every_meeting(levels.detection(order=3, length=2))
    yield exhaustive("Every overlap", every, keeps_degree_bound)
    wider = [levels.detection(order=3, **shape) for shape in grid(length=length, width=width)]
    edge_sets = every_edge_set([*wider, LONGER_RING], trials=trials, rng=rng)
    yield exhaustive("Every edge set of wider copies", edge_sets, keeps_degree_bound)
    yield control(exhaustive("The bound is an equality", every, attains_degree_bound))


def printed_pair_bound(*, size: Any, n: Any, v: Any, length: Any, k: Any, r: Any) -> Any:
    """|S|² n^(−r) v^(2r − 4k) ℓ^(2r − 3k) v^(k/2) 4^r."""
    return size**2 * n**-r * v ** (2 * r - 4 * k) * length ** (2 * r - 3 * k) * v ** (k / 2) * PER_SHARED_VERTEX**r


def root_of_printed_factor(v: int) -> float:
    """(v!)^(1/v) / v: the r-th root of the printed Π r_t!/k_t! at k = 0 and r = r₀ = v, over v."""
    return exp(lgamma(v + 1) / v) / v


def corrected_factor_is_within(v: int, edges: Counts) -> Comparison:
    """Π (2k_t)!/r_t! ≤ v^(k/2) 4^r, in r-th roots, at length 2 and the smallest r_t, where the product is largest."""
    vertices = fewest_vertices(levels.detection(order=3, length=2, width=v), edges)
    k, r = sum(edges), sum(vertices)
    log_factor = sum(lgamma(2 * k_t + 1) - lgamma(r_t + 1) for k_t, r_t in zip(edges, vertices, strict=True))
    return at_most(exp((log_factor - k / 2 * log(v)) / r), PER_SHARED_VERTEX)


def inverted_factor_erratum() -> Erratum:
    """The last display of the proof has the wrong factor."""
    widths = DECADES[:4]  # the ratio has settled at 1/e long before the last of these
    # Each of the 4 layers shares no edge, one, half of them or all.
    cases = [{"v": v, "edges": edges} for v in widths for edges in product((0, 1, v // 2, v), repeat=4) if any(edges)]
    return erratum(
        "proof",
        "typo",
        printed=r"The last display multiplies by $\prod_t r_t!/k_t!$ and bounds that by $v^{k/2} e^{O(r)}$.",
        corrected=r"The factor that the choice of $\alpha \cap \beta$ contributes is $\prod_t (2k_t)!/r_t!$.",
        effect="None: the lemma's bound is right.",
        refutation=limit(
            "With k = 0 and r = r₀ = v, the r-th root of the factor is o(v)",
            root_of_printed_factor,
            widths,
            to=0,
            within=0.1,
            name="v",
        ),
        repair=exhaustive("The corrected factor is at most v^(k/2) 4^r", cases, corrected_factor_is_within),
    )


@tensor_claim(
    "lemma-B.8",
    title="Counting pairs of closed hypergraphs",
    location="Appendix B.3",
    statement=r"""The pairs that share $r_t$ vertices in level $t$ and $k_t$ edges in layer $t$ of the first copy number
    at most $$|S_{\ell,v}|^2 n^{-r} v^{2r - 4k} \ell^{2r - 3k} v^{k/2} e^{O(r)}.$$""",
    hypotheses=r"$\ell = O(\log n)$, $v \le n^{1 - \Omega(1)}$, and the totals $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $4^r$ for $e^{O(r)}$. At width 1 and length 2, every profile with $r \ge 1$ is counted exactly,
    also beyond $k, r \le \ell v$, since Lemma B.12 sums over those too. At $r = 0$ the bound is the number of all
    pairs. An $n$ below 30, which is 5 times the vertices of a copy, is raised to 30. The power of $v$ is checked at
    length 3 up to $v = 10^4$, on the edge sets that both copies hold in the same layers. At these lengths the power of
    $\ell$ cannot be told from $e^{O(r)}$, so it is not tested.""",
    depends=("lemma-B.6", "lemma-B.7"),
    asymptotic=True,
    most={"n": 10**100},
)
def lemma_b_8(n: tuple[int, ...] = (30, 10**3, 10**12)) -> Iterator[object]:
    families = closed_families(order=3, length=2)
    yield exhaustive("The pairs by k and r, counted two ways", grid(n=n), partial(pair_counts_agree, families=families))

    definition = families.definition
    yield on_every_profile("The bound on every profile, at length 2", definition, n, bound=printed_pair_bound)
    over_n = partial(over_n_per_edge, printed_pair_bound)
    yield control(on_every_profile("One more factor 1/n for each shared edge", definition, n, bound=over_n))

    yield on_runs_of_layers("The power of the width", levels.detection, order=3, bound=printed_pair_bound)
    over_v = partial(over_v_per_edge, printed_pair_bound)
    yield control(
        on_runs_of_layers("One more factor 1/v for each shared edge", levels.detection, order=3, bound=over_v)
    )
    yield inverted_factor_erratum()


LARGEST_PSI = 0.75  # the finite form's ψ ≤ 3/4
SHORTEST_BOUNDED = 16  # its bound holds from this length on
RING_LENGTHS = (4, 8, 16, 64, 256)  # at the last, 8ℓ/η is below 0.01

# At length 2 and width 1: the k_t of no edge, one, two adjacent, two opposite, and a whole ring.
RING_EDGES = ((0, 0, 0, 0), (1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (1, 1, 1, 1))
MOST_RING_VERTICES = 8  # 2v in each of 4 levels


def in_ring_range(k: Counts, r: Counts) -> bool:
    """r_t ≥ δ(t) max(k_(t−1), k_t) for every t, where k_(−1) is the last k_t."""
    delta = (1, 2)  # at even t and at odd t
    return all(r[t] >= delta[t % 2] * max(k[t - 1], k[t]) for t in range(len(r)))


def listed_ring_sum(length: int, v: int, *, eta: float, psi: float) -> float:
    """Σ η^(−r + 3k/2) ψ^k, term by term, over the k_t, r_t ∈ {0, …, 2v} in the range that have 2r ≥ 3k + 1."""
    total = 0.0
    for edges, vertices in every_profile(layers=2 * length, levels=2 * length, largest=2 * v):
        k, r = sum(edges), sum(vertices)
        if 2 * r >= 3 * k + 1 and in_ring_range(edges, vertices):
            total += eta ** (-r + 3 * k / 2) * psi**k
    return total


def ring_transfer_matches_listing(length: int, width: int) -> Comparison:
    """The transfer matrices, which take 1/η, give the listed sum."""
    by_transfer = ring_range(length, width).total(LISTING_ETA, LARGEST_PSI)
    return close(by_transfer, listed_ring_sum(length, width, eta=1 / LISTING_ETA, psi=LARGEST_PSI))


def ring_sum(length: int, width: int, psi: float = LARGEST_PSI) -> float:
    """Σ η^(3k/2 − r) ψ^k at η = ℓ² log₂ ℓ, over the same profiles, by transfer matrices."""
    eta = length**2 * np.log2(length)
    return ring_range(length, width).total(1 / eta, psi)


def ring_sum_bound(length: int) -> float:
    """8ℓ/η = 8 / (ℓ log₂ ℓ)."""
    return 8 / (length * np.log2(length))


def ring_sum_is_bounded(length: int, width: int, psi: float) -> Comparison | None:
    """From ℓ = 16 on, the sum is at most 8ℓ/η."""
    if length < SHORTEST_BOUNDED:
        return None
    return at_most(ring_sum(length, width, psi), ring_sum_bound(length))


def printed_choices_squared(length: int, *, k: int, r: int) -> Fraction:
    """ℓ^(2r − 3k), the square of the printed count."""
    return Fraction(length) ** (2 * r - 3 * k)


def corrected_choices_squared(length: int, *, k: int, r: int) -> Fraction:
    """(2ℓ)^(2r − 3k), the square of the corrected count."""
    return Fraction(2 * length) ** (2 * r - 3 * k)


def choices_are_within(edges: Sequence[int], r: int, *, bound: Callable[..., Fraction]) -> Comparison:
    """At length 2 and width 1, the squared number of (r_t) with the sum r that go with the k_t is at most the bound."""
    choices = ring_range(length=2, width=1).choices(edges, r)
    return at_most(choices**2, bound(length=2, k=sum(edges), r=r))


def choices_erratum() -> Erratum:
    """The proof counts ℓ levels where there are 2ℓ."""
    profiles = list(grid(edges=RING_EDGES, r=range(MOST_RING_VERTICES + 1)))
    as_printed = partial(choices_are_within, bound=printed_choices_squared)
    as_corrected = partial(choices_are_within, bound=corrected_choices_squared)
    return erratum(
        "proof",
        "typo",
        printed=r"Given the $k_t$, there are $\ell^{r - 3k/2}$ choices of the $r_t$.",
        corrected=r"There are at most $(2\ell)^{r - 3k/2}$, since the ring has $2\ell$ levels.",
        effect=r"None: $\eta$ absorbs the constant.",
        refutation=exhaustive("The choices against the printed count, both squared, at length 2", profiles, as_printed),
        repair=exhaustive("The choices of the shared vertices, squared, at length 2", profiles, as_corrected),
    )


@tensor_claim(
    "lemma-B.11",
    title="The sum over closed profiles",
    location="Appendix B.3",
    statement=r"""Sum $\eta^{3k/2 - r} \psi^k$ over all $k_t, r_t \in \{0, \ldots, 2v\}$ around a ring of $2\ell$ levels
    with $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"$\eta = \omega(\ell^2)$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^2 \log_2 \ell$ and
    $\psi \le 3/4$ the sum is at most $8 \ell / \eta$ from $\ell = 16$ on, so $\eta = \omega(\ell)$ would do.""",
    asymptotic=True,
    full={"width": (1, 2, 3, 5, 8), "length": (16, 32, 64, 256, 1024, 4096)},
    most={"length": 10**6, "width": 40},
)
def lemma_b_11(length: tuple[int, ...] = (16, 64, 256), width: tuple[int, ...] = (1, 2)) -> Iterator[object]:
    yield exhaustive("Term by term", LISTED_SHAPES, ring_transfer_matches_listing)
    cases = grid(length=[*length, SHORTEST_BOUNDED], width=width, psi=[0.25, LARGEST_PSI])
    yield exhaustive("The sum is of order ℓ/η", cases, ring_sum_is_bounded)
    the_sum = partial(ring_sum, width=2)
    yield limit("The sum, at width 2", the_sum, RING_LENGTHS, to=0, within=0.01, name="length")
    at_large_psi = partial(the_sum, psi=1.05)
    yield control(limit("ψ may exceed 1, at width 2", at_large_psi, RING_LENGTHS, to=0, within=0.01, name="length"))
    yield choices_erratum()
